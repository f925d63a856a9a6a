"""Results as mathematics in Jupyter.

The classes of results lie below the write-up in the order of imports, so they get their display methods from here.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from proofs.language.syntax import Problem
    from proofs.writeup.document import Document

DOCUMENTS = {
    "proofs.language.syntax:Problem": "proofs.writeup.derivations:problem_document",
    "proofs.duality.results:Dual": "proofs.writeup.derivations:dual_document",
    "proofs.duality.results:Kkt": "proofs.writeup.derivations:kkt_document",
    "proofs.duality.kernels:KernelDual": "proofs.writeup.derivations:kernel_document",
    "proofs.prover.results:Proofs": "proofs.writeup.theorems:proofs_document",
    "proofs.prover.results:Result": "proofs.writeup.theorems:result_document",
    "proofs.library.monomials:FeatureMap": "proofs.writeup.monomials:feature_map_blocks",
}
"""For each `module:Class`, the `module:function` that makes a document, or its blocks, from an instance."""


def document_of(
    result: object, documents: Mapping[str, str], about: Problem | None = None, claimed: Problem | None = None
) -> Document:
    from proofs.writeup.document import Document, Scope

    if isinstance(result, Document):
        return result
    maker = next(maker for place, maker in documents.items() if type(result) is _imported(place))
    module, _, name = maker.partition(":")
    made = getattr(importlib.import_module(module), name)(result)
    if isinstance(made, Document):
        return made
    blocks, notation = tuple(made), about.notation if about else ()
    for problem in (claimed, about):
        if problem and problem.reading:
            from proofs.writeup.derivations import domain_blocks, problem_blocks

            # The reading has the domain, so the result need not end in it.
            if (domain := domain_blocks(problem)) and blocks[-len(domain) :] == domain:
                blocks = blocks[: -len(domain)]
            blocks, notation = (*problem_blocks(problem, None), *blocks), (*problem.notation, *notation)
    return Document(about.title if about else None, (Scope(blocks, notation),))


def enable(documents: Mapping[str, str] = DOCUMENTS) -> None:
    """Give display methods to those of the classes that have been imported. This imports nothing itself."""

    def printed(result: object, format: Literal["text", "latex", "html"]) -> str:
        from proofs.writeup.printing import render

        return render(document_of(result, documents), format, fragment=True)

    for kind in map(_imported, documents):
        if kind is not None and "_repr_html_" not in vars(kind):
            kind._repr_html_ = lambda result: printed(result, "html")
            kind._repr_latex_ = lambda result: printed(result, "latex")
            kind._repr_pretty_ = lambda result, page, _cycle: page.text(printed(result, "text").rstrip())


def _imported(place: str) -> Any:
    module, _, name = place.partition(":")
    return getattr(sys.modules.get(module), name, None)
