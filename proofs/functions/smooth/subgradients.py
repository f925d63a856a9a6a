"""What the tangents of a convex function give: its chords, its monotonicity, and its subgradients by cases.

The gain at `x` is `s*x - w*g(x)`. It is greatest at `x` exactly when, on each side of `x`, the slope `s` does not pull
`x` further: `s <= w*g'` to the right, and `s >= w*g'` to the left.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from proofs.functions.smooth.pieces import Convex, Piece, X, Y
from proofs.functions.smooth.samples import S, U, W
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Term,
    Theorem,
    all_of,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    product,
)
from proofs.language import build
from proofs.language.build import compare
from proofs.language.syntax import Comparison, Connective, Divide, Expr, Name, Negate, Relation, Statement
from proofs.tactics import Context, Unproved, by_cases, contradiction, detach
from proofs.tactics.calculus import Cell, Curve, Partition, Pointwise, Throughout, constants, refuted, times
from proofs.tactics.evidence import cancellation, show
from proofs.tactics.lemmas import equal_images
from proofs.tactics.logic import divided

u, s, w = U(), S(), W()

Pulls = Mapping[int, tuple[int, Theorem]]
"""For each side of a point: the piece there, and that `s` does not pull the point that way."""


def gain(g: Convex, x: Term, slope: Term = s) -> Term:
    return slope * x - w * g.at(x)


def weighted(slope: Expr) -> Expr:
    """`w` times a slope, as one fraction."""
    if isinstance(slope, Negate):
        return build.negate(weighted(slope.operand))
    if isinstance(slope, Divide):
        return build.divide(weighted(slope.numerator), slope.denominator)
    return slope if slope == build.ZERO else build.scale(Name("w"), slope)


def below_chord(g: Convex, x: Term, y: Term, share: Term, context: Context) -> Theorem:
    """For `x` and `y` in the interval and `0 < share < 1`: the point between is in it, and `g` is below its chord."""
    z = x + share * (y - x)
    excess = (1 - share) * g.at(x) + share * g.at(y) - g.at(z)
    goal, lemma = all_of(g.interval(z), ge(excess)), _between_points(g)

    def apart(case: Theorem) -> Theorem:
        side = 1 if case.conclusion == lt(x, y) else -1
        local = context.knowing(*(product(show(gt(each), context), case) for each in (share, 1 - share)))
        below = divided(ge(excess), case, lemma.at(local, z, *(x, y)[::side]))
        return conjoin(show(g.interval(z), local), below)

    def together(local: Context) -> Theorem:
        same = show(eq(y, x), local)
        values = [(share, equal_images(g.at, y, x, same)), (-ONE, equal_images(g.at, z, x, times(share, same)))]
        return conjoin(show(g.interval(z), context.knowing(times(share, same))), combine(ge(excess), values))

    def not_before(first: Theorem) -> Theorem:
        return by_cases(
            gt(x, y), goal, lambda c: apart(c) if c.conclusion == gt(x, y) else together(context.knowing(first, c))
        )

    return by_cases(lt(x, y), goal, lambda case: apart(case) if case.conclusion == lt(x, y) else not_before(case))


def _between_points(g: Convex) -> Throughout:
    x, y = X(), Y()
    span = all_of(g.interval(x), g.interval(y), lt(x, u), lt(u, y))
    goal = ge((y - u) * (g.at(x) - g.at(u)) + (u - x) * (g.at(y) - g.at(u)))

    def branch(cell: Cell) -> Theorem:
        local = cell.context.assuming(*conjuncts(span))
        if len(beside := g.beside(cell)) < 2:
            return refuted(local)
        k = beside[1]
        parts = [
            (1, product(show(gt(share), local), g.support(k, u, end, local))) for share, end in ((y - u, x), (u - x, y))
        ]
        return combine(goal, [*parts, (x - y, g.pieces[k].same.at(local, u))])

    return Throughout.of([U, X, Y], span, goal, g.partition.split(goal, branch))


def no_worse(g: Convex, x: Term, y: Term, side: int, from_zero: bool, context: Context) -> Theorem:
    """`g(x) <= g(y)`, for `x` in the interval and `y` on that side of it; `from_zero`, only for `x >= 0`."""
    span = all_of(g.interval(u), g.interval(Y()), gt((Y() - u) * side), *([ge(u)] if from_zero else []))
    goal = le(g.at(u), g.at(Y()))
    points = g.in_order([*(g.trees[point] for point in g.points), *([build.ZERO] if from_zero else [])])
    finer = Partition(U, points, g.context)

    def branch(cell: Cell) -> Theorem:
        local = cell.context.assuming(*conjuncts(span))
        with suppress(Unproved):
            return refuted(local)
        beside = g.beside(cell)
        piece = g.pieces[beside[side]]
        somewhere, slope = (
            all_of(piece.cell.spanning(*piece.regular), *([ge(u)] if from_zero else [])),
            ge(piece.curve.slope * side),
        )
        signed = Throughout((U,), slope, finer.everywhere(implies(somewhere, slope))).at(local, u)
        parts = [(1, g.support(beside[side], u, Y(), local)), (1, product(signed, show(gt((Y() - u) * side), local)))]
        return combine(goal, [*parts, (-1, piece.same.at(local, u))])

    lemma = Throughout.of([U, Y], span, goal, g.partition.split(goal, branch))

    def either(case: Theorem) -> Theorem:
        local = context.knowing(case)
        if case.conclusion == gt((y - x) * side):
            return lemma.at(local, x, y)
        return combine(le(g.at(x), g.at(y)), [(1, equal_images(g.at, y, x, show(eq(y, x), local)))])

    return by_cases(gt((y - x) * side), le(g.at(x), g.at(y)), either)


def greatest_gain(g: Convex, x: Term, pulls: Pulls, y: Term, context: Context) -> Theorem:
    """The gain at any `y` of the interval is at most that at `x`."""
    goal = le(gain(g, y), gain(g, x))
    if not pulls:
        return combine(goal, [(1, equal_images(lambda z: gain(g, z), x, y, show(eq(x, y), context)))])
    (side, (k, pull)), *others = pulls.items()

    def branch(case: Theorem) -> Theorem:
        local = context.knowing(case)
        if case.conclusion != gt((y - x) * side):
            return greatest_gain(g, x, dict(others), y, local)
        above = product(show(ge(w), local), g.support(k, x, y, local, [side]))
        return combine(goal, [(1, above), (1, product(pull, case)), (-w, g.pieces[k].same.at(local, x))])

    return by_cases(gt((y - x) * side), goal, branch)


@dataclass(frozen=True)
class Case:
    """Where `u` is, and the slope on each side of it as it is printed. At a steep end there is none."""

    where: Comparison | None
    slopes: dict[int, Expr] = field(hash=False)
    inwards: int = 0
    """At a steep end, the side on which the domain lies."""

    @property
    def says(self) -> Statement:
        order: dict[int, Relation] = {1: "<=", -1: ">="}
        slope, bounds = Name("s"), {side: weighted(each) for side, each in self.slopes.items()}
        if self.inwards:
            return Connective(
                "and", (compare(Name("w"), "=", build.ZERO), compare(slope, order[self.inwards], build.ZERO))
            )
        if len(bounds) == 1:
            ((side, bound),) = bounds.items()
            return compare(slope, order[side], bound)
        low, high = bounds[-1], bounds[1]
        return compare(slope, "=", low) if low == high else compare(low, "<=", slope, "<=", high)


class Subgradients:
    """The cases in which `s` is a subgradient of `w*g` at `u`, and the proofs that they are just those."""

    def __init__(self, g: Convex) -> None:
        self.g = g

    @cached_property
    def cases(self) -> dict[Cell, Case]:
        """A smooth join shares the case of the piece on its left."""
        g, found = self.g, {}
        for cell in g.partition.cells:
            if not (beside := {side: g.pieces[k] for side, k in g.beside(cell).items()}):
                continue
            side, piece = min(beside.items())
            if cell.point is None or (side < 0 and self._is_smooth(piece)):
                found[cell] = Case(self._where(piece), dict.fromkeys(beside, piece.slope))
            else:
                at = compare(Name("u"), "=", g.trees[cell.point])
                slopes = {k: self.slope_at(each, -k) for k, each in beside.items() if -k in each.regular}
                found[cell] = Case(at, slopes, 0 if slopes else side)
        return found

    def slope_at(self, piece: Piece, side: int) -> Expr:
        plain = constants(self.g.context).expanded(piece.slopes.at(piece.cell.ends[side] or ZERO)).after
        return self.g.sympy.value(plain)

    def _is_smooth(self, piece: Piece) -> bool:
        """Whether another piece follows, and starts with the slope with which this one ends."""
        kinks = zip(self.g.pieces, self.g.kinks, strict=False)
        return any(each is piece and getattr(kink.conclusion, "sign", "=") == "=" for each, kink in kinks)

    def _where(self, piece: Piece) -> Comparison | None:
        """The piece's interval, without the ends that the domain implies."""
        low, high = (end if side in piece.closed else None for side, end in piece.ends.items())
        upper: Relation = "<=" if self._is_smooth(piece) else "<"
        if low and high:
            return compare(low, "<", Name("u"), upper, high)
        return compare(Name("u"), ">", low) if low else compare(Name("u"), upper, high) if high else None

    def _stated(self, case: Case) -> Formula:
        formula = self.g.scalar.formula
        return implies(formula(case.where), formula(case.says)) if case.where else formula(case.says)

    @cached_property
    def formula(self) -> Formula:
        return all_of(*map(self._stated, self.cases.values()))

    def _printed(self, cell: Cell, side: int) -> tuple[Piece, Term, Theorem]:
        """The piece on that side, its printed slope, and that this is its slope at `u`."""
        piece, printed = self.g.pieces[self.g.beside(cell)[side]], self.g.scalar.term(self.cases[cell].slopes[side])
        return piece, printed, cell.algebra.prove(eq(printed, piece.curve.slope))

    def suffice(self, stated: Theorem, y: Term, context: Context) -> Theorem:
        """From the cases, the gain at `y` is at most that at `u`. The context has both in the interval."""
        g, goal = self.g, le(gain(self.g, y), gain(self.g, u))

        def branch(cell: Cell) -> Theorem:
            local = context.assuming(*conjuncts(cell.formula))
            if (case := self.cases.get(cell)) is None:
                return refuted(local)
            local = local.knowing(detach(conjunct(stated, self._stated(case)), g.scalar.formula(case.says), local))
            if side := case.inwards:
                away = product(show(le(s * side), local), show(ge((y - u) * side), local))
                return combine(goal, [(1, away), (g.at(y) - g.at(u), show(eq(w), local))])
            pulls = {}
            for side, k in g.beside(cell).items():
                piece, printed, same = self._printed(cell, side)
                parts = [(ONE, show(ge((w * printed - s) * side), local)), (-w * side, same)]
                pulls[side] = k, combine(ge((w * piece.curve.slope - s) * side), parts)
            return greatest_gain(g, u, pulls, y, local)

        return g.partition.split(goal, branch)

    def are_needed(self, greatest: Pointwise, context: Context) -> Theorem:
        """The cases, where `greatest` proves that the gain at a point is at most that at `u`."""

        def branch(cell: Cell) -> Theorem:
            local = context.assuming(*conjuncts(cell.formula))
            if (case := self.cases.get(cell)) is None:
                return refuted(local)
            if case.inwards:
                return show(self.formula, local.knowing(self._at_steep_end(cell, case.inwards, greatest, local)))
            facts = []
            for side in case.slopes:
                piece, printed, same = self._printed(cell, side)
                curve, near, holds = self._further(piece, side, greatest)
                pull = curve.in_the_limit(u, side, near, holds, local)
                facts.append(combine(ge((w * printed - s) * side), [(1, pull), (w * side, same)]))
            return show(self.formula, local.knowing(*facts))

        return self.g.partition.split(self.formula, branch)

    def _further(self, piece: Piece, side: int, greatest: Pointwise) -> tuple[Curve, Term, Pointwise]:
        """That `s` does not pull on at any point of the piece beyond `u`: as a curve, one such point, and the proof."""
        curve, end = Curve((w * piece.curve.slope - s) * side, piece.cell), piece.cell.ends[side]

        def holds(context: Context, x: Term) -> Theorem:
            above = product(show(ge(w), context), piece.tangent.at(context, x, u))
            same = [times(w, piece.same.at(context, u)), times(-w, piece.same.at(context, x))]
            return divided(ge(curve.at(x)), show(gt((x - u) * side), context), above, greatest(context, x), *same)

        return curve, u + side if end is None else (u + end) / 2, holds

    def _at_steep_end(self, cell: Cell, side: int, greatest: Pointwise, context: Context) -> Theorem:
        """`w = 0`, since the slope passes any bound there; and so `s` does not pull inwards."""
        piece = self.g.pieces[self.g.beside(cell)[side]]
        _, _, holds = self._further(piece, side, greatest)
        near, steepness = piece.cell.middle, Curve(-piece.curve.slope * side, piece.cell)

        def absurd(positive: Theorem) -> Theorem:
            def bounded(local: Context, x: Term) -> Theorem:
                unit = times(-s * side, cancellation(w, local))
                return divided(le(steepness.at(x), -s * side / w), positive, holds(local, x), unit)

            return steepness.beyond_bound(-side, near, -s * side / w, bounded, context.knowing(positive))

        weightless = show(eq(w), context.knowing(contradiction(le(w), absurd)))
        inwards = combine(le(s * side), [(1, holds(context, near)), (steepness.at(near), weightless)])
        return conjoin(weightless, inwards)
