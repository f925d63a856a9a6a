"""Whether a problem could be convex, judged by the form of its terms before any sign is assumed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Literal

from proofs.language.build import constant_of, power
from proofs.language.syntax import (
    MATRIX_NORMS,
    Add,
    Call,
    Conditional,
    Divide,
    Expr,
    Fold,
    Multiply,
    Negate,
    Node,
    Norm,
    Power,
    Problem,
    Transpose,
)
from proofs.language.trees import children, free_names
from proofs.latex.declarations import head
from proofs.meaning import definedness

_CONVEX = ("abs", "max", "exp", "norm", "lambda_max", "cosh", "softplus", *MATRIX_NORMS)
_CONCAVE = ("min", "log", "sqrt", "logdet", "lambda_min")
Bend = Literal["convex", "concave", "saddle", "unknown"]


class Curvature:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.unknowns = {each.name for each in problem.variables}
        self.givens = {each.name: each for each in problem.setting.givens}

    def varies(self, node: Node) -> bool:
        return not self.unknowns.isdisjoint(free_names(node))

    def is_curved(self, expr: Node) -> bool:
        return self.degree(expr) > 1

    def degree(self, expr: Node) -> float:
        """As a polynomial in the unknowns, and infinite for anything else."""
        if not self.varies(expr):
            return 0
        match expr:
            case Power(Norm(operand, "2"), exponent) if constant_of(exponent) == 2:
                return 2 * self.degree(operand)
            case Power(base, exponent) if constant_of(exponent) == 2:
                return 2 * self.degree(base)
            case Multiply(left, right):
                return self.degree(left) + self.degree(right)
            case Norm() | Power() | Fold("max" | "min"):
                return float("inf")
            case Call(function) if function not in ("sum", "trace", "diag"):
                return float("inf")
            case Divide(_, below) if self.varies(below):
                return float("inf")
        return max([1, *map(self.degree, children(expr))])

    @property
    def has_semidefinite_dual(self) -> bool:
        """It is quadratic in scalars and vectors, and so is a constraint. A bound on a norm counts as one."""
        comparisons = [each.comparison for each in self.problem.constraints]
        sides = [side for each in comparisons for side in each.operands]
        degrees = [self.degree(power(side, 2) if isinstance(side, Norm) else side) for side in sides]
        of_matrices = any(len(each.shape) + len(each.ranges) > 1 for each in self.problem.variables)
        plain = not of_matrices and not any(each.is_semidefinite for each in comparisons)
        return plain and self.degree(self.problem.objective) <= 2 and max(degrees, default=0) == 2

    @property
    def is_hopeless(self) -> bool:
        """Whether it is not convex, even with each weight positive and the matrix of each square semidefinite."""
        objective = self.problem.objective
        lesser = [objective if self.problem.sense == "minimize" else Negate(objective)]
        for comparison in (each.comparison for each in self.problem.constraints if not each.comparison.is_semidefinite):
            for (left, right), relation in zip(pairwise(comparison.operands), comparison.relations, strict=True):
                if relation == "=" and (self.is_curved(left) or self.is_curved(right)):
                    return True
                lesser.append(Add((left, Negate(right)) if relation == "<=" else (right, Negate(left))))
        return any(map(self.bends_wrongly, lesser))

    def bends_wrongly(self, expr: Expr) -> bool:
        """Beside a square, a quadratic that holds no data may be part of a convex whole, as in `x^2 + y^2 - x*y`."""
        terms = list(self.terms(expr, 1, True))
        has_square = any(bend == "convex" and self.degree(term) == 2 for term, bend, _ in terms)
        return any(
            bend in ("concave", "saddle") and not (has_square and is_plain and self.degree(term) == 2)
            for term, bend, is_plain in terms
        )

    def terms(self, expr: Expr, sign: int, is_plain: bool) -> Iterator[tuple[Expr, Bend, bool]]:
        """Each curved term, how it bends with its sign, and whether it and its weights are free of data."""
        if not self.is_curved(expr):
            return
        match expr:
            case Add(summands):
                for part in summands:
                    yield from self.terms(part, sign, is_plain)
                return
            case Fold("sum", body) | Call("sum" | "trace", [body]) | Conditional(_, body, _):
                yield from self.terms(body, sign, is_plain)
                return
        parts = factors(expr)
        moving, fixed = list(filter(self.varies, parts)), [each for each in parts if not self.varies(each)]
        sign *= self.sign(expr)
        is_plain = is_plain and not any(name in self.givens for each in fixed for name in free_names(each))
        if any(map(self.varies, divisors(expr))):
            yield expr, "unknown", is_plain
        elif len(moving) == 1 and moving[0] is not expr:
            yield from self.terms(moving[0], sign, is_plain)
        else:
            bend = self.bend(moving)
            flipped: dict[Bend, Bend] = {"convex": "concave", "concave": "convex"}
            yield expr, flipped.get(bend, bend) if sign < 0 else bend, is_plain

    def sign(self, expr: Expr) -> int:
        """That of a product's weights, which are positive unless they are negated or are declared negative."""
        match expr:
            case Negate(operand):
                return -self.sign(operand)
            case Multiply(left, right) | Divide(left, right):
                return self.sign(left) * self.sign(right)
        declared = self.givens.get(head(expr) or "")
        if declared and (bounds := declared.bounds):
            greatest = constant_of(bounds.operands[-1 if bounds.relations[0] in ("<", "<=") else 0])
            return -1 if greatest is not None and greatest <= 0 else 1
        return -1 if (constant_of(expr) or 0) < 0 else 1

    def bend(self, moving: list[Expr]) -> Bend:
        """That of a product of factors that vary."""
        match moving:
            case [first, second] if not self.is_curved(first) and not self.is_curved(second):
                held = [self.unknowns.intersection(free_names(each)) for each in moving]
                is_square = untransposed(first) == untransposed(second) or head(first) == head(second) is not None
                return "convex" if is_square else "saddle" if held[0].isdisjoint(held[1]) else "unknown"
            case [Power(base, exponent)] if (p := constant_of(exponent)) and p > 1:
                return "convex" if not self.is_curved(base) or self.bend([base]) == "convex" else "unknown"
            case [Norm() | Call() | Fold("max" | "min") as outer] if not any(map(self.is_curved, children(outer))):
                name = outer.function if isinstance(outer, Call) else getattr(outer, "operator", "norm")
                return "convex" if name in _CONVEX else "concave" if name in _CONCAVE else "unknown"
        return "unknown"


def factors(expr: Expr) -> list[Expr]:
    """Those above and below the bar, without their signs."""
    parts = chain(*definedness.factors(expr))
    return [each for part in parts for each in (factors(part.operand) if isinstance(part, Negate) else [part])]


def divisors(expr: Expr) -> list[Expr]:
    above, below = definedness.factors(expr)
    inner = (divisors(part.operand) for part in above if isinstance(part, Negate))
    return list(chain(*map(factors, below), *inner))


def untransposed(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Transpose) else expr
