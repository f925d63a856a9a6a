"""Delimited text: which separator it has, and its rows."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import is_decimal
from numeric.tables.sheets import HEAD_ROWS, Batch, Sheet, SheetRow
from numeric.tables.source import TableFile
from proofs.language.errors import InputError

SEPARATORS = "\t;|, "
BATCH_CHARACTERS = 2_000_000


def read_delimited(file: TableFile) -> Sheet:
    filled = (line for line in file.lines() if line.strip(f"\n{SEPARATORS}"))
    sample = [line[:2000] for line in islice(filled, HEAD_ROWS)][-20:]
    if any("\0" in line for line in sample):
        raise InputError(f"{file.path}: the file holds zero bytes, so it is binary or needs --encoding utf-16")
    separator = max(SEPARATORS, key=partial(_share_of_numbers, sample))
    batches = partial(_batches, file, separator)
    head = list(islice((row for batch in batches(1) for row in batch.rows), HEAD_ROWS))
    quotes_first_cell = bool(sample) and re.match(r'"[^"]*".[^"]', sample[-1]) is not None
    return Sheet(str(file.path), head, batches, separator, quotes_first_cell)


def parse_unquoted(
    text: str, separator: str, mark: str, width: int, numeric: Sequence[int]
) -> tuple[NDArray[np.float64], dict[int, list[str]]] | None:
    """The `numeric` columns as a matrix, and the text of each other one, with any spaces around it.

    Blank lines are left out. None unless each other line has `width` cells, with finite numbers where they belong.
    """
    import pyarrow as pa
    from pyarrow import csv as arrow

    if separator == " ":
        # White space includes the no-break space, which separates thousands and not cells.
        if not text.isascii():
            return None
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    # Arrow would pass over a byte-order mark.
    if text.startswith("\ufeff"):
        return None
    content, names = text.encode(errors="replace"), list(map(str, range(width)))
    types = dict.fromkeys(names, pa.string()) | {names[k]: pa.float64() for k in numeric}
    try:
        (table,) = (
            arrow.read_csv(
                pa.py_buffer(content),
                arrow.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                arrow.ParseOptions(delimiter=separator, quote_char=False),
                arrow.ConvertOptions(column_types=types, null_values=[], decimal_point=mark),
            )
            .combine_chunks()
            .to_batches()
        )
    except ValueError:
        return None
    numbers = np.asarray(table.select(numeric).to_tensor())
    if not np.isfinite(numbers).all():
        return None
    return numbers, {k: table.column(k).to_pylist() for k in set(range(width)) - set(numeric)}


def _cells(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return ([cell.strip() for cell in cells] for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _share_of_numbers(lines: list[str], separator: str) -> float:
    """How well a separator makes a table of the lines. Commas cut `5,1 3,5 0` into one number and two other cells."""
    rows = [cells for line in lines for cells in _cells([line], separator) if len(cells) > 1]
    if not rows:
        return 0
    ((width, _),) = Counter(map(len, rows)).most_common(1)
    full = ([cell for cell in cells if cell] for cells in rows if len(cells) == width)
    return sum(is_decimal(cell) / len(cells) for cells in full for cell in cells if not cell.endswith(","))


def _batches(file: TableFile, separator: str, line: int) -> Iterator[Batch]:
    with file.text() as text:
        for _ in range(line - 1):
            text.readline()
        while block := text.read(BATCH_CHARACTERS) + text.readline():
            if '"' in block:
                # A quoted cell can go on past the block, and then the lines that it takes are added to `texts`.
                texts = io.StringIO(block).readlines()
                yield Batch(list(_rows(str(file.path), texts, text, separator, line)))
                line += len(texts)
            else:
                lines = range(line, line + block.count("\n") + (not block.endswith("\n")))
                yield Batch(_unquoted_rows(str(file.path), block, separator, line), block, lines)
                line = lines.stop


def _unquoted_rows(name: str, block: str, separator: str, first_line: int) -> Iterator[SheetRow]:
    """The block is cut into lines only if its rows are asked for."""
    yield from _rows(name, io.StringIO(block).readlines(), iter(()), separator, first_line)


def _rows(name: str, texts: list[str], later: Iterator[str], separator: str, first_line: int) -> Iterator[SheetRow]:
    start = taken = 0

    def take() -> Iterator[str]:
        nonlocal taken
        for text in chain(tuple(texts), later):
            taken += 1
            if taken > len(texts):
                texts.append(text)
            yield text

    try:
        for cells in _cells(take(), separator):
            if taken > start + 1 and sum(text.count('"') for text in texts[start:taken]) % 2:
                raise InputError(f"{name}:{first_line + start}: a quotation mark opens on this line and is not closed")
            if any(cells):
                yield SheetRow(first_line + start, cells)
            if (start := taken) == len(texts):
                return
    except csv.Error as error:
        raise InputError(f"{name}:{first_line + start}: {error}; is a quotation mark left open?") from error
