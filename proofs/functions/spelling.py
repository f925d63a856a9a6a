"""Products as people type them, taken apart so that a record can recognise its function in any order of factors."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from proofs.kernel import Term, as_term, symbol
from proofs.language.build import ONE, ZERO, constant_of, divide, multiply, negate, number
from proofs.language.dimensions import Shape, with_inner_products
from proofs.language.syntax import Add, Comparison, Divide, Expr, Multiply, Negate, Power, Range, Transpose
from proofs.language.trees import N, map_children


@dataclass(frozen=True)
class Context:
    """What recognition may ask: whether a tree contains a variable, and whether a comparison of constants holds."""

    varies: Callable[[Expr], bool]
    holds: Callable[[Comparison], bool]
    shape: Callable[[Expr], Shape] = field(default=lambda _: (), kw_only=True)
    """Without it, every factor is taken for a scalar."""


@dataclass(frozen=True)
class Reading:
    """A tree equals `factor*f(arguments) + rest`, provided that the constants meet `requires`."""

    arguments: tuple[Expr, ...]
    factor: Expr = ONE
    rest: Expr = ZERO
    parameter: Expr | None = None
    ranges: tuple[Range, ...] = ()
    """If there are any, the first argument is the general entry of a vector, and not the vector itself."""
    requires: tuple[Comparison, ...] = ()
    constants: tuple[tuple[str, Expr], ...] = ()
    """The trees for a record's constants other than `p`."""


@dataclass(frozen=True)
class Product:
    """A number times `factors`, in their order, over `divisors`."""

    coefficient: Fraction
    factors: tuple[Expr, ...]
    divisors: tuple[Expr, ...]
    context: Context

    @property
    def varying(self) -> tuple[Expr, ...]:
        return tuple(filter(self.context.varies, self.factors))

    @property
    def varying_divisors(self) -> tuple[Expr, ...]:
        return tuple(filter(self.context.varies, self.divisors))

    @property
    def sole(self) -> Expr | None:
        """The one factor that varies, if no other and no divisor does."""
        return self.varying[0] if len(self.varying) == 1 and not self.varying_divisors else None

    @property
    def constant(self) -> Expr:
        """The product without the factors and divisors that vary."""
        varies = self.context.varies
        above, below = ([part for part in parts if not varies(part)] for parts in (self.factors, self.divisors))
        return Product(self.coefficient, tuple(above), tuple(below), self.context).tree

    @property
    def needs(self) -> tuple[Comparison, ...]:
        """The domain of `1/(c*t)`, and of `1/t/c`, is what the other's is only where `c` is positive."""
        fixed = [divisor for divisor in self.divisors if not self.context.varies(divisor)]
        return positive(fixed) if self.varying_divisors else ()

    @property
    def tree(self) -> Expr:
        return divide(*self.quotient()) if self.divisors else multiply(number(self.coefficient), *self.factors)

    def of(self, expr: Expr) -> Product:
        return product_of(expr, self.context)

    def without(self, other: Product) -> Product | None:
        """What is left after dividing by `other`, if each of its factors and divisors that varies is one here."""
        if not other.coefficient:
            return None
        coefficient, own = self.coefficient / other.coefficient, (list(self.factors), list(self.divisors))
        for side, parts in enumerate((other.factors, other.divisors)):
            for part in parts:
                ratios = [(k, ratio) for k, mine in enumerate(own[side]) if (ratio := self.of(mine).over(part))]
                if ratios:
                    position, ratio = ratios[0]
                    del own[side][position]
                    coefficient *= ratio.coefficient ** (1 - 2 * side)
                    own[side].extend(ratio.factors)
                    own[1 - side].extend(ratio.divisors)
                elif self.context.varies(part):
                    return None
                else:
                    own[1 - side].append(part)
        return Product(coefficient, tuple(own[0]), tuple(own[1]), self.context)

    def over(self, part: Expr) -> Product | None:
        """The constant by which this is a multiple of one factor: `1/n - a` is `1/n` times `1 - n*a`."""
        if (own := self.tree) == part:
            return self.of(ONE)
        if not (isinstance(own, Add) and isinstance(part, Add)):
            return None
        for mine, theirs in itertools.product(map(self.of, summands(own)), map(self.of, summands(part))):
            ratio = mine.without(theirs)
            if ratio and not ratio.varying and not ratio.varying_divisors and _equal(own, Multiply(ratio.tree, part)):
                return ratio
        return None

    def multiple_of(self, *parts: Expr) -> Expr | None:
        """The constant by which this is a multiple of the product of `parts`, if there is one."""
        left: Product | None = self
        for part in parts:
            left = left and left.without(self.of(part))
        return None if left is None or left.varying or left.varying_divisors else left.tree

    def quotient(self) -> tuple[Expr, Expr]:
        """A numerator and a denominator."""
        above = multiply(number(Fraction(self.coefficient.numerator)), *self.factors)
        return above, multiply(number(Fraction(self.coefficient.denominator)), *self.divisors)


