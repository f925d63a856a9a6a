"""The kernel's derivative against difference quotients, and the premises of its scheme."""

import math
import random

import pytest

from proofs import kernel as k
from proofs.tactics import Context, attempt

T = k.symbol("t")
t = T()
TOTAL = {
    "inv": lambda x: 1 / x if x else 0,
    "exp": lambda x: math.exp(min(x, 50)),
    "log": lambda x: math.log(x) if x > 0 else 0,
    "sqrt": lambda x: math.sqrt(max(x, 0)),
    "pow": lambda x, p: math.exp(min(p * math.log(x), 50)) if x > 0 else 0,
}


def value(term, at):
    def atom(a):
        return at if isinstance(a, k.Entry) else TOTAL[a.function](*(value(each, at) for each in a.arguments))

    return sum(c * math.prod(atom(a) ** p for a, p in monomial) for monomial, c in term.monomials)


def random_term(rng, depth):
    if not depth:
        return t * rng.choice([1, -1, 2]) + rng.randint(-1, 2)
    a, b = random_term(rng, depth - 1), random_term(rng, depth - 1)
    return rng.choice([a + b, a * b, k.call("pow", a, b / 3), *(k.call(f, a) for f in ("inv", "exp", "log", "sqrt"))])


def test_where_a_term_is_said_to_be_smooth_its_slope_is_the_limit_of_its_chords():
    rng, compared = random.Random(0), 0
    for _ in range(300):
        term, at = random_term(rng, rng.randint(1, 3)), rng.uniform(-1.5, 1.5)
        found = k.derivative(term, T)
        margins = [(part.sign, value(part.term, at)) for part in k.conjuncts(found.smooth) if part != k.FALSE]
        if found.smooth != k.FALSE and all((abs(m) if sign == "!=" else m) > 0.05 for sign, m in margins):
            chord = (value(term, at + 1e-6) - value(term, at - 1e-6)) / 2e-6
            if abs(value(term, at)) < 1e4:
                assert value(found.slope, at) == pytest.approx(chord, rel=1e-4, abs=1e-4)
                compared += 1
    assert compared > 100


def test_a_sum_is_differentiated_term_by_term():
    i, n, a = k.symbol("i", "integer"), k.symbol("n", "size"), k.symbol("a", arity=1)
    found = k.derivative(k.summation(i, 1, n(), k.call("log", a(i()) + t)), T)
    assert found.slope == k.summation(i, 1, n(), 1 / (a(i()) + t))
    assert found.smooth == k.for_each(i, 1, n(), k.gt(a(i()) + t))


def premises_hold(theorem):
    premises = [part.negation for part in k.disjuncts(theorem.conclusion)[:-1]]
    return attempt(k.all_of(*premises), Context(), 1) is not None


@pytest.mark.parametrize("scheme", [k.mean_value, k.intermediate_value])
def test_the_scheme_does_not_reach_across_a_pole(scheme):
    f = 1 / (t - k.ONE / 2) if scheme is k.intermediate_value else -1 / t
    assert not premises_hold(scheme(T, f, -k.ONE, k.ONE))
    assert premises_hold(scheme(T, 1 / t - k.ONE / 2, k.ONE, 3 * k.ONE))


def test_a_logarithm_is_continuous_at_zero_only_times_its_argument():
    log = k.call("log", t)
    assert premises_hold(k.mean_value(T, t * log, k.ZERO, k.ONE, [(k.ONE, t)]))
    assert not premises_hold(k.mean_value(T, log, k.ZERO, k.ONE, [(k.ONE, t)]))
    assert not premises_hold(k.mean_value(T, log, k.ZERO, k.ONE, [(1 / t, t)]))


@pytest.mark.parametrize("function", ["floor", "step", "delta", "abs"])
def test_a_function_that_jumps_or_bends_has_no_derivative(function):
    with pytest.raises(k.KernelError):
        k.mean_value(T, -k.call(function, t), k.ZERO, k.ONE)
