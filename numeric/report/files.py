"""A document as files. Everything is made in memory first, so a failure leaves what was there as it was."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from proofs.language.errors import InputError
from proofs.writeup.document import Document
from proofs.writeup.preparation import Detail
from proofs.writeup.printing import figure_files, render

SUFFIXES = (".tex", ".pdf", ".html", ".md")
ENGINE = "pdflatex"
MOST_PASSES = 4
SECONDS_FOR_A_PASS = 120


class TexError(InputError):
    """TeX is missing, or could not make the PDF."""


def check_output(path: Path, fragment: bool) -> None:
    """Refuse an output that cannot be written, before any work is done for it."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot tell a format from the name `{path}`", mend="End it in .tex, .pdf, .html or .md.")
    if path.is_dir():
        raise InputError(f"`{path}` is a folder")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder `{path.parent}` to write `{path.name}` in")
    if suffix == ".pdf" and fragment:
        raise InputError("a fragment is no whole document, so it has no PDF", mend="Write it to a .tex file.")
    if suffix == ".pdf" and not shutil.which(ENGINE):
        raise TexError(f"a PDF needs `{ENGINE}`, which is not on PATH", mend="Install TeX, or write .html or .tex.")


def contents_of(document: Document, path: Path, detail: Detail, fragment: bool) -> dict[Path, bytes]:
    """The file at `path`, and the figures that it needs in a folder beside it."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return {path: typeset(contents_of(document, Path("report.tex"), detail, False), Path("report.tex"))}
    if suffix == ".html":
        return {path: render(document, "html", detail=detail, fragment=fragment).encode()}
    folder = re.sub(r"[^A-Za-z0-9-]+", "-", path.stem).strip("-") + "-figures"
    drawn: Literal["pdf", "svg"] = "pdf" if suffix == ".tex" else "svg"
    text = render(
        document, "latex" if suffix == ".tex" else "markdown", detail=detail, fragment=fragment, figures=f"{folder}/"
    )
    figures = {path.parent / folder / name: data for name, data in figure_files(document, drawn, detail).items()}
    return {**figures, path: text.encode()}


def typeset(sources: Mapping[Path, bytes], main: Path) -> bytes:
    """Run TeX, with no shell escape and in a folder of its own, until the references settle."""
    command = [ENGINE, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(
            {
                folder / ("report.tex" if path == main else path.relative_to(main.parent)): data
                for path, data in sources.items()
            }
        )
        for _ in range(MOST_PASSES):
            try:
                run = subprocess.run(
                    command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_FOR_A_PASS
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise TexError(f"`{ENGINE}` did not finish: {error}") from error
            said = run.stdout.decode(errors="replace")
            if run.returncode or not (folder / "report.pdf").is_file():
                cause = next((line[2:] for line in said.splitlines() if line.startswith("! ")), "it gave no reason")
                mend = "A report needs Debian's texlive-latex-recommended and texlive-fonts-recommended, or the like."
                raise TexError(f"`{ENGINE}` failed: {cause}", mend=mend)
            if "Rerun" not in said.replace("\n", ""):
                break
        return (folder / "report.pdf").read_bytes()


def write(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, and only then move them all in."""
    path = Path()
    try:
        with ExitStack() as stack:
            staged = {}
            for path, data in files.items():
                path.parent.mkdir(exist_ok=True)
                place = path.resolve()
                if place.is_dir():
                    raise InputError(f"`{path}` is a folder")
                scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix=".zerogap-", dir=place.parent))
                staged[place] = Path(scratch, "new")
                staged[place].write_bytes(data)
                if place.exists():
                    shutil.copymode(place, staged[place])
            for path, temporary in staged.items():
                os.replace(temporary, path)
    except OSError as error:
        raise InputError(f"cannot write `{path}`: {error.strerror}") from error
