"""From a column of labels to -1 and +1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import is_missing, label_value, listed, quoted, why_missing
from numeric.tables.options import TableOptions
from proofs.language.errors import InputError


@dataclass(frozen=True)
class Classes:
    signs: NDArray[np.float64]
    """For each row -1, +1, or 0 where `--classes` leaves it out."""
    positive: str | None
    negative: str | None
    notes: tuple[str, ...]


def two_classes(
    texts: Sequence[str], options: TableOptions, column: str, place: Callable[[int], str], advice: Callable[[], str]
) -> Classes:
    """In a message, `column` names the column and `place` the cell of a row. `advice` is for too many labels."""
    named = (*(options.classes or ()), options.positive)
    values = {text: label_value(text) for text in dict.fromkeys(texts)}
    spelling: dict[Fraction | str, str] = {}
    for text, value in values.items():
        if is_missing(text) and text not in named:
            raise InputError(f"{place(texts.index(text))}: the label is missing{why_missing(text)}")
        spelling.setdefault(value, text)

    def present(wanted: str, flag: str, among: list[Fraction | str]) -> Fraction | str:
        if (value := label_value(wanted.strip())) not in among:
            raise InputError(
                f"{column}: {flag} {wanted!r} is not among the labels {listed([spelling[v] for v in among])}"
            )
        return value

    chosen = list(spelling)
    if options.classes:
        chosen = [present(wanted, "--classes", chosen) for wanted in options.classes]
        if len(set(chosen)) != 2:
            raise InputError("--classes needs two different labels")
    if len(chosen) > 2:
        counts = Counter(texts)
        rarest = min(spelling.values(), key=counts.__getitem__)
        raise InputError(
            f"{place(texts.index(rarest))}: {quoted(rarest)} is one of {len(chosen):,} labels, where two are needed: "
            f"{listed(list(spelling.values()))}",
            mend=f"Pick two with --classes A B, or name the column of labels with --label.{advice()}",
        )
    numbers = [value for value in chosen if isinstance(value, Fraction)]
    positive: Fraction | str | None
    if options.positive is not None:
        positive = present(options.positive, "--positive", chosen)
    elif len(numbers) == len(chosen):
        positive = None if len(numbers) == 1 and numbers[0] <= 0 else max(numbers)
    elif numbers and any(mark.isdigit() for value in chosen if isinstance(value, str) for mark in value):
        raise InputError(
            f"{column}: of the labels {listed([spelling[value] for value in chosen])}, only one is a plain number",
            mend="Say which is +1 with --positive.",
        )
    else:
        positive = max(chosen, key=spelling.__getitem__)
    sign = {text: 1.0 if value == positive else -1.0 if value in chosen else 0.0 for text, value in values.items()}
    signs = np.fromiter(map(sign.__getitem__, texts), np.float64, len(texts))
    plus = None if positive is None else spelling[positive]
    minus = next((spelling[value] for value in chosen if value != positive), None)
    meanings = [f"{quoted(text)} is {number}" for text, number in ((plus, "+1"), (minus, "-1")) if text is not None]
    notes = [f"The label {' and '.join(meanings)}."]
    if len(chosen) == 1:
        notes.append("Every row has this one label.")
    if left_out := int(np.count_nonzero(signs == 0)):
        notes.append(f"--classes leaves out {left_out:,} of the {len(texts):,} rows.")
    return Classes(signs, plus, minus, tuple(notes))
