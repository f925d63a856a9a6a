"""Look for data on which a claimed dual has the wrong value.

Fresh draws come first, small ones before large. Then draws alternate with mutations of the instances that came
closest: to a difference in value, or to making tight an inequality that has never been tight.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from numeric.arrays.scalars import Values
from numeric.check.contest import Bout, Contest
from numeric.check.shrink import Shrinker
from numeric.instances.drawing import Random, Sampler, Spread
from numeric.instances.requirements import is_continuous

ROUNDS = 360
"""The budget of a search. An instance takes one round, or more where it needs more work than two solves."""

OPENING = 40
"""The rounds before any mutation."""

PATIENCE = 40
"""How many more rounds are spent on improving a refutation in which a value is infinite or the two are close."""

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
    refutation: Bout | None = None
    agreed: int = 0
    """The instances on which both values were finite and equal."""
    sample: Bout | None = None
    """The first of them."""
    closest: dict[int, tuple[float, Values]] = field(default_factory=dict)
    """For each inequality its least slack so far, and under -1 the negative of the largest gap, with the data."""

    def note(self, bout: Bout) -> None:
        if bout.finite:
            self.agreed += 1
            self.sample = self.sample or bout
        for aim, score in (*enumerate(bout.slacks), (-1, -bout.gap)):
            if score < self.closest.get(aim, (np.inf if aim >= 0 else 0, None))[0]:
                self.closest[aim] = (score, bout.data)

    def open_aims(self) -> list[Values]:
        return [data for aim, (score, data) in self.closest.items() if aim < 0 or score > TIGHT]


def search(
    contest: Contest,
    sampler: Sampler,
    random: Random,
    suspects: Collection[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Findings:
    """`suspects` are the names in the terms where the claimed dual differs from the derived one."""
    findings, finite, tried, last, done = Findings(), 0, 0, ROUNDS, 0
    while done < last:
        aims = findings.open_aims()
        if done >= OPENING and aims and tried % 2:
            data = _mutated(aims[random.integers(len(aims))], sampler, random, suspects)
        else:
            spreads = _SMALL if done < OPENING // 2 else _WIDE
            planted = finite < 0.6 * tried
            data = sampler.draw(random, spreads[random.integers(len(spreads))], planted=planted)
            done += 2 * planted
        bout = data and contest.bout(data, with_slacks=done < OPENING or bool(aims))
        done += 12 if contest.obstacle else 1
        tried += 1
        finite += bool(bout and bout.truth.status == "optimal")
        if bout and not bout.refutes:
            findings.note(bout)
        elif bout and _merit(bout) > _merit(findings.refutation) and (proven := _proven(contest, sampler, bout)):
            findings.refutation = proven
            last = done if bout.finite and bout.gap >= PLAIN_GAP else min(last, done + PATIENCE)
        if progress:
            progress(min(done, ROUNDS), ROUNDS)
    return findings


def _proven(contest: Contest, sampler: Sampler, bout: Bout) -> Bout | None:
    """Random floats meet an assumed equality only up to rounding, so the bout is first moved to short decimals."""
    return contest.verified(bout) or (Shrinker(contest, sampler, bout).shrunk() if sampler.is_delicate else None)


def _merit(bout: Bout | None) -> tuple[bool, bool, float]:
    return (bout.finite, bout.truth.status == "optimal", bout.gap) if bout else (False, False, 0.0)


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
