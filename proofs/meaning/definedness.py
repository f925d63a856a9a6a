"""The conditions under which an expression or a statement has a value. Trusted, as `lowering` is.

A connective is read from left to right, so `x != 0 and 1/x > 1` is defined everywhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from proofs import kernel
from proofs.kernel import Formula, all_of
from proofs.language.build import ONE, ZERO, compare, constant_of, forall, member, statement_of
from proofs.language.dimensions import entry_sizes, with_inner_products
from proofs.language.scope import Scope
from proofs.language.sets import distribution_of
from proofs.language.shapes import is_whole, shape_of
from proofs.language.syntax import (
    OF_SYMMETRIC,
    Abstract,
    Add,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Divide,
    Expectation,
    Expr,
    Fold,
    Listed,
    Multiply,
    Name,
    Negate,
    Node,
    Number,
    Power,
    Predicate,
    Quantified,
    Range,
    Restricted,
    Setting,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import (
    Binder,
    all_names,
    bound_name,
    called,
    children,
    free_names,
    fresh_name,
    governed,
    opened,
    substitute,
    walk,
)
from proofs.meaning.lowering import Environment, inverse_facts, lower_statement, symbol_of
from proofs.meaning.notation import abbreviated

Kind = Literal["index", "symmetry", "domain", "given"]
"""`index` keeps a subscript in its range. `domain` restricts a problem's variables. `given` is any other condition."""


@dataclass(frozen=True)
class Condition:
    """`statement` must hold, wherever the `guards` around `subject` lead, for `subject` to have a value."""

    kind: Kind
    subject: Expr
    requirement: Statement
    guards: tuple[Binder | Statement, ...] = ()

    @property
    def statement(self) -> Statement:
        statement = self.requirement
        for guard in reversed(self.guards):
            if isinstance(guard, Statement):
                statement = Connective("implies", (guard, statement))
            elif isinstance(statement, Quantified) and statement.quantifier == "forall":
                statement = forall((guard, *statement.binders), statement.body)
            else:
                statement = forall((guard,), statement)
        return statement


def conditions(node: Node, scope: Scope) -> list[Condition]:
    """What a node of a claim needs in order to be defined, inner parts first."""
    return list(dict.fromkeys(Place(scope).conditions(node)))


def defined(node: Node, environment: Environment) -> Formula:
    """That every expression in a claim has a value."""
    return all_of(*(lower_statement(each.statement, environment) for each in conditions(node, environment.scope)))


def meaning_of_inverses(node: Node, environment: Environment) -> list[Formula]:
    """For each `inv(M)` in a node, where `M` is not declared definite: if `M` is invertible, that is its inverse."""
    scope, facts = environment.scope, []
    for need in conditions(node, scope) if "inv" in called(node) else ():
        if isinstance(need.subject, Call) and need.subject.function == "inv":
            matrix, binders = need.subject.arguments[0], [each for each in need.guards if isinstance(each, Binder)]
            base = matrix.base if isinstance(matrix, Subscript) else None
            if isinstance(base, Name) and base.text not in map(bound_name, binders):
                matrix, binders = member(scope.declaration(base)), list(scope.declaration(base).ranges)
            inner = scope.declare(*binders)
            for fact in inverse_facts(matrix, shape_of(matrix, inner)[0]):
                facts.append(forall(binders, Connective("implies", (_invertible(matrix, inner), fact))))
    return [lower_statement(fact, environment) for fact in dict.fromkeys(facts)]


@cache
def meaning_of_inv() -> Formula:
    """For each order and each invertible matrix, `inv` gives the inverse. A theorem about a problem may assume this."""
    matrix = Declaration("M", shape=(Name("n"), Name("n")))
    environment = Environment.of(Setting(("n",), (matrix,)))
    facts = meaning_of_inverses(Call("inv", (Multiply(ONE, Name("M")),)), environment)
    return kernel.forall([kernel.symbol("n", "size"), symbol_of(matrix)], all_of(*facts))


