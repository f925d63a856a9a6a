"""Seeded sizes and values, among them the special ones at which claims tend to fail."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any, Literal

from proofs.language.build import constant_of, links, member
from proofs.language.syntax import Declaration, Distribution, Expr
from proofs.language.trees import free_names, walk
from proofs.prover.counterexample.layout import Layout, Numbers, Path, is_whole_scalar
from proofs.prover.counterexample.question import Question
from proofs.prover.counterexample.residuals import needs_spectrum
from proofs.reading.arithmetic import UnknownError
from proofs.reading.evaluation import Evaluator, Values, evaluator, judge

Tier = Literal["small", "medium", "large", "huge"]
SIZES: dict[Tier, Sequence[int]] = {
    "small": (1, 1, 2, 2, 2, 3, 3, 4),
    "medium": (4, 5, 5, 6, 7, 8, 9, 10, 12, 14, 16),
    "large": (20, 25, 32, 40, 50, 64),
    "huge": (100, 128, 256, 500, 1024),
}
SCALES = tuple(Fraction(10) ** k for k in (-1, -1, 1, 1, -2, 2, -3, 3, -4, 4, -6, 6, -9, 9, -15, 15))


def rounded(number: float | Fraction, digits: int) -> Fraction:
    """To this many significant digits."""
    return Fraction(f"{float(number):.{digits - 1}e}")


def _unit(random: Random, count: int) -> list[Any]:
    """A vector of length 1, by reflecting an axis in a whole vector."""
    mirror, axis = [random.randint(-2, 3) or 1 for _ in range(count)], random.randrange(count)
    length = sum(entry**2 for entry in mirror)
    return [Fraction(2 * mirror[axis] * entry, length) - (k == axis) for k, entry in enumerate(mirror)]


def _spike(random: Random, count: int) -> list[Any]:
    place, rest = random.choice((0, count - 1, random.randrange(count))), random.choice((0, 0, 1, -1))
    height = random.choice((1, -1, 2, count, 100, rest * (1 - count), rest * (1 - count)))
    return [height if k == place else rest for k in range(count)]


def _decaying(random: Random, count: int) -> list[Any]:
    power, ratio = random.choice((0.5, 1, 2)), random.choice((1, 1, 0.9, 0.5))
    return [rounded(ratio ** min(k, 60) / (k + 1) ** power, 3) for k in range(count)][:: random.choice((1, -1))]


Pattern = Callable[[Random, int], list[Any]]
PATTERNS: tuple[tuple[Pattern, int], ...] = (
    (lambda _, count: [0] * count, 2),
    (lambda _, count: [1] * count, 5),
    (lambda random, count: [random.choice((-1, -1, 2, -2, 3))] * count, 2),
    (lambda random, count: [random.randint(-1, 1) for _ in range(count)], 3),
    (lambda random, count: [random.randint(-3, 3) for _ in range(count)], 4),
    (lambda random, count: [random.randint(0, 4) for _ in range(count)], 2),
    (lambda random, count: [Fraction(random.randint(-30, 30), 10) for _ in range(count)], 4),
    (lambda random, count: [Fraction(random.randint(1, 99), 100) for _ in range(count)], 2),
    (lambda random, count: [random.randint(-9, 9) * random.choice(SCALES[:8]) for _ in range(count)], 2),
    (lambda random, count: sorted((random.randint(-5, 5) for _ in range(count)), reverse=random.random() < 0.5), 2),
    (lambda random, count: list(range(1, count + 1))[:: random.choice((1, -1))], 2),
    (lambda _, count: [(-1) ** k for k in range(count)], 2),
    (lambda _, count: [(k + 1) * (count - k) for k in range(count)], 1),
    (lambda _, count: [2 * k + 1 - count for k in range(count)], 1),
    (lambda _, count: [Fraction(1, count)] * count, 2),
    (_decaying, 2),
    (_spike, 3),
    (_unit, 3),
)


def _pattern(random: Random) -> Pattern:
    return random.choices([each for each, _ in PATTERNS], [weight for _, weight in PATTERNS])[0]


def _inside(number: Any, low: tuple[Any, bool] | None, high: tuple[Any, bool] | None) -> Any:
    """The number if it is within the bounds, each with whether it is strict, and otherwise its image there."""
    above = low is None or number > low[0] or (number == low[0] and not low[1])
    below = high is None or number < high[0] or (number == high[0] and not high[1])
    if above and below:
        return number
    (end, strict), inward = (high or (0, False), -1) if above else (low or (0, False), 1)
    distance = abs(number) or int(strict)
    if low and high:
        distance = (high[0] - low[0]) * Fraction(distance) / (1 + distance)
    return end + inward * distance


class Draws:
    def __init__(self, question: Question) -> None:
        self.question, scope = question, question.scope
        parts = [part for each in (question.goal, *question.requirements) for part in walk(each)]
        constants = list(dict.fromkeys(abs(c) for part in parts if isinstance(part, Expr) and (c := constant_of(part))))
        self.has_spectrum = any(map(needs_spectrum, parts))
        self.constants = constants[:12] or [Fraction(1)]
        """The numbers in the claim, near which it is likely to change."""
        near = {math.floor(k) + 1 for c in self.constants for k in (c - 1, c, 2 * c, c * c, 1 / c) if k < 4096}
        self.sizes = {tier: [*sizes, *(k for k in sorted(near) if _tier(k) == tier)] for tier, sizes in SIZES.items()}
        self.integers = [unknown for unknown in question.unknowns if is_whole_scalar(unknown)]
        names = {*question.sizes, *(unknown.name for unknown in self.integers)}
        self.whole_tests = [judge(each, scope) for each in question.requirements if names >= set(free_names(each))]
        self.options = {unknown.name: self._compiled(unknown, unknown.values) for unknown in question.unknowns}
        self.bounds = {unknown.name: self._bounds(unknown) for unknown in question.unknowns}

    def _compiled(self, unknown: Declaration, expressions: Sequence[Expr]) -> list[Evaluator]:
        return [evaluator(each, self.question.scope.declare(*unknown.ranges)) for each in expressions]

    def _bounds(self, unknown: Declaration) -> list[tuple[bool, Evaluator, bool]]:
        """Whether each bound is a lower one, its value, and whether it is strict."""
        found = []
        for link in links(unknown.bounds) if unknown.bounds else ():
            (left, right), relation = link.operands, link.relations[0]
            if relation[0] in "<>" and member(unknown) in (left, right):
                first = left == member(unknown)
                (bound,) = self._compiled(unknown, [right if first else left])
                found.append((first == (relation[0] == ">"), bound, len(relation) == 1))
        return found

    def _ends(self, name: str, values: Values) -> list[tuple[Any, bool] | None]:
        """The lower and upper bound. One that varies over a family, or is irrational, is left to repair."""
        ends: list[tuple[Any, bool] | None] = [None, None]
        for lower, bound, strict in self.bounds[name]:
            with suppress(KeyError):
                if isinstance(value := bound(values), int | Fraction):
                    ends[not lower] = (value, strict)
        return ends

    def admits(self, wholes: Values) -> bool:
        sizes = all(wholes[size] >= 1 for size in self.question.sizes)
        return sizes and all(test(wholes) for test in self.whole_tests)

    def wholes(self, random: Random, tier: Tier) -> dict[str, int]:
        """Sizes and whole scalars, one or all of them from the tier. They may not be admitted."""
        names = [*self.question.sizes, *(unknown.name for unknown in self.integers)]
        grown = names if not names or random.random() < 0.25 else [random.choice(names)]
        shared = random.choice(self.sizes[tier])
        wholes = {name: shared if name in grown else random.choice(SIZES["small"]) for name in names}
        if self.whole_tests and random.random() < 0.5:
            wholes = {name: random.choice(self.sizes[tier]) for name in names}
        for name in names[len(self.question.sizes) :]:
            low, high = self._ends(name, wholes)
            if low and high:
                first, last = math.ceil(low[0]), math.floor(high[0])
                wholes[name] = random.choice((first, last, random.randint(first, max(first, last))))
            else:
                value = random.choice((wholes[name], wholes[name], wholes[name] - 1, -wholes[name]))
                wholes[name] = int(_inside(value, low, high))
        if len(names) > 1 and self.whole_tests and random.random() < 0.3:
            name, other = random.sample(names, 2)
            wholes[name] = random.choice((1, 1, 2)) * wholes[other] + random.randint(-1, 2)
        return wholes

    def _constant(self, random: Random, wholes: Values) -> Fraction:
        pool = [*self.constants, *(Fraction(k) for k in wholes.values() if k)]
        a, b = random.choice(pool), random.choice(pool)
        near = a + random.choice((1, -1)) / Fraction(10) ** random.randint(1, 6)
        return random.choice((1, 1, 1, -1)) * random.choice((a, a, a, a, 1 / a, a / b, a * b, a + b, (a + b) / 2, near))

    def _entries(self, random: Random, layout: Layout, name: str, numbers: Numbers) -> list[Any]:
        rows, kind = layout.rows(name), random.random()
        count = len(layout.cells[name])
        twins = [cells for cells in layout.cells.values() if len(cells) == count and cells.stop <= len(numbers)]
        if twins and kind < 0.2:
            factor = random.choice((1, 1, 1, -1, -1, 2, Fraction(1, 2)))
            entries = [factor * numbers[cell] for cell in random.choice(twins)]
        elif self.has_spectrum and 0.45 < kind <= 0.76 and len(layout.places[layout.cells[name][0]][0].shape) == 2:
            # The eigenvalues of a diagonal matrix follow the pattern. A Gram matrix has its scales at negative places.
            order = max(map(len, rows))
            diagonal = [1] * order if random.random() < 0.3 else _pattern(random)(random, order)
            places = (layout.places[cell][1][-2:] for cell in layout.cells[name])
            return [diagonal[j] if i == j else int(i < 0) for i, j in places]
        elif 0.76 < kind <= 0.88 and len(rows) > 1:
            on, off = (random.choice((0, 1, self._constant(random, {}), -self._constant(random, {}))) for _ in range(2))
            return [on if len(set(layout.places[cell][1][-2:])) == 1 else off for cell in layout.cells[name]]
        elif kind > 0.88:
            constants = [self._constant(random, layout.wholes) for _ in range(random.choice((1, 2, 3)))]
            return [random.choice(constants) for _ in range(count)]
        else:
            pattern = _pattern(random)
            first = pattern(random, max(map(len, rows)))
            equal = random.random() < 0.25
            entries = [x for row in rows for x in (first[: len(row)] if equal else pattern(random, len(row)))]
        if random.random() < 0.1:
            entries[random.randrange(count)] += random.choice((1, -1, Fraction(1, 10), Fraction(-1, 1000)))
        scale = random.choice(SCALES) if random.random() < 0.15 else 1
        return [scale * entry for entry in entries]

    def _option(self, unknown: Declaration, values: Values, path: Path, entry: Any) -> int | Fraction:
        """A member of a finite set. Equal entries of a pattern pick the same one."""
        indices = {range_.index: k + 1 for range_, k in zip(unknown.ranges, path, strict=False)}
        options = self.options[unknown.name]
        option = options[hash(entry) % 1009 % len(options)]({**values, **indices})
        if not isinstance(option, int | Fraction):
            raise UnknownError("data cannot hold an irrational number")
        return option

    def numbers(self, layout: Layout, seed: int) -> Numbers:
        """Values that meet most declarations. One seed gives the same patterns at any sizes."""
        numbers: Numbers = []
        values, common = dict[str, Any](layout.wholes), Random(seed)
        scale = common.choice(SCALES) if common.random() < 0.15 else 1
        plainness = common.choice((0, 0, 0, 0.7))
        for name, cells in layout.cells.items():
            random = Random(common.getrandbits(32))
            if cells:
                unknown = layout.places[cells[0]][0]
                plain = [random.choice((0, 0, 1, 1, -1))] * len(cells)
                entries = plain if random.random() < plainness else self._entries(random, layout, name, numbers)
                if unknown.values:
                    paths = (layout.places[cell][1] for cell in cells)
                    entries = [self._option(unknown, values, *each) for each in zip(paths, entries, strict=True)]
                else:
                    low, high = self._ends(name, values)
                    entries = [_inside(scale * entry, low, high) for entry in entries]
                numbers += [math.ceil(entry) for entry in entries] if unknown.whole else entries
                for row in layout.rows(name) if isinstance(unknown, Distribution) else ():
                    total = sum(numbers[cell] for cell in row)
                    for cell in row:
                        numbers[cell] = Fraction(numbers[cell], total) if total else Fraction(1, len(row))
            for gram in layout.grams(name):
                rank = random.randint(0, len(gram.factor)) or len(gram.factor)
                for cell in itertools.chain.from_iterable(row[rank:] for row in gram.factor):
                    numbers[cell] = 0
                numbers[gram.scale] = 1
            values[name] = layout.value(name, numbers)
        return numbers


def _tier(size: int) -> Tier:
    return "small" if size <= 4 else "medium" if size <= 16 else "large" if size <= 64 else "huge"
