"""Solve one problem, as it is written, on one set of data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from numeric.abstract_functions import functions_in, specialised
from numeric.arrays.data import lists_of, values_of
from numeric.arrays.scalars import Array, Values
from numeric.conic.attempts import stopped_sooner
from numeric.conic.dorn import model_of
from numeric.conic.forms import NotConvexError
from numeric.conic.interior import Attempt
from numeric.conic.model import Model
from numeric.status.edges import refuse_doubtful_edges
from numeric.status.optimum import optimum
from numeric.status.residuals import without_noise
from numeric.status.results import Status
from numeric.status.sides import refuse_guessed_sides
from proofs.duality.dual import derive_dual
from proofs.duality.multipliers import name_multipliers
from proofs.language.errors import ZerogapError
from proofs.language.syntax import Problem
from proofs.reading.conditions import implied_by
from proofs.reading.data import check_data

MAX_REPEATED = 1000
"""The most rows and columns of a program that is solved a second time, to see which digits are settled."""


@dataclass(frozen=True)
class Solution:
    """Variables and multipliers are numbers or nested lists, with the first index outermost."""

    problem: Problem = field(repr=False)
    status: Status
    value: float
    """For `unattained`, the infimum or supremum. Infinite for `infeasible` and `unbounded`."""
    variables: Mapping[str, Any]
    multipliers: Mapping[str, Any]
    residual: float
    """The largest violation of a constraint at the point, relative to the size of its terms where they exceed 1."""
    error: float
    """An estimate of the distance from `value` to the optimal value, from the multipliers."""
    multipliers_exist: bool = True
    """False for an optimal point at which no multipliers meet the KKT conditions."""
    doubts: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """How far each entry of a variable or multiplier moved in the solver's last steps, where that was measured."""

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "value": self.value if math.isfinite(self.value) else None,
            "variables": dict(self.variables),
            "multipliers": dict(self.multipliers),
            "residual": self.residual,
            "error": self.error,
            **implied_by(self.problem).to_json(),
            **({} if self.multipliers_exist else {"multipliers_exist": False}),
        }


def solve(problem: Problem, data: Mapping[str, Any], *, digits: bool = True) -> Solution:
    """Solve a convex problem. The data map each given to a number, nested lists or an array.

    `digits` has a small problem solved a second time, to find which digits of the solution are worth showing.
    """
    functions, numbers = functions_in(problem.setting, data)
    concrete = specialised(problem, functions)
    model = model_of(concrete)
    values = values_of(check_data(concrete, numbers), model.scope)
    with np.errstate(all="ignore"), advising(problem):
        found = without_noise(model, values, optimum(model, values, thorough=True))
        refuse_guessed_sides(model, values, found)
        refuse_doubtful_edges(model, values, found)
    variables, multipliers = named(problem, model, values, found.point, found.multipliers or ())
    exist, doubts = found.multipliers is not None, _doubts(problem, model, values, found.run if digits else None)
    return Solution(
        problem, found.status, found.value, variables, multipliers, found.residual, found.error, exist, doubts
    )


@contextmanager
def advising(problem: Problem) -> Iterator[None]:
    """Where a problem is refused as not convex and has a dual all the same, name the commands that take it."""
    try:
        yield
    except NotConvexError as error:
        with suppress(ZerogapError):
            if not derive_dual(problem).convex:
                error.mend = "`zerogap dual` bounds its value, and `zerogap confirm` compares that with a local search."
        raise


def _doubts(problem: Problem, model: Model, values: Values, run: Attempt | None) -> dict[str, Any]:
    """A value to ten digits leaves open the fifth digit of a point, and all of an entry that it hardly depends on."""
    if run is None or model.relaxed or len(run.x) + len(run.z) > MAX_REPEATED:
        return {}
    with np.errstate(all="ignore"):
        compiled = model.compile(values)
        before = stopped_sooner(compiled.program, run)
    point, prices = model.point_at(compiled, abs(run.x - before.x), values), compiled.multipliers(abs(run.z - before.z))
    variables, multipliers = named(problem, model, values, point, prices)
    return variables | multipliers


def named(
    problem: Problem, model: Model, values: Values, point: Mapping[str, Array], multipliers: Sequence[Array]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A point, and the multipliers of the model's links, as lists under the names that the user knows them by."""
    declarations = [multiplier.declaration for multiplier in name_multipliers(model.problem)]
    declarations = declarations[: sum(len(each.comparison.relations) for each in problem.constraints)]
    point = {each.name: point[each.name] for each in problem.variables if each.name in point}
    layouts = model.scope.declaring(declarations, variable=True).layouts
    prices = {
        declaration.name: array.reshape(values.shape(layouts[declaration.name].axes))
        for declaration, array in zip(declarations, multipliers, strict=False)
    }
    # An equation between symmetric matrices has each entry twice, and the solver may share out its price unevenly.
    for name in (each.name for each in declarations[: len(multipliers)] if each.matrix):
        prices[name] = (prices[name] + prices[name].swapaxes(-1, -2)) / 2
    variables, prices = (
        {name: lists_of(array, layouts[name], values) for name, array in arrays.items()} for arrays in (point, prices)
    )
    return variables, prices
