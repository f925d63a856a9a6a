"""The last check before a verdict of "proved"."""

from __future__ import annotations

from collections.abc import Iterable

from proofs.kernel import Formula, KernelError, Theorem


def conclude(theorem: Theorem | None, goal: Formula, allowed: Iterable[Formula]) -> Theorem:
    """The gate before any verdict of "proved": this is a theorem, of this goal, under these hypotheses at most."""
    if theorem is None or type(theorem) is not Theorem or theorem.conclusion != goal:
        raise KernelError(f"the theorem does not conclude {goal!r}")
    if stray := theorem.hypotheses.difference(allowed):
        raise KernelError(f"the theorem rests on {min(map(repr, stray))}, which was not assumed")
    return theorem
