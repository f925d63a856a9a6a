"""Replacing terms by equal ones throughout a formula."""

from __future__ import annotations

from collections.abc import Callable

from proofs.kernel import (
    Formula,
    Junction,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    any_of,
    assume,
    combine,
    congruence,
    conjoin,
    conjunct,
    eq,
    exists,
    generalise,
    relation,
    specialise,
)
from proofs.tactics.logic import apply, cases, clash, contradiction, obtain, term_of, witness


def replaced(theorem: Theorem, change: Callable[[Term], Theorem]) -> Theorem:
    """The theorem with the term of each comparison replaced, where `change` proves `term = replacement`."""
    formula = theorem.conclusion
    if isinstance(formula, Relation):
        return _comparison(theorem, formula, change(formula.term))
    if isinstance(formula, Quantifier) and formula.universal:
        variable, _ = formula.open()
        return generalise(variable, replaced(specialise(theorem, variable), change))
    if isinstance(formula, Quantifier):

        def again(names: tuple[Symbol, ...], fact: Theorem) -> Theorem:
            new = replaced(fact, change)
            return witness(exists(names, new.conclusion), names, lambda _: new)

        return obtain(theorem, 1, again)
    if not isinstance(formula, Junction):
        return theorem
    if formula.conjunctive:
        return conjoin(*(replaced(conjunct(theorem, part), change) for part in formula.parts))
    options = {part: replaced(assume(part), change) for part in formula.parts}
    goal = any_of(*(option.conclusion for option in options.values()))
    return cases(theorem, goal, lambda case: options[case.conclusion])


def _comparison(theorem: Theorem, formula: Relation, equation: Theorem) -> Theorem:
    goal = relation(formula.sign, formula.term - term_of(equation))
    if formula.sign != "!=":
        return combine(goal, [(1, theorem), (-1, equation)])
    return contradiction(goal, lambda zero: clash(theorem, combine(eq(formula.term), [(1, zero), (1, equation)])))


def by_replacing(goal: Formula, change: Callable[[Term], Theorem], prove: Callable[[Formula], Theorem]) -> Theorem:
    """The goal, where `prove` shows what it becomes when its terms are replaced."""
    denial = replaced(assume(goal.negation), change)
    if denial.conclusion == goal.negation:
        return prove(goal)
    return contradiction(goal, lambda _: clash(denial, prove(denial.conclusion.negation)))


def by_value(goal: Formula, symbol: Symbol, value: Term, equal: Theorem, there: Theorem) -> Theorem:
    """The goal, where `equal` is `symbol = value`, and `there` is the goal with the value put in."""

    def change(term: Term) -> Theorem:
        return apply(congruence(symbol, term, symbol(), value), equal)

    return contradiction(goal, lambda denial: clash(replaced(denial, change), there))
