"""Constructors that leave out what a person would not write: `+ 0`, `1*`, `- -` and `^1`."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from proofs.language.syntax import (
    Abstract,
    Add,
    Call,
    Comparison,
    Connective,
    Constraint,
    Declaration,
    Definition,
    Distribution,
    Divide,
    Expr,
    Fold,
    Index,
    Multiply,
    Name,
    Negate,
    Number,
    Power,
    Quantified,
    Range,
    Relation,
    Signature,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, fresh_name

ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
MIRRORED: dict[Relation, Relation] = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "=", "!=": "!="}
"""The relation with its sides exchanged."""
DENIED: dict[Relation, Relation] = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "=": "!=", "!=": "="}
ORDERS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le, "=": operator.eq, "!=": operator.ne}


def number(value: Fraction | int) -> Expr:
    """A number as it is typed: `-1/2` is the negation of a quotient."""
    if value < 0:
        return Negate(number(-value))
    return divide(Number(Fraction(value.numerator)), Number(Fraction(value.denominator)))


def constant_of(expr: Expr) -> Fraction | None:
    """The value of a number with any sign, sum, product or quotient of numbers; `None` for anything else."""
    match expr:
        case Number(value):
            return value
        case Negate(operand) if (a := constant_of(operand)) is not None:
            return -a
        case Multiply(left, right) if (b := constant_of(right)) is not None and (a := constant_of(left)) is not None:
            return a * b
        case Divide(left, right) if (b := constant_of(right)) and (a := constant_of(left)) is not None:
            return a / b
        case Add(terms) if None not in (values := [constant_of(term) for term in terms]):
            return sum(filter(None, values), Fraction(0))
    return None


def terms_of(expr: Expr) -> tuple[Expr, ...]:
    return expr.terms if isinstance(expr, Add) else (expr,)


def add(*terms: Expr) -> Expr:
    flat = tuple(part for term in terms for part in terms_of(term) if part != ZERO)
    return Add(flat) if len(flat) > 1 else flat[0] if flat else ZERO


def negate(expr: Expr) -> Expr:
    if isinstance(expr, Negate):
        return expr.operand
    return ZERO if expr == ZERO else Negate(expr)


def factors_of(expr: Expr) -> list[Expr]:
    return [*factors_of(expr.left), *factors_of(expr.right)] if isinstance(expr, Multiply) else [expr]


def is_negated(expr: Expr) -> bool:
    """Whether every term has a minus sign."""
    return all(isinstance(term, Negate) for term in terms_of(expr))


def plus_first(terms: Sequence[Expr]) -> Expr:
    """The sum, led by its first term that has no minus sign."""
    first = next((k for k, term in enumerate(terms) if not isinstance(term, Negate) and term != ZERO), 0)
    return add(*terms[first : first + 1], *terms[:first], *terms[first + 1 :])


def opposite(expr: Expr) -> Expr:
    """`b - a` for `a - b`."""
    return plus_first([negate(term) for term in terms_of(expr)])


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


def subtract_terms(left: Expr, right: Expr) -> Expr:
    """`a - b - c` for `a` and `b + c`."""
    return add(left, *map(negate, terms_of(right)))


def multiply(*factors: Expr) -> Expr:
    """The product, with its sign in front. A factor 0 stays, since it does not tell the product's shape."""
    unsigned = [factor.operand if isinstance(factor, Negate) else factor for factor in factors]
    product = reduce(Multiply, [factor for factor in unsigned if factor != ONE] or [ONE])
    return negate(product) if sum(isinstance(factor, Negate) for factor in factors) % 2 else product


def scale(scalar: Expr, expr: Expr) -> Expr:
    """A scalar times anything, without brackets around a product: `c*a'b`."""
    if isinstance(expr, Negate):
        return negate(scale(scalar, expr.operand))
    if isinstance(expr, Multiply):
        return multiply(scale(scalar, expr.left), expr.right)
    return multiply(scalar, expr)


