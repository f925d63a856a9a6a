"""LIBSVM's sparse format: lines of `label index:value ...`."""

from __future__ import annotations

import math
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import is_decimal, plain, quoted
from numeric.tables.sheets import MAX_CELLS
from numeric.tables.source import TableFile
from proofs.language.errors import InputError

MAX_FEATURES = 2_000_000
ENTRY = re.compile(r"(\d+|qid):[^:;|]+")


@dataclass(frozen=True)
class SparseRows:
    file: TableFile
    points: NDArray[np.float64]
    first_index: int
    labels: list[str]
    lines: NDArray[np.int64]

    def exact_points(self) -> list[list[Fraction]]:
        rows = [[Fraction(0)] * self.points.shape[1] for _ in self.labels]
        for row, (_, _, entries) in zip(rows, _parsed(self.file), strict=True):
            for index, value in entries.items():
                row[index - self.first_index] = Fraction(value)
        return rows


def is_libsvm(file: TableFile) -> bool:
    """Judged by the first lines that have more than a label."""
    worded = (words for _, words in _words(file) if len(words) > 1 or re.search("[,;|]", words[0]))
    sample = list(islice(worded, 20))
    return 2 * sum(map(_is_sparse, sample)) > len(sample)


def read_libsvm(file: TableFile) -> SparseRows:
    labels, lines, counts, indices, values = [], [], [], array("q"), array("d")
    for line, label, entries in _parsed(file):
        labels.append(label)
        lines.append(line)
        counts.append(len(entries))
        indices.extend(entries)
        values.extend(map(float, entries.values()))
    if not indices:
        raise InputError(f"{file.path}: no row has a feature")
    first = min(1, min(indices))
    width = max(indices) + 1 - first
    if len(labels) * width > MAX_CELLS or width > MAX_FEATURES:
        raise InputError(
            f"{file.path}: {len(labels):,} rows of {width:,} features are too many to hold as a dense table; "
            f"the limit is {MAX_CELLS:,} cells and {MAX_FEATURES:,} features"
        )
    points = np.zeros((len(labels), width))
    points[np.repeat(np.arange(len(labels)), counts), np.asarray(indices) - first] = values
    return SparseRows(file, points, first, labels, np.array(lines))


def _words(file: TableFile) -> Iterator[tuple[int, list[str]]]:
    return ((line, words) for line, text in enumerate(file.lines(), 1) if (words := text.partition("#")[0].split()))


def _is_sparse(words: list[str]) -> bool:
    """Not so the cells `5,2020-01-01 12:30` or `Monday 12:30,5,1`."""
    is_label = all(map(is_decimal, words[0].split(","))) or re.fullmatch(r"[\w:.]+", words[0]) is not None
    return is_label and len(words) > 1 and all(ENTRY.fullmatch(word) and word.count(",") < 2 for word in words[1:9])


def _parsed(file: TableFile) -> Iterator[tuple[int, str, dict[int, str]]]:
    """For each row its line, its label and its entries. A `qid` groups rows for ranking, and is no feature."""
    for line, (label, *words) in _words(file):
        place = f"{file.path}:{line}"
        if ":" in label:
            raise InputError(f"{place}: the label is missing before {quoted(label)}")
        if "," in label:
            raise InputError(f"{place}: {quoted(label)} is a list of labels", mend="Give each row one label.")
        entries: dict[int, str] = {}
        for word in words:
            index, _, text = word.partition(":")
            if index == "qid":
                continue
            if not (index.isdecimal() and len(index) < 12 and text):
                raise InputError(f"{place}: expected index:value, as in LIBSVM's format, but found {quoted(word)}")
            if int(index) in entries:
                raise InputError(f"{place}: the index {index} occurs twice")
            entries[int(index)] = decimal(text, f"{place}: feature {index}")
        yield line, label, entries


def decimal(text: str, place: str) -> str:
    number = None if "," in text else plain(text, ".")
    if number is None or math.isinf(float(number)):
        raise InputError(f"{place}: {quoted(text)} is not a number with a decimal point that floating point can hold")
    return number
