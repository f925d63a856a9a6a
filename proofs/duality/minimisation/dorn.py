"""Dorn's form: a quadratic that cannot be inverted keeps its variables in the dual, where its gradient is 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from proofs.duality.minimisation.linear import refuse_if_unbounded
from proofs.duality.minimisation.results import Block
from proofs.duality.proof_steps import combination, equal, instantiated, summed_up, whichever
from proofs.duality.segments import Segment
from proofs.duality.stationarity import gradient
from proofs.duality.terms import of_degree
from proofs.kernel import (
    Formula,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    combine,
    discharge,
    eq,
    exists,
    forall,
    ge,
    instantiate,
    quadratic_minimum,
    specialise,
    substitute,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Declaration, Expr
from proofs.language.trees import Family, fresh_name, rename_binder
from proofs.language.trees import substitute as substitute_names
from proofs.meaning.goals import twin
from proofs.meaning.lowering import Environment
from proofs.readback import read_term
from proofs.tactics import Context, apply, contradiction, cut, term_of
from proofs.tactics.logic import clash, generalise_all


@dataclass(frozen=True)
class Kept:
    """Dorn's form: variables stay in the dual, where their twins stand for a point at which the block is least."""

    block: Block
    declarations: tuple[Declaration, ...]
    variables: tuple[Symbol, ...]
    minimal: Formula
    """The block is least at the twins. `block.greatest` assumes it."""
    environment: Environment
    """With a name for each twin."""
    twins: tuple[Declaration, ...]

    def unassumed(self, theorem: Theorem, bounded: Theorem) -> Theorem:
        """A theorem that does not mention the twins needs no such assumption, since the block is `bounded` below."""
        function, twins = self.block.function, [twin(x) for x in self.variables]

        def absurd(never: Theorem) -> Theorem:
            unbounded = apply(quadratic_minimum(self.variables, function), never)
            return clash(specialise(unbounded, function - term_of(bounded)), generalise_all(self.variables, bounded))

        return whichever(contradiction(exists(twins, self.minimal), absurd), twins, self.minimal, theorem)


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
    minimal = forall(variables, ge(function, substitute(function, twins)))

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        held = weaken(apply(instantiated(slopes.where_least(function), twins), assume(minimal)), conditions)
        swapped = combine(ge(term_of(bounded) - term_of(excess)), [(1, bounded), (-1, excess)])
        return held, cut(instantiated(swapped, twins), held)

    value, differences, declarations = read_term(form, environment), {}, []
    for segment in segments:
        own = segment.declaration
        declarations.append(rename_binder(own, fresh_name(f"{own.name}_bar", environment.values)))
        environment = environment.bind(declarations[-1], twin(segment.symbol))
        differences[own.name] = _difference(own, declarations[-1])
    block = Block(
        "kept",
        tuple(segment.declaration.name for segment in segments),
        function,
        least,
        build.add(*map(build.negate, build.terms_of(value))),
        substitute_names(value, differences),
        excess,
        summed_up(ge(function, least), excess, no_less),
        greatest,
        conditions,
        slopes.constraints,
    )
    return Kept(
        block, tuple(segment.declaration for segment in segments), variables, minimal, environment, tuple(declarations)
    )


def _difference(left: Declaration, right: Declaration) -> Expr | Family:
    body = build.subtract(build.member(left), build.member(right))
    return Family(tuple(range_.index for range_ in left.ranges), body) if left.ranges else body
