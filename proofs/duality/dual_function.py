"""The dual function as a problem, with the theorems that make it the infimum of the Lagrangian."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.lagrangian import Lagrangian
from proofs.duality.minimisation.by_variable import Minimisation
from proofs.duality.multipliers import pairing
from proofs.duality.programs import program
from proofs.duality.proof_steps import equal, gathered, relieved, summed_up
from proofs.kernel import (
    Formula,
    Symbol,
    Theorem,
    assume,
    conjoin,
    conjunct,
    discharge,
    eq,
    exists,
    fresh,
    ge,
    generalise,
    implies,
    specialise,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Expr, Problem
from proofs.meaning import goals
from proofs.meaning.lowering import Environment, lower
from proofs.readback import read_term
from proofs.tactics import Context, apply, cut, obtain, simplify, term_of, witness
from proofs.tactics.binders import sum_over
from proofs.tactics.logic import clash, generalise_all, specialise_all


@dataclass(frozen=True)
class DualFunction:
    minimisation: Minimisation
    problem: Problem
    gaps: tuple[Expr, ...]
    """Terms that are not negative, and add up to how far the primal objective is from the dual one."""

    @property
    def gap(self) -> Expr:
        return build.add(*self.gaps)

    @property
    def lagrangian(self) -> Lagrangian:
        return self.minimisation.lagrangian

    @cached_property
    def saddle(self) -> goals.Saddle:
        return goals.saddle(self.lagrangian.primal, self.lagrangian.tree, self.lagrangian.signs, program(self.problem))

    @property
    def environment(self) -> Environment:
        return self.minimisation.kept.environment if self.minimisation.kept else self.lagrangian.environment

    @cached_property
    def feasible(self) -> Context:
        """The setting, and the dual's constraints."""
        return self.lagrangian.setting.assuming(self.saddle.dual.feasible)

    def under_feasibility(self, theorem: Theorem) -> Theorem:
        """The theorem, resting on the dual's constraints in place of the signs and the conditions of blocks."""
        return relieved(theorem, [*self.minimisation.assumed, *self.lagrangian.sign_formulas], self.feasible)

    def restated(self, theorem: Theorem, goal: Formula, context: Context) -> Theorem:
        """A comparison in the form that the printed trees give it."""
        wanted = term_of(assume(goal))
        same = equal(wanted, term_of(theorem), context)
        return summed_up(ge(wanted) if goal == ge(wanted) else eq(wanted), theorem, same)

    @cached_property
    def above(self) -> Theorem:
        """The Lagrangian is at least the dual objective, assuming the dual's constraints and the primal's domain."""
        saddle, lagrangian = self.saddle, self.lagrangian
        goal = ge(lagrangian.term - saddle.primal.sign * saddle.dual.objective)
        theorem = self.under_feasibility(self.restated(self.minimisation.lower_bound(), goal, lagrangian.context))
        domains = [minimum.domain for minimum in self.minimisation.minima]
        return relieved(theorem, domains, lagrangian.setting.assuming(saddle.primal.domain))

    def lower_bound(self) -> Theorem:
        primal = self.saddle.primal
        within = weaken(discharge(primal.domain, self.above), implies(primal.domain, self.above.conclusion))
        return discharge(self.saddle.dual.feasible, generalise_all(primal.variables, within))

    def infimum(self) -> Theorem:
        saddle, lagrangian, kept, c = self.saddle, self.lagrangian, self.minimisation.kept, fresh("c", "real")
        primal, everywhere = saddle.primal, assume(saddle.above(c()))
        domains = lagrangian.setting.assuming(*(minimum.domain for minimum in self.minimisation.minima))
        bounded = apply(specialise_all(everywhere, primal.variables), gathered(primal.domain, domains))
        held, bounded, before = self.minimisation.greatest(bounded)
        reached = self.restated(bounded, ge(primal.sign * (saddle.dual.objective - c())), lagrangian.context)
        both = conjoin(gathered(saddle.dual.feasible, lagrangian.context.knowing(*held)), reached)
        theorem = witness(exists(saddle.kept, both.conclusion), saddle.kept, lambda _: both) if kept else both
        theorem = cut(kept.unassumed(theorem, before), *reversed(held[:-1])) if kept else theorem
        return discharge(saddle.signs, generalise(c, discharge(everywhere.conclusion, theorem)))

    def unbounded(self, infimum: Theorem) -> Theorem:
        """The contrapositive of the `infimum` theorem, without its bound on the objective."""
        saddle, c = self.saddle, fresh("c", "real")
        somewhere, above = exists(saddle.kept, saddle.dual.feasible), saddle.above(c())
        reached = apply(specialise(apply(infimum, assume(saddle.signs)), c()), assume(above))

        def feasible(kept: tuple[Symbol, ...], both: Theorem) -> Theorem:
            return witness(somewhere, kept, lambda goal: conjunct(both, goal))

        found = obtain(reached, len(saddle.kept), feasible) if saddle.kept else conjunct(reached, somewhere)
        below = weaken(discharge(above, clash(found, assume(somewhere.negation))), above.negation)
        closed = discharge(somewhere.negation, discharge(saddle.signs, generalise(c, below)))
        return weaken(closed, saddle.unbounded())

    def gap_identity(self) -> Theorem:
        saddle = self.saddle
        difference = saddle.primal.sign * (saddle.primal.objective - saddle.dual.objective)
        goal = eq(difference, lower(self.gap, self.environment))
        theorem = self.restated(self.minimisation.excess(), goal, self.lagrangian.context)
        return weaken(
            discharge(saddle.dual.feasible, self.under_feasibility(theorem)), implies(saddle.dual.feasible, goal)
        )

    @cached_property
    def ordered(self) -> Theorem:
        """The primal objective is at least the dual one, assuming that both problems are feasible."""
        saddle, lagrangian = self.saddle, self.lagrangian
        feasible = assume(saddle.primal.feasible)
        slacks = [sum_over(row.ranges, lagrangian.slack(row, feasible)) for row in lagrangian.rows]
        above = relieved(self.above, [saddle.primal.domain], Context().knowing(feasible))
        goal = ge(saddle.primal.sign * (saddle.primal.objective - saddle.dual.objective))
        return self.under_feasibility(summed_up(goal, above, *slacks))


