"""Projections from the normal equations, and symmetric matrices with and without a factor."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.claims.instances import ClaimInstance, Experiment
from proofs.reading.linear import solve


def coefficients(x: NDArray[Any], w: NDArray[Any]) -> list[Fraction]:
    """Those of the projection of `w` onto the span of the rows of `x`, exactly."""
    rows, targets = (x @ x.T).tolist(), (x @ w).tolist()
    return solve([(dict(enumerate(row)), b) for row, b in zip(rows, targets, strict=True)], [0] * len(x)) or []


def of_any_rank(random: np.random.Generator, rows: int, columns: int) -> NDArray[Any]:
    rank = int(random.integers(min(rows, columns) + 1))
    return random.integers(-3, 4, size=(rows, rank)) @ random.integers(-3, 4, size=(rank, columns))


def _projection(random: np.random.Generator) -> ClaimInstance:
    n, d = map(int, random.integers(1, 6, size=2))
    x, points = of_any_rank(random, n, d), random.integers(-5, 6, size=(3, d))
    return ClaimInstance(
        {"x": x.tolist()},
        "independent vectors" if np.linalg.matrix_rank(x) == n else "dependent vectors",
        {
            "forall w": lambda _: [(w,) for w in points.tolist()],
            "exists c": lambda values: [(coefficients(x, np.array(values["w"], dtype=object)),)],
        },
    )


def _projections(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        yield _projection(random)


def _gram(factor: NDArray[Any], matrix: NDArray[Any], regime: str) -> ClaimInstance:
    return ClaimInstance({"K": matrix.tolist()}, regime, {"exists G": lambda _: [(factor.tolist(),)]})


def _grams(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        n = int(random.integers(1, 6))
        factor = of_any_rank(random, n, n)
        matrix = factor @ factor.T
        yield _gram(factor, matrix, "a Gram matrix")
        yield _gram(factor, matrix - (int(np.linalg.eigvalsh(matrix)[0]) + 2) * np.eye(n, dtype=int), "shifted below 0")


EXPERIMENTS: dict[str, Experiment] = {"linear.projection": _projections, "linear.gram": _grams}
