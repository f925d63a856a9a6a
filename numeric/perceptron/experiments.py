"""Seeded runs of the perceptron, on which the library's results are evaluated."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.claims.instances import ClaimInstance, Experiment
from numeric.perceptron.run import PerceptronRun, cyclic_updates, perceptron, signed_rows
from numeric.tables.table import table_from_arrays

Array = NDArray[Any]
Order = Callable[[Array, Array, np.random.Generator], list[int]]
"""From points and labels, the rows that a whole run updates on."""


def _cyclic(points: Array, labels: Array, _: np.random.Generator) -> list[int]:
    rows = signed_rows([[Fraction(x) for x in point] for point in points.tolist()], labels.tolist())
    return [row for row, _ in cyclic_updates(rows)]


def _signed(points: Array, labels: Array) -> Array:
    return np.asarray(labels[:, None] * np.column_stack([points, np.ones_like(labels)]))


def _choosing(points: Array, labels: Array, choose: Callable[[Array, Array], int]) -> list[int]:
    rows, chosen = _signed(points, labels), []
    state = np.zeros_like(rows[0])
    while len(mistakes := np.flatnonzero(rows @ state <= 0)):
        chosen.append(int(mistakes[choose(rows[mistakes], state)]))
        state = state + rows[chosen[-1]]
    return chosen


def _at_random(points: Array, labels: Array, random: np.random.Generator) -> list[int]:
    return _choosing(points, labels, lambda mistakes, _: int(random.integers(len(mistakes))))


def _adversarial(points: Array, labels: Array, _: np.random.Generator) -> list[int]:
    """Always the mistake that lengthens the weights most."""
    return _choosing(points, labels, lambda mistakes, state: int(np.argmax(((state + mistakes) ** 2).sum(axis=1))))


def _separable(random: np.random.Generator) -> tuple[Array, Array, list[Fraction], Fraction]:
    """Whole points with a margin about a unit normal of rational entries: the first axis, reflected."""
    d = int(random.integers(2, 6))
    mirror = random.integers(1, 4, size=d)
    length = int(mirror @ mirror)
    normal, offset = 2 * mirror[0] * mirror - length * (np.arange(d) == 0), int(random.integers(-1, 2))
    points = random.integers(-4, 5, size=(int(random.integers(8, 25)), d))
    scores = points @ normal + offset * length
    clear = 4 * np.abs(scores) >= length
    if not clear.any():
        return _separable(random)
    return points[clear], np.sign(scores[clear]), [Fraction(int(entry), length) for entry in normal], Fraction(offset)


def _attaining(random: np.random.Generator) -> tuple[Array, Array, list[Fraction], Fraction]:
    """Points whose signed rows are those of a Hadamard matrix. They are orthogonal, so each is a mistake once."""
    rows = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * int(random.integers(1, 5)))
    points, labels = rows[:, -1:] * rows[:, :-1], rows[:, -1]
    return points, labels, [Fraction(k == 0) for k in range(points.shape[1])], Fraction(0)


def runs(random: np.random.Generator) -> Iterator[ClaimInstance]:
    """Whole runs, from zero to a rule with no mistake."""
    regimes: dict[str, tuple[Callable[..., tuple[Array, Array, list[Fraction], Fraction]], Order]] = {
        "mistakes in cyclic order": (_separable, _cyclic),
        "mistakes at random": (_separable, _at_random),
        "mistakes by an adversary": (_separable, _adversarial),
        "data that attain the bound": (_attaining, _cyclic),
    }
    for regime, (draw, order) in itertools.cycle(regimes.items()):
        points, labels, w, b = draw(random)
        chosen, rows = order(points, labels, random), _signed(points, labels)
        states = np.cumsum([np.zeros_like(rows[0]), *rows[chosen]], axis=0)
        data = {"x": points.tolist(), "y": labels.tolist(), "w": w, "b": b, "m": len(chosen)}
        data |= {"j": [i + 1 for i in chosen], "beta": states[:, :-1].tolist(), "beta0": states[:, -1].tolist()}
        checks = {"each run ends with no mistake": bool((rows @ states[-1] > 0).all())}
        least = perceptron(table_from_arrays(points, labels)).bound or 0
        checks["it keeps to the least bound of any separator"] = len(chosen) <= least
        yield ClaimInstance(
            data, regime, checks=checks, measures={"Updates": len(chosen), "Share of bound": len(chosen) / least}
        )


def every_update(random: np.random.Generator) -> Iterator[ClaimInstance]:
    """The same runs, each to be evaluated after every one of its updates."""
    for run in runs(random):
        data = run.data
        stages = [
            {**data, "m": m, "j": data["j"][:m], "beta": data["beta"][: m + 1], "beta0": data["beta0"][: m + 1]}
            for m in range(data["m"])
        ]
        yield ClaimInstance(data, run.regime, measures={"Updates": data["m"]}, stages=stages)


EXPERIMENTS: dict[str, Experiment] = {
    "perceptron.norm_growth": every_update,
    "perceptron.alignment": every_update,
    "perceptron.bound": runs,
}


def illustration(seed: int = 0) -> PerceptronRun:
    """A run on points near a margin in many dimensions, where the perceptron uses a good part of its bound."""
    random = np.random.default_rng(seed)
    labels = random.choice([-1, 1], size=200)
    across = random.normal(size=(200, 30))
    across *= 4 / np.linalg.norm(across, axis=1, keepdims=True)
    return perceptron(table_from_arrays(np.column_stack([labels / 2, across]).round(2), labels))
