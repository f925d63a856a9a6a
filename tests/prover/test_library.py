"""The library proves what it says, cites only what it may, and stops being proved when it is spoiled."""

import pytest

from proofs.language.errors import InputError
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.source import to_source
from proofs.language.syntax import Statement
from proofs.library import source_of
from proofs.library.targets import library_claim, prove, prove_text

STRONG_DUALITY = ("strong_duality_affine",)
RUN = [
    "beta[0] = 0 and beta0[0] = 0",
    "y[j[t]]*(beta[t-1]'x[j[t]] + beta0[t-1]) <= 0 for t in 1..m",
    "beta[t] = beta[t-1] + y[j[t]]*x[j[t]] for t in 1..m",
    "beta0[t] = beta0[t-1] + y[j[t]] for t in 1..m",
]
SEPARATED = [*RUN, "norm(w) = 1", "delta > 0"]
OPTIMAL = ["solves(beta, beta0, xi)", "maximises(alpha)"]

RESULTS = {
    "perceptron.norm_growth": ((), RUN, "(S[t] <= S[t-1] + R^2 + 1 for t in 1..m) and S[m] <= m*(R^2 + 1)"),
    "perceptron.alignment": ((), SEPARATED, "A[m] >= m*delta"),
    "perceptron.bound": ((), SEPARATED, "m <= floor((R^2 + 1)*(b^2 + 1)/delta^2)"),
    "svm.dual": (
        (),
        [],
        "(admissible(alpha) and (mu[i] = 1 - alpha[i] for i in 1..n) implies"
        " (forall v in R^d, b in R, s in R^n: L(v, b, s) >= D(alpha)) and"
        " (exists v in R^d, b in R, s in R^n: L(v, b, s) = D(alpha))) and"
        " (not admissible(alpha) or (exists i in 1..n: mu[i] != 1 - alpha[i]) implies"
        " forall c in R: exists v in R^d, b in R, s in R^n: L(v, b, s) < c) and"
        " (forall v in R^d, b in R, s in R^n: feasible(v, b, s) and admissible(alpha) implies P(v, s) >= D(alpha))",
    ),
    "svm.complementarity": (
        STRONG_DUALITY,
        OPTIMAL,
        "(alpha[i]*(1 - M(i, beta, beta0) - xi[i]) = 0 for i in 1..n) and ((1 - alpha[i])*xi[i] = 0 for i in 1..n)",
    ),
    "svm.intercept": (
        STRONG_DUALITY,
        OPTIMAL,
        "(forall j in 1..n: 0 < alpha[j] < 1 implies beta0 = y[j] - beta'x[j]) and (forall b in R: optimal(b) iff"
        " (alpha[i]*(M(i, beta, b) - 1) <= 0 <= (1 - alpha[i])*(M(i, beta, b) - 1) for i in 1..n))",
    ),
    "svm.interval": (
        STRONG_DUALITY,
        OPTIMAL,
        "(forall a in R, b in R, c in R: confined(a) and confined(c) and a <= b <= c implies confined(b)) and"
        " (forall b in R: confined(b) iff exists s in R^n: solves(beta, b, s))",
    ),
    "svm.leave_one_out": (
        STRONG_DUALITY,
        OPTIMAL,
        "(forall i in 1..n: alpha[i] = 0 implies fits(i, beta, beta0) and M(i, beta, beta0) >= 1) and"
        " (forall i in 1..n, v in R^d, b in R: alpha[i] = 0 and regular(i, v, b) implies M(i, v, b) >= 1) and"
        " (forall (w[i] in R^d for i in 1..n), (w0[i] in R for i in 1..n):"
        " (regular(i, w[i], w0[i]) for i in 1..n) implies"
        " sum(if(M(i, w[i], w0[i]) <= 0, 1, 0) for i in 1..n) <= sum(if(alpha[i] > 0, 1, 0) for i in 1..n))",
    ),
}

DEFINITIONS = {
    "R": "max(norm(x[i]) for i in 1..n)",
    "S": "norm(beta[t])^2 + beta0[t]^2",
    "delta": "min(y[i]*(w'x[i] + b) for i in 1..n)",
    "A": "beta[t]'w + beta0[t]*b",
    "M": "y[i]*(v'x[i] + b)",
    "P": "sum(s[i] for i in 1..n) + n*lambda/2*norm(v)^2",
    "feasible": "(1 - M(i, v, b) <= s[i] for i in 1..n) and (s[i] >= 0 for i in 1..n)",
    "D": "sum(a[i] for i in 1..n) - 1/(2*n*lambda)*sum(a[i]*a[j]*y[i]*y[j]*x[i]'x[j] for i in 1..n, j in 1..n)",
    "admissible": "(0 <= a[i] <= 1 for i in 1..n) and sum(a[i]*y[i] for i in 1..n) = 0",
    "L": "P(v, s) + sum(alpha[i]*(1 - M(i, v, b) - s[i]) - mu[i]*s[i] for i in 1..n)",
    "solves": "feasible(v, b, s) and (forall u in R^d, c in R, t in R^n: feasible(u, c, t) implies P(u, t) >= P(v, s))",
    "maximises": "admissible(a) and (forall e in R^n: admissible(e) implies D(e) <= D(a))",
    "confined": "forall i in 1..n: (alpha[i] < 1 implies M(i, beta, b) >= 1) and"
    " (alpha[i] > 0 implies M(i, beta, b) <= 1)",
    "optimal": "exists s in R^n: solves(beta, b, s)",
    "H": "max(0, 1 - M(i, v, b))",
    "G": "H(i, v, b) - alpha[i]*(1 - M(i, v, b))",
    "F": "sum(H(j, v, b) for j in 1..n) - H(i, v, b) + n*lambda/2*norm(v)^2",
    "fits": "forall u in R^d, c in R: F(i, u, c) >= F(i, v, b)",
    "unique": "fits(i, v, b) and (forall u in R^d, c in R: fits(i, u, c) implies u = v and c = b)",
    "regular": "fits(i, v, b) and (unique(i, v, b) or (exists j in 1..n: 0 < alpha[j] < 1))",
}


