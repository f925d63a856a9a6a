"""A status is a checked claim, in any units and at the edge of feasibility."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from scaled_problems import cases, outcome
from solver_cases import dual_of, primal_of

from numeric.check import check, comparison, refutation, search
from numeric.confirm import confirm
from numeric.conic import attempts
from numeric.conic.interior import Attempt
from numeric.solution_summary import solution_blocks
from numeric.solve import solve
from proofs.duality.kkt import derive_kkt
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.meaning.domain import domain
from proofs.reading.reader import parse_problem
from proofs.writeup.document import Document
from proofs.writeup.printing import render

LOGISTIC = """given
x[i] in R^d for i in 1..n
y[i] in {-1, 1} for i in 1..n
variables
w in R^d
b in R
minimize sum(log(1 + exp(-y[i]*(w'x[i] + b))) for i in 1..n)"""


def problem(text):
    """From `objective; constraint; ...` in the real unknowns x, y and t."""
    objective, *constraints = text.split(";")
    names = [f"{name} in R" for name in sorted(set(re.findall(r"\b[xyt]\b", text)))]
    return parse_problem("\n".join(["variables", *names, objective, *["subject to"][: len(constraints)], *constraints]))


def printed(solution):
    return " ".join(render(Document(None, solution_blocks(solution)), "text").split())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("minimize exp(x); x >= 24", math.exp(24)),
        ("minimize (x - 1000)^4 + (x + 1000)^4", 2e12),
        ("minimize x; log(x) >= 30", math.exp(30)),
        ("minimize x*log(x) - 30*x", -math.exp(29)),
        ("minimize exp(x); x >= -27", math.exp(-27)),
        ("minimize 1/x + 1e-30*x", 2e-15),
        ("maximize x; x^2 <= 1e30", 1e15),
        ("maximize x; x^2 <= 1e-24", 1e-12),
        ("minimize x + 1e-9*y; x >= 1; -1e12 <= y <= 0", -999),
        ("minimize max(exp(x), 0.5)", 0.5),
        ("minimize sqrt(2)*x + log(3)*y; sqrt(3)*x + y >= exp(1); x >= 0; y >= 0", math.e * math.sqrt(2 / 3)),
    ],
)
def test_a_badly_scaled_problem_gets_its_optimum(text, value):
    solution = solve(problem(text), {})
    assert (solution.status, solution.value) == ("optimal", pytest.approx(value, rel=1e-6, abs=0))


def test_nearly_dependent_equations_are_not_called_infeasible():
    data = {"A": [[1, 1], [1, 1.000001]], "b": [0, 1]}
    assert solve(primal_of("least_norm"), data).value == pytest.approx(2e12)
    given = confirm(derive_kkt(primal_of("least_norm")), 0, data=data).given
    assert (given.outcome, given.dual.value) == ("finite", pytest.approx(2e12))


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("minimize x + 1e-9*y; x >= 1; y <= 0", "unbounded"),
        ("minimize x + 1.000000000001*y; x + y >= 1; y <= 0", "unbounded"),
        ("maximize 1e-12*log(x) - y^2", "unbounded"),
        ("maximize x^(1/3)", "unbounded"),
        ("minimize y; exp(x) <= 0; y >= 0", "infeasible"),
        ("minimize x; x >= 1e-12; x <= 0", "infeasible"),
        ("minimize x; x >= 1e15 + 1; x <= 1e15", "infeasible"),
        ("minimize x; exp(x) <= 1e-20; x >= -40", "infeasible"),
        ("minimize x; sqrt(x^2 + 1) <= x", "infeasible"),
        ("minimize x; log(1 + exp(x)) <= 0", "infeasible"),
        ("minimize x; x^2 <= -1e-14", "infeasible"),
    ],
)
def test_a_problem_that_only_just_has_no_optimum_is_not_called_optimal(text, status):
    assert solve(problem(text), {}).status == status


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("minimize 1/x", 0),
        ("minimize exp(x)", 0),
        ("maximize 3 - x^-2; x >= 1", 3),
        ("minimize exp(-x) + (y - 2)^2 + 1000", 1000),
        ("minimize y^2; y >= exp(x)", 0),
        ("minimize sqrt(x^2 + 1) - x", 0),
        ("minimize x^2/y; x >= 1", 0),
        ("minimize 1/x; sqrt(x^2 + t^2) <= y", 0),
        ("minimize log(exp(x) + exp(y)); x >= 3", 3),
    ],
)
def test_a_value_that_is_only_approached_is_unattained(text, value):
    solution = solve(problem(text), {})
    assert (solution.status, solution.to_json()["value"]) == ("unattained", pytest.approx(value, abs=1e-8))
    assert solution.variables == {}
    assert "none reaches it" in printed(solution)


