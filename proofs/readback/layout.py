"""Write a polynomial as a textbook would: common factors taken out, one fraction in front, a plus sign first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

from proofs.kernel import Atom, Call, Entry, Monomial, Term, add, from_monomial
from proofs.language import build, syntax
from proofs.language.source import to_source
from proofs.language.syntax import Expr, Statement
from proofs.readback.squares import content, without


class Rank(IntEnum):
    """Where a factor stands in a product."""

    SIZE = 0
    SCALAR_GIVEN = 1
    SCALAR_VARIABLE = 2
    INDEXED_GIVEN = 3
    INDEXED_VARIABLE = 4
    LABEL = 5
    BRACKET = 6
    POINT = 7
    """A coordinate of a given vector, which stands where the vector would."""
    FUNCTION = 8
    LARGE = 9
    """A sum, a norm or an inner product, which goes after the coefficient and not above its line."""
    TENSOR = 10


@dataclass(frozen=True)
class Factor:
    """An atom's tree, and what decides its place."""

    expr: Expr
    rank: Rank
    degree: int
    """In the variables."""
    position: int
    """Of its leading name among the declarations."""
    condition: Statement | None = None
    """For an atom that is 1 or 0, when it is 1."""
    content: Fraction = Fraction(1)
    """For `inv(t)`, the number that was taken out of `t`."""


@dataclass(frozen=True)
class _Summand:
    expr: Expr
    degree: int
    position: int
    large: bool


def looks_negative(term: Term) -> bool:
    """Whether the term reads better with its sign taken out."""
    signs = [c < 0 for monomial, c in term.monomials if monomial]
    return all(c < 0 for _, c in term.monomials) or (2 * sum(signs) > len(signs) and term.coefficient(()) <= 0)


def raised(expr: Expr, power: int) -> Expr:
    match expr:
        case syntax.Power(syntax.Norm() as norm, syntax.Number(2)):
            return build.power(norm, 2 * power)
        case syntax.Norm(_, "2") if power % 2 == 0:
            # An even power of a norm means a sum of squares, with no root in it.
            return build.power(build.call("sqrt", build.power(expr, 2)), power)
    return build.power(expr, power)


def _reciprocal_of(atom: Atom) -> Term | None:
    return atom.arguments[0] if isinstance(atom, Call) and atom.function == "inv" else None


