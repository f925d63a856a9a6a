"""The bounds that variables are declared with, in the problem that is dualised."""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.composite.domains import implied_domain
from proofs.duality.composite.places import Place
from proofs.language.build import declared_bounds, links, statement_of
from proofs.language.syntax import Problem


def with_bounds_placed(split: Problem, primal: Problem) -> Problem:
    """Each declared bound becomes a constraint of the split problem, unless its functions imply it."""
    if not any(variable.bounds for variable in primal.variables):
        return split
    place = Place.of(free := _without_bounds(split))
    place = place.assuming(*map(place.formula, implied_domain(free)))
    rows = (row for row in declared_bounds(primal.variables) if not row.comparison.is_semidefinite)
    bounds = (replace(row, comparison=link) for row in rows for link in links(row.comparison))
    added = [bound for bound in bounds if not place.shows(statement_of(bound))]
    return replace(free, constraints=(*split.constraints, *added))


def _without_bounds(problem: Problem) -> Problem:
    return replace(problem, variables=tuple(replace(variable, bounds=None) for variable in problem.variables))
