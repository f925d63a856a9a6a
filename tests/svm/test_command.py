import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from svm_tables import certified, on_a_line, reference

from numeric.svm.analysis import svm
from numeric.svm.certificate import rational_data
from numeric.svm.conditions import residuals, verify
from numeric.svm.enclosure import enclose
from numeric.svm.fit_summary import counterexample_blocks, svm_blocks
from numeric.svm.illustrations import counterexample, example_table, sweep
from numeric.tables.table import table_from_arrays
from proofs.duality.kkt import derive_kkt
from proofs.language.errors import InputError, UndecidedError
from proofs.library import load_problem
from proofs.writeup.document import Document
from proofs.writeup.printing import render

HALF = Fraction(1, 2)


def printed(blocks):
    return " ".join(render(Document(None, blocks), "text").split())


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("name", "value", "support_vectors", "beta0", "errors"),
    [
        ("iris_setosa_versicolor", Fraction(7800, 10427), 3, Fraction(-15125, 10427), 0),
        ("iris_versicolor_virginica", Fraction(6274399, 398125), 23, Fraction(-41534, 6125), 3),
        ("breast_cancer", 56.34114011, 63, 17.73964867, 26),
    ],
)
def test_the_reference_tables_give_the_reference_values(name, value, support_vectors, beta0, errors, exact):
    result = svm(reference(name), "0.01", loo=True, exact=exact)
    found = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert [found["value"], found["dual_value"]] == pytest.approx([float(value)] * 2, abs=5e-9)
    assert [found["beta0"], *found["beta0_interval"]] == pytest.approx([float(beta0)] * 3, abs=5e-9)
    assert (found["support_vectors"], found["loo_errors"]) == (support_vectors, errors)
    assert found["loo"]["hypothesis_holds"]
    assert max(residual.size for residual in result.residuals) <= (0 if exact else 1e-11)
    if exact and isinstance(value, Fraction):
        assert (found["exact_value"], found["exact_beta0"]) == (str(value), str(beta0))


def test_without_a_free_support_vector_the_intercept_is_an_interval():
    exact = svm(on_a_line((0, 1), (1, -1)), 1, exact=True).certificate
    assert (exact.alpha, exact.beta, exact.interval, exact.value) == ((1, 1), (-HALF,), (-HALF, 1), Fraction(7, 4))
    result = svm(on_a_line((-1, -1), (1, 1)), 2)
    assert [result.to_json()[key] for key in ("alpha", "beta", "beta0_interval")] == [[1, 1], [0.5], [-0.5, 0.5]]
    assert "[-0.5, 0.5]" in printed(svm_blocks(result)).replace("−", "-")


def test_duplicate_rows_share_their_multiplier():
    first, second, third = svm(on_a_line((0, 1), (0, 1), (1, -1)), 1, exact=True).certificate.alpha
    assert (first + second, third) == (1, 1)


@pytest.mark.parametrize("exact", [False, True])
def test_the_worst_minimisers_can_break_the_bound_where_its_hypothesis_fails(exact):
    result = svm(on_a_line((0, 1), (1, 1), (2, -1)), 1, loo=True, exact=exact)
    folds = result.leave_one_out
    assert result.fit.alpha.tolist() == [0, 1, 1]
    assert (folds.best, folds.errors, folds.worst, folds.bound, folds.hypothesis_holds) == (1, 2, 3, 2, False)
    assert "does not hold" in printed(svm_blocks(result))


@pytest.mark.parametrize("exact", [False, True])
def test_even_midpoints_break_the_bound_where_the_slope_is_zero(exact):
    result = svm(on_a_line((0, 1), (0, -1), (1, 1)), 1, loo=True, exact=exact)
    assert (result.fit.beta.tolist(), result.leave_one_out.errors, result.leave_one_out.bound) == ([0], 3, 2)


def test_the_counterexample_is_certified():
    example = counterexample()
    first = example.certificates[0]
    assert (example.full.alpha, first.beta) == ((0, 1, 1), (Fraction(-1, 3),))
    assert first.interval == (Fraction(-1, 3), Fraction(4, 3))
    assert "2 support vectors, but the worst minimisers of the folds make 3 errors" in printed(
        counterexample_blocks(example)
    )


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize(
    ("pairs", "interval", "errors"), [([(3, 1)], [1, None], 1), ([(3, -1), (4, -1)], [None, -1], 0)]
)
def test_one_class_has_value_zero_and_a_half_line_of_intercepts(pairs, interval, errors, kernel, exact):
    result = svm(on_a_line(*pairs), 1, kernel=kernel, loo=True, exact=exact)
    found = result.to_json()
    assert [found[key] for key in ("value", "beta0_interval", "support_vectors")] == [0, interval, 0]
    assert (found["beta0"], found["loo_errors"]) == (pairs[0][1], errors)
    assert "the finite end" in printed(svm_blocks(result))


def test_c_is_one_over_n_lambda():
    table = reference("iris_setosa_versicolor")
    assert svm(table, C="1", exact=True).certificate.value == Fraction(7800, 10427)


