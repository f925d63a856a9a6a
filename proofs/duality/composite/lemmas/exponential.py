"""Proofs about exp, log, entropy, the logistic loss and log-sum-exp."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from proofs.duality.composite.lemmas.board import Board, Ranges
from proofs.duality.composite.lemmas.laws import exp, exp_of_log, exp_of_sum, log, touching, young, young_tight
from proofs.duality.composite.lemmas.norms import vector
from proofs.duality.composite.lemmas.symbols import (
    ENTRIES,
    SS,
    US,
    At,
    K,
    Script,
    Steps,
    c,
    instance,
    k,
    n,
    p,
    r,
    s,
    total,
    u,
    v,
    w,
)
from proofs.functions import exponential
from proofs.kernel import ONE, ZERO, Symbol, Term, add, all_of, call, eq, for_each, ge, gt, le, lt, product, substitute
from proofs.meaning.lowering import fold_over, for_all
from proofs.tactics import term_of
from proofs.tactics.lemmas import equal_images, exp_monotone, log_monotone, log_of_exp, log_of_product, log_tangent


def _exp_bound(board: Board) -> None:
    with board.case(eq(w)):
        board.have(eq(s))
    board.have(gt(w))
    board.know(young(), s, w, u)


def _exp_least(board: Board, at: At) -> None:
    with board.case(lt(s)):
        t = board.large(-s, c + w)
        board.know(exp_monotone(-t, ZERO))
        board.times(ge(w), le(exp(-t), 1))
        at(-t)
    with board.case(eq(w)):
        with board.case(gt(s)):
            at(board.large(s, c))
        board.have(eq(s))
        at(0)
    board.have(gt(w))
    with board.case(gt(s)):
        board.equate(exp(log(s / w)), s / w, exp_of_log(board, s / w))
        at(log(s / w))
    board.have(eq(s))
    with board.case(lt(c)):
        t = board.small(w, -c)
        board.equate(exp(log(t)), t, exp_of_log(board, t))
        at(log(t))


def without_weight(board: Board, at: At) -> None:
    """For `w = 0`, the gain is `s*u` on the positive numbers."""
    with board.case(eq(w)):
        with board.case(gt(s)):
            at(board.large(s, c))
        with board.case(lt(c)):
            at(board.small(-s, -c))
    board.have(gt(w))


def _log_bound(board: Board) -> None:
    with board.case(eq(w)):
        board.have(le(s * u))
    board.have(gt(w))
    board.have(lt(s))
    board.know(log_of_product(-s / w, u))
    board.know(log_tangent(-s * u / w))
    board.times(ge(w), le(log(-s / w) + log(u), -s * u / w - 1))


def _log_least(board: Board, at: At) -> None:
    without_weight(board, at)
    with board.case(ge(s)):
        t = board.large(w, c)
        board.equate(log(exp(t)), t, log_of_exp(t))
        board.have(ge(s * exp(t)))
        at(exp(t))
    board.have(lt(s))
    board.know(log_of_product(-s / w, -w / s))
    board.equate(log(-w / s), -log(-s / w))
    at(-w / s)


def _entropy_bound(board: Board) -> None:
    with board.case(eq(w)):
        board.have(le(s))
    board.know(product(board.have(gt(w)), board.know(young(), u, p, s / w - 1)))


def _entropy_least(board: Board, at: At) -> None:
    without_weight(board, at)
    board.equate(log(exp(s / w - 1)), s / w - 1, log_of_exp(s / w - 1))
    at(p * exp(s / w - 1))


def _share_bound(board: Board, share: Term, exponent: Term, everything: Term) -> None:
    """Young's inequality for one term of a log-sum-exp, with `exp(exponent)/everything` for its softmax."""
    board.know(young(), share, w, exponent - log(everything))
    inverse, parts = exp_of_log(board, everything), exp_of_sum(board, exponent - log(everything), log(everything))
    softmax = exp(exponent - log(everything))
    value = exp(exponent) / everything
    same = board.add_up(eq(softmax, value), (-1 / everything, parts), (-softmax / everything, inverse))
    board.equate(softmax, value, same)


