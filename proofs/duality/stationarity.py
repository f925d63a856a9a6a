"""The gradient of a polynomial, and the theorems that it vanishes where a convex one is least."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from proofs.duality.derivatives import derivative
from proofs.duality.proof_steps import (
    at_indices,
    combination,
    equal,
    for_each_of,
    indices_of,
    instantiated,
    no_slope,
    nought,
    summed_up,
)
from proofs.duality.segments import Segment, Segmentation, segmented
from proofs.duality.terms import holding, of_degree
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    all_of,
    assume,
    combine,
    conjoin,
    discharge,
    eq,
    forall,
    fresh,
    from_monomial,
    ge,
    substitute,
)
from proofs.language.syntax import Constraint
from proofs.meaning.lowering import for_all
from proofs.readback import squares
from proofs.tactics import Context
from proofs.tactics.binders import sum_over, total
from proofs.tactics.logic import added, specialise_all, subtracted


def orientation(term: Term) -> int:
    """1 or -1: whichever makes most monomials positive, or else the first of those with most symbols."""
    if term == ZERO:
        return 1
    _, leading = max(term.monomials, key=lambda item: len(from_monomial(item[0]).free))
    return 1 if (sum(1 if c > 0 else -1 for _, c in term.monomials) or leading) > 0 else -1


def content(term: Term) -> Fraction:
    """The greatest number of which each coefficient is a whole multiple, with the term's orientation."""
    return squares.content(term) * orientation(term)


@dataclass(frozen=True)
class Partial:
    """The derivative by the general entry of a segment."""

    segment: Segment
    slope: Term

    @cached_property
    def sign(self) -> int:
        return -1 if all(c < 0 for _, c in self.slope.monomials) else 1

    @cached_property
    def vanishes(self) -> Formula:
        return for_all(self.segment.intervals, eq(self.sign * self.slope)) if self.slope != ZERO else all_of()

    @cached_property
    def constraint(self) -> Constraint:
        return self.segment.indexing.constraint([self.sign * self.slope, ZERO], "=")


@dataclass(frozen=True)
class Gradient:
    """`function(x + v) = function(x) + change + a term of degree 2 in v`, where `v` are the `directions`."""

    directions: Mapping[Symbol, Symbol]
    change: Term
    segmentation: Segmentation
    partials: tuple[Partial, ...]
    """Their segments are those of the directions."""
    context: Context

    @property
    def vanishes(self) -> Formula:
        return all_of(*(partial.vanishes for partial in self.partials))

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(partial.constraint for partial in self.partials if partial.slope != ZERO)

    def _entry(self, partial: Partial) -> Term:
        return self.segmentation.joined(partial.segment.entry)

    @cached_property
    def expansion(self) -> Theorem:
        """The change is the sum of each partial derivative times its entry of the direction."""
        products = add(total(each.segment.intervals, each.slope * self._entry(each)) for each in self.partials)
        sorted_out = equal(self.segmentation.joined(self.segmentation.term), products, self.context)
        return summed_up(eq(self.change, products), self.segmentation.theorem, sorted_out)

    def checked(self) -> Gradient:
        """Itself, once the kernel has confirmed each of SymPy's derivatives."""
        _ = self.expansion
        return self

    def no_change(self) -> Theorem:
        """`change = 0`, under the hypothesis that each partial derivative `vanishes`."""
        parts = []
        for partial in (each for each in self.partials if each.slope != ZERO):
            segment, entry, goal = partial.segment, self._entry(partial), eq(partial.sign * partial.slope)
            zero = at_indices(
                assume(partial.vanishes), indices_of(segment.intervals), goal, segment.inside(self.context)
            )
            parts.append(
                sum_over(segment.intervals, combine(eq(partial.slope * entry), [(partial.sign * entry, zero)]))
            )
        return summed_up(eq(self.change), self.expansion, *parts)

    def necessity(self, bounded: Theorem) -> list[Theorem]:
        """That each partial derivative vanishes, from `change + q(v) >= 0` or `change + r >= 0` for arbitrary `v`."""
        expanded = subtracted(bounded, self.expansion)
        theorems, length = [], fresh("t", "real")
        for partial in (each for each in self.partials if each.slope != ZERO):
            level = no_slope(length, instantiated(expanded, self.spike(partial, length())))
            theorems.append(self._vanishing(partial, [(partial.sign, level)]))
        return theorems

    def spike(self, partial: Partial, height: Term = ONE) -> dict[Symbol, Value]:
        """The direction that is 0 except at the entry by which the derivative is taken."""
        values = {direction: nought(direction) for direction in self.directions.values()}
        return values | {self._direction(partial): partial.segment.spike(height)}

    def vanishing(self, partial: Partial, level: Theorem) -> Theorem:
        """That the derivative vanishes, from `change = 0` along its `spike`."""
        expanded = instantiated(self.expansion, self.spike(partial))
        return self._vanishing(partial, [(partial.sign, level), (-partial.sign, expanded)])

    def _vanishing(self, partial: Partial, certificate: list[tuple[int, Theorem]]) -> Theorem:
        zero = combine(eq(partial.sign * partial.slope), [*certificate, (-partial.sign, self._picked(partial))])
        return for_each_of(partial.segment.intervals, zero)

    def _picked(self, partial: Partial) -> Theorem:
        """The direction that is 1 at one entry picks out the derivative there, whatever the derivatives are."""
        direction = self._direction(partial)
        slopes = {each: fresh(direction) for each in self.partials if self._direction(each) is direction}
        products = add(
            total(each.segment.intervals, s(*each.segment.point) * self._entry(each)) for each, s in slopes.items()
        )
        spiked = substitute(products, {direction: partial.segment.spike(ONE)})
        theorem = equal(spiked, slopes[partial](*partial.segment.point), partial.segment.inside(self.context))
        values = {s: each.segment.filled(each.slope) for each, s in slopes.items()}
        picked, slope = instantiated(theorem, values), substitute(slopes[partial](*partial.segment.point), values)
        # Only for a symmetric matrix do the two differ, and only in form.
        same = equal(slope, partial.slope, partial.segment.inside(self.context))
        return added(eq, picked, same)

    def _direction(self, partial: Partial) -> Symbol:
        return next(segment.symbol for segment, parts in self.segmentation.segments.items() if partial.segment in parts)

    def where_least(self, function: Term) -> Theorem:
        """If the function is nowhere less than at the variables, then each partial derivative vanishes."""
        least = forall(self.directions.values(), ge(substitute(function, self.directions), function))
        moved = [combination((1, x), (1, v)) for x, v in self.directions.items()]
        return discharge(least, conjoin(*self.necessity(specialise_all(assume(least), moved))))


def gradient(function: Term, segments: Sequence[Segment], context: Context) -> Gradient:
    directions = {segment.symbol: fresh(segment.symbol) for segment in segments}
    moved = substitute(holding(function, directions), {x: combination((1, x), (1, v)) for x, v in directions.items()})
    change = of_degree(moved, directions.values(), 1)
    segmentation = segmented(
        change, [replace(segment, symbol=directions[segment.symbol]) for segment in segments], context
    )
    partials = (
        Partial(segment, derivative(segmentation.term, segment.symbol, segment.point, segment.inside(context)))
        for segment in segmentation.parts
    )
    return Gradient(directions, change, segmentation, tuple(partials), context)
