"""What is evident: facts and their instances, arithmetic on indices, and the sign that a term's form gives it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import reduce
from itertools import filterfalse

from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    Junction,
    KernelError,
    Monomial,
    Operand,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    as_term,
    assume,
    call,
    cite,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    definition,
    discharge,
    disjuncts,
    eq,
    fold,
    for_some,
    fresh,
    from_monomial,
    ge,
    generalise,
    gt,
    implies,
    induction,
    instantiate,
    le,
    maximum,
    ne,
    product,
    specialise,
    split,
    square,
    substitute,
    sum_termwise,
    summation,
    truth_value,
    weaken,
)
from proofs.tactics import linear
from proofs.tactics.binders import openings
from proofs.tactics.bounds import bounds_of, in_each_case
from proofs.tactics.clauses import Clause, Occurrence, matches, occurrences, occurrences_in
from proofs.tactics.context import Context
from proofs.tactics.forms import vectors_in
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import (
    Unproved,
    apply,
    by_cases,
    cases,
    contradiction,
    cut,
    is_strict,
    obtain,
    term_of,
    trivial,
    unless,
)
from proofs.tactics.monomials import about_indices, common_factor, divide
from proofs.tactics.squares import sum_of_squares

_CHECKING_PREMISE = ContextVar("checking a premise", default=False)


def evident(goal: Formula, context: Context) -> Theorem | None:
    """A proof that needs no search, or `None`."""
    if (value := truth_value(goal)) is not None:
        return trivial(goal) if value else None
    try:
        return context.lookup(goal) or context.remember(goal, lambda: _evident(goal, context), lambda _: True)
    except Unproved:
        return None


def show(goal: Formula, context: Context) -> Theorem:
    if (theorem := evident(goal, context)) is None:
        raise Unproved(goal)
    return theorem


def discharge_evident(theorem: Theorem, context: Context, keep: Iterable[Formula] = ()) -> Theorem:
    """Drop each alternative that evidently fails, guards first, until one is left."""
    kept = set(keep)
    for part in sorted(disjuncts(theorem.conclusion), key=lambda part: not about_indices(part)):
        last = not kept and len(disjuncts(theorem.conclusion)) == 1
        if not last and part not in kept and (denial := evident(part.negation, context)) is not None:
            theorem = apply(theorem, denial)
    return theorem


def _unconditional(theorems: Iterable[Theorem], context: Context) -> Iterator[Fact]:
    """The instances whose premises hold. Those must hold outright: one instance's premise can call for another."""
    for theorem in theorems:
        parts = disjuncts(theorem.conclusion)
        if len(parts) > 1 and not any(map(about_indices, parts)) and not _CHECKING_PREMISE.get():
            token = _CHECKING_PREMISE.set(True)
            try:
                # In a context of its own, so that a failure here is not remembered as one of full strength.
                theorem = discharge_evident(theorem, context.remember("premises", lambda: Context(context)) or context)
            finally:
                _CHECKING_PREMISE.reset(token)
        if isinstance(theorem.conclusion, Relation):
            yield fact(theorem)


def detach(theorem: Theorem, goal: Formula, context: Context) -> Theorem:
    """The goal, from an implication whose premises are evident."""
    if truth_value(goal):
        return trivial(goal)
    others = (part for part in disjuncts(theorem.conclusion) if part not in disjuncts(goal))
    return weaken(apply(theorem, *(show(part.negation, context) for part in others)), goal)


def instance(clause: Clause, values: Sequence[Value], context: Context) -> Theorem | None:
    """The clause at these values without its guards, or `None` where they are not known to hold."""

    def work() -> Theorem | None:
        theorem = clause.at(values)
        guards = [part for part in disjuncts(theorem.conclusion) if about_indices(part)]
        if clause.body:
            met = [evident(guard.negation, context) for guard in guards]
            theorem = apply(theorem, *(proof for proof in met if proof))
            if any(not proof and evident(guard, context) for guard, proof in zip(guards, met, strict=True)):
                return None
        return None if truth_value(theorem.conclusion) else theorem

    return context.remember((clause, *values), work, lambda found: isinstance(found and found.conclusion, Relation))


def instances(seen: Sequence[Occurrence], context: Context) -> Iterator[Theorem]:
    places = {place for place, _ in seen}
    for clause in (clause for clause in context.universals if not places.isdisjoint(clause.places)):
        for values in matches(clause.variables, clause.triggers, seen):
            if (theorem := instance(clause, values, context)) is not None:
                yield theorem


def ground_facts(context: Context) -> list[Fact]:
    def work() -> list[Fact]:
        inherited = ground_facts(context.parent) if context.parent else []
        return inherited + [fact(theorem) for theorem in context.relations[len(inherited) :]]

    return context.remember("facts", work) or []