@pytest.fixture(scope="module")
def library():
    return {result.name: result for result in prove("perceptron", "svm").results}


def test_every_result_and_lemma_is_proved_and_has_an_example(library):
    assert {result.verdict for result in library.values()} == {"proved"}
    assert all(result.claim.example for result in library.values())


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_has_its_statement_hypotheses_and_citations(library, name):
    cited, hypotheses, statement = RESULTS[name]
    claim = library[name].claim
    assert library[name].cited == cited
    assert [hypothesis.statement for hypothesis in claim.hypotheses] == list(map(parse_statement, hypotheses))
    assert claim.statement == parse_statement(statement)
    for definition in claim.definitions:
        parse = parse_statement if isinstance(definition.body, Statement) else parse_expression
        assert definition.body == parse(DEFINITIONS[definition.name])


def test_the_results_are_about_any_points_and_labels(library):
    for name in RESULTS:
        setting = library[name].claim.setting
        assert set(setting.sizes) == {"n", "d"}
        assert list(map(to_source, setting.givens[:2])) == [
            "x[i] in R^d for i in 1..n",
            "y[i] in {-1, 1} for i in 1..n",
        ]


def test_a_result_is_checked_alone_under_its_name():
    (result,) = prove("perceptron.norm_growth").results
    assert (result.name, result.verdict) == ("perceptron.norm_growth", "proved")
    assert result.claim == library_claim("perceptron.norm_growth")


def test_a_misspelled_result_gets_the_nearest_name():
    with pytest.raises(InputError, match=r"Did you mean `perceptron\.bound`"):
        prove("perceptron.bounds")


@pytest.fixture
def hurried(monkeypatch):
    """Each right step needs far fewer steps than this, and a wrong one would use them all."""
    monkeypatch.setattr("proofs.tactics.budget.STEPS", 8_000)
    monkeypatch.setattr("proofs.prover.counterexample.BUDGET", 0)


def spoiled(file, *changes):
    text = source_of(file).text
    for right, wrong in changes:
        assert right in text
        text = text.replace(right, wrong)
    return {result.name: result for result in prove_text(text, f"{file}.proof").results}


def line_of(result):
    span = result.failure.span
    return span.source.text.split("\n")[span.line - 1].strip()


def test_the_perceptron_needs_the_intercepts_one():
    results = spoiled("perceptron", ("R^2 + 1", "R^2"))
    assert line_of(results["perceptron.norm_growth"]) == "<= S[t-1] + R^2 by mistake[t], radius"
    assert results["perceptron.alignment"].verdict == "proved"
    assert results["perceptron.bound"].verdict != "proved"
    assert line_of(results["perceptron.bound"]).endswith("by norm_growth")


def test_the_perceptron_updates_only_on_mistakes(hurried):
    hypothesis = "  mistake[t]: y[j[t]]*(beta[t-1]'x[j[t]] + beta0[t-1]) <= 0  for t in 1..m\n"
    results = spoiled("perceptron", (hypothesis, ""), ("mistake[t], ", ""))
    assert line_of(results["perceptron.norm_growth"]) == "<= S[t-1] + R^2 + 1 by radius"


def test_the_bound_needs_a_unit_normal():
    results = spoiled("perceptron", ("norm(w) = 1", "norm(w) > 0"))
    assert line_of(results["perceptron.bound"]) == "routine have length: norm(w)^2 = 1 by unit"


def test_leave_one_out_needs_its_hypothesis_on_the_minimiser(hurried):
    either = "unique(i, v, b) or (exists j in 1..n: 0 < alpha[j] < 1)"
    results = spoiled("svm", (f" and ({either})", ""), (f" and either: {either}", ""), (" by either", ""))
    assert [name for name, result in results.items() if result.verdict != "proved"] == ["svm.leave_one_out"]
    assert line_of(results["svm.leave_one_out"]) == "cases"
    assert "cover" in results["svm.leave_one_out"].failure.cause


def test_the_dual_needs_its_upper_bound(hurried):
    results = spoiled("svm", ("0 <= a[i] <= 1 for", "0 <= a[i] for"))
    assert line_of(results["svm.dual"]).startswith("conclude by svm_soft.weak_duality")
    assert line_of(results["svm.no_gap"]) == "conclude by svm_soft.zero_gap"
    assert results["svm.complementarity"].verdict == "undecided"
