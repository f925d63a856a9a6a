"""From a problem to its Lagrangian dual."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, cast

from proofs.duality import narration
from proofs.duality.composite.equivalence import same_value, split_steps
from proofs.duality.composite.results import Split
from proofs.duality.conventions import Convention, as_constraint, by_convention
from proofs.duality.curvature import IndefiniteError
from proofs.duality.dual_function import DualFunction, assemble
from proofs.duality.lagrangian import Lagrangian, form_lagrangian
from proofs.duality.minimisation.by_variable import Minimisation, minimise_lagrangian
from proofs.duality.partial_duals import keeping
from proofs.duality.preparation import assume_long_ranges, assume_ordered_bounds, split_composite_terms
from proofs.duality.programs import program, proposed_domain, prove_well_posed
from proofs.duality.proof_steps import instantiated
from proofs.duality.refusals import checked
from proofs.duality.results import Dual, Step
from proofs.duality.same_value import SameValue, Shortening, at_point, carried, chained, everywhere
from proofs.duality.shortening import shorten_dual
from proofs.duality.simplification import Simplification, simplify_dual
from proofs.duality.stationarity import Gradient, gradient
from proofs.duality.terms import holding, of_degree
from proofs.duality.textbook import in_notation, with_double_sums
from proofs.kernel import Theorem, assume, discharge, weaken
from proofs.language.build import statement_of
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Declaration, Problem, Statement, cached_by_place
from proofs.language.trees import free_names
from proofs.meaning import goals
from proofs.meaning.domain import Side, problem_conditions
from proofs.meaning.expansion import expanded_problem
from proofs.meaning.poles import forced_sign
from proofs.readback.notation import Notation
from proofs.reading.conditions import briefly

if TYPE_CHECKING:
    from proofs.duality.nonconvex import SemidefiniteBound


def derive_dual(problem: Problem, *, keep: Iterable[str] = ()) -> Dual:
    """The dual of a convex or quadratic problem. Raises `UndecidedError` unless the kernel has checked all of it.

    The constraints whose labels are in `keep` stay as a domain, and have no multiplier in the dual.
    """
    with checked("the dual function", problem.objective.span):
        return dualised(problem, keep).dual


def dualised(problem: Problem, keep: Iterable[str]) -> Derivation | SemidefiniteBound:
    """The derivation for a convex problem, or else the bound on a quadratic one. A text in `keep` is one label."""
    keep = (keep,) if isinstance(keep, str) else tuple(keep)
    try:
        return _partial_derivation(problem, keep)
    except IndefiniteError:
        from proofs.duality.nonconvex import semidefinite_bound

        if (bound := semidefinite_bound(problem)) is None:
            raise
    for kept in (each for each in problem.constraints if each.label in keep):
        cause = f"`{kept.label}` cannot be kept, since a problem that is not known to be convex has no partial dual"
        raise UndecidedError(cause, kept.span, "Leave each constraint to its multiplier, for the semidefinite dual.")
    return bound


def _partial_derivation(problem: Problem, keep: Iterable[str]) -> Derivation:
    """Raises `UndecidedError` if a bound that is to be kept has left a multiplier in the dual."""
    derived = derivation(keeping(problem, keep))
    moved = {each.name for each in derived.primal.variables if each not in problem.variables}
    for each in derived.lagrangian.of_bounds:
        if each.declaration in derived.final[0].variables and (names := moved.intersection(free_names(each.function))):
            cause = f"no closed form was found for the infimum over the bounds on `{min(names)}`"
            mend = "Leave them to their multipliers. They can be kept where the entries stand in separate terms."
            raise UndecidedError(cause, problem.objective.span, mend)
    return derived


@cached_by_place
def derivation(primal: Problem) -> Derivation:
    """Form the Lagrangian, minimise it over each variable, and simplify what is left."""
    return _simplified(primal, assemble(_made_convex(_minimised(_lagrangian(primal)))))


def in_dorns_form(primal: Problem) -> Derivation | None:
    """Where the dual divides a form by a multiplier, the other derivation, which keeps the form's variable."""
    if not derivation(primal).function.minimisation.divides_a_form:
        return None
    lagrangian = _lagrangian(primal)
    variables = frozenset(segment.symbol for segment in lagrangian.polynomial)
    curved = of_degree(holding(lagrangian.term, lagrangian.weights), variables, 2).free & variables
    return _simplified(primal, assemble(minimise_lagrangian(lagrangian, curved)))


