"""Moving values: repair makes them meet statements, and descent takes them towards a failure of the goal."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

from proofs.language.build import constant_of
from proofs.language.syntax import Connective, Statement
from proofs.language.trees import free_names
from proofs.prover.counterexample.draws import rounded
from proofs.prover.counterexample.layout import Layout, Numbers
from proofs.prover.counterexample.question import Question
from proofs.prover.counterexample.residuals import Key, Residual, Residuals, cost, gauge, shortfall
from proofs.reading.arithmetic import UnknownError, sqrt
from proofs.reading.evaluation import Values

MAX_PROBES = 80
MAX_BITS = 400
EXACT_SLOWDOWN = 3
NO_VALUE = (ArithmeticError, ValueError)
"""An expression is undefined, balls are too wide, or a float has become infinite or not a number."""

Move = dict[int, Any]
"""A direction: how much each cell changes for a step of 1."""


class SpentError(Exception):
    """An attempt has used the operations that it was allowed."""


@dataclass
class Meter:
    """Counts operations and not time, so that a search gives the same answer on any machine."""

    used: int = 0
    limit: int = 0

    def spend(self, operations: int) -> None:
        if self.used + operations > self.limit:
            raise SpentError
        self.used += operations


class Target:
    """Statements that values should meet."""

    def __init__(self, statements: Sequence[Statement], question: Question) -> None:
        scope, behind = question.scope, tuple(name for each in question.equations for name in free_names(each))
        used = map(free_names, statements)
        self.names = [names if set(names).isdisjoint(question.computed) else (*names, *behind) for names in used]
        self.gauge = gauge(Connective("and", tuple(statements)), scope)
        self.cost: Callable[[Values], int] = cost(statements, scope)


def moved(numbers: Numbers, move: Move, step: Any) -> Numbers:
    result = list(numbers)
    for cell, change in move.items():
        result[cell] += step * change
    return result


def _roots(a: Any, b: Any, c: Any) -> list[Any]:
    """The roots of `a*t^2 + b*t + c`, nearest first; the vertex where there are none. Irrational ones are rounded."""
    if not a:
        return [-c / b] if b else []
    if (discriminant := b * b - 4 * a * c) <= 0:
        return [-b / (2 * a)]
    root = sqrt(discriminant)
    near = root if isinstance(root, Fraction | float) else rounded(float(root), 8)
    return sorted(((-b + near) / (2 * a), (-b - near) / (2 * a)), key=abs)


@dataclass(frozen=True)
class Mover:
    """Moves the numbers of one layout, in exact arithmetic or in floating point."""

    layout: Layout
    meter: Meter
    random: Random
    exact: bool = True
    anchor: Numbers | None = None
    """Values that are known to meet the facts. A line through them meets a quadric again at a rational point."""
    tight: frozenset[int] = frozenset()
    """The statements whose inequalities are to hold with equality."""

    def values(self, target: Target, numbers: Numbers) -> Values:
        """The values, once the evaluation of the target on them is paid for."""
        slowdown = EXACT_SLOWDOWN if self.exact else 1
        self.meter.spend(10 + slowdown * self.layout.operations)
        values = self.layout.values(numbers)
        self.meter.spend(slowdown * (target.cost(values) + 4 * len(target.names)))
        return values

    def measure(self, target: Target, numbers: Numbers) -> Residuals | None:
        if not target.names:
            return {}
        try:
            residuals = target.gauge(self.values(target, numbers))
        except NO_VALUE:
            return None
        for key, residual in residuals.items() if self.tight else ():
            if key[0] in self.tight and residual.relation == ">=":
                residuals[key] = residual._replace(relation="=")
        return residuals

    def number(self, value: Any) -> Any:
        if not self.exact:
            return float(value)
        if isinstance(value, float) and not math.isfinite(value):
            raise UnknownError("a number is too large")
        return rounded(value, 8) if isinstance(value, float) else Fraction(value)

    def moves(self, names: Sequence[str], numbers: Numbers) -> Iterator[Move]:
        """Directions in one unknown after another: its single cells, and the scaling and shifting of many at once."""
        layout, random = self.layout, self.random
        real = [name for name in names if layout.cells.get(name) and layout.is_real(layout.cells[name][0])]
        if self.anchor and random.random() < 0.5:
            yield {cell: self.anchor[cell] - numbers[cell] for name in real for cell in layout.cells[name]}
        for name in random.sample(real, len(real)):
            cells = layout.cells[name]
            if self.anchor and random.random() < 0.5:
                yield {cell: self.anchor[cell] - numbers[cell] for cell in cells}
            if random.random() < 1 - 1 / len(cells):
                rows = layout.rows(name) if random.random() < 0.5 else [list(cells)]
                shift = random.random() < 0.2
                for row in random.sample(rows, len(rows)):
                    yield {cell: 1 if shift else numbers[cell] for cell in row}
            for cell in random.sample(cells, min(len(cells), MAX_PROBES)):
                yield {cell: 1 if self.exact else abs(numbers[cell]) or 1}

    def _aim(self, residual: Residual) -> Any:
        """The change that would meet a residual: on the boundary, just inside it, or well inside."""
        value = self.number(residual.value)
        if residual.met:
            return 0
        if residual.relation == "=" or (residual.relation == ">=" and self.random.random() < 0.5):
            return -value
        return (abs(value) or 1) / self.number(self.random.choice((1, 2, 10, 1000))) - value

    def _newton(
        self, target: Target, numbers: Numbers, now: Residuals, held: list[Key], names: Sequence[str]
    ) -> Numbers:
        """Meet the held residuals as if they were affine, with as few directions as elimination needs."""
        wanted, step = [self._aim(now[key]) for key in held], 1 if self.exact else 1e-7
        basis: list[tuple[int, list[Any], Move]] = []
        result = numbers
        for _, move in zip(range(MAX_PROBES), self.moves(names, numbers), strict=False):
            probe = self.measure(target, moved(numbers, move, step))
            if probe is None or not all(key in probe for key in held):
                continue
            self.meter.spend(len(held) * (1 + len(basis)))
            column = [self.number(probe[key].value - now[key].value) / step for key in held]
            noise = 0 if self.exact else 1e-6 * max(map(abs, column))
            for pivot, other, direction in basis:
                if factor := column[pivot] / other[pivot]:
                    column = [a - factor * b for a, b in zip(column, other, strict=True)]
                    move = {c: move.get(c, 0) - factor * direction.get(c, 0) for c in (*move, *direction)}
            pivot = max(range(len(held)), key=lambda k: abs(column[k]))
            if abs(column[pivot]) > noise:
                basis.append((pivot, column, move))
                factor = wanted[pivot] / column[pivot]
                result = moved(result, move, factor)
                wanted = [
                    a - factor * b if k != pivot else 0 for k, (a, b) in enumerate(zip(wanted, column, strict=True))
                ]
                if not any(wanted):
                    break
        return result

    def _along_a_line(self, target: Target, numbers: Numbers, key: Key, residual: Residual) -> Iterator[Numbers]:
        """Points that meet one residual if it is quadratic along some direction, and then some plain guesses."""
        for _, move in zip(range(6), self.moves(target.names[key[0]], numbers), strict=False):
            ahead, behind = (self.measure(target, moved(numbers, move, step)) or {} for step in (1, -1))
            if key in ahead and key in behind:
                rise, fall = (self.number(side[key].value - residual.value) for side in (ahead, behind))
                if not (rise or fall):
                    continue
                for step in _roots((rise + fall) / 2, (rise - fall) / 2, -self._aim(residual)):
                    yield moved(numbers, move, step)
            if residual.relation != "=":
                yield moved(numbers, move, self.number(self.random.choice((-1, -2, 10, -10, Fraction(-9, 10)))))
            return

    def _exchanged(self, numbers: Numbers) -> Numbers:
        """With one whole entry a step away, or one entry from a finite set replaced by another."""
        result, cells = list(numbers), [cell for cell in range(len(numbers)) if not self.layout.is_real(cell)]
        if cells:
            cell = self.random.choice(cells)
            unknown = self.layout.places[cell][0]
            listed = [value for each in unknown.values if (value := constant_of(each)) is not None]
            options = listed if unknown.values else [numbers[cell] + 1, numbers[cell] - 1]
            result[cell] = self.random.choice([each for each in options if each != numbers[cell]] or [numbers[cell]])
        return result

    def repair(self, target: Target, numbers: Numbers, rounds: int = 8) -> Numbers | None:
        """Nearby values that meet the target, if these many rounds find some."""
        now, held = self.measure(target, numbers), dict[Key, None]()
        for turn in range(rounds + 1):
            if now is None:
                return None
            broken = [key for key, residual in now.items() if not residual.met]
            if not broken:
                return numbers
            if turn == rounds:
                break
            held |= dict.fromkeys([*broken, *(key for key, residual in now.items() if residual.relation == "=")])
            focus, kind = self.random.choice(broken), self.random.random()
            if kind < (0.45 if turn else 0.7) or not self.exact:
                keys = [key for key in held if key in now]
                names = dict.fromkeys(name for key in broken for name in target.names[key[0]])
                trials = [self._newton(target, numbers, now, keys, list(names))]
            else:
                trials = [*self._along_a_line(target, numbers, focus, now[focus]), self._exchanged(numbers)]
            for trial in trials:
                after = self.measure(target, trial) if trial != numbers and self._modest(trial) else None
                if after is not None and (shortfall(after) <= shortfall(now) or focus not in after or after[focus].met):
                    numbers, now = trial, after
                    break
        return None

    def _modest(self, numbers: Numbers) -> bool:
        if not self.exact:
            return all(abs(x) < 1e100 for x in numbers)
        return all(x.numerator.bit_length() + x.denominator.bit_length() <= MAX_BITS for x in numbers)

    def _sweep(self, numbers: Numbers) -> Iterator[Move]:
        """Each real cell once, with a few scalings, shifts and transfers between two cells."""
        random, layout = self.random, self.layout
        groups = [cells for cells in layout.cells.values() if cells and layout.is_real(cells[0])]
        for cells in groups:
            typical = max(abs(numbers[cell]) for cell in cells) or 1.0
            yield from (
                {cell: abs(numbers[cell]) if random.random() < 0.3 and numbers[cell] else typical} for cell in cells
            )
            if len(cells) > 1:
                yield random.choice(({cell: numbers[cell] for cell in cells}, dict.fromkeys(cells, typical)))
                yield dict(zip(random.sample(cells, 2), (typical, -typical), strict=True))
        if len(groups) > 1:
            yield {cell: numbers[cell] for cells in groups for cell in cells}

    def descend(self, facts: Target, failure: Target, numbers: Numbers, relative: bool) -> Iterator[Numbers]:
        """Values that keep to the facts and come ever nearer to the failure, by a parabola along each direction."""

        def height(point: Numbers) -> tuple[float, Numbers]:
            feasible = self.repair(facts, point, rounds=6) if self._modest(point) else None
            residuals = None if feasible is None else self.measure(failure, feasible)
            if residuals is None or feasible is None:
                return math.inf, point
            return (math.inf if math.isnan(level := shortfall(residuals, relative)) else level), feasible

        def along(move: Move, start: tuple[float, Numbers], width: float) -> tuple[float, Numbers]:
            level, point = start
            ahead, behind = height(moved(point, move, width)), height(moved(point, move, -width))
            trials, curvature = [start, ahead, behind], ahead[0] + behind[0] - 2 * level
            if 0 < curvature < math.inf:
                trials.append(height(moved(point, move, width * (behind[0] - ahead[0]) / (2 * curvature))))
            elif min(ahead[0], behind[0]) < level:
                trials.append(height(moved(point, move, width * (4 if ahead[0] < behind[0] else -4))))
            return min(trials, key=lambda trial: trial[0])

        best, width, idle = height(numbers), 0.5, 0
        earlier = [best[1]] * 2
        while 0 < best[0] < math.inf and idle < 3:
            before = best[0]
            best = min(best, height(self._exchanged(best[1])), key=lambda trial: trial[0])
            for move in self._sweep(best[1]):
                if (best := along(move, best, width))[0] == 0:
                    break
            for past in earlier if best[0] else ():
                # Single cells crawl along a narrow valley; the way that recent sweeps have come follows it.
                best = along(
                    {c: a - b for c, (a, b) in enumerate(zip(best[1], past, strict=True)) if self.layout.is_real(c)},
                    best,
                    1,
                )
            earlier = [best[1], earlier[0]]
            idle = idle + 1 if best[0] > 0.99 * before else 0
            width = width / 5 if idle else max(0.7 * width, self.random.choice((0.3, 0.03, 0.001)))
            yield best[1]
