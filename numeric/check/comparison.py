"""Compare a claimed dual's optimal value with the true one, on one instance."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from numeric.arrays.data import data_of, exact_values, values_of
from numeric.arrays.scalars import Scalar, Values
from numeric.check.bounds import value_bounds
from numeric.conic.builder import UndefinedCoefficientError
from numeric.conic.dorn import model_of
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Model
from numeric.instances.drawing import Sampler, Spread, generator
from numeric.instances.planting import Planter
from numeric.status.optimum import ACCEPTABLE, guessed, solved
from numeric.status.points import Bounds
from numeric.status.residuals import evaluated_at
from numeric.status.results import Optimum, differ
from proofs.language.build import compare
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Name, Problem
from proofs.reading.data import check_data

_LEVEL = "#level"

NEAR = 0.003
"""How near to the true value, as a share of it, a search looks for points of a dual that is not convex."""


@dataclass(frozen=True)
class ValuePair:
    """The true optimal value and the claimed dual's, on some data."""

    data: Values
    truth: Optimum
    claim: Optimum | None
    """None where the claimed dual is undefined."""
    attained_only: bool = False
    """The claimed dual could not be solved, and `claim` is a feasible point of it and not its optimum."""
    slacks: tuple[float, ...] = ()
    """The least room, relative to the size of the terms, in each inequality of the two problems."""
    bounds: tuple[Bounds, Bounds] | None = None
    """On the true value and on the claimed one, once the pair has been verified."""

    @property
    def finite(self) -> bool:
        return self.claim is not None and self.truth.is_finite and self.claim.is_finite

    @property
    def gap(self) -> float:
        """From 0 to 1: how much of the two values is a difference that their errors cannot explain."""
        truth, claim = self.truth, self.claim
        if claim is None:
            return float(truth.is_finite)
        if self.finite:
            return (
                abs(truth.value - claim.value) / (abs(truth.value) + abs(claim.value))
                if differ(truth, claim, 0)
                else 0.0
            )
        # The dual of an infeasible primal is unbounded or infeasible, and which it is can depend on its form.
        if truth.value == claim.value or truth.status == claim.status == "infeasible":
            return 0.0
        return float(truth.is_tame and claim.is_tame)

    @property
    def refutes(self) -> bool:
        return self.gap > ACCEPTABLE