def _nearby_facts(term: Term, context: Context) -> list[Fact]:
    """The facts that are linked to the term through shared monomials, with what its atoms say for themselves."""
    known = list(ground_facts(context))
    if seen := list(occurrences(term)):
        known += _unconditional(instances(seen, context), context)
    known += (fact(found) for found in form_instances(term, context) if isinstance(found.conclusion, Relation))
    reached, nearby = dict.fromkeys(monomial for monomial, _ in term.monomials if monomial), []
    while linked := [f for f in known if not reached.keys().isdisjoint(linear.monomials_of(f.term))]:
        known = list(filterfalse(set(linked).__contains__, known))
        nearby += linked
        reached.update((monomial, None) for f in linked for monomial, _ in f.term.monomials if monomial)
    atoms = [monomial[0][0] for monomial in reached if len(monomial) == 1 and monomial[0][1] == 1]
    return nearby + [fact(bound) for atom in atoms for bound in bounds_of(atom)]


def form_instances(term: Term, context: Context, thorough: bool = False) -> list[Theorem]:
    found = (
        instance(clause, [vector], context)
        for clause in context.universals
        if len(clause.variables) == 1 and clause.variables[0].arity == 1
        for vector in vectors_in(term, clause, thorough)
    )
    return [theorem for theorem in found if theorem]


def _evident(goal: Formula, context: Context) -> Theorem | None:
    if isinstance(goal, Junction):
        return _evident_junction(goal, context)
    if not isinstance(goal, Relation):
        return None
    if (found := linear.derive(goal, _nearby_facts(goal.term, context))) is not None:
        return found
    plain = all(not m or (len(m) == 1 == m[0][1] and isinstance(m[0][0], Entry)) for m, _ in goal.term.monomials)
    if goal.sign == "!=":
        return _nonzero(goal, context, plain)
    if goal.sign == "=" or plain:
        return None
    found = _by_form(goal.term, context)
    return combine(goal, [(1, found)]) if found and (goal.sign == ">=" or is_strict(found)) else None


def _evident_junction(goal: Junction, context: Context) -> Theorem | None:
    proofs = (evident(part, context) for part in goal.parts)
    if goal.conjunctive:
        found = []
        for proof in proofs:
            if proof is None:
                return None
            found.append(proof)
        return conjoin(*found)
    if (proof := next(filter(None, proofs), None)) is not None:
        return weaken(proof, goal)
    if all(isinstance(part, Relation) and part.sign == "=" for part in goal.parts):
        for known in instances(list(occurrences_in(goal)), context):
            if set(disjuncts(known.conclusion)) <= set(goal.parts):
                return weaken(known, goal)
    if not all(map(about_indices, goal.parts)):
        return None
    *others, last = goal.parts
    proof = evident(last, context.assuming(*(other.negation for other in others)))
    return proof and unless(others, proof)


def _nonzero(goal: Relation, context: Context, plain: bool) -> Theorem | None:
    for side in () if plain else (goal.term, -goal.term):
        if (strict := evident(gt(side), context)) is not None:
            return linear.nonzero_from_sign(goal, strict)
    if len(goal.term.monomials) != 1 or goal.term.whole:
        return None
    factors, coefficient = goal.term.monomials[0]
    if len(factors) == 1 == factors[0][1]:
        atom = factors[0][0]
        if isinstance(atom, Call) and atom.function == "inv" and evident(ne(atom.arguments[0]), context):
            unit = cancellation(atom.arguments[0], context)
            return contradiction(
                goal, lambda zero: combine(gt(0), [(1, unit), (-atom.arguments[0] / coefficient, zero)])
            )
        positive = linear.derive(gt(goal.term**2), _nearby_facts(goal.term**2, context))
        return positive and contradiction(goal, lambda zero: combine(gt(0), [(1, positive), (-goal.term, zero)]))
    squares = [_positive_square(atom.term, context) for atom, power in factors for _ in range(power)]
    if not all(squares):
        return None
    whole = reduce(product, filter(None, squares))
    return contradiction(goal, lambda zero: combine(gt(0), [(1, whole), (-goal.term / coefficient**2, zero)]))


def _positive_square(term: Term, context: Context) -> Theorem | None:
    """`term^2 > 0`, where the term is evidently not 0."""
    if (nonzero := evident(ne(term), context)) is None:
        return None
    return cases(linear.sides(nonzero), gt(term**2), lambda side: product(side, side))


