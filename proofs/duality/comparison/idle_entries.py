"""Entries that a filter leaves out, as `if k != y[i]` does `alpha[i,y[i]]`. Nothing depends on their values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation, Variable
from proofs.duality.elimination.rules import moved
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.terms import holding
from proofs.kernel import ZERO, Fold, Term, degree, substitute
from proofs.meaning.lowering import fold_over
from proofs.tactics.monomials import calls, mentions
from proofs.tactics.ranges import solve_for


def with_idle_entries(form: StandardForm) -> Iterator[StandardForm]:
    """The form with them not negative, as the others are; or with them taking up the slack of an inequality."""
    for x in form.variables:
        for row in (row for row in form.rows if row.sign == ">=" and degree(row.term, form.symbols) == 1):
            if 0 < len(row.intervals) <= len(x.box) and mentions(holding(row.term, [x.symbol]), "delta"):
                yield from _by_row(form, x, row)


def _by_row(form: StandardForm, x: Variable, row: IndexedRelation) -> Iterator[StandardForm]:
    term = substitute(row.term, {own[0]: axis[0] for own, axis in zip(row.intervals, x.box, strict=False)})
    outer, summed = x.box[: len(row.intervals)], x.box[len(row.intervals) :]
    for idle, value in _filters(term, x):
        kept, cleared = fold_over("sum", summed, (1 - idle) * x.entry), {x.symbol: x.filled(x.entry - idle * value)}
        if Consequences(form).normal(substitute(form.objective, cleared) - form.objective).after != ZERO:
            continue
        if not summed and term == kept:
            yield moved(form, _with(form, row, replace(x.sign, source=row.source)), cleared, {})
        elif summed and (room := term + kept).free.isdisjoint(form.symbols):
            slack = room - fold_over("sum", summed, x.entry)
            after = _with(form, row, form.with_source(IndexedRelation(outer, slack, "=")))
            yield moved(form, Consequences(after).reduced, {x.symbol: x.filled(x.entry + idle * slack)}, {})


def _with(form: StandardForm, old: IndexedRelation, new: IndexedRelation) -> StandardForm:
    return replace(form, rows=tuple(new if row is old else row for row in form.rows))


def _filters(term: Term, x: Variable) -> Iterator[tuple[Term, Term]]:
    """Each `delta` that fixes the variable's last index, and the entry there."""
    last = x.box[-1][0]
    for atom in term.atoms:
        if isinstance(atom, Fold) and len(atom.counts) == 1:
            yield from _filters(atom.at(last()), x)
    for atom in calls(term, "delta"):
        if x.symbol not in atom.free and (place := solve_for(last, atom.arguments[0])) is not None:
            yield atom.term, substitute(x.entry, {last: place})
