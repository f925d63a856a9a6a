"""Whether a quadratic program is optimal, infeasible or unbounded, with a rational certificate of each."""

from __future__ import annotations

from fractions import Fraction
from itertools import chain, islice
from typing import Literal

import numpy as np
from flint import fmpq, fmpq_mat

from numeric.arrays.scalars import Array
from numeric.conic.attempts import attempts
from numeric.conic.builder import Cones
from numeric.conic.interior import Attempt
from numeric.conic.program import ConeProgram
from numeric.conic.triplets import Triplets, merged
from numeric.exact.active_sets import Point, QuadraticProgram, mended, on_face, shortened
from numeric.exact.ticks import Tick
from numeric.status.programs import CONSTANT, Affine, ExactProgram, linear_part
from proofs.language.errors import UndecidedError
from proofs.reading.linear import Sparse, completed_squares, fraction, rational, too_large

DIGITS = 9
CUTS = 4
MAX_DENSE_HESSIAN = 400


Solution = tuple[list[Fraction], list[Fraction]]
"""The variables, and the multipliers of the rows."""


def decide(given: ExactProgram, run: Attempt | None, tick: Tick) -> Solution | Literal["infeasible", "unbounded"]:
    """For a polyhedral program in rationals. `run` is a solver's answer, which is only a hint."""
    if not is_semidefinite(given):
        raise UndecidedError(
            "with its numbers read exactly, the objective is not convex: a matrix is semidefinite only up to rounding",
            mend="Solve it without --exact.",
        )
    program = QuadraticProgram(
        [_sparse(given.hessian.get(k, {}), 2) for k in range(given.width)],
        [rational(given.cost.get(k, 0)) for k in range(given.width)],
        [_sparse(linear_part(row), -1) for row in given.rows],
        [rational(row.get(CONSTANT, 0)) for row in given.rows],
        frozenset(k for k, each in enumerate(given.memberships) if each.kind == "zero"),
    )
    point = _from_run(program, run, tick) if run and run.status == "optimal" else None
    if point is None and _has_descent(_farkas(program), tick):
        return "infeasible"
    if point is None and _has_descent(_recession(program), tick):
        return "unbounded"
    point = point or _optimum(program, tick)
    return list(map(fraction, point.x)), list(map(fraction, point.z))


def _sparse(row: Affine, factor: int) -> Sparse:
    return {k: factor * rational(entry) for k, entry in row.items()}


def _farkas(program: QuadraticProgram) -> QuadraticProgram:
    """Weights for the rows that cancel every variable. If the weighted limits can be negative, nothing is feasible."""
    columns: list[Sparse] = [{} for _ in program.cost]
    for position, row in enumerate(program.rows):
        for k, entry in row.items():
            columns[k][position] = entry
    return _cone(program.limits, columns, [{row: fmpq(-1)} for row in program.inequalities])


def _recession(program: QuadraticProgram) -> QuadraticProgram:
    """The directions that no row blocks and along which the objective is linear."""
    equal = [program.rows[row] for row in sorted(program.equalities)]
    return _cone(program.cost, [*program.hessian, *equal], [program.rows[row] for row in program.inequalities])


def _cone(cost: list[fmpq], zero: list[Sparse], not_positive: list[Sparse]) -> QuadraticProgram:
    """A linear cost over a cone, cut off at -1 so that it has a minimum."""
    rows = [*zero, *not_positive, {k: -entry for k, entry in enumerate(cost) if entry}]
    return QuadraticProgram(
        [{} for _ in cost], cost, rows, [fmpq(0)] * (len(rows) - 1) + [fmpq(1)], frozenset(range(len(zero)))
    )


def _has_descent(cone: QuadraticProgram, tick: Tick) -> bool:
    return any(cone.cost) and bool(cone.value(_optimum(cone, tick).x) < 0)


def _optimum(program: QuadraticProgram, tick: Tick) -> Point:
    """For a program that is known to have one."""
    rounded = ConeProgram(
        _triplets(program.hessian, 0.5),
        np.array([float(entry) for entry in program.cost]),
        0.0,
        _triplets(program.rows, -1.0),
        np.array([float(entry) for entry in program.limits]),
        tuple(Cones("zero" if k in program.equalities else "nonnegative", k, [1]) for k in range(len(program.rows))),
    )
    for run in islice(attempts(rounded), 1, 4):
        if point := _from_run(program, run, tick):
            return point
    raise UndecidedError("no exact solution was found near the solver's", mend="Solve it without --exact.")


def _triplets(rows: list[Sparse], factor: float) -> Triplets:
    positions = np.arange(len(rows)).repeat([len(row) for row in rows])
    entries = [factor * float(entry) for row in rows for entry in row.values()]
    return merged(Triplets(positions, np.fromiter(chain.from_iterable(rows), int), np.array(entries)))


def _from_run(program: QuadraticProgram, run: Attempt, tick: Tick) -> Point | None:
    x, z = (np.nan_to_num(part).astype(float) * (run.status == "optimal") for part in (run.x, run.z))
    slack = np.array([float(limit) for limit in program.limits]) - _triplets(program.rows, 1.0).times(x, len(z))
    guess = Point(*([shortened(entry, DIGITS) for entry in _without_noise(part)] for part in (x, z)))
    candidates = _active_sets(np.array(program.inequalities, int), z, slack)
    found = next(filter(None, (on_face(program, guess, active, tick) for active in candidates)), None)
    return found or mended(program, guess, candidates[0], tick)


def _active_sets(rows: Array, z: Array, slack: Array) -> list[set[int]]:
    """The rows whose multipliers exceed their slacks, and then those above each wide gap in that ratio."""
    ratios = np.log(np.maximum(z[rows], 1e-30)) - np.log(np.maximum(slack[rows], 1e-30))
    ranked = np.sort(ratios)
    cuts = [0.0, *ranked[np.argsort(-np.diff(ranked), kind="stable")[:CUTS]], -np.inf]
    return [set(active) for active in dict.fromkeys(tuple(rows[ratios > cut].tolist()) for cut in cuts)]


def _without_noise(values: Array) -> list[float]:
    return list(np.where(np.abs(values) > 1e-13 * np.abs(values).max(initial=0), values, 0.0).tolist())


def is_semidefinite(program: ExactProgram) -> bool:
    """Of its Hessian: by diagonal dominance, or by the signs of the characteristic polynomial, whose roots are real."""
    matrix = program.hessian
    if all(2 * row.get(k, 0) >= sum(map(abs, row.values())) for k, row in matrix.items()):
        return True
    if any(row.get(k, 0) < 0 for k, row in matrix.items()):
        return False
    coupled = [k for k, row in matrix.items() if row.keys() - {k}]
    if len(coupled) > MAX_DENSE_HESSIAN:
        raise too_large(f"{len(coupled):,} coupled variables", f"{MAX_DENSE_HESSIAN}")
    block = [[matrix[j].get(k, 0) for k in coupled] for j in coupled]
    if not program.is_rational:
        return completed_squares(block) is not None
    negated = fmpq_mat([[-rational(entry) for entry in row] for row in block])
    return all(coefficient >= 0 for coefficient in negated.charpoly().coeffs())
