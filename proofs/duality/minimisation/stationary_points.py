"""A quadratic that is bounded below has a stationary point. The library proves that for a vector, in `quadratics`.

Here it is carried over to several variables with any indices. Their entries are listed, and each is a direction.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from proofs.duality.proof_steps import any_entry, at_own_indices, equal, for_each_of, instantiated, summed_up, whichever
from proofs.duality.stationarity import Gradient, Partial
from proofs.duality.terms import of_degree
from proofs.functions.files import result
from proofs.kernel import (
    ONE,
    Family,
    Formula,
    Quantifier,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    as_term,
    assume,
    call,
    conjoin,
    conjunct,
    conjuncts,
    discharge,
    eq,
    exists,
    family,
    for_each,
    fresh,
    ge,
    generalise,
    instantiate,
    specialise,
    substitute,
    summation,
    symbol,
    weaken,
    within,
)
from proofs.meaning.lowering import Interval, for_all
from proofs.tactics import Context, apply, cut, obtain, prove, term_of, witness
from proofs.tactics.logic import specialise_all, trivial
from proofs.tactics.replacement import by_value

_J = fresh("j")
"""The place in a list."""


@dataclass(frozen=True)
class _List:
    """The values that some indices have at each place `_J` in `1..length`."""

    length: Term
    indices: Mapping[Symbol, Term]
    inhabited: Theorem
    """`length >= 0`."""

    def each(self, formula: Formula) -> Formula:
        return for_each(_J, 1, self.length, instantiate(formula, self.indices))


@dataclass
class _Lists:
    """Makes lists. What is known of each is a hypothesis, until `forgotten` removes it."""

    made: list[tuple[Theorem, list[Symbol], Formula]] = field(default_factory=list)

    def longer(self, old: _List, interval: Interval, formula: Formula) -> tuple[_List, Theorem]:
        """A list with one more index. If the formula holds along it, then along the old one over the whole interval."""
        index, low, high = interval[0], *(substitute(end, old.indices) for end in interval[1:])
        ends: list[Value] = [old.length, family([_J], low), family([_J], high)]
        existence = apply(specialise_all(result("quadratics", "pairs"), ends), old.inhabited)
        names, about = [], existence.conclusion
        for _ in range(3):
            name, about = cast(Quantifier, about).open()
            names.append(name)
        self.made.append((existence, names, about))
        (length, first, second), known = names, [conjunct(assume(about), part) for part in conjuncts(about)]
        listed, inhabited = sorted(known, key=lambda each: not isinstance(each.conclusion, Quantifier))
        indices = {each: substitute(at, {_J: first(_J())}) for each, at in old.indices.items()}
        new = _List(length(), {**indices, index: second(_J())}, summed_up(ge(length()), inhabited))
        goal, ranges = instantiate(formula, old.indices), [(_J, ONE, old.length), (index, low, high)]

        def at_place(place: tuple[Symbol, ...], found: Theorem) -> Theorem:
            t, k, context = first(place[0]()), second(place[0]()), Context().knowing(found)
            there = apply(
                specialise(assume(new.each(formula)), place[0]), prove(within(place[0](), 1, length()), context)
            )
            there = by_value(instantiate(goal, {_J: t}), index, k, prove(eq(index(), k), context), there)
            return by_value(goal, _J, t, prove(eq(_J(), t), context), there)

        return new, for_each_of(ranges, obtain(at_own_indices(listed, ranges), 1, at_place))

    def of_entries(self, partial: Partial, formula: Formula) -> tuple[_List, Theorem]:
        """The entries of a segment, and the formula at the general one under the hypothesis that it holds at each."""
        intervals, found = partial.segment.intervals, _List(ONE, {}, trivial(ge(ONE)))
        formulas = [for_all(intervals[k:], formula) for k in range(len(intervals), -1, -1)]
        theorem = weaken(specialise(assume(found.each(formulas[-1])), ONE), formulas.pop())
        for interval in intervals:
            found, step = self.longer(found, interval, formulas.pop())
            theorem = cut(theorem, step)
        return found, at_own_indices(theorem, intervals)

    def forgotten(self, theorem: Theorem) -> Theorem:
        for existence, names, about in reversed(self.made):
            theorem = whichever(existence, names, about, theorem)
        return theorem


def stationary_point(function: Term, slopes: Gradient, bounded: Theorem) -> Theorem:
    """`exists x: slopes.vanishes`, where `bounded` gives the function a lower bound at an arbitrary `x`."""
    lists, part, place = _Lists(), fresh("s"), fresh("k")
    partials = [each for each in slopes.partials if each.vanishes.free]
    units = [slopes.spike(each) for each in partials]
    levels = [eq(substitute(slopes.change, unit)) for unit in units]
    own = [lists.of_entries(each, level) for each, level in zip(partials, levels, strict=True)]

    def selected(terms: list[Term]) -> Term:
        return add(call("delta", part() - number) * term for number, term in enumerate(terms, 1))

    def direction(v: Symbol) -> Family:
        axes, _ = any_entry(v)
        entries = [_entry(unit[v], axes) for unit in units]
        listed = [substitute(entry, each.indices) for entry, (each, _) in zip(entries, own, strict=True)]
        return family(axes, substitute(selected(listed), {_J: place()}))

    directions = {v: direction(v) for v in slopes.directions.values()}
    level, count = eq(substitute(slopes.change, directions)), as_term(len(partials))
    lengths = (place, ONE, selected([each.length for each, _ in own]))
    whole, by_parts = lists.longer(_List(count, {part: _J()}, trivial(ge(count))), lengths, level)
    vanishing = []
    for number, (each, (_, theorem)) in enumerate(zip(partials, own, strict=True), 1):
        vanishing.append(slopes.vanishing(each, cut(theorem, specialise(by_parts, as_term(number)))))
    variables = list(slopes.directions)
    found = witness(exists(variables, slopes.vanishes), variables, lambda _: conjoin(*vanishing))
    listed = {v: family([_J, *to.parameters], substitute(to.body, whole.indices)) for v, to in directions.items()}
    (length,) = whole.length.free
    long_enough = conjunct(assume(lists.made[-1][2]), ge(length(), 1))
    somewhere = apply(_level_along(function, slopes, bounded, whole.length, listed), long_enough)
    return lists.forgotten(whichever(somewhere, variables, whole.each(level), found))


def _entry(value: Value, indices: list[Symbol]) -> Term:
    return value if isinstance(value, Term) else value(*(index() for index in indices))


def _level_along(
    function: Term, slopes: Gradient, bounded: Theorem, count: Term, listed: Mapping[Symbol, Family]
) -> Theorem:
    """If `count >= 1`, then at some point the function has no slope along any of that many listed directions."""
    variables, j, k, c = list(slopes.directions), _J, fresh("l"), fresh("c", "real", 1)
    any_list = {x: fresh(symbol("E", "real", x.arity + 1, x.symmetric)) for x in variables}

    def member(x: Symbol, at: Symbol, weights: Symbol | None = None) -> Family:
        """Direction `at`, or the combination of all with these weights."""
        axes, _ = any_entry(x)
        entry = any_list[x](at(), *(axis() for axis in axes))
        return family(axes, summation(at, 1, count, weights(at()) * entry) if weights else entry)

    def change(point: Mapping[Symbol, Value]) -> Term:
        return substitute(slopes.change, {**point, **{v: member(x, j) for x, v in slopes.directions.items()}})

    slope = of_degree(change({}), variables, 0)
    bend = (change({x: member(x, k) for x in variables}) - slope) / 2
    least = function - term_of(bounded) - of_degree(function, variables, 0)
    theorem = specialise_all(
        result("quadratics", "stationary"), [count, family([j, k], bend), family([j], slope), least]
    )
    value = summation(j, 1, count, c(j()) * (slope + summation(k, 1, count, c(k()) * bend)))
    combined = instantiated(bounded, {x: member(x, k, c) for x in variables})
    above = summed_up(ge(value, least), combined, equal(value - least, term_of(combined), slopes.context))
    theorem = apply(theorem, generalise(c, above), assume(ge(count, 1)))

    def at_weights(weights: tuple[Symbol, ...], solved: Theorem) -> Theorem:
        point = {x: member(x, k, weights[0]) for x in variables}
        row = apply(specialise(solved, j), assume(within(j(), 1, count)))
        level = summed_up(eq(change(point)), row, equal(change(point), term_of(row), slopes.context))
        goal = exists(variables, for_each(j, 1, count, eq(change({}))))
        return witness(goal, list(point.values()), lambda _: for_each_of([(j, ONE, count)], level))

    general = discharge(ge(count, 1), obtain(theorem, 1, at_weights))
    return instantiated(general, {any_list[x]: listed[v] for x, v in slopes.directions.items()})
