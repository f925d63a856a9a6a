"""The monomials behind the polynomial kernels `(u'v)^p` and, where `affine` is set, `(1 + u'v)^p`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from sympy.ntheory.multinomial import multinomial_coefficients

from proofs.language.errors import InputError

MAX_COUNT_DIGITS = 4_000
MAX_LISTED_EXPONENTS = 10_000_000
MAX_LISTED_DEGREE = 10_000


def monomial_count(d: int | sympy.Expr, p: int | sympy.Expr, *, affine: bool = False) -> sympy.Expr:
    """How many monomials in `d` variables have degree `p`, or at most `p`. Either size may be a SymPy symbol.

    >>> monomial_count(*sympy.symbols("d p"))
    binomial(d + p - 1, p)
    >>> monomial_count(5, 10)
    1001
    """
    # The constant 1 of the affine kernel acts as one more variable.
    variables = d + 1 if affine else d
    if not (isinstance(d, int) and isinstance(p, int)):
        return sympy.binomial(variables + p - 1, p)
    if d < 1:
        raise InputError(f"the dimension d must be at least 1, not {d}")
    if p < 0:
        raise InputError(f"the degree p must be at least 0, not {p}")
    factors = min(p, variables - 1)
    # C(n, k) >= 2^k where n >= 2k, so this many factors settle whether the count is past the limit.
    leading = range(min(factors, 4 * MAX_COUNT_DIGITS))
    if sum(math.log10(variables + p - 1 - k) - math.log10(k + 1) for k in leading) >= MAX_COUNT_DIGITS:
        raise InputError(f"the number of monomials has more than {MAX_COUNT_DIGITS:,} digits, which is the limit")
    return sympy.Integer(math.comb(variables + p - 1, factors))


@dataclass(frozen=True)
class FeatureMap:
    """The kernel as `K(u, v) = sum(weights[k] * u^exponents[k] * v^exponents[k] for each k)`."""

    exponents: tuple[tuple[int, ...], ...]
    weights: tuple[int, ...]

    def at(self, point: Sequence[int | Fraction]) -> list[int | Fraction]:
        """The value of each monomial, without its weight."""
        return [math.prod(x**power for x, power in zip(point, row, strict=True)) for row in self.exponents]

    def monomials(self, name: str = "x") -> list[sympy.Expr]:
        """The monomials in the symbols `x1`, `x2` and so on."""
        variables = [sympy.Symbol(f"{name}{c + 1}", real=True) for c in range(len(self.exponents[0]))]
        return [sympy.Mul(*(x**power for x, power in zip(variables, row, strict=True))) for row in self.exponents]

    def to_sympy(self, name: str = "x") -> sympy.Matrix:
        """The column of features whose plain inner product is the kernel.

        >>> list(feature_map(2, 2).to_sympy())
        [x1**2, sqrt(2)*x1*x2, x2**2]
        """
        return sympy.Matrix([sympy.sqrt(w) * term for w, term in zip(self.weights, self.monomials(name), strict=True)])


def feature_map(d: int, p: int, *, affine: bool = False) -> FeatureMap:
    """The monomials with their multinomial coefficients, by rising degree and then as in a dictionary."""
    if int(monomial_count(d, p, affine=affine)) * d > MAX_LISTED_EXPONENTS or p > MAX_LISTED_DEGREE:
        raise InputError(
            f"the monomials for d = {d} and p = {p} are too many to list",
            mend=f"The limits are {MAX_LISTED_EXPONENTS:,} exponents in all, and the degree {MAX_LISTED_DEGREE:,}.",
        )
    terms = sorted(multinomial_coefficients(d + 1 if affine else d, p).items(), reverse=True)
    return FeatureMap(tuple(tuple(row[-d:]) for row, _ in terms), tuple(int(weight) for _, weight in terms))
