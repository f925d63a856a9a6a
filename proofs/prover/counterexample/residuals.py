"""How far values are from satisfying statements, and what it costs to find out. This only guides the search."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, cast

from proofs.language.build import DENIED, call, links, multiply, number, power
from proofs.language.dimensions import is_matrix
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    LENGTH,
    NUCLEAR_NORM,
    OF_SYMMETRIC,
    SPECTRAL_NORM,
    Application,
    Call,
    Comparison,
    Connective,
    Expectation,
    Expr,
    Fold,
    Multiply,
    Name,
    Node,
    Norm,
    OfEntries,
    Quantified,
    Range,
    Statement,
    Subscript,
    Subset,
)
from proofs.language.trees import bound_name, children, free_names, map_children, opened
from proofs.meaning.notation import by_eigenvalues, meaning
from proofs.reading.arithmetic import Ball
from proofs.reading.evaluation import Values, choices, entries, entrywise, evaluator

TOLERANCE = 1e-11
SPECTRUM = number(150)
"""The operations that the eigenvalues of the smallest matrix are worth."""


class Residual(NamedTuple):
    """`value relation 0` is wanted, with one of `>=`, `>`, `=` and `!=`."""

    value: Any
    relation: str
    size: Any
    """The sum of the absolute values of the two sides."""

    @property
    def met(self) -> bool:
        slack = TOLERANCE * self.size if isinstance(self.value, float) else 0
        if self.relation in ("=", "!="):
            return bool(abs(self.value) <= slack) == (self.relation == "=")
        return bool(self.value > slack if self.relation == ">" else self.value >= -slack)

    def shortfall(self, relative: bool = True) -> float:
        """Positive where it is not met, however narrowly."""
        if self.met:
            return 0.0
        return float(abs(self.value) / self.size if relative and self.size else abs(self.value)) + math.ulp(0)


Key = tuple[int, ...]
Residuals = dict[Key, Residual]
"""Each under the place of its comparison and the values of its indices, so that it can be followed as values move."""
Gauge = Callable[[Values], Residuals]


def shortfall(residuals: Residuals, relative: bool = True) -> float:
    return sum(residual.shortfall(relative) for residual in residuals.values())


def _combine(parts: Iterable[tuple[int, Residuals]], every: bool) -> Residuals:
    """All the parts, or else the one that is nearest to being met."""
    if not every:
        hopeless: Residuals = {(): Residual(-1, ">=", 1)}
        parts = [min(parts, key=lambda part: shortfall(part[1]), default=(0, hopeless))]
    return {(place, *key): residual for place, part in parts for key, residual in part.items()}


def gauge(statement: Statement, scope: Scope, wanted: bool = True) -> Gauge:
    """The residuals that are all met when the statement has the wanted truth."""
    match statement:
        case Connective("not", [part]):
            return gauge(part, scope, not wanted)
        case Connective("implies", [premise, conclusion]):
            return gauge(Connective("or", (Connective("not", (premise,)), conclusion)), scope, wanted)
        case Connective("iff", [left, right]):
            ways = (Connective("implies", (left, right)), Connective("implies", (right, left)))
            return gauge(Connective("and", ways), scope, wanted)
        case Connective(word, parts):
            gauges, every = [gauge(part, scope, wanted) for part in parts], (word == "and") == wanted
            return lambda values: _combine(enumerate(each(values) for each in gauges), every)
        case Comparison(_, [_]) if statement.is_semidefinite:
            return gauge(by_eigenvalues(statement), scope, wanted)
        case Comparison(_, [_]):
            return _comparison(statement, scope, wanted)
        case Comparison():
            return gauge(Connective("and", links(statement)), scope, wanted)
        case Quantified():
            return _quantified(statement, scope, wanted)
    raise TypeError(f"{statement!r} cannot be evaluated")


def _comparison(comparison: Comparison, scope: Scope, wanted: bool) -> Gauge:
    operands, written = comparison.operands, comparison.relations[0]
    relation = str(written if wanted else DENIED[written])
    if relation[0] == "<":
        operands, relation = operands[::-1], relation.replace("<", ">")
    if relation == "=" and any(isinstance(side, Norm) and side.order == "2" for side in operands):
        # Squared, the equation is a polynomial, which can be solved exactly.
        operands = tuple(
            power(side, 2) if isinstance(side, Norm) or shape_of(side, scope) else multiply(side, call("abs", side))
            for side in operands
        )
    left, right = (evaluator(side, scope) for side in operands)

    def residual(a: Any, b: Any) -> Residual:
        a, b = (float(a) if isinstance(a, Ball) else a), (float(b) if isinstance(b, Ball) else b)
        return Residual(a - b, relation, abs(a) + abs(b))

    if not any(shape_of(side, scope) for side in operands):
        return lambda values: {(): residual(left(values), right(values))}
    every = (comparison.relations[0] != "!=") == wanted
    return lambda values: _combine(
        enumerate({(): each} for each in entries(entrywise(residual, left(values), right(values)))), every
    )


def _quantified(statement: Quantified, scope: Scope, wanted: bool) -> Gauge:
    binder, *others = statement.binders
    body = gauge(replace(statement, binders=tuple(others)) if others else statement.body, scope.declare(binder), wanted)
    name, every = bound_name(binder), (statement.quantifier == "forall") == wanted
    options = choices(statement, scope)
    return lambda values: _combine(enumerate(body({**values, name: option}) for option in options(values)), every)


def _with_lengths(node: Any, scope: Scope) -> Any:
    """With `n` for the length of a subset of `1..n`, which may be bound and so have no value."""
    if isinstance(node, Call) and node.function == LENGTH:
        return shape_of(node.arguments[0], scope)[0]
    return map_children(node, lambda child: _with_lengths(child, scope))


def _loops(node: Node, scope: Scope, around: tuple[Range | Expr, ...]) -> Iterator[tuple[Range | Expr, ...]]:
    """For each operation in a tree, the ranges and the sizes over which it is repeated."""
    if isinstance(node, Fold | Quantified):
        binders = node.ranges if isinstance(node, Fold) else node.binders
        subsets = (
            power(number(2), shape_of(Name(each.name), scope.declare(*binders))[0])
            for each in binders
            if isinstance(each, Subset)
        )
        ranges = (_with_lengths(each, scope.declare(*binders)) for each in binders if isinstance(each, Range))
        inner = (*around, *ranges, *subsets)
        yield from _loops(node.body, scope.declare(*binders), inner)
        return
    if isinstance(node, Expectation | OfEntries):
        yield from _loops(cast(Expr, meaning(node, scope)), scope, around)
        return
    if isinstance(node, Application):
        yield from _loops(opened(node)[0], scope, around)
        return
    shape = shape_of(node, scope) if isinstance(node, Expr) else ()
    if isinstance(node, Multiply):
        shape = (*shape, *shape_of(node.left, scope)[1:])
    if isinstance(node, Call) and node.function == "inv":
        shape *= 2  # Cubic, in fractions whose length grows with the size too.
    operands = [shape_of(cast(Expr, each), scope) for each in children(node)] if needs_spectrum(node) else []
    if sizes := next(filter(is_matrix, operands), None):
        yield from ((*around, SPECTRUM), (*around, *sizes, sizes[1]))
    yield (*around, *shape)
    for child in node.indices if isinstance(node, Subscript) and isinstance(node.base, Name) else children(node):
        yield from _loops(child, scope, around)


def needs_spectrum(node: Node) -> bool:
    """Whether the operation needs eigenvalues or singular values, if it is one on a matrix."""
    if isinstance(node, Call):
        return node.function in (*OF_SYMMETRIC, SPECTRAL_NORM, NUCLEAR_NORM)
    return node.explicit if isinstance(node, Norm) else isinstance(node, Comparison) and node.is_semidefinite


def cost(statements: Sequence[Statement], scope: Scope) -> Callable[[Values], int]:
    """Roughly how many operations it takes to evaluate the statements."""
    nests = Counter(loops for statement in statements for loops in _loops(statement, scope, ()))
    names = sorted({name for loops in nests for loop in loops for name in free_names(loop)} & scope.names)
    last: dict[str, Any] = {}

    @cache
    def compiled(expr: Expr, indices: tuple[Range, ...]) -> Callable[[Values], Any]:
        return evaluator(expr, scope.declare(*indices))

    def repeats(loops: tuple[Range | Expr, ...], values: Values) -> int:
        count, local = 1, dict(values)
        indices: tuple[Range, ...] = ()
        for loop in loops:
            if not set(free_names(loop)) <= {*scope.names, *(each.index for each in indices)}:
                continue  # It depends on a name that runs over infinitely many values.
            if isinstance(loop, Range):
                low, high = (int(compiled(end, indices)(local)) for end in (loop.low, loop.high))
                count, indices = count * max(0, high - low + 1), (*indices, loop)
                local[loop.index] = (low + high + 1) // 2
            else:
                count *= max(0, int(compiled(loop, indices)(local)))
            if not count:
                break
        return count

    def operations(values: Values) -> int:
        if last.get("at") != (at := [values.get(name) for name in names]):
            last.update(at=at, count=sum(times * repeats(loops, values) for loops, times in nests.items()))
        return int(last["count"])

    return operations
