"""The cone forms of functions of a matrix: each bounds its function by a semidefinite block matrix."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from numeric.arrays.operations import padded
from numeric.arrays.scalars import Array, Axes, Scalar, constant, guards_of, lookup, position, product
from numeric.arrays.translate import Scope, Tensor, combined, fixed, scalar_tensor
from numeric.conic.builder import Builder, Epigraph
from numeric.conic.factor import ROUNDING
from numeric.conic.forms import Form, form_of
from numeric.conic.sites import Site, site_of
from numeric.conic.triangles import indices
from numeric.conic.triplets import Triplets
from proofs.language import syntax
from proofs.language.build import factors_of
from proofs.language.syntax import NUCLEAR_NORM, SPECTRAL_NORM, Call, Expr, Multiply, Transpose


@dataclass(frozen=True)
class _Use:
    """One function of a matrix at its place in a problem. Every array starts with the axes of that place."""

    builder: Builder
    site: Site
    matrix: Form
    bound: Array
    """The columns of the variable that bounds the function."""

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
    """`[M, L; L', diag(L)] >> 0` for a lower triangular L, and `t <= sum(log(diag(L)))`."""
    builder, n = use.builder, use.shape[-1]
    rows, total = use.cone(2 * n), use.inequality()
    factor, logs = builder.new_symmetric(use.shape), builder.new_columns(use.shape[:-1])
    builder.put(use.matrix, rows[..., :n, :n], 0)
    builder.add(rows[..., :n, n:], factor, np.tri(n, dtype=int))
    builder.add(_diagonal(rows[..., n:, n:]), _diagonal(factor), 1)
    firsts = builder.new_cones("exponential", use.matrix.axes[:-1], use.site.live(False), 3)
    for place, columns in enumerate((logs, 0, _diagonal(factor))):
        builder.add(firsts + place, columns, 1)
    builder.add(total[..., None], logs, 1)
    builder.add(total, use.bound, -1)


def _matrix_fraction(vector: Form, use: _Use) -> None:
    """`[M, u; u', t] >> 0`, for `u'inv(M)*u`."""
    n = use.shape[-1]
    rows = use.cone(n + 1)
    use.builder.put(use.matrix, rows[..., :n, :n], 0)
    use.builder.put(vector, rows[..., :n, n], 0)
    use.builder.add(rows[..., n, n], use.bound, 1)


def _inverse(use: _Use) -> None:
    """`[M, I; I, Y] >> 0`, which says `Y >> inv(M)`."""
    n = use.shape[-1]
    rows = use.cone(2 * n)
    use.builder.put(use.matrix, rows[..., :n, :n], 0)
    use.builder.add(_diagonal(rows[..., :n, n:]), 0, 1)
    use.builder.add(rows[..., n:, n:], use.bound, 1)


def _trace_of_root(use: _Use) -> None:
    """`[M, Y; Y, I] >> 0` for a symmetric Y, which says `M >> Y*Y`; and `t <= trace(Y)`."""
    builder, n = use.builder, use.shape[-1]
    rows, total, root = use.cone(2 * n), use.inequality(), builder.new_symmetric(use.shape)
    builder.put(use.matrix, rows[..., :n, :n], 0)
    builder.add(rows[..., :n, n:], root, 1)
    builder.add(_diagonal(rows[..., n:, n:]), 0, 1)
    builder.add(total[..., None], _diagonal(root), 1)
    builder.add(total, use.bound, -1)


_FUNCTIONS: dict[str, tuple[Callable[[_Use], None], int, int]] = {
    "lambda_max": (partial(_extreme_eigenvalue, 1), 1, -1),
    "lambda_min": (partial(_extreme_eigenvalue, -1), -1, 1),
    "logdet": (_log_determinant, -1, 1),
    "trace of a root": (_trace_of_root, -1, 1),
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
            inverted = scope.tensor(matrix)
            return Tensor(partial(_entry_of_inverse, inverted, scope), inverted.rows, inverted.rows)
        case Multiply() if found := _as_fraction(factors_of(expr), scope):
            return found
    return None


def _applied(function: str, matrix: Tensor, scope: Scope) -> Scalar:
    cones, side, sign = _FUNCTIONS[function]
    entry, axes = _definite(matrix) if function == "logdet" else matrix.spread()
    site = site_of(scope, [entry], axes)
    bound = site.new_unknown(site.outer)
    step = _step(cones, site, product([constant(sign), entry]), axes, bound)
    return site.function(function, bound, [entry], {side: lambda: [step]}, int(function.endswith("norm")))


def _definite(matrix: Tensor) -> tuple[Scalar, Axes]:
    """The entry and its axes, with an identity as the padding of a smaller member."""
    entry, axes = matrix.spread()
    return padded(entry, axes, constant(1)), axes


def _step(
    cones: Callable[[_Use], None], site: Site, entry: Scalar, axes: Axes, bound: Scalar
) -> Callable[[Builder], None]:
    form = form_of(product([*site.guards, entry]), site.outer + axes)
    return lambda builder: cones(_Use(builder, site, form, np.asarray(bound.value(builder.values))))


def _as_fraction(factors: list[Expr], scope: Scope) -> Tensor | None:
    """Numbers times `u'inv(M)*u`."""
    for place, factor in enumerate(factors[1:], 1):
        match factors[place - 1], factor:
            case Transpose(u) | syntax.Negate(Transpose(u)) as left, Call("inv", [matrix]) if scope.is_variable(matrix):
                own = factors_of(u)
                others = [scope.tensor(each) for each in (*factors[: place - 1], *factors[place + 1 + len(own) :])]
                vector = scope.tensor(u)
                is_column = vector.rows is not None and vector.columns is None
                if is_column and factors[place + 1 :][: len(own)] == own and all(each.is_scalar for each in others):
                    sign = fixed(constant(1 if isinstance(left, Transpose) else -1))
                    fraction = scalar_tensor(partial(_fraction, vector, scope.tensor(matrix), scope))
                    return combined(product, [sign, *others, fraction])
    return None


def _fraction(vector: Tensor, matrix: Tensor, scope: Scope) -> Scalar:
    entry, axes = _definite(matrix)
    side = product([*guards_of(axes[:1]), vector.entry(position(axes[0]), constant(1))])
    site = site_of(scope, [entry, side], axes)
    bound = site.new_unknown(site.outer)
    step = _step(
        partial(_matrix_fraction, form_of(product([*site.guards, side]), site.outer + axes[:1])),
        site,
        entry,
        axes,
        bound,
    )
    return site.function("matrix fraction", bound, [entry, side], {1: lambda: [step]}, 1)


def _entry_of_inverse(matrix: Tensor, scope: Scope, row: Scalar, column: Scalar) -> Scalar:
    """No entry is convex alone. A sum of them is, if its weights are semidefinite, as in `trace(C*inv(M))`."""
    entry, axes = _definite(matrix)
    site = site_of(scope, [entry], axes)
    bound = replace(site, unknowns=[]).new_unknown(site.outer + axes)
    step = _step(_inverse, site, entry, axes, bound)

    def impose(builder: Builder) -> None:
        builder.values.arrays[bound.detail] = builder.new_symmetric(builder.values.shape(bound.axes))
        step(builder)

    def weighs_convexly(builder: Builder, terms: Triplets) -> bool:
        return _are_semidefinite(terms, bound.value(builder.values))

    found = lookup("inverse", bound.value, bound.axes, [*map(position, site.outer), row, column])
    epigraph = Epigraph("inverse", {1: impose}, 0, weighs_convexly)
    return Scalar("function", found.value, found.axes, (entry, row, column), axes, variable=True, detail=epigraph)


def _are_semidefinite(terms: Triplets, columns: Array) -> bool:
    """Whether in each row, the coefficients of each symmetric matrix of these columns form a semidefinite matrix."""
    order = columns.shape[-1]
    rows, numbers, entries = terms.where(terms.rows >= 0)
    block, place = np.divmod(numbers - columns.min(), order * (order + 1) // 2)
    _, groups = np.unique(rows * columns.size + block, return_inverse=True)
    i, j = indices(order)
    weights = np.zeros((groups.max(initial=-1) + 1, order, order))
    np.add.at(weights, (groups, i[place], j[place]), entries.astype(float))
    eigenvalues = np.linalg.eigvalsh(weights + weights.swapaxes(1, 2))
    return bool((eigenvalues[:, 0] >= -ROUNDING * eigenvalues[:, -1]).all())
