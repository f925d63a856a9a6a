"""A convex function of one number on some data: an array of copies, each with its own parameters and interval."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.arrays.scalars import Array

Entrywise = Callable[[Array], Array]

FAR = 2.0**100
"""Stands for infinity, and is small enough that its powers up to the tenth are finite."""

_LADDER = 2.0 ** np.array([*range(-20, -4, 4), *range(-4, 16), 20, 24, 32, 48, 64, 80, 100])
_SIGN_BIT = np.int64(-(2**63))


@dataclass(frozen=True)
class Graph:
    """The function and its first two derivatives, entry by entry, between `low` and `high`."""

    value: Entrywise
    raw_slope: Entrywise
    """It may overflow to NaN far out, as `exp(t)/(1 + exp(t))` does."""
    raw_bend: Entrywise
    low: Array
    high: Array

    @cached_property
    def centre(self) -> Array:
        """A point well inside the interval, as near to 0 as that allows."""
        margin = np.minimum((self.high - self.low) / 2, np.maximum(1, 1e-3 * np.minimum(abs(self.low), abs(self.high))))
        margin = np.where(np.isfinite(margin), margin, 0)
        return np.asarray(np.clip(0.0, self.low + margin, self.high - margin))

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        """The slopes at minus and plus infinity. Infinite where the interval ends, or the slope never settles."""
        return self._limit(-1, self.low), self._limit(1, self.high)

    def _limit(self, side: int, end: Array) -> Array:
        if np.isfinite(end).all():
            return np.full(end.shape, side * np.inf)
        first = before = last = self.raw_slope(self.centre)
        scale = abs(first)
        for distance in _LADDER:
            slope = self.raw_slope(self.centre + side * distance)
            counts = side * slope >= side * last - 1e-14 * abs(last)
            before, last = np.where(counts, last, before), np.where(counts, slope, last)
            scale = np.maximum(scale, abs(last)) if distance <= 1 else scale
        noise = 1e-13 * np.maximum(scale, abs(last))
        settled = np.isinf(end) & np.isfinite(last) & (abs(last - before) <= noise)
        return np.where(settled, np.where(abs(last) < noise, 0.0, last), side * np.inf)

    def slope(self, t: Array) -> Array:
        slope = self.raw_slope(t)
        if not np.isnan(slope).any():
            return slope
        return np.where(np.isnan(slope), np.where(t < self.centre, *self.limits), slope)

    def bend(self, t: Array) -> Array:
        """The second derivative, or 0 where floats do not give it."""
        return np.asarray(np.nan_to_num(self.raw_bend(t), nan=0.0, posinf=0.0).clip(0))

    def clipped(self, t: Array) -> Array:
        return np.clip(t, np.maximum(self.low, -FAR), np.minimum(self.high, FAR))

    def point_with_slope(self, wanted: Array) -> Array:
        """The point nearest the centre that has this slope, or else the end of the interval that comes closest.

        It bisects the floats in their order, which takes 64 steps at any scale and finds a kink too.
        """
        side = np.where(self.slope(self.centre) < wanted, 1.0, -1.0)
        enough = side * wanted - 4e-16 * abs(wanted)
        near, far = _rank(self.centre), _rank(self.clipped(side * np.inf))
        for _ in range(64):
            middle = (near >> 1) + (far >> 1) + (near & far & 1)
            reached = side * self.slope(_float(middle)) >= enough
            near, far = np.where(reached, near, middle), np.where(reached, middle, far)
        t = _float(far)
        return np.where(np.isfinite(self.value(t)), t, _float(near))

    def pulled_back(self, t: Array, steepest: Array | float) -> Array:
        """The point, or one nearer the centre if it is steeper than allowed."""
        if (gentle := (abs(self.slope(t)) <= steepest) & np.isfinite(self.value(t))).all():
            return t
        return np.where(gentle, t, self.point_with_slope(np.sign(t - self.centre) * steepest))

    def conjugate(self, s: Array, weight: Array) -> tuple[Array, float]:
        """The supremum of `s*t - weight*f(t)`, at the nearest `s` where it is finite; and how far away that is."""
        least, greatest = (np.where(np.isinf(limit), limit, weight * limit) for limit in self.limits)
        inside = np.clip(s, least, greatest)
        t = self.point_with_slope(np.clip(inside / weight, *self.limits))
        return inside * t - weight * self.value(t), float(np.max(abs(s - inside), initial=0))


def _rank(t: Array) -> Array:
    """Whole numbers in the order of the floats."""
    bits = np.array(t, float).view(np.int64)
    return np.where(bits < 0, -(bits ^ _SIGN_BIT), bits)


def _float(rank: Array) -> Array:
    return np.where(rank < 0, -rank ^ _SIGN_BIT, rank).view(float)
