import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize, minimize_scalar

from numeric import check_dual, confirm_dual, solve_problem
from proofs import UndecidedError, derive_dual, load_problem, parse_problem, to_source

CASES = sorted((Path(__file__).parent / "smooth").iterdir())
DATA = "given\n x[i] in R^d for i in 1..n\n y[i] in R for i in 1..n\n"
QUEUE = """
given
  a[i] > 0 for i in 1..n
  b > 0
variables
  x[i] in R for i in 1..n
minimize sum(x[i]/(a[i] - x[i]) for i in 1..n)
subject to
  nu: sum(x[i] for i in 1..n) = b
  mu[i]: x[i] >= 0 for i in 1..n
"""


def of_one(objective, declaration="x in R", before="", after=""):
    return solve_problem(parse_problem(f"{before}\nvariables\n {declaration}\nminimize {objective}\n{after}"), {})


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_primal_and_the_printed_dual_have_the_reference_values(case):
    primal = load_problem(case / "primal.opt")
    dual = derive_dual(primal)
    for instance in json.loads((case / "instances.json").read_text())[:1]:
        for problem in (primal, parse_problem(to_source(dual.problem))):
            assert solve_problem(problem, instance["data"]).value == pytest.approx(instance["value"], rel=2e-6)
    assert confirm_dual(dual, trials=1).verdict == "confirmed"


def test_the_point_and_the_multipliers_of_a_queue_are_those_of_its_closed_form():
    a, nu = np.random.default_rng(0).uniform(0.5, 3, 300), 1.3
    x = np.maximum(0, a - np.sqrt(a / nu))
    found = solve_problem(parse_problem(QUEUE), {"a": a, "b": x.sum()})
    assert found.variables["x"] == pytest.approx(x, abs=1e-6)
    assert found.multipliers["nu"] == pytest.approx(-nu, rel=1e-7)
    assert found.multipliers["mu"] == pytest.approx(np.maximum(0, 1 / a - nu), abs=1e-6)


def test_a_loss_in_pieces_and_its_conjugate_give_one_value_on_hundreds_of_rows():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(200, 3)), 3 * random.standard_t(2, 200)
    primal = DATA + "variables\n w in R^d\nminimize sum(huber(y[i] - w'x[i], 1) for i in 1..n) + norm(w)^2/2"
    dual = DATA + "variables\n u[i] in R for i in 1..n\nmaximize -norm(sum(u[i]*x[i] for i in 1..n))^2/2 + "
    dual += "sum(u[i]*y[i] - conjugate(huber)(u[i], 1) for i in 1..n)"

    def cost(w):
        r = abs(y - x @ w)
        return np.where(r <= 1, r**2 / 2, r - 1 / 2).sum() + w @ w / 2

    for text in (primal, dual):
        found = solve_problem(parse_problem(text), {"x": x, "y": y})
        assert found.value == pytest.approx(minimize(cost, np.zeros(3)).fun, rel=1e-7)


@pytest.mark.parametrize(
    ("objective", "before", "cost"),
    [
        ("x*exp(x) - 9*x + abs(x - 1)", "", lambda x: x * np.exp(x) - 9 * x + abs(x - 1)),
        ("-x*(12 - x^2)", "", lambda x: -x * (12 - x**2)),
        ("if(x <= 1, -2*x, x^2 - 3)", "", lambda x: min(-2 * x, 0) if x <= 1 else x**2 - 3),
        ("huber(abs(x - 3) + abs(x), 2) - x", "", lambda x: 2 * (abs(x - 3) + x) - 2 - x),
        ("conjugate(f)(x) - 2*x", "define f(t) := exp(t)", lambda x: x * np.log(x) - 3 * x),
        ("conjugate(f)(1, x) + 3*x", "define f(t, w) := w*t^2", lambda x: 1 / (4 * x) + 3 * x),
    ],
)
def test_a_function_of_one_number_has_the_minimum_that_a_search_finds(objective, before, cost):
    least = minimize_scalar(cost, bounds=(1e-9, 20), options={"xatol": 1e-12}).fun
    assert of_one(objective, "x >= 0", before).value == pytest.approx(least, rel=1e-6)


def test_a_steep_cost_is_followed_far_from_the_start():
    assert of_one("x*exp(x)", "x >= 0", after="subject to\n x >= 25").value == pytest.approx(25 * np.exp(25), rel=1e-7)


def test_a_load_past_all_capacities_is_infeasible():
    assert solve_problem(parse_problem(QUEUE), {"a": [1, 2], "b": 4}).status == "infeasible"


@pytest.mark.parametrize(
    ("objective", "declaration", "before", "cause"),
    [
        ("x*exp(x)", "x in R", "", "not convex"),
        ("conjugate(f)(x)", "x in R", "define f(t) := t^4 - t^2", "not convex"),
        ("-huber(x, 1)", "-1 <= x <= 2", "", "wrong way"),
        ("huber(x^2 - 1, 1)", "x in R", "", "convex"),
        ("x*exp(-x)", "x >= 2", "", "no optimal point"),
        ("-x/(1 + x)", "x >= 0", "", "no optimal point"),
        ("huber(x, 1) - 2*x", "x in R", "", "may be unbounded"),
    ],
)
def test_no_optimum_is_claimed_without_convexity_or_without_a_minimiser(objective, declaration, before, cause):
    with pytest.raises(UndecidedError, match=cause):
        of_one(objective, declaration, before)


def test_a_difference_that_exact_bounds_cannot_verify_is_reported_and_not_counted_as_agreement():
    cost = "define f(t >= 0) := t*exp(t)\nvariables\n"
    primal = parse_problem(cost + " x in R\nminimize f(x)\nsubject to\n nu: x = 1")
    found = check_dual(primal, parse_problem(cost + " nu in R\nmaximize 1 - nu - conjugate(f)(-nu)"))
    assert (found.verdict, found.agreed, found.differed > 0) == ("undecided", 0, True)


def test_a_piece_with_a_pole_is_not_read_under_a_condition_on_the_variables():
    loss = "define V(u) := if(u <= 1/2, 1 - u, 1/(4*u))"
    text = f"given\nc > 0\n{loss}\nvariables\nx in R\nminimize V(c*x) + x/4"
    assert solve_problem(parse_problem(text), {"c": 1}).value == pytest.approx(1 / 2)


def test_a_logarithm_to_the_base_two_is_concave():
    problem = parse_problem("variables\nx in R\nmaximize log(1 + x)/log(2)\nsubject to\nx <= 3")
    assert solve_problem(derive_dual(problem).problem, {}).value == pytest.approx(2)
