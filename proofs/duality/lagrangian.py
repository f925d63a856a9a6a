"""The Lagrangian of a convex problem, as it is printed and as the kernel sees it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

from proofs.duality.composite.places import assumed
from proofs.duality.composite.results import Split
from proofs.duality.curvature import Curvature, check_curvature
from proofs.duality.multipliers import lagrangian_of, name_multipliers
from proofs.duality.programs import program
from proofs.duality.proof_steps import at_indices, indices_of
from proofs.duality.results import Multiplier
from proofs.duality.segments import Segment, at_member, whole
from proofs.duality.terms import of_degree
from proofs.kernel import Formula, Row, Symbol, Term, Theorem, assume, combine, eq, ge, le, product
from proofs.language import build
from proofs.language.syntax import Constraint, Expr, Problem
from proofs.language.trees import free_names
from proofs.meaning.goals import Program
from proofs.meaning.lowering import Environment, lower, lower_statement, lower_tensor, symbol_of
from proofs.tactics import Context
from proofs.tactics.binders import inside


@dataclass(frozen=True, eq=False)
class Lagrangian:
    split: Split
    multipliers: tuple[Multiplier, ...]
    rows: tuple[Row, ...]
    """One for each multiplier."""
    tree: Expr
    environment: Environment
    signs: tuple[Constraint, ...]
    setting: Context
    context: Context
    """The setting, and the signs of the multipliers."""
    polynomial: tuple[Segment, ...]
    """The variables in which it is a polynomial."""

    @property
    def problem(self) -> Problem:
        return self.split.problem

    @property
    def primal(self) -> Program:
        return program(self.problem)

    @cached_property
    def term(self) -> Term:
        """What is minimised: the Lagrangian, or minus it where the problem maximises."""
        return self.primal.sign * lower(self.tree, self.environment)

    @cached_property
    def curvature(self) -> Curvature:
        variables = frozenset(segment.symbol for segment in self.polynomial)
        others = frozenset(map(symbol_of, self.problem.variables)) - variables
        return check_curvature(
            self.problem, self.multipliers, self.rows, self.environment, variables, others, self.setting
        )

    @cached_property
    def weights(self) -> frozenset[Symbol]:
        return frozenset(row.multiplier for row in self.rows)

    @property
    def of_bounds(self) -> list[Multiplier]:
        """The multipliers of declared bounds, which have one only where they cannot be a domain."""
        declared = [link for each in self.split.primal.variables if each.bounds for link in build.links(each.bounds)]
        typed = [link for each in self.split.primal.constraints for link in build.links(each.comparison)]
        return [each for each in self.multipliers if each.constraint.comparison in set(declared) - set(typed)]

    @property
    def bounded_quadratics(self) -> frozenset[Symbol]:
        """The variables with such bounds that are not linear. Dorn's form keeps them, and needs no such multiplier."""
        names = {name for each in self.of_bounds for name in free_names(each.function)}
        variables = frozenset(each.symbol for each in self.polynomial)
        return frozenset(x for x in variables & of_degree(self.term, variables, 2).free if x.name in names)

    @property
    def unwanted(self) -> list[str]:
        """The multipliers of the constraints that are kept."""
        return [each.declaration.name for each in self.multipliers if each.constraint.kept]

    @cached_property
    def sign_formulas(self) -> tuple[Formula, ...]:
        return tuple(lower_statement(sign, self.environment) for sign in self.signs)

    def satisfied(self, row: Row, feasible: Theorem) -> Theorem:
        """The row's constraint at its general index, from the theorem that the primal is feasible."""
        goal = eq(row.function) if row.equality else le(row.function)
        return at_indices(feasible, indices_of(row.ranges), goal, inside(row.ranges, self.setting))

    def slack(self, row: Row, feasible: Theorem) -> Theorem:
        """`multiplier*function <= 0` at the row's general index, or `= 0` for an equation."""
        satisfied = self.satisfied(row, feasible)
        if row.equality:
            return combine(eq(-row.weight * row.function), [(-row.weight, satisfied)])
        sign, local = assume(row.each(ge(row.weight))), inside(row.ranges, self.setting)
        return product(at_indices(sign, indices_of(row.ranges), ge(row.weight), local), satisfied)


@lru_cache(maxsize=4)
def form_lagrangian(split: Split) -> Lagrangian:
    """Raises `UndecidedError` unless the problem is convex in the variables that no function has to itself."""
    lagrangian = unchecked_lagrangian(split)
    _ = lagrangian.curvature
    return lagrangian


def unchecked_lagrangian(split: Split) -> Lagrangian:
    problem, elsewhere = split.problem, {variable.name for piece in split.pieces for variable in piece.variables}
    multipliers = name_multipliers(problem)
    environment = Environment.of(problem).declare(*(multiplier.declaration for multiplier in multipliers))
    rows = tuple(_row(multiplier, environment) for multiplier in multipliers)
    signs = tuple(
        Constraint(build.compare(build.member(each.declaration), ">=", build.ZERO), each.declaration.ranges)
        for each in multipliers
        if not each.equality
    )
    setting = assumed(problem.setting)
    context = setting.assuming(*(lower_statement(sign, environment) for sign in signs))
    segments = tuple(whole(each, environment) for each in problem.variables if each.name not in elsewhere)
    tree = lagrangian_of(problem, multipliers)
    return Lagrangian(split, multipliers, rows, tree, environment, signs, setting, context, segments)


def _row(multiplier: Multiplier, environment: Environment) -> Row:
    declaration = multiplier.declaration
    box = whole(declaration, environment).box
    function = lower_tensor(multiplier.function, at_member(declaration, indices_of(box), environment))
    entry = function.at(*indices_of(box[len(declaration.ranges) :][: len(function.sizes)]))
    return Row(symbol_of(declaration), box, entry, multiplier.equality)
