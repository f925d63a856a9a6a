"""Sentences with formulas in them: short formulas run on in the line, and long or numbered ones are set apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from proofs.language.syntax import Name
from proofs.writeup.document import Block, Display, Formula, Inline, Paragraph, Text, pieces
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.statements import formula

WIDEST_INLINE = 17.0
"""In ems."""


def series(items: Iterable[Text], word: str = "and") -> tuple[Inline, ...]:
    """`a, b and c`."""
    listed = list(items)
    joints = [""] + [", "] * (len(listed) - 2) + [f" {word} "]
    return tuple(
        piece for joint, item in zip(joints, listed, strict=False) for piece in (joint, *pieces(item)) if piece
    )


def inline_width(shown: Formula) -> float:
    return tex.width(formula(shown, Style("inline")))


def sizes_phrase(sizes: Sequence[str]) -> tuple[Inline, ...]:
    whole = " is a positive whole number" if len(sizes) == 1 else " are positive whole numbers"
    return (*series(map(Name, sizes)), whole)


@dataclass
class Passage:
    """Blocks in the making, the last of which may be a paragraph that is still open."""

    blocks: list[Block] = field(default_factory=list)
    open: list[Inline] = field(default_factory=list)
    lead: str | None = None

    @property
    def mid_sentence(self) -> bool:
        last = self.open[-1] if self.open else "."
        return not (isinstance(last, str) and last.rstrip().endswith((".", "?", "!", ".)")))

    def say(self, *text: Inline) -> None:
        """Go on after a space, unless the text starts with punctuation."""
        spoken = [piece for piece in text if piece != ""]
        if spoken:
            joined = isinstance(spoken[0], str) and spoken[0][0] in ".,:; "
            self.open += [" ", *spoken] if self.open and not joined else spoken

    def close(self, lead: str | None = None) -> None:
        """End the paragraph. The next one has the `lead`."""
        if self.open or self.lead:
            self.blocks.append(Paragraph(tuple(self.open), self.lead))
        self.open, self.lead = [], lead

    def add(self, *blocks: Block) -> None:
        self.close()
        self.blocks += blocks

    def show(self, formulas: Sequence[Formula], end: str = ".", labels: Sequence[str | None] = ()) -> None:
        """Complete a sentence with formulas. Each that has a label gets a number of its own."""
        widths = [inline_width(each) for each in formulas]
        if not any(labels) and max(widths) <= WIDEST_INLINE and sum(widths) <= 1.6 * WIDEST_INLINE:
            self.say(*series(formulas), end)
            return
        self.add(Display(tuple(formulas), None, end, tuple(labels) if any(labels) else ()))

    def finished(self) -> tuple[Block, ...]:
        self.close()
        return tuple(self.blocks)
