"""Make a refuting instance small and its numbers round, so that a reader can work it out by hand."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.check.comparison import DualComparer, ValuePair
from numeric.instances.drawing import Sampler, rounded
from numeric.instances.requirements import is_continuous, is_met
from proofs.language.syntax import Declaration
from proofs.language.trees import free_names

SOLVES = 150
MAX_VERIFIED = 8
KEPT_GAP = 0.02
"""A step may reduce the gap between the two values, but not below this, or below a third of what it was at first."""


class Shrinker:
    def __init__(self, comparer: DualComparer, sampler: Sampler, pair: ValuePair) -> None:
        self.comparer, self.sampler, self.history = comparer, sampler, [pair]
        self.least_gap = min(KEPT_GAP, pair.gap / 3)
        self.budget = SOLVES // 5 if pair.attained_only else SOLVES
        self.givens = [given for given in sampler.setting.givens if is_continuous(given)]

    @property
    def data(self) -> Values:
        return self.history[-1].data

    def shrunk(self) -> ValuePair | None:
        """The simplest instance found that stands up to being verified."""
        with np.errstate(all="ignore"):
            for _ in range(2):
                for size in self.sampler.setting.sizes:
                    while any(map(self._accepts, self._smaller(size))):
                        pass
                self._round()
            self._simplify_entries()
        return next(filter(None, map(self.comparer.verified, self.history[: -MAX_VERIFIED - 1 : -1])), None)

    def _round(self) -> None:
        for digits in (0.5, 1, 2, 3, 6):
            # Givens that an assumption ties together may have to be rounded in one step.
            together = {given.name: rounded(self.data.arrays[given.name], digits) for given in self.givens}
            if self._improves(together):
                return
            for name in together:
                self._improves({name: rounded(self.data.arrays[name], digits)})

    def _simplify_entries(self) -> None:
        for given in self.givens:
            array = self.data.arrays[given.name]
            if largest := np.abs(array).max(initial=0):
                self._improves({given.name: np.round(array / 10 ** np.floor(np.log10(largest)), 9)})
        for given in self.givens:
            for place in np.ndindex(np.shape(self.data.arrays[given.name])):
                entry = self.data.arrays[given.name][place]
                for simpler in (np.sign(entry), 0.0, 2 * np.sign(entry), 0.5 * np.sign(entry), rounded(entry, 0.5)):
                    if entry in (0, simpler) or self._improves(
                        {given.name: _with_entry(given, self.data, place, simpler)}
                    ):
                        break

    def _improves(self, arrays: dict[str, Array]) -> bool:
        same = all(np.array_equal(array, self.data.arrays[name]) for name, array in arrays.items())
        return same or self._accepts(self.data.including(arrays))

    def _accepts(self, data: Values) -> bool:
        if self.budget <= 0:
            return False
        balanced = self._balanced(data)
        if not self.sampler.admits(balanced) or not all(_has_property(given, balanced) for given in self.givens):
            return False
        self.budget -= 1
        pair, before = self.comparer.values_on(balanced), self.history[-1]
        if not pair or not pair.refutes or pair.gap < self.least_gap or (before.finite and not pair.finite):
            return False
        if before.truth.status == "optimal" and pair.truth.status != "optimal":
            return False
        self.history.append(pair)
        return True

    def _smaller(self, size: str) -> Iterator[Values]:
        """The data with a size halved or one less, keeping the first entries of each list or the last."""
        now = int(self.data.arrays[size])
        for count in sorted({now // 2, now - 1} - {0}):
            for from_end in (False, True):
                data = Values({**self.data.arrays, size: np.float64(count)})
                for given in self.sampler.setting.givens:
                    array, shape = self.data.arrays[given.name], data.shape(self.sampler.scope.layouts[given.name].axes)
                    if any(new > old for new, old in zip(shape, np.shape(array), strict=True)):
                        return
                    starts = [(old - new) * from_end for new, old in zip(shape, np.shape(array), strict=True)]
                    data.arrays[given.name] = array[
                        tuple(slice(k, k + new) for k, new in zip(starts, shape, strict=True))
                    ]
                yield data

    def _balanced(self, data: Values) -> Values:
        """Mend each entry of an assumed equality by solving it for one number in the data."""
        for link in self.sampler.links:
            if link.relation != "=":
                continue
            used = [given for given in reversed(self.givens) if given.name in free_names(link.constraint)]
            for given, place in ((g, at) for g in used for at in list(np.ndindex(np.shape(data.arrays[g.name])))[::-1]):
                if is_met(link, data):
                    break
                entry, misses = data.arrays[given.name][place], np.ravel(link.function.value(data))
                probe = data.including({given.name: _with_entry(given, data, place, entry + 1)})
                slopes = np.ravel(link.function.value(probe)) - misses
                solution = float(f"{round(entry - (slopes @ misses) / (slopes @ slopes), 13):.13g}")
                moved = data.including({given.name: _with_entry(given, data, place, solution)})
                if np.isfinite(solution) and all(
                    is_met(other, moved) for other in self.sampler.links if other.relation != "="
                ):
                    data = moved
        return data


def _with_entry(given: Declaration, data: Values, place: tuple[int, ...], entry: float | Array) -> Array:
    array = np.array(data.arrays[given.name])
    array[place] = entry
    if given.matrix:
        array.swapaxes(-1, -2)[place] = entry
    return array[()]


def _has_property(given: Declaration, data: Values) -> bool:
    if given.matrix in (None, "symmetric"):
        return True
    eigenvalues = np.linalg.eigvalsh(data.arrays[given.name])
    least = 1e-6 if given.matrix == "positive definite" else -1e-14
    return bool((eigenvalues[..., 0] >= least * eigenvalues[..., -1]).all() and (least < 0 or eigenvalues.all()))
