"""Solve a model, and accept an answer only after recomputing its value and residuals from the problem as written."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.conic.interior import Attempt, Status, Tuning, attempt
from numeric.conic.model import Compiled, Model
from numeric.conic.program import ConeProgram, natural_sizes, shows_descent, shows_infeasible
from numeric.conic.triplets import joined
from proofs.language.errors import UndecidedError

ACCURATE = 1e-8
"""The residual and relative error at which no further attempt is made."""

ACCEPTABLE = 1e-6
"""The largest residual and error of an answer."""

Units = Literal["as given", "natural", "of the best point"]
Tunings = Sequence[tuple[Tuning, Units]]

_CAREFUL, _TIMID = Tuning(regularisation=1e-12, step=0.9), Tuning(step=0.7, equilibrate=False)

TUNINGS: Tunings = (
    (Tuning(refine=False), "as given"),
    (Tuning(), "as given"),
    (Tuning(), "of the best point"),
    (Tuning(), "natural"),
    (_CAREFUL, "as given"),
    (_CAREFUL, "of the best point"),
    (_CAREFUL, "natural"),
    (_TIMID, "as given"),
    (_TIMID, "of the best point"),
)
"""The attempts, in their order."""

_TIGHT = Tuning(tolerance=1e-13, regularisation=1e-11, step=0.95)
_EXACTING: Tunings = ((_TIGHT, "natural"), (_TIGHT, "of the best point"), (_TIGHT, "as given"))


class SolverError(UndecidedError):
    """No attempt gave an answer that survived being checked."""


@dataclass(frozen=True)
class Optimum:
    status: Status
    value: float
    """Infinite, with the sign that the sense gives it, unless the status is optimal."""
    point: Mapping[str, Array] = field(default_factory=dict)
    multipliers: tuple[Array, ...] = ()
    excesses: tuple[Array, ...] = ()
    """Like the multipliers, one array for each link of the model."""
    residual: float = 0.0
    error: float = 0.0
    """An estimate of the distance from the value to the true optimal value."""

    def flaw(self, unit: float) -> float:
        """The residual or the relative error, whichever is larger. A value below `unit` counts as that large."""
        flaw = max(self.error / max(abs(self.value), unit), self.residual)
        return flaw if math.isfinite(flaw + self.residual + self.value) else math.inf


def optimum(model: Model, data: Values) -> Optimum:
    """The first answer that is accurate, or else the best that is acceptable."""
    with np.errstate(all="ignore"):
        return _search(model, data, TUNINGS, ACCURATE, 0.1)


def precise_optimum(model: Model, data: Values) -> Optimum:
    """As `optimum`, but a value near 0 is also sought to many digits, since the data may be in small units."""
    found = optimum(model, data)
    if found.error <= ACCURATE * abs(found.value) or abs(found.value) > 0.1:
        return found
    again = second_opinion(model, data)
    return again if again and again.status == "optimal" and again.error < found.error else found


def second_opinion(model: Model, data: Values) -> Optimum | None:
    """An answer from other settings and other units than `optimum` starts with, to as many digits as can be had."""
    try:
        with np.errstate(all="ignore"):
            return _search(model, data, _EXACTING, 1e-11, 1e-300)
    except SolverError:
        return None


def _search(model: Model, data: Values, tunings: Tunings, accuracy: float, unit: float) -> Optimum:
    compiled = model.compile(data)
    best: Optimum | None = None
    near: Array | None = None
    program = compiled.program
    for tuning, units in tunings:
        if units == "of the best point" and near is None:
            continue
        run = attempt(
            program, tuning, natural_sizes(program) if units == "natural" else None if units == "as given" else near
        )
        if run.status != "optimal":
            if _is_certified(program, run) and not _is_promising(best):
                return _without_optimum(model, program, run.status)
            continue
        found = _measured(model, compiled, data, run)
        if found.flaw(1) < (best.flaw(1) if best else math.inf) or found.flaw(unit) <= accuracy:
            best, near = found, run.x
            if best.flaw(unit) <= accuracy:
                break
    if best and best.flaw(1) <= ACCEPTABLE:
        return best
    raise _failure(best, near)


def _is_certified(program: ConeProgram, run: Attempt) -> bool:
    return shows_infeasible(program, run.z) if run.status == "infeasible" else shows_descent(program, run.x)


def _is_promising(best: Optimum | None) -> bool:
    """Whether a point is near enough to optimal that a claim that there is no optimum is not to be believed."""
    return best is not None and best.flaw(1) < 0.05


def _measured(model: Model, compiled: Compiled, data: Values, run: Attempt) -> Optimum:
    point = {name: run.x[columns] for name, columns in compiled.columns.items()}
    values = data.including(point)
    value = float(model.objective.value(values))
    excesses = tuple(link.excess(values) for link in model.links)
    residuals = [link.residual(excess, values) for link, excess in zip(model.links, excesses, strict=True)]
    multipliers = tuple(
        run.z[rows] if link.live is None else np.append(run.z, 0)[np.maximum(rows, -1)]
        for link, rows in zip(model.links, compiled.rows, strict=True)
    )
    # A point that breaks a constraint can beat the optimum, by about the multiplier times the excess.
    gain = sum((abs(price) * np.maximum(excess, 0)).sum() for price, excess in zip(multipliers, excesses, strict=True))
    error = abs(model.sign * value - run.bound) + run.slack + float(gain)
    residual = max([values.outside, *residuals]) if math.isfinite(sum(residuals)) else math.inf
    return Optimum("optimal", value, point, multipliers, excesses, residual, error)


def _without_optimum(model: Model, program: ConeProgram, status: Status) -> Optimum:
    """A ray shows that a problem is unbounded only if some point is feasible."""
    if status == "unbounded" and not _is_feasible(program):
        status = "infeasible"
    return Optimum(status, model.sign * (math.inf if status == "infeasible" else -math.inf))


def _is_feasible(program: ConeProgram) -> bool:
    aimless = replace(program, hessian=joined([]), cost=np.zeros(len(program.cost)))
    for tuning, units in TUNINGS:
        if units != "of the best point":
            run = attempt(aimless, tuning, natural_sizes(aimless) if units == "natural" else None)
            if run.converged if run.status == "optimal" else _is_certified(aimless, run):
                return run.status == "optimal"
    raise SolverError("the solver found that the problem has no optimum, but not whether it is infeasible or unbounded")


def _failure(best: Optimum | None, near: Array | None) -> SolverError:
    if best is None or near is None:
        return SolverError("the solver failed to find a point, or a proof that there is none")
    cause = (
        f"the solver did not converge: its best point has the value {best.value:.6g}, "
        f"to within about {best.error:.1g}, and a residual of {best.residual:.1g}"
    )
    if np.abs(near).max(initial=0) > 1e7:
        return SolverError(
            cause, mend="Its variables grew very large, so the problem may be unbounded or have no minimiser."
        )
    return SolverError(cause, mend="Rescaling the data so that its entries have similar sizes often helps.")
