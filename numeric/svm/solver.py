"""The fast path: find the margin roughly, solve on the band of points near it, and check every point."""

from __future__ import annotations

import numpy as np

from numeric.exact.ticks import Tick
from numeric.svm.active_set import pivot_to_optimum, violations
from numeric.svm.hinge import Floats, Hinge
from numeric.svm.interior import guess_active_set
from numeric.svm.smoothing import locate_margin

FEW = 4


def solve_hinge(problem: Hinge, tick: Tick, near: Floats | None = None) -> tuple[Floats, Floats]:
    """A minimiser `(w, b)` and its multipliers. `near` is the solution of a problem that is nearly the same."""
    count, columns = problem.rows.shape
    v = np.zeros(columns)
    if problem.crossing in (0, count):
        return v, np.zeros(count)
    size = 5 * columns + 40
    if near is not None:
        v = near
    elif count > 2 * size:
        v = locate_margin(problem, 3 * columns)
    shortfall = problem.shortfall(v)
    band, alpha = problem.window(shortfall, size if count > 2 * size else count)
    warm = False
    while True:
        part = problem.part(band, alpha)
        ceiling = len(band) * (1 + 10 * float(np.abs(shortfall[band]).mean())) if len(band) < count else np.inf
        if guess := (v, alpha[band]) if warm else guess_active_set(part, v, tick, ceiling):
            found, alpha[band] = pivot_to_optimum(part, *guess, tick)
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
