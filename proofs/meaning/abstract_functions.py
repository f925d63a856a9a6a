"""What `f: R^n -> R, convex` asserts, and what the conjugate and the subgradients of such a function are."""

from __future__ import annotations

from collections.abc import Collection

from proofs.language.build import ONE, ZERO, add, compare, forall, inner, multiply, subtract
from proofs.language.syntax import (
    Abstract,
    Call,
    Connective,
    Declaration,
    Entrywise,
    Expr,
    Multiply,
    Name,
    Predicate,
    Signature,
    Statement,
)
from proofs.language.trees import all_names, fresh_name


def convexity(function: Signature, taken: Collection[str]) -> Statement:
    """`f((1 - t)*a + t*b) <= (1 - t)*f(a) + t*f(b)` for all points `a` and `b`, and `0 <= t <= 1`."""
    count = len(function.spaces)
    *points, t = _names(["a"] * count + ["b"] * count + ["t"], taken)
    first, second = points[:count], points[count:]

    def between(start: Expr, end: Expr) -> Expr:
        return add(Multiply(subtract(ONE, t), start), Multiply(t, end))

    inside = Abstract(function, tuple(map(between, first, second)))
    chord = between(Abstract(function, tuple(first)), Abstract(function, tuple(second)))
    binders = [Declaration(x.text, shape=space.sizes) for x, space in zip(points, function.spaces * 2, strict=True)]
    return forall(
        [*binders, Declaration(t.text, bounds=compare(ZERO, "<=", t, "<=", ONE))], compare(inside, "<=", chord)
    )


def conjugacy(function: Signature, taken: Collection[str]) -> tuple[Statement, ...]:
    """`conjugate(f)(s, w)` is finite where `s'u - w*f(u)` has an upper bound, and is then the least one."""
    if len(function.spaces) > 1:
        return ()
    w, s, u, c = _names("wsuc", taken)
    slope, point = (Declaration(each.text, shape=function.spaces[0].sizes) for each in (s, u))
    conjugate = Abstract(function, (s, w), conjugate=True)
    gain, finite = _gain(function, s, w, u), Predicate("finite", (conjugate,))
    is_a_bound = Connective("implies", (finite, compare(gain, "<=", conjugate)))
    least = Connective("and", (finite, compare(conjugate, "<=", c)))
    is_least = Connective("implies", (forall([point], compare(gain, "<=", c)), least))
    return (
        forall([Declaration(w.text), slope, point], is_a_bound),
        forall([Declaration(w.text), slope, Declaration(c.text)], is_least),
    )


def subgradient(slope: Expr, weight: Expr, use: Abstract, taken: Collection[str]) -> Statement:
    """`s in w*subdifferential(f)(u)` says that no `v` makes `s'v - w*f(v)` greater than `u` does."""
    (v,), function = _names("v", {*taken, *all_names(slope, weight, use)}), use.function
    order = compare(_gain(function, slope, weight, v), "<=", _gain(function, slope, weight, use.arguments[0]))
    return forall([Declaration(v.text, shape=function.spaces[0].sizes)], order)


def pairing(slope: Expr, point: Expr, rank: int) -> Expr:
    """The inner product of two scalars, vectors or matrices. It calls nothing that a file can hide, as `trace` is."""
    return (multiply(slope, point), inner(slope, point), Call("sum", (Entrywise("*", slope, point),)))[rank]


def _gain(function: Signature, slope: Expr, weight: Expr, point: Expr) -> Expr:
    linear = pairing(slope, point, len(function.spaces[0].sizes))
    return subtract(linear, multiply(weight, Abstract(function, (point,))))


def _names(stems: Collection[str], taken: Collection[str]) -> list[Name]:
    names: list[str] = []
    for stem in stems:
        names.append(fresh_name(stem, [*taken, *names]))
    return list(map(Name, names))
