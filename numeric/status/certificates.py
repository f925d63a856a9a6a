"""Decide the status of a cone program by certificates that are checked in exact or ball arithmetic."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.attempts import attempts, best_attempt
from numeric.conic.interior import Attempt
from numeric.conic.program import ConeProgram, is_balanced
from numeric.status.faces import Edge, Reduced
from numeric.status.points import Bounds, FeasiblePoint, bounds, can_pivot, descent, feasible_point, pivoted
from numeric.status.programs import CONSTANT, ExactProgram, combination, equation, inequality, linear_part, value_at
from numeric.status.results import Status

MAX_REDUCTIONS = 6
MAX_WITNESSED = 4
"""How many edges are tested one at a time for witnesses that cannot be 0."""


@dataclass(frozen=True)
class Finding:
    """A status, and for a finite one the bounds on the value."""

    status: Status
    bounds: Bounds | None = None
    x: Array | None = None
    z: Array | None = None
    """The multipliers, in the places of the compiled program's rows. None beside an `x` means that none exist."""
    has_interior: bool = True
    """Whether Slater's condition holds, or else fails by a margin. Otherwise there may be a duality gap."""
    is_doubtful: bool = False
    """It is not shown that an optimal point, or multipliers, exist."""


class Certifier:
    """The certificates of one program, each sought at most once."""

    def __init__(self, program: ExactProgram) -> None:
        self.program = program

    @cached_property
    def start(self) -> FeasiblePoint | None:
        return feasible_point(self.program)

    @cached_property
    def contradiction(self) -> FeasiblePoint | None:
        """Multipliers in the dual cones, under which the rows add up to -1."""
        return descent(self.program.weightings, 4)

    @cached_property
    def ray(self) -> FeasiblePoint | None:
        """A direction in the cones, along which the objective falls linearly."""
        return descent(self.program.recession, 4)

    def bearing_out(self, claim: str) -> Finding | None:
        """Test a solver's claim that there is no optimum. A ray shows unboundedness only if some point is feasible."""
        if claim == "unbounded" and self.ray is None:
            return None
        if self.contradiction:
            return Finding("infeasible")
        return Finding("unbounded") if claim == "unbounded" and self.start else None

    def margin(self, status: str, run: Attempt, solved: ConeProgram) -> float:
        """By what share the coefficients would have to change for a run on `solved` to be right, despite the status."""
        point = self.contradiction if status == "infeasible" else self.ray
        if point is None:
            return 0.0
        rounded, certificate = self.program.rounded if status == "infeasible" else solved, abs(point.floats)
        x, z = (abs(run.x), certificate) if status == "infeasible" else (certificate, abs(run.z))
        terms = z @ rounded.rows.magnitudes(x, len(z))
        return float(1 / (terms + (abs(rounded.offset) @ z if status == "infeasible" else abs(rounded.cost) @ x)))

    def finding(self, hint: Attempt | None) -> Finding | None:
        """The status, or None if it is not shown. `optimal` comes without a point where the solver's own should do."""
        if can_pivot(self.program) and (exact := pivoted(self.program, hint)):
            if exact.run is None:
                return Finding("infeasible" if exact.low > 0 else "unbounded")
            return Finding("optimal", exact, exact.run.x, _placed(self.program, exact.run.z))
        if hint and not _is_inside(self.program, self.start):
            self.start = feasible_point(self.program, 1, hint) or self.start
        inner, start = Reduced(self.program), self.start
        for _ in range(MAX_REDUCTIONS):
            if _is_inside(inner.program, start):
                break
            untouched = inner.program is self.program
            if start is None and (self.contradiction if untouched else descent(inner.program.weightings)):
                return Finding("infeasible", has_interior=untouched)
            if (smaller := inner.on_faces()) is None:
                break
            inner, start = smaller, feasible_point(smaller.program)
        if start is None:
            return None
        regular = inner.program is self.program and _is_inside(self.program, start)
        outer = _limit(inner.program, start)
        found = Finding("unbounded") if outer is None else _attainment(outer, start)
        if found and found.status == "optimal" and not found.is_doubtful and inner.program is not self.program:
            found = _with_multipliers(self.program, inner, start)
        return found and replace(found, has_interior=regular)


def _is_inside(program: ExactProgram, point: FeasiblePoint | None) -> bool:
    """Slater's condition, which asks nothing strict of linear rows."""
    return point is not None and all(
        each.is_linear or each.holds_strictly(point.values(each)) for each in program.memberships
    )


def _limit(program: ExactProgram, start: FeasiblePoint) -> Reduced | None:
    """The program without its free directions, or None if it is unbounded, however slowly."""
    outer = Reduced(program)
    for _ in range(MAX_REDUCTIONS):
        if descent(outer.program.recession):
            return None
        if (wider := outer.in_the_limit(start)) is None:
            break
        outer = wider
    return outer


