"""A file as rows of cells, each cell as the text that was written. Delimited text and workbooks both give this."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from numeric.tables.cells import is_missing, is_number

MAX_CELLS = 200_000_000
HEAD_ROWS = 200


class SheetRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is filled."""
        return next((k for k in range(len(self.cells), 0, -1) if self.cells[k - 1]), 0)

    @property
    def is_comment(self) -> bool:
        """`# a remark` is one, and so is Markdown's fence, but neither `#REF!` nor the data `#ff0000,3,1`."""
        first = self.cells[0]
        if not first.startswith(("#", "```")) or is_missing(first):
            return False
        return first.lstrip("#")[:1] in ("", " ") or not any(map(is_number, self.cells))


class Batch(NamedTuple):
    """Consecutive rows, so that a large file never has a Python object for each of its cells."""

    rows: Iterable[SheetRow]
    """Those that are not blank. They can be gone through once."""
    unquoted: str = ""
    """Their text, if it holds no quotation mark, so that every separator ends a cell."""
    lines: range = range(0)
    """Those of that text."""


@dataclass(frozen=True)
class Sheet:
    name: str
    head: list[SheetRow]
    """The first rows that are not blank, from which the header and the roles of the columns are found."""
    batches: Callable[[int], Iterator[Batch]]
    """All rows, from a line on."""
    separator: str | None = None
    """None in a workbook."""
    quotes_first_cell: bool = False
    """Whether rows have quotation marks around their first cell but not their second, as R writes row names."""
    notes: tuple[str, ...] = ()
