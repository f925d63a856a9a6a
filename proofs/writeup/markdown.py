"""A document as Markdown, with its mathematics in the forms that GitHub leaves untouched."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from proofs.writeup.document import (
    Block,
    Chain,
    Code,
    Display,
    Emphasis,
    Figure,
    Heading,
    Inline,
    Items,
    Paragraph,
    Program,
    Proof,
    Reference,
    Result,
    Scope,
    Table,
    Text,
    Verbatim,
    has_headings,
    pieces,
)
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.layout import Page, rows
from proofs.writeup.mathematics.marks import runs
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import Prepared, Target, style_within
from proofs.writeup.tables import numeric_columns
from proofs.writeup.terminal import printable

WIDTH = 40.0


def markdown(document: Prepared, figures: str = "") -> str:
    """`figures` is what the names of the figures' files start with."""
    title = f"# {_escape(document.title)}\n\n" if document.title else ""
    return f"{title}{_Printer(document.targets, Style(), figures).block(document.body)}\n"


def _escape(text: str) -> str:
    """GitHub looks for mathematics after it has undone escapes, so a dollar sign needs an element of its own."""
    escaped = re.sub(r"[\\`*_\[\]<>#|~&@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", printable(text))
    return escaped.replace("$", "<span>$</span>")


def _opening(written: str) -> str:
    """A line that cannot be taken for an item of a list, a rule or code."""
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", written.lstrip())


def _fenced(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


@dataclass(frozen=True)
class _Printer:
    targets: dict[str, Target]
    style: Style
    figures: str

    def text(self, text: Text) -> str:
        """GitHub sees a formula only after a space or a round bracket."""
        written = ""
        for piece in map(self.piece, pieces(text)):
            written += f" {piece}" if piece.startswith("$`") and written[-1:] not in " (" else piece
        return written

    def piece(self, piece: Inline) -> str:
        match piece:
            case str():
                return _escape(piece)
            case Code(text):
                fence, padding = _fenced(text, 1), " " * ("`" in text)
                return f"{fence}{padding}{printable(text)}{padding}{fence}"
            case Emphasis(text):
                return f"*{_escape(text)}*"
            case Reference(label):
                return str(self.targets[label])
        found = runs(formula(piece, self.style.small))
        return "".join(_escape(run) if isinstance(run, str) else f"$`{tex.source(run, 'mathjax')}`$" for run in found)

    def cell(self, text: Text) -> str:
        return re.sub(r"(?<!\\)\|", r"\\|", self.text(text))

    def blocks(self, blocks: tuple[Block, ...], lead: str = "") -> str:
        written = "\n\n".join(filter(None, map(self.block, blocks)))
        return (
            f"{lead}{' ' if blocks and isinstance(blocks[0], Paragraph) else chr(10) * 2}{written}" if lead else written
        )

    def block(self, block: Block) -> str:
        match block:
            case Scope(body):
                return replace(self, style=style_within(block, self.style)).blocks(body)
            case Heading(text, level):
                return f"{'#' * (level + 1)} {_escape(text)}"
            case Paragraph(text, lead):
                return f"**{_escape(lead)}.** {self.text(text)}" if lead else _opening(self.text(text))
            case Display() | Chain() | Program():
                return f"```math\n{self.display(block)}\n```"
            case Result(_, body, title, str(label)):
                return self.blocks(body, f"**{self.targets[label]}**" + (f" ({self.text(title)})." if title else "."))
            case Proof(body):
                return self.blocks(body, "*Proof.*") + (" ∎" if body and isinstance(body[-1], Paragraph) else "\n\n∎")
            case Items(items):
                return "\n".join(f"- {_opening(self.text(item))}" for item in items)
            case Table() if block.rows:
                return self.table(block)
            case Figure(label, caption):
                picture = f"![{self.targets[label]}]({self.figures}{label}.svg)"
                return f"{picture}\n\n**{self.targets[label]}.** {self.text(caption)}"
            case Verbatim(text):
                return "\n".join([_fenced(text, 3), *map(printable, text.splitlines()), _fenced(text, 3)])
        return ""

    def display(self, block: Display | Chain | Program) -> str:
        grid = rows(block, self.style, Page(tex.width, WIDTH, 2.0))
        lines = []
        for row in grid:
            left, main, side = (tex.cell(cell, "mathjax") for cell in (row.left, row.main, row.side))
            note = side + self.reason(row.reason)
            note += rf" \qquad \text{{{self.targets[row.label]}}}" if row.label else ""
            line = f"&{left} && {main}" if has_headings(block) else f"{left} &{main}"
            lines.append(f"{line} && {note}".strip() if note else line.strip())
        written = "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
        return written + (rf" \qquad \text{{{self.targets[block.label]}}}" if block.label else "")

    def reason(self, text: Text) -> str:
        """Text inside a display."""
        written, words = "", ""
        for piece in pieces(text):
            if isinstance(piece, Reference):
                words += str(self.targets[piece.label])
            elif isinstance(piece, str | Code | Emphasis):
                words += piece if isinstance(piece, str) else piece.text
            else:
                mathematics = tex.source(formula(piece, self.style.small), "mathjax")
                written, words = f"{written}{tex.text_in_mathematics(words, 'mathjax')}{{{mathematics}}}", ""
        return written + tex.text_in_mathematics(words, "mathjax")

    def table(self, table: Table) -> str:
        rules = ["--:" if right else ":--" for right in numeric_columns(table)]
        head = list(map(self.cell, table.headers)) or [""] * len(rules)
        lines = (head, rules, *(list(map(self.cell, row)) for row in table.rows))
        caption = f"**{self.targets[table.label]}.** {self.text(table.caption)}\n\n" if table.label else ""
        return caption + "\n".join(f"| {' | '.join(line)} |" for line in lines)
