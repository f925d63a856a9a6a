"""A search that draws on the library: a short try with what that offers for the goal, and then the search without."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from proofs.kernel import (
    Formula,
    LimitError,
    Quantifier,
    Theorem,
    Value,
    conjoin,
    conjuncts,
    disjuncts,
    generalise,
    weaken,
)
from proofs.language.syntax import Connective
from proofs.meaning.unfolding import unfold
from proofs.prover.classical import inequality_facts, is_curved
from proofs.prover.deduction import detached
from proofs.prover.offers import MAX_POINTS, Offers
from proofs.prover.state import Goal, State
from proofs.tactics import Context, Unproved, attempt, evident, obtain, prove, use
from proofs.tactics.budget import BudgetSpentError, budget
from proofs.tactics.logic import unless

SHARE = 0.25
"""Of a search's steps."""
PLAIN_TRY = 0.05
"""The share that a goal about matrices gets before any result about them is checked."""


def with_library(goal: Goal, state: State, context: Context, search: Callable[[Formula], Theorem]) -> Theorem:
    """Each part of the goal, from the context."""
    chapter = state.inequalities
    if chapter is None:
        return weaken(conjoin(*map(search, conjuncts(goal.formula))), goal.formula)
    related = (fact for fact in state.facts if fact.assumed and fact.theorem.conclusion.free & goal.formula.free)
    said = (goal.statement, *(fact.statement for fact in related if context.lookup(fact.theorem.conclusion)))
    offers = Offers(state, Connective("and", tuple(unfold(each, state.definitions) for each in said)))

    @cache
    def about_matrices(has_vectors: bool) -> list[Theorem]:
        return [theorem for name, givens in offers.matrices(has_vectors) for theorem in offers.result(name, **givens)]

    def shown(part: Formula) -> Theorem:
        if any(offers.matrices(True)):
            with budget(PLAIN_TRY):
                found = attempt(part, context)
            if found := found or _at_vectors(part, context, offers.vectors(), about_matrices):
                return found
        if not is_curved(part):
            return search(part)
        with budget():
            with suppress(BudgetSpentError), budget(SHARE):
                facts = inequality_facts(part, context, chapter)
                if facts and (found := attempt(part, context.knowing(*facts))):
                    return found
            return search(part)

    return weaken(conjoin(*map(shown, conjuncts(goal.formula))), goal.formula)


def _at_vectors(
    goal: Formula, context: Context, vectors: Sequence[Value], offered: Callable[[bool], Sequence[Theorem]]
) -> Theorem | None:
    """With each fact about all vectors taken at those of the goal, and at those that the offered facts say exist."""
    *guards, last = disjuncts(goal) or (goal,)
    context = context.assuming(*(guard.negation for guard in guards))
    if isinstance(last, Quantifier) and last.universal:
        variable, body = last.open()
        found = _at_vectors(body, context, [*vectors, *[variable] * (variable.arity == 1)], offered)
        found = found and generalise(variable, found)
    elif len(conjuncts(last)) > 1:
        proofs = [*filter(None, (_at_vectors(part, context, vectors, offered) for part in conjuncts(last)))]
        found = conjoin(*proofs) if len(proofs) == len(conjuncts(last)) else None
    else:
        facts, found = offered(bool(vectors)), None
        with suppress(Unproved, BudgetSpentError, LimitError), budget(SHARE):
            facts = [_detached(fact, context) for fact in facts]
            found = _with_witnesses(last, context, facts, vectors[:MAX_POINTS])
    return found and weaken(unless(guards, weaken(found, last)), goal)


def _detached(fact: Theorem, context: Context) -> Theorem:
    """A premise that fails, such as `A >> 0`, is not to use up the search."""
    with budget(PLAIN_TRY):
        return detached([fact], context)[0]


def _with_witnesses(goal: Formula, context: Context, facts: Sequence[Theorem], vectors: Sequence[Value]) -> Theorem:
    if some := next((fact for fact in facts if _over_vectors(fact, universal=False)), None):
        others = [other for other in facts if other is not some]
        return obtain(some, 1, lambda v, about: _with_witnesses(goal, context.knowing(about), others, [*vectors, *v]))
    instances = (
        use(fact, v, context=context) for fact in (*facts, *context.facts) if _over_vectors(fact) for v in vectors
    )
    useful = [each for each in (*instances, *facts) if len(disjuncts(each.conclusion)) == 1 and not _over_vectors(each)]
    return evident(goal, Context().knowing(*useful)) or prove(goal, context.knowing(*useful))


def _over_vectors(fact: Theorem, universal: bool = True) -> bool:
    formula = fact.conclusion
    if not isinstance(formula, Quantifier) or formula.universal != universal:
        return False
    return (variable := formula.open()[0]).arity == 1 and variable.sort == "real" and not variable.function
