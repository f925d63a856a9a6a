"""Routine steps need no help, and a search that cannot succeed ends."""

from pathlib import Path

import pytest
from routine import lowered

from proofs.meaning.gate import conclude
from proofs.tactics import Context, attempt
from proofs.tactics.budget import budget

LINES = Path(__file__).with_name("routine_claims.txt").read_text().splitlines()
CLAIMS = [line for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize("line", CLAIMS)
def test_a_routine_claim_is_proved_from_its_hypotheses_alone(line):
    hypotheses, goal = lowered(line)
    assert conclude(attempt(goal, Context().assuming(*hypotheses)), goal, hypotheses).conclusion == goal


def test_a_combination_of_simplified_facts_is_found_before_their_consequences_are_worked_out():
    line = "t > 0; a in R; b in R | exp(a)*t/t <= exp(b); exp(b) + exp(a + b) + exp(a - b) <= log(t) | "
    hypotheses, goal = lowered(line + "exp(a) + exp(a + b) + exp(a - b) <= log(t)")
    with budget(0.003):
        assert conclude(attempt(goal, Context().assuming(*hypotheses)), goal, hypotheses).conclusion == goal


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
