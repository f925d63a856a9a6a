"""The sign of a sum that does not factor, from the signs of simpler terms: its parts, their squares, or logarithms."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from typing import Protocol

from proofs.kernel import ZERO, Call, Monomial, Term, Theorem, combine, from_monomial, ge, gt, product, square
from proofs.tactics.lemmas import exp, exp_monotone, exp_strictly_monotone, log
from proofs.tactics.logic import apply, contradiction, is_strict, term_of
from proofs.tactics.monomials import by_power, calls


@dataclass(frozen=True)
class Sign:
    """`unit*term > 0` or `unit*term >= 0`; with the unit 0, `term = 0`."""

    unit: int
    theorem: Theorem

    @property
    def strict(self) -> bool:
        return is_strict(self.theorem)


class Algebra(Protocol):
    def sign(self, term: Term) -> Sign | None: ...

    def vanishes(self, term: Term) -> Theorem | None: ...


def logged(monomial: Monomial) -> Term | None:
    """`x`, if the monomial is `log(x)`."""
    match monomial:
        case [(Call(function="log", arguments=[x]), 1)]:
            return x
    return None


def compared(term: Term, algebra: Algebra) -> Sign | None:
    ways = (_by_parts, _by_exponential, _by_logarithms, _by_squares, _by_discriminant)
    return next(filter(None, (way(term, algebra) for way in ways)), None)


def _by_parts(term: Term, algebra: Algebra) -> Sign | None:
    """The sign that the multiples of one exponential's powers share, as in `(1 - p) + p*exp(x)`."""
    for atom in calls(term, "exp"):
        parts = [part * atom.term**k for k, part in by_power(term, atom).items()]
        signs = [each for each in takewhile(bool, map(algebra.sign, parts)) if each] if len(parts) > 1 else []
        if len(signs) == len(parts) and len({each.unit for each in signs}) == 1:
            goal = (gt if any(each.strict for each in signs) else ge)(term * signs[0].unit)
            return Sign(signs[0].unit, combine(goal, [(1, each.theorem) for each in signs]))
    return None


def _by_exponential(term: Term, algebra: Algebra) -> Sign | None:
    """A sum of logarithms has the sign of its exponential less 1."""
    if not calls(term, "log") or not all(not monomial or logged(monomial) for monomial, _ in term.monomials):
        return None
    if not (signed := algebra.sign(exp(term) - 1)) or not signed.unit:
        return None
    falls = (exp_monotone if signed.strict else exp_strictly_monotone)(*(term, ZERO)[:: signed.unit])
    goal = (gt if signed.strict else ge)(term * signed.unit)
    return Sign(
        signed.unit, contradiction(goal, lambda no: combine(gt(0), [(1, apply(falls, no)), (1, signed.theorem)]))
    )


def _by_logarithms(term: Term, algebra: Algebra) -> Sign | None:
    """`a - b` has the sign of `log(a) - log(b)`. That helps with two products, or where `a` is like `exp(x^2)`."""
    curved = [atom for atom in calls(term, "exp") if any(p > 1 for _, p in atom.arguments[0].monomials[0][0])]
    candidates = [from_monomial(m, c) for m, c in term.monomials if any(atom in curved for atom, _ in m)]
    if len(term.monomials) == 2 and calls(term, "exp"):
        candidates = [from_monomial(*term.monomials[0])]
    if len(candidates) != 1:
        return None
    own, other = algebra.sign(candidates[0]), algebra.sign(candidates[0] - term)
    if not (own and other and own.strict and other.strict and own.unit == other.unit):
        return None
    above = candidates[0] if own.unit > 0 else term - candidates[0]
    low, high = log(above - term), log(above)
    equal = algebra.vanishes(term - exp(high) + exp(low))
    if not equal or not (signed := algebra.sign(high - low)) or not signed.unit:
        return None
    rises = (exp_strictly_monotone if signed.strict else exp_monotone)(*(low, high)[:: signed.unit])
    goal = (gt if signed.strict else ge)(term * signed.unit)
    return Sign(signed.unit, combine(goal, [(1, apply(rises, signed.theorem)), (signed.unit, equal)]))


def _by_squares(term: Term, algebra: Algebra) -> Sign | None:
    """`a + b` has the sign of the one with the greater square, where `a` is a multiple of a square root."""
    for atom in calls(term, "exp"):
        (monomial, c), parts = atom.arguments[0].monomials[0], by_power(term, atom)
        if logged(monomial) is None or c != Fraction(1, 2) or set(parts) != {0, 1}:
            continue
        pair = (parts[1] * atom.term, parts[0])
        squares = algebra.sign(pair[0] ** 2 - pair[1] ** 2)
        if squares and squares.unit and (greater := algebra.sign(pair[squares.unit < 0])) and greater.strict:
            return Sign(greater.unit, _dominated(term * greater.unit, greater.theorem, squares.theorem))
    return None


def _dominated(total: Term, positive: Theorem, squares: Theorem) -> Theorem:
    """`a + b >= 0`, from `a > 0` and `a^2 >= b^2`; strictly if that is."""

    def absurd(denial: Theorem) -> Theorem:
        difference = combine(gt(2 * term_of(positive) - total), [(2, positive), (1, denial)])
        return combine(gt(0), [(1, product(denial, difference)), (1, squares)])

    return contradiction((gt if is_strict(squares) else ge)(total), absurd)


def _by_discriminant(term: Term, algebra: Algebra) -> Sign | None:
    """`a*x^2 + b*x + c` has the sign of `a`, if `4*a*c >= b^2`."""
    for atom in term.atoms:
        parts = by_power(term, atom)
        if set(parts) != {0, 1, 2} or not (lead := algebra.sign(parts[2])) or not lead.strict:
            continue
        room = algebra.sign(4 * parts[2] * parts[0] - parts[1] ** 2)
        if room and room.unit >= 0:
            known = [(1, room.theorem), (1, square(2 * parts[2] * atom.term + parts[1]))]
            goal = (gt if room.strict else ge)(term * lead.unit)
            proof = contradiction(goal, lambda no: combine(gt(0), [(4, product(no, lead.theorem)), *known]))  # noqa: B023
            return Sign(lead.unit, proof)
    return None
