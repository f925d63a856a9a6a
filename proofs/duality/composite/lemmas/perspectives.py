"""What holds of `v*f(u/v)` because of what holds of `f`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from proofs.duality.composite.lemmas.board import Board, closed
from proofs.duality.composite.lemmas.norms import vector
from proofs.duality.composite.lemmas.symbols import (
    At,
    C,
    P,
    Script,
    Steps,
    V,
    at_values,
    c,
    instance,
    k,
    lowered,
    p,
    r,
    v,
    w,
)
from proofs.functions.record import Function
from proofs.kernel import (
    ONE,
    ZERO,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    eq,
    gt,
    instantiate,
    le,
    product,
    substitute,
)


@dataclass(frozen=True)
class Base:
    """The theorems about `f`, each proved when it is called for."""

    fenchel_young: Callable[[], Theorem]
    least_bound: Callable[[], Theorem]
    monotone: Callable[[], Theorem]


def times(argument: Symbol, factor: Term) -> Value:
    return vector(factor * argument(k)) if argument.arity else factor * argument()


@cache
def scaling(function: Function, steps: Steps | None) -> Theorem:
    """For all arguments in the domain with `v > 0`: the perspective is `v` times its base at `u/v`."""
    f, base = lowered(function), lowered(function.perspective_of or function)
    ratio = {f.arguments[0]: times(f.arguments[0], 1 / v), P: p if function.parameter else ONE}
    goal = eq(f.convex, v * substitute(base.convex, ratio))
    return closed(f.arguments, all_of(gt(v), f.domain), goal, steps or (lambda _: None))


def script(function: Function, own: Script, lemmas: Base) -> Script:
    """The script of a perspective. Its `own` has the bound where `v = 0`, and monotonicity in `v`."""
    f, base = lowered(function), lowered(function.perspective_of or function)
    (argument,), parameter = base.arguments, p if function.parameter else ONE
    constants: list[Value] = [*base.constants[:-1], parameter]

    def of_base(term: Term, value: Value) -> Term:
        return substitute(term, {argument: value, P: parameter})

    def scaled(board: Board, value: Value, scale: Term) -> Theorem:
        premise = instantiate(all_of(gt(v), f.domain), {argument: value, V: scale})
        return instance(board, scaling(function, own.scaling), (value, scale), premise)

    def bound(board: Board) -> None:
        with board.case(le(v)):
            board.have(eq(v))
            if own.bound:
                own.bound(board)
            board.have(eq(f.convex))
            board.have(le(f.term(function.pairing) - r * v))
        ratio, positive = times(argument, 1 / v), board.have(gt(v))
        premise = instantiate(all_of(base.premise, base.finite, base.domain), {argument: ratio, P: parameter})
        instance(board, lemmas.fenchel_young(), (*constants, w, *base.slopes, ratio), premise)
        below = board.have(le(of_base(base.gain, ratio), -r))
        board.add_up(le(f.gain), (1, product(positive, below)), (w, scaled(board, argument, v)))

    def least(board: Board, at: At) -> None:
        bounded = instantiate(base.bounded, {C: -r, P: parameter})
        with board.case(bounded.negation):
            z = board.obtain(board.have(bounded.negation))
            t = board.large(of_base(base.gain, z) + r, c)
            homogeneous = eq(w * substitute(f.convex, {argument: times(z, t), V: t}), w * t * of_base(base.convex, z))
            board.add_up(homogeneous, (w, scaled(board, times(z, t), t)))
            at(times(z, t), t)
        premise = all_of(instantiate(base.premise, {P: parameter}), bounded)
        instance(board, lemmas.least_bound(), (*constants, w, *base.slopes, -r), premise)
        at(times(argument, ZERO), ZERO)

    def monotone(board: Board, other: Symbol, bounding: Symbol) -> None:
        if bounding is V:
            if own.monotone:
                own.monotone(board, other, bounding)
            return
        with board.case(le(v)):
            board.have(eq(v))
        positive = board.have(gt(v))
        board.have(gt(1 / v))
        lemma = at_values(lemmas.monotone(), (*constants, times(argument, 1 / v), times(other, 1 / v)), board.context)
        goal = le(of_base(base.convex, times(other, 1 / v)), of_base(base.convex, times(argument, 1 / v)))
        board.know(product(positive, board.have(goal, board.know(lemma))))
        scaled(board, argument, v)
        scaled(board, other, v)

    return Script(bound, least, monotone, scaling=own.scaling)
