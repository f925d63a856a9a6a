"""Sums whose range depends on an outer index, written over fixed ranges so that their order no longer matters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs.duality.terms import indicator, opened
from proofs.kernel import (
    ONE,
    Atom,
    Symbol,
    Term,
    Theorem,
    add,
    all_of,
    combine,
    eq,
    le,
    multiply,
    substitute,
    sum_termwise,
    summation,
)
from proofs.meaning.lowering import Interval, fold_over
from proofs.tactics import Context, evident, identity
from proofs.tactics.clauses import occurrences
from proofs.tactics.logic import added
from proofs.tactics.monomials import sums
from proofs.tactics.ranges import slope


def atom_by_atom(
    term: Term, images: dict[Atom, tuple[Term, Theorem]], meaning: Callable[[Term], Term]
) -> tuple[Term, Theorem]:
    """The term with each atom's image put in, and that its `meaning` is the term, as each image's is the atom."""
    parts, certificate = [], []
    for monomial, coefficient in term.monomials:
        atoms, done = [atom for atom, power in monomial for _ in range(power)], ONE * coefficient
        for position, atom in enumerate(atoms):
            if atom in images:
                others = meaning(done) * multiply(later.term for later in atoms[position + 1 :])
                certificate.append((others, images[atom][1]))
            done *= images[atom][0] if atom in images else atom.term
        parts.append(done)
    return add(parts), combine(eq(term, meaning(add(parts))), certificate)


def is_triangular(term: Term, outer: frozenset[Symbol] = frozenset()) -> bool:
    for atom in sums(term):
        indices, body = atom.open()
        if any(not outer.isdisjoint(count.free) for count in atom.counts) or is_triangular(body, outer | set(indices)):
            return True
    return False


def rectangular(term: Term, context: Context, outer: Sequence[Interval] = ()) -> tuple[Term, Theorem]:
    """A term in which steps take the place of range ends that depend on outer indices, and that the two are equal."""
    indices = frozenset(index for index, _, _ in outer)
    images: dict[Atom, tuple[Term, Theorem]] = {
        atom: _sum(*opened(atom), context, outer) for atom in sums(term) if is_triangular(atom.term, indices)
    }
    return atom_by_atom(term, images, lambda same: same)


def _sum(
    intervals: Sequence[Interval], body: Term, context: Context, outer: Sequence[Interval]
) -> tuple[Term, Theorem]:
    if not intervals:
        return rectangular(body, context, outer)
    (index, _, count), rest = intervals[0], intervals[1:]
    inner, termwise = _sum(rest, body, context.within(index, ONE, count), [*outer, intervals[0]])
    steps, result = [sum_termwise(index, 1, count, termwise)], summation(index, 1, count, inner)
    offsets = [at - index() for _, at in occurrences(fold_over("sum", rest, body)) if slope(index, at) > 0]
    offset = min(offsets, key=lambda each: len(each.key), default=count * 0)
    low, high = 1 + offset, count + offset
    for own, first, last in outer:
        if own in count.free and evident(all_of(le(first, low), le(high, last)), context):
            within = indicator([(index, low, high)], [(index, first, last)])
            wide = summation(index, first, last, within * substitute(inner, {index: index() - offset}))
            steps.append(identity(result, wide, context))
            result = wide
            break
    return result, added(eq, *steps)
