"""The place of one function in a problem, and the new variables that stand for it there."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from numeric.arrays.scalars import Axes, Scalar, flag, may_be_empty, ordered, product, without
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
            if sign and any(map(may_be_empty, self.inner)):
                self._at_least_zero(bound, builder)

        epigraph = Epigraph(name, {side: partial(impose, cache(plan)) for side, plan in plans.items()}, sign)
        return Scalar("function", bound.value, self.outer, tuple(parts), self.inner, variable=True, detail=epigraph)

    def _at_least_zero(self, bound: Scalar, builder: Builder) -> None:
        """Where the argument has no entry, no cone holds a norm up."""
        is_empty = flag("=", lambda count: count == 0, product(self.inner_guards, self.inner))
        rows = builder.new_cones("nonnegative", self.outer, product([*self.guards, is_empty]))
        builder.add(rows, bound.value(builder.values), 1)


def site_of(scope: Scope, parts: Sequence[Scalar], inner: Axes = (), inner_guards: tuple[Scalar, ...] = ()) -> Site:
    outer = without(ordered(*(part.axes for part in (*parts, *scope.guards, *inner_guards))), inner)
    return Site(outer, inner, scope.guards, inner_guards)
