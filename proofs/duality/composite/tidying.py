"""Small changes of form that make a filled-in template read as a person would write it."""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.composite.places import Place
from proofs.functions.spelling import Context, product_of, summands
from proofs.kernel import degree
from proofs.language import build
from proofs.language.build import DENIED, ONE, ZERO
from proofs.language.syntax import (
    MATRIX_NORMS,
    Add,
    Call,
    Comparison,
    Connective,
    Divide,
    Expr,
    Fold,
    Multiply,
    Negate,
    Node,
    Norm,
    Power,
    Quantified,
    Range,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import free_names, map_children, substitute
from proofs.readback import read_term
from proofs.tactics import simplify

_CONSTANTS = Context(lambda _: False, lambda _: False)


def entry_of(whole: Expr, *at: Expr) -> Expr:
    match whole:
        case Negate(operand):
            return build.negate(entry_of(operand, *at))
        case Add(terms):
            return build.add(*(entry_of(term, *at) for term in terms))
        case Fold("vector", body, ranges) if len(ranges) == len(at):
            return substitute(body, {axis.index: index for axis, index in zip(ranges, at, strict=True)})
    return whole if whole == ZERO else Subscript(whole, at)


def unsigned(expr: Expr) -> Expr:
    """`a + b` for `-a - b`. Anything with a plus sign stays as it is."""
    return minus(expr) if all(isinstance(term, Negate) for term in summands(expr)) else expr


def minus(expr: Expr) -> Expr:
    """`b - a` for `a - b`, but `-(a + b)` for `a + b`."""
    flat = build.add(*summands(expr))
    return build.opposite(flat) if any(map(build.is_negated, build.terms_of(flat))) else build.negate(expr)


def tidy(node: Node) -> Node:
    """One node without the factors 1, the double signs and the sums of numbers that filling in leaves."""
    if isinstance(node, Expr) and (value := build.constant_of(node)) is not None:
        return build.number(value)
    match node:
        case Add(terms):
            return build.add(*(part for term in terms for part in summands(term)))
        case Negate(operand):
            return minus(operand)
        case Transpose(Negate(operand)):
            return build.negate(build.transpose(operand))
        case Multiply() | Divide():
            product = product_of(node, _CONSTANTS)
            return product.tree if product.coefficient else ZERO
        case Power(base, _) if base == ONE:
            return ONE
        case Power(base, exponent) if base == ZERO and (build.constant_of(exponent) or 0) > 0:
            return ZERO
        case Power(base, exponent):
            return build.power(unsigned(base) if build.constant_of(exponent) == 2 else base, exponent)
        case Norm(operand, order):
            return Norm(unsigned(operand), order)
        case Call(function, (operand, *order)) if function in ("abs", "norm", *MATRIX_NORMS):
            return Call(function, (unsigned(operand), *order))
        case Call("trace", (Negate(operand),)):
            return build.negate(build.call("trace", operand))
        case Call("sqrt", (operand,)) if operand == ONE:
            return ONE
    return node


def as_magnitude(expr: Expr) -> Expr:
    """`abs(s)` for `sqrt(s^2)`."""
    match expr:
        case Call("sqrt", (Power(base, exponent),)) if build.constant_of(exponent) == 2:
            return base if isinstance(base, Norm) else build.call("abs", base)
    return expr


def tidy_comparison(comparison: Comparison, place: Place) -> Comparison:
    """With the constants and the sign of its one varying side moved to the others: `tau - 1 <= u <= tau`."""
    varying = [side for side in comparison.operands if place.varies(side)]
    if len(varying) != 1 or place.shape(varying[0]):
        return comparison
    terms = list(summands(varying[0]))
    core = build.add(*filter(place.varies, terms))
    shift = place.term(varying[0]) - place.term(core)
    sign, core = 1 if unsigned(core) == core else -1, unsigned(core)
    ends = {side: sign * (place.term(side) - shift) for side in comparison.operands if side is not varying[0]}
    product = place.product(core)
    if product.sole and product.constant != ONE and place.shows(build.compare(product.constant, ">", ZERO)):
        # A factor goes too where that leaves whole numbers, as in `1/2 * norm(u)^2 <= 1/2`.
        divided = {side: end / place.term(product.constant) for side, end in ends.items()}
        if all(end.constant is not None and end.whole for end in divided.values()):
            core, ends = product.sole, divided
    if core == varying[0]:
        return comparison
    sides = tuple(read_term(ends[side], place.environment) if side in ends else core for side in comparison.operands)
    if sign < 0 and len(sides) > 2:
        return Comparison(sides[::-1], comparison.relations[::-1])
    return Comparison(sides, tuple(each if sign > 0 else build.MIRRORED[each] for each in comparison.relations))


def cancelled(expr: Expr, place: Place) -> Expr:
    """Without the constants that cancel, in products and in the affine argument of a logarithm or an exponential."""
    if isinstance(expr, Call) and expr.function in ("log", "exp"):
        term = place.term(expr.arguments[0])
        step = simplify(term, place.context)
        if step.after != term and degree(term, frozenset(x for x in term.free if x.name in place.variables)) <= 1:
            return Call(expr.function, (read_term(step.after, place.environment),))
        return expr
    if isinstance(expr, Multiply | Divide):
        product = place.product(expr)
        for common in (part for part in product.divisors if part in product.factors and not place.varies(part)):
            if place.shows(build.compare(common, "!=", ZERO)):
                above, below = (list(parts) for parts in (product.factors, product.divisors))
                above.remove(common)
                below.remove(common)
                return cancelled(replace(product, factors=tuple(above), divisors=tuple(below)).tree, place)
    inner = place.under(expr)
    return map_children(expr, lambda child: cancelled(child, inner) if isinstance(child, Expr) else child)


def sum_of(expr: Expr, place: Place) -> Expr:
    """The sum over the place's ranges, with the constant factors that have none of their indices in front of it."""
    ranges = place.ranges
    indices = place.variables | {axis.index for axis in ranges}
    product = product_of(expr, Context(lambda part: not indices.isdisjoint(free_names(part)), lambda _: False))
    inside = product.without(product.of(product.constant))
    if not ranges or inside is None or not (product.varying or product.varying_divisors):
        return build.total(expr, ranges)
    return build.multiply(product.constant, build.total(inside.tree, ranges))


def settled(statement: Statement, place: Place) -> Statement | bool:
    """The statement without the comparisons of constants that the setting decides."""
    match statement:
        case Comparison((left, right), (relation,)) if not place.varies(statement) and relation in DENIED:
            denial = Comparison((left, right), (DENIED[relation],))
            return True if place.shows(statement) else False if place.shows(denial) else statement
        case Quantified("forall", (Range() as axis,), body):
            inner = settled(body, place.inside([axis]))
            return build.forall([axis], inner) if isinstance(inner, Statement) else inner or statement
        case Connective("implies", (Comparison((left, right), (relation,)) as condition, consequence)):
            rest = settled(consequence, place)
            if isinstance(rest, bool):
                return rest or Comparison((left, right), (DENIED[relation],))
            return Connective("implies", (condition, rest))
        case Connective("and" | "or" as word, parts):
            decided = [settled(part, place) for part in parts]
            if any(part is (word == "or") for part in decided):
                return word == "or"
            left_open = tuple(part for part in decided if isinstance(part, Statement))
            return Connective(word, left_open) if len(left_open) > 1 else left_open[0] if left_open else word == "and"
    return statement
