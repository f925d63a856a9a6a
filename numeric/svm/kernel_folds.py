"""The folds of a kernel SVM whose matrix is never formed.

Swaps among the points near the margin propose each fold's multipliers. The method of the fit itself then checks them
on every point, and goes on from there if they are not optimal.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from numeric.svm.active_set import ILL_CONDITIONED
from numeric.svm.decomposition import TIGHT, decomposed_fold
from numeric.svm.fit import Fit
from numeric.svm.hinge import Floats, Indices, intercept_interval
from numeric.svm.kernels import KernelMatrix
from numeric.svm.swaps import swapped, tableau_of
from proofs.language.errors import InputError, UndecidedError

MAX_FREE = 5000
FOLDS_IN_A_TABLEAU = 1000
BATCH_ENTRIES = 5_000_000


def kernel_refits(fit: Fit, folds: Indices) -> Iterator[tuple[float, tuple[float, float], Floats]]:
    """For each fold, the score of the point that it drops, its optimal intercepts and its multipliers."""
    if fit.free > MAX_FREE:
        raise InputError(
            f"--loo takes at most {MAX_FREE:,} support vectors on the margin, and this fit has {fit.free:,}",
            mend="Use a sample of the rows, or a larger lambda.",
        )
    matrix, labels, weight = KernelMatrix(fit.kernel, fit.points), fit.labels, float(fit.weight)
    scores = fit.features @ fit.beta
    starts = _starts(fit, matrix, 1 - labels * (scores + fit.beta0), folds)
    while batch := dict(islice(starts, max(1, BATCH_ENTRIES // len(labels)))):
        changes = np.array(list(batch.values())) - labels * fit.alpha
        moved = np.flatnonzero(changes.any(axis=0))
        shifts = matrix.times(moved, changes[:, moved].T / weight)
        for (fold, s), shift in zip(batch.items(), shifts.T, strict=True):
            if (found := decomposed_fold(matrix, labels, weight, fold, s, scores + shift)) is None:
                raise UndecidedError("the solver did not converge on a fold", mend=ILL_CONDITIONED)
            yield float(found[1][fold]), _intercepts(labels, *found, fold), found[0]


def _starts(fit: Fit, matrix: KernelMatrix, shortfall: Floats, folds: Indices) -> Iterator[tuple[int, Floats]]:
    """Each fold, with a feasible `y*alpha` that is optimal if the swaps have worked."""
    labels, nearest = fit.labels, np.abs(shortfall).argsort()
    for first in range(0, len(folds), FOLDS_IN_A_TABLEAU):
        batch = folds[first : first + FOLDS_IN_A_TABLEAU]
        band = np.union1d(nearest[: fit.free * 3 // 2 + 100], batch)
        gram = matrix.among(band) * np.outer(labels[band] / float(fit.weight), labels[band])
        tableau = tableau_of(gram, labels[band], fit.alpha[band], 1e12)
        for fold, place in zip(batch.tolist(), band.searchsorted(batch).tolist(), strict=True):
            alpha = fit.alpha.copy()
            if tableau is not None and (found := swapped(tableau, alpha[band], shortfall[band], place)):
                alpha[band] = found[0]
            alpha[fold] = 0
            yield fold, _balanced(labels * alpha, labels, nearest[nearest != fold])


def _balanced(s: Floats, labels: Floats, order: Indices) -> Floats:
    """Made to add up to 0, by moving the points in this order as far as their bounds."""
    excess = float(s.sum())
    ends = (np.minimum if excess > 0 else np.maximum)(labels[order], 0)
    rooms = np.abs(ends - s[order])
    filled = int(rooms.cumsum().searchsorted(abs(excess)))
    s[order[:filled]] = ends[:filled]
    if filled < len(order) and abs(excess := float(s.sum())) > 1e-12 * np.abs(s).max():
        s[order[filled]] -= excess
    return s


def _intercepts(labels: Floats, alpha: Floats, scores: Floats, fold: int) -> tuple[float, float]:
    positives = int(np.count_nonzero(labels > 0)) - int(labels[fold] > 0)
    low, high = map(float, intercept_interval(np.delete(labels - scores, fold), positives))
    is_point = high - low <= TIGHT or ((alpha > 0) & (alpha < 1)).any()
    return ((low + high) / 2,) * 2 if is_point else (low, high)
