"""Hand a cone program to Clarabel, and measure for ourselves how good its answer is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import clarabel
import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.builder import Cones
from numeric.conic.program import ConeProgram
from numeric.conic.triplets import Triplets, joined, merged

Status = Literal["optimal", "infeasible", "unbounded"]


@dataclass(frozen=True)
class Tuning:
    tolerance: float = 1e-10
    regularisation: float = 1e-8
    step: float = 0.99
    equilibrate: bool = True
    refine: bool = True


@dataclass(frozen=True)
class Attempt:
    """One run of the solver. For `infeasible`, z is a certificate; for `unbounded`, x is a ray and may lead nowhere."""

    status: Status
    converged: bool
    x: Array
    z: Array
    bound: float
    """The objective of the conic dual at z."""
    slack: float
    """How far the bound may be off at points of the size of x, because z is not exactly stationary."""


class _Compressed(NamedTuple):
    """What Clarabel reads of a SciPy matrix. It reads lists several times faster than arrays."""

    shape: tuple[int, int]
    indptr: list[int]
    indices: list[int]
    data: list[float]
    has_canonical_format: bool = True


def attempt(program: ConeProgram, tuning: Tuning, near: Array | None = None) -> Attempt:
    """Solve once. With a point `near` the solution, first rescale the program so that its parts have size 1 there."""
    height, width = len(program.offset), len(program.cost)
    units = np.ones(width) if near is None else _units(near)
    rows, offset, restore = _straightened(program, near)
    hessian, cost, weight, shrink = program.hessian, program.cost, 1.0, np.ones(height)
    if near is not None:
        entries, largest = rows.entries * units[rows.columns], np.zeros(height)
        np.maximum.at(largest, program.leaders[rows.rows], np.abs(entries))
        np.maximum.at(largest, program.leaders, np.abs(offset))
        shrink = 1 / np.where(largest > 0, largest, 1)[program.leaders]
        rows, offset = rows._replace(entries=entries * shrink[rows.rows]), offset * shrink
        hessian = hessian._replace(entries=hessian.entries * units[hessian.rows] * units[hessian.columns])
        cost = cost * units
        weight = 1 / (max(np.abs(cost).max(initial=0), np.abs(hessian.entries).max(initial=0)) or 1)
    upper = hessian.where(hessian.rows <= hessian.columns)
    solution = clarabel.DefaultSolver(
        _compressed(upper, 2 * weight, width, width),
        (weight * cost).tolist(),
        _compressed(rows, -1.0, height, width),
        offset.tolist(),
        [cone for cones in program.cones for cone in _clarabel_cones(cones)],
        _settings(tuning),
    ).solve()
    x, z, said = np.array(solution.x) * units, restore(shrink * np.array(solution.z)) / weight, str(solution.status)
    if said.endswith("Infeasible"):
        return Attempt("infeasible" if "Primal" in said else "unbounded", "Almost" not in said, x, z, np.nan, np.inf)
    curvature = program.hessian.times(x, width)
    gradient = 2 * curvature + program.cost - program.rows.transposed().times(z, width)
    bound = program.constant - x @ curvature - program.offset @ z
    return Attempt("optimal", said == "Solved", x, z, float(bound), float(np.abs(gradient) @ np.abs(x)))


def _units(near: Array) -> Array:
    """The size of each variable, where one that is all but 0 borrows from the others."""
    sizes = np.abs(near)
    return np.maximum(sizes, 1e-3 * np.median(sizes[sizes > 1e-7 * sizes.max()])) if sizes.any() else sizes + 1


def _straightened(program: ConeProgram, near: Array | None) -> tuple[Triplets, Array, Any]:
    """Turn rotated cones into second-order ones. Also returns the map that takes the new multipliers to the old."""
    rotated = [cones.first + np.cumsum([0, *cones.sizes[:-1]]) for cones in program.cones if cones.kind == "rotated"]
    if not rotated:
        return program.rows, program.offset, lambda z: z
    firsts, height = np.concatenate(rotated), len(program.offset)
    balance: Any = 1.0
    if near is not None:
        there = np.abs(program.rows.times(near, height) + program.offset)
        balance = np.sqrt(np.clip((there[firsts] + 1e-12) / (there[firsts + 1] + 1e-12), 1e-8, 1e16))
    # x*y = ((x/b + b*y)/2)^2 - ((x/b - b*y)/2)^2 for any b, and the two squares cancel least where x/b = b*y.
    own, other, partner = np.ones(height), np.zeros(height), np.arange(height)
    own[firsts], other[firsts], partner[firsts] = 0.5 / balance, 0.5 / balance, firsts + 1
    own[firsts + 1], other[firsts + 1], partner[firsts + 1] = -0.5 * balance, 0.5 * balance, firsts
    rows = program.rows
    heads = rows.where(other[rows.rows] != 0)
    crossed = Triplets(partner[heads.rows], heads.columns, other[heads.rows] * heads.entries)
    straight = merged(joined([rows._replace(entries=own[rows.rows] * rows.entries), crossed]))
    return straight, own * program.offset + (other * program.offset)[partner], lambda z: own * z + other * z[partner]


def _compressed(matrix: Triplets, factor: float, height: int, width: int) -> _Compressed:
    starts = matrix.columns.searchsorted(np.arange(width + 1))
    return _Compressed((height, width), starts.tolist(), matrix.rows.tolist(), (factor * matrix.entries).tolist())


def _clarabel_cones(cones: Cones) -> list[Any]:
    match cones.kind:
        case "zero":
            return [clarabel.ZeroConeT(size) for size in cones.sizes]
        case "nonnegative":
            return [clarabel.NonnegativeConeT(size) for size in cones.sizes]
        case "exponential":
            return [clarabel.ExponentialConeT()] * len(cones.sizes)
        case "power":
            return [clarabel.PowerConeT(exponent) for exponent in cones.exponents]
    return [clarabel.SecondOrderConeT(size) if size > 1 else clarabel.NonnegativeConeT(1) for size in cones.sizes]


def _settings(tuning: Tuning) -> Any:
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    # One thread, so that the same input gives the same digits.
    settings.max_threads = 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tuning.tolerance
    settings.tol_infeas_abs = settings.tol_infeas_rel = tuning.tolerance
    settings.reduced_tol_infeas_rel = 1e-7
    settings.static_regularization_constant = tuning.regularisation
    settings.max_step_fraction = tuning.step
    settings.equilibrate_enable = tuning.equilibrate
    settings.iterative_refinement_enable = tuning.refine
    return settings
