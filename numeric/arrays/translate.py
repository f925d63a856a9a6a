"""From the vector notation of a syntax tree to scalars with indices."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from numeric.arrays import operations
from numeric.arrays.scalars import (
    MINUS_ONE,
    ONE,
    ZERO,
    Axes,
    Scalar,
    Values,
    choice,
    constant,
    flag,
    guards_of,
    inside,
    lookup,
    minus,
    new_axis,
    plus,
    position,
    product,
    reduction,
)
from proofs.language import syntax
from proofs.language.build import ORDERS, compare, constant_of, links, number
from proofs.language.dimensions import Shape
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope as Names
from proofs.language.shapes import shape_within
from proofs.language.syntax import Declaration, Expr, Range, Setting
from proofs.language.trees import free_names, map_children, opened
from proofs.meaning.notation import meaning

_OF_SINGULAR_VALUES: dict[str, Callable[..., Any]] = {syntax.SPECTRAL_NORM: np.max, syntax.NUCLEAR_NORM: np.sum}


class Tensor(NamedTuple):
    """A scalar, a vector or a matrix. Each call of `entry` makes its own summation indices, so none is captured."""

    entry: Callable[[Scalar, Scalar], Scalar]
    rows: Scalar | None = None
    columns: Scalar | None = None

    @property
    def is_scalar(self) -> bool:
        return self.rows is None and self.columns is None

    def scalar(self) -> Scalar:
        if not self.is_scalar:
            raise UndecidedError("a vector was read as a number, so no result is given")
        return self.entry(ONE, ONE)

    def spread(self) -> tuple[Scalar, Axes]:
        """The entry at a new index for each dimension, and those indices. A shorter member is padded with 0."""
        row, column = (None if size is None else new_axis(ONE, size) for size in (self.rows, self.columns))
        entry = self.entry(position(row) if row else ONE, position(column) if column else ONE)
        axes = tuple(axis for axis in (row, column) if axis)
        return product([*guards, entry]) if (guards := guards_of(axes)) else entry, axes


def scalar_tensor(make: Callable[[], Scalar]) -> Tensor:
    return Tensor(lambda _row, _column: make())


def combined(combine: Callable[[list[Scalar]], Scalar], tensors: Sequence[Tensor]) -> Tensor:
    """An operation on corresponding entries, where a scalar stands for each entry."""
    return Tensor(
        lambda row, column: combine([tensor.entry(row, column) for tensor in tensors]),
        next((tensor.rows for tensor in tensors if tensor.rows), None),
        next((tensor.columns for tensor in tensors if tensor.columns), None),
    )


@dataclass(frozen=True)
class ArrayLayout:
    """The axes of a declared name's array: those of its family, then those of a member."""

    declaration: Declaration
    axes: Axes
    guards: tuple[Scalar, ...]
    variable: bool
    batch: Axes = ()
    """A further first axis, along which the array holds several values of the name at once."""


