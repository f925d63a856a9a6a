"""The kernels, and coordinates in which each is the plain inner product on a table's points."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.svm.hinge import EPSILON, Floats, Indices
from numeric.tables.cells import unambiguous
from proofs.language.errors import InputError

Amount = Fraction | float | str
MAX_DENSE = 10_000
TILE = 256
FAR = 1000
"""The square of a distance from the centre, times gamma, past which inner products lose too many digits."""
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


def has_few_monomials(kernel: Kernel, count: int, width: int) -> bool:
    """Whether coordinates can be written down without the kernel matrix."""
    terms = kernel.monomial_count(width)
    fits = terms <= MAX_DENSE and terms * max(count, 10 * width) <= MAX_MAPPED_CELLS
    return kernel.name == "linear" or (kernel.name == "poly" and fits)


def coordinates(kernel: Kernel, points: Floats) -> tuple[Floats, Floats | None]:
    """Rows whose inner products are the kernel's values, and the kernel matrix if they come from factoring it.

    Monomials are used where they are few enough, since they keep the digits that the kernel matrix loses.
    """
    count, width = points.shape
    if kernel.name == "linear":
        return points, None
    if has_few_monomials(kernel, count, width):
        columns = [math.sqrt(weight) * points[:, row].prod(axis=1) for weight, row in weighted_monomials(kernel, width)]
        return np.column_stack(columns), None
    gram = KernelMatrix(kernel, points).among(np.arange(count))
    return factored(gram), gram


def factored(gram: Floats) -> Floats:
    """Rows with these inner products, by a pivoted Cholesky factor."""
    from scipy.linalg.lapack import dpstrf

    factor, order, rank, _ = dpstrf(gram, tol=8 * EPSILON * float(gram.diagonal().max()), lower=1)
    rows = np.zeros((len(gram), max(rank, 1)))
    rows[order - 1, :rank] = np.tril(factor[:, :rank])
    return rows


def require_moderate(values: Floats) -> None:
    if not max(-values.min(), values.max()) < 1e100:
        raise InputError("a feature or a kernel value is past 1e100, too large for floating point", mend="Scale them.")


class KernelMatrix:
    """The kernel's values between a table's points, worked out where they are needed."""

    def __init__(self, kernel: Kernel, points: Floats) -> None:
        require_moderate(points)
        self.kernel, gamma, ones = kernel, float(kernel.gamma), np.ones(len(points))
        self.points = (points - points.mean(axis=0) if kernel.name == "rbf" else points) * math.sqrt(gamma)
        squares = np.einsum("ij,ij->i", self.points, self.points)
        self.radius = float(squares.max())
        # With further coordinates, one matrix product gives the argument of the power or of the exponential.
        if kernel.name == "poly":
            require_moderate((squares + float(kernel.coef0)) ** kernel.degree)
            self.left, self.right = np.c_[self.points, ones], np.c_[self.points, float(kernel.coef0) * ones]
        else:
            self.left, self.right = np.c_[self.points, ones, -squares], np.c_[2 * self.points, -squares, ones]

    @property
    def suits_single_precision(self) -> bool:
        return self.kernel.name == "rbf" and self.radius < 100

    def among(self, block: Indices) -> Floats:
        if self.kernel.name == "rbf" and (self.radius > FAR or len(block) == len(self.points)):
            return self._by_differences(self.points[block], self.points[block])
        return self._applied(self.left[block] @ self.right[block].T)

    def times(self, columns: Indices, weights: Floats, *, rough: bool = False) -> Floats:
        """Some columns, times a vector or a matrix. Each piece of them is small enough for the processor's cache."""
        precision: Any = np.float32 if rough else np.float64
        left, total = self.left.astype(precision, copy=False), np.zeros((len(self.points), *weights.shape[1:]))
        for first in range(0, len(columns), TILE):
            chosen = columns[first : first + TILE]
            right, factors = self.right[chosen].T.astype(precision), weights[first : first + TILE].astype(precision)
            for start in range(0, len(total), TILE):
                rows = slice(start, start + TILE)
                if self.kernel.name == "rbf" and self.radius > FAR:
                    total[rows] += self._by_differences(self.points[rows], self.points[chosen]) @ factors
                else:
                    total[rows] += self._applied(left[rows] @ right) @ factors
        return total

    def _by_differences(self, some: Floats, others: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        return self._applied(-cdist(some, others, "sqeuclidean"))

    def _applied(self, arguments: Floats) -> Floats:
        if self.kernel.name == "poly":
            return arguments**self.kernel.degree
        if self.radius > 10:
            # exp(-60) is far beneath rounding, and products of much smaller entries are slow subnormal numbers.
            np.maximum(arguments, -60, out=arguments)
        return np.exp(arguments, out=arguments)
