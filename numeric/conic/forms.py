"""A scalar as a constant, plus linear terms, plus products of two factors: all that can be settled without the data.

A function of the variables counts as linear here: it stands for the new variable that bounds it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from numeric.arrays.operations import absolute, square_root
from numeric.arrays.scalars import Axes, Axis, Scalar, aligner, ordered, plus, product, spelling, without
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Expr
from proofs.language.trees import walk

View = Callable[[Any], Any]


class NotConvexError(UndecidedError):
    """A term that has the wrong curvature for its place, or none that can be established."""

    def __init__(self, term: Expr | None, why: str) -> None:
        named = "a term" if term is None else f"the term `{to_source(term)}`"
        span = next((part.span for part in walk(term) if part.span), None) if term else None
        super().__init__(f"cannot solve this as a convex problem: {named} {why}", span)


class Monomial(NamedTuple):
    """A product of constants and of factors that depend on the variables, summed over some indices."""

    summed: Axes
    constants: tuple[Scalar, ...]
    unknowns: tuple[Scalar, ...]
    origin: Expr | None


@dataclass(frozen=True)
class LinearTerm:
    """A coefficient times an entry of a variable. The views spread the rows and these two over one `grid`."""

    coefficient: Scalar
    unknown: Scalar | None
    """None in the constant term."""
    grid: Axes
    views: tuple[View, View, View]
    origin: Expr | None


@dataclass(frozen=True)
class QuadraticTerm:
    """`weight * left * right`, summed over all of `grid` but the `axes` of the form that it belongs to."""

    weight: Scalar
    left: Scalar
    right: Scalar
    axes: Axes
    origin: Expr | None

    @property
    def is_square(self) -> bool:
        return self.left is self.right

    @cached_property
    def grid(self) -> Axes:
        return self.axes + without(ordered(self.weight.axes, self.left.axes, self.right.axes), self.axes)

    @cached_property
    def factors(self) -> tuple[Form, Form]:
        """The two factors, each with a copy for every row of the form."""
        left, right = (form_of(side, self.axes + without(side.axes, self.axes)) for side in (self.left, self.right))
        return left, right

    @cached_property
    def root(self) -> Form:
        """Of a square: the rows whose squares add up to it, or to its negative."""
        return form_of(product([square_root(absolute(self.weight)), self.left]), self.grid)

    @cached_property
    def weight_view(self) -> View:
        return aligner(self.weight.axes, self.grid)


@dataclass(frozen=True)
class Form:
    """One row for each value of the indices `axes`."""

    axes: Axes
    linear: tuple[LinearTerm, ...]
    quadratic: tuple[QuadraticTerm, ...]

    @cached_property
    def is_affine(self) -> bool:
        return not self.quadratic and all(not term.unknown or term.unknown.operation == "entry" for term in self.linear)


def form_of(scalar: Scalar, axes: Axes) -> Form:
    constants, linear, quadratic = [], [], []
    for monomial in monomials(scalar):
        match monomial.unknowns:
            case ():
                constants.append(product(monomial.constants, monomial.summed))
            case (square,) if square.operation == "square":
                quadratic.append(_square(monomial, square.parts[0], axes))
            case (unknown,) if unknown.operation in ("entry", "function"):
                coefficient = product(monomial.constants, without(monomial.summed, unknown.axes))
                linear.append(_linear(coefficient, unknown, axes, monomial.origin))
            case (left, right):
                quadratic.append(_pair(monomial, left, right, axes))
            case (other,):
                raise NotConvexError(
                    other.origin or monomial.origin, "is not a convex or concave function that is known"
                )
            case _:
                raise NotConvexError(monomial.origin, "multiplies more than two factors that depend on the variables")
    if constants:
        linear.append(_linear(plus(constants), None, axes, None))
    return Form(axes, tuple(linear), tuple(quadratic))


def monomials(scalar: Scalar) -> Iterator[Monomial]:
    """Multiply out, except for the factors of a product of variables."""
    if not scalar.variable:
        yield Monomial((), (scalar,), (), None)
    elif scalar.operation == "plus":
        for term in scalar.parts:
            yield from (found._replace(origin=found.origin or scalar.origin) for found in monomials(term))
    elif scalar.operation == "product":
        constants = tuple(factor for factor in scalar.parts if not factor.variable)
        unknowns = tuple(factor for factor in scalar.parts if factor.variable)
        if len(unknowns) > 1:
            yield Monomial(scalar.bound, constants, unknowns, scalar.origin)
            return
        for inner in monomials(unknowns[0]):
            origin = inner.origin if unknowns[0].operation == "plus" else scalar.origin
            yield Monomial(
                scalar.bound + inner.summed, constants + inner.constants, inner.unknowns, origin or inner.origin
            )
    else:
        yield Monomial((), (), (scalar,), scalar.origin)


def _linear(coefficient: Scalar, unknown: Scalar | None, axes: Axes, origin: Expr | None) -> LinearTerm:
    own = unknown.axes if unknown else ()
    grid = axes + without(own, axes)
    return LinearTerm(
        coefficient, unknown, grid, (aligner(axes, grid), aligner(coefficient.axes, grid), aligner(own, grid)), origin
    )


def _square(monomial: Monomial, base: Scalar, axes: Axes) -> QuadraticTerm:
    return QuadraticTerm(
        product(monomial.constants, without(monomial.summed, base.axes)), base, base, axes, monomial.origin
    )


def _pair(monomial: Monomial, left: Scalar, right: Scalar, axes: Axes) -> QuadraticTerm:
    """Move sums into the two factors, a pair at a time. That turns a double sum over points back into a square."""
    while (first := _own_index(monomial, left, right)) and (second := _own_index(monomial, right, left)):
        monomial, left = _absorb(monomial, left, first)
        monomial, right = _absorb(monomial, right, second)
    if spelling(left) == spelling(right):
        return _square(monomial, left, axes)
    weight = product(monomial.constants, without(monomial.summed, left.axes + right.axes))
    return QuadraticTerm(weight, left, right, axes, monomial.origin)


def _own_index(monomial: Monomial, factor: Scalar, other: Scalar) -> Axis | None:
    """A summed index of `factor` that no constant ties to an index that only `other` has."""
    foreign = without(other.axes, factor.axes)
    for axis in without(factor.axes, other.axes):
        reached = ordered(*(constant.axes for constant in monomial.constants if axis in constant.axes))
        if axis in monomial.summed and not any(index in foreign for index in reached):
            return axis
    return None


def _absorb(monomial: Monomial, factor: Scalar, axis: Axis) -> tuple[Monomial, Scalar]:
    """Sum the factor over the index, with every constant that has that index."""
    touching = [constant for constant in monomial.constants if axis in constant.axes]
    rest = tuple(constant for constant in monomial.constants if axis not in constant.axes)
    remaining = monomial._replace(summed=without(monomial.summed, (axis,)), constants=rest)
    return remaining, product([*touching, factor], (axis,))
