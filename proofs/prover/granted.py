"""What hypotheses take for granted: to assume `1/x > 2` is also to assume `x != 0`.

Such a condition is proved from the rest, or else becomes a hypothesis of its own and is printed with them.
"""

from __future__ import annotations

from collections.abc import Iterator

from proofs.language.build import constant_of, forall
from proofs.language.scope import Scope
from proofs.language.syntax import (
    Call,
    Comparison,
    Connective,
    Declaration,
    Defining,
    Divide,
    Expectation,
    Fold,
    Power,
    Quantified,
    Restricted,
    Statement,
)
from proofs.language.trees import walk
from proofs.meaning.definedness import Condition, conditions


def granted_by(part: Statement | Declaration, scope: Scope) -> list[Statement]:
    """The conditions without which a hypothesis, or the bounds of a given, have no value."""
    asserted = [part] if isinstance(part, Declaration) else _asserted(part)
    return [need.statement for each in asserted for need in conditions(each, scope) if _is_needed(need)]


def inner_ranges(hypothesis: Statement, scope: Scope) -> list[Condition]:
    """That each maximum or minimum under an index has a term. A hypothesis that misses this can never be met."""
    return [need for need in conditions(hypothesis, scope) if isinstance(need.subject, Fold) and need.guards]


def with_values(statement: Statement, scope: Scope, holds: bool = True) -> Statement:
    """That it holds, or fails, through comparisons that have a value: `x > 0 and log(x) = c` for `log(x) = c`."""
    match statement:
        case Connective("not", [part]):
            return with_values(part, scope, not holds)
        case Connective("implies", [premise, conclusion]):
            return with_values(Connective("or", (Connective("not", (premise,)), conclusion)), scope, holds)
        case Connective("iff", parts):
            ways = (Connective("implies", parts), Connective("implies", parts[::-1]))
            return with_values(Connective("and", ways), scope, holds)
        case Connective(word, parts):
            inner = tuple(with_values(part, scope, holds) for part in parts)
            return Connective("and" if (word == "and") == holds else "or", inner)
        case Quantified(quantifier, binders, body):
            body = with_values(body, scope.declare(*binders), holds)
            return Quantified("forall" if (quantifier == "forall") == holds else "exists", binders, body)
    return Connective("and", (*granted_by(statement, scope), statement if holds else Connective("not", (statement,))))


def may_lack_values(statement: Statement, scope: Scope) -> bool:
    """Whether it needs conditions, and has parts that it does not assert, for which none is granted."""
    kinds = {getattr(part, "operator", None) or getattr(part, "quantifier", None) for part in walk(statement)}
    return not kinds.isdisjoint(("or", "iff", "not", "exists")) and any(map(_is_needed, conditions(statement, scope)))


def _asserted(statement: Statement) -> Iterator[Statement]:
    """The comparisons that the statement says are true, and where. An alternative may go unused."""
    match statement:
        case Defining():
            return  # A recursion assumes nothing: a claim has to show that it is defined.
        case Comparison() | Connective("not", [Comparison()]):
            yield statement
        case Connective("and", parts):
            for part in parts:
                yield from _asserted(part)
        case Connective("implies", [premise, conclusion]):
            yield from (Connective("implies", (premise, part)) for part in _asserted(conclusion))
        case Quantified("forall", binders, body):
            yield from (forall(binders, part) for part in _asserted(body))


def _is_needed(need: Condition) -> bool:
    """The language's conditions are enough for a value, and only these are also needed for one."""
    match need.subject:
        case Call("log", [argument]):
            sign = need.requirement.parts[0] if isinstance(need.requirement, Connective) else need.requirement
            return isinstance(sign, Comparison) and sign.operands[0] == argument
        case Power(_, exponent):
            return constant_of(exponent) is not None
        case Fold():
            return not need.guards
    return need.kind == "given" and isinstance(need.subject, Divide | Call | Restricted | Expectation)
