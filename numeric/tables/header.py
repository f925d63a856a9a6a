"""Where in a sheet the data start, and what the columns are called."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from numeric.tables.cells import is_decimal, is_missing, is_number, whole
from numeric.tables.options import TableOptions
from numeric.tables.sheets import Sheet, SheetRow
from proofs.language.errors import InputError

YEARS = range(1800, 2200)


@dataclass(frozen=True)
class TableHead:
    names: tuple[str, ...]
    """One for each column. It is empty where the header has none, or there is no header."""
    body: list[SheetRow]
    """The first rows of data."""
    notes: tuple[str, ...]


def find_head(sheet: Sheet, options: TableOptions) -> TableHead:
    if options.header and options.no_header:
        raise InputError("--header and --no-header contradict each other")
    if not sheet.head:
        raise InputError(f"{sheet.name}: the file is empty")
    rows = [row for row in sheet.head if not row.is_comment]
    lengths = Counter(len(row.cells) for row in rows if any(map(is_number, row.cells)))
    if not lengths:
        raise InputError(f"{sheet.name}: no row holds a number, so there are no data")
    width = max(lengths, key=lambda length: (lengths[length], length))
    start, header = _first_data_row(sheet.name, rows, width, options)
    if not (body := rows[start:]):
        raise InputError(f"{sheet.name}: there are no data below the header")
    above = [row for row in sheet.head if row.line < body[0].line]
    extent = Counter(row.extent for row in body).most_common(1)[0][0]
    if not header and above and above[-1].is_comment:
        header = _commented_header(above[-1], extent)
    if not header and not options.no_header and _may_be_header(body):
        raise InputError(
            f"{sheet.name}:{body[0].line}: this line could be a header or a row of data",
            mend="Say which with --header or --no-header.",
        )
    names = _names(sheet, header, body, extent, options) if header else []
    skipped = [row.line for row in above if not header or row.line != header.line]
    notes = [f"Line {skipped[0]} is above the table and was skipped."] if skipped else []
    if len(skipped) > 1:
        notes = [f"{len(skipped)} lines, from {skipped[0]} to {skipped[-1]}, are above the table and were skipped."]
    return TableHead((*names, *[""] * (width - len(names))), body, tuple(notes))


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells are like `7`, `8`, `9`."""
    first = whole(cells[0])
    return first is not None and [whole(cell) for cell in cells] == list(range(first, first + len(cells)))


def _first_data_row(name: str, rows: list[SheetRow], width: int, options: TableOptions) -> tuple[int, SheetRow | None]:
    """The position of the first row of data, and the header. Whatever could be data is taken as data."""
    sample = rows[-20:]
    numeric = {k for k in range(width) if any(is_number(row.cell(k)) for row in sample)}
    words = [k for k in range(width) if k not in numeric]
    sample = [row for row in sample if any(map(is_number, row.cells))] or sample
    filled = max(sum(map(bool, row.cells[:width])) for row in sample)

    def is_full(row: SheetRow) -> bool:
        return sum(map(bool, row.cells)) >= max(filled - 1, min(filled, 2))

    def is_data(row: SheetRow) -> bool:
        written = [cell for cell in row.cells if cell]
        numbers = sum(is_number(row.cell(k)) for k in numeric)
        # A line such as `Rows:,150` holds a number too, but opens with a word and is short.
        caption = not is_number(written[0]) and numbers <= 1 and not is_full(row) and 0 in numeric
        # A label that other rows have marks a row of data, even if its numbers are spoilt.
        known = (k for k in words if not is_missing(row.cell(k)))
        labelled = any(row.cell(k) == other.cell(k) for k in known for other in sample if other is not row)
        blank = all(is_missing(row.cell(k)) for k in numeric)
        return (numbers > 0 and not caption) or ((blank or labelled) and is_full(row)) or all(map(is_missing, written))

    if options.header or options.no_header:
        start = next(position for position, row in enumerate(rows) if is_full(row)) + options.header
    else:
        start = next((position for position, row in enumerate(rows) if is_data(row)), len(rows))
    headers = [row for row in rows[:start] if is_full(row)]
    if len(headers) > 1 and sum(map(bool, headers[-2].cells)) >= filled and headers[-2].line + 1 == headers[-1].line:
        raise InputError(
            f"{name}:{headers[-1].line}: this line holds no numbers, and neither does the line above it",
            mend="A table has one header row. Delete a row of units or of group names.",
        )
    if headers and headers[-1] is not rows[start - 1]:
        stray = rows[rows.index(headers[-1]) + 1]
        raise InputError(f"{name}:{stray.line}: this line is below the header, but is not a row of numbers")
    return start, headers[-1] if headers else None


