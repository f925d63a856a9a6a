"""What a hypothesis grants by having a value: to assume `1/x > 2` is also to assume `x != 0`.

This file is trusted. The language's conditions are enough for a value, and only some of them are also needed for one.
Any other would be a hypothesis that the author never stated.
"""

from __future__ import annotations

from collections.abc import Iterator

from proofs.language.build import constant_of, forall
from proofs.language.scope import Scope
from proofs.language.syntax import Call, Comparison, Connective, Divide, Fold, Power, Quantified, Range, Statement
from proofs.meaning.definedness import Condition, conditions


def granted_by(hypothesis: Statement, scope: Scope) -> list[Statement]:
    """The conditions without which the hypothesis has no value."""
    return [need.statement for part in _asserted(hypothesis) for need in conditions(part, scope) if _is_needed(need)]


def inner_ranges(hypothesis: Statement, scope: Scope) -> list[Condition]:
    """That each maximum or minimum under an index has a term. A hypothesis that misses this can never be met."""
    return [need for need in conditions(hypothesis, scope) if isinstance(need.subject, Fold) and need.guards]


def _asserted(statement: Statement) -> Iterator[Statement]:
    """The comparisons that the statement says are true, with their ranges. An alternative may go unused."""
    match statement:
        case Comparison():
            yield statement
        case Connective("and", parts):
            for part in parts:
                yield from _asserted(part)
        case Quantified("forall", binders, body) if all(isinstance(binder, Range) for binder in binders):
            yield from (forall(binders, part) for part in _asserted(body))


def _is_needed(need: Condition) -> bool:
    match need.subject:
        case Call("log", [argument]):
            return isinstance(need.requirement, Comparison) and need.requirement.operands[0] == argument
        case Power(_, exponent):
            return constant_of(exponent) is not None
        case Fold():
            return not need.guards
    return isinstance(need.subject, Divide | Call)
