"""No status is given that rests on a divisor of 0, where the cones and the domain disagree about that.

The cone of `(x^2 + y^2)/t` holds 0/0, and its domain does not. The domain of `a^2*(x^2 + y^2)/t` holds every `x` at
`t = 0` if the data have `a = 0`, and its cone does not.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from numeric.arrays.scalars import Array, Values
from numeric.conic.links import links_of
from numeric.conic.model import Model
from numeric.status.results import Optimum
from numeric.status.sides import can_each_be_positive, without_poles
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Divide, Expr
from proofs.language.trees import free_names, walk
from proofs.meaning.domain import Edge, Side, problem_conditions
from proofs.reading.conditions import side_constraint, sides_of

NEAR = 1e-4
"""A divisor below this may be 0, since a point is known only to about the root of its value's error."""


def refuse_doubtful_edges(model: Model, data: Values, found: Optimum) -> None:
    for side in sides_of(model.problem):
        if _is_doubtful(side, model, data, found):
            cause = f"the answer may depend on points with `{to_source(side.positive)} = 0`, which could not be settled"
            mend = "Give it a positive lower bound. A plain square over it, as in norm(z)^2/t, needs none."
            raise UndecidedError(cause, side.subject.span, mend)


def _is_doubtful(side: Side, model: Model, data: Values, found: Optimum) -> bool:
    recogniser, values = model.recogniser(data), data.including(found.point)
    edges = (need for need in problem_conditions(model.problem) if isinstance(need, Edge))
    squares = [edge.term.numerator for edge in edges if edge.subject == side.subject and isinstance(edge.term, Divide)]

    def entries(expr: Expr) -> Array:
        (link,) = links_of([side_constraint(replace(side, positive=expr))], model.scope)
        return -link.excess(values)

    given = [each for each in squares if not model.scope.is_variable(each) and side.subject not in recogniser.zeroed]
    narrower = any((entries(each) == 0).any() for each in given)
    is_open = side.is_strict or bool(given)
    wider = not {*recogniser.widened, *(recogniser.closed if is_open else ())}.isdisjoint(walk(side.positive))
    if found.status == "infeasible" or not (narrower or wider):
        return narrower
    if found.status != "optimal":
        return narrower or not can_each_be_positive(side, without_poles(model.problem, ()), data)
    own = (np.abs(array).max(initial=1) for name, array in found.point.items() if name in free_names(side.subject))
    return bool((entries(side.positive) < NEAR * max(own, default=1)).any())
