"""Proofs about squares, roots, reciprocals and other powers."""

from __future__ import annotations

from collections.abc import Callable

from proofs.duality.functions import powers
from proofs.duality.functions.lemmas.board import Board
from proofs.duality.functions.lemmas.exponential import times_weight, without_weight
from proofs.duality.functions.lemmas.laws import dual_point, exp, exp_of_log, log, power, power_as_exp, power_tangent
from proofs.duality.functions.lemmas.norms import magnitude, root, roots_in_order, squares_in_order, vector
from proofs.duality.functions.lemmas.symbols import ENTRIES, SS, US, At, K, Script, c, k, n, p, s, total, u, v, w
from proofs.kernel import (
    Symbol,
    Term,
    Theorem,
    all_of,
    call,
    conjunct,
    definition,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    ne,
    product,
    square,
)
from proofs.tactics.lemmas import cauchy_schwarz, exp_monotone, log_monotone, log_of_exp
from proofs.tactics.logic import specialise_all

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
    board.know(product(board.have(ge(s)), board.have(le(u, call("max", 0, u)))))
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
        board.know(product(board.have(ge(excess + w, sign * s)), board.have(ge(magnitude(u), -sign * u))))
    board.know(product(board.have(gt(p)), square(magnitude(u) - excess / (2 * p))))


def _shrinkage_least(board: Board, at: At) -> None:
    for sign in (1, -1):
        with board.case(gt(sign * s, w)):
            board.know(product(board.have(gt(sign * s, w)), board.have(gt(1 / p))))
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
    times_weight(board, le(base, root(base**2)))
    at(base**2)


def _sqrt_least(board: Board, at: At) -> None:
    without_weight(board, at)
    with board.case(ge(s)):
        _at_square(board, at, board.large(w, c))
    _at_square(board, at, -w / (2 * s))


def _reciprocal_bound(board: Board) -> None:
    board.add_up(board.goal, (u, square(root(-s) - root(w) / u)))


def _reciprocal_least(board: Board, at: At) -> None:
    with board.case(gt(s)):
        t = board.large(s, c + w)
        times_weight(board, le(1 / t, 1))
        at(t)
    a, b = root(w), root(-s)
    with board.case(gt(-2 * a * b, c)):
        t = board.small(a + b, -2 * a * b - c)
        for first, second in ((a, b), (b, a)):
            shortfall = board.have(ge(first * t * (second + t) / (first + t)))
            board.add_up(le(first**2 * (second + t) / (first + t), first * (second + t)), (1, shortfall))
        point = (a + t) / (b + t)
        board.add_up(eq(w / point, w * (b + t) / (a + t)))
        at(point)


def _dual_point(board: Board, ratio: Term) -> Term:
    board.have(gt(ratio))
    z = board.obtain(board.detached(specialise_all(dual_point(), (p, ratio))))()
    board.equate(power(z, p), ratio * z)
    board.equate(power(ratio, p / (p - 1)), ratio * z)
    return z


def _power_at_zero(base: Term, exponent: Term) -> Theorem:
    meaning = implies(all_of(eq(base), ne(exponent)), eq(power(base, exponent)))
    return conjunct(definition("pow", base, exponent), meaning)


def _power_of_zero(board: Board, base: Term, exponent: Term) -> None:
    board.have(all_of(eq(base), ne(exponent)))
    board.have(eq(power(base, exponent)), board.know(_power_at_zero(base, exponent)))


def natural_power(board: Board, base: Term, exponent: Term) -> None:
    """A power of a number that is not negative is not negative."""

    def steps(one: Board) -> None:
        with one.case(eq(base)):
            one.know(definition("pow", base, exponent))
        power_as_exp(one, base, exponent)

    board.termwise([], ge(power(base, exponent)), steps)


def _power_bound(sign: int, base: Term, slope: Term, ratio: Term) -> Callable[[Board], None]:
    """For `sign*base^p`, where the board shows `s*u <= slope*base` and the conjugate is a power of `ratio`."""
    dual = p / (p - 1)

    def steps(board: Board) -> None:
        with board.case(eq(w)):
            board.have(le(s * u))
        positive = board.have(gt(w))
        board.have(le(s * u, slope * base))
        scaled = board.have(eq(slope, sign * p * w * ratio))
        board.add_up(eq(slope * base, sign * p * w * ratio * base), (base, scaled))
        board.have(ge(ratio))
        with board.case(eq(ratio)):
            board.have(eq(slope))
            _power_of_zero(board, ratio, dual)
            natural_power(board, base, p)
        z = _dual_point(board, ratio)
        with board.case(eq(base)):
            _power_of_zero(board, base, p)
            board.know(product(product(board.have(gt(sign * (p - 1))), positive), board.have(gt(ratio * z))))
        board.have(gt(base))
        board.have(gt(sign * p * (p - 1)))
        tangent = ge(sign * (power(base, p) - p * ratio * base + (p - 1) * ratio * z))
        board.know(product(positive, board.have(tangent, board.know(power_tangent(sign), p, base, z, ratio))))

    return steps


def _power_least(board: Board, at: At, ratio: Term, side: int = 1) -> None:
    """Where the weight and the ratio are positive, the gain reaches the conjugate."""
    at(side * _dual_point(board, ratio))


