"""The single comparisons in a problem's constraints, and by how much a point fails them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.arrays.scalars import Array, Axes, Scalar, Values, aligner, guards_of, magnitude, minus, product
from numeric.arrays.translate import Scope, combined
from proofs.language import build
from proofs.language.syntax import Comparison, Constraint, Problem, Range
from proofs.meaning.definedness import Condition
from proofs.meaning.domain import Edge, problem_conditions
from proofs.meaning.notation import by_eigenvalues, excess

NEGLIGIBLE = 1e-9
"""A residual this small is reported as it is, and a larger one relative to the size of its terms."""


@dataclass(frozen=True)
class ConstraintLink:
    """One comparison in a constraint's chain, as `function <= 0` or `function = 0`."""

    constraint: Constraint
    place: int
    relation: str
    function: Scalar
    axes: Axes
    live: Scalar | None
    """0 where the indices are outside their dependent ranges."""

    @cached_property
    def _size(self) -> Scalar:
        return magnitude(self.function)

    @cached_property
    def _spread(self) -> Callable[[Array], Array]:
        return aligner(self.function.axes, self.axes)

    def excess(self, values: Values) -> Array:
        """By how much each entry fails; it is negative where an inequality has room."""
        is_whole = len(self.function.axes) == len(self.axes)
        array = self._spread(self.function.value(values)) if is_whole else values.over(self.function, self.axes)
        return abs(array) if self.relation == "=" else array

    def scale(self, values: Values) -> Array:
        """The size of the terms of each entry."""
        return self._spread(self._size.value(values))

    def is_met(self, values: Values, share: float, excess: Array) -> bool:
        """Up to this share of the terms of each entry."""
        return bool(excess.max(initial=0) <= 0 or (excess <= share * self.scale(values)).all())

    def gain(self, multiplier: Array, excess: Array, values: Values) -> float:
        """By about how much a point beats the optimum through breaking this constraint."""
        return float((abs(multiplier) * np.maximum(excess, 0)).sum())

    def residual(self, excess: Array, values: Values) -> float:
        worst = excess.max(initial=0)
        return float(worst if worst < NEGLIGIBLE else (excess / (1 + self.scale(values))).max())


@dataclass(frozen=True)
class SemidefiniteLink(ConstraintLink):
    """`A >> B`. Its function is minus the eigenvalues of `A - B`, and its multiplier is a matrix."""

    matrix: Scalar
    matrix_axes: Axes

    @cached_property
    def _size(self) -> Scalar:
        return magnitude(self.matrix)

    def scale(self, values: Values) -> Array:
        return np.expand_dims(values.over(self._size, self.matrix_axes).max((-2, -1), initial=0), -1)

    def is_met(self, values: Values, share: float, excess: Array) -> bool:
        """In the units of its own diagonal, so that `[x, 1; 1, 0] >> 0` fails however large x is."""
        matrices = values.over(self.matrix, self.matrix_axes)
        roots = np.sqrt(values.over(self._size, self.matrix_axes).diagonal(0, -2, -1)) + 1e-100
        balanced = matrices / (roots[..., None] * roots[..., None, :])
        return bool(np.isfinite(balanced).all() and np.linalg.eigvalsh(balanced).min(initial=0) >= -share)

    def gain(self, multiplier: Array, excess: Array, values: Values) -> float:
        """Each negative eigenvalue is priced by the multiplier along its own eigenvector."""
        if not 0 < (worst := float(excess.max(initial=0))) < np.inf:
            return worst
        eigenvalues, vectors = np.linalg.eigh(values.over(self.matrix, self.matrix_axes))
        prices = (vectors * (multiplier @ vectors)).sum(-2)
        return float((abs(prices) * np.maximum(-eigenvalues, 0)).sum())


def links_of(constraints: Iterable[Constraint], scope: Scope) -> tuple[ConstraintLink, ...]:
    links: list[ConstraintLink] = []
    for constraint in constraints:
        inner, axes = scope.over(constraint.ranges)
        for place, written in enumerate(build.links(constraint.comparison)):
            link = by_eigenvalues(written) if written.is_semidefinite else written
            pair, (relation,) = [inner.tensor(operand) for operand in link.operands], link.relations
            difference = combined(lambda two: minus(*two), pair[::-1] if relation in (">=", ">") else pair)
            function, coordinates = difference.spread()
            guards = inner.guards + (() if written.is_semidefinite else guards_of(coordinates))
            live = product(guards) if guards else None
            parts = (constraint, place, relation, product([*inner.guards, function]), axes + coordinates, live)
            if written.is_semidefinite:
                entry, square = inner.tensor(excess(written)).spread()
                links.append(SemidefiniteLink(*parts, product([*inner.guards, entry]), axes + square))
            else:
                links.append(ConstraintLink(*parts))
    return tuple(links)


def implied_constraints(problem: Problem, *, edges: bool) -> tuple[Constraint, ...]:
    """The comparisons in a problem's domain, such as `x > 0` for `1/x`.

    With `edges`, also those that keep a point off the edge where a term is taken as its limit.
    """
    return constraints_among(problem_conditions(problem), edges=edges)


def constraints_among(needs: Iterable[Condition], *, edges: bool) -> tuple[Constraint, ...]:
    constraints = []
    for need in needs:
        ranges = tuple(guard for guard in need.guards if isinstance(guard, Range))
        if need.kind == "domain" and ranges == need.guards:
            statement = need.interior if edges and isinstance(need, Edge) else need.requirement
            parts = build.conjuncts_of(statement)
            constraints += [Constraint(part, ranges) for part in parts if isinstance(part, Comparison)]
    return tuple(each for each in dict.fromkeys(constraints) if "!=" not in each.comparison.relations)
