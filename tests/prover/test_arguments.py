"""What unfolding a definition would hide still has to be defined, and a statement is printed with all that it says."""

import pytest
from proof_texts import refused, results

from proofs.language.errors import InputError
from proofs.library.targets import prove_text
from proofs.writeup.printing import render
from proofs.writeup.theorems import verdicts_document


def lines(text):
    return text.replace(" ;; ", "\n") + "\n"


UNDEFINED = {
    "define c(t) := 1 ;; claim c(1/0) = 1": "c(1/0)",
    "define c(t, s) := if(t > 0, s, 0) ;; claim c(0, log(0)) = 0": "log(0)",
    "define f(u in R^2) := u[1] ;; claim f(ones(3)) = 1": "f(ones(3))",
    "define mean(u in R^d) := sum(u)/d ;; claim mean(ones(2)) = 2/d": "mean(ones(2))",
    "define g(u in R^1) := u[1] ;; define at(k: R^2 -> R) := k(ones(2)) ;; claim at(g) = 1": "g(ones(2))",
    "define f(u in R^d) := sum(u) ;; claim f(eye(2)) = 2": "f(eye(2))",
    "define f(t) := t*t ;; claim f([0, 1; 0, 0]) = 0": "f([0, 1; 0, 0])",
    "define f(S subset 1..2) := S[1] ;; claim f(vector(2 for i in 1..2)) = 2": "f(vector(2 for i in 1..2))",
    "define f((a[i] in {0, 1} for i in 1..2)) := a[1] ;; claim f(-ones(2)) = -1": "f(-ones(2))",
    "define z[i] := i for i in 1..3 ;; define f(t >= 0) := z[4] ;; claim f(1) = 4": "z[4]",
    "define z[i] := i for i in 1..3 ;; given ;; c >= z[7] ;; claim c >= 7": "z[7]",
    "define z[i] := i for i in 1..3 ;; given ;; c in R ;; assume ;; c >= z[7] ;; claim c >= 7": "z[7]",
    "define c(t) := 1 ;; define x[0] := 1 ;; define x[t+1] := c(x[t+5]) for t in 0..1 ;; claim x[0] = 1": "x[t+5]",
}


@pytest.mark.parametrize(("text", "subject"), UNDEFINED.items())
def test_a_use_without_a_value_is_not_proved(text, subject, monkeypatch):
    monkeypatch.setattr("proofs.prover.verdicts._refutation", lambda *_: None)
    (result,) = results(lines(text))
    assert result.verdict == "undecided"
    assert result.failure.cause.removesuffix("` is not shown to be defined")[1:] in subject


@pytest.mark.parametrize(
    "text",
    [
        "given ;; x in R ;; define c(t) := 1 ;; claim (x > 0 implies c(1/x) = 1) and if(x = 0, 1, c(1/x)) = 1",
        "given ;; v in R^m ;; define f(t) := 2*t ;; define g(u in R^d) := norm(u) ;; claim g(f(v)) >= 0",
        "define f(m in Z, u in R^m) := sum(u)/m ;; claim f(2, ones(2)) = 1",
        "define z[i] := i for i in 1..3 ;; given ;; c in R ;; assume ;; c >= z[7] ;; claim z[2] = 2",
    ],
)
def test_a_use_with_a_value_is_proved(text):
    assert [each.verdict for each in results(lines(text))] == ["proved"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define c(t) := 1 ;; claim c(y) = 1  # here", "`y` is not declared"),
        ("define h(abs: R -> R, t) := abs(t)  # here ;; claim 1 = 1", "built-in"),
        ("given ;; f: R -> R, differentiable ;; claim f'(0) = 1  # here", "grad(f)(x)"),
        ("given ;; f: R -> R ;; claim f >= 0  # here", "needs its arguments"),
        (
            "define x[0] := cosh(0) ;; define cosh(t) := 0  # here ;; define x[t+1] := x[t] for t in 0..1",
            "before it is defined",
        ),
    ],
)
def test_a_misused_function_is_refused(text, message):
    assert message in refused(lines(text))


