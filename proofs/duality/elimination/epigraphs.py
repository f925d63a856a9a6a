"""A bound on an absolute value, a maximum or a norm as plain constraints: `abs(u) <= 1` as `u <= 1`, `-u <= 1`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from proofs.duality.elimination import scaling_laws
from proofs.duality.elimination.constraints import AXES, IndexedRelation
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.kernel import ONE, Atom, Call, Fold, Term, Theorem, combine, fresh, ge, gt, product
from proofs.tactics import Context, Unproved, by_cases, certify, contradiction, evident
from proofs.tactics.binders import inside
from proofs.tactics.bounds import deciding_condition, value_under
from proofs.tactics.monomials import by_power
from proofs.tactics.signs import root_squared, show

MAX_OPENINGS = 24


@dataclass(frozen=True)
class _Opening:
    """Both proofs are between relations at the rows' own indices; `back` is given the parts' formulas."""

    row: IndexedRelation
    parts: Sequence[IndexedRelation]
    forth: Callable[[Theorem], Sequence[Theorem]]
    back: Callable[[Sequence[Theorem]], Theorem]


def opened(form: StandardForm) -> StandardForm:
    openings, rows, pending = list[_Opening](), [], list(reversed(form.rows))
    while pending:
        row = pending.pop()
        if len(openings) < MAX_OPENINGS and (found := _opening(row, form)):
            openings.append(found)
            pending += reversed(found.parts)
        else:
            rows.append(row)
    if not openings:
        return form

    def forth(after: StandardForm) -> Theorem:
        known = {each: form.stated(each) for each in (*(row.formula for row in form.rows), *form.others)}
        for each in openings:
            whole = each.row.instance(known[each.row.formula], {}, inside(each.row.intervals, form.setting))
            known |= {part.formula: part.closed(t) for part, t in zip(each.parts, each.forth(whole), strict=True)}
        return carried_by(form, after, {}, list(known.values()))

    def back(after: StandardForm) -> Theorem:
        known = {each: after.stated(each) for each in (*(row.formula for row in after.rows), *after.others)}
        for each in reversed(openings):
            known[each.row.formula] = each.row.closed(each.back([known[part.formula] for part in each.parts]))
        return carried_by(after, form, {}, list(known.values()))

    return replace(form, rows=tuple(rows), move=Move(form, {}, {}, forth, back))


def _opening(row: IndexedRelation, form: StandardForm) -> _Opening | None:
    """For a row `room - weight*atom >= 0` with a positive weight."""
    local = inside(row.intervals, form.setting)
    for atom in row.term.atoms if row.sign == ">=" else ():
        kind = atom.function if isinstance(atom, Call) else atom.kind if isinstance(atom, Fold) else None
        if kind not in ("abs", "max", "sqrt") or atom.free.isdisjoint(form.symbols):
            continue
        powers = by_power(row.term, atom)
        if max(powers) > 1 or not evident(gt(weight := -powers[1]), local):
            continue
        if isinstance(atom, Fold) and len(row.intervals) < len(AXES) and evident(ge(atom.counts[0], 1), local):
            return _of_greatest(row, atom, weight, local)
        if isinstance(atom, Call) and kind != "sqrt":
            return _of_cases(row, atom, weight, local)
        room = row.term + weight * atom.term
        fixed = room.free.isdisjoint(form.symbols) and evident(ge(room), local)
        if isinstance(atom, Call) and fixed and evident(ge(atom.arguments[0]), local):
            return _of_root(row, atom, weight, local)
    return None


def _with(row: IndexedRelation, atom: Atom, weight: Term, piece: Term) -> IndexedRelation:
    return replace(row, term=row.term + weight * (atom.term - piece))


def _of_cases(row: IndexedRelation, atom: Call, weight: Term, local: Context) -> _Opening:
    pieces = atom.arguments if atom.function == "max" else (atom.arguments[0], -atom.arguments[0])
    parts = [_with(row, atom, weight, piece) for piece in pieces]

    def forth(whole: Theorem) -> list[Theorem]:
        above = (show(ge(atom.term, piece), local) for piece in pieces)
        return [
            certify(part.relation, [(1, whole), (weight, each)], local) for part, each in zip(parts, above, strict=True)
        ]

    def back(known: Sequence[Theorem]) -> Theorem:
        condition = deciding_condition(atom) or row.relation

        def branch(case: Theorem) -> Theorem:
            if (value := value_under(atom, case)) is None:
                raise Unproved(row.relation)
            k = int(case.conclusion != condition)
            return combine(row.relation, [(1, parts[k].instance(known[k], {}, local)), (-weight, value)])

        return by_cases(condition, row.relation, branch)

    return _Opening(row, parts, forth, back)


def _of_greatest(row: IndexedRelation, atom: Fold, weight: Term, local: Context) -> _Opening:
    k = fresh("k")
    axis = (k, ONE, atom.counts[0])
    part = replace(_with(row, atom, weight, atom.at(k())), intervals=(*row.intervals, axis))

    def forth(whole: Theorem) -> list[Theorem]:
        inner = inside([axis], local)
        return [certify(part.relation, [(1, whole), (weight, scaling_laws.below_maximum(atom, k(), inner))], inner)]

    def back(known: Sequence[Theorem]) -> Theorem:
        def there(at: Term, attained: Theorem, inner: Context) -> Theorem:
            return combine(row.relation, [(1, part.instance(known[0], {k: at}, inner)), (-weight, attained)])

        return scaling_laws.where_attained(atom, local, there)

    return _Opening(row, [part], forth, back)


def _of_root(row: IndexedRelation, atom: Call, weight: Term, local: Context) -> _Opening:
    room, length = row.term + weight * atom.term, weight * atom.term
    part = replace(row, term=room**2 - weight**2 * atom.arguments[0])

    def forth(whole: Theorem) -> list[Theorem]:
        both = combine(ge(room + length), [(1, show(ge(room), local)), (1, show(ge(length), local))])
        squared = root_squared(atom.arguments[0], local)
        return [combine(part.relation, [(1, product(whole, both)), (weight**2, squared)])]

    def back(known: Sequence[Theorem]) -> Theorem:
        def absurd(beyond: Theorem) -> Theorem:
            both = combine(gt(room + length), [(1, beyond), (2, show(ge(room), local))])
            facts = [(1, product(beyond, both)), (1, part.instance(known[0], {}, local))]
            return combine(gt(0), [*facts, (-(weight**2), root_squared(atom.arguments[0], local))])

        return contradiction(row.relation, absurd)

    return _Opening(row, [part], forth, back)
