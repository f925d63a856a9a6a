"""Marks as LaTeX, and an estimate of their width that errs on the wide side."""

from __future__ import annotations

import re
from typing import Literal

from proofs.writeup.mathematics.marks import (
    MINUS,
    Accented,
    Break,
    Cases,
    Glyph,
    Grid,
    Line,
    Mark,
    Root,
    Scripted,
    Space,
    Stacked,
)
from proofs.writeup.tex_text import MATH_COMMANDS, escape, text_width

Dialect = Literal["latex", "mathjax"]

_FONTS = {"italic": "mathit", "upright": "mathrm", "bold": "mathbf", "blackboard": "mathbb", "calligraphic": "mathcal"}
_OPENING = {"|": r"\lvert", "‖": r"\lVert", "{": r"\lbrace", "⌊": r"\lfloor", "⌈": r"\lceil"}
_CLOSING = {"|": r"\rvert", "‖": r"\rVert", "}": r"\rbrace", "⌋": r"\rfloor", "⌉": r"\rceil"}
_SIZES = ("", "big", "Big", "bigg")
_SPACES = {"gap": ("", 0.0), "thin": (r"\,", 0.17), "word": ("\\ ", 0.33), "quad": (r"\quad ", 1.0)}
_MATHJAX_SIGNS = {
    "\\": r"\backslash",
    "^": r"\hat{\ }",
    "~": r"\sim",
    "<": r"\lt",
    ">": r"\gt",
    "`": "'",
    "|": r"\vert",
}
_LETTERS_BY_WIDTH = {
    0.4: "iltι.!′",
    0.5: "bcejoqrsδϵεθℓ0123456789∗",
    0.6: "adfghknpuvxyzIζηϑκνξρτυ",
    0.7: "JLSαβγλμσϕφχψΓΞ/∂",
    0.8: "wACEFGOPRTYZπωΛΣΥΨ",
    1.0: "HKNX∞",
    1.1: "MW",
    1.35: "…",
}
_WIDTHS = {letter: width for width, letters in _LETTERS_BY_WIDTH.items() for letter in letters}
_ITALIC = (
    dict.fromkeys("bcegqvxz", 0.47) | dict.fromkeys("adhkopy", 0.52) | {"s": 0.41, "r": 0.43, "t": 0.34, "i": 0.31}
)
SCRIPT_SCALE = 0.76


def source(line: Line, dialect: Dialect = "latex") -> str:
    written = ""
    for mark in line:
        piece = "{-}" if mark == MINUS and written.endswith(("\\ ", r"\quad ")) else _source(mark, dialect)
        if piece[:1].isalnum() and re.search(r"(\\[A-Za-z]+|[_^]\w|[_^]\{[^{}]*\})$", written[-40:]):
            written += " "
        written += piece[1:] if piece[:1] == written[-1:] == " " else piece
    return written.strip() + (" " if written.endswith("\\ ") else "")


def cell(line: Line, dialect: Dialect = "latex") -> str:
    """A line for a column of an alignment, where TeX would take a leading minus for a subtraction."""
    written = source(line, dialect)
    return "{-}" + written[1:] if line[:1] == (MINUS,) else written


def text_in_mathematics(text: str, dialect: Dialect, font: str = "text") -> str:
    """Any characters, as text inside a formula. MathJax has no escapes in text, so there they stand outside it."""
    if dialect == "latex":
        return rf"\{font}{{{escape(text, breakable=False)}}}"
    stretches = re.split(r"([\\^~<>`|_{}$%#&])", " ".join(re.split(r"\s", text)))
    return "".join(
        "{" + _MATHJAX_SIGNS.get(stretch, "\\" + stretch) + "}" if position % 2 else rf"\{font}{{{stretch}}}"
        for position, stretch in enumerate(stretches)
        if stretch
    )


def _source(mark: Mark, dialect: Dialect) -> str:
    match mark:
        case Glyph():
            return _glyph(mark, dialect)
        case Scripted(Glyph(_, "text") as base, below):
            return rf"\underset{{{_compact(below, dialect)}}}{{{_glyph(base, dialect)}}}"
        case Scripted(base, below, above):
            written = _source(base, dialect).strip()
            if isinstance(base, Scripted):
                written = f"{{{written}}}"
            return written + _script("_", below, dialect) + _script("^", above, dialect)
        case Stacked(top, bottom, binomial):
            return rf"\{'binom' if binomial else 'frac'}{{{source(top, dialect)}}}{{{source(bottom, dialect)}}}"
        case Root(body):
            return rf"\sqrt{{{source(body, dialect)}}}"
        case Accented(body, accent):
            return rf"\{accent}{{{source(body, dialect)}}}"
        case Cases(rows):
            lines = r" \\ ".join(f"{source(value, dialect)} & {source(when, dialect)}" for value, when in rows)
            return rf"\begin{{cases}} {lines} \end{{cases}}"
        case Grid(blocks):
            lines = r" \\ ".join(" & ".join(f"{{{source(block, dialect)}}}" for block in row) for row in blocks)
            return rf"\begin{{bmatrix}} {lines} \end{{bmatrix}}"
        case Space(kind):
            return _SPACES[kind][0]
        case Break():
            return ""


