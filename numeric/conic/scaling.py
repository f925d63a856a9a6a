"""Changes of units that leave a cone program the same problem, and let a solver see its digits."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.program import ConeProgram
from numeric.conic.triplets import Triplets, joined, merged

MAX_LOGARITHM = 600.0
"""Of a ratio between two rows of a cone. Floats end a little further on."""


@dataclass(frozen=True)
class Mixing:
    """Row i becomes `own[i]` times itself, plus `other[i]` times its partner."""

    own: Array
    other: Array
    partner: Array

    @staticmethod
    def identity(height: int) -> Mixing:
        return Mixing(np.ones(height), np.zeros(height), np.arange(height))

    def pair(self, firsts: Array) -> None:
        self.partner[firsts], self.partner[firsts + 1] = firsts + 1, firsts

    def applied(self, program: ConeProgram) -> ConeProgram:
        rows = program.rows._replace(entries=self.own[program.rows.rows] * program.rows.entries)
        if self.other.any():
            taken = self.other[self.partner]
            given = program.rows.where(taken[program.rows.rows] != 0)
            crossed = Triplets(self.partner[given.rows], given.columns, taken[given.rows] * given.entries)
            rows = merged(joined([rows, crossed]))
        return replace(program, rows=rows, offset=self.own * program.offset + self.other * program.offset[self.partner])

    def multipliers(self, z: Array) -> Array:
        """Those of the rows as they were, from those of the mixed rows."""
        return np.asarray(self.own * z + (self.other * z)[self.partner])


def tilts(program: ConeProgram, status: str, x: Array, z: Array) -> Array:
    """Where on each curved cone the solution seems to lie, as the logarithm of a ratio, under the cone's first row.

    A run that fails still shows the way: `exp(x)` with `x >= 24` is called infeasible by multipliers whose slope is
    near `exp(23)`. The tilt is NaN where the run says nothing.
    """
    found = np.full(len(program.offset), np.nan)
    s = program.slacks(x) - (program.offset if status == "unbounded" else 0)
    at = program.firsts("exponential")
    if status == "infeasible":
        found[at] = np.log(-z[at] / z[at + 2])
    else:
        ratio = np.log(s[at + 2] / s[at + 1])
        found[at] = np.where(np.isfinite(ratio) & (status == "optimal"), ratio, (s[at] / s[at + 1]).clip(-40, 40))
    at = np.concatenate([program.firsts("rotated"), program.firsts("power")])
    a, b = (abs(z[at + 1]), abs(z[at])) if status == "infeasible" else (abs(s[at]), abs(s[at + 1]))
    found[at] = np.log(a / b)
    if status == "unbounded":
        found[at] = found[at].clip(-40, 40)
    for rows in program.matrices:
        at = rows.diagonal()
        logs = np.log({"infeasible": 1 / abs(z[at]), "unbounded": abs(s[at])}.get(status, np.sqrt(abs(s[at] / z[at]))))
        found[at] = (logs - np.median(logs)).clip(-40, 40)
    return np.where(np.isfinite(found), found.clip(-MAX_LOGARITHM, MAX_LOGARITHM), np.nan)


def levelled(program: ConeProgram, tilt: Array) -> Mixing:
    """Symmetries of the cones, which take a point with these tilts to one whose rows are alike in size."""
    mixing = Mixing.identity(len(tilt))
    at = program.firsts("exponential")
    mixing.pair(at)
    mixing.other[at], mixing.own[at + 2] = -tilt[at], np.exp(-tilt[at])
    for kind in ("rotated", "power"):
        at = program.firsts(kind)
        share = np.array([each for cones in program.cones for each in cones.exponents]) if kind == "power" else 0.5
        mixing.own[at], mixing.own[at + 1] = np.exp((share - 1) * tilt[at]), np.exp(share * tilt[at])
    for rows in program.matrices:
        factors = np.exp(-tilt[rows.diagonal()] / 2)
        mixing.own[rows] = np.outer(factors, factors)
    return mixing


def straightened(program: ConeProgram) -> Mixing | None:
    """Turns rotated cones into second-order ones, by `a*b = ((a + b)/2)^2 - ((a - b)/2)^2`.

    Clarabel also takes the entries off the diagonal of a semidefinite cone times `sqrt(2)`.
    """
    at = program.firsts("rotated")
    if not len(at) and not program.matrices:
        return None
    mixing = Mixing.identity(len(program.offset))
    mixing.own[program.off_diagonal] = np.sqrt(2)
    mixing.pair(at)
    mixing.own[at], mixing.other[at], mixing.own[at + 1], mixing.other[at + 1] = 0.5, 0.5, -0.5, 0.5
    return mixing


def in_units(program: ConeProgram, units: Array) -> tuple[ConeProgram, Array, float]:
    """The program in `x/units`, with a largest term of 1 in each row and in the objective.

    Also the factor of each row, and the divisor of the objective.
    """
    rows, hessian = program.rows, program.hessian
    entries, largest = rows.entries * units[rows.columns], np.zeros(len(program.offset))
    np.maximum.at(largest, program.leaders[rows.rows], np.abs(entries))
    np.maximum.at(largest, program.leaders, np.abs(program.offset))
    shrink = 1 / np.where(largest > 0, largest, 1)[program.leaders]
    curvature, cost = hessian.entries * units[hessian.rows] * units[hessian.columns], program.cost * units
    size = max(np.abs(cost).max(initial=0), np.abs(curvature).max(initial=0)) or 1
    scaled = replace(
        program,
        hessian=hessian._replace(entries=curvature / size),
        cost=cost / size,
        rows=rows._replace(entries=entries * shrink[rows.rows]),
        offset=program.offset * shrink,
    )
    return scaled, shrink, size


def sizes_at(program: ConeProgram, x: Array, *, borrowing: bool) -> Array:
    """The size of each variable at a point. One that is all but 0 borrows from the others.

    Unless `borrowing`, it takes no more than the size at which it would match the other terms of its rows.
    """
    sizes = np.abs(x)
    if not sizes.any():
        return np.ones(len(x))
    floor = np.full(len(x), 1e-3 * np.median(sizes[sizes > 1e-7 * sizes.max()]))
    if not borrowing:
        (rows, columns, entries), largest = program.rows, np.zeros(len(program.offset))
        groups = program.leaders[rows]
        np.maximum.at(largest, groups, abs(entries) * sizes[columns])
        np.maximum.at(largest, program.leaders, abs(program.offset))
        terms = np.bincount(groups, minlength=len(largest)) + np.bincount(
            program.leaders, program.offset != 0, len(largest)
        )
        shared = (terms[groups] > 1) & (largest[groups] > 0)
        np.minimum.at(floor, columns[shared], (largest[groups] / abs(entries))[shared])
    return np.asarray(np.maximum(sizes, floor))


def natural_tilts(program: ConeProgram) -> Array:
    """Tilts from the natural sizes that the linear rows give to the heads of the rotated and power cones."""
    tilt = np.zeros(len(program.offset))
    at = np.concatenate([program.firsts("rotated"), program.firsts("power")])
    if len(at):
        linear = program.of_kind("zero") | program.of_kind("nonnegative")
        rows = program.rows.where(linear[program.rows.rows])
        sizes = natural_sizes(replace(program, rows=rows, offset=program.offset * linear))
        terms = program.rows.magnitudes(sizes, len(tilt)) + abs(program.offset)
        tilt[at] = np.nan_to_num(np.log(terms[at] / terms[at + 1]), posinf=0, neginf=0)
    return tilt.clip(-MAX_LOGARITHM, MAX_LOGARITHM)


def natural_sizes(program: ConeProgram) -> Array:
    """Sizes of the variables at which the terms of each row, and of the objective, are most alike (Curtis and Reid)."""
    height, width = len(program.offset), len(program.cost)
    diagonal = program.hessian.where(program.hessian.rows == program.hessian.columns)
    linear = [
        program.rows._replace(rows=program.leaders[program.rows.rows]),
        Triplets(program.leaders, np.full(height, width), program.offset),
        Triplets(np.full(width, height), np.arange(width), program.cost),
    ]
    terms = joined([*linear, diagonal._replace(rows=np.full(len(diagonal.rows), height))])
    degrees = np.where(np.arange(len(terms.rows)) < sum(len(part.rows) for part in linear), 1, 2)[terms.entries != 0]
    rows, columns, entries = terms.where(terms.entries != 0)
    logs, sizes = np.log(np.abs(entries)), np.zeros(width + 1)
    row_counts, column_counts = np.bincount(rows).clip(1), np.bincount(columns, degrees**2, width + 1).clip(1)
    for _ in range(30):
        misfit = logs + degrees * sizes[columns]
        misfit -= (np.bincount(rows, misfit) / row_counts)[rows]
        sizes -= np.bincount(columns, degrees * misfit, width + 1) / column_counts
        sizes -= sizes[width]
    return np.exp(sizes[:width])
