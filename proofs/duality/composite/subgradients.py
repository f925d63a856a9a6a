"""Where a block is least: the slope is a subgradient of the function, spelled out by cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

from proofs.duality.composite.conjugates import Summand
from proofs.duality.composite.places import Place
from proofs.duality.composite.tidying import as_magnitude, cancelled, minus, settled, tidy_comparison, unsigned
from proofs.duality.minimisation.results import Optimality
from proofs.duality.proof_steps import each_at_most, gathered, instantiated
from proofs.functions.facts import WEIGHT, case_text
from proofs.functions.matrices import SEMIDEFINITE
from proofs.functions.theorems import specialised_to, theorem
from proofs.kernel import (
    TRUE,
    ZERO,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    call,
    combine,
    conjoin,
    conjunct,
    discharge,
    eq,
    from_monomial,
    ge,
    gt,
    implies,
    instantiate,
    le,
    symbol,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Comparison, Connective, Constraint, Expr, Negate, Power, Quantified, Statement
from proofs.language.trees import free_names, map_children
from proofs.readback import read_term
from proofs.tactics import Context, Unproved, apply, prove
from proofs.tactics.binders import sum_over, total
from proofs.tactics.monomials import calls, compared_terms

_BASE, _EXPONENT = symbol("b"), symbol("e")


def optimality(summand: Summand, least: Term, same: Theorem) -> Optimality:
    """`same` says that `least` is minus the sum of the printed conjugates."""
    arguments = (free_names(tree)[:1] for tree in summand.arguments.trees)
    place = replace(summand.place, variables=summand.place.variables.union(*arguments))
    cases = [settled(summand.statement(case_text(*case)), place) for case in summand.function.cases]
    statements = [each for each in cases if isinstance(each, Statement)]
    with suppress(Unproved):
        sides = compared_terms(summand.formula(summand.lemmas.subgradient))
        powers = dict.fromkeys(atom.arguments for side in sides for atom in calls(side, "pow"))
        laws = [instantiated(_power_law(), {_BASE: b, _EXPONENT: e}) for b, e in powers]
        return _proved(summand, [_plainly(each, place) for each in _only_case(statements)], least, same, laws)
    return _proved(summand, statements, least, same, [])


@cache
def _power_law() -> Theorem:
    b, e = _BASE(), _EXPONENT()
    return prove(implies(gt(b), eq(call("pow", b, e) / b, call("pow", b, e - 1))), Context())


def _only_case(statements: Sequence[Statement]) -> Sequence[Statement]:
    """`u > 0` and `s = log(u)`, in place of `u > 0 implies s = log(u)` and `u != 0`."""
    edges = {each.operands: each for each in statements if isinstance(each, Comparison) and each.relations == ("!=",)}
    match [each for each in statements if each not in edges.values()]:
        case [Connective("implies", (Comparison(inside, (">",)), _) as both)] if [inside] == list(edges):
            return both
    return statements


def _plainly(node: Statement, place: Place) -> Statement:
    """With no sign on both sides, no constants beside a slope, and no power over its own base."""
    inner = place.under(node)
    tree = map_children(node, lambda child: _plainly(child, inner) if isinstance(child, Statement) else child)
    if isinstance(tree, Comparison):
        sides = tuple(cancelled(_one_power(as_magnitude(side), place), place) for side in tree.operands)
        tree = tidy_comparison(replace(tree, operands=_without_common_terms(sides, place)), place)
        others = build.terms_of(tree.operands[1])
        negative = [unsigned(side) != side for side in tree.operands]
        if (
            tree.relations == ("=",)
            and negative[0]
            and (len(others) == 1 or any(isinstance(each, Negate) for each in others))
        ):
            tree = replace(tree, operands=tuple(map(minus, tree.operands)))
        elif tree.relations == ("<=", "<=") and negative[1]:
            tree = replace(tree, operands=tuple(map(minus, tree.operands[::-1])))
    return tree


def _without_common_terms(sides: tuple[Expr, ...], place: Place) -> tuple[Expr, ...]:
    """`s` and `w*log(u)`, for `s + w` and `w*(log(u) + 1)`."""
    if len(sides) != 2 or any(map(place.shape, sides)):
        return sides
    left, right = map(place.term, sides)
    common = add(from_monomial(*each) for each in left.monomials if each in right.monomials)
    return sides if common == ZERO else tuple(read_term(each - common, place.environment) for each in (left, right))


def _one_power(expr: Expr, place: Place) -> Expr:
    """`3*u^2` for `3*u^3/u`, and `-3*u^2` for `3*(-u)^3/u`."""
    product = place.product(expr)
    for power in (each for each in product.factors if isinstance(each, Power)):
        for sign, below in ((1, power.base), (-1, build.negate(power.base))):
            if below in product.divisors:
                exponent = read_term(place.term(power.exponent) - 1, place.environment)
                value, lower = build.constant_of(exponent), build.power(power.base, exponent)
                if value == Fraction(1, 2):
                    lower = build.call("sqrt", power.base)
                elif value is not None and value.denominator == 1 and sign < 0:
                    sign, lower = sign * (-1) ** value.numerator, build.power(below, exponent)
                factors = tuple(lower if each == power else each for each in product.factors)
                divisors = tuple(each for each in product.divisors if each != below)
                return replace(product, coefficient=sign * product.coefficient, factors=factors, divisors=divisors).tree
    return expr


def _proved(
    summand: Summand, statements: Sequence[Statement], least: Term, same: Theorem, laws: Sequence[Theorem]
) -> Optimality:
    place, f = summand.place, summand.lemmas
    formulas = [place.formula(each) for each in statements]
    gain, conjugate = summand.term(f.gain), summand.term(f.conjugate)
    domain, conditions, stated = (
        all_of(*map(place.everywhere, parts)) for parts in (summand.domain, summand.conditions, formulas)
    )
    attained = le(-total(place.intervals, gain), least)
    printed = sum_over(place.intervals, summand.as_printed)

    known = summand.knowing(summand.domain, formulas).knowing(*laws)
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
    shown = [place.generalised(gathered(formula, place.context.knowing(slope, *given, *laws))) for formula in formulas]
    necessary = discharge(all_of(domain, conditions, attained), conjoin(*shown))
    everywhere = tuple(build.forall(place.ranges, each) for each in statements)
    return Optimality(everywhere, sufficient, necessary, cone=summand.function is SEMIDEFINITE)


def sparsity(summand: Summand, conditions: Callable[[], Optimality]) -> tuple[Statement, Theorem] | None:
    """`norm(s) < w implies u = 0`, for any norm: Young's inequality at a smaller weight leaves `norm(u) <= 0`."""
    match summand.constraints:
        case [Constraint(Comparison((size, weight), ("<=",)), ())] if summand.function.vector:
            room = build.compare(size, "<", weight)
        case _:
            return None
    place, f, stated = summand.place, summand.lemmas, conditions().statements
    if f.conjugate != ZERO or f.domain != TRUE or summand.arguments.ranges:
        return None
    zero = build.compare(summand.arguments.trees[0], "=", build.ZERO)
    formulas = [place.formula(each.body if place.ranges and isinstance(each, Quantified) else each) for each in stated]
    known = summand.knowing(formulas).assuming(place.formula(room))
    lemma = summand.instance("equality_if", *summand.own_point)
    reached = apply(lemma, summand.premise, gathered(summand.formula(f.subgradient), known))
    smaller = (place.term(size) + summand.term(WEIGHT())) / 2
    values = summand.values | {WEIGHT: smaller}
    symbols = (*f.constants, WEIGHT, *f.slopes, *f.arguments)
    young = specialised_to(theorem(f, "fenchel_young"), [values[each] for each in symbols], place.context)
    young = apply(young, gathered(instantiate(all_of(f.premise, f.finite), values), known.knowing(summand.parameter)))
    facts = known.knowing(conjunct(reached, ge(summand.term(f.gain))), young)
    vanishes = prove(place.formula(zero), place.context.knowing(prove(le(summand.term(f.convex)), facts)))
    claim = Connective("implies", (room, zero))
    everywhere = place.generalised(weaken(discharge(place.formula(room), vanishes), place.formula(claim)))
    return build.forall(place.ranges, claim), everywhere
