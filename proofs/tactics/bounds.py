"""What an atom says for itself, with no hypothesis and no citation."""

from __future__ import annotations

from functools import lru_cache

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    Relation,
    Theorem,
    conjunct,
    conjuncts,
    definition,
    disjuncts,
    eq,
    ge,
    le,
    size_bound,
)
from proofs.tactics import linear
from proofs.tactics.logic import Unproved, apply, by_cases


def deciding_condition(atom: Call) -> Relation | None:
    """For a function given by two cases, the condition of the first."""
    first, last = atom.arguments[0], atom.arguments[-1]
    return {"abs": ge(first), "step": ge(first), "delta": eq(first), "max": ge(first, last)}.get(atom.function)


def value_under(atom: Call, case: Theorem) -> Theorem | None:
    """The equation for the atom's value that its definition gives in this case."""
    for part in conjuncts((meaning := definition(atom.function, *atom.arguments)).conclusion):
        condition = disjuncts(part)[0].negation
        if isinstance(condition, Relation) and (met := linear.derive(condition, [linear.fact(case)])):
            return apply(conjunct(meaning, part), met)
    return None


def in_each_case(atom: Call, goal: Relation, known: tuple[linear.Fact, ...] = ()) -> Theorem:
    """A goal that follows by linear arithmetic in both cases of the atom's definition."""

    def branch(case: Theorem) -> Theorem:
        value = value_under(atom, case)
        found = value and linear.derive(goal, [*known, linear.fact(case), linear.fact(value)])
        if found is None:
            raise Unproved(goal)
        return found

    if (condition := deciding_condition(atom)) is None:
        raise Unproved(goal)
    return by_cases(condition, goal, branch)


@lru_cache(maxsize=4096)
def bounds_of(atom: Atom) -> tuple[Theorem, ...]:
    if isinstance(atom, Entry) and atom.symbol.sort == "size":
        return (size_bound(atom.symbol),)
    if not isinstance(atom, Call):
        return ()
    term, first, last = atom.term, atom.arguments[0], atom.arguments[-1]
    if atom.function in ("floor", "sqrt"):
        meaning = definition(atom.function, first)
        return tuple(conjunct(meaning, part) for part in conjuncts(meaning.conclusion) if isinstance(part, Relation))
    goals = {
        "abs": (ge(term, first), ge(term, -first)),
        "max": (ge(term, first), ge(term, last)),
        "step": (ge(term), le(term, 1)),
        "delta": (ge(term), le(term, 1)),
    }
    return tuple(in_each_case(atom, goal) for goal in goals.get(atom.function, ()))
