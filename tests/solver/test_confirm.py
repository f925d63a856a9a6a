"""Numbers confirm what is derived, and refute it once it is spoiled."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from solver_cases import CASES, dual_of, primal_of

from numeric.binding import load_data
from numeric.confirm import confirm, confirmation_blocks, trials
from numeric.confirm.conditions import Conditions
from numeric.confirm.trials import Pair, run_trials
from numeric.solve import solve
from proofs.duality.kkt import derive_kkt
from proofs.language import build
from proofs.language.errors import InputError, UndecidedError
from proofs.language.parser import parse_constraint, parse_statement
from proofs.language.source import to_source
from proofs.reading.reader import parse_problem
from proofs.writeup.document import Document
from proofs.writeup.printing import render


def kkt_of(name):
    return derive_kkt(primal_of(name))


def text_of(confirmation):
    return " ".join(render(Document(None, confirmation_blocks(confirmation)), "text").split())


@pytest.mark.parametrize("name", CASES)
def test_each_derived_dual_and_its_conditions_are_confirmed(name):
    confirmation = confirm(kkt_of(name), 20)
    assert confirmation.verdict == "confirmed"
    assert confirmation.finite_trials >= 10
    assert confirmation.worst_gap < 1e-7


def mutants(dual):
    """Each term negated, each term doubled, and each constraint dropped."""
    terms = build.terms_of(dual.objective)
    for place, term in enumerate(terms):
        for spoiled in (build.negate(term), build.multiply(build.number(2), term)):
            yield replace(dual, objective=build.add(*terms[:place], spoiled, *terms[place + 1 :]))
    for dropped in dual.constraints:
        yield replace(dual, constraints=tuple(each for each in dual.constraints if each is not dropped))


def is_refuted(primal, dual, conditions):
    """A sign that only mirrors the variables keeps the value, and shows in the KKT conditions."""
    try:
        pair = Pair(primal, dual, conditions)
        return any(trial.outcome == "refuted" for _, trial in trials.random_trials(pair, 40, 0))
    except UndecidedError as error:
        return "convex" in error.cause


@pytest.mark.parametrize("name", CASES)
def test_a_derived_dual_with_a_flipped_sign_a_wrong_factor_or_a_lost_constraint_is_refuted(name):
    kkt = kkt_of(name)
    conditions = Conditions(kkt.dual, kkt.conditions)
    survivors = [each for each in mutants(kkt.dual.problem) if not is_refuted(kkt.dual.primal, each, conditions)]
    # The logarithms in this dual keep its variables within their bounds, so it loses nothing with that line.
    assert len(survivors) == (name == "logistic_ridge"), list(map(to_source, survivors))


@pytest.mark.parametrize(
    "condition",
    [
        "alpha[i]*xi[i] = 0 for i in 1..n",
        "lambda*beta = sum(alpha[i]*y[i]*x[i] for i in 1..n)",
        "mu[i] = alpha[i] for i in 1..n",
        "alpha[i] > 0 implies y[i]*(beta'x[i] + beta0) = 1 for i in 1..n",
        "exists i in 1..n: xi[i] <= 0",
    ],
)
def test_a_false_kkt_condition_is_refuted_and_shown(condition):
    kkt = kkt_of("svm_soft")
    false = replace(kkt.conditions[0], statement=parse_statement(condition))
    confirmation = confirm(replace(kkt, conditions=(*kkt.conditions, false)), 12)
    assert confirmation.verdict == "refuted"
    assert "fails at the solutions" in text_of(confirmation)


LIKELIHOOD = parse_problem(
    "given\nl in R^n\nq[i] > 0 for i in 1..n\nr > 0\nassume\nsum(q) = 1\nvariables\np in R^n\nmaximize l'p\n"
    "subject to\nalpha: sum(q[i]*log(q[i]/p[i]) for i in 1..n) <= r\nnu: sum(p) = 1"
)
VANISHING = {"l": [1, 0], "q": [0.99, 0.01], "r": 0.3}
"""At the optimum, alpha and p[2] are about 1e-15."""


def test_a_quotient_of_noise_neither_refutes_nor_passes():
    confirmation = confirm(derive_kkt(LIKELIHOOD), 0, data=VANISHING)
    assert (confirmation.verdict, confirmation.tested_conditions) == ("confirmed", False)
    assert "leaves its value open" in text_of(confirmation)


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ("sum(q[i]*log(q[i]/p[i]) for i in 1..n) = r", "finite"),
        ("nu*p[i] - l[i]*p[i] = q[i]*alpha + 1/10 for i in 1..n", "refuted"),
        ("l[i] + nu = q[i]*alpha/p[i] for i in 1..n", "refuted"),
        ("log(p[i]) = 1 for i in 1..n", "refuted"),
        ("log(-abs(p[i])/10^9) = -2000 for i in 2..n", "finite"),
    ],
)
def test_noise_in_one_entry_does_not_excuse_another(condition, outcome):
    kkt = derive_kkt(LIKELIHOOD)
    only = replace(kkt.conditions[0], statement=parse_statement(condition))
    trial = confirm(replace(kkt, conditions=(only,), conclusions=()), 0, data=VANISHING).given
    assert (trial.outcome, trial.undetermined) == (outcome, only.statement if outcome == "finite" else None)


def test_a_false_case_of_a_boxed_multiplier_is_refuted():
    kkt = kkt_of("svm_soft")
    statement = parse_statement("alpha[i] = 0 implies y[i]*(beta'x[i] + beta0) <= 1 for i in 1..n")
    false = replace(kkt.conditions[0], statement=statement, kind="cases")
    assert confirm(replace(kkt, conditions=(false,)), 6).verdict == "refuted"


def test_a_multiplier_is_not_cleared_for_room_that_is_noise():
    solution = solve(LIKELIHOOD, VANISHING)
    assert 0 < solution.multipliers["alpha"] < solution.doubts["alpha"]


def test_a_false_recovery_formula_is_refuted():
    wrong = parse_constraint("beta = X'alpha")
    assert confirm(replace(kkt_of("ridge").dual, recovery=(wrong,)), 4).verdict == "refuted"


def test_the_data_of_a_refutation_show_it_again():
    primal, wrong = primal_of("svm_soft"), dual_of("svm_soft", "wrong_lost_n")
    data = json.loads(json.dumps(run_trials(Pair(primal, wrong), 3, 0).to_json()))["counterexample"]["data"]
    assert solve(wrong, data).value != pytest.approx(solve(primal, data).value, rel=1e-5)


def test_the_table_for_real_data_shows_equal_values():
    path = Path(__file__).parent.parent / "data" / "breast_cancer.csv"
    confirmation = confirm(kkt_of("svm_soft"), 0, data=load_data(primal_of("svm_soft"), path, ["lambda=0.01"]).data)
    assert confirmation.verdict == "confirmed"
    assert "Primal value 56.34114011 Dual value 56.34114011" in text_of(confirmation)


def test_each_bound_of_the_svm_is_active_in_some_trials():
    counts = [each.count for each in confirm(kkt_of("svm_soft"), 20).activity]
    assert len(counts) == 4
    assert 5 <= min(counts) < 20


def test_a_seed_fixes_the_result():
    first, again, other = (confirm(kkt_of("lp_standard"), 5, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_multipliers_need_not_be_unique():
    problem = parse_problem("variables\nx in R\nminimize x\nsubject to\nu: x >= 2\nv: 2*x >= 4")
    assert confirm(derive_kkt(problem), 2).verdict == "confirmed"


def test_an_eliminated_multiplier_over_a_triangle_is_recovered_from_the_dual():
    pairs = "for i in 1..n, j in i+1..n"
    text = f"given\nc[i] in R for i in 1..n\nvariables\nt in R\ne[i,j] in R {pairs}\n"
    text += f"minimize t^2 + sum(e[i,j] {pairs})\nsubject to\ne[i,j] >= abs(c[1]) - t {pairs}\ne[i,j] >= 0 {pairs}"
    assert confirm(derive_kkt(parse_problem(text)), 8).verdict == "confirmed"


def test_conditions_that_no_multiplier_meets_are_not_refuted_where_slaters_condition_fails():
    problem = parse_problem("variables\nx in R\nminimize x\nsubject to\nx^2 <= 0")
    confirmation = confirm(derive_kkt(problem), 1)
    assert (confirmation.verdict, confirmation.tested_conditions) == ("confirmed", False)
    assert "no multiplier exists" in text_of(confirmation)


def test_infeasible_and_unbounded_sides_are_paired_but_confirm_nothing():
    problem = parse_problem("variables\nx in R\nminimize x\nsubject to\nx >= 2\nx <= 1")
    confirmation = confirm(derive_kkt(problem), 2)
    assert (confirmation.verdict, confirmation.finite_trials, confirmation.worst_gap) == ("undecided", 0, None)
    assert "Primal infeasible, dual unbounded 2" in text_of(confirmation)


def test_a_solver_failure_is_not_a_pass(monkeypatch):
    calls = iter(range(100))
    solved = trials.solved
    monkeypatch.setattr(trials, "solved", lambda model, data, **_: solved(model, data) if next(calls) % 3 else None)
    confirmation = confirm(kkt_of("ridge"), 6)
    assert (confirmation.verdict, confirmation.finite_trials) == ("undecided", 2)


@pytest.mark.parametrize(("count", "seed"), [(0, 0), (10**9, 0), (5, -1)])
def test_a_senseless_count_or_seed_is_bad_input(count, seed):
    with pytest.raises(InputError):
        confirm(kkt_of("ridge"), count, seed)


QCQP = """given
P0 in R^(n,n), positive definite
c in R^n
P[i] in R^(n,n), positive semidefinite for i in 1..m
q[i] in R^n for i in 1..m
r[i] in R for i in 1..m
variables
x in R^n
"""
QCQP_PRIMAL = f"{QCQP}minimize x'P0*x/2 + c'x\nsubject to\nx'P[i]*x/2 + q[i]'x + r[i] <= 0 for i in 1..m"
WEIGHTED = "(P0 + sum(u[i]*P[i] for i in 1..m))"


@pytest.mark.parametrize(
    "dual",
    [
        "maximize sum(u[i]*(r[i] - x'P[i]*x/2) for i in 1..m) - x'P0*x/2\nsubject to\n"
        "P0*x + c + sum(u[i]*(P[i]*x + q[i]) for i in 1..m) = 0\nu[i] >= 0 for i in 1..m",
        f"maximize sum(u[i]*r[i] for i in 1..m) - x'{WEIGHTED}*x/2\nsubject to\n"
        f"{WEIGHTED}*x + c + sum(u[i]*q[i] for i in 1..m) = 0\nu >= 0",
    ],
)
def test_a_dual_in_dorns_form_is_solved_although_it_is_bilinear(dual):
    confirmation = run_trials(Pair(parse_problem(QCQP_PRIMAL), parse_problem(f"{QCQP}u in R^m\n{dual}")), 6, 0)
    assert (confirmation.verdict, confirmation.dual_solved) == ("confirmed", True)


def test_a_relaxation_that_no_point_attains_gives_no_answer():
    text = "variables\nx in R\nu in R\nv in R\nminimize u*x^2 + v*x^2\n"
    text += "subject to\nu*x = 1\nv*x = -1\n0 <= u <= 1\n0 <= v <= 1"
    with pytest.raises(UndecidedError):
        solve(parse_problem(text), {})


def test_a_block_of_a_multiplier_that_has_to_vanish_is_worked_out():
    text = "variables\nx in R^n\nX in R^(n,n), symmetric\nminimize trace(X)\nsubject to\n[X, x; x', 1] >> 0\nX >> 0"
    assert confirm(derive_kkt(parse_problem(text)), 2).verdict == "confirmed"
