"""Fill in the rows of a cone program from forms and data.

A row is an affine function of the columns. Column 0 is the number 1, row 0 is the objective, and a negative row is
thrown away. A `direction` says how a row may differ from the form that it stands for: 1 if it may be larger, which
needs a convex form, -1 if it may be smaller, and 0 if it must be equal.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from numeric.arrays.operations import absolute, defined
from numeric.arrays.scalars import MAX_ENTRIES, Array, Axes, Scalar, Values, aligner, constant, product
from numeric.conic.factor import square_root_rows, unweighted
from numeric.conic.forms import Form, LinearTerm, NotConvexError, QuadraticTerm, form_of
from numeric.conic.triangles import MAX_ORDER, places
from numeric.conic.triplets import Triplets, joined, sandwich, spread
from proofs.language.errors import InputError
from proofs.language.syntax import Expr
from proofs.reading.arithmetic import reciprocal

if TYPE_CHECKING:
    from numeric.smooth.envelopes import Envelope

MAX_UNKNOWNS = 5_000_000
"""The most rows, and the most columns, of a cone program."""

DISCARDED = -(2**40)

HALF = constant(Fraction(1, 2))

Kind = Literal["zero", "nonnegative", "second-order", "rotated", "exponential", "power", "semidefinite"]


class UndefinedCoefficientError(InputError):
    def __init__(self, term: Expr | None) -> None:
        super().__init__(
            "a coefficient is undefined or too large on these data",
            term.span if term else None,
            "Look for a division by zero, a singular matrix, or a logarithm or root of a negative number.",
        )


class Cones(NamedTuple):
    """Consecutive cones of one kind. A rotated cone holds the (x, y, z...) with `x*y >= norm(z)^2` and x, y >= 0."""

    kind: Kind
    first: int
    sizes: list[int]
    exponents: Sequence[float] = ()


@dataclass(frozen=True, eq=False)
class Epigraph:
    """How a new variable is made to bound a function."""

    name: str
    impose: Mapping[int, Callable[[Builder], None]]
    """Under 1, the cones that bound it from above, if it is convex. Under -1, those that bound it from below."""
    sign: int
    """1 if the function is never negative, and 0 otherwise."""
    accepts: Callable[[Builder, Triplets], bool] | None = None
    """For the entries of a matrix function: whether these multiples of them add up to convex rows."""

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Squares:
    """Rows whose squares add up to a quadratic, and for each the row of the quadratic that it belongs to."""

    rows: Triplets
    groups: Array


@dataclass
class Builder:
    values: Values
    pieces: list[Triplets] = field(default_factory=list)
    hessian: list[Triplets] = field(default_factory=list)
    """Of the objective, which is row 0 plus `x'Hx` for this symmetric H."""
    cones: list[Cones] = field(default_factory=list)
    height: int = 1
    width: int = 1
    imposed: dict[Epigraph, int] = field(default_factory=dict)
    curved: list[Expr | None] = field(default_factory=list)
    """The terms that needed tangents, or a cone other than a half-line."""
    envelopes: list[Envelope] = field(default_factory=list)
    """The functions that have no cone form."""

    def new_columns(self, shape: tuple[int, ...]) -> Array:
        first, self.width = self.width, _within_limit(self.width + math.prod(shape), "variables")
        return np.arange(first, self.width).reshape(shape)

    def new_rows(self, kind: Kind, sizes: list[int], exponents: Sequence[float] = ()) -> int:
        """Add cones, and return their first row."""
        first, self.height = self.height, _within_limit(self.height + sum(sizes), "constraints")
        if self.height > first:
            self.cones.append(Cones(kind, first, sizes, exponents))
        return first

    def new_cones(
        self, kind: Kind, axes: Axes, live: Scalar | None, size: int = 1, exponent: Scalar | None = None
    ) -> Array:
        """Add a cone for each value of the indices at which `live` is not 0, and return the first row of each."""
        shape = self.values.shape(axes)
        kept = None if live is None else self.values.over(live, axes) != 0
        count = math.prod(shape) if kept is None else int(kept.sum())
        exponents = (
            []
            if exponent is None
            else self.values.over(exponent, axes)[True if kept is None else kept].ravel().tolist()
        )
        first = self.new_rows(kind, [count] if kind in ("zero", "nonnegative") else [size] * count, exponents)
        firsts = np.arange(first, self.height, size)
        if kept is None:
            return firsts.reshape(shape)
        rows = np.full(shape, DISCARDED)
        rows[kept] = firsts
        return rows

    def new_symmetric(self, shape: tuple[int, ...]) -> Array:
        """Columns for matrices on the last two axes, in which an entry and its mirror image are one variable."""
        *outer, order, _ = shape
        return self.new_columns((*outer, order * (order + 1) // 2))[..., places(order)]

    def new_semidefinite(self, axes: Axes, live: Scalar | None, order: int, own: Scalar | None = None) -> Array:
        """As `new_cones`, but return a matrix of rows for each cone. Those below the diagonal are thrown away.

        So are those beyond a cone's `own` order, where that is less.
        """
        if order > MAX_ORDER:
            raise InputError(
                f"the problem needs a semidefinite matrix of order {order:,}, and the limit is {MAX_ORDER}",
                mend="logdet and inv need twice their matrix's order, and a norm its rows plus its columns.",
            )
        if not order:
            return np.zeros((*self.values.shape(axes), 0, 0), int)
        orders = self.values.over(own or constant(order), axes).astype(int).clip(0)
        sizes = orders * (orders + 1) // 2 * (1 if live is None else self.values.over(live, axes) != 0)
        firsts = self.new_rows("semidefinite", sizes[sizes > 0].tolist()) + sizes.cumsum().reshape(sizes.shape) - sizes
        kept = np.tri(order, dtype=bool).T & (places(order) < sizes[..., None, None])
        return np.where(kept, firsts[..., None, None] + places(order), DISCARDED)

    def add(self, rows: Any, columns: Any, entries: Any) -> None:
        """Add multiples of columns to rows. The three are broadcast together."""
        shape = np.broadcast_shapes(*map(np.shape, (rows, columns, entries)))
        self.pieces.append(self._spread(shape, rows, columns, entries))

    def put(self, form: Form, rows: Array, direction: int) -> None:
        """Add a form to the given rows."""
        self.pieces.extend(self.expand(form, rows, direction))

    def expand(self, form: Form, rows: Array, direction: int) -> list[Triplets]:
        pieces = [self._linear(term, rows, direction) for term in form.linear]
        if form.quadratic:
            pieces += self._quadratic(form, rows.ravel(), direction)
        return pieces

    def capture(self, form: Form, direction: int) -> Triplets:
        """The rows of a form, numbered from 0."""
        shape = self.values.shape(form.axes)
        return joined(self.expand(form, np.arange(math.prod(shape)).reshape(shape), direction))

    def minimise(self, form: Form) -> None:
        self.pieces.extend([self._linear(term, np.array(0), 1) for term in form.linear])
        squares, matrix, _ = self._separate(form, 1, rooted=False)
        for term in squares:
            rows, columns = term.factors[0], term.left.value
            shape = self.values.shape(term.grid)
            if term.left.operation == "entry":
                places = aligner(term.left.axes, term.grid)(columns(self.values))
            else:
                places = self.new_columns(shape)
                equations = self.new_cones("zero", term.grid, None)
                self.put(rows, equations, self._base_direction(term))
                self.add(equations, places, -1)
            self.hessian.append(self._spread(shape, places, places, term.weight_view(term.weight.value(self.values))))
        if matrix is not None:
            self.pieces.append(self._affine_part(matrix))
            self.hessian.append(self._pure_part(matrix))

    def bound_squares(self, kind: Kind, squares: Sequence[Squares], axes: Axes, live: Scalar | None) -> Array:
        """As `new_cones`, with the squares as the last rows of the cones."""
        shape = self.values.shape(axes)
        count = math.prod(shape)
        heads = 2 if kind == "rotated" else 1
        groups = np.concatenate([np.zeros(0, int), *(square.groups for square in squares)])
        kept = np.ones(count, bool) if live is None else self.values.over(live, axes).ravel() != 0
        lengths = np.bincount(groups, minlength=count)
        sizes = (lengths + heads) * kept
        firsts = np.where(kept, self.new_rows(kind, sizes[kept].tolist()) + sizes.cumsum() - sizes, DISCARDED)
        order = groups.argsort(kind="stable")
        places = np.empty(len(groups), int)
        places[order] = np.arange(len(groups)) + (firsts + heads - (lengths.cumsum() - lengths))[groups[order]]
        for square in squares:
            self.pieces.append(square.rows._replace(rows=places[square.rows.rows]))
            places = places[len(square.groups) :]
        return firsts.reshape(shape)

    def sum_of_squares(self, form: Form, origin: Expr | None) -> list[Squares]:
        """A whole form as a sum of squares, its linear and constant terms included."""
        if not form.linear:
            squares, matrix, _ = self._separate(form, 1, rooted=False)
            if matrix is None:
                return [self._squares(term) for term in squares]
        affine = self.capture(Form(form.axes, form.linear, ()), 0)
        ones, others = affine.rows * MAX_UNKNOWNS, affine.rows * MAX_UNKNOWNS + affine.columns
        halves = Triplets(ones, others, affine.entries * HALF.value(self.values))
        root = square_root_rows(joined([halves, halves.transposed(), *map(self._matrix, form.quadratic)]), MAX_UNKNOWNS)
        if root is None:
            raise NotConvexError(origin, "holds a quadratic that is not a sum of squares on this data")
        return [_grouped(root)]

    def _spread(self, shape: tuple[int, ...], rows: Any, columns: Any, entries: Any) -> Triplets:
        return spread(shape, rows, columns, entries, object if self.values.exact else float)

    def _linear(self, term: LinearTerm, rows: Array, direction: int) -> Triplets:
        shape = self.values.shape(term.grid)
        coefficient = term.coefficient.value(self.values)
        row_view, coefficient_view, column_view = term.views
        if term.unknown is None:
            return self._spread(shape, rows, 0, coefficient_view(coefficient))
        epigraph = term.unknown.detail if term.unknown.operation == "function" else None
        if epigraph:
            self._impose(epigraph, direction or 1 if epigraph.accepts else coefficient, direction, term.origin)
        columns = column_view(term.unknown.value(self.values))
        piece = self._spread(shape, row_view(rows), columns, coefficient_view(coefficient))
        if (
            epigraph
            and epigraph.accepts
            and not epigraph.accepts(self, piece._replace(entries=direction * piece.entries))
        ):
            raise NotConvexError(term.origin, _wrong_way(direction))
        return piece

    def _impose(self, epigraph: Epigraph, coefficient: Any, direction: int, origin: Expr | None) -> None:
        for side in [self.imposed[epigraph]] if epigraph in self.imposed else epigraph.impose:
            if not np.any(coefficient * (direction * side) < 0 if direction else coefficient != 0):
                break
        else:
            raise NotConvexError(origin, _wrong_way(direction))
        if epigraph not in self.imposed:
            self.imposed[epigraph] = side
            before, tangents = len(self.cones), len(self.envelopes)
            epigraph.impose[side](self)
            if self.envelopes[tangents:] or any(
                each.kind not in ("zero", "nonnegative") for each in self.cones[before:]
            ):
                self.curved.append(origin)

    def _quadratic(self, form: Form, rows: Array, direction: int) -> list[Triplets]:
        """Stand a new variable in for the quadratic terms of each row."""
        terms, matrix, root = self._separate(form, direction)
        pieces, squares = [], [self._squares(term) for term in terms]
        if matrix is not None and root is not None:
            affine = self._affine_part(matrix)
            pieces.append(affine._replace(rows=rows[affine.rows]))
            squares += [_grouped(root)] if len(root.rows) else []
        if squares:
            self.curved.append(form.quadratic[0].origin)
            bounds = self.new_columns(rows.shape)
            firsts = self.bound_squares("rotated", squares, form.axes, None).ravel()
            self.add(firsts, bounds, 1)
            self.add(firsts + 1, 0, 1)
            pieces.append(self._spread(rows.shape, rows, bounds, direction))
        return pieces

    def _separate(
        self, form: Form, direction: int, *, rooted: bool = True
    ) -> tuple[list[QuadraticTerm], Triplets | None, Triplets | None]:
        """The squares that are convex as they stand, and the matrix and square root of the other quadratic terms.

        Unless `rooted`, the root only serves to test convexity, and floats will do for it.
        """
        squares = [term for term in form.quadratic if direction and term.is_square and self._has_sign(term, direction)]
        others = [term for term in form.quadratic if term not in squares]
        if not others:
            return squares, None, None
        for kept in (squares, [term for term in squares if not term.factors[0].is_affine])[: 1 + bool(squares)]:
            matrix = joined([self._matrix(term) for term in form.quadratic if term not in kept])
            pure = self._pure_part(matrix)
            if not self.values.exact and not defined(pure.entries):
                raise UndefinedCoefficientError(others[0].origin)
            entries = pure.entries if rooted else pure.entries.astype(float)
            roots = [
                square_root_rows(pure._replace(entries=sign * entries), MAX_UNKNOWNS)
                for sign in ((direction,) if direction else (1, -1))
            ]
            if all(root is not None for root in roots):
                return kept, matrix, roots[0] if direction else joined([])
        raise NotConvexError(others[0].origin, _wrong_way(direction))

    def _has_sign(self, term: QuadraticTerm, direction: int) -> bool:
        return not np.any(direction * term.weight.value(self.values) < 0)

    def _base_direction(self, term: QuadraticTerm) -> int:
        """The square of a convex function is convex where that is never negative."""
        return 0 if term.factors[0].is_affine else sign_of(term.left, self.values)

    def _squares(self, term: QuadraticTerm) -> Squares:
        count, each = (math.prod(self.values.shape(axes)) for axes in (term.axes, term.grid[len(term.axes) :]))
        groups, direction = np.arange(count).repeat(each), self._base_direction(term)
        if not self.values.exact:
            return Squares(self.capture(term.root, direction), groups)
        weight = absolute(term.weight)
        weighted = self.capture(form_of(product([weight, term.left]), term.grid), direction)
        reciprocals = [reciprocal(number) if number != 0 else 0 for number in self.values.over(weight, term.grid).flat]
        rows, sources = unweighted(weighted, reciprocals)
        return Squares(rows, groups[sources])

    def _matrix(self, term: QuadraticTerm) -> Triplets:
        """The symmetric matrix of a product, in which index `row*MAX_UNKNOWNS + column` is that column in that row."""
        if not all(factor.is_affine for factor in term.factors):
            raise NotConvexError(
                term.origin, _wrong_way(1) if term.is_square else "multiplies factors that are not affine"
            )
        sides, numbers, counts = [], [], []
        for factor in term.factors:
            shape = self.values.shape(factor.axes)
            side = self.capture(factor, 0)
            groups = side.rows // max(1, math.prod(shape[len(term.axes) :]))
            sides.append(side._replace(columns=groups * MAX_UNKNOWNS + side.columns))
            counts.append(math.prod(shape))
            numbers.append(aligner(factor.axes, term.grid)(np.arange(counts[-1]).reshape(shape)))
        if len(sides[0].rows) * len(sides[1].rows) > MAX_ENTRIES:
            self._refuse_large(term, sides)
        weights = term.weight_view(term.weight.value(self.values))
        middle = self._spread(self.values.shape(term.grid), numbers[0], numbers[1], weights)
        matrix = sandwich(
            sides[0],
            middle._replace(entries=middle.entries * HALF.value(self.values)),
            sides[1],
            (counts[0], counts[1]),
        )
        return joined([matrix, matrix.transposed()])

    def _refuse_large(self, term: QuadraticTerm, sides: list[Triplets]) -> None:
        left, right = (np.bincount(side.rows).max() for side in sides)
        if left * right > MAX_ENTRIES // 2:
            raise InputError(
                f"multiplying this product out gives {left * right:,} terms, and the limit is {MAX_ENTRIES // 2:,}",
                term.origin.span if term.origin else None,
                "A sum of squares, such as norm(A*x)^2, is not multiplied out.",
            )

    @staticmethod
    def _pure_part(matrix: Triplets) -> Triplets:
        return matrix.where((matrix.rows % MAX_UNKNOWNS != 0) & (matrix.columns % MAX_UNKNOWNS != 0))

    @staticmethod
    def _affine_part(matrix: Triplets) -> Triplets:
        border = matrix.where(matrix.rows % MAX_UNKNOWNS == 0)
        columns = border.columns % MAX_UNKNOWNS
        return Triplets(border.rows // MAX_UNKNOWNS, columns, border.entries * np.where(columns == 0, 1, 2))


def sign_of(scalar: Scalar, values: Values) -> int:
    """1 if the scalar is never negative on the data, -1 if it is never positive, and 0 if that is not evident."""
    if not scalar.variable:
        array = scalar.value(values)
        return 1 if np.all(array >= 0) else -1 if np.all(array <= 0) else 0
    if scalar.operation == "function":
        return int(scalar.detail.sign)
    if scalar.operation == "plus":
        signs = {sign_of(term, values) for term in scalar.parts}
        return signs.pop() if len(signs) == 1 else 0
    if scalar.operation == "product":
        return math.prod(sign_of(factor, values) for factor in scalar.parts)
    return int(scalar.operation == "square")


def _grouped(root: Triplets) -> Squares:
    groups = np.zeros(root.rows.max(initial=-1) + 1, int)
    groups[root.rows] = root.columns // MAX_UNKNOWNS
    return Squares(root._replace(columns=root.columns % MAX_UNKNOWNS), groups)


def _wrong_way(direction: int) -> str:
    return "curves the wrong way for its place" if direction else "is not affine, as it must be in its place"


def _within_limit(count: int, things: str) -> int:
    if count > MAX_UNKNOWNS:
        raise InputError(f"the problem has more than {MAX_UNKNOWNS:,} scalar {things}, which is the limit")
    return count
