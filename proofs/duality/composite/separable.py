"""From what holds of each term of a sum over its own variables, to what holds of the sum."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs.duality.composite.places import Place
from proofs.duality.proof_steps import constant
from proofs.duality.terms import family_for
from proofs.kernel import (
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    choice,
    conjunct,
    discharge,
    exists,
    family,
    fresh,
    implies,
    weaken,
    within,
)
from proofs.tactics import apply, contradiction, obtain
from proofs.tactics.logic import generalise_all, specialise_all

Denial = Callable[[Sequence[Value]], Theorem]
"""Proves that a claim fails at a point."""


def choose(
    place: Place,
    like: Sequence[Symbol],
    claim: Callable[[Sequence[Value]], Formula],
    absurd: Callable[[Denial], Theorem],
    then: Callable[[Sequence[Value], Theorem], Theorem],
) -> Theorem:
    """What `then` proves from a point for each index at which the claim holds. To have none must be `absurd`."""
    if any(symbol.symmetric for symbol in like):
        return _choose_symmetric(place, like, claim, absurd, then)
    indices, point = [index for index, _, _ in place.intervals], [fresh(symbol) for symbol in like]
    guard = all_of(*(within(index(), low, high) for index, low, high in place.intervals))

    def refuted(denial: Theorem) -> Theorem:
        def fails(at: Sequence[Value]) -> Theorem:
            return conjunct(specialise_all(denial, at), claim(at).negation)

        in_range = conjunct(specialise_all(denial, [constant(symbol, 1) for symbol in like]), guard)
        return apply(discharge(guard, absurd(fails)), in_range)

    def name(values: Sequence[Value], existence: Theorem) -> Theorem:
        if len(values) == len(point):
            return then(values, weaken(apply(existence, *place.in_range), claim(values)))
        symbol, *later = point[len(values) :]
        each = choice(indices, symbol, exists(later, implies(guard, claim([*values, symbol, *later]))))

        def named(chosen: Sequence[Symbol], fact: Theorem) -> Theorem:
            own = [fresh() for _ in range(symbol.arity)]
            value = family(own, chosen[0](*(index() for index in (*indices, *own))))
            return name([*values, value], specialise_all(fact, [index() for index in indices]))

        return obtain(apply(each, generalise_all(indices, existence)), 1, named)

    return name([], contradiction(exists(point, implies(guard, claim(point))), refuted))


def _choose_symmetric(
    place: Place,
    like: Sequence[Symbol],
    claim: Callable[[Sequence[Value]], Formula],
    absurd: Callable[[Denial], Theorem],
    then: Callable[[Sequence[Value], Theorem], Theorem],
) -> Theorem:
    """The kernel chooses any matrix, of which the claim gets the symmetric part."""
    (symbol, *others), (i, j) = like, (fresh(), fresh())

    def part(point: Sequence[Value]) -> list[Value]:
        matrix, *rest = point
        return [matrix if isinstance(matrix, Term) else family_for(symbol, [i, j], matrix(i(), j())), *rest]

    plain = [fresh("M", "real", 2), *others]
    return choose(place, plain, lambda at: claim(part(at)), absurd, lambda at, facts: then(part(at), facts))
