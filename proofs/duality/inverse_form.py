"""Dorn's form in closed form, where its matrix is definite: `M*x + q = 0` turns `x'M*x` into `q'inv(M)*q`.

The matrix holds multipliers, as `P0 + sum(lambda[i]*P[i])` does in a problem with quadratic constraints.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from proofs.duality.curvature import evidently_convex
from proofs.duality.derivatives import derivative
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.programs import program
from proofs.duality.proof_steps import gathered, summed_up
from proofs.duality.same_value import Prover, Shortening, no_better_by
from proofs.duality.spectra import applied
from proofs.duality.stationarity import content
from proofs.duality.terms import holding, of_degree
from proofs.functions.theorems import specialised_to
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Quantifier,
    Theorem,
    Value,
    assume,
    conjoin,
    conjunct,
    conjuncts,
    discharge,
    eq,
    family,
    fresh,
    ge,
    generalise,
    implies,
    le,
    specialise,
    substitute,
    summation,
    symbol,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import Call, Constraint, Problem
from proofs.language.trees import free_names
from proofs.meaning.definedness import meaning_of_inv
from proofs.meaning.lowering import for_all, lower_tensor
from proofs.readback import read_tensor
from proofs.tactics import Context, Unproved, apply, certify, prove, term_of
from proofs.tactics.binders import inside

_NAMES = (
    symbol("n", "size"),
    symbol("M", arity=2, symmetric=True),
    symbol("N", arity=2),
    symbol("q", arity=1),
    symbol("x", arity=1),
)


def with_inverse(problem: Problem, form: StandardForm, variable: Variable) -> Shortening | None:
    """The dual without a vector of the primal that stands in one equation, and in a quadratic form of the objective."""
    x, sign = variable.symbol, -form.typed.sign
    rows = [row for row in form.rows if x in row.term.free]
    quadratic = -sign * holding(form.objective, [x])
    if len(variable.box) != 1 or len(rows) != 1 or rows[0].sign != "=" or len(rows[0].intervals) != 1:
        return None
    ((i, low, size),), j, segment = variable.box, fresh("j"), form.segment(variable)
    axes = [(i, ONE, size), (j, ONE, size)]
    if low != ONE or quadratic == ZERO or quadratic != of_degree(quadratic, [x], 2) or not segment.declaration.shape:
        return None
    local, environment = inside(axes, form.setting), form.typed.environment
    slope = derivative(quadratic, x, [i()], local)
    hessian, row = derivative(slope, x, [j()], local), substitute(rows[0].term, {rows[0].intervals[0][0]: i})
    scale, share = abs(content(hessian)), content(holding(row, [x])) / content(slope)
    if holding(row, [x]) != share * slope or holding(hessian, form.symbols) == hessian:
        return None
    offset = (row - holding(row, [x])) / (share * scale)
    matrix = read_tensor(hessian / scale, axes, environment)
    inverse, vector = Call("inv", (matrix,)), read_tensor(offset / content(offset), axes[:1], environment)
    depth = scale / 2 * content(offset) ** 2
    value = build.multiply(build.number(depth), build.transpose(vector), inverse, vector)
    value = build.negate(value) if sign > 0 else value
    after = replace(
        problem,
        variables=tuple(each for each in problem.variables if each.name != x.name),
        objective=build.add(
            *(term for term in build.terms_of(problem.objective) if x.name not in free_names(term)), value
        ),
        constraints=tuple(each for each in problem.constraints if x.name not in free_names(each)),
    )
    best = build.scale(build.number(-content(offset)), build.multiply(inverse, vector))
    entries = (lower_tensor(each, environment).at(i(), j()) for each in (matrix, inverse))
    values: tuple[Value, ...] = (size, *(family([i, j], each) for each in entries), family([i], offset), x)
    system = _System(form, values, variable.filled(lower_tensor(best, environment).at(i())))
    reason = ("The matrix ", matrix, " is positive definite, so the equation can be solved:")
    equation = Constraint(build.compare(build.member(segment.declaration), "=", best))
    return Shortening(problem, after, system.same_value(problem, after), reason, (equation,))


@dataclass(frozen=True)
class _System:
    """The equation `M*x + q = 0`, with the `values` for the names of `inverse.proof`, and its `solution`."""

    form: StandardForm
    values: tuple[Value, ...]
    solution: Value

    def lemma(self, name: str, context: Context, x: Value | None = None) -> Theorem:
        values = dict(zip(_NAMES, (*self.values[:-1], x or self.values[-1]), strict=True))
        return applied("inverse", name, values, partial(gathered, context=context))

    def facts(self, context: Context) -> Context:
        """With the matrix positive definite, and with what its inverse is."""
        context = context.knowing(definite(self.values[0], self.values[1], self.form, context))
        products = inverse_products(self.values[:2], self.lemma("injective", context), context)
        return context.knowing(self.lemma("positive", context), *products)

    def same_value(self, before: Problem, after: Problem) -> Theorem:
        setting, x = self.form.setting, self.form.symbols.difference(program(after).variables)
        first = self.facts(setting.assuming(program(before).feasible))
        second = self.facts(setting.assuming(program(after).feasible))
        second = second.knowing(self.lemma("solves", second))

        def level(known: Context, point: Value | None) -> Prover:
            def gain(goal: Formula, _: Context) -> Theorem:
                same, wanted = self.lemma("value", known, point), term_of(assume(goal))
                weights = (wanted.coefficient(monomial) / c for monomial, c in term_of(same).monomials)
                return certify(ge(wanted), [(next(filter(None, weights), 0), same)], setting)

            return gain

        point = dict.fromkeys(x, self.solution)
        return conjoin(
            no_better_by(before, after, {}, setting, lambda goal, _: gathered(goal, first), level(first, None)),
            no_better_by(
                after, before, point, setting, lambda goal, _: gathered(goal, second), level(second, self.solution)
            ),
        )


def definite(size: Value, matrix: Value, form: StandardForm, context: Context) -> Theorem:
    """Only 0 has `v'M*v <= 0`: the part with multipliers is not negative, and the rest is at most 0 only at 0."""
    v, i, j = fresh("v", "real", 1), fresh(), fresh()
    entry = substitute(_NAMES[1](i(), j()), {_NAMES[1]: matrix})
    count = substitute(_NAMES[0](), {_NAMES[0]: size})
    whole = summation(i, 1, count, summation(j, 1, count, v(i()) * entry * v(j())))
    moving, zero = holding(whole, form.symbols), for_all([(i, ONE, count)], eq(v(i())))
    if (no_less := evidently_convex(moving, form.typed.environment, context)) is None:
        raise Unproved(ge(moving))
    rest = summed_up(le(whole - moving), assume(le(whole)), no_less)
    facts = (fact for fact in form.setting.facts if _is_about_vectors(fact.conclusion))
    known = form.setting.knowing(rest, *(specialise(fact, v) for fact in facts))
    return generalise(v, weaken(discharge(le(whole), prove(zero, known, 1)), implies(le(whole), zero)))


def inverse_products(values: Sequence[Value], injective: Theorem, context: Context) -> list[Theorem]:
    """`M*inv(M) = eye(n)` and `inv(M)*M = eye(n)`, for an order and a matrix that takes only 0 to 0."""
    meaning = specialised_to(assume(meaning_of_inv()), values, context)
    return [apply(conjunct(meaning, part), injective) for part in conjuncts(meaning.conclusion)]


def _is_about_vectors(formula: Formula) -> bool:
    return isinstance(formula, Quantifier) and formula.universal and formula.variable().arity == 1
