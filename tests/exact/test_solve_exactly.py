import itertools
import json
import operator
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

from numeric.binding import load_data
from numeric.exact.active_sets import Point, QuadraticProgram, exact_optimum
from numeric.exact.display import ratio_text
from numeric.exact.solve import solve_exactly
from numeric.exact.unreduced import Unreduced, unreduced
from numeric.solution_summary import exact_solution_blocks
from proofs.language.errors import InputError, UndecidedError
from proofs.library import load_problem
from proofs.reading.linear import dot, solve_near
from proofs.reading.reader import parse_problem
from proofs.writeup.document import Document
from proofs.writeup.printing import render

TESTS = Path(__file__).parents[1]
QUADRATIC = sorted(path.name for path in (TESTS / "cases" / "quadratic").iterdir() if path.name != "svdd")
PIECEWISE = ["basis_pursuit", "chebyshev_fit", "elastic_net", "fused_signal", "lasso", "svm_hinge", "svm_l1"]


def solved(objective, *constraints):
    rest = "\nsubject to\n" + "\n".join(constraints) if constraints else ""
    return solve_exactly(parse_problem(f"variables\nx in R\nt in R\n{objective}{rest}"), {})


@pytest.mark.parametrize("name", QUADRATIC + PIECEWISE)
def test_each_linear_or_quadratic_case_has_its_reference_value(name):
    (folder,) = TESTS.glob(f"cases/*/{name}")
    for instance in json.loads((folder / "instances.json").read_text())[:2]:
        assert float(solve_exactly(load_problem(name), instance["data"]).value) == pytest.approx(
            instance["value"], rel=1e-6, abs=1e-7
        )


@pytest.mark.parametrize("name", ["svm_soft", "dual"])
def test_the_general_machinery_finds_the_exact_value_of_the_svm(name):
    problem = load_problem(TESTS / "cases/quadratic/svm_soft/dual.opt") if name == "dual" else load_problem(name)
    data = load_data(problem, TESTS / "data/iris_versicolor_virginica.csv", ["lambda=0.01"], exact=True).data
    assert solve_exactly(problem, data).to_json()["exact_value"] == "6274399/398125"


@pytest.mark.parametrize(
    ("problem", "value", "multipliers"),
    [
        (("minimize x^2", "nu: x = 3"), 9, {"nu": -6}),
        (("minimize x^2", "nu: 3 = x"), 9, {"nu": 6}),
        (("maximize 6*x - x^2", "u: x <= 1"), 5, {"u": 4}),
        (("minimize (x + 2)^2", "u: x >= 0"), 4, {"u": 4}),
        (("minimize x^2", "u: x >= 0"), 0, {"u": 0}),
        (("minimize (3*x - 0.1)^2 + x",), Fraction(1, 180), {}),
        (("minimize x", "u: x >= 1", "v: x >= 1 + 1e-40"), 1 + Fraction(1, 10**40), {"u": 0, "v": 1}),
    ],
)
def test_values_and_multipliers_are_exact_and_have_the_right_signs(problem, value, multipliers):
    solution = solved(*problem)
    assert (solution.value, solution.multipliers) == (value, multipliers)
    assert "exactly 0" in " ".join(render(Document(None, exact_solution_blocks(solution)), "text").split())


def test_multipliers_that_are_not_unique_meet_their_equation():
    multipliers = solved("minimize x", "u: x >= 2", "v: 2*x >= 4").multipliers
    assert multipliers["u"] + 2 * multipliers["v"] == 1
    assert min(multipliers.values()) >= 0


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (("minimize x", "x >= 1", "x <= 0"), "infeasible"),
        (("minimize x^2", "x >= 1 + 1e-20", "x <= 1"), "infeasible"),
        (("minimize t", "x = 1", "x = 2"), "infeasible"),
        (("maximize t - x^2", "t >= x"), "unbounded"),
        (("minimize x^2 + 1e-20*t",), "unbounded"),
    ],
)
def test_the_lack_of_an_optimum_is_certified_however_narrow(problem, status):
    found = solved(*problem).to_json()
    assert (found["status"], found["value"], found["exact_value"]) == (status, None, None)


