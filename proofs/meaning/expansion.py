"""A whole problem without matrix notation, as the derivations and the solver's compiler take it. Trusted."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, TypeVar

from proofs.language.build import ONE, constant_of, factors_of, transpose
from proofs.language.dimensions import entry_sizes, is_row
from proofs.language.scope import Scope
from proofs.language.shapes import comparison_shape, shape_of
from proofs.language.syntax import (
    FROBENIUS_NORM,
    Add,
    Block,
    Call,
    Constraint,
    Declaration,
    Definition,
    Entrywise,
    Expr,
    Name,
    Node,
    Norm,
    Number,
    Problem,
    Subscript,
    Transpose,
)
from proofs.language.trees import binders_of, children, map_children, unshadowed
from proofs.meaning.notation import abbreviated, axes_for, entry, filled, has_function
from proofs.meaning.perspectives import varies

N = TypeVar("N", bound=Node)


def expanded_problem(problem: Problem) -> Problem:
    """`abs(x) <= u` becomes `abs(x[i]) <= u[i] for i in 1..n`, and `sum(A .* X)` a sum over `i` and `j`."""
    scope = Scope.of(problem)
    constraints = tuple(expanded(entry_by_entry(each, scope), scope) for each in problem.constraints)
    return replace(problem, objective=expanded(problem.objective, scope), constraints=constraints)


def unshadowed_problem(problem: Problem) -> Problem:
    """With no index named as anything around it, so that a part can be moved inside other ranges."""
    names = Scope.of(problem).names
    constraints = tuple(unshadowed(each, names) for each in problem.constraints)
    return replace(problem, objective=unshadowed(problem.objective, names), constraints=constraints)


def entry_by_entry(constraint: Constraint, scope: Scope) -> Constraint:
    inner, comparison = scope.declare(*constraint.ranges), constraint.comparison
    if comparison.is_semidefinite or not any(has_function(side, inner) for side in comparison.operands):
        return constraint
    axes = axes_for(entry_sizes(comparison_shape(comparison, inner)), inner, *comparison.operands)
    at = [Name(axis.index) for axis in axes]
    sides = tuple(entry(side, at, inner.declare(*axes)) for side in comparison.operands)
    return replace(constraint, comparison=replace(comparison, operands=sides), ranges=(*constraint.ranges, *axes))


def expanded(node: N, scope: Scope) -> N:
    """The tree with each abbreviation written out."""
    tree: Any = node
    if isinstance(node, Expr) and (simpler := _written_out(node, scope)):
        tree = expanded(simpler, scope)
    elif isinstance(node, Subscript) and isinstance(node.base, Name):
        tree = replace(node, indices=tuple(expanded(index, scope) for index in node.indices))
    elif not isinstance(node, Declaration | Definition):
        inner = scope.declare(*binders_of(node))
        tree = map_children(node, lambda child: expanded(child, inner))
    if isinstance(tree, Transpose) and isinstance(tree.operand, Transpose):
        tree = tree.operand.operand
    result: N = tree
    return result


def _written_out(expr: Expr, scope: Scope) -> Expr | None:
    """A block matrix or a `diag` of affine parts stays as it is, and so does a function of a whole matrix."""
    assembled = isinstance(expr, Block) or (isinstance(expr, Call) and expr.function == "diag")
    match expr:
        case Call(function) if function == FROBENIUS_NORM:
            return None
        case Entrywise("/", Number(), Call("eigenvalues")) | Call("sqrt", [Call("eigenvalues")]):
            return None
        case Call("sum", [Entrywise("/", Number(), Call("eigenvalues")) | Call("sqrt", [Call("eigenvalues")])]):
            return None
        case Call("trace", [Call("inv", [matrix]) as inverse]) if _inverts_variables(inverse, scope):
            # A matrix of variables is inverted only where it is positive definite.
            return Call("sum", (Entrywise("/", ONE, Call("eigenvalues", (matrix,))),), span=expr.span)
        case Call("trace", [product]) if any(_inverts_variables(each, scope) for each in factors_of(product)):
            return None
    if assembled and not any(has_function(part, scope) for part in children(expr) if isinstance(part, Expr)):
        return None
    return abbreviated(expr, scope) or _in_columns(expr, scope)


def _inverts_variables(expr: Expr, scope: Scope) -> bool:
    return isinstance(expr, Call) and expr.function == "inv" and varies(expr, scope)


def _in_columns(expr: Expr, scope: Scope) -> Expr | None:
    """Without a number that stands for each entry, and without a row under `norm` or `sum`."""
    match expr:
        case Add(terms) if any(constant_of(term) is not None for term in terms) and (shape := shape_of(expr, scope)):
            return Add(tuple(term if shape_of(term, scope) else filled(term, shape) for term in terms), span=expr.span)
        case Norm(operand) if is_row(shape_of(operand, scope)):
            return replace(expr, operand=transpose(operand))
        case Call("sum" | "norm", [operand, *others]) if is_row(shape_of(operand, scope)):
            return replace(expr, arguments=(transpose(operand), *others))
    return None
