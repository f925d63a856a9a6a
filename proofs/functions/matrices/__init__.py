"""Functions of a matrix, and the semidefinite cone. The solver has its own cones for them."""

from __future__ import annotations

from collections.abc import Callable

from proofs.functions.record import ConeForm, Conjugate, Function
from proofs.functions.spelling import Product, Reading
from proofs.language import syntax
from proofs.language.syntax import Call


def _reader(name: str) -> Callable[[Product], Reading | None]:
    def read(product: Product) -> Reading | None:
        sole = product.sole
        return Reading(sole.arguments, product.constant) if isinstance(sole, Call) and sole.function == name else None

    return read


SEMIDEFINITE = Function(
    "semidefinite cone's indicator",
    "0",
    lambda _: None,
    ConeForm(()),
    Conjugate("0", ("-s >> 0",)),
    proofs="semidefinite",
    matrix="symmetric",
    domain=("u >> 0",),
)
"""The constraint `A >> B` is this function of `A - B`."""

LOG_DETERMINANT = Function(
    "logarithm of a determinant",
    "logdet(u)",
    _reader("logdet"),
    ConeForm(()),
    Conjugate("-w*n - w*logdet(-s/w)", implied=("lambda_min(-s/w) > 0",)),
    proofs="logdet",
    curvature="concave",
    matrix="symmetric",
    domain=("lambda_min(u) > 0",),
)

GREATEST_EIGENVALUE = Function(
    "greatest eigenvalue",
    "lambda_max(u)",
    _reader("lambda_max"),
    ConeForm(()),
    Conjugate("0", ("trace(s) = w", "s >> 0")),
    proofs="lambda_max",
    matrix="symmetric",
)

LEAST_EIGENVALUE = Function(
    "least eigenvalue",
    "lambda_min(u)",
    _reader("lambda_min"),
    ConeForm(()),
    Conjugate("0", ("trace(-s) = w", "-s >> 0")),
    proofs="lambda_min",
    curvature="concave",
    matrix="symmetric",
)

SPECTRAL_NORM = Function(
    "spectral norm",
    "norm(u, 2)",
    _reader(syntax.SPECTRAL_NORM),
    ConeForm(()),
    Conjugate("0", ("norm(s, nuc) <= w",)),
    proofs="spectral_norm",
    matrix="any",
    nonnegative=True,
)

NUCLEAR_NORM = Function(
    "nuclear norm",
    "norm(u, nuc)",
    _reader(syntax.NUCLEAR_NORM),
    ConeForm(()),
    Conjugate("0", ("norm(s, 2) <= w",)),
    proofs="nuclear_norm",
    matrix="any",
    nonnegative=True,
)

FUNCTIONS = (SEMIDEFINITE, LOG_DETERMINANT, GREATEST_EIGENVALUE, LEAST_EIGENVALUE, SPECTRAL_NORM, NUCLEAR_NORM)
