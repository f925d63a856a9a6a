"""Claims with their definitions unfolded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from proofs.language.build import ZERO
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Comparison,
    Constraint,
    Declaration,
    Definition,
    Expr,
    Fold,
    Name,
    Node,
    Predicate,
    Quantified,
    Range,
    Setting,
    Statement,
    Subscript,
)
from proofs.language.trees import bound_name, free_names, substitute
from proofs.meaning.definedness import Condition, conditions
from proofs.meaning.unfolding import unfold
from proofs.prover.results import Claim
from proofs.prover.steps import Labelled


def unfold_head(statement: Statement, definitions: Sequence[Definition]) -> Statement:
    """The statement with its outermost property written out, and all other defined names kept."""
    by_name = {each.name: each for each in definitions}
    while isinstance(statement, Predicate):
        definition = by_name[statement.name]
        arguments = dict(zip(map(bound_name, definition.parameters), statement.arguments, strict=True))
        statement = substitute(cast(Statement, definition.body), arguments)
    return statement


def plain_setting(
    setting: Setting, hypotheses: Sequence[Labelled], definitions: Sequence[Definition]
) -> tuple[Setting, tuple[Statement, ...]]:
    """The unfolded setting with each hypothesis that is a comparison as an assumption, and the other hypotheses."""
    assumptions: list[Constraint] = []
    others: list[Statement] = []
    for hypothesis in hypotheses:
        statement = body = unfold(hypothesis.statement, definitions)
        ranges: tuple[Range, ...] = ()
        if isinstance(statement, Quantified) and statement.quantifier == "forall":
            ranges = tuple(binder for binder in statement.binders if isinstance(binder, Range))
            body = statement.body if ranges == statement.binders else statement
        if isinstance(body, Comparison):
            assumptions.append(Constraint(body, ranges, span=hypothesis.statement.span))
        else:
            others.append(statement)
    givens = tuple(unfold(given, definitions) for given in setting.givens)
    return Setting(setting.sizes, givens, tuple(assumptions)), tuple(others)


def plain_form(claim: Claim) -> tuple[Setting, tuple[Statement, ...], Statement]:
    """The claim's setting, its hypotheses that are not comparisons, and its statement, all unfolded."""
    setting, others = plain_setting(claim.setting, claim.hypotheses, claim.definitions)
    return setting, others, unfold(claim.statement, claim.definitions)


def family_conditions(statement: Statement, scope: Scope, definitions: Sequence[Definition]) -> list[Condition]:
    """That the statement, and each defined family that it rests on, uses such families only within their ranges."""
    families, others = [d for d in definitions if d.ranges], [d for d in definitions if not d.ranges]
    if not families:
        return []
    trees: list[Node] = [unfold(statement, others)]
    used = set(free_names(trees[0]))
    for family in reversed(families):
        if family.name in used:
            whole = Fold("sum", cast(Expr, family.body), family.ranges)
            trees.append(unfold(whole, others))
            used.update(free_names(trees[-1]))
    members: set[Expr] = {Name(family.name) for family in families if family.name in used}
    for family in (family for family in families if family.name in used):
        whole = unfold(Fold("sum", cast(Expr, family.body), family.ranges), definitions)
        ranges = unfold(Fold("sum", ZERO, family.ranges), definitions).ranges
        scope = scope.declare(Declaration(family.name, ranges, shape_of(whole, scope)))
    return [
        replace(need, requirement=unfold(need.statement, definitions), guards=())
        for tree in (trees if members else ())
        for need in conditions(tree, scope)
        if need.kind == "index" and isinstance(need.subject, Subscript) and need.subject.base in members
    ]
