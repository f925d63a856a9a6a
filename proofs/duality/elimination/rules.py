"""Eliminating a variable that rests on its bound, or one of a signed pair."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation, Line, Variable, line_in
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.duality.proof_steps import nought, summed_up, supposed
from proofs.duality.same_value import Point
from proofs.duality.terms import entries, holding, summands
from proofs.kernel import (
    ONE,
    ZERO,
    Term,
    Theorem,
    call,
    combine,
    degree,
    eq,
    fresh,
    ge,
    gt,
    substitute,
)
from proofs.meaning.lowering import Interval, fold_over
from proofs.tactics import Context, cut, evident, prove, simplify
from proofs.tactics.binders import inside
from proofs.tactics.logic import added


def _returning(form: StandardForm, point: Point) -> Callable[[StandardForm], Theorem]:
    return lambda after: Consequences(after).no_better_than(form, point)


def _lines(form: StandardForm, variable: Variable) -> Iterator[tuple[IndexedRelation, Line, Context]]:
    """The rows that reach each entry of the variable with a slope made of data."""
    for row in form.rows:
        line = line_in(row.term, row.intervals, variable)
        if line and line.covers and line.slope.free.isdisjoint(form.symbols):
            yield row, line, inside((*variable.box, *line.extra), form.setting)


def changed(
    form: StandardForm, old: Sequence[Variable], new: Sequence[Variable], forth: Point, back: Point
) -> StandardForm:
    """The form after a change of variables that can be undone."""
    after = form.at(back, [*form.besides(*old), *new])
    rows = tuple(replace(row, term=simplify(row.term, inside(row.intervals, form.setting)).after) for row in after.rows)
    return moved(form, replace(after, rows=rows), forth, back)


def moved(form: StandardForm, after: StandardForm, forth: Point, back: Point) -> StandardForm:
    """The form `after`, where each of the two points is readily feasible and no worse."""
    return replace(
        after,
        move=Move(form, forth, back, lambda end: Consequences(form).no_better_than(end, forth), _returning(form, back)),
    )


# A variable that rests on its bound


def _bounds(form: StandardForm, variable: Variable, direction: int) -> dict[IndexedRelation, Line]:
    """The rows that bound `direction*variable` from below."""
    lines = (each for each in _lines(form, variable) if each[0].sign == ">=")
    return {row: line for row, line, local in lines if evident(gt(direction * line.slope), local)}


def least_value(form: StandardForm, variable: Variable, direction: int, entrywise: bool = False) -> Term | None:
    """The greatest lower bound on an entry of `direction*variable`; if `entrywise`, unless one has further indices."""
    lines = _bounds(form, variable, direction).values()
    if not lines or (entrywise and any(line.extra for line in lines)):
        return None
    return _greatest([(line.extra, direction * line.root) for line in lines], variable, form.setting)


def rest_on_bound(form: StandardForm, variable: Variable, direction: int) -> StandardForm | None:
    """Where all but its bounds gain from making `direction*variable` smaller, it can be the greatest of them."""
    bounds, least = _bounds(form, variable, direction), least_value(form, variable, direction)
    if least is None or any(variable.symbol in each.free for each in form.others):
        return None
    gains = _Gains(form, variable, direction, least)
    kept = [row for row in form.rows if row not in bounds]
    eased = [gains.eased(row) for row in kept]
    worth = -form.typed.sign * form.objective
    if None in eased or not gains.of(worth, ()):
        return None
    point = back = {variable.symbol: variable.filled(direction * least)}
    rows = [(row, new) for row, new in zip(kept, eased, strict=True) if new]
    if equations := [new for row, new in rows if row.sign != new.sign]:
        if variable.symbol in worth.free or sum(variable.symbol in row.term.free for row in kept) > 1:
            return None
        if (padding := _padding(equations[0], variable, direction, point, form.setting)) is None:
            return None
        back = {variable.symbol: variable.filled(direction * (least + padding))}

    def forth(after: StandardForm) -> Theorem:
        facts = [form.stated(each) for each in form.others]
        for row, new in rows:
            local = inside(row.intervals, form.setting)
            known = row.instance(form.stated(row.formula), {}, local)
            parts = [(1 if new.term == row.term else -1, known), (1, gains.proved(new.term, row.intervals))]
            facts.append(new.at(point).closed(combine(new.at(point).relation, parts)))
        return carried_by(form, after, {}, facts, gains.proved(worth, ()))

    after = form.at(point, form.besides(variable))
    move = Move(form, {}, back, forth, _returning(form, back))
    return replace(after, rows=tuple(new.at(point) for _, new in rows), move=move)


def _greatest(bounds: Sequence[tuple[Sequence[Interval], Term]], variable: Variable, setting: Context) -> Term:
    """Bounds over the same further ranges share one maximum, so that `t` and `-t` meet as `abs(t)`."""
    groups: dict[tuple[Term, ...], tuple[Sequence[Interval], list[Term]]] = {}
    for extra, bound in bounds:
        ranges, terms = groups.setdefault(tuple(end for _, *ends in extra for end in ends), (extra, []))
        bound = substitute(bound, {own[0]: shared[0] for own, shared in zip(extra, ranges, strict=True)})
        terms.append(simplify(bound, inside((*variable.box, *ranges), setting)).after)
    local = inside(variable.box, setting)
    return _largest([fold_over("max", ranges, _largest(terms, local)) for ranges, terms in groups.values()], local)


def _largest(terms: Sequence[Term], context: Context) -> Term:
    """`0, u, -u` give `abs(u)`: opposite terms meet first, and a number that another term exceeds is left out."""
    met = list(dict.fromkeys(call("abs", each) if -each in terms else each for each in terms))
    moving = [each for each in met if each.constant is None]
    needed = [a for a in met if a in moving or not any(evident(ge(b, a), context) for b in moving)]
    return reduce(lambda a, b: call("max", a, b), needed)


def _padding(row: IndexedRelation, variable: Variable, direction: int, point: Point, setting: Context) -> Term | None:
    """What each entry has to gain over its bound, for the one equation that it is in to hold again."""
    ones = substitute(row.term, {variable.symbol: variable.filled(ONE * direction)})
    rate = substitute(row.term, {variable.symbol: nought(variable.symbol)}) - ones
    return row.at(point).term / rate if not row.intervals and evident(gt(rate), setting) else None


class _Gains:
    """Proofs that a term is no smaller with the variable at its bound, made for any bound and any excess over it."""

    def __init__(self, form: StandardForm, variable: Variable, direction: int, least: Term) -> None:
        self.form, self.variable, self.direction = form, variable, direction
        bound, excess = (Variable(fresh(variable.symbol), variable.box) for _ in range(2))
        self.low, self.high = (variable.filled(direction * each) for each in (bound.entry, bound.entry + excess.entry))
        self.values = {
            bound.symbol: variable.filled(least),
            excess.symbol: variable.filled(direction * variable.entry - least),
        }
        signed = [excess, bound] if evident(ge(least), inside(variable.box, form.setting)) else [excess]
        self.signs = [IndexedRelation(variable.box, each.entry, ">=") for each in signed]
        self.context = form.setting.assuming(*(row.formula for row in self.signs))

    def of(self, term: Term, intervals: Sequence[Interval]) -> Theorem | None:
        local = inside(intervals, self.context)
        # Each monomial has to gain by itself, which is quick to see and quick to rule out.
        gains: list[Theorem] = []
        for each in summands(holding(term, [self.variable.symbol])):
            low, high = (substitute(each, {self.variable.symbol: value}) for value in (self.low, self.high))
            parts = [evident(ge(part), local) for part in summands(low - high)] if self._is_plain(each) else [None]
            if None in parts:
                return None
            gains += filter(None, parts)
        return added(ge, *gains)

    def _is_plain(self, monomial: Term) -> bool:
        """Whether it has only one entry of the variable, in a polynomial."""
        found = list(entries(monomial, self.variable.symbol))
        return len(found) == 1 and degree(monomial, frozenset([self.variable.symbol])) <= 2

    def eased(self, row: IndexedRelation) -> IndexedRelation | None:
        """The row, if it gains; for an equation, the half of it that does."""
        if self.variable.symbol not in row.term.free:
            return row
        halves = [replace(row, term=row.term * k, sign=">=") for k in (1, -1)] if row.sign == "=" else [row]
        return next((half for half in halves if self.of(half.term, half.intervals)), None)

    def proved(self, term: Term, intervals: Sequence[Interval]) -> Theorem:
        if self.variable.symbol not in term.free or (general := self.of(term, intervals)) is None:
            return summed_up(eq(ZERO))
        own = supposed(general, [row.formula for row in self.signs], self.values)
        context = Consequences(self.form).context
        return cut(own, *(prove(row.at(self.values).formula, context) for row in self.signs))


# Two variables that are not negative, and matter only through their difference


def _is_signed(form: StandardForm, variable: Variable) -> bool:
    lines = _lines(form, variable)
    return any(row.sign == ">=" and line.rest == ZERO and evident(gt(line.slope), local) for row, line, local in lines)


def are_signed_pair(form: StandardForm, plus: Variable, minus: Variable) -> bool:
    return plus.views[0].counts == minus.views[0].counts and _is_signed(form, plus) and _is_signed(form, minus)


def as_difference_and_sum(
    form: StandardForm, plus: Variable, minus: Variable, difference: Variable, both: Variable
) -> StandardForm:
    """The form in `plus - minus` and `plus + minus`. The two signs then bound the sum by the difference's size."""
    other = substitute(substitute(minus.entry, minus.views[0].into), plus.views[0].back)
    half = substitute(substitute((both.entry - difference.entry) / 2, plus.views[0].into), minus.views[0].back)
    forth = {difference.symbol: plus.filled(plus.entry - other), both.symbol: plus.filled(plus.entry + other)}
    back = {plus.symbol: plus.filled((both.entry + difference.entry) / 2), minus.symbol: minus.filled(half)}
    return changed(form, [plus, minus], [difference, both], forth, back)
