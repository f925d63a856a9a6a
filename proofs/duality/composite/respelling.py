"""Proofs that a term as it was typed equals the form in which its function's record writes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product

from proofs import kernel
from proofs.duality.composite.places import Place
from proofs.duality.composite.templates import Arguments, fill_expression
from proofs.duality.composite.uses import Use, match_at
from proofs.duality.proof_steps import index_by_index
from proofs.functions.recognition import Match
from proofs.functions.spelling import Context as Reader
from proofs.functions.spelling import exponent_of, product_of
from proofs.kernel import (
    ONE,
    ZERO,
    Call,
    Formula,
    Term,
    Theorem,
    add,
    all_of,
    call,
    combine,
    eq,
    gt,
    implies,
    instantiate,
    weaken,
)
from proofs.language.syntax import Expr, Power
from proofs.tactics import Context, Equation, Unproved, apply, attempt, by_cases, certify, prove, rewrite
from proofs.tactics.identities import vanishes
from proofs.tactics.lemmas import equal_images, exp, log, log_of_exp
from proofs.tactics.monomials import by_power, calls, nested_calls
from proofs.tactics.replacement import by_value, replaced
from proofs.tactics.simplification import Simplifier

_EXPANSION = Simplifier(canonical=True, roots_as_exp=True)


def _difference(typed: Expr, match: Match, place: Place) -> Term:
    reading = match.reading
    value = fill_expression(
        match.function.value,
        Arguments(reading.arguments, reading.ranges, reading.parameter, dict(reading.constants)),
        place,
    )
    return place.term(reading.factor) * place.term(value) + place.term(reading.rest) - place.term(typed)


def respelled(use: Use, place: Place) -> Theorem:
    """`factor*f(arguments) + rest = typed`, at a place that knows the function's domain."""
    difference = _difference(use.typed, Match(use.function, use.reading), place)
    if (plain := vanishes(difference, place.context)) is not None:
        return plain
    typed = product_of(use.typed, Reader(place.varies, place.shows))
    place = place.knowing(*_positive_powers(typed.varying_divisors, place))
    if typed.sole and typed.sole != use.typed and (core := match_at(typed.sole, use.place)):
        bare = _vanishing(_difference(typed.sole, core, place), place.context)
        return certify(eq(difference), [(place.term(typed.constant), bare)], place.context)
    return _vanishing(difference, place.context)


def _positive_powers(divisors: Iterable[Expr], place: Place) -> Iterator[Theorem]:
    """`(x - 1)^2 > 0` where `x - 1 > 0`, which no longer shows once the power is multiplied out."""
    for power in (each for each in divisors if isinstance(each, Power)):
        count = exponent_of(power) or 0
        if count > 1 and count % 1 == 0 and (base := attempt(gt(place.term(power.base)), place.context, effort=1)):
            yield reduce(kernel.product, [base] * int(count))


def same(left: Term, right: Term, context: Context) -> Theorem:
    """`left = right`, where they differ in form only, even inside the arguments of functions."""
    difference = left - right
    if (found := vanishes(difference, context)) is not None:
        return found
    for a, b in product(nested_calls(left), nested_calls(right)):
        if a is not b and a.function == b.function != "inv" and (equal := _congruent(a, b, context)):
            step = rewrite(left, [Equation(equal, a.term)], context)
            if step.after != left:
                return combine(eq(difference), [(1, step.theorem), (1, same(step.after, right, context))])
    return prove(eq(difference), context)


def _congruent(a: Call, b: Call, context: Context) -> Theorem | None:
    steps = []
    for k, (mine, theirs) in enumerate(zip(a.arguments, b.arguments, strict=True)):
        flipped = vanishes(mine + theirs, context) if a.function == "abs" else None
        if (equal := flipped or vanishes(mine - theirs, context)) is None:
            return None
        before, after = b.arguments[:k], a.arguments[k + 1 :]
        image = lambda hole: call(a.function, *before, hole, *after)  # noqa: B023, E731
        steps.append((1, equal_images(image, mine, -theirs if flipped else theirs, equal)))
    return combine(eq(a.term, b.term), steps)


def _vanishing(term: Term, context: Context) -> Theorem:
    """`term = 0`: by the laws of exp where it has exponentials or logarithms, and else by search."""
    if (found := vanishes(term, context)) is not None:
        return found
    if calls(term, "sqrt", "max", "abs", "inv") and not calls(term, "log", "exp", "pow"):
        return attempt(eq(term), context) or _by_domain(term, context)
    try:
        return _by_logarithms(term, context) if calls(term, "log") else by_expansion(term, context)
    except Unproved:
        return _by_domain(term, context)


def _by_domain(term: Term, context: Context) -> Theorem:
    """By whether a perspective's scale, or a power's base, is positive."""
    for scale in (atom.arguments[0] for atom in nested_calls(term) if atom.function in ("inv", "pow")):
        if attempt(gt(scale), context, effort=1) is None:
            return by_cases(gt(scale), eq(term), lambda case: prove(eq(term), context.knowing(case)))
    return prove(eq(term), context)


def at_zero_scale(goal: Formula, scale: Term, known: Context, setting: Context) -> Theorem:
    """The goal, where what is `known` beyond the setting makes a scalar variable 0. That is put in throughout."""
    (t,) = scale.free
    facts = [fact for fact in known.facts if fact not in setting.facts and gt(scale).negation != fact.conclusion]
    whole = implies(all_of(*(fact.conclusion for fact in facts)), goal)
    there = index_by_index(instantiate(whole, {t: ZERO}), setting)
    return weaken(apply(by_value(whole, t, ZERO, prove(eq(t()), known), there), *facts), goal)


def _by_logarithms(term: Term, context: Context) -> Theorem:
    """A factor times a sum of logarithms is 0 if the factor is, or if the sum's exponential is 1."""
    logarithms = {atom: by_power(term, atom).get(1, term * 0) for atom in calls(term, "log")}
    factor = next(iter(logarithms.values()))
    lead, size = factor.monomials[-1]
    exponent = add(atom.term * (own.coefficient(lead) / size) for atom, own in logarithms.items())
    if factor.constant is not None:
        exponent = term / factor

    def branch(case: Theorem) -> Theorem:
        local = context.knowing(case)
        if case.conclusion == eq(factor):
            return certify(eq(term), [(exponent, case)], local)
        signs = [prove(gt(atom.arguments[0]), local) for atom in logarithms]
        signs += [replaced(sign, lambda positive: _EXPANSION.run(positive, local).theorem) for sign in signs]
        unit = by_expansion(exp(exponent) - 1, local.knowing(*signs))
        zero = combine(eq(exponent), [(1, equal_images(log, exp(exponent), ONE, unit)), (-1, log_of_exp(exponent))])
        return certify(eq(term), [(factor, zero)], local)

    return by_cases(eq(factor), eq(term), branch)


def by_expansion(term: Term, context: Context) -> Theorem:
    """`term = 0`, by the laws of exp."""
    step = _EXPANSION.run(term, context)
    rest = vanishes(step.after, context) or prove(eq(step.after), context)
    return combine(eq(term), [(1, step.theorem), (1, rest)])