@pytest.mark.parametrize("text", ["minimize (y - 1e-12)^2; y >= exp(x)", "minimize y; exp(x) <= y; y >= 1"])
def test_a_free_direction_that_gains_nothing_leaves_the_optimum_attained(text):
    assert solve(problem(text), {}).status == "optimal"


@pytest.mark.parametrize(
    ("x", "status", "value"),
    [
        ([0, 1, 2, 3], "unattained", 0),
        ([0, 1, 1, 3], "unattained", math.log(4)),
        ([0, 1, 0, 1], "optimal", math.log(16)),
    ],
)
def test_logistic_regression_has_a_minimiser_only_where_the_classes_overlap(x, status, value):
    data = {"x": [[each] for each in x], "y": [-1, -1, 1, 1]}
    solution = solve(parse_problem(LOGISTIC), data)
    assert (solution.status, solution.value) == (status, pytest.approx(value, abs=1e-8))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("minimize 2*t; u: (t - 1)^2 <= 0", 2),
        ("minimize 2*t; 3*t^2 - 6*t + 3 <= 0", 2),
        ("minimize y; (x - 1)^2 + y^2 <= 1; (x + 1)^2 + y^2 <= 1", 0),
        ("minimize y; sqrt(x^2 + y^2) <= 5; 3*x + 4*y >= 25", 4),
        ("maximize sqrt(x); x <= 0", 0),
        ("minimize x*log(x); x <= 0", 0),
    ],
)
def test_an_optimum_without_a_multiplier_says_so(text, value):
    solution = solve(problem(text), {})
    assert (solution.status, solution.value, solution.multipliers) == ("optimal", pytest.approx(value), {})
    assert solution.to_json()["multipliers_exist"] is False
    assert "No multiplier exists" in printed(solution)


def test_the_multiplier_of_a_cone_at_its_apex_is_large_enough():
    text = "variables\nx in R^2\nminimize (x[1] - 3)^2 + (x[2] - 4)^2\nsubject to\nv: norm(x) <= 0"
    assert solve(parse_problem(text), {}).multipliers["v"] >= 10 - 1e-6


def test_the_multiplier_balances_the_slope_in_a_variable_that_is_0():
    given = "given\nQ in R^(n,n), positive semidefinite\nvariables\nt in R\ns in R\nx in R^n\n"
    limits = "v: x'Q*x + 3*t <= 0\nnorm(x) <= 0.92\n0.92*t^2 + sum(x) <= 0"
    primal = parse_problem(f"{given}minimize 0.92*(t - 3)^2 + 3*t\nsubject to\n{limits}")
    assert solve(primal, {"Q": [[2, 1, 0], [1, 3, 0], [0, 0, 5]]}).multipliers["v"] == pytest.approx(0.84, rel=1e-4)


