"""The sign that a term's form gives it: that of a sum, a product or a call, from the signs of its parts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from proofs.kernel import (
    ONE,
    Atom,
    Call,
    Fold,
    Formula,
    Monomial,
    Operand,
    Relation,
    Symbol,
    Term,
    Theorem,
    as_term,
    assume,
    call,
    cite,
    combine,
    conjunct,
    definition,
    eq,
    fold,
    for_some,
    fresh,
    from_monomial,
    ge,
    gt,
    implies,
    le,
    maximum,
    ne,
    product,
    specialise,
    split,
    square,
    substitute,
    sum_termwise,
    truth_value,
)
from proofs.tactics import linear
from proofs.tactics.binders import openings
from proofs.tactics.bounds import bounds_of, in_each_case
from proofs.tactics.context import Context
from proofs.tactics.evidence import (
    cancellation,
    defined_values,
    detach,
    evident,
    positive_square,
    root_squared,
    term_at_most_sum,
    up_to,
)
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import (
    Unproved,
    by_cases,
    contradiction,
    is_strict,
    obtain,
    term_of,
    trivial,
)
from proofs.tactics.monomials import common_factor, divide
from proofs.tactics.squares import sum_of_squares


def sign(term: Term, context: Context) -> Theorem | None:
    """`term > 0` if that is evident, or else `term >= 0` if that is."""
    weak = evident(ge(term), context)
    return weak and (evident(gt(term), context) or weak)


def either_sign(term: Term, context: Context) -> tuple[int, Theorem] | None:
    """1 or -1, and that the term times it is not negative."""
    for direction in (1, -1):
        if (found := sign(term * direction, context)) is not None:
            return direction, found
    return None


def by_form(term: Term, context: Context) -> Theorem | None:
    """`term > 0` or `term >= 0`, from the signs of its parts."""

    def work() -> Theorem | None:
        if len(term.monomials) == 1:
            return _monomial_sign(*term.monomials[0], context)
        return _each_part(term, context) or _factored(term, context) or sum_of_squares(term) or _termwise(term, context)

    return context.remember(("form", term), work, is_strict)


def _added(term: Term, parts: Sequence[Theorem]) -> Theorem:
    return combine(gt(term) if any(map(is_strict, parts)) else ge(term), [(1, part) for part in parts])


def _each_part(term: Term, context: Context) -> Theorem | None:
    parts = []
    for monomial, coefficient in sorted(term.monomials, key=lambda item: item[1] > 0):
        if (part := sign(from_monomial(monomial, coefficient), context)) is None:
            return None
        parts.append(part)
    return _added(term, parts)


def _factored(term: Term, context: Context) -> Theorem | None:
    # Odd powers of unknown sign stay with the rest, where they may belong to a square.
    factor = tuple(
        (atom, kept)
        for atom, p in common_factor(term)
        if (kept := p if either_sign(atom.term, context) else p // 2 * 2)
    )
    outside = either_sign(from_monomial(factor), context) if factor else None
    rest = outside and sign(divide(term, factor) * outside[0], context)
    return product(outside[1], rest) if outside and rest else None


def _monomial_sign(monomial: Monomial, coefficient: Operand, context: Context) -> Theorem | None:
    if len(monomial) == 1 == monomial[0][1]:
        unit = 1 if as_term(coefficient).coefficient(()) > 0 else -1
        found = _atom_sign(monomial[0][0], unit, context)
        return found and product(found, trivial(gt(as_term(coefficient) * unit)))
    parts, scale = [], as_term(coefficient)
    for atom, power in monomial:
        if power % 2:
            if (signed := either_sign(atom.term, context)) is None:
                return None
            parts.append(signed[1])
            scale *= signed[0]
        if power > 1:
            parts += [positive_square(atom.term, context) or square(atom.term)] * (power // 2)
    return reduce(product, parts, trivial(gt(scale))) if truth_value(gt(scale)) else None


def _atom_sign(atom: Atom, unit: int, context: Context) -> Theorem | None:
    """The sign of `unit * atom`."""
    term = atom.term * unit
    if isinstance(atom, Fold):
        if atom.kind == "prod":
            return _product_sign(atom, context) if unit > 0 else None
        if atom.kind == "max":
            return _maximum_sign(atom, unit, context)
        return _termwise(term, context) if atom.kind == "sum" else None
    if not isinstance(atom, Call):
        return None
    first, last = atom.arguments[0], atom.arguments[-1]
    if atom.function == "inv":
        return _inverse_sign(first * unit, context)
    if atom.function == "exp" and unit > 0:
        return specialise(cite("exp_positive"), first)
    if atom.function == "log" and first.constant is not None and truth_value(gt((first - 1) * unit)):
        from proofs.tactics.lemmas import log_strictly_monotone  # Its proof uses this file.

        return combine(gt(term), [(1, log_strictly_monotone(*(ONE, first)[::unit]))])
    if atom.function == "sqrt" and unit > 0:
        weak = conjunct(definition("sqrt", first), ge(term))
        if (positive := evident(gt(first), context)) is None:
            return weak
        parts = [(1, root_squared(first, context)), (1, positive)]
        return contradiction(gt(term), lambda denial: combine(gt(0), [(1, product(weak, denial)), *parts]))
    if atom.function == "pow" and unit > 0 and (signed := sign(first, context)):
        as_exp = fact(specialise(cite("exp_positive"), last * call("log", first)))
        return _power_sign(atom, gt(term) if is_strict(signed) else ge(term), as_exp, (eq(first), eq(last)), context)
    if atom.function in ("abs", "max"):
        sides = (first, -first) if atom.function == "abs" else (first, last)
        known = [fact(found) for side in sides if (found := sign(side * unit, context))]
        if unit < 0:
            return in_each_case(atom, ge(term), tuple(known)) if len(known) == 2 else None
        if atom.function == "abs" and (nonzero := evident(ne(first), context)):
            known.append(fact(nonzero))
        known += map(fact, bounds_of(atom))
        return linear.derive(gt(term), known) or linear.derive(ge(term), known)
    return None


def _power_sign(atom: Call, goal: Relation, as_exp: Fact, splits: tuple[Formula, ...], context: Context) -> Theorem:
    if (found := linear.derive(goal, [*map(fact, defined_values(atom, context)), as_exp])) is not None:
        return found
    if not splits:
        raise Unproved(goal)
    return by_cases(splits[0], goal, lambda case: _power_sign(atom, goal, as_exp, splits[1:], context.knowing(case)))


def _inverse_sign(term: Term, context: Context) -> Theorem | None:
    """`1/term` has the sign of the term."""
    if (known := sign(term, context)) is None:
        return None
    inverse = 1 / term
    if is_strict(known):
        unit = cancellation(term, context)
        return contradiction(gt(inverse), lambda denial: combine(gt(0), [(1, product(known, denial)), (1, unit)]))

    def branch(case: Theorem) -> Theorem:
        local = context.knowing(case)
        if case.conclusion == ne(term):
            unit = cancellation(term, local)
            return combine(ge(inverse), [(1, product(known, square(inverse))), (-inverse, unit)])
        zero = detach(conjunct(definition("inv", term), implies(eq(term), eq(inverse))), eq(inverse), local)
        return combine(ge(inverse), [(1, zero)])

    return by_cases(eq(term), ge(inverse), branch)


def _maximum_sign(atom: Fold, unit: int, context: Context) -> Theorem | None:
    (index,), body = atom.open(context.free)
    if not evident(ge(atom.counts[0], 1), context):
        return None
    each = sign(body * unit, context.within(index, 1, atom.counts[0]))
    if each is None:
        return None
    goal = gt(atom.term * unit) if is_strict(each) else ge(atom.term * unit)
    attained = for_some(index, 1, atom.counts[0], eq(atom.term, body))
    meaning = conjunct(maximum(index, 1, atom.counts[0], body), implies(le(1, atom.counts[0]), attained))

    def at(indices: tuple[Symbol, ...], known: Theorem) -> Theorem:
        value = atom.at(indices[0]())
        signed = sign(value * unit, context.knowing(known))
        if signed is None:
            raise Unproved(goal)
        return combine(goal, [(unit, conjunct(known, eq(atom.term, value))), (1, signed)])

    return obtain(detach(meaning, attained, context), 1, at)


def _product_sign(atom: Fold, context: Context) -> Theorem | None:
    """A product has the sign that its factors share, by induction on their number."""
    (index,), body = atom.open()
    count, k = atom.counts[0], fresh()
    local = context.within(k, 0, count - 1)
    if not evident(ge(count), context) or (factor := sign(atom.at(k() + 1), local)) is None:
        return None
    order = gt if is_strict(factor) else ge
    so_far, further = (order(fold("prod", index, 1, end, body)) for end in (k(), k() + 1))
    joined = detach(split("prod", index, 1, k(), k() + 1, body), eq(further.term, so_far.term * term_of(factor)), local)
    step = combine(further, [(1, joined), (1, product(assume(so_far), factor))])
    return up_to(k, count, so_far, trivial(order(1)), step, context)


def _termwise(term: Term, context: Context) -> Theorem | None:
    for opening in openings(term, context.free):
        rest = sign(opening.rest, context)
        each = rest and sign(opening.body, context.within(opening.index, 1, opening.count))
        if not rest or not each:
            continue
        whole = sum_termwise(opening.index, 1, opening.count, each)
        if is_strict(each) and not is_strict(rest) and evident(ge(opening.count, 1), context):
            first = evident(gt(substitute(opening.body, {opening.index: ONE})), context)
            if first is not None:
                part = term_at_most_sum(opening.index, 1, opening.count, opening.body, ONE, context)
                whole = combine(gt(term_of(whole)), [(1, part), (1, first)])
        return _added(term, [whole, rest])
    return None
