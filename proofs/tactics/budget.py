"""A bound on the work of a search. It counts steps, not seconds, so a verdict does not depend on the machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

STEPS = 30_000

_UNDER_WAY: ContextVar[tuple[list[int], int] | None] = ContextVar("under way", default=None)
"""The steps that the outermost search has taken, and the count at which the innermost has to stop."""


class BudgetSpentError(Exception):
    """The search has used all of its steps."""


def steps_left() -> int:
    search = _UNDER_WAY.get()
    return search[1] - search[0][0] if search else STEPS


def spend(steps: int = 1) -> None:
    """Charge every search that is under way. Outside a search, work is free."""
    if search := _UNDER_WAY.get():
        taken, limit = search
        taken[0] += steps
        if taken[0] > limit:
            raise BudgetSpentError


@contextmanager
def budget(share: float = 1) -> Iterator[None]:
    """Allow this share of what is left, so that one attempt cannot starve those after it."""
    outer, allowed = _UNDER_WAY.get(), int(steps_left() * share)
    token = _UNDER_WAY.set((outer[0], min(outer[1], outer[0][0] + allowed)) if outer else ([0], allowed))
    try:
        yield
    finally:
        _UNDER_WAY.reset(token)
