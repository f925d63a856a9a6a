"""The search for the sign that a problem's constraints force on a divisor."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from proofs.kernel import Theorem, all_of, assume, call, combine, conjoin, discharge, ge, le, square, symbol
from proofs.language import build
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Constraint,
    Definition,
    Expr,
    Fold,
    Node,
    Norm,
    Problem,
    Quantified,
    Subscript,
    cached_by_place,
)
from proofs.language.trees import children, free_names
from proofs.meaning.domain import Side
from proofs.meaning.lowering import Environment, Interval, fold_over, hypotheses, lower
from proofs.meaning.notation import abbreviated, spread_out
from proofs.meaning.poles import forced_sign
from proofs.reading.conditions import briefly, sides_of


def is_guessed(side: Side, problem: Problem) -> bool:
    """Whether the divisor is positive only by convention, as far as a short search can tell."""
    goal = forced_sign(problem, side, ">=")
    return not side.even and not briefly(goal, hypotheses(problem.setting), lemmas=entry_bounds(problem))


@cached_by_place
def entry_bounds(problem: Problem) -> tuple[Theorem, ...]:
    """`x[i] + 2 <= norm(x + 2)`, and the like for each norm and sum in the constraints on a divisor's variables.

    The search cannot see the terms of a sum once the kernel has multiplied it out.
    """
    divisors = {name for side in sides_of(problem) for name in free_names(side.positive)}
    names = divisors.intersection(each.name for each in problem.variables)
    bounding = (each for each in problem.constraints if not names.isdisjoint(free_names(each)))
    return tuple(theorem for each in bounding for theorem in _bounds_in(each, Environment.of(problem), []))


def _bounds_in(node: Node, environment: Environment, around: list[Interval]) -> Iterator[Theorem]:
    node = (isinstance(node, Expr) and abbreviated(node, environment.scope)) or node
    match node:
        case Definition() | Quantified() | Subscript():
            return
        case Norm(vector, "2"):
            entry, axes = spread_out(vector, environment.scope)
            yield from _terms_below(Fold("sum", build.power(entry, 2), axes), environment, around, root=entry)
        case Fold("sum", body, ranges) if not shape_of(body, environment.scope.declare(*ranges)):
            yield from _terms_below(node, environment, around)
    inner, intervals = environment.open(node.ranges if isinstance(node, Fold | Constraint) else ())
    for child in children(node):
        yield from _bounds_in(child, inner, [*around, *intervals])


def _terms_below(
    total: Fold, environment: Environment, around: list[Interval], root: Expr | None = None
) -> Iterator[Theorem]:
    """Each term is at most the sum. Where it is the square of `root`, that is at most the sum's root in size."""
    from proofs.tactics import Context, apply, each, evident, term_at_most_sum
    from proofs.tactics.binders import inside
    from proofs.tactics.logic import specialise_all

    inner, intervals = environment.open(total.ranges)
    body, ranges = lower(total.body, inner), [*around, *intervals]
    known = inside(ranges, Context())
    if len(intervals) == 1 and len(body.monomials) > 1 and evident(ge(body), known):
        [(index, low, high)] = intervals
        bound = term_at_most_sum(index, low, high, body, index(), known)
        if root:
            values = lower(root, inner), fold_over("sum", intervals, body)
            bound = conjoin(bound, apply(specialise_all(_below_root(), values), bound))
        yield each(ranges, bound.conclusion, lambda _: bound, Context())


@cache
def _below_root() -> Theorem:
    """For all `a` and `s`, `a^2 <= s` implies `-sqrt(s) <= a <= sqrt(s)`."""
    from proofs.tactics import Context, prove
    from proofs.tactics.logic import generalise_all

    a, s = symbol("a"), symbol("s")
    premise, root = le(a() ** 2, s()), call("sqrt", s())
    known = Context().assuming(premise)
    known = known.knowing(combine(ge(s()), [(1, assume(premise)), (1, square(a()))]))
    return generalise_all([a, s], discharge(premise, prove(all_of(le(a(), root), le(-a(), root)), known)))