def _pair_bound(other_share: Term, other_exponent: Term) -> Callable[[Board], None]:
    def steps(board: Board) -> None:
        with board.case(eq(w)):
            board.have(eq(s))
            board.have(eq(other_share))
        board.have(gt(w))
        for share, exponent in ((s, u), (other_share, other_exponent)):
            _share_bound(board, share, exponent, exp(u) + exp(other_exponent))
        everything = exp(u) + exp(other_exponent)
        board.add_up(eq(w * everything / everything, w))
        board.add_up(eq((s + other_share - w) * log(everything)), (log(everything), board.have(eq(s + other_share, w))))

    return steps


def _nudged(board: Board, share: Term, nudge: Term) -> None:
    """Raising a share, which may be 0, inside its logarithm does not lower `share*log(share/w)`."""
    with board.case(eq(share)):
        board.add_up(
            eq(share * (log(share / w) - log(share / w + nudge))),
            (log(share / w) - log(share / w + nudge), board.have(eq(share))),
        )
    positive = board.have(gt(share))
    board.know(product(positive, board.have(gt(1 / w))))
    board.know(log_monotone(share / w, share / w + nudge))
    board.know(product(positive, board.have(le(log(share / w), log(share / w + nudge)))))


def _pair_least(other: Term, at_pair: Callable[[Board, At, Term, Term], object]) -> Callable[[Board, At], None]:
    """The script for `log(exp(u) + exp(v))`, where `other` is the slope in `v`."""

    def least(board: Board, at: At) -> None:
        for sign in (1, -1) if other == r else ():
            with board.case(gt(sign * (s + r - w))):
                t = sign * board.large(sign * (s + r - w), c + w * log(2))
                board.equate(log(2 * exp(t)), log(2) + t, board.know(log_of_product(ONE + 1, exp(t))), log_of_exp(t))
                at(t, t)
        board.have(eq(s + other, w))
        for share, point in ((s, (ONE, ZERO)), (other, (ZERO, ONE))):
            with board.case(lt(share)):
                t = board.large(-share, c + w * log(2))
                board.know(exp_monotone(-t, ZERO))
                board.know(log_monotone(1 + exp(-t), ONE + 1))
                board.times(ge(w), le(log(1 + exp(-t)), log(2)))
                at_pair(board, at, -t * point[0], -t * point[1])
        with board.case(eq(w)):
            board.have(eq(s))
            board.have(eq(other))
            at_pair(board, at, ZERO, ZERO)
        board.have(gt(w))
        conjugate = s * log(s / w) + other * log(other / w)
        with board.case(gt(conjugate, c)):
            t = board.small(2 * w, conjugate - c)
            for share in (s, other):
                board.times(ge(share), gt(1 / w))
                exp_of_log(board, share / w + t)
                board.termwise([], le(share * log(share / w), share * log(share / w + t)), _steps(_nudged, share, t))
            whole = exp(log(s / w + t)) + exp(log(other / w + t))
            board.have(eq(whole, 1 + 2 * t))
            board.know(log_tangent(whole))
            board.times(ge(w), le(log(whole), 2 * t))
            at_pair(board, at, log(s / w + t), log(other / w + t))

    return least


def _steps(steps: Callable[..., None], *arguments: Term) -> Callable[[Board], None]:
    return lambda board: steps(board, *arguments)


def _at_difference(board: Board, at: At, first: Term, second: Term) -> None:
    """The logistic loss at `first - second` is the log-sum-exp of the two, less `second`."""
    if second != ZERO:
        inside, parts = 1 + exp(first - second), exp_of_sum(board, first - second, second)
        whole = board.add_up(eq(exp(first) + exp(second), inside * exp(second)), (1, parts))
        same = equal_images(log, exp(first) + exp(second), inside * exp(second), whole)
        board.know(log_of_product(inside, exp(second)))
        board.equate(log(inside), log(exp(first) + exp(second)) - second, same, log_of_exp(second))
    at(first - second)


