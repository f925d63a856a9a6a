"""The form in which every solver here sees a support vector machine.

With `v = (w, b)` and the rows `z[i] = y[i] * (x[i], 1)`, it is

    minimise  sum(max(0, t[i] - z[i]'v))  -  pull'v  +  weight/2 * |w|^2.

The pull is the sum of the rows whose multipliers have been fixed at 1, so that a part of a problem is a problem.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Hinge:
    rows: Floats
    labels: Floats
    targets: Floats
    weight: float
    pull: Floats
    spread: Floats
    """The root mean square of each column, which sets the size of rounding errors."""

    @cached_property
    def stiffness(self) -> float:
        """How far a multiplier of 1 moves a typical point's margin."""
        return float(self.spread[:-1].dot(self.spread[:-1])) / self.weight

    @cached_property
    def curvature(self) -> Floats:
        """The diagonal of the penalty's Hessian, which is 0 for the intercept."""
        diagonal = np.full(self.rows.shape[1], self.weight)
        diagonal[-1] = 0
        return diagonal

    @cached_property
    def crossing(self) -> int:
        """How many kinks lie below the best intercept: the number of positive labels, where nothing is fixed."""
        return int(np.count_nonzero(self.labels > 0)) + round(float(self.pull[-1]))

    def shortfall(self, v: Floats) -> Floats:
        """By how much each point misses its margin."""
        margins: Floats = self.rows.dot(v)
        return self.targets - margins

    def part(self, kept: Indices, alpha: Floats) -> Hinge:
        """The problem in the points `kept`, with the other multipliers fixed at their values in `alpha`."""
        fixed = alpha.copy()
        fixed[kept] = 0
        return replace(
            self,
            rows=self.rows[kept],
            labels=self.labels[kept],
            targets=self.targets[kept],
            pull=self.pull + fixed @ self.rows,
        )

    def window(self, shortfall: Floats, size: int) -> tuple[Indices, Floats]:
        """The `size` points nearest the margin at the best intercept, and multipliers for the rest.

        The points are chosen by the rank of their kinks, so the multipliers in the window can always balance the rest.
        """
        count, crossing = len(shortfall), self.crossing
        low = max(0, min(crossing - size // 2, count - size))
        high = min(count, low + size)
        order = np.argpartition(self.labels * shortfall, [low, high - 1])
        alpha = (self.labels > 0).astype(np.float64)
        alpha[order[:low]] = 1 - alpha[order[:low]]
        return order[low:high], alpha

    def tolerance(self, v: Floats, mass: float) -> float:
        """The shortfall that rounding can explain, where the multipliers add up to `mass`."""
        return 1e-12 * float(self.spread.dot(np.abs(v))) + min(1e-11, 8 * EPSILON * mass * self.stiffness)


@dataclass(frozen=True, eq=False)
class Centring:
    """The change of coordinates from a table to its `Hinge`."""

    centre: Floats
    shift: float

    def intercept(self, w: Floats, b: float) -> float:
        return b + self.shift - float(self.centre @ w)


def hinge_form(points: Floats, labels: Floats, weight: float) -> tuple[Hinge, Centring]:
    """Centre the points, and measure the intercept from the commoner label.

    A large penalty drives the intercept to that label, and the shift keeps the digits that tell its points apart.
    """
    count, width = points.shape
    centre = np.ones(count) @ points / count
    rows = np.empty((count, width + 1))
    np.subtract(points, centre, out=rows[:, :-1])
    rows[:, -1] = 1
    rows *= labels[:, None]
    shift = float(np.sign(labels.sum()))
    spread = np.sqrt(np.einsum("ij,ij->j", rows, rows) / count)
    return Hinge(rows, labels, 1 - shift * labels, weight, np.zeros(width + 1), spread), Centring(centre, shift)


def intercept_interval(kinks: Floats, crossing: int) -> tuple[Floats, Floats]:
    """The ends of the best intercepts, which are the kinks of rank `crossing` and the next, along the last axis."""
    count = kinks.shape[-1]
    if crossing == 0:
        return np.full(kinks.shape[:-1], -np.inf), kinks.min(axis=-1, initial=np.inf)
    if crossing == count:
        return kinks.max(axis=-1), np.full(kinks.shape[:-1], np.inf)
    ranked = np.partition(kinks, crossing, axis=-1)
    return ranked[..., :crossing].max(axis=-1), ranked[..., crossing]
