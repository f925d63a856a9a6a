"""Shapes: how they are written, compared and named in a message."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from proofs.kernel import Term, add, as_term, symbol
from proofs.language.source import to_source
from proofs.language.syntax import Add, Declaration, Expr, Multiply, Negate, Node, Number

Shape = tuple[Expr, ...]
"""No sizes for a scalar, one for a column, two for a matrix; `(ROW, d)` for a transposed column."""

ROW = Number(Fraction(1))
"""Told apart by identity from the 1 of a matrix in R^(1,d), which takes two indices."""


def is_row(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] is ROW


def is_matrix(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] is not ROW


def entry_sizes(shape: Shape) -> Shape:
    """The size for each index that picks an entry."""
    return shape[1:] if is_row(shape) else shape


def with_inner_products(
    factors: Iterable[Expr], shape: Callable[[Expr], Shape], varies: Callable[[Expr], bool] = lambda _: False
) -> tuple[Expr, ...]:
    """The factors of a product, with each run from a row to its column as one, after the scalars that stood in it.

    That is `t` and `a'Q*y` for `a'Q*(t*y)`. A run in which two factors vary, such as `x'Q*x`, stays in its parts.
    """
    found: list[Expr] = []
    runs: list[list[Expr]] = []
    for factor in factors:
        if is_row(own := shape(factor)):
            runs.append([factor])
        elif not runs or not own:
            found.append(factor)
        else:
            runs[-1].append(factor)
            if len(own) == 1:
                run = runs.pop()
                found += [reduce(Multiply, run)] if runs or sum(map(varies, run)) < 2 else run
    return (*found, *(factor for run in runs for factor in run))


def _size_term(size: Expr) -> Term:
    match size:
        case Number(value):
            return as_term(value)
        case Add(terms):
            return add(map(_size_term, terms))
        case Negate(operand):
            return -_size_term(operand)
        case Multiply(left, right):
            return _size_term(left) * _size_term(right)
    return symbol("x" + to_source(size).encode().hex())()


def same_size(left: Expr, right: Expr) -> bool:
    return left == right or _size_term(left) == _size_term(right)


def grows_from_zero(size: Expr) -> bool:
    """Whether it is at least 0 wherever each name in it is at least 1, as `n - 1` is and `n - 2` is not."""
    monomials = _size_term(size).monomials
    return all(c > 0 for monomial, c in monomials if monomial) and sum(c for _, c in monomials) >= 0


def same_shape(left: Shape, right: Shape) -> bool:
    return len(left) == len(right) and is_row(left) == is_row(right) and all(map(same_size, left, right))


def quoted(node: Node) -> str:
    text = to_source(node)
    return f"`{text if len(text) <= 50 else text[:46] + ' ...'}`"


def described(expr: Expr, shape: Shape) -> str:
    if not shape:
        return f"the scalar {quoted(expr)}"
    if is_row(shape):
        return f"the row {quoted(expr)} (1 by {to_source(shape[1])})"
    space = to_source(Declaration("x", shape=shape)).removeprefix("x in ")
    return f"the {'vector' if len(shape) == 1 else 'matrix'} {quoted(expr)} ({space})"
