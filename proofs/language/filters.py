"""Filters on ranges. `sum(f for i in 1..n if c)` is kept as `sum(if(c, f, 0) for i in 1..n)`, and printed as typed."""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate

from proofs.language.build import ONE, ZERO, number
from proofs.language.syntax import Comparison, Conditional, Expr, Fold, Statement

NEUTRAL = {"sum": ZERO, "prod": ONE}
_RISE = {"<": 1, "!=": 1, ">": -1}


def filtered(comparison: Comparison, condition: Statement) -> Comparison:
    """A comparison that is plainly true where the condition fails: `if(c, a, 0) <= if(c, b, 0)`."""
    levels = map(number, accumulate((_RISE.get(relation, 0) for relation in comparison.relations), initial=0))
    sides = tuple(
        side if side == level else Conditional(condition, side, level, span=side.span)
        for side, level in zip(comparison.operands, levels, strict=True)
    )
    return replace(comparison, operands=sides)


def unfiltered(comparison: Comparison) -> tuple[Comparison, Statement | None]:
    """The comparison and the condition that `filtered` would make this one from, if there are such."""
    conditions = [side.condition for side in comparison.operands if isinstance(side, Conditional)]
    sides = tuple(side.then if isinstance(side, Conditional) else side for side in comparison.operands)
    plain = replace(comparison, operands=sides)
    return (plain, conditions[0]) if conditions and filtered(plain, conditions[0]) == comparison else (comparison, None)


def body_and_filter(fold: Fold) -> tuple[Expr, Statement | None]:
    """What a sum or a product is taken of, and the condition on its indices if it has one."""
    body = fold.body
    if isinstance(body, Conditional) and body.otherwise == NEUTRAL.get(fold.operator):
        return body.then, body.condition
    return body, None
