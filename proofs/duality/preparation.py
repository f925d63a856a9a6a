"""What is done to a problem before its Lagrangian is formed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from proofs.duality.composite.bounds import with_bounds_placed
from proofs.duality.composite.places import Place, assumed
from proofs.duality.composite.results import Split
from proofs.duality.composite.splitting import split_problem
from proofs.duality.lagrangian import form_lagrangian
from proofs.duality.minimisation.by_conjugate import slope_of
from proofs.duality.multipliers import lagrangian_of, name_multipliers
from proofs.duality.segments import least_sizes, whole
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Comparison, Constraint, Name, Problem
from proofs.language.trees import free_names
from proofs.meaning.lowering import Environment, lower


def assume_ordered_bounds(problem: Problem) -> Problem:
    """An infimum over `l <= x <= u` has a formula only where that is not empty, so the problem gains `l <= u`."""
    place, added = Place.of(problem), []
    for bounds in build.declared_bounds(problem.variables):
        match bounds.comparison:
            case Comparison((low, _, high), (relation, _)) if free_names(low) or free_names(high):
                order = Constraint(build.compare(low, relation, high), bounds.ranges)
                added += [] if place.shows(build.statement_of(order)) else [order]
    return _assuming(problem, added)


def _assuming(problem: Problem, added: Sequence[Constraint]) -> Problem:
    setting = replace(problem.setting, assumptions=(*problem.setting.assumptions, *added))
    return replace(problem, setting=setting) if added else problem


def assume_long_ranges(problem: Problem) -> Problem:
    """With `x[i+1] - x[i]` the first and the last entry are treated apart, so the problem gains `assume n >= 2`."""
    multipliers = name_multipliers(problem)
    environment = Environment.of(problem).declare(*(each.declaration for each in multipliers))
    lagrangian = lower(lagrangian_of(problem, multipliers), environment)
    variables = [whole(each, environment) for each in problem.variables]
    needed = least_sizes(lagrangian, variables, assumed(problem.setting))
    added = [Constraint(build.compare(Name(size.name), ">=", build.number(least))) for size, least in needed.items()]
    return _assuming(problem, added)


def split_composite_terms(problem: Problem, copied: frozenset[str] = frozenset()) -> Split:
    """Give each function variables of its own: `abs(A*x - b)` becomes `abs(r)`, subject to `A*x - b = r`.

    A function of a plain variable gets a copy of it only where that is asked for, where no one formula gives the
    variable's coefficient in the Lagrangian, or where the dual would otherwise have no variable.
    """
    split = split_problem(problem, copied)
    if not split.pieces and all(link.tie == "=" for link in split.links):
        # A quadratic such as (x + y)^2 - x*y is convex only as a whole.
        return split if _is_convex(split) else replace(split, problem=with_bounds_placed(problem, problem))
    lagrangian = form_lagrangian(split)
    owned = (variable for piece in split.pieces for variable in piece.variables)
    awkward = {each.name for each in owned if not lagrangian.multipliers or slope_of(each, lagrangian) is None}
    return split_problem(problem, copied | awkward) if awkward else split


def _is_convex(split: Split) -> bool:
    try:
        form_lagrangian(split)
    except UndecidedError:
        return False
    return True
