"""A record's texts, with particular trees in the place of its names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from proofs.duality.functions.places import Place
from proofs.duality.functions.record import ARGUMENTS, expression, statement
from proofs.language import build
from proofs.language.build import ONE, ZERO
from proofs.language.syntax import (
    Add,
    Call,
    Divide,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Power,
    Quantified,
    Range,
    Statement,
    Subscript,
)
from proofs.language.trees import all_names, free_names, fresh_index, map_children, substitute

N = TypeVar("N", bound=Node)


@dataclass(frozen=True)
class Arguments:
    """Trees for `u` and `v`, for `p`, and for other names of a record.

    With `ranges`, a tree for a vector is its entry at that index. Otherwise it is the vector.
    """

    trees: tuple[Expr, ...]
    ranges: tuple[Range, ...] = ()
    parameter: Expr | None = None
    others: Mapping[str, Expr] = field(default_factory=dict)

    @property
    def named(self) -> dict[str, Expr]:
        return {**dict(zip(ARGUMENTS, self.trees, strict=False)), "p": self.parameter or ONE, **self.others}


def fill(text: str, arguments: Arguments, place: Place) -> Statement:
    """One of a record's statements. If it speaks of entry `k`, then it does so for each."""
    return _filled(statement(text), arguments, place)


def fill_expression(text: str, arguments: Arguments, place: Place) -> Expr:
    return _filled(expression(text), arguments, place)


def axis_of(arguments: Arguments, place: Place) -> Range:
    """The range of the entries of a vector argument."""
    if arguments.ranges:
        return arguments.ranges[0]
    taken = place.environment.scope.names | all_names(*arguments.named.values())
    return Range(fresh_index(taken, "kj"), ONE, place.shape(arguments.trees[0])[0])


def _filled(template: N, arguments: Arguments, place: Place) -> N:
    named = arguments.named
    taken = place.environment.scope.names | all_names(*named.values(), *arguments.ranges)

    def range_for(index: str) -> Range:
        axis = axis_of(arguments, place)
        return axis if index == "k" else Range(fresh_index({*taken, axis.index}), axis.low, axis.high)

    def entry(vector: str, index: str) -> Expr:
        at = Name(range_for(index).index)
        if arguments.ranges:
            return substitute(named[vector], {arguments.ranges[0].index: at})
        return entry_of(named[vector], at)

    def visit(node: Node) -> Node:
        match node:
            case Name(name):
                return named[name]
            case Subscript(Name(vector), (Name(index),)):
                return entry(vector, index)
            case Power(Norm(Name(vector), "2"), exponent) if arguments.ranges:
                return build.total(Power(entry(vector, "k"), exponent), arguments.ranges)
            case Norm(Name(vector), order) if arguments.ranges:
                return _norm_of_entries(entry(vector, "k"), order, arguments.ranges)
            case Fold(operator, body, (Range(index),)):
                return Fold(operator, _visited(body), (range_for(index),))
            case Quantified(quantifier, (Range(index),), body):
                return Quantified(quantifier, (range_for(index),), _visited(body))
        return tidy(map_children(node, visit))

    def _visited(node: N) -> N:
        result: N = visit(node)  # type: ignore[assignment]
        return result

    if isinstance(template, Statement) and "k" in free_names(template):
        return build.forall([range_for("k")], _visited(template))  # type: ignore[return-value]
    return _visited(template)


def entry_of(vector: Expr, at: Expr) -> Expr:
    return build.negate(entry_of(vector.operand, at)) if isinstance(vector, Negate) else Subscript(vector, (at,))


def _unsigned(expr: Expr) -> Expr:
    return expr.operand if isinstance(expr, Negate) else expr


def _norm_of_entries(entry: Expr, order: str, ranges: tuple[Range, ...]) -> Expr:
    if order == "2":
        return Call("sqrt", (build.total(build.power(_unsigned(entry), 2), ranges),))
    return Fold("sum" if order == "1" else "max", Call("abs", (_unsigned(entry),)), ranges)


def opposite(expr: Expr) -> Expr:
    """The negative, with a sum's signs changed one by one and a term with no sign first."""
    terms = [build.negate(term) for term in build.terms_of(expr)]
    lead = next((k for k, term in enumerate(terms) if not isinstance(term, Negate)), None)
    return build.negate(expr) if lead is None else build.add(terms[lead], *terms[:lead], *terms[lead + 1 :])


def tidy(node: Node) -> Node:
    """One node without the factors 1, the double signs and the sums of numbers that filling in leaves."""
    if isinstance(node, Expr) and (value := build.constant_of(node)) is not None:
        return build.number(value)
    match node:
        case Add(terms):
            return build.add(*terms)
        case Negate(operand):
            return opposite(operand)
        case Multiply(left, right):
            return ZERO if ZERO in (left, right) else _product(left, right)
        case Divide(left, right):
            return build.divide(left, right)
        case Power(base, exponent):
            return build.power(_unsigned(base) if build.constant_of(exponent) == 2 else base, exponent)
        case Norm(operand, order):
            return Norm(_unsigned(operand), order)
        case Call("abs", (operand,)):
            return Call("abs", (_unsigned(operand),))
        case Call("sqrt", (operand,)) if operand == ONE:
            return ONE
    return node


def _product(left: Expr, right: Expr) -> Expr:
    """`4*(c/2)` as `2*c`."""
    match build.constant_of(left), right:
        case a, Divide(above, below) if a and (b := build.constant_of(below)):
            return build.multiply(build.number(a / b), above)
        case a, Multiply(first, second) if a and (b := build.constant_of(first)):
            return build.multiply(build.number(a * b), second)
    return build.multiply(left, right)
