"""Look for values at which a claim or a step of a proof fails. Only exact or ball arithmetic accepts them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from proofs.language.build import links
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import (
    Comparison,
    Connective,
    Inclusion,
    Membership,
    Quantified,
    Range,
    Setting,
    Statement,
    Subset,
)
from proofs.language.trees import Binder, free_names
from proofs.prover.counterexample.question import Question, questions
from proofs.prover.counterexample.search import Search
from proofs.reading.arithmetic import Ball
from proofs.reading.data_files import data_to_json
from proofs.reading.evaluation import Values, entrywise, evaluate, holds
from proofs.reading.operations import UndefinedError

__all__ = ["Counterexample", "find_counterexample"]

BUDGET = 2_500_000
ONE_SIZE = 0.4
"""The share of a full search that goes to small sizes, and so the most that a claim with no size gets."""
"""The operations that a search of effort 1 may take."""


@dataclass(frozen=True)
class Counterexample:
    data: dict[str, Any]
    """An exact number or nested lists for each size, given and local name."""
    chosen: dict[str, Any]
    """The same for the names that quantifiers bind."""
    reason: str
    """What goes wrong there, in a sentence."""

    def to_json(self) -> dict[str, Any]:
        chosen = {"chosen": data_to_json(self.chosen)} if self.chosen else {}
        return {"data": data_to_json(self.data), **chosen, "reason": self.reason}


def find_counterexample(
    setting: Setting,
    goal: Statement,
    *,
    names: Sequence[Binder] = (),
    facts: Sequence[Statement] = (),
    effort: float = 1.0,
    seed: int = 0,
) -> Counterexample | None:
    """Small, round values for the setting and the further `names`, where the `facts` hold and the goal does not.

    The goal also fails where it is undefined. Defined names must have been unfolded.
    """
    parts = [part for part in questions(setting, goal, names, facts) if part.can_be_evaluated]
    for question in parts:
        search = Search(question, seed)
        sized = question.sizes or any(unknown.whole for unknown in question.unknowns)
        if found := search.run(int(BUDGET * (effort if sized else min(effort, ONE_SIZE)) / len(parts))):
            values = found.layout.values(found.numbers)
            shown = as_data(question, values)
            return Counterexample(
                {name: value for name, value in shown.items() if name not in question.opened},
                {name: shown[name] for name in question.opened},
                explain_failure(question.goal, values, question.scope),
            )
    return None


def as_data(question: Question, values: Values) -> dict[str, Any]:
    """The values as a user would give them: a set or a function as text, and nothing that a recursion computes."""
    hidden = {*question.computed, *(each.name for model in question.models for each in model.unknowns)}
    data = {size: values[size] for size in question.sizes}
    for unknown in (each for each in question.unknowns if each.name not in hidden):
        value = values[unknown.name]
        data[unknown.name] = _as_sets(value, len(unknown.ranges)) if isinstance(unknown, Subset) else value
    return data | dict(pair for model in question.models for pair in model.texts(values, question.scope).items())


def _as_sets(value: list[Any], depth: int) -> Any:
    if depth:
        return [_as_sets(part, depth - 1) for part in value]
    return f"{{{', '.join(str(k) for k, inside in enumerate(value, 1) if inside)}}}"


def explain_failure(statement: Statement, values: Values, scope: Scope) -> str:
    """Why a statement does not hold: the part that is undefined, or the two sides of the comparison that is false."""
    try:
        holds(statement, values, scope)
    except UndefinedError as error:
        return f"Here {error}."
    match statement:
        case Membership() | Inclusion():
            pass
        case Comparison(sides, [_]):
            left, right = (_shown(evaluate(side, values, scope)) for side in sides)
            return f"Here the left side is {left} and the right side is {right}."
        case Comparison():
            return explain_failure(Connective("and", links(statement)), values, scope)
        case Connective("and", parts):
            part = next(part for part in parts if holds(part, values, scope) is False)
            said = "" if any(name[0] == "#" for name in free_names(part)) else f"`{to_source(part)}` is false. "
            return f"{said}{explain_failure(part, values, scope)}"
        case Connective("implies", [_, conclusion]):
            return explain_failure(conclusion, values, scope)
        case Quantified("forall", [Range(index, low, high) as range_, *others], body):
            rest, inner = Quantified("forall", tuple(others), body) if others else body, scope.declare(range_)
            for k in range(int(evaluate(low, values, scope)), int(evaluate(high, values, scope)) + 1):
                if holds(rest, {**values, index: k}, inner) is False:
                    return f"Take {index} = {k}. {explain_failure(rest, {**values, index: k}, inner)}"
    return "Here the statement is false."


def _shown(value: Any) -> str:
    def text(number: Any) -> str:
        if not isinstance(number, Ball) and max(abs(number.numerator), number.denominator) < 10**9:
            return str(data_to_json({"": Fraction(number)})[""])
        from flint import arb, fmpq

        return f"about {number if isinstance(number, Ball) else Ball(arb(fmpq(*number.as_integer_ratio())))}"

    return str(entrywise(text, value)).replace("'", "")
