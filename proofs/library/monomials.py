"""The monomials behind the polynomial kernels `(u'v)^p` and, where `affine` is set, `(1 + u'v)^p`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from numbers import Integral

import sympy
from sympy.ntheory.multinomial import multinomial_coefficients

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import EVERY_FUNCTION, Bridge
from proofs.algebra.sums import solve_monomial_recurrence
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Term,
    Theorem,
    all_of,
    conjoin,
    definition,
    eq,
    ge,
    implies,
    substitute,
    symbol,
)
from proofs.language.errors import InputError, UndecidedError
from proofs.tactics import Context, Unproved, prove
from proofs.tactics.monomials import calls

MAX_COUNT_DIGITS = 4_000
MAX_LISTED_EXPONENTS = 10_000_000
MAX_LISTED_DEGREE = 10_000

_D, _P = symbol("d", "integer"), symbol("p", "integer")


def monomial_count(d: int | sympy.Expr, p: int | sympy.Expr, *, affine: bool = False) -> sympy.Expr:
    """How many monomials in `d` variables have degree `p`, or at most `p`. Either size may be a SymPy symbol.

    >>> monomial_count(*sympy.symbols("d p"))
    binomial(d + p - 1, p)
    >>> monomial_count(5, 10)
    1001
    """
    d, p = _size("dimension d", d, 1), _size("degree p", p, 0)
    # The constant 1 of the affine kernel acts as one more variable.
    variables = d + 1 if affine else d
    if not (isinstance(d, int) and isinstance(p, int)):
        return _count_at(variables, p)
    factors = min(p, variables - 1)
    # C(n, k) >= 2^k where n >= 2k, so this many factors settle whether the count is past the limit.
    leading = range(min(factors, 4 * MAX_COUNT_DIGITS))
    if sum(math.log10(variables + p - 1 - k) - math.log10(k + 1) for k in leading) >= MAX_COUNT_DIGITS:
        raise InputError(f"the number of monomials has more than {MAX_COUNT_DIGITS:,} digits, which is the limit")
    return _count_at(variables, p)


def _size(name: str, value: int | sympy.Expr, least: int) -> int | sympy.Expr:
    """A whole number of any type as an `int`, or an expression in symbols as it is."""
    if isinstance(value, sympy.Expr) and value.free_symbols:
        return value
    if not isinstance(value, Integral):
        raise InputError(f"the {name} must be a whole number or a SymPy symbol, not {value!r}")
    if int(value) < least:
        raise InputError(f"the {name} must be at least {least}, not {value}")
    return int(value)


def _count_at(d: int | sympy.Expr, p: int | sympy.Expr) -> sympy.Expr:
    bridge = Bridge(EVERY_FUNCTION)
    sizes = {bridge.unknown(_D()): d, bridge.unknown(_P()): p}
    return bridge.to_sympy(derive_count()[0]).xreplace(sizes)


@cache
def derive_count() -> tuple[Term, Theorem]:
    """SymPy's formula for the number `M(d, p)` of monomials, and the theorem that it obeys their recurrence.

    A monomial either lacks the last variable or is that variable times one of the degree before, so
    `M(d, p) = M(d - 1, p) + M(d, p - 1)`. There is one of degree 0, and one of each degree in a single variable.
    These three laws fix `M` for all `d >= 1` and `p >= 0`.
    """
    d, p = _D(), _P()
    try:
        count = solve_monomial_recurrence(_D, _P)

        def at(variables: Term, degree: Term) -> Term:
            return substitute(count, {_D: variables, _P: degree})

        recurrence = eq(count, at(d - 1, p) + at(d, p - 1))
        laws = [implies(all_of(ge(d, 2), ge(p, 1)), recurrence), implies(ge(d, 1), eq(at(d, ZERO), 1))]
        theorems = [_by_pascal(law, count, at(d, ZERO)) for law in laws]
        # In one variable the count stays as it is from each degree to the next.
        level = implies(ge(p, 1), eq(at(ONE, p), at(ONE, p - 1)))
        return count, conjoin(*theorems, _by_pascal(level, at(ONE, p), at(ZERO, p)))
    except (AlgebraError, Unproved) as error:
        raise UndecidedError("the formula for the number of monomials could not be proved") from error


def _by_pascal(law: Formula, *terms: Term) -> Theorem:
    """The law, from the definition of each binomial coefficient in the terms."""
    known = (definition("binomial", *atom.arguments) for term in terms for atom in calls(term, "binomial"))
    return prove(law, Context().knowing(*known))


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