def _attainment(outer: Reduced, start: FeasiblePoint) -> Finding | None:
    """The infimum is not attained if every optimal point of the limit lies on an edge that the cones never reach."""
    if not outer.edges:
        return Finding("optimal")
    value = bounds(outer.program, start)
    if value.run is None or math.isinf(value.low):
        return None
    firm = _firm_edges(outer, value)
    if firm and (_binds(outer, firm, value, start) or _is_always_met(outer, firm, value)):
        return Finding("unattained", value)
    for edge in outer.edges:
        is_firm = any(edge is other for other in firm)
        if _has_room(outer, edge, value.run):
            continue
        if not (can_pivot(outer.program) if is_firm else outer.keeps(edge) and _can_vanish(outer.program, edge, value)):
            return Finding("optimal", value, is_doubtful=True)
    return Finding("optimal", value)


def _has_room(outer: Reduced, edge: Edge, run: Attempt) -> bool:
    """Whether a solver's point is clearly inside the edge's one constraint, as against its multiplier."""
    if not outer.keeps(edge):
        return all(_has_room(outer, later, run) for later in outer.in_place_of(edge))
    program = outer.program
    first, constraint = next(pair for pair in program.numbered() if pair[1] in edge.constraints)
    rows = first + np.array(constraint.places)
    least = np.linalg.eigvalsh(program.rounded.slacks(run.x)[rows])[0]
    return bool(least > max(1e3 * run.z[rows].trace(), 1e-12))


def _with_multipliers(original: ExactProgram, inner: Reduced, start: FeasiblePoint) -> Finding | None:
    """Multipliers exist just where the value stays the same with each cone replaced by its tangent plane."""
    value = bounds(inner.program, start)
    if value.run is None or math.isinf(value.low):
        return None
    firm = _firm_edges(inner, value)
    if firm and _binds(inner, firm, value, start):
        return Finding("optimal", value, value.run.x)
    # The multiplier of a semidefinite constraint is a whole matrix, which its blocks do not give.
    has_matrix = any(each.kind == "semidefinite" for each in original.memberships)
    for program in () if has_matrix else map(inner.for_multipliers, (inner.edges, firm)):
        for run in (each for each in attempts(program.rounded) if each.error <= 1e-7 * each.size + 1e-9):
            if not _agree(run, value.run):
                break
            if is_balanced(program.rounded, run.x, run.z, program.width):
                return Finding("optimal", value, value.run.x, _placed(program, run.z))
    return Finding("optimal", value, is_doubtful=True)


def _firm_edges(reduced: Reduced, value: Bounds) -> list[Edge]:
    """The edges whose witnesses are not all 0 at any optimal point."""
    program = reduced.program
    edges = [edge for edge in reduced.edges if edge.witnesses and all(each.is_linear for each in edge.constraints)]
    firm = [edge for edge in edges if any(row and not linear_part(row) for row in edge.witnesses)]
    constant = set(map(id, firm))
    for edge in [edge for edge in edges if id(edge) not in constant][:MAX_WITNESSED]:
        at_zero = program.subject_to((*program.memberships, *map(equation, edge.witnesses)))
        if descent(at_zero.weightings) or value.is_below(bounds(at_zero)):
            firm.append(edge)
    return firm


def _can_vanish(program: ExactProgram, edge: Edge, value: Bounds) -> bool:
    """Whether an optimal point seems to have the edge's witnesses at 0, so that it lies at the apex of the cone."""
    if value.run and all(abs(value_at(row, value.run.x.tolist())) < 1e-6 for row in edge.witnesses):
        return True
    run = best_attempt(program.subject_to((*program.memberships, *map(equation, edge.witnesses))).rounded)
    return bool(run and value.run and _agree(run, value.run))


def _agree(run: Attempt, other: Attempt) -> bool:
    return abs(run.value - other.value) <= 1e-7 * run.size + run.error + other.error


def _binds(reduced: Reduced, edges: Sequence[Edge], value: Bounds, start: FeasiblePoint) -> bool:
    """Whether the program does strictly better without these edges."""
    looser = _limit(reduced.without(edges), start)
    return looser is None or bounds(looser.program, start).is_below(value)


def _is_always_met(outer: Reduced, edges: Sequence[Edge], value: Bounds) -> bool:
    """For a polyhedral limit: whether no optimal point has room in all of these edges, though none need bind."""
    program = outer.program
    if not can_pivot(program) or value.point is None:
        return False
    x, room = value.point.x, {program.width: 1}
    level = (program.cost, *program.hessian.values())
    optimal = [
        equation(linear_part(row) | {CONSTANT: -sum(a * x[k] for k, a in linear_part(row).items())}) for row in level
    ]
    rows = [*(each.rows[0] for edge in edges for each in edge.constraints), {CONSTANT: 1}]
    roomy = [inequality(combination((1, row), (-1, room))) for row in rows]
    widest = pivoted(
        ExactProgram(program.width + 1, (*program.memberships, *optimal, *roomy), {program.width: -1}), None
    )
    return widest is not None and widest.low == 0


def _placed(program: ExactProgram, z: Array) -> Array:
    placed_ones = ((first, each.place, len(each.rows)) for first, each in program.numbered() if each.place is not None)
    pairs = [(place + k, first + k) for first, place, count in placed_ones for k in range(count)]
    places, firsts = np.array(pairs, int).reshape(-1, 2).T
    placed = np.zeros(places.max(initial=-1) + 1)
    placed[places] = z[firsts]
    return placed
