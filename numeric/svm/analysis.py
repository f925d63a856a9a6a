"""Everything that `zerogap svm` works out for a table."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric.progress import ticker
from numeric.svm.conditions import KktResidual, residuals, verify
from numeric.svm.fit import Fit, fit_svm
from numeric.svm.folds import LeaveOneOut, leave_one_out
from numeric.svm.kernels import Amount, Kernel, choose_kernel, exact_amount
from numeric.tables.table import DataTable
from numeric.tables.zero_columns import Widen, without_zero_columns
from proofs.language.errors import InputError
from proofs.parallel import Progress

if TYPE_CHECKING:
    from numeric.svm.certificate import Certificate, RationalData
    from numeric.svm.enclosure import Enclosure

MAX_EXACT_CELLS = 1_000_000
MAX_EXACT_RANK = 300
MAX_EXACT_MONOMIAL_CELLS = 300_000
MAX_ENCLOSED_POINTS = 5_000


@dataclass(frozen=True, eq=False)
class Svm:
    table: DataTable
    fit: Fit
    residuals: tuple[KktResidual, ...]
    leave_one_out: LeaveOneOut | None = None
    certificate: Certificate | None = None
    enclosure: Enclosure | None = None
    """Where an exact answer was asked for and there is no certificate."""

    def to_json(self) -> dict[str, Any]:
        fit, folds, linear = self.fit, self.leave_one_out, self.fit.kernel.name == "linear"
        result = {
            "value": fit.value,
            "dual_value": fit.dual_value,
            "beta": fit.beta.tolist() if linear else None,
            "beta0": fit.beta0,
            "beta0_interval": [end if math.isfinite(end) else None for end in fit.interval],
            "alpha": fit.alpha.tolist(),
            "support_vectors": fit.support_vectors,
            "free_support_vectors": fit.free,
            "loo_errors": folds and folds.errors,
            "loo": folds and folds.to_json(),
            "residuals": [residual.to_json() for residual in self.residuals],
            "positive_label": self.table.positive,
            "notes": list(self.table.notes),
        }
        if self.enclosure:
            result |= {"exact_value": None, "value_bounds": [self.enclosure.low, self.enclosure.high]}
        if exact := self.certificate:
            from numeric.exact.display import ratio_text

            result |= {
                "exact_value": ratio_text(exact.value),
                "exact_beta": list(map(ratio_text, exact.beta)) if linear else None,
                "exact_beta0": ratio_text(exact.beta0),
                "exact_beta0_interval": [None if end is None else ratio_text(end) for end in exact.interval],
                "exact_alpha": list(map(ratio_text, exact.alpha)),
            }
        return result


def svm(
    table: DataTable,
    penalty: Amount | None = None,
    *,
    C: Amount | None = None,
    kernel: str = "linear",
    degree: int | None = None,
    gamma: Amount | None = None,
    coef0: Amount | None = None,
    loo: bool = False,
    exact: bool = False,
    progress: Progress | None = None,
) -> Svm:
    """Minimise `sum(xi) + n*lambda/2 * |beta|^2`, where lambda is the `penalty`, or `1/(n*C)` as in scikit-learn."""
    count, width = table.points.shape
    if table.labels.shape != (count,) or not (np.abs(table.labels) == 1).all():
        raise InputError("a support vector machine needs a label of -1 or 1 for each point")
    chosen = choose_kernel(kernel, width, degree, gamma, coef0)
    if penalty is not None and C is None:
        amount = exact_amount(penalty, "--lambda")
    elif C is not None and penalty is None:
        amount = 1 / (count * exact_amount(C, "--C"))
    else:
        raise InputError("give one of --lambda and --C", mend="For example --lambda 0.01. C is 1/(n lambda).")
    if narrowed := without_zero_columns(table):
        return _widened(_analysed(narrowed[0], amount, chosen, loo, exact, progress), table, narrowed[1])
    return _analysed(table, amount, chosen, loo, exact, progress)


def _analysed(
    table: DataTable, amount: Fraction, chosen: Kernel, loo: bool, exact: bool, progress: Progress | None
) -> Svm:
    count, width = table.points.shape
    if exact and (refusal := _past_exact_limits(chosen, count, width)):
        raise InputError(refusal, mend="Leave out --exact, or use a sample of the table.")
    fit = fit_svm(table.points, table.labels, amount, chosen, progress)
    obstacle = _past_exact_limits(chosen, count, width) or _obstacle(fit)

    @cache
    def exactly() -> RationalData | None:
        return None if obstacle else _rational(table, fit)

    result = _exact(table, fit, exactly(), obstacle, progress) if exact else Svm(table, fit, residuals(fit))
    if not loo:
        return result
    folds = leave_one_out(result.fit, exactly, all_exact=result.certificate is not None, progress=progress)
    return replace(result, leave_one_out=folds)


def _widened(result: Svm, table: DataTable, widen: Widen) -> Svm:
    fit, certificate = replace(result.fit, points=table.points), result.certificate
    if fit.kernel.name == "linear":
        fit = replace(fit, features=table.points, beta=np.array(widen(fit.beta.tolist())))
        certificate = certificate and replace(certificate, beta=widen(certificate.beta))
    return replace(result, table=table, fit=fit, certificate=certificate)


def _past_exact_limits(kernel: Kernel, count: int, width: int) -> str | None:
    if count * width > MAX_EXACT_CELLS:
        return f"--exact takes at most {MAX_EXACT_CELLS:,} cells, and the table has {count:,} rows of {width:,}"
    if kernel.name == "linear" and min(count, width) > MAX_EXACT_RANK:
        return (
            f"an exact certificate solves a dense system as large as the fewer of the rows ({count:,}) and the "
            f"features ({width:,}), and the limit is {MAX_EXACT_RANK}"
        )
    if kernel.name != "linear" and count > MAX_ENCLOSED_POINTS:
        return f"--exact with a kernel takes at most {MAX_ENCLOSED_POINTS:,} rows, and the table has {count:,}"
    return None


def _obstacle(fit: Fit) -> str | None:
    """Why a kernel's fit can have bounds but no certificate."""
    count, width = fit.points.shape
    if fit.kernel.name == "rbf":
        return "the RBF kernel's values are irrational"
    terms = fit.kernel.monomial_count(width)
    if fit.kernel.name == "poly" and (
        count * terms > MAX_EXACT_MONOMIAL_CELLS or min(terms, fit.free) > MAX_EXACT_RANK
    ):
        return f"the kernel's {terms:,} monomials on {count:,} points are too many for rational arithmetic"
    return None


