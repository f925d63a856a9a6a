"""Cone programs whose coefficients are rationals or balls, and the programs whose points are their certificates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from numeric.arrays.data import decimals
from numeric.conic.builder import Cones, Kind
from numeric.conic.program import ConeProgram
from numeric.conic.triangles import indices, order_of, places
from numeric.conic.triplets import Triplets, merged
from proofs.reading.arithmetic import Ball, Real, UnknownError, log, real_power, reciprocal
from proofs.reading.linear import completed_squares, enclosed

CONSTANT = -1

Affine = dict[int, Any]
"""`{0: 2, CONSTANT: 5}` is `2*x[0] + 5`."""


def value_at(row: Affine, x: Sequence[Real]) -> Any:
    return sum(entry if k == CONSTANT else entry * x[k] for k, entry in row.items())


def combination(*terms: tuple[Real, Affine]) -> Affine:
    """The sum of some rows, each times a number."""
    total: Affine = {}
    for factor, row in terms:
        for k, entry in row.items():
            total[k] = total.get(k, 0) + factor * entry
    return {k: entry for k, entry in total.items() if entry != 0}


def linear_part(row: Affine) -> Affine:
    return {k: entry for k, entry in row.items() if k != CONSTANT}


@dataclass(frozen=True, eq=False)
class Membership:
    """Rows that lie in one cone. An equation or an inequality has one row."""

    kind: Kind
    rows: tuple[Affine, ...]
    exponent: Any = None
    place: int | None = None
    """If it is in the compiled program, its first row there."""

    @property
    def is_linear(self) -> bool:
        return self.kind in ("zero", "nonnegative")

    @property
    def places(self) -> list[list[int]]:
        """Of a semidefinite cone: the matrix of the numbers of its rows."""
        found: list[list[int]] = places(order_of(len(self.rows))).tolist()
        return found

    @property
    def heads(self) -> Sequence[int]:
        """The rows that are never negative, and that bound the others."""
        if self.kind == "semidefinite":
            return [row[k] for k, row in enumerate(self.places)]
        return (1, 2) if self.kind == "exponential" else range(min(2, len(self.rows)))

    def times(self, vector: Sequence[Real]) -> list[Affine]:
        """Of a semidefinite cone: its matrix times a vector, whose missing last entries are 0."""
        pairs = (zip(vector, row, strict=False) for row in self.places)
        return [combination(*((entry, self.rows[k]) for entry, k in row if entry != 0)) for row in pairs]

    def holds(self, values: Sequence[Any]) -> bool:
        """Whether these values of the rows are certainly in the cone."""
        try:
            return self._room(values) >= 0
        except UnknownError:
            return False

    def holds_strictly(self, values: Sequence[Any]) -> bool:
        try:
            return self._room(values) > 0
        except UnknownError:
            return False

    def _room(self, values: Sequence[Any]) -> int:
        """1 inside the cone, 0 on its boundary, and -1 outside it."""
        if self.is_linear:
            return -(values[0] != 0) if self.kind == "zero" else _sign(values[0])
        if self.kind == "semidefinite":
            return _definiteness([[values[k] for k in row] for row in self.places])
        if self.kind == "exponential":
            x, y, z = values
            if y == 0:
                return 0 if x <= 0 <= z else -1
            return _sign(y * log(z * reciprocal(y)) - x) if y > 0 and z > 0 else -1
        a, b, *body = values
        if a < 0 or b < 0:
            return -1
        if a == 0 or b == 0:
            return -any(entry != 0 for entry in body)
        if self.kind == "rotated":
            return _sign(a * b - sum(entry * entry for entry in body))
        return _sign(b * real_power(a * reciprocal(b), self.exponent) - abs(body[0]))

    def dual(self, first: int) -> Membership | None:
        """What is asked of the multipliers of the rows, if they are the variables from `first` on."""
        u, v, w = first, first + 1, first + 2
        body = tuple({k: 1} for k in range(w, first + len(self.rows)))
        match self.kind:
            case "zero":
                return None
            case "nonnegative":
                return Membership("nonnegative", ({u: 1},))
            case "exponential":
                return Membership("exponential", ({u: 1, v: -1}, {u: -1}, {w: 1}))
            case "semidefinite":
                diagonal = set(self.heads)
                halved = ({first + k: 1 if k in diagonal else Fraction(1, 2)} for k in range(len(self.rows)))
                return Membership("semidefinite", tuple(halved))
            case "rotated":
                return Membership("rotated", ({u: 2}, {v: 2}, *body))
        heads = {u: reciprocal(self.exponent)}, {v: reciprocal(1 - self.exponent)}
        return Membership("power", (*heads, *body), self.exponent)

    def size(self) -> Affine:
        """A linear function that is positive on all of a curved cone but its apex."""
        below = [(-1, self.rows[0])] if self.kind == "exponential" else []
        return combination(*below, *((1, self.rows[k]) for k in self.heads))


def _definiteness(matrix: list[list[Any]]) -> int:
    """Floats settle a clear failure, and balls a definite matrix, far sooner than fractions would."""
    rounded = np.array(matrix, float)
    if np.linalg.eigvalsh(rounded)[0] < -1e-12 * abs(rounded).max():
        return -1
    try:
        squares = completed_squares([[enclosed(entry) for entry in row] for row in matrix])
    except UnknownError:
        squares = completed_squares(matrix)
    return -1 if squares is None else int(len(squares) == len(matrix))


def semidefinite(matrix: Sequence[Sequence[Affine]]) -> Membership:
    if len(matrix) == 1:
        return inequality(matrix[0][0])
    return Membership("semidefinite", tuple(matrix[i][j] for i, j in zip(*indices(len(matrix)), strict=True)))


def _sign(number: Any) -> int:
    return int(number > 0) - int(number < 0)


def equation(row: Affine) -> Membership:
    return Membership("zero", (row,))


def inequality(row: Affine) -> Membership:
    """`row >= 0`."""
    return Membership("nonnegative", (row,))


@dataclass(frozen=True, eq=False)
class ExactProgram:
    """Minimise `x'Hx + cost(x)` over `width` variables, subject to the memberships. H lists no empty row."""

    width: int
    memberships: tuple[Membership, ...]
    cost: Affine = field(default_factory=dict)
    hessian: dict[int, Affine] = field(default_factory=dict)

    @cached_property
    def rows(self) -> list[Affine]:
        return [row for each in self.memberships for row in each.rows]

    @cached_property
    def is_rational(self) -> bool:
        rows = (self.cost, *self.hessian.values(), *self.rows)
        return not any(isinstance(entry, Ball) for row in rows for entry in row.values())

    @property
    def is_polyhedral(self) -> bool:
        return all(each.is_linear for each in self.memberships)

    def numbered(self) -> Iterator[tuple[int, Membership]]:
        """Each membership, with the number of its first row."""
        first = 0
        for each in self.memberships:
            yield first, each
            first += len(each.rows)

    def value(self, x: Sequence[Real]) -> Any:
        return value_at(self.cost, x) + sum(x[k] * value_at(row, x) for k, row in self.hessian.items())

    def subject_to(self, memberships: Iterable[Membership]) -> ExactProgram:
        return replace(self, memberships=tuple(memberships))

    @cached_property
    def rounded(self) -> ConeProgram:
        """For a solver."""
        cones, first = [], 0
        for kind, group in groupby(self.memberships, lambda each: each.kind):
            members = list(group)
            sizes = [len(members)] if members[0].is_linear else [len(each.rows) for each in members]
            cones.append(Cones(kind, first, sizes, [float(each.exponent) for each in members if each.exponent]))
            first += sum(sizes)
        return ConeProgram(
            _triplets(self.hessian.items()),
            np.array([float(self.cost.get(k, 0)) for k in range(self.width)]),
            float(self.cost.get(CONSTANT, 0)),
            _triplets(enumerate(self.rows)),
            np.array([float(row.get(CONSTANT, 0)) for row in self.rows]),
            tuple(cones),
        )

    @cached_property
    def dual(self) -> ExactProgram:
        """Minus its value at a feasible point is a lower bound on this program.

        Its variables are the multipliers of the rows, and then the variables that H holds.
        """
        height = len(self.rows)
        kept = {k: height + count for count, k in enumerate(self.hessian)}
        hessian = {kept[k]: {kept[j]: entry for j, entry in row.items()} for k, row in self.hessian.items()}
        stationarity = [{CONSTANT: -self.cost[k]} if k in self.cost else {} for k in range(self.width)]
        for k, own in kept.items():
            stationarity[k] |= combination((-2, hessian[own]))
        cost = {CONSTANT: -self.cost.get(CONSTANT, 0)}
        for number, row in enumerate(self.rows):
            for k, entry in row.items():
                (cost if k == CONSTANT else stationarity[k])[number] = entry
        cones = filter(None, (each.dual(first) for first, each in self.numbered()))
        return ExactProgram(height + len(kept), (*cones, *map(equation, stationarity)), cost, hessian)

    @cached_property
    def recession(self) -> ExactProgram:
        """The directions that no constraint blocks and along which the objective is linear, with its slope as cost."""
        cones = (replace(each, rows=tuple(map(linear_part, each.rows))) for each in self.memberships)
        return ExactProgram(self.width, (*cones, *map(equation, self.hessian.values())), linear_part(self.cost))

    @cached_property
    def weightings(self) -> ExactProgram:
        """Multipliers under which the rows add up to a constant, with that constant as cost."""
        return ExactProgram(self.width, self.memberships).dual


def exact_program(program: ConeProgram, *, from_floats: bool = False) -> ExactProgram:
    """From a program compiled on exact data, unless `from_floats`. A second-order cone becomes a rotated one."""
    if from_floats:
        program = replace(
            program,
            hessian=program.hessian._replace(entries=decimals(program.hessian.entries)),
            cost=decimals(program.cost),
            constant=0,
            rows=program.rows._replace(entries=decimals(program.rows.entries)),
            offset=decimals(program.offset),
            cones=tuple(each._replace(exponents=list(decimals(each.exponents))) for each in program.cones),
        )
    rows: list[Affine] = [{CONSTANT: entry} if entry != 0 else {} for entry in program.offset.tolist()]
    for row, column, entry in zip(*(part.tolist() for part in program.rows), strict=True):
        rows[row][column] = entry
    hessian: dict[int, Affine] = {}
    for row, column, entry in zip(*(part.tolist() for part in program.hessian), strict=True):
        hessian.setdefault(row, {})[column] = entry
    cost = {k: entry for k, entry in enumerate(program.cost.tolist()) if entry != 0} | {CONSTANT: program.constant}
    if not all(isinstance(entry, int | Fraction | Ball) for row in (cost, *rows) for entry in row.values()):
        raise UnknownError("a coefficient is known only as a float")
    memberships = tuple(each for cones in program.cones for each in _memberships(cones, rows))
    return ExactProgram(len(program.cost), memberships, cost, hessian)


def _memberships(cones: Cones, rows: Sequence[Affine]) -> Iterator[Membership]:
    first = cones.first
    if cones.kind in ("zero", "nonnegative"):
        yield from (Membership(cones.kind, (rows[k],), place=k) for k in range(first, first + sum(cones.sizes)))
        return
    for count, size in enumerate(cones.sizes):
        own, first = tuple(rows[first : first + size]), first + size
        if cones.kind != "second-order":
            yield Membership(cones.kind, own, cones.exponents[count] if cones.exponents else None, first - size)
        elif size == 1:
            yield inequality(own[0])
        else:
            heads = (combination((1, own[0]), (sign, own[1])) for sign in (1, -1))
            yield Membership("rotated", (*heads, *own[2:]))


def _triplets(rows: Iterable[tuple[int, Affine]]) -> Triplets:
    found = [(number, k, float(entry)) for number, row in rows for k, entry in row.items() if k != CONSTANT]
    numbers, columns, entries = np.array(found).reshape(-1, 3).T
    return merged(Triplets(numbers.astype(int), columns.astype(int), entries))
