"""The one perspective whose limit is not 0: `t*log(sum(q[i]*exp(u[i]/t) ...))` is `max(u[i] ...)` where `t = 0`.

This file is trusted. The limit is taken only in a problem, and only where `t` holds variables.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from proofs.language import build
from proofs.language.build import ONE, ZERO
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import Add, Call, Conditional, Divide, Expr, Fold, Multiply, Negate, Power, Range
from proofs.language.trees import children, free_names, map_children, unshadowed

Abbreviated = Callable[[Expr, Scope], Expr | None]
"""What matrix notation stands for, which `notation` says."""


@dataclass(frozen=True)
class SoftMaximum:
    """`factor*scale*log(sum(weights*exp(entry/scale) for ranges))`, in which the factor and the weights are fixed."""

    factor: Expr
    scale: Expr
    entry: Expr
    ranges: tuple[Range, ...]
    weights: tuple[Expr, ...]

    @property
    def limit(self) -> Expr:
        return build.multiply(self.factor, Fold("max", self.entry, self.ranges))


def soft_maximum(product: Multiply, scope: Scope, abbreviated: Abbreviated) -> SoftMaximum | None:
    """The parts of a product of such a logarithm and a fixed multiple of its scale."""
    for multiple, logarithm in ((product.left, product.right), (product.right, product.left)):
        if not (scope.limits and isinstance(logarithm, Call) and logarithm.function == "log"):
            continue
        t, factor = _varying_factor(multiple, scope)
        if not varies(t, scope) or shape_of(multiple, scope) or shape_of(logarithm, scope):
            continue
        body, inner = unshadowed(logarithm.arguments[0], scope.names), scope
        ranges, weights = list[Range](), list[Expr]()
        while True:
            body, weight = _varying_factor(body, inner)
            weights += [weight] * (weight != ONE)
            if simpler := abbreviated(body, inner):
                body = unshadowed(simpler, inner.names)
            elif isinstance(body, Fold) and body.operator == "sum":
                inner, ranges = inner.declare(*body.ranges), [*ranges, *body.ranges]
                body = body.body
            else:
                break
        match body:
            case Call("exp", [exponent]) if ranges:
                for scale, rest in ((t, factor), (multiple, ONE)):
                    if any(each.denominator == scale for each in quotients(exponent)):
                        return SoftMaximum(rest, scale, cleared(exponent, scale), tuple(ranges), tuple(weights))
    return None


def with_limit(product: Multiply, parts: SoftMaximum) -> Expr:
    """The product, which is 0 where its scale is, plus the limit there. First powers keep it from being read again."""
    plain = Multiply(Power(product.left, ONE), Power(product.right, ONE))
    return Add((plain, Conditional(build.compare(parts.scale, "=", ZERO), parts.limit, ZERO)), span=product.span)


def distributed(product: Multiply, scope: Scope, abbreviated: Abbreviated) -> Expr | None:
    """`t*rho + t*log(...)` for `t*(rho + log(...))`, where the second term is such a perspective."""
    for multiple, total in ((product.left, product.right), (product.right, product.left)):
        if isinstance(total, Add) and scope.limits:
            terms = [build.multiply(multiple, term) for term in total.terms]
            plain = (term.operand if isinstance(term, Negate) else term for term in terms)
            if any(isinstance(term, Multiply) and soft_maximum(term, scope, abbreviated) for term in plain):
                return Add(tuple(terms), span=product.span)
    return None


def varies(expr: Expr, scope: Scope) -> bool:
    return any(name in scope.declarations and name not in scope.givens for name in free_names(expr))


def _varying_factor(expr: Expr, scope: Scope) -> tuple[Expr, Expr]:
    """`t` and `-2/n` for `-2*t/n`."""
    match expr:
        case Negate(operand):
            core, factor = _varying_factor(operand, scope)
            return core, build.negate(factor)
        case Multiply(left, right):
            for fixed, other in ((left, right), (right, left)):
                if not varies(fixed, scope) and not shape_of(fixed, scope):
                    core, factor = _varying_factor(other, scope)
                    return core, build.multiply(fixed, factor)
        case Divide(numerator, denominator) if not varies(denominator, scope):
            core, factor = _varying_factor(numerator, scope)
            return core, replace(expr, numerator=factor)
    return expr, ONE


def quotients(expr: Expr) -> list[Divide]:
    """The quotients among the terms and factors: both terms of `u/t - v/t`."""
    match expr:
        case Divide(numerator, _):
            return [expr, *quotients(numerator)]
        case Add() | Negate() | Multiply() | Call("abs"):
            return [each for part in children(expr) if isinstance(part, Expr) for each in quotients(part)]
    return []


def cleared(expr: Expr, t: Expr) -> Expr:
    """The expression times a positive `t`, which cancels where it can: `u - t` for `u/t - 1`."""

    def has(part: Expr) -> bool:
        return any(each.denominator == t for each in quotients(part))

    match expr:
        case Divide(numerator, denominator) if has(expr):
            return numerator if denominator == t else Divide(cleared(numerator, t), denominator)
        case Multiply(left, right) if has(expr):
            return build.multiply(cleared(left, t), right) if has(left) else build.multiply(left, cleared(right, t))
        case Add(terms) if has(expr):
            return build.add(*(cleared(term, t) for term in terms))
        case Negate() | Call("abs") if has(expr):
            return map_children(expr, lambda part: cleared(part, t))
    return build.multiply(expr, t)
