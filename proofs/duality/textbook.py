"""The dual as it is printed, in the primal's notation; and as a page shows it, with double sums."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from proofs.duality.programs import program
from proofs.duality.same_value import SameValue, no_better_by
from proofs.language import build
from proofs.language.build import factors_of
from proofs.language.errors import InputError, UndecidedError
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import Constraint, Expr, Fold, Name, Norm, Power, Problem, Subscript
from proofs.language.trees import N, all_names, fresh_index, map_children, substitute
from proofs.readback.notation import Notation
from proofs.tactics import Context


def in_notation(problem: Problem, notation: Notation, setting: Context) -> SameValue:
    return _respelled(problem, notation.written(problem), setting)


def with_double_sums(problem: Problem, setting: Context) -> SameValue:
    """The squared norm of a sum over points becomes a double sum."""
    return _respelled(problem, replace(problem, objective=_expanded(problem.objective, Scope.of(problem))), setting)


def _respelled(problem: Problem, shown: Problem, setting: Context) -> SameValue:
    """The step to the one that is `shown`, if the kernel sees no difference; and else a step that changes nothing."""
    first, after = program(problem), problem
    with suppress(InputError, UndecidedError):
        if (program(shown).objective, program(shown).feasible) == (first.objective, first.feasible):
            after = shown
    return SameValue(problem, after, no_better_by(problem, after, {}, setting))


def _expanded(node: N, scope: Scope) -> N | Expr:
    match node:
        case Power(Norm(Fold("sum", body, (range_,)), "2"), exponent) if exponent == build.number(2):
            *weights, point = factors_of(body)
            inner = scope.declare(range_)
            if isinstance(point, Subscript) and not any(shape_of(weight, inner) for weight in weights):
                other = fresh_index({*scope.names, *all_names(node)}, "j")
                renamed = {range_.index: Name(other)}
                pairs = [each for weight in weights for each in (weight, substitute(weight, renamed))]
                product = build.multiply(*pairs, build.transpose(point), substitute(point, renamed))
                return Fold("sum", product, (range_, replace(range_, index=other)))
    inner = scope.declare(*node.ranges) if isinstance(node, Fold | Constraint) else scope
    match tree := map_children(node, lambda child: _expanded(child, inner)):
        case Fold("sum", Fold("sum", body, own), outer):
            return Fold("sum", body, (*outer, *own))
    return tree
