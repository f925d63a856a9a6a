"""Leave-one-out errors. The fold for a point drops it and keeps the factor n*lambda."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from numeric.svm.active_set import pivot_to_optimum
from numeric.svm.batches import quick_signs
from numeric.svm.fit import Fit, best_intercepts, midpoint
from numeric.svm.hinge import Floats, Hinge, Indices
from numeric.svm.kernel_folds import kernel_refits
from numeric.svm.solver import solve_hinge
from proofs.parallel import Progress

if TYPE_CHECKING:
    from numeric.svm.certificate import Certificate, RationalData

TIE = 1e-8
Exactly = Callable[[], "RationalData | None"]


@dataclass(frozen=True)
class HeldOutMargins:
    """The margins that a fold's minimisers give to the point that it drops. A margin of 0 is an error."""

    worst: float | Fraction
    middle: float | Fraction
    best: float | Fraction


@dataclass(frozen=True)
class LeaveOneOut:
    wrong: tuple[int, ...]
    """The points, counted from 0, that their folds misclassify with the intercept at its interval's midpoint."""
    best: int
    worst: int
    """The counts where each fold takes its most and its least favourable intercept."""
    bound: int
    """The number of support vectors."""
    free_support_vector: bool
    unique_folds: bool | None
    """Whether each fold has one minimiser. It is looked into only where no support vector is free."""
    ties: int
    """Folds with a margin too near 0 for floating point, and no exact solution. They count as errors."""

    @property
    def errors(self) -> int:
        return len(self.wrong)

    @property
    def hypothesis_holds(self) -> bool:
        return self.free_support_vector or bool(self.unique_folds)

    def to_json(self) -> dict[str, object]:
        return {
            "best": self.best,
            "worst": self.worst,
            "bound": self.bound,
            "hypothesis_holds": self.hypothesis_holds,
            "ties": self.ties,
        }


def refit(problem: Hinge, v: Floats, alpha: Floats, dropped: int) -> tuple[HeldOutMargins, Floats]:
    """Solve one fold from the full solution. Its multipliers come with a 0 for the dropped point."""
    kept = np.delete(np.arange(len(alpha)), dropped)
    part, multipliers = problem.part(kept, np.zeros(len(alpha))), np.zeros(len(alpha))
    if not len(kept):
        return HeldOutMargins(-math.inf, 0.0, math.inf), multipliers
    # Dropping a point takes several pivots for each free one, which in a long table costs more than a new band.
    crowded = np.count_nonzero((alpha > 0) & (alpha < 1)) > 6 and len(kept) > 3 * len(v)
    if crowded or part.crossing in (0, len(kept)):
        v, multipliers[kept] = solve_hinge(part, lambda: None, v)
    else:
        v, multipliers[kept] = pivot_to_optimum(part, v, alpha[kept], lambda: None)
    label = float(problem.labels[dropped])
    base = 1 - float(problem.targets[dropped] - problem.rows[dropped, :-1] @ v[:-1])
    return _margins(base, label, *best_intercepts(part, v, multipliers[kept])), multipliers


def _margins(base: float, label: float, low: float, high: float) -> HeldOutMargins:
    return HeldOutMargins(*sorted(base + label * b for b in (low, midpoint(low, high), high)))


def exact_fold(certificate: Certificate, label: int, dropped: int) -> HeldOutMargins:
    score, (low, high) = certificate.scores[dropped], certificate.interval
    ends = (-math.inf if low is None else score + low, math.inf if high is None else score + high)
    return HeldOutMargins(*sorted(label * margin for margin in (*ends, score + certificate.beta0)))


def leave_one_out(
    fit: Fit, exactly: Exactly, *, all_exact: bool = False, progress: Progress | None = None
) -> LeaveOneOut:
    """Count the errors, refitting only the folds that neither the theorem nor a training error settles.

    A close call is decided on the data that `exactly` gives, and with `all_exact`, so is every refit.
    """
    problem, _, v = fit.centred()
    alpha, shortfall = fit.alpha, problem.shortfall(v)
    solved: dict[int, HeldOutMargins] = {}
    ties = 0

    def solve(points: Indices) -> Iterator[tuple[int, HeldOutMargins]]:
        for point, found in zip(points.tolist(), _refits(fit, problem, v, points), strict=True):
            yield point, decided(point, *found)

    def decided(point: int, fold: HeldOutMargins, multipliers: Floats) -> HeldOutMargins:
        nonlocal ties
        margins = (fold.worst, fold.middle, fold.best)
        close = any(-TIE <= margin <= TIE for margin in margins)
        if (all_exact or close or 0 < fold.best - fold.worst <= TIE) and (data := exactly()):
            from numeric.svm.certificate import certify

            if certificate := certify(data, multipliers, problem.rows, lambda: None, point):
                return exact_fold(certificate, data.labels[point], point)
        ties += close
        return HeldOutMargins(*(0.0 if -TIE <= margin <= TIE else margin for margin in margins))

    # Dropping a point cannot lower its loss, so a training error is an error of its fold.
    signs = np.where(alpha == 0, 1, np.where(shortfall > 1 + TIE, -1, 0))
    ends = [] if fit.free else _interval_ends(problem, alpha, shortfall)
    undecided, unique = np.flatnonzero(signs == 0), None
    signs[ends] = 0

    def advance() -> None:
        if progress:
            progress(len(solved) + int(np.count_nonzero(signs[undecided])), len(undecided) + len(ends))

    with np.errstate(all="ignore"):
        for point, sign in () if all_exact or fit.is_along_slope else quick_signs(problem, v, alpha, undecided):
            signs[point] = sign
            advance()
        for point, fold in solve(np.flatnonzero(signs == 0)):
            solved[point] = fold
            advance()
        if not fit.free:
            # Any other fold without a support vector has the full problem's interval.
            inherited = np.count_nonzero(alpha == 0) > len(ends) and fit.interval[0] < fit.interval[1]
            folds = chain(solved.items(), solve(np.flatnonzero(alpha * signs)))
            unique = not inherited and all(fold.worst == fold.best for _, fold in folds)
    certain = np.flatnonzero(signs < 0).tolist()
    return LeaveOneOut(
        tuple(sorted(certain + [point for point, fold in solved.items() if fold.middle <= 0])),
        len(certain) + sum(fold.best <= 0 for fold in solved.values()),
        len(certain) + sum(fold.worst <= 0 for fold in solved.values()),
        fit.support_vectors,
        fit.free > 0,
        unique,
        ties,
    )


def _refits(fit: Fit, problem: Hinge, v: Floats, points: Indices) -> Iterator[tuple[HeldOutMargins, Floats]]:
    if not fit.is_along_slope:
        yield from (refit(problem, v, fit.alpha, point) for point in points.tolist())
        return
    for label, (score, ends, alpha) in zip(fit.labels[points].tolist(), kernel_refits(fit, points), strict=True):
        yield _margins(label * score, label, *ends), alpha


def _interval_ends(problem: Hinge, alpha: Floats, shortfall: Floats) -> list[int]:
    """In each class the nearest point that is not a support vector: dropping it can widen the intercept's interval."""
    classes = (np.flatnonzero((alpha == 0) & (problem.labels == sign)) for sign in (-1, 1))
    return [int(members[shortfall[members].argmax()]) for members in classes if len(members)]
