"""The search for values that answer a question, and their reduction to small, round ones."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

from proofs.prover.counterexample.draws import Draws, Tier, rounded
from proofs.prover.counterexample.layout import Layout, Layouts, Numbers
from proofs.prover.counterexample.moves import EXACT_SLOWDOWN, NO_VALUE, Meter, Mover, SpentError, Target
from proofs.prover.counterexample.question import Question

MAX_FINDS = 3
INSTANCE_ATTEMPTS = 12
INSTANCE_ALLOWANCE = 30_000
SHRINKING = 200_000
"""The operations that each stage of shrinking may take, beyond the search's own budget."""


@dataclass(frozen=True)
class Find:
    layout: Layout
    numbers: Numbers
    seed: int
    """That of the draw which led here."""


@dataclass(frozen=True)
class Lane:
    """One method at one tier of sizes."""

    tier: Tier
    method: Callable[[Layout, Numbers], Numbers | None]
    allowance: int
    """The operations that one attempt may take."""
    evaluations: int | None = None
    """A further limit on an attempt, in evaluations of the whole claim: a fresh draw is better than a long repair."""
    share: int = 1


def _is_decimal(number: int | Fraction) -> bool:
    return 10**20 % number.denominator == 0


def complexity(number: int | Fraction) -> float:
    """How hard a number is to read. A fraction that no decimal gives is worse than any short decimal."""
    digits = math.log10(abs(number.numerator) + 1) + math.log10(number.denominator)
    return digits + 0.1 * (number < 0) + (0 if _is_decimal(number) else 8)


def _roundings(numbers: Numbers) -> Iterator[Numbers]:
    """Exact values near floating-point ones, the roundest first."""
    largest = max(map(abs, numbers), default=0)
    for denominator in (1, 12, 1000):
        yield [Fraction(x).limit_denominator(denominator) for x in numbers]
    for digits in (2, 4, 7, 14):
        yield [rounded(x, digits) if abs(x) > largest / 10 ** (2 * digits) else Fraction(0) for x in numbers]


