"""A definite form whose weight is a multiplier gives a quotient in the dual, with a value at 0/0."""

from dataclasses import replace
from fractions import Fraction

import pytest

import numeric
from proofs import derive_dual, derive_kkt, parse_problem, to_source
from proofs.duality.comparison.driver import compare
from proofs.language.build import add, number
from proofs.meaning.domain import domain
from proofs.writeup.cvxpy.module import to_cvxpy

GIVEN = "given\nH in R^(n,n), positive definite\ng in R^n\nc in R^n\ndelta > 0\nvariables\n"
DATA = {"H": [[2, 1], [1, 3]], "g": [1, -2], "c": [0.5, 0.25], "delta": 2}
TEXTBOOK = {
    "an ellipsoid": (
        "minimize g'x\nsubject to\nx'H*x <= 1",
        "a >= 0\nmaximize -a - g'inv(H)*g/(4*a)",
    ),
    "a step in a trust region": (
        "maximize g'(x - c)\nsubject to\n1/2*(x - c)'H*(x - c) <= delta",
        "a >= 0\nminimize g'inv(H)*g/(2*a) + a*delta",
    ),
    "a step under a linear constraint too": (
        "maximize g'x\nsubject to\n1/2*x'H*x <= delta\nc'x <= 0",
        "a >= 0\nb >= 0\nminimize (g - b*c)'inv(H)*(g - b*c)/(2*a) + a*delta",
    ),
    "the inverse's ellipsoid": (
        "minimize g'x\nsubject to\n(x - c)'inv(H)*(x - c) <= delta",
        "a >= 0\nmaximize g'c - a*delta - g'H*g/(4*a)",
    ),
    "the same form in the objective": (
        "minimize g'x + x'H*x/2\nsubject to\nx'H*x <= 1",
        "a >= 0\nmaximize -a - g'inv(H)*g/(4*a + 2)",
    ),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_dual_is_the_textbooks_and_has_the_primals_value_in_cvxpy(name):
    primal, claimed = parse_problem(f"{GIVEN}x in R^n\n{TEXTBOOK[name][0]}"), parse_problem(GIVEN + TEXTBOOK[name][1])
    kkt = derive_kkt(primal)
    assert "x" not in {each.name for each in kkt.dual.problem.variables}
    assert numeric.check_dual(primal, claimed).verdict == "proved"
    assert numeric.confirm_dual(kkt, trials=4).verdict == "confirmed"
    module = {}
    exec(to_cvxpy(kkt.dual.problem, dual_of=primal), module)
    value = module["problem"](DATA).solve(solver="CLARABEL")
    assert value == pytest.approx(numeric.solve_problem(primal, DATA).value, abs=1e-5)


@pytest.mark.parametrize(("equation", "is_right"), [("2*a*H*x + g", True), ("a*H*x + g", False)])
def test_dorns_form_of_it_is_checked_too(equation, is_right):
    primal = parse_problem(f"{GIVEN}x in R^n\n{TEXTBOOK['an ellipsoid'][0]}")
    claimed = parse_problem(f"{GIVEN}a >= 0\nx in R^n\nmaximize -a - a*x'H*x\nsubject to\n{equation} = 0")
    assert (compare(derive_dual(primal), claimed).theorem is not None) == is_right


def test_with_no_slope_the_dual_reaches_its_value_at_a_multiplier_of_0():
    dual = derive_dual(parse_problem(f"{GIVEN}x in R^n\n{TEXTBOOK['an ellipsoid'][0]}")).problem
    found = numeric.solve_problem(dual, DATA | {"g": [0, 0]})
    assert (found.status, found.value) == ("optimal", pytest.approx(0, abs=1e-8))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("positive definite", ["t >= 0", "t > 0 or x = 0"]),
        ("positive semidefinite", ["t > 0"]),
        ("symmetric", ["t > 0"]),
    ],
)
def test_only_a_definite_form_has_a_value_over_0(kind, expected):
    problem = parse_problem(f"given\nQ in R^(n,n), {kind}\nvariables\nx in R^n\nt in R\nminimize x'Q*x/t + t")
    assert list(map(to_source, domain(problem))) == expected


@pytest.mark.parametrize(
    ("form", "expected"), [("x'A'Q*A*x", ["t > 0"]), ("x'Q[1,2]*x", ["t >= 0", "t > 0 or x'x = 0"])]
)
def test_a_part_of_a_form_or_of_its_matrix_is_not_taken_for_a_definite_form(form, expected):
    given = "given\nQ in R^(2,2), positive definite\nA in R^(2,2)"
    problem = parse_problem(f"{given}\nvariables\nx in R^2\nt in R\nminimize {form}/t + t")
    assert list(map(to_source, domain(problem))) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"{GIVEN}x in R^n\nminimize norm(x - c)\nsubject to\nx'H*x <= delta",
        GIVEN.replace("given", "given\nw >= 0") + "x in R^n\nminimize g'x\nsubject to\nw*x'H*x <= delta\nnorm(x) <= 2",
        GIVEN.replace("definite", "semidefinite") + "x in R^n\nminimize g'x\nsubject to\nx'H*x <= delta\n-1 <= x <= 1",
    ],
    ids=["beside a norm", "with a weight that may be 0", "semidefinite"],
)
def test_other_problems_over_an_ellipsoid_have_a_dual_that_is_confirmed(text):
    assert numeric.confirm_dual(derive_kkt(parse_problem(text)), trials=12).verdict == "confirmed"


@pytest.mark.parametrize("term", ["x'H*x/2/t", "x'H*x*delta/t", "x'H*x*(1/t)", "x'inv(H)*x/(2*t)"])
def test_a_multiple_of_a_definite_form_is_least_at_0_over_0(term):
    found = numeric.solve_problem(parse_problem(f"{GIVEN}x in R^n\nt in R\nminimize {term} + t"), DATA)
    assert (found.status, found.value) == ("optimal", pytest.approx(0, abs=1e-8))


@pytest.mark.parametrize("shift", [Fraction(-1, 1000), Fraction(1, 10_000)])
def test_a_wrong_dual_in_dorns_form_is_refuted_though_the_point_is_rough(shift):
    given = GIVEN.replace("definite", "semidefinite").replace("c in R^n\n", "")
    kkt = derive_kkt(parse_problem(f"{given}x in R^n\nminimize g'x\nsubject to\nx'H*x <= delta\n-1 <= x <= 1"))
    wrong = replace(kkt.dual.problem, objective=add(kkt.dual.problem.objective, number(shift)))
    assert numeric.confirm_dual(replace(kkt, dual=replace(kkt.dual, problem=wrong)), trials=12).verdict == "refuted"
