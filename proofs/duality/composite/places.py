"""A place in a problem: the ranges around it, and what is known there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from proofs.duality.proof_steps import for_each_of
from proofs.kernel import Formula, Term, Theorem, assume, conjuncts, specialise, weaken, within
from proofs.language.dimensions import Shape
from proofs.language.shapes import shape_of
from proofs.language.syntax import Definition, Expr, Node, Problem, Range, Statement
from proofs.language.trees import free_occurrences
from proofs.meaning.lowering import Environment, Interval, for_all, hypotheses, lower, lower_statement
from proofs.tactics import Context, apply, attempt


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
        known = context or Context().assuming(*hypotheses(problem.setting))
        variables = frozenset(variable.name for variable in problem.variables)
        return Place(Environment.of(problem), known, variables, definitions=problem.setting.definitions)

    def inside(self, ranges: Sequence[Range]) -> Place:
        environment, intervals = self.environment.open(ranges)
        context = self.context
        for interval in intervals:
            context = context.within(*interval)
        further = (*self.ranges, *ranges), (*self.intervals, *intervals)
        return Place(environment, context, self.variables, *further, self.definitions)

    def knowing(self, *theorems: Theorem) -> Place:
        return replace(self, context=self.context.knowing(*theorems))

    def assuming(self, *formulas: Formula) -> Place:
        return replace(self, context=self.context.assuming(*formulas))

    def varies(self, node: Node) -> bool:
        return any(name.text in self.variables for name in free_occurrences(node))

    def shape(self, expr: Expr) -> Shape:
        return shape_of(expr, self.environment.scope)

    def term(self, expr: Expr) -> Term:
        return lower(expr, self.environment)

    def formula(self, statement: Statement) -> Formula:
        return lower_statement(statement, self.environment)

    def shows(self, statement: Statement) -> bool:
        return attempt(self.formula(statement), self.context, effort=1) is not None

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
        for index, low, high in self.intervals:
            theorem = apply(specialise(theorem, index()), *map(assume, conjuncts(within(index(), low, high))))
        return weaken(theorem, formula)
