"""Cutting the range of a variable where a function treats its entries differently.

In `sum(z[i]*(u[i+1] - u[i]) for i in 1..n-1)`, the entries `u[1]`, `u[2..n-1]` and `u[n]` have three different
coefficients. Each such segment gets a symbol of its own, and every sum is split so that it covers whole segments.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.indexing import Indexing
from proofs.duality.proof_steps import any_entry, summed_up
from proofs.duality.terms import entries, family_for, indicator, linear_in, opened
from proofs.duality.triangular_sums import atom_by_atom
from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Entry,
    Fold,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    all_of,
    call,
    combine,
    eq,
    fresh,
    le,
    multiply,
    substitute,
    sum_termwise,
    summation,
    within,
)
from proofs.language.syntax import Declaration, Expr
from proofs.meaning.lowering import Environment, Interval, lower, lower_tensor, symbol_of
from proofs.tactics import Context, Unproved, simplify
from proofs.tactics.binders import inside, total
from proofs.tactics.evidence import evident, split_sum
from proofs.tactics.monomials import mentions


@dataclass(frozen=True, eq=False)
class Segment:
    """Some entries of a variable, such as `u[2..n-1]`, under a symbol of their own that takes the same indices."""

    declaration: Declaration
    symbol: Symbol
    box: tuple[Interval, ...]
    environment: Environment

    @cached_property
    def fixed(self) -> dict[Symbol, Value]:
        """The indices that have one value only."""
        values: dict[Symbol, Value] = {}
        for index, low, high in self.box:
            if low == high:
                values[index] = substitute(low, values)
        return values

    @cached_property
    def intervals(self) -> tuple[Interval, ...]:
        free = (interval for interval in self.box if interval[0] not in self.fixed)
        return tuple((index, substitute(low, self.fixed), substitute(high, self.fixed)) for index, low, high in free)

    @cached_property
    def point(self) -> tuple[Term, ...]:
        return tuple(substitute(index(), self.fixed) for index, _, _ in self.box)

    @property
    def entry(self) -> Term:
        return self.symbol(*self.point)

    @property
    def general(self) -> Term:
        """The entry at all the indices of the box, even those with one value."""
        return self.symbol(*(index() for index, _, _ in self.box))

    @property
    def variable(self) -> Symbol:
        return symbol_of(self.declaration)

    @cached_property
    def indexing(self) -> Indexing:
        indexing, declaration = Indexing(self.environment), self.declaration
        names = {index: range_.index for (index, _, _), range_ in zip(self.box, declaration.ranges, strict=False)}
        member = at_member(declaration, self.point, self.environment)
        sizes = [lower(size, member) for size in declaration.shape]
        for interval in self.intervals:
            if interval[0] not in names and [ONE, *sizes] == list(interval[1:]):
                return indexing.along(interval)
            indexing = indexing.naming(interval, names.get(interval[0]))
        return indexing

    def filled(self, value: Term) -> Value:
        """The family that has this value at the segment's general entry."""
        return family_for(self.symbol, [index for index, _, _ in self.box], value)

    def spike(self, height: Term) -> Value:
        """The family that is 0 except at the segment's general entry."""
        indices, _ = any_entry(self.symbol)
        at = (call("delta", index() - own) for index, own in zip(indices, self.point, strict=True))
        return family_for(self.symbol, indices, height * multiply(at))

    def inside(self, context: Context) -> Context:
        return context.remember(self, lambda: inside(self.intervals, context)) or context


def at_member(declaration: Declaration, indices: Sequence[Term], environment: Environment) -> Environment:
    """With the family's own indices at these values."""
    for range_, index in zip(declaration.ranges, indices, strict=False):
        environment = environment.bind(range_, index)
    return environment


def whole(declaration: Declaration, environment: Environment) -> Segment:
    inner, ranges = environment.open(declaration.ranges)
    axes = [(fresh("k"), ONE, lower(size, inner)) for size in declaration.shape]
    return Segment(declaration, symbol_of(declaration), (*ranges, *axes), environment)


def as_value(declaration: Declaration, member: Expr, environment: Environment) -> Value:
    """The kernel's value for a declared name, from a tree for its general member."""
    inner, intervals = environment.open(declaration.ranges)
    axes, entry = lower_tensor(member, inner).open()
    return family_for(symbol_of(declaration), [index for index, _, _ in (*intervals, *axes)], entry)


