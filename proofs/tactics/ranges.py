"""Equations that change the range of a sum."""

from __future__ import annotations

from proofs.kernel import (
    ZERO,
    Symbol,
    Term,
    Theorem,
    assume,
    combine,
    eq,
    fresh,
    ge,
    le,
    substitute,
    sum_termwise,
    summation,
    within,
)
from proofs.tactics.clauses import occurrences
from proofs.tactics.context import Context
from proofs.tactics.evidence import evident, split_sum, up_to
from proofs.tactics.logic import contradiction, term_of, trivial
from proofs.tactics.monomials import calls

MAX_UNROLLED = 12


def slope(index: Symbol, term: Term) -> int:
    """1 or -1 where the term is that times the index plus a whole number free of it; else 0."""
    c = term.coefficient(index().monomials[0][0])
    return int(c) if abs(c) == 1 and term.whole and index not in (term - index() * c).free else 0


def solve_for(index: Symbol, term: Term) -> Term | None:
    """The value of the index at which the term is 0."""
    direction = slope(index, term)
    return index() - term * direction if direction else None


def _split(index: Symbol, low: Term | int, middle: Term, high: Term, body: Term, context: Context) -> Theorem | None:
    ordered = evident(within(middle, low - 1, high), context)
    return ordered and split_sum(index, low, middle, high, body, context)


def split_at_jump(index: Symbol, count: Term, body: Term, context: Context) -> Theorem | None:
    """Split the sum over `1..count` where a step or delta in it changes value, so that each part can decide it."""
    for jump in calls(body, "delta", "step"):
        if (at := solve_for(index, jump.arguments[0])) is None:
            continue
        if jump.function == "step":
            last = at - 1 if slope(index, jump.arguments[0]) > 0 else at
            if last not in (ZERO, count) and (found := _split(index, 1, last, count, body, context)):
                return found
        elif evident(within(at, 1, count), context):
            parts = [split_sum(index, 1, at, count, body, context), split_sum(index, 1, at - 1, at, body, context)]
            return combine(eq(term_of(parts[0]) + term_of(parts[1])), [(1, part) for part in parts])
    return None


def reverse(index: Symbol, count: Term, body: Term, context: Context) -> Theorem:
    """A sum over `1..count` equals that of its terms in the opposite order."""
    k, mirrored = fresh(), substitute(body, {index: count + 1 - index()})
    local, turn = context.within(k, 0, count - 1), count - k()
    claim = eq(summation(index, 1, k(), body), summation(index, turn + 1, count, mirrored))
    grown = [split_sum(index, 1, k(), k() + 1, body, local), split_sum(index, turn, turn, count, mirrored, local)]
    step = combine(eq(substitute(claim.term, {k: k() + 1})), [(1, assume(claim)), (1, grown[0]), (-1, grown[1])])
    return up_to(k, count, claim, trivial(eq(0)), step, context)


def align(index: Symbol, count: Term, body: Term, context: Context) -> Theorem | None:
    """One step towards the form in which the index has no offset and the count no constant part."""
    if (empty := evident(le(count), context)) is not None:
        bounds = context.within(index, 1, count)
        parts = [(1, theorem) for theorem in (empty, *bounds.added)]
        return sum_termwise(index, 1, count, contradiction(eq(body), lambda _: combine(ge(-1), parts)))
    if count.constant is not None:
        return _split(index, 1, count - 1, count, body, context) if count.constant <= MAX_UNROLLED else None
    offsets = [
        term - index() for (place, _), term in occurrences(body) if isinstance(place, Symbol) and slope(index, term) > 0
    ]
    descending = (slope(index, term) < 0 for (place, _), term in occurrences(body) if isinstance(place, Symbol))
    if not offsets and any(descending) and evident(ge(count), context):
        return reverse(index, count, body, context)
    offset = min(offsets or [ZERO], key=lambda term: ((term - term.coefficient(())).key, term.coefficient(())))
    if offset != ZERO:
        unshifted, high = substitute(body, {index: index() - offset}), count + offset
        if evident(ge(offset), context):
            return _split(index, 1, offset, high, unshifted, context)
        return _split(index, offset + 1, ZERO, high, unshifted, context) if offset.constant is not None else None
    if not 0 < abs(extra := count.coefficient(())) <= MAX_UNROLLED:
        return None
    shorter, longer = (count - extra, count) if extra > 0 else (count, count - extra)
    return _split(index, 1, shorter, longer, body, context)
