"""Hand a cone program to Clarabel, and measure for ourselves how good its answer is."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import clarabel
import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.builder import Cones
from numeric.conic.program import ConeProgram
from numeric.conic.scaling import in_units, straightened
from numeric.conic.triangles import order_of
from numeric.conic.triplets import Triplets

_STANDARD_ERROR = threading.Lock()

Claim = Literal["optimal", "infeasible", "unbounded"]


class Tuning(NamedTuple):
    tolerance: float = 1e-10
    regularisation: float = 1e-8
    step: float = 0.99
    equilibrate: bool = True
    refine: bool = True
    iterations: int = 200


@dataclass(frozen=True)
class Attempt:
    """One run of the solver. For `infeasible`, z is meant as a certificate; for `unbounded`, x is meant as a ray."""

    status: Claim
    x: Array
    z: Array
    units: Array
    """Those in which the solver saw the variables."""
    value: float = math.nan
    error: float = math.inf
    """An estimate of the distance from the value to the optimal one."""
    size: float = 0.0
    """Of the terms of the objective and of the dual's."""
    bound: float = math.nan
    """The objective of the conic dual at z."""
    slack: float = math.inf
    """How far the bound may be off at points of the size of x, because z is not exactly stationary."""
    tuning: Tuning = field(default_factory=Tuning)
    iterations: int = 0
    tilt: Array | None = None
    """By which the cones were levelled, unless the program was solved as it stands."""

    @property
    def relative_error(self) -> float:
        return self.error / (self.size + 1e-300) if math.isfinite(self.error + self.size) else math.inf


class _Compressed(NamedTuple):
    """What Clarabel reads of a SciPy matrix. It reads lists several times faster than arrays."""

    shape: tuple[int, int]
    indptr: list[int]
    indices: list[int]
    data: list[float]
    has_canonical_format: bool = True


def attempt(program: ConeProgram, tuning: Tuning, units: Array | None = None) -> Attempt:
    """Solve once, in these units of the variables or else as it stands."""
    height, width = len(program.offset), len(program.cost)
    scaled, shrink, scale = (program, np.ones(height), 1.0) if units is None else in_units(program, units)
    units = np.ones(width) if units is None else units
    if mixing := straightened(scaled):
        scaled = mixing.applied(scaled)
    upper = scaled.hessian.where(scaled.hessian.rows <= scaled.hessian.columns)
    is_finite = np.isfinite(np.concatenate((upper.entries, scaled.cost, scaled.rows.entries, scaled.offset))).all()
    solution = is_finite and _solution(
        _compressed(upper, 2.0, width, width),
        scaled.cost.tolist(),
        _compressed(scaled.rows, -1.0, height, width),
        scaled.offset.tolist(),
        [cone for cones in program.cones for cone in _clarabel_cones(cones)],
        _settings(tuning),
        may_panic=bool(program.matrices),
    )
    if not solution:
        return Attempt("optimal", np.full(width, np.nan), np.full(height, np.nan), units)
    x, z, said = np.array(solution.x), np.array(solution.z), str(solution.status)
    misses, x = scaled.slacks(x) - np.array(solution.s), x * units
    gain = abs(z) @ abs(misses)
    z = scale * shrink * (mixing.multipliers(z) if mixing else z)
    if said.endswith("Infeasible"):
        return Attempt("infeasible" if "Primal" in said else "unbounded", x, z, units)
    curvature = program.hessian.times(x, width)
    gradient = 2 * curvature + program.cost - program.rows.transposed().times(z, width)
    quadratic = float(x.dot(curvature))
    value = float(quadratic + program.cost.dot(x) + program.constant)
    bound = float(program.constant - quadratic - program.offset.dot(z))
    slack = float(abs(gradient).dot(abs(x)))
    size = float(abs(quadratic) + abs(program.cost).dot(abs(x)) + abs(program.offset).dot(abs(z)))
    error = abs(value - bound) + slack + gain * scale
    return Attempt("optimal", x, z, units, value, error, size, bound, slack, tuning, solution.iterations)


def _solution(*problem: Any, may_panic: bool) -> Any:
    """None where Clarabel panics, as it does on a matrix that has overflowed. That exception cannot be imported."""
    try:
        with _without_standard_error() if may_panic else nullcontext():
            return clarabel.DefaultSolver(*problem).solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
    return None


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """Rust prints a panic to the file descriptor before Python hears of it. Threads share that, so they take turns."""
    with _STANDARD_ERROR, open(os.devnull, "wb") as nowhere, open(os.dup(2), "wb") as original:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)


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
        case "semidefinite":
            return [clarabel.PSDTriangleConeT(order_of(size)) for size in cones.sizes]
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
    settings.max_iter = tuning.iterations
    settings.max_step_fraction = tuning.step
    settings.equilibrate_enable = settings.chordal_decomposition_enable = tuning.equilibrate
    settings.iterative_refinement_enable = tuning.refine
    return settings
