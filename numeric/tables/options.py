"""The options that say how to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class TableOptions:
    """A column is named as in the header, or by its number, counted from 1."""

    label: str | None = None
    """The column of labels. Otherwise it is the one that is named as a label, or else the last."""
    positive: str | None = None
    """The label that counts as +1, if it is not the one that sorts last."""
    classes: tuple[str, str] | None = None
    """The two labels whose rows are wanted, where there are more."""
    drop: Sequence[str] = ()
    """Columns that are not features."""
    header: bool = False
    """Take the first full row as the header even though it holds numbers."""
    encoding: str = "utf-8"
    no_header: bool = False
    """Take the first full row as data even though it looks like a header."""
    keep: Sequence[str] = ()
    """Columns that are features even though they look like ids or labels."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. The other mark then separates thousands."""
    sheet: str | None = None
    """The sheet of a workbook, by its name."""

    def __post_init__(self) -> None:
        """From Python, a column or a label can be a number, and one column needs no list."""
        for name in ("label", "positive", "sheet"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, str(value))
        for name in ("classes", "drop", "keep"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(map(str, [value] if isinstance(value, str | int) else value)))
