"""From LaTeX to a PDF."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from proofs.language.errors import InputError

ENGINE = "pdflatex"
MOST_PASSES = 4
SECONDS_FOR_A_PASS = 120
NOT_INSTALLED = re.compile(r"File `[^']*\.(sty|cls|def|fd|tex)' not found|\(TFM\) file|Font .* not found|font file")
_UNDATED = r"\pdfinfoomitdate=1 \pdftrailerid{}\pdfsuppressptexinfo=-1 \input{report.tex}"
"""So that the same source gives the same bytes."""
INSTALL = "Install Debian's texlive-latex-recommended and texlive-fonts-recommended, or the like."


class TexError(InputError):
    """TeX is missing, or could not make the PDF."""


def has_tex() -> bool:
    return shutil.which(ENGINE) is not None


def require_tex() -> None:
    if not has_tex():
        raise TexError(f"a PDF needs `{ENGINE}`, which is not on PATH", mend="Install TeX, or write .html or .tex.")


def typeset(source: bytes, figures: Mapping[Path, bytes]) -> bytes:
    """Run TeX in a folder of its own, with `figures` at their relative paths. If it fails, the folder is kept."""
    require_tex()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, content in {**figures, Path("report.tex"): source}.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(content)
        if (said := _complaint(folder)) is None:
            return (folder / "report.pdf").read_bytes()
        kept = shutil.copytree(folder, tempfile.mkdtemp(prefix="zerogap-tex-"), dirs_exist_ok=True)
    raise _explained(said, Path(kept))


def _complaint(folder: Path) -> str | None:
    """Run TeX, with no shell escape, until the references settle. What it printed if it failed."""
    command = [ENGINE, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-jobname=report", _UNDATED]
    for _ in range(MOST_PASSES):
        try:
            run = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_FOR_A_PASS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"! it did not finish: {error}"
        said = run.stdout.decode(errors="replace")
        if run.returncode or not (folder / "report.pdf").is_file():
            return said
        if "Rerun" not in said.replace("\n", ""):
            break
    return None


def _explained(said: str, folder: Path) -> TexError:
    # TeX breaks what it prints after 79 characters.
    error = re.search(r"^! ?((?:.{77,}\n)?.*)", said, re.MULTILINE)
    cause = error[1].replace("\n", "") if error else "it gave no reason"
    lines = []
    if place := re.search(r"^l\.(\d+) ", said, re.MULTILINE):
        source = (folder / "report.tex").read_text("utf-8").split("\n")
        lines += [f"  line {place[1]}: {line[:200]}" for line in source[int(place[1]) - 1 :][:1]]
    if NOT_INSTALLED.search(cause):
        lines.append(INSTALL)
    log = folder / "report.log"
    lines.append(f"The log is {log}, beside the source." if log.exists() else f"The source is in {folder}.")
    return TexError(f"`{ENGINE}` failed: {cause}", mend="\n".join(lines))
