"""What the derivations return."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from proofs.kernel import Theorem
from proofs.language.source import to_source
from proofs.language.syntax import Constraint, Declaration, Expr, Problem, Prose, Statement
from proofs.reading.conditions import implied_by


@dataclass(frozen=True)
class Step:
    """One paragraph of a derivation: its reason, and what it arrives at."""

    reason: Prose
    shows: tuple[Expr | Statement | Constraint | Problem, ...] = ()
    routine: bool = False
    """Left out of a write-up unless the full detail is asked for."""

    def written(self, write: Callable[[Any], Any]) -> Step:
        reason = tuple(each if isinstance(each, str) else write(each) for each in self.reason)
        return replace(self, reason=reason, shows=tuple(map(write, self.shows)))


@dataclass(frozen=True)
class Multiplier:
    """The multiplier of one link of one constraint, which is written as `function <= 0` or `function = 0`."""

    declaration: Declaration
    constraint: Constraint
    function: Expr
    equality: bool

    def written(self, write: Callable[[Any], Any]) -> Multiplier:
        return replace(self, declaration=write(self.declaration), constraint=write(self.constraint))


@dataclass(frozen=True)
class Dual:
    """A Lagrangian dual, with the kernel's theorems about it."""

    primal: Problem
    split: Problem
    """The primal with a residual variable for each composite term; the primal itself where it has none."""
    multipliers: tuple[Multiplier, ...]
    lagrangian: Expr
    problem: Problem
    """The dual in its final form, with squared norms kept whole so that a solver needs no Gram matrix."""
    textbook: Problem
    """The same dual as it is shown, with a squared norm of a sum over points written as a double sum."""
    recovery: tuple[Constraint, ...]
    """Equations that give primal variables and eliminated multipliers from the dual variables."""
    steps: tuple[Step, ...]
    theorems: dict[str, Theorem] = field(compare=False, repr=False)
    cited: tuple[str, ...] = ()
    strong_duality: Prose = ()
    """When the two optimal values are equal, with any premise that is assumed and not proved."""
    convex: bool = True
    """Else the primal is a quadratic problem that is not known to be convex, and only weak duality is proved."""
    interim: tuple[Declaration, ...] = ()
    """The variables of the duals on the way to this one, which `recovery` can name."""

    @property
    def assumed(self) -> tuple[Constraint, ...]:
        """What the derivation assumes beyond the primal, such as `n >= 2` where the ends of a chain are apart."""
        return tuple(each for each in self.problem.setting.assumptions if each not in self.primal.setting.assumptions)

    def to_json(self) -> dict[str, Any]:
        """A `Dual` exists only once the kernel has checked it, so its verdict is always `proved`."""
        return {
            "verdict": "proved",
            "cited": list(self.cited),
            "multipliers": {each.declaration.name: to_source(each.constraint) for each in self.multipliers},
            "lagrangian": to_source(self.lagrangian),
            **implied_by(self.primal).to_json(),
            "dual": to_source(self.problem),
            **{f"dual_{key}": each for key, each in implied_by(self.problem).to_json().items() if key != "granted"},
            "recovery": list(map(to_source, self.recovery)),
            **({} if self.convex else {"convex": False}),
        }


Kind = Literal[
    "stationarity",
    "primal feasibility",
    "dual feasibility",
    "complementarity",
    "reduced",
    "recovery",
    "solution",
    "constraint",
    "cases",
    "tight",
]
"""`reduced` is complementarity after the slack multipliers are eliminated. The last four are of conclusions: a
variable's closed form, that form put into a constraint, the cases of a box, and what a tight constraint gives."""


@dataclass(frozen=True)
class Condition:
    """One KKT condition, over the variables of the split primal and its multipliers."""

    kind: Kind
    statement: Statement
    about: str
    """The variable or multiplier that it belongs to."""


@dataclass(frozen=True)
class Kkt:
    """The KKT conditions, with the kernel's theorems that they hold exactly when the duality gap is zero."""

    dual: Dual
    conditions: tuple[Condition, ...]
    conclusions: tuple[Condition, ...]
    """What the conditions imply about the variables as they were typed, such as `x[i] = max(0, 1/nu - a[i])`."""
    steps: tuple[Step, ...]
    theorems: dict[str, Theorem] = field(compare=False, repr=False)
    cited: tuple[str, ...] = ()
    definitions: tuple[Constraint, ...] = ()
    """What the conditions have put in for residuals and multipliers, such as `S = X` or `Z = [Z11, Z12; Z12', Z22]`."""
    certificate: Statement | None = None
    """For a problem that is not convex, what makes a point that meets the conditions a global solution."""

    def to_json(self) -> dict[str, Any]:
        conditions = [{"kind": c.kind, "about": c.about, "statement": to_source(c.statement)} for c in self.conditions]
        recovery = [*map(to_source, self.dual.recovery), *(to_source(each.statement) for each in self.conclusions)]
        own: dict[str, Any] = {"cited": list(self.cited), "recovery": recovery, "conditions": conditions}
        own |= {"certificate": to_source(self.certificate)} if self.certificate else {}
        return {**self.dual.to_json(), **own, "definitions": list(map(to_source, self.definitions))}
