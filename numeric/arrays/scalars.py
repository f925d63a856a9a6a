"""Scalars with free indices. One evaluates to an array with an axis for each of them, in order of creation.

All that does not depend on the data is worked out when a scalar is made, so that evaluating it costs a few NumPy calls.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from proofs.language.errors import InputError
from proofs.language.syntax import Expr

if TYPE_CHECKING:
    from proofs.reading.data import Instance

Array = NDArray[Any]
Reader = Callable[["Values"], Any]

MAX_ENTRIES = 50_000_000
"""The most entries of any one array of coefficients."""

_serial_numbers = itertools.count()
_SERIAL = operator.attrgetter("serial")
_EXACT_FLAGS = np.array([Fraction(0), Fraction(1)])


@dataclass(frozen=True, eq=False)
class Axis:
    """An index and its range. Where the ends depend on other indices, the axis covers every value that it can take."""

    low: Scalar
    high: Scalar
    serial: int
    key: str
    """Equal for axes that run over the same numbers on all data."""

    @property
    def is_dependent(self) -> bool:
        return bool(self.low.axes or self.high.axes)


Axes = tuple[Axis, ...]


@dataclass
class Values:
    """The arrays and sizes that scalars are evaluated on: floats, or fractions if `exact`."""

    arrays: dict[str, Any]
    exact: bool = False
    outside: float = 0.0
    """The furthest that a function of a variable has been evaluated outside its domain."""
    extents: dict[str, tuple[int, int]] = field(default_factory=dict)
    source: Instance | None = None
    """The data as they were read, if these floats stand for them."""
    shapes: dict[Axes, tuple[int, ...]] = field(default_factory=dict)
    tiny: float = 1e-150
    """Stands for 0 under a logarithm or a fraction bar, so that `t*log(t)` and `z^2/t` are 0 there."""

    def extent(self, axis: Axis) -> tuple[int, int]:
        """The first index on an axis, and its length."""
        known = self.extents.get(axis.key)
        if known is None:
            low, high = axis.low.value(self), axis.high.value(self)
            if axis.is_dependent:
                low, high = (np.min(low), np.max(high)) if np.size(low) and np.size(high) else (1, 0)
            known = self.extents[axis.key] = (round(low), max(0, round(high - low) + 1))
        return known

    def shape(self, axes: Axes) -> tuple[int, ...]:
        if (known := self.shapes.get(axes)) is not None:
            return known
        shape = tuple([self.extent(axis)[1] for axis in axes])
        if math.prod(shape) > MAX_ENTRIES:
            raise InputError(
                f"the problem needs an array of {' by '.join(f'{length:,}' for length in shape)} numbers, "
                f"and the limit is {MAX_ENTRIES:,} in one array"
            )
        self.shapes[axes] = shape
        return shape

    def over(self, scalar: Scalar, axes: Axes) -> Array:
        """A scalar's value at each value of these indices, which include its own."""
        return np.broadcast_to(aligner(scalar.axes, axes)(scalar.value(self)), self.shape(axes))

    def rounded(self) -> Values:
        """The same data in floats."""
        return Values({name: np.asarray(array, float)[()] for name, array in self.arrays.items()})

    def including(self, arrays: Mapping[str, Any]) -> Values:
        return Values({**self.arrays, **arrays}, self.exact, extents=self.extents, shapes=self.shapes)


@dataclass(eq=False, slots=True)
class Scalar:
    """An operation on `parts`, which binds the indices `bound` and leaves `axes` free.

    None is ever changed. Thousands are made for one problem, and a frozen class takes five times as long to make.
    """

    operation: str
    value: Callable[[Values], Any]
    axes: Axes = ()
    parts: tuple[Scalar, ...] = ()
    bound: Axes = ()
    variable: bool = False
    """Whether it depends on a variable of the problem."""
    detail: Any = None
    """The number of a constant, or the name of an entry."""
    origin: Expr | None = None
    """What the user wrote, for messages."""

    def written_as(self, origin: Expr | None) -> Scalar:
        return Scalar(self.operation, self.value, self.axes, self.parts, self.bound, self.variable, self.detail, origin)


