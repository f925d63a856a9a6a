"""From the formula for an entry to the whole vector or matrix: `sum(A[i,k]*x[k] for k in 1..n)` gives `A*x`.

These are proposals, which go by the form of a tree. `notation` keeps those that mean the same.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from proofs.language import build
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    FROBENIUS_NORM,
    Add,
    Call,
    Comparison,
    Conditional,
    Divide,
    Entrywise,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Range,
    Slice,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names
from proofs.readback.terms import NotTensorError, chain, reversed_chain

Axes = Sequence[Range]


@dataclass(frozen=True)
class Whole:
    scope: Scope
    """With the indices that are to be hidden."""
    matrices: bool
    """Traces, diagonals and entrywise operations may be used, and a family of numbers as a column."""
    slices: bool = False

    def of(self, expr: Expr, axes: Axes) -> Expr:
        """The vector or matrix that has `expr` as its entry at one or two indices."""
        if not (used := _among(axes, expr)):
            column, *row = (build.call("ones", axis.high) for axis in axes)
            return build.scale(expr, Multiply(column, Transpose(row[0])) if row else column)
        _require(len(used) == len(axes))
        match expr:
            case Add(terms):
                return build.add(*(self.of(term, axes) for term in terms))
            case Negate(operand):
                return build.negate(self.of(operand, axes))
            case Subscript(base, indices) if not _among(axes, base):
                return self._entry(base, indices, axes)
            case Multiply() if self.factors(expr) != [expr]:
                return self._product(self.factors(expr), axes)
            case Divide(above, below) if not _among(axes, below):
                return build.divide(self.of(above, axes), below)
            case Fold("sum", body, ranges):
                inner = replace(self, scope=self.scope.declare(*ranges))
                contracted = next(inner._contractions(body, ranges, axes), None)
                return contracted or build.total(inner.of(body, axes), ranges)
            case Conditional(Comparison((Name(), Name()), ("=",)) as test, value, build.ZERO) if _among(axes, test)[1:]:
                if not _among(axes, value):
                    return build.scale(value, build.call("eye", axes[0].high))
                return build.call("diag", self.of(value, _among(axes, value)[:1]))
        _require(self.matrices)
        match expr:
            case Call("abs" | "exp" | "log" | "sqrt" as function, (argument,)):
                return build.call(function, self.of(argument, axes))
            case Power(base, exponent) if not _among(axes, exponent):
                return Entrywise("^", self.of(base, axes), exponent)
            case Divide(above, below):
                return Entrywise("/", self.of(above, axes), self.of(below, axes))
        raise NotTensorError

    def factors(self, expr: Expr) -> list[Expr]:
        """The scalars that a scalar is a product of. An inner product is one of them."""
        if isinstance(expr, Multiply) and not shape_of(expr.right, self.scope):
            return [*self.factors(expr.left), *self.factors(expr.right)]
        return [expr]

    def _entry(self, base: Expr, indices: Sequence[Expr], axes: Axes) -> Expr:
        own = [Name(axis.index) for axis in axes]
        declaration = self.scope.declaration(base) if isinstance(base, Name) else None
        if declaration and declaration.ranges:
            _require(self.matrices and list(indices) in (own, own[::-1]))
        if list(indices) == own:
            return base
        if list(indices) == own[::-1]:
            return self.transposed(base)
        _require(self.matrices and len(own) == 1 and len(indices) == 2)
        if indices[0] == indices[1]:
            return build.call("diag", base)
        _require(self.slices)
        if indices[0] != own[0]:
            base, indices = reversed_chain(base), indices[::-1]
        *others, last = (base.left, base.right) if isinstance(base, Multiply) else (base,)
        if isinstance(last, Transpose):
            return build.multiply(*others, Transpose(Slice(last.operand, indices[1], "row")))
        return build.multiply(*others, Slice(last, indices[1], "column"))

    def transposed(self, matrix: Expr) -> Expr:
        match matrix:
            case Add(terms):
                return build.add(*map(self.transposed, terms))
            case Negate(operand):
                return build.negate(self.transposed(operand))
            case Name() | Subscript(Name()):
                name = matrix.base if isinstance(matrix, Subscript) else matrix
                if isinstance(name, Name) and self.scope.declaration(name).matrix:
                    return matrix
        return build.transpose(matrix)

    def _product(self, factors: Sequence[Expr], axes: Axes) -> Expr:
        scalars = [each for each in factors if not _among(axes, each)]
        full = [each for each in factors if len(_among(axes, each)) == len(axes)]
        sides = [[each for each in factors if each not in full and _among([axis], each)] for axis in axes]
        _require(self.matrices or len(full) + any(sides) == 1)
        if not full:
            column, row = (self.of(build.multiply(*side), [axis]) for side, axis in zip(sides, axes, strict=True))
            return build.scale(build.multiply(*scalars), Multiply(column, Transpose(row)))
        _require(not any(sides))
        product = reduce(lambda a, b: Entrywise("*", a, b), (self.of(each, axes) for each in full))
        return build.scale(build.multiply(*scalars), product)

    def _contractions(self, body: Expr, ranges: Axes, axes: Axes) -> Iterator[Expr]:
        """A sum as a product of two tensors, for each index that could be the one between them."""
        for between in ranges:
            rest, factors = [each for each in ranges if each != between], self.factors(body)
            inner = [each for each in factors if _among(rest, each)]
            factors = [each for each in factors if each not in inner]
            factors += [build.total(build.multiply(*inner), rest)] if rest else []
            scalars = [each for each in factors if not _among([between, *axes], each)]
            factors = [each for each in factors if each not in scalars]
            cut = [each for each in factors if _among(axes[:1], each)] if axes else factors[:1]
            others = build.multiply(*(each for each in factors if each not in cut))
            with suppress(NotTensorError):
                _require(bool(cut) and not _among(axes[1:], build.multiply(*cut)))
                left = self.of(build.multiply(*cut), [*axes[:1], between])
                if not axes and others == build.ONE:
                    product: Expr = build.call("sum", left)
                elif len(axes) == 1 and others == build.ONE and (rows := _with_product(left)):
                    product = build.call("diag", chain(rows[0], self.transposed(rows[1])))
                else:
                    product = chain(left if axes else build.transpose(left), self.of(others, [between, *axes[1:]]))
                yield build.scale(build.multiply(*scalars), product)

    def totals(self, body: Expr, ranges: Axes) -> Iterator[Expr]:
        """A sum of scalars without its indices: as a norm, a trace or an inner product."""
        if len(ranges) > 2:
            return
        factors = self.factors(body)
        scalars = build.multiply(*(each for each in factors if not _among(ranges, each)))
        varying = [each for each in factors if _among(ranges, each)] or [body]
        first, *others = sorted(varying, key=self._has_variable) if ranges[1:] else varying
        for axes in (ranges, ranges[::-1]) if self.matrices and ranges[1:] else (ranges,) * (not ranges[1:]):
            with suppress(NotTensorError):
                yield build.scale(scalars, self._total(first, others, axes))
        if isinstance(body, Add):
            with suppress(StopIteration):
                parts = [
                    next(self.totals(each.operand if isinstance(each, Negate) else each, ranges)) for each in body.terms
                ]
                yield build.add(
                    *(build.negate(b) if isinstance(a, Negate) else b for a, b in zip(body.terms, parts, strict=True))
                )
        yield from self._contractions(body, ranges, ())
        for hidden, shown in (ranges, ranges[::-1]) if self.matrices and ranges[1:] else ():
            yield from (build.total(each, [shown]) for each in self.totals(body, [hidden]))

    def _has_variable(self, expr: Expr) -> bool:
        return any(name in self.scope.declarations and name not in self.scope.givens for name in free_names(expr))

    def _total(self, first: Expr, others: Sequence[Expr], axes: Axes) -> Expr:
        match first, others, len(axes):
            case Power(base, Number(2)), [], 1:
                return build.power(Norm(self.of(base, axes)), 2)
            case Power(base, Number(2)), [], 2:
                return build.power(build.call(FROBENIUS_NORM, self.of(base, axes)), 2)
            case Call("abs", (argument,)), [], 1:
                return Norm(self.of(argument, axes), "1")
            case Fold(), [], 1:
                raise NotTensorError
            case _, [], _:
                whole = self.of(first, axes)
                is_diagonal = isinstance(whole, Call) and whole.function == "diag"
                return (
                    build.call("trace", *whole.arguments)
                    if isinstance(whole, Call) and is_diagonal
                    else build.call("sum", whole)
                )
            case _, [*middle, last], 2:
                left = self.of(build.multiply(first, *middle), axes)
                return build.call("trace", chain(self.transposed(left), self.of(last, axes)))
        raise NotTensorError


def _with_product(matrix: Expr) -> tuple[Expr, Expr] | None:
    """`V'U` and `V'` for `V' .* (V'U)`, the sums of whose rows are `diag(V'U*V)`."""
    match matrix:
        case Entrywise("*", other, Multiply() as product) | Entrywise("*", Multiply() as product, other):
            return product, other
    return None


def _among(axes: Axes, node: Expr | Comparison) -> list[Range]:
    """The axes whose indices the node has."""
    names = free_names(node)
    return [axis for axis in axes if axis.index in names]


def _require(condition: bool) -> None:
    if not condition:
        raise NotTensorError
