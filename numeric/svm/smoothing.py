"""Newton's method on the hinge with its corner rounded off, which finds roughly where the margin lies."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from numeric.svm.hinge import Floats, Hinge

NARROWING = 4
STEPS = 60


def locate_margin(problem: Hinge, crowd: int) -> Floats:
    """Narrow the corner until about `crowd` points are in it, and set aside those that are left far behind."""
    v, width = _start(problem)
    shortfall = problem.shortfall(v)
    curvature = problem.curvature
    for _ in range(STEPS):
        alpha = _slope(shortfall, width)
        corner = problem.rows[np.abs(shortfall) <= width / 2]
        gradient = curvature * v - problem.pull - alpha @ problem.rows
        step = np.linalg.solve(_hessian(problem, corner, width), -gradient)
        change, decrement = problem.rows @ step, -float(gradient @ step)
        length = _line_search(shortfall, change, width, decrement, float(curvature @ step**2), alpha)
        v, shortfall = v + length * step, shortfall - length * change
        # The decrement over this product is the mean square of the step's effect on the corner, in widths.
        if decrement > 0.01 * width * max(len(corner), 1):
            continue
        if len(corner) <= crowd:
            break
        width /= min(NARROWING, 1.5 * len(corner) / crowd)
        if (size := 2 * len(corner) + 8 * crowd) < len(shortfall) / 2:
            kept, fixed = problem.window(shortfall, size)
            problem, shortfall = problem.part(kept, fixed), shortfall[kept]
    return v


def _start(problem: Hinge) -> tuple[Floats, float]:
    """A point and a width: from every eighth row where there are many, and otherwise the origin."""
    count, columns = problem.rows.shape
    if count < 400 * columns:
        return np.zeros(columns), 4.0
    sample = replace(
        problem,
        rows=problem.rows[::8].copy(),
        labels=problem.labels[::8],
        targets=problem.targets[::8],
        weight=problem.weight / 8,
    )
    if abs(sample.labels.sum()) == len(sample.labels):
        return np.zeros(columns), 4.0
    # A sample's margins are off by about the square root of its columns over its rows.
    return locate_margin(sample, len(sample.rows) // 4), min(0.5, 5 * (columns / len(sample.rows)) ** 0.5)


def _slope(shortfall: Floats, width: float) -> Floats:
    slope = shortfall / width + 0.5
    return np.minimum(np.maximum(slope, 0, out=slope), 1, out=slope)


def _hessian(problem: Hinge, corner: Floats, width: float) -> Floats:
    """Estimated from a sample of a crowded corner, and kept invertible where the corner is nearly empty."""
    columns = corner.shape[1]
    sample = corner[:: 1 + len(corner) // (200 * columns)]
    hessian: Floats = sample.T @ sample * (len(corner) / max(len(sample), 1) / width)
    hessian.flat[:: columns + 1] += problem.curvature + 1e-6 * problem.spread**2 / width + 1e-12 * hessian.diagonal()
    return hessian


def _line_search(
    shortfall: Floats, change: Floats, width: float, decrement: float, bend: float, alpha: Floats
) -> float:
    """A length at which the derivative along the step has lost most of its size."""
    base = float(alpha @ change) - decrement
    low, high, length = 0.0, 1.0, 1.0
    for _ in range(40):
        derivative = base + length * bend - float(_slope(shortfall - length * change, width) @ change)
        if abs(derivative) <= 0.4 * decrement or (derivative < 0 and length == 1):
            break
        low, high = (length, high) if derivative < 0 else (low, length)
        length = (low + high) / 2 if low else high * min(0.5, max(0.1, decrement / (decrement + derivative)))
    return length
