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
from numeric.conic.program import ConeProgram, descent_margin, infeasibility_margin, natural_sizes
from numeric.conic.triplets import joined
from proofs.language.errors import UndecidedError

ACCURATE = 1e-8
"""The residual and relative error at which no further attempt is made."""

ACCEPTABLE = 1e-6
"""The largest residual and error of an answer."""

LEAST_MARGIN = 1e-12
LARGE_POINT = 1e5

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
    run: Attempt = field(repr=False)
    point: Mapping[str, Array] = field(default_factory=dict)
    multipliers: tuple[Array, ...] = ()
    excesses: tuple[Array, ...] = ()
    """Like the multipliers, one array for each link of the model."""
    residual: float = 0.0
    error: float = 0.0
    """An estimate of the distance from the value to the true optimal value."""
    margin: float = 1.0
    """Without an optimum: by what share the constants would have to change to overturn the certificate."""

    @property
    def is_tame(self) -> bool:
        """A point or multipliers that run off to infinity are the mark of an optimum that is not attained."""
        arrays = (*self.point.values(), *self.multipliers)
        return all(np.abs(array).max(initial=0) < LARGE_POINT for array in arrays)

    def flaw(self, unit: float) -> float:
        """The residual or the relative error, whichever is larger. A value below `unit` counts as that large."""
        flaw = max(self.error / max(abs(self.value), unit), self.residual)
        return flaw if math.isfinite(flaw + self.residual + self.value) else math.inf


def optimum(model: Model, data: Values) -> Optimum:
    """The first answer that is accurate, or else the best that is acceptable."""
    with np.errstate(all="ignore"):
        return _search(model, data, TUNINGS, ACCURATE, 0.1)


def differ(first: Optimum, second: Optimum, share: float) -> bool:
    """Whether two finite values are further apart than this share of their size, and than their errors can explain."""
    noise = 20 * (first.error + second.error) + 1e-8
    return abs(first.value - second.value) > share * max(abs(first.value), abs(second.value)) + noise


def solved(model: Model, data: Values) -> Optimum | None:
    """The optimum, or None if the solver fails."""
    try:
        return optimum(model, data)
    except SolverError:
        return None


def precise_optimum(model: Model, data: Values) -> Optimum:
    """As `optimum`, but a value near 0 is also sought to many digits, since the data may be in small units."""
    found = optimum(model, data)
    if found.error <= ACCURATE * abs(found.value) or abs(found.value) > 0.1:
        return found
    again = second_opinion(model, data)
    return again if again and again.status == "optimal" and again.error < found.error else found


def second_opinion(model: Model, data: Values) -> Optimum | None:
    """An answer from other settings and other units than `optimum` starts with, to as many digits as can be had."""
    with np.errstate(all="ignore"):
        try:
            found = _search(model, data, _EXACTING, 1e-11, 1e-300)
        except SolverError:
            return None
        if found.status != "optimal":
            return found
        # At this accuracy, the rounding in the problem's own coefficients counts too.
        values = data.including(found.point)
        size = float(model.objective_size.value(values))
        return replace(found, error=found.error + 1e-15 * values.condition * size)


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
            if _margin(program, run) > LEAST_MARGIN and not _is_promising(best):
                return _without_optimum(model, compiled, data, run)
            continue
        found = _measured(model, compiled, data, run)
        if found.flaw(1) < (best.flaw(1) if best else math.inf) or found.flaw(unit) <= accuracy:
            best, near = found, run.x
            if best.flaw(unit) <= accuracy:
                break
    if best and best.flaw(1) <= ACCEPTABLE:
        return best
    if best and _escapes(model, data, best):
        return Optimum("unbounded", -model.sign * math.inf, best.run, margin=0.0)
    raise _failure(best, near)


def _margin(program: ConeProgram, run: Attempt) -> float:
    return infeasibility_margin(program, run.z) if run.status == "infeasible" else descent_margin(program, run.x)


def _is_promising(best: Optimum | None) -> bool:
    """Whether a point is near enough to optimal that a claim that there is no optimum is not to be believed."""
    return best is not None and best.flaw(1) < 0.05


def evaluated_at(model: Model, data: Values, point: Mapping[str, Array], run: Attempt) -> Optimum:
    """The value and residuals at a point, from the problem as it is written."""
    values = data.including(point)
    value = float(model.objective.value(values))
    excesses = tuple(link.excess(values) for link in model.links)
    residuals = [link.residual(excess, values) for link, excess in zip(model.links, excesses, strict=True)]
    residual = max([values.outside, *residuals]) if math.isfinite(sum(residuals)) else math.inf
    return Optimum("optimal", value, run, point, (), excesses, residual)


def _measured(model: Model, compiled: Compiled, data: Values, run: Attempt) -> Optimum:
    point, multipliers = model.point_at(compiled, run.x, data), compiled.multipliers(run.z)
    found = evaluated_at(model, data, point, run)
    # A point that breaks a constraint can beat the optimum, by about the multiplier times the excess.
    pairs = zip(multipliers, found.excesses, strict=True)
    gain = float(sum((abs(price) * np.maximum(excess, 0)).sum() for price, excess in pairs))
    return replace(found, multipliers=multipliers, error=abs(model.sign * found.value - run.bound) + run.slack + gain)


def _without_optimum(model: Model, compiled: Compiled, data: Values, run: Attempt) -> Optimum:
    """A ray shows that a problem is unbounded only if some point is feasible."""
    program = compiled.program
    if run.status == "unbounded" and (start := _feasible_point(program)).status == "infeasible":
        run = start
    elif run.status == "unbounded" and model.relaxed:
        far = start.x + run.x * 1e4 * (1 + np.abs(start.x).max()) / np.abs(run.x).max()
        found = evaluated_at(model, data, model.point_at(compiled, far, data), run)
        if found.residual > ACCEPTABLE or model.sign * found.value > program.value(far) + 1e-3 * abs(found.value):
            raise SolverError("the problem is not convex, and its convex relaxation is unbounded")
    return Optimum(
        run.status,
        model.sign * (math.inf if run.status == "infeasible" else -math.inf),
        run,
        margin=_margin(program, run),
    )


def _escapes(model: Model, data: Values, best: Optimum) -> bool:
    """Whether the objective goes on improving, no more slowly than a logarithm, as the point's large entries grow.

    A solver certifies only linear growth, so this follows its last point out to the end of the floating-point range.
    """
    largest = max((np.abs(array).max(initial=0) for array in best.point.values()), default=0)
    if largest < LARGE_POINT:
        return False
    costs = []
    for factor in (1, 1e30, 1e60, 1e90, 1e120):
        point = {name: np.where(abs(array) > 1e-4 * largest, factor, 1) * array for name, array in best.point.items()}
        far = evaluated_at(model, data, point, best.run)
        if not far.residual <= ACCURATE:
            return False
        costs.append(model.sign * far.value)
    gains = -np.diff(costs)
    return bool(gains[0] > 1e-6 * abs(costs[0]) and (gains[1:] >= 0.99 * gains[:-1]).all())


def _feasible_point(program: ConeProgram) -> Attempt:
    aimless = replace(program, hessian=joined([]), cost=np.zeros(len(program.cost)))
    for tuning, units in TUNINGS:
        if units != "of the best point":
            run = attempt(aimless, tuning, natural_sizes(aimless) if units == "natural" else None)
            if run.converged if run.status == "optimal" else _margin(aimless, run) > LEAST_MARGIN:
                return run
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
