"""The best `t > 0` in `a*curve(t) - t^power`, such as `t = a` in `a*log(t) - t`. SymPy finds it."""

from __future__ import annotations

from dataclasses import dataclass

from proofs.algebra.calculus import peak
from proofs.duality.proof_steps import summed_up, supposed
from proofs.kernel import (
    FALSE,
    ZERO,
    Formula,
    Term,
    Theorem,
    assume,
    call,
    congruence,
    discharge,
    eq,
    forall,
    fresh,
    generalise,
    gt,
    implies,
    instantiate,
    le,
    specialise,
    substitute,
)
from proofs.tactics import Context, apply, by_cases, contradiction, cut, prove, term_of
from proofs.tactics.logic import clash
from proofs.tactics.search import THOROUGH

SCALE, WEIGHT = fresh("t", "real"), fresh("a", "real")
POSITIVE = gt(SCALE())


def at_scale(theorem: Theorem, scale: Term, context: Context, *premises: Formula) -> Theorem:
    """What was shown for any positive `t` that meets the premises, for this one."""
    hypotheses, values = [POSITIVE, *premises], {SCALE: scale}
    shown = (prove(instantiate(each, values), context) for each in hypotheses)
    return cut(supposed(theorem, hypotheses, values), *shown)


@dataclass(frozen=True)
class Peak:
    """For a positive `a`, the function is greatest at `best`, where it is `top`."""

    curve: Term
    power: int
    best: Term
    top: Term

    @staticmethod
    def of(curve: Term, power: int) -> Peak | None:
        found = peak(WEIGHT() * curve - SCALE() ** power, SCALE, WEIGHT)
        return Peak(curve, power, *found) if found else None

    def function(self, weight: Term) -> Term:
        return weight * self.curve - SCALE() ** self.power

    def height(self, weight: Term) -> Term:
        return substitute(self.top, {WEIGHT: weight})

    def root(self, level: Term) -> Term:
        """The `t` whose power is `level`."""
        return level if self.power == 1 else call("sqrt", level)

    def is_above(self, weight: Term, premises: list[Formula], context: Context) -> Theorem:
        """`function <= height`, where the context shows of the weight what the premises say of `a`."""
        law = prove(le(self.function(WEIGHT()), self.top), Context().assuming(POSITIVE, *premises), THOROUGH)
        shown = (prove(instantiate(each, {WEIGHT: weight}), context) for each in premises)
        return cut(supposed(law, premises, {WEIGHT: weight}), *shown)

    def is_below(self, weight: Term, bound: Term, premise: Formula, each: Theorem) -> Theorem:
        """`height <= bound`, from `function <= bound` for any positive `t`, and under the premise at the weight."""
        c = fresh("c", "real")
        everywhere = forall(SCALE, implies(POSITIVE, le(self.function(WEIGHT()), c())))
        law = self._least(c(), premise, apply(specialise(assume(everywhere), SCALE), assume(POSITIVE)))
        instance = supposed(law, [everywhere, premise], {WEIGHT: weight, c: bound})
        return cut(instance, generalise(SCALE, discharge(POSITIVE, each)))

    def _least(self, bound: Term, premise: Formula, each: Theorem) -> Theorem:
        goal = le(self.top, bound)

        def branch(case: Theorem) -> Theorem:
            local = Context().assuming(premise).knowing(case)
            if case.conclusion == gt(WEIGHT()):
                there = at_scale(each, self.best, local)
                return summed_up(goal, there, prove(eq(goal.term, term_of(there)), local, THOROUGH))
            # With `a = 0` the top is only approached, as `t` falls.
            local, zero = local.assuming(goal.negation), prove(eq(WEIGHT()), local)
            there = at_scale(each, self.root((self.top - bound) / 2), local)
            facts = (apply(congruence(WEIGHT, term, WEIGHT(), ZERO), zero) for term in (term_of(there), self.top))
            return prove(FALSE, local.knowing(there, *facts))

        if premise == gt(WEIGHT()):
            return branch(assume(premise))
        return contradiction(goal, lambda denial: clash(by_cases(gt(WEIGHT()), goal, branch), denial))
