"""What the text of a cell means."""

from __future__ import annotations

import re
from fractions import Fraction

OTHER_MARK = {".": ",", ",": "."}
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "<na>"})
UNCOMPUTED = "#UNCOMPUTED!"
"""Stands for a workbook's formula that was saved without its value."""

_SPACERS = " '’\u00a0\u202f\u2009"


def _ungrouped(marks: str) -> str:
    return rf"[-+−]?(?:\d{{1,400}}(?:[{marks}]\d{{0,400}})?|[{marks}]\d{{1,400}})(?:[eE][-+−]?\d{{1,3}})?"


def _grouped(mark: str) -> str:
    separators = OTHER_MARK[mark] + _SPACERS
    return rf"[-+−]?[1-9]\d{{0,2}}([{separators}])\d{{3}}(?:\1\d{{3}}){{0,9}}(?:[{mark}]\d{{1,400}})?"


_WITH_MARK = {mark: re.compile(f"{_ungrouped(mark)}|{_grouped(mark)}", re.ASCII) for mark in OTHER_MARK}
_TO_PLAIN = {mark: str.maketrans(f"{mark}−", ".-", other + _SPACERS) for mark, other in OTHER_MARK.items()}
_DECIMAL = re.compile(_ungrouped(".,"), re.ASCII)
_WHOLE = re.compile(r"-?[0-9]{1,30}")
_ERROR = re.compile(r"#[A-Z][A-Z0-9/_]*[!?]|#N/[ADB]|#NV|Err:[0-9]+")


def plain(text: str, mark: str) -> str | None:
    """A number as `float` and `Fraction` read it: `plain("1.200,5", ",")` is `"1200.5"`. None for any other text."""
    return text.translate(_TO_PLAIN[mark]) if _WITH_MARK[mark].fullmatch(text) else None


def unambiguous(text: str) -> str | None:
    """A number on its own, where a point is a decimal mark. `0,5` can only be a half, but `1,000` gives None."""
    with_point, with_comma = plain(text, "."), plain(text, ",")
    return None if "," in text and with_point and with_comma else with_point or with_comma


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return any(pattern.fullmatch(text) for pattern in _WITH_MARK.values())


def is_decimal(text: str) -> bool:
    """Whether the text is a number that needs no thousands separator to be one."""
    return _DECIMAL.fullmatch(text) is not None


def whole(text: str) -> int | None:
    return int(text) if _WHOLE.fullmatch(text) else None


def is_missing(text: str) -> bool:
    """Whether the cell is empty, is a marker such as `NA`, or is a spreadsheet's error such as `#REF!`."""
    return text.casefold() in MISSING or _ERROR.fullmatch(text) is not None


def why_missing(text: str) -> str:
    """The words that follow "is missing" in a message."""
    if text == UNCOMPUTED:
        return ", because its formula was saved without a value; open the workbook in a spreadsheet and save it"
    return f" ({text!r})" if text else ""


def label_value(text: str) -> Fraction | str:
    """What a label is compared by, so that `1`, `+1` and `1.0` are one class."""
    return Fraction(text.replace(",", ".").replace("−", "-")) if is_decimal(text) else text


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(texts: list[str]) -> str:
    return ", ".join(map(quoted, texts[:8])) + (", ..." if len(texts) > 8 else "")
