"""What a result takes on trust."""

from __future__ import annotations

from collections.abc import Sequence

from proofs.kernel.cited import CITATIONS
from proofs.writeup.document import Block, Code, Items, Paragraph, Table


def cited_blocks(lead: str, checked: str, cited: Sequence[str]) -> tuple[Block, ...]:
    """A paragraph on what was checked, and a list of what was not."""
    if not cited:
        return (Paragraph(f"{checked} None of that rests on a cited theorem.", lead),)
    items = tuple((Code(name), f": {CITATIONS[name].says} ({CITATIONS[name].source}.)") for name in cited)
    return Paragraph(f"{checked} Cited, and not proved here:", lead), Items(items)


def citation_mark(name: str, cited: Sequence[str]) -> str:
    return f"[{cited.index(name) + 1}]"


def citation_table(cited: Sequence[str]) -> tuple[Block, ...]:
    rows = tuple((citation_mark(name, cited), CITATIONS[name].says, CITATIONS[name].source) for name in cited)
    return (Table(("", "Cited theorem", "Source"), rows, "The theorems that are taken on trust."),) if rows else ()
