"""Linear blocks: `s'x` is bounded below only where `s = 0`, which becomes a constraint of the dual."""

from __future__ import annotations

from proofs.duality.minimisation.results import Block
from proofs.duality.proof_steps import instantiated, nought, summed_up
from proofs.duality.segments import Segment
from proofs.duality.stationarity import Gradient, gradient
from proofs.kernel import (
    ZERO,
    Term,
    Theorem,
    conjoin,
    ge,
)
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.tactics import Context


def refuse_if_unbounded(slopes: Gradient) -> Gradient:
    """The gradient, unless a slope is a number other than 0."""
    for variable in (partial.segment.declaration for partial in slopes.partials if partial.slope.constant):
        cause = (
            f"nothing stops `{variable.name}` from improving the objective for ever, so the dual has no feasible point"
        )
        raise UndecidedError(cause, variable.span, f"Is a constraint on `{variable.name}` missing?")
    return slopes


def linear_block(segment: Segment, function: Term, context: Context) -> Block:
    """A linear function is bounded below only if it is 0."""
    slopes, name = refuse_if_unbounded(gradient(function, [segment], context)), segment.declaration.name
    (direction,) = slopes.directions.values()
    zero = instantiated(slopes.no_change(), {direction: segment.symbol})

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        conditions = conjoin(*slopes.necessity(instantiated(bounded, {segment.symbol: direction})))
        return conditions, instantiated(bounded, {segment.symbol: nought(segment.symbol)})

    lower = summed_up(ge(function), zero)
    return Block(
        "linear",
        (name,),
        function,
        ZERO,
        build.ZERO,
        build.ZERO,
        zero,
        lower,
        greatest,
        slopes.vanishes,
        slopes.constraints,
    )
