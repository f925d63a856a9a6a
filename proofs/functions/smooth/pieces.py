"""A convex function of one number as smooth pieces, with the proof that it lies above each of their tangents.

SymPy finds the joins and each piece's slope. The kernel checks that the domain is an interval, that the pieces meet,
that each slope rises, and that the slopes are in order at the joins.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, pairwise

from proofs.algebra.conjugates import OneVariable
from proofs.functions.smooth.samples import S, Scalar, U, W
from proofs.kernel import (
    ZERO,
    Call,
    Formula,
    Term,
    Theorem,
    all_of,
    call,
    combine,
    conjuncts,
    eq,
    fresh,
    ge,
    gt,
    implies,
    le,
    product,
    substitute,
    symbol,
)
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Expr
from proofs.tactics import Context, Unproved, by_cases, evident
from proofs.tactics.bounds import deciding_condition
from proofs.tactics.calculus import SIDES, Cell, Curve, Partition, Throughout, between, constants
from proofs.tactics.monomials import compared_terms, nested_calls, with_atoms

MAX_JOINS = 12

X, Y = fresh("x", "real"), fresh("y", "real")


@dataclass(frozen=True)
class Piece:
    """The function between two joins, where it is smooth. Ends are by side, and `None` is infinite."""

    cell: Cell
    ends: dict[int, Expr | None]
    closed: tuple[int, ...]
    """The sides on which the end is in the function's domain."""
    curve: Curve
    slope: Expr
    same: Throughout
    """The function equals the curve, at those ends too."""

    @cached_property
    def slopes(self) -> Curve:
        return Curve(self.curve.slope, self.cell)

    @cached_property
    def regular(self) -> tuple[int, ...]:
        """The closed sides on which the slope stays finite, as it does not for `sqrt` at 0."""
        return tuple(side for side in self.closed if side in self.slopes.closed)

    def line(self, x: Term, y: Term) -> Term:
        """The tangent at `x`, at `y`."""
        return self.curve.at(x) + self.slopes.at(x) * (y - x)

    @cached_property
    def ordered(self) -> Throughout:
        """For `x <= y`, the slope at `x` is at most that at `y`."""
        x, y, bend = X(), Y(), self.cell.throughout(ge(self.slopes.slope))
        span = all_of(*(between(each, self.cell.ends, self.regular) for each in (x, y)), le(x, y))
        proof = self.slopes.rise(x, y, ZERO, 1, bend.at, self.cell.outside.assuming(*conjuncts(span)))
        return Throughout.of([X, Y], span, le(self.slopes.at(x), self.slopes.at(y)), proof)

    @cached_property
    def tangent(self) -> Throughout:
        """At `y` the curve is above its tangent at `x`."""
        x, y = X(), Y()
        span = all_of(between(x, self.cell.ends, self.regular), between(y, self.cell.ends, self.closed))
        goal, context = ge(self.curve.at(y), self.line(x, y)), self.cell.outside.assuming(*conjuncts(span))

        def branch(case: Theorem) -> Theorem:
            side = 1 if case.conclusion == le(x, y) else -1
            a, b = (x, y)[::side]
            steeper = lambda local, z: self.ordered.at(local, *(x, z)[::side])  # noqa: E731
            return self.curve.rise(a, b, self.slopes.at(x), side, steeper, context.knowing(case))

        return Throughout.of([X, Y], span, goal, by_cases(le(x, y), goal, branch))


