"""Results as mathematics in Jupyter.

The classes of results lie below the write-up in the order of imports, so they get their display methods from here.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Mapping
from typing import Any, Literal

_DOCUMENTS = {
    "proofs.language.syntax:Problem": "proofs.writeup.derivations:problem_document",
    "proofs.duality.results:Dual": "proofs.writeup.derivations:dual_document",
    "proofs.duality.results:Kkt": "proofs.writeup.derivations:kkt_document",
    "proofs.duality.kernels:KernelDual": "proofs.writeup.derivations:kernel_document",
    "proofs.prover.results:Proofs": "proofs.writeup.theorems:proofs_document",
    "proofs.prover.results:Result": "proofs.writeup.theorems:result_document",
}


def enable(documents: Mapping[str, str] = _DOCUMENTS) -> None:
    """Give display methods to those of the classes that have been imported. This imports nothing itself.

    `documents` maps `module:Class` to the `module:function` that makes a document, or its blocks, from an instance.
    """
    for place, maker in documents.items():
        module, _, name = place.partition(":")
        kind = getattr(sys.modules.get(module), name, None)
        if kind is not None and "_repr_html_" not in vars(kind):
            _display(kind, maker)


def _display(kind: Any, maker: str) -> None:
    def printed(result: object, format: Literal["text", "latex", "html"]) -> str:
        from proofs.writeup.document import Document
        from proofs.writeup.printing import render

        module, _, name = maker.partition(":")
        made = getattr(importlib.import_module(module), name)(result)
        return render(made if isinstance(made, Document) else Document(None, made), format, fragment=True)

    kind._repr_html_ = lambda result: printed(result, "html")
    kind._repr_latex_ = lambda result: printed(result, "latex")
    kind._repr_pretty_ = lambda result, page, _cycle: page.text(printed(result, "text").rstrip())
