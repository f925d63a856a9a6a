"""Proofs about squares, roots, reciprocals and other powers."""

from __future__ import annotations

from collections.abc import Callable

from proofs.duality.functions import powers
from proofs.duality.functions.lemmas.board import Board
from proofs.duality.functions.lemmas.exponential import without_weight
from proofs.duality.functions.lemmas.laws import (
    conjugate_power,
    dual_point,
    exp,
    exp_of_log,
    log,
    power,
    power_as_exp,
    power_tangent,
)
from proofs.duality.functions.lemmas.norms import magnitude, root, roots_in_order, squares_in_order, vector
from proofs.duality.functions.lemmas.symbols import ENTRIES, SS, US, At, K, Script, Steps, c, k, n, p, s, total, u, v, w
from proofs.duality.reasoning import root_of_zero
from proofs.kernel import (
    Symbol,
    Term,
    Theorem,
    all_of,
    as_term,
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
    within,
)
from proofs.tactics import term_of
from proofs.tactics.lemmas import cauchy_schwarz, equal_images, exp_monotone, log_monotone, log_of_exp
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
    board.add_up(board.goal, (u, square(root(-s) - root(w) / u)))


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
            board.add_up(eq(p * w * ratio * base), (p * w * base, board.have(eq(ratio))))
            board.add_up(eq(p * w * ratio), (p * w, board.have(eq(ratio))))
            _power_of_zero(board, ratio, dual)
            natural_power(board, base, p)
            board.times(gt(w), ge(power(base, p)))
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
        board.times(ge(w), le(power(t, p), 1))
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
    board.add_up(board.goal, (-root(-s) - root(w) / u, zero))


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


def _power_tight(sign: int, sides: tuple[int, ...], slope: Term, ratio: Term) -> Steps:
    """For `sign*(side*u)^p` on each side of 0, where the conjugate is a power of `ratio`."""

    def steps(board: Board) -> None:
        with board.case(eq(w)):
            for side in sides:
                with board.case(gt(side * u)):
                    board.cancel(side * u, ge(side * s))
        board.have(gt(w))
        board.have(ge(ratio))
        board.have(eq(slope, sign * p * w * ratio))
        with board.case(eq(ratio)):
            _power_of_zero(board, ratio, p / (p - 1))
            board.add_up(eq(p * w * ratio), (p * w, board.have(eq(ratio))))
            for side in sides:
                with board.case(gt(side * u)):
                    board.have(gt(w * power(side * u, p)))
                    board.times(le(side * s), gt(side * u))
            board.have(eq(u))
        z = _dual_point(board, ratio)
        with board.case(eq(u)):
            _power_of_zero(board, u, p)
            board.know(product(product(board.have(gt(sign * (p - 1))), board.have(gt(w))), board.have(gt(ratio * z))))
        for side in sides:
            with board.case(gt(side * u)):
                base = side * u
                shortfall = board.times(le(side * s, sign * p * w * ratio), gt(base))
                gap = sign * (power(base, p) - p * ratio * base + (p - 1) * ratio * z)
                board.have(gt(sign * p * (p - 1)))
                board.know(power_tangent(sign), p, base, z, ratio)
                board.times(ge(gap), gt(w))
                board.cancel(w, le(gap))
                same = board.have(eq(base, z))
                raised = equal_images(lambda x: power(x, p), base, z, same)
                value = board.add_up(
                    eq(power(base, p), ratio * base),
                    (1, raised),
                    (1, board.have(eq(power(z, p), ratio * z))),
                    (-ratio, same),
                )
                exact = board.have(eq(term_of(shortfall)))
                board.add_up(eq(s, sign * p * w * power(base, p) / u), (-1 / u, exact), (-sign * p * w / u, value))

    return steps


def _power_reaches(sign: int, sides: tuple[int, ...], ratio: Term) -> Steps:
    def steps(board: Board) -> None:
        for side in sides:
            with board.case(gt(side * u)):
                base = side * u
                slope = power(base, p) / base
                board.have(gt(slope))
                board.equate(s, sign * p * w * power(base, p) / u)
                with board.case(eq(w)):
                    pass
                board.have(gt(w * p**2 * slope), board.have(gt(w)))
                board.have(gt(sign * p * (p - 1)))
                board.equate(power(ratio, p / (p - 1)), power(base, p), board.know(conjugate_power(), p, base))
        board.have(eq(u))
        _power_of_zero(board, u, p)
        with board.case(eq(w)):
            pass
        board.have(gt(w))
        _power_of_zero(board, ratio, p / (p - 1))

    return steps


def _power(
    sign: int,
    sides: tuple[int, ...],
    size: Callable[[Term], Term],
    least: Callable[[Board, At], None],
    monotone: Callable[[Board, Symbol, Symbol], None],
) -> Script:
    """For a power that is defined on these sides of 0, whose conjugate depends on the `size` of the slope."""
    even = len(sides) > 1
    ratio = magnitude(s / (p * w)) if even else sign * size(s) / (p * w)
    bound = _power_bound(sign, magnitude(u) if even else u, size(s), ratio)
    return Script(bound, least, monotone, _power_tight(sign, sides, size(s), ratio), _power_reaches(sign, sides, ratio))


SCRIPTS = {
    powers.SQUARE: Script(_square_bound(u), _square_least, squares_in_order),
    powers.SQUARED_NORM: Script(_squared_norm_bound, _squared_norm_least, squares_in_order),
    powers.SQUARED_POSITIVE_PART: Script(
        _positive_square_bound,
        _positive_square_least,
        _positive_square_monotone,
        _positive_square_tight,
        _positive_square_reaches,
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
    ),
    powers.GEOMETRIC_MEAN: Script(monotone=_mean_monotone, scaling=_mean_scaling),
    powers.RECIPROCAL: Script(_reciprocal_bound, _reciprocal_least, tight=_reciprocal_tight),
    powers.MAGNITUDE_POWER: _power(
        1,
        (1, -1),
        magnitude,
        _magnitude_least,
        lambda board, a, b: _increasing_power(board, magnitude(a()), magnitude(b())),
    ),
    powers.POWER: _power(
        1, (1,), lambda x: call("max", 0, x), _fractional_least, lambda board, a, b: _increasing_power(board, a(), b())
    ),
    powers.ROOT: _power(-1, (1,), as_term, _root_least, lambda board, a, b: _increasing_power(board, b(), a())),
    powers.NEGATIVE_POWER: _power(
        1, (1,), as_term, _negative_least, lambda board, a, b: _power_monotone(-1)(board, a(), b())
    ),
}