def divide(numerator: Expr, denominator: Expr) -> Expr:
    if isinstance(numerator, Negate):
        return negate(divide(numerator.operand, denominator))
    return numerator if denominator == ONE else Divide(numerator, denominator)


def power(base: Expr, exponent: Expr | Fraction | int) -> Expr:
    exponent = exponent if isinstance(exponent, Expr) else number(exponent)
    return base if exponent == ONE else Power(base, exponent)


def transpose(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Transpose) else Transpose(expr)


def inner(left: Expr, right: Expr) -> Expr:
    return multiply(transpose(left), right)


def subscript(base: Expr | str, *indices: Expr | str) -> Expr:
    root, *rest = (Name(part) if isinstance(part, str) else part for part in (base, *indices))
    return Subscript(root, tuple(rest)) if rest else root


def call(function: str, *arguments: Expr) -> Call:
    return Call(function, arguments)


def total(body: Expr, ranges: Iterable[Range]) -> Expr:
    """The sum over the ranges; the body itself where there are none."""
    ranges = tuple(ranges)
    if isinstance(body, Negate):
        return negate(total(body.operand, ranges))
    return Fold("sum", body, ranges) if ranges else body


def compare(*chain: Expr | Relation) -> Comparison:
    """`compare(a, "<=", b, "<=", c)`."""
    parts: Any = chain
    return Comparison(parts[::2], parts[1::2])


def conjuncts_of(statement: Statement) -> tuple[Statement, ...]:
    return statement.parts if isinstance(statement, Connective) and statement.operator == "and" else (statement,)


def links(comparison: Comparison) -> tuple[Comparison, ...]:
    """A chain as comparisons of two operands each."""
    operands, span = comparison.operands, comparison.span
    return tuple(Comparison(operands[k : k + 2], (sign,), span=span) for k, sign in enumerate(comparison.relations))


def declaration_of(binder: Range | Declaration) -> Declaration:
    """`i in Z, 1 <= i <= n` for `i in 1..n`."""
    if isinstance(binder, Declaration):
        return binder
    return Index(binder.index, whole=True, bounds=compare(binder.low, "<=", Name(binder.index), "<=", binder.high))


def member(declaration: Declaration) -> Expr:
    """`x[i]`, for the declaration of a family `x`; `x` for any other."""
    return subscript(declaration.name, *(range_.index for range_ in declaration.ranges))


def forall(binders: Sequence[Range | Declaration], statement: Statement) -> Statement:
    return Quantified("forall", tuple(binders), statement, span=statement.span) if binders else statement


def restrictions(declaration: Declaration) -> list[Statement]:
    """What a declaration's bounds and set of values say, and that a distribution adds up to 1."""
    cases = tuple(compare(member(declaration), "=", value) for value in declaration.values)
    whole = compare(call("sum", member(declaration)), "=", ONE) if isinstance(declaration, Distribution) else None
    parts = [declaration.bounds, Connective("or", cases) if cases else None, whole]
    return [forall(declaration.ranges, part) for part in parts if part is not None]


def statement_of(constraint: Constraint) -> Statement:
    return forall(constraint.ranges, constraint.comparison)


def declared_bounds(declarations: Iterable[Declaration]) -> tuple[Constraint, ...]:
    """The bounds in some declarations, such as `x[i] >= 0 for i in 1..n`. Those of variables are their domain."""
    found = []
    for each in declarations:
        cone = compare(member(each), ">>", ZERO) if each.matrix == "positive semidefinite" else None
        found += [Constraint(bounds, each.ranges, span=each.span) for bounds in (each.bounds, cone) if bounds]
    return tuple(found)


def standing_for(function: Signature) -> Definition:
    """The definition by which `f(x)` unfolds to the use of a given function."""
    names = [f"u{k}" for k in range(len(function.spaces))] if len(function.spaces) > 1 else ["u"]
    names = [fresh_name(name, free_names(function)) for name in names]
    parameters = tuple(Declaration(name, shape=each.sizes) for name, each in zip(names, function.spaces, strict=True))
    return Definition(function.name, Abstract(function, tuple(map(Name, names))), parameters, span=function.span)
