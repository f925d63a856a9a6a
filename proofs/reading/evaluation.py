"""The value of an expression and the truth of a statement, for given numbers.

This reads the tree itself, and shares no code with `lowering`, so each is a test of the other.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

from proofs.language.build import constant_of, links, statement_of
from proofs.language.dimensions import entry_sizes, is_row
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.sets import distribution_of, superset
from proofs.language.shapes import shape_of
from proofs.language.source import to_source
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
from proofs.meaning.definedness import entropy_weight, factors, multipliers
from proofs.meaning.notation import by_eigenvalues, meaning
from proofs.reading import arithmetic
from proofs.reading.arithmetic import Ball, Real, UnknownError, sign, signs
from proofs.reading.spectrum import eigenvalues

MAX_RANGE = 10_000_000
MAX_OUTCOMES = 100_000
"""The most subsets, or sequences of draws, that are gone through."""

Values = Mapping[str, Any]
"""A number or nested lists for each name, sizes included. A family's list starts at its first member."""
Evaluator = Callable[[Values], Any]
Judge = Callable[[Values], bool | None]
Candidates = Callable[[Quantified, Declaration, Values], Iterable[Any]]
"""Values worth trying for a quantified name. Each must meet the name's declaration."""

_EXACT = {int, Fraction}
_KNOWN = "known under this binder"
_ALLOWED = {"<=": {-1, 0}, ">=": {0, 1}, "=": {0}, "<": {-1}, ">": {1}, "!=": {-1, 1}}


class UndefinedError(ArithmeticError):
    """An expression has no value."""

    def __init__(self, subject: Expr, cause: str) -> None:
        super().__init__(subject, cause)
        self.subject, self.cause = subject, cause

    def __str__(self) -> str:
        return f"`{to_source(self.subject)}` is undefined: {self.cause}"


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


def _sum(*terms: Any) -> Any:
    """Without the 0 that `sum` starts from: adding that to a fraction costs as much as any other term."""
    return reduce(operator.add, terms) if terms else 0