def _lagrangian(primal: Problem) -> Lagrangian:
    return form_lagrangian(split_composite_terms(assume_long_ranges(assume_ordered_bounds(expanded_problem(primal)))))


def _simplified(primal: Problem, function: DualFunction) -> Derivation:
    simplifications = simplify_dual(function)
    simplest = simplifications[-1].after if simplifications else function.problem
    shortenings = shorten_dual(simplest, function.lagrangian)
    convention = by_convention(shortenings[-1].after if shortenings else simplest, function.lagrangian)
    return Derivation(primal, function, simplifications, (*shortenings, *filter(None, [convention])))


def _minimised(lagrangian: Lagrangian) -> Minimisation:
    """With no multiplier, the dual keeps the primal's variables, since a problem has to have some."""
    kept = frozenset(segment.symbol for segment in lagrangian.polynomial if not lagrangian.multipliers)
    return minimise_lagrangian(lagrangian, kept or lagrangian.bounded_quadratics)


def _made_convex(minimisation: Minimisation) -> Minimisation:
    """Dorn's form is not convex if its curvature holds multipliers. A copy of the variable in a constraint may help."""
    if not minimisation.bilinear:
        return minimisation
    split = split_composite_terms(minimisation.lagrangian.split.primal, copied=frozenset(minimisation.bilinear))
    with_copies = _minimised(form_lagrangian(split))
    # Where the objective curves too, `inv(P + lambda*Q)` is shorter than an inverse for each matrix.
    is_longer = with_copies.divides_a_form and minimisation.curves_without_multipliers
    return minimisation if with_copies.bilinear or is_longer else with_copies


