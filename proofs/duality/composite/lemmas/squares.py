"""Proofs about squares, square roots and reciprocals."""

from __future__ import annotations

from collections.abc import Callable

from proofs.duality.composite.lemmas.board import Board
from proofs.duality.composite.lemmas.exponential import without_weight
from proofs.duality.composite.lemmas.norms import magnitude, root, roots_in_order, squares_in_order, vector
from proofs.duality.composite.lemmas.symbols import ENTRIES, SS, US, At, K, Script, c, k, n, p, s, total, u, v, w
from proofs.duality.proof_steps import root_of_zero
from proofs.functions import powers
from proofs.kernel import (
    Symbol,
    Term,
    all_of,
    call,
    eq,
    ge,
    gt,
    le,
    lt,
    product,
    square,
    within,
)
from proofs.tactics.lemmas import cauchy_schwarz

_SLOPES, _ARGUMENTS = total(SS(k) ** 2), total(US(k) ** 2)


def _square_bound(base: Term) -> Callable[[Board], None]:
    def steps(board: Board) -> None:
        with board.case(eq(w)):
            board.have(eq(s))
        board.know(product(board.have(gt(w)), square(base - s / (2 * w))))

    return steps


def _square_least(board: Board, at: At) -> None:
    with board.case(eq(w)):
        for sign in (1, -1):
            with board.case(gt(sign * s)):
                at(sign * board.large(sign * s, c))
        board.have(eq(s))
        at(0)
    board.have(gt(w))
    at(s / (2 * w))


def _positive_square_bound(board: Board) -> None:
    board.times(ge(s), le(u, call("max", 0, u)))
    _square_bound(call("max", 0, u))(board)


def _positive_square_least(board: Board, at: At) -> None:
    with board.case(lt(s)):
        at(-board.large(-s, c))
    _square_least(board, at)


def _orthogonal_to_zero(board: Board) -> None:
    """Where the slope or the argument has length 0, so is their inner product."""
    inner, lengths = total(SS(k) * US(k)), board.have(eq(_SLOPES * _ARGUMENTS))
    board.add_up(le(inner**2), (1, cauchy_schwarz(K, 1, n, SS(k), US(k), board.context)), (-1, lengths))
    roots_in_order(board, inner, 0 * inner)


def _squared_norm_bound(board: Board) -> None:
    with board.case(eq(w)):
        _orthogonal_to_zero(board)
    positive = board.have(gt(w))
    board.know(product(positive, board.termwise(ENTRIES, ge((US(k) - SS(k) / (2 * w)) ** 2))))


def _squared_norm_least(board: Board, at: At) -> None:
    with board.case(eq(w)):
        with board.case(gt(_SLOPES)):
            at(vector(board.large(_SLOPES, c) * SS(k)))
        board.have(eq(_SLOPES))
        at(vector(0))
    board.have(gt(w))
    at(vector(SS(k) / (2 * w)))


def _shrinkage_bound(board: Board) -> None:
    excess = call("max", 0, magnitude(s) - w)
    for sign in (1, -1):
        board.times(ge(excess + w, sign * s), ge(magnitude(u), -sign * u))
    board.know(product(board.have(gt(p)), square(magnitude(u) - excess / (2 * p))))


def _shrinkage_least(board: Board, at: At) -> None:
    for sign in (1, -1):
        with board.case(gt(sign * s, w)):
            board.times(gt(sign * s, w), gt(1 / p))
            at((s - sign * w) / (2 * p))
    board.equate(call("max", 0, magnitude(s) - w), 0, board.have(le(magnitude(s), w)))
    at(0)


def _sqrt_bound(board: Board) -> None:
    with board.case(eq(s)):
        board.have(eq(w))
    board.know(product(board.have(lt(s)), square(root(u) + w / (2 * s))))


def _at_square(board: Board, at: At, base: Term) -> None:
    board.have(ge(base))
    roots_in_order(board, base, root(base**2))
    board.times(ge(w), le(base, root(base**2)))
    at(base**2)


def _sqrt_least(board: Board, at: At) -> None:
    without_weight(board, at)
    with board.case(ge(s)):
        _at_square(board, at, board.large(w, c))
    _at_square(board, at, -w / (2 * s))


def _reciprocal_bound(board: Board) -> None:
    board.certify_goal((u, square(root(-s) - root(w) / u)))


def _reciprocal_least(board: Board, at: At) -> None:
    with board.case(gt(s)):
        t = board.large(s, c + w)
        board.times(ge(w), le(1 / t, 1))
        at(t)
    a, b = root(w), root(-s)
    with board.case(gt(-2 * a * b, c)):
        t = board.small(a + b, -2 * a * b - c)
        point = (a + t) / (b + t)
        shortfalls = [(1, board.have(ge(x * t * (y + t) / (x + t)))) for x, y in ((a, b), (b, a))]
        squares = [(point, board.have(eq(b**2, -s))), (1 / point, board.have(eq(a**2, w)))]
        board.add_up(ge(s * point - w / point, -2 * a * b - t * (a + b)), *shortfalls, *squares)
        at(point)


def _over_linear_monotone(numerator: Term) -> Callable[[Board, Symbol, Symbol], None]:
    def steps(board: Board, large: Symbol, small: Symbol) -> None:
        with board.case(eq(v)):
            board.have(eq(numerator))
        board.have(all_of(gt(v), gt(large())))
        board.times(ge(numerator / v / large()), le(v, large()))

    return steps