def _dot(left: Sequence[Any], right: Sequence[Any]) -> Any:
    if Fraction not in (kinds := {*map(type, left), *map(type, right)}) or not kinds <= _EXACT:
        return sum(map(operator.mul, left, right))
    above, below = 0, 1
    for a, b in zip(left, right, strict=False):
        common = math.lcm(below, own := a.denominator * b.denominator)
        above, below = above * (common // below) + a.numerator * b.numerator * (common // own), common
    return Fraction(above, below)


def _transposed(matrix: list[list[Any]]) -> list[list[Any]]:
    if not matrix:
        raise UnknownError("a matrix has no rows")
    return [list(column) for column in zip(*matrix, strict=True)]


_PRODUCTS: dict[tuple[int, int], Callable[[Any, Any], Any]] = {
    (1, 1): _dot,
    (1, 2): lambda row, matrix: [_dot(row, column) for column in _transposed(matrix)],
    (2, 1): lambda matrix, column: [_dot(row, column) for row in matrix],
    (2, 2): lambda left, right: [_PRODUCTS[1, 2](row, right) for row in left],
}


def _inverse(matrix: list[list[Any]], subject: Expr) -> list[list[Any]]:
    from proofs.reading.linear import inverse

    if (found := inverse(matrix)) is None:
        raise UndefinedError(subject, "the matrix is singular")
    return found


def _whole(value: Any) -> int:
    if isinstance(value, Ball):
        raise UnknownError("a whole number is too large")
    return int(value)


def _power(base: Real, exponent: Real, subject: Expr) -> Real:
    if not isinstance(exponent, Ball) and exponent == int(exponent):
        if exponent < 0 and sign(base) == 0:
            raise UndefinedError(subject, "it divides by 0")
        return arithmetic.whole_power(base, int(exponent))
    if sign(base) > 0:
        return arithmetic.real_power(base, exponent)
    if sign(base) == 0 and sign(exponent) > 0:
        return 0
    if isinstance(exponent, Ball):
        raise UnknownError("the exponent may be a whole number")
    raise UndefinedError(subject, "it divides by 0" if base == 0 else "the base of a fractional power is negative")


def _scalar_function(expr: Call) -> Callable[..., Any]:
    def sqrt(x: Real) -> Real:
        if -1 in signs(x) and sign(x) < 0:
            raise UndefinedError(expr, "its argument is negative")
        return arithmetic.sqrt(x)

    def log(x: Real) -> Real:
        if sign(x) <= 0:
            raise UndefinedError(expr, "its argument is not positive")
        return arithmetic.log(x)

    def spectrum(matrix: list[list[Real]]) -> list[Real]:
        if (values := eigenvalues(matrix)) is None:
            raise UndefinedError(expr, "the matrix is not symmetric")
        return values

    def binomial(n: int, k: int) -> int:
        if 0 <= k <= n and min(k, n - k) * n.bit_length() > arithmetic.MAX_EXACT_BITS:
            raise UnknownError("a binomial coefficient is too large")
        return math.comb(n, k) if min(n, k) >= 0 else 0

    def digit(number: int, base: int, place: int) -> int:
        if base < 1:
            raise UndefinedError(expr, "its base is below 1")
        return number // base ** min(place - 1, number.bit_length() + 1) % base if place > 0 else 0

    functions: dict[str, Callable[..., Any]] = {
        "digit": lambda *numbers: digit(*map(_whole, numbers)),
        "abs": abs,
        "sqrt": sqrt,
        "exp": arithmetic.exp,
        "log": log,
        "floor": arithmetic.floor,
        "binomial": lambda n, k: binomial(_whole(n), _whole(k)),
        "max": lambda *xs: reduce(arithmetic.maximum, xs),
        "min": lambda *xs: reduce(arithmetic.minimum, xs),
        "sum": sum,
        "ones": lambda n: [1] * _whole(n),
        "eye": lambda n: [[int(i == j) for j in range(_whole(n))] for i in range(_whole(n))],
        "eigenvalues": spectrum,
        "inv": lambda matrix: _inverse(matrix, expr),
    }
    if expr.function not in functions:
        raise InputError(f"there is no function `{expr.function}`", expr.span)
    return functions[expr.function]


def _supremum(_: Values) -> Any:
    raise UnknownError("a conjugate or a given function has no exact value")


def _subsets(members: list[Any]) -> Iterator[list[int]]:
    if 2 ** sum(members) > MAX_OUTCOMES:
        raise UnknownError("there are too many subsets")
    return map(list, itertools.product(*(range(_whole(each) + 1) for each in members)))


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
    index: str | None = None
    """That of the nearest binder, if that is a fold or a quantifier over a range."""

    def under(self, binders: Sequence[Binder]) -> _Compiler:
        names = set(map(bound_name, binders))
        beside = tuple(factor for factor in self.beside if names.isdisjoint(free_names(factor)))
        return _Compiler(self.scope.declare(*binders), self.candidates, beside)

    def alone(self, expr: Expr) -> Evaluator:
        return replace(self, beside=()).expression(expr)

    def hoisted(self, part: Evaluator, *read: Expr) -> Evaluator:
        return _once(part) if self.index and not any(self.index in free_names(each) for each in read) else part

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
                    return lambda values: _sum(*[part(values) for part in parts])
                return lambda values: entrywise(_sum, *(part(values) for part in parts))
            case Negate(operand):
                part = self.expression(operand)
                return lambda values: entrywise(operator.neg, part(values))
            case Multiply():
                return self.product(expr)
            case Divide():
                return self.quotient(expr)
            case Power(Norm(operand, "2"), exponent) if (value_ := constant_of(exponent)) and value_ % 2 == 0:
                vector, half = self.alone(operand), int(value_ / 2)
                return lambda values: _power(_dot(v := vector(values), v), half, expr)
            case Power(base, exponent):
                first, second = self.alone(base), self.alone(exponent)
                return lambda values: _power(first(values), second(values), expr)
            case Transpose(operand):
                part = self.alone(operand)
                is_matrix = len(entry_sizes(shape_of(operand, self.scope))) == 2
                return (lambda values: _transposed(part(values))) if is_matrix else part
            case Norm(operand, order):
                vector = self.alone(operand)
                if order == "2":
                    return lambda values: arithmetic.sqrt(_dot(v := vector(values), v))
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
            for position in [_whole(index(values)) for index in indices]:
                if not 0 < position <= len(value):
                    raise UndefinedError(expr, f"the index {position} is out of range")
                value = value[position - 1]
            return value

        def entry(values: Values) -> Any:
            value, at = base(values), [_whole(index(values)) for index in indices]
            for k, position in enumerate(at):
                earlier = {**values, **{r.index: i for r, i in zip(ranges[:k], at, strict=False)}} if k else values
                offset = position - _whole(starts[k](earlier))
                if not 0 <= offset < len(value):
                    raise UndefinedError(expr, f"the index {position} is out of range")
                value = value[offset]
            return value

        return plain_entry if from_one else entry

    def product(self, expr: Multiply) -> Evaluator:
        inner = replace(self, beside=(*self.beside, *multipliers(expr)))
        left, right = inner.expression(expr.left), inner.expression(expr.right)
        first, second = shape_of(expr.left, self.scope), shape_of(expr.right, self.scope)
        if not first and not second:
            return lambda values: left(values) * right(values)
        if not first or not second:
            return lambda values: entrywise(operator.mul, left(values), right(values))
        if is_row(second):
            return lambda values: _PRODUCTS[2, 2]([[a] for a in left(values)], [right(values)])
        multiply = _PRODUCTS[len(entry_sizes(first)), len(second)]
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
        function, arguments = _scalar_function(expr), [self.alone(argument) for argument in expr.arguments]
        weight = entropy_weight(expr.arguments[0], self.beside) if expr.function == "log" else None
        if weight is None:
            return lambda values: function(*[argument(values) for argument in arguments])
        t, parts = self.alone(weight), [self.alone(part) for side in factors(expr.arguments[0]) for part in side]

        def value(values: Values) -> Any:
            if sign(t(values)) != 0:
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
            p, n = law(values), _whole(count(values)) if count else 1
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
            first, last = _whole(low(values)), _whole(high(values))
            if last - first > MAX_RANGE:
                raise UnknownError("a range is too long")
            return range(first, last + 1)

        return indices

    def fold(self, expr: Fold) -> Evaluator:
        first, *others = expr.ranges
        inner = (self if expr.operator == "sum" else replace(self, beside=())).under([first])
        inner = replace(inner, index=first.index)
        body = inner.expression(replace(expr, ranges=tuple(others)) if others else expr.body)
        interval, name = self.interval(first), first.index
        sizes = [self.alone(size) for size in entry_sizes(shape_of(expr, self.scope))]

        def value(values: Values) -> Any:
            local, terms = {**values, _KNOWN: {}}, []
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
                    zero = [zero] * _whole(size(values))
                return entrywise(_sum, zero, *terms) if sizes else _sum(*terms)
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
            if type(left) in _EXACT and type(right) in _EXACT:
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
        inner = replace(self.under([binder]), index=name if isinstance(binder, Range) else None)
        rest = inner.quantified(statement, position + 1)
        options, complete = self.options(statement, binder)

        def truth(values: Values) -> bool | None:
            local = {**values, _KNOWN: {}} if inner.index else values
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
