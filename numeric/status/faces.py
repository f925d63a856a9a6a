"""Facial reduction, which removes the two ways in which a cone program can defeat a solver.

If every feasible point lies on a face of a cone, as with `(t - 1)^2 <= 0`, the cone is replaced by that face. If points
can run off along a cone at no cost, as with `minimize 1/x`, it is replaced by the limit that they approach. Each step
rests on a direction that is checked exactly, and keeps the optimal value.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from numeric.conic.attempts import attempts
from numeric.status.points import FeasiblePoint, feasible_point, flattened
from numeric.status.programs import (
    CONSTANT,
    Affine,
    ExactProgram,
    Membership,
    combination,
    equation,
    inequality,
    semidefinite,
    value_at,
)
from proofs.reading.arithmetic import Ball, reciprocal
from proofs.reading.linear import completed_squares, kernel_of

DEPTH = 3


@dataclass(frozen=True)
class Edge:
    """Constraints that stand for a cone. Unless the `witnesses` are 0, they can bind where it cannot.

    For `1/x <= t` in the limit of large x, the constraint is `t >= 0` and the witness is the numerator 1.
    """

    constraints: tuple[Membership, ...]
    witnesses: tuple[Affine, ...]


Replacement = tuple[Sequence[Membership], Edge | None]


@dataclass(frozen=True)
class Reduced:
    program: ExactProgram
    edges: tuple[Edge, ...] = ()
    origins: Mapping[Membership, Membership] = field(default_factory=dict)
    """The cone behind each constraint that is no tangent plane of it: an edge, or an equation at its apex."""

    def without(self, edges: Sequence[Edge]) -> ExactProgram:
        dropped = {each for edge in edges for each in edge.constraints}
        return self.program.subject_to(each for each in self.program.memberships if each not in dropped)

    def keeps(self, edge: Edge) -> bool:
        """False for an edge that is a cone itself, and that a later step has reduced."""
        return all(each in self.program.memberships for each in edge.constraints)

    def in_place_of(self, edge: Edge) -> list[Edge]:
        return [each for each in self.edges if any(self.origins[own] in edge.constraints for own in each.constraints)]

    def for_multipliers(self, edges: Sequence[Edge]) -> ExactProgram:
        """Without these edges, and with the cone again for any other, since their multipliers may lie outside it."""
        program = self.without(edges)
        return program.subject_to(dict.fromkeys(self.origins.get(each, each) for each in program.memberships))

    def _replacing(self, replacement: Callable[[int, Membership], Replacement | None]) -> Reduced | None:
        memberships: list[Membership] = []
        edges, origins, changed = list(self.edges), dict(self.origins), False
        for first, each in self.program.numbered():
            found = None if each.is_linear else replacement(first, each)
            plain, edge = found or ((each,), None)
            memberships += (*plain, *(edge.constraints if edge else ()))
            edges += [edge] if edge else []
            origins |= {own: each for own in plain if found and own.kind == "zero"}
            origins |= dict.fromkeys(edge.constraints if edge else (), each)
            changed |= found is not None
        return Reduced(self.program.subject_to(memberships), tuple(edges), origins) if changed else None

    def on_faces(self, *, deeply: bool = True) -> Reduced | None:
        """The same feasible points in smaller cones, if some weighted sum of the rows is at most 0 on all of them."""
        z = free_direction(self.program.weightings, deeply)
        if z is None:
            return None
        return self._replacing(lambda first, each: _face(each, z.x[first : first + len(each.rows)]))

    def in_the_limit(self, start: FeasiblePoint) -> Reduced | None:
        """The closure of the points from which a direction that costs nothing leads into the cones."""
        direction = free_direction(self.program.recession, True)
        if direction is None:
            return None
        steps = [value_at(row, direction.x) for row in self.program.recession.rows]
        return self._replacing(lambda first, each: _limit(each, steps[first : first + len(each.rows)], start))


def free_direction(cone: ExactProgram, deeply: bool) -> FeasiblePoint | None:
    """A point of a cone that has no positive cost, and is not at the apex of every curved part.

    A singular matrix cannot be found by rounding. Sought `deeply`, its kernel comes from reducing this cone in turn.
    """
    curved = [each for each in cone.memberships if not each.is_linear]
    size = combination(*((1, each.size()) for each in curved))
    if not size:
        return None
    free = Reduced(cone.subject_to((*cone.memberships, inequality(combination((-1, cone.cost))))))
    scale = equation(size | {CONSTANT: -len(curved)})
    deeply = deeply and any(each.kind == "semidefinite" for each in curved)
    for _ in range(DEPTH):
        directions = flattened(free.program.subject_to((*free.program.memberships, scale)))
        if found := feasible_point(directions, 2):
            return found
        if not deeply or next(attempts(directions.rounded)).status == "infeasible":
            break
        if (smaller := Reduced(flattened(free.program)).on_faces(deeply=False)) is None:
            break
        free = smaller
    return None


def _face(cone: Membership, z: Sequence[Any]) -> Replacement | None:
    """The part of a cone that is orthogonal to z, which lies in its dual."""
    dual = cone.dual(0)
    if dual is None or not any(z) or any(isinstance(entry, Ball) for entry in z):
        return None
    if dual.holds_strictly([value_at(row, z) for row in dual.rows]):
        return tuple(map(equation, cone.rows)), None
    if cone.kind == "semidefinite":
        squares, pivots = _range_of(cone, [value_at(row, z) for row in dual.rows])
        others = [i for i in range(len(cone.places)) if i not in pivots]
        vanishing, cross, rest = _blocks(cone, [row for _, row in squares], others)
        witnesses = (rest[0][0],) if len(rest) == 1 else ()
        return (semidefinite(rest), semidefinite(vanishing)), Edge(tuple(map(equation, cross)), witnesses)
    if cone.kind == "exponential":
        if z[0]:
            return None
        x, y, top = cone.rows
        below = inequality(combination((-1, x)))
        return (inequality(y), inequality(top)), Edge((equation(y), below) if z[2] else (below,), (top,))
    if any(z[2:]):
        if cone.kind == "power":
            return None
        cone, z = _sheared(cone, [-entry * reciprocal(2 * z[0]) for entry in z[2:]]), (1, 0)
    heads, body = tuple(map(inequality, cone.rows[:2])), tuple(map(equation, cone.rows[2:]))
    return heads, Edge(body, (cone.rows[1 if z[0] else 0],))


def _limit(cone: Membership, step: Sequence[Any], start: FeasiblePoint) -> Replacement | None:
    """What a cone asks of a point that then moves without end by `step`, which lies in the cone.

    The rows that remain have to be positive at some feasible point, or their limits could not be approached.
    """
    if not any(step) or any(isinstance(entry, Ball) for entry in step):
        return None
    if cone.holds_strictly(step):
        return (), None
    if cone.kind == "semidefinite":
        squares, pivots = _range_of(cone, step)
        kernel, cross, _ = _blocks(cone, kernel_of(squares, len(cone.places)), pivots)
        rest = semidefinite(kernel)
        if not rest.holds_strictly([value_at(row, start.x) for row in rest.rows]):
            return None
        return (), Edge((rest,), tuple(cross))
    if cone.kind == "exponential":
        _, y, top = cone.rows
        if step[1]:
            return None
        found: Replacement = ((inequality(y),), None if step[2] else Edge((inequality(top),), (y,)))
        kept = y
    else:
        if any(step[2:]):
            if cone.kind == "power":
                return None
            cone, step = _sheared(cone, [entry * reciprocal(step[1]) for entry in step[2:]]), (0, 1)
        kept = cone.rows[1 if step[0] else 0]
        found = (), Edge((inequality(kept),), cone.rows[2:])
    return found if inequality(kept).holds_strictly([value_at(kept, start.x)]) else None


def _blocks(
    cone: Membership, vectors: Sequence[Sequence[Any]], coordinates: Sequence[int]
) -> tuple[list[list[Affine]], list[Affine], list[list[Affine]]]:
    """A cone's matrix in a basis of some vectors and some coordinates: the vectors' block, the cross, and the rest."""
    images = [cone.times(v) for v in vectors]
    return (
        [[combination(*((c, row) for c, row in zip(v, image, strict=True) if c)) for v in vectors] for image in images],
        [image[i] for image in images for i in coordinates],
        [[cone.rows[cone.places[i][j]] for j in coordinates] for i in coordinates],
    )


def _range_of(cone: Membership, entries: Sequence[Any]) -> tuple[list[tuple[Any, list[Any]]], list[int]]:
    """The completed squares of a semidefinite matrix, whose rows span its range, and the pivot of each."""
    squares = completed_squares([[entries[k] for k in row] for row in cone.places]) or []
    return squares, [row.index(1) for _, row in squares]


def _sheared(cone: Membership, centre: Sequence[Any]) -> Membership:
    """The same rotated cone `a*b >= |r|^2`, written with `r - centre*b`, so that its first head is a tangent plane."""
    a, b, *body = cone.rows
    pairs = list(zip(centre, body, strict=True))
    tangent = combination((1, a), (sum(c * c for c in centre), b), *((-2 * c, row) for c, row in pairs))
    return replace(cone, rows=(tangent, b, *(combination((1, row), (-c, b)) for c, row in pairs)))
