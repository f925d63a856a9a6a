"""Text for TeX: whatever characters it holds, it stays text and pdfTeX can set it."""

from __future__ import annotations

import re
import unicodedata

from proofs.writeup.mathematics.names import GREEK, SIGNS

_NAMED_SIGNS = (
    "≤le ≥ge ≠ne ≈approx ≡equiv ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∅emptyset ∑sum ∏prod ∫int ∂partial ∇nabla "
    "√surd ×times ·cdot ⋅cdot …dots →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇔Leftrightarrow ∀forall ∃exists "
    "⟨langle ⟩rangle ‖Vert ⊥perp ∝propto ∼sim ⪰succeq ⪯preceq ≻succ ≺prec ⊗otimes ⊕oplus ςvarsigma µmu "
    "⊙odot ⊘oslash ∖setminus"
)
MATH_COMMANDS = (
    {character: "\\" + command for command, character in (GREEK | SIGNS).items()}
    | {entry[0]: "\\" + entry[1:] for entry in _NAMED_SIGNS.split()}
    | {"−": "-", "∗": "*", "ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}", "ℕ": r"\mathbb{N}", "ℚ": r"\mathbb{Q}"}
)
_ESCAPES = (
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\u00a0": "~",
        "‐": "-",
        "‑": "-",
    }
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
)
_IN_THE_FONTS = {chr(code) for code in range(0xA1, 0x17F)} - set("ĦħĸĿŀŉŦŧµ") | set("ȘșȚț–—‘’‚“”„†‡•…‰‹›€™")
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_LETTERS_BY_WIDTH = {
    0.3: "!',.:;il",
    0.34: " ",
    0.4: "()-I[]fjrt",
    0.5: '"$*0123456789?_`acesz{}',
    0.6: "JSbghknopquvxy",
    0.7: "/EFLPZ\\^d|~",
    0.9: "#%HNmw",
    1.1: "MW—…‰™ÆŒæœĲ",
}
_WIDTHS = {letter: width for width, letters in _LETTERS_BY_WIDTH.items() for letter in letters}
LONGEST_WORD = 18
"""A longer word may be broken after any of its characters."""


def escape(text: str, breakable: bool = True) -> str:
    stretches = re.split(r"([^\S\u00a0]+)", unicodedata.normalize("NFC", text))
    return "".join(" " if position % 2 else _word(word, breakable) for position, word in enumerate(stretches))


def _word(word: str, breakable: bool) -> str:
    long = text_width(word) > 0.5 * LONGEST_WORD
    written = (r"\allowbreak{}" if breakable and long else "").join(map(_character, word))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", written)


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if unicodedata.category(character) in ("Cc", "Cf"):
        return ""
    if character.isascii() or character in _IN_THE_FONTS:
        return character
    if character in MATH_COMMANDS:
        return rf"\ensuremath{{{MATH_COMMANDS[character]}}}"
    form = unicodedata.decomposition(character).partition(" ")[0]
    plain = unicodedata.normalize("NFKD", character)
    base, marks = plain[0], plain[1:]
    if form in ("<sub>", "<super>"):
        return rf"\text{form[1:-1]}script{{{_word(plain, False)}}}"
    if marks and base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    if form.startswith("<"):
        return _word(plain, False)
    return f"{{[}}U+{ord(character):04X}{{]}}"


def text_width(text: str) -> float:
    """In ems, erring on the wide side."""
    return sum(map(_width, text))


def _width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if character.isascii() or character in _IN_THE_FONTS:
        return 0.6 if character.islower() else 0.8 if character.isascii() else 0.9
    return max(0.85, 0.42 * len(re.sub(r"\\[a-z]+", "", _character(character))))
