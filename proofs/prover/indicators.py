"""The proof that `if(P, 1, 0)` is 1 where `P` holds and 0 elsewhere, also for a `P` with quantifiers and sets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from proofs import kernel
from proofs.kernel import Formula, Junction, Symbol, Term, Theorem, combine, conjoin, conjunct, definition, eq, weaken
from proofs.language.sets import condition_of
from proofs.language.syntax import Connective, Quantified, Range, SetOf, Statement
from proofs.language.trees import walk
from proofs.meaning.lowering import Environment, indicator, lower_statement, truth_table
from proofs.tactics import Context, apply, by_cases, cases, each, obtain, prove, summed, term_at_most_sum, use
from proofs.tactics.lemmas import equal_at
from proofs.tactics.logic import Unproved, clash, term_of, witness


@dataclass(frozen=True)
class Indicator:
    """`theorem` says: the formula holds and the term is 1, or it does not and the term is 0."""

    formula: Formula
    term: Term
    theorem: Theorem

    def negated(self) -> Indicator:
        formula, term = self.formula.negation, 1 - self.term
        return _from_cases(formula, term, lambda goal, done: self.cases(goal, lambda t, f, v: done(not t, f, v)))

    def cases(self, goal: Formula, branch: Callable[[bool, Theorem, Theorem], Theorem]) -> Theorem:
        """The goal, where `branch` has the formula's truth, the theorem that says so, and the term's value."""

        def case(known: Theorem) -> Theorem:
            truth = known.conclusion == _outcome(self.formula, self.term, True)
            fact = conjunct(known, self.formula if truth else self.formula.negation)
            return branch(truth, fact, conjunct(known, eq(self.term, int(truth))))

        if (truth := kernel.truth_value(self.formula)) is not None:
            return branch(truth, conjoin(), conjunct(self.theorem, eq(self.term, int(truth))))
        return cases(self.theorem, goal, case)


Done = Callable[[bool, Theorem, Theorem], Theorem]


def _outcome(formula: Formula, term: Term, truth: bool) -> Formula:
    return kernel.all_of(formula if truth else formula.negation, eq(term, int(truth)))


def _from_cases(formula: Formula, term: Term, body: Callable[[Formula, Done], Theorem]) -> Indicator:
    goal = kernel.any_of(_outcome(formula, term, True), _outcome(formula, term, False))

    def done(truth: bool, fact: Theorem, value: Theorem) -> Theorem:
        wanted = eq(term, int(truth))
        value = combine(wanted, [(1 if wanted.term == term_of(value) else -1, value)])
        return weaken(conjoin(fact, value), goal)

    return Indicator(formula, term, body(goal, done))


def decided(statement: Statement, environment: Environment, context: Context) -> Indicator:
    formula, term = lower_statement(statement, environment), indicator(statement, environment)
    match statement:
        case Quantified(quantifier, [Range() as range_, *others], body):
            inner, [(index, low, high)] = environment.open([range_])
            body = replace(statement, binders=tuple(others)) if others else body
            one = decided(body, inner, context.within(index, low, high))
            found = _somewhere(one if quantifier == "exists" else one.negated(), index, low, high, context)
            return found if quantifier == "exists" else found.negated()
        case Connective(word, parts) if any(isinstance(part, Quantified) for part in walk(statement)):
            return _connected(word, [decided(part, environment, context) for part in parts], formula, term)

    def plainly(goal: Formula, done: Done) -> Theorem:
        def case(fact: Theorem) -> Theorem:
            truth = kernel.truth_value(formula) is not False and fact.conclusion == formula
            return done(truth, fact, prove(eq(term, int(truth)), context.knowing(fact)))

        return by_cases(formula, goal, case)

    return _from_cases(formula, term, plainly)


def _connected(word: str, parts: Sequence[Indicator], formula: Formula, term: Term) -> Indicator:
    def table(*values: Term) -> Term:
        return truth_table(word, values)

    def branch(goal: Formula, done: Done, values: list[Term], facts: list[Theorem], steps: list[Theorem]) -> Theorem:
        if (k := len(facts)) == len(parts):
            truth = table(*values) == kernel.ONE
            value = combine(eq(term, int(truth)), [(1, step) for step in steps])
            return done(truth, _from_parts(formula if truth else formula.negation, facts), value)

        def case(truth: bool, fact: Theorem, value: Theorem) -> Theorem:
            number = kernel.as_term(int(truth))
            step = equal_at(table, values, k, number, value)
            return branch(goal, done, [*values[:k], number, *values[k + 1 :]], [*facts, fact], [*steps, step])

        return parts[k].cases(goal, case)

    return _from_cases(formula, term, lambda goal, done: branch(goal, done, [each.term for each in parts], [], []))


def _from_parts(goal: Formula, facts: Sequence[Theorem]) -> Theorem:
    """A formula that is made of the facts by `and` and `or`."""
    for fact in facts:
        if set(kernel.disjuncts(fact.conclusion)) <= set(kernel.disjuncts(goal)):
            return weaken(fact, goal)
        if goal in kernel.conjuncts(fact.conclusion):
            return conjunct(fact, goal)
    if isinstance(goal, Junction) and goal.conjunctive:
        return conjoin(*(_from_parts(part, facts) for part in goal.parts))
    for part in goal.parts if isinstance(goal, Junction) else ():
        try:
            return weaken(_from_parts(part, facts), goal)
        except Unproved:
            continue
    raise Unproved(goal)


def _somewhere(one: Indicator, index: Symbol, low: Term, high: Term, context: Context) -> Indicator:
    """`exists index in low..high`, whose term is 1 if the sum of `one` is at least 1."""
    ranges, count = [(index, low, high)], kernel.summation(index, low, high, one.term)
    formula, term = kernel.for_some(index, low, high, one.formula), kernel.call("step", count - 1)
    sign = one.cases(kernel.ge(one.term), lambda _, __, value: combine(kernel.ge(one.term), [(1, value)]))
    signs = each(ranges, kernel.ge(one.term), lambda _: sign, context)

    def value(counted: Theorem, truth: bool) -> Theorem:
        meaning = definition("step", count - 1)
        return prove(eq(term, int(truth)), Context().knowing(counted, meaning), 1)

    def found(known: Theorem) -> Theorem:
        def at(symbols: tuple[Symbol, ...], fact: Theorem) -> Theorem:
            place, local = symbols[0](), context.knowing(signs, fact)
            says = one.cases(
                implied := kernel.implies(one.formula, eq(one.term, 1)), lambda t, f, v: weaken(v if t else f, implied)
            )
            here = use(each(ranges, implied, lambda _: says, context), place, context=local)
            here = apply(here, conjunct(fact, kernel.instantiate(one.formula, {index: place})))
            below = term_at_most_sum(index, low, high, one.term, place, local)
            return value(combine(kernel.ge(count, 1), [(1, below), (1, here)]), True)

        return obtain(known, 1, at)

    def nowhere(known: Theorem) -> Theorem:
        def zero(local: Context) -> Theorem:
            denial = apply(
                kernel.specialise(known, index),
                *map(kernel.assume, kernel.conjuncts(kernel.within(index(), low, high))),
            )
            return one.cases(eq(one.term), lambda truth, fact, value: clash(fact, denial) if truth else value)

        return value(summed(ranges, zero, context), False)

    def both(goal: Formula, done: Done) -> Theorem:
        return by_cases(
            formula, goal, lambda k: done(True, k, found(k)) if k.conclusion == formula else done(False, k, nowhere(k))
        )

    return _from_cases(formula, term, both)


def meaning_of(indicator: Indicator) -> Theorem:
    """The term is 0 or 1, and it is 1 exactly where the formula holds."""
    formula, term = indicator.formula, indicator.term
    parts = [kernel.implies(formula, eq(term, 1)), kernel.implies(eq(term, 1), formula)]
    parts += [kernel.implies(formula.negation, eq(term)), kernel.ge(term), kernel.le(term, 1)]

    def part_in(truth: bool, fact: Theorem, value: Theorem, part: Formula) -> Theorem:
        arithmetic = [eq(term, 1) if truth else kernel.ne(term, 1), kernel.ge(term), kernel.le(term, 1)]
        return _from_parts(part, [fact, value, *(prove(each, Context().knowing(value), 1) for each in arithmetic)])

    goal = kernel.all_of(*parts)
    return indicator.cases(
        goal, lambda truth, fact, value: conjoin(*(part_in(truth, fact, value, part) for part in parts))
    )


def comprehension(members: SetOf, environment: Environment, context: Context) -> Theorem:
    """Each index is in the set exactly when it meets the condition; and so there is a set of those that do."""
    inner, ranges = environment.open(members.ranges)
    ((index, low, high),) = ranges
    one, named = (
        decided(condition_of(members), inner, context.within(index, low, high)),
        kernel.fresh("S", "integer", 1),
    )
    meaning = meaning_of(one)

    def says(entry: Term) -> list[Formula]:
        iff = kernel.all_of(kernel.implies(eq(entry, 1), one.formula), kernel.implies(one.formula, eq(entry, 1)))
        return [kernel.le(0, entry), kernel.le(entry, 1), iff]

    def everywhere(part: Formula) -> Theorem:
        return each(ranges, part, lambda _: conjunct(meaning, part), context)

    facts = conjoin(*map(everywhere, says(one.term)))
    some = kernel.all_of(*(kernel.for_each(index, low, high, part) for part in says(named(index()))))
    return conjoin(facts, witness(kernel.exists(named, some), [kernel.family([index], one.term)], lambda _: facts))
