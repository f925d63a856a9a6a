"""One semidefinite constraint from another that says the same in other words.

`[Y, z; z', 1] >> 0` gives `[2, -2*z'; -2*z, 2*Y] >> 0`. Blocks can change places and signs.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise, permutations, product
from typing import cast

from proofs.duality.elimination.scaling import Scaler, pivot, positive_part
from proofs.duality.proof_steps import equal
from proofs.duality.terms import entries, stacked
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
    any_of,
    assume,
    combine,
    disjuncts,
    family,
    fresh,
    generalise,
    specialise,
    substitute,
    weaken,
)
from proofs.tactics import Context, Unproved, apply, certify, term_of
from proofs.tactics.logic import unless
from proofs.tactics.monomials import about_indices

_PARTS = tuple(fresh("y", "real", 1) for _ in range(3))
"""The blocks of a vector. No more than these change places."""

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
    if variable.arity != known.variable().arity:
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
    scaler = Scaler(variables=frozenset(x for x in goal.free if x.sort == "real" and x.arity).union(_PARTS))

    def normal(term: Term) -> Term:
        return scaler.run(term, context).after

    def ratio(ours: Term, theirs: Term) -> Term | None:
        above, below = (positive_part(pivot(each, scaler.variables, context), context) for each in (ours, theirs))
        return above / below if normal(ours - above / below * theirs) == ZERO else None

    def vectors() -> Iterator[Value]:
        """The vector, and then with its blocks in each order and with each choice of signs that makes the two alike."""
        yield v
        ours, theirs = block_sizes(goal.term, v), block_sizes(term_of(plain), v)
        if not 1 < len(ours) == len(theirs) <= len(_PARTS):
            return
        k, starts = fresh("k"), list(accumulate(ours, initial=ZERO))
        mine, other = (
            normal(substitute(normal(term), {v: stacked(sizes, [y(k()) for y in _PARTS], k)}))
            for term, sizes in ((goal.term, ours), (term_of(plain), theirs))
        )
        for order in (each for each in permutations(range(len(ours))) if [ours[j] for j in each] == theirs):
            for signs in product((1,), *[(1, -1)] * (len(ours) - 1)):
                moved = {
                    y: family([k], sign * _PARTS[j](k())) for y, sign, j in zip(_PARTS, signs, order, strict=False)
                }
                if ratio(mine, substitute(other, moved)):
                    yield stacked(theirs, [sign * v(k() + starts[j]) for sign, j in zip(signs, order, strict=True)], k)

    wanted = scaler.run(goal.term, context)
    for vector in vectors():
        instance = specialise(cone, vector)
        found = scaler.run(term_of(instance), context)
        if factor := ratio(wanted.after, found.after):
            return certify(goal, [(ONE, wanted.theorem), (factor, instance), (-factor, found.theorem)], context)
    raise Unproved(goal)


def block_sizes(form: Term, v: Symbol) -> list[Term]:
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
