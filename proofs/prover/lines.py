"""The lines of a proof file, and how to cut them at the words of the proof language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import copy
from itertools import dropwhile, islice

from proofs.language.errors import InputError, Source, Span
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.syntax import Expr, Prose, Statement
from proofs.language.tokens import Token, Words, span_of, split_lines, tokens

RELATIONS = ("<=", ">=", "=", "<", ">", "!=", ">>", "<<")
_LOGIC = ("and", "or", "not", "implies", "iff", "forall", "exists", "in")
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_HEADINGS = ("given", "assume", "notation", "claim", "proof", "example", "section", "cases", "base", "otherwise")


class Lines:
    """The logical lines of a source, taken one at a time."""

    def __init__(self, source: Source) -> None:
        self._pending = list(reversed(_joined(source)))
        self.range_ends = {name for line in self._pending for name in _range_ends(line)}

    def __bool__(self) -> bool:
        return bool(self._pending)

    def peek(self) -> Words:
        """The next line, which is empty at the end of the file."""
        return self._pending[-1] if self._pending else ()

    def take(self) -> Words:
        return self._pending.pop()

    def next_is(self, *words: str) -> bool:
        """Whether the next line is one of these words and nothing else."""
        return len(self.peek()) == 1 and opens(self.peek(), *words)

    def take_block(self) -> Lines:
        """The lines up to the next `end` that is not indented, to be read later."""
        block, ends = copy(self), (at for at in reversed(range(len(self._pending))) if _is_last(self._pending[at]))
        last = next(ends)
        self._pending, block._pending = self._pending[:last], self._pending[last:]
        return block

    def take_paragraph(self) -> tuple[Prose, Span]:
        """The texts on adjacent lines, as one paragraph."""
        texts = [self.take()[0]]
        while is_text(self.peek()) and self.peek()[0].span.line == texts[-1].span.line + 1:
            texts.append(self.take()[0])
        pieces = [piece for text in texts for piece in (" ", *_prose(text))]
        return tuple(pieces[1:]), span_of(texts)


def _is_last(line: Words) -> bool:
    return opens(line, "end") and line[0].span.column == 1


def _range_ends(line: Words) -> Iterator[str]:
    """The first name after each `..`: `n` in `1..n` and in `0..2*n-1`."""
    for at in (at for at, word in enumerate(line) if word.is_mark("..")):
        rest = dropwhile(lambda word: word.kind == "number" or word.is_mark("(", "*", "+", "-"), line[at + 1 :])
        yield from (word.text for word in islice(rest, 1) if word.kind == "name")


def _joined(source: Source) -> list[list[Token]]:
    """A line also goes on after a trailing `by`, `such that` or colon, and before a leading `by` or `such that`."""
    lines: list[list[Token]] = []
    for line in split_lines(source):
        if len(line) == 2 and opens(line, *_HEADINGS) and line[1].is_mark(":"):
            del line[1]
        if lines and _goes_on(lines[-1], line):
            lines[-1] = tokens(span_of([*lines[-1], *line]))
        else:
            lines.append(line)
    return lines


def _goes_on(line: Words, following: Words) -> bool:
    if line[-1].is_mark(":") or (len(line) == 1 and opens(line, "claim")):
        return True
    if len(line) > 1 and opens(line[-1:], "by", "that") and line[-2].ends_operand:
        return True
    if len(line) == 1 and opens(line, "proof", "base", "otherwise"):
        return False
    return len(following) > 1 and opens(following, "by", "such") and following[1].starts_operand


def opens(words: Words, *texts: str) -> bool:
    """Whether the first of the words is one of these."""
    return bool(words) and words[0].kind in ("name", "keyword") and words[0].text in texts


def is_text(words: Words) -> bool:
    return len(words) == 1 and words[0].kind == "string"


def required(words: Words, after: Token, form: str) -> Words:
    """The words, which must not be missing."""
    if not words:
        raise InputError(f"something is missing after `{after.span.text}`", after.span, f"Write `{form}`.")
    return words


def outside_brackets(words: Words) -> Iterator[tuple[int, Token]]:
    depth = 0
    for position, word in enumerate(words):
        step = _BRACKETS.get(word.text, 0) if word.kind == "sign" else 0
        if depth + min(step, 0) == 0:
            yield position, word
        depth += step


def find(words: Words, *phrase: str) -> int | None:
    """Where these words or signs first follow an operand, outside all brackets."""
    for position in (position for position, word in outside_brackets(words) if word.text == phrase[0]):
        here = words[position : position + len(phrase)]
        if position and words[position - 1].ends_operand and tuple(word.text for word in here) == phrase:
            return position
    return None


def split_at(words: Words, sign: str) -> list[Words]:
    """The parts between the occurrences of a sign outside brackets."""
    cuts = [position for position, word in outside_brackets(words) if word.is_mark(sign)]
    parts = [words[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(words)], strict=True)]
    if cuts and not all(parts):
        stray = words[cuts[min(parts.index(words[:0]), len(cuts) - 1)]]
        raise InputError(f"unexpected `{stray.span.text}`", stray.span)
    return parts


def bracketed(words: Words) -> Words | None:
    """What is inside, where the words are one pair of brackets."""
    is_pair = bool(words) and words[0].is_mark("(", "[") and len(list(outside_brackets(words))) == 2
    return words[1:-1] if is_pair else None


def expression_or_statement(span: Span) -> Expr | Statement:
    words = tokens(span)
    while words and words[0].is_mark("(") and (inside := bracketed(words)):
        words = list(inside)
    is_statement = any(word.is_mark(*RELATIONS, *_LOGIC) for _, word in outside_brackets(words))
    return parse_statement(span) if is_statement else parse_expression(span)


def _prose(text: Token) -> Iterator[str | Expr | Statement]:
    """A text's pieces, with what stands between two dollar signs read as mathematics."""
    source, position, end = text.span.source, text.span.start + 1, text.span.end - 1
    for formula in re.compile(r"\$([^$]+)\$").finditer(source.text, position, end):
        yield source.text[position : formula.start()].replace('\\"', '"')
        yield expression_or_statement(Span(source, *formula.span(1)))
        position = formula.end()
    yield source.text[position:end].replace('\\"', '"')