def _compact(line: Line, dialect: Dialect) -> str:
    """A line with only the spaces that TeX needs."""
    kept = r"(\\[A-Za-z]+ (?=[A-Za-z])|\\ |\\text[a-z]*\{[^{}]*\})| "
    return re.sub(kept, lambda found: found[1] or "", source(line, dialect))


def _script(sign: str, line: Line, dialect: Dialect) -> str:
    written = _compact(line, dialect)
    bare = re.fullmatch(r"[A-Za-z0-9*]|\\top|\\infty", written)
    return "" if not line else sign + written if bare else f"{sign}{{{written}}}"


def _glyph(glyph: Glyph, dialect: Dialect) -> str:
    text, role = glyph.text, glyph.role
    if role == "text":
        return text_in_mathematics(text, dialect)
    if role in ("open", "close"):
        bracket = (_OPENING if role == "open" else _CLOSING).get(text, text)
        if dialect == "latex" and text in "{}":
            bracket = "\\" + text
        return rf"\{_SIZES[glyph.size]}{'l' if role == 'open' else 'r'}{bracket}" if glyph.size else bracket
    if text == ":":
        return r"\colon "
    if role == "operator" and len(text) > 1:
        return "\\" + text
    if role in _FONTS:
        return _letters(text, role, dialect)
    written = "".join(MATH_COMMANDS.get(character, character) for character in text)
    if not written.isascii():
        return text_in_mathematics(text, dialect)
    return f" {written} " if role in ("binary", "relation") else f"{written} " if role == "punctuation" else written


def _letters(text: str, role: str, dialect: Dialect) -> str:
    if text in MATH_COMMANDS:
        return rf"\boldsymbol{{{MATH_COMMANDS[text]}}}" if role == "bold" else MATH_COMMANDS[text]
    if not re.fullmatch(r"\w+", text, re.ASCII):
        return text_in_mathematics(text, dialect, "textit" if role == "italic" else "text")
    if role == "italic" and len(text) == 1 and text != "_":
        return text
    font = "mathbf" if role in ("blackboard", "calligraphic") and not text.isupper() else _FONTS[role]
    return rf"\{font}{{" + text.replace("_", r"\_") + "}"


def width(line: Line, script: bool = False) -> float:
    """In ems of the surrounding text, for Computer Modern or Palatino."""
    return sum(_width(mark, script) for mark in line)


def _width(mark: Mark, script: bool) -> float:
    match mark:
        case Glyph():
            return _glyph_width(mark, script)
        case Scripted(base, below, above):
            scripts = SCRIPT_SCALE * max(width(below, True), width(above, True)) + 0.05
            if isinstance(base, Glyph) and base.role in ("operator", "text") and base.size:
                return max(_width(base, script), scripts + 0.3)
            return _width(base, script) + scripts
        case Stacked(top, bottom, binomial, large):
            inner = max(width(top, script), width(bottom, script)) * (1 if large else SCRIPT_SCALE)
            return inner + (1.5 if binomial else 0.3)
        case Root(body):
            return width(body, script) + 1.0
        case Accented(body):
            return width(body, script)
        case Cases(rows):
            return max(width(value) for value, _ in rows) + max(width(when) for _, when in rows) + 2.2
        case Grid(blocks):
            return sum(max(map(width, column)) + 1.0 for column in zip(*blocks, strict=True)) + 0.5
        case Space(kind):
            return _SPACES[kind][1]
        case Break():
            return 0.0


def _glyph_width(glyph: Glyph, script: bool) -> float:
    text, room = glyph.text, 0.0 if script else 1.0
    match glyph.role:
        case "binary":
            return 0.8 + 0.45 * room
        case "relation":
            return 0.84 + 0.56 * room
        case "punctuation":
            return 0.28 + 0.17 * room
        case "open" | "close":
            return (0.43 if text in "()[]|" else 0.55) + 0.11 * glyph.size
        case "operator":
            return (text_width(text) if len(text) > 1 else 1.45 if glyph.size else 1.06) + 0.3
        case "text" | "upright":
            return text_width(text)
    if glyph.role == "italic" and (len(text) > 1 or not (text.isascii() or text in MATH_COMMANDS)):
        return sum(_ITALIC.get(each) or text_width(each) for each in text) + 0.1
    letters = sum(_WIDTHS.get(each, 0.9) for each in text)
    return letters * (1.15 if glyph.role == "bold" else 1.0)
