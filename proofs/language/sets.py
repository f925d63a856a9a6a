"""Finite sets and draws as trees. A subset of `1..n` is a vector of zeros and ones, and an outcome is an index."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from proofs.language.build import ONE, ZERO
from proofs.language.errors import InputError, Span
from proofs.language.filters import NEUTRAL
from proofs.language.scope import Scope
from proofs.language.syntax import (
    LENGTH,
    MEMBERS,
    Call,
    Comparison,
    Conditional,
    Connective,
    Declaration,
    Expr,
    Fold,
    Listed,
    Membership,
    Name,
    Node,
    Quantified,
    Range,
    SetOf,
    SetOperation,
    Statement,
    Subscript,
    Subset,
)
from proofs.language.trees import Binder, free_names


def length(vector: Expr) -> Call:
    return Call(LENGTH, (vector,), span=vector.span)


def over(index: str, members: Expr, span: Span | None) -> Range:
    """`index in members`."""
    if index in free_names(members):
        raise InputError(f"`{index}` is used in its own range", span, "Choose another name.")
    return Range(index, ONE, Call(MEMBERS, (members,), span=members.span), span=span)


def check_name_of_set(name: str, span: Span | None) -> None:
    if name in ("R", "Z"):
        raise InputError(f"`i in {name}` would say that `i` is a number", span, "Give this set another name.")


def membership(element: Expr, members: Expr, span: Span | None = None) -> Membership:
    return Membership((Subscript(members, (element,), span=span), ONE), ("=",), span=span)


def element_and_set(statement: Membership) -> tuple[Expr, Expr]:
    match statement.operands[0]:
        case Subscript(members, [element]):
            return element, members
    raise InputError("a family of numbers is not a set", statement.span, "Write {i in 1..n: x[i] > 0}.")


def set_of(binder: Binder) -> Expr | None:
    """The `S` of `i in S`."""
    match binder:
        case Range(_, _, Call(function, [members])) if function == MEMBERS:
            return members
    return None


def condition_of(members: SetOf) -> Statement:
    """The `P` of `{i in 1..n: P}`. Unfolded, `{i in S: P}` has `i in S and P`."""
    outer = cast(Conditional, members.body)
    inner = outer.then
    return Connective("and", (outer.condition, inner.condition)) if isinstance(inner, Conditional) else outer.condition


def superset(declaration: Subset) -> Expr | None:
    """The `A` of `S subset A`."""
    return declaration.bounds.operands[2] if declaration.bounds and declaration.bounds.operands[2] != ONE else None


def distribution_of(draw: Binder) -> Expr:
    """The `p` of `k ~ p` or `S ~ p^n`."""
    last = draw.high if isinstance(draw, Range) else cast(Comparison, draw.bounds).operands[2]
    return cast(Call, last).arguments[0]


def as_filter(binder: Range, members: Expr) -> tuple[Range, Membership]:
    """`i in 1..n` and the statement `i in S`, for the range `i in S`."""
    return replace(binder, high=length(members)), membership(Name(binder.index), members, binder.span)


def filtered_by_set(node: Node, position: int, members: Expr) -> Node:
    """`sum(a[i] for i in S)` gives `sum(if(i in S, a[i], 0) for i in 1..n)`, and so on for a quantifier."""
    if isinstance(node, Quantified):
        plain, inside = as_filter(cast(Range, node.binders[position]), members)
        later = node.binders[position + 1 :]
        parts: tuple[Statement, ...] = (inside, replace(node, binders=later) if later else node.body)
        body = Connective("implies" if node.quantifier == "forall" else "and", parts, span=node.span)
        return replace(node, binders=(*node.binders[:position], plain), body=body)
    if not isinstance(node, Fold) or not (node.operator in NEUTRAL or isinstance(node, SetOf)):
        mend = "A sum, a product, a quantifier and a set in braces can. Here, write a range such as `i in 1..n`."
        raise InputError("this cannot run over a set", node.span, mend)
    plain, inside = as_filter(node.ranges[position], members)
    later_ranges = node.ranges[position + 1 :]
    term = replace(node, ranges=later_ranges) if later_ranges else node.body
    kept = Conditional(inside, term, NEUTRAL.get(node.operator, ZERO), span=node.span)
    return replace(node, ranges=(*node.ranges[:position], plain), body=kept)


def is_set(expr: Expr, scope: Scope) -> bool:
    """Whether its form shows that each entry is 0 or 1."""
    name = expr.base if isinstance(expr, Subscript) else expr
    declared: Declaration | None = scope.declarations.get(name.text) if isinstance(name, Name) else None
    match expr:
        case SetOperation(_, left, right) | Conditional(_, left, right):
            return is_set(left, scope) and is_set(right, scope)
        case Name() | Subscript() if isinstance(declared, Subset):
            within = superset(declared)
            inner = scope.declare(*declared.ranges)
            return bool(declared.ranges) == (expr is not name) and (within is None or is_set(within, inner))
    return isinstance(expr, SetOf | Listed)
