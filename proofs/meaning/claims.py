"""The goal of a claim, and all that its proof may assume: the declarations and the hypotheses, as they are printed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from proofs.kernel import Formula, Theorem, all_of
from proofs.language.syntax import Definition, Node, Setting, Statement
from proofs.meaning.arguments import argument_conditions
from proofs.meaning.definedness import Condition, conditions, meaning_of_inverses
from proofs.meaning.gate import conclude
from proofs.meaning.lowering import Environment, declaration_facts, lower_statement
from proofs.meaning.unfolding import unfold

Described = tuple[tuple[Node, Formula], ...]
"""Formulas, each with the part of the file that it comes from."""


@dataclass(frozen=True)
class Assumptions:
    """Sizes, givens and hypotheses, with no defined name left in them."""

    setting: Setting
    hypotheses: tuple[Statement, ...]

    @cached_property
    def environment(self) -> Environment:
        return Environment.of(self.setting)

    @cached_property
    def declared(self) -> Described:
        """What the declarations say, and what the inverse matrices in the hypotheses are."""
        facts = ((given, fact) for given in self.setting.givens for fact in declaration_facts(given, self.environment))
        return (*facts, *(pair for each in self.hypotheses for pair in self.inverses(each)))

    @cached_property
    def stated(self) -> Described:
        return tuple((each, lower_statement(each, self.environment)) for each in self.hypotheses)

    def inverses(self, statement: Statement) -> Described:
        return tuple((statement, fact) for fact in meaning_of_inverses(statement, self.environment))

    def accept(self, theorem: Theorem, goal: Formula, statement: Statement) -> Theorem:
        """The theorem, if it concludes the goal about this unfolded statement from nothing else."""
        allowed = (*self.declared, *self.stated, *self.inverses(statement))
        return conclude(theorem, goal, (formula for _, formula in allowed))


@dataclass(frozen=True)
class ClaimGoal:
    """That a statement holds, and that each expression in it has a value."""

    assumptions: Assumptions
    statement: Statement
    definitions: tuple[Definition, ...]
    recursions: tuple[Statement, ...] = ()
    """The equations of the families that are defined by recursion. Each member has to have a value too."""

    @cached_property
    def unfolded(self) -> Statement:
        return unfold(self.statement, self.definitions)

    @cached_property
    def needs(self) -> tuple[tuple[Condition, Formula], ...]:
        environment = self.assumptions.environment
        found = conditions(self.unfolded, scope := environment.scope)
        for equation in self.recursions:
            found += conditions(unfold(equation, self.definitions), scope)
        for statement in (self.statement, *self.recursions):
            found += argument_conditions(statement, scope, self.definitions)
        first: dict[Formula, Condition] = {}
        for need in found:
            first.setdefault(lower_statement(need.statement, environment), need)
        return tuple((need, formula) for formula, need in first.items())

    @cached_property
    def formula(self) -> Formula:
        holds = lower_statement(self.unfolded, self.assumptions.environment)
        return all_of(holds, *(formula for _, formula in self.needs))

    def accept(self, theorem: Theorem) -> Theorem:
        return self.assumptions.accept(theorem, self.formula, self.unfolded)
