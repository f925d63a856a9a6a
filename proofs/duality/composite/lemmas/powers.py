"""Proofs about powers with any exponent."""

from __future__ import annotations

from collections.abc import Callable

from proofs.duality.composite.lemmas.board import Board
from proofs.duality.composite.lemmas.exponential import without_weight
from proofs.duality.composite.lemmas.laws import (
    conjugate_power,
    dual_point,
    exp,
    exp_of_log,
    log,
    power,
    power_as_exp,
    power_tangent,
)
from proofs.duality.composite.lemmas.norms import magnitude
from proofs.duality.composite.lemmas.symbols import At, Script, Steps, c, p, s, u, w
from proofs.functions import powers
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
)
from proofs.tactics import term_of
from proofs.tactics.lemmas import equal_images, exp_monotone, log_monotone, log_of_exp
from proofs.tactics.logic import specialise_all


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
            _power_of_zero(one, base, exponent)
        power_as_exp(one, base, exponent)
        one.have(gt(exp(exponent * log(base))))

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
    return Script(
        bound,
        least,
        monotone,
        _power_tight(sign, sides, size(s), ratio),
        _power_reaches(sign, sides, ratio),
        slope=lambda _: [sign * p * power(magnitude(u), p) / u],
        steep=sign < 0,
    )


SCRIPTS = {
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
