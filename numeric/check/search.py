"""Look for data on which a claimed dual has the wrong value.

Fresh draws come first, small ones before large. Then draws alternate with mutations of the instances that came
closest: to a difference in value, or to making tight an inequality that has never been tight.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from numeric.arrays.scalars import Values
from numeric.check.comparison import DualComparer, ValuePair
from numeric.check.shrink import Shrinker
from numeric.instances.drawing import Random, Sampler, Spread
from numeric.instances.requirements import is_continuous
from proofs.parallel import Progress

ROUNDS = 360
"""The budget of a search. An instance takes one round, or more where it needs more work than two solves."""

OPENING = 40
"""The rounds before any mutation."""

PATIENCE = 40
"""How many more rounds are spent on improving a refutation in which a value is infinite or the two are close."""

UNVERIFIED = 12
"""The search ends once this many plain differences could not be verified, as they cannot be with a conjugate."""

PLAIN_GAP = 0.01
TIGHT = 1e-4

_SMALL = (Spread(3, 0.0, 2, coarse=True), Spread(3, 1.0), Spread(4, 0.5, 2), Spread(3, 1.0, coarse=True))
_WIDE = (
    Spread(6, 2.0, 2),
    Spread(4, 3.0),
    Spread(14, 1.0),
    Spread(5, 1.0, coarse=True),
    Spread(5, 4.0, 2),
    Spread(30, 2.0, 2),
)


@dataclass
class Findings:
    refutation: ValuePair | None = None
    agreed: int = 0
    """The instances on which both values were finite and equal."""
    sample: ValuePair | None = None
    """The first of them."""
    differed: int = 0
    """Those on which finite values plainly differed, but only in floats."""
    closest: dict[int, tuple[float, Values]] = field(default_factory=dict)
    """For each inequality its least slack so far, and under -1 the negative of the largest gap, with the data."""

    def note(self, pair: ValuePair) -> None:
        if pair.finite:
            self.agreed += 1
            self.sample = self.sample or pair
        for aim, score in (*enumerate(pair.slacks), (-1, -pair.gap)):
            if score < self.closest.get(aim, (np.inf if aim >= 0 else 0, None))[0]:
                self.closest[aim] = (score, pair.data)

    def open_aims(self) -> list[Values]:
        return [data for aim, (score, data) in self.closest.items() if aim < 0 or score > TIGHT]


def search(
    comparer: DualComparer,
    sampler: Sampler,
    random: Random,
    suspects: Collection[str] = (),
    progress: Progress | None = None,
) -> Findings:
    """`suspects` are the names in the terms where the claimed dual differs from the derived one."""
    findings, finite, tried, last, done = Findings(), 0, 0, ROUNDS, 0
    while done < last and findings.differed < UNVERIFIED:
        aims = findings.open_aims()
        if done >= OPENING and aims and tried % 2:
            data = _mutated(aims[random.integers(len(aims))], sampler, random, suspects)
        else:
            spreads = _SMALL if done < OPENING // 2 else _WIDE
            planted = finite < 0.6 * tried
            data = sampler.draw(random, spreads[random.integers(len(spreads))], planted=planted)
            done += 2 * planted
        pair = data and comparer.values_on(data, with_slacks=done < OPENING or bool(aims))
        done += 12 if comparer.obstacle else 1
        tried += 1
        finite += bool(pair and pair.truth.status == "optimal")
        if pair and not pair.refutes:
            findings.note(pair)
        elif pair and _merit(pair) > _merit(findings.refutation) and (proven := _proven(comparer, sampler, pair)):
            findings.refutation = proven
            last = done if pair.finite and pair.gap >= PLAIN_GAP else min(last, done + PATIENCE)
        elif pair and pair.finite and pair.gap >= PLAIN_GAP and not findings.refutation:
            findings.differed += 1
        if progress:
            progress(min(done, ROUNDS), ROUNDS)
    return findings


def _proven(comparer: DualComparer, sampler: Sampler, pair: ValuePair) -> ValuePair | None:
    """Random floats meet an assumed equality only up to rounding, so the pair is first moved to short decimals."""
    return comparer.verified(pair) or (Shrinker(comparer, sampler, pair).shrunk() if sampler.is_delicate else None)


def _merit(pair: ValuePair | None) -> tuple[bool, bool, float]:
    return (pair.finite, pair.truth.status == "optimal", pair.gap) if pair else (False, False, 0.0)


def _mutated(data: Values, sampler: Sampler, random: Random, suspects: Collection[str]) -> Values | None:
    """The data with some givens rescaled, as a whole or one entry or member at a time."""
    arrays = {}
    for given in filter(is_continuous, sampler.setting.givens):
        if random.random() < (0.7 if given.name in suspects else 0.35):
            array = data.arrays[given.name]
            shape = np.shape(array)[: 0 if given.matrix else random.integers(3)]
            factors = 10 ** random.normal(0, 0.4 if shape else 0.9, shape + (1,) * (np.ndim(array) - len(shape)))
            arrays[given.name] = array * factors
    if not all(1e-7 < np.abs(array).max(initial=0) < 1e7 for array in arrays.values()):
        return None
    return sampler.mended(data.including(arrays), random) if arrays else None