def test_an_import_that_is_written_out_keeps_its_built_in_functions(tmp_path):
    (tmp_path / "a.proof").write_text(lines("define c := 1 ;; define t := c*trace(eye(2))"))
    text = lines('import "a.proof" ;; define c := 2 ;; define trace(M in R^(2,2)) := 0 ;; claim t = 0')
    with pytest.raises(InputError, match="means something else by `trace`"):
        prove_text(text, str(tmp_path / "b.proof"))


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("given ;; y in {-1, 1}, y > 0 ;; claim y = 1", "y ∈ {−1, 1} with y > 0"),
        ("given ;; k in 1/2..5/2 ;; claim k >= 1", "k ∈ ℤ with 1/2 ≤ k ≤ 5/2"),
        ("define c := 1/2 ;; given ;; k in c..3 ;; claim k >= 1", "k ∈ ℤ with c ≤ k ≤ 3"),
        ("define f(t) := t/2 ;; given ;; k in f(1)..3 ;; claim k >= 1", "k ∈ ℤ with f(1) ≤ k ≤ 3"),
        ("given ;; k in 2^(-1)..3 ;; claim k >= 1", "k ∈ ℤ with 2⁻¹ ≤ k ≤ 3"),
        ("given ;; a in R ;; k in Z, a >= k ;; claim floor(k) <= a", "k ∈ ℤ with a ≥ k"),
        ("define lambda_min(t) := 1 ;; claim lambda_min(0) > 0", "lambda_min(0) > 0"),
        ("given ;; x in R^n ;; c in R ;; assume ;; n >= 2 ;; c >= x[2]^2 ;; claim c >= 0", "n ≥ 2 and c ≥ x₂²"),
        ("given ;; x in R^n ;; m in 2..n ;; c >= x[2]^2 ;; claim c >= 0", "m ∈ {2, …, n}"),
    ],
)
def test_a_statement_is_printed_with_all_that_it_rests_on(text, printed):
    proofs = prove_text(lines(text))
    assert proofs.verdict == "proved"
    assert printed in " ".join(render(verdicts_document(proofs), "text").split())


def test_the_json_keeps_a_set_of_values_and_its_bound():
    (result,) = results(lines("given ;; y in {-1, 1}, y > 0 ;; claim y = 1"))
    assert result.to_json()["givens"] == ["y in {-1, 1}, y > 0"]


@pytest.mark.parametrize(
    "hypothesis",
    [
        "c = 1/0 or c = log(-1)",
        "c = log(a) or c = sqrt(a)",
        "exists t in R: t < 0 and log(t) = c",
        "forall t in R: 1/t < c or t > 0",
        "forall t in R: sqrt(t) > 0 iff t > c",
        "not (exists t in R: 1/t = c)",
    ],
)
def test_a_hypothesis_that_holds_only_where_it_has_no_value_is_refused(hypothesis):
    assert "have a value" in refused(
        lines(f"given ;; a < 0 ;; c in R ;; assume ;; {hypothesis}  # here ;; claim c = c")
    )


@pytest.mark.parametrize("hypothesis", ["1/c > 2 or c = 0", "exists t in R: sqrt(t) = c", "c = 1 or c = log(-1)"])
def test_an_alternative_need_not_have_a_value(hypothesis):
    (result,) = results(lines(f"given ;; c in R ;; assume ;; {hypothesis} ;; claim c >= 0"))
    assert result.verdict == "proved"
    assert len(result.claim.hypotheses) == 1


def test_a_spectral_norm_does_not_let_the_bare_norm_of_its_matrix_pass():
    steps = "proof ;; have norm(M, 2) >= 0 ;; have norm(M) >= 0  # here ;; end"
    assert "no one norm" in refused(lines(f"given ;; M in R^(n,n) ;; claim 1 = 1 ;; {steps}"))
