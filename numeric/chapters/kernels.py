"""Kernels with rational values at random points, and regularised problems that are solved exactly in the primal."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import cycle, permutations
from typing import Any

import numpy as np
import sympy

from numeric.chapters.linear import coefficients, of_any_rank
from numeric.claims.instances import ClaimInstance, Experiment

_KERNELS = {
    "linear": "u'v",
    "Cauchy": "1/(1 + norm(u - v)^2)",
    "intersection": "sum(min(abs(u[r]), abs(v[r])) for r in 1..d)",
}


def _at_points(random: np.random.Generator, regime: str, functions: dict[str, str]) -> ClaimInstance:
    d, m, c, p = map(int, random.integers([1, 2, 0, 1], [4, 6, 3, 5]))
    x, weights = random.integers(-3, 4, size=(m, d)).tolist(), random.integers(-3, 4, size=(3, m)).tolist()
    return ClaimInstance(
        {**functions, "d": d, "c": c, "p": p},
        regime,
        {"forall u v": lambda _: [x[:2]], "forall m x a": lambda _: [(m, x, a) for a in weights]},
    )


def _pairs(random: np.random.Generator) -> Iterator[ClaimInstance]:
    for first, second in cycle(permutations(_KERNELS, 2)):
        functions = {"k": f"u, v -> {_KERNELS[first]}", "l": f"u, v -> {_KERNELS[second]}"}
        yield _at_points(random, " and ".join(sorted((first, second))), functions)


def _inner_products(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        yield _at_points(random, "random points", {})


def _regression(random: np.random.Generator, regime: str, loss: str, curvature: int) -> ClaimInstance:
    """The loss is `curvature*norm(s)^2 - 2*y's` with `y[i] = i`, but for a constant."""
    n, d, penalty = map(int, random.integers(1, 6, size=3))
    x = of_any_rank(random, n, d)
    system = sympy.Matrix(curvature * x.T @ x + penalty * np.eye(d, dtype=int))
    w = np.array([Fraction(each.p, each.q) for each in system.solve(sympy.Matrix(x.T @ np.arange(1, n + 1)))])
    near = [((w + step).tolist(),) for step in random.integers(-1, 2, size=(4, d)).astype(object)]
    data: dict[str, Any] = {"F": f"s -> {loss}", "x": x.tolist(), "lambda": penalty, "w": w.tolist()}
    return ClaimInstance(data, regime, {"forall v": lambda _: near, "exists c": lambda _: [(coefficients(x, w),)]})


def _regressions(random: np.random.Generator) -> Iterator[ClaimInstance]:
    draw = partial(_regression, random)
    while True:
        yield draw("a squared loss", "sum((s[i] - i)^2 for i in 1..n)", 1)
        yield draw("a linear loss", "-2*sum(i*s[i] for i in 1..n)", 0)


EXPERIMENTS: dict[str, Experiment] = {
    "kernels.inner": _inner_products,
    "kernels.schur": _pairs,
    "kernels.product": _pairs,
    "kernels.representer": _regressions,
}
