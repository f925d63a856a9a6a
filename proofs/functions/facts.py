"""What the engine needs to know of a function, written from its record as formulas of the kernel.

The symbols are the record's names. `c` is a bound, `(a, b)` a second point, and `t` a share of the way to it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from proofs.functions.record import Function, expression, statement
from proofs.kernel import (
    ONE,
    Formula,
    Symbol,
    Term,
    Value,
    all_of,
    family,
    forall,
    fresh,
    ge,
    gt,
    implies,
    instantiate,
    le,
    substitute,
    symbol,
    within,
)
from proofs.language import build
from proofs.language.syntax import Declaration, Expr, Name, Problem, Range, Setting, Statement
from proofs.language.trees import free_names
from proofs.meaning.lowering import Environment, for_all, lower, lower_statement, symbol_of

Fact = Literal["fenchel_young", "least", "equality_if", "equality_only_if", "convex", "monotone", "monotone_in_v"]
MONOTONE: tuple[Fact, Fact] = ("monotone", "monotone_in_v")

SIZE, WEIGHT, BOUND, SHARE = symbol("n", "size"), symbol("w"), symbol("c"), symbol("t")


@dataclass(frozen=True)
class Goal:
    """For all values of the variables, the premise implies the claim."""

    variables: tuple[Symbol, ...]
    premise: Formula
    claim: Formula


@dataclass(frozen=True)
class Facts:
    function: Function
    positive: bool = False
    """The weight is known to be positive, which spares the proofs for a weight of 0."""

    def symbol(self, name: str) -> Symbol:
        return symbol_of(self._declaration(name))

    def _declaration(self, name: str) -> Declaration:
        if name in ("Q", "P") and self.function.sizes:
            return Declaration(name, shape=(Name(self.function.second[-1:] or "n"),) * 2, matrix="symmetric")
        if name not in ("u", "s", "a"):
            return Declaration(name, shape=tuple(map(Name, self.function.second)) if name in ("v", "r", "b") else ())
        symmetric = self.function.matrix == "symmetric"
        return Declaration(name, shape=tuple(map(Name, self.function.sizes)), matrix="symmetric" if symmetric else None)

    @cached_property
    def _environment(self) -> Environment:
        names = (*"srw", *self.function.constants)
        setting = Setting(("m", "n"), tuple(map(self._declaration, names)))
        return Environment.of(Problem(setting, tuple(map(self._declaration, "uv")), "minimize", build.ZERO))

    def term(self, text: str | Expr) -> Term:
        return lower(expression(text), self._environment)

    def formula(self, texts: Iterable[str | Statement]) -> Formula:
        """Some of the record's statements. One that speaks of entry `k` does so for each."""
        each = [Range("k", build.ONE, Name("n"))]
        trees = (build.forall(each if "k" in free_names(tree) else [], tree) for tree in map(statement, texts))
        return all_of(*(lower_statement(tree, self._environment) for tree in trees))

    def _one_for_each_argument(self, names: str) -> list[Symbol]:
        return [self.symbol(name) for name in names[: len(self.function.monotonicity)]]

    @property
    def arguments(self) -> list[Symbol]:
        return self._one_for_each_argument("uv")

    @property
    def slopes(self) -> list[Symbol]:
        return self._one_for_each_argument("sr")

    @property
    def others(self) -> list[Symbol]:
        """A second value for each argument."""
        return self._one_for_each_argument("ab")

    @property
    def constants(self) -> list[Symbol]:
        """The size and the parameters, of which every theorem speaks first."""
        sizes = (symbol(size, "size") for size in dict.fromkeys(self.function.sizes + self.function.second))
        return [*sizes, *map(self.symbol, self.function.constants)]

    @cached_property
    def parameter(self) -> Formula:
        return self.formula(self.function.parameter)

    @cached_property
    def domain(self) -> Formula:
        return self.formula(self.function.domain)

    @cached_property
    def convex(self) -> Term:
        """The function, or its negative if it is concave."""
        return self.function.sign * self.term(self.function.value)

    @cached_property
    def gain(self) -> Term:
        """What the conjugate is the supremum of."""
        return self.term(self.function.pairing) - WEIGHT() * self.convex - self.term(self.function.companion)

    @cached_property
    def conjugate(self) -> Term:
        return self.term(self.function.conjugate.value if self.function.conjugate else "0")

    @cached_property
    def finite(self) -> Formula:
        """Where the conjugate is finite."""
        known = self.function.conjugate
        return self.formula((*known.constraints, *known.implied) if known else ())

    @cached_property
    def subgradient(self) -> Formula:
        return self.formula(case_text(*case) for case in self.function.cases)

    @property
    def premise(self) -> Formula:
        return all_of(self.parameter, (gt if self.positive else ge)(WEIGHT()))

    def goal(self, fact: Fact) -> Goal:
        if fact == "convex":
            return self._below_chords()
        if fact in MONOTONE:
            return self._monotone(MONOTONE.index(fact))
        weighted = (*self.constants, WEIGHT, *self.slopes)
        if fact == "least":
            bounded = forall(self.arguments, implies(self.domain, le(self.gain, BOUND())))
            claim = all_of(self.finite, le(self.conjugate, BOUND()))
            return Goal((*weighted, BOUND), all_of(self.premise, bounded), claim)
        equality = all_of(self.finite, ge(self.gain, self.conjugate))
        known, claim = {
            "fenchel_young": (self.finite, le(self.gain, self.conjugate)),
            "equality_if": (self.subgradient, equality),
            "equality_only_if": (equality, self.subgradient),
        }[fact]
        return Goal((*weighted, *self.arguments), all_of(self.premise, self.domain, known), claim)

    def _below_chords(self) -> Goal:
        """Between two points of the domain, the function is defined and lies below its chord."""
        t, end = SHARE(), dict(zip(self.arguments, self.others, strict=True))
        between = {first: _between(first, second, t) for first, second in end.items()}
        chord = (1 - t) * self.convex + t * substitute(self.convex, end)
        return Goal(
            (*self.constants, *self.arguments, *self.others, SHARE),
            all_of(self.parameter, within(t, 0, 1), self.domain, instantiate(self.domain, end)),
            all_of(instantiate(self.domain, between), le(substitute(self.convex, between), chord)),
        )

    def _monotone(self, position: int) -> Goal:
        """If the argument bounds its other value from the side on which the function is worse, that is no worse."""
        bound, other = self.arguments[position], self.others[position]
        entries = [(fresh("k"), ONE, SIZE())] * other.arity
        at = [index() for index, _, _ in entries]
        order = [ge(self.function.direction(position) * (bound(*at) - other(*at)))]
        order += [ge(other(*at))] if self.function.monotonicity[position] == "with magnitude" else []
        return Goal(
            (*self.constants, *self.arguments, other),
            all_of(self.parameter, self.domain, *(for_all(entries, each) for each in order)),
            all_of(instantiate(self.domain, {bound: other}), le(substitute(self.convex, {bound: other}), self.convex)),
        )


facts_of = cache(Facts)


def case_text(condition: str, consequence: str | Statement) -> str | Statement:
    return f"({condition}) implies ({consequence})" if condition else consequence


def _between(first: Symbol, second: Symbol, t: Term) -> Value:
    indices = [fresh("k") for _ in range(first.arity)]
    at = [index() for index in indices]
    entry = (1 - t) * first(*at) + t * second(*at)
    return family(indices, entry) if indices else entry
