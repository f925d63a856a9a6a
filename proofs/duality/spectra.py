"""The signs of a matrix's eigenvalues from what is known of its quadratic form, and the other way round."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import cast

from proofs.duality.terms import symmetrised
from proofs.kernel import (
    Call,
    Fold,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    disjuncts,
    family,
    fresh,
    symbol,
)
from proofs.tactics import Context, apply
from proofs.tactics.logic import generalise_all

_ORDER, _MATRIX, _NUMBER = symbol("n", "size"), symbol("M", arity=2, symmetric=True), symbol("c")


def about_eigenvalues(goal: Formula, context: Context) -> Iterator[Theorem]:
    """`eigenvalues(C) >= 0` where `C >> 0` is a fact, and `lambda_min(C) > 0` where `C` is declared definite."""
    used = sorted(goal.free, key=lambda each: each.name) if "eigenvalue(" in goal.key else []
    matrices, orders = [x for x in used if x.symmetric and x.arity == 2], [x for x in used if x.sort == "size"]
    for matrix, order, name in product(matrices, orders, ("natural", "declared")):
        yield from _applied(name, order, matrix, context)


def semidefinite(goal: Formula, context: Context) -> Iterator[Theorem]:
    """The goal `M >> 0`, where `lambda_min(M) > 0` is a fact."""
    for fact in context.facts:
        for order, matrix in matrices_in(fact.conclusion.term) if isinstance(fact.conclusion, Relation) else ():
            yield from (each for each in _applied("form", order, matrix, context) if each.conclusion == goal)


def matrices_in(term: Term) -> Iterator[tuple[Term, Value]]:
    """The order and the entries of `M`, for each `lambda_max(M)` or `lambda_min(M)` in a term."""
    for extreme in (atom for atom in term.atoms if isinstance(atom, Fold) and atom.kind == "max"):
        for atom in extreme.open()[1].atoms:
            if isinstance(atom, Call) and atom.function == "eigenvalue" and atom.arguments[1].constant is None:
                entry, indices = atom.arguments[0], [fresh(), fresh()]
                for index in indices:
                    entry = cast(Fold, entry.atoms[0]).at(index())
                yield atom.arguments[1], family(indices, symmetrised(entry, indices))


def lemma_at(name: str, values: Sequence[Value], context: Context) -> Theorem:
    """A lemma of `definite.proof` at an order, a matrix and perhaps a number."""
    from proofs.functions.files import result
    from proofs.functions.theorems import at_values

    return at_values(
        generalise_all([_ORDER, _MATRIX, _NUMBER][: len(values)], result("definite", name)), values, context
    )


def _applied(name: str, order: Symbol | Term, matrix: Value, context: Context) -> Iterator[Theorem]:
    """What a lemma of `definite.proof` concludes of the matrix, if its premise is a fact."""
    instance = lemma_at(name, [order, matrix], context)
    premises = (context.lookup(part.negation) for part in disjuncts(instance.conclusion))
    yield from (apply(instance, known) for known in premises if known)
