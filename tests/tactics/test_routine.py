"""Routine steps need no help, and a search that cannot succeed ends."""

from pathlib import Path

import pytest
from routine import lowered

from proofs.meaning.gate import conclude
from proofs.tactics import Context, attempt

LINES = Path(__file__).with_name("routine_claims.txt").read_text().splitlines()
CLAIMS = [line for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize("line", CLAIMS)
def test_a_routine_claim_is_proved_from_its_hypotheses_alone(line):
    hypotheses, goal = lowered(line)
    assert conclude(attempt(goal, Context().assuming(*hypotheses)), goal, hypotheses).conclusion == goal


def test_a_premise_is_simplified_as_the_facts_are_so_it_needs_no_cases():
    stated, rule = lowered("t >= 0; r in R; a in R | t <= r | abs(t) <= r implies a > 1")
    hypotheses, goal = (*stated, rule), lowered("a in R | | a > 0")[1]
    assert conclude(attempt(goal, Context().assuming(*hypotheses), effort=1), goal, hypotheses).conclusion == goal


@pytest.mark.parametrize(
    "line",
    [
        "x in R | | x/x = 1",
        "x in R | | sqrt(x^2) = x",
        "a in R; b in R | | 2*a*b < a^2 + b^2",
        "a[i] in R@ | | sum(a[i]@)^2 <= 100*sum(a[i]^2@)",
    ],
)
def test_a_search_for_a_false_claim_ends_with_nothing(line, monkeypatch):
    monkeypatch.setattr("proofs.tactics.budget.STEPS", 5_000)
    hypotheses, goal = lowered(line)
    assert attempt(goal, Context().assuming(*hypotheses)) is None