@dataclass(frozen=True)
class Derivation:
    """Everything on the way from a problem to its dual."""

    primal: Problem
    """As it was given. The split problem may assume more of the sizes and the bounds."""
    function: DualFunction
    simplifications: tuple[Simplification, ...]
    shortenings: tuple[Shortening, ...]

    @property
    def lagrangian(self) -> Lagrangian:
        return self.function.lagrangian

    @property
    def split(self) -> Split:
        return self.lagrangian.split

    @property
    def convention(self) -> Convention | None:
        return next((each for each in self.shortenings if isinstance(each, Convention)), None)

    def joined(self, statements: Sequence[Statement]) -> Sequence[Statement]:
        """With no line of its own for an end of a chain, where the dual has a convention."""
        return self.convention.joined(statements) if self.convention else statements

    @cached_property
    def slopes(self) -> Gradient:
        """The derivatives of the whole Lagrangian, which are printed, and so are checked first."""
        return gradient(self.lagrangian.term, self.lagrangian.polynomial, self.lagrangian.context).checked()

    @property
    def problem(self) -> Problem:
        """The simplified dual, whose solutions extend to multipliers. The KKT theorems are about this one."""
        return self.simplifications[-1].after if self.simplifications else self.function.problem

    @cached_property
    def splitting(self) -> Theorem | None:
        """Splitting keeps the optimal value."""
        if self.split.problem == self.split.primal:
            return None
        with checked("the step to residual variables", self.primal.objective.span):
            return same_value(self.split, self.lagrangian.setting)

    @cached_property
    def simplification(self) -> Theorem | None:
        """Simplifying keeps the optimal value."""
        return chained(self.simplifications)

    @cached_property
    def outright(self) -> DualFunction | None:
        """The optimal value in closed form, where there are no constraints and every square can be completed."""
        if (
            self.lagrangian.multipliers
            or not (minimisation := minimise_lagrangian(self.lagrangian)).segments
            or minimisation.kept
        ):
            return None
        return assemble(minimisation)

    @cached_property
    def final(self) -> tuple[Problem, Theorem | None]:
        """The dual that is printed, and that it has the optimal value of the first."""
        if not self.shortenings:
            return self.problem, self.simplification
        return self.shortenings[-1].after, chained([*self.simplifications, *self.shortenings])

    @property
    def interim(self) -> tuple[Declaration, ...]:
        return tuple(dict.fromkeys(each for step in self.shortenings for each in step.before.variables))

    @cached_property
    def notation(self) -> Notation:
        multipliers = (each.declaration for each in self.lagrangian.multipliers)
        declared = (*self.interim, *self.split.problem.variables, *multipliers, *self.final[0].variables)
        return Notation.of(self.primal, self.problem.setting, declared)

    @cached_property
    def printing(self) -> tuple[SameValue, SameValue]:
        """The step to the primal's notation, and then that to the form that a page shows."""
        setting = self.lagrangian.setting
        printed = in_notation(self.final[0], self.notation, setting)
        return printed, with_double_sums(printed.after, setting)

    @cached_property
    def dual(self) -> Dual:
        lagrangian, theorems, written = self.lagrangian, _theorems(self), self.notation.written
        _require_same_poles(self.printing[0].after, self.primal)
        shortened = (each for step in reversed(self.shortenings) for each in step.equations)
        recovery = self.joined([statement_of(each) for each in (*shortened, *self.recovery)])
        return Dual(
            self.primal,
            written(self.split.problem) if self.split.problem != expanded_problem(self.primal) else self.primal,
            tuple(each.written(written) for each in lagrangian.multipliers),
            written(lagrangian.tree),
            self.printing[0].after,
            self.printing[-1].after,
            tuple(written(cast(Constraint, as_constraint(each))) for each in recovery),
            tuple(each.written(written) for each in _steps(self)),
            theorems,
            citations(theorems),
            narration.strong_duality_in_words(lagrangian),
            interim=tuple(map(written, self.interim)),
        )

    @cached_property
    def recovery(self) -> tuple[Constraint, ...]:
        solutions = (block.solution for block in reversed(self.function.minimisation.blocks))
        eliminated = (each for step in reversed(self.simplifications) for each in step.eliminated)
        found = [solution.equation for solution in solutions if solution and solution.forced]
        return (*found, *(equation for each in eliminated for equation in each.equations))


def weak_duality(derived: Derivation, primal: Problem, final: Problem, same: Theorem | None) -> Theorem:
    """Between the primal, as typed or as split, and a dual that has the `same` value as the first."""
    function, split = derived.function, derived.split.problem
    first, theorem = program(split), function.ordered
    second = goals.apart(program(final), first)
    if same:
        bounded = everywhere(theorem, function.saddle.dual)
        bounded = carried(same, program(final), program(function.problem), bounded, first.objective)
        theorem = at_point(bounded, second, {}, assume(second.feasible), first.objective)
    if primal != split and derived.splitting:
        bounded = carried(derived.splitting, program(primal), first, everywhere(theorem, first), second.objective)
        first = program(primal)
        theorem = at_point(bounded, first, {}, assume(first.feasible), second.objective)
        # A residual that the dual keeps is no variable of the typed primal, so it needs no twin there.
        theorem = discharge(second.feasible, theorem)
        theorem = instantiated(
            theorem, {goals.twin(x): x for x in program(final).variables if x not in first.variables}
        )
    theorem = discharge(
        first.feasible, discharge(second.feasible, theorem) if second.feasible in theorem.hypotheses else theorem
    )
    return weaken(theorem, goals.weak_duality(program(primal), program(final)))


