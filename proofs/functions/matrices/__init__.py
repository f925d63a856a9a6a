"""Functions of a matrix, and the semidefinite cone. The solver has its own cones for them.

Monotonicity is in the semidefinite order. It only chooses the sign of a multiplier, since each argument is affine.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from proofs.functions.norms import radicand
from proofs.functions.powers import QUADRATIC_FORM
from proofs.functions.record import Conjugate, Function
from proofs.functions.spelling import Product, Reading
from proofs.language import syntax
from proofs.language.build import ONE, ZERO, compare
from proofs.language.syntax import Call, Entrywise, Name, Number, Subscript


def _reader(name: str) -> Callable[[Product], Reading | None]:
    def read(product: Product) -> Reading | None:
        sole = product.sole
        return Reading(sole.arguments, product.constant) if isinstance(sole, Call) and sole.function == name else None

    return read


def _read_trace_of_inverse(product: Product) -> Reading | None:
    match product.sole:
        case Call("sum", [Entrywise("/", Number(1), Call("eigenvalues", arguments))]):
            return Reading(arguments, product.constant)
    return None


def _read_trace_of_root(product: Product) -> Reading | None:
    match product.sole:
        case Call("sum", [Call("sqrt", [Call("eigenvalues", arguments)])]):
            return Reading(arguments, product.constant)
    return None


def _read_root_of_form(product: Product, definite: bool) -> Reading | None:
    """`sqrt(x'Q*x)`. It is the `definite` case if the declarations say what the inverse of `Q` is."""
    form = QUADRATIC_FORM.read(product.of(inside)) if (inside := radicand(product.sole)) else None
    if form is None or form.parameter is None or form.factor != ONE:
        return None
    matrix = form.parameter
    if not definite:
        semidefinite = compare(matrix, ">>", ZERO)
        return Reading(form.arguments, product.constant, requires=(semidefinite,), constants=(("Q", matrix),))
    inverse = matrix.arguments[0] if isinstance(matrix, Call) and matrix.function == "inv" else Call("inv", (matrix,))
    if isinstance(inverse, Call) and not isinstance(matrix, Name | Subscript):
        return None
    known = product.context.holds(compare(inverse, ">>", ZERO)) and product.context.holds(compare(matrix, ">>", ZERO))
    return Reading(form.arguments, product.constant, constants=(("Q", matrix), ("P", inverse))) if known else None


SEMIDEFINITE = Function(
    "semidefinite cone's indicator",
    "0",
    conjugate=Conjugate("0", ("-s >> 0",)),
    proofs="semidefinite",
    matrix="symmetric",
    domain=("u >> 0",),
)
"""The constraint `A >> B` is this function of `A - B`."""

LOG_DETERMINANT = Function(
    "logarithm of a determinant",
    "logdet(u)",
    _reader("logdet"),
    conjugate=Conjugate("-w*n - w*logdet(-s/w)", implied=("lambda_min(-s/w) > 0",)),
    proofs="logdet",
    monotonicity=("increasing",),
    subgradient=(("", "-s*u = w*eye(n)"),),
    curvature="concave",
    matrix="symmetric",
    domain=("lambda_min(u) > 0",),
)

TRACE_OF_INVERSE = Function(
    "trace of an inverse",
    "sum(1 ./ eigenvalues(u))",
    _read_trace_of_inverse,
    conjugate=Conjugate("-2*sqrt(w)*sum(sqrt(eigenvalues(-s)))", ("-s >> 0",), ("eigenvalues(-s) >= 0",)),
    proofs="trace_of_inverse",
    monotonicity=("decreasing",),
    matrix="symmetric",
    domain=("eigenvalues(u) > 0",),
    nonnegative=True,
)

TRACE_OF_ROOT = Function(
    "trace of a square root",
    "sum(sqrt(eigenvalues(u)))",
    _read_trace_of_root,
    curvature="concave",
    matrix="symmetric",
    domain=("eigenvalues(u) >= 0",),
)
"""It stands in duals, so its domain is known. It is not itself dualised."""

GREATEST_EIGENVALUE = Function(
    "greatest eigenvalue",
    "lambda_max(u)",
    _reader("lambda_max"),
    conjugate=Conjugate("0", ("trace(s) = w", "s >> 0")),
    proofs="lambda_max",
    monotonicity=("increasing",),
    matrix="symmetric",
)

LEAST_EIGENVALUE = Function(
    "least eigenvalue",
    "lambda_min(u)",
    _reader("lambda_min"),
    conjugate=Conjugate("0", ("trace(-s) = w", "-s >> 0")),
    proofs="lambda_min",
    monotonicity=("increasing",),
    curvature="concave",
    matrix="symmetric",
)

SPECTRAL_NORM = Function(
    "spectral norm",
    "norm(u, 2)",
    _reader(syntax.SPECTRAL_NORM),
    conjugate=Conjugate("0", ("norm(s, nuc) <= w",)),
    proofs="spectral_norm",
    matrix="any",
    nonnegative=True,
)

NUCLEAR_NORM = Function(
    "nuclear norm",
    "norm(u, nuc)",
    _reader(syntax.NUCLEAR_NORM),
    conjugate=Conjugate("0", ("norm(s, 2) <= w",)),
    proofs="nuclear_norm",
    matrix="any",
    nonnegative=True,
)

FROBENIUS_NORM = Function(
    "Frobenius norm",
    "norm(u, fro)",
    _reader(syntax.FROBENIUS_NORM),
    conjugate=Conjugate("0", ("norm(s, fro) <= w",)),
    proofs="frobenius_norm",
    matrix="any",
    nonnegative=True,
)

QUADRATIC_NORM = Function(
    "norm of a definite matrix",
    "sqrt(u'Q*u)",
    partial(_read_root_of_form, definite=True),
    conjugate=Conjugate("0", ("sqrt(s'P*s) <= w",)),
    proofs="quadratic_norm",
    vector=True,
    constants=("Q", "P"),
    parameter=("Q >> 0", "Q*P = eye(n)"),
    nonnegative=True,
)

SEMINORM = Function(
    "seminorm of a semidefinite matrix",
    "sqrt(u'Q*u)",
    partial(_read_root_of_form, definite=False),
    conjugate=Conjugate("0", ("sqrt(s'Q*s) <= w",)),
    proofs="seminorm",
    vector=True,
    constants=("Q",),
    parameter=("Q >> 0",),
    nonnegative=True,
    metric="Q",
)

FUNCTIONS = (
    SEMIDEFINITE,
    LOG_DETERMINANT,
    TRACE_OF_INVERSE,
    TRACE_OF_ROOT,
    GREATEST_EIGENVALUE,
    LEAST_EIGENVALUE,
    SPECTRAL_NORM,
    NUCLEAR_NORM,
    FROBENIUS_NORM,
    QUADRATIC_NORM,
    SEMINORM,
)
