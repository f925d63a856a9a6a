"""Solve a model on some data, and give a status only once it has been checked.

A point with multipliers is enough for `optimal` if the KKT conditions hold term by term, and nothing suggests that the
point or the multipliers are running off. Every other case is decided by exact certificates, or not at all.
"""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from numeric.arrays.data import exact_values, rounding_of, with_declared_properties
from numeric.arrays.scalars import Values
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Compiled, Model, Proposal
from numeric.status.residuals import evaluated_at, is_feasible, measured
from numeric.status.results import Optimum, SolverError, Status

if TYPE_CHECKING:
    from numeric.status.certificates import Certifier, Finding

ACCURATE = 1e-8
"""The residual and relative error at which no further attempt is made."""

ACCEPTABLE = 1e-6
"""The largest residual and relative error of an answer."""

ALWAYS_CERTIFIED = 1500
"""A thorough search seeks exact certificates for a program with at most this many coefficients, doubt or none."""

PATIENCE = 3
"""How many more points are asked for, when an accurate one leaves a doubt."""


def optimum(model: Model, data: Values, *, thorough: bool = False) -> Optimum:
    """Raises `SolverError` where no status is shown. `thorough` is for data that may be in any units, or degenerate."""
    try:
        with np.errstate(all="ignore"):
            return _Search(model, data, thorough).checked()
    except OverflowError:
        raise SolverError("the numbers are too far apart in size to be checked", mend="Rescale the data.") from None


def solved(model: Model, data: Values, *, thorough: bool = False) -> Optimum | None:
    """The optimum, or None if no status is shown."""
    try:
        return optimum(model, data, thorough=thorough)
    except SolverError:
        return None


def guessed(model: Model, data: Values) -> Optimum | None:
    """The solver's word, unchecked. It is quick, and good only for choosing where to look."""
    with np.errstate(all="ignore"), suppress(SolverError):
        for proposal, _ in zip(model.proposals(data), range(4), strict=False):
            if proposal.claim != "optimal":
                return _infinite(model, proposal.claim)
            if (found := measured(model, data, proposal)).flaw(1) <= ACCEPTABLE:
                return found
    return None


@dataclass(frozen=True)
class _Candidate:
    proposal: Proposal
    found: Optimum
    unit: float
    """The size below which the value counts as 0."""
    is_clean: bool
    """The KKT conditions hold term by term."""

    @property
    def flaw(self) -> float:
        return self.found.flaw(self.unit)

    @property
    def is_acceptable(self) -> bool:
        return self.flaw <= ACCEPTABLE

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        relative = self.found.flaw(0.01 * self.proposal.size)
        return not (self.is_clean and self.is_acceptable), relative > ACCEPTABLE, min(self.flaw, 1), self.found.flaw(1)


