"""A document as LaTeX: a whole file, or a fragment to put in a paper."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from proofs.language.syntax import Node
from proofs.language.trees import all_names
from proofs.writeup.document import (
    Block,
    Chain,
    Code,
    Display,
    Document,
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
    is_numbered,
    pieces,
)
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.layout import Page, Row, broken, rows
from proofs.writeup.mathematics.marks import Line, parts, runs
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import Prepared, Target, contents, style_within
from proofs.writeup.tables import columns, numeric_columns, shared_out
from proofs.writeup.tex_text import LONGEST_WORD, escape, text_width

PAGE_WIDTH = 44.0
FRAGMENT_WIDTH = 32.5
"""In ems. The standard article class is at least this wide in every size of type."""

ROWS_KEPT_TOGETHER = 9
_PREFIX = "\0"
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[T1]{fontenc}
\usepackage{amsmath,amssymb,amsthm}
\usepackage{mathpazo}
\usepackage{array,booktabs,float,graphicx,longtable}
\usepackage[a4paper,textwidth=440pt,vmargin=25mm]{geometry}
\usepackage[font=small,labelfont=bf,skip=4pt]{caption}
\usepackage{parskip}
\usepackage[hidelinks,bookmarks=false,hypertexnames=false]{hyperref}
\renewcommand{\ttdefault}{txtt}
\linespread{1.04}
\newtheoremstyle{stated}{1.6\parskip}{0.5\parskip}{\itshape}{}{\bfseries}{.}{0.5em}{}
\newtheoremstyle{upright}{1.6\parskip}{0.5\parskip}{}{}{\bfseries}{.}{0.5em}{}
\theoremstyle{stated}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}[theorem]{Lemma}
\newtheorem{corollary}[theorem]{Corollary}
\newtheorem{claim}[theorem]{Claim}
\theoremstyle{upright}
\newtheorem{definition}[theorem]{Definition}
\newtheorem{example}[theorem]{Example}
\expandafter\def\expandafter\normalsize\expandafter{\normalsize
  \abovedisplayskip=6pt plus 2pt minus 2pt \belowdisplayskip=\abovedisplayskip}
\clubpenalty=5000 \widowpenalty=5000
"""
_LOOSE = r"\allowdisplaybreaks \relpenalty=3000 \binoppenalty=5000 \tolerance=3000 \emergencystretch=0.5\linewidth"
_PACKAGES = {
    "amsthm": r"\\newtheorem|\\begin\{proof\}",
    "array": r"\\arraybackslash",
    "booktabs": r"\\toprule",
    "graphicx": r"\\includegraphics|\\resizebox",
    "longtable": r"\\begin\{longtable\}",
}


def latex(document: Prepared, fragment: bool = False, figures: str = "") -> str:
    """`figures` is what the names of the figures' files start with."""
    room = FRAGMENT_WIDTH if fragment else PAGE_WIDTH
    body = _Printer(document.targets, Style(), room, fragment, figures).block(document.body)
    if fragment:
        return _fragment(document, body)
    title = rf"\begin{{center}}\LARGE {escape(document.title)}\end{{center}}" + "\n\n" if document.title else ""
    return f"{_PREAMBLE}{_LOOSE}\n\n\\begin{{document}}\n\n{title}{body.replace(_PREFIX, '')}\n\n\\end{{document}}\n"


def unset_characters(document: Document) -> str:
    """The characters of a document that the standard fonts lack."""
    texts = [document.title or ""]
    for thing in contents(document.blocks):
        texts += all_names(thing) if isinstance(thing, Node) else [thing] if isinstance(thing, str) else []
    return "".join(sorted(each for each in set("".join(texts)) if not each.isascii() and "U+" in escape(each)))


def _fragment(document: Prepared, body: str) -> str:
    """Labels get a prefix from the content, so that several fragments can stand in one paper."""
    body = body.replace(_PREFIX, f"zg{hashlib.sha256(body.encode()).hexdigest()[:4]}:")
    kinds = sorted({block.kind for block in contents(document.body) if isinstance(block, Result)})
    theorems = "".join(
        rf"\ifcsname {kind.lower()}\endcsname\else\newtheorem{{{kind.lower()}}}{{{kind}}}\fi" + "\n" for kind in kinds
    )
    needed = ["amsmath", "amssymb", *(name for name, use in _PACKAGES.items() if re.search(use, theorems + body))]
    encoding = "" if body.isascii() else "% \\usepackage[T1]{fontenc}\n"
    head = f"% The preamble needs:\n% \\usepackage{{{','.join(needed)}}}\n{encoding}{theorems}"
    return f"{head}\\begingroup {_LOOSE}\n\n{body}\n\n\\endgroup\n"


def _environment(name: str, body: str, opening: str = "") -> str:
    return f"\\begin{{{name}}}{opening}\n{body}\n\\end{{{name}}}"


def _rows(lines: Iterable[str]) -> str:
    """A page may end within a long display, but not next to its first or last row."""
    first, *others = lines
    kept = len(others) < ROWS_KEPT_TOGETHER // 2
    ends = (r"\\*" if kept or at in (0, len(others) - 1) else r"\\" for at in range(len(others)))
    return first + "".join(f" {end}\n{line}" for end, line in zip(ends, others, strict=True))


