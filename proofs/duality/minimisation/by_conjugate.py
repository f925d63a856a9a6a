"""Blocks `w*f(x) - s*x` for a function that is not a polynomial. The minimum is minus the conjugate of `w*f` at `s`."""

from __future__ import annotations

from functools import lru_cache

from proofs.duality.composite.results import Piece
from proofs.duality.derivatives import derivative
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.minimisation.results import Block, Minimum
from proofs.duality.proof_steps import indices_of
from proofs.duality.refusals import checked
from proofs.duality.segments import at_member, segmented, whole
from proofs.duality.terms import holding, of_degree
from proofs.kernel import (
    TRUE,
    ZERO,
    Term,
    Theorem,
    assume,
    combine,
    conjunct,
    discharge,
    eq,
    ge,
    implies,
    specialise,
    weaken,
)
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Conditional, Declaration, Expr
from proofs.language.trees import walk
from proofs.meaning.lowering import lower
from proofs.readback import read_tensor
from proofs.tactics import apply, contradiction, term_of
from proofs.tactics.binders import inside, total
from proofs.tactics.logic import clash, generalise_all


@lru_cache(maxsize=32)
def slope_of(variable: Declaration, lagrangian: Lagrangian) -> Expr | None:
    """The coefficient of the variable's general member, or `None` where no one formula gives it."""
    segment = whole(variable, lagrangian.environment)
    linear = of_degree(holding(lagrangian.term, [segment.symbol]), lagrangian.primal.variables, 1)
    if segmented(linear, [segment], lagrangian.context).originals:
        return None
    at = indices_of(segment.box)
    environment = at_member(variable, at, lagrangian.environment)
    slope = derivative(linear, segment.symbol, at, inside(segment.box, lagrangian.context))
    if total(segment.box, slope * segment.symbol(*segment.point)) != linear:
        return None
    tree = read_tensor(slope, segment.box[len(variable.ranges) :], environment)
    return None if any(isinstance(node, Conditional) for node in walk(tree)) else tree


def piece_minimum(piece: Piece, lagrangian: Lagrangian) -> Minimum:
    from proofs.duality.composite.minima import minimise

    first, slopes = piece.variables[0], {}
    for variable in piece.variables:
        if (slope := slope_of(variable, lagrangian)) is None:
            cause = f"the coefficient of `{variable.name}` in the Lagrangian has no one formula"
            raise UndecidedError(cause, lagrangian.problem.objective.span)
        slopes[variable.name] = slope
    with checked(f"the minimum over `{first.name}` of the {piece.function.name}", first.span):
        return minimise(piece, slopes, lagrangian.environment, lagrangian.context)


def conjugate_block(minimum: Minimum, lagrangian: Lagrangian) -> Block:
    function, least = minimum.function, lower(minimum.value, lagrangian.environment)
    lower_bound = weaken(apply(minimum.lower, assume(minimum.conditions), assume(minimum.domain)), ge(function, least))

    def greatest(bounded: Theorem) -> tuple[Theorem, Theorem]:
        bound = function - term_of(bounded)
        both = at_greatest(minimum, bounded, bound)
        return conjunct(both, minimum.conditions), conjunct(both, ge(least, bound))

    names, excess = tuple(x.name for x in minimum.variables), combine(eq(ZERO))
    return Block(
        "conjugate",
        names,
        function,
        least,
        minimum.value,
        minimum.gap,
        excess,
        lower_bound,
        greatest,
        minimum.conditions,
        minimum.constraints,
    )


def at_greatest(minimum: Minimum, bounded: Theorem, bound: Term) -> Theorem:
    """The conditions and `value >= bound`, from `function >= bound` for arbitrary variables in the domain."""
    everywhere = weaken(discharge(minimum.domain, bounded), implies(minimum.domain, ge(minimum.function, bound)))
    return apply(specialise(minimum.greatest, bound), generalise_all(minimum.variables, everywhere))


def inhabited(theorem: Theorem, minimum: Minimum, lagrangian: Lagrangian) -> Theorem:
    """The theorem without the hypothesis of the block's domain: were that empty, no bound would be greatest."""
    if minimum.domain == TRUE or minimum.domain not in theorem.hypotheses:
        return theorem
    least = lower(minimum.value, lagrangian.environment)

    def absurd(denial: Theorem) -> Theorem:
        bounded = weaken(clash(theorem, denial), ge(minimum.function, least + 1))
        return at_greatest(minimum, bounded, least + 1)

    return contradiction(theorem.conclusion, absurd)
