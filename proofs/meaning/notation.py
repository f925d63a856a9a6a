"""What matrix notation abbreviates: `trace(M)` is `sum(M[i,i] for i in 1..n)`, and `exp(v)[i]` is `exp(v[i])`.

This file is trusted. The lowering, the conditions for a value and the evaluators all read these forms through it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from proofs.language import build
from proofs.language.build import ONE, ZERO, constant_of
from proofs.language.dimensions import Shape, entry_sizes, grows_from_zero, is_matrix, is_row, quoted
from proofs.language.errors import InputError
from proofs.language.matrix_shapes import applies_to_entries, block_sizes
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    FROBENIUS_NORM,
    NUCLEAR_NORM,
    SPECTRAL_NORM,
    Add,
    Block,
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
    Node,
    Norm,
    Number,
    OfEntries,
    Power,
    Range,
    Relation,
    Restricted,
    SetOperation,
    Slice,
    Subscript,
    Transpose,
)
from proofs.language.trees import all_names, free_names, fresh_index, map_children, opened, substitute, walk
from proofs.meaning.counting import abbreviated_set, spelled_out
from proofs.meaning.perspectives import distributed, soft_maximum, with_limit

_OPERATORS = {"*": Multiply, "/": Divide, "^": Power}


def meaning(expr: Expr, scope: Scope) -> Expr | None:
    """The expression in simpler terms, or `None` if its outermost operation is one of the language's core."""
    return abbreviated(expr, scope) or definition(expr, scope) or spelled_out(expr, scope)


def abbreviated(expr: Expr, scope: Scope) -> Expr | None:
    """What the outermost operation stands for, if it is only a short way to write sums and entries."""
    match expr:
        case Name(text) if text in scope.declarations and scope.declarations[text].ranges:
            return listed(expr, scope)
        case Entrywise() | OfEntries() | Slice() | Block() | Call("diag"):
            return listed(expr, scope)
        case Call() if applies_to_entries(expr) and shape_of(expr, scope):
            return listed(expr, scope)
        case Multiply(left, right) if _multiplies_function(left, right, scope):
            return listed(expr, scope)
        case Multiply():
            return distributed(expr, scope, abbreviated)
        case Conditional(_, then, otherwise) if _has_number((then, otherwise)) and (shape := shape_of(expr, scope)):
            return replace(expr, then=_spread(then, shape), otherwise=_spread(otherwise, shape))
        case Call("trace", [matrix]):
            (axis,) = axes_for(shape_of(matrix, scope)[:1], scope, matrix)
            diagonal = _on_diagonal(matrix, Name(axis.index), scope.declare(axis))
            return Fold("sum", diagonal, (axis,), span=expr.span)
        case Call("sum", [operand]) if is_matrix(shape_of(operand, scope)) or has_function(operand, scope):
            return Fold("sum", *spread_out(operand, scope), span=expr.span)
        case Call("max" | "min" as word, [operand]):
            return Fold("max" if word == "max" else "min", *spread_out(operand, scope), span=expr.span)
        case Power(Call(function, [matrix]), Number(2)) | Call(function, [matrix]) if function == FROBENIUS_NORM:
            each, axes = spread_out(matrix, scope)
            squares = Fold("sum", build.power(each, 2), axes, span=expr.span)
            return squares if isinstance(expr, Power) else Call("sqrt", (squares,), span=expr.span)
        case Norm(operand, "2", True) if is_matrix(shape_of(operand, scope)):
            return Call(SPECTRAL_NORM, (operand,), span=expr.span)
        case Power(Norm() as norm) if spectral := abbreviated(norm, scope):
            return replace(expr, base=spectral)
        case Call("log", [Call("det", arguments)]):
            return Call("logdet", arguments, span=expr.span)
        case Call("logdet" | "log") if scope.limits and (inverted := _inverted(expr)):
            return Negate(Call("logdet", (inverted,), span=expr.span), span=expr.span)
        case Call() | SetOperation():
            return abbreviated_set(expr, scope)
    return None


def _inverted(expr: Expr) -> Expr | None:
    """The `M` of `logdet(inv(M))`, `log(1/det(M))` and `log(det(M)^-1)`, which in a problem stand for `-logdet(M)`."""
    match expr:
        case Call("logdet", [Call("inv", [matrix])]) | Call("log", [Divide(Number(1), Call("det", [matrix]))]):
            return matrix
        case Call("log", [Power(Call("det", [matrix]), exponent)]) if constant_of(exponent) == -1:
            return matrix
    return None


