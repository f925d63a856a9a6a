"""Exact and symbolic work: the language, the kernel, duality, proofs and the write-up."""

import sys
from typing import TYPE_CHECKING, Any

from proofs import exports

if TYPE_CHECKING:
    from proofs.algebra.sympy_form import to_sympy
    from proofs.duality.dual import derive_dual
    from proofs.duality.kernels import kernelise
    from proofs.duality.kkt import derive_kkt
    from proofs.language.errors import InputError, UndecidedError, ZerogapError
    from proofs.language.source import to_source
    from proofs.language.syntax import Problem
    from proofs.latex.reader import parse_latex
    from proofs.library import load_problem
    from proofs.library.monomials import feature_map, monomial_count
    from proofs.library.targets import prove, prove_text
    from proofs.reading.reader import parse_problem
    from proofs.writeup.conversions import to_latex

__version__ = "0.2.0"

_PLACES = {
    "InputError": "proofs.language.errors",
    "Problem": "proofs.language.syntax",
    "UndecidedError": "proofs.language.errors",
    "ZerogapError": "proofs.language.errors",
    "derive_dual": "proofs.duality.dual",
    "derive_kkt": "proofs.duality.kkt",
    "feature_map": "proofs.library.monomials",
    "kernelise": "proofs.duality.kernels",
    "load_problem": "proofs.library",
    "monomial_count": "proofs.library.monomials",
    "parse_latex": "proofs.latex.reader",
    "parse_problem": "proofs.reading.reader",
    "prove": "proofs.library.targets",
    "prove_text": "proofs.library.targets",
    "to_latex": "proofs.writeup.conversions",
    "to_source": "proofs.language.source",
    "to_sympy": "proofs.algebra.sympy_form",
}

__all__ = [
    "InputError",
    "Problem",
    "UndecidedError",
    "ZerogapError",
    "derive_dual",
    "derive_kkt",
    "feature_map",
    "kernelise",
    "load_problem",
    "monomial_count",
    "parse_latex",
    "parse_problem",
    "prove",
    "prove_text",
    "to_latex",
    "to_source",
    "to_sympy",
]


def __getattr__(name: str) -> Any:
    return exports.load(__name__, _PLACES, name, "proofs.writeup.notebook")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def load_ipython_extension(shell: Any) -> None:
    """Add the cell magic `%%zerogap`. Importing the package in a notebook does so too."""
    from proofs.writeup.magic import zerogap

    shell.register_magic_function(zerogap, "cell")


if _shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)():
    load_ipython_extension(_shell)
