"""The theorems that the KKT conditions hold exactly when there is no duality gap."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.dual import Derivation
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.minimisation.results import Block, Optimality
from proofs.duality.programs import program
from proofs.duality.proof_steps import (
    at_indices,
    combination,
    each_at_most,
    equal,
    for_each_of,
    from_both_sides,
    gathered,
    indices_of,
    instantiated,
    relieved,
    summed_up,
    supposed,
    whichever,
)
from proofs.kernel import (
    Formula,
    Relation,
    Row,
    Symbol,
    Theorem,
    Value,
    all_of,
    assume,
    combine,
    conjoin,
    conjunct,
    discharge,
    eq,
    exists,
    fresh,
    ge,
    implies,
    instantiate,
    le,
    specialise,
    substitute,
    weaken,
)
from proofs.meaning import goals
from proofs.tactics import Context, apply, cut, term_of, witness
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.logic import generalise_all


@dataclass(frozen=True)
class Slackness:
    """A multiplier of an inequality times its function, with the sign that it is printed with."""

    row: Row
    sign: int

    @property
    def vanishes(self) -> Relation:
        return eq(self.sign * self.row.weight * self.row.function)

    def at_index(self, known: Context, setting: Context) -> Theorem:
        """That it `vanishes` at the row's general index, where that is `known` for all."""
        stated, ranges = gathered(self.row.each(self.vanishes), known), self.row.ranges
        return at_indices(stated, indices_of(ranges), self.vanishes, inside(ranges, setting))


@dataclass(frozen=True)
class Gapless:
    """What follows where both problems are feasible and have one objective value. Its theorems assume those three."""

    derived: Derivation

    @cached_property
    def hypotheses(self) -> tuple[Formula, Formula, Formula]:
        saddle = self.derived.function.saddle
        return saddle.primal.feasible, saddle.dual.feasible, eq(saddle.primal.objective, saddle.dual.objective)

    @cached_property
    def context(self) -> Context:
        return self.derived.lagrangian.setting.assuming(*self.hypotheses)

    @cached_property
    def slacks(self) -> dict[Row, Theorem]:
        lagrangian, feasible = self.derived.lagrangian, assume(self.hypotheses[0])
        return {row: lagrangian.slack(row, feasible) for row in lagrangian.rows}

    @cached_property
    def totals(self) -> dict[Row, Theorem]:
        return {row: sum_over(row.ranges, slack) for row, slack in self.slacks.items()}

    @cached_property
    def above(self) -> Theorem:
        return relieved(self.derived.function.above, [self.derived.lagrangian.primal.domain], self.context)

    def _at_most_zero(self, one: Theorem) -> Theorem:
        """The terms of the gap are not negative and add up to 0, so none is positive."""
        others = [(1, each) for each in (self.above, *self.totals.values()) if each is not one]
        return combine(le(term_of(one)), [(-self.derived.lagrangian.primal.sign, assume(self.hypotheses[2])), *others])

    @cached_property
    def least(self) -> Theorem:
        """The Lagrangian is at most its infimum."""
        return self._at_most_zero(self.above)

    def complementary(self, product: Slackness) -> Theorem:
        row = product.row
        slack = self.slacks[row]
        none = each_at_most(row.ranges, slack, self._at_most_zero(self.totals[row]), self.derived.lagrangian.setting)
        zero = from_both_sides(term_of(slack), slack, none)
        return for_each_of(row.ranges, combine(product.vanishes, [(-product.sign, zero)]))

    def stationary(self) -> Theorem:
        function, slopes = self.derived.function, self.derived.slopes
        elsewhere = supposed(function.above, [function.saddle.primal.domain], slopes.directions)
        term = self.derived.lagrangian.term
        no_less = summed_up(ge(substitute(term, slopes.directions), term), elsewhere, self.least)
        least = generalise_all(list(slopes.directions.values()), no_less)
        found = weaken(apply(slopes.where_least(term), least), slopes.vanishes)
        return relieved(found, [function.saddle.primal.domain], self.context)

    def tight(self, block: Block) -> Theorem:
        """The block is at most its own infimum."""
        function, minimisation = self.derived.function, self.derived.function.minimisation
        whole = function.restated(self.least, le(term_of(minimisation.lower_bound())), self.derived.lagrangian.context)
        others = [minimisation.joined(other.lower) for other in minimisation.blocks if other is not block]
        goal = le(minimisation.segmentation.joined(block.function - block.least))
        return summed_up(goal, whole, minimisation.segmentation.theorem, *others)

    def subgradient(self, block: Block, optimality: Optimality, domain: Formula) -> Theorem:
        return apply(optimality.necessary, assume(domain), assume(block.conditions), self.tight(block))

    def recovered(self) -> list[Theorem]:
        minimisation, found = self.derived.function.minimisation, []
        for block in minimisation.blocks:
            if block.solution and block.solution.forced:
                at_most = le(block.function, block.least)
                forced = supposed(
                    block.solution.forced(assume(at_most)), [at_most], minimisation.segmentation.originals
                )
                found.append(cut(forced, self.tight(block)))
        return found

    def settled(self, theorem: Theorem) -> Theorem:
        """The theorem, assuming nothing but the setting and the three hypotheses."""
        function = self.derived.function
        domains = [minimum.domain for minimum in function.minimisation.minima]
        return function.under_feasibility(relieved(theorem, domains, self.context))

    def in_first_dual(self, theorem: Theorem) -> Theorem:
        """The theorem, where the dual's copy of a variable that it keeps is that variable itself."""
        kept = self.derived.function.minimisation.kept
        return supposed(theorem, self.hypotheses[1:], {goals.twin(x): x for x in kept.variables}) if kept else theorem

    def in_last_dual(self, theorem: Theorem) -> Theorem:
        """A theorem about the first dual as one about the last, with formulas put in for the eliminated multipliers."""
        objective, setting = self.derived.lagrangian.primal.objective, self.derived.lagrangian.setting
        for step in self.derived.simplifications:
            before, after = program(step.before), program(step.after)
            theorem = supposed(theorem, [before.feasible, eq(objective, before.objective)], step.point)
            there = substitute(before.objective, step.point)
            same = equal(after.objective, there, setting.assuming(after.feasible))
            level = summed_up(eq(objective, there), assume(eq(objective, after.objective)), same)
            theorem = cut(theorem, level, step.back)
        return theorem


