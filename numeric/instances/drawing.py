"""Draw data of varied size, scale and regime."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array, Scalar, Values, aligner
from numeric.arrays.translate import scope_of
from numeric.conic.links import ConstraintLink, links_of
from numeric.instances.planting import Planter, from_seed
from numeric.instances.requirements import is_continuous, is_met, requirements
from proofs.language.errors import InputError, UndecidedError
from proofs.language.syntax import Comparison, Declaration, Name, Problem, Setting, Subscript
from proofs.language.trees import free_names

Random = np.random.Generator
Shape = tuple[int, ...]

REDRAWS = 60
"""How often data are drawn again before the assumptions are given up as out of reach."""

PLANTINGS = 14

QUICK_PLANTING = 250
"""Planting takes time of the order of the square of the number of entries, so smaller data are tried first."""

SIZE_REDRAWS = 4000

REGIMES: tuple[Callable[[Random, Shape], Array], ...] = (
    lambda random, shape: random.standard_normal(shape),
    lambda random, shape: random.standard_normal(shape),
    lambda random, shape: random.uniform(-2, 2, shape),
    lambda random, shape: random.standard_normal(shape) + 3 * random.standard_normal(shape[-1:]),
    lambda random, shape: random.standard_normal(shape) * np.exp(random.standard_normal(shape)),
    lambda random, shape: random.exponential(size=shape),
)
"""Centred, bounded, offset, heavy-tailed and positive entries."""


@dataclass(frozen=True)
class Spread:
    """Sizes are drawn up to `largest`, and each given's scale from as many `decades` on either side of 1."""

    largest: int = 9
    decades: float = 1.0
    smallest: int = 1
    coarse: bool = False
    """Entries are small multiples of the scale, so that ties, zeros and singular matrices are common."""


@dataclass(frozen=True)
class _Limits:
    """The ends of the interval that a given is declared in, and the members of its finite set."""

    lower: Scalar | None
    upper: Scalar | None
    members: tuple[Scalar, ...]
    views: Mapping[Scalar, Callable[[Array], Array]]

    def at(self, end: Scalar | None, data: Values) -> Any:
        return None if end is None else self.views[end](end.value(data))


