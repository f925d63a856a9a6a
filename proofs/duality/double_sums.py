"""The form in which a dual is shown: the squared norm of a sum over points becomes a double sum."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from proofs.duality.programs import program
from proofs.language import build
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import Constraint, Expr, Fold, Multiply, Name, Node, Norm, Power, Problem, Subscript
from proofs.language.trees import all_names, fresh_index, map_children, substitute

N = TypeVar("N", bound=Node)


def with_double_sums(problem: Problem) -> Problem:
    """The same problem, term for term, as the kernel sees it."""
    shown = replace(problem, objective=_expanded(problem.objective, Scope.of(problem)))
    same = (program(shown).objective, program(shown).feasible) == (
        program(problem).objective,
        program(problem).feasible,
    )
    return shown if same else problem


def _expanded(node: N, scope: Scope) -> N | Expr:
    match node:
        case Power(Norm(Fold("sum", body, (range_,)), "2"), exponent) if exponent == build.number(2):
            *weights, point = factors(body)
            inner = scope.declare(range_)
            if isinstance(point, Subscript) and not any(shape_of(weight, inner) for weight in weights):
                other = fresh_index({*scope.names, *all_names(node)}, "j")
                renamed = {range_.index: Name(other)}
                pairs = [each for weight in weights for each in (weight, substitute(weight, renamed))]
                product = build.multiply(*pairs, build.transpose(point), substitute(point, renamed))
                return Fold("sum", product, (range_, replace(range_, index=other)))
    inner = scope.declare(*node.ranges) if isinstance(node, Fold | Constraint) else scope
    return map_children(node, lambda child: _expanded(child, inner))


def factors(expr: Expr) -> list[Expr]:
    return [*factors(expr.left), *factors(expr.right)] if isinstance(expr, Multiply) else [expr]
