"""Which column holds the label, which hold features, and which only name or number the rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from numeric.tables.cells import is_missing, is_number, label_value, listed, quoted, whole
from numeric.tables.header import TableHead, counts_rows
from numeric.tables.options import TableOptions
from numeric.tables.table import Target
from proofs.language.errors import InputError

LABELS = ("label", "labels", "class label", "target")
LABELS_OR_FEATURES = re.compile(r"(.* )?(label|target|class)|outcome|response|diagnosis|species|y")
REMARKS = re.compile(r"(remark|note|comment)s?")
UNNAMED = re.compile(r"(unnamed \d+( \d+)?)?")
IDS = re.compile(r"(.* )?id|id .*|idx|index|(row|obs|s|sl|sr|serial|sample|case|record|patient) ?(no|nr|num|number)")
COUNTERS = ("#", "no", "nr", "row", "rownames", "row names", "obs")
COUNTERS_OR_FEATURES = re.compile(r".*(id|num|number|index| no| nr)|sample|patient|subject|case|record|item|n")
FEWEST_COUNTED = 6
"""In fewer rows, 1, 2, 3 is as likely to be a feature of a small example."""


@dataclass(frozen=True)
class Columns:
    names: tuple[str, ...]
    features: tuple[int, ...]
    label: int | None
    empty: tuple[int, ...]
    """Those with no name and no cells."""
    label_is_guessed: bool
    """Whether the label is the last column only because nothing says otherwise."""
    notes: tuple[str, ...]

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def place(self, column: int) -> str:
        return _place(self.names, column)


def find_columns(
    file: str, head: TableHead, options: TableOptions, target: Target, label_name: str | None, needed: Sequence[str]
) -> Columns:
    """`label_name` is what the problem calls its labels, and `needed` has its names for other columns."""
    names = head.names
    cells = {k: [row.cell(k) for row in head.body] for k in range(len(names))}
    cells = {k: texts for k, texts in cells.items() if names[k] or any(texts)}
    dropped = {column_called(file, names, list(cells), wanted, "--drop") for wanted in options.drop}
    kept = {column_called(file, names, list(cells), wanted, "--keep") for wanted in options.keep}
    label = column_called(file, names, list(cells), options.label, "--label") if options.label else None
    if label in dropped | kept or dropped & kept:
        raise InputError(f"{file}: one column is named by two of --label, --drop and --keep; it cannot be both")
    kept |= (
        {column_called(file, names, list(cells), name, "the given") for name in needed if name in names}
        - dropped
        - {label}
    )
    undecided = {k: texts for k, texts in cells.items() if k not in dropped and k not in kept and k != label}
    spare = len(undecided) + len(kept) - (target != "none" and label is None) - 1
    skipped: dict[int, str] = {}
    first = min(cells, default=0)
    for k, texts in undecided.items():
        if len(skipped) < spare and (reason := _why_only_a_name(file, names, k, texts, k == first)):
            skipped[k] = reason
    undecided = {k: texts for k, texts in undecided.items() if k not in skipped}
    remarks = [k for k in undecided if REMARKS.fullmatch(_words(names[k])) and not any(map(is_number, cells[k]))]
    guessed = False
    if label is None and undecided:
        label = _named_label(file, names, undecided, options, target, label_name)
        if label is None and target != "none":
            # Remarks can be classes only if every row has one.
            possible = [k for k in undecided if k not in remarks or (target == "classes" and all(cells[k]))]
            label, guessed = max(possible or undecided), True
    if guessed and label is not None and label in remarks:
        raise InputError(
            f"{file}: {_place(names, label)} is the last, but it seems to hold remarks",
            mend="Name the column of labels with --label.",
        )
    skipped |= {k: "holds remarks" for k in remarks if k != label}
    if target == "none" and label is not None:
        skipped[label], label = "holds labels, which the problem does not use", None
    features = tuple(k for k in cells if k not in dropped and k not in skipped and k != label)
    if not features:
        raise InputError(f"{file}: no column is left for the features; a row needs at least one beside its label")
    notes = tuple(f"C{_place(names, k)[1:]} {reason}, and was skipped." for k, reason in skipped.items())
    return Columns(names, features, label, tuple(k for k in range(len(names)) if k not in cells), guessed, notes)


def column_called(file: str, names: Sequence[str], columns: Sequence[int], wanted: str, flag: str) -> int:
    """The column with this name, in this or another letter case, or else with this number."""
    wanted = wanted.strip()
    matches = [k for k in columns if names[k] == wanted]
    matches = matches or [k for k in columns if names[k].casefold() == wanted.casefold()]
    if len(matches) > 1:
        raise InputError(f"{file}: {flag} {wanted!r} names more than one column; give the column's number")
    numbered = [k for k in columns if str(k + 1) == wanted]
    if not matches and not numbered:
        known = f"The columns are {listed([names[k] for k in columns])}" if any(names) else "The file has no header"
        raise InputError(
            f"{file}: {flag} {wanted!r} names no column",
            mend=f"{known}; a number from 1 to {columns[-1] + 1} names a column too.",
        )
    return (matches or numbered)[0]


def _place(names: Sequence[str], column: int) -> str:
    return f"column {column + 1}" + (f" ({quoted(names[column])})" if names[column] else "")


def _words(name: str) -> str:
    """`PassengerId` and `passenger_id` both give `passenger id`."""
    return " ".join(re.findall(r"#|[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _why_only_a_name(file: str, names: Sequence[str], column: int, cells: list[str], is_first: bool) -> str | None:
    """A column is skipped if both its name and its cells say that it is no feature. If just one does, the user says."""
    name = _words(names[column])
    unnamed = any(names) and UNNAMED.fullmatch(name) is not None and (is_first or bool(name))
    named_as_id = IDS.fullmatch(name) is not None
    if not (is_first or unnamed or named_as_id):
        return None
    counts = counts_rows(cells)
    wholes = all(whole(cell) is not None for cell in cells)
    texts = not all(is_number(cell) or is_missing(cell) for cell in cells)
    if unnamed and (wholes or texts):
        return "has no name, so it was taken as row names"
    if (named_as_id or name in COUNTERS) and counts:
        return "numbers the rows"
    if named_as_id and texts and len(set(cells)) > 2:
        return "names the rows"
    fewest = 3 if COUNTERS_OR_FEATURES.fullmatch(name) else FEWEST_COUNTED
    if unnamed or (named_as_id and wholes) or (counts and len(cells) >= fewest):
        called = names[column] if re.fullmatch(r"\w+", names[column]) else column + 1
        raise InputError(
            f"{file}: {_place(names, column)} could be a feature, or could only identify the rows",
            mend=f"Say which with --keep {called} or --drop {called}.",
        )
    return None


def _named_label(
    file: str,
    names: Sequence[str],
    cells: dict[int, list[str]],
    options: TableOptions,
    target: Target,
    label_name: str | None,
) -> int | None:
    """The column whose name says that it is the label. A name such as `y` counts only if its cells agree."""

    def fits(column: int) -> bool:
        values = {label_value(cell) for cell in set(cells[column]) if not is_missing(cell)}
        if target == "real":
            return all(is_number(cell) or is_missing(cell) for cell in cells[column])
        return len(values) <= 2 or not values.isdisjoint(map(label_value, options.classes or ()))

    words = {k: _words(names[k]) for k in cells}
    last = max((k for k in cells if not REMARKS.fullmatch(words[k])), default=min(cells))
    named = [k for k in cells if words[k] in LABELS]
    if target == "none":
        named = named or [k for k in (last,) if words[k] == "class"]
    elif not named:
        possible = [k for k in cells if LABELS_OR_FEATURES.fullmatch(words[k]) or names[k] == label_name]
        if last in possible:
            return last
        named = [k for k in possible if fits(k)] or [k for k in possible if words[k] != "y" and not fits(last)]
        # Of real numbers any column would do, so there a first `y` is believed.
        if named and fits(last) and not (target == "real" and named == [min(cells)] and words[named[0]] == "y"):
            named.append(last)
    if len(named) > 1:
        raise InputError(
            f"{file}: the label could be {' or '.join(_place(names, k) for k in named)}", mend="Say which with --label."
        )
    return named[0] if named else None
