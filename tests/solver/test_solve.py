"""Values, multipliers and statuses of problems solved as they are written."""

import json
import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from solver_cases import CASES, dual_of, primal_of, variants

from numeric.binding import load_data
from numeric.conic import interior
from numeric.solution_summary import solution_blocks
from numeric.solve import solve
from numeric.tables.options import TableOptions
from proofs.language.errors import InputError, UndecidedError
from proofs.reading.reader import parse_problem
from proofs.writeup.document import Document
from proofs.writeup.printing import render

DATA = Path(__file__).parent.parent / "data"


def solved(objective, *constraints, variables="x in R", given="", **data):
    lines = [*(["given", given] if given else []), "variables", variables, objective]
    return solve(parse_problem("\n".join([*lines, *(["subject to", *constraints] if constraints else [])])), data)


@pytest.mark.parametrize(("name", "stem"), [*((name, None) for name in CASES), *variants("dual"), *variants("right")])
def test_each_case_and_each_right_dual_has_the_reference_values(name, stem):
    for instance in json.loads((CASES[name] / "instances.json").read_text()):
        solution = solve(dual_of(name, stem) if stem else primal_of(name), instance["data"])
        assert solution.value == pytest.approx(instance["value"], rel=1e-8, abs=1e-8)


@pytest.mark.parametrize(
    ("objective", "constraint", "multipliers"),
    [
        ("minimize x^2", "nu: x = 3", {"nu": -6}),
        ("minimize x^2", "nu: 3 = x", {"nu": 6}),
        ("maximize -x^2", "nu: x = 3", {"nu": -6}),
        ("maximize 6*x - x^2", "u: x <= 1", {"u": 4}),
        ("minimize (x + 2)^2", "u: x >= 0", {"u": 4}),
        ("minimize (x + 2)^2", "u: 0 <= x <= 1", {"u_lower": 4, "u_upper": 0}),
        ("minimize x", "x^2 <= 4", {"lambda": 0.25}),
        ("minimize x", "u: log(x) >= 1", {"u": math.e}),
    ],
)
def test_a_multiplier_has_the_sign_that_the_writing_of_its_constraint_gives_it(objective, constraint, multipliers):
    assert solved(objective, constraint).multipliers == pytest.approx(multipliers, abs=1e-4)


def test_multipliers_that_are_not_unique_are_one_of_the_right_ones():
    u, v = solved("minimize x", "u: x >= 2", "v: 2*x >= 4").multipliers.values()
    assert min(u, v) >= 0
    assert u + 2 * v == pytest.approx(1)


def test_the_svm_with_no_free_support_vector_has_both_multipliers_at_their_bound():
    solution = solve(primal_of("svm_soft"), {"x": [[-1], [1]], "y": [-1, 1], "lambda": 2})
    assert solution.multipliers["alpha"] == pytest.approx([1, 1])
    assert solution.variables["beta"] == pytest.approx([0.5])
    assert abs(solution.variables["beta0"]) <= 0.5


def test_families_come_back_with_the_first_index_outermost_and_ragged_where_ranges_depend():
    solution = solved(
        "minimize sum((P[i,j] - c[i,j])^2 for i in 0..n, j in i..n) + sum((M[i,j] - i + j)^2 for i in 1..2, j in 1..3)",
        "u[i,j]: P[i,j] >= 2.5 for i in 0..n, j in i..n",
        variables="P[i,j] in R for i in 0..n, j in i..n\nM in R^(2,3)",
        given="c[i,j] in R for i in 0..n, j in i..n",
        c=[[1, 2], [3]],
    )
    assert solution.variables["P"] == [pytest.approx([2.5, 2.5]), pytest.approx([3])]
    assert solution.multipliers["u"] == [pytest.approx([3, 1]), pytest.approx([0], abs=1e-7)]
    assert np.round(solution.variables["M"], 6).tolist() == [[0, -1, -2], [1, 0, -1]]


@pytest.mark.parametrize(
    ("objective", "constraints", "status"),
    [
        ("minimize x", ["x >= 1", "x <= 0"], "infeasible"),
        ("minimize x", [], "unbounded"),
        ("maximize x - z^2", ["x >= z"], "unbounded"),
        ("minimize z", ["x >= 1", "x <= 0"], "infeasible"),
        ("minimize x", ["x^2 <= -1"], "infeasible"),
        ("maximize log(x)", ["x <= -1"], "infeasible"),
        ("minimize x + exp(z)", [], "unbounded"),
        ("minimize 0", ["1 <= 0"], "infeasible"),
        ("minimize x", ["x >= 10^12"], "optimal"),
        ("minimize x^2/10^12 - x", [], "optimal"),
        ("minimize (x - 10^9)^2 + abs(x)", [], "optimal"),
    ],
)
def test_infeasible_unbounded_and_merely_large_are_told_apart(objective, constraints, status):
    solution = solved(objective, *constraints, variables="x in R\nz in R")
    assert solution.status == status
    assert (solution.to_json()["value"] is None) == (status != "optimal")


