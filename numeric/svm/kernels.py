"""The kernels, and coordinates in which each is the plain inner product on a table's points."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from numeric.svm.hinge import EPSILON, Floats
from numeric.tables.cells import unambiguous
from proofs.language.errors import InputError

Amount = Fraction | float | str
MAX_DENSE = 10_000
MAX_DEGREE = 20
MAX_MAPPED_CELLS = 50_000_000


@dataclass(frozen=True)
class Kernel:
    """`linear` is `u'v`, `poly` is `(gamma*u'v + coef0)^degree`, and `rbf` is `exp(-gamma*|u - v|^2)`."""

    name: str = "linear"
    degree: int = 1
    gamma: Fraction = Fraction(1)
    coef0: Fraction = Fraction(0)

    def monomial_count(self, width: int) -> int:
        return math.comb(width + bool(self.coef0) + self.degree - 1, self.degree)


def exact_amount(value: Amount, flag: str, *, may_be_zero: bool = False) -> Fraction:
    """A positive parameter, given as a decimal or as a ratio of two."""
    parts = [unambiguous(part.strip()) for part in str(value).split("/")]
    numbers = [Fraction(part) for part in parts if part]
    if len(numbers) != len(parts) or len(numbers) > 2 or 0 in numbers[1:]:
        raise InputError(f"{flag} must be a number such as 0.01, 1e-4 or 1/4, not {str(value)[:40]!r}")
    amount = numbers[0] / numbers[1] if len(numbers) == 2 else numbers[0]
    if amount < 0 or (amount == 0 and not may_be_zero):
        raise InputError(f"{flag} must be {'at least 0' if may_be_zero else 'positive'}, not {value}")
    if amount and not Fraction(1, 10**30) <= amount <= 10**30:
        raise InputError(f"{flag} must be between 1e-30 and 1e30, not {value}")
    return amount


def choose_kernel(name: str, width: int, degree: int | None, gamma: Amount | None, coef0: Amount | None) -> Kernel:
    """Unless they are given, `poly` has degree 2, gamma 1 and coef0 0, and `rbf` has gamma 1/d."""
    allowed = {"linear": (), "poly": ("--degree", "--gamma", "--coef0"), "rbf": ("--gamma",)}
    if name not in allowed:
        raise InputError(f"--kernel must be linear, poly or rbf, not {name!r}")
    for flag, value in (("--degree", degree), ("--gamma", gamma), ("--coef0", coef0)):
        if value is not None and flag not in allowed[name]:
            raise InputError(f"{flag} does not apply to the {name} kernel", mend="Choose the kernel with --kernel.")
    if degree is not None and not 1 <= degree <= MAX_DEGREE:
        raise InputError(f"--degree must be from 1 to {MAX_DEGREE}, not {degree}")
    return Kernel(
        name,
        degree or (2 if name == "poly" else 1),
        Fraction(1, width if name == "rbf" else 1) if gamma is None else exact_amount(gamma, "--gamma"),
        Fraction(0) if coef0 is None else exact_amount(coef0, "--coef0", may_be_zero=True),
    )


def weighted_monomials(kernel: Kernel, width: int) -> list[tuple[Fraction, list[int]]]:
    """The terms of a polynomial kernel: each weight, and the coordinates that its monomial multiplies."""
    from proofs.library.monomials import feature_map

    terms = feature_map(width, kernel.degree, affine=bool(kernel.coef0))
    factors = [[k for k, power in enumerate(row) for _ in range(power)] for row in terms.exponents]
    return [
        (weight * kernel.gamma ** len(row) * kernel.coef0 ** (kernel.degree - len(row)), row)
        for weight, row in zip(terms.weights, factors, strict=True)
    ]


def coordinates(kernel: Kernel, points: Floats) -> tuple[Floats, Floats | None]:
    """Rows whose inner products are the kernel's values, and the kernel matrix if they come from factoring it.

    Monomials are used where they are few enough, since they keep the digits that the kernel matrix loses.
    """
    count, width = points.shape
    if kernel.name == "linear":
        return points, None
    terms = kernel.monomial_count(width)
    if kernel.name == "poly" and terms <= MAX_DENSE and terms * max(count, 10 * width) <= MAX_MAPPED_CELLS:
        columns = [math.sqrt(weight) * points[:, row].prod(axis=1) for weight, row in weighted_monomials(kernel, width)]
        return np.column_stack(columns), None
    if count > MAX_DENSE:
        raise InputError(
            f"the {kernel.name} kernel needs a dense matrix with a row for each of the {count:,} points, "
            f"and the limit is {MAX_DENSE:,}",
            mend="Use a sample of the rows, or the linear kernel.",
        )
    from scipy.linalg.lapack import dpstrf

    gram = _gram(kernel, points)
    require_moderate(gram)
    factor, order, rank, _ = dpstrf(gram, tol=8 * EPSILON * float(gram.diagonal().max()), lower=1)
    rows = np.zeros((count, max(rank, 1)))
    rows[order - 1, :rank] = np.tril(factor[:, :rank])
    return rows, gram


def require_moderate(values: Floats) -> None:
    if not max(-values.min(), values.max()) < 1e100:
        raise InputError("a feature or a kernel value is past 1e100, too large for floating point", mend="Scale them.")


def _gram(kernel: Kernel, points: Floats) -> Floats:
    if kernel.name == "poly":
        gram: Floats = (float(kernel.gamma) * (points @ points.T) + float(kernel.coef0)) ** kernel.degree
        return gram
    from scipy.spatial.distance import cdist

    gram = cdist(points, points, "sqeuclidean")
    gram *= -float(kernel.gamma)
    # Entries below exp(-80) are far beneath rounding, and products of much smaller ones are slow subnormal numbers.
    return np.where(gram < -80, 0.0, np.exp(gram))
