"""The constraints that a problem's functions imply, such as `t > 0` for `log(t)`."""

from __future__ import annotations

import math

from proofs.duality.composite.places import Place
from proofs.duality.composite.templates import fill
from proofs.duality.composite.uses import Use, check_requirements, degree, is_conjugate, uses_in
from proofs.functions.exponential import EXP
from proofs.functions.norms import NORM_FROM_ONE
from proofs.functions.powers import RECIPROCAL
from proofs.language.build import declared_bounds, forall, links
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Constraint, Expr, Power, Problem, Statement
from proofs.language.trees import unshadowed
from proofs.meaning.definedness import Condition, finite
from proofs.meaning.domain import Edge, requirements


def domain_of(use: Use) -> list[Statement]:
    """What the function itself asks of its arguments, at the use's place."""
    if is_conjugate(use.typed):
        return [finite(use.typed)]
    if not use.quadratic and use.function is not NORM_FROM_ONE:
        # A norm has no domain, and its order may be at least 1 only in the branch that it stands in.
        check_requirements(use)
    if use.function is EXP and isinstance(use.place.product(use.typed).sole, Power):
        # `u^u` is `exp(u*log(u))` only on the domain of that argument.
        return domain_in(use.reading.arguments[0], use.place)
    needs = _needs(use.typed, use.place) if use.function is RECIPROCAL else []
    if any(isinstance(need, Edge) for need in needs):
        # `g'Q*g/t` has a value at 0/0 too.
        return [need.statement for need in needs]
    return [fill(text, use.arguments, use.place) for text in use.function.domain]


def domain_in(node: Expr | Constraint, place: Place) -> list[Statement]:
    """The domain of all the functions in an expression or a constraint."""
    node = unshadowed(node, place.environment.scope.names)
    sides = node.comparison.operands if isinstance(node, Constraint) else (node,)
    inner = place.inside(node.ranges) if isinstance(node, Constraint) else place
    try:
        uses = [use for side in sides if degree(side, inner) == math.inf for use in uses_in(side, inner)]
    except UndecidedError:
        # A step can leave a term that no record reads, such as a conjugate with its argument spelled in two ways.
        return [need.statement for need in _needs(node, place)]
    return [forall(use.place.ranges[len(place.ranges) :], each) for use in uses for each in domain_of(use)]


def _needs(node: Expr | Constraint, place: Place) -> list[Condition]:
    return [need for need in requirements(node, place.environment.scope, place.variables) if need.kind == "domain"]


def implied_domain(problem: Problem) -> tuple[Statement, ...]:
    """The domain of a problem. It is empty for a polynomial one, whatever its degree in the multipliers."""
    place = Place.of(problem)
    parts: list[Expr | Constraint] = [problem.objective, *problem.constraints]
    declared = [
        forall(each.ranges, link) for each in declared_bounds(problem.variables) for link in links(each.comparison)
    ]
    return tuple(dict.fromkeys([*declared, *(each for part in parts for each in domain_in(part, place))]))
