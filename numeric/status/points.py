"""From a solver's approximate point to one that is feasible in exact or ball arithmetic.

Every certificate is such a point: of the program, of its dual, or of its directions of recession.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.attempts import attempts, best_attempt
from numeric.conic.interior import Attempt
from numeric.exact.quadratic_programs import decide, is_semidefinite
from numeric.status.programs import (
    CONSTANT,
    Affine,
    ExactProgram,
    Membership,
    combination,
    equation,
    inequality,
    linear_part,
    semidefinite,
    value_at,
)
from proofs.language.errors import InputError, UndecidedError
from proofs.reading.arithmetic import Ball, Real
from proofs.reading.linear import completed_squares, kernel_of, solve

MAX_PIVOTED = 1500
"""The most coefficients of a polyhedral program that is given to the exact solver, whose pivots are slow."""

REPAIRS = 8
MAX_KERNEL_ORDER = 40

Pins = frozenset[tuple[Membership, int]]
"""Rows that are held at 0."""


@dataclass(frozen=True)
class FeasiblePoint:
    x: Sequence[Real]
    pins: Pins = frozenset()

    def values(self, membership: Membership) -> list[Any]:
        """Of its rows. A pinned one is exactly 0, even where balls only enclose the point."""
        return [0 if (membership, k) in self.pins else value_at(row, self.x) for k, row in enumerate(membership.rows)]

    @property
    def floats(self) -> Array:
        return np.array([float(entry) for entry in self.x])


def can_pivot(program: ExactProgram, most: int = MAX_PIVOTED) -> bool:
    size = sum(map(len, (*program.rows, *program.hessian.values())))
    return size <= most and program.is_polyhedral and program.is_rational


def flattened(program: ExactProgram) -> ExactProgram:
    """The same feasible points, with no objective, and with each cone cut down to the rows that can be other than 0."""
    return ExactProgram(program.width, tuple(part for each in program.memberships for part in _flattened(each)))


def feasible_point(program: ExactProgram, tries: int = 10, guide: Attempt | None = None) -> FeasiblePoint | None:
    """A point as far inside the cones as the solver puts it. None does not show that there is none.

    A `guide` is a run on the same program, which lends its units.
    """
    plain = flattened(program)
    same_rows = plain.memberships == program.memberships
    for run in islice(attempts(plain.rounded, natural_first=True, guide=guide if same_rows else None), tries):
        if run.status == "optimal" and np.isfinite(run.x).all() and (point := _near(plain, run)):
            return point
    try:
        found = decide(plain, None, lambda: None) if can_pivot(plain, MAX_PIVOTED // 4) else "infeasible"
    except (UndecidedError, InputError):
        return None
    return None if isinstance(found, str) else FeasiblePoint(found[0])


def descent(cone: ExactProgram, tries: int = 2) -> FeasiblePoint | None:
    """A point of a cone at which its linear cost is -1."""
    if not (slope := linear_part(cone.cost)):
        return None
    return feasible_point(cone.subject_to((*cone.memberships, equation(slope | {CONSTANT: 1}))), tries)


def reconciled(program: ExactProgram, rounding: float) -> ExactProgram:
    """The program that rounded data stand for: redundant equations, its own or its dual's, are made to agree.

    Otherwise marginals that add up to 1 and to 1 + 1e-17 would leave a transport problem infeasible.
    """
    equations = [each for each in program.memberships if each.kind == "zero"]
    misses = dict(zip(equations, _slight_misses(equations, program.width, rounding), strict=True))
    program = program.subject_to(
        replace(each, rows=(combination((1, each.rows[0]), (-misses[each], {CONSTANT: 1})),))
        if misses.get(each)
        else each
        for each in program.memberships
    )
    stationarity = program.dual.memberships[len(program.dual.memberships) - program.width :]
    slopes = {k: miss for k, miss in enumerate(_slight_misses(stationarity, program.dual.width, rounding)) if miss}
    return replace(program, cost=combination((1, program.cost), (1, slopes))) if slopes else program


def _slight_misses(equations: Sequence[Membership], width: int, rounding: float) -> list[Any]:
    """By how much each equation fails where the others hold, if that is only rounding, and otherwise 0."""
    rows = [each.rows[0] for each in equations]
    try:
        x = solve([(linear_part(row), -row.get(CONSTANT, 0)) for row in rows], [0] * width, leniently=True) or []
    except InputError:
        return [0] * len(rows)
    largest = max((abs(float(entry)) for entry in x), default=0.0)
    sizes = (sum(abs(float(a)) * (1 if k == CONSTANT else largest) for k, a in row.items()) for row in rows)
    pairs = zip((value_at(row, x) for row in rows), sizes, strict=True)
    return [miss if isinstance(miss, Fraction) and abs(miss) <= rounding * size else 0 for miss, size in pairs]


def good_point(program: ExactProgram, guess: Array, start: FeasiblePoint | None = None) -> FeasiblePoint | None:
    """A feasible point near an optimal guess. That lies on the boundary, so it is moved a little towards the middle."""
    if not np.isfinite(guess).all():
        return None
    far = []
    if start := start or feasible_point(program):
        for share in (1e-13, 1e-10, 1e-8, 1e-6, 1e-4):
            if point := _repaired(program, _decimals((1 - share) * guess + share * start.floats), start.pins, 3):
                # A repair can end at the apex of a cone, where a greater share needs none.
                if np.abs(point.floats - guess).max(initial=0) <= 1e-2 * np.abs(guess).max(initial=0):
                    return point
                far.append(point)
    if far:
        return min(far, key=lambda point: float(program.value(point.x)))
    return _repaired(program, _simplest(guess), frozenset(), REPAIRS) or start


@dataclass(frozen=True)
class Bounds:
    """`low <= optimal value <= high`, each shown by a feasible point, or else infinite."""

    low: Any
    high: Any
    run: Attempt | None = None
    point: FeasiblePoint | None = None
    """Where `high` is attained."""

    def is_below(self, other: Bounds) -> bool:
        if isinstance(self.high, float) or isinstance(other.low, float):
            return float(self.high) < float(other.low)
        return inequality({}).holds_strictly([other.low - self.high])


def bounds(program: ExactProgram, start: FeasiblePoint | None = None) -> Bounds:
    """A polyhedral program gets its exact value, where that is finite."""
    run = best_attempt(program.rounded)
    if can_pivot(program) and (exact := pivoted(program, run)):
        return exact
    if run is None:
        return Bounds(-math.inf, math.inf)
    point = good_point(program, run.x, start)
    prices = good_point(program.dual, np.concatenate([run.z, run.x[list(program.hessian)]]))
    low = -program.dual.value(prices.x) if prices and _is_convex(program) else -math.inf
    return Bounds(low, program.value(point.x) if point else math.inf, run, point)


def pivoted(program: ExactProgram, hint: Attempt | None) -> Bounds | None:
    """The exact value of a polyhedral program, finite or not."""
    try:
        found = decide(program, hint, lambda: None)
    except (UndecidedError, InputError):
        return None
    if isinstance(found, str):
        limit = math.inf if found == "infeasible" else -math.inf
        return Bounds(limit, limit)
    point, value = FeasiblePoint(found[0]), program.value(found[0])
    run = Attempt("optimal", point.floats, np.array(found[1], float), np.ones(program.width), float(value), 0.0, 0.0)
    return Bounds(value, value, run, point)


def _is_convex(program: ExactProgram) -> bool:
    try:
        return is_semidefinite(program)
    except (InputError, ArithmeticError):
        return False


def _flattened(membership: Membership) -> Iterator[Membership]:
    """A cone with a head that is always 0 has no interior, which solvers dislike, and linear rows say the same."""
    rows = membership.rows
    if membership.kind == "exponential" and not rows[1]:
        yield from (inequality({k: -entry for k, entry in rows[0].items()}), inequality(rows[2]))
    elif membership.kind in ("rotated", "power") and not (rows[0] and rows[1]):
        yield from (inequality(rows[0] or rows[1]), *map(equation, rows[2:]))
    elif membership.kind == "semidefinite" and not all(rows[k] for k in membership.heads):
        kept = [i for i, k in enumerate(membership.heads) if rows[k]]
        yield from (equation(rows[k]) for _, k in _face(membership, [k for k in membership.heads if not rows[k]]))
        if kept:
            yield semidefinite([[rows[row[j]] for j in kept] for i, row in enumerate(membership.places) if i in kept])
    elif any(rows) or membership.is_linear:
        yield membership


def _near(program: ExactProgram, run: Attempt) -> FeasiblePoint | None:
    """Rows that are all but 0 may have to be 0. Where a cone is only touched, a point with simple entries may do."""
    rounded = program.rounded
    sizes = np.maximum(abs(run.x), run.units)
    terms = rounded.rows.magnitudes(sizes, len(rounded.offset))
    shares = abs(rounded.slacks(run.x)) / (terms + abs(rounded.offset) + 1e-300)
    if point := _repaired(program, _decimals(run.x), frozenset(), 1):
        return point
    tried = set()
    for noise in (1e-7, 0.0):
        pins = frozenset(
            pin
            for first, each in program.numbered()
            for pin in _face(each, [k for k in range(len(each.rows)) if shares[first + k] < noise])
        )
        if pins not in tried and (point := _repaired(program, _decimals(run.x), pins, REPAIRS)):
            return point
        tried.add(pins)
    return _repaired(program, _simplest(run.x), frozenset(), 1)


def _face(membership: Membership, small: Sequence[int]) -> list[tuple[Membership, int]]:
    """The rows of a cone that are 0 if the `small` ones are."""
    if membership.kind == "exponential":
        zero = list(small) if 1 in small else []
    elif membership.kind == "semidefinite":
        zero = [k for i, row in enumerate(membership.places) if row[i] in small for k in row]
    else:
        heads = [k for k in small if k < 2]
        zero = [*heads, *range(2, len(membership.rows))] if heads else []
    return [(membership, k) for k in zero]


def _repaired(program: ExactProgram, guess: Sequence[Real], pins: Pins, repairs: int) -> FeasiblePoint | None:
    """Solve the equations and the pinned rows, and pin the rows that then fail."""
    pins |= {(each, 0) for each in program.memberships if each.kind == "zero"}
    kernels: list[Affine] = []
    for _ in range(repairs):
        rows = (row for each in program.memberships for k, row in enumerate(each.rows) if (each, k) in pins)
        try:
            x = solve([(linear_part(row), -row.get(CONSTANT, 0)) for row in (*rows, *kernels)], guess)
        except InputError:
            return None
        if x is None:
            return None
        point = FeasiblePoint(x, pins)
        failing = [(each, values) for each in program.memberships if not each.holds(values := point.values(each))]
        if not failing:
            return point
        for each, values in failing:
            if each.kind == "semidefinite" and (found := _on_kernel(each, values)):
                kernels += found
            else:
                pins |= set(_mend(each, values))
    return None


def _on_kernel(cone: Membership, values: Sequence[Any]) -> list[Affine]:
    """Rows that have to be 0 and are not: the matrix times the kernel of a leading block that is exactly singular."""
    matrix = [[values[k] for k in row] for row in cone.places]
    kernel: list[list[Real]] = []
    if len(matrix) <= MAX_KERNEL_ORDER and not any(isinstance(entry, Ball) for entry in values):
        for order in range(1, len(matrix)):
            if (squares := completed_squares([row[:order] for row in matrix[:order]])) is None:
                break
            kernel = kernel_of(squares, order)
    missed = (v for v in kernel if any(sum(a * b for a, b in zip(v, row, strict=False)) for row in matrix))
    return [row for v in missed for row in cone.times(v)]


def _mend(membership: Membership, values: Sequence[Any]) -> list[tuple[Membership, int]]:
    """The next smaller face of a cone that the values are outside."""
    if membership.kind == "exponential":
        return _face(
            membership, [1] if values[1] != 0 else [1, *(k for k in (0, 2) if float(values[k]) * (k - 1) <= 0)]
        )
    heads = membership.heads
    if membership.kind == "semidefinite":
        return _face(membership, sorted((k for k in heads if values[k] != 0), key=lambda k: float(values[k]))[:1])
    lesser = min(heads, key=lambda k: float(values[k]))
    return _face(membership, list(heads) if values[lesser] == 0 and not any(values[2:]) else [lesser])


def _decimals(x: Array) -> list[Fraction]:
    return [Fraction(f"{entry:.15g}") for entry in x.tolist()]


def _simplest(x: Array) -> list[Fraction]:
    return [Fraction(entry).limit_denominator(200) for entry in x.tolist()]
