"""Whether a quadratic program is optimal, infeasible or unbounded, with a rational certificate of each."""

from __future__ import annotations

from fractions import Fraction
from itertools import islice
from typing import Literal

import numpy as np
from flint import fmpq_mat

from numeric.arrays.scalars import Array
from numeric.conic.attempts import attempts
from numeric.conic.interior import Attempt
from numeric.exact.active_sets import Point, QuadraticProgram, mended, on_face, shortened
from numeric.progress import Tick
from numeric.status.programs import CONSTANT, Affine, ExactProgram, inequality, linear_part
from proofs.language.errors import UndecidedError
from proofs.reading.linear import Sparse, completed_squares, fraction, rational, too_large

DIGITS = 9
CUTS = 4
MAX_DENSE_HESSIAN = 400


Solution = tuple[list[Fraction], list[Fraction]]
"""The variables, and the multipliers of the rows."""


def decide(program: ExactProgram, run: Attempt | None, tick: Tick) -> Solution | Literal["infeasible", "unbounded"]:
    """For a polyhedral program in rationals. `run` is a solver's answer, which is only a hint."""
    if not is_semidefinite(program):
        raise UndecidedError(
            "with its numbers read exactly, the objective is not convex: a matrix is semidefinite only up to rounding",
            mend="Solve it without --exact.",
        )
    solution = _from_run(program, run, tick) if run and run.status == "optimal" else None
    if solution is None and _has_descent(program.weightings, tick):
        return "infeasible"
    if solution is None and _has_descent(program.recession, tick):
        return "unbounded"
    return solution or _optimum(program, tick)


def _has_descent(cone: ExactProgram, tick: Tick) -> bool:
    """Whether a linear cost can be negative on a cone. It is cut off at -1, so that it has a minimum."""
    if not (slope := linear_part(cone.cost)):
        return False
    cut = cone.subject_to((*cone.memberships, inequality(slope | {CONSTANT: 1})))
    return bool(cut.value(_optimum(cut, tick)[0]) < 0)


def _optimum(program: ExactProgram, tick: Tick) -> Solution:
    """For a program that is known to have one."""
    for run in islice(attempts(program.rounded), 1, 4):
        if solution := _from_run(program, run, tick):
            return solution
    raise UndecidedError("no exact solution was found near the solver's", mend="Solve it without --exact.")


def _from_run(given: ExactProgram, run: Attempt, tick: Tick) -> Solution | None:
    program = QuadraticProgram(
        [_sparse(given.hessian.get(k, {}), 2) for k in range(given.width)],
        [rational(given.cost.get(k, 0)) for k in range(given.width)],
        [_sparse(linear_part(row), -1) for row in given.rows],
        [rational(row.get(CONSTANT, 0)) for row in given.rows],
        frozenset(k for k, each in enumerate(given.memberships) if each.kind == "zero"),
    )
    x, z = (np.nan_to_num(part).astype(float) * (run.status == "optimal") for part in (run.x, run.z))
    guess = Point(*([shortened(entry, DIGITS) for entry in _without_noise(part)] for part in (x, z)))
    candidates = _active_sets(np.array(program.inequalities, int), z, given.rounded.slacks(x))
    found = next(filter(None, (on_face(program, guess, active, tick) for active in candidates)), None)
    point = found or mended(program, guess, candidates[0], tick)
    return (list(map(fraction, point.x)), list(map(fraction, point.z))) if point else None


def _sparse(row: Affine, factor: int) -> Sparse:
    return {k: factor * rational(entry) for k, entry in row.items()}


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
