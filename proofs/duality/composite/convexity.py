"""That a piece is convex, in the form that the kernel's theorem of strong duality asks for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce

from proofs.duality.composite.conjugates import Summand
from proofs.duality.composite.results import Piece
from proofs.duality.minimisation.results import Chord
from proofs.duality.proof_steps import combination, for_each_of, gathered
from proofs.functions.facts import facts_of
from proofs.functions.piecewise import ABS
from proofs.functions.powers import ABS_PLUS_SQUARE
from proofs.functions.theorems import specialised_to, theorem
from proofs.kernel import (
    ONE,
    ZERO,
    Family,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    assume,
    conjoin,
    conjunct,
    conjuncts,
    disjuncts,
    family,
    ge,
    instantiate,
    product,
    specialise,
    square,
    substitute,
    within,
)
from proofs.tactics import apply
from proofs.tactics.binders import sum_over
from proofs.tactics.logic import added


def convexity(piece: Piece, summand: Summand, directions: Mapping[Symbol, Symbol], t: Symbol) -> Chord:
    place, f = summand.place, summand.lemmas

    def moved(length: Term) -> dict[Symbol, Value]:
        return {x: combination((1, x), (length, direction)) for x, direction in directions.items()}

    def point(length: Term) -> list[Value]:
        return [_substituted(value, moved(length)) for value in summand.own_point]

    ends = [[instantiate(each, moved(length)) for each in summand.domain] for length in (ZERO, ONE)]
    known = summand.knowing(*ends).knowing(summand.parameter).assuming(*conjuncts(within(t(), 0, 1)))
    constants = {symbol: summand.values[symbol] for symbol in f.constants}
    lemma = specialised_to(
        theorem(facts_of(ABS if piece.function is ABS_PLUS_SQUARE else piece.function), "convex"),
        [*constants.values(), *point(ZERO), *point(ONE), t],
        place.context,
    )
    domains = (summand.formula(f.domain, point(length)) for length in (ZERO, ONE))
    both = apply(lemma, gathered(all_of(summand.formula(f.parameter), within(t(), 0, 1), *domains), known))

    def gap(general: Term) -> Term:
        at = [summand.term(general, point(length)) for length in (ZERO, ONE, t())]
        return (1 - t()) * at[0] + t() * at[1] - at[2]

    below = product(gathered(ge(place.term(piece.weight)), place.context), conjunct(both, ge(gap(f.convex))))
    if piece.function is ABS_PLUS_SQUARE:
        step = summand.term(f.term("u"), point(ONE)) - summand.term(f.term("u"))
        signs = (gathered(ge(each), known) for each in (summand.term(f.term("p")), t(), 1 - t()))
        bend = reduce(product, signs, square(step))
        below = added(ge, below, bend)
    own = len(place.environment.scope.declarations[piece.constraint].ranges) if piece.constraint else 0
    inside = [place.generalised(conjunct(both, instantiate(each, moved(t())))) for each in summand.domain]
    each = for_each_of(place.intervals[:own], sum_over(place.intervals[own:], below))

    def at(indices: Sequence[Term]) -> Theorem:
        known = each
        for index in indices:
            instance = specialise(known, index)
            known = apply(instance, *(assume(guard.negation) for guard in disjuncts(instance.conclusion)[:2]))
        return known

    return Chord(conjoin(*inside), at)


def _substituted(value: Value, values: Mapping[Symbol, Value]) -> Value:
    if isinstance(value, Family):
        return family(value.parameters, substitute(value.body, values))
    return substitute(value if isinstance(value, Term) else value(), values)
