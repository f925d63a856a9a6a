"""Vector drawings that come out the same on every run, whatever the user's Matplotlib settings are."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from proofs.writeup.document import Figure, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Sheet

WIDTH = 6.1
"""In inches: the width of a report's text."""

INK, BLUE, ORANGE, PALE = "#111111", "#1f4e8c", "#c9701a", "#dcdcdc"
"""Colours only repeat what line styles and markers say already."""

_SETTINGS: dict[Any, Any] = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "lines.markeredgewidth": 0.8,
    "pdf.fonttype": 42,
    "svg.hashsalt": "zerogap",
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None, "Creator": None, "Format": None, "Type": None}}


def figure(label: str, caption: Text, height: float, paint: Callable[[Sheet], None]) -> Figure:
    """A figure that is painted when it is first asked for. Until then it can be pickled, if `paint` can."""
    return Figure(label, caption, _Drawing(height, paint))


class _Drawing:
    def __init__(self, height: float, paint: Callable[[Sheet], None]) -> None:
        self.height, self.paint, self.pictures = height, paint, dict[str, bytes]()

    @cached_property
    def sheet(self) -> Sheet:
        from matplotlib.figure import Figure as Sheet

        sheet = Sheet(figsize=(WIDTH, self.height))
        self.paint(sheet)
        return sheet

    def __call__(self, format: Literal["pdf", "svg"]) -> bytes:
        import matplotlib

        if format not in self.pictures:
            with matplotlib.rc_context(), io.BytesIO() as drawn:
                matplotlib.rcdefaults()
                matplotlib.rcParams.update(_SETTINGS)
                self.sheet.savefig(drawn, format=format, metadata=_UNDATED[format])
                self.pictures[format] = drawn.getvalue()
        return self.pictures[format]