@pytest.mark.parametrize(
    ("objective", "limits", "least"),
    [
        ("c*(t + 2)^2 + huber(t, c) + c*norm(x - b)^2", "sum(x) - sqrt(s) <= 0\nv: huber(t, c) <= 0", 1e5),
        ("x'x - x[1]", "abs(s)^3 <= 0\nv: norm(x) + abs(t) - s <= 0\ns + x[2] <= 0", 1e3),
    ],
)
def test_no_modest_multiplier_is_shown_where_only_huge_ones_come_near(objective, limits, least):
    head = "given\nc > 0\nb in R^3\nvariables\nt in R\ns in R\nx in R^3"
    primal = parse_problem(f"{head}\nminimize {objective}\nsubject to\n{limits}")
    assert solve(primal, {"c": 0.92, "b": [2, 1, 2]}).multipliers.get("v", math.inf) > least


def test_multipliers_that_do_not_balance_are_not_shown(monkeypatch):
    monkeypatch.setattr("numeric.conic.model.is_balanced", lambda *_: False)
    solution = solve(problem("minimize exp(t) + t^2; v: t >= 1"), {})
    assert (solution.value, solution.multipliers) == (pytest.approx(math.e + 1), {})
    assert "No multipliers are shown" in printed(solution)


@pytest.mark.parametrize("weight", ["1", "0.92", "7"])
def test_multipliers_can_exist_where_slaters_condition_fails(weight):
    assert solve(problem(f"minimize y; {weight}*(t - 1)^2 <= 0; v: y >= 3"), {}).multipliers["v"] == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [
        "minimize x; sqrt(2)*x >= 2; x <= 1.414213562373",
        "minimize x^2 + 2.00000000001*x*y + y^2",
        "minimize x/(1 - x) - 4*x + exp(-y) + 1000",
    ],
)
def test_what_floats_cannot_tell_is_never_called_optimal(text):
    try:
        status = solve(problem(text), {}).status
    except UndecidedError:
        status = "undecided"
    assert status != "optimal"


@pytest.mark.parametrize("claim", ["infeasible", "unbounded"])
def test_a_solver_that_makes_a_false_claim_is_not_believed(monkeypatch, claim):
    def liar(program, *_):
        ones = np.ones(len(program.cost))
        return Attempt(claim, -ones, np.ones(len(program.offset)), ones)

    monkeypatch.setattr(attempts, "attempt", liar)
    with pytest.raises(UndecidedError):
        solve(problem("minimize exp(x); x >= 2"), {})


@pytest.mark.parametrize(("constraint", "status"), [("y <= 0", "unbounded"), ("1e-12 <= y <= 0", "infeasible")])
def test_one_small_term_among_thousands_still_decides_the_status(constraint, status):
    text = f"given\na in R^n\nvariables\nx in R^n\ny in R\nminimize sum(x) + 1e-9*y\nsubject to\nx >= a\n{constraint}"
    assert solve(parse_problem(text), {"a": np.random.default_rng(0).normal(size=1600)}).status == status


def test_marginals_that_agree_only_up_to_rounding_leave_a_transport_plan():
    random = np.random.default_rng(0)
    a, b = random.uniform(size=3), random.uniform(size=4)
    data = {"c": random.uniform(size=(3, 4)), "a": a / a.sum(), "b": b / b.sum(), "epsilon": 0.02}
    value = solve(primal_of("entropic_transport"), data).value
    assert value == pytest.approx(solve(dual_of("entropic_transport"), data).value)


def test_a_small_entry_that_matters_is_printed_beside_a_large_one():
    text = "variables\nx in R^2\nminimize (x[1] - 1e10)^2 + (x[2] - 5)^2"
    assert printed(solve(parse_problem(text), {})).endswith(", 5)")


@pytest.mark.parametrize("exponent", [-12, 15])
def test_problems_with_known_answers_get_no_wrong_one_in_any_units(exponent):
    outcomes = {name: outcome(case) for name, case in cases(7, exponent)}
    assert {name: found for name, found in outcomes.items() if found.startswith("wrong")} == {}
    assert list(outcomes.values()).count("undecided") <= 1


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("minimize exp(x); x >= 24", ("optimal", "optimal")),
        ("minimize 1/x", ("unattained", "optimal")),
        ("minimize y; exp(x) <= 0; y >= 0", ("infeasible", "optimal")),
    ],
)
def test_confirm_reports_the_checked_statuses_and_allows_a_gap_without_slaters_condition(text, sides):
    (trial,) = confirm(derive_kkt(problem(text)), 1).trials
    assert (trial.primal.status, trial.dual.status) == sides
    assert trial.outcome == ("paired" if "infeasible" in sides else "finite")


