"""The body of a large, regular text file, parsed by Arrow without a Python object for each number."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from numeric.tables.layout import Layout
from numeric.tables.sheets import MAX_CELLS, Sheet
from proofs.language.errors import InputError


def read_body(
    path: Path, head: Sheet, layout: Layout, encoding: str, comma: bool
) -> tuple[NDArray[np.float64], list[str]] | None:
    """The features and the label texts, from the layout of the file's first lines.

    None where a later line differs in kind from those, or is not one row of finite numbers: such a file is read cell
    by cell, which names the place.
    """
    first = head.rows[layout.start]
    count = max(0, _last_filled_line(path) - first.line + 1)
    if count * len(layout.features) > MAX_CELLS:
        raise InputError(f"{path}: {count:,} rows of {len(layout.features):,} features exceed {MAX_CELLS:,} cells")
    names = [str(k) for k in range(len(first.cells))]
    types = {name: pa.string() for name in names} | {names[k]: pa.float64() for k in layout.features}
    unused = [k for k, cell in enumerate(first.cells) if not cell and (k >= len(layout.names) or not layout.names[k])]
    points, done = np.empty((count, len(layout.features))), 0
    labels: list[str] = []
    try:
        with path.open("rb") as file:
            for batch in csv.open_csv(
                file,
                csv.ReadOptions(
                    skip_rows=first.line - 1,
                    column_names=names,
                    encoding=encoding.removesuffix("-sig"),
                    use_threads=False,
                    block_size=max(1 << 20, 2000 * len(names)),
                ),
                csv.ParseOptions(delimiter=head.separator),
                csv.ConvertOptions(column_types=types, null_values=[], decimal_point="," if comma else "."),
            ):
                block = np.asarray(batch.select(list(layout.features)).to_tensor())
                stray = any(any(batch.column(k).to_pylist()) for k in unused)
                if stray or done + len(block) > count or not np.isfinite(block).all():
                    return None
                points[done : done + len(block)] = block
                done += len(block)
                if layout.label is not None:
                    labels += (sys.intern(text.strip()) for text in batch.column(layout.label).to_pylist())
    except (pa.ArrowInvalid, UnicodeError):
        return None
    return (points, labels) if done == count else None


def _last_filled_line(path: Path) -> int:
    """Arrow passes over empty lines, so this count is what shows that rows and lines agree."""
    last, breaks = 0, 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 18):
            breaks += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            if filled := len(chunk.rstrip(b"\r\n")):
                last = breaks - chunk.count(b"\n", filled) + 1
    return last
