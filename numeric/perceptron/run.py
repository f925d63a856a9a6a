"""The cyclic perceptron in exact arithmetic, and its mistake bound."""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from numeric.perceptron.separator import Overlap, Separator, SignedRows, UnitSeparator, best_separator
from numeric.tables.table import DataTable
from numeric.tables.zero_columns import Widen, without_zero_columns
from proofs.language.errors import InputError
from proofs.parallel import Progress
from proofs.reading.linear import rational

MAX_UPDATES = 200_000
MAX_CELLS = 10_000_000
MAX_SHORTER_SIDE = 1_000
MAX_MAGNITUDE = 1e100
TRACED_UPDATES = 2_000


@dataclass(frozen=True)
class PerceptronRun:
    """A run on a table. Where the classes overlap there is no run, and no bound."""

    table: DataTable
    status: Literal["converged", "stopped", "not separable"]
    radius_squared: Fraction
    certificate: Separator | Overlap
    updates: int = 0
    beta: tuple[Fraction, ...] = ()
    beta0: Fraction = Fraction(0)
    lengths: tuple[float, ...] = ()
    """Of `(beta, beta0)` after each of the first updates."""

    @property
    def bound(self) -> int | None:
        if isinstance(self.certificate, Overlap):
            return None
        # Exact, because the bound can be a whole number that doubles put just below itself.
        return math.floor((self.radius_squared + 1) * self.certificate.squared_length)

    @property
    def radius(self) -> float:
        return math.sqrt(self.radius_squared)

    @property
    def unit_separator(self) -> UnitSeparator | None:
        return self.certificate.unit if isinstance(self.certificate, Separator) else None

    def to_json(self) -> dict[str, object]:
        converged, unit, overlap = self.status == "converged", self.unit_separator, None
        if isinstance(self.certificate, Overlap):
            weights = self.certificate.weights
            overlap = {"rows": [i + 1 for i in weights], "weights": [str(rational(u)) for u in weights.values()]}
        return {
            "status": self.status,
            "separable": overlap is None,
            "updates": self.updates if converged else None,
            "bound": self.bound,
            "beta": [float(entry) for entry in self.beta] if converged else None,
            "beta0": float(self.beta0) if converged else None,
            "radius": self.radius,
            "separator": unit and {"w": list(unit.w), "b": unit.b, "delta": unit.delta},
            "certificate": overlap,
            "positive": self.table.positive,
            "notes": list(self.table.notes),
        }


def signed_rows(points: Sequence[Sequence[Fraction]], labels: Sequence[int | Fraction]) -> SignedRows:
    denominator = math.lcm(*{entry.denominator for point in points for entry in point})
    numerators = [
        [y * entry.numerator * (denominator // entry.denominator) for entry in (*point, Fraction(1))]
        for point, y in zip(points, map(int, labels), strict=True)
    ]
    largest = max(max(map(abs, row)) for row in numerators)
    return SignedRows(numerators, denominator, largest, np.array([[x / largest for x in row] for row in numerators]))


def cyclic_updates(rows: SignedRows) -> Iterator[tuple[int, list[int]]]:
    """Each row that the cyclic perceptron gets wrong, with the numerators of `(beta, beta0)` after the update."""
    count, width = rows.rounded.shape
    state, rounded = [0] * width, np.zeros(width)
    position, passed, window, doubt = 0, 0, 32, 0.0
    while passed < count:
        stop = min(position + window, count)
        # Doubles only rule out the rows whose margin is above their rounding error; whole numbers decide the rest.
        for i in ((rows.rounded[position:stop] @ rounded <= doubt).nonzero()[0] + position).tolist():
            if sum(map(operator.mul, rows.numerators[i], state)) <= 0:
                state = list(map(operator.add, rows.numerators[i], state))
                yield i, state
                scaled = [entry / rows.largest for entry in state]
                rounded = np.array(scaled)
                doubt = (width + 4) * sys.float_info.epsilon * sum(map(abs, scaled)) + sys.float_info.min
                position, passed, window = (i + 1) % count, 0, 32
                break
        else:
            position, passed, window = stop % count, passed + stop - position, 4 * window


def _check_limits(table: DataTable, max_updates: int) -> None:
    n, d = table.points.shape
    if table.labels.shape != (n,) or not (np.abs(table.labels) == 1).all():
        raise InputError("the perceptron needs a label of -1 or 1 for each point")
    if max_updates < 1:
        raise InputError(f"the limit on updates must be at least 1, not {max_updates}")
    if n * d > MAX_CELLS or min(n, d) > MAX_SHORTER_SIDE:
        raise InputError(
            f"a table of {n:,} rows and {d:,} features is too large for an exact bound",
            mend=f"The limits are {MAX_CELLS:,} cells, and {MAX_SHORTER_SIDE:,} for the lesser of rows and features.",
        )
    magnitudes = np.abs(table.points)
    outside = np.argwhere((magnitudes > MAX_MAGNITUDE) | ((magnitudes > 0) & (magnitudes < 1 / MAX_MAGNITUDE)))
    if len(outside):
        row, column = outside[0]
        raise InputError(
            f"line {table.lines[row]}, column {table.features[column]}: {table.points[row, column]:g} is past the "
            f"limit: a feature must be 0, or between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g} in absolute value"
        )


def perceptron(table: DataTable, *, max_updates: int = MAX_UPDATES, progress: Progress | None = None) -> PerceptronRun:
    """Run the perceptron through the rows in order, again and again, unless the classes cannot be separated."""
    if narrowed := without_zero_columns(table):
        return _widened(perceptron(narrowed[0], max_updates=max_updates, progress=progress), table, narrowed[1])
    _check_limits(table, max_updates)
    rows = signed_rows(table.exact_points(), table.exact_labels())
    radius_squared = Fraction(max(sum(x * x for x in row) for row in rows.numerators), rows.denominator**2) - 1
    certificate = best_separator(rows)
    if isinstance(certificate, Overlap):
        return PerceptronRun(table, "not separable", radius_squared, certificate)

    run = cyclic_updates(rows)
    updates, state, lengths = 0, [0] * len(rows.numerators[0]), []
    for updates, (_, state) in enumerate(itertools.islice(run, max_updates), start=1):
        if updates <= TRACED_UPDATES:
            lengths.append(math.hypot(*(entry / rows.denominator for entry in state)))
        if progress and updates % 1_000 == 0:
            progress(updates, max_updates)
    *beta, beta0 = (Fraction(entry, rows.denominator) for entry in state)
    status: Literal["converged", "stopped"] = "stopped" if next(run, None) else "converged"
    return PerceptronRun(table, status, radius_squared, certificate, updates, tuple(beta), beta0, tuple(lengths))


def _widened(run: PerceptronRun, table: DataTable, widen: Widen) -> PerceptronRun:
    if isinstance(run.certificate, Overlap):
        return replace(run, table=table)
    *w, b = run.certificate.numerators
    separator = replace(run.certificate, numerators=(*widen(w), b))
    return replace(run, table=table, certificate=separator, beta=widen(run.beta))
