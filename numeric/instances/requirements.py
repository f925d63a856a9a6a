"""What data have to satisfy, as comparisons that can be evaluated quickly."""

from __future__ import annotations

from collections.abc import Iterator

from numeric.arrays.scalars import Array, Values
from numeric.conic.links import ConstraintLink
from proofs.language.syntax import Constraint, Declaration, Setting

ROUNDING = 1e-13


def requirements(setting: Setting) -> Iterator[Constraint]:
    """The bounds in the declarations, and then the assumptions."""
    for given in setting.givens:
        if given.bounds:
            yield Constraint(given.bounds, given.ranges)
    yield from setting.assumptions


def is_continuous(given: Declaration) -> bool:
    return not given.whole and not given.values


def is_met(link: ConstraintLink, values: Values) -> bool:
    excess: Array = link.excess(values)
    if link.relation == "=":
        return bool((excess <= ROUNDING * link.scale(values)).all())
    if link.relation in ("<=", ">="):
        return bool((excess <= 0).all())
    met = excess != 0 if link.relation == "!=" else excess < 0
    if link.live is not None:
        met = met | (values.over(link.live, link.axes) == 0)
    return bool(met.all())
