"""Leaving out the columns that are 0 in every row, which in a sparse file are most of them.

Their coefficients are 0 in a support vector machine and in the perceptron, and they change no inner product.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from numeric.tables.table import DataTable

Widen = Callable[[Sequence[Any]], tuple[Any, ...]]


def without_zero_columns(table: DataTable) -> tuple[DataTable, Widen] | None:
    """The narrower table, and a function that puts the zeros back among its coefficients. None if few are zero."""
    width, filled = table.points.shape[1], table.points.any(axis=0)
    used = np.flatnonzero(filled).tolist()
    if not 0 < 2 * len(used) <= width:
        return None

    def widen(entries: Sequence[Any]) -> tuple[Any, ...]:
        full = [type(entries[0])(0)] * width
        for column, entry in zip(used, entries, strict=True):
            full[column] = entry
        return tuple(full)

    narrow = replace(
        table,
        points=table.points[:, used],
        features=tuple(table.features[k] for k in used),
        exact_points=cache(lambda: [[row[k] for k in used] for row in table.exact_points()]),
    )
    return narrow, widen
