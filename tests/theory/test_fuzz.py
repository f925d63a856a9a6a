from collections import Counter

import pytest
from random_claims import judged, random_claim

from proofs.meaning import claims


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("proofs.tactics.budget.STEPS", 600)
    monkeypatch.setattr("proofs.prover.counterexample.search.SHRINKING", 0)


def test_no_random_claim_is_both_proved_and_refuted():
    outcomes = {text: judged(text, effort=0.01) for text in map(random_claim, range(60))}
    assert [text for text, outcome in outcomes.items() if outcome == (True, True)] == []
    tally = Counter(outcomes.values())
    assert min(tally[True, False], tally[False, True]) >= 12


def test_a_prover_that_forgot_definedness_would_be_caught(monkeypatch):
    monkeypatch.setattr(claims, "conditions", lambda *_: [])
    assert judged("given\nx in R\nclaim 1/x = 1/x\n", effort=0.01) == (True, True)
