"""Measure a proposed point on the problem as it is written, whichever solver it came from."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.conic.links import SemidefiniteLink
from numeric.conic.model import Model, Proposal
from numeric.conic.program import CERTAINTY, NOISES
from numeric.status.results import Optimum


def evaluated_at(model: Model, data: Values, point: Mapping[str, Array]) -> Optimum:
    """The value and residuals at a point."""
    values = data.including(point)
    value = float(model.objective.value(values))
    excesses = tuple(link.excess(values) for link in model.links)
    residuals = [link.residual(excess, values) for link, excess in zip(model.links, excesses, strict=True)]
    residuals += [link.residual(link.excess(values), values) for link in model.domain]
    residual = max([values.outside, *residuals]) if math.isfinite(sum(residuals)) else math.inf
    return Optimum("optimal", value, point, (), excesses, residual)


def measured(model: Model, data: Values, proposal: Proposal) -> Optimum:
    found = evaluated_at(model, data, proposal.point)
    priced = zip(model.links, proposal.multipliers, found.excesses, strict=True)
    values = data.including(proposal.point)
    gain = sum(link.gain(multiplier, excess, values) for link, multiplier, excess in priced)
    error = abs(model.sign * found.value - proposal.bound) + proposal.slack + gain
    return replace(found, multipliers=proposal.multipliers, error=error, run=proposal.run)


def without_noise(model: Model, data: Values, found: Optimum) -> Optimum:
    """Write 0 for the tiny entries of a point, and of its multipliers, where the solution is as good without them.

    Size alone cannot tell noise: the 5 in `(1e10, 5)` may matter.
    """
    if found.status != "optimal":
        return found
    for name, array in found.point.items():
        cleared = evaluated_at(model, data, {**found.point, name: _cleared(array, True)})
        is_as_good = abs(cleared.value - found.value) <= found.error + 1e-9 * abs(found.value)
        if is_as_good and cleared.residual <= max(found.residual, 1e-9) and is_feasible(model, data, cleared):
            found = replace(found, point=cleared.point, excesses=cleared.excesses, residual=cleared.residual)
    if found.multipliers is None:
        return found
    values = data.including(found.point)
    # Room that rests on a tiny entry, as under its logarithm, may be noise too.
    bare = data.including({name: _cleared(array, abs(array) < 1e-8) for name, array in found.point.items()})
    slack = (
        not isinstance(link, SemidefiniteLink) and np.maximum(excess, link.excess(bare)) < -1e-4 * link.scale(values)
        for link, excess in zip(model.links, found.excesses, strict=True)
    )
    return replace(found, multipliers=tuple(map(_cleared, found.multipliers, slack)))


def _cleared(array: Array, allowed: Array | bool) -> Array:
    return np.where(allowed & (abs(array) < 1e-8 * max(1, np.abs(array).max(initial=0))), 0.0, array)


def is_feasible(model: Model, data: Values, found: Optimum) -> bool:
    """Whether the terms of each constraint cancel, however small they are, once the point's noise is cleared.

    So the answer does not depend on any units, and no point meets both `x >= 1e-12` and `x <= 0`.
    """
    if found.residual == 0:
        return True
    values = data.including(found.point)
    links = zip(model.links, found.excesses, strict=True)
    if not model.domain and all(link.is_met(values, CERTAINTY, excess) for link, excess in links):
        return True
    largest = max((np.abs(array).max(initial=0) for array in found.point.values()), default=0)
    for noise in (0, *(share * largest for share in NOISES), 1e-9):
        values = data.including({name: np.where(abs(array) < noise, 0, array) for name, array in found.point.items()})
        model.objective.value(values)
        met = all(link.is_met(values, CERTAINTY, link.excess(values)) for link in model.links)
        if met and values.outside <= 1e-9 * largest:
            return True
    return False
