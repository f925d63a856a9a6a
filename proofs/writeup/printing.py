"""One entry to the four printers."""

from __future__ import annotations

from typing import Literal

from proofs.writeup.document import Document, Figure
from proofs.writeup.preparation import Detail, contents, prepare

Format = Literal["text", "latex", "markdown", "html"]


def render(
    document: Document, format: Format, *, detail: Detail = "normal", fragment: bool = False, figures: str = ""
) -> str:
    """Print a document.

    A `fragment` of LaTeX or HTML is a body to put in another file. LaTeX and Markdown keep their figures in files of
    their own, whose names start with `figures`.
    """
    prepared = prepare(document, detail)
    match format:
        case "text":
            from proofs.writeup.terminal import terminal

            return terminal(prepared)
        case "latex":
            from proofs.writeup.latex import latex

            return latex(prepared, fragment, figures)
        case "markdown":
            from proofs.writeup.markdown import markdown

            return markdown(prepared, figures)
        case "html":
            from proofs.writeup.webpage import webpage

            return webpage(prepared, fragment)
    raise ValueError(f"no format is called {format!r}")


def figure_files(document: Document, format: Literal["pdf", "svg"], detail: Detail = "normal") -> dict[str, bytes]:
    """Each figure under the name by which the LaTeX or the Markdown refers to it."""
    figures = [block for block in contents(prepare(document, detail).body) if isinstance(block, Figure)]
    return {f"{figure.label}.{format}": figure.draw(format) for figure in figures}
