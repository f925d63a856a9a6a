"""What a solver proposes, and what is left of it after it has been checked."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.interior import Attempt
from proofs.language.errors import UndecidedError

Status = Literal["optimal", "unattained", "infeasible", "unbounded"]

LARGE_POINT = 1e5


class SolverError(UndecidedError):
    """No attempt gave an answer that survived being checked."""


@dataclass(frozen=True)
class Optimum:
    status: Status
    value: float
    """For `unattained`, the infimum or supremum. For `infeasible` and `unbounded`, infinite with the sense's sign."""
    point: Mapping[str, Array] = field(default_factory=dict)
    multipliers: tuple[Array, ...] | None = ()
    """One array for each link of the model; None if no multipliers exist, and empty if none were found."""
    excesses: tuple[Array, ...] = ()
    """One array for each link of the model."""
    residual: float = 0.0
    error: float = 0.0
    """An estimate of the distance from the value to the true optimal value."""
    may_have_gap: bool = False
    """Slater's condition was not shown, so the dual may have another value."""
    run: Attempt | None = None
    """The solver's, if the point comes from one."""

    @property
    def is_finite(self) -> bool:
        return self.status in ("optimal", "unattained")

    @property
    def is_tame(self) -> bool:
        """A point or multipliers that run off to infinity are the mark of an optimum that is not attained."""
        arrays = (*self.point.values(), *(self.multipliers or ()))
        return all(np.abs(array).max(initial=0) < LARGE_POINT for array in arrays)

    def flaw(self, unit: float) -> float:
        """The residual or the relative error, whichever is larger. A value below `unit` counts as that large."""
        flaw = max(self.error / max(abs(self.value), unit, 1e-300), self.residual)
        return flaw if math.isfinite(flaw + self.residual + self.value) else math.inf


def differ(first: Optimum, second: Optimum, share: float) -> bool:
    """Whether two finite values are further apart than this share of their size, and than their errors can explain."""
    noise = 20 * (first.error + second.error) + 1e-8
    return abs(first.value - second.value) > share * max(abs(first.value), abs(second.value)) + noise
