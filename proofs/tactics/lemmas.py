"""Standard results, proved from the kernel's rules and the cited facts about `exp`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, wraps

from proofs.kernel import (
    ONE,
    Formula,
    Operand,
    Symbol,
    Term,
    Theorem,
    all_of,
    as_term,
    assume,
    call,
    cite,
    combine,
    congruence,
    discharge,
    eq,
    fresh,
    ge,
    gt,
    le,
    lt,
    product,
    square,
    substitute,
    summation,
)
from proofs.tactics.binders import summed
from proofs.tactics.context import Context
from proofs.tactics.evidence import show
from proofs.tactics.linear import antisymmetry
from proofs.tactics.logic import apply, contradiction, generalise_all, specialise_all


def exp(x: Operand) -> Term:
    return call("exp", x)


def log(x: Operand) -> Term:
    return call("log", x)


def cited(name: str, *values: Operand) -> Theorem:
    return specialise_all(cite(name), map(as_term, values))


def _lemma(proof: Callable[..., Theorem]) -> Callable[..., Theorem]:
    """Prove it once for arbitrary reals, where no term can collapse, and use instances of that."""

    @cache
    def general(count: int) -> Theorem:
        variables = [fresh("x", "real") for _ in range(count)]
        return generalise_all(variables, proof(*(variable() for variable in variables)))

    @wraps(proof)
    def at(*values: Operand) -> Theorem:
        return specialise_all(general(len(values)), map(as_term, values))

    return at


def _under(premises: list[Formula], theorem: Theorem) -> Theorem:
    return discharge(all_of(*premises), theorem)


def equal_at(build: Callable[..., Term], parts: Sequence[Term], position: int, new: Term, equal: Theorem) -> Theorem:
    """From `parts[position] = new`, that `build(*parts)` keeps its value when that part is replaced."""
    return equal_images(
        lambda hole: build(*parts[:position], hole, *parts[position + 1 :]), parts[position], new, equal
    )


def equal_images(function: Callable[[Term], Term], left: Term, right: Term, equal: Theorem) -> Theorem:
    """From `left = right`, `function(left) = function(right)`."""
    hole = fresh("hole", "integer" if left.whole and right.whole else "real")
    return apply(congruence(hole, function(hole()), left, right), equal)


@_lemma
def exp_above_tangent(a: Term, b: Term) -> Theorem:
    """`exp(b) >= exp(a) * (1 + b - a)`."""
    scaled = product(cited("exp_positive", a), cited("exp_tangent", b - a))
    return combine(ge(exp(b), exp(a) * (1 + b - a)), [(1, scaled), (1, cited("exp_of_sum", a, b - a))])


def _exp_order(order: Callable[[Term, Term], Formula], a: Term, b: Term) -> Theorem:
    rise = product(cited("exp_positive", a), assume(order(a, b)))
    goal = (lt if order is lt else le)(exp(a), exp(b))
    return discharge(order(a, b), combine(goal, [(1, rise), (1, exp_above_tangent(a, b))]))


@_lemma
def exp_monotone(a: Term, b: Term) -> Theorem:
    """`a <= b` implies `exp(a) <= exp(b)`."""
    return _exp_order(le, a, b)


@_lemma
def exp_strictly_monotone(a: Term, b: Term) -> Theorem:
    """`a < b` implies `exp(a) < exp(b)`."""
    return _exp_order(lt, a, b)


def exp_of_multiple(a: Term, times: int) -> Theorem:
    """`exp(times * a) = exp(a)^times`, for a positive whole number."""
    steps = [(exp(a) ** (times - k - 1), cited("exp_of_sum", a * k, a)) for k in range(1, times)]
    return combine(eq(exp(a * times), exp(a) ** times), steps)


def _exp_of_log(x: Term) -> Theorem:
    return apply(cited("exp_of_log", x), assume(gt(x)))


@_lemma
def log_of_exp(x: Term) -> Theorem:
    """`log(exp(x)) = x`."""
    back = log(exp(x))
    same = apply(cited("exp_of_log", exp(x)), cited("exp_positive", x))

    def at_least(a: Term, b: Term, direction: int) -> Theorem:
        return contradiction(
            ge(a, b), lambda below: combine(gt(0), [(1, apply(exp_strictly_monotone(a, b), below)), (direction, same)])
        )

    return antisymmetry(at_least(back, x, 1), at_least(x, back, -1))


@_lemma
def log_of_product(a: Term, b: Term) -> Theorem:
    """`a > 0` and `b > 0` imply `log(a*b) = log(a) + log(b)`."""
    both = log(a) + log(b)
    parts = [(ONE, cited("exp_of_sum", log(a), log(b))), (exp(log(b)), _exp_of_log(a)), (a, _exp_of_log(b))]
    logs = equal_images(log, exp(both), a * b, combine(eq(exp(both), a * b), parts))
    return _under([gt(a), gt(b)], combine(eq(log(a * b), both), [(-1, logs), (1, log_of_exp(both))]))


@_lemma
def log_tangent(x: Term) -> Theorem:
    """`x > 0` implies `log(x) <= x - 1`."""
    return discharge(gt(x), combine(le(log(x), x - 1), [(1, cited("exp_tangent", log(x))), (-1, _exp_of_log(x))]))


def _log_order(strict: bool, a: Term, b: Term) -> Theorem:
    order, back = (lt, exp_monotone) if strict else (le, exp_strictly_monotone)
    known = [(1, assume(order(a, b))), (-1, _exp_of_log(a)), (1, _exp_of_log(b))]
    ordered = contradiction(
        order(log(a), log(b)), lambda denial: combine(gt(0), [(1, apply(back(log(b), log(a)), denial)), *known])
    )
    return _under([gt(a), gt(b), order(a, b)], ordered)


@_lemma
def log_monotone(a: Term, b: Term) -> Theorem:
    """`a > 0`, `b > 0` and `a <= b` imply `log(a) <= log(b)`."""
    return _log_order(False, a, b)


@_lemma
def log_strictly_monotone(a: Term, b: Term) -> Theorem:
    """`a > 0`, `b > 0` and `a < b` imply `log(a) < log(b)`."""
    return _log_order(True, a, b)


def cauchy_schwarz(
    index: Symbol, low: Operand, high: Operand, a: Term, b: Term, context: Context, weight: Operand = 1
) -> Theorem:
    """`(sum w a b)^2 <= (sum w a^2) (sum w b^2)`, by Lagrange's identity, where `w` is evidently not negative."""
    w, i, j = as_term(weight), fresh(), fresh()
    wi, ai, bi, wj, aj, bj = (substitute(term, {index: at}) for at in (i, j) for term in (w, a, b))

    def termwise(local: Context) -> Theorem:
        return product(product(show(ge(wi), local), show(ge(wj), local)), square(ai * bj - aj * bi))

    aa, ab, bb = (summation(index, low, high, w * pair) for pair in (a * a, a * b, b * b))
    return combine(le(ab**2, aa * bb), [(ONE / 2, summed([(i, low, high), (j, low, high)], termwise, context))])
