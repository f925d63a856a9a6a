"""Sparse matrices as lists of (row, column, entry), which cost next to nothing to build when they are small."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from numeric.arrays.scalars import Array

DENSE_WORK = 200_000
"""A product with fewer multiplications than this is quicker on dense arrays than through SciPy."""


class Triplets(NamedTuple):
    """Entries at the same place add up."""

    rows: Array
    columns: Array
    entries: Array

    def where(self, kept: Array) -> Triplets:
        return Triplets(self.rows[kept], self.columns[kept], self.entries[kept])

    def transposed(self) -> Triplets:
        return Triplets(self.columns, self.rows, self.entries)

    def times(self, vector: Array, length: int) -> Array:
        terms = self.entries * vector[self.columns]
        if terms.dtype != object:
            return np.bincount(self.rows, terms, length).astype(float, copy=False)
        totals = np.zeros(length, object)
        np.add.at(totals, self.rows, terms)
        return totals

    def magnitudes(self, vector: Array, length: int) -> Array:
        """What `times` would give if no terms cancelled."""
        return self._replace(entries=abs(self.entries)).times(abs(vector), length)

    def dense(self, shape: tuple[int, int]) -> Array:
        matrix = np.zeros(shape, self.entries.dtype)
        np.add.at(matrix, (self.rows, self.columns), self.entries)
        return matrix


def spread(shape: tuple[int, ...], rows: Any, columns: Any, entries: Any, dtype: type) -> Triplets:
    """One triplet for each place in a grid, from three arrays that broadcast to it."""
    places = np.empty((2, *shape), int)
    numbers: Array = np.empty(shape, dtype)
    places[0], places[1], numbers[...] = rows, columns, entries
    flat = places.reshape(2, -1)
    return Triplets(flat[0], flat[1], numbers.ravel())


def joined(pieces: Sequence[Triplets]) -> Triplets:
    if not pieces:
        return Triplets(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    return pieces[0] if len(pieces) == 1 else Triplets(*map(np.concatenate, zip(*pieces, strict=True)))


def merged(matrix: Triplets) -> Triplets:
    """Sorted by column and then by row, with one entry at each place and none that is zero."""
    if not len(matrix.rows):
        return matrix
    places = matrix.columns * (int(matrix.rows.max()) + 1) + matrix.rows
    order = places.argsort(kind="stable")
    places = places[order]
    repeats = places[1:] == places[:-1]
    matrix = matrix.where(order)
    if repeats.any():
        firsts = np.flatnonzero(np.concatenate(([True], ~repeats)))
        matrix = Triplets(matrix.rows[firsts], matrix.columns[firsts], np.add.reduceat(matrix.entries, firsts))
    return matrix if matrix.entries.all() else matrix.where(matrix.entries != 0)


def sandwich(left: Triplets, middle: Triplets, right: Triplets, shape: tuple[int, int]) -> Triplets:
    """The product `left' middle right`, where `middle` has the given shape. Columns may be numbered with gaps."""
    if all(np.array_equal(side.rows, np.arange(count)) for side, count in zip((left, right), shape, strict=True)):
        entries = left.entries[middle.rows] * middle.entries * right.entries[middle.columns]
        return Triplets(left.columns[middle.rows], right.columns[middle.columns], entries)
    (left_names, left_columns), (right_names, right_columns) = (
        np.unique(side.columns, return_inverse=True) for side in (left, right)
    )
    factors = (
        (Triplets(left_columns, left.rows, left.entries), (len(left_names), shape[0])),
        (middle, shape),
        (Triplets(right.rows, right_columns, right.entries), (shape[1], len(right_names))),
    )
    if middle.entries.dtype == object or len(left_names) * shape[1] * (shape[0] + len(right_names)) < DENSE_WORK:
        first, second, third = (factor.dense(size) for factor, size in factors)
        matrix = first @ second @ third
        rows, columns = matrix.nonzero()
        return Triplets(left_names[rows], right_names[columns], matrix[rows, columns])
    from scipy.sparse import csr_array

    a, b, c = (csr_array((factor.entries, (factor.rows, factor.columns)), shape=size) for factor, size in factors)
    found = (a @ b @ c).tocoo()
    return Triplets(left_names[found.row], right_names[found.col], found.data)
