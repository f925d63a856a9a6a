"""A text as TeX's tokens, with the file's own macros expanded. TeX is never run, and no other file is read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from proofs.language.errors import InputError, Source, Span

MAX_CHARACTERS = 5_000_000
MAX_EXPANSION = 50_000
"""The tokens that one use of a macro may unfold to."""
MAX_EXPANSIONS = 2_000_000
"""The same, for all uses together."""

PARAGRAPH = "\n\n"
_PLAIN = re.compile(r"(?P<blank>\n\s*\n)|#\d?|[\[\]]|(?:[^\\%${}#\[\]\n]+|\n(?![^\S\n]*\n))+")
_UNREAD = ("verbatim", "verbatim*", "lstlisting", "minted", "comment")
_DEFINING = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")
_FROM_PACKAGES = r"""
\def\R{\mathbb{R}} \def\reals{\mathbb{R}} \def\Reals{\mathbb{R}} \def\st{\text{s.t.}}
\DeclarePairedDelimiter\norm\lVert\rVert \DeclarePairedDelimiter\abs\lvert\rvert
"""


class Token(NamedTuple):
    """A command, a brace, `\\begin{name}` or a stretch of plain text. In a formula, a letter, a word or a sign."""

    text: str
    start: int
    end: int
    gap: int = 0
    """The space before it: 1 in the source only, 2 for a narrow one or a new line, 3 for a `\\quad` or a column."""
    font: str = ""


def span_of(source: Source, tokens: Sequence[Token]) -> Span:
    return Span(source, min(token.start for token in tokens), max(token.end for token in tokens))


def expanded(source: Source) -> list[Token]:
    """What a macro unfolds to has the place of its use, and its arguments keep their own."""
    if len(source.text) > MAX_CHARACTERS:
        raise InputError(f"{source.name}: the document is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = _without_markdown(source)
    return list(_Expander(source, [*_scan(_FROM_PACKAGES.replace("\n", "")), *_scan(text)]).run())


def _without_markdown(source: Source) -> str:
    """Code is blanked and a `math` fence becomes `$$`, with every character left in its place."""

    def fence(found: re.Match[str]) -> str:
        if found["kind"].strip("{} ") not in ("math", "latex", "tex"):
            return PARAGRAPH.ljust(len(found[0]))
        mark = "" if re.search(r"\$|\\\[", found["body"]) else "$$"
        return mark.ljust(len(found["open"])) + found["body"] + mark.ljust(3)

    fenced = r"(?ms)^(?P<open>[ \t]*```(?P<kind>[^\n`]*)\n)(?P<body>.*?)(?:```|\Z)"
    text = re.sub(fenced, fence, source.text)
    if not source.name.lower().endswith((".md", ".markdown")):
        return text
    text = re.sub(r"\$`([^`\n]*)`\$", r"$ \1 $", text)
    text = re.sub(r"(?s)`[^`\n]*`|<!--.*?(?:-->|\Z)|(?<=\d)%|(?m:^>)", lambda found: " " * len(found[0]), text)
    text = re.sub(r"(?m)^#+ .*", lambda found: "\\part"[: len(found[0])].ljust(len(found[0])), text)
    return text.replace("\\_", " _")


def _scan(text: str) -> Iterator[Token]:
    walker, at = LatexWalker(text, latex_context=LatexContextDb()), 0
    while at < len(text):
        if plain := _PLAIN.match(text, at):
            yield Token(PARAGRAPH if plain["blank"] else plain[0], at, at := plain.end())
            continue
        try:
            token = walker.get_token(at)
        except LatexWalkerEndOfStream:
            return
        start, at = at, at + token.len - len(token.post_space if token.tok == "macro" else "")
        if token.tok == "begin_environment" and token.arg in _UNREAD:
            at = _after(text, f"\\end{{{token.arg}}}", at)
        elif token.tok == "macro" and token.arg in ("verb", "iffalse"):
            at = _after(text, text[at : at + 1] if token.arg == "verb" else "\\fi", at + 1)
        elif token.tok == "end_environment" and token.arg == "document":
            return
        elif token.tok.endswith("environment"):
            yield Token(f"\\{token.tok.partition('_')[0]}{{{token.arg.rstrip('*!')}}}", start, at)
        elif token.tok != "comment":
            yield Token(text[start:at], start, at)


def _after(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)


@dataclass(frozen=True)
class _Macro:
    body: Sequence[Token]
    count: int = 0
    default: Sequence[Token] | None = None
    sized: bool = False
    """It is a pair of delimiters, which may be followed by `*` or a size in square brackets."""


class _Expander:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source, self.waiting = source, tokens[::-1]
        self.macros: dict[str, _Macro] = {}

    def run(self) -> Iterator[Token]:
        spent = spent_here = reached = 0
        while self.waiting:
            token = self.waiting.pop()
            if macro := self.macros.get(token.text):
                if token.start > reached:
                    reached, spent_here = token.start, 0
                unfolded = self.unfolded(macro, token)
                spent, spent_here = spent + len(unfolded) + 1, spent_here + len(unfolded) + 1
                if spent_here > MAX_EXPANSION or spent > MAX_EXPANSIONS:
                    limit = MAX_EXPANSION if spent_here > MAX_EXPANSION else MAX_EXPANSIONS
                    cause = f"macros unfold past the limit of {limit:,} tokens here"
                    raise InputError(cause, span_of(self.source, [token]), f"Does `{token.text}` use itself?")
                self.waiting += reversed(unfolded)
            elif token.text[0] != "\\" or not self.define(token.text):
                yield token

    def unfolded(self, macro: _Macro, use: Token) -> list[Token]:
        if macro.sized:
            self.take("*")
            self.optional()
        arguments: list[Sequence[Token]] = []
        if macro.default is not None:
            given = self.optional()
            arguments.append([Token(each.text, *use[1:]) for each in macro.default] if given is None else given)
        arguments += [self.argument() for _ in range(macro.count - len(arguments))]
        by_mark = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        return [each for token in macro.body for each in by_mark.get(token.text, [Token(token.text, *use[1:])])]

    def define(self, command: str) -> bool:
        """Take in the definition that starts with this command, if one does."""
        if command not in (*_DEFINING, "\\def", "\\gdef", "\\let", "\\DeclareMathOperator", "\\DeclarePairedDelimiter"):
            return False
        self.take("*")
        name = "".join(token.text for token in self.argument()).strip()
        macro = self.definition(command)
        if macro is None or any(re.match(r"\\(if(?!f$)|@|csname|expandafter)", token.text) for token in macro.body):
            self.macros.pop(name, None)  # Only TeX could run it, so in a formula it is an unknown command.
        elif name.startswith("\\") and (command != "\\providecommand" or name not in self.macros):
            self.macros[name] = macro
        return True

    def definition(self, command: str) -> _Macro | None:
        if command in _DEFINING:
            count = "".join(token.text for token in self.optional() or ()).strip() or "0"
            default, body = self.optional(), self.argument()
            return _Macro(body, int(count), default) if re.fullmatch("[0-9]", count) else None
        if command == "\\DeclareMathOperator":
            return _Macro([*_scan("\\operatorname{"), *self.argument(), *_scan("}")])
        if command == "\\DeclarePairedDelimiter":
            left, right = self.argument(), self.argument()
            return _Macro([*_scan("\\left"), *left, *_scan("#1\\right"), *right], 1, sized=True)
        if command == "\\let":
            self.take("=")
            body = self.argument()
            return self.macros.get(body[0].text, _Macro([body[0]._replace(text=body[0].text + " ")])) if body else None
        marks = []
        while self.waiting and self.waiting[-1].text not in ("{", PARAGRAPH):
            marks += self.waiting.pop().text.split()
        body = self.argument()
        return _Macro(body, len(marks)) if all(mark.startswith("#") for mark in marks) else None

    def next(self) -> Token | None:
        """The next command or single character, after any spaces."""
        while self.waiting:
            token = self.waiting.pop()
            if token.text[0] in "\\#" or len(token.text) == 1 != token.text.isspace():
                if not token.text.isspace():
                    return token
            elif text := token.text.lstrip():
                exact = token.end - token.start == len(token.text)
                start = token.end - len(text) if exact else token.start
                if text[1:]:
                    self.waiting.append(Token(text[1:], start + exact, token.end))
                return Token(text[0], start, start + 1 if exact else token.end)
        return None

    def take(self, text: str) -> bool:
        token = self.next()
        if token and token.text != text:
            self.waiting.append(token)
        return token is not None and token.text == text

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None

    def argument(self) -> list[Token]:
        token = self.next()
        return [] if token is None else self.until("}") if token.text == "{" else [token]

    def until(self, closing: str) -> list[Token]:
        tokens, depth = [], 0
        while self.waiting and ((token := self.waiting.pop()).text != closing or depth):
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens
