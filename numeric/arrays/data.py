"""Between nested lists and arrays. A family with dependent ranges is ragged in the one and padded in the other."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.arrays.scalars import Array, Values, aligner, product
from numeric.arrays.translate import Layout, Scope
from proofs.language.syntax import Setting
from proofs.reading.data import Instance, data_to_json


def values_of(instance: Instance, scope: Scope, *, exact: bool = False) -> Values:
    number, dtype = (Fraction, object) if exact else (np.float64, float)
    values = Values({name: number(size) for name, size in instance.sizes.items()}, exact)
    for name, given in instance.givens.items():
        layout, lists = scope.layouts[name], instance.exact(name) if exact else given
        if layout.guards:
            array = np.zeros(values.shape(layout.axes), dtype)
            array[_live(layout, values)] = list(flat(lists))
        else:
            array = np.array(lists, dtype).reshape(values.shape(layout.axes))
        values.arrays[name] = array[()]
    return values


def lists_of(array: Any, layout: Layout, values: Values) -> Any:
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


def _live(layout: Layout, values: Values) -> Array:
    guard = product(layout.guards)
    return np.broadcast_to(aligner(guard.axes, layout.axes)(guard.value(values)) != 0, values.shape(layout.axes))


def _ragged(array: Any, live: Array, layout: Layout, values: Values, at: tuple[int, ...]) -> Any:
    if len(at) == len(layout.declaration.ranges):
        return np.asarray(array[at]).tolist()
    axis = layout.axes[len(at)]
    dependent = bool(axis.low.axes or axis.high.axes)
    kept = [k for k in range(values.extent(axis)[1]) if not dependent or live[(*at, k)].any()]
    return [_ragged(array, live, layout, values, (*at, k)) for k in kept]
