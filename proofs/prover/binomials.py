"""The library's facts about binomial coefficients, at those in a goal."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel import Formula, Junction, Relation, Symbol, Term, Theorem, as_term, definition, multiply
from proofs.language.errors import Span
from proofs.prover.state import State
from proofs.tactics import use
from proofs.tactics.monomials import calls, sums
from proofs.tactics.ranges import slope

MAX_WRITTEN_OUT = 6


def binomial_facts(goal: Formula, state: State, span: Span) -> Iterator[Theorem]:
    """Each one's bounds and its ratio to the one before; for a sum of `binomial(n, i)*x^i`, the binomial theorem."""
    if isinstance(goal, Junction):
        yield from (fact for part in goal.parts for fact in binomial_facts(part, state, span))
    for n, k in (each.arguments for each in calls(goal.term, "binomial")) if isinstance(goal, Relation) else ():
        places = [k] if k.constant is None else map(as_term, range(min(int(k.constant), MAX_WRITTEN_OUT) + 1))
        yield use(state.from_library("binomials.bounds", span), n, k, context=state.everything)
        yield use(definition("binomial", n, 0), context=state.everything)
        yield from (use(state.from_library("binomials.next", span), n, at, context=state.everything) for at in places)
    for atom in sums(goal.term) if isinstance(goal, Relation) else ():
        (index, *others), body = atom.open()
        for n, k in (each.arguments for each in calls(body, "binomial") if not others):
            if index not in n.free and slope(index, k) == 1:
                theorem = state.from_library("binomial_theorem", span)
                yield use(theorem, n, _base(body, index, 1), _base(body, index, -1), context=state.everything)


def _base(body: Term, index: Symbol, direction: int) -> Term:
    """What is raised to a power that rises (1) or falls (-1) with the index."""
    powers = (each.arguments for each in calls(body, "pow"))
    return multiply(base for base, exponent in powers if index not in base.free and slope(index, exponent) == direction)
