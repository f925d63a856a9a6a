"""Decide which function each term of a problem is, as far as that depends on the data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from numeric.arrays.scalars import Scalar, Values, plus, product
from numeric.arrays.translate import Scope, Tensor, combined, scalar_tensor, truth
from numeric.conic.empty_sums import entries_with_terms, needed_terms, with_empty_sums
from numeric.conic.epigraphs import apply_record, quotient, square_root
from numeric.conic.forms import NotConvexError
from numeric.conic.matrix_epigraphs import of_matrix
from proofs.functions import powers
from proofs.functions.norms import P_NORM, radicand
from proofs.functions.recognition import recognise, under_sum
from proofs.functions.spelling import Context, Product, Reading, product_of, scale_of, with_whole_divisors
from proofs.language import syntax
from proofs.language.build import ZERO, add, compare, number
from proofs.language.syntax import Comparison, Expr
from proofs.language.trees import children, free_names, map_children, walk
from proofs.meaning.definedness import is_definite
from proofs.meaning.domain import Edge, Side, problem_conditions, requirements, without_inverse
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

    def has_needed_terms(self, problem: syntax.Problem, scope: Scope) -> bool:
        needs = needed_terms(problem, Context(scope.is_variable, lambda _: False, shape=scope.shape))
        return all(self.holds(scope.over(need.ranges)[0], need.comparison) for need in needs)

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
                among = list(entries_with_terms(found, context))
                applied = scalar_tensor(lambda: apply_record(found.function, reading, scope, among))
                terms = [combined(product, [scope.tensor(reading.factor), applied])]
                return combined(plus, terms + ([] if reading.rest == ZERO else [scope.tensor(reading.rest)]))
        if not found and (moved := under_sum(expr, context)):
            return scope.tensor(moved)
        return self._of_any_quadratic(expr, whole, scope)

    def _of_any_quadratic(self, expr: Expr, whole: Product, scope: Scope) -> Tensor | None:
        """A square root, or a quotient such as `x'Q*x/t`. Whether these are convex depends on the numbers in them."""
        if (inside := radicand(expr)) is not None:
            return scalar_tensor(lambda: square_root(expr, scope.scalar(inside), scope))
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
        """Where the data have `k = 0`, `k*log(k/u)` is 0 on the closure of its domain, as `k*sqrt(u)` is."""
        logarithms = [part for part in walk(expr) if isinstance(part, syntax.Call) and part.function == "log"]
        inside = {part for each in logarithms if scope.is_variable(each) for part in walk(each)}
        for weight in (part for part in whole.factors if part in inside and part not in whole.varying):
            if scope.shape(weight) or self.holds(scope, some := compare(weight, "!=", ZERO)):
                continue
            if roots := _roots_of_domain(expr, weight, scope):
                return scope.tensor(syntax.Conditional(some, expr, _replaced(expr, roots)))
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
        applied = scalar_tensor(lambda: apply_record(powers.SQUARE_OVER_LINEAR, reading, scope))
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
        return scalar_tensor(lambda: apply_record(P_NORM, Reading((vector,), parameter=p), scope))


def quotients_with_edges(problem: syntax.Problem) -> dict[syntax.Node, Expr]:
    """Each quotient whose divisor may be 0 where one square is, wherever the quotient stands; with that square."""
    squares: dict[syntax.Node, set[Expr | None]] = defaultdict(set)
    for need in (need for need in problem_conditions(problem) if isinstance(need.subject, syntax.Divide)):
        if isinstance(need, Edge) and isinstance(need.term, syntax.Divide):
            squares[need.subject].add(need.term.numerator)
        elif isinstance(need, Side) and need.is_strict:
            squares[need.subject].add(None)
    return {subject: square for subject, (square, *others) in squares.items() if square and not others}


def _roots_of_domain(expr: Expr, weight: Expr, scope: Scope) -> dict[syntax.Node, Expr]:
    """`sqrt(u)` for the `log(k/u)` in `k*log(k/u)`; and so for each logarithm with this weight and no varying one."""
    variables = [name for name in free_names(expr) if scope.is_variable(syntax.Name(name))]
    needs = requirements(expr, scope.names, variables)
    edges = [
        need
        for need in needs
        if isinstance(need, Edge) and weight in (weights := _sides(need.vanishing))
        if not any(map(scope.is_variable, weights))
    ]
    # The same logarithm can also stand where it has no such weight, and there it needs a positive argument.
    strict = {need.subject for need in needs if need not in edges and not _is_closed(need.requirement)}
    return {
        edge.subject: add(*(syntax.Call("sqrt", (side,)) for side in _sides(edge.interior) if scope.is_variable(side)))
        for edge in edges
        if edge.subject not in strict
    }


def _is_closed(requirement: syntax.Statement) -> bool:
    return isinstance(requirement, Comparison) and requirement.relations == (">=",)


def _replaced(expr: Expr, parts: Mapping[syntax.Node, Expr]) -> Expr:
    return parts.get(expr) or map_children(expr, lambda child: _replaced(child, parts))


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
