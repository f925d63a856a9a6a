"""The KKT conditions of a quadratic problem that is not convex.

Nothing is claimed of a point that only meets them. It is proved to be a global solution if the Lagrangian is also
convex at its multipliers, as `A + lambda*eye(n) >> 0` says for the trust-region problem.
"""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.conditions import feasibility, products_of, slackness, stationarity
from proofs.duality.dual import citations
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.nonconvex import (
    SemidefiniteBound,
    feasible_too,
    form_at_variables,
    hessian_is_semidefinite,
)
from proofs.duality.optimality import no_slack
from proofs.duality.programs import program
from proofs.duality.proof_steps import combination, equal, gathered, instantiated, relieved, summed_up, supposed
from proofs.duality.results import Dual, Kkt
from proofs.duality.stationarity import Gradient, gradient
from proofs.duality.terms import of_degree
from proofs.kernel import (
    Formula,
    Theorem,
    assume,
    conjoin,
    discharge,
    fresh,
    ge,
    implies,
    instantiate,
    substitute,
    weaken,
)
from proofs.meaning import goals
from proofs.readback.notation import Notation
from proofs.tactics import term_of
from proofs.tactics.binders import sum_over
from proofs.tactics.logic import generalise_all


def without_convexity(bound: SemidefiniteBound) -> Kkt:
    dual, lagrangian, primal = bound.dual, bound.lagrangian, bound.dual.primal
    notation = Notation.of(primal, primal.setting, (each.declaration for each in lagrangian.multipliers))
    notation = replace(notation, matrices=True)
    slopes = gradient(lagrangian.term, lagrangian.polynomial, lagrangian.context).checked()
    found = (*stationarity(slopes), *feasibility(lagrangian), *slackness(lagrangian))
    conditions = tuple(replace(each, statement=notation.written(each.statement)) for each in found)
    certificate = notation.written(hessian_is_semidefinite(lagrangian, ()))
    stated = goals.stated([*(each.statement for each in conditions), certificate], notation.environment)
    goal = implies(stated, program(primal).optimal)
    theorem = _global(dual, lagrangian, slopes, stated, goals.stated([certificate], notation.environment))
    theorems = {"global": goals.accept(weaken(discharge(stated, theorem), goal), goal, primal.setting)}
    return Kkt(dual, conditions, (), (), theorems, citations(dual.theorems | theorems), certificate=certificate)


def _global(dual: Dual, lagrangian: Lagrangian, slopes: Gradient, stated: Formula, convex: Formula) -> Theorem:
    """At another feasible point the objective is at least the Lagrangian, which is least where it is stationary."""
    primal = program(dual.primal)
    forth = feasible_too(dual.split, dual.primal, lagrangian.setting)
    back = feasible_too(dual.primal, dual.split, lagrangian.setting)
    context, others = lagrangian.setting.assuming(stated), {x: fresh(x) for x in primal.variables}
    steps = {x: combination((1, other), (-1, x)) for x, other in others.items()}
    level = instantiated(slopes.no_change(), {v: steps[x] for x, v in slopes.directions.items()})
    form = of_degree(lagrangian.term, primal.variables, 2)
    bend = form_at_variables(assume(convex), lagrangian, bordered=False)
    bend = summed_up(ge(form), bend, equal(form, term_of(bend), lagrangian.setting))
    feasible = gathered(lagrangian.primal.feasible, lagrangian.setting.knowing(forth))
    slacks = (sum_over(row.ranges, lagrangian.slack(row, feasible)) for row in lagrangian.rows)
    products = [each for _, each in products_of(lagrangian)]
    parts = [
        level,
        instantiated(bend, steps),
        *(supposed(each, [primal.feasible], others) for each in slacks),
        *no_slack(lagrangian, products, gathered(lagrangian.primal.feasible, context), context),
    ]
    no_better = summed_up(ge(primal.sign * (substitute(primal.objective, others) - primal.objective)), *parts)
    premises = [convex, *lagrangian.sign_formulas, *(each.vanishes for each in slopes.partials)]
    no_better = discharge(instantiate(primal.feasible, others), relieved(no_better, premises, context))
    allowed = relieved(back, [program(dual.split).feasible], context)
    return conjoin(allowed, generalise_all(list(others.values()), no_better))
