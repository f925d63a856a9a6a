"""Identities and signs in one variable."""

import pytest

from proofs.kernel import ONE, ZERO, call, conjuncts, eq, fresh, gt, lt, symbol
from proofs.tactics import Context
from proofs.tactics.calculus import Cell
from proofs.tactics.lemmas import exp, log

T = fresh("t", "real")
t, q = T(), symbol("q")()
KNOWN = Context().assuming(gt(q), lt(q, 1))


def sqrt(x):
    return call("sqrt", x)


@pytest.mark.parametrize(
    ("term", "low", "high", "unit"),
    [
        (exp(2 * t) - exp(t) + 1, None, None, 1),
        (t**4 - 3 * t**3 + t + 9, None, None, 1),
        (t - sqrt(1 + t**2), None, None, -1),
        (exp(t**2 / 2) - (exp(t) + exp(-t)) / 2, None, None, 1),
        (exp(q * t + t**2 / 8) - 1 + q - q * exp(t), None, None, 1),
        (exp(-t) - 1 + t - t**2 / 2, ZERO, None, -1),
        (log(t) - 2 * (t - 1) / (t + 1), ONE, None, 1),
        (t * log(t) ** 2 + 2 * t * log(t) + t + 1, ZERO, None, 1),
        (t + t**2 + log(1 - t), ZERO, ONE / 2, 1),
        (t**4 - 3 * t**3 + t + 6, None, None, None),
        (exp(t**2 / 3) - (exp(t) + exp(-t)) / 2, None, None, None),
        (exp(-t) - 1 + t - t**2 / 2, None, None, None),
        (t + t**2 + log(1 - t), ZERO, ONE, None),
        (-1 / t + 1, -ONE, ONE, None),
    ],
)
def test_a_term_gets_the_sign_that_it_keeps_and_none_if_it_changes_sign(term, low, high, unit):
    cell = Cell.of(T, low, high, KNOWN)
    found = cell.algebra.sign(term)
    assert (found and found.unit) == unit
    if found:
        assert found.theorem.conclusion.term == term * unit
        assert found.theorem.hypotheses <= {gt(q), lt(q, 1), *conjuncts(cell.formula)}


@pytest.mark.parametrize(
    "term",
    [
        sqrt(q * t**2 / (1 + t)) - t * sqrt(q) / sqrt(1 + t),
        log(t**2 + t) - log(t) - log(t + 1),
        call("pow", t, ONE * 3 / 2) - t * sqrt(t),
        1 / (sqrt(1 + t**2) - t) - sqrt(1 + t**2) - t,
    ],
)
def test_an_identity_that_needs_a_positive_variable_is_proved_only_for_one(term):
    assert Cell.of(T, ZERO, None, KNOWN).algebra.vanishes(term).conclusion == eq(term)
    assert Cell.of(T, ZERO, None, KNOWN).algebra.vanishes(term + t / 1000) is None


def test_a_root_of_a_square_is_not_its_base_where_that_is_negative():
    below = Cell.of(T, None, ZERO, KNOWN).algebra
    assert below.vanishes(sqrt(t**2) - t) is None
    assert below.vanishes(sqrt(t**2) + t) is not None
