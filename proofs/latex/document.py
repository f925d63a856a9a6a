"""The problems in a document, each with the text around it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from proofs.language.errors import InputError, Source, Span
from proofs.latex.macros import PARAGRAPH, Token, expanded, span_of
from proofs.latex.tokens import OPTIDEF, RELATIONS, ROW, SENSES, formula_tokens, nesting

MAX_INLINE = 3_000
"""The commands, braces and stretches of text between two dollar signs."""
_DISPLAYS = "equation align alignat flalign gather multline eqnarray displaymath math aligned alignedat array split"
_CLOSING = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"} | {
    opening: opening.replace("begin", "end")
    for opening in (*(f"\\begin{{{name}}}" for name in (*_DISPLAYS.split(), "gathered", "IEEEeqnarray")), *OPTIDEF)
}
_SECTION = re.compile(r"\\(part|chapter|(sub)*section|begin\{document\})")
_SUBJECT_TO = r"(subject(ed)? to|s\. ?t\.?|such that|under)( the)?( following)?(( \w+)? (constraint|condition)s?)?"
_JOINTS = {
    "subject to": rf"{_SUBJECT_TO}|(with )?(the )?(following )?constraints?( that| are| is)?",
    "\\forall": r"for( all| each| every| any)?",
    ROW: r"(and( also)?)?",
}


@dataclass(frozen=True)
class Piece:
    source: Source
    kind: Literal["text", "inline", "display", "paragraph", "section"]
    raw: Sequence[Token]

    @cached_property
    def tokens(self) -> list[Token]:
        return formula_tokens(self.source, self.raw)

    @cached_property
    def words(self) -> str:
        """Of a text, in small letters and without commands."""
        text = re.sub(r"\\(label|eqref|ref|cite\w*)\{[^{}]*\}", "", "".join(token.text for token in self.raw))
        return " ".join(re.sub(r"\\(begin|end)\{\w*\}|\\[A-Za-z]+|\\.|[{}*_~]", " ", text).lower().split())

    @property
    def is_formula(self) -> bool:
        return self.kind in ("inline", "display")

    @property
    def span(self) -> Span:
        return span_of(self.source, self.raw)


@dataclass(frozen=True)
class Passage:
    """A problem's formulas as one list of tokens, which starts at its sense, and the rest of its paragraph."""

    tokens: list[Token]
    before: list[Piece]
    after: list[Piece]
    span: Span


def find_problem(source: Source, pick: str | None) -> Passage:
    """The only problem, or the one with this label or number."""
    pieces = list(_pieces(source, expanded(source)))
    if not any(piece.is_formula for piece in pieces):
        pieces = [Piece(source, "display", raw)] if (raw := [token for each in pieces for token in each.raw]) else []
    heads = {at: head for at in range(len(pieces)) if (head := _head(pieces, at)) is not None}
    shown = [at for at in heads if pieces[at].kind == "display"]
    places = [at for at in heads if at in shown or not shown or _is_constrained(pieces, at)]
    if not places:
        mend = r"A problem starts with \min, \max, `minimize` or `maximize`, inside $...$ or a display."
        raise InputError(f"{source.name}: no optimisation problem was found", mend=mend)
    labels = [_labels(pieces, at) for at in places]
    chosen = [at for k, at in enumerate(places) if pick in labels[k]]
    chosen = chosen or [at for number, at in enumerate(places, 1) if pick in (None, str(number))]
    if len(chosen) != 1:
        cause = f"there are {len(places)} problems" if pick is None else f"`{pick}` picks no single problem"
        raise InputError(f"{source.name}: {cause}", mend=_listing([pieces[at] for at in places], labels))
    (at,) = chosen
    tokens, end = _continued(pieces, at, heads[at], set(heads))
    return Passage(tokens, _before(pieces, at, set(heads)), _after(pieces, end, set(heads)), pieces[at].span)


