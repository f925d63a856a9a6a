"""Whether an argument is already a variable, running over all of that variable's entries."""

from __future__ import annotations

from proofs.duality.composite.places import Place
from proofs.kernel import Entry, Term
from proofs.language.build import ONE, subscript
from proofs.language.syntax import Expr, Name, Range, Subscript
from proofs.meaning.lowering import Interval, lower, lower_tensor


def _opened(argument: Expr, place: Place) -> tuple[list[Interval], Term]:
    axes, entry = lower_tensor(argument, place.environment).open()
    return [*place.intervals, *axes], entry


def _positions(term: Term, intervals: list[Interval], place: Place) -> list[int] | None:
    """Which of the intervals each index of a variable's entry runs over, if together they give each entry once."""
    atom = term.atoms[0] if len(term.atoms) == 1 else None
    if not isinstance(atom, Entry) or atom.term != term or atom.symbol.name not in place.variables:
        return None
    declaration, environment = place.environment.scope.declarations[atom.symbol.name], place.environment
    axes = (*declaration.ranges, *(Range("", ONE, size) for size in declaration.shape))
    positions = []
    for axis, index in zip(axes, atom.indices, strict=True):
        ends = (index, lower(axis.low, environment), lower(axis.high, environment))
        positions += [k for k, (own, low, high) in enumerate(intervals) if (own(), low, high) == ends]
        environment = environment.bind(axis, index) if axis.index else environment
    return positions if len(set(positions)) == len(axes) and not atom.symbol.symmetric else None


def own_entry(argument: Expr, place: Place) -> Expr | None:
    """The argument as a plain member or entry of a variable, if the place's ranges are exactly that variable's."""
    intervals, entry = _opened(argument, place)
    positions = _positions(entry, intervals, place)
    if positions is None or len(positions) != len(intervals) or not isinstance(atom := entry.atoms[0], Entry):
        return None
    count = len(place.environment.scope.declarations[atom.symbol.name].ranges)
    if len(intervals) > len(place.intervals) and positions[count:] != [len(place.intervals)]:
        return None
    indices = [Name(place.ranges[k].index) for k in positions if k < len(place.ranges)]
    return subscript(subscript(atom.symbol.name, *indices[:count]), *indices[count:])


def is_shifted_variable(argument: Expr, place: Place) -> bool:
    """Whether the argument is a number times one member or entry of a variable, plus a constant."""
    _, entry = _opened(argument, place)
    varying = [m for m, _ in entry.monomials if any(x.name in place.variables for atom, _ in m for x in atom.free)]
    return len(varying) == 1 and len(varying[0]) == 1 and isinstance(varying[0][0][0], Entry)


def root_and_indices(entry: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    """`x` and `(i, k)` for `x[i][k]`."""
    if not isinstance(entry, Subscript):
        return entry, ()
    root, indices = root_and_indices(entry.base)
    return root, indices + entry.indices