def _sum_bound(board: Board) -> None:
    everything = total(exp(US(k)))
    with board.case(eq(w)):
        _no_shares(board, SS(k) * US(k), SS(k) * log(SS(k) / w))
    board.have(gt(w))
    board.have(gt(everything))
    board.add_up(eq((total(SS(k)) - w) * log(everything)), (log(everything), board.have(eq(total(SS(k)), w))))
    each = le(SS(k) * (US(k) - log(everything)), w * exp(US(k)) / everything + SS(k) * log(SS(k) / w) - SS(k))
    board.termwise(ENTRIES, each, _steps(_share_bound, SS(k), US(k), everything))


def _no_shares(board: Board, *terms: Term) -> None:
    board.have(for_each(K, 1, n, eq(SS(k))))
    for term in terms:
        board.termwise(ENTRIES, eq(term))


def _sum_least(board: Board, at: At) -> None:
    shares, conjugate = total(SS(k)), total(SS(k) * log(SS(k) / w))
    for sign in (1, -1):
        with board.case(gt(sign * (shares - w))):
            t = sign * board.large(sign * (shares - w), c + w * log(n))
            board.equate(log(n * exp(t)), log(n) + t, board.know(log_of_product(n, exp(t))), log_of_exp(t))
            at(vector(t))
    board.have(eq(shares, w))
    with board.case((natural := for_each(K, 1, n, ge(SS(k)))).negation):
        j = board.obtain(board.have(natural.negation))()
        t = board.large(-SS(j), c + w * log(n))
        entry = -t * call("delta", k - j)
        board.termwise(ENTRIES, le(exp(entry), 1), lambda one: one.know(exp_monotone(entry, ZERO)))
        board.know(log_monotone(total(exp(entry)), n))
        board.times(ge(w), le(log(total(exp(entry))), log(n)))
        at(vector(entry))
    with board.case(eq(w)):
        _no_shares(board, SS(k) * log(SS(k) / w))
        at(vector(0))
    board.have(gt(w))
    with board.case(gt(conjugate, c)):
        t = board.small(n * w, conjugate - c)
        entry = log(SS(k) / w + t)
        board.termwise(ENTRIES, le(SS(k) * log(SS(k) / w), SS(k) * entry), _steps(_nudged, SS(k), t))
        board.termwise(ENTRIES, eq(exp(entry), SS(k) / w + t), lambda one: exp_of_log(one, SS(k) / w + t))
        board.have(eq(total(exp(entry)), 1 + n * t))
        board.know(log_tangent(total(exp(entry))))
        board.times(ge(w), le(log(total(exp(entry))), n * t))
        at(vector(entry))


def _under_log(inside: Term) -> Callable[[Board, Symbol, Symbol], None]:
    def steps(board: Board, small: Symbol, large: Symbol) -> None:
        low, high = (name(*(k,) * name.arity) for name in (small, large))
        board.termwise(ENTRIES[: small.arity], le(exp(low), exp(high)), lambda one: one.know(exp_monotone(low, high)))
        board.know(log_monotone(substitute(inside, {large: small}), inside))

    return steps


def _relative_monotone(board: Board, large: Symbol, small: Symbol) -> None:
    with board.case(eq(u)):
        pass
    positive = board.have(gt(u))
    board.have(gt(small()))
    board.have(gt(large()))
    board.have(le(u / large(), u / small()), product(board.have(gt(u / large() / small())), board.have(le(v, large()))))
    board.know(log_monotone(u / large(), u / small()))
    board.know(product(positive, board.have(le(log(u / large()), log(u / small())))))


