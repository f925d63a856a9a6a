"""The KKT conditions in the terms that were typed, without the variables that only the derivation needed.

`S = X`, `S >> 0` and `trace(Z*S) = 0` become `X >> 0` and `trace(Z*X) = 0`. An entry of the multiplier of a block
matrix becomes an entry of one of its blocks, as in the dual.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from proofs.duality.composite.places import Place
from proofs.duality.composite.tidying import tidy
from proofs.duality.conventions import as_constraint
from proofs.duality.dual import Derivation
from proofs.duality.elimination.cones import reworded
from proofs.duality.indexing import for_members, is_member, solved_member
from proofs.duality.matrix_multipliers import LINEAR_FUNCTIONS, Renaming, simplest
from proofs.duality.proof_steps import index_by_index
from proofs.duality.refusals import NO_PROOF
from proofs.duality.restating import with_filters
from proofs.duality.results import Condition, Kind
from proofs.kernel import ZERO, Formula, Theorem, assume, conjoin, conjuncts, discharge, weaken
from proofs.language import build
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Multiply,
    Negate,
    Node,
    Number,
    Quantified,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import N, free_names, free_occurrences, map_children, substitute, walk
from proofs.meaning import goals
from proofs.meaning.lowering import lower_tensor
from proofs.meaning.notation import excess
from proofs.tactics import Context, simplify
from proofs.tactics.binders import inside
from proofs.tactics.budget import BudgetSpentError

Conditions = tuple[Condition, ...]


@dataclass(frozen=True)
class InOwnTerms:
    conditions: Conditions
    conclusions: Conditions
    definitions: tuple[Constraint, ...]
    theorem: Theorem
    """With the definitions put in, each statement says what the one that it replaces said."""


def in_own_terms(derived: Derivation, conditions: Conditions, conclusions: Conditions) -> InOwnTerms | None:
    """`None` where there is nothing to take out, or where the shorter conditions are not proved to say the same."""
    definitions = dict(_definitions(derived, conditions))
    if not definitions and not any(isinstance(part, Conditional) for part in walk(derived.final[0])):
        return None
    environment, setting = derived.notation.environment, derived.lagrangian.setting
    with suppress(*NO_PROOF, BudgetSpentError):
        writer = _Writer(derived, definitions)
        news = {each.statement: writer.statement(each.statement) for each in (*conditions, *conclusions)}
        pairs = [(old, new) for old, new in news.items() if new != old]
        sides = goals.with_definitions(pairs, writer.closed, environment)
        theorem = conjoin(*(_implied(*way, setting) for pair in sides for way in (pair, pair[::-1])))
        goal = goals.equivalences(sides)
        theorem = goals.accept(weaken(theorem, goal), goal, derived.problem.setting)
        gone = {each.name for each in definitions}
        shown = tuple(
            _replaced([each for each in conditions if each.kind != "recovery" or each.about not in gone], news, ())
        )
        stated = [each.statement for each in shown if each.kind != "reduced"]
        shown_definitions = tuple(_equation(*each) for each in writer.shown.items())
        return InOwnTerms(shown, tuple(_replaced(conclusions, news, stated)), shown_definitions, theorem)
    return None


def _replaced(
    conditions: Sequence[Condition], news: Mapping[Statement, Statement | None], stated: Sequence[Statement]
) -> Iterator[Condition]:
    for each in conditions:
        if (new := news[each.statement]) and (new == each.statement or new not in stated):
            yield replace(each, statement=new)


def _equation(declaration: Declaration, value: Expr) -> Constraint:
    return Constraint(build.compare(build.member(declaration), "=", value), declaration.ranges)


# What is taken out


def _definitions(derived: Derivation, conditions: Conditions) -> Iterator[tuple[Declaration, Expr]]:
    """Residuals that shorten nothing, their multipliers if the dual does without, and what the dual has renamed."""
    notation, scope = derived.notation, derived.notation.environment.scope

    def given(declaration: Declaration, kind: Kind) -> list[tuple[str, Expr]]:
        values = ((each.about, _value(declaration, each.statement, scope)) for each in conditions if each.kind == kind)
        return [(about, value) for about, value in values if value][:1]

    for residual in (notation.declarations[each.declaration.name] for each in derived.split.residuals):
        for tie, value in given(residual, "primal feasibility"):
            if _is_needless(residual, value, derived, conditions):
                yield residual, value
                if not _is_slack(residual) and all(x.name != tie for x in derived.problem.variables):
                    multiplier = notation.declarations[tie]
                    yield from ((multiplier, formula) for _, formula in given(multiplier, "recovery"))
    for step in (each for each in derived.shortenings if isinstance(each, Renaming)):
        (equation,) = step.equations
        old = notation.declarations[free_names(equation.comparison)[0]]
        if renamed := _value(old, notation.written(build.statement_of(equation)), scope):
            yield old, renamed


def _is_slack(residual: Declaration) -> bool:
    return residual.matrix == "positive semidefinite"


def _is_needless(residual: Declaration, value: Expr, derived: Derivation, conditions: Conditions) -> bool:
    """A copy is, and the slack of `>>`. Beside whole matrices or given functions, so is one that is little used."""
    if _is_slack(residual) or not any(isinstance(part, Add | Multiply | Fold | Call) for part in walk(value)):
        return True
    uses = sum(name.text == residual.name for each in conditions for name in free_occurrences(each.statement))
    return uses <= 3 and bool(derived.notation.matrices or derived.primal.setting.functions)


def _value(declaration: Declaration, statement: Statement, scope: Scope) -> Expr | None:
    """What the statement gives for the general member, unless that is only a number, or a scalar for each entry."""
    equation = as_constraint(statement)
    value = solved_member(declaration, equation) if isinstance(equation, Constraint) else None
    if not value or not free_names(value):
        return None
    return value if not declaration.shape or shape_of(value, scope.declare(*declaration.ranges)) else None


# Putting the values in


@dataclass(frozen=True)
class _Writer:
    derived: Derivation
    definitions: Mapping[Declaration, Expr]

    @cached_property
    def top(self) -> Place:
        return Place(self.derived.notation.environment, self.derived.lagrangian.setting, frozenset())

    @cached_property
    def closed(self) -> dict[Declaration, Expr]:
        """Each value, in names that have no definition."""
        values = dict(self.definitions)
        for _ in values:
            values = {each: substitute(value, for_members(values)) for each, value in values.items()}
        return values

    @cached_property
    def shown(self) -> dict[Declaration, Expr]:
        return {each: self.tidied(value, self.top.inside(each.ranges)) for each, value in self.definitions.items()}

    @cached_property
    def in_blocks(self) -> frozenset[str]:
        """The multipliers that keep their names where they stand whole."""
        multipliers = {each.declaration.name for each in self.derived.lagrangian.multipliers}
        return frozenset(each.name for each, value in self.closed.items() if isinstance(value, Block)) & multipliers

    @cached_property
    def orders(self) -> dict[Statement, Statement]:
        """For `S >> 0`, the constraint whose slack that is, the way round that it was typed."""
        typed = {
            (excess(link), each.ranges): build.forall(each.ranges, link)
            for each in self.derived.split.primal.constraints
            if each.comparison.is_semidefinite
            for link in build.links(each.comparison)
        }
        return {
            build.forall(own.ranges, build.compare(build.member(own), ">>", build.ZERO)): typed[each.expr, own.ranges]
            for each in self.derived.split.links
            if (own := each.declaration) in self.definitions and _is_slack(own) and (each.expr, own.ranges) in typed
        }

    def statement(self, old: Statement) -> Statement | None:
        """`None` for an equation that only repeats the definitions."""
        if {each.name for each in self.definitions}.isdisjoint(free_names(old)):
            return with_filters(old, self.top)
        if typed := self.orders.get(old):
            return typed
        return None if self.is_identity(old, self.top) else self.derived.notation.written(self.tidied(old, self.top))

    def is_identity(self, statement: Statement, place: Place) -> bool:
        match statement:
            case Quantified("forall", _, body):
                return self.is_identity(body, place.under(statement))
            case Comparison((left, right), ("=",)):
                difference = substitute(build.subtract(left, right), for_members(self.closed))
                axes, entry = lower_tensor(difference, place.environment).open()
                return simplify(entry, inside(axes, place.context)).after == ZERO
        return False

    def tidied(self, node: N, place: Place) -> N:
        tree: Any = node
        names = [each for each in self.definitions if each.name in free_names(node)]
        if not names:
            return node
        if isinstance(node, Expr) and self.is_read_afresh(node):
            tree = self.derived.notation.written(simplest(substitute(node, for_members(self.closed)), place))
        elif own := next((each for each in names if is_member(node, each)), None):
            whole = own.name in self.in_blocks
            value = self.tidied(self.definitions[own], self.top.inside(own.ranges))
            tree = node if whole else substitute(node, for_members({own: value}))
        else:
            inner = place.under(node)
            tree = _plainer(map_children(node, lambda child: self.tidied(child, inner)), place)
        result: N = tree
        return result

    def is_read_afresh(self, expr: Expr) -> bool:
        """An entry of something that is put in, or a sum in which that may cancel."""
        entry = isinstance(expr, Subscript) and not any(is_member(expr, each) for each in self.definitions)
        plain = not any(isinstance(part, Call) and part.function not in LINEAR_FUNCTIONS for part in walk(expr))
        return plain and (entry or (isinstance(expr, Add) and not any(isinstance(part, Block) for part in walk(expr))))


def _plainer(node: Node, place: Place) -> Node:
    """`K` for `K*eye(k)`, `2*X*Z` for `X*(2*Z)`, and no number that both sides of an equation have.

    A minus sign moves out of a product or a trace, and is dropped beside `= 0`.
    """
    match node:
        case Transpose() | Call("trace"):
            return tidy(node)
        case Multiply(Negate(left), right) | Multiply(left, Negate(right)):
            return build.negate(cast(Expr, _plainer(Multiply(left, right), place)))
        case Comparison((Negate(left), build.ZERO), ("=",)):
            return replace(node, operands=(left, build.ZERO))
        case Multiply(left, Call("eye")) if len(place.shape(left)) == 2:
            return left
        case Multiply(_, Multiply(Number())):
            return place.product(node).tree
        case Comparison(sides, ("=",)):
            products = [place.product(side) for side in sides]
            if products[0].coefficient == products[1].coefficient > 1:
                return replace(node, operands=tuple(replace(each, coefficient=Fraction(1)).tree for each in products))
    return node


def _implied(known: Formula, goal: Formula, setting: Context) -> Theorem:
    premise = assume(known)
    if not conjuncts(known) and conjuncts(goal):
        return index_by_index(goal, setting)
    return discharge(known, reworded(premise, goal, setting) if conjuncts(goal) else conjoin())
