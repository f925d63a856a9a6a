"""Ways to turn a comparison into simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Relation,
    Theorem,
    eq,
    ge,
    gt,
    relation,
    square,
    substitute,
    sum_termwise,
)
from proofs.tactics.binders import Opening, openings, sum_over
from proofs.tactics.context import Context
from proofs.tactics.identities import certify
from proofs.tactics.logic import is_strict
from proofs.tactics.monomials import by_power
from proofs.tactics.signs import evident, sign
from proofs.tactics.simplification import simplify

Subgoal = Callable[[Formula, Context], Theorem | None]


def _spreads(opening: Opening, context: Context) -> Iterator[Opening]:
    """The opening with what stands outside the sum left there, and with it shared out among the terms."""
    yield opening
    if opening.rest != ZERO and evident(gt(opening.count), context):
        share = simplify(opening.rest / opening.count, context).after
        yield Opening(opening.index, opening.count, opening.body + share, ZERO)


def termwise(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Compare sums term by term."""
    weak = eq if goal.sign == "=" else ge
    for opening in (spread for own in openings(goal.term) for spread in _spreads(own, context)):
        outside = relation(goal.sign, opening.rest)
        rest = evident(outside, context) if opening.rest.constant is not None else subgoal(outside, context)
        each = rest and subgoal(weak(opening.body), context.within(opening.index, 1, opening.count))
        if rest and each:
            return certify(goal, [(1, rest), (1, sum_termwise(opening.index, 1, opening.count, each))], context)
    return None


def pairwise(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Write the goal as a double sum over one range, and compare the terms at (i, j) and (j, i) together."""
    for outer in openings(goal.term) if goal.sign == ">=" else ():
        inner = next((own for own in openings(outer.body) if own.count == outer.count), None)
        if inner is None or outer.rest != ZERO or not evident(gt(outer.count), context):
            continue
        i, j = outer.index, inner.index
        body = inner.body + simplify(inner.rest / outer.count, context).after
        local = context.within(i, 1, outer.count).within(j, 1, outer.count)
        if (each := subgoal(ge(body + substitute(body, {i: j, j: i})), local)) is not None:
            return certify(goal, [(ONE / 2, sum_over([(i, 1, outer.count), (j, 1, outer.count)], each))], context)
    return None


def complete_square(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """`a x^2 + b x + c` with `a > 0` has the sign of `4 a c - b^2` at its least."""
    for atom in goal.term.atoms if goal.sign != "=" else ():
        parts = by_power(goal.term, atom)
        if max(parts) != 2 or 1 not in parts or not is_strict(sign(parts[2], context)):
            continue
        a, b, c = parts[2], parts[1], parts.get(0, ZERO)
        least = relation(goal.sign, simplify(4 * a * c - b * b, context).after)
        if least.term.constant is not None and not evident(least, context):
            continue
        if (rest := subgoal(least, context)) is not None:
            return certify(goal, [(1 / (4 * a), square(2 * a * atom.term + b)), (1 / (4 * a), rest)], context)
    return None
