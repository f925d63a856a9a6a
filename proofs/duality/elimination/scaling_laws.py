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
from proofs.tactics import Context, apply, by_cases, detach, obtain, prove, term_of
from proofs.tactics.lemmas import cited, equal_images, exp, log, log_of_product
from proofs.tactics.logic import generalise_all, specialise_all
from proofs.tactics.signs import show

Prover = Callable[..., Theorem]


class Law:
    """An equation under premises. The search proves it, unless a quicker proof is given."""

    def __init__(
        self, arity: int, state: Callable[..., tuple[Sequence[Formula], Relation]], proof: Prover | None = None
    ) -> None:
        self.state = state

        @cache
        def general() -> Theorem:
            symbols = [fresh("x", "real") for _ in range(arity)]
            premises, goal = state(*(x() for x in symbols))
            context = Context().assuming(*premises)
            theorem = proof(goal, context, *(x() for x in symbols)) if proof else prove(goal, context)
            return generalise_all(symbols, discharge(all_of(*premises), theorem))

        self.general = general

    def at(self, context: Context, *values: Term) -> Theorem:
        """The equation at these values. Raises `Unproved` unless its premises are evident."""
        premises, goal = self.state(*values)
        for premise in premises:
            show(premise, context)
        return detach(specialise_all(self.general(), values), goal, context)


def _as_exp(base: Term, exponent: Term, context: Context) -> Theorem:
    goal = eq(call("pow", base, exponent), exp(exponent * log(base)))
    return detach(conjunct(definition("pow", base, exponent), implies(gt(base), goal)), goal, context)


def _power_of_product(goal: Relation, context: Context, a: Term, b: Term, p: Term) -> Theorem:
    def branch(case: Theorem) -> Theorem:
        if case.conclusion == eq(b):
            return _at_zero(goal, b, case, context)
        local = context.knowing(case)
        logs = detach(log_of_product(a, b), eq(log(a * b), log(a) + log(b)), local)
        first, second = p * log(a), p * log(b)
        exponents = combine(eq(p * term_of(logs)), [(p, logs)])
        certificate = [
            (ONE, _as_exp(a * b, p, local)),
            (ONE, equal_images(exp, p * log(a * b), first + second, exponents)),
            (ONE, cited("exp_of_sum", first, second)),
            (-call("pow", b, p), _as_exp(a, p, local)),
            (-exp(first), _as_exp(b, p, local)),
        ]
        return combine(goal, certificate)

    return by_cases(eq(b), goal, branch)


def _at_zero(goal: Relation, variable: Term, zero: Theorem, context: Context) -> Theorem:
    moved = equal_images(lambda hole: substitute(goal.term, dict.fromkeys(variable.free, hole)), variable, ZERO, zero)
    return combine(goal, [(1, moved), (1, prove(eq(goal.term - term_of(moved)), context))])


MAX_AS_ABS = Law(2, lambda a, b: ((), eq(call("max", a, b), (a + b + call("abs", a - b)) / 2)))
ABS_OF_PRODUCT = Law(2, lambda a, b: ((), eq(call("abs", a * b), call("abs", a) * call("abs", b))))
ABS_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1)], eq(call("abs", a), 1)))
INVERSE_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1), ne(a)], eq(1 / a, a)))
ROOT_OF_PRODUCT = Law(2, lambda a, b: ([ge(a), ge(b)], eq(call("sqrt", a * b), call("sqrt", a) * call("sqrt", b))))
ZERO_AT_DELTA = Law(1, lambda a: ((), eq(a * call("delta", a))))
# The normal form splits the inverse of a product of two symbols by itself, so the product needs a name of its own.
INVERSE_OF_PRODUCT = Law(3, lambda a, b, whole: ([eq(whole, a * b)], eq(1 / whole, 1 / a / b)))
LOG_OF_PRODUCT = Law(2, lambda a, b: ([gt(a), ge(b)], eq(log(a * b), log(a) * (1 - call("delta", b)) + log(b))))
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
