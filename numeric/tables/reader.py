"""From a file to a table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from numeric.tables import libsvm
from numeric.tables.body import Body, Floats
from numeric.tables.cells import label_value
from numeric.tables.columns import Columns, column_called, find_columns
from numeric.tables.decimals import MARKS, DecimalMark, find_mark
from numeric.tables.delimited import read_delimited
from numeric.tables.header import TableHead, find_head
from numeric.tables.labels import two_classes
from numeric.tables.options import TableOptions
from numeric.tables.sheets import Sheet
from numeric.tables.source import TableFile
from numeric.tables.table import DataTable, Target
from proofs.language.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FEWEST_TOTALLED = 4
"""In a small example, a point such as (1, 1) is often the sum of the others by chance."""


def read_table(
    path: str | PathLike[str],
    options: TableOptions | None = None,
    *,
    target: Target = "classes",
    label_name: str | None = None,
    extra_columns: tuple[str, ...] = (),
) -> DataTable:
    """Read points and their labels. The label is one of two `classes`, a `real` number, or there is `none`.

    A problem also passes its own name for the labels, and the names of further columns that it needs, such as weights.
    """
    options = options or TableOptions()
    if target != "classes" and (options.positive is not None or options.classes):
        raise InputError("--positive and --classes apply only where the labels are two classes")
    if options.decimal not in (None, *MARKS):
        raise InputError(f"the decimal mark is `point` or `comma`, not `{options.decimal}`")
    file = TableFile(Path(path), options.encoding)
    if file.suffix in WORKBOOKS:
        from numeric.tables.workbooks import read_workbook

        return _dense(read_workbook(file, options), options, target, label_name, extra_columns)
    if options.sheet is not None:
        raise InputError(f"{path}: --sheet applies only to a workbook")
    if libsvm.is_libsvm(file):
        return _sparse(file, options, target)
    return _dense(read_delimited(file), options, target, label_name, extra_columns)


def _dense(
    sheet: Sheet, options: TableOptions, target: Target, label_name: str | None, extra_columns: tuple[str, ...]
) -> DataTable:
    head = find_head(sheet, options)
    columns = find_columns(sheet.name, head, options, target, label_name, extra_columns)
    label = columns.label
    if options.decimal:
        mark = DecimalMark(MARKS[options.decimal])
    else:
        numeric = (*columns.features, label) if target == "real" and label is not None else columns.features
        mark = find_mark(sheet.name, sheet.batches(head.body[0].line), numeric, sheet.separator)
    body = Body(sheet, head, columns, mark, options.classes)
    points, texts, lines = body.read()
    if _ends_in_totals(points, texts):
        raise InputError(
            f"{sheet.name}:{lines[-1]}: each number in this row is the sum of those above it",
            mend="Delete it if it is a row of totals. If it is a point, move it up.",
        )
    notes = (*sheet.notes, *head.notes, *columns.notes)
    table = DataTable(
        points,
        np.empty(0),
        tuple(map(columns.name, columns.features)),
        lines,
        cache(body.exact_points),
        list,
        notes=notes,
    )
    if label is None:
        return table
    table = replace(table, label=columns.name(label))
    if target == "real":
        return _with_targets(table, [body.decimal(text, line, label) for text, line in zip(texts, lines, strict=True)])
    table = _with_classes(table, texts, options, sheet.name, columns.place(label), lambda: _other_labels(head, columns))
    if columns.label_is_guessed and None in (table.positive, table.negative) and len(points) > 2:
        _refuse_a_likelier_label(table, sheet.name)
    return table


def _ends_in_totals(points: Floats, labels: list[str]) -> bool:
    """Whether the last row adds up the others, in its label too. Totals may have been rounded to six digits."""
    others = points[:-1]
    with np.errstate(all="ignore"):
        if not np.allclose(others.sum(axis=0), points[-1], rtol=1e-5, atol=0):
            return False
    values = [value for value in map(label_value, labels) if isinstance(value, Fraction)]
    if len(values) < len(labels) or (values and abs(sum(values[:-1]) - values[-1]) > abs(values[-1]) / 10**5):
        return False
    # The centre of a symmetric design is its sum too, but has no smaller terms.
    terms = (others != 0) & (np.abs(others) < np.abs(points[-1]))
    return bool(terms.sum(axis=0).max() >= FEWEST_TOTALLED)


def _other_labels(head: TableHead, columns: Columns) -> str:
    """What else could be meant, where the column of labels has more than two values."""
    values = {k: len({row.cell(k) for row in head.body}) for k in columns.features if columns.label_is_guessed}
    advice = [
        f"For example, --label {k + 1} takes {columns.place(k)}, which has two values."
        for k in values
        if values[k] == 2
    ]
    if not any(head.names) and columns.label is not None:
        first, *others = (row.cell(columns.label) for row in head.body)
        if first not in others and len(set(others)) == 2:
            advice = [f"If line {head.body[0].line} is the header, pass --header."]
    return f" {advice[0]}" if advice else ""


def _sparse(file: TableFile, options: TableOptions, target: Target) -> DataTable:
    name, rows = str(file.path), libsvm.read_libsvm(file)
    if options.label not in (None, "label"):
        raise InputError(f"{name}: --label does not apply to LIBSVM's format, whose lines start with the label")
    names = [f"feature {rows.first_index + k}" for k in range(rows.points.shape[1])]
    dropped = [
        column_called(name, names, range(len(names)), each, "--drop") for each in options.drop if each != "label"
    ]
    kept = np.delete(np.arange(len(names)), dropped).tolist()
    if not kept:
        raise InputError(f"{name}: no column is left for the features")

    @cache
    def exact_points() -> list[list[Fraction]]:
        wanted = np.isin(rows.lines, table.lines)
        exact = [row for row, is_wanted in zip(rows.exact_points(), wanted, strict=True) if is_wanted]
        return [[row[k] for k in kept] for row in exact] if dropped else exact

    points = rows.points[:, kept] if dropped else rows.points
    table = DataTable(points, np.empty(0), tuple(names[k] for k in kept), rows.lines, exact_points, list, "label")
    if target == "classes":
        table = _with_classes(table, rows.labels, options, name, "the first column")
    elif target == "real":
        labelled = zip(rows.labels, rows.lines, strict=True)
        table = _with_targets(table, [libsvm.decimal(text, f"{name}:{line}: the label") for text, line in labelled])
    else:
        table = replace(table, label=None, notes=("The labels, which the problem does not use, were skipped.",))
    return table


def _with_targets(table: DataTable, decimals: list[str]) -> DataTable:
    return replace(table, labels=np.array(decimals, np.float64), exact_labels=lambda: list(map(Fraction, decimals)))


def _with_classes(
    table: DataTable, texts: list[str], options: TableOptions, file: str, column: str, advice: Callable[[], str] = str
) -> DataTable:
    classes = two_classes(
        texts, options, f"{file}: {column}", lambda row: f"{file}:{table.lines[row]}: {column}", advice
    )
    kept = classes.signs != 0
    signs = classes.signs[kept]
    return replace(
        table,
        points=table.points if kept.all() else table.points[kept],
        labels=signs,
        lines=table.lines[kept],
        exact_labels=lambda: list(map(Fraction, signs.tolist())),
        positive=classes.positive,
        negative=classes.negative,
        notes=(*table.notes, *classes.notes),
    )


def _refuse_a_likelier_label(table: DataTable, file: str) -> None:
    """The last column is the same in every row, so a column with two values may be the label."""
    points = table.points
    low, high = points.min(axis=0), points.max(axis=0)
    two_valued = np.flatnonzero((low < high) & ((points == low) | (points == high)).all(axis=0))
    if two_valued.size:
        raise InputError(
            f"{file}: the last column is the same in every row, while {table.features[two_valued[0]]} has two values",
            mend="Name the column of labels with --label.",
        )
