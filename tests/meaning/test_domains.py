"""A problem's domain is the one that its text has, and is printed with it."""

import pytest

from numeric import confirm_dual, solve_problem
from proofs import InputError, UndecidedError, derive_dual, parse_problem, prove_text, to_source
from proofs.duality import programs
from proofs.duality.comparison.driver import compare
from proofs.duality.refusals import NO_PROOF
from proofs.language.parser import parse_definition, parse_statement
from proofs.meaning import goals
from proofs.meaning.domain import even_sides
from proofs.reading.conditions import implied_by
from proofs.tactics import Context
from proofs.writeup.derivations import dual_document
from proofs.writeup.printing import render


def problem(objective, *constraints, given="", variables="x in R"):
    subject = "\n".join(["subject to", *constraints]) if constraints else ""
    return parse_problem(f"given\n{given}\nvariables\n{variables}\nminimize {objective}\n{subject}")


@pytest.mark.parametrize(
    "objective",
    [
        "1/x^2 + (x + 1)^2",
        "1/(1 - x)^2 + (x - 2)^2",
        "1/(x - 1)^2 + (x - 2)^2",
        "x^-2 + (x + 1)^2",
        "3/(2*x^4) + x^2",
        "x^(-2/1) + x^2",
        "-log(1/x^2) + x^2",
        "(1/x)^2 + (x + 1)^2",
        "1/x/x + (x + 1)^2",
        "(2/x)*(1/x) + (x + 1)^2",
        "abs(2/x) + (x + 1)^2",
        "x^k + (x + 1)^2",
        "x^-k + (x + 1)^2",
    ],
)
def test_an_even_pole_whose_side_is_not_forced_asks_for_one(objective):
    with pytest.raises(UndecidedError, match="either side") as caught:
        problem(objective, "x <= 5", given="k in Z, k >= 2")
    assert "under `subject to`" in caught.value.mend


@pytest.mark.parametrize(
    ("objective", "constraints", "value"),
    [
        ("1/x^2 - x", ["x <= -1"], 1.88988157),
        ("x^-2 - x", ["x <= -1"], 1.88988157),
        ("1/(1 - x)^2 + x", ["x >= 1"], 2.88988157),
        ("1/(x - 1)^2 + x", ["x >= 1"], 2.88988157),
        ("-1/x - x", ["x <= -1/2"], 2),
        ("-1/x^3 - 3*x", ["(x + 2)^2 <= 2"], 4),
        ("1/x^2 - 3*x - log(-x)", [], 4),
        ("1/x + 1/x^2 + 3*x", [], 5),
    ],
)
def test_a_divisor_takes_the_side_that_is_forced(objective, constraints, value):
    primal = problem(objective, *constraints)
    assert solve_problem(primal, {}).value == pytest.approx(value)
    printed = parse_problem(to_source(derive_dual(primal).problem))
    assert solve_problem(printed, {}).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("objective", "ball", "value"),
    [
        ("-sum(1/x[i] for i in 1..n)", "norm(x + 2*ones(n)) <= 1", 1.6),
        ("-sum(1/x[i] for i in 1..n)", "sum((x[i] + 2)^2 for i in 1..n) <= 1", 1.6),
        ("sum(1/x[i]^2 for i in 1..n)", "norm(x + 2) <= 1", 0.64),
    ],
)
def test_a_ball_forces_the_side_of_each_entry(objective, ball, value):
    assert solve_problem(problem(objective, ball, variables="x in R^n"), {"n": 4}).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("objective", "constraints", "c"),
    [
        ("1/y + 1/x", ["x <= c", "y <= 1"], -1),
        ("1/y + 1/x", ["x <= c", "y <= 1"], 0),
        ("x + y^2", ["1/x <= 1", "x <= c"], 0.5),
        ("y^2/x - x - y", ["x <= c"], 0),
    ],
)
def test_no_status_comes_from_a_side_that_was_only_assumed(objective, constraints, c):
    primal = problem(objective, *constraints, given="c in R", variables="x in R\ny in R")
    with pytest.raises(UndecidedError, match="`x` was taken as positive") as caught:
        solve_problem(primal, {"c": c})
    assert "<= 0` under `subject to`" in caught.value.mend


