"""SymPy finds the closed form of a sum, and the kernel does the induction."""

import sys

import pytest
from routine import lowered

from proofs.algebra import AlgebraError, sums
from proofs.algebra.effort import bounded
from proofs.kernel import call, fresh, symbol
from proofs.tactics import Context, attempt

k, r = fresh(), symbol("r")()


def is_proved(claim):
    hypotheses, goal = lowered(f"x[i] in R @ | | {claim}")
    return attempt(goal, Context().assuming(*hypotheses)) is not None


@pytest.mark.parametrize("claim", ["sum(1/(i*(i + 1)) @) < 1", "sum(i/2^i @) <= 2", "sum(i^3 @) = sum(i @)^2"])
def test_a_claim_that_induction_alone_does_not_reach_is_proved(claim):
    assert is_proved(claim)


@pytest.mark.parametrize("wrong", [lambda right, k: right / 2, lambda right, k: right - 1])
def test_a_wrong_closed_form_proves_nothing(monkeypatch, wrong):
    honest = sums.partial_sum
    monkeypatch.setattr(sums, "partial_sum", lambda body, k: (right := honest(body, k)) and wrong(right, k))
    assert not is_proved("sum(1/(i*(i + 1)) @) < 9/10")


def test_a_sum_of_data_or_a_harmonic_sum_has_no_closed_form():
    assert sums.partial_sum(2 * k() - 1, k) == k() ** 2
    assert sums.partial_sum(1 / k(), k) is None
    assert sums.partial_sum(symbol("x", arity=1)(k()), k) is None


def test_a_short_sum_that_would_take_sympy_a_minute_is_given_up():
    assert sums.partial_sum(k() ** 12 * call("pow", r, k()), k) is None


def test_the_bound_stops_work_that_catches_exceptions_and_leaves_no_trace():
    earlier = sys.gettrace()
    with pytest.raises(AlgebraError), bounded(100):
        for _ in range(1000):
            try:
                k()
            except Exception:
                continue
    assert sys.gettrace() is earlier
