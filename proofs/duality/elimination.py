"""Minimising a Lagrangian over one variable after another."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from proofs.duality.blocks import Block, Minimum
from proofs.duality.calculus import derivative, holding, of_degree, summands
from proofs.duality.cells import Cell, Division, divide
from proofs.duality.flat import Kept, kept_block, linear_block
from proofs.duality.forms import complete_form
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.pieces import conjugate_block, inhabited
from proofs.duality.reasoning import equal, gathered, instantiated, nought, summed_up
from proofs.duality.refusals import NO_PROOF, checked
from proofs.duality.squares import Quadratic, centre, complete_square
from proofs.kernel import (
    ZERO,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    assume,
    combine,
    conjuncts,
    degree,
    eq,
    ge,
    substitute,
)
from proofs.language.lowering import lower
from proofs.tactics import Context, cut, term_of


@dataclass(frozen=True)
class Elimination:
    """The infimum of a Lagrangian is the `remainder` plus the value of each block, under the blocks' conditions."""

    lagrangian: Lagrangian
    minima: tuple[Minimum, ...]
    conjugates: tuple[Block, ...]
    """One for each of the minima."""
    division: Division
    """What the conjugates leave, in the symbols of cells."""
    cells: tuple[Block, ...]
    kept: Kept | None
    remainder: Term

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (*self.conjugates, *self.cells, *([self.kept.block] if self.kept else []))

    @property
    def assumed(self) -> list[Formula]:
        """The conditions, in each form in which a theorem about a block may assume them."""
        return [
            each for block in self.blocks for each in dict.fromkeys((block.conditions, *conjuncts(block.conditions)))
        ]

    @property
    def bilinear(self) -> tuple[str, ...]:
        """The variables that are kept, if their curvature depends on the multipliers."""
        moving = self.kept and not self.lagrangian.weights.isdisjoint(self.kept.block.least.free)
        return self.kept.block.names if self.kept and moving else ()

    def joined(self, theorem: Theorem) -> Theorem:
        """A theorem about cells, as one about the variables that they are parts of."""
        return instantiated(theorem, self.division.originals)

    def lower_bound(self) -> Theorem:
        """The Lagrangian is at least the infimum."""
        parts = [self.division.theorem, *(self.joined(block.lower) for block in self.blocks)]
        return summed_up(ge(add(map(term_of, parts))), *parts)

    def excess(self) -> Theorem:
        """The Lagrangian exceeds the infimum by the sum of the blocks' gaps."""
        parts = [self.division.theorem, *(self.joined(block.excess) for block in self.blocks)]
        return summed_up(eq(add(map(term_of, parts))), *parts)

    def greatest(self, bounded: Theorem) -> tuple[list[Theorem], Theorem, Theorem]:
        """From `Lagrangian >= c` for arbitrary variables in the domain: the conditions, and `infimum >= c`.

        The last theorem is the bound as it stands before the kept variables are minimised.
        """
        held: list[Theorem] = []
        for block in self.conjugates:
            conditions, bounded = block.greatest(bounded)
            for minimum in self.minima:
                conditions = inhabited(conditions, minimum, self.lagrangian)
            held.append(conditions)
        bounded = before = self._in_cells(bounded)
        for block in self.blocks[len(self.conjugates) :]:
            before = bounded
            conditions, bounded = (cut(theorem, *reversed(held)) for theorem in block.greatest(bounded))
            held += [
                conditions,
                *(gathered(part, Context().knowing(conditions)) for part in conjuncts(conditions.conclusion)),
            ]
        return held, bounded, before

    def _in_cells(self, bounded: Theorem) -> Theorem:
        division = self.division
        if not division.originals and term_of(division.theorem) == ZERO:
            return bounded
        sorted_out = combine(ge(term_of(bounded) - term_of(division.theorem)), [(1, bounded), (-1, division.theorem)])
        glued = instantiated(sorted_out, division.glued())
        same = equal(
            substitute(division.joined(division.term), division.glued()), division.term, self.lagrangian.context
        )
        return combine(ge(term_of(glued) - term_of(same)), [(1, glued), (-1, same)])


class _NoClosedFormError(Exception):
    def __init__(self, variable: Symbol) -> None:
        super().__init__(variable)
        self.variable = variable


