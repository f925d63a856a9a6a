"""Eliminating a variable that equations give.

A substitution puts `u = A'v` in everywhere. A slack variable `mu >= 0` stands nowhere but in equations such as
`1 - alpha - mu = 0`, which become inequalities without it: `1 - alpha >= 0`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.elimination.constraints import IndexedRelation, Line, Variable, line_in
from proofs.duality.elimination.standard_form import Move, StandardForm
from proofs.duality.proof_steps import at_indices, equal, for_each_of, gathered, replaced, summed_up
from proofs.duality.same_value import Point, no_better_by, unchanged
from proofs.duality.terms import holding, indicator
from proofs.kernel import (
    ZERO,
    Formula,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    combine,
    degree,
    eq,
    ge,
    gt,
    instantiate,
    le,
    lt,
    ne,
    product,
)
from proofs.meaning.goals import Program
from proofs.meaning.lowering import Interval
from proofs.tactics import Context, Equation, by_cases, certify, evident, simplify, term_of
from proofs.tactics.binders import inside
from proofs.tactics.evidence import show
from proofs.tactics.logic import added
from proofs.tactics.monomials import by_power


@dataclass(frozen=True, eq=False)
class Solved:
    """An equation that gives `value` to the general entry of a variable, in the box that its line reaches."""

    variable: Variable
    row: IndexedRelation
    line: Line
    value: Term
    sign: int
    """Of the variable's coefficient; 0 where that is only known not to be 0."""

    @property
    def room(self) -> IndexedRelation:
        """What the equation says of the other variables, if this one is not negative."""
        rest = self.row.term - holding(self.row.term, [self.variable.symbol])
        return replace(self.row, term=-self.sign * rest, sign=">=")

    @property
    def share(self) -> Term:
        """The value in its box, and 0 at the variable's other entries."""
        return indicator(self.line.box, self.variable.box) * self.value

    def equation(self, context: Context) -> Equation:
        """`entry = value`, from the row in the context."""
        local = inside(self.variable.box, context)
        known = self.row.instance(gathered(self.row.formula, context), self.line.at, local)
        solved = certify(eq(self.variable.entry, self.value), [(1 / self.line.slope, known)], local)
        return Equation(for_each_of(self.variable.box, solved), self.variable.entry)

    def has_room(self, context: Context) -> Theorem:
        """The `room`, from the row and the variable's sign in the context."""
        local, entry = inside(self.row.intervals, context), self.line.entry
        equation = self.row.instance(gathered(self.row.formula, context), {}, local)
        signed = at_indices(gathered(self.variable.sign.formula, context), entry.indices, ge(entry.term), local)
        taken = product(show(gt(self.sign * by_power(self.row.term, entry)[1]), local), signed)
        return self.room.closed(combine(self.room.relation, [(-self.sign, equation), (1, taken)]))

    def is_signed(self, context: Context) -> Theorem:
        """`share >= 0` at any indices, from the `room` in the context."""
        everywhere, goal = gathered(self.room.formula, context), ge(self.share)
        boxes = zip(self.line.box, self.variable.box, strict=True)

        def within(local: Context, ends: Sequence[Formula]) -> Theorem:
            if ends:
                return by_cases(ends[0], goal, lambda case: branch(local.knowing(case), case, ends))
            known = self.room.instance(everywhere, self.line.at, local)
            scaled = product(show(ge(self.sign / self.line.slope), local), known)
            return summed_up(goal, scaled, equal(goal.term, term_of(scaled), local))

        def branch(local: Context, case: Theorem, ends: Sequence[Formula]) -> Theorem:
            if case.conclusion == ends[0]:
                return within(local, ends[1:])
            return summed_up(goal, equal(goal.term, ZERO, local))

        return within(inside(self.variable.box, context), [end for pair in boxes for end in _ends(*pair)])


def _ends(own: Interval, outer: Interval) -> Sequence[Formula]:
    index, low, high = own
    return [ge(index(), low)] * (low != outer[1]) + [le(index(), high)] * (high != outer[2])


def solved_for(variable: Variable, row: IndexedRelation, form: StandardForm) -> Solved | None:
    """The row solved for the variable, if it is an equation that has each entry in a box once, with a fixed factor."""
    line = line_in(row.term, row.intervals, variable) if row.sign == "=" else None
    if line is None or line.extra or not line.slope.free.isdisjoint(form.symbols):
        return None
    local = inside(line.box, form.setting)
    if not evident(ne(line.slope), local):
        return None
    sign = next((unit for unit in (1, -1) if evident(gt(unit * line.slope), local)), 0)
    return Solved(variable, row, line, simplify(line.root, local).after, sign)


