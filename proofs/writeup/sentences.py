"""Sentences with formulas in them: short formulas run on in the line, and long or numbered ones are set apart."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from proofs.language.build import conjuncts_of, declaration_of
from proofs.language.syntax import (
    Comparison,
    Conditional,
    Connective,
    Declaration,
    Name,
    Predicate,
    Quantified,
    Range,
    Statement,
)
from proofs.language.trees import walk
from proofs.writeup.document import Block, Chain, Code, Display, Formula, Inline, Paragraph, Program, Text, pieces
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.statements import formula

WIDEST_INLINE = 19.0
"""In ems."""

_JOINING = {"and": "and", "or": "or", "iff": "if and only if"}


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


def declared(binders: Sequence[Range | Declaration]) -> tuple[Inline, ...]:
    """`u, v ∈ ℝᵈ and t > 0`: neighbours that lie in one space share it."""
    items: list[Text] = []
    for _, run in groupby(map(declaration_of, binders), _space):
        *others, last = run
        items.append((*(piece for each in others for piece in (Name(each.name), ", ")), last))
    return series(items)


def _space(declaration: Declaration) -> Declaration:
    alone = declaration.ranges or declaration.bounds or declaration.matrix
    return declaration if alone else replace(declaration, name="")


def existence(binders: Sequence[Range | Declaration]) -> tuple[Inline, ...]:
    single = len(binders) == 1 and not declaration_of(binders[0]).ranges
    return ("there is " if single else "there are ", *declared(binders), " such that ")


def is_short(statement: Statement) -> bool:
    """Whether a statement is one comparison or property that fits in a line of text."""
    return isinstance(statement, Predicate) or (
        isinstance(statement, Comparison) and inline_width(statement) <= WIDEST_INLINE
    )


def conclusion_first(statement: Statement) -> tuple[Inline, ...]:
    """`f(u) ≥ f(v) for all u with ‖u‖ ≤ 1`, where the statement is that simple."""
    match statement:
        case Quantified("forall", binders, body) if is_short(body) and not is_plain(statement):
            return (body, " for all ", *declared(binders))
        case Quantified("forall", binders, Connective("implies", (premise, conclusion))) if is_short(conclusion):
            parts = conjuncts_of(premise)
            if all(map(is_short, parts)):
                word = " with " if all(isinstance(part, Comparison) for part in parts) else " such that "
                return (conclusion, " for all ", *declared(binders), word, *series(parts))
    return ()


def spoken(statement: Statement, last: bool = False) -> tuple[Inline, ...]:
    """A statement in running text. Unless it comes `last`, logic that might take in what follows stands in brackets."""
    match statement:
        case Quantified("forall", binders, Comparison() | Predicate() as body) if not is_plain(statement):
            return (body, " for all ", *declared(binders))
        case Quantified("exists", binders, Comparison() | Predicate() as body):
            return (body, " for some ", *declared(binders))
        case Quantified() if last and (words := conclusion_first(statement)):
            return words
        case Quantified(quantifier, binders, body) if not is_plain(statement):
            opening = existence(binders) if quantifier == "exists" else ("for all ", *declared(binders), ", ")
            closed = last or (quantifier == "exists" and is_plain(body))
            return _enclosed((*opening, *spoken(body, True)), not closed)
        case Connective("implies", (premise, conclusion)):
            return _enclosed(("if ", *spoken(premise), ", then ", *spoken(conclusion, True)), not last)
        case Connective(operator, parts) if operator != "not":
            said = [_part(part, operator, part is parts[-1], last) for part in parts]
            joined = parts[:-1] if operator == "iff" else parts
            comma = "," * (len(parts) > 2 or not all(isinstance(part, Comparison | Predicate) for part in joined))
            return (*series(said[:-1], None), f"{comma} {_JOINING[operator]} ", *said[-1])
    return (statement,)


def _part(part: Statement, operator: str, final: bool, last: bool) -> tuple[Inline, ...]:
    """One side of a connective. In `A and either B or C`, the word `either` does the work of a bracket."""
    inner = part.operator if isinstance(part, Connective) else None
    if final and (operator, inner) == ("and", "or"):
        return ("either ", *spoken(part, last))
    return _enclosed(spoken(part, last and final), inner in _JOINING)


def _run_together(formulas: Sequence[Formula]) -> bool:
    """Whether the logic of one would take in its neighbour, as in `t >= 0 and t > 0 or x = 0`."""
    logic = (node for each in formulas for node in walk(each) if isinstance(node, Connective))
    return len(formulas) > 1 and any(node.operator in ("or", "implies", "iff") for node in logic)


def _enclosed(text: tuple[Inline, ...], needed: bool) -> tuple[Inline, ...]:
    return ("(", *text, ")") if needed else text


@dataclass
class Passage:
    """Blocks in the making, the last of which may be a paragraph that is still open."""

    blocks: list[Block] = field(default_factory=list)
    open: list[Inline] = field(default_factory=list)
    lead: str | None = None
    led_in: bool = False
    """A clause such as `If t > 0,` has been said, and the next sentence completes it."""

    @property
    def mid_sentence(self) -> bool:
        last = self.open[-1] if self.open and not self.led_in else "."
        return not (isinstance(last, str) and last.rstrip().endswith((".", "?", "!", ".)")))

    def say(self, *text: Inline) -> None:
        """Go on after a space, unless the text starts with punctuation."""
        said = [piece for piece in text if piece != ""]
        if not said:
            return
        if isinstance(said[0], str) and not self.open and not self.blocks:
            said[0] = said[0][0].upper() + said[0][1:]
        if isinstance(said[0], str) and self.led_in:
            said[0] = said[0][0].lower() + said[0][1:]
        self.led_in = False
        first, last = said[0], self.open[-1] if self.open else " "
        joined = (isinstance(first, str) and first[0] in ".,:; ") or (isinstance(last, str) and last.endswith(" "))
        self.open += said if joined else [" ", *said]

    def lead_in(self, *clause: Inline) -> None:
        self.say(*clause, ",")
        self.led_in = True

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
        cases = any(isinstance(node, Conditional) for each in formulas for node in walk(each))
        short = max(widths) <= WIDEST_INLINE and sum(widths) <= 1.6 * WIDEST_INLINE
        if short and not (any(labels) or cases or _run_together(formulas)):
            ranged = any(isinstance(each, Quantified) for each in formulas[:-1])
            self.say(*((*series(formulas[:-1], None), ", and ", formulas[-1]) if ranged else series(formulas)), end)
            return
        self.add(Display(tuple(formulas), None, end, tuple(labels) if any(labels) else ()))

    def tell(self, statement: Statement, end: str = ".", label: str | None = None) -> None:
        """Complete a sentence with a statement: its logic in words, and its conclusion set apart if that is long."""
        match statement:
            case Quantified() if not label and (words := conclusion_first(statement)):
                self.say(*words, end)
            case Quantified("forall", binders, body) if not is_plain(statement):
                self.say("for all ", *declared(binders), ",")
                self.tell(body, end, label)
            case Quantified("exists", binders, body):
                self.say(*existence(binders))
                self.tell(body, end, label)
            case Connective("implies", (premise, conclusion)) if not label:
                self.say("if ", *spoken(premise), ", then")
                self.tell(conclusion, end, label)
            case Connective("and", parts) if all(map(is_plain, parts)) and not label:
                self.show(parts, end)
            case _ if is_plain(statement) or label:
                self.show([statement], end, [label])
            case _:
                self.say(*spoken(statement, last=True), end)

    def run_on(self) -> bool:
        """If a display has just ended the sentence, give it a comma instead, so that the sentence can go on."""
        last = self.blocks[-1] if self.blocks and not self.open else None
        if isinstance(last, Display | Chain | Program):
            self.blocks[-1] = replace(last, end=",")
        return isinstance(last, Display | Chain | Program)

    def finished(self) -> tuple[Block, ...]:
        self.close()
        return tuple(self.blocks)
