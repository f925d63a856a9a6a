"""Proofs about absolute values, positive parts and norms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from proofs.duality.composite.lemmas.board import Board, Ranges
from proofs.duality.composite.lemmas.symbols import ENTRIES, SS, US, At, K, Script, Steps, c, k, n, r, s, total, u, v, w
from proofs.duality.proof_steps import root_of_zero
from proofs.functions import norms, piecewise
from proofs.kernel import (
    ZERO,
    Family,
    Operand,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    all_of,
    call,
    conjunct,
    definition,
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
    within,
)
from proofs.meaning.lowering import fold_over, for_all
from proofs.tactics import Equation, rewrite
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
        inner.times(gt(small, large), gt(small + large))
    return board.know(inner.finish())


def _below_lengths(board: Board, inner: Term, slopes: Term, arguments: Term) -> None:
    """An inner product is at most `w` times the argument's length, from Cauchy-Schwarz on the board."""
    roots_in_order(board, inner, root(slopes) * root(arguments))
    board.times(le(root(slopes), w), ge(root(arguments)))


def _along_slope(board: Board, at: At, squares: Term, point: Callable[[Term], tuple[object, ...]]) -> None:
    length = root(squares)
    with board.case(gt(length, w)):
        board.times(gt(length), gt(length, w))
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
        one.times(le(small(*at), large(*at)), ge(small(*at) + large(*at)))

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
        board.times(ge(bound, sign * bounded), ge(magnitude(other), -sign * other))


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
    board.magnitude_within(SS(j), w)
    at(vector(0))


def _uniform_bound(board: Board) -> None:
    largest = greatest(magnitude(US(k)))
    _holder(board, US, SS, largest)
    board.know(product(board.have(ge(largest)), board.have(le(total(magnitude(SS(k))), w))))


def _by_sign(board: Board, term: Term) -> None:
    with board.case(ge(term)):
        pass


def _uniform_least(board: Board, at: At) -> None:
    length, sign = total(magnitude(SS(k))), _sign(SS(k))
    with board.case(gt(length, w)):
        t = board.large(length - w, c)
        board.termwise(ENTRIES, eq(t * sign * SS(k), t * magnitude(SS(k))), lambda one: _by_sign(one, SS(k)))
        j = where_greatest(board, magnitude(t * sign))
        board.termwise([], le(substitute(magnitude(t * sign), {K: j}), t), lambda one: _by_sign(one, SS(j)))
        board.times(ge(w), le(greatest(magnitude(t * sign)), t))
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


def _aligned(ranges: Ranges, pairs: Sequence[tuple[Term, Term]]) -> tuple[Steps, Steps]:
    """For the Euclidean length of these pairs of a slope and an argument: `tight` and `reaches`."""

    def over(entry: Callable[[Term, Term], Term]) -> Term:
        return fold_over("sum", ranges, add(entry(*pair) for pair in pairs))

    slopes, inner, length = over(lambda a, _: a**2), over(lambda a, b: a * b), root(over(lambda _, b: b**2))

    def tight(board: Board) -> None:
        with board.case(le(length)):
            pass
        board.times(le(root(slopes), w), ge(root(slopes) + w))
        board.times(ge(inner, w * length), ge(w / length))
        misses = [slope - w * argument / length for slope, argument in pairs]
        board.add_up(
            eq(w**2 * over(lambda _, b: b**2) / length**2, w**2),
            (-(w**2) / length**2, board.have(eq(length**2, over(lambda _, b: b**2)))),
        )
        board.all_vanish(ranges, add(miss**2 for miss in misses), lambda one: [one.know(square(m)) for m in misses])
        for miss in misses:
            board.each(ranges, eq(miss), partial(_no_square, miss, misses))

    def reaches(board: Board) -> None:
        with board.case(le(length)):
            board.have(eq(length))
            board.have(le(root(slopes), w))
            lengths = board.have(eq(over(lambda _, b: b**2)), product(board.have(eq(length)), board.have(eq(length))))
            schwarz = cauchy_schwarz(K, 1, n, *pairs[0], board.context) if ranges else square(s * v - r * u)
            board.add_up(le(inner**2), (1, schwarz), (-slopes, lengths))
            roots_in_order(board, -inner, ZERO)
        board.have(gt(length))
        facts = [board.have(for_all(ranges, eq(slope, w * argument / length))) for slope, argument in pairs]
        rules = [Equation(fact, slope) for fact, (slope, _) in zip(facts, pairs, strict=True)]
        lengths = board.have(eq(length**2, over(lambda _, b: b**2)))
        for term, value, times in ((slopes, w**2, w**2 / length**2), (inner, w * length, w / length)):
            board.add_up(eq(term, value), (1, rewrite(term, rules, board.context).theorem), (-times, lengths))
        roots_in_order(board, root(slopes), w)

    return tight, reaches


def _no_square(term: Term, others: Sequence[Term], board: Board) -> None:
    for other in others:
        board.know(square(other))
    board.know(root_of_zero(term, board.have(le(term**2))))


def _taxicab_tight(board: Board) -> None:
    at_most_greatest(board, magnitude(SS(k)))

    def steps(one: Board) -> None:
        _entry_below(one, SS(k), US(k), w)

    board.all_vanish(ENTRIES, w * magnitude(US(k)) - SS(k) * US(k), steps)
    for sign in (1, -1):

        def side(one: Board, sign: int = sign) -> None:
            with one.case(gt(sign * US(k))):
                one.cancel(sign * US(k), ge(sign * SS(k), w))

        board.each(ENTRIES, implies(gt(sign * US(k)), ge(sign * SS(k), w)), side)


