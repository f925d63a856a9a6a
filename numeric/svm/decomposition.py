"""A kernel SVM without its whole matrix: optimise a block of multipliers at a time, and update every point's kink.

The unknowns are `s = y*alpha`, which add up to 0. A point's kink is `y - K*s/weight`, the intercept that puts it on its
margin. At the optimum, no point whose `s` can rise has a higher kink than one whose `s` can fall.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from numeric.svm.hinge import Floats, Hinge, Indices
from numeric.svm.interior import follow_to_optimum
from numeric.svm.kernels import KernelMatrix, factored
from proofs.parallel import Progress

ROUGH, TIGHT = 2e-3, 1e-9
"""How far kinks may be out of order in single precision, and at the end."""

SMALLEST_BLOCK, LARGEST_BLOCK = 768, 4000
SWEEPS = 3
"""How often pairs are swept through a block before it counts as ill-conditioned."""


@dataclass
class _Multipliers:
    s: Floats
    kinks: Floats
    low: Floats
    high: Floats

    @property
    def free(self) -> Indices:
        return np.flatnonzero((self.low < self.s) & (self.s < self.high))

    @property
    def rising(self) -> Floats:
        return np.where(self.s < self.high, self.kinks, -np.inf)

    @property
    def falling(self) -> Floats:
        return np.where(self.s > self.low, self.kinks, np.inf)

    @property
    def disorder(self) -> float:
        return float(self.rising.max() - self.falling.min())

    def among(self, block: Indices) -> _Multipliers:
        return _Multipliers(self.s[block], self.kinks[block], self.low[block], self.high[block])


def decomposed(
    matrix: KernelMatrix, labels: Floats, weight: float, progress: Progress | None
) -> tuple[Floats, Floats] | None:
    """The multipliers `alpha`, and each point's score without the intercept. None if the blocks do not converge."""
    state = _Multipliers(np.zeros(len(labels)), labels.copy(), np.minimum(labels, 0), np.maximum(labels, 0))
    return _settled(matrix, labels, weight, state, np.zeros(len(labels)), matrix.suits_single_precision, progress)


def decomposed_fold(
    matrix: KernelMatrix, labels: Floats, weight: float, fold: int, s: Floats, scores: Floats
) -> tuple[Floats, Floats] | None:
    """The same without one point, from a feasible `s` and its scores. One that is optimal is only checked."""
    state = _Multipliers(s, labels - scores, np.minimum(labels, 0), np.maximum(labels, 0))
    state.low[fold] = state.high[fold] = 0
    return _settled(matrix, labels, weight, state, scores, False, None)