def cancellation(term: Term, context: Context) -> Theorem:
    """`term * (1/term) = 1`, where the term is evidently not 0."""
    goal = eq(term * (1 / term), 1)
    return detach(conjunct(definition("inv", term), implies(ne(term), goal)), goal, context)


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


def _by_form(term: Term, context: Context) -> Theorem | None:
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
            parts += [_positive_square(atom.term, context) or square(atom.term)] * (power // 2)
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


def defined_values(atom: Call, context: Context, plain: bool = False) -> Iterator[Theorem]:
    """The equation for the atom in each case of its definition that evidently holds; if `plain`, only numbers."""
    meaning = definition(atom.function, *atom.arguments)
    for part in conjuncts(meaning.conclusion):
        *conditions, value = disjuncts(part)
        if isinstance(value, Relation) and not (plain and value.term.atoms != (atom,)):
            met = [evident(condition.negation, context) for condition in conditions]
            if all(met):
                yield apply(conjunct(meaning, part), *filter(None, met))


def defined_value(atom: Call, context: Context, plain: bool = False) -> Theorem | None:
    return next(defined_values(atom, context, plain), None)


def _power_sign(atom: Call, goal: Relation, as_exp: Fact, splits: tuple[Formula, ...], context: Context) -> Theorem:
    if (found := linear.derive(goal, [*map(fact, defined_values(atom, context)), as_exp])) is not None:
        return found
    if not splits:
        raise Unproved(goal)
    return by_cases(splits[0], goal, lambda case: _power_sign(atom, goal, as_exp, splits[1:], context.knowing(case)))


def root_squared(term: Term, context: Context) -> Theorem:
    """`sqrt(term)^2 = term`, where the term is evidently not negative."""
    goal = eq(call("sqrt", term) ** 2, term)
    return detach(conjunct(definition("sqrt", term), implies(ge(term), goal)), goal, context)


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
    (index,), body = atom.open()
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


def up_to(k: Symbol, last: Term, claim: Formula, base: Theorem, step: Theorem, context: Context) -> Theorem:
    """The claim at `k = last`, from the claim at 0 and, under the claim and `k` in `0..last - 1`, at `k + 1`."""
    guarded, more = implies(le(k(), last), claim), le(k() + 1, last)
    earlier = detach(assume(guarded), claim, context.assuming(more))
    closed = discharge(all_of(ge(k()), guarded), discharge(more, cut(step, earlier)))
    first = weaken(base, instantiate(guarded, {k: ZERO}))
    every = apply(induction(k, 0, guarded), first, generalise(k, closed))
    return detach(specialise(every, last), instantiate(claim, {k: last}), context)


def _termwise(term: Term, context: Context) -> Theorem | None:
    for opening in openings(term):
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


def split_sum(index: Symbol, low: Operand, middle: Operand, high: Operand, body: Term, context: Context) -> Theorem:
    """A sum is its part up to `middle` plus its part after it, where the ends are evidently in order."""
    parts = summation(index, low, middle, body) + summation(index, as_term(middle) + 1, high, body)
    return detach(split("sum", index, low, middle, high, body), eq(summation(index, low, high, body), parts), context)


def term_at_most_sum(index: Symbol, low: Operand, high: Operand, body: Term, at: Term, context: Context) -> Theorem:
    """The term at `at` is at most the sum, where each term is evidently not negative."""
    own = fresh()
    body = substitute(body, {index: own})
    parts = [split_sum(own, low, at, high, body, context), split_sum(own, low, at - 1, at, body, context)]
    for start, end in ((low, at - 1), (at + 1, high)):
        parts.append(sum_termwise(own, start, end, show(ge(body), context.within(own, start, end))))
    goal = le(substitute(body, {own: at}), summation(own, low, high, body))
    return combine(goal, [(1, part) for part in parts])


def use(theorem: Theorem, *values: Value, context: Context, goal: Formula | None = None) -> Theorem:
    """The theorem at these values, without the premises that are evident; then, if one is given, the goal from it."""
    for value in values:
        inner = [part for part in disjuncts(theorem.conclusion) if isinstance(part, Quantifier) and part.universal]
        if not inner:
            raise KernelError(f"{theorem.conclusion!r} is not a for-all statement")
        sides = [part for part in disjuncts(theorem.conclusion) if part is not inner[-1]]
        theorem = unless(sides, specialise(apply(theorem, *(assume(side.negation) for side in sides)), value))
    if goal is None:
        return discharge_evident(theorem, context)
    theorem = discharge_evident(theorem, context, keep=disjuncts(goal))
    if set(disjuncts(theorem.conclusion)) <= set(disjuncts(goal)):
        return weaken(theorem, goal)
    return show(goal, context.knowing(theorem))
