"""Data as text: a JSON file, and the values of `--set`."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any

from proofs.language.builder import exact_number
from proofs.language.errors import InputError, Source, Span
from proofs.language.limits import MAX_DIGITS
from proofs.language.tokens import plain_name
from proofs.reading.evaluation import Values, entrywise
from proofs.reading.reader import read_source

_DECIMAL = r"[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?|\.[0-9]+(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"([-+]?(?:{_DECIMAL}))(?:\s*/\s*({_DECIMAL}))?")


def read_data(path: str | PathLike[str]) -> dict[str, Any]:
    """The JSON object in a file, with its decimals exact."""
    data = _parse_json(read_source(path))
    if not isinstance(data, dict):
        raise InputError(
            f"{path}: the data must be one JSON object", mend='Write it as {"x": [[1, 2]], "lambda": 0.1}.'
        )
    return data


def _parse_json(source: Source) -> Any:
    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        names = [plain_name(name.strip()) for name, _ in pairs]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{source.name}: `{twice[0]}` is given twice")
        return dict(zip(names, (value for _, value in pairs), strict=True))

    try:
        return json.loads(source.text, parse_float=Decimal, object_pairs_hook=as_object)
    except json.JSONDecodeError as error:
        mend = "JSON has names in double quotes, decimal points, no comments, and no comma before a closing bracket."
        raise InputError(f"this is not JSON: {error.msg}", Span(source, error.pos, error.pos + 1), mend) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise InputError(f"{source.name}: a number or the nesting of lists is past the limit") from None


def apply_settings(data: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    """The data with each `NAME=VALUE` put in. A value is a number, a fraction such as 1/3, JSON lists or a function."""
    changed = dict(data)
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not name or not equals or not text:
            raise InputError(f"--set {setting}: expected NAME=VALUE", mend="Write it as --set lambda=0.01.")
        name = plain_name(name)
        if text[0] == "[":
            changed[name] = _parse_json(Source(f"--set {name}", text))
        else:
            changed[name] = text if re.search(r"->|[→↦]|^\{", text) else read_number(text, f"--set {name}")
    return changed


def data_to_json(values: Values) -> dict[str, Any]:
    """Exact values as JSON that reads back the same. A number that no short decimal gives is a text such as "1/3"."""

    def written(number: Any) -> int | float | str:
        if isinstance(number, str):
            return number
        exact = as_fraction(number)
        if exact.denominator == 1:
            return int(exact)
        return float(exact) if abs(exact) < 2**53 and as_fraction(float(exact)) == exact else str(exact)

    return {name: entrywise(written, value) for name, value in values.items()}


def read_number(value: Any, place: str) -> Any:
    """One finite number of a size that floats can hold."""
    if isinstance(value, str) and (parts := _NUMBER.fullmatch(value.strip().replace("−", "-"))):
        if below := exact_number(parts[2] or "1"):
            value = exact_number(parts[1]) / below
    elif hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal | Fraction):
        shown = "a list" if isinstance(value, list) else json.dumps(value, default=str, ensure_ascii=False)[:40]
        raise InputError(f"{place} is {shown}, where a number is needed")
    if value != value or value in (math.inf, -math.inf):
        raise InputError(f"{place} is {'NaN' if value != value else 'infinite'}, where a finite number is needed")
    if value and not (LEAST <= value <= GREATEST or -GREATEST <= value <= -LEAST):
        raise InputError(
            f"{place} is past the limit: a number is 0, or between 1e-{MAX_DIGITS} and 1e{MAX_DIGITS} in size"
        )
    return value


LEAST, GREATEST = 10.0**-MAX_DIGITS, 10.0**MAX_DIGITS


def as_fraction(number: Any) -> Fraction:
    return Fraction(repr(number) if isinstance(number, float) else number)
