"""What a confirmation returns."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Prose, Statement

Outcome = Literal["finite", "paired", "failed", "refuted"]
"""A trial is `paired` if the values are not both finite and equal, in a way that duality allows."""


@dataclass(frozen=True)
class SolvedSide:
    """How one of the two problems came out. The value is NaN where it is not known."""

    status: Literal["optimal", "feasible", "unattained", "infeasible", "unbounded", "failed", "not solved", "undefined"]
    value: float

    def to_json(self) -> dict[str, Any]:
        return {"status": self.status, "value": self.value if math.isfinite(self.value) else None}


@dataclass(frozen=True)
class Trial:
    sizes: Mapping[str, int]
    outcome: Outcome
    primal: SolvedSide
    dual: SolvedSide
    gap: float | None = None
    """The difference of the two values, relative to the larger where that exceeds 1, if both are finite."""
    residual: float = 0.0
    """The largest violation of a constraint at the two solutions."""
    kkt_residual: float | None = None
    """The largest violation of a derived KKT condition or recovery formula there."""
    active: tuple[bool, ...] = field(default=(), repr=False)
    """For each constraint of the primal and then of the dual, whether some entry of it holds with equality."""
    remark: Prose = ()
    """Why it failed or refutes, or why the KKT conditions were not tested in it."""
    undetermined: Statement | None = None
    """A condition whose value the error of the solutions leaves open. It neither passes nor refutes."""

    def to_json(self) -> dict[str, Any]:
        sides = {"primal": self.primal.to_json(), "dual": self.dual.to_json()}
        return {"sizes": dict(self.sizes), "outcome": self.outcome, **sides, "gap": self.gap}


@dataclass(frozen=True)
class Activity:
    """In how many finite trials an inequality held with equality. One that never does has not been put to the test."""

    side: Literal["primal", "dual"]
    constraint: Constraint
    count: int


@dataclass(frozen=True)
class Confirmation:
    verdict: Literal["confirmed", "refuted", "undecided"]
    seed: int
    trials: tuple[Trial, ...]
    """Those on random data."""
    given: Trial | None
    """The trial on the user's data."""
    activity: tuple[Activity, ...]
    counterexample: Mapping[str, Any] | None = None
    """The random data of the first trial that refutes."""
    dual_solved: bool = True
    """False for a dual that is not convex as it is written. That is evaluated at the primal's solution."""
    bound_only: bool = False
    """The primal is not convex. Its values are those of feasible points, which must not beat the dual's."""

    @property
    def all_trials(self) -> tuple[Trial, ...]:
        return (self.given, *self.trials) if self.given else self.trials

    @property
    def finite_trials(self) -> int:
        return sum(trial.gap is not None and trial.outcome != "failed" for trial in self.all_trials)

    @property
    def tested_conditions(self) -> bool:
        """Whether the KKT conditions were all tested in some trial. That takes an optimal point with multipliers."""
        return any(trial.kkt_residual is not None and not trial.undetermined for trial in self.all_trials)

    @property
    def worst_gap(self) -> float | None:
        return max((trial.gap for trial in self.all_trials if trial.gap is not None), default=None)

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "trials": len(self.all_trials),
            "finite_trials": self.finite_trials,
            "failed_trials": sum(trial.outcome == "failed" for trial in self.all_trials),
            "worst_gap": self.worst_gap,
            "seed": self.seed,
            "active": [
                {"side": each.side, "constraint": to_source(each.constraint), "trials": each.count}
                for each in self.activity
            ],
            **({"data": self.given.to_json()} if self.given else {}),
            **({"counterexample": {"data": dict(self.counterexample)}} if self.counterexample is not None else {}),
        }