def _listing(problems: Sequence[Piece], labels: Sequence[list[str]]) -> str:
    lines = [
        f"  {piece.source.name}#{own[0] if own else number}  line {piece.span.line}: "
        f"{' '.join(piece.span.text.split())[:70]}"
        for number, (piece, own) in enumerate(zip(problems[:50], labels, strict=False), 1)
    ]
    return "\n".join(["Pick one by its label or its number:", *lines, *["  ..."] * (len(problems) > 50)])


def _pieces(source: Source, tokens: list[Token]) -> Iterator[Piece]:
    at, text = 0, list[Token]()
    while at < len(tokens):
        token = tokens[at]
        end = _closed_at(source, tokens, at) if token.text in _CLOSING else None
        breaks = token.text in (PARAGRAPH, "\\par") or _SECTION.fullmatch(token.text)
        if end is None and not breaks:
            text.append(token)
        else:
            if any(each.text.strip() for each in text):
                yield Piece(source, "text", text)
            text = []
        if end is not None:
            body = tokens[at : end + 1] if token.text.startswith("\\begin") else tokens[at + 1 : end]
            if body:
                yield Piece(source, "inline" if token.text in ("$", "\\(") else "display", body)
            at = end
            if token.text == "$" and tokens[end].text == "$$":
                tokens[end], at = tokens[end]._replace(text="$"), end - 1
        elif breaks:
            yield Piece(source, "section" if _SECTION.fullmatch(token.text) else "paragraph", [token])
        elif token.text in _CLOSING and token.text != "$":
            mend = f"Add `{_CLOSING[token.text]}`."
            raise InputError(f"this `{token.text}` is never closed", span_of(source, [token]), mend)
        at += 1
    if text:
        yield Piece(source, "text", text)


def _closed_at(source: Source, tokens: Sequence[Token], start: int) -> int | None:
    opening = tokens[start].text
    closing, braces, inner = _CLOSING[opening], 0, 0
    for at in range(start + 1, len(tokens)):
        text = tokens[at].text
        if opening == "$" and text == PARAGRAPH:
            return None
        if opening == "$" and at - start > MAX_INLINE:
            raise InputError("this `$` is never closed", span_of(source, tokens[start : start + 1]), "Add `$`.")
        if (opening == "$" and text in ("$", "$$") and braces <= 0) or (text == closing != "$" and not inner):
            return at
        braces += (text == "{") - (text == "}")
        inner += (text == opening) - (text == closing) if opening != closing else 0
    return None


def _head(pieces: Sequence[Piece], at: int) -> list[Token] | None:
    """The formula's tokens from its sense on, if it states a problem."""
    piece = pieces[at]
    if not piece.is_formula:
        return None
    said = re.search(r"\b(min|max)imi[sz]e:?$", pieces[at - 1].words) if at and pieces[at - 1].kind == "text" else None
    if re.search("(?i)min|max|inf(?!ty)|sup", "".join(token.text for token in piece.raw)):
        tokens = piece.tokens
        for place, (token, depth) in enumerate(nesting(tokens)):
            if token.text in SENSES and not depth and _may_open(tokens[:place]) and not _is_function(tokens[place:]):
                return tokens[place:]
    return [piece.raw[0]._replace(text=f"{said[1]}imize"), *piece.tokens] if said else None


def _may_open(before: Sequence[Token]) -> bool:
    """Whether a problem can follow this, as it can `p^* =` or `(P)`."""
    texts = [token.text for token in before if token.font != "text" and token.text != ROW]
    tag = texts[:1] == ["("] and texts[-1] == ")" and len(texts) < 10
    return not texts or tag or texts[-1] in ("=", ":=", "\\in", ":", "\\leftarrow", "\\gets", "\\Rightarrow", "\\iff")


def _is_function(tokens: Sequence[Token]) -> bool:
    r"""`\max(a, b)` and `\max_i a_i` state no problem."""
    if tokens[0].text in ("minimize", "maximize") or any(token.text == "subject to" for token in tokens):
        return False
    if [token.text for token in tokens[1:2]] == ["_"]:
        below = [token.text for token in tokens[3:6]]
        return bool(below) and below[0] in ("i", "j", "k", "1")
    inside: list[str] = []
    for token, depth in nesting(tokens[1:]):
        if not depth and inside:
            break
        inside += [token.text] if depth <= 1 else []
    return not inside or ("," in inside and not set(inside) & set(RELATIONS))


