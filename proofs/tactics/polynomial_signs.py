"""The sign of a polynomial in one atom, such as `t` or `exp(t)`, on the range that the atom is known to have.

The range is cut until, on each part `[a, b]`, the polynomial is a positive combination of products of `x - a` and
`b - x`. That ends wherever it has no zero in the range.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import comb

from proofs.kernel import Relation, Term, Theorem, assume, combine, ge, gt, le, product
from proofs.tactics.comparisons import Sign
from proofs.tactics.elementary import Elementary
from proofs.tactics.evidence import ground_facts
from proofs.tactics.logic import Unproved, by_cases, term_of, trivial
from proofs.tactics.monomials import by_power

MAX_CUTS = 8

Bound = tuple[Fraction, Theorem]
"""A number, and that the atom is on the right side of it."""


def polynomial_sign(term: Term, algebra: Elementary) -> Sign | None:
    step = algebra.in_powers(term)
    if len(step.after.atoms) != 1:
        return None
    (atom,) = step.after.atoms
    parts = by_power(step.after, atom)
    coefficients = [parts[k].coefficient(()) if k in parts else Fraction(0) for k in range(max(parts) + 1)]
    if len(coefficients) < 3:
        return None
    low, high = (_bound(atom.term, side, algebra) for side in (-1, 1))
    inside = low[0] if low else high[0] if high else 0
    unit = 1 if _shifted(coefficients, Fraction(inside), 1)[0] > 0 else -1
    try:
        proof = _positive([c * unit for c in coefficients], gt(step.after * unit), atom.term, low, high, MAX_CUTS)
    except Unproved:
        return None
    return Sign(unit, combine(gt(term * unit), [(1, proof), (unit, step.theorem)]))


def _bound(x: Term, side: int, algebra: Elementary) -> Bound | None:
    """The best number on that side of `x`, among 0, 1 and those that the context names."""
    named = {abs(known.term.coefficient(())) for known in ground_facts(algebra.context)}
    for number in sorted({Fraction(0), Fraction(1), *named, *(-each for each in named)}, key=lambda c: c * side):
        if proof := algebra.shows(ge((number - x) * side)):
            return number, proof
    return None


def _shifted(coefficients: Sequence[Fraction], start: Fraction, step: Fraction | int) -> list[Fraction]:
    """The coefficients in `z` of the polynomial at `start + step*z`."""
    return [
        step**k * sum((c * comb(j, k) * start ** (j - k) for j, c in enumerate(coefficients) if j >= k), Fraction(0))
        for k in range(len(coefficients))
    ]


def _positive(
    coefficients: Sequence[Fraction], goal: Relation, x: Term, low: Bound | None, high: Bound | None, cuts: int
) -> Theorem:
    if (certificate := _certificate(coefficients, low, high)) is not None:
        return combine(goal, certificate)
    if not cuts:
        raise Unproved(goal)
    if low and high:
        middle = (low[0] + high[0]) / 2
    else:
        middle = low[0] + 1 + abs(low[0]) if low else high[0] - 1 - abs(high[0]) if high else Fraction(0)
    if _shifted(coefficients, middle, 1)[0] <= 0:
        raise Unproved(goal)

    def half(case: Theorem) -> Theorem:
        ends = (low, (middle, case)) if case.conclusion == le(x, middle) else ((middle, assume(gt(x, middle))), high)
        return _positive(coefficients, goal, x, ends[0], ends[1], cuts - 1)

    return by_cases(le(x, middle), goal, half)


def _certificate(
    coefficients: Sequence[Fraction], low: Bound | None, high: Bound | None
) -> list[tuple[Fraction, Theorem]] | None:
    """Weights of products of the bounds that add up to the polynomial less a positive number."""
    degree, one = len(coefficients) - 1, trivial(gt(1))
    if low and high and term_of(low[1]) != -term_of(high[1]):
        width = high[0] - low[0]
        local = _shifted(coefficients, low[0], width)
        bernstein = [sum(local[j] * comb(k, j) / comb(degree, j) for j in range(k + 1)) for k in range(degree + 1)]
        if (least := min(bernstein)) <= 0:
            return None
        weights = [(each - least) * comb(degree, k) / width**degree for k, each in enumerate(bernstein)]
        return [(c, reduce(product, [low[1]] * k + [high[1]] * (degree - k))) for k, c in enumerate(weights) if c]
    if (end := low or high) is None:
        return None
    local = _shifted(coefficients, end[0], 1 if low else -1)
    if local[0] <= 0 or min(local) < 0:
        return None
    return [(c, reduce(product, [end[1]] * k, one)) for k, c in enumerate(local) if k and c]
