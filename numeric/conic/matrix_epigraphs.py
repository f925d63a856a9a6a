"""The cone forms of functions of a matrix: each bounds its function by a semidefinite block matrix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from numeric.arrays.operations import padded
from numeric.arrays.scalars import ONE, Array, Axes, Scalar, constant, guards_of, lookup, new_axis, position, product
from numeric.arrays.translate import Scope, Tensor, combined, scalar_tensor
from numeric.conic.builder import Builder, Epigraph
from numeric.conic.factor import ROUNDING
from numeric.conic.forms import Form, form_of
from numeric.conic.sites import Site, site_of
from numeric.conic.triangles import indices
from numeric.conic.triplets import Triplets
from proofs.functions import matrices
from proofs.functions.spelling import Context, Product, Reading, product_of
from proofs.language import syntax
from proofs.language.errors import UndecidedError
from proofs.language.shapes import shape_of
from proofs.language.syntax import NUCLEAR_NORM, SPECTRAL_NORM, Call, Expr, Multiply


@dataclass(frozen=True)
class _Use:
    """One function of a matrix at its place in a problem. Every array starts with the axes of that place."""

    builder: Builder
    site: Site
    matrix: Form
    bound: Array
    """The columns of the variable that bounds the function."""
    other: Form
    """For each row of the matrix, the scale `v` of a perspective, or else 1; or the row of `V` in `V'inv(M)*V`."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.builder.values.shape(self.matrix.axes)

    def cone(self, order: int) -> Array:
        return self.builder.new_semidefinite(self.site.outer, self.site.live(False), order)

    def inequality(self) -> Array:
        return self.builder.new_cones("nonnegative", self.site.outer, self.site.live(False))


def _diagonal(matrices: Array) -> Array:
    return matrices.diagonal(0, -2, -1)


def _extreme_eigenvalue(side: int, use: _Use) -> None:
    """`t*I >> M` for the greatest, and `M >> t*I` for the least. The form is already that of `-side*M`."""
    rows = use.builder.new_semidefinite(use.site.outer, use.site.live(False), use.shape[-1], use.matrix.axes[-1].high)
    use.builder.put(use.matrix, rows, 0)
    use.builder.add(_diagonal(rows), use.bound[..., None], side)


def _spectral_norm(use: _Use) -> None:
    """`[t*I, M; M', t*I] >> 0`."""
    *_, m, n = use.shape
    rows = use.cone(m + n)
    use.builder.put(use.matrix, rows[..., :m, m:], 0)
    use.builder.add(_diagonal(rows), use.bound[..., None], 1)


def _nuclear_norm(use: _Use) -> None:
    """`[U, M; M', V] >> 0` and `2*t >= trace(U) + trace(V)`."""
    builder, (*outer, m, n) = use.builder, use.shape
    rows, total = use.cone(m + n), use.inequality()
    builder.put(use.matrix, rows[..., :m, m:], 0)
    builder.add(total, use.bound, 2)
    for corner in (rows[..., :m, :m], rows[..., m:, m:]):
        block = builder.new_symmetric((*outer, *corner.shape[-2:]))
        builder.add(corner, block, 1)
        builder.add(total[..., None], _diagonal(block), -1)


def _log_determinant(use: _Use) -> None:
    """`[M, L; L', diag(L)] >> 0` for a lower triangular L, and `t <= sum(v*log(diag(L)/v))`."""
    builder, n = use.builder, use.shape[-1]
    rows, total = use.cone(2 * n), use.inequality()
    factor, logs = builder.new_symmetric(use.shape), builder.new_columns(use.shape[:-1])
    builder.put(use.matrix, rows[..., :n, :n], 0)
    builder.add(rows[..., :n, n:], factor, np.tri(n, dtype=int))
    builder.add(_diagonal(rows[..., n:, n:]), _diagonal(factor), 1)
    firsts = builder.new_cones("exponential", use.matrix.axes[:-1], use.site.live(False), 3)
    builder.add(firsts, logs, 1)
    builder.put(use.other, firsts + 1, 0)
    builder.add(firsts + 2, _diagonal(factor), 1)
    builder.add(total[..., None], logs, 1)
    builder.add(total, use.bound, -1)


def _matrix_fraction(use: _Use) -> None:
    """`[M, u; u', t] >> 0`, for `u'inv(M)*u`."""
    n = use.shape[-1]
    rows = use.cone(n + 1)
    use.builder.put(use.matrix, rows[..., :n, :n], 0)
    use.builder.put(use.other, rows[..., :n, n], 0)
    use.builder.add(rows[..., n, n], use.bound, 1)


