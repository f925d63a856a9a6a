"""The two ways in which a request can fail, and the places in a file that they point at."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    """A text and the name under which messages refer to it."""

    name: str
    text: str = field(repr=False)


@dataclass(frozen=True)
class Span:
    """The characters `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def excerpt(self) -> str:
        """The span's first line, or the part of a long line around it, with carets underneath."""
        line = self.source.text.split("\n")[self.line - 1].rstrip().replace("\t", " ")
        skipped = max(0, self.column - 100)
        line, offset = line[skipped : skipped + 160], self.column - 1 - skipped
        width = max(1, min(self.end - self.start, len(line) - offset))
        return f"  {line}\n  {' ' * offset}{'^' * width}"


class ZerogapError(Exception):
    """A failure with a cause, and where they are known, a place and a likely mend."""

    def __init__(self, cause: str, span: Span | None = None, mend: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.span, self.mend = cause, span, mend

    def __str__(self) -> str:
        span = self.span
        head = f"{span.source.name}:{span.line}:{span.column}: {self.cause}\n{span.excerpt()}" if span else self.cause
        return f"{head}\n{self.mend}" if self.mend else head


class InputError(ZerogapError):
    """Bad input, or input past a stated limit. Commands exit with 2."""


class UndecidedError(ZerogapError):
    """A step is not proved, a problem is outside the supported class, or a solver failed. Commands exit with 3."""