class DualComparer:
    """The truth is the derived dual's optimal value. It lies between the bounds on the primal's, by weak duality.

    A primal that is not `convex` cannot be solved, and the derived dual is solved in its place.
    """

    def __init__(self, primal: Problem, derived: Problem | None, claimed: Problem, convex: bool = True) -> None:
        self.primal, self.claimed = Model(primal if convex or not derived else derived), model_of(claimed)
        self.convex, self.sign = convex, 1 if primal.sense == "minimize" else -1
        self.derived = model_of(derived) if derived else None
        self.obstacle: NotConvexError | None = None
        """Why the claimed dual could not be solved, if that has happened."""
        self.reached = 0
        """The instances on which such a dual had a feasible point nearly as good as the truth, and none better."""

    def values_on(self, data: Values, *, with_slacks: bool = False) -> ValuePair | None:
        """By the solver's word alone. None if nothing can be learned from these data."""
        with np.errstate(all="ignore"):
            try:
                truth = guessed(self.primal, data)
            except UndefinedCoefficientError:
                return None
            if truth is None:
                return None
            own = self.as_claimed(data)
            try:
                claim = guessed(self.claimed, own)
            except UndefinedCoefficientError:
                return ValuePair(data, truth, None) if self._is_undefined(own) else None
            except NotConvexError as error:
                self.obstacle = error
                return self._overshoot(data, own, truth)
            if claim is None:
                # No ray shows that a logarithm is unbounded, so the solver has no word for that.
                return self._overshoot(data, own, truth)
            slacks = (*self._derived_slacks(data), *_slacks(self.claimed, claim, own)) if with_slacks else ()
            return ValuePair(data, truth, claim, slacks=slacks)

    def verified(self, pair: ValuePair) -> ValuePair | None:
        """The pair with checked statuses and bounds, if these prove that the two values differ on its data."""
        setting = self.primal.problem.setting
        try:
            instance = check_data(setting, data_of(pair.data, setting, self.primal.scope), exact=True)
        except InputError:
            return None
        data = values_of(instance, self.primal.scope)
        own = self.as_claimed(data)
        with np.errstate(all="ignore"):
            truth = solved(self.primal, data, thorough=True)
            claim = pair.claim if pair.claim is None or pair.attained_only else solved(self.claimed, own, thorough=True)
            if truth is None or (claim is None and pair.claim is not None):
                return None
            checked = replace(pair, truth=truth, claim=claim)
            if not checked.refutes:
                return None
            true = value_bounds(self.primal, data, truth, of_its_dual=self.convex)
            if claim is None:
                return checked if math.isfinite(true.low) or math.isfinite(true.high) else None
            claimed = value_bounds(self.claimed, own, claim)
        # The dual of an infeasible primal may be infeasible too, so the claimed one has to be shown feasible.
        feasible = float(claimed.high) < math.inf if self.claimed.sign > 0 else float(claimed.low) > -math.inf
        if (truth.status == "infeasible" and not feasible) or not (true.is_below(claimed) or claimed.is_below(true)):
            return None
        return replace(checked, bounds=(true, claimed))

    def _derived_optimum(self, data: Values) -> Optimum | None:
        try:
            return guessed(self.derived, data) if self.derived else None
        except (NotConvexError, UndefinedCoefficientError):
            return None

    def _derived_slacks(self, data: Values) -> Iterator[float]:
        if self.derived:
            yield from _slacks(self.derived, self._derived_optimum(data), data)

    def as_claimed(self, data: Values) -> Values:
        """The same givens, with the sizes under the names that the claimed dual has for them."""
        setting, layouts = self.claimed.problem.setting, self.claimed.scope.layouts
        arrays = dict(data.arrays)
        for given in reversed(setting.givens):
            for axis, length in zip(layouts[given.name].axes, np.shape(arrays[given.name]), strict=True):
                if axis.high.operation == "size" and axis.low.detail == 1:
                    arrays[axis.high.detail] = np.float64(length)
        own = Values(arrays)
        for size in setting.sizes:
            if size not in arrays:
                raise InputError(
                    f"the claimed dual uses the size `{size}`, which the primal does not have", setting.span
                )
        for given in setting.givens:
            if own.shape(layouts[given.name].axes) != np.shape(arrays[given.name]):
                raise _other_shape(self.primal, self.claimed, given.name)
        return own

    def _is_undefined(self, own: Values) -> bool:
        """Whether exact arithmetic too finds the claimed dual undefined, as where it inverts a singular matrix."""
        exact = exact_values(own, self.claimed.scope)
        scalars = (self.claimed.objective, *(link.function for link in self.claimed.links))
        try:
            for each in scalars:
                for part in _constants(each):
                    part.value(exact)
        except ArithmeticError as error:
            return isinstance(error, ZeroDivisionError)
        return False

    @cached_property
    def _beyond(self) -> Planter:
        claimed = self.claimed.problem
        beyond = Constraint(compare(claimed.objective, ">=" if self.sign > 0 else "<=", Name(_LEVEL)))
        return Planter(claimed.setting, [replace(claimed, constraints=(*claimed.constraints, beyond))], keep_data=True)

    def _overshoot(self, data: Values, own: Values, truth: Optimum) -> ValuePair | None:
        """No feasible point of a right dual, convex or not, has a value beyond the primal's optimum."""
        if truth.status != "optimal":
            return None
        near = NEAR * abs(truth.value) + 1e-4
        for excess in (0.5 * abs(truth.value) + 0.01, near):
            if claim := self._point_at(own, truth.value + self.sign * excess):
                return ValuePair(data, truth, claim, attained_only=True)
        self.reached += self._point_at(own, truth.value - self.sign * near) is not None
        return None

    def _point_at(self, own: Values, level: float) -> Optimum | None:
        """A feasible point of the claimed dual that is at least as good as the level."""
        if moved := self._beyond.plant(own.including({_LEVEL: np.float64(level)}), {}, np.random.default_rng(0)):
            point = {variable.name: moved.arrays[variable.name] for variable in self.claimed.problem.variables}
            claim = evaluated_at(self.claimed, own, point)
            return claim if claim.residual < 1e-12 and claim.is_tame else None
        return None


def _constants(scalar: Scalar) -> Iterator[Scalar]:
    if not scalar.variable:
        yield scalar
        return
    for part in scalar.parts:
        yield from _constants(part)


def _slacks(model: Model, found: Optimum | None, data: Values) -> Iterator[float]:
    for place, link in enumerate(model.links):
        if link.relation == "=":
            continue
        if found is None or found.status != "optimal":
            yield math.inf
        else:
            room = -found.excesses[place] / (link.scale(data.including(found.point)) + 1e-7)
            yield float(np.min(np.where(room == 0, 1, room), initial=1))


def require_same_givens(primal: Problem, claimed: Problem, seed: int) -> None:
    """Refuse a claimed dual with a given that the primal lacks, or that has another shape on some random data."""
    comparer, sampler, random = DualComparer(primal, None, claimed), Sampler(primal.setting), generator(seed)
    _check_givens(comparer.primal, comparer.claimed)
    with suppress(UndecidedError):
        for _ in range(4):
            comparer.as_claimed(sampler.draw(random, Spread(9, 0.0, 2)))


def _check_givens(primal: Model, claimed: Model) -> None:
    names = [given.name for given in primal.problem.setting.givens]
    for given in claimed.problem.setting.givens:
        if given.name not in names:
            raise InputError(
                f"the claimed dual has the given `{given.name}`, which the primal does not have",
                given.span,
                f"Write it in the primal's givens: {', '.join(names) or 'there are none'}.",
            )
        if len(claimed.scope.layouts[given.name].axes) != len(primal.scope.layouts[given.name].axes):
            raise _other_shape(primal, claimed, given.name)


def _other_shape(primal: Model, claimed: Model, name: str) -> InputError:
    theirs, ours = (model.scope.layouts[name].declaration for model in (claimed, primal))
    return InputError(f"`{name}` has another shape in the primal", theirs.span, f"There it is: {to_source(ours)}")
