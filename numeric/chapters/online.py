"""Runs of online gradient descent, on convex losses that change from round to round."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment

_LOSSES = {
    "linear losses of alternating sign": ("(-1)^floor(t)*{G}/d*sum(u)", "(-1)^floor(t)*{G}/d*ones(d)"),
    "the distance from a moving target": (
        "{G}/d*sum(abs(u[k] - k/(1 + t^2)) for k in 1..d)",
        "{G}/d*vector(if(u[k] >= k/(1 + t^2), 1, -1) for k in 1..d)",
    ),
}
"""Each with a subgradient, whose norm is at most `G`."""


def _run(random: np.random.Generator, regime: str) -> ClaimInstance:
    """The number of rounds is a square, so that the best step size is rational."""
    d, root, bound, radius = map(int, random.integers([2, 1, 1, 1], 5))
    start = random.integers(-2, 3, size=d).astype(object)
    points = (start + random.integers(-4, 5, size=(4, d)).astype(object) * Fraction(radius, 4 * d + 1)).tolist()
    loss, subgradient = (text.format(G=bound) for text in _LOSSES[regime])
    constants = {"d": d, "T": root**2, "G": bound, "B": radius, "eta": Fraction(radius, bound * root)}
    return ClaimInstance(
        {"f": f"t, u -> {loss}", "g": f"t, u -> {subgradient}", "a": start.tolist(), **constants},
        regime,
        {
            "forall u": lambda _: [(u,) for u in points],
            "forall v": lambda _: [points[:1]],
            "forall v u": lambda _: [points[:2], points[2:]],
        },
    )


def _runs(random: np.random.Generator) -> Iterator[ClaimInstance]:
    while True:
        yield from (_run(random, regime) for regime in _LOSSES)


EXPERIMENTS: dict[str, Experiment] = {"online.telescope": _runs, "online.gradient_descent": _runs, "online.root": _runs}
