"""The one document model, which the terminal, LaTeX, Markdown and HTML printers share.

A string is always text, whatever characters it holds. Mathematics is always a tree of the language.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from proofs.language.syntax import Constraint, Declaration, Expr, Problem, Range, Signature, Statement

Formula = Expr | Statement | Constraint | Declaration | Signature | Range
Notation = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Reference:
    """The number of the block with this label: `(3)` for a formula, `Theorem 2`, `Table 1` or `Figure 4` otherwise."""

    label: str


@dataclass(frozen=True)
class Code:
    """A command, a file name or the name of a result."""

    text: str


@dataclass(frozen=True)
class Emphasis:
    text: str


@dataclass(frozen=True)
class Rounded:
    """A computed number, to `digits` significant digits."""

    value: float
    digits: int = 10


Inline = str | Formula | Reference | Code | Emphasis | Rounded
Text = Inline | tuple[Inline, ...]
"""One piece, or several that are joined with nothing between them."""


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text
    lead: str | None = None
    """A few words that open the paragraph in bold."""


@dataclass(frozen=True)
class Display:
    """Formulas set apart, one to a line. With a label they share one number."""

    formulas: tuple[Formula, ...]
    label: str | None = None
    end: str = ""
    """The punctuation that follows the last formula."""
    labels: tuple[str | None, ...] = ()
    """In place of `label`, one for each formula that has a number of its own."""
    headings: tuple[str, ...] = ()
    """A word or two to the left of each formula; empty for one that goes with the formula above."""


@dataclass(frozen=True)
class Link:
    """One line of a chain: `relation expression`, because of `reason`."""

    relation: str
    expression: Expr
    reason: Text = ()
    routine: bool = False
    """Merged with the next line unless the full detail is asked for."""


@dataclass(frozen=True)
class Chain:
    """A calculation, aligned at its relations."""

    start: Expr
    links: tuple[Link, ...]
    label: str | None = None
    end: str = ""


@dataclass(frozen=True)
class Program:
    """An optimisation problem: its objective over its variables, and its constraints."""

    problem: Problem
    label: str | None = None
    multipliers: bool = False
    """Whether each constraint's label is shown beside it."""
    end: str = ""


@dataclass(frozen=True)
class Result:
    """A numbered statement."""

    kind: Literal["Theorem", "Lemma", "Corollary", "Claim", "Definition", "Example"]
    body: tuple[Block, ...]
    title: Text = ()
    label: str | None = None


@dataclass(frozen=True)
class Proof:
    body: tuple[Block, ...]


@dataclass(frozen=True)
class Items:
    items: tuple[Text, ...]


@dataclass(frozen=True)
class Table:
    """Rows of cells. With no headers it is a list of facts, a name and its value to a row."""

    headers: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]
    caption: Text = ()
    label: str | None = None


@dataclass(frozen=True)
class Figure:
    """A vector drawing. The terminal leaves it out."""

    label: str
    caption: Text
    draw: Callable[[Literal["pdf", "svg"]], bytes]


@dataclass(frozen=True)
class Verbatim:
    """Lines to copy, such as a data file."""

    text: str


@dataclass(frozen=True)
class Routine:
    """Blocks that are shown only where the full detail is asked for."""

    body: tuple[Block, ...]


@dataclass(frozen=True)
class Scope:
    """Blocks with labels of their own, in which names print as `notation` says."""

    body: tuple[Block, ...]
    notation: Notation = ()


Block = (
    Heading
    | Paragraph
    | Display
    | Chain
    | Program
    | Result
    | Proof
    | Items
    | Table
    | Figure
    | Verbatim
    | Routine
    | Scope
)


@dataclass(frozen=True)
class Document:
    title: str | None
    blocks: tuple[Block, ...]


def is_numbered(block: Display | Chain | Program) -> bool:
    return bool(block.label or (isinstance(block, Display) and any(block.labels)))


def has_headings(block: Display | Chain | Program) -> bool:
    return isinstance(block, Program) or (isinstance(block, Display) and bool(block.headings))


def pieces(text: Text) -> tuple[Inline, ...]:
    """A text as the sequence of its pieces."""
    return text if isinstance(text, tuple) else (text,)
