"""The record of a function that is known only to be convex. Its theorems are instances of what its declaration says."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from proofs.functions.facts import BOUND, SHARE, WEIGHT, Fact, Facts
from proofs.functions.record import Conjugate, Function
from proofs.kernel import (
    ONE,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    combine,
    conjoin,
    conjunct,
    family,
    forall,
    fresh,
    ge,
    generalise,
    gt,
    le,
    product,
    specialise,
    substitute,
)
from proofs.language.build import divide, multiply
from proofs.language.syntax import Abstract, Name, Predicate, Signature, Space
from proofs.meaning.abstract_functions import conjugacy, convexity
from proofs.meaning.definedness import finite
from proofs.tactics import Context, apply, certify, prove
from proofs.tactics.logic import specialise_all

_RECORD_NAMES = ("m", "n", "u", "v", "s", "r", "w", "k")


@cache
def abstract_record(name: str, rank: int) -> Function:
    """For a function of a scalar, a vector or a matrix, whose `rank` is 0, 1 or 2."""
    function = Signature(name, (Space(tuple(map(Name, ("", "n", "mn")[rank]))),), convex=True)
    u, s, w = map(Name, "usw")
    weighted = Abstract(function, (s, w), conjugate=True)
    record = Function(
        name,
        Abstract(function, (u,)),
        conjugate=Conjugate(weighted, implied=(finite(weighted),)),
        proofs=_proof,
        subgradient=(("", Predicate("in subdifferential", (s, w, Abstract(function, (u,))))),),
        vector=rank == 1,
        matrix="any" if rank == 2 else None,
        constants=(),
        parameter=(convexity(function, _RECORD_NAMES), *conjugacy(function, _RECORD_NAMES)),
    )
    scaled = Abstract(function, (divide(s, w),), conjugate=True)
    positive = replace(record, conjugate=Conjugate(multiply(w, scaled), implied=(finite(scaled),)))
    return replace(record, for_positive_weight=positive)


def _proof(facts: Facts, fact: Fact, context: Context) -> Theorem:
    if fact == "convex":
        chords = specialise_all(_declared(facts)[0], [*facts.arguments, *facts.others, SHARE])
        return apply(chords, *(context.lookup(each) or prove(each, context) for each in (ge(SHARE()), le(SHARE(), 1))))
    proofs, (u,), v = _Conjugacy(facts), facts.arguments, fresh(facts.arguments[0])
    if fact == "fenchel_young":
        return proofs.young(u)
    if fact == "least":
        return proofs.least(BOUND(), assume(forall(u, le(facts.gain, BOUND()))))
    if fact == "equality_if":
        return proofs.least(facts.gain, assume(facts.subgradient))
    tight = assume(ge(facts.gain, facts.conjugate))
    return generalise(v, combine(le(proofs.gain(v), facts.gain), [(1, proofs.young(v)), (1, tight)]))


def _declared(facts: Facts) -> list[Theorem]:
    """Convexity, that the conjugate is a bound, and that it is the least."""
    return [assume(facts.formula([each])) for each in facts.function.parameter]


class _Conjugacy:
    """With a positive weight, the declaration is used at the weight 1 and the slope `s/w`, and multiplied by `w`."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.scaled = facts, facts.function.for_positive_weight is None
        (s,), self.positive = facts.slopes, assume(gt(WEIGHT()))
        indices = [fresh("k") for _ in range(s.arity)]
        entry = s(*(index() for index in indices)) / WEIGHT()
        self.at: list[Value] = [ONE, family(indices, entry) if indices else entry] if self.scaled else [WEIGHT, s]

    def gain(self, point: Symbol) -> Term:
        return substitute(self.facts.gain, {self.facts.arguments[0]: point})

    def _times(self, factor: Term, theorem: Theorem, goal: Term) -> Theorem:
        """`goal >= 0`, which is the theorem times the weight or its inverse."""
        if not self.scaled:
            return theorem
        context = Context().knowing(self.positive)
        return certify(ge(goal), [(1, product(prove(ge(factor), context), theorem))], context)

    def young(self, point: Symbol) -> Theorem:
        bound = apply(specialise_all(_declared(self.facts)[1], [*self.at, point]), assume(self.facts.finite))
        return self._times(WEIGHT(), bound, self.facts.conjugate - self.gain(point))

    def least(self, c: Term, bounded: Theorem) -> Theorem:
        """From `forall u: gain <= c`: the conjugate is finite, and at most `c`."""
        facts, point, scale = self.facts, fresh(self.facts.arguments[0]), 1 / WEIGHT() if self.scaled else ONE
        own = substitute(self.gain(point), dict(zip((WEIGHT, *facts.slopes), self.at, strict=True)))
        each = self._times(scale, specialise(bounded, point), c * scale - own)
        both = apply(specialise_all(_declared(facts)[2], [*self.at, c * scale]), generalise(point, each))
        value = substitute(facts.conjugate, {WEIGHT: ONE}) if self.scaled else facts.conjugate
        below = conjunct(both, le(substitute(value, {facts.slopes[0]: self.at[1]}), c * scale))
        return conjoin(conjunct(both, facts.finite), self._times(WEIGHT(), below, c - facts.conjugate))
