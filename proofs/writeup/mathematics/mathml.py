"""Marks as MathML Core, which browsers draw with no script."""

from __future__ import annotations

import unicodedata
from html import escape

from proofs.writeup.mathematics.marks import (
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

_SPACES = {"thin": "0.17em", "word": "0.33em", "quad": "1em"}
_SIZES = ("", "", "1.9em", "2.4em")
_ACCENTS = {"hat": "ˆ", "bar": "¯", "tilde": "˜", "dot": "˙", "vec": "→"}
_ALPHABETS = {"bold": "BOLD", "blackboard": "DOUBLE-STRUCK", "calligraphic": "SCRIPT"}
_TIGHT = 'lspace="0" rspace="0"'


def source(line: Line, display: bool = False) -> str:
    style = ' displaystyle="true"' if display else ""
    return f"<math{style}>{_row(line)}</math>" if line else ""


def _row(line: Line, script: bool = False) -> str:
    elements = []
    for before, mark in zip((None, *line), line, strict=False):
        if _is_named_operator(mark) and isinstance(before, Break) and before.lead:
            elements.append(_element(Space("thin"), script))
        if mark == Space("gap") and _is_named_operator(before):
            mark = Space("thin")
        elements.append(_element(mark, script))
    return f"<mrow>{''.join(elements)}</mrow>"


def _is_named_operator(mark: Mark | None) -> bool:
    base = mark.base if isinstance(mark, Scripted) else mark
    return isinstance(base, Glyph) and base.role == "operator" and len(base.text) > 1


def _element(mark: Mark, script: bool) -> str:
    match mark:
        case Glyph():
            return _glyph(mark, script)
        case Scripted(base, below, above):
            limits = isinstance(base, Glyph) and base.role in ("operator", "text") and base.size > 0
            tags = ("munder", "mover", "munderover") if limits else ("msub", "msup", "msubsup")
            tag = tags[2 if below and above else 1 if above else 0]
            scripts = "".join(_row(line, True) for line in (below, above) if line)
            written = _element(base, script)
            if isinstance(base, Glyph) and base.role == "close" and base.size:
                # Chromium does not stretch a bracket that is the whole base of a script.
                written = f"<mrow><mn></mn>{written}</mrow>"
            elif isinstance(base, Glyph) and base.role == "italic" and below:
                # Else a subscript hangs lower from y than from x.
                written = f'<mpadded depth="0">{written}</mpadded>'
            return f"<{tag}>{written}{scripts}</{tag}>"
        case Stacked(top, bottom, False):
            return f"<mfrac>{_row(top)}{_row(bottom)}</mfrac>"
        case Stacked(top, bottom):
            return f'<mrow><mo>(</mo><mfrac linethickness="0">{_row(top)}{_row(bottom)}</mfrac><mo>)</mo></mrow>'
        case Root(body):
            return f"<msqrt>{_row(body, script)}</msqrt>"
        case Accented(body, accent):
            return f'<mover accent="true">{_row(body)}<mo stretchy="false">{_ACCENTS[accent]}</mo></mover>'
        case Cases(rows):
            cells = "".join(f"<mtr><mtd>{_row(value)}</mtd><mtd>{_row(when)}</mtd></mtr>" for value, when in rows)
            return f"<mrow><mo>{{</mo><mtable>{cells}</mtable></mrow>"
        case Grid(blocks):
            lines = ("".join(f"<mtd>{_row(block)}</mtd>" for block in row) for row in blocks)
            table = "".join(f"<mtr>{line}</mtr>" for line in lines)
            return f"<mrow><mo>[</mo><mtable>{table}</mtable><mo>]</mo></mrow>"
        case Space(kind) if kind in _SPACES:
            return f'<mspace width="{_SPACES[kind]}"></mspace>'
    return ""


def _glyph(glyph: Glyph, script: bool) -> str:
    text = escape(glyph.text)
    match glyph.role:
        case "text":
            return f"<mtext>{text}</mtext>"
        case "binary" | "relation":
            space = "0" if script else "0.22em" if glyph.role == "binary" else "0.28em"
            return f'<mo lspace="{space}" rspace="{space}">{text}</mo>'
        case "punctuation":
            return f'<mo lspace="0" rspace="{"0" if script else "0.17em"}">{text}</mo>'
        case "open" | "close":
            size = _SIZES[glyph.size]
            reach = (
                f'stretchy="true" symmetric="true" minsize="{size}" maxsize="{size}"' if size else 'stretchy="false"'
            )
            return f"<mo {_TIGHT} {reach}>{text}</mo>"
        case "operator" if len(text) == 1:
            return f"<mo>{text}</mo>"
        case "italic" if len(glyph.text) > 1:
            return f'<mi style="font-style:italic">{text}</mi>'
        case "italic" if glyph.text.isascii() or glyph.text.islower():
            return f"<mi>{text}</mi>"
        case "sign":
            return f"<mn>{text}</mn>" if text[-1].isdigit() else f'<mo {_TIGHT} stretchy="false">{text}</mo>'
    letters = "".join(_in_alphabet(letter, _ALPHABETS.get(glyph.role)) for letter in glyph.text)
    return f'<mi mathvariant="normal">{escape(letters)}</mi>'


def _in_alphabet(letter: str, alphabet: str | None) -> str:
    """The letter's bold, double-struck or script form, which Unicode keeps in one of two blocks."""
    kind = unicodedata.name(letter, "").replace("LATIN ", "").replace("GREEK ", "").replace("LETTER ", "")
    for prefix in ("MATHEMATICAL ", "") if alphabet else ():
        try:
            return unicodedata.lookup(f"{prefix}{alphabet} {kind}")
        except KeyError:
            continue
    return letter
