"""Seeded problems, solved exactly, on which the library's results about the SVM are evaluated.

A quantifier over all rules or multipliers runs over the true optimum, its rival minimisers, and points near them.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment, Witnesses
from numeric.svm.certificate import Certificate, RationalData, rational_data
from numeric.svm.conditions import exact_values, residuals
from numeric.svm.fit import Fit, fit_svm
from numeric.svm.folds import leave_one_out
from numeric.svm.refitting import certified, refit_every_fold
from numeric.svm.samples import gaussian_classes
from numeric.tables.table import DataTable, table_from_arrays
from proofs.reading.evaluation import Values

Random = np.random.Generator
Vector = list[Fraction]
NUDGE = Fraction(1, 1000)


@dataclass(frozen=True)
class Regime:
    name: str
    counts: tuple[int, ...]
    distance: float
    decimals: int
    penalties: tuple[str, ...]
    wanted: Callable[[Fit], bool]


def _breaks_the_bound(fit: Fit) -> bool:
    return leave_one_out(fit, lambda: None).worst > fit.support_vectors


def _has_unique_folds(fit: Fit) -> bool:
    return not fit.free and leave_one_out(fit, lambda: None).hypothesis_holds


REGIMES = (
    Regime("separable", (4, 5, 6), 5.0, 1, ("1/1000", "1/100"), lambda fit: fit.free == fit.support_vectors),
    Regime("overlapping", (5, 6, 7), 1.0, 1, ("1/50", "1/10"), lambda fit: 0 < fit.free < fit.support_vectors),
    Regime("no free support vector", (4, 5, 6), 2.0, 1, ("1", "5"), lambda fit: fit.interval[0] < fit.interval[1]),
    Regime("ties and duplicates", (5, 6), 1.0, 0, ("1/4", "1"), lambda fit: len(np.unique(fit.points, axis=0)) < 5),
)
UNIQUE_FOLDS = Regime("none free, unique folds", (4,), 0.5, 1, ("3", "20"), _has_unique_folds)
MANY_MINIMISERS = Regime("hypothesis fails", (3,), 2.0, 0, ("1", "2"), _breaks_the_bound)


@dataclass(frozen=True, eq=False)
class Draw:
    regime: str
    table: DataTable
    fit: Fit
    data: RationalData
    exact: Certificate

    def exactly(self) -> RationalData:
        return self.data

    def hinges(self, v: Sequence[Fraction], b: Fraction) -> Vector:
        rows = zip(self.data.points, self.data.labels, strict=True)
        return [max(Fraction(0), 1 - y * (sum(p * q for p, q in zip(v, x, strict=True)) + b)) for x, y in rows]


def _draws(random: Random, regimes: Sequence[Regime]) -> Iterator[Draw]:
    for regime in itertools.cycle(regimes):
        while True:
            count, width = int(random.choice(regime.counts)), int(random.integers(1, 4 if regime.decimals else 3))
            points, labels = gaussian_classes(random, count, width, regime.distance)
            table = table_from_arrays(points.round(regime.decimals), labels)
            fit = fit_svm(table.points, labels, Fraction(str(random.choice(regime.penalties))))
            if fit.support_vectors and regime.wanted(fit):
                break
        data = rational_data(table.exact_points(), labels, fit.weight)
        yield Draw(regime.name, table, fit, data, certified(data, fit, fit.alpha))


def _nudged(random: Random, values: Sequence[Fraction]) -> Vector:
    return [value + NUDGE * int(random.integers(-9, 10)) for value in values]


def _intercepts(exact: Certificate) -> Vector:
    """The ends of the interval and its middle, with a point far along any end that is infinite."""
    low, high = exact.interval
    ends = (exact.beta0 - 100 if low is None else low, exact.beta0 + 100 if high is None else high)
    return sorted({*ends, exact.beta0})


def _rules(random: Random, exact: Certificate) -> list[tuple[Vector, Fraction]]:
    """The minimisers that matter, and a rule close to them."""
    *slope, intercept = _nudged(random, [*exact.beta, exact.beta0])
    return [*((list(exact.beta), b) for b in _intercepts(exact)), (slope, intercept)]


def _admissible(random: Random, labels: list[int]) -> Vector:
    """Random multipliers between 0 and 1 whose two classes balance."""
    drawn = [Fraction(int(random.integers(1, 11)), 10) for _ in labels]
    mass = {sign: sum(a for a, y in zip(drawn, labels, strict=True) if y == sign) for sign in (-1, 1)}
    return [a * min(mass.values()) / mass[y] for a, y in zip(drawn, labels, strict=True)]


def _optimum(random: Random, draw: Draw) -> tuple[dict[str, Any], dict[str, Witnesses]]:
    """A solution with any one of its optimal intercepts, and rivals that test it and its multipliers."""
    exact, intercepts = draw.exact, _intercepts(draw.exact)
    points = [(v, b, draw.hinges(v, b)) for v, b in _rules(random, exact)]
    far = _admissible(random, draw.data.labels)
    near = [a + NUDGE * (other - a) for a, other in zip(exact.alpha, far, strict=True)]
    values = exact_values(draw.data, exact, intercepts[int(random.integers(len(intercepts)))])
    return values, {"forall u c t": lambda _: points, "forall e": lambda _: [(far,), (near,)]}


def dual_points(random: Random) -> Iterator[ClaimInstance]:
    kinds = (
        "optimal multipliers",
        "other feasible multipliers",
        "classes out of balance",
        "multipliers that do not add up to 1",
    )
    for draw, kind in zip(_draws(random, REGIMES[:3]), itertools.cycle(kinds)):
        alpha = list(draw.exact.alpha) if kind == kinds[0] else _admissible(random, draw.data.labels)
        alpha[0] /= 2 if kind == kinds[2] else 1
        mu = [1 - a + NUDGE * (kind == kinds[3]) for a in alpha]
        values = exact_values(draw.data, draw.exact, draw.exact.beta0) | {"alpha": alpha, "mu": mu}
        yield ClaimInstance(values, kind, _lagrangian_witnesses(random, draw, alpha, mu))


def _lagrangian_witnesses(random: Random, draw: Draw, alpha: Vector, mu: Vector) -> dict[str, Witnesses]:
    signed = np.array([a * y for a, y in zip(alpha, draw.data.labels, strict=True)])
    slope, tilt = list(signed @ np.array(draw.data.points) / draw.data.weight), signed.sum()
    stationary = (slope, Fraction(int(random.integers(-5, 6))), _nudged(random, alpha))
    points = [(v, b, draw.hinges(v, b)) for v, b in _rules(random, draw.exact)]
    points += [stationary, (_nudged(random, slope), *stationary[1:])]

    def attaining(values: Values) -> list[tuple[Vector, Fraction, Vector]]:
        if "c" not in values:
            return [stationary]
        # Far enough down the Lagrangian's slope in the intercept and the slacks to pass c.
        excess = [a + m - 1 for a, m in zip(alpha, mu, strict=True)]
        length = (sum(alpha) - values["c"] + 1) / (tilt**2 + sum(e * e for e in excess))
        return [([Fraction(0)] * len(slope), length * tilt, [length * e for e in excess])]

    return {"forall v b s": lambda _: points, "exists v b s": attaining, "forall c": lambda _: [(0,), (-(10**9),)]}


def solutions(random: Random) -> Iterator[ClaimInstance]:
    for draw in _draws(random, REGIMES):
        values, witnesses = _optimum(random, draw)
        worst = max(residual.size for residual in residuals(draw.fit))
        checks = {"the floating-point solution meets every derived KKT condition to 9 digits": worst < 1e-9}
        yield ClaimInstance(values, draw.regime, witnesses, checks, {"Float residual": worst})


def intercepts(random: Random) -> Iterator[ClaimInstance]:
    for draw in _draws(random, REGIMES):
        values, witnesses = _optimum(random, draw)
        inside = _intercepts(draw.exact)
        ends = [float(inside[0]), float(inside[-1])]
        checks = {"floating point finds the same interval": bool(np.allclose(draw.fit.interval, ends, 1e-9, 1e-9))}
        yield ClaimInstance(
            values, draw.regime, witnesses | _intercept_witnesses(draw, inside), checks, {"Width": ends[1] - ends[0]}
        )


def _intercept_witnesses(draw: Draw, inside: Vector) -> dict[str, Witnesses]:
    tried = (inside[0] - NUDGE, *inside, inside[-1] + NUDGE)
    return {
        "forall b": lambda _: [(b,) for b in tried],
        "exists s": lambda values: [(draw.hinges(draw.exact.beta, values["b"]),)],
    }


def folds(random: Random) -> Iterator[ClaimInstance]:
    for draw in _draws(random, (*REGIMES[:2], UNIQUE_FOLDS, *REGIMES[2:], MANY_MINIMISERS)):
        values, witnesses = _optimum(random, draw)
        refitted = refit_every_fold(draw.table, draw.fit.penalty)
        margins, counted = refitted.folds, leave_one_out(draw.fit, draw.exactly)
        worst, middle = sum(fold.worst <= 0 for fold in margins), sum(fold.middle <= 0 for fold in margins)
        checks = {
            "skipping the settled folds gives the same counts": (counted.worst, counted.errors) == (worst, middle)
        }
        regime = draw.regime if counted.hypothesis_holds else MANY_MINIMISERS.name
        measures = {"Errors": float(worst), "Errors minus bound": float(worst - refitted.support_vectors)}
        yield ClaimInstance(
            values, regime, witnesses | _fold_witnesses(random, draw, refitted.certificates), checks, measures
        )


def _fold_witnesses(random: Random, draw: Draw, solved: Sequence[Certificate]) -> dict[str, Witnesses]:
    """Each fold is refitted, and takes the intercept that is worst for the point that it drops."""
    rules = [_rules(random, fold) for fold in solved]
    worst = [_intercepts(fold)[0 if y > 0 else -1] for fold, y in zip(solved, draw.data.labels, strict=True)]
    return {
        "forall u c": lambda values: rules[values["i"] - 1],
        "forall v b": lambda values: rules[values["i"] - 1],
        "forall w w0": lambda _: [([list(fold.beta) for fold in solved], worst)],
    }


EXPERIMENTS: dict[str, Experiment] = {
    "svm.dual": dual_points,
    "svm.complementarity": solutions,
    "svm.intercept": intercepts,
    "svm.leave_one_out": folds,
}
