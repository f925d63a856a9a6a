"""Solve a primal and its dual separately, on the same data, and compare what comes out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from numeric.arrays.data import data_of, values_of
from numeric.arrays.scalars import Scalar, Values
from numeric.confirm.conditions import KKT_TOLERANCE, Conditions
from numeric.confirm.results import Activity, Confirmation, SolvedSide, Trial
from numeric.conic.builder import UndefinedCoefficientError
from numeric.conic.dorn import model_of
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Model
from numeric.instances.drawing import Sampler, Spread, generator
from numeric.status.optimum import ACCEPTABLE, solved
from numeric.status.residuals import evaluated_at
from numeric.status.results import Optimum, SolverError, differ
from numeric.status.sides import refuse_guessed_sides
from proofs.language.build import links
from proofs.language.errors import InputError
from proofs.language.syntax import Constraint, Problem
from proofs.parallel import Progress
from proofs.reading.data import check_data

ROUGH_POINT = 1e-5
"""By what share of its value a dual may fall short at a solver's point, which is less accurate than its value."""
MAX_TRIALS = 100_000

FINITE_SHARE = 0.8
"""Feasible points are planted while fewer trials than this have been finite."""

FAILED_SHARE = 0.1
"""If the solver fails more often than this, the verdict is `undecided`.

After half as many, every trial is planted, since an infeasible semidefinite problem can lack a rational certificate.
"""

SPREADS = (Spread(9, 0.5, 2), Spread(16, 1.0), Spread(20, 1.0, 2), Spread(8, 2.0))