def _mean_scaling(board: Board) -> None:
    board.have(ge(u))
    roots_in_order(board, root(u) * root(v), v * root(u / v))
    roots_in_order(board, v * root(u / v), root(u) * root(v))


def _mean_monotone(board: Board, large: Symbol, small: Symbol) -> None:
    board.have(all_of(ge(u), ge(v), ge(large())))
    board.know(product(board.have(ge(root(u))), roots_in_order(board, root(v), root(large()))))


def _shrinkage_tight(board: Board) -> None:
    excess = call("max", 0, magnitude(s) - w)
    _shrinkage_bound(board)
    miss = magnitude(u) - excess / (2 * p)
    board.know(root_of_zero(miss, board.add_up(le(miss**2), (1 / p, board.have(le(p * miss**2))))))
    board.add_up(eq(excess, 2 * p * magnitude(u)), (-2 * p, board.have(eq(miss))))
    board.have(
        ge(s * u, (excess + w) * magnitude(u)),
        product(board.have(eq(miss)), board.have(eq(excess, 2 * p * magnitude(u)))),
    )
    for sign in (1, -1):
        with board.case(gt(sign * u)):
            board.cancel(sign * u, ge(sign * s, excess + w))


def _shrinkage_reaches(board: Board) -> None:
    for sign in (1, -1):
        with board.case(gt(sign * u)):
            board.have(gt(sign * p * u))
            board.equate(s, 2 * p * u + sign * w)
    board.have(eq(u))
    board.equate(call("max", 0, magnitude(s) - w), 0, board.have(le(magnitude(s), w), board.have(within(s, -w, w))))


def _positive_square_tight(board: Board) -> None:
    part = call("max", 0, u)
    with board.case(eq(w)):
        board.have(eq(s))
    _positive_square_bound(board)
    miss = part - s / (2 * w)
    board.add_up(eq(s, 2 * w * part), (-2 * w, board.know(root_of_zero(miss, board.cancel(w, le(miss**2))))))


def _positive_square_monotone(board: Board, small: Symbol, large: Symbol) -> None:
    low, high = (call("max", 0, name()) for name in (small, large))
    board.times(le(low, high), ge(low + high))


def _reciprocal_tight(board: Board) -> None:
    miss = root(-s) - root(w) / u
    zero = board.know(root_of_zero(miss, board.cancel(u, le(miss**2))))
    board.certify_goal((-root(-s) - root(w) / u, zero))


def _positive_square_reaches(board: Board) -> None:
    with board.case(lt(u)):
        board.have(eq(s))
    board.have(ge(w * u))
    board.equate(s, 2 * w * u)
    with board.case(eq(w)):
        pass
    board.have(gt(w))


def _sqrt_tight(board: Board) -> None:
    with board.case(eq(s)):
        board.have(eq(w))
    board.have(lt(s))
    miss = root(u) + w / (2 * s)
    gap = board.have(ge(s * u + w * root(u) + w**2 / (4 * s)))
    zero = board.know(root_of_zero(miss, board.add_up(le(miss**2), (-1 / s, gap))))
    with board.case(eq(u)):
        board.add_up(eq(w), (2 * s, board.have(eq(w / (2 * s)))))
    board.have(gt(root(u)), board.have(gt(u)))
    board.add_up(eq(s, -w / (2 * root(u))), (s / root(u), zero))


def _sqrt_reaches(board: Board) -> None:
    with board.case(eq(u)):
        board.have(eq(w))
    board.have(gt(root(u)), board.have(gt(u)))
    board.equate(s, -w / (2 * root(u)))
    with board.case(eq(w)):
        pass
    board.have(gt(w / root(u)), board.have(gt(w)))
    board.add_up(eq(w * u / root(u), w * root(u)), (-w / root(u), board.have(eq(root(u) ** 2, u))))


SCRIPTS = {
    powers.SQUARE: Script(_square_bound(u), _square_least, squares_in_order, slope=lambda _: [2 * u]),
    powers.SQUARED_NORM: Script(
        _squared_norm_bound, _squared_norm_least, squares_in_order, slope=lambda _: [vector(2 * US(k))]
    ),
    powers.SQUARED_POSITIVE_PART: Script(
        _positive_square_bound,
        _positive_square_least,
        _positive_square_monotone,
        _positive_square_tight,
        _positive_square_reaches,
        slope=lambda _: [2 * call("max", 0, u)],
    ),
    powers.ABS_PLUS_SQUARE: Script(_shrinkage_bound, _shrinkage_least, None, _shrinkage_tight, _shrinkage_reaches),
    powers.SQUARE_OVER_LINEAR: Script(monotone=_over_linear_monotone(u**2)),
    powers.SQUARED_NORM_OVER_LINEAR: Script(_orthogonal_to_zero, monotone=_over_linear_monotone(_ARGUMENTS)),
    powers.SQRT: Script(
        _sqrt_bound,
        _sqrt_least,
        lambda board, a, b: roots_in_order(board, root(b()), root(a())),
        _sqrt_tight,
        _sqrt_reaches,
        slope=lambda _: [-1 / (2 * root(u))],
        steep=True,
    ),
    powers.GEOMETRIC_MEAN: Script(monotone=_mean_monotone, scaling=_mean_scaling),
    powers.RECIPROCAL: Script(
        _reciprocal_bound, _reciprocal_least, tight=_reciprocal_tight, slope=lambda _: [-1 / u**2]
    ),
}
