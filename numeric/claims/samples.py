"""A few values for a name that ranges over the reals, where no experiment offers any."""

from __future__ import annotations

import random
from fractions import Fraction
from typing import Any

import numpy as np

from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.syntax import Declaration
from proofs.reading.evaluation import Values, evaluate

SCALARS = (Fraction(1, 2), Fraction(1, 10**6), Fraction(0), Fraction(1), Fraction(-2), Fraction(7))
VECTORS = 3


def samples(name: Declaration, values: Values, scope: Scope, scale: Fraction) -> list[Any]:
    """They have the declared shape, but can miss the declared bounds."""
    if name.ranges:
        raise UndecidedError(f"there are no values to try for the family `{name.name}`", name.span)
    if not name.shape:
        return [each * scale for each in SCALARS]
    lengths, draws = [int(evaluate(size, values, scope)) for size in name.shape], random.Random(name.name)

    def array(spread: int) -> Any:
        entries = np.array([draws.randint(-spread, spread) for _ in np.ndindex(*lengths)], object).reshape(lengths)
        if name.matrix:
            entries = entries + entries.T if name.matrix == "symmetric" else entries @ entries.T
        return (entries * scale).tolist()

    return [array(3 * k) for k in range(VECTORS + 1)]
