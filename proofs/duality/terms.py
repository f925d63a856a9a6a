"""Picking terms apart: their monomials, the entries of a variable, and the ranges around them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from proofs.kernel import (
    ONE,
    ZERO,
    Call,
    Entry,
    Fold,
    Symbol,
    Term,
    Value,
    add,
    call,
    degree,
    family,
    from_monomial,
    gt,
    multiply,
    substitute,
)
from proofs.meaning.lowering import Interval
from proofs.tactics import Context, evident
from proofs.tactics.monomials import common_factor, divide


def summands(term: Term) -> list[Term]:
    return [from_monomial(monomial, coefficient) for monomial, coefficient in term.monomials]


def part(term: Term, wanted: Callable[[Term], bool]) -> Term:
    return add(filter(wanted, summands(term)))


def holding(term: Term, symbols: Collection[Symbol]) -> Term:
    """The monomials that mention one of the symbols."""
    return part(term, lambda each: not each.free.isdisjoint(symbols))


def of_degree(term: Term, symbols: Collection[Symbol], wanted: int) -> Term:
    return part(term, lambda each: degree(each, frozenset(symbols)) == wanted)


def entries(
    term: Term, variable: Symbol, around: tuple[Interval, ...] = ()
) -> Iterator[tuple[Entry, tuple[Interval, ...]]]:
    """Each entry of the variable in the term, with the ranges of the folds that it stands in."""
    for atom in term.atoms:
        if variable not in atom.free:
            continue
        if isinstance(atom, Entry) and not atom.symbol.function:
            yield atom, around
        elif isinstance(atom, Call | Entry):
            for argument in atom.arguments if isinstance(atom, Call) else atom.indices:
                yield from entries(argument, variable, around)
        elif isinstance(atom, Fold):
            intervals, body = opened(atom, term.free.union(index for index, _, _ in around))
            yield from entries(body, variable, around + intervals)


def opened(fold: Fold, taken: Iterable[Symbol] | None = None) -> tuple[tuple[Interval, ...], Term]:
    """Its ranges and its body, in indices that are fresh or else only not `taken`."""
    indices, body = fold.open(taken, "opened")
    return tuple((index, ONE, count) for index, count in zip(indices, fold.counts, strict=True)), body


def linear_in(term: Term, index: Symbol) -> tuple[int, Term] | None:
    """The sign and the offset of a term that is `index + offset` or `-index + offset`."""
    for direction in (1, -1):
        if index not in (offset := term - direction * index()).free:
            return direction, offset
    return None


def symmetrised(term: Term, indices: Sequence[Symbol]) -> Term:
    """The mean of the term and of the term with the last two indices swapped."""
    *_, row, column = indices
    return (term + substitute(term, {row: column, column: row})) / 2


def family_for(variable: Symbol, indices: Sequence[Symbol], entry: Term) -> Value:
    """A value for the variable. The kernel takes one for a symmetric matrix only if its form shows it symmetric."""
    return family(indices, symmetrised(entry, indices) if variable.symmetric else entry)


def indicator(box: Sequence[Interval], around: Sequence[Interval]) -> Term:
    """1 in the box, and 0 in the rest of the box `around` it."""
    factors = []
    for (index, low, high), (_, first, last) in zip(box, around, strict=True):
        factors += [call("step", index() - low)] * (low != first) + [call("step", high - index())] * (high != last)
    return multiply(factors)


def stacked(sizes: Sequence[Term], blocks: Sequence[Term], k: Symbol) -> Value:
    """The vector that has these blocks, each given by its entry at `k`, one after another."""
    ends, parts = list(accumulate(sizes, initial=ZERO)), []
    for (low, high), block in zip(pairwise(ends), blocks, strict=False):
        after, before = call("step", k() - low - 1), call("step", high - k())
        parts.append(
            (after if low != ZERO else 1) * (before if high != ends[-1] else 1) * substitute(block, {k: k() - low})
        )
    return family([k], add(parts))


def unscaled(term: Term, context: Context) -> Term:
    """Without the common factors that are evidently positive: `nu` for `nu/g[i]`."""
    return divide(term, tuple(each for each in common_factor(term) if evident(gt(each[0].term), context)))
