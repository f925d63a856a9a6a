"""What is evident: facts and their instances, linear arithmetic on those, and laws whose premises are evident."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from functools import reduce
from itertools import filterfalse

from proofs.kernel import (
    ZERO,
    Call,
    Entry,
    Formula,
    Junction,
    KernelError,
    Operand,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    all_of,
    as_term,
    assume,
    call,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    definition,
    discharge,
    disjuncts,
    eq,
    fresh,
    ge,
    generalise,
    gt,
    implies,
    induction,
    instantiate,
    le,
    ne,
    product,
    specialise,
    split,
    substitute,
    sum_termwise,
    summation,
    truth_value,
    weaken,
    within,
)
from proofs.tactics import linear
from proofs.tactics.bounds import bounds_of
from proofs.tactics.clauses import Clause, Occurrence, matches, occurrences, occurrences_in
from proofs.tactics.context import Context
from proofs.tactics.forms import vectors_in
from proofs.tactics.linear import Fact, fact
from proofs.tactics.logic import (
    Unproved,
    apply,
    cases,
    contradiction,
    cut,
    is_strict,
    trivial,
    unless,
)
from proofs.tactics.monomials import about_indices

_CHECKING_PREMISE = ContextVar("checking a premise", default=False)


def evident(goal: Formula, context: Context) -> Theorem | None:
    """A proof that needs no search, or `None`."""
    if (value := truth_value(goal)) is not None:
        return trivial(goal) if value else None
    try:
        return context.lookup(goal) or context.remember(goal, lambda: _evident(goal, context), lambda _: True)
    except Unproved:
        return None


def show(goal: Formula, context: Context) -> Theorem:
    if (theorem := evident(goal, context)) is None:
        raise Unproved(goal)
    return theorem


def discharge_evident(theorem: Theorem, context: Context, keep: Iterable[Formula] = ()) -> Theorem:
    """Drop each alternative that evidently fails, guards first, until one is left."""
    kept = set(keep)
    for part in sorted(disjuncts(theorem.conclusion), key=lambda part: not about_indices(part)):
        last = not kept and len(disjuncts(theorem.conclusion)) == 1
        if not last and part not in kept and (denial := evident(part.negation, context)) is not None:
            theorem = apply(theorem, denial)
    return theorem


def _unconditional(theorems: Iterable[Theorem], context: Context) -> Iterator[Fact]:
    """The instances whose premises hold. Those must hold outright: one instance's premise can call for another."""
    for theorem in theorems:
        parts = disjuncts(theorem.conclusion)
        if len(parts) > 1 and not any(map(about_indices, parts)) and not _CHECKING_PREMISE.get():
            token = _CHECKING_PREMISE.set(True)
            try:
                # In a context of its own, so that a failure here is not remembered as one of full strength.
                theorem = discharge_evident(theorem, context.remember("premises", lambda: Context(context)) or context)
            finally:
                _CHECKING_PREMISE.reset(token)
        if isinstance(theorem.conclusion, Relation):
            yield fact(theorem)


def detach(theorem: Theorem, goal: Formula, context: Context) -> Theorem:
    """The goal, from an implication whose premises are evident."""
    if truth_value(goal):
        return trivial(goal)
    others = (part for part in disjuncts(theorem.conclusion) if part not in disjuncts(goal))
    return weaken(apply(theorem, *(show(part.negation, context) for part in others)), goal)


def instance(clause: Clause, values: Sequence[Value], context: Context) -> Theorem | None:
    """The clause at these values without its guards, or `None` where they are not known to hold."""

    def work() -> Theorem | None:
        theorem = clause.at(values)
        guards = [part for part in disjuncts(theorem.conclusion) if about_indices(part)]
        if clause.body:
            met = [evident(guard.negation, context) for guard in guards]
            theorem = apply(theorem, *(proof for proof in met if proof))
            if any(not proof and evident(guard, context) for guard, proof in zip(guards, met, strict=True)):
                return None
        return None if truth_value(theorem.conclusion) else theorem

    return context.remember((clause, *values), work, lambda found: isinstance(found and found.conclusion, Relation))


def instances(seen: Sequence[Occurrence], context: Context) -> Iterator[Theorem]:
    places = {place for place, _ in seen}
    for clause in (clause for clause in context.universals if not places.isdisjoint(clause.places)):
        for values in matches(clause.variables, clause.triggers, seen):
            if (theorem := instance(clause, values, context)) is not None:
                yield theorem


