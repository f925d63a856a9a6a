"""The KKT conditions that the engine derives for the built-in `svm_soft`, evaluated at a solution."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from numeric.arrays.scalars import Values
from numeric.arrays.statements import Violation
from numeric.arrays.translate import scope_of
from numeric.exact.ticks import Tick
from numeric.exact.unreduced import unreduced
from numeric.svm.fit import Fit
from proofs.duality.kkt import derive_kkt
from proofs.duality.results import Condition, Kkt
from proofs.language.errors import UndecidedError
from proofs.language.evaluation import entrywise, evaluate, holds
from proofs.language.reader import parse_problem
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Declaration, Statement
from proofs.library import source_of

if TYPE_CHECKING:
    from numeric.svm.certificate import Certificate, RationalData


@dataclass(frozen=True)
class Residual:
    condition: Condition
    size: float
    """The largest violation, over 1 plus the size of the condition's terms."""

    def to_json(self) -> dict[str, object]:
        return {"kind": self.condition.kind, "condition": to_source(self.condition.statement), "residual": self.size}


@cache
def derived_conditions() -> Kkt:
    source = source_of("svm_soft")
    return derive_kkt(parse_problem(source.text, source.name))


def _unknowns(kkt: Kkt) -> tuple[Declaration, ...]:
    return (*kkt.dual.split.variables, *(multiplier.declaration for multiplier in kkt.dual.multipliers))


def _distinct(kkt: Kkt) -> list[Condition]:
    """A complementarity condition that no elimination changes is derived twice."""
    first: dict[Statement, Condition] = {}
    for condition in kkt.conditions:
        first.setdefault(condition.statement, condition)
    return list(first.values())


def residuals(fit: Fit) -> tuple[Residual, ...]:
    kkt, (count, width) = derived_conditions(), fit.features.shape
    scope = scope_of(kkt.dual.primal.setting, _unknowns(kkt))
    givens = {"n": count, "d": width, "x": fit.features, "y": fit.labels, "lambda": float(fit.penalty)}
    solution = {"beta": fit.beta, "beta0": fit.beta0, "xi": fit.slack, "alpha": fit.alpha, "mu": 1 - fit.alpha}
    values = Values(givens | solution)
    return tuple(Residual(each, Violation(each.statement, scope).at(values, 0.0)) for each in _distinct(kkt))


def exact_values(data: RationalData, certificate: Certificate, beta0: Fraction) -> dict[str, Any]:
    """The givens, variables and multipliers of `svm_soft`, by name."""
    count = len(data.labels)
    return {
        "n": count,
        "d": len(certificate.beta),
        "x": data.points,
        "y": data.labels,
        "lambda": data.weight / count,
        "beta": list(certificate.beta),
        "beta0": beta0,
        "xi": [max(Fraction(0), 1 - y * (f + beta0)) for y, f in zip(data.labels, certificate.scores, strict=True)],
        "alpha": list(certificate.alpha),
        "mu": [1 - alpha for alpha in certificate.alpha],
    }


def verify(data: RationalData, certificate: Certificate, tick: Tick) -> tuple[Residual, ...]:
    """Check in fractions every derived condition, and that both objectives have the certificate's value."""
    kkt, exact = derived_conditions(), exact_values(data, certificate, certificate.beta0)
    values = {name: entrywise(unreduced, value) for name, value in exact.items()}
    scope = Scope.of(kkt.dual.primal.setting).declare(*_unknowns(kkt))
    for condition in _distinct(kkt):
        tick()
        if not holds(condition.statement, values, scope):
            raise UndecidedError(f"the rational solution does not meet `{to_source(condition.statement)}`")
    for side, problem in (("primal", kkt.dual.primal), ("dual", kkt.dual.problem)):
        if evaluate(problem.objective, values, scope) != certificate.value:
            raise UndecidedError(f"the {side} objective at the rational solution is not the certificate's value")
    return tuple(Residual(condition, 0.0) for condition in _distinct(kkt))
