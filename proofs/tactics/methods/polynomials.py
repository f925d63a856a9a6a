"""Polynomial inequalities: products of the facts and of the goal's denial, times sums of squares, add up to `0 > 0`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement

from proofs.kernel import (
    ONE,
    Atom,
    Call,
    Formula,
    Relation,
    Term,
    Theorem,
    assume,
    combine,
    eq,
    ge,
    gt,
    multiply,
    ne,
    product,
    square,
)
from proofs.tactics.budget import spend, steps_left
from proofs.tactics.context import Context
from proofs.tactics.evidence import cancellation, evident, root_squared, show
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import by_cases, contradiction, cut, term_of, trivial
from proofs.tactics.monomials import total_degree
from proofs.tactics.scalars import facts_about, is_plausible
from proofs.tactics.signs import either_sign
from proofs.tactics.strategies import Subgoal, without_denominators

MAX_ATOMS = 8
MAX_FACTORS = 3
MAX_ENTRIES = 2_500
"""Of all the Gram matrices together."""


def by_squares(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    calls = [atom.function for atom in goal.term.atoms if isinstance(atom, Call)]
    if goal.sign == "=" or {"exp", "log", "pow"}.intersection(calls) or not is_plausible(goal, context):
        return None
    return without_denominators(goal, context, _polynomial) or (None if "inv" in calls else _polynomial(goal, context))


def _polynomial(goal: Formula, context: Context) -> Theorem | None:
    """A certificate may need the unknowns to be strictly inside their bounds. Then each bound is a case of its own."""
    if not isinstance(goal, Relation) or len(goal.term.atoms) > MAX_ATOMS:
        return None
    weak = (known.term for known in facts_about(goal.term, context) if known.sign == ">=" and not known.term.whole)
    strict = [gt(term) for term in weak if _degree(term) == 1 and not evident(gt(term), context)]
    if (found := _refuted(goal, context)) or not 0 < len(strict) <= MAX_FACTORS:
        return found
    found = _refuted(goal, context.assuming(*strict))
    for inside in strict:
        if found is None or (edge := _refuted(goal, context.assuming(eq(inside.term)))) is None:
            return None
        sides = {inside: found, inside.negation: cut(edge, show(eq(inside.term), context.assuming(inside.negation)))}
        found = by_cases(inside, goal, lambda case: sides[case.conclusion])  # noqa: B023
    return found


def _refuted(goal: Relation, context: Context) -> Theorem | None:
    facts = [fact(assume(goal.negation)), *facts_about(goal.term, context)]
    for known in facts:
        met = {each.term for each in facts}
        facts += [
            fact(each) for atom in known.term.atoms for each in _meaning(atom, context) if term_of(each) not in met
        ]
    atoms = list(dict.fromkeys(atom for known in facts for atom in known.term.atoms))
    least = max(_degree(known.term) for known in facts)
    for degree in range(least, least + 3) if least > 1 and len(atoms) <= MAX_ATOMS else ():
        if (absurd := _vanishing_sum(facts, atoms, degree)) is not None:
            return contradiction(goal, lambda _: absurd)
    return None


def _meaning(atom: Atom, context: Context) -> Iterator[Theorem]:
    """What ties a call to its argument."""
    if not isinstance(atom, Call):
        return
    x = atom.arguments[0]
    if signed := either_sign(atom.term, context):
        yield signed[1]
    if atom.function == "sqrt" and evident(ge(x), context):
        yield root_squared(x, context)
    elif atom.function == "inv" and evident(ne(x), context):
        yield cancellation(x, context)


def _degree(term: Term) -> int:
    return max((total_degree(monomial) for monomial, _ in term.monomials), default=0)


def _vanishing_sum(facts: Sequence[Fact], atoms: Sequence[Atom], degree: int) -> Theorem | None:
    """False, by a certificate of this degree. The first fact is the denial. If all are homogeneous, so is it."""
    homogeneous = all(total_degree(m) == _degree(known.term) for known in facts for m, _ in known.term.monomials)

    def monomials(most: float) -> tuple[Term, ...]:
        degrees = [k for k in range(int(most) + 1) if k == most or not homogeneous] if most >= 0 else []
        chosen = (factors for k in degrees for factors in combinations_with_replacement(atoms, k))
        return tuple(multiply(atom.term for atom in factors) for factors in chosen)

    inequalities, equations = ([known for known in facts if (known.sign == "=") == same] for same in (False, True))
    shapes: list[tuple[Sequence[Fact], tuple[Term, ...], bool]] = []
    for factors in (each for count in range(MAX_FACTORS + 1) for each in combinations(inequalities, count)):
        room = degree - sum(_degree(known.term) for known in factors)
        shapes.append((factors, monomials(room / 2), False))
        if ONE in monomials(min(room, 1)) and all(known.sign == ">" for known in factors):
            shapes.append((factors, (ONE,), True))
    for power in range(2, degree // max(1, _degree(facts[0].term)) + 1) if facts[0].sign == ">" else ():
        if ONE in monomials(degree - power * _degree(facts[0].term)):
            shapes.append(([facts[0]] * power, (ONE,), True))
    multiples = [(times, known) for known in equations for times in monomials(degree - _degree(known.term))]
    entries = len(multiples) + sum(len(basis) * (len(basis) + 1) // 2 for _, basis, _ in shapes)
    if entries > min(MAX_ENTRIES, steps_left() // 2) or not any(strict for _, _, strict in shapes):
        return None
    from proofs.algebra.semidefinite import Block, vanishing_sum  # The solver takes long to import.

    spend(100 + 2 * entries)
    shapes = [shape for shape in shapes if shape[1]]
    blocks = [Block(multiply(known.term for known in factors), basis, strict) for factors, basis, strict in shapes]
    if (found := vanishing_sum(blocks, [times * known.term for times, known in multiples])) is None:
        return None
    parts: list[tuple[Term, Theorem]] = []
    for (used, _, strict), squares in zip(shapes, found[0], strict=True):
        weight = reduce(product, (known.theorem for known in used), trivial(gt(1)))
        parts += [(ONE * c, weight if strict else product(weight, square(base))) for c, base in squares]
    parts += [(times * c, known.theorem) for (times, known), c in zip(multiples, found[1], strict=True)]
    return combine(gt(0), parts)
