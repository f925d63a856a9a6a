"""Inequalities between sums of any length: by a tangent at the mean, by logarithms, and by a discriminant."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from proofs.kernel import (
    ONE,
    ZERO,
    Atom,
    Entry,
    Relation,
    Term,
    Theorem,
    add,
    assume,
    combine,
    derivative,
    discharge,
    eq,
    family,
    forall,
    fresh,
    from_monomial,
    ge,
    generalise,
    gt,
    le,
    relation,
    specialise,
    substitute,
    sum_termwise,
    summation,
)
from proofs.tactics import lemmas
from proofs.tactics.binders import Opening, openings
from proofs.tactics.context import Context
from proofs.tactics.evidence import detach, evident, ground_facts, instance
from proofs.tactics.identities import certify
from proofs.tactics.lemmas import log
from proofs.tactics.logic import apply, by_cases, contradiction, generalise_all, specialise_all, term_of
from proofs.tactics.methods.one_variable import of_real_numbers
from proofs.tactics.monomials import by_power, calls
from proofs.tactics.products import products
from proofs.tactics.scalars import in_general, is_plausible, is_smooth, unknowns, with_values
from proofs.tactics.search import prove
from proofs.tactics.simplification import Simplifier
from proofs.tactics.strategies import Subgoal


def by_tangents(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Jensen's argument: each term of a sum lies above its tangent at a mean, and the tangents add up to the bound."""
    opening = next(openings(goal.term), None) if goal.sign != "=" else None
    if opening is None:
        return None
    entries = [atom for atom in unknowns(opening.body) if opening.index in atom.free]
    curved = [atom for atom in entries if _is_curved(opening.body, atom)]
    if len(entries) > 2 or not all(isinstance(atom, Entry) for atom in entries):
        return None
    for x in curved:
        for scale, mean in _means(opening, x, [atom.term for atom in entries if atom != x], context):
            if each := _above_tangent(opening, x, scale, mean, context, subgoal):
                whole = sum_termwise(opening.index, 1, opening.count, each)
                rest = Simplifier(canonical=True).run(goal.term - term_of(whole), context)
                if found := subgoal(relation(goal.sign, rest.after), context):
                    return combine(goal, [(1, whole), (1, found), (1, rest.theorem)])
    return None


def _is_curved(term: Term, x: Atom) -> bool:
    inside = any(is_smooth(atom) and x in unknowns(atom.term) for atom in term.atoms)
    return inside or max(by_power(term, x)) > 1


def _means(opening: Opening, x: Atom, others: list[Term], context: Context) -> Iterator[tuple[Term, Term]]:
    """Pairs whose product may be `x` where the goal is tight: a mean, perhaps weighted, or a share of a family."""

    def total(body: Term) -> Term:
        whole = summation(opening.index, 1, opening.count, body)
        for known in (each for each in ground_facts(context) if each.sign == "=" and len(whole.monomials) == 1):
            if rate := known.term.coefficient(whole.monomials[0][0]):
                return whole - known.term / rate
        return whole

    for other in others:
        yield ONE, total(other * x.term) / total(other)
        yield other, total(x.term) / total(other)
    if not others:
        yield ONE, total(x.term) / opening.count


def _above_tangent(
    opening: Opening, x: Atom, scale: Term, mean: Term, context: Context, subgoal: Subgoal
) -> Theorem | None:
    t, m = fresh("t", "real"), fresh("m", "real")
    body, point = with_values(opening.body, {x: t()}), scale * (m() if mean.constant is None else mean)
    value, slope = (substitute(term, {t: point}) for term in (body, derivative(body, t).slope))
    gap = ge(opening.body - value - slope * (x.term - point))
    local = context.within(opening.index, 1, opening.count)
    signs = [gt(m())] if m in point.free and evident(ge(x.term), local) else []
    local = local.assuming(*signs)
    if not is_plausible(gap, local) or (found := in_general(gap, local, of_real_numbers)) is None:
        return None
    if m not in point.free:
        return found
    positive = [proof for _ in signs if (proof := subgoal(gt(mean), context))]
    general = generalise(m, discharge(gt(m()), found) if signs else found)
    return apply(specialise(general, mean), *positive) if len(positive) == len(signs) else None


def by_logarithms(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Compare two positive sides by their logarithms, which turn a product into a sum and a power into a product."""
    high = add(from_monomial(m, c) for m, c in goal.term.monomials if c > 0)
    low = high - goal.term
    if goal.sign == "=" or not (products(goal.term) or (calls(goal.term, "pow") and len(goal.term.monomials) == 2)):
        return None
    if not all(evident(gt(side), context) for side in (low, high)):
        return None
    step = Simplifier(canonical=True).run(log(high) - log(low), context)
    if (found := subgoal(relation(goal.sign, step.after), context)) is None:
        return None

    def absurd(denial: Theorem) -> Theorem:
        rises = (lemmas.log_monotone if goal.sign == ">" else lemmas.log_strictly_monotone)(high, low)
        reversed_ = detach(rises, (ge if goal.sign == ">" else gt)(log(low), log(high)), context.knowing(denial))
        return combine(gt(0), [(1, reversed_), (1, found), (1, step.theorem)])

    return contradiction(goal, absurd)


def by_discriminant(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """A form that is never negative is not so at `u + t*v`, for any `t`. That is Cauchy-Schwarz for this form."""
    vectors = sorted((x for x in goal.free if x.sort == "real" and x.arity == 1), key=lambda x: x.key)[:3]
    forms = [each for each in context.universals if [(x.sort, x.arity) for x in each.variables] == [("real", 1)]]
    t, k, facts = fresh("t", "real"), fresh(), []
    for form, (u, v) in ((form, pair) for form in forms for pair in combinations(vectors, 2)):
        line = instance(form, [family([k], u(k()) + t() * v(k()))], context)
        if line and isinstance(line.conclusion, Relation) and line.conclusion.sign == ">=":
            parts = by_power(term_of(line), t().atoms[0])
            if set(parts) == {0, 1, 2}:
                facts.append(
                    apply(specialise_all(_discriminant(), map(parts.__getitem__, (2, 1, 0))), generalise(t, line))
                )
    return subgoal(goal, context.knowing(*facts)) if facts else None


@cache
def _discriminant() -> Theorem:
    """If `a*t^2 + b*t + c >= 0` for all `t`, then `b^2 <= 4*a*c`."""
    names, t = [fresh(name, "real") for name in "abc"], fresh("t", "real")
    a, b, c = (name() for name in names)
    never_negative, goal = forall(t, ge(a * t() ** 2 + b * t() + c)), le(b**2, 4 * a * c)

    def at(point: Term) -> Theorem:
        return specialise(assume(never_negative), point)

    def curved(case: Theorem) -> Theorem:
        if case.conclusion == gt(a):
            return certify(goal, [(4 * a, at(-b / (2 * a)))], Context().knowing(case))
        return by_cases(eq(b), goal, lambda other: flat(Context().knowing(case, other)))

    def flat(context: Context) -> Theorem:
        if not evident(eq(b), context):
            far = (c + 1) / b
            return prove(goal, context.knowing(certify(ge(a * far**2 - 1), [(1, at(-far))], context)))
        return prove(goal, context.knowing(at(ZERO), at(1 - c / a)))

    return generalise_all(names, discharge(never_negative, by_cases(gt(a), goal, curved)))
