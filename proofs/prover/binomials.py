"""The library's binomial theorem, at the sums in a goal that it could be about."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel import Formula, Junction, Relation, Symbol, Term, Theorem, multiply
from proofs.language.errors import Span
from proofs.prover.state import State
from proofs.prover.steps import Use
from proofs.tactics import use
from proofs.tactics.monomials import calls, sums
from proofs.tactics.ranges import slope


def binomial_facts(goal: Formula, state: State, span: Span) -> Iterator[Theorem]:
    """`(x + 1)^n = sum(binomial(n, i)*x^i for i in 0..n)`, for a goal with a sum of `binomial(n, i)*x^i`."""
    if isinstance(goal, Junction):
        yield from (fact for part in goal.parts for fact in binomial_facts(part, state, span))
    for atom in sums(goal.term) if isinstance(goal, Relation) else ():
        (index, *others), body = atom.open()
        for n, k in (each.arguments for each in calls(body, "binomial") if not others):
            theorem = state.earlier_result and state.earlier_result(Use("binomial_theorem", (), (), True, span), state)
            if theorem and index not in n.free and slope(index, k) == 1:
                yield use(theorem, n, _base(body, index, 1), _base(body, index, -1), context=state.everything)


def _base(body: Term, index: Symbol, direction: int) -> Term:
    """What is raised to a power that rises (1) or falls (-1) with the index."""
    powers = (each.arguments for each in calls(body, "pow"))
    return multiply(base for base, exponent in powers if index not in base.free and slope(index, exponent) == direction)
