"""Where a block is least: the slope is a subgradient of the function, spelled out by cases."""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.composite.conjugates import Summand
from proofs.duality.composite.tidying import settled
from proofs.duality.minimisation.results import Optimality
from proofs.duality.proof_steps import each_at_most, gathered, total
from proofs.functions.facts import case_text
from proofs.kernel import Term, Theorem, all_of, assume, combine, conjoin, conjunct, discharge, ge, le
from proofs.language.build import forall
from proofs.language.syntax import Statement
from proofs.language.trees import free_names
from proofs.tactics import Context, apply
from proofs.tactics.binders import sum_over


def optimality(summand: Summand, least: Term, same: Theorem) -> Optimality:
    """`same` says that `least` is minus the sum of the printed conjugates."""
    place, f = summand.place, summand.lemmas
    everything = replace(
        place, variables=place.variables.union(*(free_names(tree)[:1] for tree in summand.arguments.trees))
    )
    cases = [settled(summand.statement(case_text(*case)), everything) for case in summand.function.cases]
    statements = [each for each in cases if isinstance(each, Statement)]
    formulas = [place.formula(each) for each in statements]
    gain, conjugate = summand.term(f.gain), summand.term(f.conjugate)
    domain, conditions, stated = (
        all_of(*map(place.everywhere, parts)) for parts in (summand.domain, summand.conditions, formulas)
    )
    attained = le(-total(place.intervals, gain), least)
    printed = sum_over(place.intervals, summand.as_printed)

    known = summand.knowing(summand.domain, formulas)
    lemma = summand.instance("equality_if", *summand.own_point)
    premises = gathered(summand.formula(all_of(f.domain, f.subgradient)), known)
    reached = apply(lemma, summand.premise, premises)
    finite = [place.generalised(each) for each in summand.conditions_from(conjunct(reached, summand.finite))]
    whole = sum_over(place.intervals, conjunct(reached, ge(gain, conjugate)))
    least_here = combine(attained, [(1, whole), (-1, printed), (1, same)])
    sufficient = discharge(all_of(domain, stated), conjoin(*finite, least_here))

    known = summand.knowing(summand.domain, summand.conditions)
    given = (summand.premise, summand.finite_from(known), gathered(summand.formula(f.domain), known))
    each = apply(summand.instance("fenchel_young", *summand.own_point), *given)
    none = combine(le(total(place.intervals, conjugate - gain)), [(1, assume(attained)), (1, printed), (-1, same)])
    tight = each_at_most(place.intervals, each, none, Context())
    slope = apply(summand.instance("equality_only_if", *summand.own_point), *given, tight)
    shown = [place.generalised(gathered(formula, place.context.knowing(slope, *given))) for formula in formulas]
    necessary = discharge(all_of(domain, conditions, attained), conjoin(*shown))
    return Optimality(tuple(forall(place.ranges, each) for each in statements), sufficient, necessary)
