"""The vectors at which a fact about every vector, such as `v'Q*v >= 0`, bears on a term."""

from __future__ import annotations

import itertools
from functools import lru_cache

from proofs.kernel import Entry, Family, Fold, Symbol, Term, add, call, family, fresh, from_monomial, substitute
from proofs.tactics.binders import total
from proofs.tactics.clauses import Clause, opened
from proofs.tactics.monomials import sums
from proofs.tactics.squares import peel_squares

MAX_VECTORS = 4

_COORDINATE = fresh()


@lru_cache(maxsize=4096)
def _sides(atom: Fold, matrices: frozenset[Symbol]) -> tuple[Term, Term, Term] | None:
    """The `a`, `b` and `Q*b`, as terms in the coordinate, for which the sum is `a'Q*b` with `Q` among the matrices."""
    indices, body = opened(atom)
    counts = dict(zip(indices, atom.counts, strict=True))
    for monomial, _ in body.monomials:
        for matrix, power in monomial:
            if not isinstance(matrix, Entry) or matrix.symbol not in matrices or power > 1:
                continue
            ends = [index for end in matrix.indices[-2:] for index in indices if index() == end]
            if len(set(ends)) != 2:
                continue
            sides = []
            for end in ends:
                linked = {end}
                for _ in indices:
                    touching = [f for f in monomial if f[0] is not matrix and not linked.isdisjoint(f[0].free)]
                    linked.update(index for factor, _ in touching for index in counts if index in factor.free)
                ranges = [(index, 1, counts[index]) for index in indices if index in linked and index is not end]
                sides.append(substitute(total(ranges, from_monomial(touching)), {end: _COORDINATE}))
            column = total([(ends[1], 1, counts[ends[1]])], matrix.term * substitute(sides[1], {_COORDINATE: ends[1]}))
            return sides[0], sides[1], substitute(column, {ends[0]: _COORDINATE})
    return None


@lru_cache(maxsize=1024)
def vectors_in(term: Term, clause: Clause, thorough: bool) -> tuple[Family, ...]:
    """The combinations that complete the squares of the vectors beside the clause's matrices in the term.

    If `thorough`, also those vectors themselves, and their sums and differences.
    """
    matrices = frozenset(symbol for literal in clause.literals for symbol in literal.free if symbol.arity >= 2)
    names: dict[Term, Symbol] = {}
    parts = []
    for monomial, coefficient in term.monomials:
        for atom in sums(from_monomial(monomial)):
            if not matrices.isdisjoint(atom.free) and (sides := _sides(atom, matrices)):
                left, right = (names.setdefault(side, fresh("v", "real")) for side in sides[:2])
                rest = from_monomial((factor for factor in monomial if factor[0] is not atom), coefficient)
                parts.append(left() * right() * rest)
    meanings = {name: side for side, name in names.items()}
    vectors = [substitute(base, meanings) for _, base in peel_squares(add(parts))[0]]
    entries = [atom for atom in term.atoms if isinstance(atom, Entry) and atom.symbol in matrices]
    units = (call("delta", _COORDINATE() - index) for entry in entries for index in entry.indices[-2:])
    plain = list(dict.fromkeys([*names, *units]))[:MAX_VECTORS]
    if thorough:
        # With a second symmetric matrix, which may be the inverse, the square is completed by its image of a vector.
        others = frozenset(symbol for symbol in term.free if symbol.symmetric) - matrices
        images = [found[2] for atom in sums(term) if (found := _sides(atom, others))][:MAX_VECTORS]
        pairs = [*itertools.combinations(plain, 2), *itertools.product(plain, images)]
        vectors += [*plain, *(a + b * unit for a, b in pairs for unit in (1, -1))]
    elif len(plain) == 1:
        vectors += plain
    return tuple(family([_COORDINATE], vector) for vector in dict.fromkeys(vectors))