def test_a_polynomial_kernel_is_certified_in_its_own_values():
    table = on_a_line((-2, 1), (-0.5, -1), (0, 1), (1, -1), (2.5, 1))
    result = svm(table, "1/7", kernel="poly", degree=3, gamma="0.7", coef0="1/3", exact=True, loo=True)
    x, alpha = np.array(table.exact_points()), result.certificate.alpha
    signed, gram = np.multiply(alpha, table.exact_labels()), (Fraction(7, 10) * x @ x.T + Fraction(1, 3)) ** 3
    assert sum(alpha) - signed @ gram @ signed / Fraction(10, 7) == result.certificate.value


def test_the_rbf_kernel_gets_bounds_that_hold_the_value_worked_out_by_hand():
    result = svm(on_a_line((0, 1), (1, -1)), "0.1", kernel="rbf", gamma=1, exact=True)
    low, high = result.to_json()["value_bounds"]
    assert low <= 0.2 / (1 - np.exp(-1)) <= high < low * (1 + 1e-12)
    assert result.to_json()["exact_value"] is None
    assert "irrational" in printed(svm_blocks(result))


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_bounds_hold_the_exact_value_even_from_a_poor_solution(kernel):

    table = example_table()
    result = svm(table, "0.01", kernel=kernel, exact=True)
    for spoiling, width in [(1, 1e-9), (np.random.default_rng(0).uniform(0.9, 1, 60), 100)]:
        bounds = enclose(replace(result.fit, alpha=result.fit.alpha * spoiling), table.exact_points(), "", None)
        assert bounds.low <= result.certificate.value <= bounds.high < bounds.low + width


def test_each_derived_condition_has_a_residual_that_a_spoilt_solution_raises():
    fit = svm(example_table(), "0.01").fit
    spoilt = replace(fit, alpha=2 * fit.alpha - 0.3, slack=fit.slack - 0.2)
    assert {each.condition.statement for each in residuals(spoilt)} == {
        each.statement for each in derive_kkt(load_problem("svm_soft")).conditions
    }
    # The multiplier of `xi >= 0` is made from alpha by the one equation that therefore cannot fail.
    assert {each.condition.about for each in residuals(spoilt) if each.size < 1e-4} <= {"xi", "mu"}


@pytest.mark.parametrize("field", ["value", "beta", "alpha", "interval"])
def test_a_certificate_that_is_slightly_wrong_is_rejected(field):
    table = example_table()
    fit, exact = certified(table, Fraction(1, 100))
    tiny, part = Fraction(1, 10**40), getattr(exact, field)
    wrong = replace(exact, **{field: part + tiny if field == "value" else (part[0] + tiny, *part[1:])})
    with pytest.raises(UndecidedError):
        verify(rational_data(table.exact_points(), table.labels, fit.weight), wrong, lambda: None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of --lambda and --C"),
        ({"penalty": 1, "C": 1}, "one of --lambda and --C"),
        ({"penalty": 0}, "positive"),
        ({"C": "-1"}, "--C must be positive"),
        ({"penalty": "nan"}, "must be a number"),
        ({"penalty": "1/0"}, "must be a number"),
        ({"penalty": "1e-300"}, "between"),
        ({"penalty": 1, "kernel": "sigmoid"}, "linear, poly or rbf"),
        ({"penalty": 1, "gamma": 1}, "does not apply"),
        ({"penalty": 1, "kernel": "poly", "degree": 0}, "--degree"),
        ({"penalty": 1, "kernel": "poly", "coef0": -1}, "at least 0"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        svm(on_a_line((0, 1), (1, -1)), **options)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((200_001, 1), {"kernel": "rbf"}, "200,000 rows"),
        ((5_001, 1), {"kernel": "rbf", "exact": True}, "5,000 rows"),
        ((100_001, 10), {"exact": True}, "1,000,000 cells"),
        ((301, 301), {"exact": True}, "dense system"),
    ],
)
def test_a_size_past_a_limit_is_refused_before_any_work(shape, options, message):
    with pytest.raises(InputError, match=message):
        svm(table_from_arrays(np.zeros(shape), np.ones(shape[0])), 1, progress=pytest.fail, **options)


def test_leave_one_out_with_a_kernel_is_refused_past_its_limit_on_the_margin(monkeypatch):
    monkeypatch.setattr("numeric.svm.fit.FEW_ROWS", 0)
    monkeypatch.setattr("numeric.svm.kernel_folds.MAX_FREE", 2)
    with pytest.raises(InputError, match="at most 2 support vectors on the margin"):
        svm(example_table(), "0.01", kernel="rbf", loo=True)


def test_progress_is_reported_and_an_interruption_gets_out():
    calls = []
    svm(example_table(), "0.01", loo=True, progress=lambda done, total: calls.append((done, total)))
    assert all(0 < done <= total for done, total in calls)
    assert calls[-1][0] == calls[-1][1]

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        svm(example_table(), "0.01", progress=interrupt)


def test_over_the_sweep_the_support_vectors_grow_and_bound_the_errors():
    runs = [folds for _, folds in sweep(example_table())]
    assert runs[0].bound < runs[-1].bound
    assert all(0 < folds.errors <= folds.bound for folds in runs)
