"""A bound on the work of a search. It counts steps, not seconds, so a verdict does not depend on the machine."""

from __future__ import annotations

STEPS = 12_000


class BudgetSpentError(Exception):
    """The search has used all of its steps."""


class Budget:
    def __init__(self, steps: int = STEPS, parent: Budget | None = None) -> None:
        self.left, self.parent = steps, parent

    def spend(self, steps: int = 1) -> None:
        if self.parent:
            self.parent.spend(steps)
        self.left -= steps
        if self.left < 0:
            raise BudgetSpentError

    def share(self, fraction: float) -> Budget:
        """Part of what is left, for an attempt that must not starve those after it."""
        return Budget(int(self.left * fraction), self)
