"""Undoing the function in an equation `f(x) = s`. SymPy proposes the inverse, and the kernel checks it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from proofs.algebra.roots import roots
from proofs.duality.conclusions.at_index import AtIndex, search
from proofs.duality.proof_steps import combination, constant, reversed_equation, supposed
from proofs.kernel import (
    Call,
    Entry,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    combine,
    conjoin,
    conjunct,
    eq,
    fresh,
    from_monomial,
    ge,
    gt,
    instantiate,
    le,
    lt,
    substitute,
)
from proofs.tactics import Context, Unproved, cut, evident, term_of
from proofs.tactics.monomials import calls, common_factor, divide, mentions, nested_calls
from proofs.tactics.monotone import monotone

_RESTRICTED = ("inv", "sqrt", "pow", "log")


@dataclass(frozen=True)
class Inverse:
    """`entry = formula` and the `provisos`, wherever the `premises` hold; the last of those is `function = level`."""

    entry: Entry
    function: Term
    level: Symbol
    formula: Term
    weights: tuple[Relation, ...]
    """That the factors of the function which could be 0 are positive."""
    provisos: tuple[Relation, ...]
    """The signs that give the formula a value."""
    premises: tuple[Formula, ...]
    theorem: Theorem

    def at(self, level: Term) -> Term:
        return substitute(self.formula, {self.level: level})

    def provisos_at(self, level: Term) -> list[Relation]:
        return [gt(substitute(each.term, {self.level: level})) for each in self.provisos]

    def solves(self, point: Term, level: Term, known: AtIndex) -> Theorem:
        """`point = formula` and the provisos at this level, where it is known to be the function at the point."""
        values = {**put(self.entry, point), self.level: level}
        theorem = supposed(self.theorem, self.premises, values)
        return cut(theorem, *(known.prove(instantiate(each, values)) for each in self.premises))

    def compared(self, point: Term, side: int, level: Term, known: AtIndex) -> Theorem:
        """`side*(point - formula) >= 0` at the level, from how the function at the point compares with that."""
        own, low, high = substitute(self.function, put(self.entry, point)), fresh("s", "real"), fresh("s", "real")
        ordered = [le(low(), high()), *self.provisos_at(low()), *self.provisos_at(high())]
        direction, rises = monotone(self.formula, self.level, low(), high(), known.setting.assuming(*ordered))
        values: dict[Symbol, Value] = dict(zip((low, high), (level, own)[:: side * direction], strict=True))
        there = self.solves(point, own, known)
        known = known.knowing(*(conjunct(there, each) for each in self.provisos_at(own)))
        premises = (known.prove(instantiate(each, values)) for each in ordered)
        rises = cut(supposed(rises, ordered, values), *premises)
        return combine(
            ge(side * (point - self.at(level))), [(side, conjunct(there, eq(point, self.at(own)))), (1, rises)]
        )


def put(entry: Entry, point: Term) -> dict[Symbol, Value]:
    """The substitution of a value for the entry, in terms that hold no other entry of its family."""
    return {} if point == entry.term else {entry.symbol: constant(entry.symbol, point)}


def inverted(function: Term, entry: Entry, domain: Sequence[Formula], setting: Context) -> Inverse | None:
    """The inverse of a function of the entry on a domain. A weight that could be 0 becomes a proviso."""
    level, within = fresh("s", "real"), setting.assuming(*domain)
    if evident(lt(entry.term), within):
        return _mirrored(function, entry, domain, setting)
    weight = from_monomial(each for each in common_factor(function) if entry.symbol not in each[0].free)
    weights = [gt(atom.term) for atom in weight.atoms if _may_vanish(atom.term, within)]
    premises = (*weights, *domain, eq(function, level()))
    context = setting.assuming(*premises)
    for root in _candidates(function, weight, entry, level, context):
        with suppress(Unproved):
            signs = [assume(each) for each in weights]
            for argument in (atom.arguments[0] for atom in nested_calls(root) if atom.function in _RESTRICTED):
                if not any(evident(gt(side * argument), setting.knowing(*signs)) for side in (1, -1)):
                    signs.append(_strict_sign(argument, level, function, context.knowing(*signs)))
            theorem = conjoin(search(eq(entry.term, root), context.knowing(*signs)), *signs)
            provisos = tuple(gt(term_of(each)) for each in signs)
            return Inverse(entry, function, level, root, tuple(weights), provisos, premises, theorem)
    return None


def _mirrored(function: Term, entry: Entry, domain: Sequence[Formula], setting: Context) -> Inverse | None:
    """The inverse on negative numbers, from that of `f(-x)`, since roots and powers are of positive ones."""
    mirror = {entry.symbol: combination((-1, entry.symbol))}
    found = inverted(substitute(function, mirror), entry, [instantiate(each, mirror) for each in domain], setting)
    if found is None:
        return None
    back = supposed(found.theorem, found.premises, mirror)
    root = reversed_equation(conjunct(back, eq(-entry.term, found.formula)))
    theorem = conjoin(root, *(conjunct(back, each) for each in found.provisos))
    premises = tuple(instantiate(each, mirror) for each in found.premises)
    return replace(found, function=function, formula=-found.formula, premises=premises, theorem=theorem)


def _candidates(function: Term, weight: Term, entry: Entry, level: Symbol, context: Context) -> list[Term]:
    parts = [function, *(each for atom in nested_calls(function) for each in atom.arguments)]
    leaves = (atom.term for each in parts for atom in each.atoms if not isinstance(atom, Call))
    positive = [each for each in leaves if evident(gt(each), context)]
    positive += [level()] if evident(gt(function), context) else []
    found = roots(function - level(), entry.term, positive)
    radicals = (atom for each in found for atom in calls(each, "sqrt") if not atom.free)
    if len(function.monomials) == 1 and (any(radicals) or any(mentions(each, "pow") for each in found)):
        # One power of a quotient reads better than a power of each factor.
        number = function.monomials[0][1]
        bare = divide(function, weight.monomials[0][0]) / number
        found = roots(bare - level(), entry.term, [*positive, level()])
        return [substitute(each, {level: level() / (weight * number)}) for each in found]
    return found


def _may_vanish(term: Term, context: Context) -> bool:
    return evident(ge(term), context) is not None and evident(gt(term), context) is None


def _strict_sign(term: Term, level: Symbol, function: Term, context: Context) -> Theorem:
    there = substitute(term, {level: function})
    side = -1 if evident(ge(-there), context) else 1
    try:
        signed = search(gt(side * there), context)
    except Unproved:
        side, signed = -side, search(gt(-side * there), context)
    return search(gt(side * term), context.knowing(signed))
