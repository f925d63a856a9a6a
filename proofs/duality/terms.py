"""Parts and derivatives of polynomials in families. These are proposals: whatever uses one has it checked."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Call,
    Entry,
    Fold,
    KernelError,
    Symbol,
    Term,
    add,
    call,
    degree,
    eq,
    from_monomial,
    ge,
    lt,
    multiply,
    ne,
    substitute,
    summation,
)
from proofs.meaning.lowering import Interval, fold_over
from proofs.tactics import Context, simplify
from proofs.tactics.signs import evident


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
        if isinstance(atom, Entry):
            yield atom, around
        elif isinstance(atom, Call):
            for argument in atom.arguments:
                yield from entries(argument, variable, around)
        elif isinstance(atom, Fold):
            intervals, body = opened(atom)
            yield from entries(body, variable, around + intervals)


def opened(fold: Fold) -> tuple[tuple[Interval, ...], Term]:
    indices, body = fold.open()
    return tuple((index, ONE, count) for index, count in zip(indices, fold.counts, strict=True)), body


def linear_in(term: Term, index: Symbol) -> tuple[int, Term] | None:
    """The sign and the offset of a term that is `index + offset` or `-index + offset`."""
    for direction in (1, -1):
        if index not in (offset := term - direction * index()).free:
            return direction, offset
    return None


def derivative(term: Term, variable: Symbol, point: Sequence[Term], context: Context) -> Term:
    """The partial derivative by the variable's entry at `point`, about which the context knows."""
    found = _decided(_derivative(term, variable, point, _collapsed), context)
    found = simplify(found, context).after if "step(" in found.key else found
    # Where no one range serves every index, as in a convolution, the sums keep their factors `delta`.
    return (
        _decided(_derivative(term, variable, point, _at_outer_indices), context)
        if "step(" in found.key and "step(" not in term.key
        else found
    )


Summation = Callable[[Sequence[Interval], Term], Term]


def _derivative(term: Term, variable: Symbol, point: Sequence[Term], summed: Summation) -> Term:
    parts = []
    for monomial, coefficient in term.monomials:
        for atom, power in monomial:
            if variable in atom.free:
                others = from_monomial(((a, p - (a is atom)) for a, p in monomial), coefficient * power)
                parts.append(others * _atom_derivative(atom, variable, point, summed))
    return add(parts)


def _atom_derivative(atom: Atom, variable: Symbol, point: Sequence[Term], summed: Summation) -> Term:
    if isinstance(atom, Entry):
        return multiply(call("delta", own - index) for own, index in zip(atom.indices, point, strict=True))
    if not isinstance(atom, Fold) or atom.kind != "sum":
        raise KernelError(f"{atom!r} is not a polynomial in {variable!r}")
    intervals, body = opened(atom)
    return add(summed(intervals, each) for each in summands(_derivative(body, variable, point, summed)))


def _collapsed(intervals: Sequence[Interval], body: Term) -> Term:
    """The sum of one monomial, with each index that a factor `delta` fixes put in."""
    remaining = []
    for index, low, high in intervals:
        deltas = (atom for atom in body.atoms if isinstance(atom, Call) and atom.function == "delta")
        solved = next(filter(None, (linear_in(delta.arguments[0], index) for delta in deltas)), None)
        if solved is None:
            remaining.append((index, low, high))
        else:
            at = -solved[0] * solved[1]
            body = substitute(body, {index: at}) * call("step", at - low) * call("step", high - at)
    for index, low, high in remaining:
        body = summation(index, low, high, body)
    return body


def _at_outer_indices(intervals: Sequence[Interval], body: Term) -> Term:
    """The sum of one monomial, with only those factors `delta` put in that have a single index of the sum."""
    indices = {index for index, _, _ in intervals}
    deltas = [atom for atom in body.atoms if isinstance(atom, Call) and atom.function == "delta"]
    if all(len(indices & delta.free) <= 1 for delta in deltas):
        return _collapsed(intervals, body)
    return fold_over("sum", intervals, body)


def _decided(term: Term, context: Context) -> Term:
    """The term, with each outer `step` and `delta` replaced by its value where that is evident."""
    values: dict[Atom, Term] = {}
    for atom in term.atoms:
        if isinstance(atom, Call) and atom.function in ("step", "delta"):
            holds, fails = (ge, lt) if atom.function == "step" else (eq, ne)
            if evident(holds(atom.arguments[0]), context):
                values[atom] = ONE
            elif evident(fails(atom.arguments[0]), context):
                values[atom] = ZERO
    return add(multiply(values.get(a, a.term) ** p for a, p in monomial) * c for monomial, c in term.monomials)
