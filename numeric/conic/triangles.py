"""A symmetric matrix as the rows of a semidefinite cone: its upper triangle, column by column, as Clarabel has it."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from numeric.arrays.scalars import Array

MAX_ORDER = 150
"""The solver factors a dense block with a row for each entry of the triangle: 11,325 of them at this order."""


def order_of(entries: int) -> int:
    return math.isqrt(2 * entries)


@cache
def places(order: int) -> Array:
    """For each entry of the matrix, its place in the triangle: `[[0, 1], [1, 2]]` for order 2."""
    i, j = np.indices((order, order))
    column = np.maximum(i, j)
    return np.asarray(column * (column + 1) // 2 + np.minimum(i, j))


@cache
def indices(order: int) -> tuple[Array, Array]:
    """For each place in the triangle, its row and its column."""
    columns, rows = np.tril_indices(order)
    return rows, columns