@dataclass(frozen=True)
class Elimination:
    """A form, and the variables that go from it, each with the equations that give it.

    Its proofs take any two programs whose constraints readily give those of `before` and of `after`, and so serve
    both the forms and the problems that are printed from them.
    """

    before: StandardForm
    gone: Mapping[Variable, tuple[Solved, ...]]
    slack: bool

    @cached_property
    def point(self) -> Point:
        """The values of the variables that are gone."""
        return {x.symbol: x.filled(add(each.share for each in parts)) for x, parts in self.gone.items()}

    @property
    def solved(self) -> list[Solved]:
        return [each for parts in self.gone.values() for each in parts]

    @cached_property
    def after(self) -> StandardForm:
        before, used = self.before, {each.row: each for each in self.solved}
        if self.slack:
            signs = {x.sign.formula for x in self.gone}
            rows = tuple(used[row].room if row in used else row for row in before.rows if row.formula not in signs)
        else:
            rows = tuple(row for row in before.rows if row not in used)
        move = Move(
            before,
            {},
            self.point,
            lambda after: self.no_better(before.program, after.program, self.forth(before.program, after.program)),
            lambda after: self.no_worse(before.program, after.program, self.back(before.program, after.program)),
        )
        remaining = [x for x in before.variables if x not in self.gone]
        return replace(replace(before, rows=rows).at(self.point, remaining), move=move)

    def forth(self, first: Program, second: Program) -> Theorem:
        """The constraints after, under the hypothesis of those before."""
        local = self.before.setting.assuming(first.feasible)
        if self.slack:
            return gathered(second.feasible, local.knowing(*(each.has_room(local) for each in self.solved)))
        known = replaced(assume(first.feasible), self.point, [each.equation(local) for each in self.solved], local)
        return gathered(second.feasible, self.before.setting.knowing(known))

    def back(self, first: Program, second: Program) -> Theorem:
        """The constraints before at the `point`, under the hypothesis of those after."""
        local = self.before.setting.assuming(second.feasible)
        return gathered(instantiate(first.feasible, self.point), local.knowing(*self._restored(local)))

    def _restored(self, context: Context) -> Iterator[Theorem]:
        """What no constraint says any longer: the sign of a slack variable, or the equation of any other."""
        for variable, parts in self.gone.items():
            if self.slack:
                shares = [each.is_signed(context) for each in parts]
                yield for_each_of(variable.box, added(ge, *shares))
            else:
                row = parts[0].row.at(self.point)
                yield row.closed(equal(row.term, ZERO, inside(row.intervals, context)))

    def no_better(self, first: Program, second: Program, forth: Theorem) -> Theorem:
        """That the optimal value before is no better than that after."""

        def level(goal: Formula, local: Context) -> Theorem:
            return unchanged(goal, local, [] if self.slack else [each.equation(local) for each in self.solved])

        return no_better_by(first, second, {}, self.before.setting, lambda *_: forth, level)

    def no_worse(self, first: Program, second: Program, back: Theorem) -> Theorem:
        """That the optimal value after is no better than that before."""
        return no_better_by(second, first, self.point, self.before.setting, lambda *_: back, unchanged)


def substitutions(form: StandardForm, variable: Variable) -> Iterator[Elimination]:
    """One for each equation that gives all the entries of the variable."""
    for row in form.rows:
        if (solved := solved_for(variable, row, form)) and solved.line.covers:
            yield Elimination(form, {variable: (solved,)}, slack=False)


def without_slack(form: StandardForm, candidates: Sequence[Variable]) -> Elimination:
    """Each candidate in turn goes if it only takes up slack, in equations that no earlier one has used."""
    gone: dict[Variable, tuple[Solved, ...]] = {}
    for variable in candidates:
        used = {each.row for parts in gone.values() for each in parts}
        parts = _slack_equations(form, variable) if len(gone) + 1 < len(form.variables) else None
        if parts is not None and used.isdisjoint(each.row for each in parts):
            gone[variable] = parts
    return Elimination(form, gone, slack=True)


def _slack_equations(form: StandardForm, variable: Variable) -> tuple[Solved, ...] | None:
    """The equations of the variable, if it has its sign and no other part in the form, and no entry is in two."""
    rows = [row for row in form.rows if variable.symbol in row.term.free]
    others = [row for row in rows if row.formula != variable.sign.formula]
    if len(others) == len(rows) or variable.symbol in form.objective.free | all_of(*form.others).free:
        return None
    found = (solved_for(variable, row, form) for row in others if degree(row.term, form.symbols) < math.inf)
    parts = tuple(each for each in found if each and each.sign)
    apart = (_apart(a.line.box, b.line.box, form.setting) for a, b in itertools.combinations(parts, 2))
    return parts if len(parts) == len(others) and all(apart) else None


def _apart(left: Sequence[Interval], right: Sequence[Interval], context: Context) -> bool:
    axes = zip(left, right, strict=True)
    return any(evident(lt(b, c), context) or evident(lt(d, a), context) for (_, a, b), (_, c, d) in axes)
