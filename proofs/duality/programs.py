"""A problem in the kernel's terms, over the domain that its functions' records give, and the proof that it is right."""

from __future__ import annotations

from proofs.duality.composite.domains import implied_domain
from proofs.duality.proof_steps import index_by_index
from proofs.kernel import Theorem, conjoin, conjuncts
from proofs.language.syntax import Problem, Statement, cached_by_place
from proofs.meaning import goals
from proofs.meaning.expansion import expanded_problem
from proofs.reading.conditions import sides_of
from proofs.tactics import Context, introduce


def program(problem: Problem) -> goals.Program:
    return goals.posed(problem, proposed_domain(problem))


@cached_by_place
def proposed_domain(problem: Problem) -> tuple[Statement, ...]:
    return implied_domain(expanded_problem(problem))


def prove_well_posed(primal: Problem, problems: tuple[Problem, ...], setting: Context) -> Theorem:
    """`goals.well_posed` of the problems, on all data that give the primal a meaning."""
    goal = goals.well_posed(problems, proposed_domain)

    def each_part(known: Context) -> Theorem:
        if any(side.even for side in sides_of(primal)):
            from proofs.reading.signs import entry_bounds

            known = known.knowing(*entry_bounds(primal))
        return conjoin(*(known.lookup(part) or index_by_index(part, known) for part in conjuncts(goal)))

    return introduce(goals.meaningful(primal), goal, each_part, setting)