def _difference_monotone(board: Board, large: Symbol, small: Symbol) -> None:
    with board.case(eq(u)):
        pass
    board.have(gt(small()))
    board.know(product(board.have(gt(u)), board.know(log_monotone(small(), large()))))


def _difference_scaling(board: Board) -> None:
    with board.case(eq(u)):
        pass
    board.have(gt(u))
    board.know(log_of_product(u / v, v))


def _exp_tight(board: Board) -> None:
    with board.case(eq(w)):
        board.have(eq(s))
    instance(board, young_tight(), (s, w, u), all_of(ge(s), gt(w), le(w * exp(u) + s * log(s / w) - s - s * u)))


def _exp_reaches(board: Board) -> None:
    board.equate(s, w * exp(u))
    with board.case(eq(w)):
        pass
    board.have(gt(w))
    board.equate(log(exp(u)), u, log_of_exp(u))


def _log_tight(board: Board) -> None:
    with board.case(eq(w)):
        board.cancel(u, ge(s))
    board.have(all_of(gt(w), lt(s)))
    board.know(log_of_product(-s / w, u))
    x = -s * u / w
    board.times(ge(s * u + w * log(u) + w + w * log(-s / w)), gt(1 / w))
    instance(board, touching(), (log(x),), le(exp(log(x)), 1 + log(x)), exp_of_log(board, x))
    one = board.have(eq(x, 1), equal_images(exp, log(x), ZERO, board.have(eq(log(x)))))
    board.certify_goal((-w / u, one))


def _log_reaches(board: Board) -> None:
    board.equate(s, -w / u)
    with board.case(eq(w)):
        pass
    board.have(gt(w / u), board.have(gt(w)))
    board.equate(log(1 / u), -log(u), board.know(log_of_product(u, 1 / u)))


def _entropy_tight(board: Board) -> None:
    with board.case(eq(w)):
        board.have(le(s))
        with board.case(gt(u)):
            board.cancel(u, ge(s))
    board.have(gt(w))
    x = s / w - 1
    board.times(ge(s * u - w * u * log(u / p) - w * p * exp(x)), gt(1 / w))
    instance(board, young_tight(), (u, p, x), all_of(ge(u), gt(p), le(p * exp(x) + u * log(u / p) - u - u * x)))
    board.have(gt(p * exp(x)))
    ratio = board.add_up(eq(u / p, exp(x)), (1 / p, board.have(eq(u, p * exp(x)))))
    board.equate(log(u / p), x, equal_images(log, u / p, exp(x), ratio), log_of_exp(x))


def _entropy_reaches(board: Board) -> None:
    with board.case(eq(u)):
        board.have(eq(w))
    board.have(gt(u))
    board.equate(s, w * (log(u / p) + 1))
    with board.case(eq(w)):
        pass
    board.have(gt(w))
    board.equate(exp(log(u / p)), u / p, exp_of_log(board, u / p))


