"""Identities, and inequalities that come with a certificate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from proofs.kernel import (
    ZERO,
    Formula,
    Operand,
    Relation,
    Term,
    Theorem,
    add,
    as_term,
    combine,
    eq,
    ge,
    gt,
    ne,
    product,
    relation,
    sum_termwise,
    truth_value,
)
from proofs.tactics.binders import openings
from proofs.tactics.bounds import deciding_condition
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, evident
from proofs.tactics.logic import Unproved, by_cases, is_strict, term_of, trivial
from proofs.tactics.monomials import about_indices, by_power, calls, mentions, sums
from proofs.tactics.reductions import without_denominator
from proofs.tactics.signs import sign
from proofs.tactics.simplification import Simplifier, simplify

MAX_DEPTH = 6


def vanishes(term: Term, context: Context, depth: int = MAX_DEPTH) -> Theorem | None:
    """`term = 0`, by simplification, clearing denominators, and cases on where an index lies."""
    if term.constant is not None:
        return trivial(eq(term)) if term == ZERO else None
    steps = [simplify(term, context)]
    if steps[-1].after != ZERO:
        steps.append(Simplifier(canonical=True, roots_as_exp=bool(calls(term, "pow"))).run(steps[-1].after, context))
    rest = steps[-1].after
    proof = trivial(eq(rest)) if rest == ZERO else next(filter(None, _attempts(rest, context, depth - 1)), None)
    return proof and combine(eq(term), [(1, proof), *((1, step.theorem) for step in steps)])


def _attempts(term: Term, context: Context, depth: int) -> Iterator[Theorem | None]:
    if depth < 0 or term.constant is not None:
        return
    for atom in sorted(calls(term, "inv"), key=lambda atom: -len(atom.key)):
        denominator = atom.arguments[0]
        if (len(denominator.monomials) > 1 or calls(denominator, "sqrt")) and evident(ne(denominator), context):
            scale, equation = without_denominator(term, atom, context)
            cleared = vanishes(term * scale - term_of(equation), context, depth)
            power, unit = max(by_power(term, atom)), denominator * atom.term
            undo = (-term * add(unit**k for k in range(power)), cancellation(denominator, context))
            yield cleared and combine(eq(term), [(atom.term**power, cleared), (atom.term**power, equation), undo])
            return
    conditions: list[Formula | None] = [deciding_condition(atom) for atom in calls(term, "step", "delta", "max", "abs")]
    conditions += [ge(count) for atom in sums(term) for count in atom.counts if not evident(ge(count), context)]
    for condition in filter(None, conditions):
        if about_indices(condition) and not evident(condition, context) and not evident(condition.negation, context):
            yield _in_both_cases(condition, term, context, depth)
            return
    if any(mentions(atom.term, "inv", "delta", "step") for atom in sums(term)):
        for opening in openings(term, context.free):
            rest = vanishes(opening.rest, context, depth)
            each = rest and vanishes(opening.body, context.within(opening.index, 1, opening.count), depth - 1)
            if rest and each:
                yield combine(eq(term), [(1, rest), (1, sum_termwise(opening.index, 1, opening.count, each))])


def _in_both_cases(condition: Formula, term: Term, context: Context, depth: int) -> Theorem | None:
    try:
        return by_cases(condition, eq(term), lambda case: _zero(term, context.knowing(case), depth))
    except Unproved:
        return None


def _zero(term: Term, context: Context, depth: int = MAX_DEPTH) -> Theorem:
    if (found := vanishes(term, context, depth)) is None:
        raise Unproved(eq(term))
    return found


def identity(left: Operand, right: Operand, context: Context) -> Theorem:
    """`left = right`, where the two differ only in form."""
    return _zero(as_term(left) - right, context)


def certify(goal: Relation, certificate: Iterable[tuple[Operand, Theorem]], context: Context) -> Theorem:
    """The goal, whose term is these multiples of known terms plus something that vanishes or has an evident sign."""
    parts: list[tuple[Operand, Theorem]] = []
    rest = goal.term
    for multiplier, known in certificate:
        factor = as_term(multiplier)
        rest -= factor * term_of(known)
        if isinstance(known.conclusion, Relation) and known.conclusion.sign != "=":
            if goal.sign == "=" or (signed := sign(factor, context)) is None:
                raise Unproved(goal)
            parts.append((1, product(signed, known)))
        else:
            parts.append((factor, known))
    step = simplify(rest, context)
    strict = goal.sign == ">" and not any(is_strict(known) for _, known in parts)
    wanted = gt(step.after) if strict else relation("=" if goal.sign == "=" else ">=", step.after)
    proof = evident(wanted, context) if goal.sign != "=" or truth_value(wanted) else None
    if (proof := proof or (None if strict else vanishes(step.after, context))) is None:
        raise Unproved(goal)
    return combine(goal, [*parts, (1, step.theorem), (1, proof)])