def ground_facts(context: Context) -> list[Fact]:
    def work() -> list[Fact]:
        inherited = ground_facts(context.parent) if context.parent else []
        return inherited + [fact(theorem) for theorem in context.relations[len(inherited) :]]

    return context.remember("facts", work) or []


def _nearby_facts(term: Term, context: Context) -> list[Fact]:
    """The facts that are linked to the term through shared monomials, with what its atoms say for themselves."""
    known = list(ground_facts(context))
    if seen := list(occurrences(term)):
        known += _unconditional(instances(seen, context), context)
    known += (fact(found) for found in form_instances(term, context) if isinstance(found.conclusion, Relation))
    reached, nearby = dict.fromkeys(monomial for monomial, _ in term.monomials if monomial), []
    while linked := [f for f in known if not reached.keys().isdisjoint(linear.monomials_of(f.term))]:
        known = list(filterfalse(set(linked).__contains__, known))
        nearby += linked
        reached.update((monomial, None) for f in linked for monomial, _ in f.term.monomials if monomial)
    atoms = [monomial[0][0] for monomial in reached if len(monomial) == 1 and monomial[0][1] == 1]
    return nearby + [fact(bound) for atom in atoms for bound in bounds_of(atom)]


def form_instances(term: Term, context: Context, thorough: bool = False) -> list[Theorem]:
    found = (
        instance(clause, [vector], context)
        for clause in context.universals
        if len(clause.variables) == 1 and clause.variables[0].arity == 1
        for vector in vectors_in(term, clause, thorough)
    )
    return [theorem for theorem in found if theorem]


def _evident(goal: Formula, context: Context) -> Theorem | None:
    if isinstance(goal, Junction):
        return _evident_junction(goal, context)
    if not isinstance(goal, Relation):
        return None
    if (found := linear.derive(goal, _nearby_facts(goal.term, context))) is not None:
        return found
    plain = all(not m or (len(m) == 1 == m[0][1] and isinstance(m[0][0], Entry)) for m, _ in goal.term.monomials)
    if goal.sign == "!=":
        return _nonzero(goal, context, plain)
    if goal.sign == "=" or plain:
        return None
    from proofs.tactics.signs import by_form  # It asks this file about each part of the term.

    found = by_form(goal.term, context)
    return combine(goal, [(1, found)]) if found and (goal.sign == ">=" or is_strict(found)) else None


def _evident_junction(goal: Junction, context: Context) -> Theorem | None:
    proofs = (evident(part, context) for part in goal.parts)
    if goal.conjunctive:
        found = []
        for proof in proofs:
            if proof is None:
                return None
            found.append(proof)
        return conjoin(*found)
    if (proof := next(filter(None, proofs), None)) is not None:
        return weaken(proof, goal)
    for clause in context.alternatives:
        if set(clause.literals) <= set(goal.parts):
            return weaken(clause.theorem, goal)
    if all(isinstance(part, Relation) and part.sign == "=" for part in goal.parts):
        for known in instances(list(occurrences_in(goal)), context):
            if set(disjuncts(known.conclusion)) <= set(goal.parts):
                return weaken(known, goal)
    if not all(map(about_indices, goal.parts)):
        return None
    *others, last = goal.parts
    proof = evident(last, context.assuming(*(other.negation for other in others)))
    return proof and unless(others, proof)


def _nonzero(goal: Relation, context: Context, plain: bool) -> Theorem | None:
    for side in () if plain else (goal.term, -goal.term):
        if (strict := evident(gt(side), context)) is not None:
            return linear.nonzero_from_sign(goal, strict)
    if len(goal.term.monomials) != 1 or goal.term.whole:
        return None
    factors, coefficient = goal.term.monomials[0]
    if len(factors) == 1 == factors[0][1]:
        atom = factors[0][0]
        if isinstance(atom, Call) and atom.function == "inv" and evident(ne(atom.arguments[0]), context):
            unit = cancellation(atom.arguments[0], context)
            return contradiction(
                goal, lambda zero: combine(gt(0), [(1, unit), (-atom.arguments[0] / coefficient, zero)])
            )
        positive = linear.derive(gt(goal.term**2), _nearby_facts(goal.term**2, context))
        return positive and contradiction(goal, lambda zero: combine(gt(0), [(1, positive), (-goal.term, zero)]))
    squares = [positive_square(atom.term, context) for atom, power in factors for _ in range(power)]
    if not all(squares):
        return None
    whole = reduce(product, filter(None, squares))
    return contradiction(goal, lambda zero: combine(gt(0), [(1, whole), (-goal.term / coefficient**2, zero)]))