def _is_constrained(pieces: Sequence[Piece], at: int) -> bool:
    following = pieces[at + 1 : at + 2]
    said = any(each.kind == "text" and re.match(rf"\W*{_SUBJECT_TO}", each.words) for each in following)
    return said or any(token.text == "subject to" for token in pieces[at].tokens)


def _labels(pieces: Sequence[Piece], at: int) -> list[str]:
    text = "".join(token.text for token in pieces[at].raw)
    around = "".join(token.text for token in pieces[at - 1].raw) if at else ""
    outer = re.findall(r"\\begin\{subequations\}\s*\\label\{([^{}]*)\}\s*$", around)
    return [*outer, *re.findall(r"\\label\s*\{([^{}]*)\}", text), *re.findall(r"\\tag\*?\{([^{}]*)\}", text)]


def _continued(pieces: Sequence[Piece], at: int, head: list[Token], heads: set[int]) -> tuple[list[Token], int]:
    """The problem with the formulas that follow it after no more than "subject to", "and" or "for all"."""
    tokens, end, words = list(head), at + 1, ""
    for place in range(at + 1, len(pieces)):
        piece = pieces[place]
        if piece.kind == "section" or place in heads or len(words) > 80:
            break
        if not piece.is_formula:
            words += f" {piece.words}"
            continue
        said = re.sub(r"\b\d+\.", "", words).strip(" ,:;-()")
        joint = next((text for text, pattern in _JOINTS.items() if re.fullmatch(pattern, said)), None)
        constrained = any(token.text == "subject to" for token in (*tokens, *piece.tokens[:3]))
        related = any(token.text in (*RELATIONS, "\\forall", "subject to") for token in piece.tokens)
        apart = not constrained and (piece.kind == "inline" or pieces[place - 1].kind == "paragraph")
        if joint is None or (joint != "subject to" and not related) or (joint == ROW and apart):
            break
        if joint == "\\forall" and not re.fullmatch(r"[i-nt\d(]", piece.tokens[0].text):
            break
        if joint == ROW and tokens[-1].text == "." and not said:
            break
        tokens += [piece.raw[0]._replace(text=joint), *piece.tokens]
        end, words = place + 1, ""
    return tokens, end


def _before(pieces: Sequence[Piece], at: int, heads: set[int]) -> list[Piece]:
    """A display that starts its paragraph belongs to the one before, and so does a list."""
    found: list[Piece] = []
    for place in range(at - 1, -1, -1):
        piece = pieces[place]
        if piece.kind == "section" or (piece.kind == "paragraph" and found and _starts_paragraph(found[-1], True)):
            break
        if place in heads:
            found.append(Piece(piece.source, "section", piece.raw))
        elif piece.kind != "paragraph":
            found.append(piece)
    return found[::-1]


def _after(pieces: Sequence[Piece], end: int, heads: set[int]) -> list[Piece]:
    found: list[Piece] = []
    for place in range(end, len(pieces)):
        piece = pieces[place]
        if piece.kind == "section" or place in heads:
            break
        if piece.kind != "paragraph":
            if pieces[place - 1].kind == "paragraph" and _starts_paragraph(piece, False):
                break
            found.append(piece)
    return found


def _starts_paragraph(piece: Piece, is_before: bool) -> bool:
    """Whether a blank line before this piece ends the matter, as it does not before "where" or an item."""
    if piece.kind != "text":
        return is_before and piece.kind == "inline"
    text = "".join(token.text for token in piece.raw).strip()
    opening = r"[-*+](\s|$)|\\item|\\begin\{(itemize|subequations)|\W*([a-z]|(Where|Here|With|Subject|Such)\b)"
    return bool(piece.words or text[:1] not in "\\") and not re.match(opening, re.sub(r"^\\noindent", "", text))
