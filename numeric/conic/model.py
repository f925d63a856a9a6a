"""A problem, translated once so that it can be compiled and evaluated on any data."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from numeric.arrays.operations import defined
from numeric.arrays.scalars import MINUS_ONE, ONE, Array, Axes, Scalar, Values, magnitude, product
from numeric.arrays.translate import scope_of
from numeric.conic.attempts import attempts
from numeric.conic.builder import MAX_UNKNOWNS, Builder, UndefinedCoefficientError
from numeric.conic.forms import Form, NotConvexError, form_of
from numeric.conic.interior import Attempt, Claim
from numeric.conic.links import ConstraintLink, SemidefiniteLink, implied_constraints, links_of
from numeric.conic.program import ConeProgram, is_balanced, is_stationary, may_run_off
from numeric.conic.recogniser import Recogniser, quotients_with_edges
from numeric.conic.triplets import Triplets, joined, merged
from proofs.language.build import ZERO, declared_bounds
from proofs.language.syntax import Constraint, Expr, Problem
from proofs.meaning.expansion import expanded_problem, unshadowed_problem

if TYPE_CHECKING:
    from numeric.smooth.envelopes import Envelope


@dataclass(frozen=True)
class Compiled:
    """A cone program, and where the user's variables and constraints are in it. Discarded rows are negative."""

    program: ConeProgram
    columns: Mapping[str, Array]
    rows: tuple[Array, ...]
    curved: tuple[Expr | None, ...]
    """The terms that keep it from being a linear or quadratic program."""
    envelopes: tuple[Envelope, ...] = ()
    """The functions that have no cone form. The program lacks their tangents."""

    def multipliers(self, z: Array) -> tuple[Array, ...]:
        """Those of the links, from those of the program's rows."""
        padded = np.append(z, np.zeros(max(len(self.program.offset) - len(z), 0) + 1, z.dtype))
        # An entry off the diagonal of a semidefinite matrix stands for two.
        if self.program.matrices:
            padded[self.program.off_diagonal] /= 2
        return tuple(np.asarray(padded[np.maximum(rows, -1)]) for rows in self.rows)


@dataclass(frozen=True)
class Proposal:
    """What a solver says, in the user's variables. `numeric.status` decides whether to believe it."""

    claim: Claim
    point: Mapping[str, Array] = field(default_factory=dict)
    multipliers: tuple[Array, ...] = ()
    """One array for each link."""
    bound: float = math.nan
    """The lower bound that the multipliers give, on the objective times the model's sign."""
    slack: float = math.inf
    """The Lagrangian's gradient times the point, in absolute values: how far the bound may be off."""
    size: float = 0.0
    """Of the terms of the objective and of the bound. A value far below this counts as 0."""
    is_stationary: bool = False
    """The terms of each entry of the Lagrangian's gradient cancel, unless the objective curves in that entry."""
    is_balanced: bool = False
    """All of the gradient nearly vanishes, so the multipliers are fit to show."""
    may_run_off: bool = False
    """There are signs that the point or the multipliers would grow without end if the solver went on."""
    coefficients: float = math.inf
    """How many the cone program has."""
    run: Attempt | None = None


@dataclass(frozen=True)
class _Plan:
    recogniser: Recogniser
    objective: Form
    constraints: tuple[tuple[ConstraintLink, Form], ...]
    has_domain: bool
    """False where no point gives the terms a value, though the cones would not show it."""


