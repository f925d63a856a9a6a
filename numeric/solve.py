"""Solve one problem, as it is written, on one set of data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from numeric.abstract_functions import functions_in, specialised
from numeric.arrays.data import flat, lists_of, values_of
from numeric.arrays.scalars import Array, Values
from numeric.conic.dorn import model_of
from numeric.conic.model import Model
from numeric.status.optimum import optimum
from numeric.status.residuals import without_noise
from numeric.status.results import Status
from proofs.duality.multipliers import name_multipliers
from proofs.language.syntax import Name, Problem
from proofs.reading.conditions import implied_by
from proofs.reading.data import check_data
from proofs.writeup.document import Block, Code, Inline, Paragraph, Rounded, Table, Text

SHOWN_ENTRIES = 12


@dataclass(frozen=True)
class Solution:
    """Variables and multipliers are numbers or nested lists, with the first index outermost."""

    problem: Problem = field(repr=False)
    status: Status
    value: float
    """For `unattained`, the infimum or supremum. Infinite for `infeasible` and `unbounded`."""
    variables: Mapping[str, Any]
    multipliers: Mapping[str, Any]
    residual: float
    """The largest violation of a constraint at the point, relative to the size of its terms where they exceed 1."""
    error: float
    """An estimate of the distance from `value` to the optimal value, from the multipliers."""
    multipliers_exist: bool = True
    """False for an optimal point at which no multipliers meet the KKT conditions."""

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "value": self.value if math.isfinite(self.value) else None,
            "variables": dict(self.variables),
            "multipliers": dict(self.multipliers),
            "residual": self.residual,
            "error": self.error,
            **implied_by(self.problem).to_json(),
            **({} if self.multipliers_exist else {"multipliers_exist": False}),
        }


def solve(problem: Problem, data: Mapping[str, Any]) -> Solution:
    """Solve a convex problem. The data map each given to a number, nested lists or an array."""
    functions, numbers = functions_in(problem.setting, data)
    concrete = specialised(problem, functions)
    model = model_of(concrete)
    values = values_of(check_data(concrete, numbers), model.scope)
    with np.errstate(all="ignore"):
        found = without_noise(model, values, optimum(model, values, thorough=True))
    variables, multipliers = named(problem, model, values, found.point, found.multipliers or ())
    exist = found.multipliers is not None
    return Solution(problem, found.status, found.value, variables, multipliers, found.residual, found.error, exist)


def named(
    problem: Problem, model: Model, values: Values, point: Mapping[str, Array], multipliers: Sequence[Array]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A point, and the multipliers of the model's links, as lists under the names that the user knows them by."""
    declarations = [multiplier.declaration for multiplier in name_multipliers(model.problem)]
    declarations = declarations[: sum(len(each.comparison.relations) for each in problem.constraints)]
    point = {each.name: point[each.name] for each in problem.variables if each.name in point}
    layouts = model.scope.declaring(declarations, variable=True).layouts
    prices = {
        declaration.name: array.reshape(values.shape(layouts[declaration.name].axes))
        for declaration, array in zip(declarations, multipliers, strict=False)
    }
    # An equation between symmetric matrices has each entry twice, and the solver may share out its price unevenly.
    for name in (each.name for each in declarations[: len(multipliers)] if each.matrix):
        prices[name] = (prices[name] + prices[name].swapaxes(-1, -2)) / 2
    variables, prices = (
        {name: lists_of(array, layouts[name], values) for name, array in arrays.items()} for arrays in (point, prices)
    )
    return variables, prices


def solution_blocks(solution: Solution) -> tuple[Block, ...]:
    """The answer, and then the domain on which it holds."""
    if not implied_by(solution.problem).domain:
        return _answer(solution)
    from proofs.writeup.derivations import domain_blocks

    return (*_answer(solution), *domain_blocks(solution.problem))


def _answer(solution: Solution) -> tuple[Block, ...]:
    if solution.status == "infeasible":
        return (Paragraph("No point meets the constraints on these data.", "Infeasible"),)
    if solution.status == "unbounded":
        way = "fall" if solution.problem.sense == "minimize" else "rise"
        return (Paragraph(f"The objective can {way} without limit while the constraints hold.", "Unbounded"),)
    if solution.status == "unattained":
        limit = "infimum" if solution.problem.sense == "minimize" else "supremum"
        text = (
            f"The {limit} is ",
            Rounded(solution.value),
            ", with an estimated error of ",
            Rounded(solution.error, 1),
        )
        return (Paragraph((*text, ". Points come ever closer to it, and none reaches it."), "Unattained"),)
    summary = (
        *("The value is ", Rounded(solution.value), ", with an estimated error of ", Rounded(solution.error, 1)),
        *(". The largest residual of a constraint is ", Rounded(solution.residual, 1), "."),
    )
    blocks: list[Block] = [Paragraph(summary, "Optimal")]
    long = False
    for header, arrays in (("Variable", solution.variables), ("Multiplier", solution.multipliers)):
        if arrays:
            blocks.append(
                Table((header, "Value"), tuple((Name(name), listed(lists)) for name, lists in arrays.items()))
            )
            long |= any(len(list(flat(lists))) > SHOWN_ENTRIES for lists in arrays.values())
    if not solution.multipliers_exist:
        blocks.append(
            Paragraph("No multiplier exists: Slater's condition fails, and the KKT conditions have no solution.")
        )
    if long:
        blocks.append(Paragraph(("Long lists are cut short here; ", Code("--format json"), " gives every entry.")))
    return tuple(blocks)


def listed(lists: Any) -> Text:
    """The first entries of nested lists."""
    left = SHOWN_ENTRIES

    def pieces(part: Any) -> Iterator[Inline]:
        nonlocal left
        if not isinstance(part, list):
            left -= 1
            yield Rounded(part, 6)
            return
        yield "("
        for place, member in enumerate(part):
            yield ", " if place else ""
            if left <= 0:
                yield "..."
                break
            yield from pieces(member)
        yield ")"

    return tuple(piece for piece in pieces(lists) if piece != "")
