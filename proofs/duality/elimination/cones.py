"""One semidefinite constraint from another that says the same in other words.

`[Y, z; z', 1] >> 0` gives `[2, -2*z'; -2*z, 2*Y] >> 0`. Blocks can change places and signs.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise, permutations, product
from typing import cast

from proofs.duality.elimination.scaling import Scaler, pivot, positive_part
from proofs.duality.proof_steps import equal
from proofs.duality.terms import entries
from proofs.kernel import (
    ONE,
    ZERO,
    Call,
    Fold,
    Formula,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    any_of,
    assume,
    call,
    combine,
    disjuncts,
    family,
    fresh,
    generalise,
    specialise,
    weaken,
)
from proofs.tactics import Context, Unproved, apply, certify, term_of
from proofs.tactics.logic import unless
from proofs.tactics.monomials import about_indices

MAX_BLOCKS = 3

_VECTOR = fresh("v", "real", 1)
"""One for all quadratic forms, so that the terms which two of them share are simplified once."""


def is_cone(formula: Formula) -> bool:
    """Whether it is `v'M*v >= 0` for every `v`, perhaps for each member of a family."""
    if not isinstance(formula, Quantifier):
        return False
    variable, body = formula.open()
    return isinstance(body, Relation) if variable.arity else any(map(is_cone, disjuncts(body)))


def reworded(theorem: Theorem, goal: Formula, context: Context) -> Theorem:
    """The goal, from a theorem with the same quantifiers and a comparison that differs only in form or scale."""
    known = theorem.conclusion
    if known == goal:
        return theorem
    if isinstance(known, Relation) and isinstance(goal, Relation):
        ratios = (c / own for monomial, c in goal.term.monomials if (own := known.term.coefficient(monomial)))
        ratio = next((each for each in ratios if each > 0 or known.sign == "="), 1)
        return combine(goal, [(ratio, theorem), (1, equal(goal.term, ratio * known.term, context))])
    if not (isinstance(known, Quantifier) and isinstance(goal, Quantifier)):
        raise Unproved(goal)
    variable, body = goal.open()
    if variable.arity != known.open()[0].arity:
        raise Unproved(goal)
    if variable.arity and isinstance(body, Relation):
        return weaken(
            generalise(_VECTOR, _congruent(theorem, _VECTOR, cast(Relation, goal.at(_VECTOR)), context)), goal
        )
    guards = [part for part in disjuncts(body) if about_indices(part)]
    instance = apply(specialise(theorem, variable), *(assume(guard.negation) for guard in guards))
    rest = any_of(*(part for part in disjuncts(body) if part not in guards))
    proof = reworded(instance, rest, context.assuming(*(guard.negation for guard in guards)))
    return weaken(generalise(variable, weaken(unless(guards, proof), body)), goal)


def _congruent(cone: Theorem, v: Symbol, goal: Relation, context: Context) -> Theorem:
    plain = specialise(cone, v)
    if not isinstance(plain.conclusion, Relation):
        raise Unproved(goal)
    variables = {x for x in goal.free if x.sort == "real" and x.arity}
    scaler = Scaler(variables=frozenset(variables))
    wanted = scaler.run(goal.term, context)
    for vector in _rearrangements(v, _block_sizes(goal.term, v), _block_sizes(term_of(plain), v)):
        instance = specialise(cone, vector)
        found = scaler.run(term_of(instance), context)
        above, below = (positive_part(pivot(each.after, variables, context), context) for each in (wanted, found))
        if scaler.run(wanted.after - above / below * found.after, context).after == ZERO:
            parts = [(ONE, wanted.theorem), (above / below, instance), (-above / below, found.theorem)]
            return certify(goal, parts, context)
    raise Unproved(goal)


def _block_sizes(form: Term, v: Symbol) -> list[Term]:
    """`n` and `1` for the form of `[Y, z; z', 1]`, whose entries have factors such as `step(n - k)`."""
    orders = {around[-1][2] for _, around in entries(form, v) if around}
    ends = sorted({*_ends(form), *orders}, key=lambda end: (sum(c for _, c in end.monomials), end.key))
    return [b - a for a, b in pairwise([ZERO, *ends])]


def _ends(term: Term) -> Iterator[Term]:
    for atom in term.atoms:
        if isinstance(atom, Fold):
            indices, body = atom.open()
            steps = [each.arguments[0] for each in body.atoms if isinstance(each, Call) and each.function == "step"]
            ends = (end for at, k in product(steps, indices) for end in (at + k(), k() - at - 1))
            yield from (end for end in ends if end.free.isdisjoint(indices))


def _rearrangements(v: Symbol, ours: list[Term], theirs: list[Term]) -> Iterator[Value]:
    """The vector, and then the same with its blocks in each order that fits, and with each choice of signs."""
    yield v
    if not 1 < len(ours) == len(theirs) <= MAX_BLOCKS:
        return
    k, own, other = fresh("k"), list(accumulate(ours, initial=ZERO)), list(accumulate(theirs, initial=ZERO))
    within = [
        (call("step", k() - low - 1) if low != ZERO else ONE) * (call("step", high - k()) if high != other[-1] else ONE)
        for low, high in pairwise(other)
    ]
    for order in (each for each in permutations(range(len(ours))) if [ours[j] for j in each] == theirs):
        for signs in product((1,), *[(1, -1)] * (len(ours) - 1)):
            yield family([k], add(signs[i] * within[i] * v(k() - other[i] + own[j]) for i, j in enumerate(order)))
