"""Irreducible factors of a polynomial in atoms, from FLINT. SymPy takes seconds on some that have twenty terms."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import flint

from proofs.kernel import Term, add, from_monomial

MAX_MONOMIALS = 400
"""A longer term is left whole."""


def factor(term: Term) -> tuple[Fraction, list[tuple[Term, int]]]:
    """A constant, and factors with their powers: `2*x^2 + 4*x + 2` gives 2 and `[(x + 1, 2)]`."""
    atoms = term.atoms
    if not atoms or len(term.monomials) > MAX_MONOMIALS:
        return (Fraction(1), [(term, 1)]) if atoms else (term.coefficient(()), [])
    ring = flint.fmpq_mpoly_ctx.get(("a", len(atoms)), "lex")
    coefficients = {
        tuple(dict(monomial).get(atom, 0) for atom in atoms): flint.fmpq(c.numerator, c.denominator)
        for monomial, c in term.monomials
    }
    scale, factors = ring.from_dict(coefficients).factor()

    def as_term(polynomial: Any) -> Term:
        return add(from_monomial(zip(atoms, map(int, k), strict=True), _fraction(c)) for k, c in polynomial.terms())

    return _fraction(scale), [(as_term(base), int(power)) for base, power in factors]


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))
