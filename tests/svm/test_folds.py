from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from svm_tables import awkward, certified, on_the_whole_matrix

from numeric.svm.batches import quick_signs
from numeric.svm.certificate import rational_data
from numeric.svm.fit import fit_svm
from numeric.svm.folds import exact_fold, leave_one_out, refit
from numeric.svm.kernels import Kernel
from numeric.svm.samples import gaussian_classes
from numeric.tables.table import table_from_arrays


def fold_from_scratch(table, i, penalty):
    rest = table_from_arrays(np.delete(table.points, i, 0), np.delete(table.labels, i))
    _, exact = certified(rest, penalty)
    score = np.dot(exact.beta, table.exact_points()[i])
    return exact_fold(replace(exact, scores=(score,)), int(table.labels[i]), 0)


@pytest.mark.parametrize("seed", range(42))
def test_the_counts_are_those_of_solving_every_fold_from_scratch_and_exactly(seed):
    table, penalty = awkward(seed, [2, 3, 4, 6, 9], [1, 2])
    n = len(table.labels)
    if seed % 2:
        table, penalty = table_from_arrays(table.points.round() % 3, table.labels), Fraction(1 + seed % 5, 2 * n)
    folds = [fold_from_scratch(table, i, penalty * n / (n - 1)) for i in range(n)]
    fit = fit_svm(table.points, table.labels, penalty)
    counted = leave_one_out(fit, lambda: rational_data(table.exact_points(), table.labels, fit.weight))
    assert counted.wrong == tuple(i for i, fold in enumerate(folds) if fold.middle <= 0)
    assert (counted.best, counted.worst) == (sum(f.best <= 0 for f in folds), sum(f.worst <= 0 for f in folds))
    assert counted.hypothesis_holds == (fit.free > 0 or all(fold.best == fold.worst for fold in folds))
    assert counted.worst <= counted.bound or not counted.hypothesis_holds


@pytest.mark.parametrize(("count", "width", "kernel"), [(400, 6, None), (120, 8, Kernel("rbf", 1, Fraction(1, 8)))])
def test_a_batch_settles_most_folds_and_each_as_a_refit_does(count, width, kernel):
    fit = fit_svm(*gaussian_classes(np.random.default_rng(3), count, width), Fraction(1, count), kernel)
    problem, _, v = fit.centred()
    signs = dict(quick_signs(problem, v, fit.alpha, np.flatnonzero(fit.alpha)))
    settled = {i: sign for i, sign in signs.items() if sign}
    assert len(settled) > 0.8 * len(signs)
    assert settled == {i: np.sign(refit(problem, v, fit.alpha, i)[0].middle) for i in settled}


@pytest.mark.parametrize(
    ("width", "cost", "grain", "positives"),
    [
        (8, 1, 1e-9, None),
        (2, 10, 1e-9, None),
        (2, 1, 1, None),
        (4, "1e-3", 1e-9, None),
        (3, 1, 1e-9, 1),
        (3, 1, 1, 0),
    ],
)
def test_folds_by_blocks_are_the_folds_on_the_whole_matrix(monkeypatch, width, cost, grain, positives):
    monkeypatch.setattr("numeric.svm.fit.FEW_ROWS", 0)
    x, y = gaussian_classes(np.random.default_rng(width), 70, width)
    y = y if positives is None else np.where(np.arange(70) < positives, 1.0, -1.0)
    arguments = ((x / grain).round() * grain, y, 1 / (70 * Fraction(cost)), Kernel("rbf", 1, Fraction(1, width)))
    blocks, whole = fit_svm(*arguments), on_the_whole_matrix(*arguments)
    assert blocks.is_along_slope and not whole.is_along_slope
    found, expected = (leave_one_out(fit, lambda: None) for fit in (blocks, whole))
    # With duplicate rows, the multipliers are not unique, and nor is the number of support vectors.
    assert replace(found, bound=0) == replace(expected, bound=0)


def test_folds_that_shrank_the_penalty_with_n_would_break_the_bound():
    table = table_from_arrays([[1, -1], [0, 0], [-2, -9], [1, -2], [2, 1]], [1, 1, 1, -1, -1])
    fit = fit_svm(table.points, table.labels, Fraction(1, 4))
    assert sum(fold_from_scratch(table, i, Fraction(1, 4)).middle <= 0 for i in range(5)) == 5
    assert leave_one_out(fit, lambda: None).errors <= fit.support_vectors == 4


def test_a_margin_of_zero_that_cannot_be_checked_exactly_is_an_error_and_is_reported():
    fit = fit_svm(np.array([[-1.0], [0.0], [1.0]]), np.array([-1.0, 1.0, 1.0]), Fraction(1, 100))
    counted = leave_one_out(fit, lambda: None)
    assert (counted.wrong, counted.ties) == ((0, 1), 1)
