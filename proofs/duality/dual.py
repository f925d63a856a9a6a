"""From a problem to its Lagrangian dual."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from proofs.duality import narration
from proofs.duality.composite.equivalence import same_value, split_steps
from proofs.duality.composite.normalising import Normalisation, normalised
from proofs.duality.composite.splitting import Split, split_problem
from proofs.duality.double_sums import with_double_sums
from proofs.duality.dual_function import DualFunction, assemble
from proofs.duality.lagrangian import Lagrangian, form_lagrangian
from proofs.duality.minimisation.by_conjugate import piece_minimum, slope_of
from proofs.duality.minimisation.by_variable import minimise_lagrangian
from proofs.duality.minimisation.results import Minimum
from proofs.duality.multipliers import name_multipliers
from proofs.duality.proof_steps import index_by_index, instantiated
from proofs.duality.refusals import checked
from proofs.duality.results import Dual, Step
from proofs.duality.same_value import at_point, carried, chained, everywhere
from proofs.duality.segments import TooShortError
from proofs.duality.simplification import Simplification, simplify_dual
from proofs.duality.stationarity import Gradient, gradient
from proofs.kernel import Theorem, all_of, assume, degree, discharge, weaken
from proofs.language import build
from proofs.language.errors import InputError, UndecidedError
from proofs.language.syntax import Constraint, Name, Problem, Prose
from proofs.meaning import goals
from proofs.reading.checking import check_problem


@dataclass(frozen=True)
class Derivation:
    """Everything on the way from a problem to its dual."""

    primal: Problem
    """As it was given. The split problem may assume more of the sizes."""
    split: Split
    function: DualFunction
    slopes: Gradient
    simplifications: tuple[Simplification, ...]

    @property
    def lagrangian(self) -> Lagrangian:
        return self.function.lagrangian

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
        links = [(step.before, step.after, step.theorem) for step in self.simplifications]
        return chained(links) if links else None

    @cached_property
    def outright(self) -> DualFunction | None:
        """The optimal value in closed form, where there are no constraints and every square can be completed."""
        if (
            self.lagrangian.multipliers
            or not (minimisation := minimise_lagrangian(self.lagrangian, ())).segments
            or minimisation.kept
        ):
            return None
        return assemble(minimisation)

    @cached_property
    def normalisation(self) -> Normalisation | None:
        return normalised(self.problem, self.lagrangian.setting) if self.split.pieces else None

    @cached_property
    def final(self) -> tuple[Problem, Theorem | None]:
        """The dual that is printed, and that it has the optimal value of the first."""
        if (last := self.normalisation) is None:
            return self.problem, self.simplification
        earlier = [(self.function.problem, self.problem, self.simplification)] if self.simplification else []
        return last.after, chained([*earlier, (last.before, last.after, last.theorem)])

    @cached_property
    def dual(self) -> Dual:
        lagrangian, theorems = self.lagrangian, _theorems(self)
        _check_indices(self.final[0], self.primal)
        return Dual(
            self.primal,
            self.split.problem if self.split.problem != self.primal else self.primal,
            lagrangian.multipliers,
            lagrangian.tree,
            self.final[0],
            with_double_sums(self.final[0]),
            (*([self.normalisation.equation] if self.normalisation else []), *self.recovery),
            tuple(_steps(self)),
            theorems,
            citations(theorems),
            strong_duality_in_words(self),
        )

    @property
    def recovery(self) -> tuple[Constraint, ...]:
        solutions = (block.solution for block in reversed(self.function.minimisation.blocks))
        eliminated = (each for step in reversed(self.simplifications) for each in step.eliminated)
        found = [solution.equation for solution in solutions if solution and solution.forced]
        return (*found, *(equation for each in eliminated for equation in each.equations))


def derive_dual(problem: Problem) -> Dual:
    """The Lagrangian dual of a convex problem. Raises `UndecidedError` unless the kernel has checked all of it."""
    with checked("the dual function", problem.objective.span):
        return derivation(problem).dual


@lru_cache(maxsize=8)
def derivation(primal: Problem) -> Derivation:
    """Form the Lagrangian, minimise it over each variable, and simplify what is left."""
    problem = primal
    while True:
        try:
            split, function = _convex_if_possible(problem)
            slopes = gradient(function.lagrangian.term, function.lagrangian.polynomial, function.lagrangian.context)
            break
        except TooShortError as error:
            problem = _lengthened(primal, problem, error)
    return Derivation(primal, split, function, slopes, tuple(_simplified(split, function)))


def _convex_if_possible(problem: Problem) -> tuple[Split, DualFunction]:
    """Dorn's form is not convex if its curvature holds multipliers. A copy of the variable in a constraint may help."""
    first = _dual_function(*_split(problem, frozenset()))
    if not (names := first[1].minimisation.bilinear):
        return first
    second = _dual_function(*_split(problem, frozenset(names)))
    return first if second[1].minimisation.bilinear else second


