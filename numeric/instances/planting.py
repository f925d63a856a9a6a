"""Move random data until they meet their assumptions and, if asked, until some problems have feasible points.

Data and points move together, by the shortest Gauss-Newton steps that mend whatever fails. Nothing here depends on the
form of a constraint, since all derivatives are differences, taken in one evaluation along an extra axis.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric.arrays.scalars import ONE, Array, Scalar, Values, new_axis, ordered
from numeric.arrays.translate import Scope, scope_of
from numeric.conic.links import implied_constraints, links_of
from numeric.instances.requirements import is_continuous, requirements
from proofs.language.build import declared_bounds
from proofs.language.syntax import Declaration, Problem, Setting

STEPS = 20
DIFFERENCE = 1e-7
MAX_COORDINATES = 1500

POINT_MOBILITY = 3.0
"""How much more readily a point moves than the data."""

MATRIX_MOBILITY = 0.1
"""The same for a matrix that starts near the identity. In `A'P + P*A << 0`, it is `A` that has to become stable."""

_COPIES = "#copies"


@dataclass(frozen=True)
class _Row:
    """`function <= 0` or `function = 0`, on the data and on the point of one problem."""

    function: Scalar
    equality: bool
    problem: int


class Planter:
    """With `keep_data`, only the points move."""

    def __init__(self, setting: Setting, problems: Sequence[Problem] = (), *, keep_data: bool = False) -> None:
        self.batch = new_axis(ONE, Scalar("size", lambda values: values.arrays[_COPIES], detail=_COPIES))
        self.givens = {given.name: given for given in setting.givens if is_continuous(given) and not keep_data}
        own = self._batched(scope_of(setting))
        self.scopes = [own, *(self._batched(scope_of(setting, problem.variables)) for problem in problems)]
        links = links_of(() if keep_data else requirements(setting), own)
        self.rows = [_Row(link.function, link.relation == "=", 0) for link in links if link.relation != "!="]
        for number, (problem, scope) in enumerate(zip(problems, self.scopes[1:], strict=True), 1):
            domain = (*declared_bounds(problem.variables), *implied_constraints(problem, edges=True))
            links = links_of(dict.fromkeys((*problem.constraints, *domain)), scope)
            self.rows += [_Row(link.function, link.relation == "=", number) for link in links]

    def _batched(self, scope: Scope) -> Scope:
        layouts = {
            name: replace(layout, batch=(self.batch,)) if layout.variable or name in self.givens else layout
            for name, layout in scope.layouts.items()
        }
        return replace(scope, layouts=layouts)

    def plant(self, data: Values, seeds: Mapping[str, Array], random: np.random.Generator) -> Values | None:
        """The moved data with the last problem's point, or None. `from_seed` makes the givens from `seeds`."""
        starts = {(0, name): seed for name, seed in seeds.items()}
        scales = {key: np.abs(seed).mean() if seed.any() else 1.0 for key, seed in starts.items()}
        for number, scope in enumerate(self.scopes):
            for name, layout in scope.layouts.items():
                if layout.variable:
                    starts[number, name], scales[number, name] = _start(
                        layout.declaration, data.shape(layout.axes), random
                    )
        moves = np.zeros(sum(start.size for start in starts.values()))
        if not 0 < len(moves) <= MAX_COORDINATES or not self.rows:
            return None
        probes = np.vstack([np.zeros(len(moves)), DIFFERENCE * np.eye(len(moves))])
        room = random.uniform(0.05, 0.5)
        for _ in range(STEPS):
            copies = self._copies(data, starts, scales, moves + probes)
            table, equality = self._evaluate(copies, len(probes))
            slopes = (table[1:] - table[0]).T / DIFFERENCE
            if not np.isfinite(slopes).all():
                return None
            lengths = np.linalg.norm(slopes, axis=1)
            distances = table[0] / np.where(lengths > 0, lengths, 1)
            if np.where(
                equality, np.abs(distances) < 1e-14, (distances < -1e-3 * room) | (table[0] + lengths == 0)
            ).all():
                return data.including(
                    {name: copies[-1].arrays[name][0] for number, name in starts if number in (0, len(copies) - 1)}
                )
            wanted = distances + np.where(equality, 0, room)
            pressed = (lengths > 0) & (equality | (wanted > 0))
            moves -= np.linalg.lstsq(slopes[pressed] / lengths[pressed, None], wanted[pressed], rcond=1e-6)[0]
            room *= 0.7
        return None

    def _copies(
        self,
        data: Values,
        starts: Mapping[tuple[int, str], Array],
        scales: Mapping[tuple[int, str], float],
        moves: Array,
    ) -> list[Values]:
        """For each scope, its arrays after each of the moves."""
        arrays: list[dict[str, Array]] = [{} for _ in self.scopes]
        for (number, name), start in starts.items():
            own, moves = moves[:, : start.size], moves[:, start.size :]
            moved = start + scales[number, name] * own.reshape(len(own), *start.shape)
            declaration = self.scopes[number].layouts[name].declaration
            if number and declaration.matrix:
                moved = (moved + moved.swapaxes(-1, -2)) / 2
            arrays[number][name] = moved if number else from_seed(declaration, moved)
        extents = {**data.extents, self.batch.key: (1, len(moves))}
        return [Values({**data.arrays, **arrays[0], **own}, extents=extents) for own in arrays]

    def _evaluate(self, copies: Sequence[Values], count: int) -> tuple[Array, Array]:
        """A table with a column for each scalar comparison, and which of them are equalities."""
        blocks = []
        for row in self.rows:
            axes = (self.batch, *(axis for axis in ordered(row.function.axes) if axis is not self.batch))
            blocks.append(copies[row.problem].over(row.function, axes).reshape(count, -1))
        return np.hstack(blocks), np.repeat([row.equality for row in self.rows], [block.shape[1] for block in blocks])


def _start(variable: Declaration, shape: tuple[int, ...], random: np.random.Generator) -> tuple[Array, float]:
    """A point, and how readily it moves. A symmetric matrix is mostly in a cone, which it would otherwise not reach."""
    noise = random.normal(size=shape)
    if variable.matrix and random.random() < 0.8:
        return np.eye(shape[-1]) + noise / (2 * shape[-1]), MATRIX_MOBILITY
    return noise, POINT_MOBILITY


def from_seed(given: Declaration, seed: Array) -> Any:
    """The value of a given. Whatever its seed is, a matrix has the property that it was declared with."""
    if given.matrix is None:
        return seed
    if given.matrix == "symmetric":
        return (seed + seed.swapaxes(-1, -2)) / 2
    gram = np.einsum("...ik,...jk->...ij", seed, seed)
    if given.matrix == "positive semidefinite":
        return gram
    return gram + 0.02 * np.einsum("...ii->...", gram)[..., None, None] / gram.shape[-1] * np.eye(gram.shape[-1])
