"""Leave-one-out the slow way: every fold solved exactly, whatever the theorem says of it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from numeric.svm.certificate import Certificate, RationalData, certify, rational_data
from numeric.svm.fit import Fit, fit_svm
from numeric.svm.folds import HeldOutMargins, exact_fold, refit
from numeric.svm.hinge import Floats
from numeric.tables.table import DataTable
from proofs.language.errors import UndecidedError


@dataclass(frozen=True)
class Refitted:
    """A problem and every one of its folds, each solved exactly."""

    points: list[list[Fraction]]
    labels: list[int]
    penalty: Fraction
    full: Certificate
    certificates: tuple[Certificate, ...]
    """For each fold; the dropped point has the multiplier 0."""

    @property
    def folds(self) -> list[HeldOutMargins]:
        return [exact_fold(each, self.labels[i], i) for i, each in enumerate(self.certificates)]

    @property
    def support_vectors(self) -> int:
        return sum(alpha > 0 for alpha in self.full.alpha)


def certified(data: RationalData, fit: Fit, alpha: Floats, without: int | None = None) -> Certificate:
    if (certificate := certify(data, alpha, fit.centred()[0].rows, lambda: None, without)) is None:
        raise UndecidedError("no exact certificate was found near the floating-point solution")
    return certificate


def refit_every_fold(table: DataTable, penalty: Fraction) -> Refitted:
    fit = fit_svm(table.points, table.labels, penalty)
    data, (problem, _, v) = rational_data(table.exact_points(), fit.labels, fit.weight), fit.centred()
    folds = tuple(certified(data, fit, refit(problem, v, fit.alpha, i)[1], i) for i in range(len(data.labels)))
    return Refitted(data.points, data.labels, penalty, certified(data, fit, fit.alpha), folds)