def test_confirm_draws_data_with_a_minimiser_on_an_open_domain():
    text = "given\nA in R^(m,n)\nb in R^m\nvariables\nr in R^n\n"
    text += "minimize sum(1/r[k] for k in 1..n)\nsubject to\nA*r <= b"
    confirmation = confirm(derive_kkt(parse_problem(text)))
    assert confirmation.verdict == "confirmed"
    assert sum(trial.kkt_residual is not None for trial in confirmation.trials) >= 12


def test_a_refutation_comes_with_bounds_that_do_not_overlap():
    example = check(primal_of("entropic_transport"), dual_of("entropic_transport", "wrong_exponent")).counterexample
    true, claimed = example.bounds
    assert true[1] < claimed[0] or claimed[1] < true[0]
    assert true[0] - 1e-8 <= example.primal.value <= true[1] + 1e-8


def test_a_solver_that_errs_on_a_right_dual_refutes_nothing(monkeypatch):
    def spoiled(solver):
        def wrong(model, data, **options):
            found = solver(model, data, **options)
            return replace(found, value=found.value + 1) if found and model.sign < 0 else found

        return wrong

    for name in ("guessed", "solved"):
        monkeypatch.setattr(comparison, name, spoiled(getattr(comparison, name)))
    monkeypatch.setattr(search, "ROUNDS", 8)
    assert refutation.seek_refutation(primal_of("lasso"), None, dual_of("lasso")).counterexample is None


@pytest.mark.parametrize(("term", "least"), [("x*log(x)", -1), ("3*x*log(x)", -3), ("x*log(x/2)", -2)])
def test_an_entropy_with_nothing_beside_it_has_its_minimum(term, least):
    found = solve(parse_problem(f"variables x in R\nminimize {term}"), {})
    assert (found.status, found.value) == ("optimal", pytest.approx(least / math.e))


@pytest.mark.parametrize("term", ["(x^2 + y^2)/t", "(x^2 + y^2)*(1/t)", "(x^2 + y^2)/sqrt(t)", "(abs(x)^2 + y^2)/t"])
def test_a_point_at_a_pole_is_never_optimal(term):
    text = f"variables\nx in R\ny in R\nt in R\nminimize {term} + t + y^2 + (x - {{}})^2\nsubject to t >= 0"
    with pytest.raises(UndecidedError, match="could not be settled"):
        solve(parse_problem(text.format(0)), {})
    away = solve(parse_problem(text.format(5)), {})
    assert (away.status, away.variables["t"] > 1) == ("optimal", True)


@pytest.mark.parametrize("term", ["a[i]^2/t[i]", "a[i]^2*(1/t[i] + 1/(2*t[i]))/1.5", "a[i]*a[i]/(4*t[i])*4"])
def test_a_square_that_the_data_make_0_lets_its_divisor_be_0(term):
    text = f"given a in R^n\nvariables t in R^n\nminimize sum({term} + t[i] for i in 1..n)\nsubject to t >= 0"
    found = solve(parse_problem(text), {"a": [0, 3]})
    assert (found.status, found.value) == ("optimal", pytest.approx(6))
    assert found.variables["t"] == pytest.approx([0, 3], abs=1e-4)
    assert solve(parse_problem(f"{text}\nt[1] = 0"), {"a": [0, 3]}).status == "optimal"


