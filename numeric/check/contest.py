"""Set a claimed dual against the truth on one instance."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from numeric.arrays.scalars import Scalar, Values
from numeric.conic.builder import UndefinedError
from numeric.conic.dorn import model_of
from numeric.conic.forms import NotConvexError
from numeric.conic.model import Model
from numeric.conic.optimum import ACCEPTABLE, Optimum, differ, evaluated_at, second_opinion, solved
from numeric.instances.drawing import Sampler, Spread, generator
from numeric.instances.planting import Planter
from proofs.language.build import compare
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Name, Problem

CLEAR_MARGIN = 1e-3
"""A certificate with less margin than this may be an effect of rounding, on data at the very edge of feasibility."""

_LEVEL = "#level"

Solver = Callable[[Model, Values], Optimum | None]


@dataclass(frozen=True)
class Bout:
    """The true optimal value and the claimed dual's, on some data."""

    data: Values
    truth: Optimum
    claim: Optimum | None
    """None where the claimed dual is undefined."""
    attained_only: bool = False
    """The claimed dual is not convex, and `claim` is a feasible point of it and not its optimum."""
    slacks: tuple[float, ...] = ()
    """The least room, relative to the size of the terms, in each inequality of the two problems."""

    @property
    def finite(self) -> bool:
        return self.claim is not None and self.truth.status == self.claim.status == "optimal"

    @property
    def gap(self) -> float:
        """From 0 to 1: how much of the two values is a difference that their errors cannot explain."""
        truth, claim = self.truth, self.claim
        if claim is None:
            return float(truth.status == "optimal")
        if self.finite:
            return (
                abs(truth.value - claim.value) / (abs(truth.value) + abs(claim.value))
                if differ(truth, claim, 0)
                else 0.0
            )
        # The dual of an infeasible primal is unbounded or infeasible, and which it is can depend on its form.
        if truth.value == claim.value or truth.status == claim.status == "infeasible":
            return 0.0
        clear = all(side.margin >= CLEAR_MARGIN and side.is_tame for side in (truth, claim))
        return float(clear)

    @property
    def refutes(self) -> bool:
        return self.gap > ACCEPTABLE


class Contest:
    """The truth is the derived dual's optimal value. The primal's stands in for it, and has to agree in the end."""

    def __init__(self, primal: Problem, derived: Problem | None, claimed: Problem) -> None:
        self.primal, self.claimed = Model(primal), model_of(claimed)
        self.derived = model_of(derived) if derived else None
        self.obstacle: NotConvexError | None = None
        """Why the claimed dual could not be solved, if that has happened."""

    def bout(self, data: Values, solver: Solver = solved, *, with_slacks: bool = False) -> Bout | None:
        """None if nothing can be learned from these data."""
        with np.errstate(all="ignore"):
            try:
                truth = solver(self.primal, data)
            except UndefinedError:
                return None
            if truth is None:
                return None
            own = self.as_claimed(data)
            try:
                claim = solver(self.claimed, own)
            except UndefinedError:
                return Bout(data, truth, None) if self._is_undefined(own) else None
            except NotConvexError as error:
                self.obstacle = error
                return self._overshoot(data, own, truth)
            if claim is None:
                return None
            slacks = (*self._derived_slacks(data), *_slacks(self.claimed, claim, own)) if with_slacks else ()
            return Bout(data, truth, claim, slacks=slacks)

    def verified(self, bout: Bout) -> Bout | None:
        """The bout with more digits, if independent runs on the primal and on the derived dual both bear it out."""
        again = self.bout(bout.data, second_opinion)
        if again is None or not again.refutes or again.finite != bout.finite:
            return None
        derived = self._derived_optimum(bout.data)
        if (
            derived
            and derived.status == "optimal"
            and again.truth.status == "optimal"
            and differ(derived, again.truth, 1e-5)
        ):
            return None
        if derived and again.claim and not again.finite and derived.status == again.claim.status != "optimal":
            return None
        return again

    def _derived_optimum(self, data: Values) -> Optimum | None:
        try:
            return solved(self.derived, data) if self.derived else None
        except (NotConvexError, UndefinedError):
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
        decimal = np.frompyfunc(lambda number: Fraction(repr(float(number))), 1, 1)
        exact = Values({name: decimal(array) for name, array in own.arrays.items()}, exact=True)
        scalars = (self.claimed.objective, *(link.function for link in self.claimed.links))
        try:
            return any(
                np.isnan(np.asarray(part.value(exact), float)).any() for each in scalars for part in _constants(each)
            )
        except ZeroDivisionError:
            return True
        except (OverflowError, TypeError):
            return False

    @cached_property
    def _beyond(self) -> Planter:
        claimed = self.claimed.problem
        beyond = Constraint(compare(claimed.objective, ">=" if self.primal.sign > 0 else "<=", Name(_LEVEL)))
        return Planter(claimed.setting, [replace(claimed, constraints=(*claimed.constraints, beyond))], keep_data=True)

    def _overshoot(self, data: Values, own: Values, truth: Optimum) -> Bout | None:
        """No feasible point of a right dual, convex or not, has a value beyond the primal's optimum."""
        if truth.status != "optimal":
            return None
        for excess in (0.5 * abs(truth.value) + 0.01, 0.003 * abs(truth.value) + 1e-4):
            level = np.float64(truth.value + self.primal.sign * excess)
            if moved := self._beyond.plant(own.including({_LEVEL: level}), {}, np.random.default_rng(0)):
                point = {variable.name: moved.arrays[variable.name] for variable in self.claimed.problem.variables}
                claim = evaluated_at(self.claimed, own, point, truth.run)
                if claim.residual < 1e-12 and claim.is_tame:
                    return Bout(data, truth, claim, attained_only=True)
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
    contest, sampler, random = Contest(primal, None, claimed), Sampler(primal.setting), generator(seed)
    _check_givens(contest.primal, contest.claimed)
    with suppress(UndecidedError):
        for _ in range(4):
            contest.as_claimed(sampler.draw(random, Spread(9, 0.0, 2)))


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
