"""The numeric side of checking a claimed dual: search, shrink, and report."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from numeric.arrays.data import data_of, lists_of
from numeric.check.comparison import DualComparer, ValuePair
from numeric.check.search import search
from numeric.check.shrink import Shrinker
from numeric.confirm.results import SolvedSide
from numeric.instances.drawing import Sampler, Spread, generator
from numeric.status.optimum import solved
from numeric.status.points import Bounds
from numeric.status.results import Optimum
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Problem, Setting
from proofs.language.trees import free_names
from proofs.parallel import Progress

Interval = tuple[float, float]


@dataclass(frozen=True)
class RefutingInstance:
    data: Mapping[str, Any]
    """As in a data file for the primal."""
    primal: SolvedSide
    claimed: SolvedSide
    point: Mapping[str, Any] | None = None
    """Where the claimed dual could not be solved: a feasible point of it, at which it has the value in `claimed`."""
    bounds: tuple[Interval, Interval] | None = None
    """Verified in exact or ball arithmetic: one holds the right dual's value, and the other the claimed one's."""

    def to_json(self, convex: bool = True) -> dict[str, Any]:
        """Where the primal is not convex, the true value is the derived dual's."""
        sides = {"primal" if convex else "derived": self.primal.to_json(), "claimed": self.claimed.to_json()}
        for side, ends in zip(sides.values(), self.bounds or (), strict=False):
            side["bounds"] = [end if math.isfinite(end) else None for end in ends]
        return {"data": dict(self.data), **sides, **({"point": dict(self.point)} if self.point else {})}


@dataclass(frozen=True)
class Evidence:
    counterexample: RefutingInstance | None
    agreed: int
    """The instances on which the two values were finite and equal."""
    obstacle: UndecidedError | None
    """What kept the claimed dual from being solved."""
    differed: int = 0
    reached: int = 0


def seek_refutation(
    primal: Problem,
    derived: Problem | None,
    claimed: Problem,
    seed: int = 0,
    suspects: Collection[str] = (),
    progress: Progress | None = None,
    convex: bool = True,
) -> Evidence:
    """A claimed dual with the primal's own sense is wrong on all data, so any instance will do against it."""
    comparer, random = DualComparer(primal, derived, claimed, convex), generator(seed)
    sampler = Sampler(_common_setting(primal, derived, claimed), [*[primal] * convex, *filter(None, [derived])])
    findings = search(comparer, sampler, random, suspects, progress)
    pair = findings.refutation and (Shrinker(comparer, sampler, findings.refutation).shrunk() or findings.refutation)
    if pair:
        return Evidence(_counterexample(comparer, pair), findings.agreed, comparer.obstacle)
    example = None
    if claimed.sense == primal.sense:
        data = findings.sample.data if findings.sample else sampler.draw(random, Spread(3, 0.0, coarse=True))
        pairs = ((comparer.primal, data), (comparer.claimed, comparer.as_claimed(data)))
        found = [
            solved(model, own) if findings.sample and not findings.sample.attained_only else None
            for model, own in pairs
        ]
        sides = [_side(each) if each else _UNSOLVED for each in found]
        example = RefutingInstance(data_of(data, primal.setting, comparer.primal.scope), sides[0], sides[1])
    return Evidence(example, findings.agreed, comparer.obstacle, findings.differed, comparer.reached)


_UNSOLVED = SolvedSide("not solved", math.nan)


def _common_setting(primal: Problem, derived: Problem | None, claimed: Problem) -> Setting:
    """The primal's, with what the two duals assume of the sizes, without which their subscripts may be out of range."""
    sizes = set(primal.setting.sizes)
    others = (*(derived.setting.assumptions if derived else ()), *claimed.setting.assumptions)
    extra = tuple(assumption for assumption in others if set(free_names(assumption)) <= sizes)
    return replace(primal.setting, assumptions=tuple(dict.fromkeys(primal.setting.assumptions + extra)))


def _side(found: Optimum | None) -> SolvedSide:
    if found is None:
        return SolvedSide("undefined", math.nan)
    return SolvedSide(found.status, 0.0 if abs(found.value) <= 10 * found.error + 1e-14 else found.value)


def _counterexample(comparer: DualComparer, pair: ValuePair) -> RefutingInstance:
    data = data_of(pair.data, comparer.primal.problem.setting, comparer.primal.scope)
    point = None
    if pair.attained_only and pair.claim:
        layouts, own = comparer.claimed.scope.layouts, comparer.as_claimed(pair.data)
        point = {name: lists_of(array, layouts[name], own) for name, array in pair.claim.point.items()}
    bounds = (_outward(pair.bounds[0]), _outward(pair.bounds[1])) if pair.bounds else None
    return RefutingInstance(data, _side(pair.truth), _side(pair.claim), point, bounds)


def _outward(bounds: Bounds) -> Interval:
    """In floats that hold the exact ends between them."""
    low, high = float(bounds.low), float(bounds.high)
    return (
        low if low == bounds.low else math.nextafter(low, -math.inf),
        high if high == bounds.high else math.nextafter(high, math.inf),
    )
