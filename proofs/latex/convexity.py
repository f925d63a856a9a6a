"""The signs, symmetry and semidefiniteness that a problem needs, and that its text leaves unsaid."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from proofs.language import build
from proofs.language.build import ONE, ZERO
from proofs.language.syntax import (
    Add,
    Block,
    Call,
    Conditional,
    Constraint,
    Declaration,
    Divide,
    Expr,
    Fold,
    MatrixProperty,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Problem,
    Range,
    Relation,
    Subscript,
    Transpose,
)
from proofs.language.trees import children, free_names, walk
from proofs.latex.curvature import Curvature, divisors, factors, untransposed
from proofs.latex.declarations import head


def with_assumptions(
    problem: Problem, symmetric: Sequence[Expr], settled: Collection[str]
) -> tuple[Problem, tuple[Declaration | Constraint, ...]]:
    """The problem with what it needs, and those additions. Nothing is added to the `settled` names.

    No sign is added where that would not make the problem convex. A matrix that the text calls symmetric stays just
    that if the problem has a dual as it stands, as the trust-region problem does.
    """
    needs = _Needs(problem, settled, symmetric, convex=True)
    said = [each.name for each in problem.setting.givens if each.matrix == "symmetric"]
    narrowed = any(needs.declared[name].matrix == "positive semidefinite" for name in said)
    if needs.is_hopeless or (narrowed and needs.has_semidefinite_dual):
        needs = _Needs(problem, settled, symmetric, convex=False)
    givens, variables = (
        tuple(needs.declared[each.name] for each in part) for part in (problem.setting.givens, problem.variables)
    )
    changed = [
        new
        for new, old in zip((*givens, *variables), (*problem.setting.givens, *problem.variables), strict=True)
        if new != old
    ]
    setting = replace(problem.setting, givens=givens, assumptions=(*problem.setting.assumptions, *needs.further))
    return replace(problem, setting=setting, variables=variables), (*changed, *needs.further)


class _Needs(Curvature):
    def __init__(self, problem: Problem, settled: Collection[str], symmetric: Sequence[Expr], convex: bool) -> None:
        super().__init__(problem)
        self.convex = convex
        """Whether to assume signs, or only what the problem needs to have a meaning."""
        self.declared = {each.name: each for each in (*problem.setting.givens, *problem.variables)}
        self.settled = {*settled, *(name for each in problem.setting.assumptions for name in free_names(each))}
        self.stated = {name for name, each in self.declared.items() if each.bounds or each.values} | self.settled
        self.fixed = settled
        self.further: list[Constraint] = []
        for matrix in symmetric:
            self.symmetric(matrix)
        self.look_at(problem.objective, ())
        for constraint in problem.constraints:
            for side in constraint.comparison.operands:
                self.look_at(side, constraint.ranges)

    def is_matrix(self, expr: Expr) -> bool:
        declared = self.declared.get(head(expr) or "")
        return (
            declared is not None
            and len(declared.shape) == 2
            and len(getattr(expr, "indices", ())) == len(declared.ranges)
        )

    def require(self, matrix: Expr, kind: MatrixProperty) -> None:
        declared = self.declared[str(head(matrix))]
        weaker = declared.matrix is None or (declared.matrix == "symmetric" and declared.name not in self.unknowns)
        if weaker and declared.name not in self.fixed and declared.shape[0] == declared.shape[1]:
            self.declared[declared.name] = replace(declared, matrix=kind if self.convex else "symmetric")

    def symmetric(self, matrix: Expr) -> None:
        """Each term that is a multiple of a matrix, unless its transpose stands beside it."""
        match matrix:
            case Name() | Subscript() if self.is_matrix(matrix):
                self.require(matrix, "symmetric")
            case Add(terms):
                turned = {part.operand for part in walk(matrix) if isinstance(part, Transpose)}
                for term in terms:
                    if turned.isdisjoint(factors(term)) or sum(map(self.is_matrix, factors(term))) > 1:
                        self.symmetric(term)
            case Negate(part) | Divide(part, _) | Fold("sum", part) | Call("inv", [part]):
                self.symmetric(part)
            case Block(entries, width):
                for entry in entries[:: width + 1]:
                    self.symmetric(entry)
            case Multiply():
                parts = factors(matrix)
                shaped = [each for each in parts if isinstance(each, Transpose | Add) or self.is_matrix(each)]
                if len(shaped) == 1 or (len(shaped) == 3 and build.transpose(shaped[0]) == shaped[2]):
                    self.symmetric(shaped[len(shaped) // 2])

    def look_at(self, expr: Node, ranges: tuple[Range, ...]) -> None:
        if not self.varies(expr):
            return
        if isinstance(expr, Call) and expr.function == "exp" and any(map(self.varies, divisors(expr.arguments[0]))):
            # In the perspective `t*exp(a/t)`, the given `a` can have either sign.
            return
        if isinstance(expr, Multiply | Divide):
            self.product(expr, ranges)
        if isinstance(expr, Call) and expr.function == "inv":
            self.symmetric(expr)
        if isinstance(expr, Call) and expr.function == "norm" and isinstance(expr.arguments[1], Name):
            self.bound(expr.arguments[1], ">=", ranges, ONE)
        parts = factors(expr) if isinstance(expr, Multiply | Divide) else children(expr)
        for part in parts:
            self.look_at(part, (*ranges, *expr.ranges) if isinstance(expr, Fold) else ranges)

    def product(self, expr: Expr, ranges: tuple[Range, ...]) -> None:
        parts = factors(expr)
        moving = [each for each in parts if self.varies(each)]
        is_square = len(moving) == 2 and untransposed(moving[0]) == untransposed(moving[1])
        if is_square:
            first = parts.index(moving[0])
            match parts[first + 1 : len(parts) - parts[::-1].index(moving[1]) - 1]:
                case [Call("inv", [matrix])] if self.is_matrix(matrix):
                    self.require(matrix, "positive definite")
                case [matrix] if self.is_matrix(matrix):
                    self.require(matrix, "positive semidefinite")
        elif len(moving) == 2 and head(moving[0]) == head(moving[1]) is not None:
            self.pairs(parts, moving)
        if self.convex and (is_square or any(self.is_curved(each) or each in divisors(expr) for each in moving)):
            kinked = all(_is_kinked(each) for each in moving)
            for factor in parts:
                if not self.varies(factor):
                    self.bound(factor, ">=" if kinked and factor not in divisors(expr) else ">", ranges, ZERO)

    def pairs(self, parts: Sequence[Expr], moving: Sequence[Expr]) -> None:
        """`Q[i,j]*x[i]*x[j]`."""
        indices = {index for each in moving for index in getattr(each, "indices", ())}
        for factor in parts:
            if isinstance(factor, Subscript) and len(indices) == 2 and set(factor.indices) == indices:
                declared = self.declared[str(head(factor))]
                if (
                    len(declared.ranges) == 2
                    and not declared.shape
                    and not declared.bounds
                    and declared.name not in self.fixed
                ):
                    self.declared[declared.name] = replace(
                        declared, ranges=(), shape=tuple(r.high for r in declared.ranges)
                    )
                if len(self.declared[declared.name].shape) == 2:
                    self.require(factor.base, "positive semidefinite")

    def bound(self, factor: Expr, relation: Relation, ranges: tuple[Range, ...], least: Expr) -> None:
        declared = self.declared.get(head(factor) or "")
        if declared and declared.name not in self.stated and not self.is_matrix(factor):
            whole = len(getattr(factor, "indices", ())) == len(declared.ranges) + len(declared.shape)
            if whole and not declared.matrix:
                self.declared[declared.name] = replace(
                    declared, bounds=build.compare(build.member(declared), relation, least)
                )
                self.stated.add(declared.name)
        elif isinstance(factor, Add) and all(self.is_scalar(name) for name in free_names(factor)):
            names = [name for name in free_names(factor) if name in self.declared]
            bounded = [self.declared[name].bounds for name in names]
            if (
                names
                and not any(each and len(each.relations) > 1 for each in bounded)
                and self.settled.isdisjoint(names)
            ):
                own = tuple(each for each in ranges if each.index in free_names(factor))
                if (needed := Constraint(build.compare(factor, relation, ZERO), own)) not in self.further:
                    self.further.append(needed)

    def is_scalar(self, name: str) -> bool:
        return name not in self.declared or not self.declared[name].shape


def _is_kinked(expr: Expr) -> bool:
    """Whether its weight may be 0 with no change to the form of the dual, as that of a norm may."""
    match expr:
        case Fold("sum", body) | Conditional(_, body, _):
            return _is_kinked(body)
        case Call(function):
            return function in ("abs", "max", "min") or "norm" in function
    return isinstance(expr, Norm | Fold)
