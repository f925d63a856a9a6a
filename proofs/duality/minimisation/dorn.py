"""Dorn's form: a quadratic that cannot be inverted keeps its variables in the dual, where its gradient is 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proofs.duality.indexing import for_members
from proofs.duality.minimisation.linear import refuse_if_unbounded
from proofs.duality.minimisation.results import Block
from proofs.duality.minimisation.stationary_points import stationary_point
from proofs.duality.proof_steps import combination, equal, instantiated, summed_up, whichever
from proofs.duality.segments import Segment
from proofs.duality.stationarity import Gradient, gradient
from proofs.duality.terms import of_degree
from proofs.kernel import (
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    discharge,
    eq,
    ge,
    instantiate,
    substitute,
)
from proofs.language import build
from proofs.language.syntax import Declaration
from proofs.language.trees import fresh_name, rename_binder
from proofs.language.trees import substitute as substitute_names
from proofs.meaning.goals import twin
from proofs.meaning.lowering import Environment
from proofs.readback import read_term
from proofs.tactics import Context, apply, term_of
from proofs.tactics.logic import subtracted


@dataclass(frozen=True)
class Kept:
    """Dorn's form: variables stay in the dual, where their twins stand for a point at which the block is least."""

    block: Block
    declarations: tuple[Declaration, ...]
    variables: tuple[Symbol, ...]
    slopes: Gradient
    environment: Environment
    """With a name for each twin."""
    twins: tuple[Declaration, ...]

    def unassumed(self, theorem: Theorem, bounded: Theorem) -> Theorem:
        """`block.greatest` assumes that the gradient is 0 at the twins. A `bounded` block has such a point."""
        somewhere = stationary_point(self.block.function, self.slopes, bounded)
        return whichever(somewhere, [twin(x) for x in self.variables], self.block.conditions, theorem)


def kept_block(segments: Sequence[Segment], function: Term, convexity: Theorem, context: Context) -> Kept:
    """A convex quadratic is least exactly where its gradient is 0. `convexity` says its part of degree 2 is `>= 0`."""
    variables, environment = tuple(segment.symbol for segment in segments), segments[0].environment
    twins: dict[Symbol, Value] = {x: twin(x) for x in variables}
    slopes, form = refuse_if_unbounded(gradient(function, segments, context)), of_degree(function, variables, 2)
    conditions, least = instantiate(slopes.vanishes, twins), -substitute(form, twins)
    level = instantiated(discharge(slopes.vanishes, slopes.no_change()), twins)
    level = instantiated(apply(level, assume(conditions)), {v: x for x, v in slopes.directions.items()})
    no_less = summed_up(ge(form), convexity, equal(form, term_of(convexity), context))
    no_less = instantiated(no_less, {x: combination((1, x), (-1, twin(x))) for x in variables})
    excess = summed_up(eq(function - least, term_of(no_less)), level)

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        return assume(conditions), instantiated(subtracted(bounded, excess), twins)

    value, differences, declarations = read_term(form, environment), {}, []
    for segment in segments:
        own = segment.declaration
        declarations.append(rename_binder(own, fresh_name(f"{own.name}_bar", environment.values)))
        environment = environment.bind(declarations[-1], twin(segment.symbol))
        differences[own] = build.subtract(build.member(own), build.member(declarations[-1]))
    block = Block(
        "kept",
        tuple(segment.declaration.name for segment in segments),
        function,
        least,
        build.subtract_terms(build.ZERO, value),
        substitute_names(value, for_members(differences)),
        excess,
        summed_up(ge(function, least), excess, no_less),
        greatest,
        conditions,
        slopes.constraints,
    )
    return Kept(
        block, tuple(segment.declaration for segment in segments), variables, slopes, environment, tuple(declarations)
    )
