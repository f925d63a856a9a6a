"""A document as HTML with its mathematics and figures inside it. It runs no script and fetches nothing."""

from __future__ import annotations

import base64
import html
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
from proofs.writeup.mathematics import mathml, tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.layout import Page, broken, rows
from proofs.writeup.mathematics.marks import runs
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import Prepared, Target, style_within
from proofs.writeup.tables import numeric_columns
from proofs.writeup.terminal import printable

WIDTH = 40.0
_PAGE_STYLE = """
body { max-width: 46em; margin: 2em auto; padding: 0 1em; color: #111; background: #fff;
  font: 17px/1.5 "Latin Modern Roman", Cambria, "STIX Two Text", Georgia, serif; }
h1 { text-align: center; font-weight: normal; }
h2 { margin-top: 2em; border-bottom: 1px solid #bbb; }
"""
_STYLE = """
.zerogap { overflow-wrap: break-word; }
.zerogap math { font-family: "Latin Modern Math", "Cambria Math", "STIX Two Math", "DejaVu Math TeX Gyre",
  "DejaVu Serif", math; font-style: normal; }
.zerogap a { color: inherit; text-decoration: none; border-bottom: 1px dotted; }
.zerogap code, .zerogap pre { font-size: 0.82em; }
.zerogap pre, .zerogap .table { overflow-x: auto; }
.zerogap .display { display: flex; align-items: center; gap: 1em; margin: 0.7em 0; overflow: auto hidden;
  position: relative; }
.zerogap .rows > :has(> .tag) { display: flex; align-items: center; }
.zerogap .tag { position: absolute; right: 0; }
.zerogap .rows { display: grid; grid-template-columns: repeat(3, auto); align-items: baseline; row-gap: 0.35em;
  margin: 0 auto; padding: 0.25em 0; }
.zerogap .rows > :nth-child(3n + 1) { text-align: right; }
.zerogap .program > :nth-child(3n + 1) { text-align: left; padding-right: 1em; }
.zerogap .rows > :nth-child(3n):not(:empty) { padding-left: 1.5em; }
.zerogap .reason { font-size: 0.88em; min-width: 7em; }
.zerogap .result { margin: 1.2em 0; padding-left: 1em; border-left: 3px solid #999; }
.zerogap .end { float: right; }
.zerogap mtd { text-align: left; text-align: -webkit-left; }
.zerogap table { border-collapse: collapse; margin: 0.5em auto 1em; font-size: 0.92em; border-block: 1.5px solid; }
.zerogap th { border-bottom: 1px solid; font-weight: normal; }
.zerogap th, .zerogap td { padding: 0.15em 0.7em; text-align: left; vertical-align: baseline; }
.zerogap .number { text-align: right; }
.zerogap figure { margin: 1.5em 0; }
.zerogap img { width: 100%; }
.zerogap .caption, .zerogap figcaption { font-size: 0.92em; text-align: center; }
"""


def webpage(document: Prepared, fragment: bool = False) -> str:
    title = f"<h{3 if fragment else 1}>{_escape(document.title)}</h{3 if fragment else 1}>\n" if document.title else ""
    body = _Printer(document.targets, Style(), fragment).block(document.body)
    content = f'<div class="zerogap">\n{title}{body}\n</div>\n'
    if fragment:
        return f"<style>{_STYLE}</style>\n{content}"
    head = (
        '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(printable(document.title or 'zerogap'))}</title>\n<style>{_PAGE_STYLE}{_STYLE}</style>"
    )
    return f'<!DOCTYPE html>\n<html lang="en">\n<head>\n{head}\n</head>\n<body>\n{content}</body>\n</html>\n'


def _escape(text: str) -> str:
    """A dollar sign or a backslash stands in an element of its own, where a notebook's MathJax cannot pair it."""
    return html.escape(printable(text), quote=False).replace("$", "<span>$</span>").replace("\\(", "<span>\\</span>(")


