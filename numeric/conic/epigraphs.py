"""Turn the functions in a problem into cones, by reading the cone forms of their records."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from numeric.arrays.scalars import MINUS_ONE, ONE, Scalar, Values, guards_of, ordered, plus, product, without
from numeric.arrays.translate import Scope, Tensor, combined, fixed, scalar_tensor, truth
from numeric.conic.builder import Builder, Kind, Squares, sign_of
from numeric.conic.empty_sums import with_empty_sums
from numeric.conic.forms import NotConvexError, form_of
from numeric.conic.matrix_epigraphs import of_matrix
from numeric.conic.sites import Impose, Site, site_of
from proofs.functions import powers
from proofs.functions.norms import P_NORM, radicand
from proofs.functions.recognition import recognise, under_sum
from proofs.functions.record import ARGUMENTS, Cone, Function, expression
from proofs.functions.spelling import Context, Product, Reading, product_of, scale_of, with_whole_divisors
from proofs.language import syntax
from proofs.language.build import ZERO, add, compare, multiply, number
from proofs.language.syntax import Comparison, Expr
from proofs.language.trees import children, walk
from proofs.meaning.definedness import is_definite
from proofs.meaning.domain import Edge, Side, problem_conditions, without_inverse
from proofs.reading.conditions import side_constraint, sides_of

SQUARES = (powers.SQUARE, powers.SQUARED_NORM, powers.SQUARED_POSITIVE_PART)
"""These need no cone of their own: they are compiled with the other quadratics."""


@dataclass
class Recogniser:
    """Reads functions on some data. What it makes is good for all data on which its `decisions` come out the same."""

    values: Values
    smooth: bool = False
    """Whether to look for functions that have no cone form, which takes SymPy and a proof."""
    squares_over: Mapping[syntax.Node, Expr] = field(default_factory=dict)
    """See `quotients_with_edges`."""
    widened: list[Expr] = field(default_factory=list)
    """The divisors that may be 0 in the cones wherever what they divide is 0, whatever the domain says."""
    closed: list[Expr] = field(default_factory=list)
    """The scales of perspectives, which may be 0 in the cones."""
    zeroed: list[syntax.Node] = field(default_factory=list)
    """The quotients whose divisor may be 0 in the cones where the data make their square 0."""
    turned: set[syntax.Node] = field(default_factory=set)
    """See `note_signs`."""
    decisions: list[tuple[Scalar, bool]] = field(default_factory=list)

    def suits(self, values: Values) -> bool:
        return all(bool(np.all(condition.value(values))) == outcome for condition, outcome in self.decisions)

    def holds(self, scope: Scope, comparison: Comparison) -> bool:
        condition = scope.guarded(truth(comparison, scope))
        self.decisions.append((condition, bool(np.all(condition.value(self.values)))))
        return self.decisions[-1][1]

    def note_signs(self, problem: syntax.Problem, scope: Scope) -> None:
        """The domain of `1/(c*t)` is that of `1/t` only where `c > 0`. On other data the divisor has to stay whole."""
        context = Context(scope.is_variable, lambda _: False, shape=scope.shape)
        for side in sides_of(problem):
            if isinstance(side.subject, syntax.Divide):
                inner = scope.over(side_constraint(side).ranges)[0]
                if not all(self.holds(inner, each) for each in scale_of(side.subject, context)):
                    self.turned.add(side.subject)

    def __call__(self, expr: Expr, scope: Scope) -> Tensor | None:
        if self.turned and not self.turned.isdisjoint(walk(expr)):
            return scope.tensor(with_whole_divisors(expr, self.turned.__contains__))
        if self.smooth and (tangents := self._by_tangents(expr, scope)):
            return tangents
        if isinstance(expr, syntax.Conditional) and any(map(scope.is_variable, _sides(expr.condition))):
            raise NotConvexError(expr, "is not a convex or concave function that is known")
        if not _has_function(expr, scope):
            return None
        if of_a_matrix := of_matrix(expr, scope):
            return of_a_matrix
        if isinstance(expr, syntax.Call) and expr.function == "norm":
            return self._p_norm(expr.arguments[0], expr.arguments[1], scope)
        context = Context(scope.is_variable, partial(self.holds, scope), shape=scope.shape)
        whole = product_of(expr, context)
        if vanishing := self._zero_over_linear(expr, whole, scope) or self._at_weight_of_zero(expr, whole, scope):
            return vanishing
        found = recognise(expr, context)
        if found and found.function in SQUARES:
            return None
        if found and found.function is not powers.SQRT:
            reading = found.reading
            if all(self.holds(scope.over(reading.ranges)[0], condition) for condition in reading.requires):
                for has_terms, otherwise in with_empty_sums(found, context):
                    if not self.holds(scope, has_terms):
                        return scope.tensor(syntax.Conditional(has_terms, expr, otherwise))
                self.closed += reading.arguments[1:] if found.function.perspective_of else ()
                applied = scalar_tensor(lambda: _applied(found.function, reading, scope))
                terms = [combined(product, [scope.tensor(reading.factor), applied])]
                return combined(plus, terms + ([] if reading.rest == ZERO else [scope.tensor(reading.rest)]))
        if not found and (moved := under_sum(expr, context)):
            return scope.tensor(moved)
        return self._of_any_quadratic(expr, whole, scope)

    def _of_any_quadratic(self, expr: Expr, whole: Product, scope: Scope) -> Tensor | None:
        """A square root, or a quotient such as `x'Q*x/t`. Whether these are convex depends on the numbers in them."""
        if (inside := radicand(expr)) is not None:
            return scalar_tensor(lambda: _square_root(expr, scope.scalar(inside), scope))
        if len(whole.varying_divisors) != 1 or not whole.varying or scope.shape(expr):
            return None
        (below,) = whole.varying_divisors
        above = replace(whole, divisors=tuple(part for part in whole.divisors if part != below))
        self.widened += [] if self._has_edge_of_its_cone(expr, above, scope) else [below]
        return scalar_tensor(lambda: quotient(expr, scope.scalar(above.tree), scope.scalar(below), scope))

    def _has_edge_of_its_cone(self, expr: Expr, above: Product, scope: Scope) -> bool:
        """Whether it is a definite form in `z`, times no 0, over a divisor that may be 0 where `z` is."""
        squares = [self.squares_over[part] for part in walk(expr) if part in self.squares_over]
        fixed = [part for part in above.factors if part not in above.varying]
        middle = [part for part in fixed if scope.shape(part)]
        return (
            [above.of(square).varying for square in squares] == [above.varying]
            and len(middle) < 2
            and all(is_definite(without_inverse(part), scope.names) for part in middle)
            and all(self.holds(scope, compare(part, "!=", ZERO)) for part in fixed if part not in middle)
        )

    def _at_weight_of_zero(self, expr: Expr, whole: Product, scope: Scope) -> Tensor | None:
        """Where the data have `k = 0`, `k*log(u/k)` and `k*log(k/u)` are 0 for `u >= 0`, as `k*sqrt(u)` is."""
        if not (isinstance(whole.sole, syntax.Call) and whole.sole.function == "log"):
            return None
        ratio = whole.of(whole.sole.arguments[0])
        for weight in (part for part in whole.factors if part in (*ratio.factors, *ratio.divisors)):
            if not self.holds(scope, some := compare(weight, "!=", ZERO)):
                roots = [syntax.Call("sqrt", (side,)) for side in ratio.quotient() if scope.is_variable(side)]
                return scope.tensor(syntax.Conditional(some, expr, multiply(weight, add(*roots))))
        return None

    def _zero_over_linear(self, expr: Expr, whole: Product, scope: Scope) -> Tensor | None:
        """`a^2/t` on data with `a = 0` has `t = 0` in its domain, which a multiple of `1/t` does not."""
        subject = next(filter(self.squares_over.__contains__, walk(expr) if self.squares_over else ()), None)
        if subject is None or scope.is_variable(square := self.squares_over[subject]):
            return None
        if whole.varying or len(whole.varying_divisors) != 1 or self.holds(scope, some := compare(square, ">", ZERO)):
            return None
        self.zeroed.append(subject)
        reading = Reading((syntax.Conditional(some, number(1), ZERO), *whole.varying_divisors))
        applied = scalar_tensor(lambda: _applied(powers.SQUARE_OVER_LINEAR, reading, scope))
        return combined(product, [scope.tensor(whole.constant), applied])

    def _by_tangents(self, expr: Expr, scope: Scope) -> Tensor | None:
        from numeric.smooth.reading import smooth_use
        from numeric.smooth.sites import bounded_by_tangents

        if (use := smooth_use(expr, scope, partial(self.holds, scope))) is None:
            return None
        applied = scalar_tensor(lambda: bounded_by_tangents(use, scope))
        return combined(plus, [combined(product, [scope.tensor(use.factor), applied]), scope.tensor(use.rest)])

    def _p_norm(self, vector: Expr, p: Expr, scope: Scope) -> Tensor | None:
        if self.holds(scope, compare(p, "=", number(1))):
            return scope.tensor(syntax.Norm(vector, "1"))
        if not self.holds(scope, above := compare(p, ">", number(1))):
            each = syntax.Conditional(above, syntax.Call("norm", (vector, p)), syntax.Norm(vector, "1"))
            return scope.tensor(each) if self.holds(scope, compare(p, ">=", number(1))) else None
        return scalar_tensor(lambda: _applied(P_NORM, Reading((vector,), parameter=p), scope))


def quotients_with_edges(problem: syntax.Problem) -> dict[syntax.Node, Expr]:
    """Each quotient whose divisor may be 0 where one square is, wherever the quotient stands; with that square."""
    squares: dict[syntax.Node, set[Expr | None]] = defaultdict(set)
    for need in (need for need in problem_conditions(problem) if isinstance(need.subject, syntax.Divide)):
        if isinstance(need, Edge) and isinstance(need.term, syntax.Divide):
            squares[need.subject].add(need.term.numerator)
        elif isinstance(need, Side) and need.is_strict:
            squares[need.subject].add(None)
    return {subject: square for subject, (square, *others) in squares.items() if square and not others}


def _sides(condition: syntax.Statement) -> list[Expr]:
    return [side for part in walk(condition) if isinstance(part, Comparison) for side in part.operands]


def _has_function(node: syntax.Node, scope: Scope) -> bool:
    """Whether anything but sums, products and squares is applied to the variables."""
    match node:
        case syntax.Power(syntax.Norm(base, "2") | base, syntax.Number(exponent)) if exponent == 2:
            return _has_function(base, scope)
        case syntax.Call("sum") | syntax.Fold("sum" | "vector"):
            pass
        case syntax.Divide(_, denominator) if scope.is_variable(denominator):
            return True
        case syntax.Conditional(condition) if scope.is_variable(condition):
            return True
        case syntax.Application():
            return scope.is_variable(node)
        case syntax.Power() | syntax.Call() | syntax.Fold() | syntax.Norm():
            return scope.is_variable(node)
    return any(_has_function(child, scope) for child in children(node))


def _applied(function: Function, reading: Reading, scope: Scope) -> Scalar:
    within, inner = scope.over(reading.ranges)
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
    # A row that has indices beyond those of the cone is a vector, and gives all its entries.
    forms = [
        form_of(product([*site.inner_guards, row]), axes + site.inner)
        if without(row.axes, axes)
        else form_of(row, axes)
        for row in rows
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


def _square_root(expr: Expr, inside: Scalar, scope: Scope) -> Scalar:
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