@dataclass(frozen=True)
class Scope:
    """What the names in an expression stand for."""

    layouts: Mapping[str, ArrayLayout] = field(default_factory=dict)
    indices: Mapping[str, Tensor] = field(default_factory=dict)
    guards: tuple[Scalar, ...] = ()
    """Factors that are 0 where the indices are outside their dependent ranges, or a range is empty."""
    special: Callable[[Expr, Scope], Tensor | None] | None = None
    """Asked first for the meaning of each expression."""
    sizes: tuple[str, ...] = ()
    definitions: tuple[syntax.Definition, ...] = ()

    def declaring(self, declarations: Iterable[Declaration], *, variable: bool) -> Scope:
        scope = self
        for declaration in declarations:
            inner, axes = scope.over(declaration.ranges)
            own = tuple(new_axis(ONE, inner.scalar(size)) for size in declaration.shape)
            layout = ArrayLayout(declaration, axes + own, inner.guards + guards_of(own), variable)
            scope = replace(scope, layouts={**scope.layouts, declaration.name: layout})
        return scope

    def naming(self, name: str, meaning: Tensor) -> Scope:
        return replace(self, indices={**self.indices, name: meaning})

    def over(self, ranges: Iterable[Range]) -> tuple[Scope, Axes]:
        """The scope inside some ranges, and their axes."""
        scope, axes = self, []
        for bounds in ranges:
            axis = new_axis(scope.scalar(bounds.low), scope.scalar(bounds.high))
            scope = scope.naming(bounds.index, fixed(position(axis)))
            if axis.is_dependent:
                scope = replace(scope, guards=(*scope.guards, inside(axis)))
            elif not self.is_never_empty(bounds):
                # Without this, the `log(u)` in a sum of no terms would still restrict `u`, since it has no index.
                scope = replace(scope, guards=(*scope.guards, _indicator("<=", axis.low, axis.high)))
            axes.append(axis)
        return scope, tuple(axes)

    def is_never_empty(self, bounds: Range) -> bool:
        low, high = constant_of(bounds.low), constant_of(bounds.high)
        is_size = isinstance(bounds.high, syntax.Name) and bounds.high.text in self.sizes
        return low is not None and low <= (1 if is_size else low - 1 if high is None else high)

    def scalar(self, expr: Expr) -> Scalar:
        return self.tensor(expr).scalar()

    def tensor(self, expr: Expr) -> Tensor:
        plain = (self.special and self.special(expr, self)) or _translate(expr, self)

        def entry(row: Scalar, column: Scalar) -> Scalar:
            scalar = plain.entry(row, column)
            return scalar.written_as(expr) if scalar.variable and scalar.origin is None else scalar

        return Tensor(entry, plain.rows, plain.columns)

    def guarded(self, scalar: Scalar, filler: Scalar = ONE) -> Scalar:
        """The scalar, with a harmless value where the indices are out of range and it may be undefined."""
        if not self.guards or scalar.operation == "constant" or (scalar.variable and self.special):
            return scalar
        return choice(product(self.guards), scalar, filler)

    @cached_property
    def names(self) -> Names:
        """The language's own scope, as far as shapes go."""
        declared = {name: layout.declaration for name, layout in self.layouts.items() if name not in self.indices}
        return Names((*self.sizes, *self.indices), declared)

    def shape(self, expr: Expr) -> Shape:
        return shape_within(expr, self.names)

    def is_variable(self, expr: syntax.Node) -> bool:
        layouts = (self.layouts.get(name) for name in free_names(expr) if name not in self.indices)
        return any(layout and layout.variable for layout in layouts)


def scope_of(setting: Setting, variables: Iterable[Declaration] = ()) -> Scope:
    empty = Scope(sizes=setting.sizes, definitions=setting.definitions)
    return empty.declaring(setting.givens, variable=False).declaring(variables, variable=True)


def fixed(scalar: Scalar) -> Tensor:
    return scalar_tensor(lambda: scalar)


def _translate(expr: Expr, scope: Scope) -> Tensor:
    if isinstance(expr, syntax.Call) and expr.function in _OF_SINGULAR_VALUES:
        # The roots of the eigenvalues of M'M would have only half the digits.
        matrix, combine = scope.tensor(expr.arguments[0]), _OF_SINGULAR_VALUES[expr.function]
        return scalar_tensor(lambda: operations.of_singular_values(combine, *matrix.spread()))
    if not isinstance(expr, syntax.Name) and (simpler := meaning(expr, scope.names)):
        return scope.tensor(simpler)
    match expr:
        case syntax.Number(value):
            return fixed(constant(value))
        case syntax.Name(name):
            return scope.indices.get(name) or _member(name, (), scope)
        case syntax.Subscript(base, indices):
            return _subscript(base, [scope.scalar(index) for index in indices], scope)
        case syntax.Add(terms):
            return combined(plus, [scope.tensor(term) for term in terms])
        case syntax.Negate(operand):
            return combined(product, [fixed(MINUS_ONE), scope.tensor(operand)])
        case syntax.Multiply(left, right):
            return _multiply(scope.tensor(left), scope.tensor(right))
        case syntax.Divide(numerator, denominator):
            below = scalar_tensor(lambda: operations.power(scope.guarded(scope.scalar(denominator)), MINUS_ONE))
            return combined(product, [scope.tensor(numerator), below])
        case syntax.Call("log", [argument]) if scope.is_variable(argument):
            return _call(expr, "log", [scope.tensor(_without_zero_divisors(argument, scope))], scope)
        case syntax.Power(syntax.Norm(operand, "2"), syntax.Number(exponent)) if exponent == 2:
            return scalar_tensor(lambda: operations.sum_of_squares(*scope.tensor(operand).spread()))
        case syntax.Power(base, exponent):
            return scalar_tensor(lambda: operations.power(scope.guarded(scope.scalar(base)), scope.scalar(exponent)))
        case syntax.Transpose(operand):
            inner = scope.tensor(operand)
            return Tensor(lambda row, column: inner.entry(column, row), inner.columns, inner.rows)
        case syntax.Norm(operand, order):
            return scalar_tensor(lambda: operations.norm(*scope.tensor(operand).spread(), order))
        case syntax.Call(function, arguments):
            return _call(expr, function, [scope.tensor(argument) for argument in arguments], scope)
        case syntax.Fold():
            return _fold(expr, scope)
        case syntax.Conditional(condition, then, otherwise):
            return _conditional(condition, then, otherwise, scope)
        case syntax.Restricted():
            return _restricted(expr, scope)
        case syntax.Conjugate():
            return scalar_tensor(lambda: _conjugate(expr, scope))
    raise UndecidedError("this expression has no numeric value", expr.span)


