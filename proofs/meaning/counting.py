"""What sets, expectations and the digits of a number are. This file is trusted."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from proofs.kernel import Symbol, Theorem, call, description, eq, fresh
from proofs.language.build import ONE, ZERO, add, compare, number, subscript, subtract
from proofs.language.scope import Scope
from proofs.language.sets import distribution_of, length
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    LENGTH,
    Call,
    Conditional,
    Connective,
    Declaration,
    Entrywise,
    Expectation,
    Expr,
    Fold,
    Listed,
    Multiply,
    Name,
    Power,
    Range,
    SetOperation,
)
from proofs.language.trees import all_names, fresh_index, substitute


def abbreviated_set(expr: Expr, scope: Scope) -> Expr | None:
    """In terms of vectors of zeros and ones: `A intersect B` is `A .* B`, and `size(A)` is `sum(A)`."""
    match expr:
        case Call(function, [vector]) if function == LENGTH:
            return shape_of(vector, scope)[0]
        case Call("size", arguments):
            return Call("sum", arguments, span=expr.span)
        case SetOperation(operator, left, right):
            both = Entrywise("*", left, right, span=expr.span)
            return (
                both if operator == "intersect" else subtract(left if operator == "minus" else add(left, right), both)
            )
    return None


def spelled_out(expr: Expr, scope: Scope) -> Expr | None:
    """A listed set by its entries, and an expectation as a sum."""
    match expr:
        case Listed(members, size):
            i = fresh_index(scope.names | all_names(expr))
            listed = Connective("or", tuple(compare(Name(i), "=", each) for each in members))
            return Fold("vector", Conditional(listed, ONE, ZERO) if members else ZERO, (Range(i, ONE, size),))
        case Expectation(body, _, True):
            mean = replace(expr, variance=False)
            return subtract(replace(mean, body=Power(body, number(2))), Power(mean, number(2)))
        case Expectation(body, [draw, *later]):
            body = replace(expr, draws=tuple(later)) if later else body
            outcomes, value, chance = outcomes_of(draw, scope.names | all_names(expr))
            name = draw.index if isinstance(draw, Range) else draw.name
            return Fold("sum", Multiply(chance, substitute(body, {name: value})), (outcomes,), span=expr.span)
    return None


def outcomes_of(draw: Range | Declaration, taken: set[str]) -> tuple[Range, Expr, Expr]:
    """A range that numbers a draw's outcomes, the outcome at its index, and the probability of that.

    The `m^n` sequences in `1..m` are numbered from 0. The number's digits in the base `m` are the entries, less 1.
    """
    p, w = distribution_of(draw), Name(fresh_index(taken, "w"))
    if isinstance(draw, Range):
        return replace(draw, index=w.text), w, subscript(p, w)
    place = Range(fresh_index({*taken, w.text}), ONE, draw.shape[0])
    entry = add(Call("digit", (w, length(p), Name(place.index))), ONE)
    last = subtract(Call("floor", (Power(length(p), draw.shape[0]),)), ONE)
    return Range(w.text, ZERO, last), Fold("vector", entry, (place,)), Fold("prod", subscript(p, entry), (place,))


@cache
def digit() -> tuple[Symbol, Theorem]:
    """`digit(w, m, i)` is the remainder when `floor(w/m^(i - 1))` is divided by `m`."""
    w, m, i, value = fresh(), fresh(), fresh(), fresh()
    shifted = call("floor", w() / call("pow", m(), i() - 1))
    return description("digit", (w, m, i), value, eq(value(), shifted - m() * call("floor", shifted / m())))
