"""Numbers: solvers, random instances, exact certificates, figures and reports."""

from typing import TYPE_CHECKING, Any

from proofs import __version__ as __version__
from proofs import exports

if TYPE_CHECKING:
    from numeric.binding import load_data
    from numeric.check import check as check_dual
    from numeric.claims.confirm import confirm_claims
    from numeric.confirm import confirm as confirm_dual
    from numeric.exact.solve import solve_exactly
    from numeric.perceptron.run import perceptron as run_perceptron
    from numeric.report.writing import report as write_report
    from numeric.solve import solve as solve_problem
    from numeric.svm.analysis import svm as fit_svm
    from numeric.tables.options import TableOptions
    from numeric.tables.reader import read_table
    from numeric.tables.table import table_from_arrays
    from numeric.vc.polynomial import vc_polynomial
    from numeric.vc.radial import vc_rbf

_PLACES = {
    "TableOptions": "numeric.tables.options",
    "check_dual": "numeric.check:check",
    "confirm_claims": "numeric.claims.confirm",
    "confirm_dual": "numeric.confirm:confirm",
    "fit_svm": "numeric.svm.analysis:svm",
    "load_data": "numeric.binding",
    "read_table": "numeric.tables.reader",
    "run_perceptron": "numeric.perceptron.run:perceptron",
    "solve_exactly": "numeric.exact.solve",
    "solve_problem": "numeric.solve:solve",
    "table_from_arrays": "numeric.tables.table",
    "vc_polynomial": "numeric.vc.polynomial",
    "vc_rbf": "numeric.vc.radial",
    "write_report": "numeric.report.writing:report",
}

__all__ = [
    "TableOptions",
    "check_dual",
    "confirm_claims",
    "confirm_dual",
    "fit_svm",
    "load_data",
    "read_table",
    "run_perceptron",
    "solve_exactly",
    "solve_problem",
    "table_from_arrays",
    "vc_polynomial",
    "vc_rbf",
    "write_report",
]


def __getattr__(name: str) -> Any:
    return exports.load(__name__, _PLACES, name, "numeric.display")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
