"""A cone program, and what can be read from its numbers alone: whether a solution is to be believed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.builder import Cones
from numeric.conic.triangles import order_of, places
from numeric.conic.triplets import Triplets

CERTAINTY = 1e-6
"""The KKT conditions have to be exact for coefficients that each differ from the true ones by at most this share."""

NOISES = (1e-10, 1e-7)
"""Entries below these shares of the largest may be a solver's way to write 0."""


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

    def slacks(self, x: Array) -> Array:
        return self.rows.times(x, len(self.offset)) + self.offset

    def firsts(self, kind: str) -> Array:
        """The first row of each curved cone of this kind."""
        return self._firsts.get(kind, np.zeros(0, int))

    @cached_property
    def _firsts(self) -> dict[str, Array]:
        found: dict[str, list[Array]] = {}
        for cones in self.cones:
            if cones.kind not in ("zero", "nonnegative"):
                found.setdefault(cones.kind, []).append(cones.first + np.cumsum([0, *cones.sizes[:-1]]))
        return {kind: np.concatenate(parts) for kind, parts in found.items()}

    @cached_property
    def matrices(self) -> list[Array]:
        """For each semidefinite cone, the symmetric matrix of its rows."""
        sizes = [size for cones in self.cones if cones.kind == "semidefinite" for size in cones.sizes]
        if not sizes:
            return []
        return [first + places(order_of(size)) for first, size in zip(self.firsts("semidefinite"), sizes, strict=True)]

    @cached_property
    def off_diagonal(self) -> Array:
        """The rows that are off the diagonal of a semidefinite cone."""
        return np.concatenate([np.zeros(0, int), *(rows[np.triu_indices(len(rows), 1)] for rows in self.matrices)])

    @property
    def weight(self) -> int:
        """Its coefficients, and the steps of factoring its matrices: a measure of the work of an exact certificate."""
        return len(self.rows.entries) + len(self.hessian.entries) + sum(len(rows) ** 3 for rows in self.matrices)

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


def is_stationary(program: ConeProgram, x: Array, z: Array) -> bool:
    """Whether the terms of each entry of the Lagrangian's gradient cancel, once multipliers that are noise are cleared.

    So the answer does not depend on any units, and a slope of 1e-9 that nothing balances is seen. A variable in which
    the objective curves needs no balance.
    """
    width, (rows, columns, entries) = len(x), program.rows
    flat = np.ones(width, bool)
    flat[program.hessian.rows] = False
    while True:
        terms, sizes = entries * z[rows], abs(entries) * _reach(program, z)[rows]
        misses = abs(program.cost - np.bincount(columns, terms, width))
        failing = flat & ~(misses <= CERTAINTY * (abs(program.cost) + np.bincount(columns, sizes, width)))
        if not failing.any():
            return True
        largest = np.zeros(len(z))
        np.maximum.at(largest, program.leaders, abs(z))
        noise = (largest[program.leaders] < NOISES[-1] * largest.max(initial=0)) | (abs(z) < 1e-9)
        blamed = rows[failing[columns] & (terms != 0) & noise[rows]]
        if not len(blamed):
            return False
        z = np.where(np.isin(program.leaders, program.leaders[blamed]), 0, z)


def is_balanced(program: ConeProgram, x: Array, z: Array, own: int) -> bool:
    """Whether the multipliers make the whole gradient nearly vanish.

    A right value does not show that: it says nothing of the slope in a variable that is 0. The columns past the
    problem's `own` are Newton's steps, and what holds those back is no part of the balance.
    """
    width, transposed, z = len(x), program.rows.transposed(), z.copy()
    z[program.rows.rows[program.rows.columns >= own]] = 0
    misses = abs(2 * program.hessian.times(x, width) + program.cost - transposed.times(z, width))
    sizes = 2 * program.hessian.magnitudes(x, width) + abs(program.cost) + transposed.magnitudes(z, width)
    return bool((misses <= 1e-4 * sizes + 1e-6 * sizes.max(initial=0) + 1e-8)[:own].all())


def _reach(program: ConeProgram, z: Array) -> Array:
    """The size that each multiplier could have within its cone: `sqrt(Z[i,i]*Z[j,j])` for `Z[i,j]`."""
    reach = abs(z)
    for rows in program.matrices:
        roots = np.sqrt(reach[rows.diagonal()])
        reach[rows] = np.maximum(reach[rows], np.outer(roots, roots))
    for kind, heads in (("second-order", 1), ("rotated", 2), ("power", 2)):
        if len(program.firsts(kind)):
            body = np.flatnonzero(program.of_kind(kind) & (np.arange(len(z)) >= program.leaders + heads))
            firsts = program.leaders[body]
            reach[body] = np.maximum(reach[body], np.minimum(reach[firsts], reach[firsts + heads - 1]))
    return np.asarray(reach)


def may_run_off(program: ConeProgram, x: Array, z: Array) -> bool:
    """Whether a solution bears a mark of a point or multipliers that go to infinity, which takes a curved cone.

    The marks are a row that is all but 0 beside the others of its cone, and terms far larger than the objective's.
    """
    if all(cones.kind in ("zero", "nonnegative") for cones in program.cones):
        return False
    curved = ~(program.of_kind("zero") | program.of_kind("nonnegative"))
    s, at = abs(program.slacks(x)), program.firsts("exponential")
    heads = np.concatenate([program.firsts("rotated"), program.firsts("power"), at + 1])
    greater, lesser = np.maximum(s[heads], s[heads + 1]), np.minimum(s[heads], s[heads + 1])
    if any(_is_lopsided(part[rows]) for rows in program.matrices for part in (s, abs(z))):
        return True
    objective = abs(program.cost) @ abs(x) + abs(x @ program.hessian.times(x, len(x)))
    return bool((lesser < 1e-6 * greater).any() or s[curved] @ abs(z[curved]) > 1e3 * objective + 1e-7)


def _is_lopsided(matrix: Array) -> bool:
    """Whether a diagonal entry is all but 0 beside another, and still needed to balance the entry between them."""
    diagonal = matrix.diagonal()
    return bool(((diagonal[:, None] < 1e-6 * diagonal) & (matrix**2 > 0.01 * np.outer(diagonal, diagonal))).any())
