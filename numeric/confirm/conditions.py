"""Evaluate the derived KKT conditions and recovery formulas at solutions of the primal and of the dual."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from numeric.arrays.scalars import Array, Axes, Scalar, Values
from numeric.arrays.statements import Blurred, Violation
from numeric.arrays.translate import Scope, Tensor, scope_of
from numeric.conic.model import Model
from numeric.status.optimum import optimum
from numeric.status.results import Optimum, SolverError
from proofs.duality.indexing import solved_member
from proofs.duality.multipliers import name_multipliers
from proofs.duality.results import Condition, Dual
from proofs.language import build
from proofs.language.build import statement_of
from proofs.language.syntax import (
    Comparison,
    Conditional,
    Connective,
    Constraint,
    Declaration,
    Quantified,
    Range,
    Statement,
)
from proofs.language.trees import free_names

NEGLIGIBLE = 1e-7
AT_BOUND = Fraction(1, 10**8)

KKT_TOLERANCE = 1e-3
"""Points are known only to about the square root of the error in their values."""

LEAST_ERROR = 1e-10
"""The solver's tolerance. A smaller estimate of a value's error says no more about the point."""

MOVES = (1.0, -1.0, 1e-6)
"""Shares of a point's error. All of it crosses a jump or a domain's edge; a little shows the slope at a pole."""


class Residual(NamedTuple):
    size: float
    """The largest violation that the error of the solutions does not account for."""
    condition: Statement | None
    undetermined: Statement | None
    """The first condition that seems to fail, but by no more than that error can move it."""


@dataclass(frozen=True)
class _Definition:
    name: str
    entry: Scalar
    axes: Axes


class Conditions:
    """The conditions also speak of residual variables and eliminated multipliers, which are worked out first."""

    def __init__(self, dual: Dual, conditions: Sequence[Condition]) -> None:
        self.dual = dual
        multipliers = [multiplier.declaration for multiplier in dual.multipliers]
        groups = (dual.interim, dual.problem.variables, multipliers, dual.split.variables, dual.primal.variables)
        declared = {each.name: each for group in groups for each in group}
        self.scope = scope_of(dual.problem.setting, declared.values())
        tested = {each.statement: _at_a_bound(each.statement) if each.kind == "cases" else None for each in conditions}
        self.statements = list(dict.fromkeys([*tested, *map(statement_of, dual.recovery)]))
        self.violations = [Violation(tested.get(each) or each, self.scope) for each in self.statements]
        solved = {variable.name for variable in (*dual.primal.variables, *dual.problem.variables)}
        self.unknown = {name: each for name, each in declared.items() if name not in solved}
        self.definitions = list(self._defined((*dual.split.constraints, *dual.recovery)))

    def _defined(self, equations: tuple[Constraint, ...]) -> Iterator[_Definition]:
        """Take from `unknown` each name that an equation gives in terms of names that are known."""
        for equation in equations * len(self.unknown):
            for declaration in list(self.unknown.values()):
                if definition := _definition(declaration, equation, self.scope, self.unknown):
                    del self.unknown[declaration.name]
                    yield definition

    @cached_property
    def _split(self) -> Model:
        return Model(self.dual.split)

    def worst(self, data: Values, primal: Optimum, dual: Optimum) -> Residual:
        point = {**dual.point, **primal.point}
        if self.unknown:
            # Solutions need not be unique, so if one name has to come from elsewhere, all that can must come with it.
            point.update(self.lagrangian_point(data))
        values, blurred = self._completed(data, point), None
        worst = Residual(0.0, None, None)
        for statement, violation in zip(self.statements, self.violations, strict=True):
            size = violation.at(values, NEGLIGIBLE)
            if size > KKT_TOLERANCE:
                error = max(primal.flaw(1), dual.flaw(1), LEAST_ERROR) ** 0.5
                blurred = blurred or Blurred(values.arrays, nearby=list(self._nearby(data, point, error)))
                if (size := violation.beyond_doubt(blurred)) <= KKT_TOLERANCE:
                    worst = worst._replace(undetermined=worst.undetermined or statement)
                    continue
            if size > worst.size:
                worst = worst._replace(size=size, condition=statement)
        return worst

    def _completed(self, data: Values, point: Mapping[str, Array]) -> Values:
        values = data.including(point)
        for definition in self.definitions:
            values.arrays[definition.name] = values.over(definition.entry, definition.axes)
        return values

    def _nearby(self, data: Values, point: Mapping[str, Array], error: float) -> Iterator[tuple[float, Values]]:
        """Along two directions, since the effects of several entries can cancel along one."""
        random = np.random.default_rng(0)
        for _ in range(2):
            steps = {
                name: error * (1 + abs(array)) * random.choice((-1, 1), shape) * random.uniform(1, 2, shape)
                for name, array in point.items()
                for shape in [np.shape(array)]
            }
            for share in MOVES:
                moved = self._completed(data, {name: point[name] + share * steps[name] for name in point})
                # What stands for 0 under a logarithm is as uncertain as any tiny entry.
                yield abs(share), replace(moved, tiny=moved.tiny / 10)

    def lagrangian_point(self, data: Values) -> dict[str, Array]:
        """The variables and multipliers at a solution of the primal with its residual variables."""
        found = optimum(self._split, data)
        if found.status != "optimal" or found.multipliers is None or len(found.multipliers) < len(self._split.links):
            raise SolverError("the primal has no optimal point with multipliers")
        pairs = zip(name_multipliers(self.dual.split), found.multipliers, strict=False)
        return {
            **found.point,
            **{own.declaration.name: self._widened(own.declaration, array, data) for own, array in pairs},
        }

    def _widened(self, multiplier: Declaration, array: Array, data: Values) -> Array:
        """With the zeros that a convention puts beyond the ends of its range."""
        if len(multiplier.ranges) != 1:
            return array
        first, length = data.extent(self.scope.layouts[multiplier.name].axes[0])
        before = round(self.scope.scalar(multiplier.ranges[0].low).value(data)) - first
        return np.pad(array, [(before, length - before - len(array)), *[(0, 0)] * (array.ndim - 1)])


def _at_a_bound(case: Statement) -> Statement:
    """A solver's point is never exactly at a bound, so a case `alpha = C` is taken to arise where it is very near."""
    match case:
        case Quantified():
            return replace(case, body=_at_a_bound(case.body))
        case Connective("implies", (Comparison((left, right), ("=",)), consequence)):
            near = build.compare(build.call("abs", build.subtract(left, right)), "<=", build.number(AT_BOUND))
            arises = build.compare(Conditional(near, build.ONE, build.ZERO), ">", build.ZERO)
            return Connective("implies", (arises, consequence))
    return case


def _definition(
    declaration: Declaration, equation: Constraint, scope: Scope, unknown: Mapping[str, Declaration]
) -> _Definition | None:
    """The value of a name, if the equation has a whole member or a general entry of it alone on one side."""
    if declaration.shape and not declaration.ranges and len(equation.ranges) == len(declaration.shape):
        entries = (
            Range(each.index, build.ONE, size) for each, size in zip(equation.ranges, declaration.shape, strict=True)
        )
        declaration = replace(declaration, ranges=tuple(entries), shape=())
    if (value := solved_member(declaration, equation)) is None or not unknown.keys().isdisjoint(free_names(value)):
        return None
    inner, axes = scope.over(declaration.ranges)
    tensor = inner.tensor(value)
    if tensor.is_scalar:
        # A scalar stands for each entry, as in `Z12 = 0`.
        tensor = Tensor(tensor.entry, *map(inner.scalar, declaration.shape))
    entry, coordinates = tensor.spread()
    return (
        _Definition(declaration.name, entry, axes + coordinates) if len(coordinates) == len(declaration.shape) else None
    )