class Convex:
    """`g`, which is the function or its negative. Raises `Unproved` or `KernelError` unless that is proved convex."""

    def __init__(self, scalar: Scalar) -> None:
        self.scalar, self.term = scalar, scalar.term(scalar.body) * scalar.sign
        self.domain = scalar.formula(*scalar.domain)
        self.context = Context().assuming(*conjuncts(scalar.formula(*scalar.conditions)))
        self.sympy = self.proposals(0)
        self.trees: dict[Term, Expr] = {}
        self.points = self.in_order([point for term in self._boundaries() for point in self.sympy.zeros(term, U())])
        cut = Partition(U, self.points, self.context)
        inside = [cell for cell in cut.cells if cell.algebra.shows(self.domain)]
        if not (spans := [cell for cell in inside if cell.point is None]):
            raise Unproved(self.domain)
        self.ends = {-1: spans[0].ends[-1], 1: spans[-1].ends[1]}
        self.closed = tuple(side for side, cell in zip(SIDES, (inside[0], inside[-1]), strict=True) if cell.point)
        self.to_interval = Throughout(
            (U,), self.interval(U()), cut.everywhere(implies(self.domain, self.interval(U())))
        )
        self.to_domain = Throughout((U,), self.domain, cut.everywhere(implies(self.interval(U()), self.domain)))
        runs = groupby(spans, lambda cell: _on(self.term, cell))
        self.pieces = [self._piece(value, list(cells), cut) for value, cells in runs]
        self.kinks = [self._kink(*pair) for pair in pairwise(self.pieces)]
        for piece in self.pieces:
            _ = piece.tangent

    def proposals(self, slope_sign: int) -> OneVariable:
        """SymPy's side of the work, where the slope `s` has this sign, or 0 for either."""
        names = {U(): ("u", Fraction(1), 0), S(): ("s", Fraction(1), slope_sign), W(): ("w", Fraction(7, 5), 1)}
        for name, value in self.scalar.sample.items():
            sign = next((k for k in SIDES if evident(gt(symbol(name)() * k), self.context)), 0)
            names[symbol(name)()] = name, value, sign
        return OneVariable(names)

    def at(self, x: Term) -> Term:
        return substitute(self.term, {U: x})

    def interval(self, x: Term) -> Formula:
        return between(x, self.ends, self.closed)

    def _boundaries(self) -> list[Term]:
        """The terms at whose zeros the domain may end, or the formula may change."""
        relations = compared_terms(self.domain)
        deciding = [each for term in (self.term, *relations) for each in _deciding(term)]
        return list(dict.fromkeys(form for term in (*relations, *deciding) for form in _forms(term) if U in form.free))

    def in_order(self, points: Sequence[Expr]) -> list[Term]:
        """The distinct points from the least up. The context learns their order."""
        ordered: list[Term] = []
        for tree in points:
            term, position = self.scalar.term(tree), 0
            for other in ordered:
                signed = constants(self.context).sign(term - other)
                if not signed or (signed.unit and not signed.strict):
                    raise UndecidedError("the order of its joins and of the ends of its domain is not known")
                if not signed.unit:
                    break
                position += signed.unit > 0
                if not _is_linear(term - other):
                    self.context = self.context.knowing(signed.theorem)
            else:
                ordered.insert(position, term)
                self.trees[term] = tree
            if len(ordered) > MAX_JOINS:
                raise UndecidedError(f"a function has more than {MAX_JOINS} joins")
        return ordered

    def _piece(self, value: Term, cells: Sequence[Cell], cut: Partition) -> Piece:
        cell = Cell.of(U, cells[0].ends[-1], cells[-1].ends[1], self.context)
        closed = tuple(
            k for k, end in cell.ends.items() if end is not None and (k in self.closed or end != self.ends[k])
        )
        if not set(closed).issubset(Curve(value, cell).closed):
            # Only taken apart is `u*log(u/p)` seen to be continuous at 0.
            value = cell.algebra.expanded(value).after
        slope, same = self.sympy.slope(value, U(), cell.ends), eq(self.term, value)
        curve = Curve(value, cell, self.scalar.term(slope))
        agrees = Throughout((U,), same, cut.everywhere(implies(cell.spanning(*closed), same)))
        ends = {side: self.trees[end] if end else None for side, end in cell.ends.items()}
        return Piece(cell, ends, closed, curve, slope, agrees)

    def _kink(self, left: Piece, right: Piece) -> Theorem:
        """The slope does not fall at the join; the theorem is an equation if it does not rise either."""
        join = left.cell.ends[1] or ZERO
        step = right.slopes.at(join) - left.slopes.at(join)
        if 1 not in left.regular or -1 not in right.regular:
            raise Unproved(ge(step))
        return constants(self.context).vanishes(step) or constants(self.context).prove(ge(step))

    def support(self, k: int, x: Term, y: Term, context: Context, sides: Sequence[int] = SIDES) -> Theorem:
        """At any `y` of the interval, `g` is above the tangent of piece `k` at `x`."""
        piece = self.pieces[k]
        goal = ge(self.at(y), piece.line(x, y))
        if not (sides := [side for side in sides if 0 <= k + side < len(self.pieces)]):
            return combine(goal, [(1, piece.tangent.at(context, x, y)), (1, piece.same.at(context, y))])
        side, other = sides[0], self.pieces[k + sides[0]]
        join = piece.cell.ends[side] or ZERO

        def branch(case: Theorem) -> Theorem:
            local = context.knowing(case)
            if case.conclusion != gt((y - join) * side):
                return self.support(k, x, y, local, sides[1:])
            rises = [self.kinks[min(k, k + side)], piece.ordered.at(local, *(x, join)[::side])]
            steeper = combine(ge((other.slopes.at(join) - piece.slopes.at(x)) * side), [(1, each) for each in rises])
            parts = [self.support(k + side, join, y, local, [side]), product(steeper, case)]
            parts += [piece.tangent.at(local, x, join), piece.same.at(local, join)]
            return combine(goal, [*((1, part) for part in parts), (-1, other.same.at(local, join))])

        return by_cases(gt((y - join) * side), goal, branch)

    @cached_property
    def partition(self) -> Partition:
        """The line, cut at the joins and at the ends of the domain."""
        ends = dict.fromkeys(end for piece in self.pieces for end in piece.cell.ends.values() if end is not None)
        return Partition(U, list(ends), self.context)

    def beside(self, cell: Cell) -> dict[int, int]:
        """The piece on each side of the points in a cell of the partition. There is none outside the domain."""
        if cell.point is None:
            return {side: k for k, piece in enumerate(self.pieces) if piece.cell is cell for side in SIDES}
        ends = ((k, side) for k, piece in enumerate(self.pieces) for side in piece.closed)
        return {-side: k for k, side in ends if self.pieces[k].cell.ends[side] == cell.point}


