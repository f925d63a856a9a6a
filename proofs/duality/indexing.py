"""Printing a term that has free indices: `2*x[k] - b[k]` as `2*x - b`, or entry by entry with `for k in 1..n`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from proofs.kernel import ZERO, Term
from proofs.language import build
from proofs.language.syntax import (
    Conditional,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Name,
    Node,
    Norm,
    Range,
    Relation,
    Subscript,
)
from proofs.language.trees import Family, free_names, fresh_index, substitute, walk
from proofs.meaning.lowering import Environment, Interval
from proofs.readback import read_tensor, read_term
from proofs.tactics.binders import total


@dataclass(frozen=True)
class Indexing:
    """Ranges with named indices, and perhaps one more axis along which a term is read as a vector."""

    environment: Environment
    ranges: tuple[Range, ...] = ()
    named: tuple[Interval, ...] = ()
    axis: Interval | None = None

    @property
    def intervals(self) -> tuple[Interval, ...]:
        return self.named if self.axis is None else (*self.named, self.axis)

    def naming(self, interval: Interval, preferred: str | None = None) -> Indexing:
        """With one more named index, and no axis."""
        index, low, high = interval
        ends, declared = (self.scalar(low), self.scalar(high)), self.environment.scope.declarations.values()
        usual = [each.index for declaration in declared for each in declaration.ranges if (each.low, each.high) == ends]
        range_ = Range(fresh_index(self.environment.values, [preferred] if preferred else [*usual, *"jk"]), *ends)
        return Indexing(self.environment.bind(range_, index), (*self.ranges, range_), (*self.named, interval))

    def along(self, axis: Interval) -> Indexing:
        return Indexing(self.environment, self.ranges, self.named, axis)

    def entrywise(self) -> Indexing:
        return self if self.axis is None else self.naming(self.axis)

    def fitting(self, *terms: Term) -> Indexing:
        """The indexing itself if each term reads well as a vector, and else the one that names every index."""
        if self.axis is None or all(is_plain(self.read(term)) for term in terms):
            return self
        return self.entrywise()

    def scalar(self, term: Term) -> Expr:
        return read_term(term, self.environment)

    def read(self, term: Term) -> Expr:
        return self.scalar(term) if self.axis is None else read_tensor(term, [self.axis], self.environment)

    def side(self, term: Term) -> Expr:
        """One side of a comparison, where a scalar stands for each entry."""
        return self.read(term) if self.axis and self.axis[0] in term.free else self.scalar(term)

    def constraint(self, terms: Sequence[Term], relation: Relation) -> Constraint:
        """The chain of the terms, with one relation between each two."""
        varying = [term for term in terms if self.axis and self.axis[0] in term.free]
        indexing = self.fitting(*varying)
        sides = [indexing.side(term) for term in terms]
        if indexing.axis and not varying:
            position = next((k for k, term in enumerate(terms) if term != ZERO), 0)
            sides[position] = indexing.read(terms[position])
        chain: list[Expr | Relation] = [part for side in sides for part in (relation, side)]
        return Constraint(build.compare(*chain[1:]), indexing.ranges)

    def squared(self, expr: Expr) -> Expr:
        return build.power(expr if self.axis is None else Norm(expr), 2)

    def weighted_total(self, weight: Expr, varies: bool, body: Expr) -> Expr:
        """The sum of `weight*body` over the ranges, with a weight that does not vary in front."""
        if varies:
            return build.total(build.scale(weight, body), self.ranges)
        return build.scale(weight, build.total(body, self.ranges))

    def varies(self, term: Term) -> bool:
        return any(index in term.free for index, _, _ in self.intervals)

    def total(self, term: Term) -> Term:
        return total(self.intervals, term)


def is_plain(node: Node) -> bool:
    """Whether it has neither `if` nor a vector that is listed by its entries."""
    return not any(isinstance(n, Conditional) or (isinstance(n, Fold) and n.operator == "vector") for n in walk(node))


def for_members(values: Mapping[Declaration, Expr]) -> dict[str, Expr | Family]:
    """The substitution of a tree for the general member of each declared name."""
    return {each.name: Family(tuple(axis.index for axis in each.ranges), value) for each, value in values.items()}


def is_member(node: Node, declaration: Declaration) -> bool:
    """Whether it is `x[i+1]` for a family `x`, or `x` itself for any other name."""
    return (node.base if isinstance(node, Subscript) and declaration.ranges else node) == Name(declaration.name)


def solved_member(declaration: Declaration, equation: Constraint) -> Expr | None:
    """`b[i]` for the family `x[i]` and `b[k] = x[k] for k in 1..n`, if the equation covers the whole family."""
    if equation.comparison.relations != ("=",) or len(equation.ranges) != len(declaration.ranges):
        return None
    renaming = {own.index: Name(other.index) for own, other in zip(equation.ranges, declaration.ranges, strict=True)}
    ends = [(substitute(each.low, renaming), substitute(each.high, renaming)) for each in equation.ranges]
    sides = [substitute(side, renaming) for side in equation.comparison.operands]
    if ends != [(each.low, each.high) for each in declaration.ranges] or build.member(declaration) not in sides:
        return None
    return next((side for side in sides if declaration.name not in free_names(side)), None)
