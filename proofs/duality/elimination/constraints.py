"""Constraints and variables with their index ranges, and how a constraint is linear in one variable."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.proof_steps import at_indices, for_each_of, indices_of
from proofs.duality.terms import family_for, holding, linear_in
from proofs.kernel import (
    ONE,
    Entry,
    Formula,
    Relation,
    Sign,
    Symbol,
    Term,
    Theorem,
    Value,
    fresh,
    relation,
    substitute,
    weaken,
)
from proofs.language.syntax import Constraint
from proofs.meaning.lowering import Interval, for_all
from proofs.tactics import Context
from proofs.tactics.monomials import by_power

AXES = tuple(fresh(name) for name in "ijklpqrs")
MAX_VIEWS = 6


@dataclass(frozen=True, eq=False)
class View:
    """Ranges under standard indices that count from 1, so that two can be compared: `t in 2..T` is `i in 1..T-1`."""

    counts: tuple[Term, ...]
    into: Mapping[Symbol, Term]
    """Each of the ranges' own indices, in terms of the axes."""
    back: Mapping[Symbol, Term]

    @property
    def intervals(self) -> tuple[Interval, ...]:
        return tuple((axis, ONE, count) for axis, count in zip(AXES, self.counts, strict=False))


def views_of(intervals: Sequence[Interval]) -> Iterator[View]:
    """The given order first. Ranges that depend on each other have no other."""
    own = {index for index, _, _ in intervals}
    dependent = any(own & (low.free | high.free) for _, low, high in intervals)
    for order in itertools.islice(itertools.permutations(intervals), 1 if dependent else MAX_VIEWS):
        into, back, counts = dict[Symbol, Term](), dict[Symbol, Term](), []
        for axis, (index, low, high) in zip(AXES, order, strict=False):
            counts.append(substitute(high - low + 1, into))
            into[index], back[axis] = axis() + substitute(low, into) - 1, index() - low + 1
        yield View(tuple(counts), into, back)


@dataclass(frozen=True, eq=False)
class Variable:
    symbol: Symbol
    box: tuple[Interval, ...]

    @property
    def entry(self) -> Term:
        return self.symbol(*indices_of(self.box))

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(views_of(self.box))

    def filled(self, entry: Term) -> Value:
        return family_for(self.symbol, [index for index, _, _ in self.box], entry)

    @cached_property
    def sign(self) -> IndexedRelation:
        """That no entry is negative."""
        return IndexedRelation(self.box, self.entry, ">=")


@dataclass(frozen=True, eq=False)
class Source:
    """One link of a constraint as it was typed."""

    whole: Constraint
    link: Constraint
    row: IndexedRelation


@dataclass(frozen=True, eq=False)
class IndexedRelation:
    """`term >= 0`, or another sign, for all indices in the intervals. One of a function's domain has no source."""

    intervals: tuple[Interval, ...]
    term: Term
    sign: Sign
    source: Source | None = None

    @property
    def relation(self) -> Relation:
        return relation(self.sign, self.term)

    @cached_property
    def formula(self) -> Formula:
        return for_all(self.intervals, self.relation)

    @cached_property
    def views(self) -> tuple[View, ...]:
        return tuple(views_of(self.intervals))

    def at(self, point: Mapping[Symbol, Value]) -> IndexedRelation:
        return self if self.term.free.isdisjoint(point) else replace(self, term=substitute(self.term, point))

    def instance(self, theorem: Theorem, values: Mapping[Symbol, Term], context: Context) -> Theorem:
        """From the row's formula, its relation at these values of its indices."""
        indices = [values.get(index, index()) for index, _, _ in self.intervals]
        return at_indices(theorem, indices, relation(self.sign, substitute(self.term, values)), context)

    def closed(self, theorem: Theorem) -> Theorem:
        """The row's formula, from its relation at its own indices."""
        return weaken(for_each_of(self.intervals, theorem), self.formula)


@dataclass(frozen=True, eq=False)
class Line:
    """A term as `slope*entry + rest`, at the variable's own indices and for all values of the `extra` ones.

    `2*x[t+1] - b[t]` for `t in 1..T-1` has the slope 2 and the rest `-b[k-1]`, in the box `k in 2..T`.
    """

    slope: Term
    rest: Term
    extra: tuple[Interval, ...]
    at: Mapping[Symbol, Term]
    """The term's own indices in terms of the variable's."""
    entry: Entry
    """As the term has it."""
    box: tuple[Interval, ...]
    """The entries that it reaches."""
    covers: bool
    """They are exactly the variable's."""

    @property
    def root(self) -> Term:
        return -self.rest / self.slope


def line_in(term: Term, intervals: Sequence[Interval], variable: Variable) -> Line | None:
    own = holding(term, [variable.symbol])
    found = [atom for atom in own.atoms if variable.symbol in atom.free]
    if len(found) != 1 or not isinstance(entry := found[0], Entry) or by_power(own, entry).keys() != {1}:
        return None
    unused, at, box = {interval[0]: interval for interval in intervals}, dict[Symbol, Term](), []
    for place, (index, _, _) in zip(entry.indices, variable.box, strict=True):
        runs = [unused.pop(each) for each in list(unused) if each in place.free]
        if len(runs) == 1 and (line := linear_in(place, runs[0][0])) and line[0] > 0:
            at[runs[0][0]] = index() - line[1]
            box.append((index, runs[0][1] + line[1], runs[0][2] + line[1]))
        elif not runs and place.free.isdisjoint(at):
            box.append((index, place, place))
        else:
            return None
    extra, reached = (
        tuple((i, substitute(a, at), substitute(b, at)) for i, a, b in each) for each in (unused.values(), box)
    )
    slope, rest = substitute(by_power(own, entry)[1], at), substitute(term - own, at)
    return Line(slope, rest, extra, at, entry, reached, reached == variable.box)
