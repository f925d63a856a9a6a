"""Equations about a product over a range: its last factors, its parts, and how `exp` and `log` pass through it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import permutations

from proofs.kernel import (
    ONE,
    Call,
    Fold,
    Operand,
    Symbol,
    Term,
    Theorem,
    as_term,
    assume,
    call,
    combine,
    conjunct,
    definition,
    eq,
    fold,
    fresh,
    from_monomial,
    ge,
    gt,
    implies,
    split,
    substitute,
    summation,
    within,
)
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, detach, evident, show, split_sum, up_to
from proofs.tactics.lemmas import cited, equal_images, exp, log, log_of_exp
from proofs.tactics.logic import apply, term_of, trivial
from proofs.tactics.ranges import MAX_UNROLLED

Step = Callable[[Term, Context], Theorem]
"""Where `0 <= k < n`, that a closed form at `k + 1` is the one at `k` times the next factor."""


def products(term: Term) -> list[Fold]:
    return [atom for atom in term.atoms if isinstance(atom, Fold) and atom.kind == "prod"]


def split_product(index: Symbol, middle: Operand, count: Operand, body: Term, context: Context) -> Theorem:
    """A product over `1..count` is its part up to `middle` times its part after it, if they are evidently in order."""
    parts = fold("prod", index, 1, middle, body) * fold("prod", index, as_term(middle) + 1, count, body)
    return detach(split("prod", index, 1, middle, count, body), eq(fold("prod", index, 1, count, body), parts), context)


def simpler_product(atom: Fold, context: Context) -> Theorem | None:
    """One step towards the form in which the count has no constant part, and the factor is not made of simpler ones."""
    (index,), body = atom.open()
    count = atom.counts[0]
    if 0 < count.coefficient(()) <= MAX_UNROLLED and evident(ge(count, 1), context):
        return split_product(index, count - 1, count, body, context)
    if not evident(ge(count), context):
        return None
    if index not in body.free:
        return _closed_form(atom, lambda k: call("pow", body, k), lambda k, local: _next_power(body, k, local), context)
    if len(body.monomials) > 1:
        return None
    [(monomial, coefficient)] = body.monomials
    first = as_term(coefficient) if coefficient != 1 else monomial[0][0].term
    if first != body:
        rest = from_monomial(monomial if coefficient != 1 else ((a, p - (a.term == first)) for a, p in monomial))
        return _of_factors(atom, index, first, rest, context)
    match monomial[0][0]:
        case Call(function="exp", arguments=(exponent,)):
            return _as_exponential(atom, index, exponent, context)
        case Call(function="inv", arguments=(divisor,)):
            return _of_inverses(atom, index, divisor, context)
    return None


def logarithm_of_product(atom: Fold, context: Context) -> Theorem | None:
    """`log(prod(f)) = sum(log(f))`, where each factor is evidently positive."""
    (index,), body = atom.open()
    if (whole := product_of_positives(atom, context)) is None:
        return None
    total = summation(index, 1, atom.counts[0], log(body))
    return combine(
        eq(log(atom.term), total), [(1, equal_images(log, atom.term, exp(total), whole)), (1, log_of_exp(total))]
    )


def product_of_positives(atom: Fold, context: Context) -> Theorem | None:
    """`prod(f) = exp(sum(log(f)))`, where each factor is evidently positive."""
    (index,), body = atom.open()
    count = atom.counts[0]
    if not evident(ge(count), context) or not evident(gt(body), context.within(index, 1, count)):
        return None
    return _as_exponential(atom, index, log(body), context)


def exponential_of_logarithms(total: Fold, context: Context) -> Theorem | None:
    """`exp(sum(log(f))) = prod(f)`, where each factor is evidently positive."""
    (index, *others), body = total.open()
    match body.atoms:
        case [Call(function="log", arguments=(factor,)) as inner] if body == inner.term and not others:
            whole = fold("prod", index, 1, total.counts[0], factor)
            return next((product_of_positives(atom, context) for atom in products(whole) if atom.term == whole), None)
    return None


def parts_of_products(term: Term, context: Context) -> Iterator[tuple[Fold, Theorem]]:
    """Each product in the term that starts or ends with another one in it, split there."""
    for whole, part in permutations(products(term), 2):
        (index,), body = whole.open()
        count, length = whole.counts[0], part.counts[0]
        for middle, start in ((length, ONE), (count - length, count - length + 1)):
            same = fold("prod", index, start, start + length - 1, body) == part.term
            if same and evident(within(middle, 0, count), context):
                yield whole, split_product(index, middle, count, body, context)


def _closed_form(atom: Fold, value: Callable[[Term], Term], step: Step, context: Context) -> Theorem:
    """That the product is `value` at its count, by induction on the number of factors."""
    (index,), body = atom.open()
    count, k = atom.counts[0], fresh()
    local, claim = context.within(k, 0, count - 1), eq(fold("prod", index, 1, k(), body), value(k()))
    parts = [(ONE, _next_factor(index, body, k(), local)), (atom.at(k() + 1), assume(claim)), (-ONE, step(k(), local))]
    return up_to(k, count, claim, trivial(eq(0)), combine(eq(substitute(claim.term, {k: k() + 1})), parts), context)


def _next_factor(index: Symbol, body: Term, k: Term, context: Context) -> Theorem:
    return split_product(index, k, k + 1, body, context)


def _next_power(base: Term, k: Term, context: Context) -> Theorem:
    goal = eq(call("pow", base, k + 1), base * call("pow", base, k))
    return detach(conjunct(definition("pow", base, k + 1), implies(ge(k + 1, 1), goal)), goal, context)


def _of_factors(atom: Fold, index: Symbol, f: Term, g: Term, context: Context) -> Theorem:
    """`prod(f*g) = prod(f)*prod(g)`."""

    def so_far(body: Term, k: Term) -> Term:
        return fold("prod", index, 1, k, body)

    def step(k: Term, local: Context) -> Theorem:
        parts = [
            (so_far(g, k + 1), _next_factor(index, f, k, local)),
            (so_far(f, k) * substitute(f, {index: k + 1}), _next_factor(index, g, k, local)),
        ]
        return combine(eq(sum(weight * term_of(each) for weight, each in parts)), parts)

    return _closed_form(atom, lambda k: so_far(f, k) * so_far(g, k), step, context)


def _as_exponential(atom: Fold, index: Symbol, exponent: Term, context: Context) -> Theorem:
    """`prod(f) = exp(sum(g))`, where `f` is `exp(g)`, or is positive and `g` is its logarithm."""

    def total(k: Term) -> Term:
        return summation(index, 1, k, exponent)

    def step(k: Term, local: Context) -> Theorem:
        last, factor = substitute(exponent, {index: k + 1}), atom.at(k + 1)
        longer = equal_images(exp, total(k + 1), total(k) + last, split_sum(index, 1, k, k + 1, exponent, local))
        parts = [(ONE, longer), (ONE, cited("exp_of_sum", total(k), last))]
        if factor != exp(last):
            parts.append((exp(total(k)), apply(cited("exp_of_log", factor), show(gt(factor), local))))
        return combine(eq(exp(total(k + 1)), exp(total(k)) * factor), parts)

    return _closed_form(atom, lambda k: exp(total(k)), step, context)


def _of_inverses(atom: Fold, index: Symbol, f: Term, context: Context) -> Theorem | None:
    """`prod(1/f) = 1/prod(f)`, where each `f` is evidently positive."""
    if not evident(gt(f), context.within(index, 1, atom.counts[0])):
        return None

    def step(k: Term, local: Context) -> Theorem:
        longer, shorter, last = (
            fold("prod", index, 1, k + 1, f),
            fold("prod", index, 1, k, f),
            substitute(f, {index: k + 1}),
        )
        parts = [
            (-last / last / longer, cancellation(shorter, local)),
            (-1 / longer, cancellation(last, local)),
            (1 / shorter / last, cancellation(longer, local)),
            (-1 / shorter / last / longer, _next_factor(index, f, k, local)),
        ]
        return combine(eq(1 / longer, 1 / shorter / last), parts)

    return _closed_form(atom, lambda k: 1 / fold("prod", index, 1, k, f), step, context)
