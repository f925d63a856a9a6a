"""A claim's theorem assumes nothing but what is printed with it, and what is printed can hold."""

import pytest
from proof_texts import refused, results

from proofs import InputError, parse_problem, prove_text
from proofs.writeup.printing import render
from proofs.writeup.theorems import verdicts_document


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("given\nx in R\nassume\nx^(1/3) <= 2\nclaim x != -8", ["x >= 0", "x^(1/3) <= 2"]),
        ("given\na in R\nb >= 1/a\nclaim a^2 > 0", ["a != 0"]),
        ("given\na in R\nb in {0, sqrt(a)}\nclaim a >= 0", ["a >= 0"]),
        ("given\nx in R\ndefine c := log(x)\nassume\nc < 1\nclaim x > 0", ["x > 0", "c < 1"]),
        ("given\nx in R\nassume\nnot 1/x > 2\nclaim x != 0", ["x != 0", "not (1/x > 2)"]),
        ("given\nx > 0\nassume\nlog(x) < 1/x\nclaim x > -1", ["log(x) < 1/x"]),
        ("given\nx in R\nassume\nsqrt(x) <= 2\nx >= 1\nclaim x <= 4", ["sqrt(x) <= 2", "x >= 1"]),
        (
            "given\np[i] in R for i in 1..n\nassume\nsum(sqrt(p[i]) for i in 1..n) = 1\nclaim p[1] >= 0",
            ["p[i] >= 0 for i in 1..n", "sum(sqrt(p[i]) for i in 1..n) = 1"],
        ),
    ],
)
def test_what_a_hypothesis_takes_for_granted_is_listed_unless_it_follows_from_the_rest(text, printed):
    (result,) = results(text)
    assert result.verdict == "proved"
    assert [each["statement"] for each in result.to_json()["hypotheses"]] == printed


def test_a_granted_condition_is_in_the_printed_statement():
    found = prove_text("given\nx in R\nassume\nx^(1/3) <= 2\nclaim x != -8")
    assert "x ≥ 0" in render(verdicts_document(found), "text")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("given\nx > 0\ny > 0\nassume\nx < 0  # here\nclaim 1 = 2", "`x > 0` and `x < 0` contradict"),
        ("given\nx in R\nassume\nx^2 < 0  # here\nclaim x = x", "`x^2 < 0` cannot hold"),
        ("given\n1 < x < 0  # here\nclaim x = 5", "cannot hold"),
        ("given\na[i] > 0 for i in 1..n\nassume\nsum(a[i] for i in 1..n) < 0  # here\nclaim n = 0", "contradict"),
        ("given\nx < 0\nassume\nlog(x) > 1  # here\nclaim 1 = 2", "contradict"),
        ("given\nx > 0\nassume\nh: x < 0  # here\nclaim x = 7\nproof\ncontradiction by h\nend", "contradict"),
        ("given\nb > 1/0  # here\nclaim b > 0", "cannot hold"),
        ("given\nb > log(0)  # here\nclaim b > 0", "cannot hold"),
        ("given\nc in R\nassume\nforall t in R: 1/t^2 + t^2 >= c  # here\nclaim c <= 0", "cannot hold"),
    ],
)
def test_hypotheses_that_cannot_hold_are_named(text, named):
    assert named in refused(text)


@pytest.mark.parametrize(
    "text",
    [
        "claim f(1/2) = 1/2  # here",
        "given\nx in R\nclaim f(x) >= 0  # here",
        "claim forall t in R: f(t) >= 0  # here",
        "define g(t) := f(t)  # here\nclaim g(1/2) = 1/2",
        "given\nx in R\nassume\nf(x) > 0  # here\nclaim x = x",
        "define integral(k in Z) := floor(k) = k\nclaim not integral(1/2)  # here",
        "define z[i] := i - floor(i) for i in 1..3\nclaim z[3/2] = 1/2  # here",
    ],
)
def test_a_whole_parameter_takes_only_whole_numbers(text):
    assert "whole number" in refused(f"define f(k in Z) := k - floor(k)\n{text}")


def test_a_whole_parameter_takes_indices_and_sizes():
    (result,) = results("define f(k in Z) := k - floor(k)\nclaim f(2*i + n) = 0 for i in 1..n")
    assert result.verdict == "proved"


def test_a_whole_parameter_takes_no_variable_of_a_problem():
    with pytest.raises(InputError, match="whole number"):
        parse_problem("define f(k in Z) := k^2\nvariables\nx in R\nminimize f(x)")
