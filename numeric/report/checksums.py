"""A comment with a checksum in each file of a report, by which a later run knows that it may replace the file."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from proofs.language.errors import InputError

COMMENT = re.compile(rb"(?:% |<!-- )Written by zerogap, checksum ([0-9a-f]{16})(?: -->)?\n")
PERCENT, MARKUP = b"%% Written by zerogap, checksum %b\n", b"<!-- Written by zerogap, checksum %b -->\n"
PLACES = {
    ".tex": (PERCENT, b"\\end{document}"),
    ".pdf": (PERCENT, b"startxref"),
    ".html": (MARKUP, b"</html>"),
    ".svg": (MARKUP, b"</svg>"),
    ".md": (MARKUP, None),
}
"""The comment, and what it stands before. In a PDF that is after everything that is found by its offset."""
USE_FORCE = "Choose another name with -o, or pass --force to replace it."


def with_checksum(path: Path, content: bytes) -> bytes:
    comment, closing = PLACES[path.suffix.lower()]
    if closing is None or (place := content.rfind(closing)) < 0:
        content += b"\n"
        place = len(content)
    return content[:place] + comment % _checksum(content) + content[place:]


def check_replaceable(path: Path) -> None:
    """Refuse a file unless it is absent, empty, or as zerogap wrote it."""
    if not (content := _content(path)):
        return
    if not (comments := list(COMMENT.finditer(content))):
        raise InputError(f"`{path}` exists, and is not marked as written by zerogap", mend=USE_FORCE)
    last = comments[-1]
    if _checksum(content[: last.start()] + content[last.end() :]) != last[1]:
        raise InputError(f"`{path}` was edited after zerogap wrote it", mend=USE_FORCE)


def check_unshared(figure: Path, new: bytes, document: Path) -> None:
    """Refuse to change a figure that another report shows, as a report does that was copied or renamed."""
    if _content(figure) in (b"", _with_plain_line_ends(with_checksum(figure, new))):
        return
    reference = f"{figure.parent.name}/{figure.name}".encode()
    for other in document.parent.glob(f"*{document.suffix}"):
        if other.is_file() and other.resolve() != document.resolve():
            content = _content(other)
            if COMMENT.search(content) and re.search(rb"[({]" + re.escape(reference), content):
                raise InputError(f"`{figure}` would change, and the report `{other}` shows it", mend=USE_FORCE)


def _content(path: Path) -> bytes:
    try:
        return _with_plain_line_ends(path.read_bytes()) if path.is_file() else b""
    except OSError as error:
        raise InputError(f"cannot read `{path}`: {error.strerror}") from error


def _with_plain_line_ends(content: bytes) -> bytes:
    """Git on Windows changes them, and that is no edit."""
    return re.sub(rb"\r+\n", b"\n", content)


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(_with_plain_line_ends(content)).hexdigest()[:16].encode()
