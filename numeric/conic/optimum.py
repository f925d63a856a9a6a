"""Solve a model, and accept an answer only after recomputing its value and residuals from the problem as written."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.conic.interior import Attempt, ConeProgram, Status, Tuning, attempt
from numeric.conic.model import Compiled, Model
from numeric.conic.triplets import joined
from proofs.language.errors import UndecidedError

ACCURATE = 1e-8
"""The residual and relative error at which no further attempt is made."""

ACCEPTABLE = 1e-6
"""The largest residual and error of an answer."""

TUNINGS = (
    (Tuning(), False),
    (Tuning(), True),
    (Tuning(regularisation=1e-12, step=0.9), False),
    (Tuning(regularisation=1e-12, step=0.9), True),
    (Tuning(step=0.7, equilibrate=False), False),
    (Tuning(step=0.7, equilibrate=False), True),
)
"""The attempts in their order, each with whether it rescales the program around the best point so far."""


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


def optimum(
    model: Model, data: Values, accuracy: float = ACCURATE, tunings: Sequence[tuple[Tuning, bool]] = TUNINGS
) -> Optimum:
    with np.errstate(all="ignore"):
        return _search(model, model.compile(data), data, accuracy, tunings)


def _search(
    model: Model, compiled: Compiled, data: Values, accuracy: float, tunings: Sequence[tuple[Tuning, bool]]
) -> Optimum:
    best: Optimum | None = None
    near: Array | None = None
    suspected: list[Status] = []
    for tuning, rescaled in tunings:
        if rescaled and near is None:
            continue
        run = attempt(compiled.program, tuning, near if rescaled else None)
        if run.status != "optimal":
            suspected.append(run.status)
            if run.converged and not rescaled and (best is None or best.flaw(1) > ACCEPTABLE):
                return _without_optimum(model, compiled.program, run.status)
            continue
        found = _measured(model, compiled, data, run)
        if found.flaw(0.1) < (best.flaw(0.1) if best else math.inf):
            best, near = found, run.x
            if best.flaw(0.1) <= accuracy:
                break
    if best and best.flaw(1) <= ACCEPTABLE:
        return best
    if len(suspected) > 1 and len(set(suspected)) == 1:
        return _without_optimum(model, compiled.program, suspected[0])
    raise _failure(best, near)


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
    error = abs(model.sign * value - run.bound) + run.slack
    residual = max([values.outside, *residuals]) if math.isfinite(sum(residuals)) else math.inf
    return Optimum("optimal", value, point, multipliers, excesses, residual, error)


def _without_optimum(model: Model, program: ConeProgram, status: Status) -> Optimum:
    """A ray shows that a problem is unbounded only if some point is feasible."""
    if status == "unbounded" and not _is_feasible(program):
        status = "infeasible"
    return Optimum(status, model.sign * (math.inf if status == "infeasible" else -math.inf))


def _is_feasible(program: ConeProgram) -> bool:
    aimless = replace(program, hessian=joined([]), cost=np.zeros(len(program.cost)))
    for tuning, rescaled in TUNINGS:
        if not rescaled and (run := attempt(aimless, replace(tuning, tolerance=ACCURATE))).converged:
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