def _softmax(ranges: Ranges, pairs: Sequence[tuple[Term, Term]]) -> tuple[Steps, Steps]:
    """For the log-sum-exp of these pairs of a share and an exponent: `tight` and `reaches`."""
    everything = fold_over("sum", ranges, add(exp(exponent) for _, exponent in pairs))

    def gap(share: Term, exponent: Term) -> Term:
        return w * exp(exponent) / everything + share * (log(share / w) - 1 - exponent + log(everything))

    def bounds(board: Board) -> None:
        for pair in pairs:
            _share_bound(board, *pair, everything)

    def each_tight(board: Board) -> None:
        bounds(board)
        for share, exponent in pairs:
            x = exponent - log(everything)
            equality = le(w * exp(x) + share * log(share / w) - share - share * x)
            instance(board, young_tight(), (share, w, x), all_of(ge(share), gt(w), equality))

    def tight(board: Board) -> None:
        with board.case(eq(w)):
            board.have(for_all(ranges, all_of(*(eq(share) for share, _ in pairs))))
        board.have(all_of(gt(w), gt(everything)))
        shares = board.have(eq(fold_over("sum", ranges, add(share for share, _ in pairs)), w))
        board.add_up(eq(term_of(shares) * log(everything)), (log(everything), shares))
        board.add_up(eq(w * everything / everything, w))
        board.all_vanish(ranges, add(gap(*pair) for pair in pairs), bounds)
        board.each(ranges, all_of(*(eq(share, w * exp(x) / everything) for share, x in pairs)), each_tight)

    def logarithms(board: Board) -> None:
        for share, exponent in pairs:
            value = exp(exponent) / everything
            ratio = board.add_up(eq(share / w, value), (1 / w, board.have(eq(share, w * value))))
            board.know(equal_images(log, share / w, value, ratio))
            board.know(log_of_product(value, everything))
            back = board.add_up(eq(value * everything, exp(exponent)))
            facts = equal_images(log, value * everything, exp(exponent), back), log_of_exp(exponent)
            same = board.have(eq(log(share / w), exponent - log(everything)), *facts)
            board.add_up(eq(share * term_of(same)), (share, same))

    def reaches(board: Board) -> None:
        board.have(gt(everything))
        board.add_up(eq(w * everything / everything, w))
        for share, exponent in pairs:
            value = w * exp(exponent) / everything
            board.termwise(ranges, eq(share, value))
            board.each(ranges, ge(share), partial(Board.have, formula=ge(value)))
        shares = board.have(eq(fold_over("sum", ranges, add(share for share, _ in pairs)), w))
        with board.case(eq(w)):
            board.equate(pairs[0][0], 0, ranges=ranges)
        board.have(gt(w))
        board.add_up(eq(term_of(shares) * log(everything)), (log(everything), shares))
        board.termwise(
            ranges, eq(add(share * (log(share / w) - x + log(everything)) for share, x in pairs)), logarithms
        )

    return tight, reaches


SCRIPTS = {
    exponential.EXP: Script(
        _exp_bound,
        _exp_least,
        lambda board, a, b: board.know(exp_monotone(a(), b())),
        _exp_tight,
        _exp_reaches,
        slope=lambda _: [exp(u)],
    ),
    exponential.LOG: Script(
        _log_bound,
        _log_least,
        lambda board, a, b: board.know(log_monotone(b(), a())),
        _log_tight,
        _log_reaches,
        slope=lambda _: [-1 / u],
    ),
    exponential.ENTROPY: Script(
        _entropy_bound,
        _entropy_least,
        None,
        _entropy_tight,
        _entropy_reaches,
        slope=lambda _: [log(u / p) + 1],
        steep=True,
    ),
    exponential.RELATIVE_ENTROPY: Script(monotone=_relative_monotone),
    exponential.LOG_DIFFERENCE: Script(monotone=_difference_monotone, scaling=_difference_scaling),
    exponential.LOGISTIC: Script(
        _pair_bound(w - s, ZERO),
        _pair_least(w - s, _at_difference),
        _under_log(1 + exp(u)),
        *_softmax([], [(s, u), (w - s, ZERO)]),
        slope=lambda _: [exp(u) / (1 + exp(u))],
    ),
    exponential.LOG_ADD_EXP: Script(
        _pair_bound(r, v),
        _pair_least(r, lambda _, at, *point: at(*point)),
        _under_log(exp(u) + exp(v)),
        *_softmax([], [(s, u), (r, v)]),
        slope=lambda _: [exp(x) / (exp(u) + exp(v)) for x in (u, v)],
    ),
    exponential.LOG_SUM_EXP: Script(
        _sum_bound,
        _sum_least,
        _under_log(total(exp(US(k)))),
        *_softmax(ENTRIES, [(SS(k), US(k))]),
        slope=lambda _: [vector(exp(US(k)) / total(exp(US(k))))],
    ),
}