@dataclass(frozen=True)
class Segmentation:
    """A term, rewritten in the symbols of segments."""

    segments: Mapping[Segment, tuple[Segment, ...]]
    """The parts of each segment that was given."""
    term: Term
    theorem: Theorem
    """The given term equals `joined(term)`."""

    @property
    def parts(self) -> list[Segment]:
        return [part for parts in self.segments.values() for part in parts]

    @cached_property
    def originals(self) -> dict[Symbol, Value]:
        return {
            part.symbol: segment.symbol
            for segment, parts in self.segments.items()
            for part in parts
            if part is not segment
        }

    def joined(self, term: Term) -> Term:
        return substitute(term, self.originals)

    def glued(self) -> dict[Symbol, Value]:
        """Each variable that was cut, as the family that agrees with each of its parts there."""
        return {
            segment.symbol: segment.filled(add(indicator(part.box, segment.box) * part.general for part in parts))
            for segment, parts in self.segments.items()
            if len(parts) > 1
        }


def segmented(term: Term, wholes: Sequence[Segment], context: Context) -> Segmentation:
    """Identity matrices are multiplied out first, since they hide which entries meet."""
    if not mentions(term, "delta"):
        return _segmented(term, wholes, context)
    plain = simplify(term, context)
    segmentation = _segmented(plain.after, wholes, context)
    return replace(
        segmentation,
        theorem=summed_up(eq(term, segmentation.joined(segmentation.term)), plain.theorem, segmentation.theorem),
    )


def _segmented(term: Term, wholes: Sequence[Segment], context: Context) -> Segmentation:
    cuts = {segment: [_cuts(term, segment, axis, context) for axis in range(len(segment.box))] for segment in wholes}
    segments = {
        segment: tuple(_parts(segment, cuts[segment])) if any(cuts[segment]) else (segment,) for segment in wholes
    }
    segmentation = Segmentation(segments, term, combine(eq(ZERO)))
    if not segmentation.originals:
        return segmentation
    labelled, theorem = _Cutter(
        segmentation, {segment.symbol: (segment, cuts[segment]) for segment in wholes if any(cuts[segment])}
    ).term(term, context)
    return Segmentation(segments, labelled, theorem)


def least_sizes(term: Term, wholes: Sequence[Segment], context: Context) -> dict[Symbol, int]:
    """How large each size has to be, beyond what is known, for the places of the cuts to be in order."""
    term = simplify(term, context).after if mentions(term, "delta") else term
    needed: dict[Symbol, int] = {}
    for chain in (_ends(term, segment, axis, context) for segment in wholes for axis in range(len(segment.box))):
        for room in (b - a for a, b in itertools.pairwise(chain) if not evident(le(a, b), context)):
            for size in (x for x in room.free if x.sort == "size"):
                if (short := (size() - room).constant) is not None:
                    needed[size] = max(int(short), needed.get(size, 1))
    return needed


def _cuts(term: Term, segment: Segment, axis: int, context: Context) -> list[Term]:
    """The indices after which the axis is cut, if they are known to be in order."""
    chain = _ends(term, segment, axis, context)
    return chain[1:-1] if all(evident(le(a, b), context) for a, b in itertools.pairwise(chain)) else []


def _ends(term: Term, segment: Segment, axis: int, context: Context) -> list[Term]:
    """Where the ranges of entries that the term uses end, as `0, 1, n - 1, n`; nothing if no cut is called for."""
    index, low, high = segment.box[axis]
    own = {each for each, _, _ in segment.box}
    if segment.symbol.symmetric and axis >= len(segment.box) - 2:
        return []
    if own & (low.free | high.free) or any(index in a.free | b.free for _, a, b in segment.box):
        return []
    ends: list[Term] = []
    for entry, around in entries(term, segment.symbol):
        if (covered := _covered(entry.indices[axis], around)) is None:
            return []
        ends += [covered[0] - 1, covered[1]]
    inner = [end for end in dict.fromkeys(ends) if end not in (low - 1, high)]
    return [low - 1, *_in_order(inner, context), high] if inner else []


