"""An inequality in one variable at a time: cut the line where it is tightest, and follow the derivative from there."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise

from proofs.kernel import (
    Atom,
    Call,
    Entry,
    KernelError,
    Relation,
    Symbol,
    Term,
    Theorem,
    all_of,
    as_term,
    derivative,
    eq,
    fresh,
    gt,
    implies,
    relation,
    specialise,
    substitute,
    weaken,
)
from proofs.tactics.budget import BudgetSpentError, budget, spend
from proofs.tactics.calculus import Partition, constants
from proofs.tactics.context import Context
from proofs.tactics.evidence import evident, ground_facts
from proofs.tactics.intervals import by_intervals
from proofs.tactics.linear import Fact
from proofs.tactics.logic import Unproved, apply, by_cases
from proofs.tactics.replacement import by_value
from proofs.tactics.scalars import bound, estimate, in_general, is_plausible, parts_of, unknowns
from proofs.tactics.strategies import Subgoal

MAX_UNKNOWNS = 4
MAX_VARIABLES_TRIED = 2
MAX_TURNS = 4
SOLVING = 600
"""What it costs to have SymPy solve an equation, in steps."""


def by_calculus(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    curved = any(isinstance(atom, Call) and atom.function != "inv" for atom in parts_of(goal.term) if not atom.whole)
    if not curved or len(unknowns(goal.term)) > MAX_UNKNOWNS or not is_plausible(goal, context):
        return None
    return in_general(goal, context, of_real_numbers)


def of_real_numbers(goal: Relation, context: Context) -> Theorem | None:
    """The same, where each unknown is a real symbol."""
    atoms = unknowns(goal.term)
    if found := evident(goal, context) or (
        None if atoms else constants(context).shows(goal) or by_intervals(goal, context)
    ):
        return found
    for atom in sorted(atoms, key=partial(_rank, goal.term))[:MAX_VARIABLES_TRIED]:
        with suppress(Unproved, BudgetSpentError, KernelError), budget(0.6):
            return _off_the_edges(goal, atom, context)
    return by_intervals(goal, context)


def _rank(term: Term, atom: Atom) -> int:
    """A variable comes first if it is inside many functions, and last if it is in the exponent of a power."""
    calls = [part for part in parts_of(term) if isinstance(part, Call) and part.function != "inv"]
    exponents = [part.arguments[1] for part in calls if part.function == "pow"]
    inside = sum(atom in unknowns(part.arguments[0]) for part in calls)
    return 2 * sum(atom in unknowns(exponent) for exponent in exponents) - inside


def _off_the_edges(goal: Relation, variable: Atom, context: Context) -> Theorem:
    """Signs are easier to find with strict bounds on the other unknowns, so their end values are taken apart."""
    for atom in (atom for atom in unknowns(goal.term) if isinstance(atom, Entry) and atom != variable):
        for end, known in filter(None, (bound(atom, side, context) for side in (-1, 1))):
            if not evident(gt(known.term), context):
                return by_cases(gt(known.term), goal, partial(_at_or_off, goal, variable, atom, end, context))
    return _along(goal, variable, context)


def _at_or_off(goal: Relation, variable: Atom, atom: Entry, end: Fraction, context: Context, case: Theorem) -> Theorem:
    local = context.knowing(case)
    if (equal := evident(eq(atom.term, end), local)) is None:
        return _off_the_edges(goal, variable, local)
    there = relation(goal.sign, substitute(goal.term, {atom.symbol: as_term(end)}))
    if (found := of_real_numbers(there, local)) is None:
        raise Unproved(there)
    return by_value(goal, atom.symbol, as_term(end), equal, found)


def _along(goal: Relation, variable: Atom, context: Context) -> Theorem:
    (x,), t = variable.free, fresh("t", "real")
    ends = {side: _end(variable, side, context) for side in (-1, 1)}
    facts = [end[1] for end in ends.values() if end]
    term, span = (
        substitute(goal.term, {x: t}),
        all_of(*(relation(each.sign, substitute(each.term, {x: t})) for each in facts)),
    )
    low, high = ([end[0]] if end else [] for end in ends.values())
    for cuts in _cuts(term, t, low, high, context):
        with suppress(Unproved):
            partition = Partition(t, list(dict.fromkeys([*low, *cuts, *high])), context)
            everywhere = partition.everywhere(implies(span, relation(goal.sign, term)))
            return weaken(apply(specialise(everywhere, x()), *(each.theorem for each in facts)), goal)
    raise Unproved(goal)


def _end(variable: Atom, side: int, context: Context) -> tuple[Term, Fact] | None:
    """The tightest bound on that side, which may be another unknown."""
    best: tuple[Term, Fact] | None = None
    for known in (each for each in ground_facts(context) if each.sign != "="):
        rate = known.term.coefficient(((variable, 1),))
        if rate * side < 0 and variable not in unknowns(end := variable.term - known.term / rate):
            tighter = (
                relation(">=" if known.sign == ">" or end.constant is None else ">", side * (best[0] - end))
                if best
                else None
            )
            best = (end, known) if tighter is None or evident(tighter, context) else best
    return best


def _cuts(term: Term, t: Symbol, low: list[Term], high: list[Term], context: Context) -> Iterator[list[Term]]:
    """Points to cut at, the likeliest first: where the term turns, where it is 0, and where its slope turns."""
    others = [atom.term for atom in unknowns(term) if atom.term != t()]

    def is_new(point: Term) -> bool:
        inside = [*(gt(point, end) for end in low), *(gt(end, point) for end in high)]
        return all(evident(each, context) for each in inside)

    turns = [] if others else _turns(term, t().atoms[0], low, high)
    bends = [] if others else _turns(derivative(term, t).slope, t().atoms[0], low, high)
    if turns:
        yield [as_term(x) for x in turns]
    for point in filter(is_new, (as_term(0), as_term(1), *others)):
        if constants(context).vanishes(substitute(term, {t: point})):
            yield [point]
    if bends:
        yield [as_term(x) for x in sorted({*turns, *bends})]
    yield []
    if any(isinstance(atom, Call) and atom.function == "pow" and atom.arguments[1].free for atom in parts_of(term)):
        return
    from proofs.algebra.roots import roots  # Few claims get as far as SymPy.

    spend(SOLVING)
    positive = [x for x in others if evident(gt(x), context)] + [
        t() for end in low if evident(relation(">=", end), context)
    ]
    yield from ([point] for point in roots(derivative(term, t).slope, t(), positive)[:2] if is_new(point))


def _turns(term: Term, t: Atom, low: list[Term], high: list[Term]) -> list[Fraction]:
    """Where numbers say that it turns: a fraction at which it is 0, or else two fractions around the place."""
    start, stop = (
        estimate(end[0], dict.fromkeys(unknowns(end[0]), math.nan))[0] if end else far
        for end, far in ((low, -50), (high, 50))
    )
    if not start < stop:
        return []
    slope = derivative(term, next(iter(t.free))).slope

    def rises(x: float) -> float:
        value, size = estimate(slope, {t: x})
        return value if abs(value) > 1e-11 * size else math.nan

    grid = [
        math.sinh(math.asinh(start) + (math.asinh(stop) - math.asinh(start)) * (k + 0.37) / 200) for k in range(200)
    ]
    known = [(x, value > 0) for x in grid if not math.isnan(value := rises(x))]
    points: list[Fraction] = []
    for (a, up), (b, then) in pairwise(known):
        if up != then:
            while b - a > 1e-6 and not math.isnan(value := rises((a + b) / 2)):
                a, b = ((a + b) / 2, b) if (value > 0) == up else (a, (a + b) / 2)
            near = Fraction((a + b) / 2).limit_denominator(12)
            flat = math.isnan(rises(float(near)))
            points += [near] if flat else [Fraction(math.floor(32 * a), 32), Fraction(math.ceil(32 * b), 32)]
    return [x for x in sorted(set(points)) if start < x < stop] if len(points) <= 2 * MAX_TURNS else []
