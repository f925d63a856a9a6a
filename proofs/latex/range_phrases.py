r"""The ways to say where an index runs, such as `i = 1, \dots, n` and `j \ne i`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, constant_of
from proofs.language.errors import Source
from proofs.language.syntax import (
    Connective,
    Expr,
    Name,
    Range,
    Relation,
    Statement,
)
from proofs.latex.expressions import Expressions
from proofs.latex.macros import Token
from proofs.latex.symbols import LETTERS, OPEN, is_letter
from proofs.latex.tokens import ROW, SENSES, nesting


class RangePhrases(Expressions):
    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        super().__init__(source, tokens)
        self.subscripts = _letters_in_subscripts(self.tokens)
        ends = re.findall(r"(?:\^ \{|\\dots ,|\\in \[) (\w)", " ".join(token.text for token in self.tokens))
        self.usual = set("ijkt").difference(ends)
        """The letters for which a bare `t > 1` is a condition on an index."""

    def at_range(self, ahead: int = 0) -> bool:
        texts = [token.text for token in self.tokens[self.at + ahead : self.at + ahead + 24]]
        shown = " ".join(
            "i" if LETTERS.get(text, text) in self.subscripts else text if text != "i" else "a" for text in texts
        )
        end = r"(\w|[-+])( (\w|[-+]))*"
        patterns = (
            r"\\forall",
            rf"\w( , \w)* = {end}( , {end})*( ,)? \\dots",
            r"i( , i)* (= (\d [,:] \w|[01] :)|\\in (\[|\\\{|[A-QS-Y](?! [_^])|i)|(!=|<|>) i\b(?! _))",
            r"\( i , i \) \\in",
            r"\d (<=|<) i( (,|<|<=|!=) i)* (<=|<) ",
        )
        bounded = re.match(r"i ([<>]=?|!=) \w\b(?! [_^(])", shown) and texts[0] in self.usual
        return bool(bounded or re.match(rf"(\( )?({'|'.join(patterns)})", shown))

    def limits(self) -> tuple[list[Range], Statement | None]:
        top, ranges, condition = None, list[Range](), None
        while mark := self.accept("_", "^"):
            if mark == "^":
                top = self.braced(self.expression)
            else:
                ranges, condition = self.braced(self.limit_ranges)
        if top is None and any(each.low != ONE and each.high == OPEN for each in ranges):
            self.refuse("this sum has no upper limit", None, self.at - 1)
        return [replace(each, high=top) if top and each.high == OPEN else each for each in ranges], condition

    def limit_ranges(self) -> tuple[list[Range], Statement | None]:
        return self.braced(self.limit_ranges) if self.accept("\\substack") else self.ranges(below=True)

    def ranges(self, below: bool = False) -> tuple[list[Range], Statement | None]:
        """Ranges, and the condition on their indices. `below` a sum, they reach to the closing brace."""
        outer, self.stops = self.stops, lambda: self.token().gap > 1
        ranges: list[Range] = []
        conditions: list[Statement] = []
        while True:
            self.accept("\\forall")
            start = self.at
            if ranges and self.is_condition(ranges):
                conditions.append(self.comparison())
            else:
                ranges += (replace(each, span=self.since(start)) for each in self.range(conditions, below))
            ahead = int(self.peek() in (",", ";", ":", "and", "with", "\\mid", "|") or (below and self.peek() == ROW))
            bare = self.peek(ahead) in self.subscripts and self.peek(ahead + 1) in (",", ".", ROW, "the end")
            if not (self.at_range(ahead) or bare or (ahead and (below or self.peek() == "with"))):
                break
            self.at += ahead
        self.stops = outer
        return ranges, Connective("and", tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None)

    def is_condition(self, ranges: Sequence[Range]) -> bool:
        return self.peek() in {each.index for each in ranges} or self.peek(1) in ("_", "^")

    def range(self, conditions: list[Statement], below: bool) -> list[Range]:
        r"""`i = 1, \dots, n`, `i, j \in [n]`, `1 \le i < j \le n`, `j \ne i` or a bare `i`."""
        start, low, high = self.at, cast(Expr, ONE), cast(Expr, OPEN)
        if not is_letter(self.token()) and self.peek() != "(":
            low = self.expression()
            low = build.add(low, ONE) if (self.accept("<=", "<") or self.unexpected()) == "<" else low
            letters = self.indices(below)
            while self.peek(2) in ("<=", "<") and (relation := self.accept("<", "<=", "!=")):
                letters += self.indices(below)
                conditions.append(build.compare(Name(letters[-2]), cast(Relation, relation), Name(letters[-1])))
            strict = (self.accept("<=", "<") or self.unexpected()) == "<"
            high = build.subtract(self.expression(), ONE) if strict else self.expression()
            return [Range(letter, low, high) for letter in letters]
        paired = self.accept("(")
        letters = self.indices(below)
        if paired:
            self.expect(")")
        if self.accept("="):
            low, high = self.enumeration()
            if high == OPEN and not below:
                self.refuse("this range has no end", r"Write it as i = 1, \dots, n.", start)
        elif self.accept("\\in"):
            if paired:
                mend = "Sum over all pairs, with a given weight that is 0 for the others."
                self.refuse("a set of pairs cannot be read", mend, start)
            low, high = self.index_set()
        elif relation := self.accept("!=", "<", ">", "<=", ">="):
            conditions.append(build.compare(Name(letters[-1]), cast(Relation, relation), self.expression()))
        return [Range(letter, low, high) for letter in letters]

    def indices(self, below: bool) -> list[str]:
        letters: list[str] = []
        while not letters or is_letter(self.token()):
            if not is_letter(self.token()) or self.peek(1) in ("_", "^"):
                self.refuse("an index is one letter", r"Write a range as i = 1, \dots, n.")
            letters.append(LETTERS.get(self.peek(), self.peek()))
            self.at += 1
            listed = self.peek() == "," and is_letter(self.token(1)) and self.peek(2) not in ("_", "^")
            if listed and (below or self.peek(1) in self.subscripts):
                self.at += 1
            elif not below:
                break
        return letters

    def index_set(self) -> tuple[Expr, Expr]:
        """A set that is only named has a size that is named after it."""
        start = self.at
        if opening := self.accept("[", "\\{"):
            low, high = self.inside(self.enumeration, "]" if opening == "[" else "\\}")
            return (ONE, low) if high == OPEN and opening == "[" else (low, high)
        token = self.token()
        self.at += 1
        goes_on = self.peek() in ("_", "^", "\\setminus") or (self.peek() == "(" and self.token().gap < 2)
        if not is_letter(token) or goes_on or token.font == "mathbb":
            self.refuse("this set of indices is not known", r"Write a range as i = 1, \dots, n.", start)
        return ONE, SetSize(LETTERS.get(token.text, token.text), span=self.since(start))

    def enumeration(self) -> tuple[Expr, Expr]:
        r"""The ends of `1, 2, \dots, n`, `1, 2, 3` or `1:n`. One that is only a start has the end `OPEN`."""
        start, items = self.at, [self.expression()]
        if self.accept(":") if self.peek(2) not in ("_", "!=") else None:
            return items[0], self.expression()
        while self.peek() == "," and (self.peek(1).isdigit() or self.peek(1) == "\\dots"):
            self.at += 1
            if self.peek() != "\\dots":
                items.append(self.expression())
        steps = {constant_of(build.subtract(b, a)) for a, b in itertools.pairwise(items)}
        if steps - {Fraction(1)}:
            self.refuse("this range does not go in steps of 1", r"Write it as i = 1, \dots, n.", start)
        if self.accept("\\dots"):
            self.accept(",")
            return items[0], self.expression()
        if self.peek() == "," and self.peek(2) == "]":
            self.at += 1
            return items[0], self.expression()
        return items[0], items[-1] if steps else OPEN


class SetSize(Expr):
    r"""The number of elements of `\mathcal{I}`."""

    name: str


def _letters_in_subscripts(tokens: Sequence[Token]) -> set[str]:
    letters, until = {"i", "j"}, None
    for at, (token, depth) in enumerate(nesting(tokens)):
        before = [each.text for each in tokens[max(0, at - 2) : at]]
        if until is not None and depth <= until:
            until = None
        elif until is not None and is_letter(token):
            letters.add(LETTERS.get(token.text, token.text))
        elif until is None and token.text == "{" and at > 1 and before[0] not in ("‖", "|", *SENSES):
            until = depth if before[1] == "_" or (before[1] == "^" and tokens[at + 1].text == "(") else None
    return letters
