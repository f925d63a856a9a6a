"""A support vector machine fitted in floating point."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from numeric.progress import ticker
from numeric.svm.active_set import ILL_CONDITIONED, violations
from numeric.svm.decomposition import decomposed
from numeric.svm.hinge import EPSILON, Centring, Floats, Hinge, hinge_form, intercept_interval
from numeric.svm.kernels import MAX_DENSE, Kernel, KernelMatrix, coordinates, has_few_monomials, require_moderate
from numeric.svm.solver import solve_hinge
from proofs.language.errors import InputError, UndecidedError
from proofs.parallel import Progress

WORST_GAP = 1e-6
MAX_KERNEL_ROWS = 200_000
FEW_ROWS = 600
"""Up to this many, the whole matrix of the RBF kernel is factored."""


@dataclass(frozen=True, eq=False)
class Fit:
    points: Floats
    labels: Floats
    penalty: Fraction
    """The lambda of the objective `sum(xi) + n*lambda/2 * |beta|^2`."""
    kernel: Kernel
    value: float
    dual_value: float
    features: Floats
    """The points in the coordinates of `beta`: themselves, unless there is a kernel."""
    beta: Floats
    interval: tuple[float, float]
    """Every optimal intercept."""
    alpha: Floats
    slack: Floats
    is_along_slope: bool
    """The one feature is the coordinate along `beta`, so no other problem on the table can be solved in it."""

    @property
    def beta0(self) -> float:
        return midpoint(*self.interval)

    @property
    def weight(self) -> Fraction:
        return len(self.labels) * self.penalty

    @property
    def support_vectors(self) -> int:
        return int(np.count_nonzero(self.alpha))

    @property
    def free(self) -> int:
        return int(np.count_nonzero((self.alpha > 0) & (self.alpha < 1)))

    def centred(self) -> tuple[Hinge, Centring, Floats]:
        """The solvers' form of the problem, and this solution in it."""
        problem, frame = hinge_form(self.features, self.labels, float(self.weight))
        v = np.append(self.beta, 0.0)
        v[-1] = midpoint(*best_intercepts(problem, v, self.alpha))
        return problem, frame, v


def midpoint(low: float, high: float) -> float:
    """Where one end is infinite the other stands in, and where both are, 0."""
    finite = [end for end in (low, high) if math.isfinite(end)]
    return sum(finite) / max(len(finite), 1)


def best_intercepts(problem: Hinge, v: Floats, alpha: Floats) -> tuple[float, float]:
    """The interval of optimal intercepts for the slope of `v`, as one point where only rounding parts its ends."""
    kinks = problem.labels * problem.shortfall(v) + v[-1]
    low, high = map(float, intercept_interval(kinks, problem.crossing))
    if ((alpha > 0) & (alpha < 1)).any() or high - low <= problem.tolerance(v, float(alpha.sum())):
        return (low + high) / 2, (low + high) / 2
    return low, high


def fit_svm(
    points: Floats, labels: Floats, penalty: Fraction, kernel: Kernel | None = None, progress: Progress | None = None
) -> Fit:
    """Solve, and then recompute both objectives from the solution. A gap that is not negligible is an error."""
    kernel, weight = kernel or Kernel(), float(len(labels) * penalty)
    _require_within_limits(kernel, *points.shape)
    with np.errstate(all="ignore"):
        along = _along_the_slope(kernel, points, labels, weight, progress)
        features, gram = (along[0], None) if along else coordinates(kernel, points)
        problem, frame = hinge_form(features, labels, weight)
        require_moderate(np.concatenate((problem.spread, frame.centre)))
        v, alpha = along[1:] if along else solve_hinge(problem, ticker(progress))
    beta, (low, high) = v[:-1], best_intercepts(problem, v, alpha)
    # A slope that moves no margin by more than rounding is the trace of an exact 0.
    if float(problem.spread[:-1] @ np.abs(beta)) <= 1e-3 * problem.tolerance(0 * v, float(alpha.sum())):
        beta = np.zeros_like(beta)
    interval = frame.intercept(beta, low), frame.intercept(beta, high)
    shortfall = problem.shortfall(np.concatenate((beta, [midpoint(low, high)])))
    slack = np.where(alpha == 1, np.maximum(shortfall, 0), 0.0)
    force = alpha @ problem.rows
    value = float(slack.sum() + weight / 2 * beta @ beta)
    dual_value = float(alpha.sum() - force[:-1] @ force[:-1] / (2 * weight))
    errors = [abs(value - dual_value), abs(force[-1]), value * violations(shortfall, alpha).max()]
    if kernel.name != "linear":
        # The features were rounded before they were centred, and no gap computed from them can show that.
        errors.append(EPSILON * float(np.abs(frame.centre) @ np.abs(beta)) * float(alpha.sum()))
    if gram is not None:
        errors.append(abs(float(alpha.sum() - (alpha * labels) @ gram @ (alpha * labels) / (2 * weight)) - value))
    if not all(error <= WORST_GAP * value for error in errors):
        raise UndecidedError(
            f"floating point reaches a relative error of only {max(errors) / max(value, 1e-300):.1e} on this problem",
            mend=ILL_CONDITIONED,
        )
    return Fit(points, labels, penalty, kernel, value, dual_value, features, beta, interval, alpha, slack, bool(along))


def _require_within_limits(kernel: Kernel, count: int, width: int) -> None:
    if min(count, width) > MAX_DENSE:
        raise InputError(
            f"the table has {count:,} rows and {width:,} features, and one of the two must be at most {MAX_DENSE:,}"
        )
    if count > MAX_KERNEL_ROWS and not has_few_monomials(kernel, count, width):
        raise InputError(
            f"a fit with the {kernel.name} kernel takes at most {MAX_KERNEL_ROWS:,} rows, and the table has {count:,}",
            mend="Use a sample of the rows, or the linear kernel.",
        )


def _along_the_slope(
    kernel: Kernel, points: Floats, labels: Floats, weight: float, progress: Progress | None
) -> tuple[Floats, Floats, Floats] | None:
    """A solution by blocks: the features, `(beta, 0)` and `alpha`. None where the kernel is better written out.

    The one feature is each point's coordinate along `beta`, which is all that the objectives and KKT conditions see.
    """
    count, width = points.shape
    if has_few_monomials(kernel, count, width) or count <= (FEW_ROWS if kernel.name == "rbf" else MAX_DENSE):
        return None
    found = decomposed(KernelMatrix(kernel, points), labels, weight, progress)
    if found is None and count > MAX_DENSE:
        raise UndecidedError("the solver did not converge on this kernel's matrix", mend=ILL_CONDITIONED)
    if found is None:
        return None
    alpha, scores = found
    length = math.sqrt(max(float((alpha * labels) @ scores) / weight, 0))
    return scores[:, None] / (length or 1), np.array([length, 0.0]), alpha
