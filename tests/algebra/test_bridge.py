"""Terms go to SymPy and come back."""

from fractions import Fraction

import pytest
import sympy

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import EVERY_FUNCTION, Bridge
from proofs.algebra.factors import factor
from proofs.algebra.polynomials import lowest_terms
from proofs.kernel import add, call, fresh, summation, symbol

x, y, n, a, i = symbol("x")(), symbol("y")(), symbol("n", "size")(), symbol("a", arity=1), fresh()
TOTAL = summation(i, 1, n, a(i()) * x)


@pytest.mark.parametrize(
    "term",
    [
        x * x / 3 - 2 * y + 1,
        (x + y) ** -2,
        1 / call("sqrt", 1 + x * x),
        call("pow", x, Fraction(3, 2)) + call("pow", x, y),
        call("exp", 1) * call("log", x),
        call("max", x, y) - call("abs", x) + call("floor", y) + call("step", x),
        call("binomial", n + 2, n),
        TOTAL * a(n),
    ],
)
def test_a_term_comes_back_as_it_went(term):
    for bridge in (Bridge(), Bridge(frozenset()), Bridge(EVERY_FUNCTION)):
        assert bridge.to_term(bridge.to_sympy(term)) == term


def test_sympy_sees_no_index_and_no_name_of_the_user():
    seen = Bridge().to_sympy(TOTAL + a(n))
    assert not seen.has(sympy.Sum, sympy.Indexed)
    assert sorted(each.name for each in seen.free_symbols) == ["a00000", "a00001", "a00002"]


def test_an_unknown_carries_its_assumptions():
    bridge = Bridge()
    bridge.unknown(x, positive=True)
    assert bridge.to_term(bridge.to_sympy(call("sqrt", x * x))) == x


@pytest.mark.parametrize("answer", [sympy.oo, sympy.zoo, sympy.I, sympy.Float(0.5), sympy.pi, sympy.Symbol("z")])
def test_an_answer_that_is_no_term_is_refused(answer):
    with pytest.raises(AlgebraError):
        Bridge().to_term(answer + 1)


def test_a_term_past_the_limit_is_not_given_to_sympy():
    with pytest.raises(AlgebraError, match="limit"):
        Bridge(limit=50).to_sympy(call("exp", add(x**k for k in range(12))))


def test_factors_and_lowest_terms():
    assert factor(2 * x * x + 4 * x + 2) == (2, [(x + 1, 2)])
    assert lowest_terms(1 / x + 1 / y).term == (x + y) / (x * y)
    assert lowest_terms((x * x - 1) / (2 * x + 2)).term == (x - 1) / 2
