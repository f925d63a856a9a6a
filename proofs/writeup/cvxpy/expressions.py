"""Expressions as CVXPY's atoms: `t*log(t)` is `-cp.entr(t)`, and `x'Q*x` is `cp.quad_form(x, Q)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce

from proofs.duality.composite.places import Place
from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.dimensions import Shape, is_matrix, is_row
from proofs.language.families_of_sizes import unequal_depth
from proofs.language.folding import call_of
from proofs.language.matrix_shapes import block_sizes
from proofs.language.predefined import predefined
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.source import decimal_text
from proofs.language.syntax import (
    MATRIX_NORMS,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Connective,
    Divide,
    Entrywise,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    Power,
    Range,
    Restricted,
    Slice,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, opened, substitute
from proofs.latex.ranges import from_linear, linear
from proofs.meaning.notation import abbreviated
from proofs.writeup.cvxpy.arrays import (
    ACROSS,
    ATOM,
    DOWN,
    Array,
    NeedsLoopError,
    contracted,
    entrywise,
    negated,
    operated,
    reduced,
)
from proofs.writeup.cvxpy.functions import as_function, at_weight_of_zero
from proofs.writeup.cvxpy.products import logarithm, no_atom, pair, product, root_of_form

_OF_MATRIX = {"logdet": "cp.log_det", "lambda_max": "cp.lambda_max", "lambda_min": "cp.lambda_min", "trace": "trace"}
_ORDERS = {"inf": "np.inf", "fro": '"fro"', "nuc": '"nuc"'}


@dataclass(frozen=True)
class Writer:
    scope: Scope
    names: Mapping[str, str]
    """Each name as Python has it."""
    top: Place
    """Outside every range."""
    ranges: tuple[Range, ...] = ()
    sliced: Mapping[str, Range] = field(default_factory=dict)
    """The indices that are axes of arrays. Any other is a loop's."""

    @property
    def variables(self) -> frozenset[str]:
        return self.top.variables

    def slicing(self, ranges: Sequence[Range]) -> Writer:
        indices = {*self.sliced, *(each.index for each in ranges)}
        if any(indices.intersection(free_names(each)) for each in ranges):
            raise NeedsLoopError
        sliced = {**self.sliced, **{each.index: each for each in ranges}}
        return replace(self, scope=self.scope.declare(*ranges), ranges=(*self.ranges, *ranges), sliced=sliced)

    def looping(self, range_: Range) -> tuple[Writer, str]:
        if self.is_sliced(range_):
            raise NeedsLoopError
        clause = f"for {self.names[range_.index]} in range({self.whole(range_.low)}, {self.whole(range_.high, 1)})"
        return replace(self, scope=self.scope.declare(range_), ranges=(*self.ranges, range_)), clause

    def whole(self, expr: Expr, shift: int = 0) -> str:
        return self.of(from_linear(linear(build.add(expr, build.number(shift))))).text

    def varies(self, node: Node) -> bool:
        return not self.variables.isdisjoint(free_names(node))

    def is_sliced(self, *nodes: Node) -> bool:
        """Whether one of them has an index that is an axis."""
        return any(name in self.sliced for node in nodes for name in free_names(node))

    def shape(self, expr: Expr) -> Shape:
        return shape_of(expr, self.scope)

    def shows(self, statement: Comparison) -> bool:
        return self.top.inside(self.ranges).shows(statement)

    def own_axes(self, expr: Expr) -> tuple[str, ...]:
        shape = self.shape(expr)
        return (ACROSS,) if is_row(shape) else (DOWN, ACROSS)[: len(shape)]

    def of(self, expr: Expr) -> Array:
        may_be_function = isinstance(expr, Add | Multiply | Divide | Call | Power) and self.varies(expr)
        if may_be_function and not self.shape(expr) and (known := as_function(expr, self)):
            return known
        match expr:
            case Number(value):
                text = decimal_text(value)
                return Array(text) if text and value >= 0 else Array(f"({value.numerator} / {value.denominator})")
            case Name(text) if text in self.sliced:
                own = self.sliced[text]
                return Array(f"np.arange({self.whole(own.low)}, {self.whole(own.high, 1)})", (text,))
            case Name(text):
                return Array(self.names[text], self.own_axes(expr), text in self.variables)
            case Subscript() | Slice():
                return self.picked(expr)
            case Add([first, *others]):
                return reduce(self.added, others, self.of(first))
            case Negate(operand):
                return negated(self.of(operand))
            case Transpose(operand):
                return self.of(operand).renamed({DOWN: ACROSS, ACROSS: DOWN})
            case Multiply() | Divide():
                return product(self, expr)
            case Entrywise("^", base, exponent) | Power(base, exponent):
                return self.power(base, exponent)
            case Entrywise("/", left, right) if self.varies(right):
                return operated(self.of(left), "*", entrywise("cp.inv_pos", self.of(right)))
            case Entrywise("*", left, right) if self.varies(left) and self.varies(right):
                return pair(self, left, right)
            case Entrywise(operator, left, right):
                return operated(self.of(left), operator, self.of(right))
            case Norm(operand, order):
                return self.norm(operand, order)
            case Call() if not expr.conjugate:
                return self.call(expr)
            case Fold():
                return self.fold(expr)
            case Conditional():
                return self.conditional(expr)
            case Restricted() if not self.varies(expr):
                return self.of(opened(expr)[0])
            case Block() if not self.is_sliced(expr):
                return self.block(expr)
            case Block():
                raise NeedsLoopError
        raise no_atom(expr)

    def added(self, total: Array, term: Expr) -> Array:
        negative = isinstance(term, Negate)
        return operated(total, "-" if negative else "+", self.of(build.negate(term) if negative else term))

    def picked(self, expr: Subscript | Slice) -> Array:
        base: Expr = expr
        places: list[Expr | None] = []
        if isinstance(expr, Slice):
            base, places = expr.matrix, [expr.index, None] if expr.axis == "row" else [None, expr.index]
        while isinstance(base, Subscript):
            places, base = [*base.indices, *places], base.base
        declared = self.scope.declarations.get(base.text) if isinstance(base, Name) else None
        if declared:
            at = {each.index: index for each, index in zip(declared.ranges, places, strict=False) if index}
            array = Array(self.names[declared.name], (), declared.name in self.variables)
            extents = [(each.low, each.high) for each in declared.ranges] + [(ONE, size) for size in declared.shape]
            extents = [(substitute(low, at), substitute(high, at)) for low, high in extents]
        else:
            array = self.of(base)
            if set(array.axes) - {DOWN, ACROSS}:
                raise NeedsLoopError
            array = array.along(self.own_axes(base))
            extents = [(ONE, size) for size in self.shape(base)[-len(array.axes) :]]
        parts = [self.place(index, *extent) for index, extent in zip(places, extents, strict=False)]
        own = iter(self.own_axes(expr))
        axes = (*(axis or next(own) for _, axis in parts if axis is not None), *own)
        listed = max(len(extents) - 2 if array.varies else 0, unequal_depth(declared) if declared else 0)
        if len(set(axes)) < len(axes) or len(axes) > 2 or any(axis is not None for _, axis in parts[:listed]):
            raise NeedsLoopError
        texts = [text for text, _ in parts]
        suffix = "".join(f"[{text}]" for text in texts[:listed])
        inner = ", ".join(texts[listed:])
        return array.suffixed(suffix + (f"[{inner}]" if inner.strip(":, ") else ""), axes)

    def place(self, index: Expr | None, low: Expr, high: Expr) -> tuple[str, str | None]:
        """An index counted from 0, and the axis that it leaves: none, an index's, or `""` for the matrix's own."""
        if index is None:
            return ":", ""
        letters = [name for name in free_names(index) if name in self.sliced]
        if not letters:
            return self.whole(build.subtract(index, low)), None
        offset = from_linear(linear(build.subtract(index, Name(letters[0]))))
        if self.is_sliced(offset):
            raise NeedsLoopError
        range_ = self.sliced[letters[0]]
        start, last = (build.add(end, offset) for end in (range_.low, range_.high))
        first = self.whole(build.subtract(start, low))
        stop = self.whole(build.subtract(last, low), 1) if linear(build.subtract(last, high)) else ""
        return f"{'' if first == '0' else first}:{stop}", letters[0]

    def matrix(self, expr: Expr) -> str:
        array = self.of(expr)
        if set(array.axes) - {DOWN, ACROSS}:
            raise NeedsLoopError
        return array.along((DOWN, ACROSS)).text

    def power(self, base: Expr, exponent: Expr) -> Array:
        if constant_of(exponent) == 2 and (operand := self.euclidean(base)):
            array, own = self.of(operand), self.own_axes(operand)
            if array.varies and len(array.axes) == len(own):
                return Array(f"cp.sum_squares({array.text})", (), True)
            return reduced("sum", entrywise("square", array), own)
        first, second = self.of(base), self.of(exponent)
        if second.varies:
            return self.of(Call("exp", (Multiply(Call("log", (base,)), exponent),)))
        if first.varies and second.axes:
            raise NeedsLoopError
        return entrywise("square", first) if second.text == "2" else entrywise("power", first, second)

    def euclidean(self, expr: Expr) -> Expr | None:
        match expr:
            case Norm(operand, "2") if not is_matrix(self.shape(operand)):
                return operand
            case Call(function, [operand]) if MATRIX_NORMS.get(function) == "fro":
                return operand
        return None

    def norm(self, operand: Expr, order: str) -> Array:
        array, own = self.of(operand), self.own_axes(operand)
        if len(array.axes) > len(own) and order not in ("1", "2", "inf"):
            raise NeedsLoopError
        return reduced("cp.norm" if array.varies else "np.linalg.norm", array, own, f", {_ORDERS.get(order, order)}")

    def call(self, call: Call) -> Array:
        function, arguments = call.function, call.arguments
        match function, arguments:
            case "log", [Add([one, Call("exp", [t])]) | Add([Call("exp", [t]), one])] if one == ONE and self.varies(t):
                return entrywise("cp.logistic", self.of(t))
            case "log", [Call("sum", [Call("exp", [t])])] if self.varies(t):
                return reduced("cp.log_sum_exp", self.of(t), self.own_axes(t))
            case "log" | "logdet", _ if not self.shape(call) and (plain := abbreviated(call, self.scope)):
                return self.of(plain)
            case "sqrt", [form] if root := root_of_form(self, form):
                return root
            case "trace", [Call("inv", [matrix])] if self.varies(matrix):
                return Array(f"cp.tr_inv({self.matrix(matrix)})", (), True)
            case "log", [operand] if self.varies(operand):
                return logarithm(self, operand)
            case "abs" | "sqrt" | "exp" | "log" | "floor", [operand]:
                return entrywise(function, self.of(operand))
            case "sum" | "max" | "min", [operand]:
                return reduced(function, self.of(operand), self.own_axes(operand))
            case "max" | "min", _:
                return reduce(lambda a, b: entrywise(f"{function}imum", a, b), map(self.of, arguments))
            case "norm", [operand, order]:
                return self.norm(operand, self.of(order).text)
            case _, [matrix] if function in MATRIX_NORMS:
                return self.norm(matrix, MATRIX_NORMS[function])
            case "ones" | "eye", [size]:
                return Array(f"np.{function}({self.whole(size)})", self.own_axes(call))
            case "inv", [matrix] if not self.varies(matrix):
                return Array(f"np.linalg.inv({self.matrix(matrix)})", (DOWN, ACROSS))
            case "diag", [operand] if not self.is_sliced(operand):
                return replace(entrywise("diag", self.of(operand)), axes=self.own_axes(call))
            case "diag", _:
                raise NeedsLoopError
            case _, [matrix] if function in _OF_MATRIX:
                return entrywise(_OF_MATRIX[function], Array(self.matrix(matrix), (), self.varies(matrix)))
        raise no_atom(call)

    def fold(self, fold: Fold) -> Array:
        if fold.operator == "vector":
            names = dict(zip((each.index for each in fold.ranges), (DOWN, ACROSS), strict=False))
            with suppress(NeedsLoopError):
                if set((array := self.slicing(fold.ranges).of(fold.body)).axes) >= set(names):
                    return array.renamed(names)
            if len(fold.ranges) > 1:
                raise NeedsLoopError
            return replace(self.over("hstack", fold.body, fold.ranges), axes=(DOWN,))
        if fold.operator == "prod" and self.varies(fold):
            raise no_atom(fold)
        return self.over(fold.operator, fold.body, fold.ranges)

    def over(self, function: str, body: Expr, ranges: Sequence[Range]) -> Array:
        """By slices where they will do, and else by a loop over the first index."""
        indices = tuple(each.index for each in ranges)
        with suppress(NeedsLoopError):
            inner = self.slicing(ranges)
            if function == "sum" and len(ranges) == 1 and (whole := inner.as_product(body, indices[0])):
                return whole
            if set((array := inner.of(body)).axes) >= set(indices) and function != "hstack":
                return reduced(function, array, indices)
        inner, clause = self.looping(ranges[0])
        array = inner.over(function, body, ranges[1:]) if ranges[1:] else inner.of(body)
        if function == "sum":
            return replace(array, text=f"sum({array.text} {clause})", binding=ATOM)
        if array.axes:
            raise NeedsLoopError
        stacked = Array(f"{array.module}.hstack([{array.text} {clause}])", indices[:1], array.varies)
        return stacked if function == "hstack" else reduced(function, stacked, indices[:1])

    def as_product(self, body: Expr, index: str) -> Array | None:
        """`sum(a[i]*x[i] for i in 1..n)` is `a @ x`."""
        if not isinstance(body, Multiply) or (self.varies(body.left) and self.varies(body.right)):
            return None
        if self.shape(body.left) and self.shape(body.right):
            return None
        if not self.shape(body) and at_weight_of_zero(body, self.top.inside(self.ranges)):
            return None
        left, right = self.of(body.left), self.of(body.right)
        return contracted(left, right, index) if index in left.axes and index in right.axes else None

    def conditional(self, expr: Conditional) -> Array:
        if self.varies(expr.condition):
            match call_of(expr, [each for each in predefined() if each.name == "huber"]):
                case Call(_, [t, delta]) if not self.varies(delta) and not (width := self.of(delta)).axes:
                    return operated(entrywise("cp.huber", self.of(t), width), "/", Array("2"))
            raise no_atom(expr)
        holds = self.truth(expr.condition)
        if not holds.axes:
            (then, otherwise), axes = (self.of(expr.then), self.of(expr.otherwise)), self.own_axes(expr)
            if not {*then.axes, *otherwise.axes} - set(axes):
                return Array(f"({then.text} if {holds.text} else {otherwise.text})", axes, self.varies(expr))
        chosen = operated(entrywise("np.float64", holds), "*", self.of(expr.then))
        if expr.otherwise == ZERO:
            return chosen
        fails = operated(Array("1"), "-", entrywise("np.float64", holds))
        return operated(chosen, "+", operated(fails, "*", self.of(expr.otherwise)))

    def truth(self, statement: Statement) -> Array:
        match statement:
            case Comparison([left, right], [relation]):
                return operated(self.of(left), "==" if relation == "=" else relation, self.of(right))
            case Comparison():
                return self.truth(Connective("and", build.links(statement)))
            case Connective("not", [part]):
                return entrywise("logical_not", self.truth(part))
            case Connective("and" | "or" as word, parts):
                return reduce(lambda a, b: entrywise(f"logical_{word}", a, b), map(self.truth, parts))
        raise no_atom(statement)

    def block(self, block: Block) -> Array:
        heights, widths = block_sizes(block, self.shape)

        def entry(part: Expr, height: Expr, width: Expr) -> str:
            shape = f"({self.whole(height)}, {self.whole(width)})"
            if is_matrix(self.shape(part)):
                return self.matrix(part)
            return f"np.zeros({shape})" if part == ZERO else f'cp.reshape({self.of(part).text}, {shape}, order="C")'

        rows = (
            ", ".join(map(entry, row, [height] * block.width, widths))
            for row, height in zip(block.rows, heights, strict=True)
        )
        whole, axes = f"cp.bmat([{', '.join(f'[{row}]' for row in rows)}])", self.own_axes(block)
        return Array(whole if len(axes) == 2 else f'cp.vec({whole}, order="C")', axes, True)
