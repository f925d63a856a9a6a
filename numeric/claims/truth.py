"""The truth of a statement on an instance, where a quantifier over reals or families runs over a few values alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import takewhile
from typing import Any

from numeric.claims.instances import Witnesses
from numeric.claims.samples import samples
from proofs.language.build import ZERO, compare, forall, member, restrictions
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Call, Connective, Declaration, Property, Quantified, Statement, Transpose
from proofs.language.trees import bound_name, free_names
from proofs.prover.counterexample.question import has_few_values, is_finite
from proofs.reading.evaluation import Values, choices, evaluator, judge, judge_in_loop, loop

UNKNOWN = "it has too many cases, or ball arithmetic cannot tell whether it holds"
INFINITE = "numbers cannot test it, as it assumes something of all real numbers or says that one exists"
DELTA = Fraction(1, 10**30)
"""The witness in the definition of a gradient. The steps that are tried after it are shorter still."""

Test = Callable[[Values, Mapping[str, Witnesses]], bool]

_CONNECTIVES: dict[str, Callable[[Iterator[bool]], bool]] = {
    "and": all,
    "or": any,
    "not": lambda truths: not next(truths),
    "implies": lambda truths: not next(truths) or next(truths),
    "iff": lambda truths: next(truths) == next(truths),
}


def sampled_truth(statement: Statement, scope: Scope, own_samples: bool = False) -> Test:
    """Such a quantifier runs over the instance's witnesses. With `own_samples`, a for-all that is asserted needs none.

    False is then certain, unless a gradient is right only below `DELTA`. True needs a sample that meets each premise.
    """
    place = _Place(scope, scale=Fraction(1) if own_samples else None)
    test = place.test(statement)

    def truth(values: Values, witnesses: Mapping[str, Witnesses]) -> bool:
        place.met.clear()
        holds = test(values, witnesses)
        for premise in (premise for premise, met in place.met.items() if holds and not met):
            raise UndecidedError(f"no value that was tried meets `{to_source(premise)}`", premise.span)
        return holds

    return truth


@dataclass(frozen=True)
class _Place:
    scope: Scope
    spelling: Mapping[str, str] = field(default_factory=dict)
    """Unfolding a definition can rename a bound name. This maps each as it was written to what it is now."""
    scale: Fraction | None = None
    """That of the samples, where a for-all can draw its own."""
    sampled: frozenset[str] = frozenset()
    in_property: bool = False
    varying: frozenset[str] = frozenset()
    """The names that the nearest quantifier binds."""
    met: dict[Statement, bool] = field(default_factory=dict)
    """For each premise about samples that has been reached, whether any has met it."""

    def test(self, statement: Statement) -> Test:
        has_premise = self.sampled and isinstance(statement, Connective | Quantified)
        if is_finite(statement) and not has_premise:
            return self.evaluated(statement)
        match statement:
            case Property(_, [meaning]) if self.scale:
                return replace(self, in_property=True).test(meaning)
            case Connective(word, parts):
                denied = {"not": 1, "implies": 1, "iff": 2}.get(word, 0)
                tests = [*map(self.premise if word == "implies" else self.denied, parts[:denied])]
                tests += map(self.test, parts[denied:])
                return lambda values, witnesses: _CONNECTIVES[word](test(values, witnesses) for test in tests)
            case Quantified():
                return self.quantified(statement)
        raise UndecidedError("this condition is about infinitely many values, and cannot be evaluated", statement.span)

    def denied(self, statement: Statement) -> Test:
        """Where its truth can make the whole false, so that a few samples say nothing."""
        return _Place(self.scope, self.spelling).test(statement)

    def premise(self, statement: Statement) -> Test:
        test = self.denied(statement)

        def noted(values: Values, witnesses: Mapping[str, Witnesses]) -> bool:
            holds = test(values, witnesses)
            self.met[statement] = holds or self.met.get(statement, False)
            return holds

        return test if self.sampled.isdisjoint(free_names(statement)) else noted

    def evaluated(self, statement: Statement) -> Test:
        truth = judge_in_loop(statement, self.scope, self.varying)

        def test(values: Values, _: object) -> bool:
            # A property can be tight, and balls never show that two irrational sides are equal.
            if (verdict := truth(values)) is None and not self.in_property:
                raise UndecidedError(UNKNOWN, statement.span)
            return verdict is not False

        return test

    def quantified(self, statement: Quantified) -> Test:
        universal, many = (
            statement.quantifier == "forall",
            takewhile(lambda b: not has_few_values(b), statement.binders),
        )
        declared = [each for each in many if isinstance(each, Declaration)][: 1 if self.scale else None]
        bound = statement.binders[: len(declared) or 1]
        others, written = statement.binders[len(bound) :], {_as_written(each): each.name for each in declared}
        varying, spelling = frozenset(map(bound_name, bound)), {**self.spelling, **written}
        inner = replace(self, scope=self.scope.declare(*bound), spelling=spelling, varying=varying)
        if self.scale and declared:
            inner = replace(
                inner, sampled=self.sampled | {declared[0].name}, scale=self.scale if universal else DELTA / 1000
            )
        body = inner.test(replace(statement, binders=others) if others else statement.body)
        conforms, options = [_conformity(each, inner.scope) for each in declared], choices(statement, self.scope)
        key, names = " ".join([statement.quantifier, *written]), ", ".join(map(to_source, declared))

        def offered(values: Values, witnesses: Mapping[str, Witnesses]) -> Iterable[Sequence[Any]]:
            if self.scale and (universal or self.in_property):
                return zip(samples(declared[0], values, self.scope, self.scale) if universal else [DELTA])
            if key not in witnesses:
                raise UndecidedError(
                    f"there are no values to try for `{key}`" if witnesses else INFINITE, statement.span
                )
            return witnesses[key]({**values, **{name: values[now] for name, now in self.spelling.items()}})

        def bindings(values: Values, witnesses: Mapping[str, Witnesses]) -> Iterator[Values]:
            start = loop(values)
            if not declared:
                yield from ({**start, bound_name(bound[0]): each} for each in options(values))
                return
            tried = False
            for chosen in offered(values, witnesses):
                local = {**start, **dict(zip(written.values(), chosen, strict=True))}
                if all(conform(local) for conform in conforms):
                    tried = True
                    yield local
                elif universal and not self.scale:
                    raise UndecidedError(f"a value that was offered for `{names}` is not of that kind", statement.span)
            if universal and not tried:
                raise UndecidedError(f"no value that was tried meets `{names}`", statement.span)

        combine = all if universal else any
        return lambda values, witnesses: combine(body(local, witnesses) for local in bindings(values, witnesses))


def _as_written(declaration: Declaration) -> str:
    words = re.findall(r"\w+", declaration.span.text) if declaration.span else []
    return max((word for word in words if declaration.name.startswith(word)), key=len, default=declaration.name)


def _matrix_property(declaration: Declaration) -> list[Statement]:
    matrix = member(declaration)
    said = [compare(matrix, "=", Transpose(matrix))] if declaration.matrix else []
    if said and declaration.matrix != "symmetric":
        said.append(
            compare(Call("eigenvalues", (matrix,)), ">" if declaration.matrix == "positive definite" else ">=", ZERO)
        )
    return [forall(declaration.ranges, each) for each in said]


def _conformity(declaration: Declaration, scope: Scope) -> Callable[[Values], bool]:
    """Whether a name's value has the lengths, and keeps the limits, that its declaration asks for."""
    inner, ranges = scope.declare(*declaration.ranges), declaration.ranges
    ends = [(evaluator(each.low, inner), evaluator(each.high, inner)) for each in ranges]
    sizes = [evaluator(size, inner) for size in declaration.shape]
    limits = [judge(limit, scope) for limit in (*restrictions(declaration), *_matrix_property(declaration))]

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
