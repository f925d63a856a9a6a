from fractions import Fraction

import numpy as np
import pytest
from sklearn.svm import SVC
from svm_tables import awkward, certified, on_a_line, on_the_whole_matrix, reference

from numeric.solve import solve
from numeric.svm.certificate import certify, rational_data
from numeric.svm.conditions import residuals
from numeric.svm.fit import fit_svm
from numeric.svm.kernels import Kernel
from numeric.svm.samples import gaussian_classes
from proofs.language.errors import InputError, UndecidedError
from proofs.library import load_problem


def gaussian(count, width, seed=0):
    return gaussian_classes(np.random.default_rng(seed), count, width)


def recomputed_gap(fit):
    weight, signed = float(fit.weight), fit.alpha * fit.labels
    assert 0 <= fit.alpha.min() <= fit.alpha.max() <= 1
    assert abs(signed.sum()) <= 1e-12 * fit.alpha.sum()
    primal = (
        np.maximum(0, 1 - fit.labels * (fit.points @ fit.beta + fit.beta0)).sum() + weight / 2 * fit.beta @ fit.beta
    )
    return abs(primal - fit.alpha.sum() + np.sum((signed @ fit.points) ** 2) / (2 * weight)) / primal


@pytest.mark.parametrize("seed", range(84))
def test_an_awkward_table_has_a_certificate_that_the_fast_path_agrees_with(seed):
    fit, exact = certified(*awkward(seed, [1, 2, 3, 5, 12, 40, 150], [1, 2, 3, 8, 15]))
    assert fit.value == pytest.approx(float(exact.value), rel=1e-8, abs=0)
    assert (fit.interval[0] == fit.interval[1]) == (exact.interval[0] == exact.interval[1] is not None)


@pytest.mark.parametrize("power", range(-8, 5, 2))
def test_unscaled_features_are_solved_over_the_whole_range_of_lambda(power):
    table = reference("breast_cancer")
    fit = fit_svm(table.points, table.labels, Fraction(10) ** power)
    data = rational_data(table.exact_points(), table.labels, fit.weight)
    exact = certify(data, fit.alpha, fit.centred()[0].rows, lambda: None)
    assert fit.value == pytest.approx(float(exact.value), rel=1e-11)
    assert fit.beta0 == pytest.approx(float(exact.beta0), rel=1e-8)


@pytest.mark.parametrize(("count", "width"), [(1000, 20), (30_000, 10), (40, 5000), (300, 200)])
def test_long_and_wide_tables_close_the_gap(count, width):
    assert recomputed_gap(fit_svm(*gaussian(count, width), Fraction(1, count))) < 1e-11


@pytest.mark.parametrize("penalty", [1e-4, 0.01, 10])
def test_the_general_solver_agrees_on_the_built_in_problem(penalty):
    x, y = gaussian(200, 4)
    fit, general = (
        fit_svm(x, y, Fraction(penalty)),
        solve(load_problem("svm_soft"), {"x": x, "y": y, "lambda": penalty}),
    )
    assert fit.value == pytest.approx(general.value, rel=1e-8)
    assert fit.beta == pytest.approx(general.variables["beta"], abs=1e-5)


@pytest.mark.parametrize(("binary", "penalty"), [(True, Fraction(1, 100)), (False, Fraction(10_000))])
def test_thousands_of_points_on_the_margin_do_not_take_a_pivot_each(binary, penalty):
    random, steps = np.random.default_rng(0), []
    y = np.where(random.random(20_000) < 0.1, -1.0, 1.0)
    x = random.standard_normal((20_000, 10))
    fit = fit_svm(1.0 * (x + y[:, None] / 2 > 0) if binary else x, y, penalty, None, lambda k, _: steps.append(k))
    assert recomputed_gap(fit) < 1e-11
    assert len(steps) < 150 < fit.free


def test_an_offset_moves_only_the_intercept():
    x, y = gaussian(1000, 5)
    near, far = (fit_svm(x + offset, y, Fraction(1, 1000)) for offset in (0, 1e6))
    assert far.beta == pytest.approx(near.beta, abs=1e-8)
    assert far.beta0 + 1e6 * far.beta.sum() == pytest.approx(near.beta0, abs=1e-7)
    assert (far.support_vectors, far.free) == (near.support_vectors, near.free)


