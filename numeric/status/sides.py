"""No status is given that comes only from taking a divisor as positive.

A divisor whose sign is not shown to be forced is positive by convention. The constraints may force the other sign all
the same, for a reason that the search missed or through the data. Then no point of the domain is feasible, or
only its edge is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from numeric.arrays.scalars import Values
from numeric.conic.forms import NotConvexError
from numeric.conic.links import constraints_among, links_of
from numeric.conic.model import Model
from numeric.status.optimum import ACCEPTABLE, solved
from numeric.status.results import Optimum
from proofs.language.build import ONE, compare
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Comparison, Constraint, Declaration, Name, Node, Problem
from proofs.language.trees import all_names, fresh_name, walk
from proofs.meaning.domain import Edge, Side, problem_conditions
from proofs.reading.signs import is_guessed, side_constraint, sides_of


def refuse_guessed_sides(model: Model, data: Values, found: Optimum) -> None:
    """Raises `UndecidedError` where what was found may be due to a side that nothing but convention chose."""
    problem, infeasible = model.problem, found.status == "infeasible"
    doubtful = [side for side in sides_of(problem) if infeasible or _may_be_on_edge(side, model, data, found)]
    guessed = [side for side in doubtful if is_guessed(side, problem)]
    if not guessed or _room(problem, guessed, (), data) == -math.inf:
        return
    cramped = [side for side in guessed if _room(problem, guessed, [side], data) <= 0]
    if cramped or infeasible or _room(problem, guessed, guessed, data) <= 0:
        raise _refusal(cramped or guessed)


def _may_be_on_edge(side: Side, model: Model, data: Values, found: Optimum) -> bool:
    if not isinstance(side.requirement, Comparison) or side.requirement.relations == (">",):
        return False
    if not found.point:
        return True
    (link,), values = links_of([side_constraint(side)], model.scope), data.including(found.point)
    excess = link.excess(values)
    # An entry that a filter or a dependent range leaves out is exactly 0, and only costs a needless test.
    return bool((excess > -ACCEPTABLE * (1 + link.scale(values))).any())


def _room(problem: Problem, guessed: Sequence[Side], kept: Sequence[Side], data: Values) -> float:
    """How far above 0, up to 1, the `kept` divisors can all be, under the conditions that hold no guessed pole.

    It is minus infinity where those conditions cannot be met, and not a number where that is not decided.
    """
    poles = {side.subject for side in guessed}

    def is_free(node: Node) -> bool:
        return poles.isdisjoint(walk(node))

    needs = (need for need in problem_conditions(problem) if not isinstance(need, Edge) and is_free(need.subject))
    margin = Name(fresh_name("margin", all_names(problem)))
    constraints = (
        *filter(is_free, problem.constraints),
        *filter(is_free, constraints_among(needs, edges=False)),
        *(side_constraint(side, margin) for side in kept),
        Constraint(compare(margin, "<=", ONE)),
    )
    variables = (*problem.variables, Declaration(margin.text))
    widest = replace(problem, variables=variables, sense="maximize", objective=margin, constraints=constraints)
    try:
        found = solved(Model(widest), data, thorough=True)
    except NotConvexError:
        return math.nan
    return math.nan if found is None else found.value - 2 * found.error


def _refusal(sides: Sequence[Side]) -> UndecidedError:
    names = " and ".join(dict.fromkeys(f"`{to_source(side.positive)}`" for side in sides))
    above = side_constraint(sides[0])
    stated, turned = map(to_source, (above, replace(above, comparison=replace(above.comparison, relations=("<=",)))))
    cause = f"no point meets the constraints with {names} above 0, a side of the pole that was only assumed"
    mend = f"Say which side is meant: add `{stated}` or `{turned}` under `subject to`."
    return UndecidedError(cause, sides[0].subject.span, mend)
