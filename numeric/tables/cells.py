"""What the text of a cell means."""

from __future__ import annotations

import re
from fractions import Fraction

NUMBER = re.compile(r"[-+−]?(?:[0-9]{1,400}(?:[.,][0-9]{0,400})?|[.,][0-9]{1,400})(?:[eE][-+−]?[0-9]{1,3})?")
THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
GROUPED = re.compile(r"[-+−]?[0-9]{1,3}([.,'\s][0-9]{3})+([.,][0-9]+)?")
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "#n/a", "<na>"})


def is_number(text: str) -> bool:
    """Whether the text is a decimal, with a point or a comma."""
    return NUMBER.fullmatch(text) is not None


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def plain(number: str) -> str:
    """A decimal as `float` and `Fraction` read it."""
    return number.replace(",", ".").replace("−", "-")


def label_value(text: str) -> Fraction | str:
    """What a label is compared by, so that `1`, `+1` and `1.0` are one class."""
    return Fraction(plain(text)) if is_number(text) else text


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(texts: list[str]) -> str:
    return ", ".join(map(quoted, texts[:8])) + (", ..." if len(texts) > 8 else "")
