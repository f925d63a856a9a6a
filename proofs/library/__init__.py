"""The built-in problems and proofs."""

from __future__ import annotations

import difflib
import os
import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from proofs.functions import files as function_files
from proofs.language.errors import InputError, Source
from proofs.language.syntax import Problem
from proofs.reading.reader import parse_problem, read_source

_FOLDER = Path(__file__).parent
_PAPERS = (".tex", ".md", ".markdown")
_OWN_OPENING = r"(?:\s|#[^\n]*\n)*(?:title\s*[\"“]|(?:given|assume|define|variables|notation)\b[^\n$]*\n(?![^#\"]*\$))"


def _files() -> dict[str, Path]:
    return {path.stem: path for path in [*sorted(_FOLDER.glob("*.proof")), *sorted(_FOLDER.glob("problems/*.opt"))]}


def _proofs_in(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob(f"{folder}/*.proof"))}


def chapter_names() -> tuple[str, ...]:
    """The names of the proof files that go beyond the core library, such as `boosting`."""
    return tuple(_proofs_in("chapters"))


def foundation_names() -> tuple[str, ...]:
    """The names of the proof files with the textbook theorems that the others import."""
    return tuple(_proofs_in("foundations"))


def problem_names() -> tuple[str, ...]:
    return tuple(name for name, path in _files().items() if path.suffix == ".opt")


def proof_names() -> tuple[str, ...]:
    """The names of the core library's proof files. A result such as `svm.dual` is in the file `svm`."""
    return tuple(name for name, path in _files().items() if path.suffix == ".proof")


def function_names() -> tuple[str, ...]:
    """The names of the proof files about functions, such as `exp`."""
    return tuple(function_files.paths())


def source_of(name: str) -> Source:
    """The text of a built-in problem or proof file. The name of a result gives the file that it is in."""
    files = function_files.paths() | _proofs_in("foundations") | _proofs_in("chapters") | _files()
    path = files.get(name.partition(".")[0])
    if path is None or (path.suffix == ".opt" and name not in (path.stem, path.name)):
        near = difflib.get_close_matches(name, files, 1)
        mend = f"Did you mean `{near[0]}`? " if near else ""
        raise InputError(
            f"`{name}` is neither a file nor built in", mend=f"{mend}`zerogap list` shows what is built in."
        )
    return Source(path.name, read_source(path).text)


def resolve(target: str | os.PathLike[str]) -> Source:
    """The text of a file, of standard input for `-`, or else of the built-in of that name."""
    name = _without_pick(os.fspath(target))[0]
    if name == "-" and isinstance(target, str):
        return _standard_input()
    is_path = (
        not isinstance(target, str) or os.path.dirname(name) or name.lower().endswith((".opt", ".proof", *_PAPERS))
    )
    return read_source(name) if is_path or os.path.isfile(name) else source_of(name)


def _without_pick(target: str) -> tuple[str, str | None]:
    """`paper.tex#eq:primal` gives `paper.tex` and `eq:primal`."""
    found = re.fullmatch(r"(?is)(-|.*\.(?:tex|md|markdown))#(.+)", target)
    return (found[1], found[2]) if found and not os.path.isfile(target) else (target, None)


@cache
def _standard_input() -> Source:
    try:
        return Source("-", sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n"))
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


def load_problem(
    target: str | os.PathLike[str],
    sizes: Sequence[str] = (),
    *,
    variables: str | Sequence[str] = (),
    given: Sequence[str] = (),
    primal: Problem | None = None,
) -> Problem:
    """The problem in a file, or else the built-in one of that name.

    A claimed dual may use the `sizes` of its `primal`, and in LaTeX its givens too. See `parse_latex` for the rest.
    """
    source, pick = resolve(target), _without_pick(os.fspath(target))[1]
    if source.name.endswith(".proof"):
        mend = "Use `zerogap prove` for it. `zerogap list` shows the built-in problems."
        raise InputError(f"`{os.fspath(target)}` holds claims, and is not an optimisation problem", mend=mend)
    return problem_in(source, sizes, pick=pick, variables=variables, given=given, primal=primal)


def problem_in(
    source: Source,
    sizes: Sequence[str] = (),
    *,
    pick: str | None = None,
    variables: str | Sequence[str] = (),
    given: Sequence[str] = (),
    primal: Problem | None = None,
) -> Problem:
    """A text is in zerogap's language if its name ends in `.opt` or it opens with a heading, and else LaTeX."""
    signs_of_latex = source.name.lower().endswith(_PAPERS) or re.search(r"[$\\]", source.text)
    is_plain = not signs_of_latex or re.match(_OWN_OPENING, source.text)
    if source.name.endswith(".opt") or is_plain:
        if pick or variables or given:
            raise InputError(f"{source.name} is not LaTeX", mend="State its givens and variables in the file itself.")
        return parse_problem(source.text, source.name, primal.setting.sizes if primal else sizes)
    from proofs.latex.reader import parse_latex

    return parse_latex(source.text, source.name, pick=pick, variables=variables, given=given, primal=primal)
