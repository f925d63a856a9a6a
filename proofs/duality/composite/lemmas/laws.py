"""Facts about exp, log and powers that several proofs share, from the definitions and the cited facts of exp."""

from __future__ import annotations

from functools import cache

from proofs.duality.composite.lemmas.board import Board, closed
from proofs.kernel import (
    Operand,
    Term,
    Theorem,
    all_of,
    as_term,
    call,
    cite,
    definition,
    eq,
    exists,
    fresh,
    ge,
    gt,
    implies,
    le,
    lt,
    ne,
    product,
)
from proofs.tactics import prove, witness
from proofs.tactics.lemmas import equal_images, exp_above_tangent, log_of_exp

_NAMES = _A, _B, _X, _P = [fresh(name, "real") for name in "abxp"]
a, b, x, p = (name() for name in _NAMES)


def exp(exponent: Operand) -> Term:
    return call("exp", exponent)


def log(argument: Operand) -> Term:
    return call("log", argument)


def power(base: Operand, exponent: Operand) -> Term:
    return call("pow", base, exponent)


def exp_of_sum(board: Board, first: Operand, second: Operand) -> Theorem:
    return board.know(cite("exp_of_sum"), as_term(first), as_term(second))


def exp_of_log(board: Board, positive: Term) -> Theorem:
    board.have(gt(positive))
    return board.know(cite("exp_of_log"), positive)


def exp_tangent(board: Board, at: Term) -> Theorem:
    return board.know(cite("exp_tangent"), at)


@cache
def touching() -> Theorem:
    """The exponential meets its tangent at 0 only there: `exp(x) <= 1 + x` implies `x = 0`."""

    def steps(board: Board) -> None:
        with board.case(le(x, -1)):
            board.know(cite("exp_positive"), x)
        half, tangent = exp_of_sum(board, x / 2, x / 2), exp_tangent(board, x / 2)
        above = product(tangent, board.have(ge(exp(x / 2) + 1 + x / 2)))
        board.have(le(x**2, 0), above, half)

    return closed([_X], le(exp(x), 1 + x), eq(x), steps)


@cache
def young() -> Theorem:
    """For `a >= 0` and `b > 0`: `a*x <= b*exp(x) + a*log(a/b) - a`."""

    def steps(board: Board) -> None:
        with board.case(eq(a)):
            board.have(gt(b * exp(x)))
        _shifted_tangent(board)

    return closed([_A, _B, _X], all_of(ge(a), gt(b)), ge(_young_gap()), steps)


@cache
def young_tight() -> Theorem:
    """Equality in `young` implies `a = b*exp(x)`."""

    def steps(board: Board) -> None:
        with board.case(eq(a)):
            board.have(gt(b * exp(x)))
        _shifted_tangent(board)
        rest = x - log(a / b)
        board.have(le(exp(rest), 1 + rest))
        board.know(touching(), rest)
        board.have(eq(exp(rest), 1))

    return closed([_A, _B, _X], all_of(ge(a), gt(b), le(_young_gap())), eq(a, b * exp(x)), steps)


def _young_gap() -> Term:
    return b * exp(x) + a * log(a / b) - a - a * x


def _shifted_tangent(board: Board) -> None:
    positive, rest = board.have(gt(a)), x - log(a / b)
    inverse, parts = exp_of_log(board, a / b), exp_of_sum(board, log(a / b), rest)
    board.add_up(eq(b * exp(x), a * exp(rest)), (b, parts), (b * exp(rest), inverse))
    board.know(product(positive, exp_tangent(board, rest)))


def power_as_exp(board: Board, base: Term, exponent: Term) -> Theorem:
    board.have(gt(base))
    return board.have(eq(power(base, exponent), exp(exponent * log(base))), definition("pow", base, exponent))


@cache
def dual_point() -> Theorem:
    """For `a > 0` and `p != 1`, some `z > 0` has `z^p = a*z = a^(p/(p - 1))`. The slope of the power there is `p*a`."""
    z, root = fresh("z", "real"), log(a) / (p - 1)
    goal = exists(z, all_of(gt(z()), eq(power(z(), p), a * z()), eq(power(a, p / (p - 1)), a * z())))

    def steps(board: Board) -> None:
        inverse, parts = exp_of_log(board, a), exp_of_sum(board, log(a), root)
        board.add_up(eq(exp(log(a) + root), a * exp(root)), (1, parts), (exp(root), inverse))
        board.have(eq(exp(p * root), exp(log(a) + root)), board.have(eq(p * root, log(a) + root)))
        power_as_exp(board, a, p / (p - 1))
        power_as_exp(board, exp(root), p)
        board.have(eq(exp(p * log(exp(root))), exp(p * root)), log_of_exp(root))
        board.know(witness(goal, [exp(root)], lambda at: prove(at, board.context)))

    return closed([_P, _A], all_of(gt(a), ne(p, 1)), goal, steps)


