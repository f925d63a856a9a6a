"""The closed theorems about each function, from its record and its script."""

from __future__ import annotations

from functools import cache

from proofs.duality.composite.lemmas import exponential, norms, perspectives, powers, squares
from proofs.duality.composite.lemmas.board import Board, closed
from proofs.duality.composite.lemmas.symbols import C, Script, W, c, instance, lowered
from proofs.functions.record import Function
from proofs.kernel import (
    Family,
    Operand,
    Symbol,
    Theorem,
    all_of,
    as_term,
    assume,
    conjuncts,
    discharge,
    ge,
    instantiate,
    le,
    substitute,
)
from proofs.tactics import Context, prove
from proofs.tactics.logic import apply, generalise_all, specialise_all

_SCRIPTS = {**norms.SCRIPTS, **exponential.SCRIPTS, **squares.SCRIPTS, **powers.SCRIPTS}


def script_of(function: Function) -> Script:
    own = _SCRIPTS.get(function, Script())
    if (base := function.perspective_of) is None:
        return own
    lemmas = perspectives.Base(lambda: fenchel_young(base), lambda: least_bound(base), lambda: monotone(base, 0))
    return perspectives.script(function, own, lemmas)


def _nothing(*_: object) -> None:
    """The script of a routine proof."""


@cache
def fenchel_young(function: Function) -> Theorem:
    """For all constants, `w`, slopes and arguments: where both are finite, the gain is at most the conjugate."""
    f = lowered(function)
    premise, variables = all_of(f.premise, f.finite, f.domain), [*f.constants, W, *f.slopes, *f.arguments]
    return closed(variables, premise, le(f.gain, f.conjugate), script_of(function).bound or _nothing)


@cache
def least_bound(function: Function) -> Theorem:
    """For all constants, `w`, slopes and `c`: if `c` bounds the gain, the conjugate is finite and at most `c`."""
    f = lowered(function)
    board = Board(all_of(f.finite, le(f.conjugate, c)), Context().assuming(*conjuncts(f.premise)))

    def at(*point: Operand | Family | Symbol) -> Theorem:
        values = [value if isinstance(value, Family | Symbol) else as_term(value) for value in point]
        domain = instantiate(f.domain, dict(zip(f.arguments, values, strict=True)))
        return board.know(apply(specialise_all(assume(f.bounded), values), prove(domain, board.context)))

    (script_of(function).least or _nothing)(board, at)
    return generalise_all([*f.constants, W, *f.slopes, C], discharge(all_of(f.premise, f.bounded), board.finish()))


@cache
def monotone(function: Function, position: int) -> Theorem:
    """For all constants, arguments and `a`: if this argument bounds `a`, then `a` in its place is no worse."""
    f = lowered(function)
    bound, other, premise = f.arguments[position], f.other(position), f.monotone_premise(position)
    goal = all_of(instantiate(f.domain, {bound: other}), le(substitute(f.convex, {bound: other}), f.convex))
    steps = script_of(function).monotone or _nothing
    return closed([*f.constants, *f.arguments, other], premise, goal, lambda board: steps(board, other, bound))


@cache
def subgradient(function: Function, necessary: bool) -> Theorem:
    """For all constants, `w`, slopes and arguments: the record's cases are `necessary`, or else enough, for no gap."""
    f, script = lowered(function), script_of(function)
    reached = all_of(f.finite, ge(f.gain, f.conjugate))
    known, goal = (reached, f.subgradient) if necessary else (f.subgradient, reached)
    variables = [*f.constants, W, *f.slopes, *f.arguments]

    def no_more(board: Board) -> None:
        """Where the record's only case is equality in the Fenchel-Young inequality, that gives its other half."""
        instance(board, fenchel_young(function), variables, all_of(f.premise, f.finite, f.domain))

    tight = script.tight or (_nothing if function.subgradient else no_more)
    steps = tight if necessary else script.reaches or _nothing
    return closed(variables, all_of(f.premise, f.domain, known), goal, steps)
