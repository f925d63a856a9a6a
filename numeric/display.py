"""Any result, exact or numeric, as a command prints it and as Jupyter shows it."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal

from proofs.writeup import notebook

if TYPE_CHECKING:
    from proofs.language.syntax import Problem
    from proofs.writeup.preparation import Detail
    from proofs.writeup.printing import Format

DOCUMENTS = notebook.DOCUMENTS | {
    "numeric.confirm.results:Confirmation": "numeric.confirm.trial_summary:confirmation_blocks",
    "numeric.claims.results:ClaimConfirmation": "numeric.claims.trial_summary:claim_confirmation_blocks",
    "numeric.claims.results:ClaimConfirmations": "numeric.claims.trial_summary:claim_confirmations_blocks",
    "numeric.check:Check": "numeric.check:check_blocks",
    "numeric.solve:Solution": "numeric.solution_summary:solution_blocks",
    "numeric.svm.analysis:Svm": "numeric.svm.fit_summary:svm_blocks",
    "numeric.perceptron.run:PerceptronRun": "numeric.perceptron.run_summary:perceptron_blocks",
    "numeric.vc.polynomial:PolynomialShattering": "numeric.vc.shattering_summary:polynomial_blocks",
    "numeric.vc.radial:RadialShattering": "numeric.vc.shattering_summary:radial_blocks",
    "numeric.exact.solve:ExactSolution": "numeric.solution_summary:exact_solution_blocks",
    "numeric.binding:LoadedData": "numeric.data_summary:loaded_data_blocks",
    "numeric.tables.table:DataTable": "numeric.data_summary:data_table_blocks",
    "numeric.report.writing:Report": "numeric.report.writing:report_blocks",
}


def enable() -> None:
    """Give display methods to each class of results that has been imported."""
    notebook.enable(DOCUMENTS)


def printed(
    result: Any,
    format: Format | Literal["json"],
    detail: Detail = "normal",
    about: Problem | None = None,
    claimed: Problem | None = None,
) -> str:
    """A result that is `about` a problem takes its title and its notation, and shows first how its LaTeX was read."""
    if format == "json":
        from proofs.writeup.reading import reading_json

        read = {"reading": about, "claimed_reading": claimed}
        readings = {key: reading_json(each, each.reading) for key, each in read.items() if each and each.reading}
        return json.dumps(readings | result.to_json(), allow_nan=False, ensure_ascii=False)
    from proofs.writeup.printing import render

    return render(notebook.document_of(result, DOCUMENTS, about, claimed), format, detail=detail, fragment=True)


def converted(problem: Problem, to: Literal["opt", "latex", "cvxpy"], about: Problem | None = None) -> str:
    """The problem in one of three languages, under comments on how it, or the primal that it is `about`, was read."""
    from proofs.writeup.conversions import to_opt
    from proofs.writeup.reading import reading_comments

    if to == "opt":
        return reading_comments(about or problem, "#", in_full=about is not None) + to_opt(problem)
    if to == "cvxpy":
        from proofs.writeup.cvxpy.module import to_cvxpy

        return reading_comments(about or problem, "#", in_full=True) + to_cvxpy(problem, dual_of=about)
    from proofs.writeup.paper import to_paper

    return reading_comments(problem, "%", in_full=False) + to_paper(problem)
