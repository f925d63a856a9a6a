"""Guessing the affine change of variables that carries one form onto another.

A variable's coefficients in like places suggest its scale, and the values at which like terms vanish suggest its shift.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.derivatives import derivative
from proofs.duality.elimination.constraints import Variable, View, line_in
from proofs.duality.elimination.scaling import Scaler, by_shape, is_factor
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.proof_steps import indices_of
from proofs.duality.same_value import Point
from proofs.duality.terms import entries, linear_in, opened, part
from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    KernelError,
    Symbol,
    Term,
    call,
    degree,
    from_monomial,
    ne,
    substitute,
)
from proofs.meaning.lowering import Interval
from proofs.tactics import Context, evident
from proofs.tactics.binders import inside
from proofs.tactics.monomials import root
from proofs.tactics.simplification import Simplifier

MAX_SCALES = 8
MAX_SHIFTS = 16


@dataclass(frozen=True)
class Tie:
    """`theirs - their_origin = scale*(ours - our_origin)`, with each term at the axes of the two views."""

    ours: Variable
    theirs: Variable
    view: View
    """Of their variable. Ours is in its first."""
    scale: Term = ONE
    our_origin: Term = ZERO
    their_origin: Term = ZERO

    @property
    def complexity(self) -> int:
        return (
            (self.scale != ONE)
            + (self.scale.constant is None)
            + (self.our_origin != ZERO)
            + (self.their_origin != ZERO)
        )


def points(ties: Sequence[Tie]) -> tuple[Point, Point] | None:
    """Their variables in terms of ours, and ours in terms of theirs; `None` if the shifts refer to each other."""
    theirs, ours = {}, {}
    for tie in ties:
        own, other = substitute(tie.ours.entry, tie.ours.views[0].into), substitute(tie.theirs.entry, tie.view.into)
        theirs[tie.theirs] = substitute(tie.scale * (own - tie.our_origin) + tie.their_origin, tie.view.back)
        ours[tie.ours] = substitute((other - tie.their_origin) / tie.scale + tie.our_origin, tie.ours.views[0].back)
    first, second = _resolved(theirs), _resolved(ours)
    return None if first is None or second is None else (first, second)


def _resolved(values: Mapping[Variable, Term]) -> Point | None:
    for _ in range(len(values) + 1):
        point = {each.symbol: each.filled(value) for each, value in values.items()}
        if all(value.free.isdisjoint(point) for value in values.values()):
            return point
        values = {each: substitute(value, point) for each, value in values.items()}
    return None


@dataclass(frozen=True, eq=False)
class Clues:
    """What a form shows of one variable's scale and origin, each under a label for the kind of place."""

    form: StandardForm
    variable: Variable

    @cached_property
    def local(self) -> Context:
        return inside(self.variable.box, self.form.setting)

    @cached_property
    def slots(self) -> list[tuple[str, Sequence[Interval], Term]]:
        """The objective, the rows, and the arguments of functions."""
        found: list[tuple[str, Sequence[Interval], Term]] = [("objective", (), self.form.objective)]
        found += [("row", row.intervals, row.term) for row in self.form.rows]
        for _, around, term in found:
            found += _arguments(term, tuple(around), self.variable.symbol)
        return [each for each in found if self.variable.symbol in each[2].free]

    @cached_property
    def weights(self) -> set[tuple[Hashable, float, Term]]:
        """Each coefficient with its degree. Outside the objective it is relative to a term that has no variable."""
        found: set[tuple[Hashable, float, Term]] = set()
        for kind, around, term in self.slots:
            fixed = by_shape(part(term, lambda each: each.free.isdisjoint(self.form.symbols)), (), self.local)
            units = [(self._data(from_monomial(shape)), unit) for shape, unit in fixed.items()]
            for label, unit in [(frozenset[str](), ONE)] if kind != "row" else units:
                for role, power, weight in self._weights_in(term / unit, tuple(around)):
                    found.add(((kind, label, role, power), power, weight))
        return found

    def _data(self, term: Term) -> frozenset[str]:
        """The names of the givens that have indices."""
        return frozenset(each.name for each in term.free - self.form.symbols if each.arity)

    def _weights_in(self, term: Term, around: tuple[Interval, ...]) -> Iterator[tuple[Hashable, float, Term]]:
        for monomial, number in term.monomials:
            whole = from_monomial(monomial, number)
            inner = [atom for atom, _ in monomial if self.variable.symbol in atom.free]
            if len(inner) == 1 and isinstance(fold := inner[0], Fold) and (fold, 1) in monomial:
                intervals, body = opened(fold)
                rest = from_monomial((each for each in monomial if each[0] is not fold), number)
                yield from self._weights_in(rest * body, around + intervals)
            elif inner and not any(map(_is_opaque, inner)):
                entry, _ = next(entries(whole, self.variable.symbol))
                at, context = self._placed(entry, around), inside(around, self.form.setting)
                stray = {index for index, _, _ in around}.difference(at)
                data = [each for each in monomial if is_factor(each[0], self.form.symbols | stray, context)]
                others = from_monomial(each for each in monomial if each not in data)
                power = 1 if isinstance(inner[0], Call) else degree(whole, frozenset([self.variable.symbol]))
                yield (
                    (self._data(others), len(others.free & self.form.symbols)),
                    power,
                    substitute(from_monomial(data, number), at),
                )

    def _placed(self, entry: Entry, around: Sequence[Interval]) -> dict[Symbol, Term]:
        places = zip(entry.indices, indices_of(self.variable.box), strict=True)
        lines = ((index, linear_in(place, index), own) for place, own in places for index, _, _ in around)
        return {index: own - line[1] for index, line, own in lines if line and line[0] > 0}

    @cached_property
    def origins(self) -> list[tuple[str, Term]]:
        found = []
        for kind, around, term in [*self.slots, *self._diagonal()]:
            line = line_in(term, around, self.variable) if kind != "objective" else None
            general = line and len(line.at) == len(line.box) and line.slope.free.isdisjoint(self.form.symbols)
            if line and general and evident(ne(line.slope), self.local):
                extra = {index for index, _, _ in line.extra}
                own = part(line.root, lambda each, extra=extra: each.free.isdisjoint(extra))  # type: ignore[misc]
                found += [(kind, own), (kind, part(own, lambda each: each.free.isdisjoint(self.form.symbols)))]
        return list(dict.fromkeys(found))

    def _diagonal(self) -> Iterator[tuple[str, Sequence[Interval], Term]]:
        """The objective's slope in an entry, without the terms that link it to the others."""
        symbol, box = self.variable.symbol, self.variable.box
        polynomial = part(self.form.objective, lambda each: degree(each, frozenset([symbol])) <= 2)
        with suppress(KernelError):
            slope = derivative(polynomial, symbol, indices_of(box), self.local)
            linked = part(slope, lambda each: any(symbol in atom.free and atom.height for atom in each.atoms))
            yield "centre", box, slope - linked


