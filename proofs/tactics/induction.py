"""Induction on a whole number that ends a range or stands in an exponent."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel import (
    ZERO,
    Atom,
    Call,
    Fold,
    Relation,
    Symbol,
    Term,
    Theorem,
    all_of,
    assume,
    combine,
    discharge,
    fresh,
    ge,
    generalise,
    implies,
    induction,
    instantiate,
    le,
    relation,
    substitute,
    weaken,
)
from proofs.tactics.binders import openings
from proofs.tactics.clauses import occurrences
from proofs.tactics.consequences import rewritten
from proofs.tactics.context import Context
from proofs.tactics.evidence import detach, evident, use
from proofs.tactics.identities import certify
from proofs.tactics.linear import Fact
from proofs.tactics.logic import apply, cut
from proofs.tactics.monomials import by_power
from proofs.tactics.scalars import bound, is_plausible, parts_of
from proofs.tactics.signs import sign
from proofs.tactics.simplification import Simplifier, simplify
from proofs.tactics.strategies import Subgoal


def by_induction(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Prove the goal with each `k` in the place of a whole number, from its least value on; or a stronger goal."""
    for n in _counters(goal.term):
        if (start := bound(n().atoms[0], -1, context)) is None or start[0].denominator != 1:
            continue
        for spare in _spares(goal, n, context):
            stronger = relation(goal.sign, goal.term - spare)
            if found := _from_start(stronger, n, int(start[0]), context, subgoal, blindly=spare == ZERO):
                return certify(goal, [(1, found)], context)
    return None


def _counters(term: Term) -> list[Symbol]:
    ends = [at for _, at in occurrences(term) if any(x.sort == "size" for x in at.free)]
    for atom in parts_of(term):
        if isinstance(atom, Fold):
            ends += atom.counts
        elif isinstance(atom, Call) and atom.function in ("pow", "binomial"):
            ends += atom.arguments[atom.function == "pow" :]
    return sorted({x for end in ends for x in end.free if x.sort != "real" and not x.arity}, key=lambda x: x.key)


def _spares(goal: Relation, n: Symbol, context: Context) -> Iterator[Term]:
    """Nothing; and where a sum is below a constant, guesses at its tail: `1/n` for the sum of `1/i^2`."""
    yield ZERO
    opening = next(openings(goal.term), None) if goal.sign != "=" else None
    if opening and n not in opening.rest.free:
        last = -substitute(opening.body, {opening.index: opening.count})
        for guess in (last, opening.count * last, opening.count * last / 2, 2 * opening.count * last):
            if evident(ge(spare := simplify(guess, context).after), context):
                yield spare


def _from_start(
    goal: Relation, n: Symbol, start: int, context: Context, subgoal: Subgoal, blindly: bool
) -> Theorem | None:
    k = fresh("k")
    here, following, first = (
        relation(goal.sign, substitute(goal.term, {n: at})) for at in (k(), k() + 1, ZERO + start)
    )
    later, more = ge(k(), start), le(k() + 1, n())
    local = context.assuming(later, more)
    if not is_plausible(first, context):
        return None
    step = _without_hypothesis(following, here, k, local, subgoal)
    if not (step := step or (subgoal(following, local.assuming(here)) if blindly else None)):
        return None
    if (base := subgoal(first, context)) is None:
        return None
    claim = implies(le(k(), n()), here)
    onward = discharge(more, cut(step, detach(assume(claim), here, local)))
    every = apply(
        induction(k, start, claim),
        weaken(base, instantiate(claim, {k: ZERO + start})),
        generalise(k, discharge(all_of(later, claim), onward)),
    )
    return use(every, n(), context=context, goal=goal)


def _without_hypothesis(
    goal: Relation, here: Relation, k: Symbol, context: Context, subgoal: Subgoal
) -> Theorem | None:
    """Subtract the multiple of the hypothesis that cancels a sum, a product or a power, and prove what is left."""
    before, after = (Simplifier(canonical=True).run(each.term, context) for each in (here, goal))
    hypothesis = rewritten(Fact(here.sign, here.term, lambda: assume(here)), before.theorem)
    growing = [atom for atom in before.after.atoms if k in atom.free and _grows(atom, k)]
    for atom in sorted(growing, key=lambda atom: not isinstance(atom, Fold))[:2]:
        old, new = by_power(before.after, atom), by_power(after.after, atom)
        if max(old) != max(new, default=0):
            continue
        factor = simplify(new[max(new)] / old[max(old)], context).after
        if goal.sign != "=" and not sign(factor, context):
            continue
        rest = relation("=" if goal.sign == "=" else ">=", simplify(after.after - factor * before.after, context).after)
        if is_plausible(rest, context) and (found := subgoal(rest, context)):
            plain = certify(relation(goal.sign, after.after), [(factor, hypothesis.theorem), (1, found)], context)
            return combine(goal, [(1, plain), (1, after.theorem)])
    return None


def _grows(atom: Atom, k: Symbol) -> bool:
    """Whether it is, or is a function of, a fold or a power that gains a part when `k` goes up."""
    parts = [part for part in parts_of(atom.term) if k in part.free]
    return any(isinstance(part, Fold) or (isinstance(part, Call) and part.function in ("pow", "exp")) for part in parts)