def definition(expr: Expr, scope: Scope) -> Expr | None:
    """A perspective with its limit, a p-norm by its entries, and a function of a matrix by its `eigenvalues`."""
    match expr:
        case Multiply() if parts := soft_maximum(expr, scope, abbreviated):
            return with_limit(expr, parts)
        case Call("norm", [vector, p]):
            each, axes = spread_out(vector, scope)
            root = Divide(p.denominator, p.numerator) if isinstance(p, Divide) else Divide(ONE, p)
            return Power(Fold("sum", Power(Call("abs", (each,)), p), axes), root, span=expr.span)
        case Call("lambda_max" | "lambda_min" as function, [matrix]):
            return Call(function.removeprefix("lambda_"), (Call("eigenvalues", (matrix,)),), span=expr.span)
        case Call("logdet", [matrix]):
            return Call("sum", (Call("log", (Call("eigenvalues", (matrix,)),)),), span=expr.span)
        case Call("det", [matrix]):
            return Fold("prod", *spread_out(Call("eigenvalues", (matrix,)), scope), span=expr.span)
        case Call(function, [matrix]) if function in (SPECTRAL_NORM, NUCLEAR_NORM):
            singular_values = Call("sqrt", (Call("eigenvalues", (Multiply(Transpose(matrix), matrix),)),))
            return Call("max" if function == SPECTRAL_NORM else "sum", (singular_values,), span=expr.span)
    return None


def axes_for(sizes: Sequence[Expr], scope: Scope, *near: Expr) -> tuple[Range, ...]:
    """A range from 1 to each size, with indices that neither the scope nor the expressions `near` use."""
    taken, axes = scope.names | all_names(*sizes, *near), []
    for size in sizes:
        axes.append(Range(fresh_index(taken), ONE, size))
        taken.add(axes[-1].index)
    return tuple(axes)


def spread_out(expr: Expr, scope: Scope) -> tuple[Expr, tuple[Range, ...]]:
    """The general entry and its ranges: `exp(v) - 1` gives `exp(v[i]) - 1` and `i in 1..n`."""
    axes = axes_for(entry_sizes(shape_of(expr, scope)), scope, expr)
    return entry(expr, [Name(axis.index) for axis in axes], scope.declare(*axes)), axes


def listed(expr: Expr, scope: Scope) -> Expr:
    """The expression as a list of its entries: `u .* v` gives `vector(u[i]*v[i] for i in 1..n)`."""
    each, axes = spread_out(expr, scope)
    whole = Fold("vector", each, axes, span=expr.span) if axes else each
    return Transpose(whole, span=expr.span) if is_row(shape_of(expr, scope)) else whole


def entry(expr: Expr, at: Sequence[Expr], scope: Scope) -> Expr:
    """The entry at indices that are known to be in range. A scalar stands for each entry."""

    def of(part: Expr) -> Expr:
        return entry(part, at, scope)

    at = at if shape_of(expr, scope) else ()
    match expr:
        case Entrywise(operator, left, right):
            return _OPERATORS[operator](of(left), of(right), span=expr.span)
        case Multiply(left, right) if _multiplies_function(left, right, scope):
            return _entry_of_product(left, right, at, scope)
        case OfEntries(function, arguments):
            use = Restricted(function, tuple(map(of, arguments)), span=expr.span)
            return use if function.domain else opened(use)[0]
        case Block():
            return _entry_of_block(expr, at, scope)
    if not shape_of(expr, scope):
        return expr
    match expr:
        case Add() | Negate() | Divide():
            return map_children(expr, of)
        case Call() if applies_to_entries(expr):
            return map_children(expr, of)
        case Multiply(left, right) if not shape_of(left, scope) or not shape_of(right, scope):
            return map_children(expr, of)
        case Multiply(left, right) if is_row(shape_of(right, scope)):
            return Multiply(entry(left, at[:1], scope), entry(right, at[1:], scope), span=expr.span)
        case Conditional(_, then, otherwise):
            return replace(expr, then=of(then), otherwise=of(otherwise))
        case Transpose(operand):
            return entry(operand, at[::-1], scope)
        case Slice(matrix, index, axis):
            return Subscript(matrix, (index, *at) if axis == "row" else (*at, index), span=expr.span)
        case Call("ones"):
            return ONE
        case Call("diag", [operand]) if len(at) == 1:
            return _on_diagonal(operand, at[0], scope)
        case Call("diag", [operand]):
            each = entry(operand, at[:1], scope)
            return each if at[0] == at[1] else Conditional(build.compare(at[0], "=", at[1]), each, ZERO)
        case Fold("vector", body, ranges):
            return substitute(body, {range_.index: index for range_, index in zip(ranges, at, strict=True)})
        case Fold("sum"):
            return _entry_of_sum(expr, at, scope)
    return Subscript(expr, tuple(at), span=expr.span)


def _on_diagonal(matrix: Expr, index: Expr, scope: Scope) -> Expr:
    """A matrix stays whole if an entry off its diagonal could lack a value, so that this is still asked of it."""

    def is_partial(part: Node) -> bool:
        if isinstance(part, Entrywise | Fold):
            return part.operator in ("/", "^", "vector")
        return isinstance(part, OfEntries | Block) or (isinstance(part, Call) and applies_to_entries(part))

    at = (index, index)
    return Subscript(matrix, at, span=matrix.span) if any(map(is_partial, walk(matrix))) else entry(matrix, at, scope)


def _entry_of_sum(total: Fold, at: Sequence[Expr], scope: Scope) -> Expr:
    # Substitution renames any index of the sum that would capture one of `at`.
    holes = [f"#{place}" for place in range(len(at))]
    inside = replace(total, body=Subscript(total.body, tuple(map(Name, holes))))
    renamed = substitute(inside, dict(zip(holes, at, strict=True)))
    return replace(renamed, body=entry(cast(Subscript, renamed.body).base, at, scope.declare(*renamed.ranges)))


