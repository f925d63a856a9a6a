"""The tangents that stand in for a function in a cone program.

An envelope has three columns for each copy of its function: the argument `u`, a weight `w`, and a bound on `w*f(u/w)`.
The weight is 1, except in a conjugate whose factor holds variables.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from numeric.arrays.scalars import Array
from numeric.smooth.graphs import Graph

CONSTANT = -1
"""The column of a weight that is 1."""


class Tangent(NamedTuple):
    """`bound >= slope*u + intercept*w`, which touches at `u = position*w`. The second derivative there is `bend`."""

    position: Array
    slope: Array
    intercept: Array
    bend: Array

    @property
    def is_finite(self) -> Array:
        return np.asarray((abs(self.slope) < 1e100) & (abs(self.intercept) < 1e100))


@dataclass(frozen=True)
class Envelope:
    """One use of a convex function. Every array has an entry for each copy."""

    arguments: Array
    weights: Array
    bounds: Array
    graph: Graph

    @property
    def monotonicity(self) -> str | None:
        """How the function moves, if it is defined for every argument that makes it less."""
        (low, high), (least, greatest) = self.domain, self.asymptotes
        if np.isinf(low).all() and (least >= 0).all():
            return "increasing"
        if np.isinf(high).all() and (greatest <= 0).all():
            return "decreasing"
        from_zero = (low <= 0).all() and (self.tangent_near(0 * self.graph.centre, np.inf).slope >= 0).all()
        return "with magnitude" if from_zero else None

    def weights_at(self, x: Array) -> Array:
        return np.where(self.weights == CONSTANT, 1.0, np.maximum(x[self.weights], 1e-30))

    @property
    def domain(self) -> tuple[Array, Array]:
        return self.graph.low, self.graph.high

    @property
    def asymptotes(self) -> tuple[Array, Array]:
        """The slopes at minus and plus infinity."""
        return self.graph.limits

    def tangent_at(self, t: Array) -> Tangent:
        slope = self.graph.slope(t)
        return Tangent(t, slope, self.graph.value(t) - slope * t, self.graph.bend(t))

    def tangent_near(self, position: Array, steepest: Array | float) -> Tangent:
        """The tangent at a position, or on the way there if that one is steeper than allowed."""
        return self.tangent_at(self.graph.pulled_back(self.graph.clipped(position), steepest))

    def outer_tangents(self, level: int) -> list[Tangent]:
        """One on each side of the centre. Each level is up to four times as far out, and ten times as steep."""
        graph, distance = self.graph, 4.0**level
        sides = ((-1, graph.centre - graph.low), (1, graph.high - graph.centre))
        points = (graph.centre + side * np.minimum(distance, room * distance / (1 + distance)) for side, room in sides)
        steepest = 10.0 ** (level + 1) * np.maximum(abs(graph.slope(graph.centre)), 1)
        return [self.tangent_at(graph.pulled_back(t, steepest)) for t in points]


class ConjugateEnvelope(Envelope):
    """The conjugate of the graph's function. Its tangents are `s*t - f(t)`, so slopes and positions change places."""

    @property
    def domain(self) -> tuple[Array, Array]:
        return self.graph.limits

    @property
    def asymptotes(self) -> tuple[Array, Array]:
        return self.graph.low, self.graph.high

    def tangent_at(self, t: Array) -> Tangent:
        bend = self.graph.bend(t)
        return Tangent(self.graph.slope(t), t, -self.graph.value(t), np.where(bend > 0, 1 / bend, 0))

    def tangent_near(self, position: Array, steepest: Array | float) -> Tangent:
        best = self.graph.point_with_slope(np.clip(position, *self.domain))
        tangent = self.tangent_at(t := np.clip(best, -steepest, steepest))
        # Where the best t is a kink or an end of the interval, the conjugate is straight.
        straight = (t == best) & ~np.isclose(tangent.position, position, rtol=1e-9, atol=1e-12)
        return Tangent(np.where(straight, position, tangent.position), t, tangent.intercept, ~straight * tangent.bend)
