"""Any tree as a SymPy object, built from constructors and never from text.

Vectors and matrices are `IndexedBase`s and their products are sums, as in the kernel. Each bound index is a `Dummy`,
so `subs` cannot capture it. A quotient such as `x/x` is left uncancelled.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy

from proofs.language.build import constant_of, links, restrictions, statement_of
from proofs.language.dimensions import Shape, entry_sizes, is_row
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.shapes import comparison_shape, shape_of
from proofs.language.syntax import (
    Add,
    Call,
    Comparison,
    Conditional,
    Connective,
    Constraint,
    Divide,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Predicate,
    Problem,
    Quantified,
    Range,
    Setting,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import Binder, bound_name
from proofs.meaning.notation import meaning

_FUNCTIONS = {
    "abs": sympy.Abs,
    "sqrt": sympy.sqrt,
    "exp": sympy.exp,
    "log": sympy.log,
    "floor": sympy.floor,
    "binomial": sympy.binomial,
    "max": sympy.Max,
    "min": sympy.Min,
}
_RELATIONS = {"<=": sympy.Le, ">=": sympy.Ge, "=": sympy.Eq, "<": sympy.Lt, ">": sympy.Gt, "!=": sympy.Ne}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies, "iff": sympy.Equivalent}


class Binding(sympy.Basic):  # type: ignore[misc]
    """A body and the `Tuple`s of what is bound in it: `(index, low, high)`, or `(name,)`. SymPy has no such object."""

    @property
    def bound_symbols(self) -> list[Any]:
        return [limit[0] for limit in self.args[1:]]

    @property
    def free_symbols(self) -> set[Any]:
        return set().union(*(part.free_symbols for part in self.args)) - set(self.bound_symbols)


class ForAll(Binding, sympy.logic.boolalg.Boolean):  # type: ignore[misc]
    pass


class Exists(Binding, sympy.logic.boolalg.Boolean):  # type: ignore[misc]
    pass


class Maximum(Binding, sympy.Expr):  # type: ignore[misc]
    is_commutative = is_real = True

    def doit(self, **hints: Any) -> Any:
        body, (index, low, high) = self.args
        if low.is_Integer and high.is_Integer and low <= high:
            return sympy.Max(*(body.subs(index, k).doit(**hints) for k in range(low, high + 1)))
        return self


def to_sympy(node: Expr | Statement | Constraint, within: Problem | Setting | Scope) -> Any:
    """A SymPy expression or Boolean. A vector or a matrix is a `FunctionMatrix`, whose entries count from 0.

    `within` is the problem or the setting that declares the node's names.
    """
    scope = within if isinstance(within, Scope) else Scope.of(within)
    converter = _Converter(scope)
    if not isinstance(node, Expr):
        return converter.statement(statement_of(node) if isinstance(node, Constraint) else node)
    shape = shape_of(node, scope)
    if not shape:
        return converter.entry(node)
    row, column = _index("i"), _index("j")
    at = [column] if is_row(shape) else [row, column][: len(shape)]
    sizes = [converter.entry(size) for size in shape] + [1] * (2 - len(shape))
    return sympy.FunctionMatrix(*sizes, sympy.Lambda((row, column), converter.entry(node, *(k + 1 for k in at))))


def _index(name: str) -> Any:
    return sympy.Dummy(name, integer=True)


def _sum(body: Any, limits: Sequence[Any]) -> Any:
    return _over_range(sympy.Sum, body, limits)


def _over_range(kind: Callable[..., Any], body: Any, limits: Sequence[Any]) -> Any:
    for index, low, high in reversed(limits):
        # SymPy reads a reversed range as a negative sum, where here it is empty.
        body = kind(body, (index, low, high if (high - low + 1).is_nonnegative else sympy.Max(high, low - 1)))
    return body


def _maximum(body: Any, limits: Sequence[Any]) -> Any:
    for limit in reversed(limits):
        body = Maximum(body, sympy.Tuple(*limit))
    return body


@dataclass(frozen=True)
class _Converter:
    scope: Scope
    bound: Mapping[str, Any] = field(default_factory=dict)

    def under(self, binders: Sequence[Binder]) -> tuple[_Converter, list[tuple[Any, ...]]]:
        inner = self
        limits: list[tuple[Any, ...]] = []
        for binder in binders:
            name = bound_name(binder)
            if isinstance(binder, Range):
                limits.append((_index(name), inner.entry(binder.low), inner.entry(binder.high)))
            else:
                limits.append((sympy.Dummy(name, real=True, **{"integer": True} if binder.whole else {}),))
            inner = _Converter(inner.scope.declare(binder), {**inner.bound, name: limits[-1][0]})
        return inner, limits

    def coordinates(self, shape: Shape) -> tuple[list[Any], list[tuple[Any, ...]]]:
        limits = [(_index("k"), sympy.Integer(1), self.entry(size)) for size in entry_sizes(shape)]
        return [limit[0] for limit in limits], limits

    def named(self, name: Name, indices: Sequence[Any]) -> Any:
        kind = {"integer": True} if self.scope.declaration(name).whole else {"real": True}
        if name.text in self.scope.sizes:
            kind["positive"] = True
        symbol = self.bound[name.text] if name.text in self.bound else sympy.Symbol(name.text, **kind)
        return sympy.IndexedBase(symbol)[tuple(indices)] if indices else symbol

    def entry(self, expr: Expr, *at: Any) -> Any:
        """A scalar, or the entry of a vector or a matrix at indices that count from 1."""
        if simpler := meaning(expr, self.scope):
            return self.entry(simpler, *at)
        match expr:
            case Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Name():
                return self.named(expr, at)
            case Subscript(Name() as name, indices) if self.scope.declaration(name).ranges:
                return self.named(name, [*map(self.entry, indices), *at])
            case Subscript(base, indices):
                return self.entry(base, *map(self.entry, indices))
            case Add(terms):
                return sympy.Add(*(self.entry(term, *at) for term in terms))
            case Negate(operand):
                return -self.entry(operand, *at)
            case Multiply():
                return self.product(expr, at)
            case Divide(numerator, denominator):
                above, below = self.entry(numerator, *at), self.entry(denominator)
                cancels = not above.free_symbols.isdisjoint(below.free_symbols)
                return sympy.Mul(above, 1 / below, evaluate=not cancels)
            case Power(Norm(operand, "2"), exponent) if constant_of(exponent) == 2:
                indices_, limits = self.coordinates(shape_of(operand, self.scope))
                return _sum(self.entry(operand, *indices_) ** 2, limits)
            case Power(base, exponent):
                return self.entry(base) ** self.entry(exponent)
            case Transpose(operand):
                return self.entry(operand, *reversed(at))
            case Norm(operand, order):
                indices_, limits = self.coordinates(shape_of(operand, self.scope))
                each = self.entry(operand, *indices_)
                if order == "2":
                    return sympy.sqrt(_sum(each**2, limits))
                return (_sum if order == "1" else _maximum)(sympy.Abs(each), limits)
            case Call():
                return self.call(expr, at)
            case Fold():
                return self.fold(expr, at)
            case Conditional(condition, then, otherwise):
                return sympy.Piecewise(
                    (self.entry(then, *at), self.statement(condition)), (self.entry(otherwise, *at), True)
                )
        raise TypeError(f"{expr!r} is not an expression")

    def product(self, expr: Multiply, at: Sequence[Any]) -> Any:
        left, right = shape_of(expr.left, self.scope), shape_of(expr.right, self.scope)
        if not left or not right or is_row(right):
            split = len(entry_sizes(left))
            return self.entry(expr.left, *at[:split]) * self.entry(expr.right, *at[split:])
        [k], limits = self.coordinates(right[:1])
        split = len(entry_sizes(left)) - 1
        return _sum(self.entry(expr.left, *at[:split], k) * self.entry(expr.right, k, *at[split:]), limits)

    def call(self, expr: Call, at: Sequence[Any]) -> Any:
        match expr.function:
            case "ones":
                return sympy.Integer(1)
            case "eye":
                return sympy.KroneckerDelta(*at)
            case "inv":
                (row, column), size = (_index("i"), _index("j")), self.entry(shape_of(expr, self.scope)[0])
                entries = sympy.Lambda((row, column), self.entry(expr.arguments[0], row + 1, column + 1))
                return sympy.matrices.expressions.matexpr.MatrixElement(
                    sympy.Inverse(sympy.FunctionMatrix(size, size, entries)), at[0] - 1, at[1] - 1
                )
            case "sum":
                indices, limits = self.coordinates(shape_of(expr.arguments[0], self.scope))
                return _sum(self.entry(expr.arguments[0], *indices), limits)
        if expr.function not in _FUNCTIONS:
            raise UndecidedError(f"`{expr.function}` has no SymPy form", expr.span)
        return _FUNCTIONS[expr.function](*map(self.entry, expr.arguments))

    def fold(self, expr: Fold, at: Sequence[Any]) -> Any:
        inner, limits = self.under(expr.ranges)
        match expr.operator:
            case "sum":
                return _sum(inner.entry(expr.body, *at), limits)
            case "prod":
                return _over_range(sympy.Product, inner.entry(expr.body), limits)
            case "max":
                return _maximum(inner.entry(expr.body), limits)
            case "min":
                return -_maximum(-inner.entry(expr.body), limits)
        return inner.entry(expr.body).xreplace({limit[0]: k for limit, k in zip(limits, at, strict=True)})

    def statement(self, statement: Statement) -> Any:
        match statement:
            case Comparison():
                return sympy.And(*map(self.link, links(statement)))
            case Connective(word, parts):
                return _CONNECTIVES[word](*map(self.statement, parts))
            case Quantified(quantifier, [binder, *others], body):
                inner, [limit] = self.under([binder])
                rest = inner.statement(Quantified(quantifier, tuple(others), body) if others else body)
                premise = sympy.And(*map(inner.statement, [] if isinstance(binder, Range) else restrictions(binder)))
                if quantifier == "forall":
                    return ForAll(sympy.Implies(premise, rest), sympy.Tuple(*limit))
                return Exists(sympy.And(premise, rest), sympy.Tuple(*limit))
            case Predicate(name):
                raise UndecidedError(f"the property `{name}` has no SymPy form", statement.span)
        raise TypeError(f"{statement!r} is not a statement")

    def link(self, link: Comparison) -> Any:
        if link.is_semidefinite:
            raise UndecidedError("the semidefinite order has no SymPy form", link.span)
        at, limits = self.coordinates(comparison_shape(link, self.scope))
        sides = (self.entry(side, *at) if shape_of(side, self.scope) else self.entry(side) for side in link.operands)
        relation = _RELATIONS[link.relations[0]](*sides, evaluate=False)
        for limit in reversed(limits):
            relation = (Exists if link.relations == ("!=",) else ForAll)(relation, sympy.Tuple(*limit))
        return relation
