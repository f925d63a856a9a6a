"""From a file to a table."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import GROUPED, THOUSANDS, is_missing, is_number, plain, quoted
from numeric.tables.labels import two_classes
from numeric.tables.layout import Layout, find_layout
from numeric.tables.options import TableOptions
from numeric.tables.sheets import WORKBOOKS, Row, Sheet, read_sheet
from numeric.tables.table import DataTable
from proofs.language.errors import InputError

Target = Literal["classes", "real", "none"]
BULK_BYTES = 1_000_000
HEAD_LINES = 200


def read_table(
    path: str | PathLike[str], options: TableOptions | None = None, *, target: Target = "classes"
) -> DataTable:
    """Read points and their labels. The label is one of two `classes`, a `real` number, or there is `none`."""
    file, options = Path(path), options or TableOptions()
    if target != "classes" and (options.positive is not None or options.classes):
        raise InputError("--positive and --classes apply only where the labels are two classes")
    if file.suffix.lower() not in WORKBOOKS and file.is_file() and file.stat().st_size > BULK_BYTES:
        head = read_sheet(file, options.encoding, HEAD_LINES)
        if head.separator and (table := _read_in_bulk(file, head, options, target)):
            return table
    return _read_by_cell(read_sheet(file, options.encoding), options, target)


@dataclass(frozen=True)
class _Labels:
    """The labels of the rows that are kept."""

    kept: NDArray[np.bool_]
    values: NDArray[np.float64]
    positive: str | None = None
    negative: str | None = None
    notes: tuple[str, ...] = ()


def _read_by_cell(sheet: Sheet, options: TableOptions, target: Target) -> DataTable:
    layout = find_layout(sheet, options, target != "none")
    rows = sheet.rows[layout.start :]
    lines = np.array([row.line for row in rows])
    texts = [] if layout.label is None else [row.cells[layout.label] for row in rows]
    labels = _labels(sheet, layout, texts, lines, options, target)
    rows = [row for row, kept in zip(rows, labels.kept, strict=True) if kept]
    cells = [[row.cells[k] for k in layout.features] for row in rows]
    values = _numbers(sheet, layout, rows, layout.features, set(chain.from_iterable(cells)))
    points = np.array([[values[text] for text in row] for row in cells])

    @cache
    def exact_points() -> list[list[Fraction]]:
        exact = {text: Fraction(plain(text)) for text in values}
        return [[exact[text] for text in row] for row in cells]

    return _table(sheet, layout, points, lines, labels, exact_points, texts if target == "real" else None)


def _read_in_bulk(path: Path, head: Sheet, options: TableOptions, target: Target) -> DataTable | None:
    from numeric.tables.bulk import read_body

    layout = find_layout(head, options, target != "none")
    rows = head.rows[layout.start :]
    commas = [row.cells[k] for row in rows for k in layout.features if "," in row.cells[k]]
    if commas and all(map(THOUSANDS.fullmatch, commas)):
        return None
    if (body := read_body(path, head, layout, options.encoding, bool(commas))) is None:
        return None
    points, texts = body
    lines = np.arange(len(points)) + rows[0].line
    labels = _labels(head, layout, texts, lines, options, target)

    @cache
    def exact_points() -> list[list[Fraction]]:
        return _read_by_cell(read_sheet(path, options.encoding), options, target).exact_points()

    points = points if labels.kept.all() else points[labels.kept]
    return _table(head, layout, points, lines, labels, exact_points, texts if target == "real" else None)


def _table(
    sheet: Sheet,
    layout: Layout,
    points: NDArray[np.float64],
    lines: NDArray[np.int64],
    labels: _Labels,
    exact_points: Callable[[], list[list[Fraction]]],
    targets: list[str] | None,
) -> DataTable:
    def exact_labels() -> list[Fraction]:
        return [Fraction(plain(text)) for text in targets] if targets else [Fraction(y) for y in labels.values.tolist()]

    return DataTable(
        points,
        labels.values,
        tuple(map(layout.name, layout.features)),
        lines[labels.kept],
        exact_points,
        exact_labels,
        None if layout.label is None else layout.name(layout.label),
        labels.positive,
        labels.negative,
        (*sheet.notes, *layout.notes, *labels.notes),
    )


def _labels(
    sheet: Sheet, layout: Layout, texts: list[str], lines: NDArray[np.int64], options: TableOptions, target: Target
) -> _Labels:
    everything = np.ones(len(lines), dtype=bool)
    if layout.label is None:
        return _Labels(everything, np.empty(0))
    column = layout.place(layout.label)
    if target == "real":
        rows = [Row(line, [""] * layout.label + [text]) for line, text in zip(lines.tolist(), texts, strict=True)]
        values = _numbers(sheet, layout, rows, (layout.label,), set(texts))
        return _Labels(everything, np.array([values[text] for text in texts]))
    classes = two_classes(texts, options, f"{sheet.name}: {column}", lambda row: f"{sheet.name}:{lines[row]}: {column}")
    kept = classes.signs != 0
    return _Labels(kept, classes.signs[kept], classes.positive, classes.negative, classes.notes)


def _numbers(
    sheet: Sheet, layout: Layout, rows: list[Row], columns: tuple[int, ...], texts: set[str]
) -> dict[str, float]:
    """The value of each of the distinct `texts` in these rows and columns."""

    def first(wanted: set[str]) -> tuple[str, int, str]:
        row, k = next((row, k) for row in rows for k in columns if row.cells[k] in wanted)
        return f"{sheet.name}:{row.line}: {layout.place(k)}", k, row.cells[k]

    values = {text: float(plain(text)) for text in texts if is_number(text)}
    if bad := texts - values.keys():
        place, k, text = first(bad)
        if is_missing(text):
            cause, mend = "the value is missing" + (f" ({text!r})" if text else ""), "Fill it in, or delete the row."
        else:
            cause = f"{quoted(text)} is not a number"
            mend = "Write it without thousands separators." if GROUPED.fullmatch(text) else "Write it as a decimal."
        if not any(row.cells[k] in values for row in rows) and k != layout.label:
            mend = f"Leave the column out with --drop {k + 1}, or make it the label with --label {k + 1}."
        raise InputError(f"{place}: {cause}", mend=mend)
    if huge := {text for text, value in values.items() if math.isinf(value)}:
        place, _, text = first(huge)
        raise InputError(f"{place}: {quoted(text)} is too large for floating point")
    if commas := {text for text in values if "," in text}:
        if points := {text for text in values if "." in text}:
            (place, _, text), other = first(commas), first(points)[2]
            raise InputError(
                f"{place}: {text!r} has a comma, but other numbers, such as {other!r}, have a point",
                mend="Use one decimal mark, and no thousands separators.",
            )
        if sheet.separator != ";" and all(map(THOUSANDS.fullmatch, commas)):
            place, _, text = first(commas)
            raise InputError(
                f"{place}: the comma in {text!r} could be a decimal mark or a thousands separator",
                mend="Save the numbers with decimal points and no thousands separators.",
            )
    return values