def _without_zero_divisors(argument: Expr, scope: Scope) -> Expr:
    """The data make a divisor in a logarithm 0 only where that is its weight, so any finite value will do there."""
    if not isinstance(argument, syntax.Divide | syntax.Multiply | syntax.Negate):
        return argument
    changed = map_children(argument, lambda part: _without_zero_divisors(part, scope))
    if isinstance(changed, syntax.Divide) and not scope.is_variable(k := changed.denominator) and free_names(k):
        return replace(changed, denominator=syntax.Conditional(compare(k, "!=", number(0)), k, number(1)))
    return changed


def _member(name: str, subscripts: Sequence[Scalar], scope: Scope) -> Tensor:
    def read(values: Values) -> Any:
        return values.arrays[name]

    layout = scope.layouts.get(name)
    if layout is None:
        return fixed(Scalar("size", read, detail=name))
    sizes = [axis.high for axis in layout.axes[len(subscripts) :]]
    if any(size.axes for size in sizes):
        for range_, subscript in zip(layout.declaration.ranges, subscripts, strict=True):
            scope = scope.naming(range_.index, fixed(subscript))
        sizes = list(map(scope.scalar, layout.declaration.shape))

    def entry(*place: Scalar) -> Scalar:
        indices = [*map(position, layout.batch), *subscripts, *place[: len(sizes)]]
        return lookup(name, read, layout.batch + layout.axes, indices, variable=layout.variable)

    return Tensor(entry, *sizes)


def _subscript(base: Expr, subscripts: list[Scalar], scope: Scope) -> Tensor:
    if isinstance(base, syntax.Name) and base.text in scope.layouts and base.text not in scope.indices:
        count = len(scope.layouts[base.text].declaration.ranges)
        whole, subscripts = _member(base.text, subscripts[:count], scope), subscripts[count:]
    else:
        whole = scope.tensor(base)
    if not subscripts:
        return whole
    return scalar_tensor(lambda: whole.entry(subscripts[0], subscripts[-1]))


def _multiply(left: Tensor, right: Tensor) -> Tensor:
    if left.is_scalar or right.is_scalar:
        return combined(product, [left, right])

    def entry(row: Scalar, column: Scalar) -> Scalar:
        if left.columns is None or right.rows is None:
            return product([left.entry(row, ONE), right.entry(ONE, column)])
        axis = new_axis(ONE, left.columns)
        return product(
            [*guards_of([axis]), left.entry(row, position(axis)), right.entry(position(axis), column)], (axis,)
        )

    return Tensor(entry, left.rows, right.columns)


def _call(expr: Expr, function: str, arguments: list[Tensor], scope: Scope) -> Tensor:
    first = arguments[0]
    if function in operations.OF_ONE_SCALAR:
        return combined(lambda entries: operations.OF_ONE_SCALAR[function](scope.guarded(entries[0])), arguments)
    match function:
        case "sum":
            return scalar_tensor(lambda: _total(*first.spread()))
        case "max" | "min":
            return combined(operations.greatest if function == "max" else operations.least, arguments)
        case "eigenvalues":
            return Tensor(lambda row, _column: operations.eigenvalue(*first.spread(), row), first.rows)
        case "ones":
            return Tensor(lambda _row, _column: ONE, first.scalar())
        case "eye":
            return Tensor(lambda row, column: _indicator("=", row, column), first.scalar(), first.scalar())
        case "inv" if first.is_scalar:
            return scalar_tensor(lambda: operations.power(first.scalar(), MINUS_ONE))
        case "inv":
            return Tensor(lambda row, column: operations.inverse(*first.spread(), row, column), first.rows, first.rows)
    raise UndecidedError(f"`{function}` has no numeric value", expr.span)


