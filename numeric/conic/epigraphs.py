"""Turn the functions in a problem into cones, by reading the cone forms of their records."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from numeric.arrays.scalars import MINUS_ONE, ONE, Scalar, guards_of, ordered, product
from numeric.arrays.translate import Scope, Tensor, fixed, truth
from numeric.conic.builder import Builder, Kind, Squares, sign_of
from numeric.conic.forms import NotConvexError, form_of
from numeric.conic.sites import Impose, Site, site_of
from proofs.functions import powers
from proofs.functions.record import ARGUMENTS, Cone, Function, expression
from proofs.functions.spelling import Reading
from proofs.language import syntax
from proofs.language.syntax import Expr
from proofs.language.trees import free_names


def apply_record(function: Function, reading: Reading, scope: Scope, among: Sequence[syntax.Comparison] = ()) -> Scalar:
    """Only the entries of the first argument that meet `among` count."""
    within, inner = scope.over(reading.ranges)
    within = replace(within, guards=(*within.guards, *(truth(condition, within) for condition in among)))
    first, coordinates = within.tensor(reading.arguments[0]).spread()
    arguments = [first, *map(scope.scalar, reading.arguments[1:])]
    parameter = ONE if reading.parameter is None else scope.scalar(reading.parameter)
    site = site_of(
        scope, [*arguments, parameter], inner + coordinates, within.guards[len(scope.guards) :] + guards_of(coordinates)
    )
    bound = site.new_unknown(site.outer)
    plans = {function.sign: lambda: _record_cones(function, site, bound, arguments, parameter)}
    return site.function(function.name, bound, [*arguments, parameter], plans, int(function.nonnegative))


def _record_cones(
    function: Function, site: Site, bound: Scalar, arguments: Sequence[Scalar], parameter: Scalar
) -> list[Impose]:
    if function.cone is None:
        raise NotConvexError(None, "has no cone form")
    steps: list[Impose] = []
    meanings = {"t": bound, "v": ONE, "p": parameter}
    for name, argument, monotonicity in zip(ARGUMENTS, arguments, function.monotonicity, strict=False):
        axes = ordered(site.outer, site.inner) if name == ARGUMENTS[0] else site.outer
        guarded = product([*site.guards, *(site.inner_guards if name == ARGUMENTS[0] else ()), argument])
        meanings[name] = argument
        if not form_of(guarded, axes).is_affine:
            meanings[name] = site.new_unknown(axes)
            steps.append(named_argument(meanings[name], guarded, monotonicity, function.sign))
    meanings |= {name: site.new_unknown(site.outer) for name in function.cone.scalars}
    meanings |= {name: site.new_unknown(ordered(site.outer, site.inner)) for name in function.cone.entries}

    def sum_of_entries(expr: Expr, scope: Scope) -> Tensor | None:
        if isinstance(expr, syntax.Call) and expr.function == "sum":
            return fixed(product([*site.inner_guards, scope.scalar(expr.arguments[0])], site.inner))
        return None

    scope = Scope(indices={name: fixed(meaning) for name, meaning in meanings.items()}, special=sum_of_entries)
    return steps + [_cone(cone, site, scope) for cone in function.cone.cones]


def named_argument(name: Scalar, argument: Scalar, monotonicity: str | None, side: int) -> Impose:
    """Tie a variable to an argument. If that is not affine, they may differ, but only so as to worsen the function."""
    slope = {"increasing": 1, "decreasing": -1, None: 0}.get(monotonicity)
    form, equation = form_of(argument, name.axes), form_of(product([MINUS_ONE, name]), name.axes)

    def impose(builder: Builder) -> None:
        rows = builder.new_cones("zero", form.axes, None)
        builder.put(form, rows, side * (sign_of(argument, builder.values) if slope is None else slope))
        builder.put(equation, rows, 0)

    return impose


def _rotated(cone: Cone) -> tuple[Kind, tuple[str, ...]] | None:
    """`norm(a - b, c) <= a + b` says `c^2 <= (2*a)*(2*b)`, which stays accurate where a is far larger than b."""
    first, _, second = cone.rows[0].partition(" + ")
    if cone.kind == "second-order" and len(cone.rows) == 3 and cone.rows[1] == f"{first} - {second}":
        return "rotated", (f"2*{first}", f"2*{second}", cone.rows[2])
    return None


def _cone(cone: Cone, site: Site, scope: Scope) -> Impose:
    axes, live = site.outer + (site.inner if cone.each else ()), site.live(cone.each)
    kind, texts = _rotated(cone) or (cone.kind, cone.rows)
    rows = [scope.scalar(expression(row)) for row in texts]
    exponent = None if cone.exponent is None else scope.scalar(expression(cone.exponent))
    # A row with the vector in it gives all its entries, even where they are equal and so have no index.
    forms = [
        form_of(product([*site.inner_guards, row]), axes + site.inner)
        if not cone.each and ARGUMENTS[0] in free_names(expression(text))
        else form_of(row, axes)
        for text, row in zip(texts, rows, strict=True)
    ]

    def impose(builder: Builder) -> None:
        if kind == "nonnegative":
            for form in forms:
                builder.put(form, builder.new_cones("nonnegative", axes, live), 0)
        elif kind in ("second-order", "rotated"):
            heads = 1 + (kind == "rotated")
            shape = builder.values.shape(axes)
            groups = np.arange(math.prod(shape))
            body = [
                Squares(
                    builder.capture(form, 0), groups.repeat(math.prod(builder.values.shape(form.axes[len(axes) :])))
                )
                for form in forms[heads:]
            ]
            firsts = builder.bound_squares(kind, body, axes, live)
            for place, form in enumerate(forms[:heads]):
                builder.put(form, firsts + place, 0)
        else:
            firsts = builder.new_cones(kind, axes, live, len(forms), exponent)
            for place, form in enumerate(forms):
                builder.put(form, firsts + place, 0)

    return impose


def square_root(expr: Expr, inside: Scalar, scope: Scope) -> Scalar:
    site = site_of(scope, [inside])
    bound = site.new_unknown(site.outer)
    plans = {
        -1: lambda: _record_cones(powers.SQRT, site, bound, [inside], ONE),
        1: lambda: [_above_squares(expr, site, inside, [(bound, 0)])],
    }
    return site.function("sqrt", bound, [inside], plans, 1)


def quotient(expr: Expr | None, above: Scalar, below: Scalar, scope: Scope) -> Scalar:
    """A quadratic over something that is taken to be positive."""
    site = site_of(scope, [above, below])
    bound = site.new_unknown(site.outer)

    def plan(sign: Scalar) -> list[Impose]:
        return [_above_squares(expr, site, product([sign, above]), [(product([sign, bound]), 0), (below, -1)])]

    return site.function("quotient", bound, [above, below], {1: partial(plan, ONE), -1: partial(plan, MINUS_ONE)}, 0)


def _above_squares(expr: Expr | None, site: Site, quadratic: Scalar, heads: list[tuple[Scalar, int]]) -> Impose:
    """Bound a quadratic by the square of one head, or by the product of two. Each head comes with its direction."""
    form = form_of(product([*site.guards, quadratic]), site.outer)
    head_forms = [(form_of(head, site.outer), direction) for head, direction in heads]
    if not form.quadratic:
        raise NotConvexError(expr, "curves the wrong way for its place")

    def impose(builder: Builder) -> None:
        squares = builder.sum_of_squares(form, expr)
        firsts = builder.bound_squares(
            "rotated" if len(heads) == 2 else "second-order", squares, site.outer, site.live(False)
        )
        for place, (head, direction) in enumerate(head_forms):
            builder.put(head, firsts + place, direction)

    return impose
