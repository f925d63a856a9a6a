"""A bound on the work of a search. It counts steps, not seconds, so a verdict does not depend on the machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

STEPS = 30_000

_ACCOUNTS: ContextVar[tuple[list[int], ...]] = ContextVar("accounts", default=())


class BudgetSpentError(Exception):
    """The search has used all of its steps."""


def steps_left() -> int:
    return min((account[0] for account in _ACCOUNTS.get()), default=STEPS)


def spend(steps: int = 1) -> None:
    """Charge every search that is under way. Outside a search, work is free."""
    for account in _ACCOUNTS.get():
        account[0] -= steps
    if steps_left() < 0:
        raise BudgetSpentError


@contextmanager
def budget(share: float = 1) -> Iterator[None]:
    """Allow this share of what is left, so that one attempt cannot starve those after it."""
    token = _ACCOUNTS.set((*_ACCOUNTS.get(), [int(steps_left() * share)]))
    try:
        yield
    finally:
        _ACCOUNTS.reset(token)
