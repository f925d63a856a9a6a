"""From an approximate solution of a convex quadratic program to one that meets the KKT conditions exactly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction

from flint import fmpq

from numeric.progress import Tick
from proofs.reading.linear import Equation, Sparse, dot, rational, solve_near

MAX_PIVOTS = 300
CHANCES = 10
PROXIMAL_DIGITS = (12, 30, 80, 700)


@dataclass(frozen=True)
class QuadraticProgram:
    """Minimise `x'Px/2 + q'x` subject to `Ax = b` in the rows `equalities` and `Ax <= b` in the rest."""

    hessian: list[Sparse]
    cost: list[fmpq]
    rows: list[Sparse]
    limits: list[fmpq]
    equalities: frozenset[int]

    @property
    def inequalities(self) -> list[int]:
        return [row for row in range(len(self.rows)) if row not in self.equalities]

    def slack(self, row: int, x: Sequence[fmpq]) -> fmpq:
        return self.limits[row] - dot(self.rows[row], x)


@dataclass(frozen=True)
class Point:
    """Variables `x` and multipliers `z`, which are stationary where `Px + q + A'z = 0`."""

    x: list[fmpq]
    z: list[fmpq]


def shortened(value: float | fmpq, digits: int) -> fmpq:
    """The value to so many significant decimal digits."""
    context = Context(prec=digits)
    if isinstance(value, float):
        return rational(Fraction(context.create_decimal_from_float(value)))
    return rational(Fraction(context.divide(int(value.p), int(value.q))))


def exact_optimum(program: QuadraticProgram, guess: Point, active: set[int], tick: Tick) -> Point | None:
    """A KKT point, from a guess at one and at the inequalities that hold with equality there."""
    return on_face(program, guess, active, tick) or mended(program, guess, active, tick)


def mended(program: QuadraticProgram, guess: Point, active: set[int], tick: Tick) -> Point | None:
    """Mend a wrong active set by proximal steps.

    Each step has one solution, which pivots find however degenerate the program is. As the steps lengthen, its active
    set becomes that of a solution of the program.
    """
    active = active | program.equalities
    for digits in PROXIMAL_DIGITS:
        if (step := _proximal_step(program, guess, active, fmpq(1, 10**digits), tick)) is None:
            return None
        point, active = step
        guess = Point(*([shortened(entry, 2 * digits) for entry in part] for part in (point.x, point.z)))
        if found := on_face(program, guess, active, tick):
            return found
    return None


def on_face(program: QuadraticProgram, guess: Point, active: set[int], tick: Tick) -> Point | None:
    """Solve the equations of an active set. A slack or a multiplier that comes out negative is pinned at 0."""
    tight, pulling = active | program.equalities, active | program.equalities
    while True:
        tick()
        if (point := _solve(program, guess, tight, pulling, fmpq(0))) is None:
            return None
        broken, negative = _faults(program, point, tight)
        if not broken and not negative:
            return point
        tight |= broken
        pulling -= negative


def _proximal_step(
    program: QuadraticProgram, centre: Point, active: set[int], damping: fmpq, tick: Tick
) -> tuple[Point, set[int]] | None:
    """Swap every faulty row while that makes them fewer, and otherwise only the first, which cannot cycle."""
    fewest, chances = len(program.rows) + 1, 0
    for _ in range(MAX_PIVOTS):
        tick()
        if (point := _solve(program, centre, active, active, damping)) is None:
            return None
        outside, negative = _faults(program, point, active)
        candidates = outside | {row for row in program.inequalities if centre.z[row] > 0}
        faults = negative | {
            row for row in candidates - active if program.slack(row, point.x) < damping * centre.z[row]
        }
        if not faults:
            return point, active
        fewest, chances = (len(faults), CHANCES) if len(faults) < fewest else (fewest, chances - 1)
        active = active ^ (faults if chances > 0 else {min(faults)})
    return None


def _faults(program: QuadraticProgram, point: Point, tight: set[int]) -> tuple[set[int], set[int]]:
    """The inequalities that the point breaks, and those whose multipliers are negative."""
    inequalities = program.inequalities
    broken = {row for row in inequalities if row not in tight and program.slack(row, point.x) < 0}
    return broken, {row for row in inequalities if point.z[row] < 0}


def _solve(program: QuadraticProgram, centre: Point, tight: set[int], pulling: set[int], damping: fmpq) -> Point | None:
    """A stationary point at which the `tight` rows hold with equality and only the `pulling` ones have multipliers."""
    size = len(program.cost)
    stationarity = [dict(row) for row in program.hessian]
    for row in pulling:
        for k, entry in program.rows[row].items():
            stationarity[k][size + row] = entry
    equations: list[Equation] = []
    for k, gradient in enumerate(stationarity):
        if damping:
            gradient[k] = gradient.get(k, 0) + damping
        equations.append((gradient, damping * centre.x[k] - program.cost[k]))
    for row in sorted(tight):
        softening = {size + row: -damping} if damping else {}
        equations.append((program.rows[row] | softening, program.limits[row] - damping * centre.z[row]))
    values = solve_near(equations, dict(enumerate(centre.x)) | {size + row: centre.z[row] for row in pulling})
    if values is None:
        return None
    return Point([values[k] for k in range(size)], [values.get(size + k, fmpq(0)) for k in range(len(program.rows))])
