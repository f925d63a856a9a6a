"""Classes that meet Sauer's bound or stay below it, and the labellings that polynomial kernel rules give."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment

RULES_DRAWN = 300


def dimension(labellings: list[list[int]]) -> int:
    """The size of the largest set that they shatter."""
    table, points = np.array(labellings), range(len(labellings[0]))
    sets = (chosen for size in points for chosen in combinations(points, size + 1))
    return max((len(each) for each in sets if len(np.unique(table[:, each], axis=0)) == 2 ** len(each)), default=0)


def _class(labellings: list[list[int]], regime: str) -> ClaimInstance:
    """With its VC dimension for `k`, where the bound is tightest."""
    return ClaimInstance({"A": labellings, "k": dimension(labellings)}, regime)


def _classes(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        m = int(random.integers(1, 6))
        every, k = [list(each) for each in product((0, 1), repeat=m)], int(random.integers(m + 1))
        small = [each for each in every if sum(each) <= k]
        yield _class(small, "all sets of at most k points")
        some = random.permutation(every)[: random.integers(1, len(every) + 1)].tolist()
        yield _class(some, "a random class")


def _labellings(random: np.random.Generator) -> ClaimInstance:
    d, p, m = int(random.integers(1, 3)), int(random.integers(1, 3)), int(random.integers(5, 9))
    x, rules = random.integers(-4, 5, size=(m, d)), {}
    for _ in range(RULES_DRAWN):
        centres, weights, intercept = (
            random.integers(-3, 4, (3, d)),
            random.integers(-3, 4, 3),
            random.integers(-40, 41),
        )
        labels = tuple((intercept + (x @ centres.T) ** p @ weights >= 0).astype(int).tolist())
        rules[labels] = (3, centres.tolist(), weights.tolist(), int(intercept))
    return ClaimInstance(
        {"p": p, "x": x.tolist(), "A": list(map(list, rules))},
        f"degree {p}",
        {"exists n a beta beta0": lambda values: [rules[tuple(values["A"][values["r"] - 1])]]},
    )


def _kernel_classes(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        yield _labellings(random)


EXPERIMENTS: dict[str, Experiment] = {"growth.sauer": _classes, "growth.polynomial": _kernel_classes}
