"""A multiplier that can only make the dual's objective worse is 0, as that of `p >= 0` is beside an entropy."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from proofs.duality.elimination.affine import tidied
from proofs.duality.elimination.printing import formula_for
from proofs.duality.programs import program
from proofs.duality.proof_steps import combination, equal, nought, summed_up
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import Shortening, no_better_by
from proofs.duality.segments import Segment, whole
from proofs.kernel import ONE, ZERO, Formula, Theorem, conjoin, fresh, ge, substitute
from proofs.language import trees
from proofs.language.syntax import Name, Problem
from proofs.meaning import goals
from proofs.meaning.lowering import for_all
from proofs.tactics import Context, Unproved
from proofs.tactics.monotone import monotone


def at_zero(problem: Problem, setting: Context) -> Shortening | None:
    """The dual without one such multiplier, whose only constraint is its sign."""
    environment = program(problem).environment
    for variable in problem.variables if len(problem.variables) > 1 else ():
        segment = whole(variable, environment)
        own = [each for each in problem.constraints if variable.name in trees.free_names(each)]
        if goals.stated(own, environment) == for_all(segment.box, ge(segment.general)):
            others = tuple(each for each in problem.constraints if each not in own)
            with suppress(*NO_PROOF):
                return _without(segment, problem, replace(problem, constraints=others), setting)
    return None


def _without(segment: Segment, problem: Problem, freed: Problem, setting: Context) -> Shortening:
    first, x, t = program(problem), segment.symbol, fresh("t", "real")
    scaled = first.sign * substitute(first.objective, {x: combination((t(), x))})
    direction, worse = monotone(scaled, t, ZERO, ONE, setting.assuming(first.feasible))
    if direction < 0 or (zero := formula_for(segment, ZERO)) is None:
        raise Unproved(worse.conclusion)
    objective = tidied(
        trees.substitute(problem.objective, zero), first.environment, frozenset(first.variables), setting
    )
    variables = tuple(each for each in problem.variables if each != segment.declaration)
    after = replace(freed, variables=variables, objective=objective)
    gap = first.sign * (substitute(first.objective, {x: nought(x)}) - program(after).objective)

    def no_worse(goal: Formula, _: Context) -> Theorem:
        return summed_up(
            ge(first.sign * (first.objective - program(after).objective)), worse, equal(gap, ZERO, setting)
        )

    theorem = conjoin(
        no_better_by(problem, after, {}, setting, improves=no_worse),
        no_better_by(after, problem, {x: nought(x)}, setting),
    )
    reason = ("The objective only gets worse as ", Name(x.name), " grows, so")
    return Shortening(problem, after, theorem, reason, (segment.indexing.constraint([segment.entry, ZERO], "="),))
