"""Solve a cone program in which some functions are known by their tangents alone.

Each round solves the program with the tangents so far, and adds one at the point that it finds. Tangents lie below a
convex function, so that program is a relaxation and its multipliers give a true bound. The objective also has each
function's second derivative, times its multiplier, which turns the rounds into Newton steps near the solution.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from numeric.arrays.scalars import Array
from numeric.conic.attempts import attempts
from numeric.conic.builder import Cones
from numeric.conic.interior import Attempt
from numeric.conic.program import ConeProgram
from numeric.conic.triplets import Triplets, joined, merged
from numeric.smooth.envelopes import CONSTANT, Envelope, Tangent
from numeric.status.results import SolverError

MAX_ROUNDS = 80
NEWTON_ROUNDS = 25
"""After this many, every other round has tangents alone, which converge slowly but surely."""

GROWTH = 10
"""A new tangent is at most this many times steeper than the steepest so far, so that no step runs into an overflow."""


@dataclass
class _Bundle:
    """The tangents of one envelope, each with the copies for which it is kept."""

    envelope: Envelope
    tangents: list[tuple[Tangent, Array]] = field(default_factory=list)
    newest: Tangent | None = None
    multipliers: Array = field(default_factory=lambda: np.zeros(1))
    """Of the bound on each copy, in the last round."""

    crossed: list[Array | bool] = field(default_factory=lambda: [False, False])
    """Whether a round went past each end of the domain. Until then that end is left out, or it would take a share of
    the multiplier of a constraint that says the same."""

    def add(self, *tangents: Tangent) -> None:
        self.tangents += [(each, each.is_finite) for each in tangents]

    @property
    def steepest(self) -> Array:
        slopes = np.max([np.where(kept, abs(each.slope), 0) for each, kept in self.tangents], axis=0)
        return np.where(slopes > 0, slopes, 1.0)

    def move(self, x: Array, prune: bool) -> None:
        weights = self.envelope.weights_at(x)
        position = x[self.envelope.arguments] / weights
        for k, (side, end) in enumerate(zip((1, -1), self.envelope.domain, strict=True)):
            self.crossed[k] |= side * (end - position) * weights > 1e-9 * (1 + abs(end))
        new = self.newest = self.envelope.tangent_near(position, GROWTH * self.steepest)
        if prune:
            pruned = ((each, kept & ~(_repeats(each, new) & new.is_finite)) for each, kept in self.tangents)
            self.tangents = [(each, kept) for each, kept in pruned if kept.any()]
        self.add(new)

    def outside(self, x: Array) -> float:
        """How far the arguments are from the domain."""
        u, w, (low, high) = x[self.envelope.arguments], self.envelope.weights_at(x), self.envelope.domain
        return float(np.max(np.maximum(low * w - u, u - high * w) / (1 + abs(u)), initial=0))

    def rows(self) -> Iterator[tuple[Array, Array, Array, Array]]:
        """The copies, and for each the coefficients of its bound, argument and weight in a row that is at least 0."""
        for tangent, kept in self.tangents:
            yield np.flatnonzero(kept), np.ones(kept.sum()), -tangent.slope[kept], -tangent.intercept[kept]
        for side, end, crossed in zip((1, -1), self.envelope.domain, self.crossed, strict=True):
            kept, end = np.isfinite(end), end - side * np.where(crossed, 0, 1 + abs(end))
            yield np.flatnonzero(kept), np.zeros(kept.sum()), np.full(kept.sum(), side), -side * end[kept]
        copies = np.flatnonzero(self.envelope.weights != CONSTANT)
        yield copies, np.zeros(len(copies)), np.zeros(len(copies)), np.ones(len(copies))

    def stiffness(self, x: Array) -> Array:
        """The second derivative of the Lagrangian in each argument, as far as it comes from this envelope."""
        if self.newest is None:
            return np.zeros(len(self.envelope.bounds))
        bend = self.newest.bend / self.envelope.weights_at(x)
        ceiling = 1e8 * self.steepest / (1 + abs(self.newest.position))
        return np.where(self.newest.is_finite, self.multipliers * np.minimum(bend, ceiling), 0)


def _repeats(old: Tangent, new: Tangent) -> Array:
    """Whether an old tangent says little more than the second derivative does. It would only blur the Newton step."""
    turn, distance = abs(old.slope - new.slope), abs(old.position - new.position)
    return np.asarray((turn == 0) | (abs(turn - new.bend * distance) <= 0.02 * turn) | (turn < 1e-9 * abs(new.slope)))


class Relaxation:
    """A cone program with the tangents that have been found for its envelopes."""

    def __init__(self, program: ConeProgram, envelopes: Sequence[Envelope]) -> None:
        self.base, self.bundles, self.level = program, [_Bundle(envelope) for envelope in envelopes], 0
        self.tilted: set[int] = set()
        for bundle in self.bundles:
            bundle.add(*bundle.envelope.outer_tangents(self.level))

    def rounds(self) -> Iterator[tuple[ConeProgram, Attempt]]:
        """Each round that may be the last, with its program. An attempt's bound and slack are the relaxation's."""
        x, settled = np.zeros(len(self.base.cost)), 0
        for count in range(MAX_ROUNDS):
            newton = count < NEWTON_ROUNDS or count % 2 == 0
            relaxed = self.program()
            program = self._with_curvature(relaxed, x) if newton else relaxed
            run = _solved(program)
            if run.status == "infeasible":
                yield program, run
                return
            if run.status == "unbounded" or not np.isfinite(run.error):
                self._widen()
                continue
            x = run.x
            self._note_multipliers(relaxed, run.z)
            outside = max(bundle.outside(x) for bundle in self.bundles)
            gap = self._move(x, prune=count < NEWTON_ROUNDS)
            pull = self._pull(program, x)
            if gap + pull <= 1e-6 * (run.size + 1e-3) and outside < 1e-7:
                self._refuse_asymptotes(run.size + 1e-3)
                yield self._marked(program), replace(run, slack=run.slack + pull)
                if (settled := settled + (gap + pull <= 1e-9 * (run.size + 1e-9))) == 3:
                    yield from self._in_other_units(program)
                    return

    def _in_other_units(self, program: ConeProgram) -> Iterator[tuple[ConeProgram, Attempt]]:
        """More tangents would not help, but the solver's further attempts at the last round may."""
        for run in attempts(program):
            if np.isfinite(run.error):
                yield self._marked(program), replace(run, slack=run.slack + self._pull(program, run.x))

    def program(self) -> ConeProgram:
        pieces, height = [self.base.rows], len(self.base.offset)
        for bundle in self.bundles:
            columns = (bundle.envelope.bounds, bundle.envelope.arguments, bundle.envelope.weights)
            for copies, *coefficients in bundle.rows():
                rows, height = height + np.arange(len(copies)), height + len(copies)
                pieces += [Triplets(rows, at[copies], each) for at, each in zip(columns, coefficients, strict=True)]
        return _extended(self.base, pieces, "nonnegative", height)

    def _with_curvature(self, relaxed: ConeProgram, x: Array) -> ConeProgram:
        """Each step from the newest tangent gets a column of its own, whose square is in the objective."""
        pieces, hessian, width, height = [relaxed.rows], [relaxed.hessian], len(relaxed.cost), len(relaxed.offset)
        for bundle in self.bundles:
            stiffness, envelope = bundle.stiffness(x), bundle.envelope
            if bundle.newest is not None and (count := int((kept := stiffness > 0).sum())):
                steps, rows, ones = width + np.arange(count), height + np.arange(count), np.ones(count)
                pieces.append(Triplets(rows, steps, ones))
                pieces.append(Triplets(rows, envelope.arguments[kept], -ones))
                pieces.append(Triplets(rows, envelope.weights[kept], bundle.newest.position[kept]))
                hessian.append(Triplets(steps, steps, stiffness[kept] / 2))
                width, height = width + count, height + count
        wider = replace(relaxed, hessian=joined(hessian), cost=np.pad(relaxed.cost, (0, width - len(relaxed.cost))))
        return _extended(wider, pieces, "zero", height)

    def _marked(self, program: ConeProgram) -> ConeProgram:
        """With a place in the Hessian for each argument: the function curves there, even where its slope is noise."""
        columns = np.concatenate([bundle.envelope.arguments for bundle in self.bundles])
        return replace(program, hessian=joined([program.hessian, Triplets(columns, columns, np.zeros(len(columns)))]))

    def _note_multipliers(self, relaxed: ConeProgram, z: Array) -> None:
        added = relaxed.rows.where(relaxed.rows.rows >= len(self.base.offset))
        totals = added.transposed().times(z, len(relaxed.cost))
        for bundle in self.bundles:
            bundle.multipliers = np.maximum(totals[bundle.envelope.bounds], 0)

    def _move(self, x: Array, prune: bool) -> float:
        """Add the tangents at the point, and return by how much they raise the Lagrangian there."""
        gap = 0.0
        for bundle in self.bundles:
            bundle.move(x, prune)
            new, envelope = bundle.tangents[-1][0], bundle.envelope
            excess = new.slope * x[envelope.arguments] + new.intercept * envelope.weights_at(x) - x[envelope.bounds]
            gap += float(np.sum(np.where(new.is_finite, bundle.multipliers * np.maximum(excess, 0), 0)))
        return gap

    def _pull(self, program: ConeProgram, x: Array) -> float:
        """The gradient of the squared steps, times the arguments: how far those may have moved the bound."""
        width = len(self.base.cost)
        forces = abs(2 * program.hessian.times(x, len(x)))
        ties = program.rows.where(program.rows.columns >= width)
        sizes = program.rows.magnitudes(x, len(program.offset))
        return float(forces[ties.columns] @ sizes[ties.rows])

    def _widen(self) -> None:
        """The tangents leave the program unbounded, so take some from further out."""
        self.level += 1
        if self.level > 20:
            raise SolverError("the objective improves as far as the solver can follow it, so it may be unbounded")
        for bundle in self.bundles:
            bundle.add(*bundle.envelope.outer_tangents(self.level))

    def _refuse_asymptotes(self, size: float) -> None:
        """A point far out on an asymptote looks optimal. Tilt the functions there, and see whether it slides away."""
        tilt = np.zeros(len(self.base.cost))
        for bundle in self.bundles:
            new, envelope = bundle.tangents[-1][0], bundle.envelope
            negligible = max(1e-4 / max(len(new.slope), 1), 1e-6) * size
            for side, limit in zip((-1, 1), envelope.asymptotes, strict=True):
                shortfall = bundle.multipliers * abs(new.slope - limit)
                near = (shortfall * (1 + abs(new.position)) < negligible) & (new.bend > 0) & (bundle.multipliers > 1e-7)
                push = 2 * shortfall + 1e-6 * bundle.multipliers * bundle.steepest
                tilt[envelope.arguments[near]] = -side * push[near]
        if not self.tilted.issuperset(columns := np.flatnonzero(tilt).tolist()):
            self.tilted.update(columns)
            program = self.program()
            if _solved(replace(program, cost=program.cost + tilt)).status == "unbounded":
                raise SolverError("the objective improves ever more slowly far out, so there may be no optimal point")


def _extended(program: ConeProgram, pieces: list[Triplets], kind: str, height: int) -> ConeProgram:
    """The program with further rows up to `height`."""
    first = len(program.offset)
    cones = [Cones("zero" if kind == "zero" else "nonnegative", first, [height - first])] if height > first else []
    rows = joined(pieces)
    constants = rows.where(rows.columns == CONSTANT)
    offset = np.pad(program.offset, (0, height - first)) + np.bincount(constants.rows, constants.entries, height)
    return replace(
        program, rows=merged(rows.where(rows.columns != CONSTANT)), offset=offset, cones=(*program.cones, *cones)
    )


def _solved(program: ConeProgram) -> Attempt:
    """The first accurate attempt, or else the best of a few."""
    runs: list[Attempt] = []
    for run in islice(attempts(program), 6):
        runs.append(run)
        if run.relative_error < 1e-8 or run.error < 1e-10:
            return run
    best = min(runs, key=lambda run: run.relative_error)
    return best if best.relative_error < 1e-2 else next((run for run in runs if run.status != "optimal"), best)