class Search:
    def __init__(self, question: Question, seed: int) -> None:
        self.question, self.random, self.meter = question, Random(seed), Meter()
        self.draws, self.layouts = Draws(question), Layouts(question)
        self.facts = Target(question.requirements, question)
        self.failures = [Target([failure], question) for failure in question.failures]
        self.both = [Target([*question.requirements, failure], question) for failure in question.failures]

    def mover(self, layout: Layout) -> Mover:
        return Mover(layout, self.meter, self.random)

    def refutes(self, layout: Layout, numbers: Numbers) -> bool:
        return self.question.is_refuted_by(self.mover(layout).values(self.failures[0], numbers))

    def repaired(self, mover: Mover, numbers: Numbers) -> Numbers | None:
        """The values, made to meet the facts, if they then refute the goal."""
        feasible = mover.repair(self.facts, numbers)
        return feasible if feasible is not None and self.refutes(mover.layout, feasible) else None

    def drawn(self, layout: Layout, numbers: Numbers) -> Numbers | None:
        return self.repaired(self.mover(layout), numbers)

    def tightened(self, layout: Layout, numbers: Numbers) -> Numbers | None:
        """Go to the boundary of some of the facts."""
        chosen = frozenset(k for k in range(len(self.facts.names)) if self.random.random() < 0.5)
        return self.repaired(replace(self.mover(layout), tight=chosen), numbers)

    def solved(self, layout: Layout, numbers: Numbers) -> Numbers | None:
        """Treat a failure as one more fact to repair. That reaches single points, such as the zero of a denominator."""
        both = self.random.choice((self.both[0], self.random.choice(self.both)))
        found = self.mover(layout).repair(both, numbers)
        return found if found is not None and self.refutes(layout, found) else None

    def descended(self, layout: Layout, numbers: Numbers) -> Numbers | None:
        start = self.mover(layout).repair(self.facts, numbers)
        if start is None or self.refutes(layout, start):
            return start
        failure = self.random.choice((self.failures[0], self.failures[0], self.random.choice(self.failures)))
        rough = replace(self.mover(layout), exact=False)
        end = [float(x) if layout.is_real(cell) else x for cell, x in enumerate(start)]
        with suppress(SpentError):
            for reached in rough.descend(self.facts, failure, end, relative=self.random.random() < 0.6):
                end = reached
        self.meter.limit += self.meter.limit // 50
        reached_failure = all(residual.met for residual in (rough.measure(failure, end) or {}).values())
        anchored = replace(self.mover(layout), anchor=start)
        for nearby in list(_roundings(end))[: None if reached_failure else 3]:
            exact = [x if layout.is_real(cell) else end[cell] for cell, x in enumerate(nearby)]
            if (found := self.repaired(anchored, exact)) is not None:
                return found
        return None

    def attempt(self, lane: Lane) -> Find | None:
        self.meter.limit = self.meter.used + lane.allowance
        for _ in range(20):
            self.meter.spend(10)
            if self.draws.admits(wholes := self.draws.wholes(self.random, lane.tier)):
                layout, seed = self.layouts.at(wholes), self.random.getrandbits(32)
                self.meter.spend(40 * len(layout.cells) + 8 * layout.operations)
                numbers = self.draws.numbers(layout, seed)
                if lane.evaluations:
                    once = EXACT_SLOWDOWN * (20 + layout.operations + self.both[0].cost(layout.values(numbers)))
                    self.meter.limit = min(self.meter.limit, self.meter.used + lane.evaluations * once)
                found = lane.method(layout, numbers)
                return None if found is None else Find(layout, found, seed)
        return None

    def instance(self, tier: Tier) -> dict[str, Any] | None:
        """Values that meet the facts, whatever the goal says of them."""
        lane = Lane(tier, lambda layout, numbers: self.mover(layout).repair(self.facts, numbers), INSTANCE_ALLOWANCE)
        for _ in range(INSTANCE_ATTEMPTS):
            with suppress(SpentError, *NO_VALUE):
                if found := self.attempt(lane):
                    values = self.mover(found.layout).values(self.failures[0], found.numbers)
                    if self.question.meets_the_facts(values):
                        return dict(values)
        return None

    def run(self, budget: int) -> Find | None:
        """The first find, shrunk. If it has numbers that no decimal gives, a few more are tried for a plainer one."""
        finds = []
        for found in itertools.islice(self._finds(budget), MAX_FINDS):
            used = self.meter.used
            finds.append(self.shrink(found))
            if all(map(_is_decimal, finds[-1].numbers)):
                return finds[-1]
            self.meter.used = used
        return min(finds, key=lambda found: sum(map(complexity, found.numbers)), default=None)

    def _finds(self, budget: int) -> Iterator[Find]:
        """Share the budget between the methods and the sizes: the one that is furthest behind its share goes next."""
        lanes = [
            Lane("small", self.drawn, share=4, allowance=20_000, evaluations=100),
            Lane("small", self.solved, share=2, allowance=20_000, evaluations=100),
            Lane("small", self.tightened, share=2, allowance=20_000, evaluations=100),
            Lane("medium", self.drawn, share=3, allowance=40_000, evaluations=12),
            Lane("medium", self.tightened, share=2, allowance=60_000, evaluations=20),
            Lane("small", self.descended, share=4, allowance=40_000),
            Lane("medium", self.drawn, share=2, allowance=60_000),
            Lane("large", self.drawn, share=3, allowance=100_000, evaluations=6),
            Lane("huge", self.drawn, share=3, allowance=200_000, evaluations=4),
            Lane("medium", self.descended, share=3, allowance=200_000),
        ]
        # Each lane but the first starts in debt, so that a short search keeps to the cheap ones.
        used = [0, *(lane.allowance // 10 for lane in lanes[1:])]
        while (before := self.meter.used) < budget:
            turn = min(range(len(lanes)), key=lambda k: used[k] / lanes[k].share)
            with suppress(SpentError, *NO_VALUE):
                if found := self.attempt(replace(lanes[turn], allowance=min(lanes[turn].allowance, budget // 4))):
                    yield found
            self.meter.used += 20
            used[turn] += self.meter.used - before

    def shrink(self, found: Find) -> Find:
        """Smaller sizes, then rounder numbers, and both again, since entries that became 0 can often be left off."""
        for step in (self._smaller, self._rounder) * 2:
            self.meter.limit = self.meter.used + SHRINKING
            with suppress(SpentError, *NO_VALUE):
                for better in step(found):
                    found = better
        return found

    def _first(self, layout: Layout, trials: Iterator[Callable[[], Numbers]]) -> Numbers | None:
        for trial in trials:
            with suppress(*NO_VALUE):
                if (numbers := self.drawn(layout, trial())) is not None:
                    return numbers
        return None

    def _at_sizes(self, found: Find, wholes: dict[str, int]) -> Find | None:
        """The same values with entries left off at either end, or else the same patterns drawn again."""
        with suppress(*NO_VALUE):
            if self.draws.admits(wholes):
                layout = self.layouts.at(wholes)
                seeds = (found.seed, *range(8 if len(layout.places) <= 20 else 0))
                trials = [partial(_cut, found, layout, from_end) for from_end in (False, True)]
                trials += [partial(self.draws.numbers, layout, seed) for seed in seeds]
                if (numbers := self._first(layout, iter(trials))) is not None:
                    return Find(layout, numbers, found.seed)
        return None

    def _smaller(self, found: Find) -> Iterator[Find]:
        while True:
            wholes = found.layout.wholes
            trials = (
                {**wholes, **{other: lower for other in wholes if other == name or (tied and wholes[other] == value)}}
                for name, value in wholes.items()
                for lower in dict.fromkeys(int(value * share) for share in (0, 1 / 8, 1 / 2, 3 / 4, 7 / 8, 1 - 1e-9))
                for tied in {False, list(wholes.values()).count(value) > 1}
                if lower != value
            )
            smaller = next(filter(None, (self._at_sizes(found, trial) for trial in trials)), None)
            if smaller is None:
                return
            yield (found := smaller)

    def _rounder(self, found: Find) -> Iterator[Find]:
        layout, numbers = found.layout, found.numbers
        groups = [range(len(numbers)), *layout.cells.values(), *([cell] for cell in range(len(numbers)))]
        before = None
        while before != numbers:
            before = numbers
            for cells in groups:
                simpler = (self._accepted(layout, trial, numbers) for trial in _simplifications(numbers, cells, layout))
                if better := next(filter(None, simpler), None):
                    yield Find(layout, numbers := better, found.seed)

    def _accepted(self, layout: Layout, trial: Numbers, numbers: Numbers) -> Numbers | None:
        """The trial, or a repair of it, if that refutes the goal and is plainer than the numbers."""
        self.meter.spend(len(numbers))
        if _plainer(trial, numbers):
            for method in (self.drawn, self.solved) if len(numbers) <= 8 else (self.drawn,):
                with suppress(*NO_VALUE):
                    if (found := method(layout, trial)) and _plainer(found, numbers):
                        return found
        return None


def _plainer(trial: Numbers, numbers: Numbers) -> bool:
    return sum(complexity(a) - complexity(b) for a, b in zip(trial, numbers, strict=True) if a != b) < -1e-9


def _simplifications(numbers: Numbers, cells: Sequence[int], layout: Layout) -> Iterator[Numbers]:
    """The numbers with those in some cells replaced by plainer ones, or scaled together."""
    sizes = [abs(Fraction(numbers[cell])) for cell in cells if numbers[cell]] or [Fraction(1)]
    changes: list[Callable[[Any], Any]] = [lambda _: 0, lambda _: 1, lambda x: (x > 0) - (x < 0), abs]
    for unit in (min(sizes), max(sizes) / 2, max(sizes) / 10, max(sizes) / 100, 1):
        changes.append(lambda x, unit=unit: round(x / Fraction(unit)))  # type: ignore[misc]
    changes += [lambda x: Fraction(round(2 * x), 2), math.floor, math.ceil]
    changes += [lambda x: x * Fraction(10) ** (1 if abs(x) < 1 else -1), lambda x: x // 2]
    changes += [partial(rounded, digits=digits) for digits in (1, 2, 3, 5, 8)]
    seen = []
    for change in changes:
        trial = list(numbers)
        for cell in cells:
            trial[cell] = change(numbers[cell])
        if trial not in seen and all(trial[c].denominator == 1 for c in cells if layout.places[c][0].whole):
            seen.append(trial)
            yield trial


def _cut(found: Find, layout: Layout, from_end: bool) -> Numbers:
    """The found values in a smaller layout, with the entries kept from the start of each list or from its end."""
    numbers: Numbers = []
    for name, cells in layout.cells.items():
        old = {found.layout.places[cell][1]: found.numbers[cell] for cell in found.layout.cells[name]}
        paths = [layout.places[cell][1] for cell in cells]
        lost = [max(a) - max(b) for a, b in zip(zip(*old, strict=True), zip(*paths, strict=True), strict=False)]
        for path in paths:
            shifted = tuple(k + shift * from_end for k, shift in zip(path, lost, strict=False))
            numbers.append(old.get(shifted if min(path, default=0) >= 0 else path, 0))
    return numbers
