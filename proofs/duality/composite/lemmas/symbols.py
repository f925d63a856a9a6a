"""A record's texts in the kernel's terms, over symbols that no problem uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from proofs.duality.composite.lemmas.board import Board
from proofs.functions.record import Function, expression, statement
from proofs.kernel import (
    Formula,
    Quantifier,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    as_term,
    disjuncts,
    forall,
    fresh,
    ge,
    implies,
    le,
    specialise,
    summation,
)
from proofs.language.build import ONE
from proofs.language.build import forall as for_each
from proofs.language.scope import Scope
from proofs.language.syntax import Declaration, Name, Range
from proofs.language.trees import free_names
from proofs.meaning.lowering import Environment, for_all, lower, lower_statement
from proofs.tactics import Context, prove
from proofs.tactics.logic import apply

N, K = fresh("n", "size"), fresh("k")
U, V, S, R, W, P, C, A = (fresh(name, "real") for name in "uvsrwpca")
US, SS, AS = (fresh(name, "real", 1) for name in "usa")
"""The argument, the slope and another argument, where they are vectors."""

n, k, u, v, s, r, w, p, c = (name() for name in (N, K, U, V, S, R, W, P, C))
ENTRIES = [(K, as_term(1), n)]


def total(entry: Term) -> Term:
    return summation(K, 1, n, entry)


@cache
def _environment(vector: bool) -> Environment:
    declarations = [Declaration(name, shape=(Name("n"),) if vector and name in "us" else ()) for name in "uvsrwp"]
    values = {"n": N, "u": US if vector else U, "v": V, "s": SS if vector else S, "r": R, "w": W, "p": P}
    return Environment(Scope(("n",)).declare(*declarations), values)


@dataclass(frozen=True)
class Lowered:
    function: Function

    def term(self, text: str) -> Term:
        return lower(expression(text), _environment(self.function.vector))

    def formula(self, texts: Iterable[str]) -> Formula:
        trees = [statement(text) for text in texts]
        closed = [for_each([Range("k", ONE, Name("n"))] if "k" in free_names(tree) else [], tree) for tree in trees]
        return all_of(*(lower_statement(tree, _environment(self.function.vector)) for tree in closed))

    @property
    def arguments(self) -> list[Symbol]:
        return [US if self.function.vector else U, V][: len(self.function.monotonicity)]

    @property
    def slopes(self) -> list[Symbol]:
        return [SS if self.function.vector else S, R][: len(self.function.monotonicity)]

    @property
    def constants(self) -> list[Symbol]:
        """The size and the parameter, of which every lemma speaks first."""
        return [*([N] if self.function.vector else []), P]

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
        return self.term(self.function.pairing) - w * self.convex - self.term(self.function.companion)

    @cached_property
    def conjugate(self) -> Term:
        return self.term(self.function.conjugate.value if self.function.conjugate else "0")

    @cached_property
    def finite(self) -> Formula:
        """Where the conjugate is finite."""
        known = self.function.conjugate
        return self.formula((*known.constraints, *known.implied) if known else ())

    @property
    def premise(self) -> Formula:
        return all_of(self.parameter, ge(w))

    @property
    def bounded(self) -> Formula:
        """That `c` is an upper bound on the gain."""
        return forall(self.arguments, implies(self.domain, le(self.gain, c)))

    def other(self, position: int) -> Symbol:
        """A second value of an argument."""
        return AS if self.arguments[position].arity else A

    def monotone_premise(self, position: int) -> Formula:
        """That the argument bounds its other value, from the side on which the function gets worse."""
        bound, other, at = self.arguments[position], self.other(position), (k,) * self.other(position).arity
        order = [ge(self.function.direction(position) * (bound(*at) - other(*at)))]
        order += [ge(other(*at))] if self.function.monotonicity[position] == "with magnitude" else []
        return all_of(self.parameter, self.domain, *(for_all(ENTRIES[: len(at)], each) for each in order))

    @cached_property
    def subgradient(self) -> Formula:
        return self.formula(case_text(*case) for case in self.function.cases)


def case_text(condition: str, consequence: str) -> str:
    return f"({condition}) implies ({consequence})" if condition else consequence


lowered = cache(Lowered)


def at_values(theorem: Theorem, values: Iterable[Value], context: Context) -> Theorem:
    """A theorem about a function at some values. The context has to show that a size among them is at least 1."""
    for value in values:
        if not isinstance(theorem.conclusion, Quantifier):
            guard = next(part for part in disjuncts(theorem.conclusion) if not isinstance(part, Quantifier))
            theorem = apply(theorem, prove(guard.negation, context))
        theorem = specialise(theorem, value)
    return theorem


def instance(board: Board, theorem: Theorem, values: Iterable[Value], premise: Formula, *facts: Theorem) -> Theorem:
    """A theorem at some values, with this premise proved from the board."""
    return board.know(apply(at_values(theorem, values, board.context), board.have(premise, *facts)))


Steps = Callable[[Board], object]
At = Callable[..., Theorem]
"""Writes down that the gain at these arguments is at most `c`."""


@dataclass(frozen=True)
class Script:
    """The steps that are not routine in the proofs about one function."""

    bound: Steps | None = None
    """The gain is at most the conjugate, where that is finite: the Fenchel-Young inequality."""
    least: Callable[[Board, At], object] | None = None
    """If `c` bounds the gain, then the conjugate is finite and at most `c`."""
    monotone: Callable[[Board, Symbol, Symbol], object] | None = None
    """The function keeps or reverses the order of these two values of the argument in which it is monotone."""
    tight: Steps | None = None
    """Where the gain reaches the conjugate, the slope is as the record's cases say."""
    reaches: Steps | None = None
    """Where the slope is as the record's cases say, the gain reaches the conjugate."""
    scaling: Steps | None = None
    """A perspective is `v` times its base at `u/v`, where `v > 0`."""
    slope: Callable[[Board], Sequence[Value]] | None = None
    """A subgradient of `g`, for the proof that it is convex."""
    steep: bool = False
    """There is none at `u = 0`, where the function is 0."""