@dataclass
class _Search:
    model: Model
    data: Values
    thorough: bool
    candidates: list[_Candidate] = field(default_factory=list)

    def checked(self) -> Optimum:
        """Any optimal multipliers go with any optimal point, so they can come from another run. Or they are unknown."""
        found = self._status()
        balanced = self._balanced()
        if found.run is None or any(each.proposal.run is found.run for each in balanced):
            return found
        if not balanced:
            return replace(found, multipliers=())
        other = min(balanced, key=lambda each: each.flaw).found
        return replace(found, multipliers=other.multipliers, run=other.run)

    def _balanced(self) -> list[_Candidate]:
        return [each for each in self.candidates if each.proposal.is_balanced and each.is_acceptable]

    def _status(self) -> Optimum:
        best, patience, tested = None, PATIENCE, set()
        for proposal in self.model.proposals(self.data):
            if proposal.claim == "optimal":
                self.candidates.append(candidate := self._candidate(proposal))
                best = candidate if best is None or candidate.rank < best.rank else best
                patience -= best.flaw <= ACCURATE
                is_done = (best.is_clean and bool(self._balanced())) or patience < 0
                if best.flaw <= ACCURATE and is_done and not self._wants_digits(best):
                    break
            elif proposal.claim not in tested and not (best and best.is_acceptable):
                tested.add(proposal.claim)
                if self.certifier and (finding := self.certifier.bearing_out(proposal.claim)):
                    return self._without_optimum(finding)
        if best and best.is_clean and best.is_acceptable and not self._needs_certificates(best):
            return best.found
        return self._certified(best)

    def _candidate(self, proposal: Proposal) -> _Candidate:
        found = measured(self.model, self.data, proposal)
        least = 1e-6 if abs(found.value) <= 2 * found.error else 1e-13
        unit = max(0.01 * proposal.size, least if self.thorough else 0.1)
        clean = found.flaw(1) <= ACCEPTABLE and proposal.is_stationary and is_feasible(self.model, self.data, found)
        return _Candidate(proposal, found, unit, clean)

    def _wants_digits(self, best: _Candidate) -> bool:
        """A value that passes for 0 may be a tiny one, and on a small program each further attempt costs little."""
        is_small = self.thorough and best.proposal.coefficients <= ALWAYS_CERTIFIED
        return is_small and best.found.flaw(0.01 * best.proposal.size) > ACCURATE

    def _needs_certificates(self, best: _Candidate) -> bool:
        return best.proposal.may_run_off or (self.thorough and best.proposal.coefficients <= ALWAYS_CERTIFIED)

    @cached_property
    def _exact(self) -> Compiled:
        """Its cones can have more rows than those in floats, since it takes no square root of a weight."""
        exact = exact_values(self.data, self.model.scope)
        if self._rounding:
            exact = with_declared_properties(exact, self.model.scope, self._rounding)
        return self.model.compile(exact)

    @cached_property
    def certifier(self) -> Certifier | None:
        """None if the problem has no cone program in exact numbers, as where a matrix is semidefinite only roughly."""
        from numeric.status.certificates import Certifier
        from numeric.status.points import reconciled
        from numeric.status.programs import exact_program

        try:
            program = exact_program(self._exact.program)
        except (ArithmeticError, NotConvexError):
            return None
        return Certifier(reconciled(program, self._rounding) if self._rounding else program)

    def _certified(self, best: _Candidate | None) -> Optimum:
        believable = best if best and best.is_acceptable else None
        finding = self.certifier.finding(best.proposal.run if best else None) if self.certifier else None
        if finding and finding.status in ("infeasible", "unbounded"):
            if believable and self._is_rounding(finding, believable):
                return believable.found
            return self._without_optimum(finding)
        if finding and not self.model.relaxed and (found := self._finite(finding, believable)):
            return replace(found, may_have_gap=not finding.has_interior)
        if believable and believable.is_clean and (self.model.relaxed or not self._is_strict(believable)):
            has_no_certificates = self.certifier is None or self.model.relaxed
            if not believable.proposal.may_run_off or (has_no_certificates and self._is_confined(believable)):
                return believable.found
        raise _failure(best)

    def _is_confined(self, candidate: _Candidate) -> bool:
        """Whether the point is of modest size, and the cones leave no free direction that keeps the other functions."""
        from numeric.status.faces import free_direction
        from numeric.status.programs import equation, exact_program

        compiled = self.model.compile(self.data)
        cone = exact_program(compiled.program, from_floats=True).recession
        held = (
            equation({k: 1}) for each in compiled.envelopes for k in (*each.arguments.tolist(), *each.bounds.tolist())
        )
        return candidate.found.is_tame and not free_direction(cone.subject_to((*cone.memberships, *held)), False)

    def _is_rounding(self, finding: Finding, believable: _Candidate) -> bool:
        """Data that were rounded can lose their optimum, as supplies do that exceed the demands by 1e-17."""
        if not (self._rounding and self.certifier and (run := believable.proposal.run)):
            return False
        return 0 < self.certifier.margin(finding.status, run, self.model.compile(self.data).program) < self._rounding

    def _finite(self, finding: Finding, believable: _Candidate | None) -> Optimum | None:
        if finding.status == "optimal" and finding.x is None:
            return self._attained(finding, believable) if believable else None
        if finding.bounds is None or finding.bounds.run is None:
            return None
        run, sign = finding.bounds.run, self.model.sign
        value = 0.0 if abs(run.value) <= run.error else sign * run.value
        if run.error > ACCEPTABLE * max(abs(run.value), run.size, 1e-8):
            return None
        if finding.x is None:
            return Optimum("unattained", value, error=run.error)
        if believable and believable.is_clean and finding.has_interior and self._rounding:
            return believable.found
        found = evaluated_at(self.model, self.data, self.model.point_at(self._exact, finding.x, self.data))
        size = float(self.model.objective_size.value(self.data.including(found.point)))
        if found.residual > ACCEPTABLE or not abs(found.value - value) <= ACCEPTABLE * max(size, run.size, 1e-8):
            return None
        multipliers = None if finding.z is None else self._exact.multipliers(finding.z)
        return replace(found, value=value, multipliers=multipliers, error=run.error)

    def _is_strict(self, candidate: _Candidate) -> bool:
        """Whether floats alone will not do, since the program is small and its numbers are meant exactly."""
        return self.thorough and candidate.proposal.coefficients <= ALWAYS_CERTIFIED and not self._rounding

    @cached_property
    def _rounding(self) -> float:
        return rounding_of(self.data, self.model.problem.setting)

    def _attained(self, finding: Finding, believable: _Candidate) -> Optimum | None:
        """No direction was found in which the point could run off. Exact bounds settle any doubt that is left."""
        from numeric.status.points import bounds

        may_run_off = believable.proposal.may_run_off
        if may_run_off and (finding.is_doubtful or not finding.has_interior):
            return None
        is_calm = believable.found.is_tame or not may_run_off
        if self.certifier is None or (believable.is_clean and is_calm and not self._is_strict(believable)):
            return believable.found
        shown, found = finding.bounds or bounds(self.certifier.program, self.certifier.start), believable.found
        low, cost, high = float(shown.low), self.model.sign * found.value, float(shown.high)
        allowed = ACCEPTABLE * max(abs(cost), believable.unit)
        is_narrow = high - low <= 100 * allowed or (believable.is_clean and math.isfinite(low))
        return found if is_narrow and low - allowed <= cost <= high + allowed else None

    def _without_optimum(self, finding: Finding) -> Optimum:
        if finding.status == "unbounded" and self.model.relaxed and not self._follows_ray():
            raise SolverError("the problem is not convex, and its convex relaxation is unbounded")
        return replace(_infinite(self.model, finding.status), may_have_gap=not finding.has_interior)

    def _follows_ray(self) -> bool:
        """Whether the problem as it is written keeps up with its relaxation, far along that one's ray."""
        if not (self.certifier and self.certifier.start and self.certifier.ray):
            return False
        start, ray, compiled = self.certifier.start.floats, self.certifier.ray.floats, self.model.compile(self.data)
        far = start + ray * 1e4 * (1 + np.abs(start).max()) / np.abs(ray).max()
        found = evaluated_at(self.model, self.data, self.model.point_at(compiled, far, self.data))
        cost = self.model.sign * found.value
        return found.residual <= ACCEPTABLE and cost <= compiled.program.value(far) + 1e-3 * abs(cost)


def _infinite(model: Model, status: Status) -> Optimum:
    return Optimum(status, model.sign * (math.inf if status == "infeasible" else -math.inf))


def _failure(best: _Candidate | None) -> SolverError:
    if best is None or math.isinf(best.flaw):
        return SolverError("the solver failed to find a point, or a proof that there is none")
    found = best.found
    cause = (
        f"the solver's answer could not be verified: its best point has the value {found.value:.6g}, "
        f"to within about {found.error:.1g}, and a residual of {found.residual:.1g}"
    )
    if found.is_tame:
        return SolverError(cause, mend="The problem may be on the very edge of being infeasible or unbounded.")
    return SolverError(cause, mend="Its variables or multipliers grew very large, so there may be no optimal ones.")
