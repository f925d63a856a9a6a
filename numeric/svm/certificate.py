"""The optimum of a support vector machine in rational arithmetic."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from numeric.exact.active_sets import Point, QuadraticProgram, exact_optimum, shortened
from numeric.progress import Tick
from numeric.svm.hinge import Floats
from numeric.svm.kernels import Kernel, weighted_monomials
from proofs.reading.linear import fraction, rational

MAX_BAND = 700
DIGITS = 11


@dataclass(frozen=True, eq=False)
class RationalData:
    points: list[list[Fraction]]
    labels: list[int]
    weight: Fraction
    matrix: fmpq_mat


@dataclass(frozen=True)
class Certificate:
    """A primal and a dual solution with the same value."""

    value: Fraction
    beta: tuple[Fraction, ...]
    interval: tuple[Fraction | None, Fraction | None]
    """Every optimal intercept. An infinite end is None."""
    alpha: tuple[Fraction, ...]
    scores: tuple[Fraction, ...]
    """Each `beta'x[i]`."""

    @property
    def beta0(self) -> Fraction:
        finite = [end for end in self.interval if end is not None]
        return sum(finite, Fraction(0)) / max(len(finite), 1)


def rational_data(points: list[list[Fraction]], labels: Floats, weight: Fraction) -> RationalData:
    matrix = fmpq_mat([[rational(entry) for entry in row] for row in points])
    return RationalData(points, [int(label) for label in labels], weight, matrix)


def rational_features(kernel: Kernel, points: list[list[Fraction]]) -> list[list[Fraction]]:
    """Rational rows whose inner products are a polynomial kernel's values: each weight is split into four squares."""
    from sympy.solvers.diophantine.diophantine import sum_of_four_squares

    terms = weighted_monomials(kernel, len(points[0]))
    roots = {
        weight: [
            Fraction(int(root), weight.denominator)
            for root in sum_of_four_squares(weight.numerator * weight.denominator)
            if root
        ]
        for weight in {weight for weight, _ in terms}
    }
    return [
        [root * math.prod(point[k] for k in factors) for weight, factors in terms for root in roots[weight]]
        for point in points
    ]


def certify(
    data: RationalData, alpha: Floats, rows: Floats, tick: Tick, without: int | None = None
) -> Certificate | None:
    """Solve exactly for a band of the multipliers with the rest fixed, and widen the band until every point agrees.

    `alpha` is an approximate solution for the signed, centred `rows`. `without` is the point that a fold drops.
    """
    labels = data.labels
    present = [i for i in range(len(labels)) if i != without]
    exact = [fmpq(int(a)) if a in (0, 1) else shortened(a, DIGITS) for a in alpha.tolist()]
    band = _spanning_free_points(alpha, rows)
    while len(band) <= MAX_BAND:
        if (multiplier := _solve_band(data, exact, band, tick)) is None:
            return None
        beta = _slope(data, exact)
        scores = (data.matrix * beta).entries()
        kinks = sorted(labels[i] - scores[i] for i in present)
        positives = sum(labels[i] > 0 for i in present)
        ends = kinks[positives - 1] if positives else None, kinks[positives] if positives < len(kinks) else None
        intercept = next((end for end in ends if end is not None), fmpq(0))
        if not _violators(labels, present, exact, scores, intercept):
            hinges = sum((max(fmpq(0), 1 - labels[i] * (scores[i] + intercept)) for i in present), fmpq(0))
            return Certificate(
                fraction(hinges + rational(data.weight) / 2 * (beta.transpose() * beta)[0, 0]),
                tuple(map(fraction, beta.entries())),
                (None if ends[0] is None else fraction(ends[0]), None if ends[1] is None else fraction(ends[1])),
                tuple(map(fraction, exact)),
                tuple(map(fraction, scores)),
            )
        # The band is optimal at its own intercept, so the points that disagree there are new to it.
        pinned = any(0 < exact[i] < 1 for i in band)
        missed = [] if pinned else [i for i in _violators(labels, present, exact, scores, intercept) if i not in band]
        band += (missed or _violators(labels, present, exact, scores, multiplier))[: 20 + len(band)]
    return None


def _violators(labels: list[int], present: list[int], alpha: list[fmpq], scores: list[fmpq], b: fmpq) -> list[int]:
    """The points on the wrong side of the margin for their multipliers, the furthest first."""
    shortfall = {i: 1 - labels[i] * (scores[i] + b) for i in present}
    wrong = [i for i, short in shortfall.items() if (short > 0 and alpha[i] < 1) or (short < 0 and alpha[i] > 0)]
    return sorted(wrong, key=lambda i: -abs(shortfall[i]))


def _slope(data: RationalData, alpha: list[fmpq]) -> fmpq_mat:
    signed = fmpq_mat(1, len(alpha), [a * label for a, label in zip(alpha, data.labels, strict=True)])
    return (signed * data.matrix).transpose() / rational(data.weight)


def _spanning_free_points(alpha: Floats, rows: Floats) -> list[int]:
    """The free points, or where they are many, enough of them to absorb the rounding of the others."""
    free = np.flatnonzero((alpha > 0) & (alpha < 1))
    if len(free) > max(rows.shape[1], 10):
        from scipy.linalg import qr

        room = np.minimum(alpha, 1 - alpha)[free, None]
        _, order = qr((room * rows[free]).T, mode="r", pivoting=True)
        free = free[order[: rows.shape[1]]]
    return list(free.tolist())


def _solve_band(data: RationalData, alpha: list[fmpq], band: list[int], tick: Tick) -> fmpq | None:
    """Maximise the dual over `alpha[band]`, in place. Returns the multiplier of the balance, which is an intercept."""
    labels, size, width = data.labels, len(band), data.matrix.ncols()
    fixed = list(alpha)
    for i in band:
        fixed[i] = fmpq(0)
    rows = fmpq_mat(size, width, [labels[i] * data.matrix[i, k] for i in band for k in range(width)])
    gram = (rows * rows.transpose() / rational(data.weight)).tolist()
    program = QuadraticProgram(
        [{k: entry for k, entry in enumerate(row) if entry} for row in gram],
        [margin - 1 for margin in (rows * _slope(data, fixed)).entries()],
        [{k: fmpq(labels[i]) for k, i in enumerate(band)}, *({k: fmpq(sign)} for k in range(size) for sign in (-1, 1))],
        [-sum((a * label for a, label in zip(fixed, labels, strict=True)), fmpq(0)), *[fmpq(0), fmpq(1)] * size],
        frozenset({0}),
    )
    guess = Point([shortened(alpha[i], 2 * DIGITS) for i in band], [fmpq(0)] * (1 + 2 * size))
    active = {1 + 2 * k + (alpha[i] == 1) for k, i in enumerate(band) if alpha[i] in (0, 1)}
    if (point := exact_optimum(program, guess, active, tick)) is None:
        return None
    for i, value in zip(band, point.x, strict=True):
        alpha[i] = value
    return point.z[0]