def _inverse(use: _Use) -> None:
    """`[M, V; V', Y] >> 0`, which says `Y >> V'inv(M)*V`."""
    n = use.shape[-1]
    rows = use.cone(n + use.bound.shape[-1])
    use.builder.put(use.matrix, rows[..., :n, :n], 0)
    use.builder.put(use.other, rows[..., :n, n:], 0)
    use.builder.add(rows[..., n:, n:], use.bound, 1)


def _trace_of_root(use: _Use) -> None:
    """`[M, Y; Y, v*I] >> 0` for a symmetric Y, which says `v*M >> Y*Y`; and `t <= trace(Y)`."""
    builder, n = use.builder, use.shape[-1]
    rows, total, root = use.cone(2 * n), use.inequality(), builder.new_symmetric(use.shape)
    builder.put(use.matrix, rows[..., :n, :n], 0)
    builder.add(rows[..., :n, n:], root, 1)
    builder.put(use.other, _diagonal(rows[..., n:, n:]), 0)
    builder.add(total[..., None], _diagonal(root), 1)
    builder.add(total, use.bound, -1)


_FUNCTIONS: dict[str, tuple[Callable[[_Use], None], int, int]] = {
    "lambda_max": (partial(_extreme_eigenvalue, 1), 1, -1),
    "lambda_min": (partial(_extreme_eigenvalue, -1), -1, 1),
    "logdet": (_log_determinant, -1, 1),
    "trace of a root": (_trace_of_root, -1, 1),
    matrices.SCALED_LOG_DETERMINANT.name: (_log_determinant, -1, 1),
    matrices.SCALED_TRACE_OF_ROOT.name: (_trace_of_root, -1, 1),
    matrices.MATRIX_FRACTION.name: (_matrix_fraction, 1, 1),
    SPECTRAL_NORM: (_spectral_norm, 1, 1),
    NUCLEAR_NORM: (_nuclear_norm, 1, 1),
}
"""Each with 1 if it is convex and -1 if it is concave, and the sign that its matrix has in its cone."""


def of_matrix(expr: Expr, scope: Scope) -> Tensor | None:
    """The expression, if it is a function of a matrix that holds variables."""
    match expr:
        case Call(function, [matrix]) if function in _FUNCTIONS:
            return scalar_tensor(lambda: _applied(function, scope.tensor(matrix), scope))
        case Call("sum", [Call("sqrt", [Call("eigenvalues", [matrix])])]):
            return scalar_tensor(lambda: _applied("trace of a root", scope.tensor(matrix), scope))
        case Call("sum", [syntax.Entrywise("/", syntax.Number() as above, Call("eigenvalues", arguments))]):
            return scope.tensor(Multiply(above, Call("trace", (Call("inv", arguments),), span=expr.span)))
        case Call("inv", [matrix]) if not scope.tensor(matrix).is_scalar:
            return _fraction(matrix, Call("eye", shape_of(matrix, scope.names)[:1]), scope=scope)
        case Call("trace") if reading := matrices.TRACE_OF_FRACTION.read(_product(expr, scope)):
            return _trace_of_fraction(reading, scope)
        case Multiply() | syntax.Divide():
            return _of_two(_product(expr, scope), scope)
    return None


def _product(expr: Expr, scope: Scope) -> Product:
    return product_of(expr, Context(scope.is_variable, lambda _: False, shape=scope.shape))


def _of_two(whole: Product, scope: Scope) -> Tensor | None:
    """A fixed multiple of `u'inv(M)*u`, of `v*logdet(M/v)`, or of `sqrt(v)*sum(sqrt(eigenvalues(M)))`."""
    for function in (matrices.MATRIX_FRACTION, matrices.SCALED_LOG_DETERMINANT, matrices.SCALED_TRACE_OF_ROOT):
        if (reading := function.read(whole)) and (factor := scope.tensor(reading.factor)).is_scalar:
            matrix, other = map(scope.tensor, reading.arguments)
            if other.columns is None and (other.rows is not None) == bool(function.second):
                applied = scalar_tensor(partial(_applied, function.name, matrix, scope, other))
                return combined(product, [factor, applied])
    return None