class Sampler:
    """Data for a setting. `problems` are those that get feasible points when planting is asked for."""

    def __init__(self, setting: Setting, problems: Sequence[Problem] = ()) -> None:
        self.setting, self.problems, self.scope = setting, problems, scope_of(setting)
        self.links = links_of(requirements(setting), self.scope)
        self._limits = {given.name: self._limits_of(given) for given in setting.givens}
        self._of_sizes = [link for link in self.links if set(free_names(link.constraint)) <= set(setting.sizes)]
        continuous = {given.name for given in setting.givens if is_continuous(given)}
        self._rigid = [link for link in self.links if continuous.isdisjoint(free_names(link.constraint))]

    @cached_property
    def _mender(self) -> Planter:
        return Planter(self.setting)

    @cached_property
    def _planter(self) -> Planter:
        return Planter(self.setting, self.problems)

    @cached_property
    def _primal_planter(self) -> Planter | None:
        """For the first problem alone. A point inside the cones of a semidefinite dual as well can be out of reach."""
        has_matrices = any(variable.matrix for problem in self.problems for variable in problem.variables)
        return Planter(self.setting, self.problems[:1]) if has_matrices else None

    @property
    def is_delicate(self) -> bool:
        """Whether rounding can take data out of the setting, as it can with an equality or a singular matrix."""
        return any(link.relation == "=" for link in self.links) or any(given.matrix for given in self.setting.givens)

    def admits(self, data: Values) -> bool:
        """Whether the bounds and assumptions hold, up to rounding in the equalities."""
        return _all_met(self.links, data)

    def draw(self, random: Random, spread: Spread, *, planted: bool = False) -> Values:
        """Data that meet the setting. Planting is given up after a few tries: some problems are never feasible."""
        with np.errstate(all="ignore"):
            for count in range(REDRAWS):
                data, seeds = self._raw(random, spread, count // 10)
                if planted and count < PLANTINGS:
                    if count < PLANTINGS - 2 and sum(map(np.size, seeds.values())) > QUICK_PLANTING:
                        continue
                    moved = self._planter.plant(data, seeds, random)
                    if moved is None and count >= PLANTINGS - 3 and self._primal_planter:
                        moved = self._primal_planter.plant(data, seeds, random)
                elif self.admits(data):
                    return data
                else:
                    moved = self._mender.plant(data, seeds, random)
                if moved and self.admits(moved):
                    return data.including({name: moved.arrays[name] for name in seeds})
        raise self._out_of_reach(self.links, data)

    def mended(self, data: Values, random: Random) -> Values | None:
        """Data near these that meet the setting. A matrix with a declared property cannot be moved."""
        if self.admits(data):
            return data
        if any(given.matrix for given in self.setting.givens):
            return None
        with np.errstate(all="ignore"):
            moved = self._mender.plant(data, {name: data.arrays[name] for name in self._mender.givens}, random)
        return moved if moved and self.admits(moved) else None

    def _raw(self, random: Random, spread: Spread, growth: int) -> tuple[Values, dict[str, Array]]:
        """Data that meet each requirement that no continuous given takes part in."""
        for count in range(SIZE_REDRAWS):
            largest = (spread.largest + growth) * 2 ** max(0, count // 250 - 1) + count // 25
            # Evenly in the logarithm, so that one size is often many times another.
            low, high = np.log([spread.smallest, min(largest, 1000) + 1])
            sizes = np.exp(random.uniform(low, high, len(self.setting.sizes))).astype(int)
            data = Values(dict(zip(self.setting.sizes, sizes.astype(float), strict=True)))
            if not _all_met(self._of_sizes, data):
                continue
            seeds = {}
            for given in self.setting.givens:
                decade = random.uniform(-spread.decades, spread.decades)
                seed = self._seed(given, data, random, 10 ** (round(decade) if spread.coarse else decade))
                if spread.coarse and is_continuous(given) and (given.matrix or not given.bounds):
                    seed = rounded(seed, 0.5)
                data.arrays[given.name] = from_seed(given, seed)
                if is_continuous(given):
                    seeds[given.name] = seed
            if _all_met(self._rigid, data):
                return data, seeds
        raise self._out_of_reach(self._rigid if _all_met(self._of_sizes, data) else self._of_sizes, data)

    def _seed(self, given: Declaration, data: Values, random: Random, scale: float) -> Array:
        shape, limits = data.shape(self.scope.layouts[given.name].axes), self._limits[given.name]
        lower, upper, *members = (limits.at(end, data) for end in (limits.lower, limits.upper, *limits.members))
        if members:
            picks = random.integers(len(members), size=shape)
            # Every member occurs if there is room, since data with one class only say little.
            if picks.size >= len(members) and random.random() < 0.9:
                picks.flat[random.permutation(picks.size)[: len(members)]] = range(len(members))
            return np.choose(picks, members)
        if given.matrix not in (None, "symmetric"):
            singular = given.matrix == "positive semidefinite" and random.random() < 0.6
            rank = random.integers(1, max(2, shape[-1])) if singular else shape[-1] + 1
            return random.normal(0, np.sqrt(scale), (*shape[:-1], rank))
        scale = 4 if given.whole else scale
        if lower is not None and upper is not None:
            entries = lower + (upper - lower) * random.beta(0.8, 0.8, shape).clip(0.01, 0.99)
        elif lower is not None or upper is not None:
            distance = scale * np.exp(0.7 * random.standard_normal(shape))
            entries = upper - distance if lower is None else lower + distance
        else:
            entries = scale * REGIMES[random.integers(len(REGIMES))](random, shape)
        return np.rint(entries) if given.whole else np.asarray(entries)

    def _limits_of(self, given: Declaration) -> _Limits:
        inner, axes = self.scope.over(given.ranges)
        ends: dict[bool, Scalar] = {}
        chain = given.bounds or Comparison((), ())
        for left, relation, right in zip(chain.operands, chain.relations, chain.operands[1:], strict=False):
            for own, end, below in ((right, left, "<" in relation), (left, right, ">" in relation)):
                named = own.base if isinstance(own, Subscript) else own
                if named == Name(given.name) and relation not in ("=", "!=") and inner.tensor(end).is_scalar:
                    ends[below] = inner.scalar(end)
        members = tuple(inner.scalar(member) for member in given.values)
        whole = axes + self.scope.layouts[given.name].axes[len(axes) :]
        views = {end: aligner(end.axes, whole) for end in (*ends.values(), *members)}
        return _Limits(ends.get(True), ends.get(False), members, views)

    @staticmethod
    def _out_of_reach(links: Sequence[ConstraintLink], data: Values) -> UndecidedError:
        failing = next((link.constraint.comparison for link in links if not is_met(link, data)), None)
        return UndecidedError(
            "found no random data that meet the assumptions",
            failing.span if failing else None,
            "Check that they do not contradict each other, or give data of your own with --data.",
        )


def generator(seed: int) -> Random:
    if seed < 0:
        raise InputError(f"the seed must be a whole number of at least 0, not {seed}")
    return np.random.default_rng(seed)


def rounded(array: Array, digits: float) -> Array:
    """With about this many significant digits in the largest entry, and no more decimals in any other."""
    largest = np.abs(array).max(initial=0)
    return np.round(array, int(np.floor(digits - np.log10(largest) + 0.2))) + 0.0 if largest else array


def _all_met(links: Sequence[ConstraintLink], data: Values) -> bool:
    return all(is_met(link, data) for link in links)
