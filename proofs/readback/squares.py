"""Find the squares that a normal form has multiplied out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from proofs.kernel import (
    ONE,
    Atom,
    Entry,
    Fold,
    Monomial,
    Symbol,
    Term,
    add,
    from_monomial,
    indices_apart,
    substitute,
    summation,
)

MAX_MONOMIALS = 150
"""The search is quadratic, and nobody reads a longer term."""


@dataclass(frozen=True)
class Pairing:
    """`f*g` for scalars; `f'g` for vectors with `count` entries; or `f'W*g`, with the `weight` as W's entry."""

    count: Term | None = None
    weight: Atom | None = None


@dataclass(frozen=True)
class Square:
    """`scale` times the pairing of `root` with itself. `root` is an entry at the first of the indices."""

    pairing: Pairing
    indices: tuple[Symbol, Symbol]
    scale: Term
    root: Term

    @property
    def term(self) -> Term:
        (k, other), count = self.indices, self.pairing.count
        if count is None:
            return self.scale * self.root**2
        if self.pairing.weight is None:
            return self.scale * summation(k, 1, count, self.root**2)
        inner = summation(other, 1, count, self.pairing.weight.term * substitute(self.root, {k: other}))
        return self.scale * summation(k, 1, count, self.root * inner)


@dataclass(frozen=True)
class _Cut:
    """A monomial as `outside` times a pairing whose two sides multiply to `inside`."""

    pairing: Pairing
    outside: Term
    inside: Term


def is_sum(atom: Atom) -> bool:
    return isinstance(atom, Fold) and atom.kind == "sum"


def without(monomial: Monomial, atom: Atom) -> Monomial:
    return tuple(factor for factor in monomial if factor[0] is not atom)


def opened_at(fold: Fold, chosen: Sequence[tuple[int, Symbol]]) -> Term:
    """A sum with the indices at some positions left free, under the given symbols, and the others summed."""
    named = dict(chosen)
    spare = indices_apart(len(fold.counts), fold.free.union(named.values()), series="summed")
    indices = [named.get(position, index) for position, index in enumerate(spare)]
    body = fold.at(*(index() for index in indices))
    for position, (index, count) in enumerate(zip(indices, fold.counts, strict=True)):
        if position not in named:
            body = summation(index, 1, count, body)
    return body


def content(term: Term) -> Fraction:
    """The positive number that leaves whole coefficients with no common factor."""
    values = [coefficient for _, coefficient in term.monomials] or [Fraction(1)]
    return Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))


def _quotient(dividend: Term, divisor: Term) -> Term | None:
    """Of two monomials, if it needs no inverse."""
    [(above, a)], [(below, b)] = dividend.monomials, divisor.monomials
    powers = dict(above)
    for atom, power in below:
        powers[atom] = powers.get(atom, 0) - power
    return from_monomial(powers.items(), a / b) if min(powers.values(), default=0) >= 0 else None


def _half(term: Term) -> Term:
    """The greatest product of atoms whose square divides a monomial."""
    return from_monomial((atom, power // 2) for atom, power in term.monomials[0][0])


def _cuts(monomial: Monomial, coefficient: Fraction, indices: tuple[Symbol, Symbol]) -> Iterator[_Cut]:
    k, other = indices
    yield _Cut(Pairing(), ONE * coefficient, from_monomial(monomial))
    for fold, power in monomial:
        if not (isinstance(fold, Fold) and fold.kind == "sum"):
            continue
        outside = from_monomial(without(monomial, fold), coefficient) * fold.term ** (power - 1)
        for position, count in enumerate(fold.counts):
            if len((inside := opened_at(fold, [(position, k)])).monomials) == 1:
                yield _Cut(Pairing(count), outside, inside)
        for first, second in permutations(range(len(fold.counts)), 2) if any(s.symmetric for s in fold.free) else ():
            body = opened_at(fold, [(first, k), (second, other)])
            match [atom for atom in body.atoms if {k, other} <= atom.free]:
                case [Entry() as weight] if weight.symbol.symmetric and set(weight.indices[-2:]) == {k(), other()}:
                    sides = _quotient(body, weight.term) if len(body.monomials) == 1 else None
                    if sides is not None and fold.counts[first] == fold.counts[second]:
                        yield _Cut(Pairing(fold.counts[first], weight), outside, substitute(sides, {other: k}))


def _contains(term: Term, part: Term) -> bool:
    return bool(part.monomials) and all(term.coefficient(monomial) == c for monomial, c in part.monomials)


def _completions(term: Term, pivot: _Cut, cuts: Sequence[_Cut], indices: tuple[Symbol, Symbol]) -> Iterator[Square]:
    """The squares inside `term` that have the pivot as one of their diagonal terms."""
    root = _half(pivot.inside)
    if root == ONE or (pivot.pairing.count is not None and root**2 != pivot.inside):
        return
    for first in dict.fromkeys([root, root * _half(pivot.outside)]):
        scale = _quotient(pivot.outside * pivot.inside, first**2)
        if scale is None:
            continue
        parts = [first]
        for cut in cuts:
            if cut.pairing != pivot.pairing or cut == pivot:
                continue
            part = _quotient(cut.outside * cut.inside, 2 * scale * first)
            if part is not None and _contains(term, Square(pivot.pairing, indices, scale, add([*parts, part])).term):
                parts.append(part)
        total = add(parts)
        factor = content(total)
        yield Square(pivot.pairing, indices, scale * factor**2, total * (1 / factor))


def find_squares(term: Term) -> Iterator[Square]:
    """Squares whose monomials are all in the term, the longest first. A lone monomial counts if it is a sum."""
    if len(term.monomials) > MAX_MONOMIALS:
        return
    k, other = indices_apart(2, term.free, "k", "square")
    indices = k, other
    cuts = list(dict.fromkeys(cut for monomial, c in term.monomials for cut in _cuts(monomial, c, indices)))
    found = [square for pivot in cuts for square in _completions(term, pivot, cuts, indices)]
    for square in sorted(found, key=lambda each: (-len(each.root.monomials), each.pairing.count is None)):
        worthwhile = len(square.root.monomials) > 1 or square.pairing.count is not None
        if worthwhile and _contains(term, square.term):
            yield square
