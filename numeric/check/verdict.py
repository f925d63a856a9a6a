"""Prove a claimed dual right by comparing it with the derived one, or else try to refute it with numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from numeric.check.contest import require_same_givens
from numeric.check.refutation import Counterexample, seek_refutation
from proofs.duality.dual import derive_dual
from proofs.duality.results import Dual, Step
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Problem, Prose


@dataclass(frozen=True)
class Check:
    verdict: Literal["proved", "refuted", "undecided"]
    primal: Problem = field(repr=False)
    claimed: Problem = field(repr=False)
    dual: Dual | None = field(repr=False)
    """The derived dual, unless the primal is outside the supported class."""
    seed: int
    correspondence: tuple[Step, ...] = ()
    """If it is proved: how the claimed dual comes from the derived one."""
    cited: tuple[str, ...] = ()
    differences: tuple[Prose, ...] = ()
    """Otherwise: where the two differ."""
    counterexample: Counterexample | None = None
    agreed: int = 0
    """The random instances on which the two values were finite and equal."""
    obstacles: tuple[str, ...] = ()
    """What could not be derived or solved."""

    def to_json(self) -> dict[str, Any]:
        differences = ["".join(p if isinstance(p, str) else to_source(p) for p in prose) for prose in self.differences]
        if self.verdict == "proved":
            return {"verdict": self.verdict, "cited": list(self.cited)}
        if self.counterexample:
            return {
                "verdict": self.verdict,
                "counterexample": self.counterexample.to_json(),
                "differences": differences,
            }
        return {
            "verdict": self.verdict,
            "agreed": self.agreed,
            "differences": differences,
            "obstacles": list(self.obstacles),
        }


def check(
    primal: Problem, claimed: Problem, seed: int = 0, progress: Callable[[int, int], None] | None = None
) -> Check:
    """A claimed dual is right if it has the opposite sense and, on all data, the derived dual's optimal value."""
    require_same_givens(primal, claimed, seed)
    obstacles = []
    try:
        dual = derive_dual(primal)
    except UndecidedError as error:
        dual = None
        obstacles.append(f"No dual could be derived to compare it with: {error.cause}.")
    differences: tuple[Prose, ...] = ()
    suspects: frozenset[str] = frozenset()
    if claimed.sense == primal.sense:
        other = "maximize" if primal.sense == "minimize" else "minimize"
        differences = (
            (f"The primal has to {primal.sense}, so its dual has to {other}, and the claimed dual does not.",),
        )
    evidence = seek_refutation(primal, dual.problem if dual else None, claimed, seed, suspects, progress)
    if evidence.obstacle:
        obstacles.append(f"The claimed dual could not be solved: {evidence.obstacle.cause}.")
    return Check(
        "refuted" if evidence.counterexample else "undecided",
        primal,
        claimed,
        dual,
        seed,
        differences=differences,
        counterexample=evidence.counterexample,
        agreed=evidence.agreed,
        obstacles=tuple(obstacles),
    )
