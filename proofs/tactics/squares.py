"""Sums of squares with rational weights."""

from __future__ import annotations

from fractions import Fraction

from proofs.kernel import ZERO, Term, Theorem, add, call, combine, from_monomial, ge, gt, square
from proofs.tactics.monomials import root, times, total_degree

MAX_SQUARES = 40


def peel_squares(term: Term) -> tuple[list[tuple[Fraction, Term]], Term]:
    """Complete squares as in a Cholesky factorisation: their weights and bases, and what is left over."""
    found: list[tuple[Fraction, Term]] = []
    while len(found) < MAX_SQUARES:
        diagonal = {base: c for m, c in term.monomials if c > 0 and (base := root(m)) is not None}
        if not diagonal:
            break
        pivot = max(diagonal, key=lambda base: (total_degree(base), [(a.key, p) for a, p in reversed(base)]))
        weight = diagonal[pivot]
        # In one unknown, x^3 pairs x^2 with x even where the term has no x^2 to show it.
        lower = [((pivot[0][0], k),) for k in range(1, pivot[0][1])] if len(pivot) == 1 else []
        partners = [base for base in dict.fromkeys([*diagonal, *lower]) if base != pivot]
        crosses = (from_monomial(base, term.coefficient(times(pivot, base)) / (2 * weight)) for base in partners)
        base_term = from_monomial(pivot) + add(crosses)
        found.append((weight, base_term))
        term = term - base_term**2 * weight
    return found, term


def sum_of_squares(term: Term) -> Theorem | None:
    """`term >= 0`, or `term > 0` where a positive constant is among the squares."""
    squares, rest = peel_squares(term)
    if rest != ZERO:
        return None
    varying = [(weight, square(base)) for weight, base in squares if base.constant is None]
    return combine(ge(term) if len(varying) == len(squares) else gt(term), varying)


def square_root(term: Term) -> Term | None:
    """The `t` of which the term is the square."""
    squares, rest = peel_squares(term)
    if rest != ZERO or len(squares) != 1:
        return None
    weight, base = squares[0]
    scale = call("sqrt", weight)
    return None if scale.constant is None else base * scale