def _applied(function: str, matrix: Tensor, scope: Scope, other: Tensor | None = None) -> Scalar:
    cones, side, sign = _FUNCTIONS[function]
    entry, axes = _definite(matrix) if cones in (_log_determinant, _matrix_fraction) else matrix.spread()
    second = other.entry(position(axes[0]), ONE) if other else ONE
    if cones is _matrix_fraction:
        second = product([*guards_of(axes[:1]), second])
    elif other and guards_of(axes):
        raise UndecidedError(f"the {function} is not solved for members of unequal size")
    site = site_of(scope, [entry, second], axes)
    bound = site.new_unknown(site.outer)
    step = _step(cones, site, product([constant(sign), entry]), axes, bound, (second, axes[:1]))
    never_negative = function in (SPECTRAL_NORM, NUCLEAR_NORM, matrices.MATRIX_FRACTION.name)
    return site.function(function, bound, [entry, second], {side: lambda: [step]}, int(never_negative))


def _definite(matrix: Tensor) -> tuple[Scalar, Axes]:
    """The entry and its axes, with an identity as the padding of a smaller member."""
    entry, axes = matrix.spread()
    return padded(entry, axes, constant(1)), axes


def _step(
    cones: Callable[[_Use], None], site: Site, entry: Scalar, axes: Axes, bound: Scalar, second: tuple[Scalar, Axes]
) -> Callable[[Builder], None]:
    form, other = (form_of(product([*site.guards, each]), site.outer + own) for each, own in ((entry, axes), second))
    return lambda builder: cones(_Use(builder, site, form, np.asarray(bound.value(builder.values)), other))


def _trace_of_fraction(reading: Reading, scope: Scope) -> Tensor:
    ((_, weight),) = reading.constants
    fraction, weights = _fraction(*reading.arguments, scope=scope), scope.tensor(weight)

    def total() -> Scalar:
        each, axes = weights.spread()
        return product([scope.scalar(reading.factor), each, fraction.entry(*map(position, axes))], axes)

    return scalar_tensor(total)


def _fraction(matrix: Expr, side: Expr, *, scope: Scope) -> Tensor:
    """`V'inv(M)*V`."""
    columns = scope.tensor(side).columns
    return Tensor(partial(_entry_of_fraction, scope.tensor(matrix), scope.tensor(side), scope), columns, columns)


def _entry_of_fraction(matrix: Tensor, side: Tensor, scope: Scope, row: Scalar, column: Scalar) -> Scalar:
    """No entry is convex alone. A sum of them is, if its weights are semidefinite, as in `trace(C*inv(M))`."""
    entry, axes = _definite(matrix)
    own = tuple(new_axis(ONE, side.columns or ONE) for _ in axes)
    across = (axes[0], own[0])
    second = product([*guards_of(across), side.entry(*map(position, across))])
    site = site_of(scope, [entry, second], axes + own[:1])
    bound = replace(site, unknowns=[]).new_unknown(site.outer + own)
    step = _step(_inverse, site, entry, axes, bound, (second, across))

    def impose(builder: Builder) -> None:
        builder.values.arrays[bound.detail] = builder.new_symmetric(builder.values.shape(bound.axes))
        step(builder)

    def weighs_convexly(builder: Builder, terms: Triplets) -> bool:
        return _are_semidefinite(terms, bound.value(builder.values))

    found = lookup("inverse", bound.value, bound.axes, [*map(position, site.outer), row, column])
    epigraph = Epigraph("inverse", {1: impose}, 0, weighs_convexly)
    return Scalar(
        "function", found.value, found.axes, (entry, second, row, column), site.inner, variable=True, detail=epigraph
    )


def _are_semidefinite(terms: Triplets, columns: Array) -> bool:
    """Whether in each row, the coefficients of each symmetric matrix of these columns form a semidefinite matrix."""
    if not columns.size:
        return True
    order = columns.shape[-1]
    rows, numbers, entries = terms.where(terms.rows >= 0)
    block, place = np.divmod(numbers - columns.min(), order * (order + 1) // 2)
    _, groups = np.unique(rows * columns.size + block, return_inverse=True)
    i, j = indices(order)
    weights = np.zeros((groups.max(initial=-1) + 1, order, order))
    np.add.at(weights, (groups, i[place], j[place]), entries.astype(float))
    eigenvalues = np.linalg.eigvalsh(weights + weights.swapaxes(1, 2))
    return bool((eigenvalues[:, 0] >= -ROUNDING * eigenvalues[:, -1]).all())
