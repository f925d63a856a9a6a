"""The built-in problems and proofs."""

from __future__ import annotations

import difflib
import os
from collections.abc import Sequence
from pathlib import Path

from proofs.functions import files as function_files
from proofs.language.errors import InputError, Source
from proofs.language.syntax import Problem
from proofs.reading.reader import parse_problem, read_source

_FOLDER = Path(__file__).parent


def _files() -> dict[str, Path]:
    return {path.stem: path for path in [*sorted(_FOLDER.glob("*.proof")), *sorted(_FOLDER.glob("problems/*.opt"))]}


def _foundations() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("foundations/*.proof"))}


def foundation_names() -> tuple[str, ...]:
    """The names of the proof files with the textbook theorems that the others import."""
    return tuple(_foundations())


def problem_names() -> tuple[str, ...]:
    return tuple(name for name, path in _files().items() if path.suffix == ".opt")


def proof_names() -> tuple[str, ...]:
    """The names of the proof files. A result such as `svm.dual` is in the file `svm`."""
    return tuple(name for name, path in _files().items() if path.suffix == ".proof")


def function_names() -> tuple[str, ...]:
    """The names of the proof files about functions, such as `exp`."""
    return tuple(function_files.paths())


def source_of(name: str) -> Source:
    """The text of a built-in problem or proof file. The name of a result gives the file that it is in."""
    files = function_files.paths() | _foundations() | _files()
    path = files.get(name.partition(".")[0])
    if path is None or (path.suffix == ".opt" and name not in (path.stem, path.name)):
        near = difflib.get_close_matches(name, files, 1)
        mend = f"Did you mean `{near[0]}`? " if near else ""
        raise InputError(
            f"`{name}` is neither a file nor built in", mend=f"{mend}`zerogap list` shows what is built in."
        )
    return Source(path.name, read_source(path).text)


def resolve(target: str | os.PathLike[str]) -> Source:
    """The text of a file, or else of the built-in of that name."""
    name = os.fspath(target)
    is_path = not isinstance(target, str) or os.path.dirname(name) or name.endswith((".opt", ".proof"))
    return read_source(name) if is_path or os.path.isfile(name) else source_of(name)


def load_problem(target: str | os.PathLike[str], sizes: Sequence[str] = ()) -> Problem:
    """The problem in a file, or else the built-in one of that name. A claimed dual may use its primal's `sizes`."""
    source = resolve(target)
    if source.name.endswith(".proof"):
        mend = "Use `zerogap prove` for it. `zerogap list` shows the built-in problems."
        raise InputError(f"`{os.fspath(target)}` holds claims, and is not an optimisation problem", mend=mend)
    return parse_problem(source.text, source.name, sizes)