def new_axis(low: Scalar, high: Scalar) -> Axis:
    return Axis(low, high, next(_serial_numbers), f"{spelling(low)}..{spelling(high)}")


def ordered(*groups: Iterable[Axis]) -> Axes:
    return tuple(sorted(set().union(*groups), key=_SERIAL))


def without(axes: Iterable[Axis], others: Axes) -> Axes:
    return tuple([axis for axis in axes if axis not in others])


def spelling(scalar: Scalar, names: Mapping[Axis, str] | None = None) -> str:
    """A text that is the same for scalars that differ only in their bound indices and the order of terms or factors."""
    names = dict(names or {})
    for axis in _by_first_use(scalar):
        names[axis] = f"{len(names)}:{axis.key}"
    if scalar.operation == "position":
        return f"<{names.get(scalar.axes[0], scalar.axes[0].serial)}>"
    parts = [spelling(part, names) for part in scalar.parts]
    if scalar.operation in ("plus", "product"):
        parts.sort()
    return f"{scalar.operation} {scalar.detail}({','.join(parts)})"


def _by_first_use(scalar: Scalar) -> list[Axis]:
    """The bound indices, starting with those of the variables: their order survives a reordering of the factors."""
    if len(scalar.bound) < 2:
        return list(scalar.bound)
    parts = sorted(scalar.parts, key=lambda part: (not part.variable, str(part.detail)))
    used = [axis for part in parts for subscript in (*part.parts, part) for axis in subscript.axes]
    return [axis for axis in dict.fromkeys([*used, *scalar.bound]) if axis in scalar.bound]


def aligner(axes: Axes, target: Axes) -> Callable[[Any], Any]:
    """The view that lets an array over `axes` broadcast against one over `target`."""
    if not axes or axes == target[len(target) - len(axes) :]:
        return lambda array: array
    order = [axes.index(axis) for axis in target if axis in axes]
    widen = tuple(slice(None) if axis in axes else None for axis in target)
    if order == sorted(order):
        return operator.itemgetter(widen)
    return lambda array: array.transpose(order)[widen]


def _aligned(scalar: Scalar, target: Axes) -> Callable[[Values], Any]:
    """Its value, in the view that broadcasts against `target`."""
    if scalar.axes == target[len(target) - len(scalar.axes) :]:
        return scalar.value
    read, align = scalar.value, aligner(scalar.axes, target)
    return lambda values: align(read(values))


@lru_cache(maxsize=256)
def constant(number: Fraction | int) -> Scalar:
    fraction = Fraction(number)
    rounded = np.float64(fraction if abs(fraction) < 1e300 else math.inf)
    return Scalar("constant", lambda values: fraction if values.exact else rounded, detail=fraction)


ZERO, ONE, MINUS_ONE = constant(0), constant(1), constant(-1)


def position(axis: Axis) -> Scalar:
    """The value of an index."""

    def value(values: Values) -> Array:
        first = values.extent(axis)[0]
        return np.arange(first, first + values.shape((axis,))[0], dtype=object if values.exact else float)

    return Scalar("position", value, (axis,))


def entrywise(operation: str, function: Callable[..., Any], *parts: Scalar) -> Scalar:
    """`function(values, *arrays)`, on the arrays of the parts broadcast together."""
    return _on_parts(operation, parts, partial(_applied, function))


def _applied(function: Callable[..., Any], readers: Sequence[Reader]) -> Reader:
    if len(readers) == 1:
        (read,) = readers
        return lambda values: function(values, read(values))
    return lambda values: function(values, *[read(values) for read in readers])


def _folded(combine: Callable[[Any, Any], Any], readers: Sequence[Reader]) -> Reader:
    first, *others = readers

    def value(values: Values) -> Any:
        result = first(values)
        for read in others:
            result = combine(result, read(values))
        return result

    return value


