"""Carrying bounds between problems that have the same optimal value."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from proofs.duality.programs import program
from proofs.duality.proof_steps import equal, gathered, summed_up
from proofs.kernel import (
    ZERO,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    combine,
    conjoin,
    conjunct,
    discharge,
    fresh,
    ge,
    generalise,
    implies,
    instantiate,
    specialise,
    substitute,
    weaken,
)
from proofs.language.syntax import Constraint, Problem, Prose
from proofs.language.trees import N
from proofs.meaning import goals
from proofs.meaning.lowering import Environment
from proofs.tactics import Context, Equation, apply, prove, rewrite, term_of
from proofs.tactics.logic import generalise_all, specialise_all

Point = Mapping[Symbol, Value]
Prover = Callable[[Formula, Context], Theorem]

_BOUND = fresh("c", "real")


@dataclass(frozen=True)
class SameValue:
    """Two problems, and the theorem that they have the same optimal value."""

    before: Problem
    after: Problem
    theorem: Theorem


@dataclass(frozen=True)
class Shortening(SameValue):
    """A step to a dual with fewer variables."""

    reason: Prose
    equations: tuple[Constraint, ...]
    """Best values for the variables that are gone."""
    is_notation: ClassVar[bool] = False
    """It only names the parts of a multiplier, so a derivation tells it first."""

    def earlier(self, node: N, environment: Environment, setting: Context) -> N:
        """A line from before this step, in the notation that it brings in."""
        return node


def at_point(bounded: Theorem, program: goals.Program, point: Point, feasible: Theorem, bound: Term) -> Theorem:
    """From `program.bounded(bound)`, that a feasible point is no better than the bound."""
    instance = specialise_all(bounded, (point.get(x, x) for x in program.variables))
    return weaken(apply(instance, feasible), ge(program.sign * (substitute(program.objective, point) - bound)))


def everywhere(theorem: Theorem, program: goals.Program) -> Theorem:
    """`program.bounded(...)`, from the bound under the hypothesis that the variables are feasible."""
    closed = weaken(discharge(program.feasible, theorem), implies(program.feasible, theorem.conclusion))
    return generalise_all(program.variables, closed)


def no_better_by(
    problem: Problem | goals.Program,
    other: Problem | goals.Program,
    point: Point,
    context: Context,
    feasible: Prover = gathered,
    improves: Prover = prove,
) -> Theorem:
    """`goals.no_better(problem, other)`, as each feasible point of `problem` gives one of `other` that is no worse.

    A variable of `other` that `point` leaves out keeps its value. The provers get a context that has the feasibility.
    """
    first, second = (program(each) if isinstance(each, Problem) else each for each in (problem, other))
    local = context.assuming(first.feasible)

    def bound(bounded: Theorem, c: Term) -> Theorem:
        there = at_point(bounded, second, point, feasible(instantiate(second.feasible, point), local), c)
        gain = ge(first.sign * (first.objective - substitute(second.objective, point)))
        no_worse = combine(gain) if gain.term.constant is not None else improves(gain, local)
        return summed_up(ge(first.sign * (first.objective - c)), there, no_worse)

    return no_better_given(first, second, bound)


def no_better_given(first: goals.Program, second: goals.Program, bound: Callable[[Theorem, Term], Theorem]) -> Theorem:
    """`goals.no_better`, where `bound` takes `second.bounded(c)` and `c`, and bounds a feasible point of `first`."""
    bounded = assume(second.bounded(_BOUND()))
    return generalise(_BOUND, discharge(bounded.conclusion, everywhere(bound(bounded, _BOUND()), first)))


def unchanged(goal: Formula, context: Context, equations: Sequence[Equation] = ()) -> Theorem:
    """The goal `gain >= 0`, where the gain is 0 once it is simplified, with the help of the equations."""
    gain = term_of(assume(goal))
    if not equations:
        return summed_up(ge(gain), equal(gain, ZERO, context))
    step = rewrite(gain, equations, context)
    return summed_up(ge(gain), step.theorem, equal(step.after, ZERO, context))


def carried(same: Theorem, first: goals.Program, second: goals.Program, bounded: Theorem, bound: Term) -> Theorem:
    """A bound on `first` from one on `second`, given the theorem that they have the same value."""
    no_better = conjunct(same, goals.no_better(first, second))
    return weaken(apply(specialise(no_better, bound), bounded), first.bounded(bound))


def in_a_row(programs: Sequence[goals.Program], links: Sequence[Theorem]) -> Theorem:
    """That the first program and the last have the same value, where the links say so of each and the next."""
    if len(links) == 1:
        return links[0]
    directions = []
    for path, theorems in ((programs[::-1], links[::-1]), (programs, links)):
        bounded = start = assume(path[0].bounded(_BOUND()))
        for (earlier, later), same in zip(itertools.pairwise(path), theorems, strict=True):
            bounded = carried(same, later, earlier, bounded, _BOUND())
        directions.append(generalise(_BOUND, discharge(start.conclusion, bounded)))
    return conjoin(*directions)


def chained(steps: Sequence[SameValue]) -> Theorem | None:
    """That the first problem and the last have the same value, if there is any step."""
    problems = [*(step.before for step in steps[:1]), *(step.after for step in steps)]
    return in_a_row([program(each) for each in problems], [step.theorem for step in steps]) if steps else None
