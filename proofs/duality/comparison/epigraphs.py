"""A bound on an absolute value, a maximum or a norm as plain constraints: `abs(u) <= 1` as `u <= 1`, `-u <= 1`.

Eigenvalues have no fixed order, so a bound on each goes the other way: `eigenvalues(M) >= 0` as `lambda_min(M) >= 0`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from proofs.duality import terms
from proofs.duality.elimination.constraints import AXES, IndexedRelation
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.duality.proof_steps import at_members, indices_of
from proofs.duality.spectra import Spectrum, extremes_in
from proofs.kernel import Call, Fold, Term, Theorem, ge, gt
from proofs.meaning.lowering import fold_over
from proofs.tactics import evident, prove
from proofs.tactics.binders import inside
from proofs.tactics.monomials import by_power

MAX_OPENINGS = 24

Rows = Sequence[IndexedRelation]


def opened(form: StandardForm) -> StandardForm:
    """The form with each such row replaced by its parts, and theirs by theirs."""
    openings: list[tuple[Rows, Rows]] = []
    rows, pending = [], list(reversed(form.rows))
    while pending:
        row = pending.pop()
        if len(openings) < MAX_OPENINGS and (parts := _parts(row, form) or _at_extreme(row)):
            openings.append(([row], parts))
            pending += reversed(parts)
        else:
            rows.append(row)
    if not openings:
        return form

    def carried(start: StandardForm, end: StandardForm, steps: Iterable[tuple[Rows, Rows]]) -> Theorem:
        known = {each: start.stated(each) for each in (*(row.formula for row in start.rows), *start.others)}
        for given, wanted in steps:
            for row in wanted:
                local = inside(row.intervals, form.setting)
                facts = (at_members(known[each.formula], _shared_indices(each, row), local) for each in given)
                known[row.formula] = row.closed(prove(row.relation, local.knowing(*facts)))
        return carried_by(start, end, {}, list(known.values()))

    def forth(after: StandardForm) -> Theorem:
        return carried(form, after, openings)

    def back(after: StandardForm) -> Theorem:
        return carried(after, form, ((parts, whole) for whole, parts in reversed(openings)))

    return replace(form, rows=tuple(rows), move=Move(form, {}, {}, forth, back))


def _shared_indices(one: IndexedRelation, other: IndexedRelation) -> list[Term]:
    return indices_of(min(one.intervals, other.intervals, key=len))


def _parts(row: IndexedRelation, form: StandardForm) -> list[IndexedRelation]:
    """Those of a row `room - weight*atom >= 0` with a positive weight."""
    local = inside(row.intervals, form.setting)
    for atom in row.term.atoms if row.sign == ">=" else ():
        kind = atom.function if isinstance(atom, Call) else atom.kind if isinstance(atom, Fold) else None
        if kind not in ("abs", "max", "sqrt") or atom.free.isdisjoint(form.symbols):
            continue
        if isinstance(atom, Fold) and Spectrum.under(atom):
            continue
        powers = by_power(row.term, atom)
        if max(powers) > 1 or not evident(gt(weight := -powers[1]), local):
            continue
        room = row.term + weight * atom.term
        if isinstance(atom, Fold) and len(row.intervals) < len(AXES) and evident(ge(atom.counts[0], 1), local):
            (axis,), body = terms.opened(atom)
            return [replace(row, term=room - weight * body, intervals=(*row.intervals, axis))]
        if isinstance(atom, Call) and kind != "sqrt":
            pieces = atom.arguments if kind == "max" else (atom.arguments[0], -atom.arguments[0])
            return [replace(row, term=room - weight * piece) for piece in pieces]
        fixed = room.free.isdisjoint(form.symbols) and evident(ge(room), local)
        if isinstance(atom, Call) and fixed and evident(ge(atom.arguments[0]), local):
            return [replace(row, term=room**2 - weight**2 * atom.arguments[0])]
    return []


def _at_extreme(row: IndexedRelation) -> list[IndexedRelation]:
    """The row at the worst eigenvalue, if its last index runs over those of a matrix."""
    if row.sign == "=" or not row.intervals:
        return []
    *outer, last = row.intervals
    moving = terms.holding(row.term, [last[0]])
    worst = fold_over("max", [last], -moving)
    return [replace(row, term=row.term - moving - worst, intervals=tuple(outer))] if any(extremes_in(worst)) else []
