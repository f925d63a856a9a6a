"""Bounds on optimal values that hold in exact or ball arithmetic. A refutation is two of them that do not overlap."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.arrays.data import decimals, exact_values, lists_of
from numeric.arrays.scalars import Array, Values
from numeric.conic.dorn import DornModel
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Compiled, Model
from numeric.status.certificates import Certifier
from numeric.status.points import Bounds, bounds, good_point
from numeric.status.programs import exact_program
from numeric.status.results import Optimum
from proofs.language.scope import Scope
from proofs.reading.evaluation import evaluate, holds

UNKNOWN = Bounds(-math.inf, math.inf)


def value_bounds(model: Model, data: Values, guess: Optimum, *, of_its_dual: bool = False) -> Bounds:
    """On the optimal value of a problem, or of its Lagrangian dual. `guess` says what to look for.

    The dual of an infeasible problem is either unbounded or infeasible. It gets the infinite value of the former.
    """
    exact = exact_values(data, model.scope)
    try:
        found = _of_cone_program(model, exact, guess, of_its_dual)
    except (ArithmeticError, NotConvexError):
        found = UNKNOWN
    if found.high == math.inf and found.low != math.inf and guess.point:
        found = replace(found, high=_attained(model, exact, guess.point))
    return Bounds(found.low, found.high) if model.sign > 0 else Bounds(-found.high, -found.low)


def _of_cone_program(model: Model, exact: Values, guess: Optimum, of_its_dual: bool) -> Bounds:
    """In the sense of a minimum. Of a relaxation, only the lower bound holds for the problem."""
    compiled = model.compile(exact)
    certifier = Certifier(exact_program(compiled.program))
    found = bounds(certifier.program) if guess.is_finite else UNKNOWN
    if found.low == -math.inf or found.high == math.inf:
        finding = certifier.bearing_out(guess.status) if not guess.is_finite else None
        finding = finding or certifier.finding(found.run)
        if finding and (finding.has_interior or not of_its_dual or finding.status == "unbounded"):
            limit = {"infeasible": math.inf, "unbounded": -math.inf}.get(finding.status)
            found = Bounds(limit, limit) if limit else replace(finding.bounds or found, point=None)
    if model.relaxed or (
        found.point and _is_denied(model, exact, _variables(model, compiled, found.point.x), found.high)
    ):
        return Bounds(found.low, math.inf)
    return found


def _attained(model: Model, exact: Values, guess: Mapping[str, Array]) -> Any:
    """The least cost at some feasible points near the guess, which hold ever more of its variables fixed."""
    names = [variable.name for variable in model.problem.variables]
    weights = [[name for name in names if name not in model.kept]] if isinstance(model, DornModel) else []
    costs = [math.inf]
    for fixed in ([], *weights, names):
        try:
            if (point := _feasible_near(model, exact, guess, fixed)) is not None:
                values, scope = _as_lists(model, exact, point)
                if all(holds(each, values, scope) is not False for each in model.constraints):
                    costs.append(model.sign * evaluate(model.problem.objective, values, scope))
        except (ArithmeticError, NotConvexError):
            continue
    return min(costs, key=float)


def _feasible_near(
    model: Model, exact: Values, guess: Mapping[str, Array], fixed: Collection[str]
) -> dict[str, Array] | None:
    rest = model.with_fixed(fixed, model.constraints)
    held = {name: decimals(np.round(guess[name], 12)) for name in fixed}
    compiled = rest.compile(exact.including(held))
    program = exact_program(compiled.program)
    near = np.zeros(program.width)
    for name, columns in compiled.columns.items():
        near[columns] = guess[name]
    point = good_point(program, near)
    return None if point is None else held | _variables(rest, compiled, point.x)


def _variables(model: Model, compiled: Compiled, x: Any) -> dict[str, Array]:
    entries = np.array(x, object)
    return {variable.name: entries[compiled.columns[variable.name]] for variable in model.problem.variables}


def _as_lists(model: Model, exact: Values, point: Mapping[str, Array]) -> tuple[dict[str, Any], Scope]:
    setting, layouts = model.problem.setting, model.scope.layouts
    values = {size: int(exact.arrays[size]) for size in setting.sizes}
    lists = {name: lists_of({**exact.arrays, **point}[name], layout, exact) for name, layout in layouts.items()}
    return values | lists, Scope.of(setting).declare(*model.problem.variables)


def _is_denied(model: Model, exact: Values, point: Mapping[str, Array], cost: Any) -> bool:
    """Whether the text itself, read by the evaluator of claims, finds that the point is infeasible or costs more."""
    values, scope = _as_lists(model, exact, point)
    try:
        if any(holds(each, values, scope) is False for each in model.constraints):
            return True
        return bool(model.sign * evaluate(model.problem.objective, values, scope) > cost)
    except ArithmeticError:
        return False