def _by_signs(board: Board, term: Term, *equations: tuple[Term, Term]) -> None:
    """The three cases of a term's sign; the first two have an equation each."""
    for side, (left, right) in zip((gt(term), lt(term)), equations, strict=True):
        with board.case(side):
            board.equate(left, right)
    board.have(eq(term))


def _taxicab_reaches(board: Board) -> None:
    def steps(one: Board) -> None:
        _by_signs(one, US(k), (SS(k), w), (SS(k), -w))

    board.termwise(ENTRIES, eq(SS(k) * US(k), w * magnitude(US(k))), steps)
    board.each(ENTRIES, within(SS(k), -w, w), steps)
    board.know_at(j := where_greatest(board, magnitude(SS(k))))
    board.magnitude_within(SS(j), w)


def _uniform_tight(board: Board) -> None:
    largest, length = greatest(magnitude(US(k))), total(magnitude(SS(k)))
    _uniform_bound(board)
    board.all_vanish(
        ENTRIES,
        largest * magnitude(SS(k)) - SS(k) * US(k),
        partial(_entry_below, bounded=US(k), other=SS(k), bound=largest),
    )
    board.have(le(largest * (w - length)))
    for sign in (1, -1):

        def steps(one: Board, sign: int = sign) -> None:
            with one.case(all_of(lt(sign * US(k), largest), gt(sign * SS(k)))):
                one.times(lt(sign * US(k), largest), gt(sign * SS(k)))

        board.each(ENTRIES, implies(lt(sign * US(k), largest), le(sign * SS(k))), steps)


def _uniform_reaches(board: Board) -> None:
    largest, length = greatest(magnitude(US(k))), total(magnitude(SS(k)))
    at_most_greatest(board, magnitude(US(k)))

    def steps(one: Board) -> None:
        for sign in (1, -1):
            with one.case(gt(sign * SS(k))):
                one.times(gt(sign * SS(k)), ge(sign * US(k), largest))
        one.have(eq(SS(k)))

    board.termwise(ENTRIES, ge(SS(k) * US(k), largest * magnitude(SS(k))), steps)
    with board.case(gt(largest)):
        board.add_up(eq(largest * length, largest * w), (largest, board.have(eq(length, w))))
    board.have(eq(largest))


def _sign(term: Term) -> Term:
    return 2 * call("step", term) - 1


def _direction(ranges: Ranges, entries: Sequence[Term]) -> Callable[[Board], Sequence[Value]]:
    """The argument over its length, which is 0 at 0."""
    length = root(fold_over("sum", ranges, add(entry**2 for entry in entries)))

    def slope(board: Board) -> Sequence[Value]:
        board.know(definition("inv", length))
        return [vector(entry / length) if ranges else entry / length for entry in entries]

    return slope


def _uniform_slope(board: Board) -> Sequence[Value]:
    j = where_greatest(board, magnitude(US(k)))
    board.termwise([], eq(magnitude(_sign(US(j))), 1), lambda one: _by_sign(one, US(j)))
    board.termwise([], eq(_sign(US(j)) * US(j), magnitude(US(j))), lambda one: _by_sign(one, US(j)))
    return [spike(board, j, _sign(US(j)), magnitude)]


def _taxicab_slope(board: Board) -> Sequence[Value]:
    board.termwise(ENTRIES, eq(_sign(US(k)) * US(k), magnitude(US(k))), lambda one: _by_sign(one, US(k)))
    j = where_greatest(board, magnitude(_sign(US(k))))
    board.termwise([], eq(magnitude(_sign(US(j))), 1), lambda one: _by_sign(one, US(j)))
    return [vector(_sign(US(k)))]


_LENGTH, _PAIR = _aligned(ENTRIES, [(SS(k), US(k))]), _aligned([], [(s, u), (r, v)])

SCRIPTS = {
    piecewise.ABS: Script(
        lambda board: _entry_below(board, s, u, w),
        _between(-w),
        reaches=lambda board: _by_signs(board, u, (s, w), (s, -w)),
        slope=lambda _: [_sign(u)],
    ),
    piecewise.POSITIVE_PART: Script(
        least=_between(ZERO),
        reaches=lambda board: _by_signs(board, u, (s, w), (s, ZERO)),
        slope=lambda _: [call("step", u)],
    ),
    norms.EUCLIDEAN_NORM: Script(
        _euclidean_bound,
        lambda board, at: _along_slope(board, at, total(SS(k) ** 2), lambda t: (vector(t * SS(k)),)),
        _euclidean_monotone,
        *_LENGTH,
        slope=_direction(ENTRIES, [US(k)]),
    ),
    norms.HYPOTENUSE: Script(
        _pair_bound,
        lambda board, at: _along_slope(board, at, s**2 + r**2, lambda t: (t * s, t * r)),
        _pair_monotone,
        *_PAIR,
        slope=_direction([], [u, v]),
    ),
    norms.TAXICAB_NORM: Script(
        lambda board: _holder(board, SS, US, w),
        _taxicab_least,
        None,
        _taxicab_tight,
        _taxicab_reaches,
        slope=_taxicab_slope,
    ),
    norms.UNIFORM_NORM: Script(
        _uniform_bound, _uniform_least, _uniform_monotone, _uniform_tight, _uniform_reaches, slope=_uniform_slope
    ),
}