def _commented_header(comment: SheetRow, extent: int) -> SheetRow | None:
    """NumPy writes `# a b y`, whatever separates the numbers. In `#,a,b,y`, the mark names a column."""
    first, *others = comment.cells[: comment.extent]
    words = re.findall(r"[^\s,;]+", " ".join(comment.cells).lstrip("#"))
    as_cells = [first.lstrip("# ") or first, *others]
    names = next((names for names in (as_cells, words) if len(names) == extent), None)
    return SheetRow(comment.line, names) if names else None


def _may_be_header(body: list[SheetRow]) -> bool:
    """Whether the first row looks like numbers of columns, years or wavelengths, and unlike the rows below it."""
    first, *others = body
    if not others:
        return False
    places = [k for k, cell in enumerate(first.cells) if is_decimal(cell)]
    words = [k for k, cell in enumerate(first.cells) if not is_missing(cell) and not is_number(cell)]
    if any(first.cells[k] == row.cell(k) for k in words for row in others):
        return False
    values = [_size(first.cells[k]) for k in places]
    below = [[_size(row.cell(k)) for row in others[:50] if is_decimal(row.cell(k))] for k in places]
    if len(values) < 2 or not all(below):
        return False
    bare = all(whole(first.cells[k]) is not None for k in places)
    if bare and _is_numbering(values, bool(words) or not all(each.is_integer() for each in below[0])):
        return True
    if len(values) > 2 and not words:
        values, below = values[:-1], below[:-1]
    if not all(a < b for a, b in pairwise(values)) and not all(a > b for a, b in pairwise(values)):
        return False
    if bare and all(value in YEARS for value in values):
        return not all(column[0] in YEARS for column in below)
    if bare and any(len({row.cell(k) for row in others}) < len(others) for k in words):
        return True
    apart = (
        min(abs(value - each) for each in column) > max(column) - min(column)
        for value, column in zip(values, below, strict=True)
    )
    return len(others) >= 4 and all(apart)


def _is_numbering(values: list[float], stands_out: bool) -> bool:
    """`0,1,2` could always number the columns. So could `0,1,0,1` and `10,20,30`, in a row unlike those below it."""
    count = list(range(len(values)))
    # pandas numbers the columns of each frame from 0, and the label is often a frame of its own.
    if values in [count, [k + 1 for k in count], [*count[:-1], 0]] + [[0, *count[:-1]]] * (len(count) > 3):
        return len(values) > 2 or stands_out
    frames = values[0] == 0 and any(values[:-1]) and all(b in (0, a + 1) for a, b in pairwise(values))
    evenly_spaced = len(values) > 2 and len({b - a for a, b in pairwise(values)}) == 1 and values[1] > values[0]
    return stands_out and (frames or evenly_spaced)


def _names(sheet: Sheet, header: SheetRow, body: list[SheetRow], extent: int, options: TableOptions) -> list[str]:
    names = header.cells[: header.extent]
    if len(names) >= extent:
        return names
    # R's `write.table` has no cell above the row names.
    first = [row.cells[0] for row in body]
    are_names = len(set(first)) == len(first) and (sheet.quotes_first_cell or not any(map(is_number, first)))
    if len(names) == extent - 1:
        if are_names or (first[0] in ("0", "1") and len(first) > 2 and counts_rows(first)) or "1" in options.drop:
            return ["", *names]
        if all(is_missing(row.cell(extent - 1)) for row in body) or str(extent) in options.drop:
            return names
    raise InputError(
        f"{sheet.name}:{header.line}: the header names {len(names)} columns, but the rows have {extent}",
        mend="Name every column, or pass --drop 1 if the first holds row names. "
        "If commas are both separators and decimal marks, save the file with semicolons.",
    )


def _size(decimal: str) -> float:
    return float(decimal.replace(",", ".").replace("−", "-"))
