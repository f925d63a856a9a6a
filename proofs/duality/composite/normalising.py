"""Minimising out the multiplier of `sum(p) = 1`, which turns a sum of exponentials into a log-sum-exp.

For positive `k/m` and `S`, the least value of `k*nu + S*exp(-m*nu)` is `k/m*(log(m*S/k) + 1)`.
"""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.composite.places import Place
from proofs.duality.composite.respelling import by_expansion
from proofs.duality.composite.uses import Use, degree, uses_in
from proofs.duality.programs import program
from proofs.duality.proof_steps import instantiated
from proofs.duality.same_value import Shortening, no_better_by
from proofs.functions.exponential import EXP
from proofs.functions.spelling import Context as Reader
from proofs.functions.spelling import product_of
from proofs.kernel import ONE, ZERO, Formula, Symbol, Term, Theorem, add, conjoin, from_monomial, ge, gt, substitute
from proofs.language import build
from proofs.language.syntax import Constraint, Declaration, Expr, Name, Problem
from proofs.language.trees import free_names, unshadowed
from proofs.meaning.lowering import symbol_of
from proofs.readback import read_term
from proofs.tactics import Context, certify, evident, simplify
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
    if len(uses) != 1 or uses[0].function is not EXP or not uses[0].place.ranges:
        return None
    (use,), nu, sign = uses, symbol_of(variable), program(problem).sign
    linear = [term for term in terms if variable.name in free_names(term) and term is not curved[0]]
    exponent = simplify(use.place.term(use.reading.arguments[0]), use.place.context).after
    k, m = sign * _rate(place.term(build.add(*linear)), nu), -_rate(exponent, nu)
    weight, inner = _coefficient(use)
    moving = {index for index, _, _ in use.place.intervals} | set(program(problem).variables)
    if not moving.isdisjoint(k.free | m.free) or not evident(gt(k * m), place.context):
        return None
    shift = add(from_monomial(*each) for each in exponent.monomials if moving.isdisjoint(from_monomial(*each).free))
    power = build.call("exp", read_term(exponent - shift + m * nu(), use.place.environment))
    mass = build.total(build.multiply(inner, power), use.place.ranges)
    if not evident(gt(place.term(mass)), place.context) or not evident(gt(sign * place.term(weight)), place.context):
        return None

    def plain(term: Term) -> Term:
        return simplify(term, place.context).after

    def tree(times: Term, plus: Term) -> Expr:
        return build.add(build.multiply(read(times), build.call("log", mass)), read(plus))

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
    theorem = _same_value(problem, after, nu, place.term(best), k / m, m, place.context)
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
    before: Problem, after: Problem, nu: Symbol, best: Term, scale: Term, rate: Term, context: Context
) -> Theorem:
    """The objectives differ by `scale*(exp(x) - 1 - x)`, where `x` is how far the exponents are from their best."""
    first, second = program(before), program(after)
    x = simplify(rate * (best - nu()), context).after
    excess = first.sign * (first.objective - second.objective)
    identity = by_expansion(excess - scale * (exp(x) - 1 - x), context)
    at_best = instantiated(identity, {nu: best})

    def no_worse(goal: Formula, _: Context) -> Theorem:
        return certify(ge(excess), [(1, identity), (scale, cited("exp_tangent", x))], context)

    def as_good(goal: Formula, _: Context) -> Theorem:
        return certify(ge(-substitute(excess, {nu: best})), [(-1, at_best)], context)

    return conjoin(
        no_better_by(before, after, {}, context, improves=no_worse),
        no_better_by(after, before, {nu: best}, context, improves=as_good),
    )
