"""Laws that take a factor out of a function. Each is proved once, for arbitrary reals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from proofs.kernel import (
    ONE,
    ZERO,
    Fold,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    all_of,
    call,
    combine,
    conjunct,
    conjuncts,
    definition,
    discharge,
    eq,
    for_each,
    for_some,
    fresh,
    ge,
    gt,
    implies,
    le,
    maximum,
    ne,
    specialise,
    substitute,
    within,
)
from proofs.tactics import Context, apply, by_cases, certify, detach, obtain, prove, term_of
from proofs.tactics.lemmas import cited, equal_images, exp, log, log_of_product
from proofs.tactics.logic import generalise_all, specialise_all
from proofs.tactics.signs import show


class Law:
    """An equation under premises, and how to prove it in a context that has them."""

    def __init__(
        self, arity: int, state: Callable[..., tuple[Sequence[Formula], Relation]], proof: Callable[..., Theorem]
    ) -> None:
        self.state = state

        @cache
        def general() -> Theorem:
            symbols = [fresh("x", "real") for _ in range(arity)]
            premises, goal = state(*(x() for x in symbols))
            theorem = proof(goal, Context().assuming(*premises), *(x() for x in symbols))
            return generalise_all(symbols, discharge(all_of(*premises), theorem))

        self.general = general

    def at(self, context: Context, *values: Term) -> Theorem:
        """The equation at these values. Raises `Unproved` unless its premises are evident."""
        premises, goal = self.state(*values)
        for premise in premises:
            show(premise, context)
        return detach(specialise_all(self.general(), values), goal, context)


def _searched(goal: Relation, context: Context, *_: Term) -> Theorem:
    return prove(goal, context)


def _unless_zero(
    terms: Sequence[Term], goal: Relation, context: Context, rest: Callable[[Context], Theorem]
) -> Theorem:
    """The goal, which is plain where one of the symbols is 0, and which `rest` proves where none is."""
    if not terms:
        return rest(context)

    def branch(case: Theorem) -> Theorem:
        if case.conclusion == ne(terms[0]):
            return _unless_zero(terms[1:], goal, context.knowing(case), rest)
        (variable,) = terms[0].free
        moved = equal_images(lambda hole: substitute(goal.term, {variable: hole}), terms[0], ZERO, case)
        return combine(goal, [(1, moved), (1, prove(eq(goal.term - term_of(moved)), context))])

    return by_cases(eq(terms[0]), goal, branch)


def _searched_by_cases(goal: Relation, context: Context, a: Term) -> Theorem:
    return _unless_zero([a], goal, context, lambda local: prove(goal, local))


def _logs(a: Term, b: Term, context: Context) -> Theorem:
    return detach(log_of_product(a, b), eq(log(a * b), log(a) + log(b)), context)


def _log_of_product(goal: Relation, context: Context, a: Term, b: Term) -> Theorem:
    return _unless_zero([b], goal, context, lambda local: certify(goal, [(1, _logs(a, b, local))], local))


def _as_exp(base: Term, exponent: Term, context: Context) -> Theorem:
    goal = eq(call("pow", base, exponent), exp(exponent * log(base)))
    return detach(conjunct(definition("pow", base, exponent), implies(gt(base), goal)), goal, context)


def _power_of_product(goal: Relation, context: Context, a: Term, b: Term, p: Term) -> Theorem:
    def positive(local: Context) -> Theorem:
        logs, first, second = _logs(a, b, local), p * log(a), p * log(b)
        exponents = combine(eq(p * term_of(logs)), [(p, logs)])
        certificate = [
            (ONE, _as_exp(a * b, p, local)),
            (ONE, equal_images(exp, p * log(a * b), first + second, exponents)),
            (ONE, cited("exp_of_sum", first, second)),
            (-call("pow", b, p), _as_exp(a, p, local)),
            (-exp(first), _as_exp(b, p, local)),
        ]
        return combine(goal, certificate)

    return _unless_zero([b], goal, context, positive)


def _inverse_of_product(goal: Relation, context: Context, a: Term, b: Term, whole: Term) -> Theorem:
    return equal_images(lambda hole: 1 / hole, whole, a * b, show(eq(whole, a * b), context))


def _abs(term: Term) -> Term:
    return call("abs", term)


def _root(term: Term) -> Term:
    return call("sqrt", term)


MAX_AS_ABS = Law(2, lambda a, b: ((), eq(call("max", a, b), (a + b + _abs(a - b)) / 2)), _searched)
ABS_OF_PRODUCT = Law(2, lambda a, b: ((), eq(_abs(a * b), _abs(a) * _abs(b))), _searched)
ABS_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1)], eq(_abs(a), 1)), _searched)
INVERSE_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1)], eq(1 / a, a)), _searched_by_cases)
ROOT_OF_PRODUCT = Law(2, lambda a, b: ([ge(a), ge(b)], eq(_root(a * b), _root(a) * _root(b))), _searched)
ZERO_AT_DELTA = Law(1, lambda a: ((), eq(a * call("delta", a))), _searched_by_cases)
# The normal form splits the inverse of a product of two symbols by itself, so the product needs a name of its own.
INVERSE_OF_PRODUCT = Law(3, lambda a, b, whole: ([eq(whole, a * b)], eq(1 / whole, 1 / a / b)), _inverse_of_product)
LOG_OF_PRODUCT = Law(
    2, lambda a, b: ([gt(a), ge(b)], eq(log(a * b), log(a) * (1 - call("delta", b)) + log(b))), _log_of_product
)
POWER_OF_PRODUCT = Law(
    3,
    lambda a, b, p: ([gt(a), ge(b), ne(p)], eq(call("pow", a * b, p), call("pow", a, p) * call("pow", b, p))),
    _power_of_product,
)


def below_maximum(atom: Fold, at: Term, context: Context) -> Theorem:
    """A maximum is at least its term at an index that is evidently in range."""
    (index,), body = atom.open()
    each = conjunct(maximum(index, 1, atom.counts[0], body), for_each(index, 1, atom.counts[0], ge(atom.term, body)))
    return detach(specialise(each, at), ge(atom.term, atom.at(at)), context)


def where_attained(atom: Fold, context: Context, body: Callable[[Term, Theorem, Context], Theorem]) -> Theorem:
    """What `body` proves from an index in range, and from the equation of the maximum with its term there."""
    (index,), term = atom.open()
    count = atom.counts[0]
    attained = for_some(index, 1, count, eq(atom.term, term))
    meaning = conjunct(maximum(index, 1, count, term), implies(le(1, count), attained))

    def at(indices: tuple[Symbol, ...], known: Theorem) -> Theorem:
        k = indices[0]()
        bounds = [conjunct(known, end) for end in conjuncts(within(k, 1, count))]
        return body(k, conjunct(known, eq(atom.term, atom.at(k))), context.knowing(*bounds))

    return obtain(apply(meaning, show(le(1, count), context)), 1, at)
