"""Minimising out the multiplier of `sum(p) = 1`, which turns a sum of exponentials into a log-sum-exp.

For positive `k/m` and `S`, the least value of `k*nu + S*exp(-m*nu)` is `k/m*(log(m*S/k) + 1)`. The
perspective `t*exp(u/t)` gives the perspective of log-sum-exp in the same way, with a maximum where `t = 0`.
"""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.composite.places import Place
from proofs.duality.composite.respelling import at_zero_scale, by_expansion
from proofs.duality.composite.uses import Use, degree, uses_in
from proofs.duality.programs import program
from proofs.duality.proof_steps import gathered, instantiated
from proofs.duality.same_value import Prover, Shortening, no_better_by
from proofs.duality.terms import part
from proofs.functions.exponential import EXP, SCALED_EXP
from proofs.functions.spelling import Context as Reader
from proofs.functions.spelling import product_of
from proofs.kernel import ONE, ZERO, Formula, Symbol, Term, Theorem, conjoin, ge, gt, substitute
from proofs.language import build
from proofs.language.syntax import Constraint, Declaration, Expr, Name, Problem
from proofs.language.trees import free_names, unshadowed
from proofs.meaning.lowering import symbol_of
from proofs.readback import read_term
from proofs.tactics import Context, by_cases, certify, evident, simplify
from proofs.tactics.lemmas import cited, exp, log


def normalised(problem: Problem, context: Context) -> Shortening | None:
    """The dual without a scalar multiplier that only shifts all the exponents in one sum, if it has one."""
    constrained = {name for constraint in problem.constraints for name in free_names(constraint)}
    for variable in reversed(problem.variables) if len(problem.variables) > 1 else ():
        free = not (variable.ranges or variable.shape or variable.name in constrained)
        if free and (found := _without(variable, problem, Place.of(problem, context))):
            return found
    return None


def _without(variable: Declaration, problem: Problem, place: Place) -> Shortening | None:
    terms = build.terms_of(unshadowed(problem.objective, place.environment.scope.names))
    curved = [term for term in terms if variable.name in free_names(term) and degree(term, place) > 1]
    uses = list(uses_in(curved[0], place)) if len(curved) == 1 else []
    if len(uses) != 1 or uses[0].function not in (EXP, SCALED_EXP) or not uses[0].place.ranges:
        return None
    (use,), nu, sign = uses, symbol_of(variable), program(problem).sign
    linear = [term for term in terms if variable.name in free_names(term) and term is not curved[0]]
    exponent = simplify(use.place.term(use.reading.arguments[0]), use.place.context).after
    k, m = sign * _rate(place.term(build.add(*linear)), nu), -_rate(exponent, nu)
    weight, inner = _coefficient(use)
    moving = {index for index, _, _ in use.place.intervals} | set(program(problem).variables)
    if not moving.isdisjoint(k.free | m.free) or not evident(gt(k * m), place.context):
        return None
    scale = use.reading.arguments[1] if use.function is SCALED_EXP else build.ONE
    if use.function is SCALED_EXP and not (isinstance(scale, Name) and scale.text != variable.name):
        return None
    t = place.term(scale)
    shift = part(_rate(exponent, *t.free) if t.free else exponent, lambda each: moving.isdisjoint(each.free))
    power = build.divide(read_term(exponent - shift * t + m * nu(), use.place.environment), scale)
    mass = build.total(build.multiply(inner, build.call("exp", power)), use.place.ranges)
    if not evident(gt(place.term(mass)), place.context) or not evident(gt(sign * place.term(weight)), place.context):
        return None

    def plain(term: Term) -> Term:
        return simplify(term, place.context).after

    def tree(times: Term, plus: Term) -> Expr:
        return build.add(build.multiply(read(times), scale, build.call("log", mass)), read(plus * t))

    def read(term: Term) -> Expr:
        return read_term(plain(term), place.environment)

    offset = shift + log(plain(sign * place.term(weight) * m / k))
    others = [term for term in terms if variable.name not in free_names(term)]
    rest = read(substitute(place.term(build.add(*linear)), {nu: ZERO}))
    after = replace(
        problem,
        variables=tuple(each for each in problem.variables if each != variable),
        objective=build.add(*others, rest, tree(sign * k / m, sign * k / m * (offset + 1))),
    )
    best = tree(1 / m, offset / m)
    theorem = _same_value(problem, after, nu, place.term(best), k / m, m, t, place.context)
    name = Name(variable.name)
    reason = ("No constraint has ", name, ", and the objective is best in it where its derivative is 0, at")
    return Shortening(problem, after, theorem, reason, (Constraint(build.compare(name, "=", best)),))


def _rate(term: Term, variable: Symbol) -> Term:
    return substitute(term, {variable: ONE}) - substitute(term, {variable: ZERO})


def _coefficient(use: Use) -> tuple[Expr, Expr]:
    """The exponential's coefficient, as a factor without the sum's indices and one with them."""
    indices = {axis.index for axis in use.place.ranges}
    reader = Reader(lambda part: not indices.isdisjoint(free_names(part)), use.place.shows)
    product = product_of(build.multiply(use.coefficient, use.reading.factor), reader)
    return product.constant, build.divide(build.multiply(*product.varying), build.multiply(*product.varying_divisors))


def _same_value(
    before: Problem, after: Problem, nu: Symbol, best: Term, size: Term, rate: Term, t: Term, context: Context
) -> Theorem:
    """The objectives differ by `size*t*(exp(x) - 1 - x)`, where `x` is how far the exponents are from their best."""
    first, second = program(before), program(after)
    excess, inside = first.sign * (first.objective - second.objective), context.assuming(*[gt(t)] * bool(t.free))
    x = simplify(rate * (best - nu()) / t, inside).after
    identity = by_expansion(excess - size * t * (exp(x) - 1 - x), inside)
    no_worse = certify(ge(excess), [(1, identity), (size * t, cited("exp_tangent", x))], inside)
    at_best = instantiated(identity, {nu: best})
    as_good = certify(ge(-substitute(excess, {nu: best})), [(-1, at_best)], inside)

    def by_scale(positive: Theorem | None) -> Prover:
        """From the proof for a positive scale, or else afresh; and where the scale is 0, by what a maximum is."""

        def prover(goal: Formula, local: Context) -> Theorem:
            def branch(case: Theorem) -> Theorem:
                if case.conclusion == gt(t):
                    return positive or gathered(goal, local.knowing(case))
                return at_zero_scale(goal, t, local.knowing(case), context)

            return by_cases(gt(t), goal, branch) if t.free else positive or gathered(goal, local)

        return prover

    return conjoin(
        no_better_by(before, after, {}, context, by_scale(None), by_scale(no_worse)),
        no_better_by(after, before, {nu: best}, context, by_scale(None), by_scale(as_good)),
    )
