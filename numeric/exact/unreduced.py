"""Fractions that are never reduced, for long sums of terms that share one very long denominator.

`Fraction` spends nearly all of such a sum on the greatest common divisor of each numerator and that denominator.
"""

from __future__ import annotations

from fractions import Fraction
from math import gcd


class Unreduced:
    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        """The denominator is positive."""
        self.numerator, self.denominator = numerator, denominator

    def __add__(self, other: Rational) -> Unreduced:
        common = gcd(self.denominator, other.denominator)
        mine, theirs = other.denominator // common, self.denominator // common
        return Unreduced(self.numerator * mine + other.numerator * theirs, self.denominator * mine)

    def __mul__(self, other: Rational) -> Unreduced:
        return Unreduced(self.numerator * other.numerator, self.denominator * other.denominator)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Unreduced:
        return Unreduced(-self.numerator, self.denominator)

    def __sub__(self, other: Rational) -> Unreduced:
        return self + -other

    def __rsub__(self, other: Rational) -> Unreduced:
        return -self + other

    def __pow__(self, exponent: int) -> Fraction:
        return Fraction(self.numerator, self.denominator) ** exponent

    def __eq__(self, other: object) -> bool:
        return other is self or (isinstance(other, Unreduced | Fraction | int) and (self - other).numerator == 0)

    def __lt__(self, other: Rational) -> bool:
        return (self - other).numerator < 0

    def __gt__(self, other: Rational) -> bool:
        return (self - other).numerator > 0


Rational = Unreduced | Fraction | int


def unreduced(value: Fraction | int) -> Unreduced | int:
    return value.numerator if value.denominator == 1 else Unreduced(value.numerator, value.denominator)
