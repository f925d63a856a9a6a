"""Cut a text into logical lines, and a line into names, numbers and signs in their plain spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from proofs.language.errors import InputError, Source, Span
from proofs.language.limits import MAX_CHARACTERS

Kind = Literal["name", "keyword", "number", "string", "sign", "newline", "other"]


class Token(NamedTuple):
    """A word or a sign. `text` is its plain spelling: `lambda` for λ, `<=` for ≤, and a string without its quotes."""

    kind: Kind
    text: str
    source: Source
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    def is_mark(self, *texts: str) -> bool:
        """Whether this is one of the given signs or keywords."""
        return self.text in texts and self.kind in ("sign", "keyword")

    @property
    def ends_operand(self) -> bool:
        return self.kind in ("name", "number") or self.is_mark(")", "]", "}", "'")

    @property
    def starts_operand(self) -> bool:
        return self.kind in ("name", "number") or self.is_mark("(")


Words = Sequence[Token]

_SPELLINGS = {
    "<=": ("≤", "⩽", "≦"),
    ">=": ("≥", "⩾", "≧"),
    ">>": ("⪰", "≽"),
    "<<": ("⪯", "≼"),
    ".*": ("⊙", "∘"),
    "=": ("==",),
    "!=": ("≠",),
    "-": ("−", "–", "‐", "‑", "—"),
    "*": ("·", "×", "⋅", "∙", "∗"),
    "/": ("÷", "∕", "⁄"),
    "'": ("’", "‘", "′", "ʼ", "´", "ᵀ", "⊤"),
    "^": ("ˆ",),
    "..": ("...", "…"),
    "->": ("→", "↦", "⟶"),
    "in": ("∈", "∊"),
    "and": ("∧",),
    "or": ("∨",),
    "not": ("¬",),
    "implies": ("⇒", "⟹"),
    "iff": ("⇔", "⟺"),
    "forall": ("∀",),
    "exists": ("∃",),
    "subset": ("⊆",),
    "union": ("∪",),
    "intersect": ("∩",),
    "minus": ("∖",),
    "~": ("∼",),
}
_PLAIN = {spelling: plain for plain, spellings in _SPELLINGS.items() for spelling in spellings}
_PAIRS = ("->", "<=", ">=", "!=", "<<", ">>", "..", ".*", "./", ".^")
_SIGNS = sorted({*_PLAIN, *_PAIRS, *"+-*/^'=<>()[]{},:;~"}, key=len, reverse=True)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_NOT_IN_NAMES = _RAISED + "ᵀʼˆ¼½¾"
_TOKEN = re.compile(
    rf"""(?P<newline>\n)
    | (?P<blank>[^\S\n]+ | [\u200b-\u200f\u2060\ufeff\u00ad] | \#[^\n]*)
    | (?P<name>[^\W\d{_NOT_IN_NAMES}](?:[^\W{_NOT_IN_NAMES}]|[\u0300-\u0333])* | ∞)
    | (?P<string>["“„](?:\\"|[^"\n])*" | [“„][^“”\n]*[”“])
    | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)? | \.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    | (?P<raised>⁻?[{_RAISED}]+)
    | (?P<sign>{"|".join(map(re.escape, _SIGNS))})
    | (?P<other>.)""",
    re.VERBOSE,
)
_MARKS = {"∞": "inf", "\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar"}
_INFIX_WORDS = ("for", "in", "and", "or", "implies", "iff")
_PREFIX_WORDS = ("not", "forall", "exists")
_WORDS = {*_INFIX_WORDS, *_PREFIX_WORDS}
SET_WORDS = ("subset", "union", "intersect", "minus")
"""Keywords only inside an expression, and after an operand."""
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_BRACKETS = {*_CLOSING, *_CLOSING.values()}


def plain_name(text: str) -> str:
    """A name with Greek letters spelled out, and styled letters and lowered digits made ordinary: β₀ is `beta0`."""
    if text.isascii():
        return text
    return "".join(map(_spell, unicodedata.normalize("NFKC", text)))


def _spell(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)", unicodedata.name(letter, ""))
    if greek is None:
        return _MARKS.get(letter, "_" if unicodedata.combining(letter) else letter)
    word = greek[2].replace("LAMDA", "LAMBDA")
    return word.lower() if greek[1] == "SMALL" else word.capitalize()


def whole(source: Source) -> Span:
    return Span(source, 0, len(source.text))


def opens_operand(words: Sequence[Token]) -> bool:
    """Whether they start with a sign or a bracket that can open a formula. A `[` with no `;` is a subscript."""
    has_rows = any(word.is_mark(";") for word in words)
    return bool(words) and words[0].is_mark("(", "{", "-", "+", *(["["] if has_rows else []))


def span_of(words: Words) -> Span:
    """The text from the first token to the last."""
    return Span(words[0].source, words[0].start, words[-1].end)


def _scan(span: Span) -> list[Token]:
    source, found = span.source, list[Token]()
    for match in _TOKEN.finditer(source.text, span.start, span.end):
        if (group := match.lastgroup) != "blank":
            start, end = match.span()
            for kind, text in _read(group, match[0]):
                found.append(Token(kind, text, source, start, end))
    return found


@lru_cache(maxsize=1024)
def _read(group: str, text: str) -> tuple[tuple[Kind, str], ...]:
    """The tokens in a match of one group of the pattern: `^`, `-` and `1` for ⁻¹."""
    match group:
        case "newline":
            return (("newline", text),)
        case "string":
            return (("string", text[1:-1].replace('\\"', '"')),)
        case "number":
            return (("number", text.replace("−", "-")),)
        case "raised":
            minus = _read("sign", "-") if text.startswith("⁻") else ()
            return ("sign", "^"), *minus, ("number", unicodedata.normalize("NFKC", text.removeprefix("⁻")))
        case "other" if text == "∉":
            return ("keyword", "not"), ("keyword", "in")
        case "sign":
            plain = _PLAIN.get(text, text)
            return (("keyword" if plain.isalpha() else "sign", plain),)
        case "name":
            return (("name", plain_name(text)),)
    return (("other", text),)


def _is_keyword(word: Token, before: Token | None, after: Token | None) -> bool:
    """No word is reserved: `or` is a keyword only after an operand, and `not` only before one."""
    if word.text in _INFIX_WORDS and before is not None and before.ends_operand:
        return before.text != "'" or before.end < word.start
    if word.text == "not" and before and before.ends_operand and after and after.text == "in":
        return True
    if word.text == "in" and before and before.is_mark("not"):
        return True
    if word.text in _PREFIX_WORDS and after is not None:
        return (after.starts_operand and after.text not in _INFIX_WORDS) or after.is_mark(*_PREFIX_WORDS)
    return False


def _classified(line: list[Token]) -> list[Token]:
    """The same list, with its keywords marked afresh: in a part of a line, a word can lose its neighbour."""
    places = [at for at, word in enumerate(line) if word.text in _WORDS and word.source.text[word.start].isalpha()]
    for at in places:
        line[at] = Token("name", *line[at][1:])
    for at in places:
        if _is_keyword(line[at], line[at - 1] if at else None, line[at + 1] if at + 1 < len(line) else None):
            line[at] = Token("keyword", *line[at][1:])
    return line


def tokens(text: Span | Words) -> list[Token]:
    """The tokens of one logical line, or of a part of one."""
    return _classified([each for each in _scan(text) if each.kind != "newline"] if isinstance(text, Span) else [*text])


def _goes_on(line: list[Token]) -> bool:
    last = line[-1]
    if last.is_mark(":"):
        return len(line) > 2 and any(token.is_mark("forall", "exists") for token in line)
    return last.kind in ("sign", "keyword") and not last.ends_operand and last.text != ";"


def split_lines(source: Source) -> list[list[Token]]:
    """The tokens of each statement of a text. One goes on after an open bracket, a trailing operator or a comma."""
    if len(source.text) > MAX_CHARACTERS:
        raise InputError(f"{source.name}: the file is longer than the limit of {MAX_CHARACTERS:,} characters")
    lines: list[list[Token]] = [[]]
    opened: list[Token] = []
    for token in _classified(_scan(whole(source))):
        if token.kind == "other" and not token.text.isprintable():
            raise InputError(f"this is the invisible character U+{ord(token.text):04X}", token.span, "Remove it.")
        if token.kind != "newline":
            if token.text in _BRACKETS:
                _match_bracket(token, opened)
            lines[-1].append(token)
        elif lines[-1] and not opened and not _goes_on(lines[-1]):
            lines.append([])
    if opened:
        bracket = opened[-1]
        raise InputError(f"this `{bracket.text}` is never closed", bracket.span, f"Add a `{_CLOSING[bracket.text]}`.")
    # A word at the start or the end of a continued line is a keyword or not by what stands beyond the break.
    return [_classified(line) if "\n" in span_of(line).text else line for line in lines if line]


def _match_bracket(token: Token, opened: list[Token]) -> None:
    if token.is_mark(*_CLOSING):
        opened.append(token)
    elif token.is_mark(*_CLOSING.values()):
        if not opened:
            raise InputError(f"this `{token.text}` closes no bracket", token.span, "Remove it, or add its partner.")
        bracket = opened.pop()
        if _CLOSING[bracket.text] != token.text:
            place = f"line {bracket.span.line}, column {bracket.span.column}"
            raise InputError(
                f"this `{token.text}` does not match the `{bracket.text}` at {place}",
                token.span,
                f"Close that bracket with `{_CLOSING[bracket.text]}` first.",
            )
