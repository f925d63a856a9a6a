"""Proofs about absolute values, positive parts and norms."""

from __future__ import annotations

from collections.abc import Callable

from proofs.duality.functions import norms, piecewise
from proofs.duality.functions.lemmas.board import Board
from proofs.duality.functions.lemmas.symbols import ENTRIES, SS, US, At, K, Script, c, k, n, r, s, total, u, v, w
from proofs.kernel import (
    ZERO,
    Family,
    Operand,
    Symbol,
    Term,
    Theorem,
    call,
    conjunct,
    eq,
    family,
    fold,
    for_each,
    for_some,
    ge,
    gt,
    implies,
    le,
    lt,
    maximum,
    product,
    square,
    substitute,
)
from proofs.tactics.lemmas import cauchy_schwarz


def magnitude(term: Operand) -> Term:
    return call("abs", term)


def root(term: Operand) -> Term:
    return call("sqrt", term)


def vector(entry: Operand) -> Family:
    """The vector with this entry at `k`."""
    return family([K], entry)


def _between(lower: Term) -> Callable[[Board, At], None]:
    """The script for a function with slope `lower` below 0 and slope `w` above."""

    def least(board: Board, at: At) -> None:
        with board.case(gt(s, w)):
            at(board.large(s - w, c))
        with board.case(lt(s, lower)):
            at(-board.large(lower - s, c))
        at(0)

    return least


def roots_in_order(board: Board, small: Term, large: Term) -> Theorem:
    """`small <= large`, for a `large` that is not negative, where the board shows it of their squares."""
    squares, sign = board.have(le(small**2, large**2)), board.have(ge(large))
    inner = Board(le(small, large), type(board.context)().knowing(squares, sign))
    with inner.case(gt(small, large)):
        inner.know(product(inner.have(gt(small, large)), inner.have(gt(small + large))))
    return board.know(inner.finish())


def _below_lengths(board: Board, inner: Term, slopes: Term, arguments: Term) -> None:
    """An inner product is at most `w` times the argument's length, from Cauchy-Schwarz on the board."""
    roots_in_order(board, inner, root(slopes) * root(arguments))
    board.know(product(board.have(le(root(slopes), w)), board.have(ge(root(arguments)))))


def _along_slope(board: Board, at: At, squares: Term, point: Callable[[Term], tuple[object, ...]]) -> None:
    length = root(squares)
    with board.case(gt(length, w)):
        board.know(product(board.have(gt(length)), board.have(gt(length, w))))
        t = board.large(length * (length - w), c)
        at(*point(t))
        shorter = roots_in_order(board, root(t**2 * squares), t * length)
        board.know(product(board.have(ge(w)), shorter))
        board.have(eq(t * length**2, t * squares))
    at(*point(ZERO))


def _euclidean_bound(board: Board) -> None:
    board.know(cauchy_schwarz(K, 1, n, SS(k), US(k), board.context))
    _below_lengths(board, total(SS(k) * US(k)), total(SS(k) ** 2), total(US(k) ** 2))


def _pair_bound(board: Board) -> None:
    board.know(square(s * v - r * u))
    _below_lengths(board, s * u + r * v, s**2 + r**2, u**2 + v**2)


def squares_in_order(board: Board, small: Symbol, large: Symbol) -> Theorem:
    """Of two numbers or vectors with `0 <= small <= large`, the sums of squares are in that order."""
    at = (k,) * small.arity

    def steps(one: Board) -> None:
        one.know(product(one.have(le(small(*at), large(*at))), one.have(ge(small(*at) + large(*at)))))

    return board.termwise(ENTRIES[: small.arity], le(small(*at) ** 2, large(*at) ** 2), steps)


def _euclidean_monotone(board: Board, small: Symbol, large: Symbol) -> None:
    squares_in_order(board, small, large)
    roots_in_order(board, root(total(small(k) ** 2)), root(total(large(k) ** 2)))


def _pair_monotone(board: Board, small: Symbol, large: Symbol) -> None:
    squares_in_order(board, small, large)
    roots_in_order(board, root(substitute(u**2 + v**2, {large: small})), root(u**2 + v**2))


def greatest(entry: Term) -> Term:
    return fold("max", K, 1, n, entry)


def at_most_greatest(board: Board, entry: Term) -> Theorem:
    return board.know(conjunct(maximum(K, 1, n, entry), for_each(K, 1, n, ge(greatest(entry), entry))))