def _theorems(derived: Derivation) -> dict[str, Theorem]:
    function, split, lagrangian = derived.function, derived.split, derived.lagrangian
    infimum, (final, same) = function.infimum(), derived.final
    duals, shown = (function.problem, derived.problem, derived.printing[0].after), derived.printing[-1].after
    printed = goals.Dualisation(split.primal, split.problem, lagrangian.tree, tuple(lagrangian.signs), duals, shown)
    with checked("that the domains are those which the texts have", split.primal.objective.span):
        defined = prove_well_posed(split.primal, printed.problems, lagrangian.setting)
    theorems = {
        "defined": defined,
        "lower_bound": function.lower_bound(),
        "infimum": infimum,
        "unbounded": function.unbounded(infimum),
        "weak_duality": weak_duality(derived, split.primal, final, same),
        "splitting": derived.splitting,
        "simplification": same or derived.printing[0].theorem,
        "shown": derived.printing[1].theorem,
    }
    others = {
        "gap_identity": (function.gap_identity(), function.saddle.gap_identity(function.gap, function.environment))
    }
    if outright := derived.outright:
        others["closed_form_bound"] = (outright.lower_bound(), outright.saddle.lower_bound())
        others["closed_form"] = (outright.infimum(), outright.saddle.infimum())
    steps = {name: goals.accept(theorem, goal, derived.problem.setting) for name, (theorem, goal) in others.items()}
    return steps | printed.accept(theorems, proposed_domain)


def _require_same_poles(dual: Problem, primal: Problem) -> None:
    """A divisor is read on the side that the constraints force. In a dual, that must be the side that was derived."""
    for side in (need for need in problem_conditions(dual) if isinstance(need, Side)):
        shows = (briefly(forced_sign(dual, side, order), goals.premises(dual.setting)) for order in ("<=", ">="))
        if next(shows) and not next(shows):
            cause = (
                f"the dual has no feasible point: it needs `{to_source(side.positive)} > 0`, against its constraints"
            )
            raise UndecidedError(cause, primal.objective.span, "The problem is likely to be unbounded.")


def citations(theorems: dict[str, Theorem]) -> tuple[str, ...]:
    return tuple(sorted({name for theorem in theorems.values() for name in theorem.cited}))


def _steps(derived: Derivation) -> Iterator[Step]:
    yield from narration.assumption_steps(derived.primal, derived.split.primal)
    if derived.splitting:
        yield from split_steps(derived.split)
    yield from narration.kept_steps(derived.lagrangian)
    yield narration.lagrangian_step(derived.lagrangian)
    if convention := derived.convention:
        yield Step(convention.reason)
        yield from (convention.shown(step, derived.function.environment) for step in _later_steps(derived))
    else:
        yield from _later_steps(derived)


def _later_steps(derived: Derivation) -> Iterator[Step]:
    """A multiplier is put in blocks before any line names its entries."""
    first = [each for each in derived.shortenings if each.is_notation]
    shortenings = [each for each in derived.shortenings if each is not derived.convention and not each.is_notation]

    @cache
    def in_blocks(node: Any) -> Any:
        for each in first:
            node = each.earlier(node, derived.notation.environment, derived.lagrangian.setting)
        return node

    yield from (Step(each.reason, each.equations) for each in first)
    yield from (step.written(in_blocks) for step in _first_duals(derived, shortenings, in_blocks))
    yield from (Step(each.reason, each.equations) for each in shortenings)


def _first_duals(
    derived: Derivation, shortenings: Sequence[Shortening], in_blocks: Callable[[Constraint], Constraint]
) -> Iterator[Step]:
    function, notation = derived.function, derived.notation
    yield from narration.minimisation_steps(function, derived.slopes, derived.outright, notation, in_blocks)
    yield from narration.function_steps(
        function,
        notation,
        final=not (shortenings or any(step.eliminated for step in derived.simplifications)),
    )
    for step in derived.simplifications:
        yield from narration.simplification_steps(step, final=step.after == derived.problem and not shortenings)
