"""How a table's columns are aligned, and how they share a page that is too narrow for them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofs.language.syntax import Negate, Number
from proofs.writeup.document import Rounded, Table, Text, pieces


def columns(table: Table) -> list[list[Text]]:
    """Each column from the top, with its header."""
    return [list(column) for column in zip(*((table.headers,) if table.headers else ()), *table.rows, strict=True)]


def numeric_columns(table: Table) -> list[bool]:
    """Which columns hold numbers alone, and so are aligned on the right. A list of facts has none."""
    if not table.headers:
        return [False] * len(columns(table))
    return [bool(column[1:]) and all(map(_is_number, column[1:])) for column in columns(table)]


def _is_number(cell: Text) -> bool:
    return all(
        re.fullmatch(r"(?:[-−–—+\d.,/e% ]|of)*", piece)
        if isinstance(piece, str)
        else isinstance(piece, Rounded | Number | Negate)
        for piece in pieces(cell)
    )


def shared_out(least: Sequence[float], natural: Sequence[float], room: float, gutter: float) -> list[dict[int, float]]:
    """The width of each column by its position, in as many tables as it takes. Each repeats the first column."""
    least = [min(width, room / 2 - gutter) for width in least]
    groups = [[0]]
    for column in range(1, len(least)):
        if sum(least[each] + gutter for each in groups[-1]) + least[column] > room:
            groups.append([0])
        groups[-1].append(column)
    return [_widths(group, least, natural, room - gutter * (len(group) - 1)) for group in groups]


def _widths(group: list[int], least: Sequence[float], natural: Sequence[float], room: float) -> dict[int, float]:
    """Narrow the widest columns first."""
    cap = min(room, max(natural))
    while sum((widths := {each: min(natural[each], max(least[each], cap)) for each in group}).values()) > room + 1e-9:
        cap -= 0.25
    return widths