def _lengthened(primal: Problem, problem: Problem, error: TooShortError) -> Problem:
    size, own = Name(error.size.name), len(primal.setting.assumptions)
    known = problem.setting.assumptions
    others = (each for each in known[own:] if each.comparison.operands[0] != size)
    longer = Constraint(build.compare(size, ">=", build.number(error.least)))
    if longer in known:
        raise UndecidedError(f"the ranges that depend on `{size.text}` cannot be put in order", problem.objective.span)
    return replace(problem, setting=replace(problem.setting, assumptions=(*known[:own], *others, longer)))


def _split(problem: Problem, copied: frozenset[str]) -> tuple[Split, Lagrangian, list[Minimum]]:
    """A function gets a copy of its variable where that has no one slope, or where the dual would have no variable."""
    while True:
        split = split_problem(problem, copied)
        owned = [variable for piece in split.pieces for variable in piece.variables]
        try:
            lagrangian = form_lagrangian(split.problem, {variable.name for variable in owned})
        except UndecidedError:
            # A quadratic such as (x + y)^2 - x*y is convex only as a whole.
            if split.pieces or any(link.tie != "=" for link in split.links):
                raise
            split = replace(split, problem=problem)
            lagrangian = form_lagrangian(problem, ())
        slopes = {variable.name: slope_of(variable, lagrangian) for variable in owned}
        known = {name: slope for name, slope in slopes.items() if slope and lagrangian.multipliers}
        if len(known) == len(slopes):
            return split, lagrangian, [piece_minimum(piece, known, lagrangian) for piece in split.pieces]
        if (awkward := slopes.keys() - known.keys()) <= copied:
            raise UndecidedError(
                f"the coefficient of `{min(awkward)}` in the Lagrangian has no one formula", problem.objective.span
            )
        copied |= awkward


def _dual_function(split: Split, lagrangian: Lagrangian, minima: list[Minimum]) -> tuple[Split, DualFunction]:
    """With no multiplier, the dual keeps the primal's variables, since a problem has to have some."""
    kept = frozenset(segment.symbol for segment in lagrangian.polynomial if not lagrangian.multipliers)
    return split, assemble(minimise_lagrangian(lagrangian, minima, kept))


def _simplified(split: Split, function: DualFunction) -> list[Simplification]:
    lagrangian = function.lagrangian
    typed = {each.declaration.name for each in name_multipliers(split.primal)}
    introduced = {each.declaration.name for each in lagrangian.multipliers if each.equality} - typed
    variables = frozenset(lagrangian.primal.variables)
    signed = [row for row in reversed(lagrangian.rows) if not row.equality]
    signed.sort(key=lambda row: len(row.function.free & variables) + row.function.height)
    return simplify_dual(function.problem, introduced, [row.multiplier.name for row in signed], lagrangian.setting)