def _label(label: str | None) -> str:
    return rf"\label{{{_PREFIX}{label}}}" if label else ""


def _continues(before: Block, block: Block) -> bool:
    """Whether a block belongs to the paragraph of the one before it."""
    if isinstance(block, Display | Chain | Program):
        return isinstance(before, Paragraph | Display | Chain | Program)
    opening = pieces(block.text)[:1] if isinstance(block, Paragraph) and not block.lead else ()
    lower = any(isinstance(piece, str) and piece[:1].islower() for piece in opening)
    return lower and isinstance(before, Display | Chain | Program)


def _fitted(line: Line, room: float, style: str = "") -> str:
    """A stretch that cannot be broken and is still too wide, such as a vast exponent, is scaled down."""
    written = tex.cell(line) if style else tex.source(line)
    return written if tex.width(line) <= room + 0.01 else rf"\resizebox{{{room:.1f}em}}{{!}}{{${style}{written}$}}"


@dataclass(frozen=True)
class _Printer:
    targets: dict[str, Target]
    style: Style
    room: float
    fragment: bool
    figures: str

    def text(self, text: Text, room: float = 12.0) -> str:
        return "".join(self.piece(piece, room) for piece in pieces(text))

    def piece(self, piece: Inline, room: float) -> str:
        match piece:
            case str():
                return f"${piece}$" if re.fullmatch(r"[-+][0-9]+", piece) else escape(piece)
            case Code(text):
                return rf"\texttt{{{escape(text)}}}"
            case Emphasis(text):
                return rf"\emph{{{escape(text)}}}"
            case Reference(label):
                kind = self.targets[label].kind
                return rf"{kind}~\ref{{{_PREFIX}{label}}}" if kind else rf"\eqref{{{_PREFIX}{label}}}"
        found = runs(formula(piece, self.style.small))
        return "".join(escape(run) if isinstance(run, str) else self.inline(run, room) for run in found)

    def inline(self, whole: Line, room: float) -> str:
        lines = broken(whole, Page(tex.width, room, 0), inline=True)
        return "$" + r"\allowbreak ".join(_fitted(line, max(room, self.room / 2)) for line in lines) + "$"

    def measures(self, text: Text) -> tuple[float, float]:
        """The width of the widest stretch of a text that cannot be broken, and its width on one line."""
        least, natural = 0.0, 0.0
        for piece in pieces(text):
            if isinstance(piece, str | Code | Emphasis | Reference):
                words = (
                    piece if isinstance(piece, str) else "Corollary99" if isinstance(piece, Reference) else piece.text
                )
                if isinstance(piece, Reference) and not self.targets[piece.label].kind:
                    words = "(99)"
                words = re.sub(r"[ -~]", "0", words) + "i" if isinstance(piece, Code) else words
                least = max([least, *(min(text_width(word), LONGEST_WORD / 2) + 0.4 for word in words.split())])
                natural += text_width(words)
            else:
                line = formula(piece, self.style.small)
                least = max(least, min(tex.width(line), 9.0) + 0.6, *map(tex.width, parts(line)))
                natural += tex.width(line)
        return min(least, natural), natural

    def blocks(self, blocks: tuple[Block, ...]) -> str:
        gaps = ("\n" if _continues(*pair) else "\n\n" for pair in pairwise(blocks))
        return "".join(gap + self.block(block) for gap, block in zip(("", *gaps), blocks, strict=False))

    def block(self, block: Block) -> str:
        match block:
            case Scope(body):
                return replace(self, style=style_within(block, self.style)).blocks(body)
            case Heading(text, level):
                command = "sub" * (level - 1 + self.fragment) + "section" + "*" * (self.fragment or level > 1)
                return rf"\{command}{{{escape(text)}}}"
            case Paragraph(text, lead):
                return (rf"\noindent\textbf{{{escape(lead)}.}} " if lead else "") + self.text(text)
            case Display() | Chain() | Program():
                return self.display(block)
            case Result(kind, body, title, label):
                name = self.text(title)
                if self.measures(title)[1] > 0.7 * self.room:
                    return _environment(kind.lower(), rf"\textup{{({name}.)}} {self.blocks(body)}", _label(label))
                return _environment(kind.lower(), self.blocks(body), (f"[{{{name}}}]" if name else "") + _label(label))
            case Proof(body):
                return _environment("proof", self.blocks(body))
            case Items(items) if items:
                return _environment("itemize", "\n".join(rf"\item {self.text(item)}" for item in items))
            case Table() if block.rows:
                return self.table(block)
            case Figure(label, caption):
                picture = rf"\includegraphics[width=\linewidth]{{{self.figures}{label}.pdf}}"
                caption_line = rf"\caption{{{self.text(caption)}}}{_label(label)}"
                return _environment("figure", f"\\centering\n{picture}\n{caption_line}", "[!htbp]")
            case Verbatim(text):
                written = "\\\\\n".join(r"\mbox{}" + _indented(line) for line in text.splitlines())
                return _environment("flushleft", written, r"\small\ttfamily\frenchspacing\leftskip=2em")
        return ""

    def display(self, block: Display | Chain | Program) -> str:
        page = Page(tex.width, self.room - (3.5 if is_numbered(block) else 0.5), 2.0)
        grid = rows(block, self.style, page)
        rest = page.room - page.widest([row.left for row in grid])
        lines = [_row(row, rest, has_headings(block), len(grid) > 1) for row in grid]
        if any(row.reason for row in grid):
            return self.reasoned(grid, lines, block.label)
        if len(grid) == 1 and not has_headings(block):
            label = block.label or grid[0].label
            return _environment("equation", lines[0], _label(label)) if label else _environment("equation*", lines[0])
        pairs = "{3}" if has_headings(block) else "{2}"
        if len(grid) <= ROWS_KEPT_TOGETHER and block.label:
            return _environment(
                "equation", _environment("alignedat", " \\\\\n".join(lines), pairs), _label(block.label)
            )
        if is_numbered(block):
            labels = [*(row.label for row in grid[:-1]), grid[-1].label or block.label]
            marked = (line + " " + (_label(label) or r"\notag") for line, label in zip(lines, labels, strict=True))
            return _environment("alignat", _rows(marked), pairs)
        return _environment("alignat*", _rows(lines), pairs)

    def reasoned(self, grid: list[Row], lines: list[str], label: str | None) -> str:
        """Reasons are tags, which amsmath moves down a line where the formula leaves no room."""
        notes = []
        for row in grid:
            note = self.text(row.reason)
            if self.measures(row.reason)[1] > 0.7 * self.room:
                note = rf"\parbox[t]{{{0.7 * self.room:.0f}em}}{{\raggedleft {note}}}"
            notes.append(rf"{{\upshape\small {note}}}" if note else "")
        if label:
            notes[-1] += r"\quad(\theequation)"
        tagged = [rf"{line} \tag*{{{note}}}" if note else line for line, note in zip(lines, notes, strict=True)]
        numbering = rf"\refstepcounter{{equation}}{_label(label)}%" + "\n" if label else ""
        return numbering + _environment("align*", _rows(tagged))

    def table(self, table: Table) -> str:
        measures = [[self.measures(cell) for cell in column] for column in columns(table)]
        least, natural = ([max(cell[side] for cell in column) for column in measures] for side in (0, 1))
        right = numeric_columns(table)
        caption = rf"\caption{{{self.text(table.caption)}}}{_label(table.label)}" if table.label else ""
        written = []
        for widths in shared_out(least, natural, self.room / 0.92, 1.35):
            formats = "".join(_column(width, natural[at], right[at]) for at, width in widths.items())
            head, *body = (
                " & ".join(self.text(row[at], min(width, 12.0)) for at, width in widths.items() if row) + r" \\"
                for row in (table.headers, *table.rows)
            )
            top = f"\\toprule\n{head}\n\\midrule" if table.headers else r"\toprule"
            cells = zip(
                *([_lines(cell[1], width) for cell in measures[at]] for at, width in widths.items()), strict=True
            )
            height = sum(map(max, cells))
            written.append(self.tabular(f"{{@{{}}{formats}@{{}}}}", top, "\n".join(body), caption, height > 36))
            caption = ""
        return "\n\n".join(written)

    def tabular(self, formats: str, top: str, body: str, caption: str, long: bool) -> str:
        if long:
            heads = f"{caption} \\\\\n{top}\n\\endfirsthead\n" if caption else ""
            inner = _environment("longtable", f"{heads}{top}\n\\endhead\n\\bottomrule\n\\endfoot\n{body}", formats)
            return f"{{\\small\n{inner}}}"
        inner = _environment("tabular", f"{top}\n{body}\n\\bottomrule", formats)
        if not caption:
            return _environment("center", inner, r"\small")
        return _environment("table", f"\\centering\\small\n{caption}\n{inner}", "[htbp]" if self.fragment else "[H]")


def _indented(line: str) -> str:
    return "~" * min(len(line) - len(line.lstrip(" ")), 20) + escape(line.lstrip(" "))


def _lines(natural: float, width: float) -> int:
    """How many lines a cell may take, where lines are often only half filled."""
    return 1 if natural <= width else math.ceil(2 * natural / width)


def _column(width: float, natural: float, right: bool) -> str:
    if width >= natural:
        return "r" if right else "l"
    return rf">{{\{'raggedleft' if right else 'raggedright'}\arraybackslash}}p{{{width:.1f}em}}"


def _row(row: Row, room: float, program: bool, aligned: bool) -> str:
    left, main, side = tex.source(row.left), _fitted(row.main, room, r"\displaystyle "), tex.source(row.side)
    if program:
        left = left.replace(r"\text{", r"\textup{")
        written = rf"&{left} \quad && {main}" if left else f"& && {main}"
    else:
        written = f"{left} &{main}".strip() if aligned else f"{left} {main}".strip()
    return written + (rf" {'&&' if aligned or program else ''}\quad {side}" if side else "")
