import json
from fractions import Fraction
from pathlib import Path

import cvxpy
import numpy as np
import pytest

from numeric.perceptron import separator
from numeric.perceptron.run import perceptron
from numeric.tables.reader import read_table
from numeric.tables.table import table_from_arrays
from proofs.language.errors import InputError

DATA = Path(__file__).parents[1] / "data"


def random_table(seed):
    random = np.random.default_rng(seed)
    points = random.integers(-4, 5, size=(random.integers(2, 12), random.integers(1, 5))) / random.choice([1, 10])
    return table_from_arrays(points, random.choice([-1, 1], size=len(points)))


def plain_run(table):
    rows = [[y * x for x in (*point, 1)] for point, y in zip(table.exact_points(), table.exact_labels(), strict=True)]
    state, updates, before = [0] * len(rows[0]), 0, None
    while updates != before:
        before = updates
        for row in rows:
            if np.dot(row, state) <= 0:
                state, updates = np.add(state, row).tolist(), updates + 1
    return updates, state


def check_overlap(table, certificate):
    rows = [row - 1 for row in certificate["rows"]]
    weights = np.array([Fraction(text) for text in certificate["weights"]])
    signed = weights * np.array(table.exact_labels())[rows]
    assert all(weights > 0)
    assert (weights.sum(), signed.sum()) == (2, 0)
    assert not any(signed @ np.array(table.exact_points())[rows])


def test_setosa_and_versicolor_take_five_updates():
    found = perceptron(read_table(DATA / "iris_setosa_versicolor.csv")).to_json()
    assert (found["updates"], found["beta"], found["beta0"]) == (5, [-1.3, -4.1, 5.2, 2.2], -1)
    assert found["bound"] == 150


def test_a_bound_that_is_a_whole_number_is_not_rounded_below_itself():
    run = perceptron(table_from_arrays([[1, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1]], [1, -1, 1, -1]))
    assert (run.updates, run.bound) == (4, 4)


def test_versicolor_and_virginica_get_an_exact_certificate_of_overlap():
    table = read_table(DATA / "iris_versicolor_virginica.csv")
    found = json.loads(json.dumps(perceptron(table).to_json()))
    assert (found["status"], found["updates"], found["bound"]) == ("not separable", None, None)
    check_overlap(table, found["certificate"])


def test_a_tiny_margin_is_found_and_the_run_stops_at_the_limit():
    table = read_table(DATA / "breast_cancer.csv")
    run = perceptron(table, max_updates=500)
    *w, b = run.certificate.numerators
    assert min((np.array(table.exact_points()) @ w + b) * table.exact_labels()) == run.certificate.denominator > 0
    assert (run.status, run.updates, run.to_json()["updates"]) == ("stopped", 500, None)
    assert run.bound > 10**16


def test_a_run_that_ends_on_its_last_allowed_update_has_converged():
    table = read_table(DATA / "iris_setosa_versicolor.csv")
    assert [perceptron(table, max_updates=limit).status for limit in (4, 5)] == ["stopped", "converged"]


@pytest.mark.parametrize("seed", range(40))
def test_runs_and_bounds_agree_with_a_plain_loop_and_a_general_solver(seed, monkeypatch):
    table = random_table(seed)
    run = perceptron(table)
    monkeypatch.setattr(separator, "SMALL_ROWS", 0)
    assert perceptron(table).bound == run.bound
    if run.status == "not separable":
        check_overlap(table, run.to_json()["certificate"])
        return
    assert plain_run(table) == (run.updates, [*run.beta, run.beta0])
    assert run.updates <= run.bound
    v = cvxpy.Variable(table.points.shape[1] + 1)
    margins = cvxpy.multiply(table.labels, table.points @ v[:-1] + v[-1])
    least = cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(v)), [margins >= 1]).solve(solver="CLARABEL")
    assert float(run.certificate.squared_length) == pytest.approx(least, rel=1e-6)


def test_a_margin_below_the_rounding_of_doubles_is_decided_exactly():
    tiny = Fraction(1, 10**30)
    for shift, updates in [(tiny, 1), (0, 2), (-tiny, 2)]:
        table = table_from_arrays([[Fraction(3)], [Fraction(-1, 3) + shift]], [1, 1])
        assert perceptron(table).updates == plain_run(table)[0] == updates


def test_one_class_around_the_origin_has_a_bound_but_no_unit_separator():
    found = perceptron(table_from_arrays([[2], [-2]], [1, 1])).to_json()
    assert (found["updates"], found["bound"], found["separator"]) == (2, 5, None)


def test_a_feature_too_large_to_square_is_named():
    with pytest.raises(InputError, match=r"1e\+200 is past the limit"):
        perceptron(table_from_arrays([[1e200], [1]], [1, -1]))
