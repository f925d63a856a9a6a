"""What a typeset formula is made of, whichever format it ends in.

Brackets are marks like any other, with a size of their own, so that a line can be broken inside them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

Role = Literal[
    "italic",
    "upright",
    "bold",
    "blackboard",
    "calligraphic",
    "sign",
    "operator",
    "binary",
    "relation",
    "punctuation",
    "open",
    "close",
    "text",
]


@dataclass(frozen=True)
class Glyph:
    text: str
    role: Role = "sign"
    size: int = 0
    """From 0 to 3 for a bracket. For an operator, more than 0 where its limits stand above and below it."""


@dataclass(frozen=True)
class Scripted:
    base: Mark
    below: Line = ()
    above: Line = ()


@dataclass(frozen=True)
class Stacked:
    """A fraction, or a binomial coefficient."""

    top: Line
    bottom: Line
    binomial: bool = False
    large: bool = True


@dataclass(frozen=True)
class Root:
    body: Line


@dataclass(frozen=True)
class Accented:
    body: Line
    accent: Literal["hat", "bar", "tilde", "dot", "vec"]


@dataclass(frozen=True)
class Cases:
    rows: tuple[tuple[Line, Line], ...]


@dataclass(frozen=True)
class Grid:
    """A matrix, in square brackets."""

    rows: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class Space:
    """`gap` is a space in the terminal alone, where no italics tell one factor from the next."""

    kind: Literal["gap", "thin", "word", "quad"]


@dataclass(frozen=True)
class Break:
    """A place where the line may end, at a cost. The next line then starts with `lead`."""

    cost: int
    lead: Line = ()


Mark = Glyph | Scripted | Stacked | Root | Accented | Cases | Grid | Space | Break
Line = tuple[Mark, ...]

GAP, THIN, WORD, QUAD = Space("gap"), Space("thin"), Space("word"), Space("quad")
COMMA = Glyph(",", "punctuation")
MINUS = Glyph("−")
DOTS = Glyph("…")

AT_WORDS, AT_RELATION, AT_TERM, AT_COMMA, AT_FACTOR, IN_BRACKETS, IN_WORD = 1, 2, 6, 8, 24, 20, 300
"""The costs of a break, from the most natural place to the least."""

LONGEST_WORD = 32


def joined(lines: Iterable[Line], separator: Line) -> Line:
    marks: list[Mark] = []
    for position, line in enumerate(lines):
        marks += (*separator, *line) if position else line
    return tuple(marks)


def listed(lines: Iterable[Line]) -> Line:
    return joined(lines, (COMMA, Break(AT_COMMA)))


def words(text: str) -> Line:
    """Words between two formulas, before which a line may end."""
    return (WORD, Break(AT_WORDS), Glyph(text, "text"), WORD)


def spelled(text: str, role: Role) -> Line:
    """A name or a number, in pieces where it is so long that it might fill a line."""
    starts = range(0, len(text), LONGEST_WORD)
    return joined(((Glyph(text[start : start + LONGEST_WORD], role),) for start in starts), (Break(IN_WORD),))


def enclosed(line: Line) -> Line:
    """The same line, with each of its breaks made dearer."""
    return tuple(replace(mark, cost=mark.cost + IN_BRACKETS) if isinstance(mark, Break) else mark for mark in line)


def bracketed(line: Line, pair: str = "()") -> Line:
    """A line between brackets that are as tall as it is, and taller than plain ones of their kind within."""
    size = max((height(mark) for mark in line), default=0)
    if Glyph(pair[0], "open") in line:
        size = max(size, 1)
    return (Glyph(pair[0], "open", size), *enclosed(line), Glyph(pair[1], "close", size))


def height(mark: Mark) -> int:
    """The size of the brackets that cover a mark."""
    match mark:
        case Glyph(text, "operator", size):
            return 2 if size and len(text) == 1 else 0
        case Glyph(_, _, size):
            return size
        case Scripted(base):
            return height(base)
        case Stacked(top, bottom, large=large):
            return 1 if not large else 3 if any(isinstance(each, Scripted) for each in top + bottom) else 2
        case Root(body):
            return max(map(height, body))
        case Cases() | Grid():
            return 3
    return 0


def with_below(line: Line, below: Line) -> Line:
    """Give a line's last mark a subscript, after any that it has."""
    last = line[-1]
    if not isinstance(last, Scripted):
        return (*line[:-1], Scripted(last, below))
    return (*line[:-1], replace(last, below=(*last.below, COMMA, *below) if last.below else below))


def with_above(line: Line, above: Line) -> Line:
    """Give a line a superscript, outside brackets where it ends in one already."""
    if isinstance(line[-1], Scripted) and line[-1].above:
        line = bracketed(line)
    last = line[-1]
    return (*line[:-1], replace(last, above=above) if isinstance(last, Scripted) else Scripted(last, above=above))


def runs(line: Line) -> list[str | Line]:
    """An inline formula as its stretches of mathematics and the words between them, which are ordinary text."""
    found: list[str | Line] = []
    marks = (mark for at, mark in enumerate(line) if not (isinstance(mark, Break) and line[at - 1] == WORD))
    for wordy, run in groupby(marks, lambda mark: mark == WORD or (isinstance(mark, Glyph) and mark.role == "text")):
        stretch = tuple(run)
        found.append("".join(mark.text if isinstance(mark, Glyph) else " " for mark in stretch) if wordy else stretch)
    return found


def parts(line: Line) -> list[Line]:
    """The stretches of a line between its breaks."""
    found: list[list[Mark]] = [[]]
    for mark in line:
        if isinstance(mark, Break):
            found.append([])
        else:
            found[-1].append(mark)
    return [tuple(part) for part in found]
