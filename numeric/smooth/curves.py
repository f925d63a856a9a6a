"""A convex function of one number as trees, and its graph for arrays of constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from numeric.arrays.scalars import ONE, Array, Scalar, Values, entrywise, new_axis
from numeric.arrays.translate import Scope, fixed
from numeric.smooth.graphs import Graph
from proofs.functions.smooth.record import Smooth
from proofs.language.build import ZERO, compare
from proofs.language.syntax import Conditional, Expr, Name, Negate
from proofs.readback import read_term

_COPIES = new_axis(ONE, Scalar("size", lambda values: len(values.arrays["u"]), detail="copies"))


@dataclass(frozen=True)
class Curve:
    """Trees in `u` and the `constants`. An end of the interval is `None` where it is infinite."""

    constants: tuple[str, ...]
    value: Expr
    slope: Expr
    bend: Expr
    ends: tuple[Expr | None, Expr | None]

    @cached_property
    def _scalars(self) -> dict[Expr, Scalar]:
        def named(name: str) -> Scalar:
            return Scalar("entry", lambda values: values.arrays[name], (_COPIES,), detail=name)

        scope = Scope(indices={name: fixed(named(name)) for name in ("u", *self.constants)})
        return {tree: scope.scalar(tree) for tree in (self.value, self.slope, self.bend, *self.ends) if tree}

    def graph(self, constants: Sequence[Array], count: int) -> Graph:
        """For `count` copies, each with its entry of every constant."""
        arrays = {name: np.asarray(array, float) for name, array in zip(self.constants, constants, strict=True)}

        def entries(tree: Expr, u: Array) -> Array:
            with np.errstate(all="ignore"):
                return np.broadcast_to(self._scalars[tree].value(Values({**arrays, "u": u})), count).astype(float)

        low, high = (
            entries(end, np.zeros(count)) if end else np.full(count, side * np.inf)
            for side, end in zip((-1, 1), self.ends, strict=True)
        )
        value, slope, bend = (partial(entries, tree) for tree in (self.value, self.slope, self.bend))
        return Graph(value, slope, bend, low, high)


@cache
def curve_of(function: Smooth) -> Curve:
    """The function, or its negative if it is concave, with SymPy's derivatives that the kernel has checked."""
    scalar, pieces = function.scalar, function.convex.pieces

    def joined(trees: Sequence[Expr]) -> Expr:
        whole = trees[-1]
        for piece, tree in zip(pieces[-2::-1], trees[-2::-1], strict=True):
            whole = Conditional(compare(Name("u"), "<", piece.ends[1] or ZERO), tree, whole)
        return whole

    return Curve(
        scalar.constants,
        scalar.body if scalar.sign > 0 else Negate(scalar.body),
        joined([piece.slope for piece in pieces]),
        joined([read_term(piece.slopes.slope, scalar.environment) for piece in pieces]),
        (pieces[0].ends[-1], pieces[-1].ends[1]),
    )


def conjugate_of(
    graph: Callable[[Sequence[Array], int], Graph], live: Scalar, slope: Scalar, weight: Scalar, *constants: Scalar
) -> Scalar:
    """The conjugate of `weight` times a function, where `live` is not 0."""
    variable = slope.variable or weight.variable

    def value(values: Values, *arrays: Array) -> Array:
        if values.exact:
            raise ArithmeticError("a conjugate has no exact value")
        kept, *parts = np.broadcast_arrays(*arrays)
        s, w, *others = (part[kept != 0] for part in parts)
        result = np.zeros(kept.shape)
        with np.errstate(all="ignore"):
            result[kept != 0], outside = graph(others, len(s)).conjugate(s, np.maximum(w, Values.tiny))
        if variable:
            values.outside = max(values.outside, outside, -w.min(initial=0))
        return result if variable or outside < 1e-12 else result * np.nan

    return entrywise("conjugate", value, live, slope, weight, *constants)
