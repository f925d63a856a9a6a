"""A place among a formula's tokens, which a grammar moves and raises its errors at."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, NoReturn, TypeVar

from proofs.language.errors import InputError, Source, Span
from proofs.language.limits import MAX_NESTING
from proofs.latex.macros import Token, span_of
from proofs.latex.symbols import (
    is_word,
)
from proofs.latex.tokens import nesting

T = TypeVar("T")


class Cursor:
    known: ClassVar[tuple[str, ...]] = ()
    """The commands that the grammar has, and that are therefore only out of place where they are unexpected."""

    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        self.source, self.tokens, self.at = source, list(tokens), 0
        self.bar = ""
        """The innermost open `|` or `‖`."""
        self.depth = 0

    def token(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if at < len(self.tokens) else self.tokens[-1]._replace(text="the end", font="")

    def peek(self, ahead: int = 0) -> str:
        return self.token(ahead).text

    @property
    def done(self) -> bool:
        return self.at >= len(self.tokens)

    def accept(self, *texts: str) -> str | None:
        text = self.peek()
        self.at += text in texts
        return text if text in texts else None

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.unexpected(f"`{text}` was expected here." if text != "}" else None)

    def since(self, start: int) -> Span:
        return span_of(self.source, self.tokens[start : max(self.at, start + 1)] or self.tokens[-1:])

    def refuse(self, cause: str, mend: str | None, start: int | None = None) -> NoReturn:
        raise InputError(cause, self.since(self.at if start is None else start), mend)

    def unexpected(self, mend: str | None = None) -> NoReturn:
        token = self.token()
        if self.done:
            self.refuse("the formula ends too early", mend)
        if is_word(token) or token.text in ("if", "that", "such", "subject", "otherwise"):
            mend = r"Write it as a formula, or take it out. A name of several letters is \mathit{name}."
            self.refuse(f"the word `{token.text}` stands where a formula should", mend)
        if token.text[1:2].isalpha() and token.text[0] == "\\" and token.text not in self.known:
            mend = r"If it is a macro, paste its \newcommand too. Otherwise write it in other terms."
            self.refuse(f"the command `{token.text}` is not known here", mend)
        self.refuse(f"unexpected `{self.since(self.at).text[:30]}`", mend)

    def inside(self, read: Callable[[], T], closing: str, bar: str = "") -> T:
        """What stands between the bracket that was just taken and its partner."""
        outer, self.bar, self.depth = self.bar, bar, self.depth + 1
        if self.depth > MAX_NESTING // 2:
            self.refuse(f"brackets are nested deeper than the limit of {MAX_NESTING // 2}", None)
        found = read()
        self.expect(closing)
        self.bar, self.depth = outer, self.depth - 1
        return found

    def braced(self, read: Callable[[], T]) -> T:
        self.expect("{")
        return self.inside(read, "}")

    def group(self, ahead: int = 0) -> list[Token]:
        """The tokens inside the bracket that opens so far ahead."""
        found: list[Token] = []
        for token, depth in nesting(self.tokens[self.at + ahead : self.at + ahead + 400]):
            if not depth and found:
                break
            found.append(token)
        return found[1:]

    def listed(self, read: Callable[[], T], separator: str = ",") -> tuple[T, ...]:
        found = [read()]
        while self.accept(separator):
            found.append(read())
        return tuple(found)
