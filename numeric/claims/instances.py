"""What an experiment hands over, and the truth of a statement on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

import numpy as np

from proofs.language.build import restrictions
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Connective, Declaration, Quantified, Statement
from proofs.language.trees import bound_name
from proofs.prover.counterexample.question import has_few_values, is_finite
from proofs.reading.evaluation import Values, choices, evaluator, judge

UNKNOWN = "it has too many cases, or ball arithmetic cannot tell whether it holds"

Witnesses = Callable[[Values], Iterable[Sequence[Any]]]
"""From the values so far, the tuples to try for the names of one quantifier."""


@dataclass(frozen=True)
class ClaimInstance:
    """Exact data for a result's givens, and values for its quantifiers over infinitely many."""

    data: Mapping[str, Any]
    regime: str
    witnesses: Mapping[str, Witnesses] = field(default_factory=dict)
    """Under keys such as `"exists v b s"`: the quantifier and its declared names, as the statement spells them."""
    checks: Mapping[str, bool] = field(default_factory=dict)
    """What else the experiment tested, by name. Each has to be true."""
    measures: Mapping[str, float] = field(default_factory=dict)
    """Figures to report: the largest of each in each regime."""
    stages: Sequence[Mapping[str, Any]] = ()
    """The data as they were at earlier steps of a run. The conclusion is evaluated on each of these too."""


Experiment = Callable[[np.random.Generator], Iterator[ClaimInstance]]
"""An endless supply of instances, which goes round its regimes."""
Test = Callable[[Values, Mapping[str, Witnesses]], bool]


def sampled_truth(statement: Statement, scope: Scope, spelling: Mapping[str, str] | None = None) -> Test:
    """The statement's truth, where a quantifier over reals or families runs over the witnesses alone.

    Unfolding a definition can rename a bound name, so `spelling` maps each as it was written to what it is now.
    """
    if is_finite(statement):
        return _evaluated(statement, scope)
    match statement:
        case Connective(word, parts):
            tests = [sampled_truth(part, scope, spelling) for part in parts]
            return lambda values, witnesses: _CONNECTIVES[word](test(values, witnesses) for test in tests)
        case Quantified():
            return _quantified(statement, scope, spelling or {})
    raise UndecidedError("this condition is about infinitely many values, and cannot be evaluated", statement.span)


_CONNECTIVES: dict[str, Callable[[Iterator[bool]], bool]] = {
    "and": all,
    "or": any,
    "not": lambda truths: not next(truths),
    "implies": lambda truths: not next(truths) or next(truths),
    "iff": lambda truths: next(truths) == next(truths),
}


def _evaluated(statement: Statement, scope: Scope) -> Test:
    truth = judge(statement, scope)

    def test(values: Values, _: object) -> bool:
        if (verdict := truth(values)) is None:
            raise UndecidedError(UNKNOWN, statement.span)
        return verdict

    return test


def _as_written(declaration: Declaration) -> str:
    words = re.findall(r"\w+", declaration.span.text) if declaration.span else []
    return max((word for word in words if declaration.name.startswith(word)), key=len, default=declaration.name)


def _quantified(statement: Quantified, scope: Scope, spelling: Mapping[str, str]) -> Test:
    first = statement.binders[0]
    declared = [
        each for each in takewhile(lambda b: not has_few_values(b), statement.binders) if isinstance(each, Declaration)
    ]
    bound = statement.binders[: len(declared) or 1]
    others, inner = statement.binders[len(bound) :], scope.declare(*bound)
    written = {_as_written(each): each.name for each in declared}
    body = sampled_truth(
        replace(statement, binders=others) if others else statement.body, inner, {**spelling, **written}
    )
    key, combine = " ".join([statement.quantifier, *written]), all if statement.quantifier == "forall" else any
    conforms = [_conformity(each, inner) for each in declared]
    options = choices(statement, scope)

    def bindings(values: Values, witnesses: Mapping[str, Witnesses]) -> Iterator[Values]:
        if not declared:
            yield from ({**values, bound_name(first): each} for each in options(values))
        elif key not in witnesses:
            raise UndecidedError(f"there are no values to try for `{key}`", statement.span)
        else:
            for chosen in witnesses[key]({**values, **{name: values[now] for name, now in spelling.items()}}):
                local = {**values, **dict(zip(written.values(), chosen, strict=True))}
                if all(conform(local) for conform in conforms):
                    yield local
                elif statement.quantifier == "forall":
                    names = ", ".join(map(to_source, declared))
                    raise UndecidedError(f"a value that was offered for `{names}` is not of that kind", statement.span)

    return lambda values, witnesses: combine(body(local, witnesses) for local in bindings(values, witnesses))


def _conformity(declaration: Declaration, scope: Scope) -> Callable[[Values], bool]:
    """Whether a name's value has the lengths, and keeps the limits, that its declaration asks for."""
    inner, ranges = scope.declare(*declaration.ranges), declaration.ranges
    ends = [(evaluator(each.low, inner), evaluator(each.high, inner)) for each in ranges]
    sizes = [evaluator(size, inner) for size in declaration.shape]
    limits = [judge(limit, scope) for limit in restrictions(declaration)]

    def shaped(value: Any, depth: int, values: Values) -> bool:
        if depth == len(ranges) + len(sizes):
            return not isinstance(value, list | float) and (not declaration.whole or value == int(value))
        if depth < len(ranges):
            low, high = (int(end(values)) for end in ends[depth])
            members: list[Values] = [{**values, ranges[depth].index: k} for k in range(low, high + 1)]
        else:
            members = [values] * int(sizes[depth - len(ranges)](values))
        fits = isinstance(value, list) and len(value) == len(members)
        return fits and all(shaped(part, depth + 1, local) for part, local in zip(value, members, strict=True))

    return lambda values: shaped(values[declaration.name], 0, values) and all(limit(values) for limit in limits)
