"""Exact numbers, which become rigorous balls where a root, an exponential or a logarithm is irrational.

A float stays a float, for searches that need speed and not rigour.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

PRECISION = 256
MAX_EXACT_BITS = 100_000

_T = TypeVar("_T")


class UnknownError(ArithmeticError):
    """The balls are too wide to tell, or a number is too large to compute."""


def _of_two_numbers(method: Callable[[Ball, Real], _T]) -> Callable[[Ball, Real], _T]:
    """Leave the operation to the other side if that is no number, so that an array applies it to each entry."""
    return lambda ball, other: method(ball, other) if isinstance(other, Real) else NotImplemented


@dataclass(frozen=True)
class Ball:
    """A real number, known to lie in an interval of python-flint's. An order in doubt raises `UnknownError`."""

    interval: Any
    square: Fraction | int | None = None
    """Its exact square, if it is the root of a rational. So lengths compare exactly, ties included."""

    @_of_two_numbers
    def __add__(self, other: Real) -> Real:
        return _enclose(operator.add, self, other)

    @_of_two_numbers
    def __mul__(self, other: Real) -> Real:
        if self.square is not None and (square := _square(other)) is not None:
            return sqrt(self.square * square)
        return 0 if other == 0 else _enclose(operator.mul, self, other)

    def __neg__(self) -> Real:
        return _enclose(operator.neg, self)

    @_of_two_numbers
    def __sub__(self, other: Real) -> Real:
        return 0 if self.square is not None and self.square == _square(other) else self + -other

    def __rsub__(self, other: Real) -> Real:
        return -self + other

    def __abs__(self) -> Real:
        return self if self.square is not None else _enclose(abs, self)

    @_of_two_numbers
    def __lt__(self, other: Real) -> bool:
        return sign(self - other) < 0

    @_of_two_numbers
    def __gt__(self, other: Real) -> bool:
        return sign(self - other) > 0

    @_of_two_numbers
    def __le__(self, other: Real) -> bool:
        return not self > other

    @_of_two_numbers
    def __ge__(self, other: Real) -> bool:
        return not self < other

    def __float__(self) -> float:
        return float(self.interval)

    def __str__(self) -> str:
        return str(self.interval.str(12, radius=False))

    __radd__ = __add__
    __rmul__ = __mul__


Real = int | Fraction | float | Ball


def _square(x: Real) -> Fraction | int | None:
    """The exact square of a number that is not negative."""
    if isinstance(x, Ball):
        return x.square
    return None if isinstance(x, float) or x < 0 else x * x


def _enclose(operation: Callable[..., Any], *arguments: Real) -> Ball:
    import flint

    with flint.ctx.workprec(PRECISION):
        balls = [x.interval if isinstance(x, Ball) else flint.arb(flint.fmpq(*x.as_integer_ratio())) for x in arguments]
        result = operation(*balls)
    if not result.is_finite():
        raise UnknownError("a number is too large")
    return Ball(result)


def signs(x: Real) -> frozenset[int]:
    """The signs that `x` can have: just one, unless it is a ball around 0."""
    if isinstance(x, Ball):
        ball = x.interval
        return frozenset(s for s, no in ((-1, ball >= 0), (0, ball != 0), (1, ball <= 0)) if not no)
    if type(x) is Fraction:
        x = x.numerator
    if x != x:
        raise UnknownError("a number is too large")
    return _SIGNS[(x > 0) - (x < 0)]


_SIGNS = {each: frozenset([each]) for each in (-1, 0, 1)}


def sign(x: Real) -> int:
    first, *others = signs(x)
    if others:
        raise UnknownError("a number is too near 0 to tell its sign")
    return first


def reciprocal(x: Real) -> Real:
    if isinstance(x, Ball):
        return _enclose(lambda ball: 1 / ball, x) if x.square is None else sqrt(reciprocal(x.square))
    return 1 / x if isinstance(x, float) else Fraction(x.denominator, x.numerator)


def maximum(x: Real, y: Real) -> Real:
    if not isinstance(x, Ball) and not isinstance(y, Ball):
        return max(x, y)
    possible = signs(x - y)
    return x if -1 not in possible else y if 1 not in possible else _enclose(lambda a, b: a.max(b), x, y)


def minimum(x: Real, y: Real) -> Real:
    greater = maximum(x, y)
    return y if greater is x else x if greater is y else _enclose(lambda a, b: a.min(b), x, y)


def floor(x: Real) -> int:
    if not isinstance(x, Ball):
        return math.floor(x)
    whole = _enclose(lambda ball: ball.floor(), x).interval.unique_fmpz() if abs(float(x)) < 1e60 else None
    if whole is None:
        raise UnknownError("a number is too near a whole one to tell its floor")
    return int(whole)


def sqrt(x: Real) -> Real:
    """Of a number that is known not to be negative."""
    if isinstance(x, float):
        return math.sqrt(x)
    if not isinstance(x, Ball):
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
        if root * root == x:
            return root
        return Ball(_enclose(lambda ball: ball.sqrt(), x).interval, x)
    return _enclose(lambda ball: ball.nonnegative_part().sqrt(), x)


def exp(x: Real) -> Real:
    if isinstance(x, float):
        return math.exp(x)
    return 1 if x == 0 else _enclose(lambda ball: ball.exp(), x)


def log(x: Real) -> Real:
    """Of a positive number."""
    if isinstance(x, float):
        return math.log(x)
    return 0 if x == 1 else _enclose(lambda ball: ball.log(), x)


def whole_power(x: Real, exponent: int) -> Real:
    if exponent < 0:
        return whole_power(reciprocal(x), -exponent)
    if isinstance(x, float):
        return x**exponent
    if not isinstance(x, Ball):
        bits = max(abs(x.numerator), x.denominator).bit_length() - 1
        if bits * exponent <= MAX_EXACT_BITS:
            return x if exponent == 1 else x**exponent
    if exponent <= 1:
        return x if exponent else 1
    if exponent >= 2**64:
        raise UnknownError("a power is too large")
    square = x.square if isinstance(x, Ball) else None
    half = whole_power(square or _enclose(operator.mul, x, x), exponent // 2)
    return half * x if exponent % 2 else half


def real_power(x: Real, exponent: Real) -> Real:
    """Of a positive number."""
    if isinstance(exponent, Fraction) and exponent.denominator == 2:
        return whole_power(sqrt(x), exponent.numerator)
    return exp(exponent * log(x))
