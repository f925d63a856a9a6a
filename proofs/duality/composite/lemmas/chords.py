"""Each function is convex: it has a subgradient between any two points, and Fenchel-Young holds at both of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from proofs.duality.composite.lemmas.board import Board, closed
from proofs.duality.composite.lemmas.norms import vector
from proofs.duality.composite.lemmas.perspectives import scaling, times
from proofs.duality.composite.lemmas.symbols import ENTRIES, US, Lowered, P, W, at_values, instance, k, lowered, p, u, v
from proofs.duality.composite.lemmas.theorems import fenchel_young, script_of, subgradient
from proofs.functions.norms import TAXICAB_NORM, UNIFORM_NORM
from proofs.functions.record import Function
from proofs.kernel import (
    ONE,
    TRUE,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    all_of,
    assume,
    conjuncts,
    definition,
    disjuncts,
    eq,
    exists,
    fresh,
    ge,
    gt,
    instantiate,
    le,
    product,
    square,
    substitute,
    within,
)
from proofs.tactics import apply, witness
from proofs.tactics.binders import sum_over

Point = dict[Symbol, Value]

T = fresh("t", "real")
t = T()


def _steep(function: Function) -> list[Term]:
    """What has to be positive for there to be a subgradient. Where one of these is 0, so is the function."""
    base = function.perspective_of
    return [v] * bool(base) + [u] * script_of(base or function).steep


def _supported(f: Lowered) -> Formula:
    return instantiate(all_of(f.finite, ge(f.gain, f.conjugate)), {W: ONE})


@cache
def _support(function: Function) -> Theorem:
    """For all constants and arguments, where the function is not steep: some slope leaves no Fenchel-Young gap."""
    f, script = lowered(function), script_of(function)
    goal = exists(f.slopes, _supported(f))

    def steps(board: Board) -> None:
        slopes = (
            _scaled_slopes(board, function) if function.perspective_of else script.slope(board) if script.slope else ()
        )
        board.know(witness(goal, slopes, lambda claim: _no_gap(board, function, slopes, claim)))

    premise = all_of(f.parameter, f.domain, *map(gt, _steep(function)))
    return closed([*f.constants, *f.arguments], premise, goal, steps)


def _no_gap(board: Board, function: Function, slopes: Sequence[Value], claim: Formula) -> Theorem:
    """That these slopes leave no gap: from the record's cases, unless the board already has the sums that show it."""
    f = lowered(function)
    if function.subgradient and function not in (TAXICAB_NORM, UNIFORM_NORM):
        at = {W: ONE, **dict(zip(f.slopes, slopes, strict=True))}
        premise = instantiate(all_of(f.premise, f.domain, f.subgradient), at)
        instance(board, subgradient(function, False), (*f.constants, ONE, *slopes, *f.arguments), premise)
    return board.have(claim)


def _scaled_slopes(board: Board, function: Function) -> list[Value]:
    """A perspective's slope in `u` is that of its base at `u/v`, and in `v` it is minus the base's conjugate there."""
    f, base = lowered(function), lowered(function.perspective_of or function)
    at = {P: p if function.parameter else ONE, W: ONE, f.arguments[0]: times(f.arguments[0], 1 / v)}
    premise = all_of(base.parameter, base.domain, *map(gt, _steep(base.function)))
    board.have(instantiate(premise, at))
    values = [at.get(symbol, symbol) for symbol in (*base.constants, *base.arguments)]
    slope = board.obtain(board.detached(at_values(_support(base.function), values, board.context)))
    at[base.slopes[0]] = slope
    board.times(gt(v), instantiate(ge(base.gain, base.conjugate), at))
    instance(board, scaling(function, script_of(function).scaling), f.arguments, all_of(gt(v), f.domain))
    return [slope, -substitute(base.conjugate, at)]


