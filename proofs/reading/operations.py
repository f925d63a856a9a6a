"""The operations of the language on exact numbers and nested lists, and the error for one that has no value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from proofs.language.errors import InputError
from proofs.language.source import to_source
from proofs.language.syntax import (
    Call,
    Expr,
)
from proofs.reading import arithmetic
from proofs.reading.arithmetic import Ball, Real, UnknownError, sign, signs
from proofs.reading.spectrum import eigenvalues

EXACT = {int, Fraction}


class UndefinedError(ArithmeticError):
    """An expression has no value."""

    def __init__(self, subject: Expr, cause: str) -> None:
        super().__init__(subject, cause)
        self.subject, self.cause = subject, cause

    def __str__(self) -> str:
        return f"`{to_source(self.subject)}` is undefined: {self.cause}"


def add_up(*terms: Any) -> Any:
    """Without the 0 that `sum` starts from: adding that to a fraction costs as much as any other term."""
    return reduce(operator.add, terms) if terms else 0


def dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    if Fraction not in (kinds := {*map(type, left), *map(type, right)}) or not kinds <= EXACT:
        return sum(map(operator.mul, left, right))
    above, below = 0, 1
    for a, b in zip(left, right, strict=False):
        common = math.lcm(below, own := a.denominator * b.denominator)
        above, below = above * (common // below) + a.numerator * b.numerator * (common // own), common
    return Fraction(above, below)


def transposed(matrix: list[list[Any]]) -> list[list[Any]]:
    if not matrix:
        raise UnknownError("a matrix has no rows")
    return [list(column) for column in zip(*matrix, strict=True)]


PRODUCTS: dict[tuple[int, int], Callable[[Any, Any], Any]] = {
    (1, 1): dot,
    (1, 2): lambda row, matrix: [dot(row, column) for column in transposed(matrix)],
    (2, 1): lambda matrix, column: [dot(row, column) for row in matrix],
    (2, 2): lambda left, right: [PRODUCTS[1, 2](row, right) for row in left],
}


def _inverse(matrix: list[list[Any]], subject: Expr) -> list[list[Any]]:
    from proofs.reading.linear import inverse

    if (found := inverse(matrix)) is None:
        raise UndefinedError(subject, "the matrix is singular")
    return found


def as_whole(value: Any) -> int:
    if isinstance(value, Ball):
        raise UnknownError("a whole number is too large")
    return int(value)


def raised(base: Real, exponent: Real, subject: Expr) -> Real:
    if not isinstance(exponent, Ball) and exponent == int(exponent):
        if exponent < 0 and sign(base) == 0:
            raise UndefinedError(subject, "it divides by 0")
        return arithmetic.whole_power(base, int(exponent))
    if sign(base) > 0:
        return arithmetic.real_power(base, exponent)
    if sign(base) == 0 and sign(exponent) > 0:
        return 0
    if isinstance(exponent, Ball):
        raise UnknownError("the exponent may be a whole number")
    raise UndefinedError(subject, "it divides by 0" if base == 0 else "the base of a fractional power is negative")


def named_function(expr: Call) -> Callable[..., Any]:
    def sqrt(x: Real) -> Real:
        if -1 in signs(x) and sign(x) < 0:
            raise UndefinedError(expr, "its argument is negative")
        return arithmetic.sqrt(x)

    def log(x: Real) -> Real:
        if sign(x) <= 0:
            raise UndefinedError(expr, "its argument is not positive")
        return arithmetic.log(x)

    def spectrum(matrix: list[list[Real]]) -> list[Real]:
        if (values := eigenvalues(matrix)) is None:
            raise UndefinedError(expr, "the matrix is not symmetric")
        return values

    def binomial(n: int, k: int) -> int:
        if 0 <= k <= n and min(k, n - k) * n.bit_length() > arithmetic.MAX_EXACT_BITS:
            raise UnknownError("a binomial coefficient is too large")
        return math.comb(n, k) if min(n, k) >= 0 else 0

    def digit(number: int, base: int, place: int) -> int:
        if base < 1:
            raise UndefinedError(expr, "its base is below 1")
        return number // base ** min(place - 1, number.bit_length() + 1) % base if place > 0 else 0

    functions: dict[str, Callable[..., Any]] = {
        "digit": lambda *numbers: digit(*map(as_whole, numbers)),
        "abs": abs,
        "sqrt": sqrt,
        "exp": arithmetic.exp,
        "log": log,
        "floor": arithmetic.floor,
        "binomial": lambda n, k: binomial(as_whole(n), as_whole(k)),
        "max": lambda *xs: reduce(arithmetic.maximum, xs),
        "min": lambda *xs: reduce(arithmetic.minimum, xs),
        "sum": sum,
        "ones": lambda n: [1] * as_whole(n),
        "eye": lambda n: [[int(i == j) for j in range(as_whole(n))] for i in range(as_whole(n))],
        "eigenvalues": spectrum,
        "inv": lambda matrix: _inverse(matrix, expr),
    }
    if expr.function not in functions:
        raise InputError(f"there is no function `{expr.function}`", expr.span)
    return functions[expr.function]
