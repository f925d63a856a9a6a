"""The record of a function of one number, whose theorems are proved when the engine asks for them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial

from proofs.functions.facts import BOUND, SHARE, Fact, Facts, facts_of
from proofs.functions.record import Conjugate, Function
from proofs.functions.smooth.conjugates import ClosedForm, Named
from proofs.functions.smooth.pieces import Convex
from proofs.functions.smooth.samples import Scalar, U
from proofs.functions.smooth.subgradients import Subgradients, below_chord, gain, no_worse
from proofs.functions.theorems import specialised_to, theorem
from proofs.kernel import (
    KernelError,
    Term,
    Theorem,
    assume,
    combine,
    conjoin,
    conjuncts,
    forall,
    fresh,
    ge,
    implies,
    instantiate,
    le,
    specialise,
)
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.tactics import Context, Unproved, cut, detach, evident
from proofs.tactics.calculus import Throughout
from proofs.tactics.evidence import show

u = U()


class Smooth:
    """`function` has the domain and the curvature, which cost little. `record` has the conjugate too."""

    def __init__(self, scalar: Scalar) -> None:
        self.scalar = scalar
        known = Context().assuming(*conjuncts(scalar.formula(*scalar.conditions)))
        self.function = Function(
            scalar.definition.name,
            to_source(scalar.body),
            curvature="convex" if scalar.sign > 0 else "concave",
            monotonicity=(scalar.monotonicity,),
            domain=tuple(to_source(each) for each in scalar.domain if not evident(scalar.formula(each), known)),
            parameter=tuple(map(to_source, scalar.conditions)),
            constants=scalar.constants,
            proofs=self._proof,
            smooth=self,
        )
        self._conjugates: dict[Function, ClosedForm | Named] = {}

    @cached_property
    def convex(self) -> Convex:
        """The proof of the curvature. Without one it raises `Unproved`, `KernelError` or `UndecidedError`."""
        return Convex(self.scalar)

    @cached_property
    def _subgradients(self) -> Subgradients:
        return Subgradients(self.convex)

    @cache  # noqa: B019
    def record(self, positive: bool, formula: bool = True) -> Function:
        """For a weight that is `positive`, or may be 0. Without `formula`, the conjugate is kept by name."""
        conjugate: ClosedForm | Named | None = None
        if positive and formula:
            with suppress(Unproved, KernelError, UndecidedError):
                (closed := ClosedForm(self.convex)).require_convex()
                conjugate = closed
        conjugate = conjugate or Named(self.convex, positive)
        cases = dict.fromkeys(self._subgradients.cases.values())
        function = replace(
            self.function,
            conjugate=Conjugate(conjugate.value, tuple(map(to_source, conjugate.constraints)), conjugate.implied),
            subgradient=tuple((to_source(case.where) if case.where else "", to_source(case.says)) for case in cases),
        )
        self._conjugates[function] = conjugate
        if isinstance(conjugate, ClosedForm):
            try:
                for fact in ("fenchel_young", "least"):
                    theorem(facts_of(function, True), fact)
            except (Unproved, KernelError):
                return self.record(positive, False)
        return function

    def _inside(self, context: Context, *points: Term) -> Context:
        """The context, which has the points in the domain, with them in the interval."""
        known = self.convex.context.knowing(*context.facts)
        for x in points:
            known = known.knowing(show(instantiate(self.convex.domain, {U: x}), known))
            known = known.knowing(self.convex.to_interval.at(known, x))
        return known

    def _in_domain(self, facts: Facts, context: Context, x: Term) -> Theorem:
        return show(instantiate(facts.domain, {U: x}), context.knowing(self.convex.to_domain.at(context, x)))

    def _proof(self, facts: Facts, fact: Fact, context: Context) -> Theorem:
        g, other = self.convex, facts.others[0]()
        if fact == "convex":
            inside = self._inside(context, u, other)
            inside = inside.knowing(below_chord(g, u, other, SHARE(), inside))
            return show(facts.goal(fact).claim, inside.knowing(g.to_domain.at(inside, u + SHARE() * (other - u))))
        if fact == "monotone":
            inside, side = self._inside(context, u), facts.function.direction(0)
            from_zero = facts.function.monotonicity[0] == "with magnitude"
            return conjoin(self._in_domain(facts, inside, other), no_worse(g, other, u, side, from_zero, inside))
        if fact == "least":
            return self._conjugates[facts.function].least(BOUND(), partial(self._bounded, facts))
        # The premise alone, without the context's `w > 0` where the weight may be 0.
        inside = self._inside(Context().assuming(*conjuncts(facts.goal(fact).premise)), u)
        if fact == "fenchel_young":
            young = self._conjugates[facts.function].young()
            return cut(young, *(show(part, inside) for part in conjuncts(g.interval(u))))
        return self._if(facts, inside) if fact == "equality_if" else self._only_if(facts, inside)

    def _bounded(self, facts: Facts, context: Context, x: Term) -> Theorem:
        """The premise that `c` bounds the gain, at a point of the interval."""
        premise = assume(forall(U, implies(facts.domain, le(facts.gain, BOUND()))))
        known = context.knowing(self._in_domain(facts, context, x))
        return detach(specialise(premise, x), le(gain(self.convex, x), BOUND()), known)

    def _instance(self, facts: Facts, fact: Fact, value: Term, context: Context) -> Theorem:
        """The claim of another fact, with this value for its last variable."""
        *same, last = facts.goal(fact).variables
        general = specialised_to(theorem(facts, fact), [*same, value], context)
        return detach(general, instantiate(facts.goal(fact).claim, {last: value}), context)

    def _if(self, facts: Facts, context: Context) -> Theorem:
        """The cases make the gain at `u` a bound on all gains."""
        g, y = self.convex, fresh("y", "real")
        domain = instantiate(facts.domain, {U: y})
        stated = conjoin(*map(assume, conjuncts(facts.subgradient)))
        below = self._subgradients.suffice(stated, y(), self._inside(context.assuming(*conjuncts(domain)), y()))
        bounded = Throughout.of([y], domain, le(gain(g, y()), facts.gain), below).theorem
        return self._instance(facts, "least", facts.gain, context.knowing(bounded))

    def _only_if(self, facts: Facts, context: Context) -> Theorem:
        """Equality makes the gain at `u` the greatest."""

        def greatest(local: Context, x: Term) -> Theorem:
            young = self._instance(facts, "fenchel_young", x, local.knowing(self._in_domain(facts, local, x)))
            equality = assume(ge(facts.gain, facts.conjugate))
            return combine(le(gain(self.convex, x), facts.gain), [(1, young), (1, equality)])

        return self._subgradients.are_needed(greatest, context)


smooth = cache(Smooth)
