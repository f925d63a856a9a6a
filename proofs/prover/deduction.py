"""Fill the gap between some facts and a goal. Witnesses are carried over from facts; the rest is the tactics' work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs.kernel import (
    Formula,
    Junction,
    Quantifier,
    Relation,
    Symbol,
    Theorem,
    Value,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    disjuncts,
    generalise,
    gt,
    relation,
    specialise,
    weaken,
)
from proofs.tactics import Context, Unproved, apply, attempt, evident, obtain, prove, witness
from proofs.tactics.budget import BudgetSpentError, budget
from proofs.tactics.clauses import clauses_of
from proofs.tactics.evidence import discharge_evident
from proofs.tactics.logic import unless
from proofs.tactics.simplification import Rule, Simplifier

SMALL = 1000
MAX_GUESSES = 3


def derive(goal: Formula, context: Context, reasons: Sequence[Theorem] = (), effort: int = 2) -> Theorem:
    """The goal from the context, which includes the reasons."""
    if (known := context.lookup(goal) or _by_modus_ponens(goal, reasons)) is not None:
        return known
    if len(parts := conjuncts(goal)) != 1:
        return weaken(conjoin(*(derive(part, context, reasons, effort) for part in parts)), goal)
    if isinstance(goal, Quantifier) and not goal.universal:
        for existence in (found for reason in reasons for found in _existences(reason, context)):
            try:
                return _with_same_witness(goal, existence, context)
            except Unproved:
                continue
    elif isinstance(goal, Quantifier) and (found := _at_same_values(goal, context)) is not None:
        return found
    congruent = _by_congruence(goal, context, reasons) if isinstance(goal, Relation) and goal.sign != "!=" else None
    return congruent or _with_guessed_witness(goal, context) or prove(goal, context, effort)


def _with_guessed_witness(goal: Formula, context: Context) -> Theorem | None:
    """That something exists, where a name in the goal will do; or for `delta > 0`, a small part of an `eps > 0`."""
    if not isinstance(goal, Quantifier) or "exists" not in goal.key:
        return None
    variable, body = goal.open()
    if goal.universal:
        *guards, last = disjuncts(body)
        found = _with_guessed_witness(last, context.assuming(*(guard.negation for guard in guards)))
        return found and weaken(generalise(variable, weaken(unless(guards, found), body)), goal)
    names = sorted((each for each in goal.free if _same_kind(each, variable)), key=lambda each: each.key)
    guesses: list[Value] = [each if each.arity else each() for each in names if not each.function]
    if variable.sort == "real" and not variable.arity and gt(variable()) in conjuncts(body):
        guesses = [each() / SMALL for each in names if evident(gt(each()), context)]
    for guess in guesses[:MAX_GUESSES]:
        with suppress(Unproved, BudgetSpentError), budget(0.2):
            return witness(goal, [guess], lambda instance: prove(instance, context))
    return None


def _by_modus_ponens(goal: Formula, reasons: Sequence[Theorem]) -> Theorem | None:
    """`Q`, from `P` and from `P implies Q` or `P iff Q`, without a look inside either."""
    for reason in reasons:
        for part in (part for part in conjuncts(reason.conclusion) if goal in disjuncts(part)):
            if (found := apply(conjunct(reason, part), *reasons)).conclusion == goal:
                return found
    return None


def _by_congruence(goal: Relation, context: Context, reasons: Sequence[Theorem]) -> Theorem | None:
    """Put in what the reasons say of the goal's inner parts: `floor(x) = k` in `sum(a[i] for i in 1..floor(x))`."""
    rules = []
    for clause in (clause for reason in reasons for clause in clauses_of(reason) if len(clause.literals) == 1):
        if isinstance(known := clause.literals[0], Relation) and known.sign == "=":
            inner = (own for own in known.term.atoms if any(own.key in a.key != own.key for a in goal.term.atoms))
            alone = [own for own in inner if known.term.key.count(own.key) == 1 and known.term.coefficient(((own, 1),))]
            rules += [Rule(clause, max(alone, key=lambda own: len(own.key)).term)] if alone else []
    if not rules or (step := Simplifier(tuple(rules)).run(goal.term, context)).after == goal.term:
        return None
    found = evident(relation(goal.sign, step.after), context)
    return found and combine(goal, [(1, found), (1, step.theorem)])


def _at_same_values(goal: Quantifier, context: Context) -> Theorem | None:
    """A goal for all real `x`, from the facts for all real numbers or vectors, each taken at `x`."""
    variable, body = goal.open()
    if variable.sort != "real":
        return None
    parts = (conjunct(fact, part) for fact in context.facts for part in conjuncts(fact.conclusion))
    instances = [specialise(each, variable) for each in parts if _is_for_all(each.conclusion, variable)]
    if not instances:
        return None
    *guards, last = disjuncts(body) or (body,)
    inner = context.assuming(*(guard.negation for guard in guards))
    inner = inner.knowing(*(discharge_evident(instance, inner) for instance in instances))
    try:
        return weaken(generalise(variable, weaken(unless(guards, derive(last, inner)), body)), goal)
    except Unproved:
        return None


def _is_for_all(formula: Formula, like: Symbol) -> bool:
    return isinstance(formula, Quantifier) and formula.universal and _same_kind(formula.open()[0], like)


def _same_kind(first: Symbol, second: Symbol) -> bool:
    return (first.sort, first.arity, first.symmetric) == (second.sort, second.arity, second.symmetric)


def detached(reasons: Sequence[Theorem], context: Context) -> list[Theorem]:
    """Each reason without those of its for-all premises that follow at once from the other reasons."""
    theorems = []
    for reason in reasons:
        premises = [part.negation for part in disjuncts(reason.conclusion)[:-1] if says_something_exists(part)]
        others = context.knowing(*(other for other in reasons if other is not reason)) if premises else context
        theorems.append(apply(reason, *filter(None, (attempt(premise, others, effort=1) for premise in premises))))
    return theorems


def reword(theorem: Theorem, goal: Formula, context: Context) -> Theorem:
    """The theorem in the form of the goal, which it nearly has."""
    if set(disjuncts(theorem.conclusion)) <= set(disjuncts(goal)):
        return theorem if theorem.conclusion == goal else weaken(theorem, goal)
    return derive(goal, context.knowing(theorem), [theorem])


def says_something_exists(formula: Formula) -> bool:
    """Whether the formula, one of its parts, or what it implies, starts with `exists`."""
    if isinstance(formula, Junction):
        return any(map(says_something_exists, formula.parts if formula.conjunctive else formula.parts[-1:]))
    return isinstance(formula, Quantifier) and not formula.universal


def _existences(theorem: Theorem, context: Context) -> Iterator[Theorem]:
    formula = theorem.conclusion
    if not says_something_exists(formula):
        return
    if not isinstance(formula, Junction):
        yield theorem
    elif formula.conjunctive:
        for part in formula.parts:
            yield from _existences(conjunct(theorem, part), context)
    else:
        try:
            premises = [derive(part.negation, context) for part in formula.parts[:-1]]
        except Unproved:
            return
        yield from _existences(apply(theorem, *premises), context)


def _with_same_witness(goal: Quantifier, existence: Theorem, context: Context) -> Theorem:
    wanted, _ = goal.open()

    def carry(symbols: tuple[Symbol, ...], fact: Theorem) -> Theorem:
        (found,) = symbols
        if not _same_kind(found, wanted):
            raise Unproved(goal)
        return witness(goal, [found], lambda instance: derive(instance, context.knowing(fact), [fact]))

    return obtain(existence, 1, carry)