def _total(entry: Scalar, over: Axes) -> Scalar:
    return product([entry], over)


def _fold(fold: syntax.Fold, scope: Scope) -> Tensor:
    if fold.operator == "vector":
        starts = [minus(scope.scalar(bounds.low), ONE) for bounds in fold.ranges]

        def listed(*place: Scalar) -> Scalar:
            inner = scope
            for bounds, before, at in zip(fold.ranges, starts, place, strict=False):
                index = at if bounds.low == syntax.Number(ONE.detail) else plus([at, before])
                if (last := scope.scalar(bounds.high)).axes:
                    inner = replace(inner, guards=(*inner.guards, _indicator("<=", index, last)))
                elif not scope.is_never_empty(bounds):
                    inner = replace(inner, guards=(*inner.guards, _indicator("<", before, last)))
                inner = inner.naming(bounds.index, fixed(index))
            return inner.scalar(fold.body)

        return Tensor(listed, *(minus(scope.scalar(a.high), b) for a, b in zip(fold.ranges, starts, strict=True)))

    def entry(row: Scalar, column: Scalar) -> Scalar:
        inner, axes = scope.over(fold.ranges)
        body, guards = inner.tensor(fold.body).entry(row, column), inner.guards[len(scope.guards) :]
        if fold.operator == "sum":
            return product([*guards, body], axes)
        if fold.operator == "prod":
            return reduction("prod", np.prod, choice(product(guards), body, ONE), axes)
        sign, over = (-1, operations.greatest_over) if fold.operator == "max" else (1, operations.least_over)
        return over(choice(product(guards), body, constant(sign * 10**299)) if guards else body, axes)

    sample = scope.over(fold.ranges)[0].tensor(fold.body)
    return Tensor(entry, sample.rows, sample.columns)


def _conditional(condition: syntax.Statement, then: Expr, otherwise: Expr, scope: Scope) -> Tensor:
    holds = truth(condition, scope)
    branches = [
        combined(product, [fixed(guard), replace(scope, guards=(*scope.guards, guard)).tensor(branch)])
        for guard, branch in ((holds, then), (_indicator("=", holds, ZERO), otherwise))
    ]
    return combined(plus, branches)


def _restricted(use: syntax.Restricted, scope: Scope) -> Tensor:
    body, domain = opened(use)
    pairs = [(link.operands[:: 1 if "<" in link.relations[0] else -1]) for bounds in domain for link in links(bounds)]
    excess = operations.greatest([minus(scope.scalar(low), scope.scalar(high)) for low, high in pairs])
    return combined(lambda body: operations.restricted(body[0], scope.guarded(excess, ZERO)), [scope.tensor(body)])


def _conjugate(conjugate: syntax.Conjugate, scope: Scope) -> Scalar:
    from numeric.smooth.curves import conjugate_of
    from numeric.smooth.reading import conjugate_use

    use = conjugate_use(conjugate, scope)
    return conjugate_of(
        use.graph, product(scope.guards), *map(scope.scalar, (use.argument, use.weight, *use.constants))
    )


def _indicator(relation: str, left: Scalar, right: Scalar) -> Scalar:
    return flag(relation, ORDERS[relation], left, right)


def truth(statement: syntax.Statement, scope: Scope) -> Scalar:
    """1 where a condition holds, and 0 elsewhere."""
    match statement:
        case syntax.Comparison(operands, relations):
            sides = [scope.scalar(operand) for operand in operands]
            return _indicator(">", product(map(_indicator, relations, sides, sides[1:])), ZERO)
        case syntax.Connective("and", parts):
            return operations.least([truth(part, scope) for part in parts])
        case syntax.Connective("or", parts):
            return operations.greatest([truth(part, scope) for part in parts])
        case syntax.Connective("not", (part,)):
            return _indicator("=", truth(part, scope), ZERO)
    raise UndecidedError("this condition has no numeric value", statement.span)
