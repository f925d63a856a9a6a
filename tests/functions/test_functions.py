"""Each function's record is proved, and problems made of the functions get their duals and KKT conditions."""

from pathlib import Path

import pytest

from numeric import confirm_dual
from proofs import UndecidedError, derive_dual, derive_kkt, load_problem, parse_problem, to_source
from proofs.duality.comparison.driver import compare
from proofs.duality.indexing import is_plain
from proofs.functions.facts import MONOTONE, facts_of
from proofs.functions.recognition import FUNCTIONS
from proofs.functions.theorems import theorem
from proofs.kernel import forall, implies

PROBLEMS = sorted(Path(__file__).with_name("problems").glob("*.opt"))
ABOUT_EXP = {"exp_positive", "exp_tangent", "exp_of_sum", "exp_of_log"}


@pytest.mark.parametrize("function", [each for each in FUNCTIONS if each.conjugate], ids=lambda each: each.name)
def test_a_record_is_proved_from_nothing_but_the_laws_of_exp(function):
    names = ["fenchel_young", "least", "convex", "equality_if", "equality_only_if"]
    names += [name for name, way in zip(MONOTONE, function.monotonicity, strict=False) if way]
    for name in names:
        lemma, goal = theorem(facts_of(function), name), facts_of(function).goal(name)
        assert lemma.conclusion == forall(goal.variables, implies(goal.premise, goal.claim))
        assert not lemma.hypotheses
        assert lemma.cited <= ABOUT_EXP


@pytest.mark.parametrize("path", PROBLEMS, ids=lambda path: path.stem)
def test_the_dual_and_the_conditions_agree_with_the_numbers_and_the_printed_dual_checks(path):
    kkt = derive_kkt(load_problem(path))
    assert is_plain(kkt.dual.problem)
    assert all(is_plain(condition.statement) for condition in kkt.conditions)
    assert confirm_dual(kkt, trials=3).verdict == "confirmed"
    assert compare(kkt.dual, parse_problem(to_source(kkt.dual.problem))).theorem is not None


def test_a_condition_whose_exponentials_overflow_refutes_nothing():
    assert confirm_dual(derive_kkt(load_problem(PROBLEMS[0].with_name("multinomial.opt"))), 12).verdict == "confirmed"


@pytest.mark.parametrize(
    ("objective", "term", "advice"),
    [
        ("sum(abs(x[k])^3 for k in 1..n)^(1/3)", "^(1/3)", "norm(v, p)"),
        ("t^3", "t^3", "abs(t)^3"),
        ("-prod(x[k] for k in 1..n)", "prod(", "sum of their logs"),
        ("log(t)", "log(t)", ""),
        ("c*abs(t)", "abs(t)", ""),
    ],
)
def test_a_term_outside_the_class_is_named_with_any_rewriting(objective, term, advice):
    given = "given\nc in R\nQ in R^(n,n), positive definite\nvariables\nx in R^n\nt in R\n"
    with pytest.raises(UndecidedError) as caught:
        derive_dual(parse_problem(f"{given}minimize {objective}\nsubject to\nsum(x) = t"))
    assert term in caught.value.cause
    assert advice in (caught.value.mend or "")


@pytest.mark.parametrize(
    ("objective", "part"),
    [
        ("-x*log(y/x)", "log(a*nu) + a*nu >= -1"),
        ("x*log(a*x) - y*log(a/y)", "exp("),
        ("log(a/x) + log(a + exp(y))", "log("),
        ("x^2 - a*log(y)/b", "a*log(b*nu)/b"),
    ],
)
def test_a_logarithm_is_read_with_constants_anywhere(objective, part):
    given = "given\na > 0\nb > 0\nvariables\nx in R\ny in R\n"
    kkt = derive_kkt(parse_problem(f"{given}minimize {objective}\nsubject to\nnu: a*x + a*y = 1"))
    assert part in to_source(kkt.dual.problem)


def test_a_power_of_zero_keeps_the_domain_of_its_base():
    dual = derive_dual(parse_problem("variables\nt in R\nminimize t + log(t - 5)^0\nsubject to\nt <= 7"))
    assert dual.to_json()["domain"] == ["t - 5 > 0"]
