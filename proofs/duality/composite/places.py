"""A place in a problem: the ranges around it, and what is known there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from proofs.duality.proof_steps import at_own_indices, for_each_of
from proofs.functions import spelling
from proofs.kernel import Formula, Term, Theorem, assume, conjuncts, weaken, within
from proofs.language.dimensions import Shape
from proofs.language.shapes import shape_within
from proofs.language.syntax import (
    Comparison,
    Definition,
    Expr,
    Name,
    Node,
    Problem,
    Range,
    Setting,
    Statement,
    Subscript,
    cached_by_place,
)
from proofs.language.trees import binders_of, free_names, walk
from proofs.meaning.goals import premises
from proofs.meaning.lowering import (
    Environment,
    Interval,
    declaration_facts,
    for_all,
    lower,
    lower_statement,
)
from proofs.tactics import Context, attempt, use
from proofs.tactics.binders import inside


@cached_by_place
def assumed(setting: Setting) -> Context:
    """What the setting asserts. All the stages share it, and with it what they work out from that."""
    return Context().assuming(*premises(setting))


@dataclass(frozen=True)
class Place:
    environment: Environment
    context: Context
    variables: frozenset[str]
    ranges: tuple[Range, ...] = ()
    intervals: tuple[Interval, ...] = ()
    definitions: tuple[Definition, ...] = ()
    """The user's, by which functions keep their names."""

    @staticmethod
    def of(problem: Problem, context: Context | None = None) -> Place:
        """Outside every range, where the context is known, or else the problem's setting."""
        variables = frozenset(variable.name for variable in problem.variables)
        return Place(
            Environment.of(problem),
            context or assumed(problem.setting),
            variables,
            definitions=problem.setting.definitions,
        )

    def inside(self, ranges: Sequence[Range]) -> Place:
        environment, intervals = self.environment.open(ranges, "place")
        further = (*self.ranges, *ranges), (*self.intervals, *intervals)
        return Place(environment, inside(intervals, self.context), self.variables, *further, self.definitions)

    def under(self, node: Node) -> Place:
        """The place of a node's children: inside the ranges of a sum, a constraint or a `for`."""
        ranges = [each for each in binders_of(node) if isinstance(each, Range)]
        return self.inside(ranges) if ranges else self

    def knowing(self, *theorems: Theorem) -> Place:
        return replace(self, context=self.context.knowing(*theorems))

    def assuming(self, *formulas: Formula) -> Place:
        return replace(self, context=self.context.assuming(*formulas))

    def varies(self, node: Node) -> bool:
        return any(name in self.variables for name in free_names(node))

    @property
    def reader(self) -> spelling.Context:
        return spelling.Context(self.varies, self.shows, shape=self.shape)

    def product(self, expr: Expr) -> spelling.Product:
        return spelling.product_of(expr, self.reader)

    def shape(self, expr: Expr) -> Shape:
        return shape_within(expr, self.environment.scope)

    def term(self, expr: Expr) -> Term:
        return lower(expr, self.environment)

    def formula(self, statement: Statement) -> Formula:
        return lower_statement(statement, self.environment)

    def shows(self, statement: Statement) -> bool:
        place = (
            self.with_members(statement) if isinstance(statement, Comparison) and statement.is_semidefinite else self
        )
        return attempt(self.formula(statement), place.context, effort=1) is not None

    def with_members(self, *nodes: Node) -> Place:
        """Knowing what is declared of each member of a family of definite matrices in the trees, such as `Q[i]`."""
        members, theorems = (part for node in nodes for part in walk(node) if isinstance(part, Subscript)), []
        free = {name for node in nodes for name in free_names(node)}
        for member in (each for each in members if isinstance(each.base, Name) and free.issuperset(free_names(each))):
            given = self.environment.scope.declaration(cast(Name, member.base))
            if given.ranges and given.matrix and given.name in self.environment.scope.givens:
                at = [self.term(index) for index in member.indices]
                facts = map(assume, declaration_facts(given, self.environment))
                theorems += [use(fact, *at, context=self.context) for fact in facts]
        return self.knowing(*theorems)

    def everywhere(self, formula: Formula) -> Formula:
        """The formula for all values of the indices."""
        return for_all(self.intervals, formula)

    def generalised(self, theorem: Theorem) -> Theorem:
        """What was proved here, for all values of the indices."""
        return for_each_of(self.intervals, theorem)

    @property
    def in_range(self) -> list[Theorem]:
        return [assume(end) for index, low, high in self.intervals for end in conjuncts(within(index(), low, high))]

    def instance(self, theorem: Theorem, formula: Formula) -> Theorem:
        """The formula here, from the theorem that it holds for all values of the indices."""
        return weaken(at_own_indices(theorem, self.intervals), formula)
