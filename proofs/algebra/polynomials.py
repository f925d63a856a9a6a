"""Quotients of polynomials, in lowest terms."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.algebra.bridge import RATIONAL, Bridge, Expression
from proofs.algebra.effort import bounded
from proofs.kernel import Term, multiply


@dataclass(frozen=True)
class Ratio:
    """A quotient in lowest terms. On each side the first factor is a monomial, and the others are irreducible sums."""

    above: tuple[Term, ...]
    below: tuple[Term, ...]

    @property
    def term(self) -> Term:
        return multiply([*self.above, *(1 / each for each in self.below)])


def lowest_terms(term: Term) -> Ratio:
    """`1/a + 1/b` gives `(a + b)/(a*b)`. The two are equal only where no denominator is 0."""
    bridge = Bridge(RATIONAL)
    with bounded():
        return as_ratio(bridge.to_sympy(term), bridge)


def as_ratio(expression: Expression, bridge: Bridge) -> Ratio:
    above, below = sympy.fraction(sympy.together(expression))
    if above.has(sympy.Add) and below != 1:
        above, below = sympy.fraction(sympy.factor(above / below))
    return Ratio(_factors(above, bridge), _factors(below, bridge))


def _factors(polynomial: Expression, bridge: Bridge) -> tuple[Term, ...]:
    if not polynomial.has(sympy.Add):
        return (bridge.to_term(polynomial),)
    number, powers = sympy.factor_list(polynomial)
    terms = [bridge.to_term(number), *(bridge.to_term(base) for base, power in powers for _ in range(power))]
    sums = [term for term in terms if len(term.monomials) > 1]
    return (multiply(term for term in terms if term not in sums), *sums)
