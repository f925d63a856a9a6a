"""Carrying bounds between problems that have the same optimal value."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from proofs.duality.proof_steps import gathered, summed_up
from proofs.kernel import (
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
from proofs.language.syntax import Problem
from proofs.meaning import goals
from proofs.tactics import Context, apply, prove
from proofs.tactics.logic import generalise_all, specialise_all

Prover = Callable[[Formula, Context], Theorem]


def at_point(
    bounded: Theorem, program: goals.Program, point: Mapping[Symbol, Value], feasible: Theorem, bound: Term
) -> Theorem:
    """From `program.bounded(bound)`, that a feasible point is no better than the bound."""
    instance = specialise_all(bounded, (point.get(x, x) for x in program.variables))
    return weaken(apply(instance, feasible), ge(program.sign * (substitute(program.objective, point) - bound)))


def everywhere(theorem: Theorem, program: goals.Program) -> Theorem:
    """`program.bounded(...)`, from the bound under the hypothesis that the variables are feasible."""
    closed = weaken(discharge(program.feasible, theorem), implies(program.feasible, theorem.conclusion))
    return generalise_all(program.variables, closed)


def no_better_by(
    problem: Problem,
    other: Problem,
    point: Mapping[Symbol, Value],
    context: Context,
    feasible: Prover = gathered,
    improves: Prover = prove,
) -> Theorem:
    """`goals.no_better(problem, other)`, as each feasible point of `problem` gives one of `other` that is no worse.

    A variable of `other` that `point` leaves out keeps its value. The provers get a context that has the feasibility.
    """
    return no_better_at(goals.program(problem), goals.program(other), point, context, feasible, improves)


def no_better_at(
    first: goals.Program,
    second: goals.Program,
    point: Mapping[Symbol, Value],
    context: Context,
    feasible: Prover,
    improves: Prover,
) -> Theorem:
    """As `no_better_by`, for problems that exist only in the kernel's terms."""
    c = fresh("c", "real")
    local, bounded = context.assuming(first.feasible), assume(second.bounded(c()))
    there = at_point(bounded, second, point, feasible(instantiate(second.feasible, point), local), c())
    gain = ge(first.sign * (first.objective - substitute(second.objective, point)))
    no_worse = combine(gain) if gain.term.constant is not None else improves(gain, local)
    here = everywhere(summed_up(ge(first.sign * (first.objective - c())), there, no_worse), first)
    return generalise(c, discharge(bounded.conclusion, here))


def carried(same: Theorem, problem: Problem, other: Problem, bounded: Theorem, bound: Term) -> Theorem:
    """A bound on `problem` from one on `other`, given the theorem that they have the same value."""
    implication = specialise(conjunct(same, goals.no_better(problem, other)), bound)
    return weaken(apply(implication, bounded), goals.program(problem).bounded(bound))


def chained(links: list[tuple[Problem, Problem, Theorem]]) -> Theorem:
    """That the first problem and the last have the same value, where each has that of the next."""
    if len(links) == 1:
        return links[0][2]
    directions = []
    for path in ([(b, a, same) for a, b, same in links], list(reversed(links))):
        c = fresh("c", "real")
        bounded = start = assume(goals.program(path[0][1]).bounded(c()))
        for problem, other, same in path:
            bounded = carried(same, problem, other, bounded, c())
        directions.append(generalise(c, discharge(start.conclusion, bounded)))
    return conjoin(*directions)