@pytest.mark.parametrize("objective", ["maximize log(x)", "maximize sqrt(x)", "minimize x^2/z - x"])
def test_a_problem_that_is_unbounded_along_no_ray_is_unbounded(objective):
    assert solved(objective, variables="x in R\nz in R").status == "unbounded"


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_the_value_has_its_digits_in_any_units(unit):
    solution = solve(primal_of("lasso"), {"X": [[1], [1]], "y": [unit, 3 * unit], "lambda": 2 * unit})
    assert solution.value / unit**2 == pytest.approx(4, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "value", "tolerance"), [("svm_soft", 56.34114011, 5e-9), ("logistic_ridge", 36.288484, 1e-7)]
)
def test_primal_and_dual_agree_on_unscaled_real_data(name, value, tolerance):
    data = load_data(primal_of(name), DATA / "breast_cancer.csv", ["lambda=0.01"]).data
    for problem in (primal_of(name), dual_of(name)):
        assert solve(problem, data).value == pytest.approx(value, abs=tolerance)


def test_a_double_sum_over_points_is_solved_without_a_gram_matrix():
    random = np.random.default_rng(0)
    data = {"x": random.normal(size=(2000, 2)), "y": random.choice([-1, 1], 2000), "lambda": 0.1}
    expected, problem = solve(primal_of("svm_soft"), data).value, dual_of("svm_soft", "right_double_sum")
    tracemalloc.start()
    value = solve(problem, data).value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert value == pytest.approx(expected, rel=1e-8)
    assert peak < 2000**2


def test_a_large_sparse_quadratic_is_factored_block_by_block():
    objective = "minimize sum(x[i]^2 - x[i]*z[i] + z[i]^2 - x[i] for i in 1..n)"
    variables = "x[i] in R for i in 1..n\nz[i] in R for i in 1..n"
    assert solved(objective, variables=variables, n=3000).value == pytest.approx(-1000)


@pytest.mark.parametrize(
    ("objective", "variables"),
    [
        ("minimize sum(x[i,j]^2 for i in 1..n, j in 1..n)", "x in R^(n,n)"),
        ("minimize sum(abs(x[i] - x[j]) for i in 1..n, j in 1..n)", "x in R^n"),
        ("minimize norm(x)^2 - sum(x)^2/n", "x in R^n"),
    ],
)
def test_a_problem_past_the_limits_is_refused(objective, variables):
    with pytest.raises(InputError, match="limit"):
        solved(objective, variables=variables, n=100_000)


def test_a_solver_that_does_not_converge_gives_no_answer(monkeypatch):
    settings = interior._settings
    monkeypatch.setattr(interior, "_settings", lambda tuning: settings(tuning._replace(iterations=1)))
    with pytest.raises(UndecidedError, match="solver"):
        solved("minimize exp(x) + exp(-2*x)", "x >= 1")


def table(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    return path


@pytest.mark.parametrize(
    ("givens", "expected"),
    [
        ("X in R^(n,d)\nr in R^n", {"X": [[1, 2], [3, 4]], "r": [0, 1]}),
        ("X in R^(d,n)\nr in R^n", {"X": [[1, 3], [2, 4]], "r": [0, 1]}),
        ("s[i] in {-1, 1} for i in 1..n\nu[i] in R^d for i in 1..n", {"u": [[1, 2], [3, 4]], "s": [-1, 1]}),
        ("u[i] in R^d for i in 1..n\ns[i] in {1, 2} for i in 1..n", {"u": [[1, 2], [3, 4]], "s": [1, 2]}),
        ("u[i] in R^d for i in 1..n", {"u": [[1, 2, 0], [3, 4, 1]]}),
        ("w[i] > 0 for i in 1..n\nX in R^(n,d)\nr in R^n", {"w": [2, 4], "X": [[1], [3]], "r": [0, 1]}),
    ],
)
def test_a_table_is_bound_to_the_givens_by_their_shapes(tmp_path, givens, expected):
    problem = parse_problem(f"given\n{givens}\nk > 0\nvariables\nx in R\nminimize x^2")
    data = load_data(problem, table(tmp_path, "a,w,kind\n1,2,0\n3,4,1\n"), ["k=3"]).data
    assert {name: np.asarray(value, float).tolist() for name, value in data.items()} == {**expected, "k": 3}


def test_a_series_takes_the_one_column_that_is_left(tmp_path):
    path = table(tmp_path, "day,level\n1,5\n2,7\n")
    with pytest.raises(InputError, match="--drop"):
        load_data(primal_of("fused_signal"), path)
    assert list(load_data(primal_of("fused_signal"), path, options=TableOptions(drop=("day",))).data["y"]) == [5, 7]


@pytest.mark.parametrize("name", ["lp_standard", "qp_inequality", "group_lasso", "optimal_transport"])
def test_a_problem_that_is_not_about_features_and_labels_asks_for_json(tmp_path, name):
    with pytest.raises(InputError, match="JSON"):
        load_data(primal_of(name), table(tmp_path, "1,2,0\n3,4,1\n"))


def test_a_setting_overrides_a_json_file(tmp_path):
    (path := tmp_path / "data.json").write_text('{"X": [[1]], "y": [2], "lambda": 5}')
    data = load_data(primal_of("ridge"), path, ["lambda=1"]).data
    assert solve(primal_of("ridge"), data).value == pytest.approx(1)


def test_the_printed_solution_shows_the_value_and_cuts_long_lists():
    solution = solved("minimize sum((x[i] - i)^2 for i in 1..n) + 7", variables="x in R^n", n=40)
    text = " ".join(render(Document(None, solution_blocks(solution)), "text").split())
    assert "The value is 7" in text
    assert "11, 12, ...)" in text
