"""The shortest `v` with `z[i]'v >= 1` for all rows `z[i]`, or weights that show that there is none. Both are exact.

Both come from one problem, the least of `norm(Z'u)^2 + (sum(u) - 1)^2` over `u >= 0`. Floating point proposes the
rows with `u > 0`, and Lawson and Hanson's active-set method finishes in rational arithmetic.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import flint
import numpy as np
from numpy.typing import NDArray

from proofs.language.errors import UndecidedError
from proofs.reading.linear import fraction, rational

MAX_PIVOTS = 5_000
SMALL_ROWS, SMALL_WIDTH = 250, 32
"""Up to this size, exact steps from the start take less time than importing SciPy's solver does."""


@dataclass(frozen=True)
class SignedRows:
    """The rows `y[i]*(x[i], 1)`, as whole numbers over one denominator."""

    numerators: list[list[int]]
    denominator: int
    largest: int
    """The largest numerator in absolute value."""
    rounded: NDArray[np.float64]
    """The numerators over the largest."""


@dataclass(frozen=True)
class UnitSeparator:
    """A separator as the theorem has it, with `norm(w) = 1` and the margin `delta`, in floating point."""

    w: tuple[float, ...]
    b: float
    delta: float


@dataclass(frozen=True)
class Separator:
    """`(w, b)` with `y[i]*(w'x[i] + b) >= 1` for all rows, and the least `norm(w)^2 + b^2` among those."""

    numerators: tuple[int, ...]
    """Those of `w`, and then that of `b`. They can run to thousands of digits, so they are not put in lowest terms."""
    denominator: int

    @cached_property
    def squared_length(self) -> Fraction:
        return Fraction(sum(entry**2 for entry in self.numerators), self.denominator**2)

    @cached_property
    def unit(self) -> UnitSeparator | None:
        """None where `w = 0`, which only a table with one class can give."""
        *w, b = self.numerators
        largest = max(map(abs, w))
        if not largest:
            return None
        length = math.hypot(*(entry / largest for entry in w))
        direction = tuple(entry / largest / length for entry in w)
        return UnitSeparator(direction, b / largest / length, self.denominator / largest / length)


@dataclass(frozen=True)
class Overlap:
    """Positive weights on some rows, which add up to 1 in each class and give both classes the same mean."""

    weights: dict[int, Fraction]


def _weights(rows: SignedRows, active: Sequence[int]) -> dict[int, Fraction]:
    """The least-squares weights on these rows, whatever their signs."""
    if not active:
        return {}
    matrix = flint.fmpz_mat([[*rows.numerators[i], rows.largest] for i in active])
    solution = (matrix * matrix.transpose()).solve(flint.fmpz_mat([[rows.largest**2] for _ in active]))
    return {i: fraction(u) for i, u in zip(active, solution.entries(), strict=True)}


def _proposal(rows: SignedRows) -> dict[int, Fraction]:
    """Positive least-squares weights on the rows that floating point picks, or on none where it fails."""
    if len(rows.rounded) <= SMALL_ROWS and rows.rounded.shape[1] <= SMALL_WIDTH:
        return {}
    from scipy.optimize import nnls

    system = np.vstack([rows.rounded.T, np.ones(len(rows.numerators))])
    target = np.zeros(len(system))
    target[-1] = 1
    try:
        weights = _weights(rows, np.flatnonzero(nnls(system, target)[0]).tolist())
    except (RuntimeError, ZeroDivisionError):
        return {}
    while any(u <= 0 for u in weights.values()):
        weights = _weights(rows, [i for i, u in weights.items() if u > 0])
    return weights


def _admit(rows: SignedRows, weights: dict[int, Fraction], entering: int) -> dict[int, Fraction]:
    """Move towards the least-squares weights with one more row, and let go each row whose weight reaches 0."""
    weights = {**weights, entering: Fraction(0)}
    while True:
        aim = _weights(rows, list(weights))
        if all(u > 0 for u in aim.values()):
            return aim
        step = min(u / (u - aim[i]) for i, u in weights.items() if aim[i] <= 0)
        weights = {i: moved for i, u in weights.items() if (moved := u + step * (aim[i] - u)) > 0}


def best_separator(rows: SignedRows) -> Separator | Overlap:
    """The separator that makes the mistake bound least, or the proof that the classes have none."""
    matrix, weights = flint.fmpz_mat(rows.numerators), _proposal(rows) or _weights(rows, [0])
    for _ in range(MAX_PIVOTS):
        shares, _ = flint.fmpq_mat([list(map(rational, weights.values()))]).numer_denom()
        direction = shares * flint.fmpz_mat([rows.numerators[i] for i in weights])
        if direction.is_zero():
            total = sum(weights.values())
            return Overlap({i: 2 * weights[i] / total for i in sorted(weights)})
        margins = (matrix * direction.transpose()).entries()
        worst = min(range(len(margins)), key=margins.__getitem__)
        # The rows with a positive weight share one margin. No row has less exactly when the weights are optimal.
        if margins[worst] == margins[next(iter(weights))]:
            return Separator(tuple(int(entry) * rows.denominator for entry in direction.entries()), int(margins[worst]))
        weights = _admit(rows, weights, worst)
    raise UndecidedError(f"the best separator was not found in {MAX_PIVOTS:,} exact steps")
