"""The unknowns at fixed sizes, as one flat list of numbers."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from proofs.language.build import constant_of, statement_of
from proofs.language.families_of_sizes import size_members
from proofs.language.syntax import Declaration
from proofs.prover.counterexample.question import Question
from proofs.prover.counterexample.residuals import cost
from proofs.reading.arithmetic import UnknownError
from proofs.reading.evaluation import Values, entries, entrywise, evaluator
from proofs.reading.recursive_values import completion

MAX_CELLS = 5_000

Numbers = list[Any]
"""A value for each cell: whole numbers and fractions, or floats while a descent is under way."""
Path = tuple[int, ...]


@dataclass(frozen=True)
class Gram:
    """A semidefinite matrix as `abs(scale) * factor * factor'`, and a definite one with a diagonal added to that."""

    factor: list[list[int]]
    scale: int
    diagonal: int | None

    def matrix(self, numbers: Numbers) -> list[list[Any]]:
        rows, scale = [[numbers[cell] for cell in row] for row in self.factor], abs(numbers[self.scale])
        matrix = [[scale * sum(map(operator.mul, a, b)) for b in rows] for a in rows]
        if self.diagonal is not None:
            for k, row in enumerate(matrix):
                row[k] += abs(numbers[self.diagonal]) or 1
        return matrix


def _filled(template: Any, numbers: Numbers) -> Any:
    if isinstance(template, int):
        return numbers[template]
    if isinstance(template, Gram):
        return template.matrix(numbers)
    return [numbers[part] if isinstance(part, int) else _filled(part, numbers) for part in template]


@dataclass(frozen=True)
class Layout:
    wholes: dict[str, int]
    """The sizes and the whole scalars, which no move changes."""
    unequal: dict[str, Any] = field(default_factory=dict)
    """The families of sizes, which no move changes either."""
    templates: dict[str, Any] = field(default_factory=dict)
    """Each other unknown as nested lists of the numbers of its cells."""
    cells: dict[str, range] = field(default_factory=dict)
    places: list[tuple[Declaration, Path]] = field(default_factory=list)
    completed: Callable[[Values], dict[str, Any]] = dict
    """Adds what is defined by recursion."""
    recursion: int = 0
    """The operations that it takes."""

    def values(self, numbers: Numbers) -> dict[str, Any]:
        drawn = {name: _filled(template, numbers) for name, template in self.templates.items()}
        return self.completed({**self.wholes, **self.unequal, **drawn})

    @cached_property
    def operations(self) -> int:
        """What it takes to put the values together."""
        grams = sum(len(gram.factor) ** 3 for name in self.cells for gram in self.grams(name))
        return len(self.places) // 2 + grams + self.recursion

    def value(self, name: str, numbers: Numbers) -> Any:
        return _filled(self.templates[name], numbers)

    def is_real(self, cell: int) -> bool:
        unknown = self.places[cell][0]
        return not (unknown.whole or unknown.values)

    def rows(self, name: str) -> list[list[int]]:
        """The cells of an unknown, in groups that differ only in their last index."""
        groups: dict[Path, list[int]] = {}
        for cell in self.cells[name]:
            groups.setdefault(self.places[cell][1][:-1], []).append(cell)
        return list(groups.values())

    def grams(self, name: str) -> list[Gram]:
        return [part for part in entries(self.templates[name]) if isinstance(part, Gram)]


def is_whole_scalar(unknown: Declaration) -> bool:
    return unknown.whole and not unknown.ranges and not unknown.shape


def _size(family: Declaration, offset: int, place: int) -> int:
    """The least size and the two above it, in turn."""
    ends = (constant_of(each) for each in (family.bounds.operands if family.bounds else ()))
    return max(1, int(min(filter(None, ends), default=1))) + (offset + place) % 3


class Layouts:
    """Lays out a question's unknowns at any sizes."""

    def __init__(self, question: Question) -> None:
        sought = (unknown for unknown in question.unknowns if unknown.name not in question.computed)
        self.unknowns = [unknown for unknown in sought if not is_whole_scalar(unknown)]
        self.completed = completion(question.equations, question.scope)
        self.recursion = cost([statement_of(each) for each in question.equations], question.scope)
        self.families_of_sizes = {name for unknown in self.unknowns for name, _ in size_members(unknown)}
        self.extents = {
            unknown.name: {
                expr: evaluator(expr, question.scope.declare(*unknown.ranges))
                for expr in (*unknown.shape, *(end for each in unknown.ranges for end in (each.low, each.high)))
            }
            for unknown in self.unknowns
        }
        self.known: dict[tuple[int, ...], Layout | None] = {}

    def at(self, wholes: dict[str, int]) -> Layout:
        if (key := tuple(wholes.values())) not in self.known:
            self.known[key], layout = None, Layout(wholes, completed=self.completed, recursion=self.recursion(wholes))
            for unknown in self.unknowns:
                first, values = len(layout.places), {**wholes, **layout.unequal}
                if unknown.name in self.families_of_sizes:
                    places = self._template(Layout(wholes), unknown, values, ())
                    layout.unequal[unknown.name] = entrywise(partial(_size, unknown, sum(key)), places)
                else:
                    layout.templates[unknown.name] = self._template(layout, unknown, values, ())
                    layout.cells[unknown.name] = range(first, len(layout.places))
            self.known[key] = layout
        if (found := self.known[key]) is None:
            raise UnknownError("these sizes were refused before")
        return found

    def _template(self, layout: Layout, unknown: Declaration, values: Values, path: Path) -> Any:
        def cell(*position: int) -> int:
            if len(layout.places) >= MAX_CELLS:
                raise UnknownError("the unknowns have too many entries")
            layout.places.append((unknown, (*path, *position)))
            return len(layout.places) - 1

        extents = self.extents[unknown.name]
        try:
            if len(path) < len(unknown.ranges):
                range_ = unknown.ranges[len(path)]
                indices = range(int(extents[range_.low](values)), int(extents[range_.high](values)) + 1)
                members = enumerate({**values, range_.index: index} for index in indices[: MAX_CELLS + 1])
                return [self._template(layout, unknown, local, (*path, k)) for k, local in members]
            shape: Sequence[range] = [range(int(extents[size](values))) for size in unknown.shape]
        except KeyError:
            raise UnknownError("a size depends on a real number") from None
        if not all(shape):
            raise UnknownError("a vector has no entries")
        if len(shape) < 2:
            return [cell(k) for k in shape[0]] if shape else cell()
        if unknown.matrix == "symmetric":
            lower = [[cell(i, j) for j in range(i + 1)] for i in shape[0]]
            return [[lower[max(i, j)][min(i, j)] for j in shape[1]] for i in shape[0]]
        rows = [[cell(i, j) for j in shape[1]] for i in shape[0]]
        if unknown.matrix is None:
            return rows
        return Gram(rows, cell(-1, 0), cell(-2, 0) if unknown.matrix == "positive definite" else None)