def test_a_quotient_that_stands_under_two_squares_keeps_the_one_that_is_not_0():
    text = "given\na in R\nb in R\nvariables t in R\nminimize a^2*(1/t) + b^2*(1/t) + t"
    assert [solve(parse_problem(text), {"a": a, "b": 2 - a}).value for a in (0, 2)] == pytest.approx([4, 4])


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("variables\nx in R\ny in R\nt in R\nminimize (x^2 + 1*x^2)/t + y\nsubject to t = 0", {}),
        ("given a in R\nvariables\nx in R\nt in R\nminimize a^2*(x^2 + 1)/t + t\nsubject to\nx >= 1\nt = 0", {"a": 0}),
        ("given a in R\nvariables\nx in R\nt in R\nminimize a^2*(x^2 + 1)/t + t\nsubject to x >= 1", {"a": 0}),
    ],
)
def test_no_status_rests_on_a_divisor_of_0_that_the_cones_and_the_domain_disagree_on(text, data):
    with pytest.raises(UndecidedError, match="points with `t = 0`"):
        solve(parse_problem(text), data)


def test_a_large_variable_elsewhere_casts_no_doubt_on_a_divisor():
    found = solve(problem("minimize (x^2 + 2*x^2)/t + 3*t + (y - 100000)^2; x >= 1"), {})
    assert (found.status, found.value) == ("optimal", pytest.approx(6, abs=1e-4))


def test_a_square_too_small_to_hold_is_not_taken_for_0():
    text = "given a in R\nvariables t in R\nminimize a^2/t + t\nsubject to t = 0"
    assert solve(parse_problem(text), {"a": 1e-200}).status == "infeasible"


@pytest.mark.parametrize("first", ["exp(y[i])", "1"])
def test_a_sum_of_no_exponentials_beside_another_term_leaves_the_optimum_attained(first):
    head = "given a in R^n\nvariables y in R^n\nminimize norm(y - a)^2 + "
    found = solve(
        parse_problem(f"{head}sum(log({first} + sum(exp(y[j]) for j in i+1..n)) for i in 1..n)"), {"a": [1, 2]}
    )
    by_hand = f"log({first} + exp(y[2]))".replace("[i]", "[1]") + " + y[2]" * (first != "1")
    assert found.status == "optimal"
    assert found.value == pytest.approx(solve(parse_problem(head.replace("R^n", "R^2") + by_hand), {"a": [1, 2]}).value)


@pytest.mark.parametrize(
    "objective",
    ["y'Q*y*(1/t) + t\nsubject to y[2] = 0.05", "t*log(sum(exp(y[i]/(2*t)) for i in 1..2)) + 5*t\nsubject to y = 1"],
)
def test_an_edge_that_only_the_cone_has_is_never_optimal(objective):
    text = f"given Q in R^(2,2), positive semidefinite\nvariables\ny in R^2\nt in R\nminimize {objective}"
    with pytest.raises(UndecidedError, match="could not be settled"):
        solve(parse_problem(text), {"Q": [[1, 0], [0, 0]]})


def test_the_scale_of_a_negative_power_is_not_negative():
    found = solve(problem("minimize t*(x/t)^-1 + (x - 2)^2 + (t + 1)^2"), {})
    assert (found.status, found.value) == ("optimal", pytest.approx(1, abs=1e-6))


@pytest.mark.parametrize("term", ["a^2*x^2/t", "x*a^2*x/t", "a*a*(x^2*(1/t))"])
def test_a_given_square_beside_one_that_varies_leaves_it_its_edge(term):
    both = parse_problem(f"given a > 0\nvariables\nx in R\nt in R\nminimize {term} + t")
    assert "t > 0 or x = 0" in map(to_source, domain(both))
    assert solve(both, {"a": 2}).status == "optimal"


@pytest.mark.parametrize("term", ["x*(1/t)*2", "2*(x*(1/t))*3", "x*2/t"])
def test_a_factor_that_stands_once_is_no_square(term):
    assert list(map(to_source, domain(problem(f"minimize {term}")))) == ["t > 0"]


def test_numbers_too_far_apart_to_check_give_no_status():
    with pytest.raises(UndecidedError, match="too far apart"):
        solve(parse_problem("given a in R\nvariables t in R\nminimize t\nsubject to\na^2/t <= 1\nt = 0"), {"a": 1e-200})
