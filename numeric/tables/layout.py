"""Where in a sheet the data start, and which columns hold the features and the label."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from numeric.tables.cells import is_missing, is_number, listed, quoted
from numeric.tables.options import TableOptions
from numeric.tables.sheets import Row, Sheet
from proofs.language.errors import InputError


@dataclass(frozen=True)
class Layout:
    start: int
    """The position of the first row of data among the sheet's rows."""
    names: tuple[str, ...]
    """The header of each column, or an empty string."""
    features: tuple[int, ...]
    label: int | None
    notes: tuple[str, ...]

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def place(self, column: int) -> str:
        return f"column {column + 1}" + (f" ({quoted(self.names[column])})" if self.names[column] else "")


def find_layout(sheet: Sheet, options: TableOptions, labelled: bool) -> Layout:
    if not sheet.rows:
        raise InputError(f"{sheet.name}: the file is empty")
    lengths = Counter(len(row.cells) for row in sheet.rows if any(map(is_number, row.cells)))
    if not lengths:
        raise InputError(f"{sheet.name}: no row holds a number, so there are no data")
    width = max(lengths, key=lambda length: (lengths[length], length))
    start, header = _first_data_row(sheet, width, options.header)
    body = sheet.rows[start:]
    if not body:
        raise InputError(f"{sheet.name}: there are no data below the header")
    width = max(width, _extent(header)) if header else width
    names = tuple(_cell(header, k).removeprefix("# ") if header else "" for k in range(width))
    columns = [k for k in range(width) if names[k] or any(_cell(row, k) for row in body)]
    _check_lengths(sheet.name, body, columns[-1] + 1, header)
    notes = [f"Line {row.line} is above the table and was skipped." for row in sheet.rows[:start] if row is not header]
    if not header and width > 3 and body[0].cells == [str(k) for k in range(width)]:
        notes.append(f"Line {body[0].line} was read as data. If it numbers the columns, pass --header.")

    dropped = {_column(sheet.name, names, columns, wanted, "--drop") for wanted in options.drop}
    label = _column(sheet.name, names, columns, options.label, "--label") if labelled and options.label else None
    if label in dropped:
        raise InputError(f"{sheet.name}: the column {options.label!r} is named by both --label and --drop")
    if header and not names[columns[0]] and columns[0] not in {label, *dropped}:
        dropped.add(columns[0])
        notes.append(f"Column {columns[0] + 1} has no name in the header, so it was taken as row names and skipped.")
    kept = [k for k in columns if k not in dropped]
    if labelled and label is None and kept:
        label = kept[-1]
    features = tuple(k for k in kept if k != label)
    if not features:
        raise InputError(f"{sheet.name}: no column is left for the features; a row needs at least one beside its label")
    notes += [
        f"The column {names[k]!r} is used as a feature; --drop {names[k]} leaves it out."
        for k in features
        if names[k].casefold() in ("id", "index")
    ]
    return Layout(start, names, features, label, tuple(notes))


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _extent(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    return next(k for k in range(len(row.cells), 0, -1) if row.cells[k - 1])


def _first_data_row(sheet: Sheet, width: int, has_header: bool) -> tuple[int, Row | None]:
    """The position of the first row of data, and the header. Whatever could be data is taken as data."""
    rows = sheet.rows
    sample = rows[:200][-20:]
    numeric = [k for k in range(width) if any(is_number(_cell(row, k)) for row in sample)]
    words = [k for k in range(width) if k not in numeric]
    sample = [row for row in sample if any(map(is_number, row.cells))] or sample
    filled = max(sum(map(bool, row.cells[:width])) for row in sample)

    def is_full(row: Row) -> bool:
        return sum(map(bool, row.cells)) >= max(filled - 1, min(filled, 2))

    def is_data(row: Row) -> bool:
        written = [cell for cell in row.cells if cell]
        numbers = sum(is_number(_cell(row, k)) for k in numeric)
        # A line such as `Rows:,150` holds a number too, but opens with a word and is short.
        caption = not is_number(written[0]) and numbers <= 1 and not is_full(row) and 0 in numeric
        # A label that other rows have marks a row of data, even if its numbers are spoilt.
        labelled = any(_cell(row, k) == _cell(other, k) != "" for other in sample if other is not row for k in words)
        blank = all(is_missing(_cell(row, k)) for k in numeric)
        return (numbers > 0 and not caption) or ((blank or labelled) and is_full(row))

    if has_header:
        start = next(position for position, row in enumerate(rows) if is_full(row)) + 1
    else:
        start = next((position for position, row in enumerate(rows) if is_data(row)), len(rows))
    headers = [row for row in rows[:start] if is_full(row)]
    if len(headers) > 1 and sum(map(bool, headers[-2].cells)) >= filled and headers[-2].line + 1 == headers[-1].line:
        raise InputError(
            f"{sheet.name}:{headers[-1].line}: this line holds no numbers, and neither does the line above it",
            mend="A table has one header row. Delete a row of units or of group names.",
        )
    if headers and headers[-1] is not rows[start - 1]:
        stray = rows[rows.index(headers[-1]) + 1]
        raise InputError(f"{sheet.name}:{stray.line}: this line is below the header, but is not a row of numbers")
    return start, headers[-1] if headers else None


def _check_lengths(name: str, body: list[Row], width: int, header: Row | None) -> None:
    for row in body:
        if len(row.cells) < width or any(row.cells[width:]):
            count = len(row.cells) if len(row.cells) < width else _extent(row)
            raise InputError(
                f"{name}:{row.line}: this row, which starts with {quoted(row.cells[0])}, has {count} "
                f"{'cell' if count == 1 else 'cells'}, but the table has {width} columns"
            )
    if header and _extent(header) < width:
        raise InputError(
            f"{name}:{header.line}: the header names {_extent(header)} columns, but the rows have {width}",
            mend="Name every column. If commas are both separators and decimal marks, save the file with semicolons.",
        )


def _column(name: str, names: tuple[str, ...], columns: list[int], wanted: str, flag: str) -> int:
    """The column with this name, in this or another letter case, or else with this number."""
    wanted = wanted.strip()
    matches = [k for k in columns if names[k] == wanted]
    matches = matches or [k for k in columns if names[k].casefold() == wanted.casefold()]
    if len(matches) > 1:
        raise InputError(f"{name}: {flag} {wanted!r} names more than one column; give the column's number")
    matches = matches or [k for k in columns if str(k + 1) == wanted]
    if not matches:
        known = f"The columns are {listed([names[k] for k in columns])}" if any(names) else "The file has no header"
        raise InputError(
            f"{name}: {flag} {wanted!r} names no column",
            mend=f"{known}; a number from 1 to {columns[-1] + 1} names a column too.",
        )
    return matches[0]
