"""The simplex method, for one question: does a cone of weights hold a ray along which a gain grows?

It runs in floating point to find which columns matter, and again in fractions on those alone.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from proofs.tactics.budget import spend

MAX_PIVOTS = 600
SMALL = 8

Row = dict[int, Any]


@dataclass(frozen=True)
class Column:
    entries: Mapping[Hashable, Fraction]
    free: bool
    """Its weight may be negative. Such a column gains nothing."""
    gains: bool


def find_ray(columns: Sequence[Column], exactly: bool = False) -> dict[int, Fraction] | None:
    """Weights that make the columns add up to 0, with a positive weight on some column that gains."""
    useful = _cancellable(columns)
    if len(useful) > SMALL and not exactly:
        rough = _ray({k: columns[k] for k in useful}, float, 1e-9)
        useful = sorted(rough or ())
    return _ray({k: columns[k] for k in useful}, Fraction, 0) if useful else None


def _cancellable(columns: Sequence[Column]) -> list[int]:
    """Leave out each column with an entry that no other column can cancel."""
    signs = [
        [
            (row, up)
            for row, x in column.entries.items()
            for up in ((True, False) if column.free else (x.numerator > 0,))
        ]
        for column in columns
    ]
    alive = list(range(len(columns)))
    while True:
        offered: dict[tuple[Hashable, bool], int] = {}
        for k in alive:
            for entry in signs[k]:
                offered[entry] = offered.get(entry, 0) + 1
        kept = [
            k
            for k in alive
            if all(
                offered[row, up] + offered[row, not up] > 2 if columns[k].free else (row, not up) in offered
                for row, up in signs[k]
            )
        ]
        if len(kept) == len(alive):
            return kept
        alive = kept


def _ray(columns: Mapping[int, Column], number: Any, tolerance: float) -> Row | None:
    table: dict[Hashable, Row] = {}
    for k, column in columns.items():
        for name, entry in column.entries.items():
            table.setdefault(name, {})[k] = number(entry)
    gain: Row = {k: number(1) for k, column in columns.items() if column.gains}
    waiting, solved = list(table.values()), []
    basis: dict[int, Row] = {}

    def pivot(row: Row, k: int) -> None:
        scale = row[k]
        for j in row:
            row[j] /= scale
        touched = [other for other in (*waiting, *basis.values(), gain) if other is not row and k in other]
        spend(len(touched) * len(row) // 400)
        for other in touched:
            factor = other[k]
            for j, entry in row.items():
                value = other.get(j, 0) - factor * entry
                if abs(value) > tolerance:
                    other[j] = value
                else:
                    other.pop(j, None)

    for k in (k for k, column in columns.items() if column.free):
        if holders := [position for position, row in enumerate(waiting) if k in row]:
            row = waiting.pop(min(holders, key=lambda position: len(waiting[position])))
            pivot(row, k)
            solved.append((k, row))
    waiting.sort(key=len, reverse=True)
    while waiting:
        if row := waiting.pop():
            k = max(row, key=lambda j: (abs(row[j]) >= 0.01, -len(columns[j].entries)))
            pivot(row, k)
            basis[k] = row

    # The rays do not depend on the right-hand side, so an uneven positive one keeps the method from cycling.
    for position, row in enumerate(basis.values()):
        row[-1] = number(100 + position * 37 % 101) / 100
    for _ in range(MAX_PIVOTS):
        entering = max((k for k in gain if k >= 0 and gain[k] > tolerance), key=gain.__getitem__, default=None)
        if entering is None:
            return None
        blocking = [k for k, row in basis.items() if row.get(entering, 0) > tolerance]
        if not blocking:
            weights = {entering: number(1)} | {k: -row[entering] for k, row in basis.items() if entering in row}
            for k, row in reversed(solved):
                if abs(weight := -sum(row[j] * w for j, w in weights.items() if j in row)) > tolerance:
                    weights[k] = weight
            return weights
        row = basis.pop(min(blocking, key=lambda k: basis[k].get(-1, 0) / basis[k][entering]))
        pivot(row, entering)
        basis[entering] = row
    return None
