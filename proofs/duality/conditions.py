"""The KKT conditions that can be read off a Lagrangian, whether it is convex or not."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.duality.composite.domains import implied_domain
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.optimality import Slackness
from proofs.duality.results import Condition, Multiplier
from proofs.duality.segments import Segment
from proofs.duality.stationarity import Gradient, orientation
from proofs.kernel import (
    ZERO,
    Symbol,
    Term,
    Value,
    substitute,
)
from proofs.language import build
from proofs.language.build import statement_of
from proofs.language.syntax import Constraint, Negate, Statement
from proofs.language.trees import free_names


def stationarity(slopes: Gradient) -> Iterator[Condition]:
    for partial in (each for each in slopes.partials if each.slope != ZERO):
        yield Condition("stationarity", statement_of(partial.constraint), partial.segment.declaration.name)


def products_of(lagrangian: Lagrangian) -> list[tuple[Multiplier, Slackness]]:
    """The multiplier of each inequality, and its product with that constraint's function."""
    pairs = zip(lagrangian.multipliers, lagrangian.rows, strict=True)
    return [(each, Slackness(row, _sign(each, row.function))) for each, row in pairs if not row.equality]


def slackness(lagrangian: Lagrangian) -> Iterator[Condition]:
    for multiplier, product in products_of(lagrangian):
        statement = complementarity(lagrangian, multiplier, product)
        yield Condition("complementarity", statement, multiplier.declaration.name)


def feasibility(lagrangian: Lagrangian) -> Iterator[Condition]:
    problem = lagrangian.problem
    names = iter(each.declaration.name for each in lagrangian.multipliers)
    for constraint in problem.constraints:
        about, *_ = [next(names) for _ in constraint.comparison.relations]
        yield Condition("primal feasibility", statement_of(constraint), about)
    variables = {each.name for each in problem.variables}
    for statement in implied_domain(problem):
        yield Condition(
            "primal feasibility", statement, next(name for name in free_names(statement) if name in variables)
        )
    for sign in lagrangian.signs:
        yield Condition("dual feasibility", statement_of(sign), free_names(sign.comparison)[0])


def _sign(multiplier: Multiplier, function: Term) -> int:
    """A function that is printed as typed keeps its sign, unless all of it is negative."""
    if multiplier.declaration.shape:
        return orientation(function)
    return -1 if all(isinstance(term, Negate) for term in build.terms_of(multiplier.function)) else 1


def complementarity(lagrangian: Lagrangian, multiplier: Multiplier, product: Slackness) -> Statement:
    segment = Segment(multiplier.declaration, product.row.multiplier, product.row.ranges, lagrangian.environment)
    return vanishing(segment, segment.entry, multiplier, product)


def vanishing(segment: Segment, weight: Term, multiplier: Multiplier, product: Slackness) -> Statement:
    """`weight*function = 0` throughout the segment."""
    indexing, row = segment.indexing.entrywise(), product.row
    at: dict[Symbol, Value] = {index: own for (index, _, _), own in zip(row.ranges, segment.point, strict=True)}
    if indexing.ranges == multiplier.declaration.ranges and not multiplier.declaration.shape:
        terms = build.terms_of(multiplier.function)
        function = build.add(*(terms if product.sign > 0 else map(build.negate, terms)))
    else:
        function = indexing.scalar(product.sign * substitute(row.function, at))
    equation = build.compare(build.scale(indexing.scalar(weight), function), "=", build.ZERO)
    return statement_of(Constraint(equation, indexing.ranges))