def eliminate(lagrangian: Lagrangian, minima: Sequence[Minimum], kept: frozenset[Symbol] = frozenset()) -> Elimination:
    """Complete each square that can be completed, and keep the other quadratic variables in the dual."""
    conjugates = tuple(conjugate_block(minimum, lagrangian) for minimum in minima)
    function = lagrangian.term - add(block.function for block in conjugates)
    variables = frozenset(cell.symbol for cell in lagrangian.polynomial)
    found = {
        cell: centre(cell, function, variables, lagrangian.weights, lagrangian.context)
        for cell in lagrangian.polynomial
    }
    centres = {cell.symbol: cell.filled(point) for cell, point in found.items() if point is not None}
    while True:
        kept = _with_partners(kept, of_degree(function, variables, 2), variables)
        division = divide(
            function, [cell for cell in lagrangian.polynomial if cell.symbol not in kept], lagrangian.context
        )
        try:
            cells, remainder = _minimise_cells(division, lagrangian, kept, centres.keys())
            break
        except _NoClosedFormError as error:
            kept |= {error.variable}
    last = _keep(holding(remainder, kept), kept, lagrangian) if kept else None
    remainder -= holding(remainder, kept)
    if any(len(parts) > 1 and cell.symbol in centres for cell, parts in division.cells.items()) and not _is_coupled(
        function, variables
    ):
        # The same remainder, with its sums whole again.
        remainder = substitute(function, {x: nought(x) if x in kept else centres.get(x, nought(x)) for x in variables})
    return Elimination(lagrangian, tuple(minima), conjugates, division, cells, last, remainder)


def _is_coupled(function: Term, variables: frozenset[Symbol]) -> bool:
    return any(len(each.free & variables) > 1 for each in summands(function))


def _with_partners(kept: frozenset[Symbol], form: Term, variables: frozenset[Symbol]) -> frozenset[Symbol]:
    """These variables, and all that are multiplied with them."""
    grown = kept | (holding(form, kept).free & variables)
    return kept if grown == kept else _with_partners(grown, form, variables)


def _minimise_cells(
    division: Division, lagrangian: Lagrangian, kept: frozenset[Symbol], centred: Collection[Symbol]
) -> tuple[tuple[Block, ...], Term]:
    """Linear blocks go first, because their conditions can fix the curvature of others."""
    function, pending, context = division.term, division.parts, lagrangian.context
    blocks: list[Block] = []
    equations: list[Theorem] = []
    while pending:
        unknown = frozenset(cell.symbol for cell in pending) | kept
        cell = min(pending, key=lambda each: degree(holding(function, [each.symbol]), unknown) > 1)
        pending.remove(cell)
        own = holding(function, [cell.symbol])
        if degree(own, unknown) <= 1:
            with checked(f"the minimum over `{cell.declaration.name}`", cell.declaration.span):
                block = linear_block(cell, own, lagrangian.context)
            equations += [assume(block.conditions)] * isinstance(block.conditions, Relation)
        else:
            block = _square(
                cell,
                own,
                cell.variable in centred,
                unknown,
                equations,
                division,
                lagrangian,
                context.knowing(*equations),
            )
        blocks.append(block)
        function += block.least - lower(block.value, lagrangian.environment) - own
    return tuple(blocks), function


def _square(
    cell: Cell,
    own: Term,
    centred: bool,
    unknown: frozenset[Symbol],
    equations: Sequence[Theorem],
    division: Division,
    lagrangian: Lagrangian,
    context: Context,
) -> Block:
    whole = derivative(own, cell.symbol, cell.point, cell.inside(context))
    bend, later = holding(whole, [cell.symbol]), unknown - {cell.symbol}
    quadratic = Quadratic(
        cell,
        own,
        bend,
        whole - bend,
        centred,
        later,
        lagrangian.weights,
        tuple(equations),
        division.joined,
        context,
    )
    with suppress(*NO_PROOF):
        if bend != ZERO and (block := complete_square(quadratic) or complete_form(quadratic)):
            return block
    raise _NoClosedFormError(cell.variable)


def _keep(function: Term, kept: frozenset[Symbol], lagrangian: Lagrangian) -> Kept:
    others = {cell.symbol: nought(cell.symbol) for cell in lagrangian.polynomial if cell.symbol not in kept}
    convexity = instantiated(lagrangian.curvature.of_lagrangian(lagrangian.context), others)
    return kept_block(
        [cell for cell in lagrangian.polynomial if cell.symbol in kept], function, convexity, lagrangian.context
    )
