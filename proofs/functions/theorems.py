"""The closed theorems about a function, from its proofs.

A proof file states its results as a textbook does: for a positive weight, and strictly between two points. The
remaining cases are the same for every function, and are added here.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from proofs.functions.facts import SHARE, WEIGHT, Fact, Facts
from proofs.functions.files import result
from proofs.kernel import (
    ONE,
    TRUE,
    ZERO,
    Formula,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    assume,
    combine,
    conjuncts,
    definition,
    discharge,
    disjuncts,
    eq,
    from_monomial,
    gt,
    implies,
    instantiate,
    lt,
    specialise,
    truth_value,
    weaken,
)
from proofs.prover.deduction import derive
from proofs.tactics import Context, apply, by_cases, certify, cut, prove
from proofs.tactics.logic import generalise_all
from proofs.tactics.monomials import by_power, calls, mentions
from proofs.tactics.replacement import by_value, replaced

_BOUNDARIES: dict[Relation, tuple[Symbol, Term]] = {
    gt(WEIGHT()): (WEIGHT, ZERO),
    gt(SHARE()): (SHARE, ZERO),
    lt(SHARE(), 1): (SHARE, ONE),
}
"""What a proof may assume beyond its premise, and the value that this leaves out."""


@cache
def theorem(facts: Facts, fact: Fact) -> Theorem:
    """`facts.goal(fact)`, for all values of its variables and with no hypothesis."""
    goal = facts.goal(fact)
    premises = conjuncts(goal.premise)
    open_cases = [each for each, (x, _) in _BOUNDARIES.items() if x in goal.variables and each not in premises]
    proof = _proved(facts, fact, Context().assuming(*premises, *open_cases))
    for strict in (each for each in open_cases if each in proof.hypotheses):
        sides = {strict: proof, strict.negation: _on_boundary(facts, fact, strict)}
        proof = by_cases(strict, goal.claim, lambda case: sides[case.conclusion])  # noqa: B023
    return generalise_all(goal.variables, discharge(goal.premise, proof))


def specialised_to(closed: Theorem, values: Iterable[Value], context: Context) -> Theorem:
    """A theorem about a function at some values. The context has to show that a size among them is at least 1."""
    for value in values:
        if not isinstance(closed.conclusion, Quantifier):
            guard = next(part for part in disjuncts(closed.conclusion) if not isinstance(part, Quantifier))
            closed = apply(closed, prove(guard.negation, context))
        closed = specialise(closed, value)
    return closed


def _proved(facts: Facts, fact: Fact, context: Context) -> Theorem:
    goal, proofs = facts.goal(fact), facts.function.proofs
    if fact.startswith("equality") and not facts.function.subgradient:
        # A subgradient is then defined by equality in the Fenchel-Young inequality.
        young = specialised_to(theorem(facts, "fenchel_young"), goal.variables, context)
        weak = Context().assuming(*conjuncts(goal.premise))
        return derive(goal.claim, weak.knowing(_detached(young, goal.claim, weak)))
    if not isinstance(proofs, str):
        return proofs(facts, fact, context)
    return from_result(result(proofs, fact), goal.claim, context)


def from_result(stated: Theorem, claim: Formula, context: Context) -> Theorem:
    """The claim from a result that says the same in its own words."""
    for hypothesis in sorted(stated.hypotheses, key=lambda each: each.key):
        if mentions(hypothesis, "delta"):
            stated = discharge(hypothesis, stated)
        else:
            stated = cut(stated, derive(hypothesis, context))
    if mentions(stated.conclusion, "delta"):
        stated = replaced(stated, _without_convention)
    return derive(claim, context.knowing(_detached(stated, claim, context)))


def _detached(implication: Theorem, claim: Formula, context: Context) -> Theorem:
    """An implication without its premises, which follow from the context."""
    kept = {option for part in conjuncts(claim) for option in disjuncts(part)}
    premises = (part.negation for part in disjuncts(implication.conclusion)[:-1] if part not in kept)
    return apply(implication, *(derive(premise, context) for premise in premises))


def _without_convention(term: Term) -> Theorem:
    """`if(v = 0, 0, v*exp(u/v))` is `v*exp(u/v)` to the kernel, whose division by 0 gives 0. A maximum there stays."""
    limitless = add(from_monomial(*each) for each in term.monomials if "max{" not in from_monomial(*each).key)
    extra = [(atom, by_power(limitless, atom)[1]) for atom in calls(limitless, "delta") if not atom.arguments[0].whole]
    zeros = [(1, _vanishes_with(atom.arguments[0], atom.term, factor)) for atom, factor in extra]
    return combine(eq(add(atom.term * factor for atom, factor in extra)), zeros)


def _vanishes_with(scale: Term, is_zero: Term, factor: Term) -> Theorem:
    """`is_zero*factor = 0`, where the factor is a multiple of the scale or of its inverse."""

    def branch(case: Theorem) -> Theorem:
        context = Context().knowing(case)
        if case.conclusion != eq(scale):
            return certify(eq(is_zero * factor), [], context)
        inverse = prove(eq(1 / scale), context.knowing(definition("inv", scale)))
        return combine(eq(is_zero * factor), [(is_zero, prove(eq(factor), context.knowing(inverse)))])

    return by_cases(eq(scale), eq(is_zero * factor), branch)


def _on_boundary(facts: Facts, fact: Fact, strict: Relation) -> Theorem:
    """The claim, from the premise, where the strict inequality fails. The function then all but drops out."""
    goal, (x, value) = facts.goal(fact), _BOUNDARIES[strict]
    premise, claim = (instantiate(part, {x: value}) for part in (goal.premise, goal.claim))
    context = Context().assuming(*conjuncts(premise))
    if fact == "least":
        bounded = result("rays", _domain_name(facts))
        context = context.knowing(from_result(bounded, bounded.conclusion, context))
    elif fact == "fenchel_young" and _domain_name(facts) not in ("half_line", "quadrant"):
        flat = facts.formula(["s[k] = 0" if facts.function.vector else "s = 0"])
        context = context.knowing(prove(flat, context))
    proof = discharge(premise, derive(claim, context))
    given = Context().assuming(strict.negation, *conjuncts(goal.premise))
    whole = by_value(implies(goal.premise, goal.claim), x, value, prove(eq(x(), value), given), proof)
    return weaken(apply(whole, *map(assume, conjuncts(goal.premise))), goal.claim)


def _domain_name(facts: Facts) -> str:
    """The result in `rays.proof` that is about the inside of the function's domain."""
    scaled = len(facts.arguments) > 1
    if facts.function.vector:
        return "half_space" if scaled else "space"
    if facts.domain == TRUE:
        return "plane" if scaled else "line"
    if scaled and truth_value(instantiate(facts.domain, dict(zip(facts.arguments, (-ONE, ONE), strict=True)))):
        return "half_plane"
    return "quadrant" if scaled else "half_line"
