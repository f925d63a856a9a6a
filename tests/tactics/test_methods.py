"""The dearer methods prove the inequalities of a first course, and none of their false neighbours."""

import math
import random
from fractions import Fraction
from pathlib import Path

import pytest
from routine import lowered

from proofs.kernel import call, gt
from proofs.library.targets import prove_text
from proofs.tactics import Context, attempt
from proofs.tactics.budget import budget
from proofs.tactics.intervals import by_intervals
from proofs.tactics.search import THOROUGH

CLAIMS = Path(__file__).with_name("course_claims.txt").read_text("utf-8").splitlines()[1:]


def verdict(line):
    given, assumed, claim = (part.strip().replace(";", "\n") for part in line.replace("@", " for i in 1..n").split("|"))
    heads = [f"{heading}\n{lines}\n" for heading, lines in (("given", given), ("assume", assumed)) if lines]
    return prove_text(f"{''.join(heads)}claim {claim}").results[0].verdict


@pytest.mark.parametrize("line", CLAIMS, ids=lambda line: line.split("|")[-1].strip())
def test_a_claim_of_a_first_course_needs_no_proof(line):
    assert verdict(line) == "proved"


TIGHT = [
    "x >= 0 | | log(1 + x) >= x - x^2/2 + SLIP",
    "x in R | | (exp(x) + exp(-x))/2 <= exp(x^2*(1/2 - SLIP))",
    "a > 0; b > 0; c > 0 | | a/b + b/c + c/a >= 3 + SLIP",
    "a >= 0; b >= 0; c >= 0 | | a^3 + b^3 + c^3 >= (3 + SLIP)*a*b*c",
    "n in Z, n >= 1; x > -1 | | 1 + (1 + SLIP)*n*x <= (1 + x)^n",
    "x[i] > 0@ | | sum(x[i] for i in 1..n)*sum(1/x[i] for i in 1..n) >= (1 + SLIP)*n^2",
    "x[i] > 0@ | | (1 + SLIP)*prod(x[i] for i in 1..n) <= (sum(x[i] for i in 1..n)/n)^n",
    "Q in R^(d,d), positive semidefinite; u in R^d; v in R^d | | (1 + SLIP)*(u'Q*v)^2 <= (u'Q*u)*(v'Q*v)",
]
"""Each is true where `SLIP` is 0, and false where it is positive."""


@pytest.mark.parametrize("line", TIGHT, ids=lambda line: line.split("|")[-1].strip())
def test_a_tight_claim_is_not_proved_once_it_slips(line, monkeypatch):
    for module in ("induction", "methods.one_variable", "methods.polynomials", "methods.sums"):
        monkeypatch.setattr(f"proofs.tactics.{module}.is_plausible", lambda *_: True)
    hypotheses, goal = lowered(line.replace("SLIP", f"1/{random.Random(line).randrange(10**3, 10**9)}"))
    with budget(0.3):
        assert attempt(goal, Context().assuming(*hypotheses), THOROUGH) is None


@pytest.mark.parametrize("function", ["exp", "log", "sqrt", "inv"])
def test_intervals_place_a_value_to_six_digits_and_never_on_the_wrong_side(function):
    draw = random.Random(function)
    for _ in range(3):
        x = Fraction(draw.randrange(101, 900), 100)
        value = Fraction(1 / math.log(x) if function == "inv" else getattr(math, function)(x))
        term = call(function, call("log", x) if function == "inv" else x)
        for side in (1, -1):
            assert by_intervals(gt(side * (term - value) + value / 10**6), Context()) is not None
            assert by_intervals(gt(side * (term - value) - value / 10**12), Context()) is None