def necessity(gapless: Gapless, stated: Formula, theorems: Sequence[Theorem]) -> Theorem:
    """No gap implies the conditions, each of which is a constraint or is among the theorems."""
    saddle, (feasible, dual_feasible, level) = gapless.derived.function.saddle, gapless.hypotheses
    theorem, gap = gathered(stated, gapless.context.knowing(*theorems)), assume(saddle.no_gap())
    both = all_of(dual_feasible, level)
    theorem = relieved(theorem, [dual_feasible, level], Context().assuming(both))
    theorem = whichever(conjunct(gap, exists(saddle.kept, both)), saddle.kept, both, theorem)
    return weaken(discharge(gap.conclusion, cut(theorem, conjunct(gap, feasible))), implies(gap.conclusion, stated))


def sufficiency(
    derived: Derivation, stated: Formula, products: Sequence[Slackness], optimalities: Sequence[Optimality]
) -> Theorem:
    """The conditions make the point minimise the Lagrangian, whose value there is the objective's."""
    function, lagrangian = derived.function, derived.lagrangian
    saddle, context = function.saddle, lagrangian.setting.assuming(stated)
    primal, feasible = saddle.primal, gathered(saddle.primal.feasible, context)
    others: dict[Symbol, Value] = {x: fresh(x) for x in primal.variables}
    parts = [
        *_no_less_elsewhere(derived, others, optimalities, context),
        *no_slack(lagrangian, products, feasible, context),
    ]
    bound = summed_up(ge(substitute(lagrangian.term, others), primal.sign * primal.objective), *parts)
    domain = instantiate(primal.domain, others)
    domains = [instantiate(minimum.domain, others) for minimum in function.minimisation.minima]
    bound = discharge(domain, relieved(bound, domains, lagrangian.setting.assuming(domain)))
    above = generalise_all([x for x in others.values() if isinstance(x, Symbol)], bound)
    reached = apply(specialise(apply(derived.dual.theorems["infimum"], assume(saddle.signs)), primal.objective), above)
    reaches = ge(primal.sign * (saddle.dual.objective - primal.objective))
    both = assume(all_of(saddle.dual.feasible, reaches))
    ordered = cut(function.ordered, feasible, conjunct(both, saddle.dual.feasible))
    same = from_both_sides(primal.objective - saddle.dual.objective, ordered, conjunct(both, reaches))
    level = conjoin(conjunct(both, saddle.dual.feasible), same)
    somewhere = witness(exists(saddle.kept, level.conclusion), saddle.kept, lambda _: level)
    theorem = conjoin(feasible, whichever(reached, saddle.kept, both.conclusion, somewhere))
    theorem = relieved(theorem, [saddle.signs, *lagrangian.sign_formulas], context)
    return weaken(discharge(stated, theorem), implies(stated, saddle.no_gap()))


def _no_less_elsewhere(
    derived: Derivation, others: dict[Symbol, Value], optimalities: Sequence[Optimality], context: Context
) -> list[Theorem]:
    """Theorems that add up to: the Lagrangian is no less at the `others` than at the variables."""
    slopes, lagrangian, minimisation = derived.slopes, derived.lagrangian, derived.function.minimisation
    steps = {x: combination((1, other), (-1, x)) for x, other in others.items() if isinstance(other, Symbol)}
    level = instantiated(slopes.no_change(), {v: steps[x] for x, v in slopes.directions.items()})
    parts = [
        relieved(level, [partial.vanishes for partial in slopes.partials], context),
        instantiated(lagrangian.curvature.of_lagrangian(lagrangian.context), steps),
    ]
    for minimum, block, optimality in zip(minimisation.minima, minimisation.conjugates, optimalities, strict=True):
        stated = goals.stated(optimality.statements, lagrangian.environment)
        least = apply(optimality.sufficient, gathered(minimum.domain, context), gathered(stated, context))
        elsewhere = cut(supposed(block.lower, [minimum.domain], others), conjunct(least, minimum.conditions))
        parts += [elsewhere, conjunct(least, le(block.function, block.least))]
    return parts


def no_slack(
    lagrangian: Lagrangian, products: Sequence[Slackness], feasible: Theorem, context: Context
) -> list[Theorem]:
    """That each multiplier times its function adds up to 0."""
    signs, parts = {product.row: product for product in products}, []
    for row in lagrangian.rows:
        if row.equality:
            known, sign = lagrangian.slack(row, feasible), -1
        else:
            known, sign = signs[row].at_index(context, lagrangian.setting), signs[row].sign
        parts.append(sum_over(row.ranges, combine(eq(row.weight * row.function), [(sign, known)])))
    return parts
