"""The numbers and the labels in the rows of a sheet."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import OTHER_MARK, is_missing, is_number, label_value, quoted, why_missing
from numeric.tables.columns import Columns
from numeric.tables.decimals import SAY_WHICH, DecimalMark
from numeric.tables.delimited import parse_unquoted
from numeric.tables.header import TableHead
from numeric.tables.sheets import MAX_CELLS, Batch, Sheet, SheetRow
from proofs.language.errors import InputError

Floats = NDArray[np.float64]
Converted = tuple[Floats, list[str], Iterable[int]]
"""For some rows: the features, the text of each label, and the lines."""
SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average", "all")
FEWEST_LINES, FEWEST_CELLS = 50, 60_000
"""In a smaller batch, Arrow does not repay the time of its import and of setting up each column."""


@dataclass(frozen=True)
class Body:
    sheet: Sheet
    head: TableHead
    columns: Columns
    mark: DecimalMark
    classes: tuple[str, str] | None

    def read(self) -> tuple[Floats, list[str], NDArray[np.int64]]:
        """The features, the text of each label, and the lines. A row that `classes` leaves out may hold anything."""
        # These grow in place, where a list of arrays would need twice the memory to be joined.
        points, lines, labels = bytearray(), bytearray(), list[str]()
        for batch in self.sheet.batches(self.head.body[0].line):
            numbers, texts, places = self._at_once(batch) or self._by_row(batch)
            points += numbers.tobytes()
            lines += np.fromiter(places, np.int64).tobytes()
            labels += map(sys.intern, texts)
            if len(points) > 8 * MAX_CELLS:
                raise InputError(f"{self.sheet.name}: the table has more than {MAX_CELLS:,} cells, which is the limit")
        return np.frombuffer(points).reshape(-1, len(self.columns.features)), labels, np.frombuffer(lines, np.int64)

    def exact_points(self) -> list[list[Fraction]]:
        rows = (row for batch in self.sheet.batches(self.head.body[0].line) for row in self._rows(batch))
        fraction = cache(Fraction)
        return [[fraction(text) for text in self._decimals(row)] for row in rows if self._is_wanted(row)]

    def decimal(self, text: str, line: int, column: int) -> str:
        """The cell as `float` and `Fraction` read it."""
        number = self.mark.read(text)
        if number is None or math.isinf(float(number)):
            cause, mend = (
                (f"{quoted(text)} is too large for floating point", None) if number else self._fault(text, line, column)
            )
            raise InputError(f"{self.sheet.name}:{line}: {self.columns.place(column)}: {cause}", mend=mend)
        return number

    def _at_once(self, batch: Batch) -> Converted | None:
        """A shortcut for lines that are all plain rows. It accepts nothing that `_by_row` would read otherwise."""
        columns, width, separator = self.columns, len(self.columns.names), self.sheet.separator
        if not separator or len(batch.lines) < FEWEST_LINES or len(batch.lines) * width < FEWEST_CELLS:
            return None
        if not (parsed := parse_unquoted(batch.unquoted, separator, self.mark.character, width, columns.features)):
            return None
        numbers, others = parsed
        if len(numbers) != len(batch.lines) or any(cell.strip() for k in columns.empty for cell in others[k]):
            return None
        if self._names_rows and any(map(_is_summary, others[0])):
            return None
        labels = [] if columns.label is None else list(map(str.strip, others[columns.label]))
        return numbers, labels, batch.lines

    @cached_property
    def _names_rows(self) -> bool:
        return 0 not in self.columns.features and self.columns.label != 0

    def _by_row(self, batch: Batch) -> Converted:
        rows, features, label = list(self._rows(batch)), self.columns.features, self.columns.label
        numbers = _floats([row.cells[k] for row in rows for k in features], self.mark.character)
        if numbers is None:
            numbers = np.zeros((len(rows), len(features)))
            for place, row in enumerate(rows):
                if self._is_wanted(row):
                    numbers[place] = [float(text) for text in self._decimals(row)]
        return numbers, [] if label is None else [row.cells[label] for row in rows], (row.line for row in rows)

    def _rows(self, batch: Batch) -> Iterator[SheetRow]:
        """Without comments, and without the header where files that were joined repeat it."""
        names, features, empty = list(self.columns.names), self.columns.features, self.columns.empty
        width = len(names)
        while width - 1 in empty:
            width -= 1
        for row in batch.rows:
            if row.is_comment and (len(row.cells) < width or not all(is_number(row.cells[k]) for k in features)):
                continue
            if row.cells[:width] == names[:width] and not all(is_number(names[k]) for k in features):
                continue
            place = f"{self.sheet.name}:{row.line}"
            if len(row.cells) < width or any(row.cells[width:]):
                count = len(row.cells) if len(row.cells) < width else row.extent
                raise InputError(
                    f"{place}: this row, which starts with {quoted(row.cells[0])}, has {count} "
                    f"{'cell' if count == 1 else 'cells'}, but the table has {width} columns"
                )
            if stray := [k for k in empty if row.cell(k)]:
                raise InputError(f"{place}: column {stray[0] + 1} has a cell here, but has none in the first rows")
            if self._names_rows and _is_summary(row.cells[0]):
                raise InputError(f"{place}: the row {quoted(row.cells[0])} sums up the others", mend="Delete it.")
            yield row

    def _is_wanted(self, row: SheetRow) -> bool:
        if not self.classes or self.columns.label is None:
            return True
        return label_value(row.cells[self.columns.label]) in [label_value(each.strip()) for each in self.classes]

    def _decimals(self, row: SheetRow) -> list[str]:
        return [self.decimal(row.cells[k], row.line, k) for k in self.columns.features]

    def _fault(self, text: str, line: int, column: int) -> tuple[str, str]:
        """Why a cell is not read, and how to mend that."""
        if is_number(text):
            shown = f"that of {self.mark.evidence!r}" if self.mark.evidence else repr(self.mark.character)
            cause = f"the {OTHER_MARK[self.mark.character]!r} in {text!r} cannot be the decimal mark, which is {shown}"
            return cause, f"Use one decimal mark. {SAY_WHICH}"
        cause = f"the value is missing{why_missing(text)}" if is_missing(text) else f"{quoted(text)} is not a number"
        if not any(is_number(row.cell(column)) for row in self.head.body):
            if column == self.columns.label:
                return cause, "The problem needs numbers as labels. Name their column with --label."
            return (
                cause,
                f"Leave the column out with --drop {column + 1}, or make it the label with --label {column + 1}.",
            )
        if line == self.head.body[0].line and not any(self.head.names) and not is_missing(text):
            return cause, "Write it as a decimal, or pass --header if this line is the header."
        return cause, "Fill it in, or delete the row." if is_missing(text) else "Write it as a decimal."


def _is_summary(text: str) -> bool:
    return text.strip(" \t:").casefold() in SUMMARIES


def _floats(cells: list[str], mark: str) -> Floats | None:
    """None unless each cell is a finite number, written with this mark and no thousands separator."""
    text = "".join(cells)
    # Python would also read `1_0`, and the digits of other scripts.
    if not text.isascii() or "_" in text or OTHER_MARK[mark] in text:
        return None
    try:
        numbers = np.array(cells if mark == "." else [cell.replace(",", ".") for cell in cells], np.float64)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
