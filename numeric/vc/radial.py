"""Any number of points shattered under the RBF kernel, certified in ball arithmetic."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import flint

from numeric.vc.rules import KernelRule, Labels, Point, RadialKernel, labellings
from proofs.language.errors import InputError, UndecidedError

MAX_POINTS = 1_000_000
MAX_INTERPOLATED_POINTS = 100
MAX_LABELLED_POINTS = 12
PRECISIONS = tuple(64 << doublings for doublings in range(8))


@dataclass(frozen=True)
class RadialShattering:
    """The points `j*e_1` for `j in 1..count`, and how a rule gives them any labels `y`.

    With no `inverse` the coefficients are the labels themselves; otherwise they are `inverse * y`.
    """

    count: int
    gamma: Fraction
    margin: float
    """A rigorous lower bound on `y[j] * f(x[j])`, over all labellings and points."""
    precision: int
    """The bits of the ball arithmetic that certified it."""
    inverse: tuple[tuple[Fraction, ...], ...] | None = None

    def points(self, d: int = 1) -> tuple[Point, ...]:
        return tuple((j, *(0,) * (d - 1)) for j in range(1, self.count + 1))

    def rule(self, labels: Labels, d: int = 1) -> KernelRule:
        beta = [Fraction(y) for y in labels]
        if self.inverse:
            beta = [sum((entry * y for entry, y in zip(row, labels, strict=True)), Fraction()) for row in self.inverse]
        return KernelRule(RadialKernel(self.gamma), self.points(d), tuple(beta), Fraction(0), labels)

    def rules(self, d: int = 1) -> tuple[KernelRule, ...]:
        """A rule on R^d for each labelling."""
        if self.count > MAX_LABELLED_POINTS:
            raise InputError(f"every labelling is listed for at most {MAX_LABELLED_POINTS} points")
        return tuple(self.rule(labels, d) for labels in labellings(self.points()))

    def to_json(self) -> dict[str, object]:
        return {
            "vc_dimension": None,
            "points": [list(point) for point in self.points()],
            "gamma": float(self.gamma),
            "coefficients": "interpolated" if self.inverse else "labels",
            "margin": self.margin,
        }


def vc_rbf(points: int, *, gamma: Fraction | float | str | None = None) -> RadialShattering:
    """Shatter this many points. `gamma` is their number unless it is given."""
    if not 1 <= points <= MAX_POINTS:
        raise InputError(f"the number of points must be between 1 and {MAX_POINTS:,}, not {points}")
    width = Fraction(points) if gamma is None else _positive(gamma)
    with flint.ctx.workprec(PRECISIONS[0]):
        by_distance = _kernel_by_distance(points, width)
        # The middle point has the nearest neighbours, and is worst off where all of them have the other label.
        margin = 1 - sum(by_distance[abs(j - points // 2)] for j in range(points) if j != points // 2) * flint.arb(1)
        if margin > 0:
            return RadialShattering(points, width, _below(margin), PRECISIONS[0])
    if points > MAX_INTERPOLATED_POINTS:
        raise InputError(
            f"gamma = {float(width):g} needs interpolation, whose limit is {MAX_INTERPOLATED_POINTS} points",
            mend="Ask for fewer points, or for a gamma of at least 1.",
        )
    for precision in PRECISIONS:
        with flint.ctx.workprec(precision):
            if shattering := _interpolated(points, width, precision):
                return shattering
    raise UndecidedError(f"{PRECISIONS[-1]} bits do not certify {points} points at gamma = {float(width):g}")


def _positive(gamma: Fraction | float | str) -> Fraction:
    try:
        if 1e-300 <= float(gamma if "/" not in str(gamma) else Fraction(gamma)) <= 1e300:
            return Fraction(str(gamma))
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"gamma must be a positive number, not {gamma}") from error
    raise InputError(f"gamma must be positive, between 1e-300 and 1e300, not {gamma}")


def _kernel_by_distance(count: int, gamma: Fraction) -> list[flint.arb]:
    rate = flint.arb(flint.fmpq(gamma.numerator, gamma.denominator))
    return [(-rate * distance**2).exp() for distance in range(count)]


def _below(ball: flint.arb) -> float:
    """A double that is not above any point of the ball."""
    nearest = float(ball.lower())
    return nearest if ball >= nearest else math.nextafter(nearest, -math.inf)


def _interpolated(count: int, gamma: Fraction, precision: int) -> RadialShattering | None:
    """Round the inverse of the kernel matrix to fractions, and bound how far that moves any rule from its labels."""
    by_distance = _kernel_by_distance(count, gamma)
    gram = flint.arb_mat([[by_distance[abs(i - j)] for j in range(count)] for i in range(count)])
    identity = flint.arb_mat([[int(i == j) for j in range(count)] for i in range(count)])
    inverse = gram.solve(identity, nonstop=True, algorithm="approx").mid()
    errors = [sum(map(abs, row)) for row in (gram * inverse - identity).tolist()]
    if not all(error < 2**-20 for error in errors):
        return None
    entries = [[entry.man_exp() for entry in row] for row in inverse.tolist()]
    exact = tuple(tuple(int(mantissa) * Fraction(2) ** int(power) for mantissa, power in row) for row in entries)
    return RadialShattering(count, gamma, min(_below(1 - error) for error in errors), precision, exact)
