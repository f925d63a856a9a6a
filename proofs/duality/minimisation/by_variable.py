"""Minimising a Lagrangian over one variable after another."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from proofs.duality.derivatives import derivative
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.minimisation.by_conjugate import conjugate_block, inhabited, piece_minimum
from proofs.duality.minimisation.dorn import Kept, kept_block
from proofs.duality.minimisation.linear import linear_block
from proofs.duality.minimisation.quadratic_forms import complete_form
from proofs.duality.minimisation.results import Block, Minimum
from proofs.duality.minimisation.squares import Quadratic, centre, complete_square
from proofs.duality.proof_steps import equal, gathered, instantiated, nought
from proofs.duality.refusals import NO_PROOF, checked
from proofs.duality.segments import Segmentation, segmented
from proofs.duality.terms import holding, of_degree, summands
from proofs.kernel import (
    ZERO,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    assume,
    conjuncts,
    degree,
    eq,
    ge,
    substitute,
)
from proofs.meaning.lowering import lower
from proofs.tactics import Context, cut, term_of
from proofs.tactics.logic import added, subtracted


@dataclass(frozen=True)
class Minimisation:
    """The infimum of a Lagrangian is the `remainder` plus the value of each block, under the blocks' conditions."""

    lagrangian: Lagrangian
    minima: tuple[Minimum, ...]
    conjugates: tuple[Block, ...]
    """One for each of the minima."""
    segmentation: Segmentation
    """What the conjugates leave, in the symbols of segments."""
    segments: tuple[Block, ...]
    kept: Kept | None
    remainder: Term

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (*self.conjugates, *self.segments, *([self.kept.block] if self.kept else []))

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

    @property
    def curves_without_multipliers(self) -> bool:
        form = self._form(self.kept.block) if self.kept else ZERO
        return form != holding(form, self.lagrangian.weights)

    @property
    def divides_a_form(self) -> bool:
        """Whether the dual has a term such as `g'inv(H)*g/lambda`."""
        forms = (holding(self._form(block), self.lagrangian.weights) for block in self.segments)
        return any(each.symmetric for form in forms for each in form.free - self._variables)

    @property
    def _variables(self) -> frozenset[Symbol]:
        return frozenset(segment.symbol for segment in (*self.lagrangian.polynomial, *self.segmentation.parts))

    def _form(self, block: Block) -> Term:
        return of_degree(block.function, self._variables, 2)

    def joined(self, theorem: Theorem) -> Theorem:
        """A theorem about segments, as one about the variables that they are parts of."""
        return instantiated(theorem, self.segmentation.originals)

    def lower_bound(self) -> Theorem:
        """The Lagrangian is at least the infimum."""
        return added(ge, self.segmentation.theorem, *(self.joined(block.lower) for block in self.blocks))

    def excess(self) -> Theorem:
        """The Lagrangian exceeds the infimum by the sum of the blocks' gaps."""
        return added(eq, self.segmentation.theorem, *(self.joined(block.excess) for block in self.blocks))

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
        bounded = before = self._in_segments(bounded)
        for block in self.blocks[len(self.conjugates) :]:
            before = bounded
            conditions, bounded = (cut(theorem, *reversed(held)) for theorem in block.greatest(bounded))
            held += [
                conditions,
                *(gathered(part, Context().knowing(conditions)) for part in conjuncts(conditions.conclusion)),
            ]
        return held, bounded, before

    def _in_segments(self, bounded: Theorem) -> Theorem:
        segmentation, glued = self.segmentation, self.segmentation.glued()
        if not segmentation.originals and term_of(segmentation.theorem) == ZERO:
            return bounded
        there = substitute(segmentation.joined(segmentation.term), glued)
        same = equal(there, segmentation.term, self.lagrangian.context)
        return subtracted(instantiated(subtracted(bounded, segmentation.theorem), glued), same)


