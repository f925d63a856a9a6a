"""A cone program, and what can be read from its numbers alone: natural units, and whether a certificate is sound."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.builder import Cones
from numeric.conic.triplets import Triplets, joined

CERTAINTY = 1e-6
"""A certificate has to be exact for coefficients that each differ from the true ones by at most this share."""


@dataclass(frozen=True)
class ConeProgram:
    """Minimise `x'Hx + cost'x + constant`, where `rows*x + offset` lies in the cones."""

    hessian: Triplets
    cost: Array
    constant: Any
    rows: Triplets
    offset: Array
    cones: tuple[Cones, ...]

    def value(self, x: Array) -> float:
        return float(x @ self.hessian.times(x, len(x)) + self.cost @ x + self.constant)

    def of_kind(self, kind: str) -> Array:
        """For each row, whether its cone is of this kind."""
        kinds = np.array([cones.kind == kind for cones in self.cones], bool)
        return kinds.repeat([sum(cones.sizes) for cones in self.cones])

    @cached_property
    def leaders(self) -> Array:
        """For each row, the first of the rows that have to be scaled together with it."""
        leaders = np.arange(len(self.offset))
        for cones in self.cones:
            if cones.kind not in ("zero", "nonnegative"):
                firsts = cones.first + np.cumsum([0, *cones.sizes[:-1]])
                leaders[cones.first : cones.first + sum(cones.sizes)] = firsts.repeat(cones.sizes)
        return leaders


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


def infeasibility_margin(program: ConeProgram, z: Array) -> float:
    """The rows, weighted by z, should add up to a negative constant. This is its size, as a share of its terms."""
    width = len(program.cost)
    z = _without_noise(program.rows.transposed(), z, np.ones(width, bool), np.ones(width, bool))
    return _share_below_zero(program.offset * z)


def descent_margin(program: ConeProgram, ray: Array) -> float:
    """The objective should fall linearly along a ray that no linear row blocks. This is the slope, as such a share."""
    height, width = len(program.offset), len(program.cost)
    checks = joined([program.rows, program.hessian._replace(rows=program.hessian.rows + height)])
    zero = np.concatenate([program.of_kind("zero"), np.ones(width, bool)])
    ray = _without_noise(
        checks, ray, zero | np.concatenate([program.of_kind("nonnegative"), np.zeros(width, bool)]), zero
    )
    return _share_below_zero(program.cost * ray)


def _share_below_zero(terms: Array) -> float:
    return float(-terms.sum() / np.abs(terms).sum()) if terms.any() else 0.0


def _without_noise(checks: Triplets, vector: Array, not_negative: Array, not_positive: Array) -> Array:
    """Clear the entries of the vector that take part in a failing check, until none fails.

    A check passes if its terms cancel, however small they are, so the outcome does not depend on any units.
    """
    vector, count = vector.copy(), len(not_negative)
    while True:
        terms = checks.entries * vector[checks.columns]
        totals, allowed = (
            np.bincount(checks.rows, terms, count),
            CERTAINTY * np.bincount(checks.rows, abs(terms), count),
        )
        failing = (not_negative & (totals < -allowed)) | (not_positive & (totals > allowed))
        if not failing.any():
            return vector
        vector[checks.columns[failing[checks.rows] & (terms * totals[checks.rows] > 0)]] = 0
