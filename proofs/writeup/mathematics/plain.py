"""Marks as characters on one line of a terminal."""

from __future__ import annotations

import re

from rich.cells import cell_len

from proofs.writeup.mathematics.marks import Accented, Break, Glyph, Line, Mark, Root, Scripted, Space

_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,", strict=True))
_RAISED = dict(
    zip(
        "0123456789+−()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRUVW⊤∗′×",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵁⱽᵂᵀ*′ˣ",
        strict=True,
    )
)
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "dot": "\u0307", "vec": "\u20d7"}
_LETTERS = {
    ("R", "blackboard"): "ℝ",
    ("Z", "blackboard"): "ℤ",
    ("E", "blackboard"): "𝔼",
    ("P", "blackboard"): "ℙ",
    ("0", "bold"): "𝟎",
    ("1", "bold"): "𝟏",
    ("I", "bold"): "𝐈",
}


def source(line: Line, script: bool = False) -> str:
    written = ""
    for mark in line:
        piece = _source(mark, script)
        written += piece[1:] if piece[:1] == written[-1:] == " " else piece
    return written


def width(line: Line) -> float:
    return cell_len(source(line))


def _source(mark: Mark, script: bool) -> str:
    match mark:
        case Glyph(text, "binary" | "relation"):
            return text if script else f" {text} "
        case Glyph(text, "punctuation"):
            return text if script else f"{text} "
        case Glyph(text, role):
            return _LETTERS.get((text, role)) or "".join(filter(str.isprintable, text))
        case Scripted(Glyph(text, "operator"), below, above):
            low, high = source(below, True), source(above, True)
            if all(each in _LOWERED for each in low) and all(each in _RAISED for each in high):
                return text + _script(low, _LOWERED, "_") + _script(high, _RAISED, "^")
            return f"{text}_{{{low}..{high}}}" if high else f"{text}_{{{low}}}"
        case Scripted(base, below, above):
            scripts = _script(source(below, True), _LOWERED, "_") + _script(source(above, True), _RAISED, "^")
            return _source(base, script) + scripts
        case Root(body):
            return f"√({source(body, script)})"
        case Accented(body, accent):
            return source(body, script) + _ACCENTS[accent]
        case Space(kind):
            return "" if script and kind == "gap" else "  " if kind == "quad" else " "
        case Break():
            return ""
    raise TypeError(f"a terminal has no room for {mark!r}")


def _script(text: str, small: dict[str, str], sign: str) -> str:
    # Only some words have all their letters as subscripts, and `upper` should look like `lower`.
    is_word = sign == "_" and re.search("[a-z]{4}", text)
    if all(character in small for character in text) and not is_word:
        return "".join(small[character] for character in text)
    return sign + text if text == "∞" else f"{sign}{{{text}}}"
