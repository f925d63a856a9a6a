"""Claims with their definitions unfolded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from proofs.language.syntax import (
    Comparison,
    Constraint,
    Defining,
    Definition,
    FunctionParameter,
    Predicate,
    Property,
    Quantified,
    Range,
    Setting,
    Statement,
)
from proofs.language.trees import bound_name, substitute
from proofs.meaning.unfolding import unfold
from proofs.prover.results import Claim
from proofs.prover.steps import Labelled


def unfold_head(statement: Statement, definitions: Sequence[Definition]) -> Statement:
    """The statement with its outermost property written out. Other defined names are kept where that can be done."""
    by_name = {each.name: each for each in definitions}
    while isinstance(statement, Predicate | Property):
        if isinstance(statement, Property):
            return statement.parts[0]
        definition = by_name.get(statement.name)
        if definition is None or any(isinstance(each, FunctionParameter) for each in definition.parameters):
            whole = unfold(statement, definitions)
            return whole.parts[0] if isinstance(whole, Property) else whole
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
        if isinstance(body, Comparison) and not isinstance(body, Defining):
            assumptions.append(Constraint(body, ranges, span=hypothesis.statement.span))
        else:
            others.append(statement)
    givens = tuple(unfold(given, definitions) for given in setting.givens)
    return Setting(setting.sizes, givens, tuple(assumptions)), tuple(others)


def plain_form(claim: Claim) -> tuple[Setting, tuple[Statement, ...], Statement]:
    """The claim's setting, its hypotheses that are not comparisons, and its statement, all unfolded."""
    setting, others = plain_setting(claim.setting, claim.hypotheses, claim.definitions)
    return setting, others, unfold(claim.statement, claim.definitions)
