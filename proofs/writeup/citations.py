"""What a result takes on trust."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from proofs.kernel.cited import CITATIONS
from proofs.writeup.document import Block, Code, Emphasis, Items, Paragraph, Table, Text

LAWS_OF_EXP = {
    "exp_positive": "the sign of exp",
    "exp_tangent": "the tangent of exp",
    "exp_of_sum": "the law of exponents",
    "exp_of_log": "the definition of log",
}
"""Too common to recall after each proof: the table at the end of a write-up lists them."""

_PHRASES = LAWS_OF_EXP | {
    "spectral_theorem": "the spectral theorem",
    "mean_value": "the mean value theorem",
    "strong_duality_affine": "strong duality",
    "strong_duality_slater": "strong duality under Slater's condition",
}


def cited_blocks(lead: str, checked: str, cited: Sequence[str]) -> tuple[Block, ...]:
    """A paragraph on what was checked, and a list of what was not."""
    if not cited:
        return (Paragraph(f"{checked} None of that rests on a cited theorem.", lead),)
    items = tuple((Code(name), f": {CITATIONS[name].says} ({CITATIONS[name].source}.)") for name in cited)
    return Paragraph(f"{checked} Cited, and not proved here:", lead), Items(items)


def _entries(cited: Sequence[str]) -> list[list[str]]:
    """The rows of the table of citations. The laws of exp share one."""
    rows: dict[str, list[str]] = {}
    for name in cited:
        rows.setdefault("exp" if name in LAWS_OF_EXP else name, []).append(name)
    return list(rows.values())


def citation_marks(names: Collection[str], cited: Sequence[str]) -> str:
    return ", ".join(f"[{number}]" for number, row in enumerate(_entries(cited), 1) if set(row).intersection(names))


def citation_phrase(name: str) -> str:
    """How a proof refers to a cited theorem."""
    return _PHRASES.get(name, name.replace("_", " "))


def citation_table(cited: Sequence[str]) -> tuple[Block, ...]:
    rows = tuple((citation_marks(row, cited), _stated(row)) for row in _entries(cited))
    return (Table((), rows, "The theorems that are cited, and taken on trust.", "cited"),) if rows else ()


def _stated(names: Sequence[str]) -> Text:
    statements = " ".join(each.says for name, each in CITATIONS.items() if name in names)
    return statements, " ", Emphasis(f"{CITATIONS[names[0]].source}.")
