"""Find the function at one node of a tree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import permutations

from proofs.functions import exponential, norms, piecewise, powers
from proofs.functions.record import Function, statement
from proofs.functions.spelling import Context, Product, Reading, product_of, summands
from proofs.language.build import ORDERS, add, constant_of, multiply, subtract
from proofs.language.syntax import Add, Call, Comparison, Expr, Fold
from proofs.language.trees import free_names, substitute

FUNCTIONS = (*norms.FUNCTIONS, *piecewise.FUNCTIONS, *exponential.FUNCTIONS, *powers.FUNCTIONS)
"""In the order in which they are tried: `sqrt(w'w)` is a norm before it is a square root."""


@dataclass(frozen=True)
class Match:
    """A function, and how a tree is made from it."""

    function: Function
    reading: Reading


def holds_of_numbers(comparison: Comparison) -> bool:
    """Whether both sides are numbers that stand in this relation."""
    left, right = map(constant_of, comparison.operands)
    return left is not None and right is not None and bool(ORDERS[comparison.relations[0]](left, right))


def _fails_of_numbers(comparison: Comparison) -> bool:
    return None not in map(constant_of, comparison.operands) and not holds_of_numbers(comparison)


def parameter_conditions(function: Function, parameter: Expr | None) -> list[Comparison]:
    conditions = [substitute(statement(text), {"p": parameter}) for text in function.parameter if parameter]
    return [condition for condition in conditions if isinstance(condition, Comparison)]


def recognise(expr: Expr, context: Context) -> Match | None:
    """Read `expr` as a constant times a function, plus a rest that may hold further functions.

    The context decides comparisons of an exponent with 0 and 1. The signs of other constants are left to the caller,
    in the reading's `factor` and `requires`.
    """
    if isinstance(expr, Add):
        return _across_terms([product_of(term, context) for term in summands(expr)])
    product = product_of(expr, context)
    return (_in_product(product) or _distributed(product)) if context.varies(expr) else None


def _in_product(product: Product) -> Match | None:
    for function in FUNCTIONS:
        if (reading := function.read(product)) is None or any(map(_fails_of_numbers, reading.requires)):
            continue
        if function.domain:
            reading = replace(reading, requires=reading.requires + product.needs)
        conditions = parameter_conditions(function, reading.parameter)
        if function in (exponential.ENTROPY, norms.NORM_FROM_ONE):
            unsettled = tuple(condition for condition in conditions if not holds_of_numbers(condition))
            return Match(function, replace(reading, requires=reading.requires + unsettled))
        if all(holds_of_numbers(condition) or product.context.holds(condition) for condition in conditions):
            return Match(function, reading)
    return None


def _logarithm_in(term: Product) -> Call | None:
    return next((part for part in term.varying if isinstance(part, Call) and part.function == "log"), None)


def _distributed(product: Product) -> Match | None:
    """A product such as `p*(log(p) - 1)`, multiplied out."""
    for position, part in enumerate(product.factors):
        if len(product.varying) < 2 or not isinstance(part, Add):
            continue
        before, after = product.factors[:position], product.factors[position + 1 :]
        terms = [replace(product, factors=(*before, term, *after)).tree for term in summands(part)]
        for k, term in enumerate(terms):
            if len((inner := product.of(term)).varying) > 1 and _logarithm_in(inner) and (match := _in_product(inner)):
                return _with_rest(match, [*terms[:k], *terms[k + 1 :]])
    return None


def _across_terms(terms: list[Product]) -> Match | None:
    """Two terms such as `x*log(x) - x*log(y)`, which are convex only together."""
    logarithms = [(k, log) for k, term in enumerate(terms) if len(term.varying) > 1 and (log := _logarithm_in(term))]
    for (j, first), (k, second) in permutations(logarithms, 2):
        outer, other = terms[j].without(terms[j].of(first)), terms[k].without(terms[k].of(second))
        if outer and other and constant_of(other.multiple_of(outer.tree) or first) == -1:
            joined = multiply(outer.tree, subtract(first, second))
            if match := _in_product(outer.of(joined)):
                return _with_rest(match, [term.tree for i, term in enumerate(terms) if i not in (j, k)])
    return None


def _with_rest(match: Match, terms: list[Expr]) -> Match:
    return Match(match.function, replace(match.reading, rest=add(match.reading.rest, *terms)))


def under_sum(expr: Expr, context: Context) -> Expr | None:
    """A product such as `t*sum(exp(u[i]/t) for i in 1..n)`, with all its factors moved inside the sum."""
    product = product_of(expr, context)
    sums = [part for part in product.varying if isinstance(part, Fold) and part.operator == "sum"]
    if len(sums) != 1 or len(product.varying) + len(product.varying_divisors) != 2:
        return None
    outside = replace(product, factors=tuple(part for part in product.factors if part is not sums[0])).tree
    if any(axis.index in free_names(outside) for axis in sums[0].ranges):
        return None
    return replace(sums[0], body=add(*(multiply(outside, term) for term in summands(sums[0].body))))
