"""The data of a problem from a JSON file or a table, and from `--set`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofs.language.build import ONE, constant_of
from proofs.language.errors import InputError
from proofs.language.syntax import Declaration, Expr, Problem, Range
from proofs.reading.data_files import apply_settings, read_data

if TYPE_CHECKING:
    from numeric.tables.options import TableOptions
    from numeric.tables.table import DataTable

_USE_JSON = "Give the data as a JSON object, with one key for each given."


@dataclass(frozen=True)
class LoadedData:
    data: dict[str, Any]
    notes: tuple[str, ...] = ()
    """What the user should know about how a table was read."""


def load_data(
    problem: Problem,
    path: str | PathLike[str] | None,
    settings: Sequence[str] = (),
    options: TableOptions | None = None,
    *,
    exact: bool = False,
) -> LoadedData:
    """Each `NAME=VALUE` in `settings` overrides the file. With `exact`, a table's decimals are read as fractions."""
    if path is None or Path(path).suffix.lower() == ".json":
        _refuse_table_options(options)
        return LoadedData(apply_settings({} if path is None else read_data(path), settings))
    fixed = apply_settings({}, settings)
    bound = _bind_table(problem, Path(path), set(fixed), options, exact)
    return LoadedData({**bound.data, **fixed}, bound.notes)


def load_claim_data(path: str | PathLike[str] | None, settings: Sequence[str]) -> dict[str, Any] | None:
    """The values on which to evaluate a claim, or None if the user gave none."""
    if path is not None and Path(path).suffix.lower() != ".json":
        mend = "For a table, use `zerogap perceptron DATA` or `zerogap svm DATA --lambda L --loo`."
        raise InputError(f"{path}: a claim takes its data as JSON", mend=mend)
    return apply_settings(read_data(path) if path else {}, settings) if path or settings else None


def _refuse_table_options(options: TableOptions | None) -> None:
    """To pass over `--classes` or `--drop` would be to solve on other data than were asked for."""
    for name in ("label", "positive", "classes", "drop"):
        if options and getattr(options, name):
            raise InputError(f"--{name} applies only to a table, and --data names none")


def _dimensions(given: Declaration) -> tuple[tuple[Expr, Expr], ...]:
    ranges = (*given.ranges, *(Range("", ONE, size) for size in given.shape))
    return tuple((each.low, each.high) for each in ranges)


def _bind_table(problem: Problem, path: Path, fixed: set[str], options: TableOptions | None, exact: bool) -> LoadedData:
    """The one given with two dimensions gets the features. Those with one get the label, or a column of their name."""
    from numeric.tables.reader import read_table

    wanted = [given for given in problem.setting.givens if _dimensions(given) and given.name not in fixed]
    matrices = [given for given in wanted if len(_dimensions(given)) > 1]
    lists = [given for given in wanted if given not in matrices]
    if not matrices and lists:
        matrices.append(lists.pop(0))
    if len(matrices) != 1 or len(_dimensions(matrices[0])) > 2:
        needs = ", ".join(f"`{given.name}`" for given in wanted) or "no list of numbers"
        raise InputError(
            f"{path}: a table gives one matrix of features and their labels, but the problem needs {needs}",
            mend=_USE_JSON,
        )
    (features,) = matrices
    label = _label(lists)
    sides = _dimensions(features)
    transposed = label is not None and _dimensions(label)[0] != sides[0]
    for given in lists:
        if _dimensions(given)[0] != sides[-1 if transposed else 0]:
            raise InputError(
                f"{path}: `{given.name}` does not have one entry for each row of a table", given.span, _USE_JSON
            )
    classes = _two_values(label)
    others = [given for given in lists if given is not label]
    table = read_table(
        path,
        options,
        target="none" if label is None else "classes" if classes else "real",
        label_name=label.name if label else None,
        extra_columns=tuple(given.name for given in others),
    )
    data, notes = _columns(table, path, features, others, exact)
    if transposed:
        data[features.name] = data[features.name].T
    if label:
        labels = table.exact_labels() if exact else table.labels
        data[label.name] = [classes[int(each > 0)] for each in table.labels] if classes else labels
        notes.append(f"{label.name} is {f'the column {table.label}' if table.label else 'the label'}.")
    return LoadedData(data, (*table.notes, " ".join(notes)))


def _label(lists: Sequence[Declaration]) -> Declaration | None:
    """A given with two values if there is one, and otherwise the first without bounds, since weights have bounds."""
    ranked = sorted(lists, key=lambda given: (not _two_values(given), given.bounds is not None))
    return ranked[0] if ranked else None


def _two_values(given: Declaration | None) -> list[Any]:
    values = [constant_of(value) for value in given.values] if given else []
    return sorted(value for value in values if value is not None) if len(values) == 2 and None not in values else []


def _columns(
    table: DataTable, path: Path, features: Declaration, others: Sequence[Declaration], exact: bool
) -> tuple[dict[str, Any], list[str]]:
    import numpy as np

    points, names = np.array(table.exact_points(), object) if exact else table.points, list(table.features)
    data = {}
    for given in others:
        if given.name not in names:
            mend = f"Add a column named {given.name}, or use --set {given.name}=[...]."
            raise InputError(f"{path} has no column for `{given.name}`", given.span, mend)
        data[given.name] = points[:, names.index(given.name)]
    kept = [place for place, name in enumerate(names) if name not in data]
    single = len(_dimensions(features)) == 1
    if not kept or (single and len(kept) > 1):
        needs = "one column" if single else "at least one column"
        hint = "Leave columns out with --drop." if kept else None
        raise InputError(
            f"{path}: `{features.name}` needs {needs} of features, but there are {len(kept)}", features.span, hint
        )
    notes = [f"{name} is the column of that name." for name in data]
    span = names[kept[0]] if len(kept) == 1 else f"{names[kept[0]]} to {names[kept[-1]]}"
    data[features.name] = points[:, kept[0]] if single else points[:, kept]
    return data, [
        f"{features.name} holds {len(points):,} rows of {len(kept):,} feature{'s' * (len(kept) > 1)} ({span}).",
        *notes,
    ]