def _entry_of_product(left: Expr, right: Expr, at: Sequence[Expr], scope: Scope) -> Expr:
    (axis,) = axes_for(shape_of(right, scope)[:1], scope, left, right, *at)
    k, inner, rows = Name(axis.index), scope.declare(axis), len(entry_sizes(shape_of(left, scope))) - 1
    factors = entry(left, (*at[:rows], k), inner), entry(right, (k, *at[rows:]), inner)
    return Fold("sum", build.multiply(*factors), (axis,), span=left.span)


def _entry_of_block(block: Block, at: Sequence[Expr], scope: Scope) -> Expr:
    heights, widths = block_sizes(block, lambda part: shape_of(part, scope))
    sizes = set(scope.sizes).difference(scope.indices, scope.declarations)
    for size in (*heights, *widths):
        named = all(isinstance(part, Name | Number | Add | Negate | Multiply) for part in walk(size))
        if not (named and sizes.issuperset(free_names(size)) and grows_from_zero(size)):
            mend = "Make it a size of its own, or a sum of sizes and numbers."
            raise InputError(f"a block has the size {quoted(size)}, which could be below 0", block.span, mend)
    shape = shape_of(block, scope)
    i, j = at if is_matrix(shape) else (ONE, *at) if is_row(shape) else (*at, ONE) if shape else (ONE, ONE)

    def within(part: Expr, row: Expr, column: Expr) -> Expr:
        own = shape_of(part, scope)
        return entry(part, (row, column) if is_matrix(own) else (column,) if is_row(own) else (row,), scope)

    rows = [
        _chosen(j, widths, (within(part, row, column) for part, column in zip(parts, _local(j, widths), strict=True)))
        for parts, row in zip(block.rows, _local(i, heights), strict=True)
    ]
    return _chosen(i, heights, rows)


def _local(index: Expr, sizes: Sequence[Expr]) -> list[Expr]:
    """The index, counted from the start of each of some blocks."""
    return [build.add(index, *map(build.negate, sizes[:place])) for place in range(len(sizes))]


def _chosen(index: Expr, sizes: Sequence[Expr], options: Iterable[Expr]) -> Expr:
    """The option of the block that the index falls in, as a sum of terms that are 0 outside their blocks."""
    terms = []
    for place, option in enumerate(options):
        first, last = build.add(*sizes[:place], ONE), build.add(*sizes[: place + 1])
        chain: list[Expr | Relation] = [index]
        chain = [first, "<=", *chain] if place else chain
        chain = [*chain, "<=", last] if place + 1 < len(sizes) else chain
        terms.append(Conditional(build.compare(*chain), option, ZERO) if len(sizes) > 1 and option != ZERO else option)
    return build.add(*terms)


def has_function(expr: Expr, scope: Scope) -> bool:
    """Whether this is a vector or a matrix that is made by applying something to each entry, as `2*exp(v) - w` is."""
    match expr:
        case Add(terms):
            return any(has_function(term, scope) for term in terms)
        case Negate(part) | Transpose(part) | Divide(part, _):
            return has_function(part, scope)
        case Multiply(left, right) | Conditional(_, left, right):
            return (has_function(left, scope) or has_function(right, scope)) and bool(shape_of(expr, scope))
        case Fold("sum", body, ranges):
            return has_function(body, scope.declare(*ranges))
    return applies_to_entries(expr) and bool(shape_of(expr, scope))


def _multiplies_function(left: Expr, right: Expr, scope: Scope) -> bool:
    """Whether a matrix product has such a factor. `p'log(p)` is then a sum of `p[i]*log(p[i])`, with a value at 0."""
    if not has_function(left, scope) and not has_function(right, scope):
        return False
    return len(shape_of(left, scope)) == 2 and bool(shape_of(right, scope))


def _has_number(parts: Iterable[Expr]) -> bool:
    return any(constant_of(part) is not None for part in parts)


def _spread(part: Expr, shape: Shape) -> Expr:
    return part if constant_of(part) is None else filled(part, shape)


def filled(scalar: Expr, shape: Shape) -> Expr:
    """The vector or matrix with this scalar in each entry."""
    ones: list[Expr] = [Call("ones", (size,)) for size in entry_sizes(shape)]
    if len(shape) == 2:
        ones[-1] = Transpose(ones[-1])
    return build.multiply(scalar, *ones)


def by_eigenvalues(link: Comparison) -> Comparison:
    """`A >> B` in the form in which numbers can test it: `eigenvalues(A - B) >= 0`."""
    return Comparison((Call("eigenvalues", (excess(link),), span=link.span), ZERO), (">=",), span=link.span)


def excess(link: Comparison) -> Expr:
    """The matrix that `A >> B` or `B << A` says is semidefinite: `A - B`."""
    greater, less = link.operands if link.relations == (">>",) else link.operands[::-1]
    return build.add(greater, *map(build.negate, build.terms_of(less)))
