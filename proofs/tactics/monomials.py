"""Arithmetic on the monomials of kernel terms."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    Fold,
    Formula,
    Junction,
    Monomial,
    Relation,
    Term,
    add,
    from_monomial,
    multiply,
)
from proofs.kernel.terms import is_index


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """`monomial / divisor`, or `None` where it does not divide."""
    powers = dict(monomial)
    for atom, power in divisor:
        if powers.get(atom, 0) < power:
            return None
        powers[atom] -= power
    return tuple((atom, power) for atom, power in powers.items() if power)


def times(left: Monomial, right: Monomial) -> Monomial:
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda factor: factor[0].key))


def factorisations(monomial: Monomial, most: int = 128) -> Iterator[tuple[Monomial, Monomial]]:
    """Ordered pairs whose product is the monomial, from `(monomial, 1)` on."""
    for powers in itertools.islice(itertools.product(*(range(p, -1, -1) for _, p in monomial)), most):
        pairs = list(zip(monomial, powers, strict=True))
        yield tuple((a, k) for (a, _), k in pairs if k), tuple((a, p - k) for (a, p), k in pairs if p > k)


def root(monomial: Monomial) -> Monomial | None:
    return None if any(p % 2 for _, p in monomial) else tuple((atom, p // 2) for atom, p in monomial)


def common_factor(term: Term) -> Monomial:
    powers = [dict(monomial) for monomial, _ in term.monomials]
    least = ((atom, min(own.get(atom, 0) for own in powers)) for atom in (powers[0] if powers else ()))
    return tuple((atom, power) for atom, power in least if power)


def divide(term: Term, divisor: Monomial) -> Term:
    """The quotient of those monomials that the divisor divides."""
    quotients = ((quotient(monomial, divisor), c) for monomial, c in term.monomials)
    return add(from_monomial(rest, c) for rest, c in quotients if rest is not None)


def leading(term: Term) -> tuple[Monomial, Fraction]:
    """The greatest monomial by degree and then lexicographically, an order that multiplication keeps."""
    return max(term.monomials, key=lambda item: (total_degree(item[0]), [(a.key, p) for a, p in reversed(item[0])]))


def total_degree(monomial: Monomial) -> int:
    return sum(power for _, power in monomial)


def bulk(monomial: Monomial) -> int:
    """How long it is when written out."""
    return sum(len(atom.key) * power for atom, power in monomial)


def by_power(term: Term, atom: Atom) -> dict[int, Term]:
    """The coefficient of each power of the atom."""
    parts: dict[int, list[Term]] = {}
    for monomial, c in term.monomials:
        rest = from_monomial((factor for factor in monomial if factor[0] is not atom), c)
        parts.setdefault(dict(monomial).get(atom, 0), []).append(rest)
    return {power: add(terms) for power, terms in parts.items()}


def calls(term: Term, *functions: str) -> list[Call]:
    """The term's own atoms that call one of these functions."""
    return [atom for atom in term.atoms if isinstance(atom, Call) and atom.function in functions]


def nested_calls(term: Term) -> list[Call]:
    """The calls outside sums, each after those in its arguments."""
    own = (atom for atom in term.atoms if isinstance(atom, Call))
    return [each for atom in own for each in (*itertools.chain(*map(nested_calls, atom.arguments)), atom)]


def mentions(node: Term | Formula, *functions: str) -> bool:
    """Whether one of the kernel's functions is called at any depth. A key spells out all, so no sum is opened."""
    return any(f"{function}(" in node.key for function in functions)


def with_atoms(term: Term, image: Callable[[Atom], Term]) -> Term:
    """The same polynomial in the images of its atoms."""
    return add(multiply(image(atom) ** power for atom, power in monomial) * c for monomial, c in term.monomials)


def compared_terms(formula: Formula) -> list[Term]:
    """What the formula compares with 0, outside its quantifiers."""
    if isinstance(formula, Junction):
        return [term for part in formula.parts for term in compared_terms(part)]
    return [formula.term] if isinstance(formula, Relation) else []


def sums(term: Term) -> list[Fold]:
    return [atom for atom in term.atoms if isinstance(atom, Fold) and atom.kind == "sum"]


@lru_cache(maxsize=4096)
def about_indices(formula: Formula) -> bool:
    """Whether this compares whole numbers as a range's guard does: none from a family, unless as in `k <= p[g]`."""
    if not isinstance(formula, Relation) or not formula.term.whole:
        return False
    if formula.sign in (">=", ">") and any(_stands_alone(atom, formula.term) for atom in formula.term.atoms):
        return all(isinstance(atom, Entry) for atom in formula.term.atoms) or _has_no_family(formula)
    return _has_no_family(formula)


def _stands_alone(atom: Atom, term: Term) -> bool:
    """Whether it is an index that no other atom of the term holds."""
    others = (each for each in term.atoms if each is not atom)
    return isinstance(atom, Entry) and is_index(atom.symbol) and all(atom.symbol not in each.free for each in others)


def _has_no_family(formula: Relation) -> bool:
    return all(
        not atom.indices if isinstance(atom, Entry) else all(s.arity == 0 and s.sort != "real" for s in atom.free)
        for atom in formula.term.atoms
    )