def _is_linear(term: Term) -> bool:
    return all(len(m) < 2 and not any(p > 1 or isinstance(a, Call) for a, p in m) for m, _ in term.monomials)


def _deciding(term: Term) -> list[Term]:
    """The terms whose signs choose the cases of `abs`, `max` and `if`, inner ones first."""
    conditions = (deciding_condition(atom) for atom in nested_calls(term) if U in atom.free)
    return [each.term for each in conditions if each is not None]


def _chosen(term: Term, sign: dict[Term, int]) -> Term:
    """The term with each case chosen by the sign of what decides it."""

    def value(atom: Call) -> Term:
        parts, condition = [_chosen(part, sign) for part in atom.arguments], deciding_condition(atom)
        if condition is None:
            return call(atom.function, *parts)
        k = sign[condition.term]
        if atom.function in ("step", "delta"):
            return call(atom.function, k)
        return parts[0] * k if atom.function == "abs" else parts[0] if k >= 0 else parts[1]

    return with_atoms(term, lambda atom: value(atom) if isinstance(atom, Call) and U in atom.free else atom.term)


def _forms(term: Term) -> Iterator[Term]:
    """The term in every combination of its cases."""
    deciding = list(dict.fromkeys(_deciding(term)))[:MAX_JOINS]
    for choice in range(2 ** len(deciding)):
        yield _chosen(term, {each: 1 if choice >> k & 1 else -1 for k, each in enumerate(deciding)})


def _on(term: Term, cell: Cell) -> Term:
    """The formula that the term has in a cell."""
    signs = {}
    for deciding in _deciding(term):
        if (signed := cell.algebra.sign(deciding)) is None:
            raise Unproved(ge(deciding))
        signs[deciding] = signed.unit
    return _chosen(term, signs)
