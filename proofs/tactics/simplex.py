"""The simplex method, for one question: does a cone of weights hold a ray along which a gain grows?

It runs in floating point to find which columns matter, and again in fractions on those alone.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from operator import truediv
from typing import Any

from proofs.tactics.budget import spend

MAX_PIVOTS = 600
SMALL = 8

Row = dict[int, Any]


class Column:
    """If it is `free`, its weight may be negative. Such a column gains nothing."""

    def __init__(self, entries: Iterable[tuple[Hashable, Fraction]], free: bool, gains: bool) -> None:
        self.entries = {row: x.numerator if x.denominator == 1 else x for row, x in entries}
        self.free, self.gains, self.rows = free, gains, set(self.entries)
        self.raises = self.rows if free else {row for row, x in self.entries.items() if x.numerator > 0}
        self.lowers = self.rows if free else self.rows - self.raises


def find_ray(columns: Sequence[Column], exactly: bool = False) -> dict[int, Fraction | int] | None:
    """Weights that make the columns add up to 0, with a positive weight on some column that gains."""
    useful = _cancellable(dict(enumerate(columns)))
    if len(useful) > SMALL and not exactly:
        useful = {k: columns[k] for k in sorted(_ray(useful, float, truediv, 1e-9) or ())}
    return _ray(useful, lambda x: x, _quotient, 0) if useful else None


def _quotient(above: Fraction | int, below: Fraction | int) -> Fraction | int:
    """A whole number stays an `int`, whose arithmetic is much quicker."""
    whole, rest = divmod(above, below)
    return Fraction(above, below) if rest else whole


def _cancellable(columns: dict[int, Column]) -> dict[int, Column]:
    """Leave out each column with an entry that no other column can cancel."""
    while True:
        raised, lowered, shared, seen = set[Hashable](), set[Hashable](), set[Hashable](), set[Hashable]()
        for column in columns.values():
            raised |= column.raises
            lowered |= column.lowers
            shared |= seen & column.rows
            seen |= column.rows
        cancellable = raised & lowered & shared
        kept = {k: column for k, column in columns.items() if column.rows <= cancellable}
        if len(kept) == len(columns):
            return kept
        columns = kept


def _ray(
    columns: Mapping[int, Column], number: Callable[[Any], Any], divide: Callable[[Any, Any], Any], tolerance: float
) -> Row | None:
    table: dict[Hashable, Row] = {}
    for k, column in columns.items():
        for name, entry in column.entries.items():
            table.setdefault(name, {})[k] = number(entry)
    gain: Row = {k: number(1) for k, column in columns.items() if column.gains}
    waiting, solved = list(table.values()), []
    basis: dict[int, Row] = {}

    def pivot(row: Row, k: int) -> None:
        scale = row[k]
        for j in row if scale != 1 else ():
            row[j] = divide(row[j], scale)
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
            k = max(row, key=lambda j: (100 * abs(row[j]) >= 1, -len(columns[j].entries)))
            pivot(row, k)
            basis[k] = row

    # The rays do not depend on the right-hand side, so an uneven positive one keeps the method from cycling.
    for position, row in enumerate(basis.values()):
        row[-1] = number(100 + position * 37 % 101)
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
        row = basis.pop(min(blocking, key=lambda k: divide(basis[k].get(-1, 0), basis[k][entering])))
        pivot(row, entering)
        basis[entering] = row
    return None
