"""What the confirmation of a claim returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from proofs.prover.counterexample import Counterexample
from proofs.prover.results import Claim
from proofs.reading.data_files import data_to_json

Verdict = Literal["confirmed", "refuted", "undecided"]


@dataclass(frozen=True)
class ClaimTrial:
    """One instance. It is `skipped` if the hypotheses were not met or the arithmetic could not tell."""

    regime: str
    outcome: Literal["holds", "fails", "skipped"]
    cause: str | None = None
    data: Mapping[str, Any] = field(default_factory=dict)
    checks: tuple[str, ...] = ()
    measures: Mapping[str, float] = field(default_factory=dict)
    gap: float = 0.0
    """By how much the two sides of a comparison miss it, relative to their size."""


@dataclass(frozen=True)
class ClaimConfirmation:
    claim: Claim
    seed: int
    trials: tuple[ClaimTrial, ...]
    counterexample: Counterexample | None = None

    @property
    def decided(self) -> int:
        return sum(trial.outcome != "skipped" for trial in self.trials)

    @property
    def verdict(self) -> Verdict:
        if self.counterexample or any(trial.outcome == "fails" for trial in self.trials):
            return "refuted"
        return "confirmed" if 2 * self.decided >= len(self.trials) > 0 else "undecided"

    @property
    def trouble(self) -> ClaimTrial | None:
        """The first trial that explains a verdict other than `confirmed`."""
        outcome = {"refuted": "fails", "undecided": "skipped"}.get(self.verdict)
        return next((trial for trial in self.trials if trial.outcome == outcome), None)

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.counterexample:
            found["counterexample"] = self.counterexample.to_json()
        elif trouble := self.trouble:
            found["cause"] = trouble.cause
            if trouble.outcome == "fails":
                found["counterexample"] = {"data": data_to_json(trouble.data)}
        return {
            "name": self.claim.name,
            "verdict": self.verdict,
            "seed": self.seed,
            "trials": len(self.trials),
            "finite_trials": self.decided,
            "worst_gap": max((trial.gap for trial in self.trials), default=0.0),
            **found,
        }


@dataclass(frozen=True)
class ClaimConfirmations:
    """Those of all the claims of a target."""

    results: tuple[ClaimConfirmation, ...]

    @property
    def verdict(self) -> Verdict:
        return min((result.verdict for result in self.results), key=("refuted", "undecided", "confirmed").index)

    def to_json(self) -> dict[str, Any]:
        results = [result.to_json() for result in self.results]
        deciding = next(result for result in results if result["verdict"] == self.verdict)
        return {
            **{key: value for key, value in deciding.items() if key != "name"},
            "trials": sum(result["trials"] for result in results),
            "finite_trials": sum(result["finite_trials"] for result in results),
            "worst_gap": max(result["worst_gap"] for result in results),
            "results": results,
        }