def _is_opaque(atom: Atom) -> bool:
    """Whether it is a function out of which no factor of its argument can be taken."""
    return atom.function != "abs" if isinstance(atom, Call) else isinstance(atom, Entry) and atom.symbol.function


def _arguments(
    term: Term, around: tuple[Interval, ...], symbol: Symbol
) -> Iterator[tuple[str, Sequence[Interval], Term]]:
    for atom in (atom for atom in term.atoms if symbol in atom.free):
        if isinstance(atom, Fold):
            intervals, body = opened(atom)
            yield from _arguments(body, around + intervals, symbol)
        elif isinstance(atom, Call) and atom.function == "eigenvalue":
            # A diagonal matrix has several forms.
            yield "row", *_decoded(Simplifier(canonical=True).run(atom.arguments[0], Context()).after, around)
        elif isinstance(atom, Call):
            first = atom.arguments[0] - atom.arguments[1] if atom.function == "max" else atom.arguments[0]
            yield "abs" if atom.function == "max" else atom.function, around, first
        elif isinstance(atom, Entry) and atom.symbol.function:
            yield atom.symbol.name, *_decoded(atom.indices[0], around)


def _decoded(code: Term, around: tuple[Interval, ...]) -> tuple[tuple[Interval, ...], Term]:
    """The general entry of a vector or a matrix that is a function's argument."""
    while len(code.atoms) == 1 and isinstance(vector := code.atoms[0], Fold) and vector.kind == "vector":
        intervals, code = opened(vector)
        around += intervals
    return around, code


def guesses(ours: Clues, theirs: Clues, view: View) -> list[Tie]:
    """The likeliest first."""
    own, local = ours.variable.views[0], inside(view.intervals, ours.form.setting)

    def plain(term: Term) -> Term:
        return Scaler().run(term, local).after

    votes: Counter[Term] = Counter()
    for (role, power, a), (other, _, b) in itertools.product(ours.weights, theirs.weights):
        if role == other and power in (1, 2):
            ratio = plain(substitute(a, own.into) / substitute(b, view.into))
            if (scale := ratio if power == 1 else _root(ratio)) is not None and evident(ne(scale), local):
                votes[scale] += 2 if power == 1 and "objective" in role else 1  # type: ignore[operator]
    ranked = sorted(votes, key=lambda scale: (-votes[scale], len(scale.key), scale.key))
    scales = list(dict.fromkeys([*ranked[:1], ONE, -ONE, *ranked[1:], *(-each for each in ranked)]))[:MAX_SCALES]
    origins = [
        (plain(substitute(a, own.into)), plain(substitute(b, view.into)))
        for (kind, a), (other, b) in itertools.product(ours.origins, theirs.origins)
        if kind == other
    ]
    shifted: dict[tuple[Term, Term], Tie] = {}
    for scale, (a, b) in itertools.product(scales, origins):
        if (shift := plain(b - scale * a)) != ZERO:
            shifted.setdefault((scale, shift), Tie(ours.variable, theirs.variable, view, scale, a, b))
    unshifted = [Tie(ours.variable, theirs.variable, view, scale) for scale in scales]
    return [*unshifted, *list(shifted.values())[:MAX_SHIFTS]]


def _root(term: Term) -> Term | None:
    if len(term.monomials) != 1 or (half := root(term.monomials[0][0])) is None:
        return None
    number = call("sqrt", term.monomials[0][1]).constant
    return from_monomial(half, number) if number else None
