"""Strong duality, cited from the kernel with its premises proved or assumed."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from proofs.duality.dual import Derivation, weak_duality
from proofs.duality.programs import program
from proofs.duality.proof_steps import (
    any_entry,
    combination,
    equal,
    for_each_of,
    from_both_sides,
    gathered,
    indices_of,
    instantiated,
    relieved,
    summed_up,
    supposed,
    whichever,
)
from proofs.duality.same_value import at_point, carried
from proofs.duality.terms import family_for
from proofs.kernel import (
    Formula,
    Quantifier,
    Row,
    Symbol,
    Theorem,
    Value,
    all_of,
    assume,
    conjoin,
    conjunct,
    conjuncts,
    degree,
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
from proofs.meaning import goals
from proofs.tactics import apply, cut, term_of, witness
from proofs.tactics.logic import added, generalise_all, specialise_all


def zero_gap(derived: Derivation) -> tuple[Theorem, Formula]:
    """Solutions of the two problems have equal objectives, under Slater's condition if need be: theorem and goal."""
    lagrangian, saddle = derived.lagrangian, derived.function.saddle
    primal, dual = saddle.primal, goals.apart(program(derived.problem), saddle.primal)
    rows = [replace(row, multiplier=_plain(row.multiplier)) for row in lagrangian.rows]
    scheme = strong_duality(primal.variables, primal.sign * primal.objective, rows, primal.domain)
    convex, slater = (part.negation for part in disjuncts(scheme.conclusion)[:2])
    solved = assume(all_of(primal.optimal, dual.optimal))
    feasible = conjunct(solved, primal.feasible)
    premises = [weaken(_convex(derived), convex)]
    if "strong_duality_affine" in scheme.cited:
        premises.append(witness(slater, primal.variables, lambda _: _row_by_row(derived, feasible)))
    else:
        premises.append(assume(slater))
    assumed = all_of(*(slater for premise in premises if slater in premise.hypotheses))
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
    goal = goals.zero_gap(lagrangian.primal, program(derived.problem), assumed)
    return weaken(theorem, goal), goal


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
    weights = [_plain(row.multiplier) for row in derived.lagrangian.rows]
    values = [_symmetric_part(row.multiplier, each) for row, each in zip(derived.lagrangian.rows, weights, strict=True)]
    kept = [fresh(x) for x in saddle.kept]
    renamed: dict[Symbol, Value] = dict(zip(first.variables, [*values, *kept], strict=True))
    if derived.simplification:
        bounded = carried(
            derived.simplification,
            program(function.problem),
            program(derived.problem),
            bounded,
            dual.objective,
        )
    feasible = instantiate(first.feasible, renamed)
    reaches = ge(primal.sign * (substitute(first.objective, renamed) - primal.objective))
    both = assume(all_of(feasible, reaches))
    no_better = at_point(bounded, first, renamed, conjunct(both, feasible), dual.objective)
    theorem = summed_up(ge(primal.sign * (dual.objective - primal.objective)), no_better, conjunct(both, reaches))
    signs, above = (instantiate(each, renamed) for each in (saddle.signs, saddle.above(primal.objective)))
    found = assume(all_of(signs, above))
    infimum = apply(instantiated(derived.dual.theorems["infimum"], renamed), conjunct(found, signs))
    reached = apply(specialise(infimum, primal.objective), conjunct(found, above))
    theorem, given = whichever(reached, kept, both.conclusion, theorem), certified.conclusion
    for weight in weights:
        given = cast(Quantifier, given).at(weight)
    if given != found.conclusion:
        same_bound = _reworded_bound(conjunct(assume(given), conjuncts(given)[-1]), above, derived)
        theorem = cut(theorem, conjoin(gathered(signs, derived.lagrangian.setting.assuming(given)), same_bound))
    return whichever(certified, weights, given, theorem)


def _plain(multiplier: Symbol) -> Symbol:
    """The cited theorem gives multipliers with no symmetry. Only the symmetric part of one enters the Lagrangian."""
    return fresh("u", "real", multiplier.arity)


def _symmetric_part(multiplier: Symbol, plain: Symbol) -> Value:
    return family_for(multiplier, *any_entry(plain)) if multiplier.symmetric else plain


def _reworded_bound(bounded: Theorem, goal: Formula, derived: Derivation) -> Theorem:
    """A bound on a Lagrangian over the domain, where the goal writes the same Lagrangian in another way."""
    primal = derived.lagrangian.primal
    point = [fresh(x) for x in primal.variables]
    inside = assume(instantiate(primal.domain, dict(zip(primal.variables, point, strict=True))))
    known, wanted = (apply(specialise_all(each, point), inside) for each in (bounded, assume(goal)))
    same = equal(term_of(wanted), term_of(known), derived.lagrangian.setting)
    there = discharge(inside.conclusion, summed_up(ge(term_of(wanted)), known, same))
    return weaken(generalise_all(point, there), goal)


def _convex(derived: Derivation) -> Theorem:
    """Each piece lies below its chords, and each quadratic by `t*(1 - t)` times its part of degree 2 at the step."""
    lagrangian, t = derived.lagrangian, fresh("t", "real")
    primal, curvature = lagrangian.primal, lagrangian.curvature
    directions = {x: fresh(x) for x in primal.variables}
    share = product(assume(ge(t())), assume(le(t(), 1)))
    pieces = zip(derived.split.pieces, derived.function.minimisation.minima, strict=True)
    chords = [(piece.constraint, minimum.convexity(directions, t)) for piece, minimum in pieces]

    def below_chord(row: Row | None, forms: list[Theorem]) -> Theorem:
        name, indices = (row.multiplier.name, indices_of(row.ranges)) if row else (None, [])
        parts = [product(share, instantiated(form, directions)) for form in forms]
        parts += [chord.at(indices) for constraint, chord in chords if constraint == name]
        return for_each_of(row.ranges if row else (), added(ge, *parts))

    curved = [row for row in lagrangian.rows if degree(row.function, frozenset(directions)) > 1]
    rows = [below_chord(row, [form for own, form in curvature.rows if own == row]) for row in curved]
    between = instantiate(primal.domain, {x: combination((1, x), (t(), step)) for x, step in directions.items()})
    within_domain = gathered(between, lagrangian.setting.knowing(*(chord.domain for _, chord in chords)))
    theorem = conjoin(within_domain, below_chord(None, [curvature.objective]), *rows)
    end = instantiate(primal.domain, {x: combination((1, x), (1, step)) for x, step in directions.items()})
    segment = all_of(within(t(), 0, 1), primal.domain, end)
    # A function's domain has both ends of an interval in one statement, where the problem's has one for each.
    stray = [each for each in theorem.hypotheses if not each.free.isdisjoint([*directions, *directions.values()])]
    theorem = relieved(theorem, stray, lagrangian.setting.assuming(segment))
    return generalise_all([*directions, *directions.values(), t], discharge(segment, theorem))
