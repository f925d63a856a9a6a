"""An expression as a polynomial plus weighted functions, and the implied domain that those bring."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from proofs.duality.composite.advice import quoted, refusal, unsupported
from proofs.duality.composite.ownership import own_entry
from proofs.duality.composite.places import Place
from proofs.duality.composite.smooth import surroundings
from proofs.duality.composite.templates import Arguments, fill_expression
from proofs.duality.composite.tidying import minus
from proofs.functions import matrices
from proofs.functions.abstract import abstract_record
from proofs.functions.exponential import LOG_SUM_EXP
from proofs.functions.norms import EUCLIDEAN_NORM
from proofs.functions.piecewise import GREATEST, MAXIMUM, POSITIVE_PART
from proofs.functions.powers import QUADRATIC_FORM, SQUARE, SQUARED_NORM
from proofs.functions.recognition import Match, recognise, under_sum
from proofs.functions.record import Function
from proofs.functions.smooth.reading import uncovered
from proofs.functions.spelling import Reading, with_whole_divisors
from proofs.language.build import ONE, ZERO, add, compare, constant_of, divide, multiply, negate
from proofs.language.syntax import (
    Abstract,
    Add,
    Block,
    Call,
    Conditional,
    Conjugate,
    Divide,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Norm,
    Power,
    Subscript,
    Transpose,
)
from proofs.language.trees import (
    children,
    free_names,
    walk,
)

CONJUGATE = Function("conjugate", "u")
"""A conjugate that is kept by name. Only its domain is known to the engine."""


@dataclass(frozen=True)
class Use:
    """`coefficient * typed` is a term of a sum, for each index of the place; the reading says what `typed` is."""

    function: Function
    reading: Reading
    typed: Expr
    coefficient: Expr
    place: Place

    @property
    def arguments(self) -> Arguments:
        return Arguments(
            self.reading.arguments, self.reading.ranges, self.reading.parameter, dict(self.reading.constants)
        )

    @property
    def quadratic(self) -> bool:
        return (
            self.function in (SQUARE, SQUARED_NORM, QUADRATIC_FORM)
            and degree(self.reading.arguments[0], self.place) == 1
        )


def degree(expr: Expr, place: Place) -> float:
    """The degree in the variables that the tree's form shows; infinite if it is not a polynomial."""
    if not place.varies(expr):
        return 0
    match expr:
        case Name():
            return 1
        case Multiply(left, right):
            return degree(left, place) + degree(right, place)
        case Divide(numerator, denominator) if not place.varies(denominator):
            return degree(numerator, place)
        case Power(Norm(operand, "2"), exponent) if constant_of(exponent) == 2:
            return 2 * degree(operand, place)
        case Power(base, exponent) if (p := constant_of(exponent)) is not None and p in (0, 1, 2):
            # Even a power of 0 has the domain of its base.
            return math.inf if (own := degree(base, place)) == math.inf else int(p) * own
        case Conditional(condition, then, otherwise) if not place.varies(condition):
            return max(degree(then, place), degree(otherwise, place))
        case Add() | Negate() | Transpose() | Subscript() | Block() | Call("sum" | "diag" | "trace"):
            return max(degree(child, place) for child in children(expr) if isinstance(child, Expr))
        case Fold("sum" | "vector", body):
            return degree(body, place)
    return math.inf


def replace_uses(expr: Expr, visit: Callable[[Use], Expr | None], place: Place, coefficient: Expr = ONE) -> Expr:
    """The expression with `factor*f(arguments)` replaced by what `visit` returns; `None` keeps a term as it is.

    No binder in `expr` may hide another name.
    """

    def part(inner: Expr, times: Expr = coefficient, where: Place = place) -> Expr:
        return replace_uses(inner, visit, where, times)

    if (own := degree(expr, place)) <= 1:
        return expr
    if not place.shape(expr) and (match := match_at(expr, place)):
        new = visit(Use(match.function, match.reading, expr, coefficient, place))
        rest = part(match.reading.rest)
        return expr if new is None else add(new, rest)
    match expr:
        case Add(terms):
            return add(*map(part, terms))
        case Negate(operand):
            return negate(part(operand, negate(coefficient)))
        case Fold("sum", body, ranges):
            return replace(expr, body=part(body, where=place.inside(ranges)))
        case Multiply(left, right) if not place.varies(left) and not place.shape(left):
            return replace(expr, right=part(right, multiply(coefficient, left)))
        case Multiply(left, right) if not place.varies(right) and not place.shape(right):
            return replace(expr, left=part(left, multiply(coefficient, right)))
        case Divide(numerator, denominator) if not place.varies(denominator):
            return replace(expr, numerator=part(numerator, divide(coefficient, denominator)))
        case Conditional(condition, then, otherwise) if not place.varies(condition):
            then = part(then, multiply(coefficient, Conditional(condition, ONE, ZERO)))
            otherwise = part(otherwise, multiply(coefficient, Conditional(condition, ZERO, ONE)))
            return replace(expr, then=then, otherwise=otherwise)
    if own < math.inf:
        return expr
    if not place.shape(expr) and (moved := under_sum(expr, place.reader)):
        return part(moved)
    raise unsupported(expr, place.varies)