def factors(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors above and below the line."""
    match expr:
        case Multiply(left, right) | Divide(left, right):
            (above, below), (more_above, more_below) = factors(left), factors(right)
            if isinstance(expr, Divide):
                more_above, more_below = more_below, more_above
            return above + more_above, below + more_below
    return [expr], []


def multipliers(expr: Expr) -> list[Expr]:
    """The factors that make a product 0 when they are 0, with `z'z` and `z'Q*z` kept together."""
    match expr:
        case Negate(operand) | Divide(operand, _):
            return multipliers(operand)
        case Multiply(left, right):
            earlier = multipliers(left)
            square = [Multiply(Transpose(right), right)] if Transpose(right) in earlier else []
            return [*earlier, *multipliers(right), *square]
    return [expr]


def joined(parts: Iterable[Expr], scope: Scope) -> tuple[Expr, ...]:
    return with_inner_products(parts, lambda part: shape_of(part, scope))


def side_by_side(product: Multiply, scope: Scope) -> list[Expr]:
    """Its multipliers, and each inner product that they make."""
    own = multipliers(product)
    whole = joined((each for each in own if not isinstance(each, Multiply)), scope)
    return [*own, *(each for each in whole if each not in own)]


def scalar_factors(expr: Expr, scope: Scope) -> list[Expr]:
    """Those above the line and then those below, with an inner product as one."""
    return [factor for side in factors(expr) for factor in joined(side, scope)]


def unsigned_factors(expr: Expr, scope: Scope) -> list[Expr]:
    """The same, through minus signs: `x` and `c` for `-x/c`."""
    signed = scalar_factors(expr, scope)
    return [t for f in signed for t in (unsigned_factors(f.operand, scope) if isinstance(f, Negate) else [f])]


def operands(expr: Expr) -> list[Expr]:
    """A product without its divisors, and then each of those. A divisor may be 0, but has to have a value."""
    match expr:
        case Negate(operand):
            return operands(operand)
        case Multiply(left, right):
            (first, *below), (second, *more_below) = operands(left), operands(right)
            return [Multiply(first, second), *below, *more_below]
        case Divide(numerator, denominator):
            return [*operands(numerator), denominator]
    return [expr]


def entropy_weights(argument: Expr, beside: Sequence[Expr], scope: Scope) -> list[Expr]:
    """The factors of a logarithm's argument that also stand beside it: `t` in `t*log(s/t)`, and in `t*log(-2*t)`."""
    candidates = (argument, *unsigned_factors(argument, scope)) if beside else ()
    return list(dict.fromkeys(t for t in candidates if t in beside and not isinstance(t, Number)))


def is_definite(matrix: Expr, scope: Scope) -> bool:
    name = matrix.base if isinstance(matrix, Subscript) else matrix
    return isinstance(name, Name) and scope.declaration(name).matrix == "positive definite"


def _invertible(matrix: Expr, scope: Scope) -> Statement:
    v = Name(fresh_name("v", scope.names | all_names(matrix)))
    only_zero = Connective("implies", (compare(Multiply(matrix, v), "=", ZERO), compare(v, "=", ZERO)))
    return forall([Declaration(v.text, shape=shape_of(matrix, scope)[:1])], only_zero)


def finite(conjugate: Conjugate | Abstract) -> Statement:
    return Predicate("finite", (conjugate,))


def _under_parameter(conjugate: Conjugate) -> Statement:
    """A statement that holds the function's body, at every value of its first parameter."""
    t = Name(fresh_name("t", all_names(conjugate)))
    body, domain = opened(replace(conjugate, arguments=(t, *conjugate.arguments[1:])))
    return forall([Declaration(t.text)], Connective("and", (*domain, compare(body, "=", body))))


def either(*parts: Statement) -> Statement:
    return parts[0] if len(parts) == 1 else Connective("or", parts)


@dataclass(frozen=True)
class Place:
    """A place in a tree: the names, the guards that lead there, and the factors that multiply it."""

    scope: Scope
    variables: frozenset[str] = frozenset()
    guards: tuple[Binder | Statement, ...] = ()
    beside: tuple[Expr, ...] = ()

    @property
    def alone(self) -> Place:
        """The same place, where no factor multiplies what follows."""
        return replace(self, beside=()) if self.beside else self

    def under(self, guard: Binder | Statement) -> Place:
        if isinstance(guard, Statement):
            return replace(self, guards=(*self.guards, guard))
        name = bound_name(guard)
        beside = tuple(factor for factor in self.beside if name not in free_names(factor))
        return type(self)(self.scope.declare(guard), self.variables - {name}, (*self.guards, guard), beside)

    def varies(self, node: Node) -> bool:
        return not self.variables.isdisjoint(free_names(node))

    def need(self, subject: Expr, requirement: Statement) -> Condition:
        return Condition("domain" if self.varies(requirement) else "given", subject, requirement, self.guards)

    def conditions(self, node: Node) -> Iterator[Condition]:
        plain = self.alone
        match node:
            case Name() | Number():
                return
            case Expr() if simpler := abbreviated(node, self.scope):
                # Written out, it could no longer be told from a factor beside it.
                beside = tuple(factor for factor in self.beside if node not in walk(factor))
                yield from replace(self, beside=beside).conditions(simpler)
            case Constraint():
                yield from self.conditions(statement_of(node))
            case Connective("and" | "or" | "implies" as word, parts):
                place = self
                for part in parts:
                    yield from place.conditions(part)
                    place = place.under(Connective("not", (part,)) if word == "or" else part)
            case Conditional(condition, then, otherwise):
                yield from plain.conditions(condition)
                yield from self.under(condition).conditions(then)
                yield from self.under(Connective("not", (condition,))).conditions(otherwise)
            case Fold() | Quantified() | Declaration():
                yield from self.bound(node)
            case Expectation():
                yield from plain.expectation(node)
            case Restricted(_, arguments):
                body, domain = opened(node)
                for child in (*arguments, *domain):
                    yield from plain.conditions(child)
                yield from (self.need(node, bounds) for bounds in domain)
                yield from plain.under(Connective("and", domain)).conditions(body)
            case Conjugate(_, arguments):
                for argument in arguments:
                    yield from plain.conditions(argument)
                yield from (need for need in plain.conditions(_under_parameter(node)) if need.kind == "index")
                yield self.need(node, finite(node))
            case Abstract(_, arguments):
                for argument in arguments:
                    yield from plain.conditions(argument)
                yield from [self.need(node, finite(node))] if node.conjugate else []
            case Add() | Negate():
                for term in children(node):
                    yield from self.conditions(term)
            case Multiply(left, right):
                place = replace(self, beside=(*self.beside, *side_by_side(node, self.scope)))
                yield from place.conditions(left)
                yield from place.conditions(right)
            case Divide(numerator, denominator):
                yield from self.conditions(numerator)
                yield from plain.conditions(denominator)
                yield from self.quotient(node)
            case Call("log", [argument]) if weights := entropy_weights(argument, self.beside, self.scope):
                yield from plain.entropy(node, weights)
            case _:
                for child in children(node):
                    yield from plain.conditions(child)
                yield from self.own(node)

    def bound(self, node: Fold | Quantified | Declaration) -> Iterator[Condition]:
        place = self if isinstance(node, Fold) and node.operator == "sum" else self.alone
        if isinstance(node, Declaration) and self.scope.declarations.get(node.name) is not node:
            place = place.under(replace(node, values=(), bounds=None))
        for binder in node.binders if isinstance(node, Quantified) else node.ranges:
            yield from place.alone.conditions(binder)
            if isinstance(node, Fold) and isinstance(binder, Range) and node.operator in ("max", "min"):
                yield from place.not_empty(node, binder.low, binder.high)
            place = place.under(binder)
        for child in governed(node):
            yield from place.conditions(child)

    def expectation(self, node: Expectation) -> Iterator[Condition]:
        """Each draw is from a distribution, and the body has a value at each outcome, however unlikely."""
        place = self
        for draw in node.draws:
            p, counts = distribution_of(draw), draw.shape if isinstance(draw, Declaration) else ()
            for part in (p, *counts):
                yield from place.conditions(part)
            yield place.need(node, compare(p, ">=", ZERO))
            yield place.need(node, compare(Call("sum", (p,)), "=", ONE))
            yield from (place.need(node, compare(count, ">=", ZERO)) for count in counts)
            place = place.under(draw)
        yield from place.conditions(node.body)

    def not_empty(self, subject: Expr, low: Expr, high: Expr) -> Iterator[Condition]:
        sizes = set(self.scope.sizes).difference(self.scope.indices, self.scope.declarations)
        if not (low == ONE and isinstance(high, Name) and high.text in sizes):
            yield self.need(subject, compare(low, "<=", high))

    def quotient(self, node: Divide) -> Iterator[Condition]:
        if not constant_of(node.denominator):
            yield self.need(node, compare(node.denominator, "!=", ZERO))

    def entropy(self, node: Call, weights: list[Expr]) -> Iterator[Condition]:
        """Each factor of the argument is positive, unless a weight is 0."""
        (argument,) = node.arguments
        for part in operands(argument):
            yield from self.conditions(part)
        for factor in dict.fromkeys([argument] if argument in weights else scalar_factors(argument, self.scope)):
            own = [factor, *([factor.operand] if isinstance(factor, Negate) else [])]
            others = [compare(t, "=", ZERO) for t in weights if t not in own]
            if (constant_of(factor) or 0) <= 0:
                sign = compare(factor, ">=" if len(others) < len(weights) else ">", ZERO)
                yield self.need(node, either(sign, *others))

    def own(self, node: Node) -> Iterator[Condition]:
        match node:
            case Subscript():
                yield from self.indices(node)
            case Listed(members, length):
                yield from (Condition("index", node, compare(ONE, "<=", i, "<=", length), self.guards) for i in members)
            case Call("digit", [_, base, _]):
                yield self.need(node, compare(base, ">=", ONE))
            case Call("log", [argument]):
                yield self.need(node, compare(argument, ">", ZERO))
            case Comparison(operands) if node.is_semidefinite:
                yield from (self.symmetry(side) for side in operands if side != ZERO)
            case Call(function, [matrix]) if function in OF_SYMMETRIC:
                yield self.symmetry(matrix)
                if function in ("lambda_max", "lambda_min"):
                    yield from self.not_empty(node, ONE, shape_of(matrix, self.scope)[0])
                if function == "logdet":
                    yield self.need(node, compare(Call("lambda_min", (matrix,)), ">", ZERO))
            case Call("norm", [_, order]) if constant_of(order) is None:
                yield self.need(node, compare(order, ">=", ONE))
            case Call("sqrt", [argument]):
                yield self.need(node, compare(argument, ">=", ZERO))
            case Call("inv", [matrix]) if not is_definite(matrix, self.scope):
                yield self.need(node, _invertible(matrix, self.scope))
            case Power(base, exponent) if (requirement := self.power(base, exponent)) is not None:
                yield self.need(node, requirement)

    def symmetry(self, matrix: Expr) -> Condition:
        return Condition("symmetry", matrix, compare(matrix, "=", Transpose(matrix)), self.guards)

    def power(self, base: Expr, exponent: Expr) -> Statement | None:
        value = constant_of(exponent)
        if value is None:
            natural = compare(exponent, ">=", ZERO)
            if is_whole(exponent, self.scope):
                return either(natural, compare(base, "!=", ZERO))
            return either(compare(base, ">", ZERO), Connective("and", (compare(base, ">=", ZERO), natural)))
        if value.denominator != 1:
            return compare(base, ">=" if value > 0 else ">", ZERO)
        return None if value >= 0 else compare(base, "!=", ZERO)

    def indices(self, node: Subscript) -> Iterator[Condition]:
        ranges = self.scope.declaration(node.base).ranges if isinstance(node.base, Name) else ()
        ends: list[tuple[Expr, Expr]] = (
            [(ONE, size) for size in entry_sizes(shape_of(node.base, self.scope))] if not ranges else []
        )
        for count, range_ in enumerate(ranges):
            earlier = {each.index: index for each, index in zip(ranges[:count], node.indices, strict=False)}
            ends.append((substitute(range_.low, earlier), substitute(range_.high, earlier)))
        for index, (low, high) in zip(node.indices, ends, strict=True):
            if not self.runs_over(index, low, high):
                yield Condition("index", node, compare(low, "<=", index, "<=", high), self.guards)

    def runs_over(self, index: Expr, low: Expr, high: Expr) -> bool:
        """Whether the index was bound with these very ends, and no name in them has been bound again since."""
        own = self.scope.indices.get(index.text) if isinstance(index, Name) else None
        if own is None or (own.low, own.high) != (low, high):
            return False
        since = self.scope.history[self.scope.history.index(own) :]
        return {bound_name(step) for step in since if isinstance(step, Binder)}.isdisjoint(free_names(own))
