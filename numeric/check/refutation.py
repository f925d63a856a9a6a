"""The numeric side of checking a claimed dual: search, shrink, and report."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from numeric.arrays.data import data_of, lists_of
from numeric.check.contest import Bout, Contest
from numeric.check.search import search
from numeric.check.shrink import Shrinker
from numeric.confirm.results import Side
from numeric.instances.drawing import Sampler, Spread, generator
from numeric.status.optimum import solved
from numeric.status.points import Bounds
from numeric.status.results import Optimum
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Problem, Setting
from proofs.language.trees import free_names

Interval = tuple[float, float]


@dataclass(frozen=True)
class Counterexample:
    data: Mapping[str, Any]
    """As in a data file for the primal."""
    primal: Side
    claimed: Side
    point: Mapping[str, Any] | None = None
    """Where the claimed dual is not convex: a feasible point of it, at which it has the value in `claimed`."""
    bounds: tuple[Interval, Interval] | None = None
    """Verified in exact or ball arithmetic: one holds the right dual's value, and the other the claimed one's."""

    def to_json(self) -> dict[str, Any]:
        sides = {"primal": self.primal.to_json(), "claimed": self.claimed.to_json()}
        for side, ends in zip(sides.values(), self.bounds or (), strict=False):
            side["bounds"] = [end if math.isfinite(end) else None for end in ends]
        return {"data": dict(self.data), **sides, **({"point": dict(self.point)} if self.point else {})}


@dataclass(frozen=True)
class Evidence:
    counterexample: Counterexample | None
    agreed: int
    """The instances on which the two values were finite and equal."""
    obstacle: UndecidedError | None
    """What kept the claimed dual from being solved."""


def seek_refutation(
    primal: Problem,
    derived: Problem | None,
    claimed: Problem,
    seed: int = 0,
    suspects: Collection[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Evidence:
    """A claimed dual with the primal's own sense is wrong on all data, so any instance will do against it."""
    contest, random = Contest(primal, derived, claimed), generator(seed)
    sampler = Sampler(_common_setting(primal, derived, claimed), [primal, derived] if derived else [primal])
    findings = search(contest, sampler, random, suspects, progress)
    bout = findings.refutation and (Shrinker(contest, sampler, findings.refutation).shrunk() or findings.refutation)
    if bout:
        return Evidence(_counterexample(contest, bout), findings.agreed, contest.obstacle)
    example = None
    if claimed.sense == primal.sense:
        data = findings.sample.data if findings.sample else sampler.draw(random, Spread(3, 0.0, coarse=True))
        pairs = ((contest.primal, data), (contest.claimed, contest.as_claimed(data)))
        found = [
            solved(model, own) if findings.sample and not findings.sample.attained_only else None
            for model, own in pairs
        ]
        sides = [_side(each) if each else _UNSOLVED for each in found]
        example = Counterexample(data_of(data, primal.setting, contest.primal.scope), sides[0], sides[1])
    return Evidence(example, findings.agreed, contest.obstacle)


_UNSOLVED = Side("not solved", math.nan)


def _common_setting(primal: Problem, derived: Problem | None, claimed: Problem) -> Setting:
    """The primal's, with what the two duals assume of the sizes, without which their subscripts may be out of range."""
    sizes = set(primal.setting.sizes)
    others = (*(derived.setting.assumptions if derived else ()), *claimed.setting.assumptions)
    extra = tuple(assumption for assumption in others if set(free_names(assumption)) <= sizes)
    return replace(primal.setting, assumptions=tuple(dict.fromkeys(primal.setting.assumptions + extra)))


def _side(found: Optimum | None) -> Side:
    if found is None:
        return Side("undefined", math.nan)
    return Side(found.status, 0.0 if abs(found.value) <= 10 * found.error + 1e-14 else found.value)


def _counterexample(contest: Contest, bout: Bout) -> Counterexample:
    data = data_of(bout.data, contest.primal.problem.setting, contest.primal.scope)
    point = None
    if bout.attained_only and bout.claim:
        layouts, own = contest.claimed.scope.layouts, contest.as_claimed(bout.data)
        point = {name: lists_of(array, layouts[name], own) for name, array in bout.claim.point.items()}
    bounds = (_outward(bout.bounds[0]), _outward(bout.bounds[1])) if bout.bounds else None
    return Counterexample(data, _side(bout.truth), _side(bout.claim), point, bounds)


def _outward(bounds: Bounds) -> Interval:
    """In floats that hold the exact ends between them."""
    low, high = float(bounds.low), float(bounds.high)
    return (
        low if low == bounds.low else math.nextafter(low, -math.inf),
        high if high == bounds.high else math.nextafter(high, math.inf),
    )
