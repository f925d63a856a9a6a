"""What follows from the constraints of a problem: that a point is feasible for another problem, and no worse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.elimination.cones import is_cone, reworded
from proofs.duality.elimination.constraints import IndexedRelation, View
from proofs.duality.elimination.scaling import Scaler, pivot, positive_part
from proofs.duality.elimination.standard_form import StandardForm, carried_by
from proofs.duality.proof_steps import summed_up
from proofs.duality.same_value import Point
from proofs.duality.spectra import for_each_eigenvalue, semidefinite
from proofs.duality.terms import holding
from proofs.kernel import (
    ZERO,
    Formula,
    Sign,
    Term,
    Theorem,
    combine,
    eq,
    from_monomial,
    ge,
    instantiate,
    relation,
    substitute,
)
from proofs.tactics import Context, Equation, Rewrite, Unproved, attempt, certify, evident, prove
from proofs.tactics.binders import inside
from proofs.tactics.budget import BudgetSpentError, budget
from proofs.tactics.identities import vanishes
from proofs.tactics.monomials import bulk, calls
from proofs.tactics.simplification import rules_of

Key = tuple[Sign, tuple[Term, ...], Term]


@dataclass(frozen=True, eq=False)
class NormalRow:
    """A row in one view, in normal form, and divided by `factor` so that its multiples have the same `plain` row."""

    row: IndexedRelation
    view: View
    normal: Rewrite
    factor: Term
    plain: IndexedRelation

    @property
    def key(self) -> Key:
        return self.plain.sign, self.view.counts, self.plain.term


class Consequences:
    """`equations` are consequences of the form's constraints, by which a variable is replaced wherever it stands."""

    def __init__(self, form: StandardForm, equations: Sequence[Equation] = ()) -> None:
        self.form, self.scaler = form, Scaler(rules_of(equations), variables=form.symbols)

    def local(self, view: View, context: Context) -> Context:
        return context.remember(view.counts, lambda: inside(view.intervals, context)) or context

    def normal_rows(self, row: IndexedRelation) -> Iterator[NormalRow]:
        for view in row.views:
            local = self.local(view, self.form.setting)
            normal = self.scaler.run(substitute(row.term, view.into), local)
            factor = pivot(normal.after, self.form.symbols, local)
            factor = factor if row.sign == "=" else positive_part(factor, local)
            plain = IndexedRelation(view.intervals, self.scaler.over(normal.after, factor, local), row.sign)
            yield NormalRow(row, view, normal, factor, plain)

    @cached_property
    def known(self) -> dict[Key, NormalRow]:
        return {reading.key: reading for row in reversed(self.form.rows) for reading in self.normal_rows(row)}

    def _plain_fact(self, reading: NormalRow) -> Theorem:
        row, local = reading.row, self.local(reading.view, self.form.setting)
        fact = row.instance(self.form.stated(row.formula), reading.view.into, local)
        normal = combine(relation(row.sign, reading.normal.after), [(1, fact), (-1, reading.normal.theorem)])
        return certify(reading.plain.relation, [(1 / reading.factor, normal)], local)

    @cached_property
    def context(self) -> Context:
        """The setting and the constraints, each also in its plain form."""
        facts = [self.form.stated(each) for each in (*(row.formula for row in self.form.rows), *self.form.others)]
        for reading in self.known.values():
            if reading.plain.term.constant is None and reading.view is reading.row.views[0]:
                with suppress(Unproved):
                    facts.append(reading.plain.closed(self._plain_fact(reading)))
        facts += [each for fact in facts for each in for_each_eigenvalue(fact)]
        return self.form.setting.knowing(*{fact.conclusion: fact for fact in facts}.values())

    def has(self, row: IndexedRelation) -> bool:
        """Whether a row in this form's variables is one of its own, or evidently follows from them."""
        reading = next(self.normal_rows(row))
        local = self.local(reading.view, self.context)
        return reading.key in self.known or evident(reading.plain.relation, local) is not None

    def shows(self, row: IndexedRelation) -> Theorem:
        if row.term.constant is not None or self.context.lookup(row.formula):
            return self.context.lookup(row.formula) or prove(row.formula, self.context)
        reading = next(self.normal_rows(row))
        view, local = reading.view, self.local(reading.view, self.context)
        seen = IndexedRelation(view.intervals, reading.normal.before, row.sign)
        plain = self._plain_fact(self.known[reading.key]) if reading.key in self.known else None
        plain = plain or evident(reading.plain.relation, local)
        if plain or not (found := attempt(seen.relation, local, 1)):
            scaled = [(reading.factor, plain or prove(reading.plain.relation, local))]
            normal = certify(relation(row.sign, reading.normal.after), scaled, local)
            found = summed_up(seen.relation, normal, reading.normal.theorem)
        return row.closed(seen.instance(seen.closed(found), view.back, inside(row.intervals, self.context)))

    def cone(self, goal: Formula) -> Theorem | None:
        """A semidefinite constraint in this form's variables, if it is one of the form's own in other words."""
        for own in filter(is_cone, self.form.others) if is_cone(goal) and not self.context.lookup(goal) else ():
            with suppress(Unproved):
                if own.free & self.form.symbols == goal.free & self.form.symbols:
                    return reworded(self.form.stated(own), goal, self.form.setting)
        return self.context.lookup(goal) or next(semidefinite(goal, self.context), None)

    def normal(self, term: Term) -> Rewrite:
        """The term in normal form, which is 0 also where only clearing denominators shows it."""
        step = self.scaler.run(term, self.context)
        if any(len(atom.arguments[0].monomials) > 1 for atom in calls(step.after, "inv")):
            with suppress(BudgetSpentError), budget(0.1):
                if zero := vanishes(step.after, self.context):
                    return Rewrite(term, ZERO, summed_up(eq(term), step.theorem, zero))
        return step

    def _modulo_equations(self, term: Term) -> Rewrite:
        """With the bulkiest term of each equation replaced by its others."""
        equations = []
        for row in (row for row in self.form.rows if row.sign == "="):
            if moving := [monomial for monomial, _ in holding(row.term, self.form.symbols).monomials]:
                equations.append(Equation(self.form.stated(row.formula), from_monomial(max(moving, key=bulk))))
        with budget():
            return Scaler(rules_of(equations), variables=self.form.symbols).run(term, self.context)

    @property
    def reduced(self) -> StandardForm:
        """The form with its objective simplified by its equations."""
        return replace(
            self.form, terms=tuple((tree, self._modulo_equations(term).after) for tree, term in self.form.terms)
        )

    def not_negative(self, term: Term) -> Theorem:
        steps = [self.normal(term)]
        with suppress(BudgetSpentError):
            if steps[0].after != ZERO and (further := self._modulo_equations(steps[0].after)).after == ZERO:
                steps.append(further)
        return summed_up(ge(term), prove(ge(steps[-1].after), self.context), *(step.theorem for step in steps))

    def conditions_of(self, other: StandardForm, point: Point) -> list[Theorem]:
        """Each constraint of the other form, at a point in this form's variables."""
        facts = [self.shows(row.at(point)) for row in other.rows]
        others = (instantiate(each, point) for each in other.others)
        return facts + [self.cone(each) or prove(each, self.context) for each in others]

    def no_better_than(self, other: StandardForm, point: Point) -> Theorem:
        """The point, in this form's variables, is feasible for the other form and no worse."""
        facts = self.conditions_of(other, point)
        gain = self.form.typed.sign * (self.form.objective - substitute(other.objective, point))
        return carried_by(self.form, other, point, facts, self.not_negative(gain))
