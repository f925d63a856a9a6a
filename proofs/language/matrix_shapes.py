"""The shapes of matrix notation, and its errors. `shape` gives the shape of any part."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.dimensions import ROW, Shape, described, is_matrix, is_row, quoted, same_shape, same_size
from proofs.language.errors import InputError
from proofs.language.source import to_source
from proofs.language.syntax import (
    MATRIX_NORMS,
    Add,
    Block,
    Call,
    Comparison,
    Divide,
    Entrywise,
    Expr,
    Multiply,
    Negate,
    Norm,
    OfEntries,
    Slice,
    Transpose,
)
from proofs.language.trees import children

ShapeOf = Callable[[Expr], Shape]

SCALAR_FUNCTIONS = ("abs", "sqrt", "exp", "log", "floor")

_WHICH_NORM = "Which is meant: norm(M, fro), the spectral norm norm(M, 2), or the nuclear norm norm(M, nuc)?"


def applies_to_entries(expr: Expr) -> bool:
    """Whether the outermost operation is one of scalars, which a vector or a matrix undergoes entry by entry."""
    if isinstance(expr, Call):
        return expr.function in SCALAR_FUNCTIONS or (expr.function in ("max", "min") and len(expr.arguments) > 1)
    return isinstance(expr, Entrywise | OfEntries)


def entrywise_shape(expr: Expr, operands: Sequence[Expr], shape: ShapeOf) -> Shape:
    """The shape that the operands share. A scalar stands for each entry."""
    first, *others = [(part, own) for part in operands if (own := shape(part))] or [(expr, ())]
    for other in others:
        if not same_shape(first[1], other[1]):
            cause = f"{described(*first)} and {described(*other)} have no entries in common"
            raise InputError(cause, expr.span, "An entrywise operation needs one shape, or a scalar.")
    return first[1]


def slice_shape(expr: Slice, shape: ShapeOf) -> Shape:
    if not is_matrix(whole := shape(expr.matrix)):
        cause = f"{described(expr.matrix, whole)} has no rows and columns"
        raise InputError(cause, expr.span, "An entry of a vector is v[k].")
    return (ROW, whole[1]) if expr.axis == "row" else whole[:1]


def norm_shape(expr: Norm | Call, shape: ShapeOf) -> Shape:
    operand = expr.operand if isinstance(expr, Norm) else expr.arguments[0]
    own = shape(operand)
    if not own:
        raise InputError(f"`norm` takes a vector, not {described(operand, own)}", operand.span, "Write abs(t).")
    of_matrix = expr.function in MATRIX_NORMS if isinstance(expr, Call) else expr.explicit
    if is_matrix(own) and not of_matrix:
        mend = f"{_WHICH_NORM} Over its entries, write sum(abs(M)) or max(abs(M))."
        raise InputError(f"this is no one norm of {described(operand, own)}", expr.span, mend)
    if isinstance(expr, Call) and of_matrix and not is_matrix(own):
        raise InputError(f"this norm takes a matrix, not {described(operand, own)}", operand.span, "Write norm(v).")
    if isinstance(expr, Call) and not of_matrix:
        p = expr.arguments[1]
        if shape(p) or ((value := constant_of(p)) is not None and value < 1):
            raise InputError(f"there is no norm of order {quoted(p)}", p.span, "The order is a number of at least 1.")
    return ()


def matrix_call_shape(expr: Call, shape: ShapeOf) -> Shape:
    """Of `inv` and each of the `MATRIX_FUNCTIONS`."""
    function, (operand,) = expr.function, expr.arguments
    own = shape(operand)
    if function == "diag" and own and not is_matrix(own):
        return own[-1:] * 2
    if not is_matrix(own) or not same_size(*own):
        wanted = "a vector or a square matrix" if function == "diag" else "a square matrix"
        mend = "For a scalar, write 1/t." if function == "inv" and not own else None
        raise InputError(f"`{function}` takes {wanted}, not {described(operand, own)}", expr.span, mend)
    if function != "diag":
        _refuse_entrywise(operand, shape, f"under `{function}`")
    return own if function == "inv" else own[:1] if function in ("diag", "eigenvalues") else ()


def check_semidefinite_order(comparison: Comparison, shape: ShapeOf) -> None:
    """Each side of `>>` is a square matrix, or 0."""
    if not set(comparison.relations) <= {">>", "<<"}:
        raise InputError("a chain cannot mix `>>` or `<<` with other signs", comparison.span, "Write it as two lines.")
    for side in comparison.operands:
        own = shape(side)
        if side == ZERO and any(map(shape, comparison.operands)):
            continue
        if not is_matrix(own) or not same_size(*own):
            order = next((each[0] for each in map(shape, comparison.operands) if is_matrix(each)), None)
            mend = "For entries, write `>=` or `<=`."
            if order is not None and not own:
                mend = f"Did you mean {to_source(build.multiply(side, Call('eye', (order,))))}?"
            raise InputError(f"`>>` and `<<` compare square matrices, not {described(side, own)}", side.span, mend)
        _refuse_entrywise(side, shape, "beside `>>` or `<<`")


def _refuse_entrywise(matrix: Expr, shape: ShapeOf, where: str) -> None:
    """`exp(M)` could mean the matrix exponential here, and `M + 1` could mean that the identity is added."""
    if applies_to_entries(matrix) and not isinstance(matrix, Entrywise):
        mend = "For a function f of each entry, write vector(f(M[i,j]) for i in 1..n, j in 1..n)."
        raise InputError(f"{where}, {quoted(matrix)} could mean a function of the matrix", matrix.span, mend)
    if not isinstance(matrix, Add | Negate | Transpose | Multiply | Divide | Block):
        return
    for part in children(matrix):
        if isinstance(part, Expr) and is_matrix(shape(part)):
            _refuse_entrywise(part, shape, where)
        elif isinstance(part, Expr) and isinstance(matrix, Add) and constant_of(part):
            identity = build.multiply(part, Call("eye", shape(matrix)[:1]))
            cause = f"{where}, a number is not added to each entry"
            raise InputError(cause, matrix.span, f"Did you mean {to_source(identity)}?")


def block_sizes(block: Block, shape: ShapeOf) -> tuple[list[Expr], list[Expr]]:
    """The height of each row of blocks and the width of each column. A 0 fills whatever room it is given."""
    heights: dict[int, Expr] = {}
    widths: dict[int, Expr] = {}
    for place, part in enumerate(block.entries):
        if part == ZERO:
            continue
        own, (row, column) = shape(part), divmod(place, block.width)
        height, width = (ONE, own[1]) if is_row(own) else (*own, ONE, ONE)[:2]
        for known, line, size, word in ((heights, row, height, "rows"), (widths, column, width, "columns")):
            if not same_size(known.setdefault(line, size), size):
                cause = f"{described(part, own)} does not fit: this block needs {to_source(known[line])} {word}"
                mend = "A column b is the row b' below the diagonal, and a multiple of the identity is t*eye(n)."
                raise InputError(cause, part.span, mend)
    return [heights.get(k, ONE) for k in range(len(block.rows))], [widths.get(k, ONE) for k in range(block.width)]


def block_shape(block: Block, shape: ShapeOf) -> Shape:
    rows, columns = (_total(sizes) for sizes in block_sizes(block, shape))
    if any(is_matrix(shape(part)) for part in block.entries) or ONE not in (rows, columns):
        return rows, columns
    return (rows,) if columns == ONE else (ROW, columns)


def _total(sizes: Sequence[Expr]) -> Expr:
    named = [size for size in sizes if constant_of(size) is None]
    return build.add(*named, build.number(sum(constant_of(size) or 0 for size in sizes)))
