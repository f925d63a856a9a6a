"""What the KKT conditions are solved to: closed forms, the cases of a box, and intercepts."""

from dataclasses import replace
from pathlib import Path

import pytest

from numeric import confirm_dual
from proofs import derive_kkt, load_problem, parse_problem, to_source
from proofs.duality import kkt as kkt_module
from proofs.language.errors import UndecidedError
from proofs.language.parser import parse_statement

TESTS = Path(__file__).parents[1]
FILES = {
    path.stem: path for folder in ("duality/textbook", "functions/problems") for path in (TESTS / folder).glob("*.opt")
}


def recovery(problem):
    problem = load_problem(FILES.get(problem, problem)) if isinstance(problem, str) else problem
    return [" ".join(line.split()) for line in derive_kkt(problem).to_json()["recovery"]]


@pytest.mark.parametrize(
    ("name", "conclusion"),
    [
        ("water_filling", "x[i] = max(0, 1/nu - a[i]) for i in 1..n"),
        ("max_entropy", "p[i] = exp(-a[i]'lambda)/sum(exp(-a[j]'lambda) for j in 1..n) for i in 1..n"),
        ("entropic_transport", "P[i,j] = exp((f[i] + g[j] - c[i,j])/epsilon - 1) for i in 1..m, j in 1..n"),
        (
            "entropic_transport",
            "exp(f[i]/epsilon) = a[i]/sum(exp((g[k] - c[i,k])/epsilon - 1) for k in 1..n) for i in 1..m",
        ),
        ("allocation", "x[i] = B*sqrt(c[i])/sum(sqrt(c[j]) for j in 1..n) for i in 1..n"),
        ("box_projection", "x[j] = max(l[j], min(u[j], v[j])) for j in 1..n"),
        ("svdd", "0 < alpha[i] < C implies R2 = norm(c - x[i])^2 for i in 1..n"),
        ("svm_hard", "alpha[i] > 0 implies beta0 = y[i] - beta'x[i] for i in 1..n"),
        ("lasso", "y - X*beta = u"),
    ],
)
def test_the_recovery_has_the_textbooks_conclusion(name, conclusion):
    assert conclusion in recovery(name)


def test_the_svm_has_three_cases_a_slack_and_an_intercept_after_the_duals_own_formulas():
    assert recovery("svm_soft")[2:] == [
        "alpha[i] = 0 implies y[i]*(beta'x[i] + beta0) >= 1 for i in 1..n",
        "0 < alpha[i] < 1 implies y[i]*(beta'x[i] + beta0) = 1 for i in 1..n",
        "alpha[i] = 1 implies y[i]*(beta'x[i] + beta0) <= 1 for i in 1..n",
        "xi[i] = max(0, 1 - y[i]*(beta'x[i] + beta0)) for i in 1..n",
        "0 < alpha[i] < 1 implies beta0 = y[i] - beta'x[i] for i in 1..n",
    ]


DELAY = """
given
  a[i] > 0  for i in 1..n
  b {}
variables
  x[i] in R  for i in 1..n
minimize sum(a[i]/(a[i] - x[i]) for i in 1..n)
subject to
  nu: b = sum(x[i] for i in 1..n)
  x[i] >= 0  for i in 1..n
"""


def test_a_formula_has_a_proviso_only_where_the_data_do_not_settle_it():
    formula = "x[i] = max(0, a[i] - sqrt(a[i]/nu)) for i in 1..n"
    assert formula in recovery(parse_problem(DELAY.format("> 0")))
    assert f"nu > 0 implies {formula}" in recovery(parse_problem(DELAY.format(">= 0")))


def test_a_conclusion_that_is_printed_otherwise_than_it_was_proved_is_refused(monkeypatch):
    def misprinted(*arguments):
        first, *others = draw(*arguments)
        wrong = parse_statement("x[i] = max(0, 1/nu + a[i]) for i in 1..n")
        return [replace(first, condition=replace(first.condition, statement=wrong)), *others]

    draw = kkt_module.draw_conclusions
    monkeypatch.setattr(kkt_module, "draw_conclusions", misprinted)
    with pytest.raises(UndecidedError):
        derive_kkt(load_problem("water_filling"))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("water_filling", "max(0, 1/nu - a[i]) for", "max(0, 2/nu - a[i]) for"),
        ("svm_soft", "beta0 = y[i] -", "beta0 = y[i] +"),
        ("svm_soft", "beta0) >= 1", "beta0) <= 1"),
    ],
)
def test_numbers_confirm_a_conclusion_and_refute_its_mutant(name, right, wrong):
    kkt = derive_kkt(load_problem(name))
    texts = [to_source(each.statement).replace(right, wrong) for each in kkt.conclusions]
    mutants = tuple(
        replace(each, statement=parse_statement(text)) for each, text in zip(kkt.conclusions, texts, strict=True)
    )
    assert confirm_dual(kkt, trials=4).verdict == "confirmed"
    assert confirm_dual(replace(kkt, conclusions=mutants), trials=4).verdict == "refuted"


@pytest.mark.parametrize(
    ("name", "conclusion"),
    [
        ("group_lasso", "norm(X[g]'u) < lambda implies beta[g] = 0 for g in 1..G"),
        ("nu_svm", "y[j] = -1 implies beta0 = -1/2 * beta'(x[i] + x[j]) for i in 1..n, j in 1..n"),
        ("l1_ball_projection", "w[j] = max(0, v[j] - lambda) + min(0, lambda + v[j]) for j in 1..n"),
    ],
)
def test_sparsity_and_an_intercept_from_both_classes_are_concluded(name, conclusion):
    assert any(line.endswith(conclusion) for line in recovery(name)), recovery(name)


def test_three_scalars_are_concluded_from_one_tight_constraint_in_each_of_three_classes():
    problem = parse_problem(
        """given
        x[i] in R for i in 1..n
        g[i] in {0, 1, 2} for i in 1..n
        variables
        a in R
        b in R
        c in R
        xi[i] in R for i in 1..n
        minimize sum(xi[i] for i in 1..n) + a + b + c
        subject to
        alpha[i]: x[i] - a - b*g[i] - c*g[i]^2 <= xi[i] for i in 1..n
        xi[i] >= 0 for i in 1..n"""
    )
    assert any("g[k] = 0 implies a = x[k]" in line for line in recovery(problem)), recovery(problem)


def test_the_root_of_a_form_in_a_constraint_has_conditions():
    given = "given\nc in R^n\nQ in R^(n,n), positive definite\nvariables\nx in R^n\n"
    kkt = derive_kkt(parse_problem(f"{given}minimize c'x\nsubject to\nlambda: sqrt(x'Q*x) <= 1"))
    assert "sqrt(c'inv(Q)*c) <= lambda" in [to_source(each.statement) for each in kkt.conditions]
