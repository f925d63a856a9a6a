"""`solve --exact`: a linear or quadratic problem, as it is written, in rational arithmetic."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.abstract_functions import functions_in, specialised
from numeric.arrays.data import values_of
from numeric.conic.attempts import best_attempt
from numeric.conic.model import Compiled, Model
from numeric.exact.display import ratio_text
from numeric.exact.quadratic_programs import decide
from numeric.progress import ticker
from numeric.solve import Solution, advising, named
from numeric.status.programs import exact_program
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Problem
from proofs.parallel import Progress
from proofs.reading.data import check_data
from proofs.reading.evaluation import entrywise

MAX_NUMBERS = 500_000


@dataclass(frozen=True)
class ExactSolution:
    rounded: Solution
    value: Fraction | None
    """None unless the status is optimal."""
    variables: Mapping[str, Any]
    multipliers: Mapping[str, Any]

    def to_json(self) -> dict[str, Any]:
        return self.rounded.to_json() | {
            "exact_value": None if self.value is None else ratio_text(self.value),
            "exact_variables": _each(ratio_text, self.variables),
            "exact_multipliers": _each(ratio_text, self.multipliers),
        }


def solve_exactly(problem: Problem, data: Mapping[str, Any], progress: Progress | None = None) -> ExactSolution:
    """A point and multipliers that meet the KKT conditions exactly, or an exact proof that there is no optimum."""
    if (size := sum(map(_size, data.values()))) > MAX_NUMBERS:
        raise InputError(
            f"--exact takes at most {MAX_NUMBERS:,} numbers, and the data have {size:,}", mend="Leave out --exact."
        )
    functions, numbers = functions_in(problem.setting, data)
    concrete = specialised(problem, functions)
    model, instance = Model(concrete), check_data(concrete, numbers)
    with np.errstate(all="ignore"), advising(problem):
        approximate = model.compile(values_of(instance, model.scope))
    _require_polyhedral(approximate)
    values = values_of(instance, model.scope, exact=True)
    compiled = model.compile(values)
    program = exact_program(compiled.program)
    if not program.is_rational:
        raise UndecidedError("an exact solution needs rational coefficients", mend="Solve it without --exact.")
    found = decide(program, best_attempt(program.rounded), ticker(progress))
    if isinstance(found, str):
        limit = model.sign * (math.inf if found == "infeasible" else -math.inf)
        return ExactSolution(Solution(problem, found, limit, {}, {}, 0.0, 0.0), None, {}, {})
    point = model.point_at(compiled, np.array(found[0], object), values)
    value = Fraction(model.objective.value(values.including(point)))
    if model.sign * value != program.value(found[0]):
        raise UndecidedError("the objective as it is written does not have the value of the rational solution")
    variables, multipliers = named(problem, model, values, point, compiled.multipliers(np.array(found[1], object)))
    rounded = Solution(problem, "optimal", float(value), _each(float, variables), _each(float, multipliers), 0.0, 0.0)
    return ExactSolution(rounded, value, _each(Fraction, variables), _each(Fraction, multipliers))


def _size(value: Any) -> int:
    return sum(map(_size, value)) if isinstance(value, list | tuple) else int(getattr(value, "size", 1))


def _each(convert: Callable[[Any], Any], arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name: entrywise(convert, lists) for name, lists in arrays.items()}


def _require_polyhedral(compiled: Compiled) -> None:
    """Absolute values, maxima, and the 1- and maximum norms count as linear, since they need no other cone."""
    for term in compiled.curved:
        what = f"`{to_source(term)}`" if term else "a term"
        raise UndecidedError(
            f"an exact solution needs linear constraints and a linear or quadratic objective, "
            f"and {what} rules that out",
            term.span if term else None,
            "Solve it without --exact.",
        )