def where_greatest(board: Board, entry: Term) -> Term:
    """An index at which the maximum is attained."""
    attained = implies(le(1, n), for_some(K, 1, n, eq(greatest(entry), entry)))
    return board.obtain(board.detached(conjunct(maximum(K, 1, n, entry), attained)))()


def _holder(board: Board, bounded: Symbol, summed: Symbol, bound: Term) -> Theorem:
    """`s'u` is at most a bound on one vector's entries times the other's 1-norm."""

    def steps(one: Board) -> None:
        one.have(le(magnitude(bounded(k)), bound))
        _entry_below(one, bounded(k), summed(k), bound)

    at_most_greatest(board, magnitude(bounded(k)))
    return board.termwise(ENTRIES, le(SS(k) * US(k), bound * magnitude(summed(k))), steps)


def _entry_below(board: Board, bounded: Term, other: Term, bound: Term) -> None:
    for sign in (1, -1):
        board.know(product(board.have(ge(bound, sign * bounded)), board.have(ge(magnitude(other), -sign * other))))


def spike(board: Board, at: Term, height: Term, entry: Callable[[Term], Term]) -> Family:
    """The vector that is `height` at one index and 0 elsewhere, with what `entry`, which keeps 0, sums to on it."""
    here = call("delta", k - at)

    def steps(one: Board) -> None:
        with one.case(eq(k, at)):
            one.have(eq(here, 1))
        one.have(eq(here))

    summed = board.termwise(ENTRIES, eq(entry(here * height), here * entry(height)), steps)
    board.equate(total(entry(here * height)), entry(height), summed)
    return vector(here * height)


def _taxicab_least(board: Board, at: At) -> None:
    j = where_greatest(board, magnitude(SS(k)))
    for sign in (1, -1):
        with board.case(gt(sign * SS(j), w)):
            at(spike(board, j, sign * board.large(sign * SS(j) - w, c), magnitude))
    board.have(le(magnitude(SS(j)), w))
    at(vector(0))


def _uniform_bound(board: Board) -> None:
    largest = greatest(magnitude(US(k)))
    _holder(board, US, SS, largest)
    board.know(product(board.have(ge(largest)), board.have(le(total(magnitude(SS(k))), w))))


def _by_sign(board: Board, term: Term) -> None:
    with board.case(ge(term)):
        pass


def _uniform_least(board: Board, at: At) -> None:
    length, sign = total(magnitude(SS(k))), 2 * call("step", SS(k)) - 1
    with board.case(gt(length, w)):
        t = board.large(length - w, c)
        board.termwise(ENTRIES, eq(t * sign * SS(k), t * magnitude(SS(k))), lambda one: _by_sign(one, SS(k)))
        j = where_greatest(board, magnitude(t * sign))
        board.termwise([], le(substitute(magnitude(t * sign), {K: j}), t), lambda one: _by_sign(one, SS(j)))
        board.know(product(board.have(ge(w)), board.have(le(greatest(magnitude(t * sign)), t))))
        at(vector(t * sign))
    where_greatest(board, ZERO)
    board.equate(greatest(ZERO), 0)
    at(vector(0))


def _uniform_monotone(board: Board, small: Symbol, large: Symbol) -> None:
    j = where_greatest(board, magnitude(small(k)))
    board.know(at_most_greatest(board, magnitude(large(k))), j)
    board.have(
        le(magnitude(small(j)), magnitude(large(j))), board.have(ge(small(j))), board.have(le(small(j), large(j)))
    )


SCRIPTS = {
    piecewise.ABS: Script(lambda board: _entry_below(board, s, u, w), _between(-w)),
    piecewise.POSITIVE_PART: Script(least=_between(ZERO)),
    norms.EUCLIDEAN_NORM: Script(
        _euclidean_bound,
        lambda board, at: _along_slope(board, at, total(SS(k) ** 2), lambda t: (vector(t * SS(k)),)),
        _euclidean_monotone,
    ),
    norms.HYPOTENUSE: Script(
        _pair_bound, lambda board, at: _along_slope(board, at, s**2 + r**2, lambda t: (t * s, t * r)), _pair_monotone
    ),
    norms.TAXICAB_NORM: Script(lambda board: _holder(board, SS, US, w), _taxicab_least),
    norms.UNIFORM_NORM: Script(_uniform_bound, _uniform_least, _uniform_monotone),
}
