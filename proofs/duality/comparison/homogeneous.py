"""Optimising out the common scale of the variables, where the constraints hold for all their positive multiples.

To maximise `logdet(U) - nu` subject to `v[i]'U*v[i] <= nu` is to maximise `logdet(U) + n*log(t) - t` over `t > 0` and
over the points with `nu <= 1`. The best `t` leaves `logdet(U) + n*log(n) - n`.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.comparison.best_scale import POSITIVE, SCALE, WEIGHT, Peak, at_scale
from proofs.duality.comparison.rewritings import by_rule
from proofs.duality.comparison.signs import shown_natural, shown_positive
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation
from proofs.duality.elimination.standard_form import Move, StandardForm
from proofs.duality.proof_steps import summed_up
from proofs.duality.same_value import Point, at_point, no_better_given
from proofs.duality.terms import summands
from proofs.kernel import (
    FALSE,
    ONE,
    ZERO,
    Formula,
    Relation,
    Term,
    Theorem,
    add,
    assume,
    call,
    combine,
    conjoin,
    conjunct,
    from_monomial,
    ge,
    gt,
    instantiate,
    le,
    product,
    relation,
    substitute,
)
from proofs.readback import read_term
from proofs.tactics import (
    Context,
    Rewrite,
    Unproved,
    by_cases,
    certify,
    contradiction,
    cut,
    evident,
    identity,
    prove,
    simplify,
    term_of,
)
from proofs.tactics.logic import subtracted
from proofs.tactics.monomials import by_power


def scaled_out(forms: Sequence[StandardForm], partners: Sequence[StandardForm]) -> list[StandardForm]:
    """From the first form that has a scale. If a partner has one too, the two are better compared as they are."""
    if not by_rule(_profiles, forms) or by_rule(_profiles, partners):
        return []
    return by_rule(_normalised, forms)


def _profiles(form: StandardForm) -> Iterator[_Profile]:
    return _Rays(form, 1).profiles()


def _normalised(form: StandardForm) -> Iterator[StandardForm]:
    """The form with its cost at most 1, and with its cost equal to 1."""
    rays = _Rays(form, 1)
    for profile in rays.profiles():
        yield _Scaling(rays, profile, None).after
        # A cost that is a variable of its own comes to rest on the bound 1 anyway.
        if profile.cost.height and (positive := shown_positive(profile.cost, form)):
            yield _Scaling(rays, profile, positive).after


@dataclass(frozen=True)
class _Profile:
    """What is to be maximised, at `t` times a point: `fixed + weight*curve - cost*t^power`."""

    fixed: Term
    weight: Term
    cost: Term
    peak: Peak


class _Rays:
    """A form along the positive multiples of a feasible point, or of its negative."""

    def __init__(self, form: StandardForm, direction: int) -> None:
        self.form, self.direction = form, direction
        self.along = Consequences(replace(form, setting=form.setting.assuming(POSITIVE)))
        self.point = self.times(direction * SCALE())

    def times(self, factor: Term) -> Point:
        return {x.symbol: x.filled(factor * x.entry) for x in self.form.variables}

    @property
    def are_feasible(self) -> bool:
        cones = (self.along.cone(instantiate(each, self.point)) for each in self.form.others)
        return all(self.along.has(row.at(self.point)) for row in self.form.rows) and all(cones)

    @cached_property
    def feasible(self) -> Theorem:
        facts = conjoin(*self.along.conditions_of(self.form, self.point))
        return conjunct(facts, instantiate(self.form.program.feasible, self.point))

    def spread(self, term: Term) -> Rewrite:
        """The term at the multiple, with `t` taken out of its functions."""
        return self.along.normal(substitute(term, self.point))

    def summed(self, goal: Relation, *theorems: Theorem) -> Theorem:
        """The goal, which is the sum of the theorems once all are in normal form."""
        rest = self.along.normal(goal.term - add(map(term_of, theorems)))
        return summed_up(goal, *theorems, rest.theorem, identity(rest.after, ZERO, self.along.context))

    def profiles(self) -> Iterator[_Profile]:
        parts: dict[Term, Term] = {}
        for monomial, number in self.spread(-self.form.typed.sign * self.form.objective).after.monomials:
            curve = from_monomial(each for each in monomial if SCALE in each[0].free)
            rest = from_monomial((each for each in monomial if SCALE not in each[0].free), number)
            parts[curve] = parts.get(curve, ZERO) + rest
        fixed, power = parts.pop(ONE, ZERO), next((k for k in (2, 1) if SCALE() ** k in parts), 0)
        if power and len(parts) == 2 and all(curve.free.isdisjoint(self.form.symbols) for curve in parts):
            cost = -parts.pop(SCALE() ** power)
            for (curve, weight), sign in itertools.product(parts.items(), (1, -1)) if self.are_feasible else ():
                if peak := Peak.of(sign * curve, power):
                    yield _Profile(fixed, sign * weight, cost, peak)


class _Scaling:
    """The move to the points whose cost is at most 1, each with the value of its best multiple.

    With the theorem that the cost is `positive`, only the points whose cost is exactly 1 are kept.
    """

    def __init__(self, rays: _Rays, profile: _Profile, positive: Theorem | None) -> None:
        self.rays, self.form, self.profile, self.peak, self.positive = rays, rays.form, profile, profile.peak, positive
        self.known = Consequences(self.form)
        self.row = self.form.with_source(IndexedRelation((), 1 - profile.cost, "=" if positive else ">="))
        self.covers = relation(self.row.sign, SCALE() ** self.peak.power - profile.cost)

    @property
    def after(self) -> StandardForm:
        form, best = self.form, self.profile.fixed + self.peak.height(self.profile.weight)
        value = self.known.normal(-form.typed.sign * best).after
        terms = tuple((read_term(form.as_typed(each), form.typed.environment), each) for each in summands(value))
        move = Move(form, {}, {}, self._forth, self._back, rescales=True)
        return replace(form, terms=terms, rows=(*form.rows, self.row), move=move)

    @cached_property
    def _signs(self) -> dict[Formula, Theorem]:
        """The weight's sign, if it has one, under the premise that says the same of `a`."""
        if positive := evident(gt(self.profile.weight), self.known.context):
            return {gt(WEIGHT()): positive}
        natural = shown_natural(self.profile.weight, self.form)
        return {ge(WEIGHT()): natural} if natural else {}

    def _back(self, after: StandardForm) -> Theorem:
        """A bound on all the multiples of a point bounds the best. A negative weight needs the negative multiples."""
        profile, before = self.profile, self.form.program
        stretch = prove(gt(SCALE() ** self.peak.power), self.rays.along.context)
        unspent = product(stretch, after.stated(self.row.formula))

        def bound(bounded: Theorem, c: Term) -> Theorem:
            goal, room = ge(before.sign * (after.objective - c)), -before.sign * c - profile.fixed

            def along(rays: _Rays, premise: Formula, signed: Theorem) -> Theorem:
                weight, there = rays.direction * profile.weight, at_point(bounded, before, rays.point, rays.feasible, c)
                each = rays.summed(le(self.peak.function(weight), room), there, unspent)
                top = cut(self.peak.is_below(weight, room, premise, each), signed)
                return summed_up(goal, top, self.known.normal(goal.term - term_of(top)).theorem)

            def by_sign(case: Theorem) -> Theorem:
                rays = self.rays if case.conclusion == ge(profile.weight) else _Rays(self.form, -1)
                return along(rays, ge(WEIGHT()), summed_up(ge(rays.direction * profile.weight), case))

            found = next((along(self.rays, *signed) for signed in self._signs.items()), None)
            return cut(found or by_cases(ge(profile.weight), goal, by_sign), after.stated(before.feasible))

        return no_better_given(after.program, before, bound)

    def _forth(self, after: StandardForm) -> Theorem:
        """A point is a multiple of one that costs at most 1. Its cost can be 0, so the factor has a little room."""
        form, cost = self.form, self.profile.cost

        def bound(bounded: Theorem, c: Term) -> Theorem:
            goal, shrunk = ge(form.typed.sign * (form.objective - c)), self._shrunk(after, bounded, c)

            def absurd(denial: Theorem, case: Theorem) -> Theorem:
                local = self.known.context.knowing(denial, case)
                if case.conclusion == ge(cost).negation:
                    return self._unbounded(shrunk, local)
                scale = self.peak.root(cost if self.positive else cost - goal.term / 2)
                found = at_scale(self._grown(shrunk, goal.term), scale, local, self.covers)
                return prove(FALSE, Context().knowing(found, denial, simplify(term_of(found), local).theorem))

            if signed := self.positive or shown_natural(cost, form):
                return contradiction(goal, lambda denial: absurd(denial, signed))
            return contradiction(goal, lambda denial: by_cases(ge(cost), FALSE, lambda case: absurd(denial, case)))

        return no_better_given(form.program, after.program, bound)

    def _shrunk(self, after: StandardForm, bounded: Theorem, c: Term) -> Theorem:
        """The bound at the point over `t`, where `t^power` covers the cost."""
        rays, local, point = self.rays, self.rays.along.context, self.rays.times(1 / SCALE())
        feasible, cost, value = (
            at_scale(each, 1 / SCALE(), local)
            for each in (rays.feasible, rays.spread(self.row.term).theorem, rays.spread(after.objective).theorem)
        )
        parts = [(1 / SCALE() ** self.peak.power, assume(self.covers)), (ONE, cost)]
        facts = conjoin(feasible, certify(self.row.at(point).relation, parts, local))
        there = at_point(bounded, after.program, point, conjunct(facts, instantiate(after.program.feasible, point)), c)
        sign = -self.form.typed.sign
        return combine(ge(term_of(there) + sign * term_of(value)), [(1, there), (sign, value)])

    def _grown(self, shrunk: Theorem, margin: Term) -> Theorem:
        """`t` times that point is no better than its best multiple: so the margin is at least `cost - t^power`."""
        weight = substitute(self.rays.spread(self.profile.weight).after, {SCALE: 1 / SCALE()})
        local = self.rays.along.context.knowing(*self._signs.values())
        below = self.peak.is_above(weight, list(self._signs), local)
        return self.rays.summed(ge(margin + self.covers.term), shrunk, below)

    def _unbounded(self, shrunk: Theorem, context: Context) -> Theorem:
        """False, where the cost is negative: every multiple is then cheap enough, and a logarithm has no bound."""
        step = self.rays.along.normal(term_of(shrunk))
        line = by_power(step.after, call("log", SCALE()).atoms[0])
        if line.keys() != {0, 1}:
            raise Unproved(ge(self.profile.cost))
        general = subtracted(shrunk, step.theorem)
        found = at_scale(general, call("exp", -(line[0] + 1) / line[1]), context, self.covers)
        return summed_up(gt(0), found, identity(-1, term_of(found), context))