def is_conjugate(expr: Expr) -> TypeGuard[Conjugate | Abstract]:
    return isinstance(expr, Conjugate) or (isinstance(expr, Abstract) and expr.conjugate)


def match_at(expr: Expr, place: Place) -> Match | None:
    """The function at this node, in the form in which the engine takes it."""
    if is_conjugate(expr):
        return Match(CONJUGATE, Reading(expr.arguments))
    if isinstance(expr, Abstract):
        sizes = expr.function.spaces[0].sizes
        record = abstract_record(expr.function.name, len(sizes))
        return Match(record, Reading(expr.arguments, constants=tuple(zip(record.sizes, sizes, strict=True))))
    product = place.product(expr)
    for function in matrices.FUNCTIONS:
        if reading := function.read(product):
            return Match(function, reading)
    match = recognise(expr, place.reader)
    plain = match and all(degree(part, place) <= 1 for part in (*match.reading.arguments, match.reading.rest))
    if not plain and degree(expr, place) > 2 and (own := uncovered(expr, surroundings(place))):
        return own
    if match is None:
        form = QUADRATIC_FORM.read(product)
        return Match(QUADRATIC_FORM, form) if form and degree(form.arguments[0], place) == 1 else None
    match = at_vanishing_constant(expr, match, place) or _over_whole_divisor(expr, match, place) or match
    function, reading = match.function, match.reading
    if function is SQUARED_NORM and reading.ranges:
        return None
    if function is MAXIMUM and all(degree(piece, place) <= 1 for piece in reading.arguments):
        return Match(POSITIVE_PART, _as_positive_part(reading, place))
    if function is not GREATEST and len(reading.ranges) > 1:
        return Match(function, _nested(LOG_SUM_EXP if function is LOG_SUM_EXP else EUCLIDEAN_NORM, reading, place))
    return match


def _over_whole_divisor(expr: Expr, match: Match, place: Place) -> Match | None:
    """`1/(y*t)` as the reciprocal of `y*t`, where the sign of `y` is not known."""
    if all(map(place.inside(match.reading.ranges).shows, match.reading.requires)):
        return None
    return recognise(with_whole_divisors(expr, lambda each: place.varies(each.denominator)), place.reader)


def at_vanishing_constant(expr: Expr, match: Match, place: Place) -> Match | None:
    """`c^2/t` or `c*log(c/t)` as a perspective, whose domain grows where the constant is 0, if it can be."""
    product = place.product(expr)
    inside = [part for part in walk(expr) if isinstance(part, Divide)]
    if match.function.perspective_of or not inside or degree(expr, place) < math.inf:
        return None
    doubtful = [part for part in product.factors if not place.varies(part)]
    divisors = [] if match.reading.ranges else [need.operands[0] for need in match.reading.requires]
    doubtful += [divisor for divisor in divisors if place.shows(compare(divisor, ">=", ZERO))]
    for constant in doubtful:
        names = set(free_names(constant)).intersection(place.environment.scope.declarations)
        other = recognise(expr, replace(place, variables=place.variables | names).reader)
        if other and other.function.perspective_of and not place.shows(compare(constant, "!=", ZERO)):
            return other
    return None


def _as_positive_part(maximum: Reading, place: Place) -> Reading:
    """`max(a, b)` as `b + max(0, a - b)`, with the `b` that makes the difference simplest."""
    options = []
    for a, b in (maximum.arguments, maximum.arguments[::-1]):
        difference = add(a, minus(b))
        plain = own_entry(difference, place)
        reading = Reading((plain or difference,), maximum.factor, multiply(maximum.factor, b))
        options.append((plain is None, place.varies(b), reading))
    return min(options, key=lambda option: option[:2])[2]


def _nested(inner: Function, reading: Reading, place: Place) -> Reading:
    """A function of entries with several indices, as one of the first index whose entries are functions of the rest."""
    entry = reading.arguments[0]
    for axis in reversed(reading.ranges[1:]):
        entry = fill_expression(inner.value, Arguments((entry,), (axis,)), place)
    return replace(reading, arguments=(entry, *reading.arguments[1:]), ranges=reading.ranges[:1])


def uses_in(expr: Expr, place: Place) -> Iterator[Use]:
    """Every function in an expression, those in an argument first."""
    found: list[Use] = []
    replace_uses(expr, found.append, place)
    for use in found:
        first, *others = use.reading.arguments
        yield from uses_in(first, use.place.inside(use.reading.ranges))
        for argument in others:
            yield from uses_in(argument, use.place)
        yield use


def check_requirements(use: Use) -> None:
    """Refuse a term whose reading as a function rests on a sign that is not known."""
    for requirement in use.reading.requires:
        if not use.place.inside(use.reading.ranges).shows(requirement):
            cause = f"is known as a function only where {quoted(requirement)}"
            raise refusal(use.typed, cause, "Declare that under `given`, or state it under `assume`.")
