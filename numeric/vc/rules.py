"""Kernels, and the rules that say 1 exactly where `beta0 + sum(beta[i] * K(a[i], x))` is not negative."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Point = tuple[int | Fraction, ...]
Labels = tuple[int, ...]


@dataclass(frozen=True)
class PolynomialKernel:
    """`(u'v)^p`, or `(1 + u'v)^p` where it is affine."""

    p: int
    affine: bool = False

    def exact(self, u: Point, v: Point) -> Fraction:
        return Fraction(self.affine + sum(a * b for a, b in zip(u, v, strict=True))) ** self.p

    def __call__(self, centre: NDArray[np.float64], points: NDArray[np.float64]) -> NDArray[np.float64]:
        return (self.affine + points @ centre) ** self.p


@dataclass(frozen=True)
class RadialKernel:
    """`exp(-gamma * norm(u - v)^2)`."""

    gamma: Fraction

    def __call__(self, centre: NDArray[np.float64], points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.exp(-float(self.gamma) * ((points - centre) ** 2).sum(axis=-1)))


@dataclass(frozen=True)
class KernelRule:
    """A rule in kernel form, with the labels that it gives to the points of a shattered set."""

    kernel: PolynomialKernel | RadialKernel
    centres: tuple[Point, ...]
    beta: tuple[Fraction, ...]
    beta0: Fraction
    labels: Labels

    def scores(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """The rule's function in floating point, for drawing. The last axis of `points` holds the coordinates."""
        total = np.full(points.shape[:-1], float(self.beta0))
        for centre, coefficient in zip(self.centres, self.beta, strict=True):
            total += float(coefficient) * self.kernel(np.array(centre, dtype=float), points)
        return total


def labellings(points: Sequence[Point]) -> Iterator[Labels]:
    """Every way to give each point the label -1 or 1."""
    return itertools.product((-1, 1), repeat=len(points))