@pytest.mark.parametrize(
    "problem", [("minimize exp(x) - x",), ("minimize x", "x^2 <= 2"), ("minimize x^2 - sqrt(2)*x",)]
)
def test_an_irrational_problem_is_undecided(problem):
    with pytest.raises(UndecidedError, match="exact solution needs"):
        solved(*problem)


def test_a_term_that_needs_tangents_is_named_as_what_rules_out_an_exact_solution():
    with pytest.raises(UndecidedError, match=r"`x/\(2 - x\) - x` rules that out"):
        solved("minimize x/(2 - x) - x")


def test_a_matrix_that_is_semidefinite_only_after_rounding_gets_no_certificate():
    problem = parse_problem("given\nQ in R^(2,2), positive semidefinite\nvariables\nx in R^2\nminimize x'Q*x")
    assert solve_exactly(problem, {"Q": [[1, 2], [2, 4]]}).value == 0
    with pytest.raises(UndecidedError, match="not convex"):
        solve_exactly(problem, {"Q": [[1, 2], [2, 4 - Fraction(1, 10**20)]]})


def test_too_many_numbers_are_refused_at_once():
    with pytest.raises(InputError, match="at most 500,000"):
        solve_exactly(load_problem("svm_soft"), {"x": np.zeros((100_000, 6))})


def sparse(matrix):
    return [{k: fmpq(int(entry)) for k, entry in enumerate(row) if entry} for row in matrix]


@pytest.mark.parametrize("seed", range(60))
def test_a_degenerate_program_is_solved_from_no_guess_at_all(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 6), random.integers(1, 9)
    root, rows = random.integers(-1, 2, (random.integers(0, 3), n)), random.integers(-1, 2, (m, n))
    x, z = random.integers(-2, 3, n), random.integers(0, 2, m)
    slack, hessian = (z == 0) * (np.arange(m) > 0) * random.integers(0, 2, m), root.T @ root
    cost, limits = ([fmpq(int(entry)) for entry in part] for part in (-hessian @ x - rows.T @ z, rows @ x + slack))
    program = QuadraticProgram(sparse(hessian), cost, sparse(rows), limits, frozenset({0}))
    point = exact_optimum(program, Point([fmpq(0)] * n, [fmpq(0)] * m), set(), lambda: None)
    found = np.array([Fraction(int(entry.p), int(entry.q)) for entry in point.x])
    slope = np.array([int(entry) for entry in cost])
    assert found @ hessian @ found / 2 + slope @ found == Fraction(int(x @ hessian @ x), 2) + int(slope @ x)
    assert all(program.slack(k, point.x) >= 0 == program.slack(k, point.x) * point.z[k] for k in range(m))


@pytest.mark.parametrize("seed", range(40))
def test_equations_are_solved_exactly_when_they_are_consistent(seed):
    random = np.random.default_rng(seed)
    matrix = random.integers(-2, 3, (9, 6)) * (random.random((9, 6)) < 0.5) @ random.integers(0, 2, (6, 8))
    targets = matrix @ random.integers(-3, 4, 8) + seed % 2 * random.integers(0, 2, 9)
    equations = list(zip(sparse(matrix), map(fmpq, targets.tolist()), strict=True))
    values = solve_near(equations, dict.fromkeys(range(8), fmpq(1, 3)))
    assert (values is None) == (np.linalg.matrix_rank(np.c_[matrix, targets]) > np.linalg.matrix_rank(matrix))
    assert values is None or all(dot(row, values) == target for row, target in equations)


def test_a_fraction_of_any_length_is_printed_with_its_denominator():
    assert (ratio_text(Fraction(-2)), len(ratio_text(Fraction(1, 10**5000)))) == ("-2/1", 5003)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.lt, operator.gt, operator.eq])
def test_unreduced_fractions_agree_with_fractions(operation):
    values = [Fraction(p, q) for p in (-3, 0, 2, 4) for q in (1, 2, 6)]
    for a, b in itertools.product(values, repeat=2):
        first, second = Unreduced(6 * a.numerator, 6 * a.denominator), unreduced(b)
        for result in (operation(first, second), operation(first, b), operation(a, second)):
            assert Fraction(result.numerator, result.denominator) == operation(a, b)
