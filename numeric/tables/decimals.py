"""The decimal mark of a file: whether `1.200` is a little over one, or twelve hundred."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from numeric.tables.cells import OTHER_MARK, is_decimal, plain, whole
from numeric.tables.sheets import Batch
from proofs.language.errors import InputError

MARKS = {"point": ".", "comma": ","}
USUAL_MARK = {",": ".", " ": ".", None: ".", ";": ","}
"""By the separator. Tabs and bars are used with both."""
SAY_WHICH = "Name the decimal mark with --decimal point or --decimal comma. The other mark then separates thousands."


@dataclass(frozen=True)
class DecimalMark:
    character: str
    evidence: str | None = None
    """The cell that showed it, unless the user named it."""

    def read(self, text: str) -> str | None:
        """Unless the user has named the mark, the other one in `1.200` may be a slip, so that is not read."""
        if self.evidence and OTHER_MARK[self.character] in text and is_decimal(text):
            return None
        return plain(text, self.character)


def find_mark(name: str, batches: Iterable[Batch], columns: Sequence[int], separator: str | None) -> DecimalMark:
    """The first number that can be read in only one way settles it."""
    doubtful: dict[str, tuple[int, int, str]] = {}
    with_wholes, with_marks, with_last_zero = set[int](), set[int](), set[int]()
    for batch in batches:
        if batch.unquoted and not any(mark in batch.unquoted for mark in OTHER_MARK if mark != separator):
            with_wholes.update(columns)
            continue
        for row in batch.rows:
            for k in () if row.is_comment else columns:
                if whole(text := row.cell(k)) is not None:
                    with_wholes.add(k)
                    continue
                readings = {mark: number for mark in OTHER_MARK if (number := plain(text, mark))}
                if len(readings) == 1:
                    return DecimalMark(next(iter(readings)), text)
                if len(set(readings.values())) == 2:
                    doubtful.setdefault("." if "." in text else ",", (row.line, k, text))
                    with_marks.add(k)
                    if text.endswith("0"):
                        with_last_zero.add(k)
    usual = USUAL_MARK.get(separator)
    # A program that writes `800` would write `1.2`, and one that writes `1.200` would write `800.000`.
    suspect = with_wholes & (with_last_zero if separator in (",", None) else with_marks)
    for mark, (line, k, text) in doubtful.items():
        if mark != usual or suspect:
            cause = f"the mark in {text!r} could be a decimal mark or a thousands separator"
            raise InputError(f"{name}:{line}: column {k + 1}: {cause}", mend=SAY_WHICH)
    return DecimalMark(next(iter(doubtful), "."))
