"""Going under ranges and coming back out."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from proofs.kernel import (
    Fold,
    Formula,
    Monomial,
    Operand,
    Symbol,
    Term,
    Theorem,
    add,
    discharge,
    fresh,
    from_monomial,
    generalise,
    implies,
    substitute,
    sum_termwise,
    summation,
    unused,
    weaken,
    within,
)
from proofs.tactics.budget import spend
from proofs.tactics.clauses import opened
from proofs.tactics.context import Context
from proofs.tactics.monomials import sums, times, total_degree

MAX_OPENINGS = 6

Ranges = Sequence[tuple[Symbol, Operand, Operand]]


def inside(ranges: Ranges, context: Context) -> Context:
    for index, low, high in ranges:
        context = context.within(index, low, high)
    return context


def total(ranges: Ranges, body: Term) -> Term:
    for index, low, high in reversed(ranges):
        body = summation(index, low, high, body)
    return body


def sum_over(ranges: Ranges, termwise: Theorem) -> Theorem:
    for index, low, high in reversed(ranges):
        termwise = sum_termwise(index, low, high, termwise)
    return termwise


def summed(ranges: Ranges, termwise: Callable[[Context], Theorem], context: Context) -> Theorem:
    """From `f >= 0` or `f = 0`, proved with the indices in their ranges, the same of the sum of `f`."""
    return sum_over(ranges, termwise(inside(ranges, context)))


def each(ranges: Ranges, body: Formula, termwise: Callable[[Context], Theorem], context: Context) -> Theorem:
    """The body for each index in its range."""
    theorem = weaken(termwise(inside(ranges, context)), body)
    for index, low, high in reversed(ranges):
        theorem = generalise(index, discharge(within(index(), low, high), theorem))
    return theorem


def introduce(premise: Formula, goal: Formula, body: Callable[[Context], Theorem], context: Context) -> Theorem:
    """`premise implies goal`, where `body` proves the goal with the premise as a fact."""
    return weaken(discharge(premise, weaken(body(context.assuming(premise)), goal)), implies(premise, goal))


def summands(atom: Fold, count: Term, index: Symbol) -> list[Term]:
    """Each way to write the sum as one over `index` in `1..count`; first those that leave the most factors."""
    indices, body = opened(atom)
    spend(len(indices) ** 2)
    found = []
    for position in (k for k, own in enumerate(atom.counts) if own == count):
        others = [(other, 1, atom.counts[k]) for k, other in enumerate(indices) if k != position]
        found.append(substitute(total(others, body), {indices[position]: index}))
    return sorted(dict.fromkeys(found), key=lambda term: -sum(total_degree(m) for m, _ in term.monomials))


def summands_of(monomial: Monomial, count: Term, index: Symbol) -> list[Term]:
    """Each way to write the monomial as a sum over `index` in `1..count`."""
    return [
        from_monomial(times(monomial[:k] + monomial[k + 1 :], ((atom, power - 1),) if power > 1 else ())) * summand
        for k, (atom, power) in enumerate(monomial)
        if isinstance(atom, Fold) and atom.kind == "sum" and count in atom.counts
        for summand in summands(atom, count, index)
    ]


@dataclass(frozen=True)
class Opening:
    """A term as `sum(body for index in 1..count) + rest`."""

    index: Symbol
    count: Term
    body: Term
    rest: Term


def openings(term: Term, taken: frozenset[Symbol] | None = None) -> Iterator[Opening]:
    """Ways to gather the term's sums over one range into a single sum; first the ranges that gather most."""
    counts = list(dict.fromkeys(count for atom in sums(term) for count in atom.counts))

    def spans(monomial: Monomial, count: Term) -> int:
        return sum(a.counts.count(count) * p for a, p in monomial if isinstance(a, Fold) and a.kind == "sum")

    counts.sort(key=lambda count: sum(abs(spans(m, count) - 1) for m, _ in term.monomials))
    for count in counts:
        index = fresh() if taken is None else unused(taken | term.free)
        options = [(summands_of(m, count, index), m, c) for m, c in term.monomials]
        rest = add(from_monomial(m, c) for found, m, c in options if not found)
        choices = itertools.product(*([summand * c for summand in found] for found, _, c in options if found))
        for choice in itertools.islice(choices, MAX_OPENINGS):
            body = add(choice)
            spend(len(body.monomials))
            if summation(index, 1, count, body) + rest == term:
                yield Opening(index, count, body, rest)
