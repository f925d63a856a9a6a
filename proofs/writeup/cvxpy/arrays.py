"""Python code for an array whose axes have names, so that a sum over an index becomes a matrix product."""

from __future__ import annotations

from dataclasses import dataclass, replace

DOWN, ACROSS, INNER = "#down", "#across", "#inner"
"""The axes of a column, of a row, and the one that a matrix product sums over. Any other axis is an index."""
SUM, PRODUCT, ATOM = range(3)


class NeedsLoopError(Exception):
    """The value has more than two axes, or uses an index in a way that no slice can."""


@dataclass(frozen=True)
class Array:
    text: str
    axes: tuple[str, ...] = ()
    varies: bool = False
    binding: int = ATOM

    @property
    def module(self) -> str:
        return "cp" if self.varies else "np"

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def renamed(self, names: dict[str, str]) -> Array:
        return replace(self, axes=tuple(names.get(axis, axis) for axis in self.axes))

    def suffixed(self, suffix: str, axes: tuple[str, ...]) -> Array:
        return Array(self.within(ATOM) + suffix, axes, self.varies)

    def along(self, axes: tuple[str, ...]) -> Array:
        """In a form that broadcasts over these axes."""
        if not self.axes or self.axes == axes:
            return self
        if len(self.axes) == 2:
            return self.suffixed(".T", axes)
        return self.suffixed("[:, None]" if self.axes[0] == axes[0] else "[None, :]", axes)


def aligned(*arrays: Array) -> tuple[list[Array], tuple[str, ...]]:
    axes = tuple(dict.fromkeys(axis for each in sorted(arrays, key=lambda a: -len(a.axes)) for axis in each.axes))
    if len(axes) > 2:
        raise NeedsLoopError
    return [each.along(axes) for each in arrays], axes


def entrywise(function: str, *arrays: Array, options: str = "") -> Array:
    """A function without a dot in its name is taken from CVXPY or NumPy, as the arguments need."""
    parts, axes = aligned(*arrays)
    varies = any(each.varies for each in arrays)
    name = function if "." in function else f"{'cp' if varies else 'np'}.{function}"
    return Array(f"{name}({', '.join(each.text for each in parts)}{options})", axes, varies)


def operated(left: Array, sign: str, right: Array) -> Array:
    if sign == "*" and left.axes and right.axes and (left.varies or right.varies):
        return entrywise("cp.multiply", left, right)
    (first, second), axes = aligned(left, right)
    binding = PRODUCT if sign in "*/" else SUM
    text = f"{first.within(binding)} {sign} {second.within(binding + (sign != '+'))}"
    return Array(text, axes, left.varies or right.varies, binding)


def negated(array: Array) -> Array:
    text = array.within(PRODUCT)
    return replace(array, text=text[1:] if text.startswith("-") else f"-{text}", binding=PRODUCT)


def reduced(function: str, array: Array, axes: tuple[str, ...], options: str = "") -> Array:
    """A sum, a maximum or a norm along some axes."""
    rest = tuple(axis for axis in array.axes if axis not in axes)
    if len(rest) == len(array.axes):
        raise NeedsLoopError
    options += f", axis={array.axes.index(next(a for a in array.axes if a in axes))}" if rest else ""
    return replace(entrywise(function, array, options=options), axes=rest)


def contracted(left: Array, right: Array, axis: str) -> Array:
    """The sum of their product along an axis that both have."""
    first, second = (tuple(each for each in side.axes if each != axis) for side in (left, right))
    if first and first == second:
        return reduced("sum", operated(left, "*", right), (axis,))
    if len(right.axes) == 2 and len(left.axes) == 1 and right.axes[1] == axis:
        left, right, first, second = right, left, second, first
    text = f"{left.along((*first, axis)).within(PRODUCT)} @ {right.along((axis, *second)).within(ATOM)}"
    return Array(text, (*first, *second), left.varies or right.varies, PRODUCT)
