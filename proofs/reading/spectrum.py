"""The eigenvalues of a symmetric matrix: exact where they are rational, and otherwise as rigorous balls."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any

from proofs.reading.arithmetic import PRECISION, Ball, Real, UnknownError

ROUNDING = 1e-9
"""By how much, relative to its largest entry, a matrix of floats may miss symmetry or a zero eigenvalue."""

MAX_EXACT_ORDER = 60


def eigenvalues(matrix: list[list[Any]]) -> list[Real] | None:
    """From the least to the greatest, or `None` if the matrix is not symmetric."""
    kinds = set(map(type, chain.from_iterable(matrix)))
    if any(issubclass(kind, float) for kind in kinds):
        return _rounded(matrix)
    if Ball in kinds or len(matrix) > MAX_EXACT_ORDER:
        raise UnknownError("the matrix is too large, or its entries are not rational")
    rows = tuple(map(tuple, matrix))
    return list(_exact(rows)) if tuple(zip(*rows, strict=True)) == rows else None


def _rounded(matrix: list[list[Any]]) -> list[Real] | None:
    import numpy as np

    array = np.array(matrix, float)
    if not math.isfinite(slack := ROUNDING * float(abs(array).max())):
        raise UnknownError("a number is too large")
    if (array - array.T).max() > slack:
        return None
    return [0.0 if -slack <= value < 0 else value for value in np.linalg.eigvalsh(array).tolist()]


@lru_cache(maxsize=1024)
def _exact(matrix: tuple[tuple[Any, ...], ...]) -> list[Real]:
    """Kept for a while, since a search draws the same small matrices again and again."""
    from flint import ctx, fmpq, fmpq_mat

    exact = fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in matrix])
    roots: list[Any] = []
    for factor, times in exact.charpoly().factor()[1]:
        if factor.degree() == 1:
            root = -factor[0] / factor[1]
            roots += [Fraction(int(root.p), int(root.q))] * times
        else:
            with ctx.workprec(PRECISION):
                roots += [Ball(root.real) for root, _ in factor.complex_roots()] * times
    return sorted(roots, key=float)
