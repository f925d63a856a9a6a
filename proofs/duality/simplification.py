"""The first dual without the multipliers that an equation gives, and without those that only take up slack.

Each solution of the simpler dual extends to all the multipliers, so the KKT conditions can be stated in its terms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.duality.dual_function import DualFunction
from proofs.duality.elimination.by_equation import Elimination, substitutions, without_slack
from proofs.duality.elimination.printing import Formulas, as_problem, formula_for
from proofs.duality.elimination.standard_form import StandardForm, form_of
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.multipliers import name_multipliers
from proofs.duality.programs import program
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import Point, SameValue
from proofs.duality.segments import Segment
from proofs.kernel import Term, Theorem, conjoin, degree
from proofs.language.syntax import Constraint, Fold, Problem
from proofs.language.trees import free_names, walk
from proofs.tactics import Context


@dataclass(frozen=True)
class Part:
    """The value of the general entry in one segment of a variable."""

    segment: Segment
    value: Term

    @property
    def equation(self) -> Constraint:
        return self.segment.indexing.constraint([self.segment.entry, self.value], "=")


@dataclass(frozen=True)
class Eliminated:
    """A variable that is gone from the dual."""

    whole: Segment
    parts: tuple[Part, ...]

    @cached_property
    def equations(self) -> tuple[Constraint, ...]:
        return tuple(each.equation for each in self.parts)


@dataclass(frozen=True)
class Simplification(SameValue):
    eliminated: tuple[Eliminated, ...]
    slack: bool
    """The variables only took up the slack of inequalities."""
    point: Point
    """Their values."""
    forth: Theorem
    """The constraints before, as a hypothesis, give those after."""
    back: Theorem
    """The constraints after give those before, at the `point`."""


def simplify_dual(function: DualFunction) -> tuple[Simplification, ...]:
    """Substitute for each multiplier of a residual that an equation gives; then drop those that only take up slack.

    A step that cannot be proved is left out, which leaves a dual that is right but longer.
    """
    lagrangian, problem = function.lagrangian, function.problem
    slack, steps = _slack_candidates(lagrangian), []
    # Where the primal takes rows or columns, a vector that is listed by its entries is printed as one too.
    listed = any(isinstance(part, Fold) and part.operator == "vector" for part in walk(lagrangian.problem))
    # Of two matrices that one equation ties, a textbook keeps the one that is in the objective.
    priced = {each.name for each in problem.variables if each.matrix}.intersection(free_names(problem.objective))
    for name in sorted(_introduced(lagrangian), key=lambda each: each in priced):
        if step := substituted(problem, name, lagrangian.setting, slack, lagrangian.unwanted, listed):
            steps.append(step)
            problem = step.after
    form = form_of(problem, lagrangian.setting)
    for candidates in (slack, ()):
        with suppress(*NO_PROOF):
            elimination = without_slack(form, [form.named(name) for name in candidates])
            after = as_problem(problem, elimination.after)
            return tuple(steps) if after == problem else (*steps, _proved(elimination, problem, after))
    return tuple(steps)


def _introduced(lagrangian: Lagrangian) -> list[str]:
    """The multipliers of the equations that define residuals or semidefinite matrices, the last first."""
    own = name_multipliers(lagrangian.split.primal)
    typed = {each.declaration.name for each in own if not each.constraint.comparison.is_semidefinite}
    names = (each.declaration.name for each in reversed(lagrangian.multipliers) if each.equality)
    return [name for name in names if name not in typed]


def _slack_candidates(lagrangian: Lagrangian) -> list[str]:
    """The multipliers of the inequalities, first those that are unwanted and then those of the plainest."""
    variables = frozenset(lagrangian.primal.variables)
    signed = [row for row in reversed(lagrangian.rows) if not row.equality]
    signed.sort(key=lambda row: len(row.function.free & variables) + row.function.height)
    return sorted((row.multiplier.name for row in signed), key=lambda name: name not in lagrangian.unwanted)


def substituted(
    problem: Problem,
    name: str,
    setting: Context,
    slack: Sequence[str] = (),
    unwanted: Sequence[str] = (),
    listed: bool = False,
) -> Simplification | None:
    """The problem without this variable, if an affine equation gives it.

    The equation is left for a `slack` variable that it gives just as plainly, or that is `unwanted`.
    """
    form = form_of(problem, setting)
    with suppress(*NO_PROOF):
        for elimination, change in _readable_substitutions(form, name, listed):
            (solved,) = elimination.solved
            others = [x for x in form.variables if x.symbol in solved.value.free]
            rivals = [x for x in others if x.symbol.name in (slack if len(others) == 1 else unwanted)]
            if without_slack(form, rivals).gone:
                return None
            return _proved(elimination, problem, as_problem(problem, elimination.after, [change]))
    return None


def _readable_substitutions(form: StandardForm, name: str, listed: bool) -> Iterator[tuple[Elimination, Formulas]]:
    variable = form.named(name)
    for elimination in substitutions(form, variable) if len(form.variables) > 1 else ():
        (solved,) = elimination.solved
        plain = solved.sign and degree(solved.value, form.symbols) <= 1
        if plain and (change := formula_for(form.segment(variable), solved.value, listed)):
            yield elimination, change


def _proved(elimination: Elimination, before: Problem, after: Problem) -> Simplification:
    first, second, eliminated = program(before), program(after), []
    forth, back = elimination.forth(first, second), elimination.back(first, second)
    both = conjoin(elimination.no_better(first, second, forth), elimination.no_worse(first, second, back))
    for variable, solved in elimination.gone.items():
        whole = elimination.before.segment(variable)
        eliminated.append(Eliminated(whole, tuple(Part(replace(whole, box=s.line.box), s.value) for s in solved)))
    return Simplification(before, after, both, tuple(eliminated), elimination.slack, elimination.point, forth, back)