def test_one_entry_that_the_data_force_is_found():
    primal = problem("sum(1/x[i] for i in 1..n)", "norm(x - c) <= 1", given="c in R^n", variables="x in R^n")
    with pytest.raises(UndecidedError, match="taken as positive"):
        solve_problem(primal, {"c": [3, 0, -2]})


def test_confirm_refuses_such_data_too():
    with pytest.raises(UndecidedError, match="taken as positive"):
        confirm_dual(derive_dual(problem("1/x", "x <= c", given="c in R")), 0, data={"c": -1})


@pytest.mark.parametrize("constraints", [["x <= c", "x >= 0"], ["x <= c", "x >= c + 1"]])
def test_a_problem_is_infeasible_where_its_side_is_stated_or_does_not_matter(constraints):
    assert solve_problem(problem("1/x", *constraints, given="c in R"), {"c": -2}).status == "infeasible"


@pytest.mark.parametrize(("objective", "domain"), [("x^k - x", "x >= 0"), ("x^p - x", "x >= 0"), ("x^-p + x", "x > 0")])
def test_a_power_whose_exponent_is_given_has_the_domain_that_its_sign_allows(objective, domain):
    dual = derive_dual(problem(objective, "x >= 0", given="k in Z, k >= 2\np > 1"))
    assert dual.to_json()["domain"] == [domain]


@pytest.mark.parametrize("objective", ["-2*sum(log(x))", "-2*sum(a .* log(x))"])
def test_a_sum_over_entries_is_not_a_weight_of_its_own_logarithms(objective):
    implied = implied_by(problem(objective, given="a in R^n, a > 0", variables="x in R^n")).to_json()
    assert (implied["domain"], implied["limits"]) == (["x[i] > 0 for i in 1..n"], [])


def test_a_negative_divisor_is_printed_as_a_positive_one():
    turned = problem("-1/x + 1/(1 - y)^2", "x <= 0", "y >= 2", variables="x in R\ny in R")
    assert to_source(turned.objective) == "1/(-x) + 1/(y - 1)^2"
    assert to_source(problem("1/x/x", "x <= 0").objective) == "1/(-x)/(-x)"


def test_a_perspective_takes_the_side_that_the_constraints_force():
    turned = problem("t*log(x/t)", "t = -1", "x = -1", variables="x in R\nt in R")
    assert to_source(turned.objective) == "t*log(-x/(-t))"


def test_one_perspective_does_not_hide_the_side_of_another():
    names = "\n".join(f"{name} in R" for name in "txsy")
    turned = problem("t*log(x/t) + s*log(y/s)", *(f"{name} = -1" for name in "txsy"), variables=names)
    assert to_source(turned.objective) == "t*log(-x/(-t)) + s*log(-y/(-s))"


@pytest.mark.parametrize("objective", ["t*log(sum(exp(X[i,i]/t) for i in 1..n))", "-t*logdet(X/t)"])
def test_a_perspective_of_several_entries_is_refused_where_its_scale_is_negative(objective):
    with pytest.raises(UndecidedError, match="make `t` negative"):
        problem(objective, "t = -1", "X << 0", variables="t in R\nX in R^(n,n), symmetric")


def test_each_part_of_a_family_takes_its_own_side():
    primal = problem(
        "sum(1/x[i]^2 for i in 1..n) + sum(1/x[i]^2 for i in n+1..2*n)",
        "x[i] >= 1 for i in 1..n",
        "x[i] <= -1 for i in n+1..2*n",
        variables="x[i] in R for i in 1..2*n",
    )
    assert implied_by(primal).to_json()["domain"] == ["x[i] > 0 for i in 1..n", "-x[i] > 0 for i in n+1..2*n"]


def test_each_use_of_a_definition_takes_its_own_side():
    text = "define f(t) := 1/t^2\nvariables\nx in R\ny in R\nminimize f(x) + f(y) + x - y\nsubject to\nx >= 0\ny <= 0"
    assert solve_problem(parse_problem(text), {}).value == pytest.approx(2 * 1.88988157)


