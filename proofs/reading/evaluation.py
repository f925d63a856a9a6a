"""The value of an expression and the truth of a statement, for given numbers.

This reads the tree itself, and shares no code with `lowering`, so each is a test of the other.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from proofs.language.build import constant_of, links, statement_of
from proofs.language.dimensions import entry_sizes, is_row
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.sets import distribution_of, superset
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Abstract,
    Add,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Divide,
    Expectation,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Quantified,
    Range,
    Restricted,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import Binder, bound_name, free_names, opened
from proofs.meaning.definedness import entropy_weights, operands, side_by_side
from proofs.meaning.notation import by_eigenvalues, meaning
from proofs.reading import arithmetic
from proofs.reading.arithmetic import UnknownError, sign, signs
from proofs.reading.operations import (
    EXACT,
    PRODUCTS,
    UndefinedError,
    add_up,
    as_whole,
    dot,
    named_function,
    raised,
    transposed,
)

MAX_RANGE = 10_000_000
MAX_OUTCOMES = 100_000
"""The most subsets, or sequences of draws, that are gone through."""

Values = Mapping[str, Any]
"""A number or nested lists for each name, sizes included. A family's list starts at its first member."""
Evaluator = Callable[[Values], Any]
Judge = Callable[[Values], bool | None]
Candidates = Callable[[Quantified, Declaration, Values], Iterable[Any]]
"""Values worth trying for a quantified name. Each must meet the name's declaration."""

_KNOWN = "known under this binder"
_ALLOWED = {"<=": {-1, 0}, ">=": {0, 1}, "=": {0}, "<": {-1}, ">": {1}, "!=": {-1, 1}}


def evaluator(expr: Expr, scope: Scope) -> Evaluator:
    """A function from values to a number or nested lists. It can raise `UndefinedError` or `UnknownError`."""
    compiled = _Compiler(scope).expression(expr)

    def value(values: Values) -> Any:
        try:
            return compiled(values)
        except OverflowError:
            raise UnknownError("a number is too large") from None

    return value


def judge(statement: Statement | Constraint, scope: Scope, candidates: Candidates | None = None) -> Judge:
    """A function from values to the statement's truth, or `None` if that is unknown. It can raise `UndefinedError`.

    A quantifier over reals or families is settled only by one of the `candidates`: a witness or a counterexample.
    """
    return _Compiler(scope, candidates).statement(statement)


def judge_in_loop(statement: Statement, scope: Scope, varying: frozenset[str]) -> Judge:
    """As `judge`, for values that come from one `loop` and differ only in these names. The rest is worked out once."""
    return _Compiler(scope, varying=varying).statement(statement)


def loop(values: Values) -> dict[str, Any]:
    """The values from which each turn of a loop starts."""
    return {**values, _KNOWN: {}}


def choices(statement: Quantified, scope: Scope) -> Callable[[Values], Iterable[Any]]:
    """The values of the first bound name, where those are few."""
    return _Compiler(scope).options(statement, statement.binders[0])[0]


def evaluate(expr: Expr, values: Values, scope: Scope) -> Any:
    return evaluator(expr, scope)(values)


def holds(statement: Statement | Constraint, values: Values, scope: Scope) -> bool | None:
    return judge(statement, scope)(values)


def entrywise(combine: Callable[..., Any], *parts: Any) -> Any:
    """Combine nested lists of one shape. A number stands for each entry."""
    if list not in map(type, parts):
        return combine(*parts)
    rows = [part if isinstance(part, list) else itertools.repeat(part) for part in parts]
    return [entrywise(combine, *entries) for entries in zip(*rows, strict=False)]


