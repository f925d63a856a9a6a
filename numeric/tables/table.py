"""A table of points and labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from proofs.language.errors import InputError

Target = Literal["classes", "real", "none"]


@dataclass(frozen=True, eq=False)
class DataTable:
    points: NDArray[np.float64]
    labels: NDArray[np.float64]
    """-1 and +1, or real targets. Empty where every column is a feature."""
    features: tuple[str, ...]
    lines: NDArray[np.int64]
    """The line of its file on which each row starts."""
    exact_points: Callable[[], list[list[Fraction]]] = field(repr=False)
    """The decimals as they were written, worked out on request."""
    exact_labels: Callable[[], list[Fraction]] = field(repr=False)
    label: str | None = None
    positive: str | None = None
    negative: str | None = None
    notes: tuple[str, ...] = ()
    """What the user should know about how the file was read."""


def table_from_arrays(points: Any, labels: Any) -> DataTable:
    """A table of data in memory. The exact value of a float is the shortest decimal that prints it."""
    try:
        rows, targets = np.asarray(points, dtype=np.float64), np.asarray(labels, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the points and labels must be rectangular arrays of numbers: {error}") from error
    if rows.ndim != 2 or rows.size == 0 or targets.shape != rows.shape[:1]:
        raise InputError(f"expected n by d points and n labels, but their shapes are {rows.shape} and {targets.shape}")
    if not np.isfinite([rows.min(), rows.max(), targets.min(), targets.max()]).all():
        row = int(np.argmin(np.isfinite(rows).all(axis=1) & np.isfinite(targets)))
        raise InputError(f"row {row + 1} holds a value that is not a finite number")
    return DataTable(
        rows,
        targets,
        tuple(f"column {k + 1}" for k in range(rows.shape[1])),
        np.arange(1, len(rows) + 1),
        lambda: [[_fraction(entry) for entry in row] for row in np.asarray(points, dtype=object)],
        lambda: [_fraction(entry) for entry in np.asarray(labels, dtype=object)],
    )


def _fraction(entry: Any) -> Fraction:
    return Fraction(entry) if isinstance(entry, Fraction | int) else Fraction(repr(float(entry)))