def positive_square(term: Term, context: Context) -> Theorem | None:
    """`term^2 > 0`, where the term is evidently not 0."""
    if (nonzero := evident(ne(term), context)) is None:
        return None
    return cases(linear.sides(nonzero), gt(term**2), lambda side: product(side, side))


def cancellation(term: Term, context: Context) -> Theorem:
    """`term * (1/term) = 1`, where the term is evidently not 0."""
    goal = eq(term * (1 / term), 1)
    return detach(conjunct(definition("inv", term), implies(ne(term), goal)), goal, context)


def defined_values(atom: Call, context: Context, plain: bool = False) -> Iterator[Theorem]:
    """The equation for the atom in each case of its definition that evidently holds; if `plain`, only numbers."""
    meaning = definition(atom.function, *atom.arguments)
    for part in conjuncts(meaning.conclusion):
        *conditions, value = disjuncts(part)
        if isinstance(value, Relation) and not (plain and value.term.atoms != (atom,)):
            met = [evident(condition.negation, context) for condition in conditions]
            if all(met):
                yield apply(conjunct(meaning, part), *filter(None, met))


def defined_value(atom: Call, context: Context, plain: bool = False) -> Theorem | None:
    return next(defined_values(atom, context, plain), None)


def root_squared(term: Term, context: Context) -> Theorem:
    """`sqrt(term)^2 = term`, where the term is evidently not negative."""
    goal = eq(call("sqrt", term) ** 2, term)
    return detach(conjunct(definition("sqrt", term), implies(ge(term), goal)), goal, context)


def up_to(k: Symbol, last: Term, claim: Formula, base: Theorem, step: Theorem, context: Context) -> Theorem:
    """The claim at `k = last`, from the claim at 0 and, under the claim and `k` in `0..last - 1`, at `k + 1`."""
    guarded, more = implies(le(k(), last), claim), le(k() + 1, last)
    earlier = detach(assume(guarded), claim, context.assuming(more))
    closed = discharge(all_of(ge(k()), guarded), discharge(more, cut(step, earlier)))
    first = weaken(base, instantiate(guarded, {k: ZERO}))
    every = apply(induction(k, 0, guarded), first, generalise(k, closed))
    return detach(specialise(every, last), instantiate(claim, {k: last}), context)


def split_sum(index: Symbol, low: Operand, middle: Operand, high: Operand, body: Term, context: Context) -> Theorem:
    """A sum is its part up to `middle` plus its part after it, where the ends are evidently in order."""
    parts = summation(index, low, middle, body) + summation(index, as_term(middle) + 1, high, body)
    return detach(split("sum", index, low, middle, high, body), eq(summation(index, low, high, body), parts), context)


def term_at_most_sum(index: Symbol, low: Operand, high: Operand, body: Term, at: Term, context: Context) -> Theorem:
    """The term at `at` is at most the sum, where each term is evidently not negative."""
    own = fresh()
    body = substitute(body, {index: own})
    parts = [split_sum(own, low, at, high, body, context), split_sum(own, low, at - 1, at, body, context)]
    signed, bounds = show(ge(body), context.within(own, low, high)), conjuncts(within(own(), low, high))
    for start, end in ((low, at - 1), (at + 1, high)):
        inside = context.within(own, start, end)
        parts.append(sum_termwise(own, start, end, cut(signed, *(show(bound, inside) for bound in bounds))))
    goal = le(substitute(body, {own: at}), summation(own, low, high, body))
    return combine(goal, [(1, part) for part in parts])


def use(theorem: Theorem, *values: Value, context: Context, goal: Formula | None = None) -> Theorem:
    """The theorem at these values, without the premises that are evident; then, if one is given, the goal from it."""
    for value in values:
        inner = [part for part in disjuncts(theorem.conclusion) if isinstance(part, Quantifier) and part.universal]
        if not inner:
            raise KernelError(f"{theorem.conclusion!r} is not a for-all statement")
        sides = [part for part in disjuncts(theorem.conclusion) if part is not inner[-1]]
        theorem = unless(sides, specialise(apply(theorem, *(assume(side.negation) for side in sides)), value))
    if goal is None:
        return discharge_evident(theorem, context)
    theorem = discharge_evident(theorem, context, keep=disjuncts(goal))
    if set(disjuncts(theorem.conclusion)) <= set(disjuncts(goal)):
        return weaken(theorem, goal)
    return show(goal, context.knowing(theorem))
