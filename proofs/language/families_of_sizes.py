"""The sizes of unequal members, such as `p` in `w[g] in R^(p[g]) for g in 1..G`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from proofs.language.build import ONE, compare, subscript
from proofs.language.errors import InputError
from proofs.language.syntax import Declaration, Name, Subscript
from proofs.language.trees import free_names, is_extent_of, substitute, walk


def size_members(declaration: Declaration) -> Iterator[tuple[str, Subscript]]:
    """Each member of a family that stands in the ranges or the shape, with the name of that family."""
    for extent in (*declaration.ranges, *declaration.shape):
        for part in () if is_extent_of(extent) else walk(extent):
            if isinstance(part, Subscript) and isinstance(part.base, Name):
                yield part.base.text, part


def unequal_depth(declaration: Declaration) -> int:
    """How many indices it takes to reach arrays whose lengths are fixed: 1 for `w[g] in R^(p[g])`."""
    used = {name for extent in (*declaration.ranges, *declaration.shape) for name in free_names(extent)}
    return max((depth for depth, each in enumerate(declaration.ranges, 1) if each.index in used), default=0)


def with_families_of_sizes(
    givens: Sequence[Declaration], variables: Sequence[Declaration] = (), known: Collection[str] = ()
) -> tuple[Declaration, ...]:
    """The givens, with each family of sizes ahead of its first use. One that has no declaration is at least 1."""
    declared, ordered = {each.name: each for each in givens}, list[Declaration]()
    others = {*known, *(each.name for each in variables)}
    for position, declaration in enumerate((*givens, *variables)):
        for name, use in size_members(declaration):
            if name not in others and name != declaration.name and all(name != each.name for each in ordered):
                ordered.append(declared.get(name) or _implied(name, use, declaration))
        if position < len(givens) and not any(declaration is each for each in ordered):
            ordered.append(declaration)
    return tuple(ordered)


def _implied(name: str, use: Subscript, user: Declaration) -> Declaration:
    own = {Name(each.index): each for each in user.ranges}
    ranges = tuple(own[index] for index in dict.fromkeys(use.indices) if isinstance(index, Name) and index in own)
    family = Declaration(name, ranges, whole=True, bounds=compare(use, ">=", ONE), span=use.span)
    if len(ranges) < len(use.indices) or any(Name(each) in own for each in free_names(family)):
        mend = f"Declare it under `given`, as in `{name}[g] in Z, {name}[g] >= 1 for g in 1..G`."
        raise InputError(f"the range of the sizes `{name}` is not plain from this use", use.span, mend)
    return family


def shown_by(family: Declaration, givens: Sequence[Declaration]) -> Iterator[tuple[Declaration, int]]:
    """Each given whose members have the family's entries as a length, and which of a member's lengths that is."""
    count = len(family.ranges)
    for given in givens if family.whole and count and not family.shape else ():
        leading, later = given.ranges[:count], given.ranges[count:]
        renamed = {own.index: Name(other.index) for own, other in zip(family.ranges, leading, strict=False)}
        ends = [(substitute(each.low, renamed), substitute(each.high, renamed)) for each in family.ranges]
        if ends == [(each.low, each.high) for each in leading]:
            lengths = (*(each.high if each.low == ONE else None for each in later), *given.shape)
            size = subscript(family.name, *renamed.values())
            yield from ((given, axis) for axis, length in enumerate(lengths) if length == size)
