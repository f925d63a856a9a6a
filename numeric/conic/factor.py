"""Write a symmetric matrix as `F'F`, or find that it is not positive semidefinite."""

from __future__ import annotations

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.triplets import Triplets, joined
from proofs.language.errors import InputError

MAX_BLOCK = 4000
"""The most variables that a quadratic may tie together, unless it is written as a sum of squares."""

SMALL_BLOCK = 60

ROUNDING = 1e-10
"""An eigenvalue of the balanced matrix that is this close to 0 counts as 0."""


def square_root_rows(matrix: Triplets, width: int) -> Triplets | None:
    """The rows of F, or None. Indices with different quotients by `width` are in different blocks, and stay so."""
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
