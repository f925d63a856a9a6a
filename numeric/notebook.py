"""Numeric results as mathematics and tables in Jupyter."""

from __future__ import annotations

from proofs.writeup import notebook

_BLOCKS = {
    "numeric.confirm.results:Confirmation": "numeric.confirm.blocks:confirmation_blocks",
    "numeric.claims.confirm:ClaimConfirmation": "numeric.claims.trial_summary:claim_confirmation_blocks",
    "numeric.claims.confirm:ClaimConfirmations": "numeric.claims.trial_summary:claim_confirmations_blocks",
    "numeric.check:Check": "numeric.check:check_blocks",
    "numeric.solve:Solution": "numeric.solve:solution_blocks",
    "numeric.svm.analysis:Svm": "numeric.svm.fit_summary:svm_blocks",
    "numeric.perceptron.run:PerceptronRun": "numeric.perceptron.run_summary:perceptron_blocks",
    "numeric.vc.polynomial:PolynomialShattering": "numeric.vc.shattering_summary:polynomial_blocks",
    "numeric.vc.radial:RadialShattering": "numeric.vc.shattering_summary:radial_blocks",
}


def enable() -> None:
    """Give display methods to each class of results, exact or numeric, that has been imported."""
    notebook.enable()
    notebook.enable(_BLOCKS)
