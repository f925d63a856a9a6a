"""Mehrotra's interior-point method, for one problem or for a batch of folds that share their rows.

Every array may have a leading axis for the batch.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from numeric.exact.ticks import Tick
from numeric.svm.hinge import Floats, Hinge

MAX_ITERATIONS = 80
Newton = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From `(e, r)` to the `(dv, dalpha)` with `H dv - Z' dalpha = e` and `Z dv + D dalpha = r`."""


@dataclass(frozen=True, eq=False)
class Iterate:
    v: Floats
    alpha: Floats
    gap: Floats
    vanishing: Floats
    """The shares of `alpha` and of `1 - alpha` that a Newton step would remove: each tends to 0 or to 1."""


def central_path(problem: Hinge, start: Floats, present: Floats | None = None) -> Iterator[Iterate]:
    """Iterates, until the caller has enough or rounding stops progress. `present` is 0 for a fold's own row."""
    rows, curvature = problem.rows, problem.curvature
    count, columns = rows.shape
    factor = _by_points(problem) if present is None and count < columns else _by_features(problem, present)
    v = start
    shortfall = problem.targets - v @ rows.T
    size = np.abs(shortfall).mean(axis=-1, keepdims=True) + 1e-2
    # The two sides of each complementary pair: alpha with the surplus, and 1 - alpha with the slack.
    box = np.full((2, *shortfall.shape), 0.5)
    slacks = np.maximum(np.array([-shortfall, shortfall]), 0) + size
    sides = np.array([1.0, -1.0]).reshape(2, *[1] * shortfall.ndim)
    for _ in range(MAX_ITERATIONS):
        alpha, ratio, products = box[0], slacks / box, box * slacks
        margins = v @ rows.T
        shortfall = problem.targets - (margins if present is None else margins * present)
        imbalance = (alpha if present is None else alpha * present) @ rows + problem.pull - curvature * v
        gap = products.sum(axis=(0, -1))[..., None]
        try:
            newton = factor(ratio[0] + ratio[1])
            dv, dalpha = newton(imbalance, shortfall)
        except np.linalg.LinAlgError:
            return
        if not np.isfinite(dv).all():
            return
        growth = sides * dalpha / box
        yield Iterate(v, alpha, gap[..., 0], -growth)

        shrinkage = 1 + growth
        length = 1 / np.maximum(np.maximum(-growth, shrinkage).max(axis=(0, -1)), 1)[..., None]
        second_order = products * growth * shrinkage
        predicted = 1 - length - length**2 * second_order.sum(axis=(0, -1))[..., None] / gap
        centring = (np.maximum(predicted, 0) ** 3 * gap / (2 * count) + second_order) / box
        dv, dalpha = newton(imbalance, shortfall + centring[0] - centring[1])
        dbox = sides * dalpha
        dslacks = centring - slacks - ratio * dbox
        length = 0.995 / np.maximum(-np.minimum(dbox / box, dslacks / slacks).min(axis=(0, -1)), 0.995)[..., None]
        v, box, slacks = v + length * dv, box + length * dbox, slacks + length * dslacks


def _by_features(problem: Hinge, present: Floats | None) -> Callable[[Floats], Newton]:
    """Newton systems with one unknown for each feature."""
    rows, columns = problem.rows, problem.rows.shape[1]
    penalty, lift = np.diag(problem.curvature), 1 + 1e-14 * np.eye(columns)

    def factor(diagonal: Floats) -> Newton:
        weights = 1 / diagonal if present is None else present / diagonal
        solve = _solver(((rows.T * weights[..., None, :]) @ rows + penalty) * lift)

        def newton(imbalance: Floats, shortfall: Floats) -> tuple[Floats, Floats]:
            dv = solve((imbalance + (weights * shortfall) @ rows)[..., None])[..., 0]
            return dv, shortfall / diagonal - weights * (dv @ rows.T)

        return newton

    return factor


def _by_points(problem: Hinge) -> Callable[[Floats], Newton]:
    """Newton systems with one unknown for each point, for a table that is wider than it is long."""
    rows, labels, weight = problem.rows[:, :-1], problem.labels, problem.weight
    gram = rows @ rows.T / weight
    # Centred points are dependent. The constant added here cancels against the intercept's equation.
    level = float(gram.diagonal().mean())
    gram += np.outer(level * labels, labels)

    def factor(diagonal: Floats) -> Newton:
        matrix = gram.copy()
        matrix.flat[:: len(gram) + 1] += diagonal + 1e-14 * gram.diagonal()
        solve = _solver(matrix)
        along = solve(labels)

        def newton(imbalance: Floats, shortfall: Floats) -> tuple[Floats, Floats]:
            free = solve(shortfall - rows @ imbalance[:-1] / weight)
            offset = (labels @ free + imbalance[-1]) / (labels @ along)
            dalpha = free - offset * along
            return np.append((imbalance[:-1] + dalpha @ rows) / weight, offset - level * imbalance[-1]), dalpha

        return newton

    return factor


def _solver(matrix: Floats) -> Callable[[Floats], Floats]:
    """Solve with a positive definite matrix. A small one is not worth the time that importing SciPy takes."""
    if matrix.ndim > 2 or len(matrix) < 150:
        return partial(np.linalg.solve, matrix)
    from scipy.linalg import cho_factor, cho_solve

    return partial(
        cho_solve, cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), check_finite=False
    )


def guess_active_set(
    problem: Hinge, start: Floats, tick: Tick, ceiling: float = np.inf
) -> tuple[Floats, Floats] | None:
    """Follow the path until it is plain which multipliers tend to 0 and to 1, and put them there.

    None if the gap rises past the `ceiling`, as it does where the solution is far from the start.
    """
    best, fewest, spread = None, np.inf, problem.spread[:-1]
    for iterate in central_path(problem, start):
        tick()
        gap, mass = float(iterate.gap), float(iterate.alpha.sum())
        if gap > ceiling:
            return None
        if gap > 1e-3 * mass:
            best = iterate if fewest == np.inf else best
            continue
        nearest = iterate.vanishing > 0.5
        unclear = int(np.count_nonzero(np.abs(iterate.vanishing - nearest) > 0.25))
        # Until the gap is small beside the differences between margins, every point can look free.
        resolved = gap <= 1e-7 * mass * min(1.0, float(spread @ np.abs(iterate.v[:-1])))
        if unclear <= fewest:
            best, fewest = iterate, unclear if resolved else np.inf
        crowded = np.count_nonzero(~nearest.any(axis=0)) > len(start)
        if unclear <= 1 and (resolved or not crowded):
            break
        if gap <= 1e-15 * mass * min(1.0, mass * float(spread @ spread) / problem.weight):
            break
    if best is None:
        return start, np.zeros(len(problem.rows))
    zero, one = best.vanishing > 0.5
    return best.v, np.where(zero & (best.alpha < 0.5), 0.0, np.where(one & (best.alpha > 0.5), 1.0, best.alpha))
