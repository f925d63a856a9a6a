"""Strong duality, cited from the kernel with its premises proved or assumed."""

from __future__ import annotations

from proofs.duality import goals
from proofs.duality.dual import Derivation, weak_duality
from proofs.duality.reasoning import (
    for_each_of,
    from_both_sides,
    gathered,
    instantiated,
    summed_up,
    supposed,
    whichever,
)
from proofs.duality.transfer import at_point, carried
from proofs.kernel import (
    Formula,
    Symbol,
    Theorem,
    Value,
    all_of,
    assume,
    conjoin,
    conjunct,
    discharge,
    disjuncts,
    eq,
    fresh,
    ge,
    instantiate,
    le,
    product,
    specialise,
    strong_duality,
    substitute,
    weaken,
    within,
)
from proofs.tactics import apply, witness
from proofs.tactics.logic import generalise_all


def zero_gap(derived: Derivation) -> tuple[Theorem, Formula]:
    """Solutions of the two problems have equal objectives, under the premises that are returned with the theorem."""
    lagrangian, saddle = derived.lagrangian, derived.function.saddle
    primal, dual = saddle.primal, goals.apart(goals.program(derived.problem), saddle.primal)
    scheme = strong_duality(primal.variables, primal.sign * primal.objective, lagrangian.rows, primal.domain)
    convex, slater = (part.negation for part in disjuncts(scheme.conclusion)[:2])
    solved = assume(all_of(primal.optimal, dual.optimal))
    feasible = conjunct(solved, primal.feasible)
    premises = [_convex(derived) if not derived.function.elimination.minima else assume(convex)]
    if "strong_duality_affine" in scheme.cited:
        premises.append(witness(slater, primal.variables, lambda _: _row_by_row(derived, feasible)))
    else:
        premises.append(assume(slater))
    assumed = all_of(*(each for each in (convex, slater) if any(each in premise.hypotheses for premise in premises)))
    bounded = _in_rows(derived, conjunct(solved, primal.bounded(primal.objective)))
    certified = apply(specialise(apply(scheme, *premises), primal.sign * primal.objective), bounded)
    no_less = _dual_reaches(derived, certified, conjunct(solved, dual.bounded(dual.objective)), dual)
    no_more = apply(
        weak_duality(derived, lagrangian.problem, derived.problem, derived.simplification),
        feasible,
        conjunct(solved, dual.feasible),
    )
    theorem = from_both_sides(primal.objective - dual.objective, no_less, no_more)
    theorem = discharge(assumed, discharge(solved.conclusion, theorem))
    return weaken(theorem, goals.zero_gap(lagrangian.problem, derived.problem, assumed)), assumed


def _row_by_row(derived: Derivation, feasible: Theorem) -> Theorem:
    lagrangian = derived.lagrangian
    return conjoin(*(for_each_of(row.ranges, lagrangian.satisfied(row, feasible)) for row in lagrangian.rows))


def _in_rows(derived: Derivation, bounded: Theorem) -> Theorem:
    """A bound over the feasible set, where that is stated with one formula for each link of a chain."""
    lagrangian, primal = derived.lagrangian, derived.lagrangian.primal
    rows = all_of(
        primal.domain, *(row.each(eq(row.function) if row.equality else le(row.function)) for row in lagrangian.rows)
    )
    if rows == primal.feasible:
        return bounded
    others: dict[Symbol, Value] = {x: fresh(x) for x in primal.variables}
    feasible = supposed(gathered(primal.feasible, lagrangian.setting.assuming(rows)), [rows], others)
    bound = at_point(bounded, primal, others, feasible, primal.objective)
    return generalise_all(
        [x for x in others.values() if isinstance(x, Symbol)], discharge(instantiate(rows, others), bound)
    )


def _dual_reaches(derived: Derivation, certified: Theorem, bounded: Theorem, dual: goals.Program) -> Theorem:
    """The dual's solution reaches the primal's value, since some multipliers keep the Lagrangian above that."""
    function, saddle = derived.function, derived.function.saddle
    primal, first = saddle.primal, saddle.dual
    weights: list[Symbol] = [fresh(row.multiplier) for row in derived.lagrangian.rows]
    kept = [fresh(x) for x in saddle.kept]
    renamed: dict[Symbol, Value] = dict(zip(first.variables, [*weights, *kept], strict=True))
    if derived.simplification:
        bounded = carried(derived.simplification, function.problem, derived.problem, bounded, dual.objective)
    feasible = instantiate(first.feasible, renamed)
    reaches = ge(primal.sign * (substitute(first.objective, renamed) - primal.objective))
    both = assume(all_of(feasible, reaches))
    no_better = at_point(bounded, first, renamed, conjunct(both, feasible), dual.objective)
    theorem = summed_up(ge(primal.sign * (dual.objective - primal.objective)), no_better, conjunct(both, reaches))
    signs, above = (instantiate(each, renamed) for each in (saddle.signs, saddle.above(primal.objective)))
    found = assume(all_of(signs, above))
    infimum = apply(instantiated(derived.dual.theorems["infimum"], renamed), conjunct(found, signs))
    reached = apply(specialise(infimum, primal.objective), conjunct(found, above))
    return whichever(certified, weights, found.conclusion, whichever(reached, kept, both.conclusion, theorem))


def _convex(derived: Derivation) -> Theorem:
    """Quadratics lie below their chords, by `t*(1 - t)` times their part of degree 2 at the step."""
    lagrangian, t = derived.lagrangian, fresh("t", "real")
    variables = lagrangian.primal.variables
    directions = [fresh(x) for x in variables]
    share = product(assume(ge(t())), assume(le(t(), 1)))

    def chord(form: Theorem) -> Theorem:
        return product(share, instantiated(form, dict(zip(variables, directions, strict=True))))

    curvature = lagrangian.curvature
    chords = conjoin(
        chord(curvature.objective), *(for_each_of(row.ranges, chord(form)) for row, form in curvature.rows)
    )
    return generalise_all([*variables, *directions, t], discharge(within(t(), 0, 1), chords))
