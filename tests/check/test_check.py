"""A dual that was derived by hand is proved if it is right, and otherwise its mistake is named."""

from dataclasses import replace
from pathlib import Path

import pytest
from solver_cases import CASES, dual_of, primal_of, variants

from numeric import check_dual
from numeric.check import check_blocks
from numeric.confirm.trials import Pair, run_trials
from proofs import InputError, derive_dual, parse_problem, to_source
from proofs.duality.comparison.driver import compare
from proofs.duality.programs import proposed_domain
from proofs.kernel import KernelError
from proofs.language import build
from proofs.meaning import claimed_dual
from proofs.writeup.document import Table

REWRITINGS = dict(
    entry.split("\n", 1) for entry in Path(__file__).with_name("rewritings.txt").read_text().split("== ")[1:]
)

MISTAKES = {
    ("chebyshev_fit", "wrong_dual_norm"): "has the maximum norm where the dual norm, the 1-norm, belongs",
    ("entropic_transport", "wrong_exponent"): "should be -epsilon * sum(exp((f[i] + g[j] - c[i,j])/epsilon - 1)",
    ("lasso", "wrong_lost_constant"): "The constant 1/2 * norm(y)^2 is missing",
    ("quantile_regression", "wrong_mirrored_bounds"): "are mirrored, as if the variable had the other sign",
    ("svm_l1", "wrong_dual_norm"): "has the Euclidean norm where the dual norm, the maximum norm, belongs",
    ("lp_standard", "wrong_sign"): "The linear term b'nu has the wrong sign",
    ("ls_svm", "wrong_nonnegative"): "alpha[i] >= 0 for i in 1..n does not belong: the multiplier of the equation",
    ("one_class_svm", "wrong_no_upper_bound"): "alpha[i] <= 1/(n*nu) for i in 1..n is missing",
    ("qp_inequality", "wrong_lost_constant"): "The constant -1/2 * c'inv(Q)*c is missing",
    ("svdd", "wrong_inequality_for_equality"): "<= 1 should be the equation sum(alpha[i] for i in 1..n) = 1",
    ("svm_soft", "wrong_lost_n"): "is n times too large",
    ("svm_soft", "wrong_no_equality"): "for i in 1..n) = 0 is missing; it comes from minimising over beta0",
    ("svm_squared_slack", "wrong_factor_two"): "is 2 times too large",
    ("svr_epsilon", "wrong_epsilon_sign"): "should be -epsilon * sum(alpha[i] + alphastar[i] for i in 1..n)",
}


def edited(name, *changes, stem="dual"):
    text = (CASES[name] / f"{stem}.opt").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return parse_problem(text)


@pytest.mark.parametrize(("name", "stem"), variants("dual") + variants("right"))
def test_each_right_dual_is_proved(name, stem):
    assert check_dual(primal_of(name), dual_of(name, stem)).verdict == "proved"


@pytest.mark.parametrize(("name", "stem"), variants("wrong"))
def test_each_wrong_dual_is_refuted_by_its_one_mistake(name, stem):
    result = check_dual(primal_of(name), dual_of(name, stem)).to_json()
    (difference,) = result["differences"]
    assert result["verdict"] == "refuted"
    assert MISTAKES[name, stem] in difference


@pytest.mark.parametrize("title", REWRITINGS)
def test_an_equivalent_rewriting_is_proved(title):
    dual = derive_dual(primal_of(title.partition(":")[0]))
    claimed = parse_problem(f"{to_source(dual.problem.setting)}\n{REWRITINGS[title]}")
    assert compare(dual, claimed).theorem is not None


def test_the_correspondence_is_shown():
    result = check_dual(primal_of("lasso"), dual_of("lasso", "right_rescaled"))
    assert result.to_json()["correspondence"] == "The derived u is the claimed lambda*theta."


def mutants(dual):
    terms = build.terms_of(dual.objective)
    for place, term in enumerate(terms):
        yield replace(
            dual, objective=build.add(*terms[:place], build.scale(build.number(3), term), *terms[place + 1 :])
        )
    yield replace(dual, objective=build.add(dual.objective, build.ONE))
    for dropped in dual.constraints:
        yield replace(dual, constraints=tuple(each for each in dual.constraints if each is not dropped))


@pytest.mark.parametrize("name", CASES)
def test_a_mutant_of_a_derived_dual_is_refuted_and_explained_unless_it_is_still_right(name):
    dual, verdicts = derive_dual(primal_of(name)), []
    for mutant in mutants(dual.problem):
        result = check_dual(dual.primal, mutant)
        verdicts.append(result.verdict)
        if result.verdict == "proved":
            assert run_trials(Pair(dual.primal, mutant), 10, 0).verdict == "confirmed"
        else:
            assert result.verdict == "refuted"
            assert len(result.differences) in (1, 2)
    assert "refuted" in verdicts


