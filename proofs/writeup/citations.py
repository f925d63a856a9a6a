"""What a result takes on trust."""

from __future__ import annotations

from collections.abc import Sequence

from proofs.kernel.cited import CITATIONS
from proofs.writeup.document import Block, Code, Emphasis, Items, Paragraph, Table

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


def citation_mark(name: str, cited: Sequence[str]) -> str:
    return f"[{cited.index(name) + 1}]"


def citation_phrase(name: str) -> str:
    """How a proof refers to a cited theorem."""
    return _PHRASES.get(name, name.replace("_", " "))


def citation_table(cited: Sequence[str]) -> tuple[Block, ...]:
    rows = tuple(
        (citation_mark(name, cited), (CITATIONS[name].says, " ", Emphasis(f"{CITATIONS[name].source}.")))
        for name in cited
    )
    return (Table((), rows, "The theorems that are cited, and taken on trust.", "cited"),) if rows else ()
