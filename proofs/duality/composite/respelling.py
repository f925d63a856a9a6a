"""Proofs that a term as it was typed equals the form in which its function's record writes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce

from proofs import kernel
from proofs.duality.composite.places import Place
from proofs.duality.composite.templates import Arguments, fill_expression
from proofs.duality.composite.uses import Use, match_at
from proofs.duality.proof_steps import index_by_index
from proofs.functions.recognition import Match
from proofs.functions.spelling import exponent_of
from proofs.kernel import (
    ZERO,
    Formula,
    Term,
    Theorem,
    all_of,
    combine,
    eq,
    gt,
    implies,
    instantiate,
    weaken,
)
from proofs.language.syntax import Expr, Power
from proofs.tactics import Context, Unproved, apply, attempt, by_cases, certify, prove
from proofs.tactics.identities import vanishes
from proofs.tactics.monomials import calls, nested_calls
from proofs.tactics.replacement import by_value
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
    typed = place.product(use.typed)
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


def _vanishing(term: Term, context: Context) -> Theorem:
    """`term = 0`: by the laws of exp where it has exponentials or logarithms, and else by search."""
    if (found := vanishes(term, context)) is not None:
        return found
    if calls(term, "sqrt", "max", "abs", "inv") and not calls(term, "log", "exp", "pow"):
        return attempt(eq(term), context) or _by_domain(term, context)
    try:
        return _by_domain(term, context) if calls(term, "log") else by_expansion(term, context)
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


def by_expansion(term: Term, context: Context) -> Theorem:
    """`term = 0`, by the laws of exp."""
    step = _EXPANSION.run(term, context)
    rest = vanishes(step.after, context) or prove(eq(step.after), context)
    return combine(eq(term), [(1, step.theorem), (1, rest)])
