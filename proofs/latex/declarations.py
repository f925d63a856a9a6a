"""A declaration for each name, from what the text states and from how the name is used."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from proofs.language import build
from proofs.language.build import ONE, constant_of
from proofs.language.errors import InputError
from proofs.language.syntax import Constraint, Declaration, Expr, Name, Node, Range, Subscript
from proofs.language.trees import free_names, fresh_index, fresh_name, walk
from proofs.latex.clauses import Clause, Membership
from proofs.latex.kinds import MATRIX, SCALAR, Choice, usual_costs
from proofs.latex.ranges import Sizes, Use, hull, is_open, uses

_STRENGTH = (None, "symmetric", "positive semidefinite", "positive definite")


def head(expr: Node) -> str | None:
    """`x`, of `x` and of `x[i]`."""
    while isinstance(expr, Subscript):
        expr = expr.base
    return expr.text if isinstance(expr, Name) else None


@dataclass
class Usage:
    uses: list[list[Use]] = field(default_factory=list)
    memberships: list[tuple[Membership, Clause]] = field(default_factory=list)
    is_bounded: bool = False

    @property
    def space(self) -> tuple[Membership, Clause] | None:
        """What states its shape. A set of values alone says nothing of a name that has no index there."""
        return next(
            (each for each in self.memberships if each[0].shape or (each[0].shape == () and self.fits(each[0]))), None
        )

    def fits(self, membership: Membership) -> bool:
        return isinstance(membership.subject, Subscript) or not all(self.uses) or not self.uses


class Declarations:
    def __init__(
        self,
        objective: Expr,
        clauses: Sequence[Clause],
        not_data: Collection[str],
        known: Mapping[str, Declaration],
        sizes: Sizes,
    ) -> None:
        self.known, self.sizes = known, sizes
        self.usage: dict[str, Usage] = defaultdict(Usage)
        for clause in clauses:
            if isinstance(clause.statement, Membership):
                if name := head(clause.statement.subject):
                    self.usage[name].memberships.append((clause.statement, clause))
            elif clause.aside:
                for name in filter(None, map(head, getattr(clause.statement, "operands", ()))):
                    self.usage[name].is_bounded = True
        for root in (objective, *(each for each in clauses if not isinstance(each.statement, Membership))):
            for name, indices in uses(root, {}):
                self.usage[name].uses.append(indices)
        self.usage = {name: each for name, each in self.usage.items() if name not in not_data and name[0] not in "#:"}
        self.least: list[tuple[Expr, set[int]]] = []
        """Sizes of vectors, each with the numbers that pick its entries."""

    def choice(self, name: str, bold: bool) -> Choice:
        usage = self.usage[name]
        if known := self.known.get(name):
            return Choice(len(known.ranges), {len(known.shape): 0}, True)
        if space := usage.space:
            membership, depth = space[0], len(getattr(space[0].subject, "indices", ()))
            rank = len(membership.shape or ())
            return Choice(depth + rank, {SCALAR: 0}, True) if membership.values else Choice(depth, {rank: 0}, True)
        counts = [len(each) for each in usage.uses] or [
            len(getattr(m.subject, "indices", ())) for m, _ in usage.memberships
        ]
        depth = min(counts, default=0)
        if any(each.matrix for each, _ in usage.memberships):
            return Choice(depth - 2 if depth >= 2 and max(counts) == depth else depth, {MATRIX: 0}, True)
        return Choice(depth, usual_costs(name, depth, bold), usage.is_bounded)

    def declared(self, name: str, depth: int, rank: int) -> Declaration:
        """With sizes that may still be open. Uses with an open range take the range of the others."""
        usage, known = self.usage[name], self.known.get(name)
        declared = known or self.inferred(name, depth, rank)
        ends = [*(each.high for each in declared.ranges), *declared.shape]
        for axis, end in enumerate(ends):
            found = [each[axis] for each in usage.uses if len(each) > axis and len(each) in (depth, depth + rank)]
            running = [each for each in found if each.letter or free_names(each.high)]
            for each in (
                running
                if known or axis < depth
                else [Use(None, *hull(name, running, self.sizes), None)]
                if running
                else ()
            ):
                if is_open(self.sizes.of(each.high)) or axis >= depth:
                    self.sizes.join(each.high, end)
            numbers = {int(value) for each in found if (value := constant_of(each.high)) and each not in running}
            self.least += [(end, numbers)] * bool(numbers)
        return declared

    def inferred(self, name: str, depth: int, rank: int) -> Declaration:
        usage = self.usage[name]
        space, clause = usage.space or (None, None)
        shape = (space.shape if space and not space.values else None) or tuple(self.sizes.fresh() for _ in range(rank))
        said = [each for each, _ in usage.memberships]
        if len({each.shape for each in said if each.shape}) > 1:
            raise InputError(
                f"`{name}` is declared with two shapes", said[-1].span, "Give the one that holds with --given."
            )
        matrix = max((each.matrix for each in said), key=_STRENGTH.index, default=None)
        if matrix and len(shape) == 2:
            self.sizes.join(*shape)
        ranges: list[Range] = []
        for axis in range(depth):
            found = [each[axis] for each in usage.uses if len(each) > axis]
            stated = [
                each[axis]
                for _, own in usage.memberships
                for n, each in uses(own, {})
                if n == name and len(each) > axis
            ]
            written = [own for _, own in usage.memberships if own.condition is None and own.written]
            if space and space.values and space.shape and axis >= depth - len(space.shape):
                found = [Use(None, ONE, space.shape[axis - depth], None)]
            elif strict := [
                each for own in written for n, u in uses(own, {}) if n == name for each in u[axis : axis + 1]
            ]:
                stated, found = found, strict
            letter = next((each.letter for each in (*found, *stated) if each.letter), "i")
            letter = fresh_index([each.index for each in ranges], [letter])
            ranges.append(Range(letter, *hull(name, found or stated, self.sizes)))
        values = next((each.values for each in said if each.values), ())
        span = clause.span if clause else next((each.span for use in usage.uses for each in use), None)
        return Declaration(
            name, tuple(ranges), shape, any(each.whole for each in said), values, None, matrix, span=span
        )

    def close_sizes(self, nodes: Sequence[Node], shared: Sequence[Expr], taken: set[str]) -> Iterator[Constraint]:
        """Give each size that is still open a number or a letter, and say how large it has to be."""
        for size, numbers in self.least:
            size, most = self.sizes.of(size), max(numbers)
            alone = sum(self.sizes.of(each) == size for each in shared) <= 1
            if is_open(size) and alone and most > 1 and len(numbers) == most:
                self.sizes.join(size, build.number(most))
            elif most > 1 and free_names(size):
                yield Constraint(build.compare(size, ">=", build.number(most)))
        for node in nodes:
            for part in walk(node):
                if is_open(part) and isinstance(part, Name) and is_open(size := self.sizes.of(part)):
                    letters = "nmpqdr" if "n" not in taken or "n" in self.chosen else "dmpqr"
                    letter = next((each for each in letters if each not in taken), fresh_name("n", taken))
                    taken.add(letter)
                    self.chosen += (letter,)
                    self.sizes.join(size, Name(letter))

    chosen: tuple[str, ...] = ()
