"""The fast path: find the margin roughly, solve on the band of points near it, and check every point."""

from __future__ import annotations

import numpy as np

from numeric.progress import Tick
from numeric.svm.active_set import pivot_to_optimum, violations
from numeric.svm.hinge import Floats, Hinge
from numeric.svm.interior import follow_to_optimum
from numeric.svm.smoothing import locate_margin

FEW = 4
FEW_CELLS = 6000
"""Up to this many, a step on the whole table costs hardly more than one on a band."""


def solve_hinge(problem: Hinge, tick: Tick, near: Floats | None = None) -> tuple[Floats, Floats]:
    """A minimiser `(w, b)` and its multipliers. `near` is the solution of a problem that is nearly the same."""
    count, columns = problem.rows.shape
    v = np.zeros(columns)
    if problem.crossing in (0, count):
        return v, np.zeros(count)
    size = 5 * columns + 40
    is_small = count <= 2 * size or count * columns <= FEW_CELLS
    if is_small and (optimum := follow_to_optimum(problem, v if near is None else near, tick)):
        return optimum
    v = locate_margin(problem, 3 * columns) if near is None else near
    shortfall = problem.shortfall(v)
    band, alpha = problem.window(shortfall, size)
    warm = False
    while True:
        part = problem.part(band, alpha)
        ceiling = len(band) * (1 + 10 * float(np.abs(shortfall[band]).mean())) if len(band) < count else np.inf
        if (
            optimum := pivot_to_optimum(part, v, alpha[band], tick)
            if warm
            else follow_to_optimum(part, v, tick, ceiling)
        ):
            found, alpha[band] = optimum
            wrong = violations(problem.shortfall(found), alpha)
            wrong[band] = 0
            missed = np.flatnonzero(wrong > problem.tolerance(found, float(alpha.sum())))
            if not len(missed):
                return found, alpha
            if len(missed) <= len(band):
                v, band, warm = found, np.concatenate([band, missed]), len(missed) <= FEW
                continue
        # The band was too thin to hold the hyperplane in place, so its solution is no guide to the next one.
        (band, alpha), warm = problem.window(shortfall, 3 * len(band)), False