@pytest.mark.parametrize(
    ("name", "stem", "change", "says"),
    [
        ("svm_hinge", "right_rescaled", ("1/(n*lambda)", "1/lambda"), "is n times too large; it should be a[i] <="),
        ("svm_soft", "dual", ("alpha[i] <= 1", "alpha[i] <= 1/n"), "is n times too small"),
        ("svm_soft", "right_slack_multiplier", ("mu[i] >= 0", "mu[i] <= 0"), "points the wrong way"),
        ("nu_svm", "dual", (">= nu", "<= nu"), "points the wrong way"),
        ("lp_inequality_max", "dual", ("A'y >= c", "A'y = c"), "should be the inequality"),
        ("ridge", "dual", (" - 1/2 * norm(alpha)^2", ""), "The quadratic term -1/2 * norm(alpha)^2 is missing"),
        ("svm_soft", "dual", ("maximize", "minimize"), "its dual has to maximize"),
    ],
)
def test_other_mistakes_are_named(name, stem, change, says):
    result = check_dual(primal_of(name), edited(name, change, stem=stem)).to_json()
    assert result["verdict"] == "refuted"
    assert says in " ".join(result["differences"])


def test_a_dual_of_the_primals_own_sense_is_refuted_without_a_table_of_equal_values():
    result = check_dual(primal_of("lp_standard"), primal_of("lp_standard"))
    assert result.verdict == "refuted"
    assert not any(isinstance(block, Table) for block in check_blocks(result))


def test_a_forgotten_multiplier_is_named():
    claimed = edited("markowitz", ("  nu in R\n", ""), (" - nu - ", " - "), ("<= nu", "<= 0"))
    (difference,) = check_dual(primal_of("markowitz"), claimed).to_json()["differences"]
    assert difference.startswith("The multiplier of") and difference.endswith("= 1 is missing.")


def test_agreement_on_samples_is_no_proof():
    """At an optimum the inequality is tight, by a scaling argument that no change of variables gives."""
    result = check_dual(primal_of("nu_svm"), edited("nu_svm", (">= nu", "= nu")))
    assert result.verdict == "undecided"
    assert result.agreed > 20
    assert "evidence and no proof" in check_blocks(result)[0].text


def test_what_the_claimed_file_assumes_is_not_used():
    claimed = edited("svm_soft", ("lambda > 0", "lambda in {1}"), ("2*n*lambda", "2*n"))
    assert check_dual(primal_of("svm_soft"), claimed).verdict == "refuted"


@pytest.mark.parametrize(
    "term", ["0*sqrt(alpha[1]^2 + 100*y[1])", "0*log(exp(alpha[1]) + 100*y[1])", "log(alpha[1] - 5)^0 - 1", "0/(n - 1)"]
)
def test_a_term_without_a_value_is_not_cancelled(term):
    claimed = edited("svm_soft", ("maximize ", f"maximize {term} + "), ("variables", "assume\n n >= 2\nvariables"))
    assert check_dual(primal_of("svm_soft"), claimed).verdict != "proved"


def test_two_sizes_of_the_claim_are_not_merged():
    claimed = edited("svm_soft", ("1..n", "1..m"), ("variables", "assume\n n >= 1\nvariables"))
    with pytest.raises(InputError, match="the size `n`"):
        check_dual(primal_of("svm_soft"), claimed)


def test_the_gate_takes_no_theorem_about_another_dual():
    dual = derive_dual(primal_of("svm_soft"))
    theorem = compare(dual, dual_of("svm_soft")).theorem
    assert claimed_dual.accept(theorem, dual.primal, dual.problem, dual_of("svm_soft"), proposed_domain) is theorem
    for stem in ("wrong_lost_n", "wrong_no_equality"):
        with pytest.raises(KernelError):
            claimed_dual.accept(theorem, dual.primal, dual.problem, dual_of("svm_soft", stem), proposed_domain)


def test_a_given_functions_conjugate_is_named_as_it_is_typed():
    given = "given\nf: R^n -> R, convex\nvariables\n"
    primal = parse_problem(f"{given}x in R^n\nminimize f(x) + norm(x)^2/2")
    claimed = parse_problem(f"{given}u in R^n\nmaximize -norm(u)^2/2")
    (sentence,) = compare(derive_dual(primal), claimed).differences
    assert "-conjugate(f)(u)" in [to_source(part) for part in sentence if not isinstance(part, str)]