@cache
def chord(function: Function) -> Theorem:
    """For all constants, two points in the domain and `t` in [0, 1]: between them the function is below its chord."""
    f = lowered(function)
    ends = [f.arguments, [fresh(symbol) for symbol in f.arguments]]
    between = [_between(a, b) for a, b in zip(*ends, strict=True)]
    shares, value = (1 - t, t), f.convex

    def at(point: Sequence[Value]) -> dict[Symbol, Value]:
        return dict(zip(f.arguments, point, strict=True))

    def steps(board: Board) -> None:
        for edge in _steep(function):
            for share, end in zip(shares, ends, strict=True):
                board.times(ge(share), ge(substitute(edge, at(end))))
        _in_domain(board, f, [at(end) for end in ends], at(between))
        for edge in _steep(function):
            with board.case(le(substitute(edge, at(between)))):
                for share, end in zip(shares, ends, strict=True):
                    _nothing_at_edge(board, f, share, edge, at(end))
                _nothing_at_edge(board, f, ONE, edge, at(between))
        premise = instantiate(all_of(f.parameter, f.domain, *map(gt, _steep(function))), at(between))
        board.have(premise)
        existence = board.detached(at_values(_support(function), (*f.constants, *between), board.context))
        slopes = [board.obtain(existence)]
        slopes += [board.obtain(board.context.facts[-1]) for _ in f.slopes[1:]]
        for share, end in zip(shares, ends, strict=True):
            here = {**at(end), **dict(zip(f.slopes, slopes, strict=True)), W: ONE}
            known = instantiate(all_of(f.premise, f.finite, f.domain), here)
            below = instance(board, fenchel_young(function), (*f.constants, ONE, *slopes, *end), known)
            board.know(product(board.have(ge(share)), below))

    mixed = add(share * substitute(value, at(end)) for share, end in zip(shares, ends, strict=True))
    premise = all_of(f.parameter, within(t, 0, 1), *(instantiate(f.domain, at(end)) for end in ends))
    goal = all_of(instantiate(f.domain, at(between)), le(substitute(value, at(between)), mixed))
    return closed([*f.constants, *ends[0], *ends[1], T], premise, goal, steps)


def _between(first: Symbol, second: Symbol) -> Value:
    return vector((1 - t) * first(k) + t * second(k)) if first.arity else (1 - t) * first() + t * second()


def _in_domain(board: Board, f: Lowered, ends: Sequence[Point], between: Point) -> None:
    """The domain is convex: an end whose share is not 0 keeps its signs when it is multiplied by that share."""

    def by_options(one: Board, remaining: Sequence[tuple[Term, Point]]) -> None:
        if not remaining:
            return
        share, domain = remaining[0][0], instantiate(f.domain, remaining[0][1])
        *others, last = disjuncts(domain)

        def weighted(option: Formula) -> None:
            for part in conjuncts(option) if share != ONE else ():
                one.times(gt(share), part)
            by_options(one, remaining[1:])

        for option in others:
            with one.case(option):
                weighted(option)
        one.know(apply(one.have(domain), *(assume(option.negation) for option in others)))
        weighted(last)

    def steps(one: Board) -> None:
        for value, end in enumerate(ends):
            with one.case(eq(t, value)):
                one.equate(t, value)
                by_options(one, [(ONE, end)])
        shares = one.times(gt(t), gt(1 - t))
        if f.function.vector:
            first, second = (substitute(US(k), end) for end in ends)
            one.know(product(shares, sum_over(ENTRIES, square(first - second))))
            one.know(sum_over(ENTRIES, square(substitute(US(k), between))))
        by_options(one, list(zip((1 - t, t), ends, strict=True)))

    if f.domain != TRUE:
        board.each([], instantiate(f.domain, between), steps)


def _nothing_at_edge(board: Board, f: Lowered, share: Term, edge: Term, point: Point) -> None:
    """A share of the function's value is 0 at a point whose share of the edge is."""
    term, side = substitute(f.convex, point), substitute(edge, point)

    def steps(one: Board) -> None:
        with one.case(eq(share)):
            one.certify_goal((term, one.have(eq(share))))
        one.have(ge(side))
        one.cancel(share, le(side))
        value = instance(
            one,
            _zero_at_edge(f.function, edge),
            (*f.constants, *point.values()),
            all_of(f.parameter, instantiate(f.domain, point), eq(side)),
        )
        one.certify_goal((share, value))

    board.termwise([], eq(share * term), steps)


@cache
def _zero_at_edge(function: Function, edge: Term) -> Theorem:
    f = lowered(function)

    def steps(board: Board) -> None:
        board.have(eq(edge))
        board.know(definition("pow", 0, p))

    return closed([*f.constants, *f.arguments], all_of(f.parameter, f.domain, eq(edge)), eq(f.convex), steps)