def _rational(table: DataTable, fit: Fit) -> RationalData:
    from numeric.svm.certificate import rational_data, rational_features

    points = table.exact_points()
    features = points if fit.kernel.name == "linear" else rational_features(fit.kernel, points)
    return rational_data(features, fit.labels, fit.weight)


def _exact(
    table: DataTable, fit: Fit, data: RationalData | None, obstacle: str | None, progress: Progress | None
) -> Svm:
    from numeric.svm.certificate import certify
    from numeric.svm.enclosure import enclose

    tick = ticker(progress)
    if data and (certificate := certify(data, fit.alpha, fit.centred()[0].rows, tick)):
        return Svm(table, _rounded(fit, certificate), verify(data, certificate, tick), certificate=certificate)
    reason = obstacle or "too many points are too near the margin to settle the active set"
    return Svm(table, fit, residuals(fit), enclosure=enclose(fit, table.exact_points(), reason, progress))


def _rounded(fit: Fit, certificate: Certificate) -> Fit:
    """The fit with the certificate's numbers in place of its own."""
    low, high = certificate.interval
    margins = fit.labels * np.array([float(score + certificate.beta0) for score in certificate.scores])
    return replace(
        fit,
        value=float(certificate.value),
        dual_value=float(certificate.value),
        beta=np.array(certificate.beta, dtype=np.float64) if fit.kernel.name == "linear" else fit.beta,
        interval=(-math.inf if low is None else float(low), math.inf if high is None else float(high)),
        alpha=np.array([_of_the_same_kind(alpha) for alpha in certificate.alpha]),
        slack=np.maximum(1 - margins, 0),
    )


def _of_the_same_kind(alpha: Fraction) -> float:
    """Rounding must not put a free multiplier at a bound."""
    return float(alpha) if alpha in (0, 1) else min(max(float(alpha), math.ulp(0)), math.nextafter(1, 0))
