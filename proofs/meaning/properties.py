"""What `convex(f)`, `differentiable(f)`, `smooth(f, L)` and `strongly_convex(f, mu)` say of a function."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from proofs.language.build import ONE, ZERO, add, compare, forall, number, subtract
from proofs.language.errors import InputError, Span
from proofs.language.functions import PROPERTIES, gradient_name
from proofs.language.syntax import (
    FROBENIUS_NORM,
    Call,
    Connective,
    Declaration,
    Definition,
    Divide,
    Expr,
    FunctionParameter,
    Multiply,
    Name,
    Norm,
    Power,
    Quantified,
    Statement,
)
from proofs.language.trees import all_names, fresh_name, substitute
from proofs.meaning.abstract_functions import pairing

FUNCTION, CONSTANT = "#f", Name("#c")
"""The parameters of a property. No file can spell them."""


def property_definition(name: str, function: Definition, span: Span | None) -> Definition:
    """The property, for functions with the parameters and the domain of this one."""
    if isinstance(function.body, Statement) or any(_is_not_real(each) for each in function.parameters):
        raise InputError(f"`{function.name}` is not a function of real numbers, vectors or matrices", span)
    if name != "convex" and (len(function.parameters) > 1 or function.domain):
        raise InputError(f"`{name}` is for a function of one argument, with a value everywhere", span)
    says = {"convex": _convex, "strongly_convex": _convex, "differentiable": _differentiable, "smooth": _smooth}[name]
    parameters = (FunctionParameter(FUNCTION), *[Declaration(CONSTANT.text)] * PROPERTIES[name])
    return Definition(name, replace(says(function, name), span=span), parameters)


def _is_not_real(parameter: Declaration) -> bool:
    return parameter.whole or bool(parameter.ranges or parameter.matrix) or type(parameter) is not Declaration


def _convex(function: Definition, name: str) -> Statement:
    """`f((1 - t)*a + t*b) <= (1 - t)*f(a) + t*f(b)`. If strongly, that holds of `f(x) - mu/2*norm(x)^2`."""
    first, second = _points(function, "a"), _points(function, "b")
    t = Name(fresh_name("t", all_names(function)))

    def between(start: Expr, end: Expr) -> Expr:
        return add(Multiply(subtract(ONE, t), start), Multiply(t, end))

    def f(*arguments: Expr) -> Expr:
        value = Call(FUNCTION, arguments)
        square = Power(_norm(arguments[0], first[0]), number(2))
        return value if name == "convex" else subtract(value, Multiply(Divide(CONSTANT, number(2)), square))

    a, b = ([Name(each.name) for each in point] for point in (first, second))
    below: Statement = compare(f(*map(between, a, b)), "<=", between(f(*a), f(*b)))
    own = [each.name for each in function.parameters]
    inside = [substitute(bounds, dict(zip(own, at, strict=True))) for at in (a, b) for bounds in function.domain]
    below = Connective("implies", (Connective("and", tuple(inside)), below)) if inside else below
    return forall([*first, *second, Declaration(t.text, bounds=compare(ZERO, "<=", t, "<=", ONE))], below)


def _differentiable(function: Definition, _: str) -> Statement:
    """Near each x, `abs(f(x + h) - f(x) - grad(f)(x)'h) <= eps*norm(h)`, however small `eps > 0` is."""
    (point,), (step,) = _points(function, "x"), _points(function, "h")
    x, h = Name(point.name), Name(step.name)
    eps, delta = (Name(fresh_name(stem, all_names(function))) for stem in ("eps", "delta"))
    linear = add(Call(FUNCTION, (x,)), pairing(_gradient(x), h, len(point.shape)))
    error = Call("abs", (subtract(Call(FUNCTION, (add(x, h),)), linear),))
    near = compare(_norm(h, step), "<=", delta), compare(error, "<=", Multiply(eps, _norm(h, step)))
    some = Quantified("exists", (_positive(delta),), forall([step], Connective("implies", near)))
    return forall([point, _positive(eps)], some)


def _smooth(function: Definition, _: str) -> Statement:
    """`norm(grad(f)(x) - grad(f)(y)) <= L*norm(x - y)`."""
    (first,), (second,) = _points(function, "x"), _points(function, "y")
    x, y = Name(first.name), Name(second.name)
    change = _norm(subtract(_gradient(x), _gradient(y)), first)
    return forall([first, second], compare(change, "<=", Multiply(CONSTANT, _norm(subtract(x, y), first))))


def _points(function: Definition, stem: str) -> list[Declaration]:
    points: list[Declaration] = []
    for parameter in function.parameters:
        name = fresh_name(stem, {*all_names(function), *(each.name for each in points)})
        points.append(Declaration(name, shape=parameter.shape))
    return points


def _gradient(at: Expr) -> Expr:
    return Call(gradient_name(FUNCTION), (at,))


def _norm(expr: Expr, like: Declaration) -> Expr:
    return cast(Expr, (Call("abs", (expr,)), Norm(expr), Call(FROBENIUS_NORM, (expr,)))[len(like.shape)])


def _positive(name: Name) -> Declaration:
    return Declaration(name.text, bounds=compare(name, ">", ZERO))