def minimise_lagrangian(lagrangian: Lagrangian, kept: frozenset[Symbol] = frozenset()) -> Minimisation:
    """Minimise over each function's variables by its conjugate, and over the others as a polynomial.

    A quadratic variable whose square cannot be completed stays in the dual, as do those that are to be `kept`.
    """
    minima = [piece_minimum(piece, lagrangian) for piece in lagrangian.split.pieces]
    conjugates = tuple(conjugate_block(minimum, lagrangian) for minimum in minima)
    function = lagrangian.term - add(block.function for block in conjugates)
    variables = frozenset(segment.symbol for segment in lagrangian.polynomial)
    found = {
        segment: centre(segment, function, variables, lagrangian.weights, lagrangian.context)
        for segment in lagrangian.polynomial
    }
    centres = {segment.symbol: segment.filled(point) for segment, point in found.items() if point is not None}
    segmentation, segments, remainder, kept = _minimise_polynomial(function, lagrangian, kept, centres.keys())
    last = _keep(holding(remainder, kept), kept, lagrangian) if kept else None
    remainder -= holding(remainder, kept)
    if any(
        len(parts) > 1 and segment.symbol in centres for segment, parts in segmentation.segments.items()
    ) and not _is_coupled(function, variables):
        # The same remainder, with its sums whole again.
        remainder = substitute(function, {x: nought(x) if x in kept else centres.get(x, nought(x)) for x in variables})
    return Minimisation(lagrangian, tuple(minima), conjugates, segmentation, segments, last, remainder)


def _is_coupled(function: Term, variables: frozenset[Symbol]) -> bool:
    return any(len(each.free & variables) > 1 for each in summands(function))


def _with_partners(kept: frozenset[Symbol], form: Term, variables: frozenset[Symbol]) -> frozenset[Symbol]:
    """These variables, and all that are multiplied with them."""
    grown = kept | (holding(form, kept).free & variables)
    return kept if grown == kept else _with_partners(grown, form, variables)


def _minimise_polynomial(
    polynomial: Term, lagrangian: Lagrangian, kept: frozenset[Symbol], centred: Collection[Symbol]
) -> tuple[Segmentation, tuple[Block, ...], Term, frozenset[Symbol]]:
    """The segments, a block for each, what is left of the polynomial, and the variables that stay in it.

    Linear blocks go first, because their conditions can fix the curvature of others.
    """
    variables, context = frozenset(each.symbol for each in lagrangian.polynomial), lagrangian.context
    kept = _with_partners(kept, of_degree(polynomial, variables, 2), variables)
    segmentation = segmented(polynomial, [each for each in lagrangian.polynomial if each.symbol not in kept], context)
    function, pending = segmentation.term, segmentation.parts
    blocks: list[Block] = []
    equations: list[Theorem] = []
    while pending:
        unknown = frozenset(segment.symbol for segment in pending) | kept
        segment = min(pending, key=lambda each: degree(holding(function, [each.symbol]), unknown) > 1)
        pending.remove(segment)
        own = holding(function, [segment.symbol])
        if degree(own, unknown) <= 1:
            with checked(f"the minimum over `{segment.declaration.name}`", segment.declaration.span):
                block = linear_block(segment, own, lagrangian.context)
            equations += [assume(block.conditions)] * isinstance(block.conditions, Relation)
        else:
            local, later = context.knowing(*equations), unknown - {segment.symbol}
            slope = derivative(own, segment.symbol, segment.point, segment.inside(local))
            bend, is_centred = holding(slope, [segment.symbol]), segment.variable in centred
            quadratic = Quadratic(
                segment,
                own,
                bend,
                slope - bend,
                is_centred,
                later,
                lagrangian.weights,
                tuple(equations),
                segmentation.joined,
                local,
            )
            if (square := _completed(quadratic)) is None:
                return _minimise_polynomial(polynomial, lagrangian, kept | {segment.variable}, centred)
            block = square
        blocks.append(block)
        function += block.least - lower(block.value, lagrangian.environment) - own
    return segmentation, tuple(blocks), function, kept


def _completed(quadratic: Quadratic) -> Block | None:
    with suppress(*NO_PROOF):
        return (complete_square(quadratic) or complete_form(quadratic)) if quadratic.bend != ZERO else None
    return None


def _keep(function: Term, kept: frozenset[Symbol], lagrangian: Lagrangian) -> Kept:
    others = {segment.symbol: nought(segment.symbol) for segment in lagrangian.polynomial if segment.symbol not in kept}
    convexity = instantiated(lagrangian.curvature.of_lagrangian(lagrangian.context), others)
    return kept_block(
        [segment for segment in lagrangian.polynomial if segment.symbol in kept],
        function,
        convexity,
        lagrangian.context,
    )