def product_of(expr: Expr, context: Context) -> Product:
    """An inner product is one factor, unless it is a form such as `x'Q*x`, which a reader has to see the parts of."""
    coefficient, factors, divisors = _flatten(expr)
    if len(factors) > 1:
        factors = with_inner_products(factors, context.shape, context.varies)
    return Product(coefficient, factors, with_inner_products(divisors, context.shape), context)


def scale_of(quotient: Divide, context: Context) -> tuple[Comparison, ...]:
    """That the constant factor of its divisor is positive. Where that fails, the divisor has to stay whole."""
    scale = product_of(divide(ONE, quotient.denominator), context).constant
    return positive([scale]) if constant_of(scale) is None else ()


def with_whole_divisors(node: N, chosen: Callable[[Divide], bool]) -> N:
    """Each chosen quotient with its divisor as a sum of one term, out of which no reader takes a factor."""
    changed = map_children(node, lambda child: with_whole_divisors(child, chosen))
    if isinstance(node, Divide) and isinstance(changed, Divide) and chosen(node):
        return replace(changed, denominator=Add((changed.denominator,)))
    return changed


def _flatten(expr: Expr) -> tuple[Fraction, tuple[Expr, ...], tuple[Expr, ...]]:
    if (value := constant_of(expr)) is not None:
        return value, (), ()
    match expr:
        case Negate(operand):
            coefficient, factors, divisors = _flatten(operand)
            return -coefficient, factors, divisors
        case Multiply(left, right):
            (a, above, below), (b, over, under) = _flatten(left), _flatten(right)
            return a * b, above + over, below + under
        case Divide(numerator, denominator):
            (a, above, below), (b, over, under) = _flatten(numerator), _flatten(denominator)
            if b < 0 and over:
                # A divisor is positive on the domain, so its sign belongs to it.
                return a, above, (*below, denominator)
            if b:
                return a / b, above + under, below + over
    return Fraction(1), (expr,), ()


def summands(expr: Expr) -> Iterator[Expr]:
    """The terms of a sum, through brackets and minus signs."""
    match expr:
        case Add(terms):
            for term in terms:
                yield from summands(term)
        case Negate(Add() as operand):
            yield from map(negate, summands(operand))
        case _:
            yield expr


def _equal(left: Expr, right: Expr) -> bool:
    """Whether two trees are equal as quotients of polynomials. From a transpose on, a product counts as one unknown."""
    unknowns: dict[Expr, Term] = {}

    def quotient(expr: Expr) -> tuple[Term, Term]:
        above, below = as_term(0), as_term(1)
        for coefficient, factors, divisors in map(_flatten, summands(expr)):
            first = next((k for k, part in enumerate(factors) if isinstance(part, Transpose)), len(factors))
            top, bottom = as_term(coefficient), as_term(1)
            for part in (*factors[:first], *([multiply(*factors[first:])] if factors[first:] else [])):
                top, bottom = (a * b for a, b in zip((top, bottom), factor(part), strict=True))
            for part in divisors:
                bottom, top = (a * b for a, b in zip((bottom, top), factor(part), strict=True))
            above, below = above * bottom + top * below, below * bottom
        return above, below

    def factor(part: Expr) -> tuple[Term, Term]:
        if isinstance(part, Add):
            return quotient(part)
        return unknowns.setdefault(part, symbol(f"x{len(unknowns)}")()), as_term(1)

    (a, b), (c, d) = quotient(left), quotient(right)
    return a * d == b * c


def exponent_of(expr: Expr | None) -> Fraction | None:
    """The exponent of a power, if it is a number."""
    return constant_of(expr.exponent) if isinstance(expr, Power) else None


def positive(constants: Sequence[Expr]) -> tuple[Comparison, ...]:
    """That these constants are positive, leaving out the numbers that plainly are."""
    return tuple(Comparison((c, ZERO), (">",)) for c in constants if not (constant_of(c) or 0) > 0)
