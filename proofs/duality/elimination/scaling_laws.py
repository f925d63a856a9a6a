"""Laws that take a factor out of a function. Each is proved once, for arbitrary reals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from proofs.kernel import (
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    all_of,
    call,
    discharge,
    eq,
    family,
    fold,
    fresh,
    ge,
    gt,
    ne,
)
from proofs.tactics import Context, detach, prove
from proofs.tactics.evidence import show
from proofs.tactics.lemmas import log
from proofs.tactics.logic import generalise_all, specialise_all


@dataclass(frozen=True)
class Law:
    """An equation between so many reals, under premises."""

    arity: int
    state: Callable[..., tuple[Sequence[Formula], Relation]]

    @cached_property
    def general(self) -> Theorem:
        symbols = [fresh("x", "real") for _ in range(self.arity)]
        premises, goal = self.state(*(x() for x in symbols))
        return generalise_all(symbols, discharge(all_of(*premises), prove(goal, Context().assuming(*premises))))

    def at(self, context: Context, *values: Term) -> Theorem:
        """The equation at these values. Raises `Unproved` unless its premises are evident."""
        premises, goal = self.state(*values)
        for premise in premises:
            show(premise, context)
        return detach(specialise_all(self.general, values), goal, context)


MAX_AS_ABS = Law(2, lambda a, b: ((), eq(call("max", a, b), (a + b + call("abs", a - b)) / 2)))
ABS_OF_PRODUCT = Law(2, lambda a, b: ((), eq(call("abs", a * b), call("abs", a) * call("abs", b))))
ABS_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1)], eq(call("abs", a), 1)))
INVERSE_OF_UNIT = Law(1, lambda a: ([eq(a * a, 1), ne(a)], eq(1 / a, a)))
ROOT_OF_PRODUCT = Law(2, lambda a, b: ([ge(a), ge(b)], eq(call("sqrt", a * b), call("sqrt", a) * call("sqrt", b))))
ROOT_OF_INVERSE = Law(1, lambda a: ([gt(a)], eq(call("sqrt", 1 / a), 1 / call("sqrt", a))))
DELTA_OF_SIGN = Law(1, lambda a: ([eq((a**3 - a) / a)], eq(call("delta", a), 1 - a * a)))
ZERO_AT_DELTA = Law(1, lambda a: ((), eq(a * call("delta", a))))
# The normal form splits the inverse of a product of two symbols by itself, so the product needs a name of its own.
INVERSE_OF_PRODUCT = Law(3, lambda a, b, whole: ([eq(whole, a * b)], eq(1 / whole, 1 / a / b)))
LOG_OF_PRODUCT = Law(2, lambda a, b: ([gt(a), ge(b)], eq(log(a * b), log(a) * (1 - call("delta", b)) + log(b))))
POWER_OF_PRODUCT = Law(
    3,
    lambda a, b, p: ([gt(a), ge(b), ne(p)], eq(call("pow", a * b, p), call("pow", a, p) * call("pow", b, p))),
)


@cache
def _maximum_of_multiples() -> Theorem:
    k, count, factor, a = fresh("k"), fresh("n"), fresh("c", "real"), fresh("a", "real", 1)
    scaled, plain = (fold("max", k, 1, count(), each * a(k())) for each in (factor(), 1))
    premises = [ge(count(), 1), gt(factor())]
    proof = prove(eq(scaled, factor() * plain), Context().assuming(*premises))
    return generalise_all([count, factor, a], discharge(all_of(*premises), proof))


def maximum_of_multiples(index: Symbol, count: Term, factor: Term, body: Term, context: Context) -> Theorem:
    """`max(factor*body) = factor*max(body)`. Raises `Unproved` unless factor and count are evidently positive."""
    scaled, plain = (fold("max", index, 1, count, each * body) for each in (factor, 1))
    instance = specialise_all(_maximum_of_multiples(), [count, factor, family([index], body)])
    return detach(instance, eq(scaled, factor * plain), context)
