"""A document as files. Everything is made in memory first, so a failure leaves what was there as it was."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from numeric.report.checksums import with_checksum
from numeric.report.typesetting import require_tex, typeset
from proofs.language.errors import InputError
from proofs.writeup.document import Document
from proofs.writeup.preparation import Detail
from proofs.writeup.printing import figure_files, render

SUFFIXES = (".tex", ".pdf", ".html", ".md")


def check_output(path: Path, fragment: bool) -> None:
    """Refuse an output that cannot be written, before any work is done for it."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot tell a format from the name `{path}`", mend="End it in .tex, .pdf, .html or .md.")
    _check_regular(path)
    if not path.parent.is_dir():
        raise InputError(f"there is no folder `{path.parent}` to write `{path.name}` in")
    if suffix == ".pdf" and fragment:
        raise InputError("a fragment is no whole document, so it has no PDF", mend="Write it to a .tex file.")
    if suffix == ".pdf":
        require_tex()


def _check_regular(path: Path) -> None:
    if os.path.exists(path) and not path.is_file():
        raise InputError(f"`{path}` is {'a folder' if path.is_dir() else 'not an ordinary file'}")


def figure_folder(path: Path) -> str:
    """A name that LaTeX and Markdown take as it is, and that two documents never share a figure in.

    `hw_1.md` has `hw_1-figures`, and `my notes.md` has `my-notes-`, a hash of its name, and `-figures`.
    """
    words = re.findall(r"[A-Za-z0-9_-]+", path.stem)
    if words != [path.stem] or not path.suffix.islower():
        words.append(hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8])
    return "-".join([*words, "figures"])


def drawing_format(path: Path) -> Literal["pdf", "svg"]:
    return "pdf" if path.suffix.lower() in (".tex", ".pdf") else "svg"


def contents_of(document: Document, path: Path, detail: Detail, fragment: bool) -> dict[Path, bytes]:
    """The file at `path`, and the figures that it needs in a folder beside it."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        sources = contents_of(document, Path("report.tex"), detail, False)
        return {path: typeset(sources.pop(Path("report.tex")), sources)}
    if suffix == ".html":
        return {path: render(document, "html", detail=detail, fragment=fragment).encode()}
    folder = figure_folder(path)
    drawn = drawing_format(path)
    text = render(
        document, "latex" if suffix == ".tex" else "markdown", detail=detail, fragment=fragment, figures=f"{folder}/"
    )
    figures = {path.parent / folder / name: data for name, data in figure_files(document, drawn, detail).items()}
    return {**figures, path: text.encode()}


def write(files: Mapping[Path, bytes]) -> None:
    """Write every file with its checksum beside its place, and only then move them all in."""
    path = Path()
    try:
        with ExitStack() as stack:
            staged = {}
            for path, data in files.items():
                path.parent.mkdir(exist_ok=True)
                place = path.resolve()
                _check_regular(path)
                scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix=".zerogap-", dir=place.parent))
                staged[place] = Path(scratch, "new")
                staged[place].write_bytes(with_checksum(path, data))
                if place.exists():
                    shutil.copymode(place, staged[place])
            for path, temporary in staged.items():
                os.replace(temporary, path)
    except OSError as error:
        raise InputError(f"cannot write `{path}`: {error.strerror}") from error
