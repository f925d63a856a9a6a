import re

import pytest

from numeric import confirm_claims
from proofs import prove
from proofs.library import chapter_names
from proofs.library.catalogue import catalogue
from proofs.writeup.printing import render
from proofs.writeup.theorems import proofs_document


@pytest.mark.parametrize("name", chapter_names())
def test_a_chapter_is_proved_and_confirmed_and_its_hypotheses_can_be_met(name):
    proofs = prove(name)
    results = proofs.results
    assert {result.name: result.verdict for result in results if result.verdict != "proved"} == {}
    assert [each.name for each in results if each.claim.hypotheses and not each.claim.example] == []
    notes = render(proofs_document(proofs), "text").rpartition("Verdict")[0]
    assert not re.findall(r"[a-z]{2}\.[a-z]\w+", notes), "a result goes by its identifier"
    confirmed = confirm_claims(name, trials=3).results
    assert {each.claim.name: each.verdict for each in confirmed} == {
        result.name: "confirmed" for result in results if not result.claim.routine
    }


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        (
            "L > 0\nf: R^d -> R, smooth(L)\nx in R^d\ny in R^d",
            "f(y) <= f(x) + grad(f)(x)'(y - x) + L/2*norm(y - x)^2",
        ),
        ("x[i] >= 0 for i in 1..n", "prod(x[i] for i in 1..n) <= (sum(x[i] for i in 1..n)/n)^n"),
        (
            "x[i] >= 0 for i in 1..n\ny[i] >= 0 for i in 1..n\np > 1\nq > 1\nassume\n1/p + 1/q = 1",
            "sum(x[i]*y[i] for i in 1..n) <= sum(x[i]^p for i in 1..n)^(1/p)*sum(y[i]^q for i in 1..n)^(1/q)",
        ),
    ],
    ids=["the descent lemma without convexity", "the means with zeros", "Holder with zeros"],
)
def test_a_classical_result_needs_only_the_textbooks_hypotheses(tmp_path, givens, claim):
    (tmp_path / "mine.proof").write_text(f"given\n{givens}\nclaim {claim}\n")
    assert [result.verdict for result in prove(tmp_path / "mine.proof").results] == ["proved"]


def test_the_chapters_are_listed_apart_from_the_core_library():
    listed = catalogue()
    assert {"name": "inequalities", "title": "The classical inequalities"} in listed["chapters"]
    assert {each["name"].partition(".")[0] for each in listed["results"]} == {"perceptron", "svm", "vc"}


def test_a_claim_that_uses_an_imported_definition_is_confirmed(tmp_path):
    (tmp_path / "tools.proof").write_text("define twice(t) := 2*t\n")
    (tmp_path / "mine.proof").write_text('import "tools.proof"\ngiven\n  x > 0\nclaim twice(x) > x\n')
    assert confirm_claims(tmp_path / "mine.proof", trials=2).verdict == "confirmed"
