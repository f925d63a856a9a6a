"""Test the dual of a problem that is not convex: no feasible point may be better than its optimal value."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from numeric.arrays.scalars import Array, Values
from numeric.confirm.results import SolvedSide, Trial
from numeric.confirm.trials import Pair
from numeric.conic.model import Model
from numeric.status.optimum import solved
from numeric.status.residuals import evaluated_at
from numeric.status.results import Optimum

STARTS = 4
FEASIBLE = 1e-8
BEATEN = 1e-4
"""By this share a point has to be better than the bound. Nearly feasible points gain a little on it."""


class BoundPair(Pair):
    def trial(self, data: Values, *, thorough: bool = False, own: bool = False) -> Trial:
        with np.errstate(all="ignore"):
            return _trial(self.primal, self.dual, data)


def _trial(primal: Model, dual: Model, data: Values) -> Trial:
    sizes = {size: int(data.arrays[size]) for size in primal.problem.setting.sizes}
    bound = solved(dual, data, thorough=True)
    best = min(_local_optima(primal, data, bound), key=lambda found: primal.sign * found.value, default=None)
    found = SolvedSide("feasible", best.value) if best else SolvedSide("not solved", math.nan)
    if bound is None:
        return Trial(sizes, "failed", found, SolvedSide("failed", math.nan), remark=("the solver failed on the dual",))
    trial = Trial(sizes, "paired", found, SolvedSide(bound.status, bound.value))
    if best is None or bound.status == "infeasible":
        return trial
    gap = primal.sign * (best.value - bound.value) / max(1, abs(best.value))
    if gap < -BEATEN:
        return replace(trial, outcome="refuted", remark=("a feasible point is better than the dual's bound",))
    return replace(trial, outcome="finite", gap=max(gap, 0), residual=max(best.residual, bound.residual))


def _suggested(moments: Array, size: int) -> Array:
    """The multiplier of the dual's matrix is a mean of `[x*x', x; x', 1]`, or of `x*x'`, over the relaxation's points.

    This is their mean, moved by one standard deviation along the direction in which they vary most.
    """
    mean = moments[size, :size] if len(moments) > size else np.zeros(size)
    variances, directions = np.linalg.eigh(moments[:size, :size] - np.outer(mean, mean))
    return np.asarray(mean + np.sqrt(abs(variances[-1])) * directions[:, -1])


def _local_optima(primal: Model, data: Values, bound: Optimum | None) -> Iterator[Optimum]:
    """Feasible points, where SciPy's local search ends from the point that the dual suggests and from random ones."""
    shapes = {name: data.shape(axes) for name, axes in primal.unknowns().items()}
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])

    def named(flat: Array) -> dict[str, Array]:
        return {
            name: part.reshape(shape)
            for (name, shape), part in zip(shapes.items(), np.split(flat, ends[:-1]), strict=True)
        }

    def objective(flat: Array) -> float:
        return primal.sign * float(primal.objective.value(data.including(named(flat))))

    constraints: list[Any] = [
        {
            "type": "eq" if link.relation == "=" else "ineq",
            "fun": lambda flat, link=link: -np.ravel(link.function.value(data.including(named(flat)))),
        }
        for link in primal.links
    ]
    starts = np.random.default_rng(0).normal(size=(STARTS, ends[-1]))
    if bound and bound.multipliers and bound.multipliers[0].ndim == 2:
        starts[-1] = _suggested(bound.multipliers[0], ends[-1])
    for start in starts:
        end = minimize(
            objective, start, method="SLSQP", constraints=constraints, options={"maxiter": 60, "ftol": 1e-10}
        )
        if (found := evaluated_at(primal, data, named(end.x))).residual <= FEASIBLE and math.isfinite(found.value):
            yield found
