"""Rigorous bounds on the optimal value, in ball arithmetic, for where there is no rational certificate."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, arb_mat, ctx

from numeric.svm.fit import Fit
from proofs.parallel import Progress
from proofs.reading.linear import rational

PRECISION = 192
BLOCK = 50


@dataclass(frozen=True)
class Enclosure:
    """The dual value at a feasible point rounded down, and the primal value at a feasible point rounded up."""

    low: float
    high: float
    reason: str
    """Why there is no certificate."""


def enclose(fit: Fit, points: list[list[Fraction]], reason: str, progress: Progress | None) -> Enclosure:
    labels = [int(label) for label in fit.labels]
    alpha = _balanced([Fraction(a) for a in fit.alpha.tolist()], labels)
    support = [i for i, a in enumerate(alpha) if a]
    with ctx.workprec(PRECISION):
        weight = _ball(fit.weight)
        signed = [_ball(alpha[i] * labels[i]) for i in support]
        rows = [[_ball(entry) for entry in row] for row in points]
        scores = [total / weight for total in _kernel_sums(fit, rows, support, signed, progress)]
        penalty = sum((a * scores[i] for a, i in zip(signed, support, strict=True)), arb(0)) / 2
        dual = _ball(sum(alpha, Fraction(0))) - penalty
        kinks = sorted((label - score).mid() for label, score in zip(labels, scores, strict=True))
        intercept = kinks[max(labels.count(1) - 1, 0)]
        shortfalls = [1 - label * (score + intercept) for label, score in zip(labels, scores, strict=True)]
        # Stretching the rule a little costs less than a margin missed by rounding, where the value is tiny.
        primal = min(
            (stretch**2 * penalty + sum((1 - stretch * (1 - short)).max(0) for short in shortfalls)).upper()
            for stretch in (arb(1), arb(1 + 1e-14), arb(1 + 1e-11))
        )
        low, high = math.nextafter(float(dual.lower()), -math.inf), math.nextafter(float(primal), math.inf)
    return Enclosure(max(low, 0.0), high, reason)


def _ball(value: Fraction) -> arb:
    return arb(rational(value))


def _balanced(alpha: list[Fraction], labels: list[int]) -> list[Fraction]:
    """Scale down the heavier class, so that the multipliers are exactly feasible."""
    mass = {sign: sum(a for a, label in zip(alpha, labels, strict=True) if label == sign) for sign in (-1, 1)}
    return [a * min(mass.values()) / mass[label] if a else a for a, label in zip(alpha, labels, strict=True)]


def _kernel_sums(
    fit: Fit, rows: list[list[arb]], support: list[int], signed: list[arb], progress: Progress | None
) -> list[arb]:
    """For each point `u`, the sum of `signed[j] * K(x[j], u)` over the support vectors."""
    if not support:
        return [arb(0)] * len(rows)
    kernel, gamma, coef0 = fit.kernel, _ball(fit.kernel.gamma), _ball(fit.kernel.coef0)
    coefficients = arb_mat(len(signed), 1, signed)
    if kernel.name == "linear":
        return list((arb_mat(rows) * (arb_mat([rows[j] for j in support]).transpose() * coefficients)).entries())
    # Two more coordinates make one matrix product give the argument of the power or of the exponential.
    if kernel.name == "poly":
        left, right = [[*row, arb(1)] for row in rows], [[*(gamma * x for x in rows[j]), coef0] for j in support]
    else:
        squares = [-gamma * sum(x * x for x in row) for row in rows]
        left = [[*row, arb(1), square] for row, square in zip(rows, squares, strict=True)]
        right = [[*(2 * gamma * x for x in rows[j]), squares[j], arb(1)] for j in support]
    centres, sums = arb_mat(right).transpose(), []
    for start in range(0, len(rows), BLOCK):
        block = arb_mat(left[start : start + BLOCK]) * centres
        values = [
            entry.exp() if kernel.name == "rbf" else math.prod([entry] * kernel.degree) for entry in block.entries()
        ]
        sums += (arb_mat(block.nrows(), len(support), values) * coefficients).entries()
        if progress:
            progress(len(sums), len(rows))
    return sums