@pytest.mark.parametrize("power", [-8, 0, 4])
def test_a_rare_class_that_no_feature_predicts_has_slope_zero(power):
    x, _ = gaussian(3000, 4)
    y = np.where(np.random.default_rng(1).random(3000) < 0.1, 1.0, -1.0)
    fit = fit_svm(x, y, Fraction(10) ** power)
    assert (fit.beta.tolist(), fit.beta0, fit.value) == ([0] * 4, pytest.approx(-1), pytest.approx(2 * (y > 0).sum()))


@pytest.mark.parametrize(
    "kernel",
    [
        Kernel(),
        Kernel("poly", 2),
        Kernel("poly", 3, Fraction(1, 4), Fraction(2)),
        Kernel("poly", 9, Fraction(1, 20), Fraction(1)),
        Kernel("rbf", 1, Fraction(1, 5)),
    ],
)
def test_scikit_learn_finds_the_same_rule_with_coefficients_scaled_by_c(kernel):
    x, y = gaussian(120, 8)
    fit = fit_svm(x, y, Fraction(1, 60), kernel)
    parameters = {"degree": kernel.degree, "gamma": float(kernel.gamma), "coef0": float(kernel.coef0)}
    peer = SVC(C=0.5, kernel=kernel.name, tol=1e-9, **parameters).fit(x, y)
    assert fit.features @ fit.beta + fit.beta0 == pytest.approx(peer.decision_function(x), abs=1e-4)
    assert 0.5 * (y * fit.alpha)[peer.support_] == pytest.approx(peer.dual_coef_[0], abs=1e-4)


@pytest.mark.parametrize(("width", "cost", "copies"), [(8, 1, 1), (2, 1000, 1), (8, 100, 1), (3, 1, 4)])
def test_a_fit_by_blocks_is_the_fit_on_the_whole_matrix(width, cost, copies):
    x, y = (np.repeat(each, copies, axis=0) for each in gaussian(1000 // copies, width))
    arguments = (x, y, Fraction(1, 1000 * cost), Kernel("rbf", 1, Fraction(1, width)))
    steps = []
    blocks, whole = fit_svm(*arguments, lambda done, _: steps.append(done)), on_the_whole_matrix(*arguments)
    assert blocks.features.shape[1] == 1 < whole.features.shape[1]
    assert (blocks.value, blocks.dual_value) == pytest.approx((whole.value, whole.value), rel=1e-8)
    rules = [fit.features @ fit.beta + fit.beta0 for fit in (blocks, whole)]
    assert rules[0] == pytest.approx(rules[1], abs=1e-6)
    assert max(residual.size for residual in residuals(blocks)) < 1e-8
    assert steps == sorted(steps) != []


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_a_fit_by_blocks_takes_unscaled_features_and_a_single_class(scale):
    x, y = gaussian(800, 3)
    for labels in (y, abs(y)):
        arguments = (scale * (x + 50), labels, Fraction(1, 800), Kernel("rbf"))
        assert fit_svm(*arguments).value == pytest.approx(on_the_whole_matrix(*arguments).value, rel=1e-8)


def test_libsvm_reports_c_times_y_times_alpha():
    table = on_a_line((-1, -1), (1, 1))
    fit = fit_svm(table.points, table.labels, Fraction(2))
    peer = SVC(C=float(1 / fit.weight), kernel="linear").fit(table.points, table.labels)
    assert peer.dual_coef_[0].tolist() == (fit.labels * fit.alpha / 4).tolist() == [-1 / 4, 1 / 4]


@pytest.mark.parametrize("guess", [[0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 1, 1], [0.5, 0, 0.5, 0, 0.5, 0.5]])
def test_a_wrong_active_set_is_mended_exactly(guess):
    table = on_a_line((0, 1), (1, 1), (2.5, 1), (2, -1), (3, -1), (5, -1))
    fit, exact = certified(table, Fraction(1, 20))
    data = rational_data(table.exact_points(), table.labels, fit.weight)
    assert certify(data, np.array(guess, float), fit.centred()[0].rows, lambda: None).value == exact.value


def test_a_problem_past_floating_point_is_never_answered():
    table = reference("breast_cancer")
    with pytest.raises(InputError, match="too large"):
        fit_svm(table.points * 1e200, table.labels, Fraction(1))
    with pytest.raises(UndecidedError, match="scale"):
        fit_svm(table.points[::4], table.labels[::4], Fraction(1, 100), Kernel("poly", 9))
    x, y = gaussian(10, 1, seed=3)
    with pytest.raises(UndecidedError, match="Centre"):
        fit_svm(np.c_[x, x, np.ones(10)] + 1e6, y, Fraction(1, 10**6), Kernel("poly", 2, Fraction(1), Fraction(1)))