@dataclass(frozen=True)
class _Printer:
    targets: dict[str, Target]
    style: Style
    fragment: bool

    def text(self, text: Text) -> str:
        return "".join(map(self.piece, pieces(text)))

    def piece(self, piece: Inline) -> str:
        match piece:
            case str():
                return _escape(piece)
            case Code(text):
                return f"<code>{_escape(text)}</code>"
            case Emphasis(text):
                return f"<em>{_escape(text)}</em>"
            case Reference(label):
                target = str(self.targets[label]).replace(" ", "&nbsp;")
                return target if self.fragment else f'<a href="#{label}">{target}</a>'
        written = ""
        for run in runs(formula(piece, self.style.small)):
            if isinstance(run, str):
                written += _escape(run)
            else:
                written += "<wbr>".join(map(mathml.source, broken(run, Page(tex.width, 16.0, 0), inline=True)))
        return written

    def anchor(self, label: str | None) -> str:
        return f' id="{label}"' if label and not self.fragment else ""

    def blocks(self, blocks: tuple[Block, ...], lead: str = "") -> str:
        written = "\n".join(filter(None, map(self.block, blocks)))
        if not lead:
            return written
        return f"<p>{lead} {written[3:]}" if written.startswith("<p>") else f"<p>{lead}</p>\n{written}"

    def block(self, block: Block) -> str:
        match block:
            case Scope(body):
                return replace(self, style=style_within(block, self.style)).blocks(body)
            case Heading(text, level):
                tag = f"h{level + (3 if self.fragment else 1)}"
                return f"<{tag}>{_escape(text)}</{tag}>"
            case Paragraph(text, lead):
                return f"<p>{f'<b>{_escape(lead)}.</b> ' if lead else ''}{self.text(text)}</p>"
            case Display() | Chain() | Program():
                return self.display(block)
            case Result(_, body, title, str(label)):
                lead = f"<b>{self.targets[label]}</b>" + (f" ({self.text(title)})." if title else ".")
                return f'<div class="result"{self.anchor(label)}>\n{self.blocks(body, lead)}\n</div>'
            case Proof(body):
                written = self.blocks(body, "<em>Proof.</em>")
                unfinished = written.removesuffix("</p>") if written.endswith("</p>") else f"{written}\n<p>&nbsp;"
                return f'{unfinished}<span class="end">□</span></p>'
            case Items(items) if items:
                return "<ul>\n" + "".join(f"<li>{self.text(item)}</li>\n" for item in items) + "</ul>"
            case Table() if block.rows:
                return self.table(block)
            case Figure(label, caption, draw):
                source = f"data:image/svg+xml;base64,{base64.b64encode(draw('svg')).decode()}"
                words = f"<figcaption><b>{self.targets[label]}.</b> {self.text(caption)}</figcaption>"
                return f'<figure{self.anchor(label)}><img alt="{self.targets[label]}" src="{source}">{words}</figure>'
            case Verbatim(text):
                return "<pre>" + "\n".join(map(_escape, text.splitlines())) + "</pre>"
        return ""

    def display(self, block: Display | Chain | Program) -> str:
        reasoned = isinstance(block, Chain) and any(link.reason for link in block.links)
        cells = ""
        for row in rows(block, self.style, Page(tex.width, WIDTH - 4 * reasoned, 2.0)):
            left, main, side = (mathml.source(cell, display=True) for cell in (row.left, row.main, row.side))
            note = f'<div class="reason">{self.text(row.reason)}</div>' if row.reason else f"<div>{side}</div>"
            tag = f'<span class="tag"{self.anchor(row.label)}>{self.targets[row.label]}</span>' if row.label else ""
            cells += f"\n<div>{left}</div><div>{main}{tag}</div>{note}"
        kind = "rows program" if has_headings(block) else "rows"
        number = f"<div>{self.targets[block.label]}</div>" if block.label else ""
        return f'<div class="display"{self.anchor(block.label)}><div class="{kind}">{cells}\n</div>{number}</div>'

    def table(self, table: Table) -> str:
        classes = [' class="number"' if right else "" for right in numeric_columns(table)]
        lines = [
            "".join(f"<{tag}{kind}>{self.text(cell)}</{tag}>" for kind, cell in zip(classes, row, strict=True))
            for tag, row in (("th", table.headers), *(("td", row) for row in table.rows))
            if row
        ]
        body = "".join(f"<tr>{line}</tr>\n" for line in lines)
        words = f"<b>{self.targets[table.label]}.</b> {self.text(table.caption)}" if table.label else ""
        caption = f'<p class="caption"{self.anchor(table.label)}>{words}</p>\n' if words else ""
        return f'{caption}<div class="table"><table>\n{body}</table></div>'