@cache
def conjugate_power() -> Theorem:
    """For `x > 0` and `p != 1`: `(x^p/x)^(p/(p - 1)) = x^p`."""
    slope, dual = power(x, p) / x, p / (p - 1)

    def steps(board: Board) -> None:
        raised, inverse = power_as_exp(board, x, p), exp_of_log(board, x)
        lowered, parts = exp((p - 1) * log(x)), exp_of_sum(board, (p - 1) * log(x), log(x))
        value = board.add_up(eq(slope, lowered), (1 / x, raised), (1 / x, parts), (lowered / x, inverse))
        known = equal_images(log, slope, lowered, value), log_of_exp((p - 1) * log(x))
        exponent = board.add_up(
            eq(dual * log(slope), p * log(x)), (dual, board.have(eq(log(slope), (p - 1) * log(x)), *known))
        )
        board.know(equal_images(exp, dual * log(slope), p * log(x), exponent))
        power_as_exp(board, slope, dual)

    return closed([_P, _X], all_of(gt(x), ne(p, 1)), eq(power(slope, dual), power(x, p)), steps)


@cache
def power_tangent(sign: int) -> Theorem:
    """For positive `x` and `b` with `b^p = a*b`, `sign*(x^p - p*a*x + (p - 1)*a*b)` is positive, or else `x = b`.

    The sign is that of `p*(p - 1)`. This is Young's inequality for the exponential, at two points.
    """
    gap = sign * (power(x, p) - p * a * x + (p - 1) * a * b)
    exponents = all_of(gt(p), lt(p, 1)) if sign < 0 else gt(p * (p - 1))
    goal = all_of(ge(gap), implies(le(gap), eq(x, b)))

    def steps(board: Board) -> None:
        y = log(x) - log(b)
        powers = power_as_exp(board, x, p), power_as_exp(board, b, p)
        plain, raised = exp_of_sum(board, log(b), y), exp_of_sum(board, p * log(b), p * y)
        of_x, of_b = exp_of_log(board, x), exp_of_log(board, b)
        ratio = board.add_up(eq(x, b * exp(y)), (-1, of_x), (1, plain), (exp(y), of_b))
        slope = board.have(eq(power(b, p), a * b))
        scaled = eq(power(x, p), a * b * exp(p * y))
        known = board.add_up(scaled, (1, powers[0]), (1, raised), (-exp(p * y), powers[1]), (exp(p * y), slope))
        excess, scale = sign * (exp(p * y) - p * exp(y) + p - 1), board.have(gt(a * b))
        factored = board.add_up(eq(gap, a * b * excess), (sign, known), (-sign * p * a, ratio))
        with board.case(eq(y)):
            for times in (1, p):
                flat = equal_images(lambda z: exp(times * z), y, as_term(0), board.have(eq(y)))  # noqa: B023
                board.equate(exp(times * y), 1, flat)
            board.have(eq(gap), factored)
            board.have(eq(x, b), ratio)
        board.know(product(scale, board.know(_bernoulli(sign), p, y)))

    return closed([_P, _X, _B, _A], all_of(exponents, gt(x), gt(b), gt(a), eq(power(b, p), a * b)), goal, steps)


def _above_tangent(board: Board, at: Term, point: Term, strictly: bool) -> Theorem:
    """`exp(point) >= exp(at)*(1 + point - at)`."""
    if not strictly:
        return exp_above_tangent(at, point)
    rest = point - at
    board.have(ne(rest))
    tangent = board.have(gt(exp(rest), 1 + rest), board.know(touching(), rest))
    return board.add_up(gt(exp(point), exp(at) * (1 + rest)), (exp(at), tangent), (1, exp_of_sum(board, at, rest)))


@cache
def _bernoulli(sign: int) -> Theorem:
    """`sign*(exp(p*x) - p*exp(x) + p - 1) > 0` for `x != 0`: the exponential is strictly convex on 0, `x` and `p*x`."""
    zero = as_term(0)

    def mix(board: Board, middle: Term, *ends: tuple[Term, Term]) -> None:
        for position, (point, share) in enumerate(ends):
            board.know(product(board.have(gt(share)), _above_tangent(board, middle, point, strictly=not position)))

    def steps(board: Board) -> None:
        if sign < 0:
            return mix(board, p * x, (zero, 1 - p), (x, p))
        with board.case(gt(p, 1)):
            mix(board, x, (zero, p - 1), (p * x, as_term(1)))
        with board.case(ge(p)):
            board.times(ge(p), le(p, 1))
        return mix(board, zero, (x, -p), (p * x, as_term(1)))

    exponents = all_of(gt(p), lt(p, 1)) if sign < 0 else gt(p * (p - 1))
    return closed([_P, _X], all_of(exponents, ne(x)), gt(sign * (exp(p * x) - p * exp(x) + p - 1)), steps)
