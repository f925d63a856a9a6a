"""The 1-, 2- and maximum norms, and the length of a pair."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from proofs.functions.record import Cone, ConeForm, Conjugate, Function
from proofs.functions.spelling import Product, Reading, exponent_of, positive, summands
from proofs.language.build import add, call, multiply
from proofs.language.syntax import MATRIX_NORMS, Call, Expr, Fold, Norm, Power, Range, Transpose


def radicand(expr: Expr | None) -> Expr | None:
    """The `u` in `sqrt(u)` or `u^(1/2)`."""
    match expr:
        case Call("sqrt", (u,)):
            return u
        case Power(u) if exponent_of(expr) == Fraction(1, 2):
            return u
    return None


def squared_scalar(product: Product) -> Expr | None:
    """The `u` if the factors that vary are `u^2` or `u*u`."""
    match product.varying:
        case (Power(u) as power,) if exponent_of(power) == 2:
            return u
        case (u, _) if (u, u) in pairwise(product.factors):
            return u
    return None


def squared_vector(product: Product) -> tuple[Expr, tuple[Range, ...]] | None:
    """The `u` if the factors that vary are `norm(u)^2` or `u'u`; or the entry and ranges of a sum of squares."""
    match squared_scalar(product), product.varying:
        case Norm(u, "2"), _:
            return u, ()
        case _, (Transpose(u), again) if u == again:
            return (u, ()) if (Transpose(u), u) in pairwise(product.factors) else None
        case _, (Fold("sum", body, ranges),):
            inside = product.of(body)
            entry = squared_scalar(inside)
            if entry and not inside.varying_divisors and inside.coefficient == 1 and not inside.divisors:
                return (entry, ranges) if inside.factors == inside.varying else None
    return None


def _root(constant: Expr) -> Expr:
    match constant:
        case Power(base) if exponent_of(constant) == 2:
            return base
    return call("sqrt", constant)


def is_norm(expr: Expr | None) -> bool:
    return isinstance(expr, Norm) or (isinstance(expr, Call) and expr.function in ("norm", *MATRIX_NORMS))


def _read_euclidean(product: Product) -> Reading | None:
    match product.sole:
        case Norm(u, "2"):
            return Reading((u,), product.constant)
    if (inside := radicand(product.sole)) is None or (under := product.of(inside)).varying_divisors:
        return None
    if squared := squared_vector(under):
        if under.coefficient == 1 and under.factors == under.varying and not under.divisors:
            return Reading((squared[0],), product.constant, ranges=squared[1])
        factor = multiply(product.constant, call("sqrt", under.constant))
        return Reading((squared[0],), factor, ranges=squared[1], requires=positive([under.constant]))
    return None


def _read_hypotenuse(product: Product) -> Reading | None:
    terms = list(summands(inside)) if (inside := radicand(product.sole)) else []
    if len(terms) < 2:
        return None
    legs: list[Expr] = []
    constants: list[Expr] = []
    for term in map(product.of, terms):
        if term.varying_divisors or term.coefficient < 0:
            return None
        if squared_vector(term):
            legs.append(call("sqrt", term.tree))
            constants.append(term.constant)
            continue
        u, scale = squared_scalar(term), term.constant
        if u is None and term.varying:
            return None
        root = [] if term.coefficient == 1 and term.factors == term.varying and not term.divisors else [_root(scale)]
        legs.append(multiply(*root, *([u] if u else [])))
        constants += [scale] if root and isinstance(root[0], Call) else []
    other = legs[1] if len(legs) == 2 else call("sqrt", add(*terms[1:]))
    return Reading((legs[0], other), product.constant, requires=positive(constants))


def _read_taxicab(product: Product) -> Reading | None:
    match product.sole:
        case Norm(u, "1"):
            return Reading((u,), product.constant)
    return None


def _read_uniform(product: Product) -> Reading | None:
    match product.sole:
        case Norm(u, "inf"):
            return Reading((u,), product.constant)
        case Fold("max", Call("abs", (u,)), (only,)):
            return Reading((u,), product.constant, ranges=(only,))
    return None


def _read_p_norm(product: Product) -> Reading | None:
    match product.sole:
        case Call("norm", (u, p)) if not product.context.varies(p):
            return Reading((u,), product.constant, parameter=p)
    return None


EUCLIDEAN_NORM = Function(
    "Euclidean norm",
    "norm(u)",
    _read_euclidean,
    ConeForm((Cone("second-order", ("t", "u")),)),
    Conjugate("0", ("norm(s) <= w",)),
    proofs="euclidean_norm",
    subgradient=(("norm(u) > 0", "s[k] = w*u[k]/norm(u) for k in 1..n"), ("norm(u) = 0", "norm(s) <= w")),
    monotonicity=("with magnitude",),
    vector=True,
    nonnegative=True,
)

HYPOTENUSE = Function(
    "length of a pair",
    "sqrt(u^2 + v^2)",
    _read_hypotenuse,
    ConeForm((Cone("second-order", ("t", "u", "v")),)),
    Conjugate("0", ("sqrt(s^2 + r^2) <= w",)),
    proofs="hypotenuse",
    subgradient=(
        ("sqrt(u^2 + v^2) > 0", "s = w*u/sqrt(u^2 + v^2) and r = w*v/sqrt(u^2 + v^2)"),
        ("sqrt(u^2 + v^2) = 0", "sqrt(s^2 + r^2) <= w"),
    ),
    monotonicity=("with magnitude", "with magnitude"),
    nonnegative=True,
)

TAXICAB_NORM = Function(
    "1-norm",
    "norm(u, 1)",
    _read_taxicab,
    ConeForm((Cone("nonnegative", ("z - u", "z + u"), each=True), Cone("nonnegative", ("t - sum(z)",))), (), ("z",)),
    Conjugate("0", ("norm(s, inf) <= w",)),
    proofs="taxicab_norm",
    subgradient=(("u[k] > 0", "s[k] = w"), ("u[k] < 0", "s[k] = -w"), ("u[k] = 0", "-w <= s[k] <= w")),
    monotonicity=("with magnitude",),
    vector=True,
    nonnegative=True,
)

UNIFORM_NORM = Function(
    "maximum norm",
    "norm(u, inf)",
    _read_uniform,
    ConeForm((Cone("nonnegative", ("t - u", "t + u"), each=True),)),
    Conjugate("0", ("norm(s, 1) <= w",)),
    proofs="uniform_norm",
    subgradient=(
        ("norm(u, inf) > 0", "norm(s, 1) = w"),
        ("norm(u, inf) = 0", "norm(s, 1) <= w"),
        ("u[k] < norm(u, inf)", "s[k] <= 0"),
        ("u[k] > -norm(u, inf)", "s[k] >= 0"),
    ),
    monotonicity=("with magnitude",),
    vector=True,
    nonnegative=True,
)

P_NORM = Function(
    "p-norm",
    "norm(u, p)",
    _read_p_norm,
    ConeForm(
        (Cone("power", ("z", "t", "u"), each=True, exponent="1/p"), Cone("nonnegative", ("t - sum(z)",))), (), ("z",)
    ),
    Conjugate("0", ("norm(s, p/(p - 1)) <= w",)),
    proofs="p_norm",
    vector=True,
    parameter=("p > 1",),
    nonnegative=True,
)

NORM_FROM_ONE = replace(
    P_NORM,
    name="p-norm where p can be 1",
    conjugate=Conjugate("0", ("if(p > 1, norm(s, p/(p - 1)), norm(s, inf)) <= w",)),
    proofs="norm_from_one",
    parameter=("p >= 1",),
)

FUNCTIONS = (EUCLIDEAN_NORM, HYPOTENUSE, TAXICAB_NORM, UNIFORM_NORM, P_NORM, NORM_FROM_ONE)