def _on_parts(operation: str, parts: tuple[Scalar, ...], join: Callable[[list[Reader]], Reader]) -> Scalar:
    axes = parts[0].axes if len(parts) == 1 else ordered(*[part.axes for part in parts])
    read = join([_aligned(part, axes) for part in parts])

    def within_limit(values: Values) -> Any:
        values.shape(axes)
        return read(values)

    value = read if axes in [part.axes for part in parts] else within_limit
    return Scalar(operation, value, axes, parts, variable=any(part.variable for part in parts))


def plus(terms: Iterable[Scalar]) -> Scalar:
    flat = [part for term in terms for part in (term.parts if term.operation == "plus" else (term,))]
    if len(flat) < 2:
        return flat[0] if flat else ZERO
    return _on_parts("plus", tuple(flat), partial(_folded, operator.add))


def minus(left: Scalar, right: Scalar) -> Scalar:
    return plus([left, product([MINUS_ONE, right])])


def product(factors: Iterable[Scalar], summed: Axes = ()) -> Scalar:
    """The product of the factors, summed over some indices."""
    flat: list[Scalar] = []
    origins = []
    for factor in factors:
        if factor.variable:
            origins.append(factor.origin if factor.operation == "product" else None)
        if factor.operation == "product":
            flat += factor.parts
            summed += factor.bound
        else:
            flat.append(factor)
    number = math.prod(factor.detail for factor in flat if factor.operation == "constant")
    flat = [factor for factor in flat if factor.operation != "constant"]
    if number != 1 or not flat:
        flat.insert(0, constant(number))
    if len(flat) == 1 and not summed:
        return flat[0]
    for factor in flat:
        if _hides_gram_matrix(factor, summed):
            others = [other for other in flat if other is not factor]
            return plus(product([*others, term], summed) for term in factor.parts)
    axes = without(ordered(*(factor.axes for factor in flat)), summed)
    readers = [factor.value for factor in flat]
    plan = None

    def contracted(values: Values) -> Any:
        nonlocal plan
        plan = plan or contraction([factor.axes for factor in flat], summed)
        return plan(values, [read(values) for read in readers])

    is_plain = not summed and all(factor.axes in ((), axes) for factor in flat)
    value = _folded(operator.mul, readers) if is_plain else contracted
    return Scalar(
        "product", value, axes, tuple(flat), summed, bool(origins), origin=origins[0] if len(origins) == 1 else None
    )


def _hides_gram_matrix(factor: Scalar, summed: Axes) -> bool:
    """Whether this is a sum such as `x[i]'x[j] + 1` inside a double sum, which is cheaper term by term."""
    return (
        factor.operation == "plus"
        and not factor.variable
        and sum(axis in summed for axis in factor.axes) > 1
        and any(term.bound for term in factor.parts)
    )


def contraction(operands: Sequence[Axes], summed: Axes) -> Callable[[Values, list[Any]], Any]:
    """Plan a sum of products one index at a time, always taking the index that leaves the array of least rank."""
    live = dict(enumerate(operands))
    numbers = [place for place, axes in live.items() if not axes]
    live = {place: axes for place, axes in live.items() if axes}
    idle = without(summed, ordered(*operands))
    pending = without(summed, idle)
    steps: list[tuple[str, list[int], Axes]] = []
    while pending or len(live) > 1:
        choices = [[place for place, axes in live.items() if axis in axes] for axis in pending] or [list(live)]
        places, result = min(((places, _kept(live, places, pending)) for places in choices), key=lambda c: len(c[1]))
        taken = [live.pop(place) for place in places]
        letters = {axis: chr(ord("a") + number) for number, axis in enumerate(ordered(*taken))}
        *inputs, output = ("".join(letters[axis] for axis in axes) for axes in (*taken, result))
        if result:
            live[len(operands) + len(steps)] = result
        else:
            numbers.append(len(operands) + len(steps))
        steps.append((f"{','.join(inputs)}->{output}", places, () if result in taken or len(result) < 2 else result))
        pending = tuple(axis for axis in pending if any(axis in axes for axes in live.values()))
    last = [*numbers, *live]

    def contract(values: Values, arrays: list[Any]) -> Any:
        for subscripts, places, grown in steps:
            if grown:
                values.shape(grown)
            arrays.append(np.einsum(subscripts, *[arrays[place] for place in places]))
        result = arrays[last[0]]
        for place in last[1:]:
            result = result * arrays[place]
        return result * math.prod(values.shape(idle)) if idle else result

    return contract


