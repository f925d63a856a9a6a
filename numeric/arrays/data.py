"""Between nested lists and arrays. A family with unequal members is ragged in the one and padded in the other."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array, Values, product
from numeric.arrays.translate import ArrayLayout, Scope
from proofs.language.errors import InputError
from proofs.language.syntax import Setting
from proofs.reading.data import TOLERANCE, Instance, check_data
from proofs.reading.data_files import data_to_json


def values_of(instance: Instance, scope: Scope, *, exact: bool = False) -> Values:
    number, dtype = (Fraction, object) if exact else (np.float64, float)
    values = Values({name: number(size) for name, size in instance.sizes.items()}, exact, source=instance)
    for name, given in instance.givens.items():
        layout, lists = scope.layouts[name], instance.exact(name) if exact else given
        if layout.guards:
            array = np.zeros(values.shape(layout.axes), dtype)
            array[_live(layout, values)] = list(flat(lists))
        else:
            array = np.array(lists, dtype).reshape(values.shape(layout.axes))
        values.arrays[name] = array[()]
    return values


decimals = np.frompyfunc(lambda number: Fraction(repr(float(number))), 1, 1)
"""Each float as the decimal that it prints as."""


def exact_values(values: Values, scope: Scope) -> Values:
    """The numbers that floats stand for: those that were read, or else those that a data file would hold."""
    if values.source:
        return values_of(values.source, scope, exact=True)
    return Values({name: decimals(array) for name, array in values.arrays.items()}, exact=True)


def with_declared_properties(exact: Values, scope: Scope, rounding: float) -> Values:
    """Rounded matrices, made exactly symmetric, and exactly singular where an eigenvalue is only rounding."""
    arrays = {}
    for name, layout in scope.layouts.items():
        if layout.declaration.matrix and not layout.variable:
            arrays[name] = (exact.arrays[name] + exact.arrays[name].swapaxes(-1, -2)) / 2
            for place in np.ndindex(arrays[name].shape[:-2]):
                eigenvalues, vectors = np.linalg.eigh(arrays[name][place].astype(float))
                kept = eigenvalues > rounding * eigenvalues.max(initial=0)
                if layout.declaration.matrix == "positive semidefinite" and kept.any() and not kept.all():
                    root = decimals(vectors[:, kept] * np.sqrt(eigenvalues[kept]))
                    arrays[name][place] = root @ root.T
    return exact.including(arrays)


def rounding_of(values: Values, setting: Setting) -> float:
    """The share by which data seem to have been rounded. It is 0 if they are short and meet their setting exactly."""
    if values.source is None:
        return 1e-12
    try:
        check_data(setting, {**values.source.sizes, **values.source.givens}, exact=True)
    except InputError:
        return 10 * TOLERANCE
    entries = (entry for array in values.arrays.values() for entry in np.ravel(array).tolist())
    return 0.0 if all(entry == float(f"{entry:.14g}") or entry.is_integer() for entry in entries) else 1e-14


def lists_of(array: Any, layout: ArrayLayout, values: Values) -> Any:
    if not layout.guards:
        return np.asarray(array).tolist()
    return _ragged(array, _live(layout, values), layout, values, ())


def data_of(values: Values, setting: Setting, scope: Scope) -> dict[str, Any]:
    """The contents of a data file. Sizes are listed only if they are not the length of a list."""
    layouts = [scope.layouts[given.name] for given in setting.givens if np.size(values.arrays[given.name])]
    lengths = {axis.high.detail for layout in layouts for axis in layout.axes if axis.high.operation == "size"}
    sizes = {size: int(values.arrays[size]) for size in setting.sizes if size not in lengths}
    lists = {
        given.name: lists_of(values.arrays[given.name], scope.layouts[given.name], values) for given in setting.givens
    }
    return sizes | data_to_json(lists)


def flat(lists: Any) -> Iterator[Any]:
    if isinstance(lists, list):
        for part in lists:
            yield from flat(part)
    else:
        yield lists


def _live(layout: ArrayLayout, values: Values) -> Array:
    return np.asarray(values.over(product(layout.guards), layout.axes) != 0)


def _ragged(array: Any, live: Array, layout: ArrayLayout, values: Values, at: tuple[int, ...]) -> Any:
    if len(at) == len(layout.axes):
        return np.asarray(array[at]).tolist()
    axis = layout.axes[len(at)]
    kept = [k for k in range(values.extent(axis)[1]) if not axis.is_dependent or live[(*at, k)].any()]
    return [_ragged(array, live, layout, values, (*at, k)) for k in kept]
