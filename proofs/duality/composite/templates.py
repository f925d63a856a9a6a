"""A record's texts, with particular trees in the place of its names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from proofs.duality.composite.places import Place
from proofs.duality.composite.tidying import entry_of, tidy, unsigned
from proofs.functions.record import ARGUMENTS, expression, statement
from proofs.language import build
from proofs.language.build import ONE
from proofs.language.syntax import (
    SPECTRAL_NORM,
    Call,
    Conjugate,
    Expr,
    Fold,
    Name,
    Node,
    Norm,
    Power,
    Quantified,
    Range,
    Statement,
    Subscript,
)
from proofs.language.trees import N, all_names, free_names, fresh_index, map_children, substitute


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


def fill(text: str | Statement, arguments: Arguments, place: Place) -> Statement:
    """One of a record's statements. If it speaks of entry `k`, then it does so for each."""
    template = statement(text)
    each = [Range("k", ONE, Name("n"))] if "k" in free_names(template) else []
    return _filled(build.forall(each, template), arguments, place)


def fill_expression(text: str | Expr, arguments: Arguments, place: Place, plain: bool = False) -> Expr:
    """One of a record's expressions; tidied, unless it is wanted `plain`."""
    return _filled(expression(text), arguments, place, plain)


def axis_of(arguments: Arguments, place: Place) -> Range:
    """The range of the entries of a vector argument."""
    if arguments.ranges:
        return arguments.ranges[0]
    taken = place.environment.scope.names | all_names(*arguments.named.values())
    return Range(fresh_index(taken, "kj"), ONE, place.shape(arguments.trees[0])[0])


def _filled(template: N, arguments: Arguments, place: Place, plain: bool = False) -> N:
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
            case Name("n") if "n" not in named:
                return place.shape(arguments.trees[0])[-1]
            case Name(name):
                return named[name]
            case Conjugate(function, values):
                return Conjugate(substitute(function, named), tuple(cast(Expr, visit(each)) for each in values))
            case Norm(operand, explicit=True):
                return Call(SPECTRAL_NORM, (unsigned(cast(Expr, visit(operand))),))
            case Subscript(Name(vector), (Name(index),)):
                return entry(vector, index)
            case Power(Norm(Name(vector), "2"), exponent) if arguments.ranges:
                return build.total(Power(entry(vector, "k"), exponent), arguments.ranges)
            case Norm(Name(vector), order) if arguments.ranges:
                return _norm_of_entries(entry(vector, "k"), order, arguments.ranges)
            case Fold(operator, body, (Range(index),)):
                return Fold(operator, cast(Expr, visit(body)), (range_for(index),))
            case Quantified(quantifier, (Range(index),), body):
                return Quantified(quantifier, (range_for(index),), cast(Statement, visit(body)))
        return map_children(node, visit) if plain else tidy(map_children(node, visit))

    return cast(N, visit(template))


def _norm_of_entries(entry: Expr, order: str, ranges: tuple[Range, ...]) -> Expr:
    if order == "2":
        return Call("sqrt", (build.total(build.power(unsigned(entry), 2), ranges),))
    return Fold("sum" if order == "1" else "max", Call("abs", (unsigned(entry),)), ranges)
