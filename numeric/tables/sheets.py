"""From a file to rows of cells, each cell as the text that was written."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from numeric.tables.cells import is_number
from proofs.language.errors import InputError

MAX_CELLS = 200_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SPARSE_LINE = re.compile(r"\s*[^\s,;:]+(\s+(\d+|qid):\S+)+\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows of a file that are not blank."""

    name: str
    rows: list[Row]
    separator: str | None = None
    notes: tuple[str, ...] = ()


def read_sheet(path: Path, encoding: str, limit: int | None = None) -> Sheet:
    """The rows of a workbook, or of a text file up to `limit` lines."""
    if path.suffix.lower() in WORKBOOKS:
        return _workbook(path)
    try:
        with path.open(encoding=encoding) as file:
            lines = list(islice(file, limit))
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror}") from error
    except LookupError as error:
        raise InputError(f"there is no text encoding called {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: the file is not text in the encoding {encoding.removesuffix('-sig')}",
            mend="Save it as CSV UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16.",
        ) from error
    sample = [line for line in lines[:60] if line.strip(" \t\n,;|")][-20:]
    if any("\0" in line for line in sample):
        raise InputError(f"{path}: the file holds zero bytes, so it is binary or needs --encoding utf-16")
    if any(SPARSE_LINE.fullmatch(line.partition("#")[0]) for line in sample[-3:]):
        return _sparse(str(path), lines)
    separator = _separator(sample)
    return Sheet(str(path), _filled(_split(str(path), lines, separator)), separator)


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if any(row.cells)]


def _separator(sample: list[str]) -> str:
    """Of the usual separators that most lines hold, the one that CleverCSV finds most consistent."""
    sample = [re.sub(r" *([,;|\t]) *", r"\1", " ".join(filter(None, line.strip().split(" ")))) for line in sample]
    candidates = [mark for mark in "\t;|, " if 2 * sum(mark in line for line in sample) >= max(len(sample), 1)]
    if len(candidates) > 1:
        from clevercsv import Sniffer

        dialect = Sniffer().sniff("\n".join(line[:2000] for line in sample), delimiters=candidates)
        if dialect is not None and dialect.delimiter:
            return str(dialect.delimiter)
    return candidates[0] if candidates else ","


def _split(name: str, lines: list[str], separator: str) -> Iterator[Row]:
    texts = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start and sum(line.count('"') for line in lines[start - 1 : reader.line_num]) % 2:
                raise InputError(f"{name}:{start}: a quotation mark opens on this line and is not closed")
            yield Row(start, [cell.strip() for cell in cells])
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}:{start}: {error}; is a quotation mark left open?") from error


def _sparse(name: str, lines: list[str]) -> Sheet:
    """Lines of `label index:value ...`, made dense, under a header, with the label last."""
    parsed: list[tuple[int, str, dict[int, str]]] = []
    for line, text in enumerate(lines, 1):
        if not (words := text.partition("#")[0].split()):
            continue
        if ":" in words[0]:
            raise InputError(f"{name}:{line}: the label is missing before {words[0]!r}")
        entries: dict[int, str] = {}
        for word in words[1:]:
            index, _, value = word.partition(":")
            if not (index.isdecimal() and len(index) < 12 and value):
                raise InputError(f"{name}:{line}: expected index:value, as in LIBSVM's format, but found {word!r}")
            if int(index) in entries:
                raise InputError(f"{name}:{line}: the index {index} occurs twice")
            entries[int(index)] = value
        parsed.append((line, words[0], entries))
    used = {index for _, _, entries in parsed for index in entries}
    indices = range(min(1, *used), max(used) + 1)
    if len(parsed) * len(indices) > MAX_CELLS or len(indices) > MAX_CELLS // 100:
        raise InputError(
            f"{name}: {len(parsed):,} rows of {len(indices):,} features are too many to hold as a dense table; "
            f"the limit is {MAX_CELLS:,} cells and {MAX_CELLS // 100:,} features"
        )
    rows = [Row(0, [*(f"feature {index}" for index in indices), "label"])]
    for line, label, entries in parsed:
        cells = ["0"] * len(indices) + [label]
        for position, value in entries.items():
            cells[position - indices.start] = value
        rows.append(Row(line, cells))
    return Sheet(name, rows)


def _workbook(path: Path) -> Sheet:
    """The first sheet with a row of which half is numbers, so that a cover sheet is passed over."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        for title in book.sheet_names:
            grid = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
            rows = _filled(Row(line, [_text(cell) for cell in cells]) for line, cells in enumerate(grid, 1))
            if any(map(_may_be_data, rows)):
                several = len(book.sheet_names) > 1
                return Sheet(str(path), rows, notes=(f"Only the sheet {title!r} was read.",) if several else ())
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror}") from error
    except CalamineError as error:
        raise InputError(f"{path}: cannot read the file as a workbook: {error}") from error
    raise InputError(f"{path}: no sheet has a row of numbers, so there are no data")


def _may_be_data(row: Row) -> bool:
    return 2 * sum(map(is_number, row.cells)) >= sum(map(bool, row.cells))


def _text(cell: object) -> str:
    # A spreadsheet shows 15 digits; the digits after them are what binary arithmetic left behind.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