def assemble(minimisation: Minimisation) -> DualFunction:
    lagrangian, blocks = minimisation.lagrangian, minimisation.blocks
    primal, sign = lagrangian.problem, lagrangian.primal.sign
    remainder = simplify(minimisation.remainder, lagrangian.context).after
    values = _collected([term for block in blocks for term in build.terms_of(block.value)], lagrangian.environment)
    rest = read_term(sign * remainder, lagrangian.environment)
    problem = Problem(
        primal.setting,
        (
            *(each.declaration for each in lagrangian.multipliers),
            *(minimisation.kept.declarations if minimisation.kept else ()),
        ),
        "maximize" if sign > 0 else "minimize",
        build.add(rest, *(values if sign > 0 else map(build.negate, values))),
        (*(constraint for block in blocks for constraint in block.constraints), *lagrangian.signs),
        primal.title and f"{primal.title}: dual",
        primal.notation,
    )
    slacks = []
    for each in (each for each in lagrangian.multipliers if each.function != build.ZERO):
        room = sorted(map(build.negate, build.terms_of(each.function)), key=build.is_negated)
        slacks.append(pairing(each.declaration, build.add(*room), lagrangian.environment.values))
    return DualFunction(minimisation, problem, (*(block.gap for block in blocks if block.gap != build.ZERO), *slacks))


def _collected(values: Sequence[Expr], environment: Environment) -> list[Expr]:
    """The terms, with those that are multiples of one product without sums added up."""
    groups: dict[object, list[Expr]] = {}
    for position, value in enumerate(values):
        term = lower(value, environment)
        plain = len(term.monomials) == 1 and not term.height
        groups.setdefault(term.monomials[0][0] if plain else position, []).append(value)
    return [
        group[0] if len(group) == 1 else read_term(lower(build.add(*group), environment), environment)
        for group in groups.values()
    ]
