"""Sentences with formulas in them: short formulas run on in the line, and long or numbered ones are set apart."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from proofs.language.build import compare
from proofs.language.syntax import Comparison, Connective, Declaration, Name, Predicate, Quantified, Range, Statement
from proofs.writeup.document import Block, Code, Display, Formula, Inline, Paragraph, Text, pieces
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.statements import formula

WIDEST_INLINE = 17.0
"""In ems."""


def series(items: Iterable[Text], word: str | None = "and") -> tuple[Inline, ...]:
    """`a, b and c`."""
    listed = list(items)
    joints = [""] + [", "] * (len(listed) - 2) + [f" {word} " if word else ", "]
    return tuple(
        piece for joint, item in zip(joints, listed, strict=False) for piece in (joint, *pieces(item)) if piece
    )


def with_code(message: str) -> tuple[Inline, ...]:
    """A message in which source text stands between backquotes."""
    return tuple(Code(part) if position % 2 else part for position, part in enumerate(re.split("`([^`]+)`", message)))


def inline_width(shown: Formula) -> float:
    return tex.width(formula(shown, Style("inline")))


def sizes_phrase(sizes: Sequence[str]) -> tuple[Inline, ...]:
    whole = " is a positive whole number" if len(sizes) == 1 else " are positive whole numbers"
    return (*series(map(Name, sizes)), whole)


def is_plain(statement: Statement) -> bool:
    """Whether a statement is one comparison or property, perhaps for each index in some ranges."""
    if isinstance(statement, Quantified) and statement.quantifier == "forall":
        ranged = all(isinstance(binder, Range) for binder in statement.binders)
        return ranged and isinstance(statement.body, Comparison | Predicate)
    return isinstance(statement, Comparison | Predicate)


def binding(binder: Range | Declaration) -> Declaration:
    if isinstance(binder, Declaration):
        return binder
    return Declaration(
        binder.index, whole=True, bounds=compare(binder.low, "<=", Name(binder.index), "<=", binder.high)
    )


def existence(binders: Sequence[Range | Declaration]) -> tuple[Inline, ...]:
    single = len(binders) == 1 and not binding(binders[0]).ranges
    return ("there is " if single else "there are ", *series(map(binding, binders)), " such that ")


def spoken(statement: Statement) -> tuple[Inline, ...]:
    """A statement in running text. A part whose own logic might take in its neighbours stands in brackets."""
    if not isinstance(statement, Connective) or statement.operator in ("implies", "not"):
        return (statement,)
    parts = [part if is_plain(part) else ("(", *spoken(part), ")") for part in statement.parts]
    *others, last = statement.parts
    if isinstance(last, Quantified) and statement.operator == "iff":
        parts[-1] = last
    comma = "," * (len(others) > 1 or any(isinstance(part, Quantified) for part in others))
    word = "if and only if" if statement.operator == "iff" else statement.operator
    return (*series(parts[:-1], None), f"{comma} {word} ", *pieces(parts[-1]))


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
        said = [piece for piece in text if piece != ""]
        if not said:
            return
        if isinstance(said[0], str) and not self.open and not self.blocks:
            said[0] = said[0][0].upper() + said[0][1:]
        first, last = said[0], self.open[-1] if self.open else " "
        joined = (isinstance(first, str) and first[0] in ".,:; ") or (isinstance(last, str) and last.endswith(" "))
        self.open += said if joined else [" ", *said]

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
            ranged = any(isinstance(each, Quantified) for each in formulas[:-1])
            self.say(*((*series(formulas[:-1], None), ", and ", formulas[-1]) if ranged else series(formulas)), end)
            return
        self.add(Display(tuple(formulas), None, end, tuple(labels) if any(labels) else ()))

    def tell(self, statement: Statement, end: str = ".", label: str | None = None) -> None:
        """Complete a sentence with a statement: its logic in words, and its conclusion set apart if that is long."""
        match statement:
            case Quantified("forall", binders, body) if not is_plain(statement):
                self.say("for all ", *series(map(binding, binders)), ",")
                self.tell(body, end, label)
            case Quantified("exists", binders, body):
                self.say(*existence(binders))
                self.tell(body, end, label)
            case Connective("implies", (premise, conclusion)):
                self.say("if ", *spoken(premise), ", then")
                self.tell(conclusion, end, label)
            case Connective("and", parts) if all(map(is_plain, parts)) and not label:
                self.show(parts, end)
            case _ if is_plain(statement) or label:
                self.show([statement], end, [label])
            case _:
                self.say(*spoken(statement), end)

    def finished(self) -> tuple[Block, ...]:
        self.close()
        return tuple(self.blocks)