def _kept(live: Mapping[int, Axes], places: list[int], pending: Axes) -> Axes:
    elsewhere = ordered(*(axes for place, axes in live.items() if place not in places))
    return without(ordered(*(live[place] for place in places)), without(pending, elsewhere))


def reduction(operation: str, function: Callable[..., Any], body: Scalar, over: Axes) -> Scalar:
    """`function(array, axis=...)`, such as a maximum, over some indices."""
    axes = without(body.axes, over)
    read, places = _aligned(body, axes + over), tuple(range(len(axes), len(axes) + len(over)))
    is_whole = len(body.axes) == len(axes + over)

    def value(values: Values) -> Any:
        array = np.asarray(read(values)) if is_whole else np.broadcast_to(read(values), values.shape(axes + over))
        return function(array, axis=places)

    return Scalar(operation, value, axes, (body,), over, body.variable)


def lookup(name: str, read: Reader, layout: Axes, subscripts: Sequence[Scalar], *, variable: bool = False) -> Scalar:
    """An entry of an array whose axes are `layout`."""
    direct = tuple(
        subscript.axes[0]
        for subscript, axis in zip(subscripts, layout, strict=True)
        if subscript.operation == "position" and subscript.axes[0].key == axis.key
    )
    if len(set(direct)) == len(layout):
        align = aligner(direct, axes := ordered(direct))
        value = read if direct == axes else lambda values: align(read(values))
        return Scalar("entry", value, axes, tuple(subscripts), variable=variable, detail=name)

    def gather(values: Values, *indices: Any) -> Any:
        array = read(values)
        if not array.size:
            return np.zeros(np.broadcast_shapes(*map(np.shape, indices)), array.dtype)
        # Subscripts are checked when a file is read, so one that is out of range here is outside a dependent range.
        places = [
            np.clip(np.rint(np.asarray(index, float)).astype(int) - values.extent(axis)[0], 0, length - 1)
            for index, axis, length in zip(indices, layout, array.shape, strict=True)
        ]
        return array[tuple(places)]

    return replace(entrywise("entry", gather, *subscripts), variable=variable, detail=name)


def flag(operation: str, test: Callable[..., Any], *parts: Scalar) -> Scalar:
    """1 where `test(*arrays)` holds, and 0 elsewhere."""

    def value(values: Values, *arrays: Any) -> Any:
        # NumPy's own integers would get into the fractions, and overflow there.
        return _EXACT_FLAGS[1 * test(*arrays)] if values.exact else 1 * test(*arrays)

    return entrywise(operation, value, *parts)


def inside(axis: Axis) -> Scalar:
    """1 where an index is within its range and 0 elsewhere, for a range that depends on other indices."""
    return flag("inside", lambda low, i, high: (low <= i) & (i <= high), axis.low, position(axis), axis.high)


def may_be_empty(axis: Axis) -> bool:
    """False for `1..n`, since a size is at least 1."""
    return not (axis.low.operation == "constant" and axis.low.detail <= 1 and axis.high.operation == "size")


def guards_of(axes: Iterable[Axis]) -> tuple[Scalar, ...]:
    """Factors that are 0 in the padding of these axes."""
    return tuple(inside(axis) for axis in axes if axis.is_dependent)


def choice(condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
    return entrywise("choice", lambda _, test, a, b: np.where(test != 0, a, b), condition, then, otherwise)


def magnitude(scalar: Scalar) -> Scalar:
    """The size that a scalar would have if none of its terms cancelled: the scale of its rounding errors."""
    if scalar.operation == "plus":
        return plus(map(magnitude, scalar.parts))
    if scalar.operation == "product":
        return product(map(magnitude, scalar.parts), scalar.bound)
    return entrywise("abs", lambda _, array: abs(array), scalar)
