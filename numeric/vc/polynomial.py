"""The VC dimension of polynomial kernel rules, with a shattered set that is certified exactly."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import flint
import numpy as np

from numeric.vc.rules import KernelRule, Labels, Point, PolynomialKernel, labellings
from proofs.language.errors import InputError, UndecidedError
from proofs.library.monomials import MAX_LISTED_DEGREE, FeatureMap, feature_map, monomial_count
from proofs.reading.linear import solve

MAX_WITNESS_POINTS = 2_000
MAX_LABELLED_POINTS = 12
PRIME = 2**31 - 1


@dataclass(frozen=True)
class PolynomialShattering:
    """The counts for one kernel on R^d. Past the limit on witnesses there are no `features` and no `points`."""

    d: int
    kernel: PolynomialKernel
    monomials: int
    vc_dimension: int
    features: FeatureMap | None = None
    points: tuple[Point, ...] | None = None

    @property
    def skipped(self) -> str | None:
        if self.points is not None:
            return None
        return (
            f"The shattered set is skipped: one is built and certified for at most {MAX_WITNESS_POINTS:,} points "
            f"and a degree of at most {MAX_LISTED_DEGREE:,}."
        )

    def rules(self) -> tuple[KernelRule, ...]:
        """A rule for each labelling of the shattered set."""
        if self.points is None or len(self.points) > MAX_LABELLED_POINTS:
            raise InputError(f"every labelling is listed for at most {MAX_LABELLED_POINTS} points")
        return tuple(interpolate(self.kernel, self.points, labels) for labels in labellings(self.points))

    @property
    def one_more(self) -> Obstruction | None:
        """For a small set, a labelling that no rule gives once a further point joins it."""
        if self.points is None or self.features is None or len(self.points) > MAX_LABELLED_POINTS:
            return None
        return obstruction(self.features, (*self.points, (self.kernel.p + 1, *(1,) * (self.d - 1))))

    def to_json(self) -> dict[str, object]:
        blocked = self.one_more
        return {
            "d": self.d,
            "p": self.kernel.p,
            "affine": self.kernel.affine,
            "monomials": self.monomials,
            "vc_dimension": self.vc_dimension,
            "points": self.points and [list(point) for point in self.points],
            "exponents": self.features and [list(row) for row in self.features.exponents],
            "weights": self.features and list(self.features.weights),
            "obstruction": blocked and blocked.to_json(),
            "skipped": self.skipped,
        }


def vc_polynomial(d: int, p: int, *, affine: bool = False) -> PolynomialShattering:
    """The VC dimension of the rules on R^d with the kernel `(u'v)^p`, or `(1 + u'v)^p` where `affine` is set."""
    d, p = operator.index(d), operator.index(p)
    kernel, count = PolynomialKernel(p, affine), int(monomial_count(d, p, affine=affine))
    # The intercept adds a dimension only where no monomial is constant.
    intercept = p >= 1 and not affine
    dimension = count + intercept
    if dimension > MAX_WITNESS_POINTS or p > MAX_LISTED_DEGREE or d > MAX_WITNESS_POINTS:
        return PolynomialShattering(d, kernel, count, dimension)
    features = feature_map(d, p, affine=affine)
    points = ((0,) * d,) * intercept + features.exponents
    rank = rank_modulo_prime(kernel, points)
    if rank != dimension:
        raise UndecidedError(f"the kernel matrix of the {dimension} points is only shown to have rank {rank}")
    return PolynomialShattering(d, kernel, count, dimension, features, points)


def rank_modulo_prime(kernel: PolynomialKernel, points: Sequence[tuple[int, ...]]) -> int:
    """The rank modulo `PRIME` of the kernel matrix beside a column of ones, which is at most its true rank.

    Where it equals the number of points, some rule takes any given values on them, so they are shattered.
    """
    # The coordinates of a point add up to at most the degree, so doubles hold each inner product exactly.
    coordinates = np.array(points, dtype=float)
    products, places = np.unique((coordinates @ coordinates.T).astype(np.int64).ravel(), return_inverse=True)
    powers = np.array([pow(int(product) + kernel.affine, kernel.p, PRIME) for product in products])
    rows = powers[places].reshape(len(points), len(points)).tolist()
    return int(flint.nmod_mat([[1, *row] for row in rows], PRIME).rank())


def interpolate(kernel: PolynomialKernel, points: Sequence[Point], labels: Labels) -> KernelRule:
    """A rule with its centres on the points, whose value at each point is exactly that point's label."""
    rows: list[dict[int, Any]] = [dict(enumerate([1, *(kernel.exact(a, x) for a in points)])) for x in points]
    solution = solve(list(zip(rows, labels, strict=True)), [0] * (len(points) + 1))
    if solution is None:
        raise UndecidedError(f"no rule takes the values {labels} on these points")
    beta0, *beta = solution
    return KernelRule(kernel, tuple(points), tuple(beta), beta0, labels)


@dataclass(frozen=True)
class Obstruction:
    """A labelling that no rule gives, because `sum(dependence[j] * f(x[j]))` is 0 for the function f of each rule.

    A rule with these labels would make no term of that sum positive, and at least one negative.
    """

    points: tuple[Point, ...]
    dependence: tuple[Fraction, ...]

    @property
    def labels(self) -> Labels:
        return tuple(-1 if weight > 0 else 1 for weight in self.dependence)

    def to_json(self) -> dict[str, object]:
        return {
            "points": [list(point) for point in self.points],
            "labels": list(self.labels),
            "dependence": [str(weight) for weight in self.dependence],
        }


def obstruction(features: FeatureMap, points: Sequence[Point]) -> Obstruction | None:
    """A linear dependence between the vectors `(1, features of x)`, where there is one."""
    columns = zip(*([1, *features.at(x)] for x in points), strict=True)
    equations = [(dict(enumerate(column)), 0) for column in columns]
    for count in range(len(points), 0, -1):
        # A dependence has a last weight that is not 0, and can be scaled to make that 1.
        last = [({j: 1}, int(j == count - 1)) for j in range(count - 1, len(points))]
        if dependence := solve([*equations, *last], [0] * len(points)):
            return Obstruction(tuple(points), tuple(dependence))
    return None
