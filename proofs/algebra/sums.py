"""Closed forms of sums and of recurrences."""

from __future__ import annotations

from functools import lru_cache

import sympy
from sympy.concrete.gosper import gosper_term

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import EVERY_FUNCTION, RATIONAL, Bridge
from proofs.algebra.effort import bounded
from proofs.kernel import Symbol, Term

MAX_SUMMAND = 200
MAX_SUMMING_CALLS = 500_000


@lru_cache(maxsize=256)
def partial_sum(body: Term, index: Symbol) -> Term | None:
    """The sum of the body from 1 up to the index, by Gosper's algorithm: `2*k - 1` gives `k^2`.

    It ignores side conditions, such as `r != 1` in a geometric sum.
    """
    bridge = Bridge(RATIONAL | {"pow"}, MAX_SUMMAND, about=[index])
    k = bridge.unknown(index(), integer=True)
    try:
        summand = bridge.to_sympy(body)
        if any(index in atom.free and name != k for atom, name in bridge.symbols.items()):
            return None
        with bounded(MAX_SUMMING_CALLS):
            if (ratio := gosper_term(summand, k)) is None:
                return None
            # The summand times this ratio is an antidifference, so the sum up to k is its value at k + 1.
            total = sympy.factor(summand * (ratio + 1))
            first = summand.subs(k, 1) - total.subs(k, 1)
        return bridge.to_term(total + first)
    except AlgebraError:
        return None


def solve_monomial_recurrence(d: Symbol, p: Symbol) -> Term:
    """The solution of `M(d, p) = M(d - 1, p) + M(d, p - 1)`, where `M(d, 0) = 1`, and `M(0, p) = 0` for `p > 0`.

    For the generating function `G(d) = sum(M(d, p) * t^p)` it reads `G(d) = G(d - 1) + t*G(d)`. SymPy solves that for
    the ratio of one `G` to the last, and multiplies the ratios. The differential equation of `G` gives the ratio of
    one coefficient to the last, and the product of those is `M`.
    """
    bridge = Bridge(EVERY_FUNCTION)
    variables, degree = (bridge.unknown(size(), integer=True, positive=True) for size in (d, p))
    (t, ratio), k = sympy.symbols("t ratio"), sympy.Symbol("k", integer=True)
    with bounded():
        _, growth = sympy.solve_linear(ratio - 1 - t * ratio, symbols=[ratio])
        series = sympy.product(growth, (k, 1, variables))
        above, below = sympy.fraction(sympy.cancel(series.diff(t) / series))
        two_terms = t**k * (1 + ratio * t)
        equation = sympy.expand((below * two_terms.diff(t) - above * two_terms) / t**k).coeff(t, 0)
        _, step = sympy.solve_linear(equation, symbols=[ratio])
        return bridge.to_term(sympy.combsimp(sympy.product(step, (k, 0, degree - 1))))
