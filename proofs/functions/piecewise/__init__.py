"""Absolute values, maxima and minima. A minimum is read as minus the maximum of the negatives."""

from __future__ import annotations

from proofs.functions.norms import radicand
from proofs.functions.record import Cone, ConeForm, Conjugate, Function
from proofs.functions.spelling import Product, Reading, exponent_of
from proofs.language.build import constant_of, negate
from proofs.language.syntax import Call, Expr, Fold, Power


def _read_abs(product: Product) -> Reading | None:
    match product.sole:
        case Call("abs", (u,)):
            return Reading((u,), product.constant)
    match radicand(product.sole):
        case Power(u) as square if exponent_of(square) == 2:
            return Reading((u,), product.constant)
    return None


def _read_maximum(product: Product) -> Reading | None:
    match product.sole:
        case Call("max" | "min" as name, (first, second, *others)):
            u, v = first, Call(name, (second, *others)) if others else second
            if name == "max":
                return Reading((u, v), product.constant)
            return Reading((negate(u), negate(v)), negate(product.constant))
    return None


def positive_part_of(expr: Expr) -> Expr | None:
    """The `u` in `max(0, u)` or `max(u, 0)`."""
    match expr:
        case Call("max", (a, b)) if 0 in (constant_of(a), constant_of(b)):
            return b if constant_of(a) == 0 else a
    return None


def _read_positive_part(product: Product) -> Reading | None:
    reading = _read_maximum(product)
    u = reading and positive_part_of(Call("max", reading.arguments))
    return Reading((u,), reading.factor) if reading and u else None


def _read_greatest(product: Product) -> Reading | None:
    match product.sole:
        case Fold("max", body, ranges):
            return Reading((body,), product.constant, ranges=ranges)
        case Fold("min", body, ranges):
            return Reading((negate(body),), negate(product.constant), ranges=ranges)
    return None


ABS = Function(
    "abs",
    "abs(u)",
    _read_abs,
    ConeForm((Cone("nonnegative", ("t - u", "t + u")),)),
    Conjugate("0", ("-w <= s <= w",)),
    proofs="abs",
    subgradient=(("u > 0", "s = w"), ("u < 0", "s = -w"), ("u = 0", "-w <= s <= w")),
    monotonicity=("with magnitude",),
    nonnegative=True,
)

POSITIVE_PART = Function(
    "positive part",
    "max(0, u)",
    _read_positive_part,
    ConeForm((Cone("nonnegative", ("t - u", "t")),)),
    Conjugate("0", ("0 <= s <= w",)),
    proofs="positive_part",
    subgradient=(("u > 0", "s = w"), ("u < 0", "s = 0"), ("u = 0", "0 <= s <= w")),
    monotonicity=("increasing",),
    nonnegative=True,
)

MAXIMUM = Function(
    "max",
    "max(u, v)",
    _read_maximum,
    ConeForm((Cone("nonnegative", ("t - u", "t - v")),)),
    monotonicity=("increasing", "increasing"),
)

GREATEST = Function(
    "maximum over an index",
    "max(u[k] for k in 1..n)",
    _read_greatest,
    ConeForm((Cone("nonnegative", ("t - u",), each=True),)),
    monotonicity=("increasing",),
    vector=True,
)

FUNCTIONS = (ABS, POSITIVE_PART, MAXIMUM, GREATEST)
