"""The conjugate of `w*g` for a convex function of one number: by a formula from SymPy, or else by name.

Either way there are two theorems. Where the conjugate is finite, it is at least the gain `s*u - w*g(u)` throughout the
interval. And if a number bounds the gain, then the conjugate is finite and at most that number.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from proofs.algebra import AlgebraError
from proofs.functions.smooth.pieces import Convex, Piece
from proofs.functions.smooth.samples import S, Scalar, U, W
from proofs.functions.smooth.subgradients import Subgradients, gain, greatest_gain, weighted
from proofs.kernel import (
    FALSE,
    ONE,
    ZERO,
    Term,
    Theorem,
    all_of,
    assume,
    call,
    combine,
    completeness,
    conjoin,
    conjunct,
    conjuncts,
    eq,
    exists,
    fresh,
    ge,
    gt,
    implies,
    instantiate,
    le,
    product,
    specialise,
    substitute,
    weaken,
)
from proofs.language import build, trees
from proofs.language.build import compare
from proofs.language.syntax import Comparison, Conditional, Conjugate, Declaration, Definition, Expr, Name, Statement
from proofs.language.trees import all_names, fresh_name, walk
from proofs.language.trees import substitute as rename
from proofs.meaning.conjugates import supremum
from proofs.meaning.definedness import finite
from proofs.meaning.domain import requirements
from proofs.tactics import Context, Unproved, apply, by_cases, certify, obtain, witness
from proofs.tactics.calculus import SIDES, Cell, Curve, Partition, Pointwise, Throughout, constants, times
from proofs.tactics.evidence import cancellation, show
from proofs.tactics.logic import clash, divided, specialise_all

u, s, w = U(), S(), W()

SHORT = 30


@dataclass(frozen=True)
class Region:
    """An open interval of slopes, where the gain is greatest at `point`, beside or in these pieces."""

    ends: dict[int, Expr | None]
    """Of `s/w`."""
    point: Expr
    beside: dict[int, int]
    moves: bool
    """The point depends on the slope, and is inside one piece."""


class ClosedForm:
    """For `w > 0`. Raises `Unproved` or `KernelError` where SymPy has no formula, or the kernel cannot check it."""

    def __init__(self, g: Convex) -> None:
        self.g, self.scalar, self.context = g, g.scalar, g.context.assuming(gt(w))
        self.joins: dict[Expr | None, Cell] = {}
        """For a slope at which two regions meet, a join that has it."""
        if not (regions := list(self._regions(Subgradients(g)))):
            raise AlgebraError("an affine function has one slope")
        self.ends = {-1: regions[0].ends[-1], 1: regions[-1].ends[1]}
        self.slopes = {self._weighted(end): end for region in regions for end in region.ends.values() if end}
        self.context = self.context.knowing(*(self._wide(region) for region in regions if all(region.ends.values())))
        self.partition = Partition(S, list(self.slopes), self.context)
        self.regions = {self._cell(region): region for region in regions}
        self.values = {cell: self._value(cell, region) for cell, region in self.regions.items()}
        *earlier, last = self.regions
        self.value = reduce(self._before, reversed(earlier), self.values[last])
        self.term = self.scalar.term(self.value)
        self.closed = [side for side in SIDES if self.ends[side] and self._is_finite_at(side)]
        self.constraints = self._constraints()
        needs = requirements(self.value, self.scalar.environment.scope, ["s"])
        # At 0, `s*log(-s)` is read as having a value only once a slope such as `-nu` is filled in.
        self.implied = tuple(
            dict.fromkeys(
                need.statement for need in needs if need.kind == "domain" and self._is_implied(need.statement)
            )
        )
        self.finite = self.scalar.formula(*self.constraints, *self.implied)

    # What SymPy proposes

    def _regions(self, subgradients: Subgradients) -> Iterator[Region]:
        g, low = self.g, None
        for cell, case in subgradients.cases.items():
            beside = g.beside(cell)
            if cell.point is None:
                piece = g.pieces[beside[1]]
                low, high = (self._slope_at(piece, side, subgradients) for side in SIDES)
                if U in piece.curve.slope.free:
                    yield Region({-1: low, 1: high}, self._inverse(piece, low, high), beside, True)
            elif not case.inwards:
                ends = {k: subgradients.slope_at(g.pieces[beside[k]], -k) if k in beside else None for k in SIDES}
                self.joins |= dict.fromkeys(ends.values(), cell)
                if ends[-1] != ends[1]:
                    yield Region(ends, g.trees[cell.point], beside, False)

    def _slope_at(self, piece: Piece, side: int, subgradients: Subgradients) -> Expr | None:
        if side in piece.regular or U not in piece.curve.slope.free:
            return subgradients.slope_at(piece, side)
        return self.g.sympy.limit(piece.curve.slope, u, piece.cell.ends, side)

    def _sign(self, ends: dict[int, Expr | None]) -> int:
        """The sign that all slopes between the ends have, or 0."""
        signs = (
            k for k in SIDES if (end := ends[-k]) and constants(self.g.context).shows(ge(self.scalar.term(end) * k))
        )
        return next(signs, 0)

    def _inverse(self, piece: Piece, low: Expr | None, high: Expr | None) -> Expr:
        return self.g.proposals(self._sign({-1: low, 1: high})).inverse(w * piece.curve.slope, u, piece.cell.ends, s)

    def _value(self, cell: Cell, region: Region) -> Expr:
        x = self.scalar.term(region.point)
        plain = cell.algebra.factored(s * x - w * self._piece(region).curve.at(x)).product
        return self.g.proposals(self._sign(region.ends)).value(plain, s, cell.ends)

    def require_convex(self) -> None:
        """The solver takes a formula only if it can prove it convex, which is in doubt only for a long one."""
        if sum(1 for _ in walk(self.value)) > SHORT:
            parameters = tuple(map(Declaration, ("s", *self.scalar.constants, "w")))
            weight = compare(Name(f"p{len(parameters) - 1}"), ">", build.ZERO)
            function = Definition("conjugate", self.value, parameters, domain=self.constraints)
            Convex(Scalar(function, (*self.scalar.conditions, weight)))

    # How it is written

    def _weighted(self, slope: Expr) -> Term:
        return w * self.scalar.term(slope)

    def _cell(self, region: Region) -> Cell:
        low, high = (self._weighted(end) if end else None for end in region.ends.values())
        return Cell.of(S, low, high, self.context)

    def _wide(self, region: Region) -> Theorem:
        low, high = (self.scalar.term(end or build.ZERO) for end in region.ends.values())
        return product(assume(gt(w)), constants(self.g.context).prove(gt(high, low)))

    def _piece(self, region: Region) -> Piece:
        return self.g.pieces[min(region.beside.values())]

    def _before(self, rest: Expr, cell: Cell) -> Expr:
        end = weighted(self.regions[cell].ends[1] or build.ZERO)
        once = sum(each == Name("s") for each in walk(rest)) == 1
        if once and self.scalar.term(end) == self.scalar.term(self.values[cell]) == ZERO:
            return trees.substitute(rest, {"s": build.call("max", build.ZERO, Name("s"))})
        return Conditional(compare(Name("s"), "<=", end), self.values[cell], rest)

    def _outermost(self, side: int) -> Cell:
        return list(self.regions)[0 if side < 0 else -1]

    def _is_finite_at(self, side: int) -> bool:
        cell = self._outermost(side)
        return side in Curve(self.scalar.term(self.values[cell]), cell).closed

    def _is_implied(self, need: Statement) -> bool:
        formula = self.scalar.formula(need)
        return all(cell.algebra.shows(formula) for cell in self.partition.cells if self._is_finite_in(cell))

    def _constraints(self) -> tuple[Comparison, ...]:
        low, high = (weighted(end) if end and k in self.closed else None for k, end in self.ends.items())
        if low and high:
            return (compare(low, "<=", Name("s"), "<=", high),)
        return (compare(Name("s"), ">=", low),) if low else (compare(Name("s"), "<=", high),) if high else ()

    # Proofs

    def _attained(self, cell: Cell) -> tuple[Term, Context, Theorem, dict[int, tuple[int, Theorem]]] | None:
        """Where the gain is greatest: the point, that it is in the interval, its gain, and the pulls on it."""
        return self.context.remember(("attained", cell), lambda: self._attaining(cell))

    def _attaining(self, cell: Cell) -> tuple[Term, Context, Theorem, dict[int, tuple[int, Theorem]]] | None:
        if region := self.regions.get(cell):
            x, beside = self.scalar.term(region.point), region.beside
        elif cell.point is not None and (join := self.joins.get(self.slopes[cell.point])):
            x, beside = join.point or ZERO, self.g.beside(join)
        else:
            return None
        pieces, context = {side: self.g.pieces[k] for side, k in beside.items()}, cell.context
        if region and region.moves:
            context = context.knowing(cell.algebra.prove(instantiate(pieces[1].cell.formula, {U: x})))
        piece = next(iter(pieces.values()))
        value = cell.algebra.prove(eq(self.term, s * x - w * piece.curve.at(x)))
        same = combine(eq(self.term, gain(self.g, x)), [(1, value), (w, piece.same.at(context, x))])
        pulls = {k: (beside[k], cell.algebra.prove(ge((w * each.slopes.at(x) - s) * k))) for k, each in pieces.items()}
        return x, context, same, pulls

    def _side(self, cell: Cell) -> int:
        """On which side of all the regions a cell lies."""
        return -1 if self.partition.cells.index(cell) < self.partition.cells.index(self._outermost(-1)) else 1

    def _young_in(self, cell: Cell) -> Theorem:
        """In a cell where the conjugate is finite, and for `u` in the interval."""
        goal, interval = le(gain(self.g, u), self.term), conjuncts(self.g.interval(u))
        if attained := self._attained(cell):
            x, context, same, pulls = attained
            return combine(goal, [(1, greatest_gain(self.g, x, pulls, u, context.assuming(*interval))), (1, same)])
        side, end = self._side(cell), cell.point or ZERO
        inner = self._outermost(side)
        excess = Curve(self.scalar.term(self.values[inner]) - gain(self.g, u), inner)
        holds = self._young_by_formula(inner)
        limit = excess.in_the_limit(
            end, -side, inner.middle, lambda local, z: holds.at(local, z, u), self.context.assuming(*interval)
        )
        return combine(goal, [(1, limit), (1, self._at_end(cell, excess.term, self.term - gain(self.g, u)))])

    def _at_end(self, cell: Cell, before: Term, after: Term) -> Theorem:
        """In a cell of one slope, `after` equals `before` at that slope."""
        return cell.algebra.prove(eq(after, substitute(before, {S: cell.point or ZERO})))

    def _young_by_formula(self, cell: Cell) -> Throughout:
        value = self.scalar.term(self.values[cell])
        goal = le(gain(self.g, u), value)
        proof = combine(goal, [(1, self._young_in(cell)), (1, cell.algebra.prove(eq(value, self.term)))])
        return Throughout.of([S, U], all_of(cell.formula, self.g.interval(u)), goal, proof)

    def _is_finite_in(self, cell: Cell) -> bool:
        inside = cell in self.regions or (cell.point is not None and self.slopes[cell.point] not in self.ends.values())
        return inside or (cell.point is not None and self._side(cell) in self.closed)

    def young(self) -> Theorem:
        """It assumes `finite`, and that `u` is in the interval."""

        def branch(cell: Cell) -> Theorem:
            if self._is_finite_in(cell):
                return self._young_in(cell)
            return clash(cell.algebra.prove(self.finite.negation), conjoin(*map(assume, conjuncts(self.finite))))

        return self.partition.split(le(gain(self.g, u), self.term), branch)

    def least(self, c: Term, bounded: Pointwise) -> Theorem:
        """`bounded` proves that the gain at a point of the interval is at most `c`."""
        below = le(self.term, c)

        def branch(cell: Cell) -> Theorem:
            if attained := self._attained(cell):
                x, context, same, _ = attained
                proof = combine(below, [(1, bounded(context, x)), (-1, same)])
            elif cell.point is None:
                return self._unbounded(cell, c, bounded)
            else:
                proof = self._in_the_limit(cell, c, bounded)
            return conjoin(cell.algebra.prove(self.finite), proof) if self._is_finite_in(cell) else proof

        return self.partition.split(all_of(self.finite, below), branch)

    def _in_the_limit(self, cell: Cell, c: Term, bounded: Pointwise) -> Theorem:
        """At the end of the slopes. From `a` inside up to that end `b`, the conjugate is below a chord to `c`."""
        side, b = self._side(cell), cell.point or ZERO
        inner = self._outermost(side)
        value, a = Curve(self.scalar.term(self.values[inner]), inner), inner.middle
        if (attained := self._attained(inner)) is None:
            raise Unproved(FALSE)
        point, context, same, _ = attained
        formula = all_of(self.g.interval(point), eq(value.term, gain(self.g, point)))
        own = combine(
            eq(value.term, gain(self.g, point)), [(1, same), (1, inner.algebra.prove(eq(value.term, self.term)))]
        )
        reached = Throughout.of([S], inner.formula, formula, conjoin(show(self.g.interval(point), context), own))
        young = self._young_by_formula(inner)
        chord = Curve(((s - a) * c + (b - s) * value.at(a) - (b - a) * value.term) * side, inner)

        def under_chord(local: Context, z: Term) -> Theorem:
            x, local = substitute(point, {S: z}), local.knowing(reached.at(local, z))
            at_end = combine(le(gain(self.g, x, b), c), [(1, bounded(local, x)), (x, assume(cell.formula))])
            parts = [product(show(ge((z - a) * side), local), at_end)]
            parts += [product(show(ge((b - z) * side), local), young.at(local, a, x))]
            parts += [times((a - b) * side, show(eq(value.at(z), gain(self.g, x, z)), local))]
            return combine(ge(chord.at(z)), [(1, part) for part in parts])

        apart = show(gt((b - a) * side), self.context)
        if side in self.closed:
            limit = divided(le(value.at(b), c), apart, chord.in_the_limit(b, -side, a, under_chord, self.context))
            return combine(le(self.term, c), [(1, limit), (-1, self._at_end(cell, value.term, self.term))])
        top = call("max", c, value.at(a))

        def under_top(local: Context, z: Term) -> Theorem:
            pairs = ((z - a, c), (b - z, value.at(a)))
            parts = [product(show(ge(share * side), local), show(ge(top, end), local)) for share, end in pairs]
            return divided(le(value.at(z), top), apart, under_chord(local, z), *parts)

        return value.beyond_bound(side, a, top, under_top, self.context)

    def _unbounded(self, cell: Cell, c: Term, bounded: Pointwise) -> Theorem:
        """False. Past the last slope `b` of `g`, the gain grows at least as `(s - b)*u` does."""
        side = self._side(cell)
        piece, b = self.g.pieces[0 if side < 0 else -1], cell.ends[-side] or ZERO
        start, y = piece.cell.middle, fresh("y", "real")
        flatter = piece.cell.throughout(ge((self.scalar.term(self.slopes[b]) - piece.curve.slope) * side))
        room = c - gain(self.g, start) + 1
        far = eq((s - b) * (y() - start), room)
        unit = times(room, cancellation(s - b, cell.context))
        somewhere = witness(exists(y, far), [start + room / (s - b)], lambda _: unit)

        def absurd(x: Term, known: Theorem) -> Theorem:
            past, low = show(gt((s - b) * side), cell.context), bounded(cell.context, start)
            beyond = divided(ge((x - start) * side), past, known, low)
            local = cell.context.knowing(beyond)
            above = [piece.tangent.at(local, x, start), product(flatter.at(local, x), beyond)]
            parts = [product(assume(gt(w)), each) for each in above]
            parts += [times(w, piece.same.at(local, start)), times(-w, piece.same.at(local, x))]
            return weaken(combine(gt(0), [(1, part) for part in (*parts, known, bounded(local, x))]), FALSE)

        return obtain(somewhere, 1, lambda x, known: absurd(x[0](), known))


class Named:
    """`w*conjugate(g)(s/w)` for a positive weight. For one that may be 0, the weight goes into the definition."""

    constraints: tuple[Comparison, ...] = ()

    def __init__(self, g: Convex, positive: bool) -> None:
        self.g, self.positive, scalar = g, positive, g.scalar
        function, names = _signed(scalar.definition, scalar.sign), scalar.renaming
        arguments: list[Expr] = [names[each.name] for each in function.parameters[1:]]
        if not positive:
            function, arguments = _with_weight(function), [*arguments, Name("w")]
        slope = build.divide(Name("s"), Name("w")) if positive else Name("s")
        self.node = Conjugate(rename(function, names), (slope, *arguments))
        self.value = build.multiply(Name("w"), self.node) if positive else self.node
        self.implied = (finite(self.node),)
        self.term, self.context = scalar.term(self.value), g.context.assuming((gt if positive else ge)(w))
        self.defined = supremum(self.node, scalar.environment)
        self.gains = self.defined.gains

    def _scale(self, x: Term) -> Theorem:
        """The gain is the weight times that in the definition, or else is that."""
        own = substitute(self.gains.gain, {self.gains.point: x})
        return certify(eq(gain(self.g, x), w * own if self.positive else own), [], self.context)

    def _in_domain(self, context: Context, x: Term) -> Theorem:
        goal = instantiate(self.gains.domain, {self.gains.point: x})
        return show(goal, context.knowing(self.g.to_domain.at(context, x)))

    @cached_property
    def _flag(self) -> Theorem:
        """The flag does say whether there is a supremum, since 1 or 0 would."""
        says, flag = self.gains.says_finite, fresh("flag", "real")
        goal = exists(flag, says(flag()))

        def branch(case: Theorem) -> Theorem:
            return witness(goal, [ONE if case.conclusion == self.gains.have_supremum else ZERO], lambda _: case)

        described = specialise_all(self.defined.descriptions[1], self.defined.arguments)
        return apply(described, by_cases(self.gains.have_supremum, goal, branch))

    def _is_supremum(self, there_is_one: Theorem) -> Theorem:
        least = apply(completeness([self.gains.point], self.gains.domain, self.gains.gain), there_is_one)
        return apply(specialise_all(self.defined.descriptions[0], self.defined.arguments), least)

    def young(self) -> Theorem:
        context, flagged = self.context.assuming(*conjuncts(self.g.interval(u))), self.defined.finite
        there_is_one = apply(conjunct(self._flag, implies(flagged, self.gains.have_supremum)), assume(flagged))
        bounds = conjunct(self._is_supremum(there_is_one), self.gains.below(self.defined.term))
        below = apply(specialise(bounds, u), self._in_domain(context, u))
        scaled = product(assume(gt(w)), below) if self.positive else below
        return combine(le(gain(self.g, u), self.term), [(1, scaled), (-1, self._scale(u))])

    def least(self, c: Term, bounded: Pointwise) -> Theorem:
        gains, top = self.gains, c / w if self.positive else c
        x, context = gains.point(), self.context.assuming(*conjuncts(gains.domain))
        below, goal = bounded(context.knowing(self.g.to_interval.at(context, x)), x), le(gains.gain, top)
        unit = times(c, cancellation(w, self.context)) if self.positive else None
        each = divided(goal, assume(gt(w)), below, self._scale(x), unit) if unit else below
        bounds = Throughout.of([gains.point], gains.domain, goal, each).theorem
        inside = self.g.pieces[0].cell.middle
        inhabited = witness(
            exists(gains.point, gains.domain), [inside], lambda _: self._in_domain(self.context, inside)
        )
        there_is_one = conjoin(inhabited, witness(gains.bounded, [top], lambda _: bounds))
        flagged = apply(conjunct(self._flag, implies(gains.have_supremum, self.defined.finite)), there_is_one)
        least = conjunct(self._is_supremum(there_is_one), gains.no_bound_below(self.defined.term))
        least = apply(specialise(least, top), bounds)
        parts = [(1, product(assume(gt(w)), least)), (-1, unit)] if unit else [(1, least)]
        return conjoin(flagged, combine(le(self.term, c), parts))


def _signed(function: Definition, sign: int) -> Definition:
    return function if sign > 0 else replace(function, name="psi", body=build.negate(function.body))  # type: ignore[arg-type]


def _with_weight(function: Definition) -> Definition:
    weight = fresh_name("r", all_names(function))
    body = build.multiply(Name(weight), function.body)  # type: ignore[arg-type]
    return replace(function, name="chi", body=body, parameters=(*function.parameters, Declaration(weight)))
