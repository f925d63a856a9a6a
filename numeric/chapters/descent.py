"""Functions whose curvature lies between `mu` and `L`, and that are least at `z`."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment

_FUNCTIONS = {
    "a quadratic": (
        "mu/2*norm(u - z)^2 + (L - mu)/2*(u[d] - z[d])^2",
        "mu*(u - z) + (L - mu)*vector(if(k = d, u[k] - z[k], 0) for k in 1..d)",
    ),
    "a squared hinge": (
        "mu/2*norm(u - z)^2 + (L - mu)/(2*d)*max(sum(u - z), 0)^2",
        "mu*(u - z) + (L - mu)/d*max(sum(u - z), 0)*ones(d)",
    ),
}
"""Each with its gradient."""


def _run(random: np.random.Generator, regime: str) -> ClaimInstance:
    d, steps, least, spread = map(int, random.integers([1, 1, 1, 0], [5, 9, 5, 9]))
    a, z, *points = random.integers(-5, 6, size=(5, d)).tolist()
    value, gradient = _FUNCTIONS[regime]
    constants = {"mu": Fraction(least, 2), "L": Fraction(least + spread, 2), "T": steps}
    data = {"f": f"u -> {value}", "grad(f)": f"u -> {gradient}", "a": a, "z": z, **constants}
    return ClaimInstance(data, regime, {"forall u": lambda _: [(u,) for u in points]})


def _runs(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        yield from (_run(random, regime) for regime in _FUNCTIONS)


EXPERIMENTS: dict[str, Experiment] = {"descent.linear_rate": _runs}