class Model:
    """Evaluation reads the problem as it is written; only compilation looks for the functions in it."""

    relaxed = False
    """Whether the cone program may have better points than the problem."""

    def __init__(self, problem: Problem) -> None:
        self.typed, problem = problem, unshadowed_problem(expanded_problem(problem))
        self.problem = problem
        self.sign = 1 if problem.sense == "minimize" else -1
        self.scope = scope_of(problem.setting, problem.variables)
        self.objective = self.scope.scalar(problem.objective)
        self.constraints = (*problem.constraints, *declared_bounds(problem.variables))
        """Declared bounds come last. The solver gives them multipliers, which have no names."""
        self.links = links_of(self.constraints, self.scope)
        self._plan: _Plan | None = None
        self._smooth = False

    @cached_property
    def objective_size(self) -> Scalar:
        return magnitude(self.objective)

    @cached_property
    def domain(self) -> tuple[ConstraintLink, ...]:
        """What the terms ask of the variables. The cones keep to it, and a proposed point is held to it."""
        return links_of(implied_constraints(self.problem, edges=False), self.scope)

    def unknowns(self) -> dict[str, Axes]:
        return {variable.name: self.scope.layouts[variable.name].axes for variable in self.problem.variables}

    def with_fixed(self, names: Collection[str], constraints: Iterable[Constraint]) -> Model:
        """The search for a point that meets these constraints, where the named variables are data."""
        problem = self.problem
        known = tuple(each for each in problem.variables if each.name in names)
        others = tuple(replace(each, bounds=None) for each in problem.variables if each.name not in names)
        setting = replace(problem.setting, givens=problem.setting.givens + known)
        return Model(Problem(setting, others, "minimize", ZERO, tuple(constraints)))

    def rewritten(self, scalar: Scalar) -> Scalar:
        """What is compiled in place of an objective or a constraint."""
        return scalar

    def point_at(self, compiled: Compiled, x: Array, data: Values) -> dict[str, Array]:
        """The user's variables at a point of the cone program."""
        return {name: x[columns] for name, columns in compiled.columns.items()}

    def proposals(self, data: Values) -> Iterator[Proposal]:
        """One for each attempt of the solver, for as long as more are asked for."""
        compiled = self.compile(data)
        for program, run in _runs(compiled):
            if run.status != "optimal":
                yield Proposal(run.status)
            elif np.isfinite(run.error):
                if not (program.cost.any() or len(program.hessian.rows)):
                    # Any feasible point is optimal, and multipliers of 0 show it.
                    run = replace(run, z=0 * run.z, bound=float(program.constant), slack=0.0)
                yield Proposal(
                    "optimal",
                    self.point_at(compiled, run.x, data),
                    compiled.multipliers(run.z),
                    run.bound,
                    run.slack,
                    run.size,
                    is_stationary(program, run.x, run.z),
                    is_balanced(program, run.x, run.z, len(compiled.program.cost)),
                    may_run_off(program, run.x, run.z),
                    math.inf if compiled.envelopes else program.weight,
                    run,
                )

    def compile(self, data: Values) -> Compiled:
        """With cones alone where they suffice, and else with tangents too."""
        try:
            compiled = self._compiled(data)
        except NotConvexError:
            if self._smooth:
                raise
            self._smooth, self._plan = True, None
            compiled = self._compiled(data)
        self.relaxed |= bool(compiled.envelopes)
        if compiled.envelopes and data.exact:
            from numeric.smooth.infeasibility import with_contradictory_tangents

            return with_contradictory_tangents(compiled, self._compiled(data.rounded()))
        return compiled

    def _compiled(self, data: Values) -> Compiled:
        builder = Builder(data.including({}))
        symmetric = {variable.name for variable in self.problem.variables if variable.matrix}
        columns = {
            name: (builder.new_symmetric if name in symmetric else builder.new_columns)(data.shape(axes))
            for name, axes in self.unknowns().items()
        }
        builder.values.arrays.update(columns)
        plan = self._planned(data)
        builder.minimise(plan.objective)
        rows = []
        for link, form in plan.constraints:
            if isinstance(link, SemidefiniteLink):
                upper = builder.new_semidefinite(
                    link.axes[:-1], link.live, data.shape(link.axes)[-1], link.axes[-1].high
                )
                builder.put(form, upper, 0)
                builder.curved.append(link.constraint.comparison.operands[link.place])
                rows.append(np.maximum(upper, upper.swapaxes(-1, -2)))
                continue
            rows.append(builder.new_cones("zero" if link.relation == "=" else "nonnegative", link.axes, link.live))
            builder.put(form, rows[-1], 0 if link.relation == "=" else -1)
        if not plan.has_domain:
            builder.put(form_of(MINUS_ONE, ()), builder.new_cones("nonnegative", (), None), 0)
        return Compiled(
            _assembled(builder),
            {name: numbers - 1 for name, numbers in columns.items()},
            tuple(numbers - 1 for numbers in rows),
            tuple(builder.curved),
            tuple(builder.envelopes),
        )

    def recogniser(self, data: Values) -> Recogniser:
        return self._planned(data).recogniser

    def _planned(self, data: Values) -> _Plan:
        if self._plan is None or not self._plan.recogniser.suits(data):
            recogniser = Recogniser(data, self._smooth, quotients_with_edges(self.problem))
            recogniser.note_signs(self.problem, self.scope)
            scope = replace(self.scope, special=recogniser)
            objective = product([ONE if self.sign > 0 else MINUS_ONE, scope.scalar(self.problem.objective)])
            links = links_of(self.constraints, scope)
            forms = tuple((link, self._form(link)) for link in links)
            has_domain = recogniser.has_needed_terms(self.problem, self.scope)
            self._plan = _Plan(recogniser, form_of(self.rewritten(objective), ()), forms, has_domain)
        return self._plan

    def _form(self, link: ConstraintLink) -> Form:
        """What has to lie in the link's cone."""
        if isinstance(link, SemidefiniteLink):
            return form_of(link.matrix, link.matrix_axes)
        return form_of(self.rewritten(product([MINUS_ONE, link.function])), link.axes)


def _runs(compiled: Compiled) -> Iterator[tuple[ConeProgram, Attempt]]:
    if not compiled.envelopes:
        return ((compiled.program, run) for run in attempts(compiled.program))
    from numeric.smooth.newton import Relaxation

    return Relaxation(compiled.program, compiled.envelopes).rounds()


def _assembled(builder: Builder) -> ConeProgram:
    dtype = object if builder.values.exact else float
    matrix = joined(builder.pieces)
    matrix = merged(matrix.where(matrix.rows >= 0) if matrix.rows.min(initial=0) < 0 else matrix)
    hessian = joined(builder.hessian)
    hessian = merged(Triplets(hessian.rows % MAX_UNKNOWNS - 1, hessian.columns % MAX_UNKNOWNS - 1, hessian.entries))
    if not (builder.values.exact or (defined(matrix.entries) and defined(hessian.entries))):
        raise UndefinedCoefficientError(None)
    cost, offset = np.zeros(builder.width, dtype), np.zeros(builder.height, dtype)
    in_cost, constants = matrix.rows == 0, int(matrix.columns.searchsorted(1))
    cost[matrix.columns[in_cost]] = matrix.entries[in_cost]
    offset[matrix.rows[:constants]] = matrix.entries[:constants]
    in_cost[:constants] = True
    rows, columns, entries = matrix.where(~in_cost)
    cones = tuple(cones._replace(first=cones.first - 1) for cones in builder.cones)
    return ConeProgram(hessian, cost[1:], cost[0], Triplets(rows - 1, columns - 1, entries), offset[1:], cones)
