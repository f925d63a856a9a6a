"""A document as plain text, 80 columns wide."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from proofs.writeup.document import (
    Block,
    Chain,
    Code,
    Display,
    Emphasis,
    Heading,
    Items,
    Paragraph,
    Program,
    Proof,
    Reference,
    Result,
    Rounded,
    Scope,
    Table,
    Text,
    Verbatim,
    has_headings,
    is_numbered,
    pieces,
)
from proofs.writeup.mathematics import plain
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.layout import Page, broken, rows
from proofs.writeup.mathematics.marks import Line, runs
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import Prepared, Target, style_within
from proofs.writeup.tables import columns, numeric_columns, shared_out

COLUMNS = 80
INDENT = "    "
_TIE = "\u00a0"


def terminal(document: Prepared) -> str:
    title = [_underlined(document.title, "=")] if document.title else []
    printed = _Printer(document.targets, Style("terminal")).block(document.body)
    lines = [line.replace(_TIE, " ").rstrip() for line in _spaced([*title, printed])]
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """Text with no character that would move the cursor or command the terminal."""
    spaced = re.sub(r"[^\S\u00a0]", " ", text)
    return "".join(character for character in spaced if unicodedata.category(character) not in ("Cc", "Cf", "Cs"))


def _wrapped(text: str, room: int) -> list[str]:
    lines = [""]
    for word in filter(None, text.split(" ")):
        for part in chop_cells(word, room):
            if lines[-1] and cell_len(f"{lines[-1]} {part}") > room:
                lines.append("")
            lines[-1] += f" {part}" if lines[-1] else part
    return lines


def _inline(run: str | Line, room: int) -> str:
    """Spaces within mathematics are ties, except where a long formula may be broken."""
    if isinstance(run, str):
        return printable(run)
    lines = broken(run, Page(plain.width, room, 0), inline=True)
    return " ".join(plain.source(line).strip().replace(" ", _TIE) for line in lines)


def _folded(line: str) -> list[str]:
    return [line] if cell_len(INDENT + line) <= COLUMNS else _wrapped(line, COLUMNS - len(INDENT))


def _underlined(text: str, rule: str) -> list[str]:
    lines = _wrapped(printable(text), COLUMNS)
    return [*lines, rule * max(map(cell_len, lines))]


def _spaced(groups: list[list[str]]) -> list[str]:
    return [line for group in groups if group for line in ("", *group)][1:]


def _padded(text: str, width: int, right: bool = False) -> str:
    padding = " " * (width - cell_len(text))
    return padding + text if right else text + padding


def _flush_right(lines: list[str], note: str) -> list[str]:
    """Put a note at the end of the last line, or under it where there is no room."""
    if cell_len(lines[-1]) + 2 + cell_len(note) <= COLUMNS:
        return [*lines[:-1], _padded(lines[-1], COLUMNS - cell_len(note)) + note]
    return lines + [_padded(line, COLUMNS, right=True) for line in _wrapped(note, COLUMNS - 16)]


@dataclass(frozen=True)
class _Printer:
    targets: dict[str, Target]
    style: Style

    def text(self, text: Text, room: int = COLUMNS // 2) -> str:
        written = ""
        for piece in pieces(text):
            if isinstance(piece, str | Code | Emphasis):
                written += printable(piece if isinstance(piece, str) else piece.text)
            elif isinstance(piece, Reference):
                written += str(self.targets[piece.label]).replace(" ", _TIE)
            elif isinstance(piece, Rounded) and math.isfinite(piece.value):
                written += f"{piece.value + 0.0:.{piece.digits}g}"  # In a form that can be pasted into a program.
            else:
                written += "".join(_inline(run, room) for run in runs(formula(piece, self.style)))
        return written

    def blocks(self, blocks: tuple[Block, ...], lead: Text = ()) -> list[str]:
        if lead:
            first = blocks[0] if blocks else None
            runs_on = isinstance(first, Paragraph) and not first.lead
            opening = (*pieces(lead), " ", *pieces(first.text)) if isinstance(first, Paragraph) and runs_on else lead
            blocks = (Paragraph(opening), *blocks[runs_on:])
        return _spaced([self.block(block) for block in blocks])

    def block(self, block: Block) -> list[str]:
        match block:
            case Scope(body):
                return replace(self, style=style_within(block, self.style)).blocks(body)
            case Heading(text, level):
                return _underlined(text, "-" if level == 1 else "·")
            case Paragraph(text, lead):
                return _wrapped(self.text((f"{lead}. ", *pieces(text)) if lead else text), COLUMNS)
            case Display() | Chain() | Program():
                return self.display(block)
            case Result(_, body, title, str(label)):
                return self.blocks(body, (Reference(label), *((" (", *pieces(title), ")") if title else ()), "."))
            case Proof(body):
                return _flush_right(self.blocks(body, "Proof."), "∎")
            case Items(items):
                wrapped = (_wrapped(self.text(item), COLUMNS - 4) for item in items)
                return [(INDENT if at else "  - ") + line for lines in wrapped for at, line in enumerate(lines)]
            case Table():
                return self.table(block)
            case Verbatim(text):
                return [INDENT + part for line in text.splitlines() for part in _folded(printable(line))]
        return []

    def display(self, block: Display | Chain | Program) -> list[str]:
        grid = rows(block, self.style, Page(plain.width, COLUMNS - len(INDENT) - 6 * is_numbered(block), 3))
        cells = [[plain.source(cell).rstrip() for cell in (row.left, row.main, row.side)] for row in grid]
        left, main = (max(cell_len(row[column]) for row in cells) for column in (0, 1))
        lines: list[str] = []
        for row, (first, second, third) in zip(grid, cells, strict=True):
            first = _padded(first, left + 2) if has_headings(block) else _padded(first, left, right=True)
            line = f"{first}{_padded(second, main)}   {third}".rstrip()
            lines += [INDENT + part for part in _folded(line)]
            label = row.label or (block.label if row is grid[-1] else None)
            note = f"{self.text(row.reason)}{_TIE * 3}{self.targets[label] if label else ''}".strip(_TIE)
            lines = _flush_right(lines, note) if note else lines
        return lines

    def table(self, table: Table) -> list[str]:
        texts = [[self.text(cell, 28) for cell in column] for column in columns(table)]
        least = [max(cell_len(word) for cell in column for word in cell.split(" ")) for column in texts]
        natural = [max(map(cell_len, column)) for column in texts]
        right = numeric_columns(table)
        caption = (Reference(table.label), ": ", *pieces(table.caption)) if table.label else ()
        groups = [_wrapped(self.text(caption), COLUMNS)] if caption else []
        for shares in shared_out(least, natural, COLUMNS - 2, 2) if texts else ():
            widths = {column: max(1, int(width)) for column, width in shares.items()}
            lines = []
            for row in range(len(texts[0])):
                cells = [_wrapped(texts[column][row], width) for column, width in widths.items()]
                for line in zip_longest(*cells, fillvalue=""):
                    padded = (_padded(cell, widths[at], right[at]) for cell, at in zip(line, widths, strict=True))
                    lines.append("  " + "  ".join(padded))
                if row == 0 and table.headers:
                    lines.append("  " + "  ".join("-" * width for width in widths.values()))
            groups.append(lines)
        return _spaced(groups)