def run_trials(
    pair: Pair,
    trials: int,
    seed: int,
    data: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Confirmation:
    if not (0 if data is not None else 1) <= trials <= MAX_TRIALS:
        raise InputError(f"the number of trials must be from 1 to {MAX_TRIALS:,}, not {trials:,}")
    setting = pair.dual.problem.setting
    given = None
    if data is not None:
        check_data(pair.primal.problem, data)
        given = pair.trial(values_of(check_data(setting, data), pair.dual.scope), thorough=True, own=True)
    done: list[Trial] = []
    counterexample = None
    for values, trial in random_trials(pair, trials, seed):
        done.append(trial)
        if trial.outcome == "refuted" and counterexample is None:
            counterexample = data_of(values, setting, pair.dual.scope)
        if progress:
            progress(len(done), trials)
    activity = tuple(_activity(pair, [given, *done] if given else done))
    return Confirmation(verdict_of(done, given), seed, tuple(done), given, activity, counterexample, pair.dual_solved)


def random_trials(pair: Pair, count: int, seed: int) -> Iterator[tuple[Values, Trial]]:
    sampler = Sampler(pair.dual.problem.setting, (pair.primal.problem, pair.dual.problem))
    random, finite, failed, done, undefined = generator(seed), 0, 0, 0, 0
    spreads = [replace(each, largest=min(each.largest, 7)) for each in SPREADS] if pair.has_matrices else SPREADS
    while done < count:
        planted = finite < FINITE_SHARE * done or 2 * failed >= FAILED_SHARE * count
        values = sampler.draw(random, spreads[done % len(spreads)], planted=planted)
        try:
            trial = pair.trial(values)
        except UndefinedCoefficientError:
            undefined += 1
            if undefined > 20 * (done + 10):
                raise
            continue
        finite, done = finite + (trial.outcome == "finite" and not trial.remark), done + 1
        failed += trial.outcome == "failed"
        yield values, trial


class Pair:
    """A primal and a dual, each compiled from its own text."""

    def __init__(self, primal: Problem, dual: Problem, conditions: Conditions | None = None) -> None:
        self.primal, self.dual, self.conditions = Model(primal), model_of(dual), conditions
        self.dual_solved = True

    @property
    def has_matrices(self) -> bool:
        """Whether eigenvalues are constrained. The work then grows as the sixth power of a size."""
        links = (link for model in (self.primal, self.dual) for link in (*model.links, *model.domain))
        return any(_has_eigenvalues(link.function) for link in links)

    def trial(self, data: Values, *, thorough: bool = False, own: bool = False) -> Trial:
        """`own` says that the data are the user's."""
        with np.errstate(all="ignore"):
            primal = solved(self.primal, data, thorough=thorough)
            if own and primal:
                refuse_guessed_sides(self.primal, data, primal)
            trial = self._compared(data, primal, self._dual_side(data, primal, thorough))
        if trial.outcome == "refuted" and not thorough:
            return self.trial(data, thorough=True)
        if KKT_TOLERANCE < (trial.kkt_residual or 0) < 20 * KKT_TOLERANCE:
            return replace(trial, outcome="failed", remark=("the solutions are too rough to test ", trial.remark[0]))
        return trial

    def _dual_side(self, data: Values, primal: Optimum | None, thorough: bool) -> Optimum | None:
        """A dual that is not convex has, by weak duality, the optimum that it attains at the primal's solution."""
        try:
            return solved(self.dual, data, thorough=thorough)
        except NotConvexError:
            if self.conditions is None:
                raise
        self.dual_solved = False
        if primal is None or primal.status != "optimal":
            return None
        try:
            point = self.conditions.lagrangian_point(data)
        except SolverError:
            return None
        found = evaluated_at(self.dual, data, point)
        # The value is off in first order wherever the point is not quite stationary.
        falls_short = self.primal.sign * found.value < self.primal.sign * primal.value
        return replace(found, error=max(found.residual, ROUGH_POINT * falls_short) * max(1, abs(found.value)))

    def _compared(self, data: Values, primal: Optimum | None, dual: Optimum | None) -> Trial:
        sizes = {size: int(data.arrays[size]) for size in self.primal.problem.setting.sizes}
        trial = Trial(sizes, "failed", _side(primal), _side(dual))
        if primal and not self.dual_solved and primal.status != "optimal":
            return replace(trial, outcome="paired", dual=SolvedSide("not solved", math.nan))
        if primal is None or dual is None:
            return replace(trial, remark=(f"the solver failed on the {'dual' if primal else 'primal'}",))
        if not (primal.is_finite and dual.is_finite):
            statuses = {primal.status, dual.status}
            if statuses in ({"infeasible"}, {"infeasible", "unbounded"}) or self._is_duality_gap(primal, dual):
                return replace(trial, outcome="paired")
            return replace(
                trial, outcome="refuted", remark=(f"the primal is {primal.status} and the dual is {dual.status}",)
            )
        trial = replace(
            trial,
            gap=abs(primal.value - dual.value) / max(1, abs(primal.value), abs(dual.value)),
            residual=max(primal.residual, dual.residual),
            active=(*_active(self.primal, primal), *_active(self.dual, dual)),
        )
        if dual.residual > KKT_TOLERANCE:
            return replace(trial, outcome="refuted", remark=("the primal's multipliers are not feasible for the dual",))
        if differ(primal, dual, ACCEPTABLE):
            if self._is_duality_gap(primal, dual):
                return replace(trial, outcome="paired", gap=None, active=())
            return replace(trial, outcome="refuted", remark=("the two optimal values differ",))
        return self._with_conditions(replace(trial, outcome="finite"), data, primal, dual)

    def _is_duality_gap(self, primal: Optimum, dual: Optimum) -> bool:
        """Without Slater's condition, a right dual may fall short of the primal."""
        return primal.may_have_gap and self.primal.sign * dual.value < self.primal.sign * primal.value

    def _with_conditions(self, trial: Trial, data: Values, primal: Optimum, dual: Optimum) -> Trial:
        if primal.status == "unattained":
            return replace(trial, remark=("no point attains the primal's value",))
        if primal.multipliers is None or dual.status == "unattained":
            return replace(trial, remark=("no multiplier exists",))
        if self.conditions is None or not self.conditions.violations:
            return trial
        try:
            worst, condition, undetermined = self.conditions.worst(data, primal, dual)
        except SolverError as error:
            return replace(trial, outcome="failed", remark=(error.cause,))
        if worst <= KKT_TOLERANCE or condition is None:
            return replace(trial, kkt_residual=worst, undetermined=undetermined)
        if not (primal.is_tame and dual.is_tame):
            return replace(trial, outcome="failed", remark=("an optimum seems to be approached and never attained",))
        return replace(
            trial, outcome="refuted", kkt_residual=min(worst, 1.0), remark=(condition, " fails at the solutions")
        )


def _has_eigenvalues(scalar: Scalar) -> bool:
    return scalar.operation == "eigenvalue" or any(map(_has_eigenvalues, scalar.parts))


def _side(found: Optimum | None) -> SolvedSide:
    return SolvedSide(found.status, found.value) if found else SolvedSide("failed", math.nan)


def _active(model: Model, found: Optimum) -> Iterator[bool]:
    if found.status != "optimal":
        yield from (False for _ in model.links)
        return
    for link, excess in zip(model.links, found.excesses, strict=True):
        # An entry outside a dependent range is exactly 0, which a solver's point never gives.
        yield bool((excess if link.live is None else np.where(excess == 0, -1, excess)).max(initial=-1) > -1e-6)


def _activity(pair: Pair, trials: list[Trial]) -> Iterator[Activity]:
    sides: tuple[tuple[Literal["primal", "dual"], Model], ...] = (("primal", pair.primal), ("dual", pair.dual))
    as_typed = {
        a: b for _, model in sides for a, b in zip(model.problem.constraints, model.typed.constraints, strict=True)
    }
    for place, (side, link) in enumerate((side, link) for side, model in sides for link in model.links):
        if link.relation != "=":
            typed = as_typed.get(link.constraint, link.constraint)
            own = Constraint(links(typed.comparison)[link.place], typed.ranges)
            yield Activity(side, own, sum(trial.active[place] for trial in trials if trial.active))


def verdict_of(trials: list[Trial], given: Trial | None) -> Literal["confirmed", "refuted", "undecided"]:
    outcomes = [trial.outcome for trial in ([given, *trials] if given else trials)]
    if "refuted" in outcomes:
        return "refuted"
    failed = sum(trial.outcome == "failed" for trial in trials)
    too_many_failed = failed > FAILED_SHARE * len(trials) or (given and given.outcome == "failed")
    return "undecided" if too_many_failed or "finite" not in outcomes else "confirmed"
