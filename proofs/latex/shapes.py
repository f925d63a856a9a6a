"""The sizes of vectors and matrices, and what `a \\cdot b`, `^T`, `I` and `\\succeq` mean once the shapes are known."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.dimensions import ROW, Shape, entry_sizes, is_matrix, is_row
from proofs.language.errors import InputError
from proofs.language.matrix_shapes import SCALAR_FUNCTIONS
from proofs.language.syntax import (
    MATRIX_NORMS,
    NUCLEAR_NORM,
    OF_SYMMETRIC,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Declaration,
    Divide,
    Entrywise,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Power,
    Range,
    Relation,
    Slice,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, map_children, walk
from proofs.latex.ranges import Sizes, is_open
from proofs.latex.symbols import DOT, INNER, PRIME, RAISED_T, WEIGHTED
from proofs.meaning.notation import filled

Shaped = tuple[Expr, Shape]


@dataclass
class Shapes:
    """Each use joins the sizes that it needs to be equal. A misfit is left for the language's own check."""

    declarations: Mapping[str, Declaration]
    sizes: Sizes
    size_names: Collection[str]
    stated: Collection[str]
    """The names that the text declares or bounds."""
    order: str | None
    """What the text says `<=` means between matrices."""
    by_entries: list[tuple[Comparison, Shape]] = field(default_factory=list)
    matrices: list[Expr] = field(default_factory=list)
    """Those that have to be symmetric."""
    ends: dict[Expr, Expr] = field(default_factory=dict)
    """Where each index ends, which is the size of `A*x` in `(A*x)[i]`."""

    def enter(self, ranges: Sequence[Range]) -> None:
        self.ends |= {Name(each.index): each.high for each in ranges}

    def join(self, first: Shape, second: Shape) -> None:
        for a, b in zip(first, second, strict=False) if len(first) == len(second) else ():
            if a is not ROW and b is not ROW:
                self.sizes.join(a, b)

    def could_be_square(self, shape: Shape) -> bool:
        ends = list(map(self.sizes.of, shape))
        return is_matrix(shape) and (ends[0] == ends[1] or any(is_open(part) for end in ends for part in walk(end)))

    def refuse_unclear_order(self) -> None:
        """Some fields write `P >= 0` of a square matrix for the semidefinite order."""
        for comparison, shape in self.by_entries:
            if self.sizes.of(shape[0]) == self.sizes.of(shape[1]):
                mend = r"Write \succeq or \preceq, or say in the sentence that the inequalities are entrywise."
                raise InputError("this could compare the matrices, or their entries", comparison.span, mend)

    def comparison(self, comparison: Comparison, is_typed: bool) -> Comparison:
        """One that `is_typed` has its sign in the text, and does not come from a set or from a word."""
        sides = list(map(self.of, comparison.operands))
        shape = self.common(sides)
        relations = comparison.relations
        if is_typed and is_matrix(shape) and set(relations) <= {"<=", ">=", "<", ">"}:
            if self.order == "semidefinite" and self.could_be_square(shape) and not {"<", ">"} & set(relations):
                relations = tuple("<<" if each == "<=" else ">>" for each in relations)
            elif self.order != "entrywise":
                self.by_entries.append((comparison, shape))
        if {"<<", ">>"} & set(relations) and self.could_be_square(shape):
            self.sizes.join(*shape)
            self.matrices += [side for side, own in sides if own]
        else:
            relations = tuple(cast(Relation, {">>": ">=", "<<": "<="}.get(each, each)) for each in relations)
        return Comparison(tuple(side for side, _ in sides), relations, span=comparison.span)

    def common(self, parts: Sequence[Shaped]) -> Shape:
        shape = next((own for _, own in parts if own), ())
        for _, own in parts:
            self.join(shape, own)
        return shape

    def of(self, expr: Expr) -> Shaped:
        found, shape = self.rewritten(expr)
        return found if found.span else replace(found, span=expr.span), shape

    def rewritten(self, expr: Expr) -> Shaped:
        match expr:
            case Name(text) if text in self.declarations:
                declared = self.declarations[text]
                return expr, tuple(each.high for each in declared.ranges) or declared.shape
            case Subscript(Name(text) as name, indices) if text in self.declarations:
                depth, shape = len(self.declarations[text].ranges), self.declarations[text].shape
                member = Subscript(name, indices[:depth], span=expr.span) if 0 < depth < len(indices) else None
                return Subscript(member, indices[depth:]) if member else expr, shape if len(indices) <= depth else ()
            case Subscript(base, indices):
                base, shape = self.of(base)
                self.join(tuple(self.ends.get(index) or self.sizes.fresh() for index in indices), entry_sizes(shape))
                return Subscript(base, indices), ()
            case Slice(matrix, index, axis):
                matrix, shape = self.of(matrix)
                return Slice(matrix, index, axis), (ROW, *shape[1:]) if axis == "row" else shape[:1]
            case Add(terms):
                parts = list(map(self.of, terms))
                shape = self.common(parts)
                spread = [not own and shape and constant_of(part) is None for part, own in parts]
                return Add(tuple(filled(p, shape) if s else p for (p, _), s in zip(parts, spread, strict=True))), shape
            case Multiply(left, right):
                return self.product(self.of(left), self.of(right))
            case Transpose(operand):
                return _transposed(self.of(operand))
            case Power(Call(function) as norm, exponent) if function == WEIGHTED and constant_of(exponent) == 2:
                return self.weighted_square(norm), ()
            case Call(function) if function == WEIGHTED:
                return Call("sqrt", (self.weighted_square(expr),)), ()
            case Power(base, exponent):
                return self.power(expr, self.of(base), self.of(exponent)[0])
            case Norm(operand, order, explicit):
                operand, shape = self.of(operand)
                return Norm(operand, order, explicit) if shape else Call("abs", (operand,)), ()
            case Call("trace", [Power(base, exponent)]) if constant_of(exponent) == Fraction(1, 2):
                matrix, _ = self.of(Call("eigenvalues", (base,)))
                return Call("sum", (Call("sqrt", (matrix,)),)), ()
            case Call():
                return self.call(expr, list(map(self.of, expr.arguments)))
            case Fold(operator, body, ranges):
                self.enter(ranges)
                body, shape = self.of(body)
                return Fold(operator, body, ranges), tuple(r.high for r in ranges) if operator == "vector" else shape
            case Block():
                return self.block(expr, list(map(self.of, expr.entries)))
            case Negate() | Divide() | Entrywise() | Conditional():
                parts = []
                found = map_children(expr, lambda part: self.noted(part, parts))
                return found, self.common(parts)
        return expr, ()

    def noted(self, part: Expr, parts: list[Shaped]) -> Expr:
        if isinstance(part, Expr):
            parts.append(self.of(part))
            return parts[-1][0]
        return part

    def product(self, first: Shaped, second: Shaped) -> Shaped:
        (left, a), (right, b) = first, second
        if not a or not b:
            return Multiply(left, right), a or b
        if len(a) == 1:
            return Multiply(left, right), (*a, *b[1:])
        self.join(a[1:], b[:1])
        shape = () if is_row(a) and len(b) == 1 else (a[0], *b[1:])
        scalar, last = (left.left, left.right) if isinstance(left, Multiply) else (ONE, left)
        if (
            isinstance(last, Transpose)
            and isinstance(last.operand, Call)
            and last.operand.function == "ones"
            and not shape
        ):
            return build.multiply(scalar, Call("sum", (right,))) if scalar == ONE or not self.of(scalar)[
                1
            ] else Multiply(left, right), ()
        return Multiply(left, right), shape

    def power(self, power: Power, base: Shaped, exponent: Expr) -> Shaped:
        if not is_matrix(base[1]):
            return Power(base[0], exponent), base[1]
        self.sizes.join(*base[1])
        if constant_of(exponent) == -1:
            return Call("inv", (base[0],)), base[1]
        mend = r"Write \|A^{1/2} x\| as \sqrt{x^\top A x}, a square as A A, and each entry's power as A^{\odot p}."
        raise InputError("this could be a power of the matrix, or of each entry", power.span, mend)

    def weighted_square(self, norm: Call) -> Expr:
        r"""`x'Q*x` for `\|x\|_Q`, which is sure only of a vector and a matrix."""
        vector, weights = map(self.of, norm.arguments)
        if len(vector[1]) != 1 or not is_matrix(weights[1]):
            mend = r"Write it out, as in \|X\|_* or \sqrt{x^\top Q x}. For weights, declare the vector and the matrix."
            raise InputError("this could be the name of a norm, or a matrix of weights", norm.span, mend)
        return replace(self.product(self.product(_transposed(vector), weights), vector)[0], span=norm.span)

    def refuse_unclear_norm(self, norm: Call) -> None:
        r"""`\|x\|_n` is often a mean, `\|x\|_w` has weights, and `\|x\|_*` of a vector is the dual of some norm."""
        unstated = [name for name in free_names(norm.arguments[-1]) if name not in self.stated]
        if norm.function == "norm" and any(name[0] not in "pq" or name in self.size_names for name in unstated):
            mend = r"Write it out. For an order, say so in the sentence, as in $r \ge 1$."
            raise InputError("this could be the name of a norm, or its order", norm.span, mend)
        small = (self.declarations[name] for name in unstated if name in self.declarations and name[0].islower())
        if norm.function == NUCLEAR_NORM and any(len(each.shape) == 2 for each in small):
            mend = r"Write the dual norm itself, as in \|x\|_\infty. For the nuclear norm, declare the matrix."
            raise InputError("this could be a dual norm, or the nuclear norm", norm.span, mend)

    def call(self, call: Call, arguments: list[Shaped]) -> Shaped:
        function, found = call.function, replace(call, arguments=tuple(each for each, _ in arguments))
        operand, shape = arguments[0] if arguments else (ZERO, ())
        if function in ("ones", "eye"):
            size = operand if arguments else self.sizes.fresh()
            return Call(function, (size,)), (size,) * (1 if function == "ones" else 2)
        if function in (RAISED_T, PRIME):
            if not shape and function == RAISED_T and "T" in self.size_names:
                return Power(operand, Name("T")), ()
            return _transposed(arguments[0])
        if function in (DOT, INNER):
            return self.paired(function, *arguments)
        if function in ("trace", *OF_SYMMETRIC) or (function == "diag" and is_matrix(shape)):
            self.join(shape, shape[::-1])
            self.matrices += [operand] * (function in OF_SYMMETRIC)
            return found, shape[:1] if function == "diag" else ()
        if function == "diag":
            return found, entry_sizes(shape) * 2
        if function in SCALAR_FUNCTIONS and self.could_be_square(shape):
            other = r"\det X" if function == "abs" else "a function such as " + r"\log\det X"
            mend = f"For the entries, write them with indices, as X_{{ij}}. For the matrix, write {other}."
            raise InputError("this could be a function of the matrix, or of each entry", call.span, mend)
        if function in ("norm", NUCLEAR_NORM):
            self.refuse_unclear_norm(call)
        reduces = function in ("norm", "sum", *MATRIX_NORMS) or (function in ("max", "min") and len(arguments) == 1)
        return found, () if reduces else self.common(arguments)

    def paired(self, function: str, first: Shaped, second: Shaped) -> Shaped:
        if len(first[1]) == len(second[1]) == 1:
            left = first[0]
            if isinstance(left, Multiply) and not self.of(left.left)[1]:
                return self.product((Multiply(left.left, Transpose(left.right)), (ROW, *first[1])), second)
            return self.product(_transposed(first), second)
        if function == INNER and is_matrix(first[1]):
            self.join(first[1], second[1])
            declared = self.declarations.get(getattr(getattr(first[0], "base", first[0]), "text", ""))
            return Call(
                "trace", (Multiply(first[0] if declared and declared.matrix else Transpose(first[0]), second[0]),)
            ), ()
        return self.product(first, second)

    def block(self, block: Block, parts: list[Shaped]) -> Shaped:
        heights = [self.sizes.fresh() for _ in block.rows]
        widths = [self.sizes.fresh() for _ in range(block.width)]
        for place, (part, shape) in enumerate(parts):
            row, column = divmod(place, block.width)
            if part != ZERO:
                self.sizes.join(heights[row], ONE if is_row(shape) or not shape else shape[0])
                self.sizes.join(widths[column], shape[1] if len(shape) == 2 else ONE)
        rows, columns = (self.sizes.of(build.add(*each)) for each in (heights, widths))
        shape = (rows,) if columns == ONE else (ROW, columns) if rows == ONE else (rows, columns)
        return Block(tuple(part for part, _ in parts), block.width), shape


def _transposed(operand: Shaped) -> Shaped:
    expr, shape = operand
    if not shape:
        return operand
    return Transpose(expr, span=expr.span), (ROW, *shape) if len(shape) == 1 else shape[1:] if is_row(shape) else shape[
        ::-1
    ]