@dataclass(frozen=True)
class Layout:
    factor: Callable[[Atom], Factor]
    """For `inv(t)`, this describes `t` with its content taken out."""

    def polynomial(self, term: Term) -> Expr:
        summands = self.summands(term)
        rising = any(summand.large for summand in summands)

        def place(summand: _Summand) -> tuple[bool, bool, int, int]:
            is_number = build.constant_of(summand.expr) is not None
            return is_number, summand.degree == 0, summand.degree if rising else -summand.degree, summand.position

        ordered = [summand.expr for summand in sorted(summands, key=place)]
        match ordered:
            case [syntax.Call("exp"), syntax.Number()]:
                ordered.reverse()
        return build.plus_first(ordered)

    def summands(self, term: Term) -> list[_Summand]:
        summands = []
        while (common := self.common_factor(term)) is not None:
            shared, quotient = common
            term -= from_monomial(shared) * quotient
            number = content(quotient) * (-1 if looks_negative(quotient) else 1)
            summands.append(self.product(shared, number, quotient * (1 / number)))
        return summands + [self.product(monomial, c) for monomial, c in term.monomials]

    def common_factor(self, term: Term) -> tuple[Monomial, Term] | None:
        """The factors that are most worth taking out of some monomials, and what is left of those."""
        groups: dict[tuple[Atom, int], list[tuple[Monomial, Fraction]]] = defaultdict(list)
        for monomial, c in term.monomials:
            for atom, power in monomial:
                # A name stays beside a function of itself, as in t*log(t) - t.
                rest = without(monomial, atom)
                if not isinstance(atom, Entry) or not any(atom.symbol in other.free for other, _ in rest):
                    groups[atom, power].append((monomial, c))

        def worth(factor: tuple[Atom, int]) -> tuple[bool, int, int, int]:
            described = self.factor(factor[0])
            return described.rank >= Rank.FUNCTION, len(groups[factor]), -described.degree, -described.position

        best = max((factor for factor, group in groups.items() if len(group) > 1), key=worth, default=None)
        if best is None:
            return None
        group = groups[best]
        shared = tuple(factor for factor in group[0][0] if all(factor in monomial for monomial, _ in group))
        return shared, add(from_monomial((f for f in monomial if f not in shared), c) for monomial, c in group)

    def bracket(self, term: Term) -> Factor:
        parts = [self.factor(atom) for atom in term.atoms]
        highest = max(part.rank for part in parts)
        rank = highest if highest == Rank.TENSOR or highest <= Rank.SCALAR_VARIABLE else Rank.BRACKET
        position = min((part.position for part in parts if part.degree), default=min(p.position for p in parts))
        if rank == Rank.SCALAR_GIVEN and term.coefficient(()):
            # A proportion goes first, as in (1 - beta)*n.
            rank, position = Rank.SIZE, -1
        return Factor(self.polynomial(term), rank, max(part.degree for part in parts), position)

    def product(self, monomial: Monomial, coefficient: Fraction, bracket: Term | None = None) -> _Summand:
        above, below, apart = [self.bracket(bracket)] if bracket is not None else [], [], []
        conditions = []
        for atom, power in monomial:
            factor, inverted = self.factor(atom), _reciprocal_of(atom)
            powered = replace(factor, expr=raised(factor.expr, power), degree=factor.degree * power)
            if inverted is not None:
                coefficient /= factor.content**power
                if len(inverted.monomials) == 1:
                    below.append(powered)
                else:
                    apart.append((factor, power))
            elif factor.condition is not None and power == 1:
                conditions.append(factor.condition)
            elif coefficient < 0 and power == 1 and (least := _as_minimum(factor.expr)) is not None:
                above.append(replace(factor, expr=least))
                coefficient = -coefficient
            else:
                above.append(powered)
        if len(apart) == 1 and apart[0][1] == 1 and not below:
            below, apart = [apart[0][0]], []
        expr = _fraction(abs(coefficient), above, below)
        # The kernel does not split the inverse of a product with a sum in it, so each such sum divides by itself.
        for factor, power in apart:
            expr = (
                build.divide(expr, factor.expr) if power == 1 else build.scale(build.power(factor.expr, -power), expr)
            )
        every = [*above, *below, *(factor for factor, _ in apart)]
        for condition in conditions:
            if any(factor.rank == Rank.TENSOR for factor in above):
                expr = build.scale(syntax.Conditional(condition, build.ONE, build.ZERO), expr)
            else:
                expr = syntax.Conditional(condition, expr, build.ZERO)
        leading = (
            [each for each in every if each.degree] or [each for each in every if each.rank >= Rank.LARGE] or every
        )
        return _Summand(
            build.negate(expr) if coefficient < 0 else expr,
            sum(factor.degree for factor in every),
            min((factor.position for factor in leading), default=0),
            any(factor.rank >= Rank.FUNCTION for factor in every),
        )


def _as_minimum(expr: Expr) -> Expr | None:
    """`min(a, b)` for `max(-a, -b)`."""
    match expr:
        case syntax.Call("max", arguments) if any(map(build.is_negated, arguments)):
            return build.call("min", *map(build.opposite, arguments))
        case syntax.Fold("max", body, ranges) if build.is_negated(body):
            return syntax.Fold("min", build.opposite(body), ranges)
    return None


def _times(first: Expr, factors: list[Factor]) -> Expr:
    """Scalars, and at most one tensor, which comes last."""
    product = first
    for factor in sorted(factors, key=lambda each: (each.rank, each.position, to_source(each.expr).replace("]", " "))):
        product = build.scale(product, factor.expr)
    return product


def _fraction(coefficient: Fraction, above: list[Factor], below: list[Factor]) -> Expr:
    """`n*lambda/2 * norm(beta)^2`, but `norm(z)^2/(2*t)` for a variable `t`."""
    in_front = not any(factor.degree for factor in below)
    after = [factor for factor in above if in_front and factor.rank >= Rank.LARGE]
    numerator = _times(build.number(coefficient.numerator), [factor for factor in above if factor not in after])
    return _times(build.divide(numerator, _times(build.number(coefficient.denominator), below)), after)
