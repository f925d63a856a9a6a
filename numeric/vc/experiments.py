"""Shattered sets and impossible labellings, on which the library's results on VC dimension are evaluated."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment, Witnesses
from numeric.vc.polynomial import interpolate, obstruction, vc_polynomial
from numeric.vc.radial import vc_rbf
from numeric.vc.rules import KernelRule, Labels, Point, PolynomialKernel, labellings
from proofs.language.errors import UndecidedError
from proofs.library.monomials import feature_map
from proofs.reading.evaluation import Values

ALL_LABELLINGS = 4
"""Up to this many points every labelling is tried, and beyond it a few at random."""
SAMPLED_LABELLINGS = 3

POLYNOMIAL_SIZES = {
    "up to 4 points, every labelling": ((2, 2), (1, 1), (1, 4), (2, 1), (3, 1)),
    "5 to 11 points, some labellings": ((2, 3), (3, 2), (2, 9), (2, 4), (4, 1)),
}


def _labellings(points: list[Any], random: np.random.Generator) -> list[Labels]:
    if len(points) <= ALL_LABELLINGS:
        return list(labellings(points))
    return [tuple(row) for row in random.choice([-1, 1], size=(SAMPLED_LABELLINGS, len(points))).tolist()]


def _parts(rule: KernelRule) -> tuple[Any, ...]:
    """The number of centres, the centres, the coefficients and the intercept."""
    return len(rule.centres), [list(centre) for centre in rule.centres], list(rule.beta), rule.beta0


def _polynomial(d: int, p: int, regime: str, random: np.random.Generator) -> ClaimInstance:
    found, features, kernel = vc_polynomial(d, p), feature_map(d, p), PolynomialKernel(p)
    shattered = [list(point) for point in found.points or ()]
    crowd: list[Point] = [tuple(row) for row in random.integers(-5, 6, size=(len(shattered) + 1, d)).tolist()]
    blocked = obstruction(features, crowd)
    weights = blocked.dependence if blocked else ()
    centres = [tuple(row) for row in random.integers(-5, 6, size=(4, d)).tolist()]

    def labels(values: Values) -> list[tuple[list[int]]]:
        impossible = blocked and values["x"] == [list(point) for point in crowd]
        return [
            (list(each),) for each in ([blocked.labels] if blocked and impossible else _labellings(values["x"], random))
        ]

    def rules(values: Values) -> list[tuple[Any, ...]]:
        """The rule that takes the labels as its values; where there is none, the one that fits all points but one."""
        points, wanted = [tuple(point) for point in values["x"]], tuple(values["y"])
        for count in range(len(points), 0, -1):
            try:
                return [_parts(interpolate(kernel, points[:count], wanted[:count]))]
            except UndecidedError:
                continue
        return []

    def expanded(u: Point, v: Point) -> int | Fraction:
        return sum(w * a * b for w, a, b in zip(features.weights, features.at(u), features.at(v), strict=True))

    checks = {
        "the feature map gives the kernel": all(expanded(a, x) == kernel.exact(a, x) for a in centres for x in crowd),
        "the shattered set has full rank": obstruction(features, found.points or ()) is None,
        "the certificate for one more point cancels the intercept and the kernel": any(w > 0 for w in weights)
        and not sum(weights)
        and not any(sum(w * kernel.exact(a, x) for w, x in zip(weights, crowd, strict=True)) for a in centres),
    }
    witnesses: dict[str, Witnesses] = {
        "exists x": lambda _: [(shattered,)],
        "forall m x": lambda _: [(len(each), [list(point) for point in each]) for each in (crowd, shattered)],
        "forall y": labels,
        "exists n a beta beta0": rules,
    }
    return ClaimInstance({"d": d, "p": p}, regime, witnesses, checks, {"Dimension": d, "Degree": p})


def polynomial(random: np.random.Generator) -> Iterator[ClaimInstance]:
    """The set of `vc poly` with a rule for each labelling, and a larger random set with one that no rule gives."""
    for turn in itertools.count():
        for regime, sizes in POLYNOMIAL_SIZES.items():
            yield _polynomial(*sizes[turn % len(sizes)], regime, random)


def _radial(m: int, gamma: Fraction | None, regime: str, random: np.random.Generator) -> ClaimInstance:
    found, d = vc_rbf(m, gamma=gamma), int(random.integers(1, 4))
    witnesses: dict[str, Witnesses] = {
        "exists gamma x": lambda _: [(found.gamma, [list(point) for point in found.points(d)])],
        "forall y": lambda values: [(list(each),) for each in _labellings(values["x"], random)],
        "exists n a beta beta0": lambda values: [_parts(found.rule(tuple(values["y"]), d))],
    }
    checks = {"the least margin over all labellings is positive": found.margin > 0}
    return ClaimInstance({"d": d, "m": m}, regime, witnesses, checks, {"Points": m})


def radial(random: np.random.Generator) -> Iterator[ClaimInstance]:
    """The proof's own rules, and interpolation at a width where doubles get signs wrong."""
    while True:
        yield _radial(int(random.integers(1, ALL_LABELLINGS + 1)), None, "every labelling", random)
        yield _radial(int(random.integers(ALL_LABELLINGS + 1, 13)), None, "some labellings", random)
        yield _radial(7, Fraction(1, 1000), "a wide kernel, some labellings", random)


EXPERIMENTS: dict[str, Experiment] = {"vc.polynomial": polynomial, "vc.rbf": radial}
