"""Two quick ways to find the sign of the margin that each of many folds gives to the point that it drops.

Each returns +1 or -1 where every minimiser of the fold agrees beyond doubt, and 0 where the fold needs a full refit.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from numeric.svm.hinge import Floats, Hinge, Indices, intercept_interval
from numeric.svm.interior import central_path

BATCH_ENTRIES = 2_000_000
MAX_SWAPS = 25


def quick_signs(problem: Hinge, v: Floats, alpha: Floats, folds: Indices) -> Iterator[tuple[int, int]]:
    """Each fold with its sign."""
    count, columns = problem.rows.shape
    if len(folds) == 0:
        return
    if columns > 60 and count <= 12 * columns:
        tableau, shortfall = _tableau(problem, alpha), problem.shortfall(v)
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


def _tableau(problem: Hinge, alpha: Floats) -> Floats | None:
    """The linear map from the changes that the active set holds at 0 to the others, a row for each input.

    A free point's input is its shortfall and its output is its multiplier. For any other point it is the reverse.
    """
    inside = (alpha > 0) & (alpha < 1)
    free, bound = np.flatnonzero(inside), np.flatnonzero(~inside)
    if not 0 < len(free) <= problem.rows.shape[1]:
        return None
    gram = problem.rows[:, :-1] @ problem.rows[:, :-1].T / problem.weight
    border = problem.labels * float(gram.diagonal().mean())
    system = np.block([[gram[np.ix_(free, free)], border[free, None]], [border[None, free], np.zeros((1, 1))]])
    try:
        inverse = np.linalg.inv(system)
    except np.linalg.LinAlgError:
        return None
    if not np.linalg.norm(system, 1) * np.linalg.norm(inverse, 1) < 1e10:
        return None
    coupling = np.vstack([gram[np.ix_(free, bound)], border[None, bound]])
    response = inverse @ coupling
    tableau = np.empty_like(gram)
    tableau[np.ix_(free, free)] = -inverse[:-1, :-1]
    tableau[np.ix_(bound, free)] = -response[:-1].T
    tableau[np.ix_(free, bound)] = response[:-1]
    tableau[np.ix_(bound, bound)] = coupling.T @ response - gram[np.ix_(bound, bound)]
    return tableau


def _sign_by_swaps(tableau: Floats, alpha: Floats, shortfall: Floats, fold: int) -> int:
    """Move every faulty point to another kind at once, until the fold's KKT conditions hold."""
    was_free = (alpha > 0) & (alpha < 1)
    free, level = was_free.copy(), np.floor(alpha)
    free[fold], level[fold] = False, 0
    for _ in range(MAX_SWAPS):
        swapped, moved = np.flatnonzero(free != was_free), np.flatnonzero(~free & ~was_free & (level != alpha))
        inputs = np.zeros(len(alpha))
        inputs[moved] = (level - alpha)[moved]
        outputs = inputs[moved] @ tableau[moved]
        wanted = np.where(was_free, level - alpha, -shortfall)[swapped]
        try:
            inputs[swapped] = np.linalg.solve(tableau[np.ix_(swapped, swapped)].T, wanted - outputs[swapped])
        except np.linalg.LinAlgError:
            return 0
        outputs += inputs[swapped] @ tableau[swapped]
        new_alpha = alpha + np.where(was_free, outputs, inputs)
        new_shortfall = shortfall + np.where(was_free, inputs, outputs)
        leaving = free & ((new_alpha < 0) | (new_alpha > 1))
        entering = ~free & (np.where(level == 0, new_shortfall, -new_shortfall) > 1e-9)
        entering[fold] = False
        if not (leaving.any() or entering.any()):
            margin = 1 - float(new_shortfall[fold])
            pinned = (free & (new_alpha > 1e-6 * new_alpha.max()) & (new_alpha < 1 - 1e-6)).any()
            return int(np.sign(margin)) if pinned and 1e-4 < abs(margin) < 1e4 else 0
        level[leaving] = new_alpha[leaving] > 1
        free ^= leaving | entering
    return 0
