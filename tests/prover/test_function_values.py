"""What a student takes for granted of a given function, and of a recursion that is written as an algorithm."""

import pytest
from proof_texts import refused, verdicts

from proofs import prove_text

POINTS = "given\n  f: R^d -> R\n  g: R -> R\n  x in R^d\n  y in R^d\n  z in R^d\n  s in R\n  t in R\n"


@pytest.mark.parametrize(
    ("hypothesis", "true", "false"),
    [
        ("forall u in R^d: f(u) >= 0", "f(x + y) + f(z) >= 0", "f(x + y) >= f(z)"),
        ("z = x + y", "f(z) = f(x + y)", "f(z) = f(x - y)"),
        ("2*s = 2*t + 2", "g(s) = g(t + 1)", "g(s) = g(t)"),
    ],
)
def test_a_function_is_known_at_the_points_in_the_goal(hypothesis, true, false):
    found = verdicts(f"{POINTS}assume\n  {hypothesis}\nlemma a: {true}\nlemma b: {false}\n")
    assert found[0] == "proved"
    assert found[1] != "proved"


def test_a_lemma_about_signs_applies_to_a_label():
    lemma = "lemma unit: forall a in {-1, 1}: a^2 = 1\ngiven\n  y[i] in {-1, 1} for i in 1..n\n"
    assert verdicts(f"{lemma}claim 2*y[1]^2 = 2\nproof\n  conclude by 2*unit(y[1])\nend\n") == ["proved"] * 2


ALGORITHM = """
define x[0] := 1
define half[t] := x[{}]/2 for t in 0..T-1  # here
define x[t+1] := x[t] - half[t] for t in 0..T-1
claim x[1] = 1/2
"""


def test_a_step_can_use_names_that_are_defined_from_the_earlier_members():
    assert verdicts(ALGORITHM.format("t")) == ["proved"]


def test_such_a_name_cannot_look_ahead():
    assert "can only use earlier ones" in refused(ALGORITHM.format("t+1"))


def test_a_condition_that_follows_by_a_product_is_not_added_as_a_hypothesis():
    text = "given\n  a in R^n\nassume\n  0 < sum(a) < 1\n  1/sqrt(sum(a)*(1 - sum(a))) <= 3\nclaim sum(a) < 2\n"
    assert len(prove_text(text).results[0].claim.hypotheses) == 2
