"""The place of one function in a problem, and the new variables that stand for it there."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from numeric.arrays.scalars import Axes, Scalar, ordered, product, without
from numeric.arrays.translate import Scope
from numeric.conic.builder import Builder, Epigraph

Impose = Callable[[Builder], None]

_serial_numbers = itertools.count()


@dataclass(frozen=True)
class Site:
    """One use of a function: a copy of it for each value of `outer`, with vector entries numbered by `inner`."""

    outer: Axes
    inner: Axes
    guards: tuple[Scalar, ...]
    inner_guards: tuple[Scalar, ...]
    unknowns: list[Scalar] = field(default_factory=list)

    def new_unknown(self, axes: Axes) -> Scalar:
        name = f"#{next(_serial_numbers)}"
        self.unknowns.append(Scalar("entry", lambda values: values.arrays[name], axes, variable=True, detail=name))
        return self.unknowns[-1]

    def live(self, each: bool) -> Scalar | None:
        guards = self.guards + self.inner_guards if each else self.guards
        return product(guards) if guards else None

    def function(
        self, name: str, bound: Scalar, parts: Sequence[Scalar], plans: dict[int, Callable[[], list[Impose]]], sign: int
    ) -> Scalar:
        """The function as a scalar. Its cones are planned when they are first needed."""

        def impose(plan: Callable[[], list[Impose]], builder: Builder) -> None:
            steps = plan()
            for unknown in self.unknowns:
                builder.values.arrays[unknown.detail] = builder.new_columns(builder.values.shape(unknown.axes))
            for step in steps:
                step(builder)

        epigraph = Epigraph(name, {side: partial(impose, cache(plan)) for side, plan in plans.items()}, sign)
        return Scalar("function", bound.value, self.outer, tuple(parts), self.inner, variable=True, detail=epigraph)


def site_of(scope: Scope, parts: Sequence[Scalar], inner: Axes = (), inner_guards: tuple[Scalar, ...] = ()) -> Site:
    outer = without(ordered(*(part.axes for part in (*parts, *scope.guards, *inner_guards))), inner)
    return Site(outer, inner, scope.guards, inner_guards)
