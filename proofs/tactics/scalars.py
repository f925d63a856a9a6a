"""A comparison seen as one between real numbers, in which each entry, sum or maximum is an unknown of its own."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction

from proofs.kernel import Atom, Call, Relation, Term, Theorem, call, discharge, fresh, relation, weaken
from proofs.tactics.bounds import bounds_of
from proofs.tactics.budget import spend
from proofs.tactics.clauses import occurrences
from proofs.tactics.context import Context
from proofs.tactics.evidence import ground_facts, instances
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import apply, generalise_all, specialise_all
from proofs.tactics.monomials import with_atoms
from proofs.tactics.signs import either_sign

SAMPLES = 150
MAX_FACTS = 12

_SMOOTH: dict[str, Callable[..., float]] = {
    "inv": lambda x: 1 / x,
    "sqrt": math.sqrt,
    "pow": math.pow,
    "exp": math.exp,
    "log": math.log,
}


def is_smooth(atom: Atom) -> bool:
    return isinstance(atom, Call) and atom.function in _SMOOTH


def parts_of(term: Term) -> Iterator[Atom]:
    """The atoms of a term, and those inside its smooth functions."""
    for atom in term.atoms:
        yield atom
        if isinstance(atom, Call) and is_smooth(atom):
            for argument in atom.arguments:
                yield from parts_of(argument)


def unknowns(term: Term) -> list[Atom]:
    """`x` and `a[i]`, for `x*exp(a[i] - x)`."""
    return [atom for atom in dict.fromkeys(parts_of(term)) if not is_smooth(atom)]


def with_values(term: Term, values: Mapping[Atom, Term]) -> Term:
    def value(atom: Atom) -> Term:
        if isinstance(atom, Call) and is_smooth(atom):
            return call(atom.function, *(with_values(argument, values) for argument in atom.arguments))
        return values.get(atom, atom.term)

    return with_atoms(term, value)


def facts_about(term: Term, context: Context) -> list[Fact]:
    """The comparisons that are linked to the term through shared unknowns. A whole number's range links nothing."""
    found = instances(list(occurrences(term)), context)
    known = [*ground_facts(context), *(fact(each) for each in found if isinstance(each.conclusion, Relation))]
    known = [each for each in known if each.sign != "!=" and each.term.constant is None]
    reached = unknowns(term)
    for each in (*known, *known):
        own = unknowns(each.term)
        if not each.term.whole and not set(own).isdisjoint(reached):
            reached += [atom for atom in own if atom not in reached]
    linked = [each for each in known if set(unknowns(each.term)) <= set(reached)]
    for atom in reached:
        linked += map(fact, bounds_of(atom))
        if not any(each.term.atoms == (atom,) for each in linked) and (signed := either_sign(atom.term, context)):
            linked.append(fact(signed[1]))
    strongest = {each.term: each for each in sorted(linked, key=lambda each: each.sign != ">=")}
    return list(strongest.values())[-MAX_FACTS:]


def in_general(
    goal: Relation, context: Context, method: Callable[[Relation, Context], Theorem | None]
) -> Theorem | None:
    """The goal, where `method` proves it with a real symbol for each unknown, from the facts about those alone."""
    facts = facts_about(goal.term, context)
    atoms = dict.fromkeys(atom for term in (goal.term, *(each.term for each in facts)) for atom in unknowns(term))
    symbols = [fresh("x", "real") for _ in atoms]
    values = {atom: symbol() for atom, symbol in zip(atoms, symbols, strict=True)}
    premises = [relation(each.sign, with_values(each.term, values)) for each in facts]
    if (proof := method(relation(goal.sign, with_values(goal.term, values)), Context().assuming(*premises))) is None:
        return None
    for premise in premises:
        proof = discharge(premise, proof)
    particular = specialise_all(generalise_all(symbols, proof), (atom.term for atom in atoms))
    return weaken(apply(particular, *(each.theorem for each in facts)), goal)


def bound(atom: Atom, side: int, context: Context) -> tuple[Fraction, Fact] | None:
    """The tightest number below (-1) or above (1) the atom that a fact names."""
    found = []
    for known in (*ground_facts(context), *map(fact, bounds_of(atom))):
        rate, rest = known.term.coefficient(((atom, 1),)), known.term.coefficient(())
        if known.sign in (">=", ">") and rate * side < 0 and known.term == atom.term * rate + rest:
            found.append((-rest / rate, known))
    return min(found, key=lambda each: (each[0] * side, each[1].sign != ">"), default=None)


def estimate(term: Term, values: Mapping[Atom, float]) -> tuple[float, float]:
    """The value in floating point and the size of what was added up for it; NaN where there is none."""

    def of(atom: Atom) -> float:
        if isinstance(atom, Call) and is_smooth(atom):
            return _SMOOTH[atom.function](*(estimate(argument, values)[0] for argument in atom.arguments))
        return values[atom]

    try:
        atoms = {atom: of(atom) for atom in term.atoms}
        parts = [float(c) * math.prod(atoms[atom] ** power for atom, power in m) for m, c in term.monomials]
    except (ArithmeticError, ValueError):
        return math.nan, math.nan
    return sum(parts), sum(map(abs, parts))


def is_plausible(goal: Relation, context: Context) -> bool:
    """Whether random values of the unknowns that meet the facts about them all meet the goal. This only saves work."""
    facts, draw = facts_about(goal.term, context), random.Random(0)
    atoms = dict.fromkeys(atom for term in (goal.term, *(each.term for each in facts)) for atom in unknowns(term))
    ends = {atom: [bound(atom, side, context) for side in (-1, 1)] for atom in atoms}
    spend(10 + len(goal.term.monomials))

    def sample(atom: Atom) -> float:
        low, high = (float(end[0]) if end else None for end in ends[atom])
        step = draw.lognormvariate(0, 1.5)
        if low is not None:
            x = low + step if high is None else draw.uniform(low, high)
        else:
            x = draw.choice((step, step, -step)) if high is None else high - step
        return round(x) if atom.whole else x

    for _ in range(SAMPLES):
        values = {atom: sample(atom) for atom in atoms}
        for each in (each for each in facts if each.sign == "="):
            for atom in (atom for atom in each.term.atoms if atom in values):
                if rate := each.term.coefficient(((atom, 1),)):
                    values[atom] -= estimate(each.term, values)[0] / rate
                    break
        if all(_holds(each, values) for each in facts):
            value, size = estimate(goal.term, values)
            if (-abs(value) if goal.sign == "=" else value) < -1e-7 * size:
                return False
    return True


def _holds(known: Fact, values: Mapping[Atom, float]) -> bool:
    value, size = estimate(known.term, values)
    return abs(value) <= 1e-12 * size if known.sign == "=" else value > 0 or (value == 0 and known.sign == ">=")