def _settled(
    matrix: KernelMatrix,
    labels: Floats,
    weight: float,
    state: _Multipliers,
    scores: Floats,
    rough: bool,
    progress: Progress | None,
) -> tuple[Floats, Floats] | None:
    count, done = len(labels), 0
    for _ in range(100 + count // 50):
        if rough and state.disorder <= ROUGH:
            support = np.flatnonzero(state.s)
            scores, rough = matrix.times(support, state.s[support] / weight), False
            state.kinks = labels - scores
        if (disorder := state.disorder) <= TIGHT:
            return state.s * labels + 0.0, scores
        block = _block(state)
        block = block[state.low[block] < state.high[block]]
        part = state.among(block)
        _optimise(matrix.among(block) / weight, part, max(0.1 * disorder, ROUGH / 2) if disorder > ROUGH else TIGHT / 4)
        moved = np.flatnonzero(part.s != state.s[block])
        scores += matrix.times(block[moved], (part.s - state.s[block])[moved] / weight, rough=rough)
        state.s[block], state.kinks = part.s, labels - scores
        if progress:
            # Most of the time goes into finding the support vectors, before the disorder falls far.
            done = max(done + (done < 30), min(99, round(30 - 15 * math.log10(disorder))) if disorder < 1 else 0)
            progress(done, 100)
    return None


def _block(state: _Multipliers) -> Indices:
    """The free points if they fit, and those that are furthest out of order on each side."""
    free, count = state.free, len(state.s)
    size = min(max(SMALLEST_BLOCK, len(free) * 3 // 2), LARGEST_BLOCK)
    if size >= count:
        return np.arange(count)
    kept = free if 4 * len(free) <= 3 * size else free[:0]
    rising, falling = state.rising, state.falling
    rising[kept], falling[kept] = -np.inf, np.inf
    each = (size - len(kept)) // 2
    return np.unique(np.concatenate([kept, (-rising).argpartition(each)[:each], falling.argpartition(each)[:each]]))


def _optimise(gram: Floats, part: _Multipliers, tolerance: float) -> None:
    """Pairs find which multipliers are free, and Newton's method finishes. If that is slow, the block is factored."""
    for _ in range(SWEEPS):
        _sweep_pairs(gram, part, max(tolerance, ROUGH / 20))
        if part.disorder > tolerance:
            _newton_steps(gram, part)
        if part.disorder > tolerance and part.disorder <= ROUGH / 20:
            _sweep_pairs(gram, part, tolerance, len(gram) // 4)
        if part.disorder <= tolerance:
            return
    _solve_in_features(gram, part)


def _sweep_pairs(gram: Floats, part: _Multipliers, tolerance: float, steps: int | None = None) -> None:
    """Sequential minimal optimisation: the highest kink that can rise, with the partner that gains most."""
    s, low, high, kinks = part.s.tolist(), part.low.tolist(), part.high.tolist(), part.kinks
    no_rise, no_fall = np.where(part.s < part.high, 0, -np.inf), np.where(part.s > part.low, 0, np.inf)
    half = gram.diagonal() / 2 + 1e-12 * gram.diagonal().max()
    for _ in range(steps or 4 * len(s)):
        i = int((kinks + no_rise).argmax())
        slopes = (kinks[i] + no_rise[i]) - (kinks + no_fall)
        bends = half - gram[i]
        bends += half[i]
        j = int((slopes / np.sqrt(bends)).argmax())
        if slopes[j] <= tolerance and slopes.max() <= tolerance:
            break
        above, below = high[i] - s[i], s[j] - low[j]
        step = min(float(slopes[j] / (2 * bends[j])), above, below)
        s[i], s[j] = high[i] if step == above else s[i] + step, low[j] if step == below else s[j] - step
        no_rise[i], no_fall[i] = -np.inf if step == above else 0, 0
        no_rise[j], no_fall[j] = 0, np.inf if step == below else 0
        kinks -= step * (gram[i] - gram[j])
    part.s[:] = s


def _newton_steps(gram: Floats, part: _Multipliers) -> None:
    """Level the kinks of the free points, going only as far as the first bound."""
    for _ in range(3):
        if len(free := part.free) < 2:
            return
        system = gram[np.ix_(free, free)]
        system.flat[:: len(free) + 1] *= 1 + 1e-12
        kinks = part.kinks[free] - part.kinks[free].mean()
        towards, along = np.linalg.solve(system, np.column_stack([kinks, np.ones(len(free))])).T
        step = towards - along * (towards.sum() / along.sum())
        ends = np.where(step > 0, part.high[free], part.low[free])
        room = np.where(step != 0, (ends - part.s[free]) / step, np.inf)
        if not step @ kinks > 0:
            return
        length = min(1.0, float(room.min()))
        part.s[free] = np.where(room <= length, ends, part.s[free] + length * step)
        part.kinks -= (length * step) @ gram[free]
        if length == 1:
            return


def _solve_in_features(gram: Floats, part: _Multipliers) -> None:
    """The block as a linear SVM, whose targets and pull hold what the other points contribute."""
    labels, features = part.low + part.high, factored(gram)
    rows = np.column_stack([features, np.ones(len(labels))]) * labels[:, None]
    pull = np.zeros(rows.shape[1])
    pull[-1] = -part.s.sum()
    problem = Hinge(rows, labels, labels * (part.kinks + gram @ part.s), 1.0, pull, np.sqrt((rows**2).mean(axis=0)))
    if optimum := follow_to_optimum(problem, np.zeros(rows.shape[1]), lambda: None):
        part.s[:] = labels * optimum[1]