def entries(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for part in value:
            yield from entries(part)
    else:
        yield value


def _supremum(_: Values) -> Any:
    raise UnknownError("a conjugate or a given function has no exact value")


def _subsets(members: list[Any]) -> Iterator[list[int]]:
    if 2 ** sum(members) > MAX_OUTCOMES:
        raise UnknownError("there are too many subsets")
    return map(list, itertools.product(*(range(as_whole(each) + 1) for each in members)))


def _once(part: Evaluator) -> Evaluator:
    """For what is the same at each value of the nearest binder, as the list is in `eigenvalues(A)[k]`."""

    def value(values: Values) -> Any:
        if part not in (known := values[_KNOWN]):
            known[part] = part(values)
        return known[part]

    return value


def _settle(verdicts: Iterable[tuple[Judge, Values]], decisive: bool) -> bool | None:
    """`or` where True is decisive, and `and` where False is. After an unknown part, the next may not be reached."""
    result: bool | None = not decisive
    for verdict, values in verdicts:
        try:
            truth = verdict(values)
        except UndefinedError:
            if result is None:
                return None
            raise
        if truth is decisive:
            return decisive
        result = None if truth is None else result
    return result


@dataclass(frozen=True)
class _Compiler:
    """Turns a tree into a function of the values, so that shapes are worked out only once."""

    scope: Scope
    candidates: Candidates | None = None
    beside: tuple[Expr, ...] = ()
    """The factors that multiply the present expression, for `t*log(t)` at 0."""
    varying: frozenset[str] = frozenset()
    """The names of the nearest binder, if that runs in a `loop`."""

    def under(self, binders: Sequence[Binder]) -> _Compiler:
        names = set(map(bound_name, binders))
        beside = tuple(factor for factor in self.beside if names.isdisjoint(free_names(factor)))
        return _Compiler(self.scope.declare(*binders), self.candidates, beside)

    def alone(self, expr: Expr) -> Evaluator:
        return replace(self, beside=()).expression(expr)

    def hoisted(self, part: Evaluator, *read: Expr) -> Evaluator:
        return _once(part) if self.varying and all(map(self.varying.isdisjoint, map(free_names, read))) else part

    def expression(self, expr: Expr) -> Evaluator:
        if isinstance(expr, Expectation) and not expr.variance:
            return self.expectation(expr)
        if not isinstance(expr, Name) and (simpler := meaning(expr, self.scope)):
            return self.expression(simpler)
        match expr:
            case Number(value):
                constant = int(value) if value.denominator == 1 else value
                return lambda _: constant
            case Name(text):
                return operator.itemgetter(text)
            case Subscript():
                return self.subscript(expr)
            case Add(terms):
                parts = [self.expression(term) for term in terms]
                if not shape_of(expr, self.scope):
                    return lambda values: add_up(*[part(values) for part in parts])
                return lambda values: entrywise(add_up, *(part(values) for part in parts))
            case Negate(operand):
                part = self.expression(operand)
                return lambda values: entrywise(operator.neg, part(values))
            case Multiply():
                return self.product(expr)
            case Divide():
                return self.quotient(expr)
            case Power(Norm(operand, "2"), exponent) if (value_ := constant_of(exponent)) and value_ % 2 == 0:
                vector, half = self.alone(operand), int(value_ / 2)
                return lambda values: raised(dot(v := vector(values), v), half, expr)
            case Power(base, exponent):
                first, second = self.alone(base), self.alone(exponent)
                return lambda values: raised(first(values), second(values), expr)
            case Transpose(operand):
                part = self.alone(operand)
                is_matrix = len(entry_sizes(shape_of(operand, self.scope))) == 2
                return (lambda values: transposed(part(values))) if is_matrix else part
            case Norm(operand, order):
                vector = self.alone(operand)
                if order == "2":
                    return lambda values: arithmetic.sqrt(dot(v := vector(values), v))
                combine: Callable[[Any, Any], Any] = operator.add if order == "1" else arithmetic.maximum
                return lambda values: reduce(combine, map(abs, vector(values)), 0)
            case Call():
                return self.call(expr)
            case Fold():
                return self.hoisted(self.fold(expr), expr, *self.beside)
            case Conditional():
                return self.conditional(expr)
            case Restricted():
                return self.restricted(expr)
            case Conjugate() | Abstract():
                return _supremum
        raise TypeError(f"{expr!r} is not an expression")

    def subscript(self, expr: Subscript) -> Evaluator:
        ranges = self.scope.declaration(expr.base).ranges if isinstance(expr.base, Name) else ()
        base, indices = self.alone(expr.base), [self.alone(index) for index in expr.indices]
        base = base if isinstance(expr.base, Name) else self.hoisted(base, expr.base)
        starts = [self.under(ranges[:k]).alone(range_.low) for k, range_ in enumerate(ranges)]
        from_one = all(constant_of(range_.low) == 1 for range_ in ranges)

        def plain_entry(values: Values) -> Any:
            value = base(values)
            for position in [as_whole(index(values)) for index in indices]:
                if not 0 < position <= len(value):
                    raise UndefinedError(expr, f"the index {position} is out of range")
                value = value[position - 1]
            return value

        def entry(values: Values) -> Any:
            value, at = base(values), [as_whole(index(values)) for index in indices]
            for k, position in enumerate(at):
                earlier = {**values, **{r.index: i for r, i in zip(ranges[:k], at, strict=False)}} if k else values
                offset = position - as_whole(starts[k](earlier))
                if not 0 <= offset < len(value):
                    raise UndefinedError(expr, f"the index {position} is out of range")
                value = value[offset]
            return value

        return plain_entry if from_one else entry

    def product(self, expr: Multiply) -> Evaluator:
        inner = replace(self, beside=(*self.beside, *side_by_side(expr, self.scope)))
        left, right = inner.expression(expr.left), inner.expression(expr.right)
        first, second = shape_of(expr.left, self.scope), shape_of(expr.right, self.scope)
        if not first and not second:
            return lambda values: left(values) * right(values)
        if not first or not second:
            return lambda values: entrywise(operator.mul, left(values), right(values))
        if is_row(second):
            return lambda values: PRODUCTS[2, 2]([[a] for a in left(values)], [right(values)])
        multiply = PRODUCTS[len(entry_sizes(first)), len(second)]
        return lambda values: multiply(left(values), right(values))

    def quotient(self, expr: Divide) -> Evaluator:
        numerator, denominator = self.expression(expr.numerator), self.alone(expr.denominator)

        def value(values: Values) -> Any:
            above, below = numerator(values), denominator(values)
            if sign(below) == 0:
                raise UndefinedError(expr, "it divides by 0")
            scale = arithmetic.reciprocal(below)
            return entrywise(lambda entry: entry * scale, above)

        return value

    def call(self, expr: Call) -> Evaluator:
        function, arguments = named_function(expr), [self.alone(argument) for argument in expr.arguments]
        shared = entropy_weights(expr.arguments[0], self.beside, self.scope) if expr.function == "log" else []
        if not shared:
            return lambda values: function(*[argument(values) for argument in arguments])
        weights = list(map(self.alone, shared))
        parts = list(map(self.alone, operands(expr.arguments[0])))

        def value(values: Values) -> Any:
            if all(sign(t(values)) != 0 for t in weights):
                return function(arguments[0](values))
            for part in parts:
                part(values)  # Its own parts must still be defined.
            return 0

        return value

    def conditional(self, expr: Conditional) -> Evaluator:
        condition = replace(self, beside=()).statement(expr.condition)
        then, otherwise = self.expression(expr.then), self.expression(expr.otherwise)

        def value(values: Values) -> Any:
            if (truth := condition(values)) is None:
                raise UnknownError("a condition is too close to call")
            return then(values) if truth else otherwise(values)

        return value

    def restricted(self, expr: Restricted) -> Evaluator:
        body, domain = opened(expr)
        inside, part = replace(self, beside=()).statement(Connective("and", domain)), self.alone(body)

        def value(values: Values) -> Any:
            if (truth := inside(values)) is None:
                raise UnknownError("an argument is too close to the edge of its domain")
            if not truth:
                raise UndefinedError(expr, "an argument is outside the stated domain")
            return part(values)

        return value

    def expectation(self, expr: Expectation) -> Evaluator:
        draw, *later = expr.draws
        body = self.under([draw]).alone(replace(expr, draws=tuple(later)) if later else expr.body)
        law, name = self.alone(distribution_of(draw)), bound_name(draw)
        count = self.alone(draw.shape[0]) if isinstance(draw, Declaration) else None

        def value(values: Values) -> Any:
            p, n = law(values), as_whole(count(values)) if count else 1
            if n < 0 or any(signs(each) == {-1} for each in p) or 0 not in signs(sum(p) - 1):
                raise UndefinedError(expr, "it does not draw from a distribution")
            if n > MAX_OUTCOMES or len(p) ** n > MAX_OUTCOMES:
                raise UnknownError("there are too many outcomes")
            total: Any = 0
            for outcome in itertools.product(range(1, len(p) + 1), repeat=n):
                each = body({**values, name: list(outcome) if count else outcome[0]})
                total = entrywise(
                    operator.add, total, entrywise(operator.mul, math.prod(p[k - 1] for k in outcome), each)
                )
            return total

        return value

    def interval(self, range_: Range) -> Callable[[Values], range]:
        low, high = self.alone(range_.low), self.alone(range_.high)

        def indices(values: Values) -> range:
            first, last = as_whole(low(values)), as_whole(high(values))
            if last - first > MAX_RANGE:
                raise UnknownError("a range is too long")
            return range(first, last + 1)

        return indices

    def fold(self, expr: Fold) -> Evaluator:
        first, *others = expr.ranges
        inner = (self if expr.operator == "sum" else replace(self, beside=())).under([first])
        inner = replace(inner, varying=frozenset([first.index]))
        body = inner.expression(replace(expr, ranges=tuple(others)) if others else expr.body)
        interval, name = self.interval(first), first.index
        sizes = [self.alone(size) for size in entry_sizes(shape_of(expr, self.scope))]

        def value(values: Values) -> Any:
            local, terms = loop(values), []
            for index in interval(values):
                local[name] = index
                terms.append(body(local))
            if expr.operator == "vector":
                return terms
            if expr.operator == "prod":
                return math.prod(terms)
            if expr.operator == "sum":
                zero: Any = 0
                for size in reversed(sizes):
                    zero = [zero] * as_whole(size(values))
                return entrywise(add_up, zero, *terms) if sizes else add_up(*terms)
            if not terms:
                raise UndefinedError(expr, "its range is empty")
            return reduce(arithmetic.maximum if expr.operator == "max" else arithmetic.minimum, terms)

        return value

    def statement(self, statement: Statement | Constraint) -> Judge:
        match statement:
            case Constraint():
                return self.statement(statement_of(statement))
            case Comparison():
                return self.comparison(statement)
            case Connective("not", [part]):
                denied = self.statement(part)
                return lambda values: None if (truth := denied(values)) is None else not truth
            case Connective("implies", [premise, conclusion]):
                return self.statement(Connective("or", (Connective("not", (premise,)), conclusion)))
            case Connective("iff", [left, right]):
                a, b = self.statement(left), self.statement(right)
                return lambda values: None if None in (both := (a(values), b(values))) else both[0] == both[1]
            case Connective(word, parts):
                judges = [self.statement(part) for part in parts]
                return lambda values: _settle(((each, values) for each in judges), word == "or")
            case Quantified():
                return self.quantified(statement, 0)
        raise InputError("this property is not defined", statement.span)

    def comparison(self, comparison: Comparison) -> Judge:
        if comparison.is_semidefinite:
            return self.statement(Connective("and", tuple(map(by_eigenvalues, links(comparison)))))
        operands = [self.alone(operand) for operand in comparison.operands]

        def link(left: Any, relation: str, right: Any) -> bool | None:
            allowed = _ALLOWED[relation]
            if type(left) in EXACT and type(right) in EXACT:
                above = left.numerator * right.denominator - right.numerator * left.denominator
                return (above > 0) - (above < 0) in allowed
            possible = [signs(entry) for entry in entries(entrywise(operator.sub, left, right))]
            truths = {True if each <= allowed else False if allowed.isdisjoint(each) else None for each in possible}
            decisive = relation == "!="
            return decisive if decisive in truths else None if None in truths else not decisive

        def truth(values: Values) -> bool | None:
            try:
                sides = [operand(values) for operand in operands]
                truths = set(map(link, sides, comparison.relations, sides[1:]))
            except (UnknownError, OverflowError):
                return None
            return False if False in truths else None if None in truths else True

        return truth

    def quantified(self, statement: Quantified, position: int) -> Judge:
        if position == len(statement.binders):
            return self.statement(statement.body)
        binder, decisive = statement.binders[position], statement.quantifier == "exists"
        name = bound_name(binder)
        inner = replace(self.under([binder]), varying=frozenset([name] if isinstance(binder, Range) else []))
        rest = inner.quantified(statement, position + 1)
        options, complete = self.options(statement, binder)

        def truth(values: Values) -> bool | None:
            local = loop(values) if inner.varying else values
            try:
                verdict = _settle(((rest, {**local, name: each}) for each in options(values)), decisive)
            except UnknownError:
                return None
            return verdict if complete or verdict is decisive else None

        return truth

    def options(self, statement: Quantified, binder: Binder) -> tuple[Callable[[Values], Iterable[Any]], bool]:
        """The values to try for a bound name, and whether those are all that it can have."""
        if isinstance(binder, Range):
            return self.interval(binder), True
        if isinstance(binder, Subset) and not binder.ranges:
            within = self.alone(superset(binder) or Call("ones", binder.shape))
            return lambda values: _subsets(within(values)), True
        if binder.values and not binder.ranges and binder.bounds is None:
            members = [self.alone(value) for value in binder.values]
            return lambda values: [each(values) for each in members], True
        candidates = self.candidates
        return lambda values: candidates(statement, binder, values) if candidates else (), False