def test_a_conjugate_is_taken_on_the_side_that_its_function_states():
    def conjugate_of(function):
        return parse_problem(f"define {function}\nvariables\ns in R\nminimize conjugate(f)(s)").objective.function

    assert to_source(conjugate_of("f(t < 0) := -1/t").body) == "1/(-t)"
    with pytest.raises(UndecidedError, match="either side"):
        conjugate_of("f(t) := 1/t^2")
    (result,) = prove_text("define f(t) := 1/t^2\nclaim conjugate(f)(0) = conjugate(f)(0)").results
    assert "either side" in result.failure.cause


def test_a_function_with_an_even_pole_has_a_side_to_state():
    assert list(map(to_source, even_sides(parse_definition("f(t) := exp(t)/t^2 + 1/(t + 1)")))) == ["t > 0"]


def test_a_dual_with_an_even_pole_states_its_side():
    dual = derive_dual(problem("-x^(2/3)", "nu: x = 8"))
    printed = parse_problem(to_source(dual.problem))
    assert solve_problem(printed, {}).value == pytest.approx(-4)
    assert compare(dual, printed).theorem is not None


@pytest.mark.parametrize("format_", ["text", "latex", "html", "markdown"])
def test_the_domains_are_printed_with_the_problem_and_with_the_dual(format_):
    printed = " ".join(render(dual_document(derive_dual(problem("-log(x) + exp(x)", "x <= 1"))), format_).split())
    posed, theorem = printed.split("Dual problem")
    assert "Its domain" in posed
    assert "Its domain" in theorem
    assert "taken as its limit" in theorem


def test_the_json_has_what_is_granted_and_each_domain_with_its_limits():
    found = derive_dual(problem("x*log(x) + y^2 + y/c", "x + y = 1", given="c in R", variables="x in R\ny in R"))
    assert found.to_json().items() >= {"granted": ["c != 0"], "domain": ["x >= 0"], "dual_domain": []}.items()
    assert found.to_json()["limits"] == ["x = 0 implies x*log(x) = 0"]
    found = derive_dual(problem("exp(x)", "u: x >= 1")).to_json()
    assert (found["dual_domain"], found["dual_limits"]) == (["u >= 0"], ["u = 0 implies u*log(u) = 0"])
    assert derive_dual(problem("1/x + x^2")).to_json()["domain"] == ["x > 0"]


@pytest.mark.parametrize(
    ("objective", "wrong"),
    [("1/x", "x >= 0"), ("1/x", "x > 1"), ("x*log(x)", "x > 0"), ("x^2", "x > 0"), ("sqrt(1 - x)", "x >= 0")],
)
def test_a_domain_that_is_larger_or_smaller_than_the_texts_is_not_proved(objective, wrong, monkeypatch):
    primal = problem(objective)
    monkeypatch.setattr(programs, "proposed_domain", lambda _: (parse_statement(wrong),))
    with pytest.raises(NO_PROOF):
        programs.prove_well_posed(primal, (primal,), Context())


def test_the_goals_of_a_dual_demand_that_its_domains_are_the_texts():
    dual = derive_dual(problem("1/x + x^2", "x <= 1"))
    printed = goals.Dualisation(dual.primal, dual.split, dual.lagrangian, (), (dual.problem,), dual.textbook)
    assert "defined" in printed.goals(programs.proposed_domain)
    with pytest.raises(NO_PROOF):
        printed.accept({**dual.theorems, "defined": None}, programs.proposed_domain)


@pytest.mark.parametrize(
    ("given", "objective"),
    [("b > 1/0", "x^2"), ("2 < b < 1", "x^2"), ("b > 0\nassume\nb < 0", "x^2"), ("b < 0", "x^2 + log(b)")],
)
def test_a_problem_that_no_data_can_meet_is_refused(given, objective):
    with pytest.raises(InputError, match=r"cannot hold|contradict|divides by 0"):
        problem(objective, given=given)


def test_a_dual_is_not_printed_if_its_text_would_be_read_on_the_other_side_of_a_pole():
    with pytest.raises(UndecidedError, match="no feasible point"):
        derive_dual(problem("-sqrt(x)", "x >= 1"))


def test_the_json_of_a_claim_has_the_stated_domain_of_a_definition():
    (result,) = prove_text("define f(t > 0) := t\nclaim f(1) = 1").results
    assert result.to_json()["definitions"][0]["parameters"] == ["t > 0"]
