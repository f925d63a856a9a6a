"""Results as LaTeX, for a paper of one's own, and as a problem file."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from proofs.duality.results import Dual, Kkt
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Problem
from proofs.meaning.expansion import unshadowed_problem
from proofs.reading.conditions import side_constraint, sides_of, with_forced_sides
from proofs.writeup.derivations import dual_document, kkt_document
from proofs.writeup.document import Document, Formula, Paragraph, Program, Scope
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.expressions import Style
from proofs.writeup.mathematics.statements import formula
from proofs.writeup.preparation import Detail, style_within
from proofs.writeup.printing import render

if TYPE_CHECKING:
    from proofs.prover.results import Proofs


def to_latex(shown: Formula | Problem | Dual | Kkt | Proofs, detail: Detail = "normal") -> str:
    """A formula as what stands between dollar signs; anything else as a fragment that names the packages it needs."""
    if isinstance(shown, Formula):
        return tex.source(formula(shown, style_within(Scope((Paragraph(shown),)), Style())))
    return render(_document(shown, detail), "latex", detail=detail, fragment=True)


def to_opt(problem: Problem) -> str:
    """A file that is read as this problem: it states the sides of the poles if its constraints would choose others."""
    sides = sides_of(unshadowed_problem(problem))
    if sides and not _keeps_its_sides(problem):
        problem = replace(problem, constraints=(*problem.constraints, *dict.fromkeys(map(side_constraint, sides))))
    return to_source(problem)


def _keeps_its_sides(problem: Problem) -> bool:
    try:
        return with_forced_sides(problem) == problem
    except UndecidedError:
        return False


def _document(shown: Problem | Dual | Kkt | Proofs, detail: Detail) -> Document:
    from proofs.prover.results import Proofs
    from proofs.writeup.theorems import proofs_document

    match shown:
        case Problem():
            return Document(None, (Program(shown, "problem"),))
        case Dual():
            return dual_document(shown)
        case Kkt():
            return kkt_document(shown)
        case Proofs():
            return proofs_document(shown, detail)
    raise TypeError(
        f"to_latex takes a formula, a problem, a dual, KKT conditions or proofs, not {type(shown).__name__}"
    )
