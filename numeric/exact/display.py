"""Fractions in a document."""

from __future__ import annotations

from fractions import Fraction

from proofs.language.build import number
from proofs.reading.linear import rational
from proofs.writeup.document import Inline, Rounded

LONGEST = 10**15


def shown(value: Fraction | float) -> Inline:
    """A fraction as it is if it is short enough to read, and anything else rounded."""
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) < LONGEST:
        return number(value)
    return Rounded(float(value))


def ratio_text(value: Fraction) -> str:
    """Always `p/q`, however long: Python itself declines to print more than 4,300 digits."""
    exact = rational(value)
    return f"{exact.p}/{exact.q}"
