"""The runs behind the write-up's figures and its counterexample."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from numeric.svm.certificate import rational_data
from numeric.svm.conditions import verify
from numeric.svm.fit import Fit, fit_svm
from numeric.svm.folds import LeaveOneOut, leave_one_out
from numeric.svm.refitting import Refitted, refit_every_fold
from numeric.svm.samples import gaussian_classes
from numeric.tables.table import DataTable, table_from_arrays

PENALTIES = tuple(Fraction(digit) * Fraction(10) ** power for power in range(-4, 1) for digit in (1, 3))


def example_table(seed: int = 0) -> DataTable:
    """Sixty points of two overlapping classes in the plane."""
    points, labels = gaussian_classes(np.random.default_rng(seed), 60, 2, 2.8)
    return table_from_arrays(points.round(2), labels)


def sweep(table: DataTable, penalties: Iterable[Fraction] = PENALTIES) -> tuple[tuple[Fit, LeaveOneOut], ...]:
    """The linear fit and its leave-one-out errors at each lambda."""
    fits = (fit_svm(table.points, table.labels, penalty) for penalty in penalties)
    return tuple((fit, leave_one_out(fit, lambda: None)) for fit in fits)


def counterexample() -> Refitted:
    """Three points on which some minimisers of the folds make more errors than there are support vectors."""
    found = refit_every_fold(table_from_arrays([[0], [1], [2]], [1, 1, -1]), Fraction(1))
    points, labels, weight = found.points, np.array(found.labels), len(found.labels) * found.penalty
    verify(rational_data(points, labels, weight), found.full, lambda: None)
    for i, fold in enumerate(found.certificates):
        alone = replace(fold, alpha=fold.alpha[:i] + fold.alpha[i + 1 :], scores=fold.scores[:i] + fold.scores[i + 1 :])
        verify(rational_data(points[:i] + points[i + 1 :], np.delete(labels, i), weight), alone, lambda: None)
    return found
