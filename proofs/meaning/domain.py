"""A problem's domain, read from its text.

It is where each term has a value, by the rules of `definedness`, with two changes for terms that hold variables:

- A divisor is positive as it is written, and so is the base of an even power in it. `poles` makes that the side which
  the constraints force.
- At the edge of that set, `t*log(t)`, `z^2/t` and a perspective such as `t*exp(u/t)` are 0, which is their limit.
  That of `t*log(sum(exp(u[i]/t) ...))` is the greatest `u[i]`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from proofs.language import build
from proofs.language.build import ONE, ZERO, compare, constant_of
from proofs.language.scope import Scope
from proofs.language.shapes import is_whole, shape_of
from proofs.language.syntax import (
    Call,
    Comparison,
    Connective,
    Declaration,
    Definition,
    Divide,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    Power,
    Problem,
    Statement,
    Subscript,
    Transpose,
    cached_by_place,
)
from proofs.language.trees import free_names, walk
from proofs.meaning.definedness import Condition, Place, either, entropy_weights, is_definite, joined
from proofs.meaning.notation import abbreviated
from proofs.meaning.perspectives import SoftMaximum, cleared, quotients, soft_maximum


@dataclass(frozen=True, kw_only=True)
class Side(Condition):
    """The side of a pole: `positive` is above 0, or is 0 at an edge. The subject is what has the pole."""

    positive: Expr
    even: bool = False
    """The term has one sign on both sides, so nothing but a constraint can say which is meant."""

    @property
    def is_strict(self) -> bool:
        return self.requirement == _is_positive(self.positive)


@dataclass(frozen=True, kw_only=True)
class Edge(Condition):
    """Either `interior` holds, or `vanishing` does and `term` is taken as `value`: 0 for `t*log(t)` at `t = 0`."""

    interior: Statement
    term: Expr
    vanishing: Statement
    value: Expr = ZERO

    @property
    def limit(self) -> Statement:
        """`t = 0 implies t*log(t) = 0`, at each index."""
        taken = compare(self.term, "=", self.value)
        return replace(self, requirement=Connective("implies", (self.vanishing, taken))).statement


def requirements(node: Node, scope: Scope, variables: Collection[str]) -> list[Condition]:
    """What a part of a problem needs. Those of kind `domain` restrict the variables."""
    return list(dict.fromkeys(_InProblem(scope, frozenset(variables)).conditions(node)))


@cached_by_place
def problem_conditions(problem: Problem) -> tuple[Condition, ...]:
    """What a problem needs of its data and its variables, beyond what its setting and its constraints say."""
    return conditions_of(problem)


def conditions_of(problem: Problem) -> tuple[Condition, ...]:
    """As `problem_conditions`, but not shared between equal problems, so each subject has its place in this one."""
    setting, scope, variables = problem.setting, Scope.of(problem), [each.name for each in problem.variables]
    parts = (*setting.givens, *setting.assumptions, *problem.variables, problem.objective, *problem.constraints)
    declared = [
        Condition("domain", Name(variable.name), link, variable.ranges)
        for variable in problem.variables
        for bounds in build.declared_bounds([variable])
        for link in build.links(bounds.comparison)
    ]
    return tuple(dict.fromkeys([*declared, *(need for part in parts for need in requirements(part, scope, variables))]))


def domain(problem: Problem) -> tuple[Statement, ...]:
    """Where the variables may lie: `x > 0` for `minimize 1/x + x^2`."""
    return tuple(dict.fromkeys(need.statement for need in problem_conditions(problem) if need.kind == "domain"))


def granted(problem: Problem) -> tuple[Statement, ...]:
    """What the data must satisfy for the problem to have a meaning: `c != 0` for `minimize x^2/c`."""
    return tuple(dict.fromkeys(need.statement for need in problem_conditions(problem) if need.kind == "given"))


def domain_of(function: Definition) -> tuple[Statement, ...]:
    """Where a function of numbers has a value, read as in a problem whose variable is its first parameter."""
    return tuple(dict.fromkeys([*function.domain, *(need.statement for need in _needs_of(function))]))


def even_sides(function: Definition) -> list[Comparison]:
    """The sides that `domain_of` takes and that a definition has to state: `t > 0` for `exp(t)/t^2`."""
    sides = (need for need in _needs_of(function) if isinstance(need, Side) and need.even and not need.guards)
    return [need.requirement for need in sides if isinstance(need.requirement, Comparison)]


def _needs_of(function: Definition) -> list[Condition]:
    scope = Scope().declare(*map(Declaration, free_names(function)), *function.parameters)
    return requirements(function.body, scope, [function.parameters[0].name])


def without_inverse(matrix: Expr) -> Expr:
    return matrix.arguments[0] if isinstance(matrix, Call) and matrix.function == "inv" else matrix


def _both(*parts: Statement) -> Statement:
    parts = tuple(dict.fromkeys(parts))
    return parts[0] if len(parts) == 1 else Connective("and", parts)


def _is_zero(expr: Expr) -> Statement:
    return compare(expr, "=", ZERO)


def _is_positive(expr: Expr) -> Statement:
    return compare(expr, ">", ZERO)


def _not_negative(expr: Expr) -> Statement:
    return compare(expr, ">=", ZERO)


class _InProblem(Place):
    def conditions(self, node: Node) -> Iterator[Condition]:
        match node:
            case Call("log" | "exp" | "sqrt", [argument]) | Power(argument) if weights := self.weights(node, argument):
                yield from self.weighted(node, argument, weights)
            case Call("logdet", [matrix]) if (t := self.divisor(matrix)) and self.is_weight(t):
                yield from self.scaled_determinant(node, cleared(matrix, t), t)
            case Multiply() if (parts := soft_maximum(node, self.scope, abbreviated)) and self.varies(parts.scale):
                yield from self.soft_maximum(node, parts)
            case Call("trace", [product]) if any(map(self.is_inverse, _factors(product))):
                yield from self.alone.conditions(product)
            case Call("inv", [matrix]) if self.varies(matrix):
                yield from self.alone.conditions(Call("logdet", (matrix,), span=node.span))
            case Power(base, exponent) if self.varies(base) and _is_negative_whole(exponent):
                yield from self.alone.conditions(base)
                yield self.side(node, base, even=self.may_be_even(exponent))
            case Power(base, exponent) if self.varies(base) and self.is_whole_unknown(exponent):
                yield from super().conditions(node)
                yield self.side(node, base, even=True, closed=True)
            case Call("abs", [argument]) | Power(argument) if isinstance(node, Call) or self.may_be_even(node.exponent):
                yield from _hiding_signs(super().conditions(node), argument, times=1)
            case Multiply() | Divide():
                yield from _hiding_signs(super().conditions(node), node, times=2)
            case _:
                yield from super().conditions(node)

    def is_inverse(self, factor: Expr) -> bool:
        return isinstance(factor, Call) and factor.function == "inv" and self.varies(factor)

    # Poles

    def side(self, subject: Expr, positive: Expr, even: bool = False, closed: bool = False) -> Condition:
        requirement = _not_negative(positive) if closed else _is_positive(positive)
        if not self.varies(positive):
            return self.need(subject, requirement)
        return Side("domain", subject, requirement, self.guards, positive=positive, even=even)

    def may_be_even(self, exponent: Expr) -> bool:
        value = constant_of(exponent)
        return is_whole(exponent, self.scope) if value is None else value % 2 == 0

    def is_whole_unknown(self, exponent: Expr) -> bool:
        """Such a power is odd for some data and even for others, so it is read only where its base has one sign."""
        return bool(free_names(exponent)) and is_whole(exponent, self.scope)

    def powers_in(self, divisor: Expr) -> list[Power]:
        """The factors that are fixed powers of something that varies."""
        powers = [factor for factor in _factors(divisor) if isinstance(factor, Power)]
        return [power for power in powers if self.varies(power.base) and not self.varies(power.exponent)]

    def has_edge(self, divisor: Expr) -> bool:
        return not any(is_whole(power.exponent, self.scope) for power in self.powers_in(divisor))

    def quotient(self, node: Divide) -> Iterator[Condition]:
        t = node.denominator
        if not self.varies(t):
            yield from super().quotient(node)
        elif self.has_edge(t) and (found := self.square_over(node)):
            square, root = found
            yield self.side(node, t, closed=True)
            yield self.edge(node, _is_positive(t), _is_zero(root), Divide(square, t), _is_zero(t))
        else:
            yield from self.poles(node)

    def square_over(self, node: Divide) -> tuple[Expr, Expr] | None:
        """A square or a definite form that the quotient is a multiple of, and what vanishes with it.

        One that varies comes first, so the `a^2` of `a^2*x^2/t` is a factor like any other.
        """
        above = _factors(node.numerator)
        own = joined(above, self.scope)
        outer = (found for found in _squares_among(self.beside) if node not in walk(found[0]))
        squares = [*_squares_among(sorted(own, key=self.varies)), *outer, *self.forms(above)]
        return max(squares, key=lambda found: self.varies(found[0]), default=None)

    def forms(self, above: list[Expr]) -> Iterator[tuple[Expr, Expr]]:
        for place, (row, matrix) in enumerate(pairwise(above)):
            column = _factors(z := row.operand) if isinstance(row, Transpose) else None
            if column and above[place + 2 :][: len(column)] == column:
                shapes = [len(shape_of(each, self.scope)) for each in (z, matrix)]
                if shapes == [1, 2] and not self.varies(matrix) and is_definite(without_inverse(matrix), self.scope):
                    yield Multiply(Multiply(row, matrix), z), z

    def poles(self, node: Divide) -> Iterator[Condition]:
        """`x > 0` for `1/x^2`, and `c*x > 0` for `1/(c*x^3)`: a power is left out, or has the sign of its base."""
        powers, rest = self.powers_in(node.denominator), []
        for factor in _factors(node.denominator):
            if not isinstance(factor, Power) or factor not in powers:
                rest.append(factor)
            elif self.may_be_even(factor.exponent):
                yield self.side(factor, factor.base, even=True)
            else:
                rest.append(factor.base)
        sign = build.multiply(*rest) if powers else node.denominator
        if self.varies(sign):
            yield self.side(node, sign)
        elif not constant_of(sign):
            yield self.need(node, compare(sign, "!=", ZERO))

    # Edges

    def edge(self, subject: Expr, interior: Statement, edge: Statement, term: Expr, vanishing: Statement) -> Edge:
        ways = edge.parts if isinstance(edge, Connective) and edge.operator == "or" else (edge,)
        requirement = either(interior, *ways)
        return Edge("domain", subject, requirement, self.guards, interior=interior, term=term, vanishing=vanishing)

    def weights(self, node: Expr, argument: Expr) -> list[Expr]:
        """The factors whose vanishing gives this function a value at its edge: `t` in `t*log(s)` and `t*exp(u/t)`."""
        logarithm = isinstance(node, Call) and node.function == "log"
        if not self.beside or not self.varies(argument) or not (logarithm or self.divisor(argument)):
            return []
        if shape_of(argument, self.scope) or (isinstance(node, Power) and self.varies(node.exponent)):
            return []
        scalars = [factor for factor in self.beside if node not in walk(factor) and not shape_of(factor, self.scope)]
        own = entropy_weights(argument, scalars, self.scope) if logarithm else []
        weights = list(dict.fromkeys([*own, *filter(self.varies, scalars)]))
        return [weight for weight in weights if not self.is_declared_positive(weight)] or weights

    def is_declared_positive(self, factor: Expr) -> bool:
        name = factor.base if isinstance(factor, Subscript) else factor
        if not isinstance(name, Name) or name.text not in self.scope.declarations:
            return isinstance(name, Name) and name.text not in self.scope.indices  # A size.
        declared = self.scope.declarations[name.text]
        forms = (_is_positive(own := build.member(declared)), compare(ZERO, "<", own))
        return declared.bounds is not None and any(link in forms for link in build.links(declared.bounds))

    def divisor(self, argument: Expr, weight: Expr | None = None) -> Expr | None:
        """The `t` of `u/t - 1`, if it varies or is the weight, and can be 0 at an edge."""
        divisors = (each.denominator for each in quotients(argument))
        return next((t for t in divisors if (self.varies(t) or t == weight) and self.has_edge(t)), None)

    def weighted(self, node: Expr, argument: Expr, weights: list[Expr]) -> Iterator[Condition]:
        """`w*f(u/t)` is defined where `t > 0` and `f` is; and where `w = 0`, if it tends to 0 there."""
        t = self.divisor(argument, weights[0])
        u, inside = (cleared(argument, t), [_is_positive(t)]) if t else (argument, [])
        for part in filter(None, (u, t, node.exponent if isinstance(node, Power) else None)):
            yield from self.alone.conditions(part)
        yield from (self.side(each, t, closed=True) for each in quotients(argument) if each.denominator == t)
        weightless, term = either(*map(_is_zero, weights)), build.multiply(*weights, node)
        if t is None or (isinstance(node, Call) and node.function == "log"):
            if (constant_of(u) or 0) <= 0:
                yield self.need(node, _not_negative(u))
                inside.insert(0, _is_positive(u))
            yield self.edge(node, _both(*inside), weightless, term, weightless)
            return
        if isinstance(node, Call) and node.function == "exp":
            tends_to_zero: Statement = compare(u, "<=", ZERO)
        else:
            p = node.exponent if isinstance(node, Power) else Number(Fraction(1, 2))
            tends_to_zero = _power_tends_to_zero(u, p)
            if _is_negative_whole(p):
                inside.append(_is_positive(u))
                yield self.side(node, u, even=self.may_be_even(p), closed=True)
            elif not (isinstance(u, Call) and u.function == "abs" and (constant_of(p) or 0) > 0):
                inside += filter(None, [self.power(u, p)])
        yield self.edge(node, _both(*inside), _both(_is_zero(t), weightless, tends_to_zero), term, weightless)

    def soft_maximum(self, node: Expr, parts: SoftMaximum) -> Iterator[Condition]:
        """It is defined for `t >= 0`, on data with positive weights."""
        t, inner = parts.scale, self.alone
        for range_ in parts.ranges:
            inner = inner.under(range_)
        for part in (t, parts.limit):
            yield from self.alone.conditions(part)
        for weight in parts.weights:
            yield from inner.conditions(weight)
            yield inner.need(node, _is_positive(weight))
        yield replace(self.edge(node, _is_positive(t), _is_zero(t), node, _is_zero(t)), value=parts.limit)
        yield self.side(node, t, closed=True)

    def is_weight(self, t: Expr) -> bool:
        """Whether `t` has one factor that varies, and that multiplies this place."""
        varying = list(filter(self.varies, joined(_factors(t), self.scope)))
        return len(varying) == 1 and varying[0] in self.beside

    def scaled_determinant(self, node: Expr, matrix: Expr, t: Expr) -> Iterator[Condition]:
        """`t*logdet(M/t)` tends to 0 with `t`, and the closure of its domain has every semidefinite `M` there."""
        least = Call("lambda_min", (matrix,))
        for part in (t, least):
            yield from self.alone.conditions(part)
        fixed = (each for each in joined(_factors(t), self.scope) if not self.varies(each) and not constant_of(each))
        yield from (self.need(node, compare(factor, "!=", ZERO)) for factor in fixed)
        yield self.side(node, t, closed=True)
        yield self.need(node, compare(matrix, ">>", ZERO))
        inside = _both(_is_positive(t), _is_positive(least))
        yield self.edge(node, inside, _is_zero(t), build.multiply(t, node), _is_zero(t))


def _power_tends_to_zero(u: Expr, p: Expr) -> Statement:
    """Where `t*(u/t)^p` tends to 0 with `t`."""
    if (value := constant_of(p)) is None:
        return either(_is_zero(u), _both(compare(p, "<", ONE), _not_negative(u)))
    return _not_negative(u) if value < 1 else _is_zero(u)


def _is_negative_whole(exponent: Expr) -> bool:
    value = constant_of(exponent)
    return value is not None and value < 0 and value.denominator == 1


def _factors(expr: Expr) -> list[Expr]:
    """`-1`, `a`, `b` and `1/c` for `-a*b/c`."""
    match expr:
        case Negate(operand):
            return [Negate(ONE), *_factors(operand)]
        case Multiply(left, right):
            return [*_factors(left), *_factors(right)]
        case Divide(numerator, denominator):
            return [*_factors(numerator), Divide(ONE, denominator)]
    return [expr]


def _hiding_signs(needs: Iterable[Condition], product: Expr, times: int) -> Iterator[Condition]:
    """A divisor that a product has so many times is an even pole: `x` once in `(1/x)^2`, and twice in `1/x/x`."""
    needs = list(needs)
    sides = [need for need in needs if isinstance(need, Side) and _is_factor(need.subject, product)]
    counts = Counter(side.positive for side in sides)
    for need in needs:
        hidden = isinstance(need, Side) and need in sides and counts[need.positive] >= times
        yield replace(need, even=True) if isinstance(need, Side) and hidden else need


def _is_factor(part: Expr, whole: Expr) -> bool:
    match whole:
        case Negate(inner) | Divide(inner, _) if _is_factor(part, inner):
            return True
        case Multiply(left, right):
            return _is_factor(part, left) or _is_factor(part, right)
    return part == whole


def _squares_among(factors: Collection[Expr]) -> Iterator[tuple[Expr, Expr]]:
    """Each square among some factors, and what vanishes with it: `z` for `z^2` or `z*z`, and itself for `z'z`."""
    for factor, following in pairwise([*factors, None]):
        match factor:
            case Power(Norm(), Number(2)) | Fold("sum", Power(_, Number(2))):
                yield factor, factor
            case Power(root, Number(2)):
                yield factor, root
            case Fold("sum", Multiply(left, right)) | Multiply(Transpose(left), right) if left == right:
                yield factor, factor
            case Transpose(column) if column == following:
                yield Multiply(factor, column), Multiply(factor, column)
            case Expr() if factor == following:
                yield Multiply(factor, factor), factor
