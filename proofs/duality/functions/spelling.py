"""Products as people type them, taken apart so that a record can recognise its function in any order of factors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from proofs.language.build import ONE, ZERO, constant_of, divide, multiply, negate, number
from proofs.language.syntax import Add, Comparison, Divide, Expr, Multiply, Negate, Power, Range


@dataclass(frozen=True)
class Context:
    """What recognition may ask: whether a tree contains a variable, and whether a comparison of constants holds."""

    varies: Callable[[Expr], bool]
    holds: Callable[[Comparison], bool]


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
                ratios = [(k, ratio) for k, mine in enumerate(own[side]) if (ratio := proportion(mine, part))]
                if ratios:
                    del own[side][ratios[0][0]]
                    coefficient *= ratios[0][1] ** (1 - 2 * side)
                elif self.context.varies(part):
                    return None
                else:
                    own[1 - side].append(part)
        return Product(coefficient, tuple(own[0]), tuple(own[1]), self.context)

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
    coefficient, factors, divisors = _flatten(expr)
    return Product(coefficient, factors, divisors, context)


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


def _monomials(expr: Expr) -> dict[Hashable, Fraction]:
    total: dict[Hashable, Fraction] = {}
    for term in summands(expr):
        coefficient, *sides = _flatten(term)
        key = tuple(frozenset(Counter(map(_unordered, side)).items()) for side in sides)
        total[key] = total.get(key, Fraction(0)) + coefficient
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def _unordered(expr: Expr) -> Hashable:
    return frozenset(_monomials(expr).items()) if isinstance(expr, Add) else expr


def proportion(left: Expr, right: Expr) -> Fraction | None:
    """The number `k` with `left = k*right`, where only the order of their terms hides it."""
    if left == right:
        return Fraction(1)
    if not (isinstance(left, Add) and isinstance(right, Add)) or _has_matrix_product(left):
        return None
    a, b = _monomials(left), _monomials(right)
    ratios = {a[key] / b[key] for key in a} if a.keys() == b.keys() else set()
    return ratios.pop() if len(ratios) == 1 else None


def _has_matrix_product(expr: Add) -> bool:
    """Whether a term has so many factors that their order could matter: `a'b` is `b'a`, but `A*B*x` is not `B*A*x`."""
    return any(len(_flatten(term)[1]) > 2 for term in summands(expr))


def exponent_of(expr: Expr | None) -> Fraction | None:
    """The exponent of a power, if it is a number."""
    return constant_of(expr.exponent) if isinstance(expr, Power) else None


def positive(constants: Sequence[Expr]) -> tuple[Comparison, ...]:
    """That these constants are positive, leaving out the numbers that plainly are."""
    return tuple(Comparison((c, ZERO), (">",)) for c in constants if not (constant_of(c) or 0) > 0)
