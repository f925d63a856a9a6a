"""No status is given that comes from taking a divisor as positive against the constraints.

A divisor whose sign is not shown to be forced is positive by convention. The constraints may force the other sign all
the same, for a reason that the search missed or through the data. Then no point of the domain is feasible, or
only its edge is.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.conic.forms import NotConvexError
from numeric.conic.links import ConstraintLink, constraints_among, links_of
from numeric.conic.model import Model
from numeric.status.optimum import ACCEPTABLE, solved
from numeric.status.results import Optimum
from proofs.language.build import ONE, ZERO, compare, member
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Declaration, Name, Node, Problem
from proofs.language.trees import all_names, fresh_name, walk
from proofs.meaning.domain import Edge, Side, problem_conditions
from proofs.reading.conditions import side_constraint, sides_of
from proofs.reading.signs import is_guessed

MAX_RAISED = 50
"""How many entries of a divisor are tried by themselves. One point mostly serves for many."""


def refuse_guessed_sides(model: Model, data: Values, found: Optimum) -> None:
    """Raises `UndecidedError` where what was found may be due to taking as positive what the data force not to be."""
    problem, infeasible = model.problem, found.status == "infeasible"
    doubtful = [side for side in sides_of(problem) if infeasible or _may_be_on_edge(side, model, data, found)]
    guessed = [side for side in doubtful if is_guessed(side, problem)]
    if not guessed:
        return
    free = without_poles(problem, guessed)
    if (anywhere := _solved(free, data)) and anywhere.status == "infeasible":
        return
    forced = [side for side in guessed if not can_each_be_positive(side, free, data)]
    # What a constraint that holds a pole allows beyond it is not a convex question.
    forced += [side for side in guessed if infeasible and any(side.subject in walk(row) for row in problem.constraints)]
    if forced:
        raise _refusal(forced[0])


def _may_be_on_edge(side: Side, model: Model, data: Values, found: Optimum) -> bool:
    if side.is_strict:
        return False
    if not found.point:
        return True
    (link,) = links_of([side_constraint(side)], model.scope)
    return not _is_inside(link, data.including(found.point)).all()


def _is_inside(link: ConstraintLink, values: Values) -> Array:
    return np.asarray(link.excess(values) < -ACCEPTABLE * (1 + link.scale(values)))


def without_poles(problem: Problem, sides: Sequence[Side]) -> Problem:
    """The constraints and the conditions of the domain that hold none of these poles, with nothing to optimise."""
    poles = {side.subject for side in sides}

    def is_free(node: Node) -> bool:
        return poles.isdisjoint(walk(node))

    needs = (need for need in problem_conditions(problem) if not isinstance(need, Edge) and is_free(need.subject))
    constraints = filter(is_free, (*problem.constraints, *constraints_among(needs, edges=False)))
    return replace(problem, objective=ZERO, constraints=tuple(constraints))


def can_each_be_positive(side: Side, free: Problem, data: Values) -> bool:
    """Whether each entry of the divisor, raised by itself, is shown to be positive at some feasible point."""
    taken, ranges = all_names(free, side.statement), side_constraint(side).ranges
    chosen, margin = Declaration(fresh_name("chosen", taken), ranges), Name(fresh_name("margin", taken))
    raised = side_constraint(replace(side, guards=(*side.guards, compare(member(chosen), ">", ZERO))), margin)
    highest = Problem(
        replace(free.setting, givens=(*free.setting.givens, chosen)),
        (*free.variables, Declaration(margin.text)),
        "maximize",
        margin,
        (*free.constraints, raised, Constraint(compare(margin, "<=", ONE))),
    )
    (link,) = links_of([side_constraint(side)], Model(free).scope)
    pending = np.ones(data.shape(link.axes), bool)
    for _ in range(MAX_RAISED):
        if not pending.any():
            break
        flags = np.zeros(pending.shape)
        flags.flat[pending.argmax()] = 1
        found = _solved(highest, data.including({chosen.name: flags}))
        if found is None or not found.value > 2 * found.error:
            return False
        pending &= (flags == 0) & ~_is_inside(link, data.including(found.point)) if found.point else flags == 0
    return not pending.any()


def _solved(problem: Problem, data: Values) -> Optimum | None:
    try:
        return solved(Model(problem), data, thorough=True)
    except NotConvexError:
        return None


def _refusal(side: Side) -> UndecidedError:
    above = side_constraint(side)
    below = replace(above, comparison=replace(above.comparison, relations=("<=",)))
    cause = f"`{to_source(side.positive)}` was taken as positive, but these data may force the other side of its pole"
    mend = f"Say which side is meant: add `{to_source(above)}` or `{to_source(below)}` under `subject to`."
    return UndecidedError(cause, side.subject.span, mend)
