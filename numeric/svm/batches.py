"""Two quick ways to find the sign of the margin that each of many folds gives to the point that it drops.

Each returns +1 or -1 where every minimiser of the fold agrees beyond doubt, and 0 where the fold needs a full refit.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from numeric.svm.hinge import Floats, Hinge, Indices, intercept_interval
from numeric.svm.interior import central_path
from numeric.svm.swaps import swapped, tableau_of

BATCH_ENTRIES = 2_000_000


def quick_signs(problem: Hinge, v: Floats, alpha: Floats, folds: Indices) -> Iterator[tuple[int, int]]:
    """Each fold with its sign."""
    count, columns = problem.rows.shape
    if len(folds) == 0:
        return
    if columns > 60 and count <= 12 * columns:
        gram = problem.rows[:, :-1] @ problem.rows[:, :-1].T / problem.weight
        tableau, shortfall = tableau_of(gram, problem.labels, alpha, 1e10), problem.shortfall(v)
        for fold in folds.tolist():
            yield fold, 0 if tableau is None else _sign_by_swaps(tableau, alpha, shortfall, fold)
        return
    band, fixed = problem.window(problem.shortfall(v), 6 * columns + 30)
    part = problem.part(band, fixed)
    fixed[band] = 0
    lengths = np.sqrt(np.einsum("ij,ij->i", problem.rows[:, :-1], problem.rows[:, :-1]))
    size = max(1, BATCH_ENTRIES // max(count, columns * len(band)))
    for start in range(0, len(folds), size):
        batch = folds[start : start + size]
        present = (band[:, None] != batch).astype(np.float64)
        shared = replace(part, pull=part.pull[:, None] - fixed[batch] * problem.rows[batch].T)
        found, bound = _solve_batch(shared, np.tile(v[:, None], len(batch)), present, float(fixed.sum()) - fixed[batch])
        signs = _signs_within_gap(problem, batch, found.T, bound, lengths)
        yield from zip(batch.tolist(), signs.tolist(), strict=True)


def _solve_batch(shared: Hinge, start: Floats, present: Floats, fixed_mass: Floats) -> tuple[Floats, Floats]:
    """For each fold a nearly optimal point, and a lower bound on its value from a point of its dual."""
    found, bound = start, np.full(len(fixed_mass), -np.inf)
    for step, iterate in enumerate(central_path(shared, start, present)):
        alpha = iterate.alpha * present
        force = shared.rows.T @ alpha + shared.pull
        mass = alpha.sum(axis=0) + fixed_mass
        dual = mass - (force[:-1] ** 2).sum(axis=0) / (2 * shared.weight)
        better = (np.abs(force[-1]) <= 1e-11 * mass) & (dual > bound)
        found, bound = np.where(better, iterate.v, found), np.where(better, dual, bound)
        if step == 30 or np.mean(iterate.gap <= 1e-9 * mass) >= 0.98:
            break
    return found, bound


def _signs_within_gap(problem: Hinge, folds: Indices, found: Floats, bound: Floats, lengths: Floats) -> Indices:
    """The gap bounds the distance to the best slope, and no kink moves further than that times its point's length."""
    labels, own = problem.labels, (np.arange(len(folds)), folds)
    kinks = labels * (problem.targets - found @ problem.rows.T)
    dropped = kinks[own]
    # Sent to its label's end of the order, the dropped point leaves the rank of the crossing as it was.
    kinks[own] = -labels[folds] * np.inf
    low, high = intercept_interval(kinks, problem.crossing)
    primal = np.maximum(labels * (kinks - low[:, None]), 0).sum(axis=1)
    primal += problem.weight / 2 * (found[:, :-1] ** 2).sum(axis=1)
    radius = np.sqrt(2 * (np.abs(primal - bound) + 1e-10 * primal) / problem.weight)
    doubt = radius * (lengths[folds] + lengths.max()) + 1e-7
    margins = 1 - labels[folds] * (dropped - np.array([low, high]))
    return np.where((margins > doubt).all(axis=0), 1, np.where((margins < -doubt).all(axis=0), -1, 0))


def _sign_by_swaps(tableau: Floats, alpha: Floats, shortfall: Floats, fold: int) -> int:
    if (found := swapped(tableau, alpha, shortfall, fold)) is None:
        return 0
    alpha, margin = found[0], 1 - float(found[1][fold])
    pinned = ((alpha > 1e-6 * alpha.max()) & (alpha < 1 - 1e-6)).any()
    return int(np.sign(margin)) if pinned and 1e-4 < abs(margin) < 1e4 else 0
