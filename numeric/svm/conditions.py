"""The KKT conditions that the engine derives for the built-in `svm_soft`, evaluated at a solution."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any

from numeric.arrays.scalars import Values
from numeric.arrays.statements import Violation
from numeric.arrays.translate import scope_of
from numeric.exact.unreduced import unreduced
from numeric.progress import Tick
from numeric.svm.fit import Fit
from proofs.duality.kkt import derive_conditions, kkt_theorems
from proofs.duality.results import Condition, Dual
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Declaration, Statement
from proofs.library import source_of
from proofs.reading.evaluation import entrywise, evaluate, holds
from proofs.reading.reader import parse_problem

if TYPE_CHECKING:
    from numeric.svm.certificate import Certificate, RationalData


@dataclass(frozen=True)
class KktResidual:
    condition: Condition
    size: float
    """The largest violation, over 1 plus the size of the condition's terms."""

    def to_json(self) -> dict[str, object]:
        return {"kind": self.condition.kind, "condition": to_source(self.condition.statement), "residual": self.size}


@cache
def derived_conditions(*, proved: bool = False) -> tuple[Dual, tuple[Condition, ...]]:
    """The dual, and each condition once. With `proved`, the kernel also checks that they say that the gap is 0."""
    source = source_of("svm_soft")
    problem = parse_problem(source.text, source.name)
    dual, conditions = derive_conditions(problem)
    if proved:
        kkt_theorems(problem)
    first: dict[Statement, Condition] = {}
    for condition in conditions:
        first.setdefault(condition.statement, condition)
    return dual, tuple(first.values())


def _unknowns(dual: Dual) -> tuple[Declaration, ...]:
    return (*dual.split.variables, *(multiplier.declaration for multiplier in dual.multipliers))


@cache
def _violations() -> list[tuple[Condition, Violation]]:
    dual, conditions = derived_conditions()
    scope = scope_of(dual.primal.setting, _unknowns(dual))
    return [(each, Violation(each.statement, scope)) for each in conditions]


def residuals(fit: Fit) -> tuple[KktResidual, ...]:
    count, width = fit.features.shape
    givens = {"n": count, "d": width, "x": fit.features, "y": fit.labels, "lambda": float(fit.penalty)}
    solution = {"beta": fit.beta, "beta0": fit.beta0, "xi": fit.slack, "alpha": fit.alpha, "mu": 1 - fit.alpha}
    values = Values(givens | solution)
    return tuple(KktResidual(each, violation.at(values, 0.0)) for each, violation in _violations())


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


def verify(data: RationalData, certificate: Certificate, tick: Tick) -> tuple[KktResidual, ...]:
    """Check in fractions every derived condition, and that both objectives have the certificate's value."""
    dual, conditions = derived_conditions(proved=True)
    exact = exact_values(data, certificate, certificate.beta0)
    values = {name: entrywise(unreduced, value) for name, value in exact.items()}
    scope = Scope.of(dual.primal.setting).declare(*_unknowns(dual))
    for condition in conditions:
        tick()
        if not holds(condition.statement, values, scope):
            raise UndecidedError(f"the rational solution does not meet `{to_source(condition.statement)}`")
    for side, problem in (("primal", dual.primal), ("dual", dual.problem)):
        if evaluate(problem.objective, values, scope) != certificate.value:
            raise UndecidedError(f"the {side} objective at the rational solution is not the certificate's value")
    return tuple(KktResidual(condition, 0.0) for condition in conditions)
