"""A linear or quadratic problem with its data, in rational numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from numeric.arrays.data import values_of
from numeric.arrays.scalars import Array, Values
from numeric.conic.interior import Attempt
from numeric.conic.model import Compiled, Model
from numeric.conic.optimum import precise_optimum
from numeric.conic.triplets import Triplets
from numeric.solve import named
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Problem
from proofs.reading.data import Instance, check_data


@dataclass(frozen=True)
class QuadraticProgram:
    """Minimise `x'Px/2 + q'x + constant`, with `Ax = b` on the rows marked in `equality` and `Ax <= b` on the others.

    Entries are fractions or integers. The multipliers z of the rows satisfy `Px + q + A'z = 0`.
    """

    P: Triplets
    q: Array
    constant: Fraction
    A: Triplets
    b: Array
    equality: Array
    model: Model = field(repr=False)
    instance: Instance = field(repr=False)
    data: Values = field(repr=False)
    compiled: Compiled = field(repr=False)

    def approximate(self) -> Attempt:
        """A solution `x`, `z` in floats, or else the status and its certificate: multipliers `z`, or a ray `x`."""
        rounded = values_of(self.instance, self.model.scope)
        return precise_optimum(self.model, rounded).run

    def read(self, x: Sequence[Fraction], z: Sequence[Fraction]) -> tuple[Fraction, dict[str, Any], dict[str, Any]]:
        """The value, recomputed from the problem as it is written, and the variables and multipliers by name."""
        point = self.model.point_at(self.compiled, np.array(x, object), self.data)
        multipliers = self.compiled.multipliers(np.array(z, object))
        value = Fraction(self.model.objective.value(self.data.including(point)))
        return (value, *named(self.model, self.data, point, multipliers))


def quadratic_program(problem: Problem, data: Mapping[str, Any]) -> QuadraticProgram:
    """Absolute values, maxima, and the 1- and maximum norms count as linear, since they need no other cone."""
    model, instance = Model(problem), check_data(problem, data)
    with np.errstate(all="ignore"):
        curved = model.compile(values_of(instance, model.scope)).curved
    if curved:
        term = f"`{to_source(curved[0])}`" if curved[0] else "a term"
        cause = (
            f"an exact solution needs linear constraints and a linear or quadratic objective, and {term} rules that out"
        )
        raise UndecidedError(cause, curved[0].span if curved[0] else None, "Solve it without --exact.")
    values = values_of(instance, model.scope, exact=True)
    compiled = model.compile(values)
    program = compiled.program
    hessian, rows = program.hessian, program.rows
    numbers = (hessian.entries, rows.entries, program.cost, program.offset, [program.constant])
    if not all(isinstance(number, Fraction | int | np.integer) for array in numbers for number in array):
        raise UndecidedError("an exact solution needs rational coefficients", mend="Solve it without --exact.")
    return QuadraticProgram(
        hessian._replace(entries=2 * hessian.entries),
        program.cost,
        Fraction(program.constant),
        rows._replace(entries=-rows.entries),
        program.offset,
        program.of_kind("zero"),
        model,
        instance,
        values,
        compiled,
    )
