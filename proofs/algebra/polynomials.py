"""Factors of polynomials and of their quotients."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import sympy

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import POLYNOMIAL, RATIONAL, Bridge, Expression
from proofs.algebra.effort import bounded
from proofs.kernel import Term, multiply


def factor(term: Term) -> tuple[Fraction, list[tuple[Term, int]]]:
    """A constant, and irreducible factors with their powers: `2*x^2 + 4*x + 2` gives 2 and `[(x + 1, 2)]`.

    A term that is too much for SymPy is left whole.
    """
    bridge = Bridge(POLYNOMIAL)
    try:
        with bounded():
            number, powers = sympy.factor_list(bridge.to_sympy(term))
    except AlgebraError:
        return Fraction(1), [(term, 1)]
    return Fraction(int(number.p), int(number.q)), [(bridge.to_term(base), int(power)) for base, power in powers]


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
