"""Mehrotra's interior-point method, for one problem or for a batch of folds that share their rows.

Every array may have a last axis for the batch. On a small table the time goes into NumPy's calls, not into arithmetic,
so operands have one shape where they can, and a single problem's step lengths are plain numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from numeric.progress import Tick
from numeric.svm.active_set import optimum_on_face, pivot_to_optimum
from numeric.svm.hinge import Floats, Hinge, Indices

MAX_ITERATIONS = 80
FEW_COLUMNS = 30
"""Up to this many, trying an active set costs less than a step along the path."""
Newton = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From `(e, r)` to the `(dv, dalpha)` with `H dv - Z' dalpha = e` and `Z dv + D dalpha = r`."""


class Iterate(NamedTuple):
    v: Floats
    alpha: Floats
    gap: Floats
    growth: Floats
    """The shares by which a Newton step would change `alpha`, and then `1 - alpha`: each tends to 0 or to -1."""


def central_path(problem: Hinge, start: Floats, present: Floats | None = None) -> Iterator[Iterate]:
    """Iterates, until the caller has enough or rounding stops progress. `present` is 0 for a fold's own row."""
    rows, targets, curvature = problem.rows, problem.targets, problem.curvature
    count, columns = rows.shape
    if present is not None:
        targets, curvature = targets[:, None], curvature[:, None]
    factor = _by_points(problem) if present is None and count < columns else _by_features(problem, present)
    v = start
    shortfall = targets - rows.dot(v)
    # The two sides of each complementary pair: alpha with the surplus, and then 1 - alpha with the slack.
    box = np.full((2 * count, *shortfall.shape[1:]), 0.5)
    slacks = box * (2 * np.abs(shortfall).sum(axis=0) / count + 2e-2)
    for _ in range(MAX_ITERATIONS):
        alpha, ratio, gap = box[:count], slacks / box, np.vecdot(box.T, slacks.T)
        shortfall = targets - (rows.dot(v) if present is None else rows.dot(v) * present)
        imbalance = rows.T.dot(alpha if present is None else alpha * present) + problem.pull - curvature * v
        try:
            newton = factor(ratio[:count] + ratio[count:])
            dv, dalpha = newton(imbalance, shortfall)
        except np.linalg.LinAlgError:
            return
        growth = np.concatenate((dalpha, -dalpha)) / box
        # A slack shrinks by the share 1 + growth. So this is positive where either side of a pair would pass 0.
        excess = growth * growth + growth
        worst = np.maximum.reduce(excess, initial=0)
        if not math.isfinite(worst if present is None else worst.max()):
            return
        yield Iterate(v, alpha, gap, growth)

        length = 1 / (0.5 + (0.25 + worst) ** 0.5)
        second_order = slacks * excess
        predicted = 1 - length - length**2 * np.vecdot(second_order.T, box.T) / gap
        centring = abs(predicted) ** 3 * gap / (2 * count) / box + second_order
        dv, dalpha = newton(imbalance, shortfall + centring[:count] - centring[count:])
        dbox = np.concatenate((dalpha, -dalpha))
        dslacks = centring - slacks - ratio * dbox
        length = -0.995 / np.minimum.reduce(np.minimum(dbox / box, dslacks / slacks), initial=-0.995)
        v, box, slacks = v + length * dv, box + length * dbox, slacks + length * dslacks


def _by_features(problem: Hinge, present: Floats | None) -> Callable[[Floats], Newton]:
    """Newton systems with one unknown for each feature."""
    rows, columns, identity = problem.rows, problem.rows.T.copy(), np.eye(problem.rows.shape[1])
    penalty, lift = identity * problem.curvature, 1 + 1e-14 * identity

    def factor(diagonal: Floats) -> Newton:
        weights = np.reciprocal(diagonal) if present is None else present / diagonal
        hessian = (columns * weights).dot(rows) if present is None else (columns * weights.T[:, None]) @ rows
        solve = _solver((hessian + penalty) * lift)

        def newton(imbalance: Floats, shortfall: Floats) -> tuple[Floats, Floats]:
            dv = solve(imbalance + columns.dot(weights * shortfall))
            return dv, shortfall / diagonal - weights * rows.dot(dv)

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
    if matrix.ndim > 2:
        return lambda sides: np.asarray(np.linalg.solve(matrix, sides.T[..., None])[..., 0].T, np.float64)
    if len(matrix) < 150:
        return partial(np.linalg.solve, matrix)
    from scipy.linalg import cho_factor, cho_solve

    return partial(
        cho_solve, cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False), check_finite=False
    )


def follow_to_optimum(
    problem: Hinge, start: Floats, tick: Tick, ceiling: float = np.inf
) -> tuple[Floats, Floats] | None:
    """Follow the path until it is plain which multipliers tend to 0 and to 1, put them there, and pivot.

    None if the gap rises past the `ceiling`, as it does where the solution is far from the start.
    """
    best, fewest, spread = None, np.inf, problem.spread[:-1]
    ones = np.ones(len(problem.rows))
    for iterate in central_path(problem, start):
        tick()
        gap, mass = float(iterate.gap), float(iterate.alpha.dot(ones))
        if gap > ceiling:
            return None
        worth_trying = len(start) <= FEW_COLUMNS and 1e-5 * mass < gap < 0.03 * mass
        if worth_trying and (optimum := optimum_on_face(problem, *_likeliest_face(iterate))):
            return optimum
        if gap > 1e-3 * mass:
            best = iterate if fewest == np.inf else best
            continue
        unclear = int(np.count_nonzero(np.abs(np.abs(iterate.growth + 0.5) - 0.5) > 0.25))
        # Until the gap is small beside the differences between margins, every point can look free.
        resolved = gap <= 1e-7 * mass * min(1.0, float(spread.dot(np.abs(iterate.v[:-1]))))
        if unclear <= fewest:
            best, fewest = iterate, unclear if resolved else np.inf
        free = len(ones) - np.count_nonzero(iterate.growth < -0.5)
        if unclear <= 1 and (resolved or free <= len(start)):
            break
        if gap <= 1e-15 * mass * min(1.0, mass * problem.stiffness):
            break
    if best is None:
        return pivot_to_optimum(problem, start, 0 * ones, tick)
    zero, one = best.growth.reshape(2, -1) < -0.5
    alpha = np.where(zero & (best.alpha < 0.5), 0.0, np.where(one & (best.alpha > 0.5), 1.0, best.alpha))
    return pivot_to_optimum(problem, best.v, alpha, tick)


def _likeliest_face(iterate: Iterate) -> tuple[Indices, Floats]:
    """The points that seem free, but no more than fix a hyperplane, and the bound that each multiplier tends to."""
    from_zero, from_one = iterate.growth.reshape(2, -1)
    freedom = np.minimum(from_zero, from_one)
    freest = freedom.argsort()[-len(iterate.v) :]
    return freest[freedom[freest] > -0.5], (from_one < from_zero).astype(np.float64)
