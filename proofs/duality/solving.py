"""Equations of a dual, solved for a variable that is to be eliminated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from proofs.duality.proof_steps import at_indices, equal, for_each_of, gathered, indices_of, summed_up
from proofs.duality.segments import Segment, indicator
from proofs.duality.terms import holding, linear_in
from proofs.duality.tidying import Affine
from proofs.kernel import (
    ZERO,
    Entry,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    combine,
    eq,
    ge,
    gt,
    le,
    lt,
    product,
    substitute,
)
from proofs.language.syntax import Constraint
from proofs.meaning.lowering import Interval, for_all
from proofs.tactics import Context, by_cases, evident, simplify, term_of
from proofs.tactics.binders import inside
from proofs.tactics.monomials import by_power
from proofs.tactics.signs import either_sign, show


@dataclass(frozen=True)
class Solved:
    """An equation that gives the entries of a variable in one box: `size*entry = room`, where `size > 0`."""

    row: Affine
    entry: Entry
    size: Term
    room: Term
    segment: Segment
    """The box, with the indices of the whole variable."""
    at: Mapping[Symbol, Value]
    """The indices of the row in terms of those."""
    value: Term
    """The entry in terms of those."""

    @property
    def equation(self) -> Constraint:
        return self.segment.indexing.constraint([self.segment.entry, self.value], "=")

    def has_room(self, signed: Theorem, context: Context) -> Theorem:
        """`room >= 0` throughout the row, from the equation in the context and the variable's sign."""
        intervals, term = self.row.indexing.intervals, self.row.term
        local, direction = inside(intervals, context), 1 if term == self.room - self.size * self.entry.term else -1
        equation = at_indices(gathered(for_all(intervals, eq(term)), context), indices_of(intervals), eq(term), local)
        taken = product(show(gt(self.size), local), at_indices(signed, self.entry.indices, ge(self.entry.term), local))
        return for_each_of(intervals, combine(ge(self.room), [(direction, equation), (1, taken)]))

    def is_signed(self, around: Sequence[Interval], context: Context) -> Theorem:
        """`indicator*value >= 0` at any indices, from `room >= 0` in the context."""
        intervals, box = self.row.indexing.intervals, self.segment.box
        everywhere, weight = gathered(for_all(intervals, ge(self.room)), context), indicator(box, around)
        goal, room = ge(weight * self.value), substitute(self.room, self.at)
        ends = [end for own, outer in zip(box, around, strict=True) for end in _ends(own, outer)]

        def settled(local: Context, rest: Sequence[Formula]) -> Theorem:
            if rest:
                return by_cases(rest[0], goal, lambda case: branch(local, case, rest))
            known = at_indices(everywhere, [substitute(at, self.at) for at in indices_of(intervals)], ge(room), local)
            scaled = product(show(ge(1 / substitute(self.size, self.at)), local), known)
            return summed_up(goal, scaled, equal(goal.term, term_of(scaled), local))

        def branch(local: Context, case: Theorem, rest: Sequence[Formula]) -> Theorem:
            if case.conclusion == rest[0]:
                return settled(local.knowing(case), rest[1:])
            return summed_up(goal, equal(goal.term, ZERO, local.knowing(case)))

        return settled(inside(around, context), ends)


def _ends(own: Interval, outer: Interval) -> Sequence[Formula]:
    index, low, high = own
    return [ge(index(), low)] * (low != outer[1]) + [le(index(), high)] * (high != outer[2])


@dataclass(frozen=True)
class Eliminated:
    """A variable that is gone from the dual."""

    whole: Segment
    parts: tuple[Solved, ...]

    @property
    def value(self) -> Value:
        return self.whole.filled(add(indicator(each.segment.box, self.whole.box) * each.value for each in self.parts))

    @property
    def equations(self) -> tuple[Constraint, ...]:
        return tuple(each.equation for each in self.parts)

    def have_room(self, context: Context) -> list[Theorem]:
        """The inequalities that take the place of the equations, from the constraints before."""
        signed = gathered(for_all(self.whole.box, ge(self.whole.general)), context)
        return [part.has_room(signed, context) for part in self.parts]

    def is_signed(self, context: Context) -> Theorem:
        """That its `value` is not negative, from the constraints after."""
        parts = [part.is_signed(self.whole.box, context) for part in self.parts]
        return for_each_of(self.whole.box, summed_up(ge(add(map(term_of, parts))), *parts))


def solved_for(row: Affine, segment: Segment, context: Context) -> Solved | None:
    """The equation solved for an entry of the variable, if that runs once through a box as the row's indices do."""
    own = holding(row.term, [segment.symbol])
    found = [atom for atom in own.atoms if segment.symbol in atom.free]
    if not row.equality or len(found) != 1 or not isinstance(entry := found[0], Entry):
        return None
    coefficient, local = by_power(own, entry)[1], inside(row.indexing.intervals, context)
    signed = either_sign(coefficient, local)
    if signed is None or not evident(lt(-signed[0] * coefficient), local):
        return None
    unused, renaming, box = {interval[0]: interval for interval in row.indexing.intervals}, dict[Symbol, Value](), []
    for at, (index, _, _) in zip(entry.indices, segment.box, strict=True):
        runs = [unused.pop(each) for each in list(unused) if each in at.free]
        if len(runs) == 1 and (line := linear_in(at, runs[0][0])) and line[0] > 0:
            renaming[runs[0][0]] = index() - line[1]
            box.append((index, runs[0][1] + line[1], runs[0][2] + line[1]))
        elif not runs and at.free.isdisjoint(renaming):
            box.append((index, at, at))
        else:
            return None
    if unused:
        return None
    part = replace(segment, box=tuple((i, substitute(a, renaming), substitute(b, renaming)) for i, a, b in box))
    value = simplify((own - row.term) / coefficient, local).after
    return Solved(
        row, entry, signed[0] * coefficient, signed[0] * (own - row.term), part, renaming, substitute(value, renaming)
    )
