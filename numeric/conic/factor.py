"""Write a symmetric matrix as `F'F`, or find that it is not positive semidefinite."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.triplets import Triplets, joined, merged
from proofs.language.errors import InputError
from proofs.reading.arithmetic import Ball, Real, UnknownError, sqrt

MAX_BLOCK = 4000
"""The most variables that a quadratic may tie together, unless it is written as a sum of squares."""

SMALL_BLOCK = 60

MAX_EXACT_BLOCK = 80

ROUNDING = 1e-10
"""An eigenvalue of the balanced matrix that is this close to 0 counts as 0."""


def square_root_rows(matrix: Triplets, width: int) -> Triplets | None:
    """The rows of F, or None. Indices with different quotients by `width` are in different blocks, and stay so."""
    if matrix.entries.dtype == object:
        return _exact_root(merged(matrix), width)
    names, places = np.unique(matrix.rows, return_inverse=True)
    local = Triplets(places, np.searchsorted(names, matrix.columns), matrix.entries.astype(float))
    scales = np.sqrt(np.bincount(local.rows, np.abs(local.entries), len(names)))
    scales[scales == 0] = 1
    balanced = local._replace(entries=local.entries / (scales[local.rows] * scales[local.columns]))
    labels = _blocks(balanced, names // width)
    sizes = np.bincount(labels)[labels]
    pieces, count = [], 0
    for size in set(sizes.tolist()):
        chosen = np.flatnonzero(sizes == size)
        members = chosen[labels[chosen].argsort(kind="stable")].reshape(-1, size)
        eigenvalues, vectors = np.linalg.eigh(_stacked(balanced.where(sizes[balanced.rows] == size), members))
        if eigenvalues.min() < -ROUNDING:
            return None
        block, which = np.nonzero(eigenvalues > 1e-15 * size)
        rows = np.sqrt(eigenvalues[block, which, None]) * vectors[block, :, which] * scales[members[block]]
        pieces.append(
            Triplets(np.repeat(count + np.arange(len(block)), size), names[members[block]].ravel(), rows.ravel())
        )
        count += len(block)
    return joined(pieces)


def _exact_root(matrix: Triplets, width: int) -> Triplets | None:
    from proofs.reading.linear import completed_squares

    names, places = np.unique(matrix.rows, return_inverse=True)
    local = Triplets(places, np.searchsorted(names, matrix.columns), matrix.entries)
    labels = _blocks(local, names // width)
    weights: list[Real] = []
    pieces = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        if len(members) > MAX_EXACT_BLOCK:
            raise UnknownError("a quadratic is too large to factor exactly")
        rows, columns, entries = local.where(labels[local.rows] == label)
        block = Triplets(members.searchsorted(rows), members.searchsorted(columns), entries)
        if (squares := completed_squares(block.dense((len(members), len(members))).tolist())) is None:
            return None
        for weight, row in squares:
            pieces.append(Triplets(np.full(len(row), len(weights)), names[members], np.array(row, object)))
            weights.append(weight)
    return unweighted(joined(pieces), weights)[0]


def unweighted(rows: Triplets, weights: Sequence[Real]) -> tuple[Triplets, Array]:
    """Rows whose squares add up to the weighted squares of the given ones, and for each the row that it came from.

    Rationals stay rational: `5*x^2` becomes `(2*x)^2 + x^2`.
    """
    roots = [_roots(weight) for weight in weights]
    counts = np.array(list(map(len, roots)), int)
    factors, firsts = np.array([root for each in roots for root in each], object), counts.cumsum() - counts
    pieces = []
    for copy in range(counts.max(initial=0)):
        part = rows.where(counts[rows.rows] > copy)
        places = firsts[part.rows] + copy
        pieces.append(Triplets(places, part.columns, part.entries * factors[places]))
    return joined(pieces), np.arange(len(roots)).repeat(counts)


def _roots(weight: Real) -> list[Real]:
    """Numbers whose squares add up to the weight. Each step halves the number of digits that are left."""
    if isinstance(weight, Ball):
        return [sqrt(weight)]
    above, below = weight.as_integer_ratio()
    roots: list[Real] = []
    rest = above * below
    while rest:
        roots.append(Fraction(root := math.isqrt(rest), below))
        rest -= root * root
    return roots


def _blocks(matrix: Triplets, groups: Array) -> Array:
    """A label for each index, such that no entry joins two labels."""
    if np.bincount(groups).max(initial=0) <= SMALL_BLOCK:
        return groups
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    graph = csr_array((matrix.entries != 0, (matrix.rows, matrix.columns)), shape=(len(groups), len(groups)))
    graph.eliminate_zeros()
    return connected_components(graph, directed=False)[1]


def _stacked(matrix: Triplets, members: Array) -> Array:
    """The dense blocks whose indices are the rows of `members`."""
    count, size = members.shape
    if size > MAX_BLOCK:
        raise InputError(
            f"a quadratic ties {size:,} variables together, and the limit is {MAX_BLOCK:,}",
            mend="A sum of squares, such as norm(A*x)^2, has no such limit.",
        )
    place = np.zeros(members.max() + 1, int)
    place[members.ravel()] = np.arange(members.size)
    matrix = matrix.where(matrix.entries != 0)
    flat = place[matrix.rows] * size + place[matrix.columns] % size
    return np.bincount(flat, matrix.entries, count * size * size).reshape(count, size, size)
