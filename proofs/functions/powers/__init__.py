"""Squares, square roots, reciprocals and other powers, with their perspectives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from proofs.functions.norms import is_norm, radicand, squared_scalar, squared_vector
from proofs.functions.piecewise import ABS, positive_part_of
from proofs.functions.record import Cone, ConeForm, Conjugate, Function, perspective
from proofs.functions.spelling import Product, Reading, positive
from proofs.language.build import ONE, constant_of, negate, number
from proofs.language.syntax import Call, Power, Transpose

Reader = Callable[[Product], Reading | None]


def _read_square(product: Product) -> Reading | None:
    u = squared_scalar(product)
    return Reading((u,), product.constant) if u and not product.varying_divisors else None


def _read_squared_norm(product: Product) -> Reading | None:
    found = None if product.varying_divisors else squared_vector(product)
    return found and Reading((found[0],), product.constant, ranges=found[1])


def _read_squared_positive_part(product: Product) -> Reading | None:
    match reading := _read_square(product):
        case Reading((Call("min", (a, b)),)) if u := positive_part_of(Call("max", (a, b))):
            return Reading((negate(u),), product.constant)
    inside = positive_part_of(reading.arguments[0]) if reading else None
    return Reading((inside,), product.constant) if inside else None


def _read_quadratic_form(product: Product) -> Reading | None:
    match product.varying, product.varying_divisors:
        case (Transpose(u) as row, again), () if u == again:
            first, last = product.factors.index(row), product.factors.index(again)
            if last - first == 2 and last == len(product.factors) - 1:
                outside = replace(product, factors=product.factors[:first])
                return Reading((u,), outside.tree, parameter=product.factors[first + 1])
    return None


def _without_varying_divisors(product: Product) -> Product:
    return replace(product, divisors=tuple(part for part in product.divisors if not product.context.varies(part)))


def _over_linear(read: Reader) -> Reader:
    def read_quotient(product: Product) -> Reading | None:
        reading = read(_without_varying_divisors(product)) if len(product.varying_divisors) == 1 else None
        return reading and replace(reading, arguments=(*reading.arguments, *product.varying_divisors))

    return read_quotient


def _read_sqrt(product: Product) -> Reading | None:
    u = radicand(product.sole)
    return Reading((u,), product.constant) if u else None


def _read_geometric_mean(product: Product) -> Reading | None:
    roots = tuple(filter(None, map(radicand, product.varying)))
    pair = len(roots) == len(product.varying) == 2 and not product.varying_divisors
    return Reading(roots, product.constant) if pair else None


def _power(product: Product) -> Reading | None:
    """The base and the exponent of `u^p`, `1/u^p`, `1/sqrt(u)` or `1/u`."""
    match product.varying, product.varying_divisors:
        case (Power(u, p),), () if not product.context.varies(p):
            return Reading((u,), product.constant, parameter=p)
        case (), (Power(u, p),) if not product.context.varies(p):
            return Reading((u,), product.constant, parameter=negate(p))
        case (), (Call("sqrt", (u,)),):
            return Reading((u,), product.constant, parameter=number(Fraction(-1, 2)))
        case (), (u,):
            return Reading((u,), product.constant, parameter=negate(ONE))
    return None


def _read_reciprocal(product: Product) -> Reading | None:
    reading = _power(product)
    return replace(reading, parameter=None) if reading and constant_of(reading.parameter or ONE) == -1 else None


def _read_magnitude_power(product: Product) -> Reading | None:
    if (reading := _power(product)) is None:
        return None
    (u,), p = reading.arguments, constant_of(reading.parameter or ONE)
    if isinstance(u, Call) and u.function == "abs":
        return replace(reading, arguments=u.arguments)
    if p is not None and p % 2 == 0:
        return reading
    base = product.of(u)
    if base.sole and (is_norm(base.sole) or positive_part_of(base.sole)):
        return replace(reading, requires=positive([base.constant]))
    return None


def _read_fractional_power(product: Product) -> Reading | None:
    """A whole power has no implied domain, so an odd one is not convex."""
    reading = _power(product)
    p = reading and constant_of(reading.parameter or ONE)
    return None if p and p.denominator == 1 else reading


def _scaled(read: Reader) -> Reader:
    """Reads `v*f(u/v)` for a power `f`."""

    def read_perspective(product: Product) -> Reading | None:
        for part in product.varying:
            if not isinstance(part, Power):
                continue
            magnitude = part.base if isinstance(part.base, Call) and part.base.function == "abs" else None
            base = product.of(magnitude.arguments[0] if magnitude else part.base)
            if len(base.varying_divisors) == 1 and (factor := product.multiple_of(part, *base.varying_divisors)):
                u = _without_varying_divisors(base).tree
                if reading := read(product.of(Power(Call("abs", (u,)) if magnitude else u, part.exponent))):
                    return replace(reading, arguments=(*reading.arguments, *base.varying_divisors), factor=factor)
        return None

    return read_perspective


_ROTATED = ConeForm((Cone("second-order", ("t + v", "t - v", "2*u")),))

SQUARE = Function(
    "square",
    "u^2",
    _read_square,
    _ROTATED,
    Conjugate("s^2/(4*w)", (), ("w > 0 or s = 0",)),
    proofs="square",
    monotonicity=("with magnitude",),
    nonnegative=True,
)

SQUARED_NORM = Function(
    "squared norm",
    "norm(u)^2",
    _read_squared_norm,
    _ROTATED,
    Conjugate("norm(s)^2/(4*w)", (), ("w > 0 or norm(s)^2 = 0",)),
    proofs="squared_norm",
    monotonicity=("with magnitude",),
    vector=True,
    nonnegative=True,
)

QUADRATIC_FORM = Function("quadratic form", "u'p*u", _read_quadratic_form, ConeForm(()), vector=True)
"""Only its argument is split off. It is a polynomial, which the engine and the solver take as such."""

SQUARED_POSITIVE_PART = Function(
    "squared positive part",
    "max(0, u)^2",
    _read_squared_positive_part,
    ConeForm((Cone("nonnegative", ("z - u",)), Cone("second-order", ("t + v", "t - v", "2*z"))), ("z",)),
    Conjugate("s^2/(4*w)", ("s >= 0",), ("w > 0 or s = 0",)),
    proofs="squared_positive_part",
    subgradient=(("u >= 0", "s = 2*w*u"), ("u < 0", "s = 0")),
    monotonicity=("increasing",),
    nonnegative=True,
)

ABS_PLUS_SQUARE = replace(
    ABS,
    name="absolute value plus a square",
    proofs="abs_plus_square",
    companion="p*u^2",
    conjugate=Conjugate("max(0, abs(s) - w)^2/(4*p)"),
    subgradient=(("u > 0", "s = 2*p*u + w"), ("u < 0", "s = 2*p*u - w"), ("u = 0", "-w <= s <= w")),
    parameter=("p > 0",),
)
"""Two terms of the objective in one variable, as in the elastic net."""

SQUARE_OVER_LINEAR = perspective(
    SQUARE,
    "square over linear",
    "u^2/v",
    _over_linear(_read_square),
    proofs="square_over_linear",
    edge="u = 0",
    in_scale="decreasing",
)

SQUARED_NORM_OVER_LINEAR = perspective(
    SQUARED_NORM,
    "squared norm over linear",
    "norm(u)^2/v",
    _over_linear(_read_squared_norm),
    proofs="squared_norm_over_linear",
    edge="norm(u)^2 = 0",
    in_scale="decreasing",
)

SQRT = Function(
    "sqrt",
    "sqrt(u)",
    _read_sqrt,
    ConeForm((Cone("second-order", ("u + v", "u - v", "2*z")), Cone("nonnegative", ("z - t",))), ("z",)),
    Conjugate("w^2/(4*(-s))", (), ("s <= 0", "s < 0 or w = 0")),
    proofs="sqrt",
    subgradient=(("u > 0", "s = -w/(2*sqrt(u))"), ("u = 0", "w = 0 and s <= 0")),
    curvature="concave",
    monotonicity=("increasing",),
    domain=("u >= 0",),
    nonnegative=True,
)

GEOMETRIC_MEAN = perspective(
    SQRT,
    "geometric mean",
    "sqrt(u)*sqrt(v)",
    _read_geometric_mean,
    proofs="geometric_mean",
    edge="u >= 0",
    in_scale="increasing",
)

RECIPROCAL = Function(
    "reciprocal",
    "1/u",
    _read_reciprocal,
    ConeForm((Cone("second-order", ("t + u", "t - u", "2*v")),)),
    Conjugate("-2*sqrt(w)*sqrt(-s)", ("s <= 0",)),
    proofs="reciprocal",
    subgradient=(("", "s = -w/u^2"),),
    monotonicity=("decreasing",),
    domain=("u > 0",),
    nonnegative=True,
)

_ABOVE_POWER = Cone("power", ("t", "v", "u"), exponent="1/p")

MAGNITUDE_POWER = Function(
    "power of a magnitude",
    "abs(u)^p",
    _read_magnitude_power,
    ConeForm((_ABOVE_POWER,)),
    Conjugate("(p - 1)*w*abs(s/(p*w))^(p/(p - 1))", (), ("w > 0 or s = 0",)),
    proofs="magnitude_power",
    subgradient=(("u > 0", "s = p*w*u^p/u"), ("u < 0", "s = p*w*(-u)^p/u"), ("u = 0", "s = 0")),
    monotonicity=("with magnitude",),
    parameter=("p > 1",),
    nonnegative=True,
)

POWER = Function(
    "power",
    "u^p",
    _read_fractional_power,
    ConeForm((_ABOVE_POWER, Cone("nonnegative", ("u",)))),
    Conjugate("(p - 1)*w*(max(0, s)/(p*w))^(p/(p - 1))", (), ("w > 0 or s <= 0",)),
    proofs="power",
    subgradient=(("u > 0", "s = p*w*u^p/u"), ("u = 0", "s <= 0")),
    monotonicity=("with magnitude",),
    domain=("u >= 0",),
    parameter=("p > 1",),
    nonnegative=True,
)

ROOT = Function(
    "root",
    "u^p",
    _power,
    ConeForm((Cone("power", ("u", "v", "z"), exponent="p"), Cone("nonnegative", ("z - t",))), ("z",)),
    Conjugate("(1 - p)*w*(-s/(p*w))^(p/(p - 1))", (), ("s <= 0", "s < 0 or w = 0")),
    proofs="root",
    subgradient=(("u > 0", "s = -p*w*u^p/u"), ("u = 0", "w = 0 and s <= 0")),
    curvature="concave",
    monotonicity=("increasing",),
    domain=("u >= 0",),
    parameter=("p > 0", "p < 1"),
    nonnegative=True,
)

NEGATIVE_POWER = Function(
    "negative power",
    "u^p",
    _power,
    ConeForm((Cone("power", ("t", "u", "v"), exponent="1/(1 - p)"),)),
    Conjugate("(p - 1)*w*(s/(p*w))^(p/(p - 1))", ("s <= 0",)),
    proofs="negative_power",
    subgradient=(("", "s = p*w*u^p/u"),),
    monotonicity=("decreasing",),
    domain=("u > 0",),
    parameter=("p < 0",),
    nonnegative=True,
)


def _scaled_power(base: Function, edge: str) -> Function:
    value = f"v*{'abs' if base is MAGNITUDE_POWER else ''}(u/v)^p"
    name = f"perspective of a {base.name}"
    scaled = perspective(base, name, value, _scaled(base.read), proofs=f"scaled_{base.proofs}", edge=edge)
    if base is NEGATIVE_POWER and base.cone:
        # This cone bounds only the magnitude of the scale.
        return replace(scaled, cone=ConeForm((*base.cone.cones, Cone("nonnegative", ("v",)))))
    return scaled


FUNCTIONS = (
    *(SQUARED_POSITIVE_PART, SQUARED_NORM, SQUARE, SQUARED_NORM_OVER_LINEAR, SQUARE_OVER_LINEAR),
    *(SQRT, GEOMETRIC_MEAN, RECIPROCAL, MAGNITUDE_POWER, POWER, ROOT, NEGATIVE_POWER),
    *(_scaled_power(base, "u = 0") for base in (MAGNITUDE_POWER, POWER)),
    *(_scaled_power(base, "u >= 0") for base in (ROOT, NEGATIVE_POWER)),
)