def _magnitude_least(board: Board, at: At) -> None:
    with board.case(eq(s)):
        _power_of_zero(board, magnitude(s / (p * w)), p / (p - 1))
        _at_zero(board, at)
    for side in (1, -1):
        with board.case(gt(side * s)):
            with board.case(eq(w)):
                at(side * board.large(side * s, c))
            board.have(gt(w))
            board.have(gt(side * s / (p * w)))
            _power_least(board, at, side * s / (p * w), side)


def _at_zero(board: Board, at: At) -> None:
    _power_of_zero(board, 0 * u, p)
    at(0)


def _fractional_least(board: Board, at: At) -> None:
    ratio = call("max", 0, s) / (p * w)
    without_weight(board, at)
    with board.case(le(s)):
        _power_of_zero(board, ratio, p / (p - 1))
        _at_zero(board, at)
    _power_least(board, at, s / (p * w))


def _with_power(board: Board, value: Term) -> Term:
    """The positive number whose power is `value`."""
    point = exp(log(value) / p)
    power_as_exp(board, point, p)
    board.have(eq(power(point, p), value), log_of_exp(log(value) / p), exp_of_log(board, value))
    return point


def _root_least(board: Board, at: At) -> None:
    without_weight(board, at)
    with board.case(ge(s)):
        point = _with_power(board, board.large(w, c))
        board.have(ge(s * point))
        at(point)
    _power_least(board, at, -s / (p * w))


def _negative_least(board: Board, at: At) -> None:
    without_weight(board, at)
    with board.case(gt(s)):
        t = board.large(s, c + w)
        _power_monotone(-1)(board, t, t**0)
        times_weight(board, le(power(t, p), 1))
        at(t)
    with board.case(eq(s)):
        _power_of_zero(board, s / (p * w), p / (p - 1))
        with board.case(lt(c)):
            at(_with_power(board, board.small(w, -c)))
    _power_least(board, at, s / (p * w))


def _power_monotone(sign: int) -> Callable[[Board, Term, Term], None]:
    """For an exponent of this sign, `first^p <= second^p`."""

    def steps(board: Board, first: Term, second: Term) -> None:
        low, high = (first, second)[::sign]
        board.have(all_of(gt(low), le(low, high)))
        board.know(product(board.have(gt(sign * p)), board.know(log_monotone(low, high))))
        for base in (first, second):
            power_as_exp(board, base, p)
        board.know(exp_monotone(p * log(first), p * log(second)))

    return steps


def _increasing_power(board: Board, small: Term, large: Term) -> None:
    with board.case(eq(small)):
        _power_of_zero(board, small, p)
        natural_power(board, large, p)
    _power_monotone(1)(board, small, large)


def _over_linear_monotone(numerator: Term) -> Callable[[Board, Symbol, Symbol], None]:
    def steps(board: Board, large: Symbol, small: Symbol) -> None:
        with board.case(eq(v)):
            board.have(eq(numerator))
        board.have(all_of(gt(v), gt(large())))
        board.know(product(board.have(ge(numerator / v / large())), board.have(le(v, large()))))

    return steps


def _mean_scaling(board: Board) -> None:
    board.have(ge(u))
    roots_in_order(board, root(u) * root(v), v * root(u / v))
    roots_in_order(board, v * root(u / v), root(u) * root(v))


def _mean_monotone(board: Board, large: Symbol, small: Symbol) -> None:
    board.have(all_of(ge(u), ge(v), ge(large())))
    board.know(product(board.have(ge(root(u))), roots_in_order(board, root(v), root(large()))))


_POSITIVE = call("max", 0, s)

SCRIPTS = {
    powers.SQUARE: Script(_square_bound(u), _square_least, squares_in_order),
    powers.SQUARED_NORM: Script(_squared_norm_bound, _squared_norm_least, squares_in_order),
    powers.SQUARED_POSITIVE_PART: Script(_positive_square_bound, _positive_square_least),
    powers.ABS_PLUS_SQUARE: Script(_shrinkage_bound, _shrinkage_least),
    powers.SQUARE_OVER_LINEAR: Script(monotone=_over_linear_monotone(u**2)),
    powers.SQUARED_NORM_OVER_LINEAR: Script(_orthogonal_to_zero, monotone=_over_linear_monotone(_ARGUMENTS)),
    powers.SQRT: Script(_sqrt_bound, _sqrt_least, lambda board, a, b: roots_in_order(board, root(b()), root(a()))),
    powers.GEOMETRIC_MEAN: Script(monotone=_mean_monotone, scaling=_mean_scaling),
    powers.RECIPROCAL: Script(_reciprocal_bound, _reciprocal_least),
    powers.MAGNITUDE_POWER: Script(
        _power_bound(1, magnitude(u), magnitude(s), magnitude(s / (p * w))),
        _magnitude_least,
        lambda board, a, b: _increasing_power(board, magnitude(a()), magnitude(b())),
    ),
    powers.POWER: Script(
        _power_bound(1, u, _POSITIVE, _POSITIVE / (p * w)),
        _fractional_least,
        lambda board, a, b: _increasing_power(board, a(), b()),
    ),
    powers.ROOT: Script(
        _power_bound(-1, u, s, -s / (p * w)), _root_least, lambda board, a, b: _increasing_power(board, b(), a())
    ),
    powers.NEGATIVE_POWER: Script(
        _power_bound(1, u, s, s / (p * w)), _negative_least, lambda board, a, b: _power_monotone(-1)(board, a(), b())
    ),
}
