"""Finding the inner products of feature vectors in a term."""

from __future__ import annotations

from collections.abc import Callable, Collection

from proofs.duality.terms import opened
from proofs.kernel import Atom, Call, Entry, Fold, Symbol, Term, call, from_monomial
from proofs.meaning.lowering import fold_over
from proofs.tactics.monomials import with_atoms

Product = Callable[[Entry, Entry], Term]
"""What stands for the inner product of two vectors, each given by its general entry."""


class ExposedError(Exception):
    """A coordinate of a feature vector is used outside an inner product of two."""


def paired(term: Term, vectors: Collection[Symbol], dimension: Term, product: Product) -> Term:
    """The term with the `product` for each sum, over the coordinates, of the entries of two of the vectors."""

    def image(atom: Atom) -> Term:
        if atom.free.isdisjoint(vectors):
            return atom.term
        if isinstance(atom, Call):
            return call(atom.function, *(paired(each, vectors, dimension, product) for each in atom.arguments))
        if not isinstance(atom, Fold):
            raise ExposedError
        intervals, body = opened(atom)
        coordinates = [each for each in intervals if each[2] == dimension and atom.kind == "sum"]
        for index, _, _ in coordinates:
            body = _contracted(body, index, vectors, product)
        others = [each for each in intervals if each not in coordinates]
        return fold_over(atom.kind, others, paired(body, vectors, dimension, product))

    return with_atoms(term, image)


def _contracted(body: Term, coordinate: Symbol, vectors: Collection[Symbol], product: Product) -> Term:
    ((monomial, coefficient),) = body.monomials
    for atom, _ in monomial:
        if isinstance(atom, Fold) and atom.kind == "sum" and coordinate in atom.free:
            intervals, inner = opened(atom)
            rest = from_monomial(((each, power - (each is atom)) for each, power in monomial), coefficient)
            return fold_over("sum", intervals, _contracted(rest * inner, coordinate, vectors, product))
    match [atom for atom, power in monomial if coordinate in atom.free for _ in range(power)]:
        case [Entry() as a, Entry() as b] if all(_is_coordinate(each, coordinate, vectors) for each in (a, b)):
            return product(a, b) * from_monomial((each for each in monomial if each[0] not in (a, b)), coefficient)
    raise ExposedError


def _is_coordinate(entry: Entry, coordinate: Symbol, vectors: Collection[Symbol]) -> bool:
    *own, last = entry.indices
    return entry.symbol in vectors and last == coordinate() and all(coordinate not in at.free for at in own)
