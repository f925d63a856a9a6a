"""Seeded data for figures, confirmations and benchmarks."""

from __future__ import annotations

import numpy as np

from numeric.svm.hinge import Floats


def gaussian_classes(
    random: np.random.Generator, count: int, width: int, distance: float = 2.0
) -> tuple[Floats, Floats]:
    """Points and labels from two unit Gaussians whose means are `distance` apart."""
    labels = random.choice([-1.0, 1.0], count)
    return random.standard_normal((count, width)) + labels[:, None] * distance / (2 * np.sqrt(width)), labels
