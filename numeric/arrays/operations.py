"""The built-in functions of the language, on arrays.

A solver's point may lie just outside a function's domain. A function of a variable is therefore evaluated at the
nearest point of its domain, and the distance is kept in `Values.outside`. In exact arithmetic, a function of the
data that has no value raises `ZeroDivisionError`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from numeric.arrays.scalars import (
    ONE,
    Array,
    Axes,
    Scalar,
    Values,
    choice,
    constant,
    entrywise,
    flag,
    lookup,
    plus,
    position,
    product,
    reduction,
    without,
)
from proofs.reading import arithmetic
from proofs.reading.arithmetic import Ball, Real

LOG_OF_ZERO = -1e300
"""The logarithm of a given that is 0: a zero factor removes it, and anything else leaves a number that is undefined."""

MAX_CONDITION = 1e13
"""A matrix that is worse conditioned than this counts as singular."""


def defined(array: Any) -> bool:
    return bool(np.abs(array).max(initial=0) < 1e200)


def _floats(array: Any) -> Array:
    return np.asarray(array, float)


def _within_domain(values: Values, argument: Any, least: float) -> Any:
    values.outside = max(values.outside, -float(np.min(argument, initial=0)))
    return np.maximum(argument, least)


def _elementary(name: str, of_floats: Callable[[Array], Any], exactly: Callable[[Real], Any], part: Scalar) -> Scalar:
    each = np.frompyfunc(exactly, 1, 1)
    return entrywise(name, lambda values, array: each(array) if values.exact else of_floats(_floats(array)), part)


def _real_power(base: Real, exponent: Real) -> Real:
    if not isinstance(exponent, Ball) and exponent == int(exponent):
        return arithmetic.whole_power(base, int(exponent))
    if base < 0 or (base == 0 and exponent < 0):
        raise ZeroDivisionError("the power has no value")
    return 0 if base == 0 else arithmetic.real_power(base, exponent)


_exact_power = np.frompyfunc(_real_power, 2, 1)


def _exact_logarithm(number: Real) -> Real:
    if number < 0:
        raise ZeroDivisionError("the logarithm has no value")
    return int(LOG_OF_ZERO) if number == 0 else arithmetic.log(number)


def restricted(body: Scalar, excess: Scalar) -> Scalar:
    """A function with a stated domain, from which its arguments are `excess` away if that is positive."""

    def value(values: Values, array: Any, distance: Any) -> Any:
        if not excess.variable:
            return np.where(distance > 0, np.nan, array)
        _within_domain(values, -distance, 0.0)
        return array + 0 * distance

    return entrywise("restricted", value, body, excess)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    whole = exponent.operation == "constant" and exponent.detail.denominator == 1
    if whole and exponent.detail == 1:
        return base
    if whole and base.operation == "constant" and base.detail and abs(exponent.detail) < 64:
        return constant(base.detail**exponent.detail)
    if whole and exponent.detail == 2:
        return entrywise("square", lambda _, array: array * array, base)

    def raised(values: Values, array: Any, by: Any) -> Any:
        if values.exact:
            return _exact_power(array, by)
        if base.variable:
            if not whole and np.any(by != np.rint(by)):
                array = _within_domain(values, array, 0.0)
            array = np.where((array == 0) & (by < 0), values.tiny, array)
        return np.power(array, by, dtype=float)

    return entrywise("power", raised, base, exponent)


def square_root(argument: Scalar) -> Scalar:
    if argument.variable:
        return entrywise("sqrt", lambda values, array: np.sqrt(_within_domain(values, array, 0.0)), argument)
    return _elementary("sqrt", np.sqrt, lambda x: _real_power(x, Fraction(1, 2)), argument)


def exponential(argument: Scalar) -> Scalar:
    return _elementary("exp", np.exp, arithmetic.exp, argument)


def absolute(argument: Scalar) -> Scalar:
    return entrywise("abs", lambda _, array: abs(array), argument)


def logarithm(argument: Scalar) -> Scalar:
    if argument.variable:
        plain = entrywise("log", lambda values, array: np.log(_within_domain(values, array, values.tiny)), argument)
    else:
        plain = _elementary("log", lambda array: np.maximum(np.log(array), LOG_OF_ZERO), _exact_logarithm, argument)
    if not _has_exponential(argument):
        return plain
    stable = _termwise_logarithm(argument)

    def value(values: Values) -> Any:
        result = plain.value(values)
        if values.exact or np.abs(result).max(initial=0) < 300:
            return result
        mended = stable.value(values)
        return np.where(np.isnan(mended), result, mended)

    return Scalar("log", value, plain.axes, (argument,), variable=argument.variable)


def _has_exponential(scalar: Scalar) -> bool:
    combined = scalar.operation in ("plus", "product", "choice")
    return scalar.operation == "exp" or (combined and any(map(_has_exponential, scalar.parts)))


def _termwise_logarithm(scalar: Scalar) -> Scalar:
    """The logarithm of a sum of exponentials, without forming one that would overflow."""
    if scalar.operation == "exp":
        return scalar.parts[0]
    if scalar.operation == "choice":
        return choice(scalar.parts[0], *map(_termwise_logarithm, scalar.parts[1:]))
    if scalar.operation == "plus":
        return entrywise("log", lambda _, *logs: reduce(np.logaddexp, logs), *map(_termwise_logarithm, scalar.parts))
    if scalar.operation == "product":
        return reduction("log", np.logaddexp.reduce, plus(map(_termwise_logarithm, scalar.parts)), scalar.bound)
    return entrywise("log", lambda _, array: np.log(_floats(array)), scalar)


def greatest(arguments: Sequence[Scalar]) -> Scalar:
    return entrywise("max", lambda _, *arrays: reduce(np.maximum, arrays), *arguments)


def least(arguments: Sequence[Scalar]) -> Scalar:
    return entrywise("min", lambda _, *arrays: reduce(np.minimum, arrays), *arguments)


def greatest_over(body: Scalar, over: Axes) -> Scalar:
    return reduction("max", partial(np.maximum.reduce, initial=-np.inf), body, over)


def least_over(body: Scalar, over: Axes) -> Scalar:
    return reduction("min", partial(np.minimum.reduce, initial=np.inf), body, over)


def sum_of_squares(entry: Scalar, over: Axes) -> Scalar:
    return product([power(entry, constant(2))], over)


def norm(entry: Scalar, over: Axes, order: str) -> Scalar:
    if order == "1":
        return product([absolute(entry)], over)
    if order == "inf":
        return reduction("max", partial(np.maximum.reduce, initial=0), absolute(entry), over)
    return square_root(sum_of_squares(entry, over))


def padded(entry: Scalar, square: Axes, diagonal: Scalar) -> Scalar:
    """Matrices of unequal order, each with this number on the diagonal of its padding."""
    if not square[0].is_dependent:
        return entry
    beyond = flag("beyond", lambda i, j, order: (i == j) & (i > order), *map(position, square), square[0].high)
    return plus([entry, product([beyond, diagonal])])


def inverse(entry: Scalar, square: Axes, row: Scalar, column: Scalar) -> Scalar:
    """An entry of the inverse of the matrix that has `entry` on the two axes `square`."""
    entry = padded(entry, square, ONE)
    outer = without(entry.axes, square)

    def read(values: Values) -> Array:
        matrices = values.over(entry, outer + square)
        return _exact_inverses(matrices) if values.exact else _inverses(matrices)

    found = lookup("inverse", read, outer + square, [*map(position, outer), row, column])
    return Scalar("inverse", found.value, found.axes, (entry, row, column), square, entry.variable)


def eigenvalue(entry: Scalar, square: Axes, place: Scalar) -> Scalar:
    """The eigenvalue at a place, counted from the least, of the symmetric matrix that has `entry` on two axes."""
    entry = padded(entry, square, reduction("size", np.sum, absolute(entry), square))
    outer = without(entry.axes, square)

    def read(values: Values) -> Array:
        matrices = _floats(values.over(entry, outer + square))
        return np.linalg.eigvalsh(matrices) if defined(matrices) else np.full(matrices.shape[:-1], np.nan)

    found = lookup("eigenvalues", read, outer + square[:1], [*map(position, outer), place])
    return Scalar("eigenvalue", found.value, found.axes, (entry, place), square, entry.variable)


def of_singular_values(combine: Callable[..., Any], entry: Scalar, axes: Axes) -> Scalar:
    """The greatest or the sum of the singular values of the matrix that has `entry` on two axes."""

    def value(matrices: Array, axis: tuple[int, ...]) -> Any:
        if not defined(matrices := _floats(matrices)):
            return matrices.sum(axis) * np.nan
        return combine(np.linalg.svd(matrices, compute_uv=False), -1, initial=0)

    return reduction(f"singular {combine.__name__}", value, entry, axes)


def _inverses(matrices: Array) -> Array:
    try:
        inverses = np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.full(matrices.shape, np.nan)
    # Skeel's condition number, which does not change when rows are rescaled.
    condition = (np.abs(inverses) @ np.abs(matrices).sum(-1, keepdims=True)).max(initial=0)
    return inverses if condition < MAX_CONDITION else np.full(matrices.shape, np.nan)


def _exact_inverses(matrices: Array) -> Array:
    from proofs.reading.linear import inverse as inverted

    inverses = np.empty(matrices.shape, object)
    for place in np.ndindex(matrices.shape[:-2]):
        if (found := inverted(matrices[place].tolist())) is None:
            raise ZeroDivisionError("the matrix is singular")
        inverses[place] = found
    return inverses


OF_ONE_SCALAR: dict[str, Callable[[Scalar], Scalar]] = {
    "abs": absolute,
    "sqrt": square_root,
    "exp": exponential,
    "log": logarithm,
}