def weak_duality(derived: Derivation, primal: Problem, final: Problem, same: Theorem | None) -> Theorem:
    """Between the primal, as typed or as split, and a dual that has the `same` value as the first."""
    function, split = derived.function, derived.split.problem
    first, theorem = goals.program(split), function.ordered
    second = goals.apart(goals.program(final), first)
    if same:
        bounded = everywhere(theorem, function.saddle.dual)
        bounded = carried(same, final, function.problem, bounded, first.objective)
        theorem = at_point(bounded, second, {}, assume(second.feasible), first.objective)
    if primal != split and derived.splitting:
        bounded = carried(derived.splitting, primal, split, everywhere(theorem, first), second.objective)
        first = goals.program(primal)
        theorem = at_point(bounded, first, {}, assume(first.feasible), second.objective)
        # A residual that the dual keeps is no variable of the typed primal, so it needs no twin there.
        theorem = discharge(second.feasible, theorem)
        theorem = instantiated(
            theorem, {goals.twin(x): x for x in goals.program(final).variables if x not in first.variables}
        )
    theorem = discharge(
        first.feasible, discharge(second.feasible, theorem) if second.feasible in theorem.hypotheses else theorem
    )
    return weaken(theorem, goals.weak_duality(primal, final))


def _theorems(derived: Derivation) -> dict[str, Theorem]:
    function, split, saddle = derived.function, derived.split, derived.function.saddle
    infimum, (final, same) = function.infimum(), derived.final
    claims = {
        "gap_identity": (function.gap_identity(), saddle.gap_identity(function.gap, function.environment)),
        "lower_bound": (function.lower_bound(), saddle.lower_bound()),
        "infimum": (infimum, saddle.infimum()),
        "unbounded": (function.unbounded(infimum), saddle.unbounded()),
        "weak_duality": (weak_duality(derived, split.primal, final, same), goals.weak_duality(split.primal, final)),
    }
    if (defined := goals.has_values(split.primal)) != all_of():
        with checked("that each term has a value throughout the domain", split.primal.objective.span):
            claims["defined"] = (index_by_index(defined, derived.lagrangian.setting), defined)
    if outright := derived.outright:
        claims["closed_form_bound"] = (outright.lower_bound(), outright.saddle.lower_bound())
        claims["closed_form"] = (outright.infimum(), outright.saddle.infimum())
    if derived.splitting:
        claims["splitting"] = (derived.splitting, goals.same_value(split.primal, split.problem))
    if same:
        claims["simplification"] = (same, goals.same_value(function.problem, final))
    return {name: goals.accept(theorem, goal, derived.problem.setting) for name, (theorem, goal) in claims.items()}


def _check_indices(dual: Problem, primal: Problem) -> None:
    """The kernel's families have an entry at every index, so its theorems do not say that these are in range."""
    try:
        check_problem(dual)
    except InputError as error:
        raise UndecidedError(
            f"the dual cannot be written as a problem: {error.cause}", primal.objective.span
        ) from error


def citations(theorems: dict[str, Theorem]) -> tuple[str, ...]:
    return tuple(sorted({name for theorem in theorems.values() for name in theorem.cited}))


def _steps(derived: Derivation) -> Iterator[Step]:
    if derived.split.primal != derived.primal:
        yield narration.assumption_step(derived.primal, derived.split.primal)
    if derived.splitting:
        yield from split_steps(derived.split)
    yield narration.lagrangian_step(derived.lagrangian)
    yield from narration.minimisation_steps(derived.function, derived.slopes, derived.outright)
    yield from narration.function_steps(
        derived.function, final=not (derived.normalisation or any(step.eliminated for step in derived.simplifications))
    )
    for step in derived.simplifications:
        yield from narration.simplification_steps(step, final=step.after == derived.final[0])
    if derived.normalisation:
        yield derived.normalisation.step


def strong_duality_in_words(derived: Derivation) -> Prose:
    lagrangian = derived.lagrangian
    variables = frozenset(lagrangian.primal.variables)
    curved = any(degree(row.function, variables) > 1 for row in lagrangian.rows)
    interior = lagrangian.primal.domain != all_of()
    if not lagrangian.rows:
        return ("There are no constraints, so the two optimal values are equal.",)
    if not curved and not interior:
        return ("The constraints are affine, so the two optimal values are equal whenever the primal is feasible.",)
    demands = ["satisfies each constraint that is not affine strictly"] * curved
    demands += ["lies in the interior of the functions' domain"] * interior
    slater = f"some feasible point {' and '.join(demands)}"
    return (f"The two optimal values are equal under Slater's condition, which is assumed: {slater}.",)