def _covered(at: Term, around: Sequence[Interval]) -> tuple[Term, Term] | None:
    """The least and the greatest value of an index expression, where it runs through a range of its own."""
    bound = {index for index, _, _ in around}
    used = [interval for interval in around if interval[0] in at.free]
    if not used:
        return at, at
    index, low, high = used[0]
    if len(used) > 1 or bound & (low.free | high.free) or (line := linear_in(at, index)) is None:
        return None
    return (line[1] + low, line[1] + high) if line[0] > 0 else (line[1] - high, line[1] - low)


def _in_order(ends: Sequence[Term], context: Context) -> list[Term]:
    """Sorted as they are for large sizes."""

    def before(a: Term, b: Term) -> bool:
        growth = [c for monomial, c in (b - a).monomials if monomial]
        return min(growth) > 0 or bool(evident(le(a, b), context)) if growth else (b - a).coefficient(()) > 0

    return sorted(ends, key=lambda end: sum(before(other, end) for other in ends if other != end))


def _stretches(low: Term, cuts: Sequence[Term], high: Term) -> list[tuple[Term, Term]]:
    return [(a + 1, b) for a, b in itertools.pairwise([low - 1, *cuts, high])]


def _parts(segment: Segment, cuts: Sequence[Sequence[Term]]) -> Iterator[Segment]:
    axes = [
        [(i, a, b) for a, b in _stretches(low, own, high)]
        for (i, low, high), own in zip(segment.box, cuts, strict=True)
    ]
    return (replace(segment, symbol=fresh(segment.symbol), box=box) for box in itertools.product(*axes))


@dataclass(frozen=True)
class _Cutter:
    """Each method rewrites a term in the symbols of the segments, with the theorem that the two are equal."""

    segmentation: Segmentation
    cuts: Mapping[Symbol, tuple[Segment, Sequence[Sequence[Term]]]]

    def term(self, term: Term, context: Context) -> tuple[Term, Theorem]:
        images = {atom: self.atom(atom, context) for atom in term.atoms if not atom.free.isdisjoint(self.cuts)}
        return atom_by_atom(term, images, self.segmentation.joined)

    def atom(self, atom: Atom, context: Context) -> tuple[Term, Theorem]:
        if isinstance(atom, Fold):
            return self.sum(*opened(atom), context)
        if isinstance(atom, Entry):
            segment, cuts = self.cuts[atom.symbol]
            for part in self.segmentation.segments[segment]:
                axes = zip(atom.indices, part.box, cuts, strict=True)
                if evident(all_of(*(within(at, low, high) for at, (_, low, high), own in axes if own)), context):
                    return part.symbol(*atom.indices), combine(eq(ZERO))
        raise Unproved(eq(atom.term))

    def sum(self, intervals: Sequence[Interval], body: Term, context: Context) -> tuple[Term, Theorem]:
        if not intervals:
            return self.term(body, context)
        (index, low, high), rest = intervals[0], intervals[1:]
        inner, parts, steps = total(rest, body), [], []
        for start, end in _stretches(low, self.crossings(intervals[0], body, context), high):
            if end != high:
                steps.append(split_sum(index, start, end, high, inner, context))
            if start == end:
                part, step = self.sum(rest, substitute(body, {index: start}), context)
            else:
                part, step = self.sum(rest, body, context.within(index, start, end))
                part, step = summation(index, start, end, part), sum_termwise(index, start, end, step)
            parts.append(part)
            steps.append(step)
        return add(parts), summed_up(eq(total(intervals, body), self.segmentation.joined(add(parts))), *steps)

    def crossings(self, interval: Interval, body: Term, context: Context) -> list[Term]:
        """The values of the index after which some entry passes into another segment."""
        (index, low, high), found = interval, []
        for variable, (_, cuts) in self.cuts.items():
            for entry, _ in entries(body, variable):
                for at, own in zip(entry.indices, cuts, strict=True):
                    if line := linear_in(at, index):
                        found += [cut - line[1] if line[0] > 0 else line[1] - cut - 1 for cut in own]
        inner = [end for end in dict.fromkeys(found) if end not in (low - 1, high)]
        return _in_order([end for end in inner if evident(within(end, low - 1, high), context)], context)
