"""Dorn's form of a dual, where multipliers weigh the quadratics of a variable that has been kept.

Such a problem has `lambda*x'P*x` in its objective and `lambda*P*x` in its constraints, so it is not convex as written.
A new variable z for `lambda*x` turns these into `z'P*z/lambda` and `P*z`. That forgets how the z of different
multipliers are related, so it gives only a bound, which is accepted if a point of the problem as written attains it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from numeric.arrays.operations import power
from numeric.arrays.scalars import Array, Axes, Scalar, Values, constant, lookup, plus, product, without
from numeric.arrays.translate import Scope
from numeric.conic.epigraphs import quotient
from numeric.conic.forms import Monomial, NotConvexError, monomials
from numeric.conic.links import ConstraintLink
from numeric.conic.model import Compiled, Model
from proofs.language.syntax import Problem
from proofs.language.trees import free_names


def model_of(problem: Problem) -> Model:
    model = Model(problem)
    weights = {name for link in model.links if (name := _declared_nonnegative(link, model.scope))}
    pairs = {pair for link in model.links for pair in _weighted(link.function, weights)}
    return DornModel(problem, sorted(pairs)) if pairs and any(_weighted(model.objective, weights)) else model


def _declared_nonnegative(link: ConstraintLink, scope: Scope) -> str | None:
    """The variable, if the link says that every entry of one is at least 0."""
    match [term for term in monomials(link.function) if term.unknowns or product(term.constants).detail != 0]:
        case [Monomial((), constants, (entry,))] if entry.operation == "entry" and link.relation != "=":
            factor, layout = product(constants), scope.layouts[entry.detail]
            whole = [axis.key for axis in entry.axes] == [axis.key for axis in layout.axes]
            plain = all(subscript.operation == "position" for subscript in entry.parts)
            return entry.detail if whole and plain and factor.operation == "constant" and factor.detail < 0 else None
    return None


def _variables(scalar: Scalar) -> set[str]:
    if scalar.operation == "entry":
        return {scalar.detail} if scalar.variable else set()
    return {name for part in scalar.parts for name in _variables(part)}


def _weighted(scalar: Scalar, weights: Collection[str]) -> Iterator[tuple[str, str]]:
    """The pairs of a weight and another variable that are multiplied together."""
    for term in monomials(scalar):
        names = [_variables(factor) for factor in term.unknowns]
        own = [each for each in names if each.issubset(weights)]
        others = [each for each in names if each.isdisjoint(weights)]
        if len(own) == 1 and len(others) == len(names) - 1:
            yield from ((weight, name) for weight in own[0] for each in others for name in each)


class DornModel(Model):
    relaxed = True

    def __init__(self, problem: Problem, pairs: list[tuple[str, str]]) -> None:
        super().__init__(problem)
        self.pairs, self.weights, self.kept = pairs, {pair[0] for pair in pairs}, {pair[1] for pair in pairs}

    def unknowns(self) -> dict[str, Axes]:
        own = super().unknowns()
        return own | {f"{weight}*{name}": own[weight] + own[name] for weight, name in self.pairs}

    def rewritten(self, scalar: Scalar) -> Scalar:
        return plus(lifted for term in monomials(scalar) for lifted in self._lifted(term))

    def _lifted(self, term: Monomial) -> Iterator[Scalar]:
        weights = [factor for factor in term.unknowns if _variables(factor) <= self.weights]
        others = [factor for factor in term.unknowns if _variables(factor) <= self.kept]
        if len(weights) != 1 or not others or len(others) + 1 != len(term.unknowns):
            yield replace(product([*term.constants, *term.unknowns], term.summed), origin=term.origin)
            return
        if len(others) == 1 and others[0].operation == "plus":
            for inner in monomials(others[0]):
                constants, unknowns = term.constants + inner.constants, (*weights, *inner.unknowns)
                yield from self._lifted(Monomial(term.summed + inner.summed, constants, unknowns, term.origin))
            return
        for part in monomials(weights[0]):
            constants, summed = (*term.constants, *part.constants), term.summed + part.summed
            if not part.unknowns:
                yield product([*constants, *others], summed)
                continue
            weight = part.unknowns[0]
            squared = len(others) == 1 and others[0].operation == "square"
            if len(part.unknowns) > 1 or weight.operation != "entry" or len(others) > 2:
                raise NotConvexError(term.origin, "multiplies more than two factors that depend on the variables")
            factors = [self._scaled(factor, weight, term) for factor in (others[0].parts if squared else others)]
            if len(factors) == 1 and not squared:
                yield product([*constants, *factors], summed)
                continue
            inside = without(summed, weight.axes)
            above = product([*constants, *([power(factors[0], constant(2))] if squared else factors)], inside)
            yield product([quotient(term.origin, above, weight, Scope())], without(summed, inside))

    def _scaled(self, scalar: Scalar, weight: Scalar, term: Monomial) -> Scalar:
        """An affine function of the kept variables, times the weight."""
        if not scalar.variable:
            return product([scalar, weight])
        if scalar.operation == "entry" and (name := f"{weight.detail}*{scalar.detail}") in self.unknowns():
            entry = lookup(name, lambda values: values.arrays[name], self.unknowns()[name], weight.parts + scalar.parts)
            return replace(entry, variable=True)
        if scalar.operation == "plus":
            return plus(self._scaled(part, weight, term) for part in scalar.parts)
        if scalar.operation == "product" and sum(part.variable for part in scalar.parts) == 1:
            parts = (self._scaled(part, weight, term) if part.variable else part for part in scalar.parts)
            return product(parts, scalar.bound)
        raise NotConvexError(term.origin, "multiplies factors that are not affine")

    @cached_property
    def _with_weights_fixed(self) -> Model:
        """The constraints on the kept variables, which are affine once all the other variables are known."""
        constraints = (each for each in self.constraints if not self.kept.isdisjoint(free_names(each)))
        return self.with_fixed({each.name for each in self.problem.variables} - self.kept, constraints)

    def point_at(self, compiled: Compiled, x: Array, data: Values) -> dict[str, Array]:
        """The kept variables are those that give the constraints the values that they have in the relaxation."""
        point = {name: x[compiled.columns[name]] for name in super().unknowns() if name not in self.kept}
        fixed = self._with_weights_fixed.compile(data.including(point))
        relaxed, program = compiled.program, fixed.program
        slacks = relaxed.slacks(x)
        wanted = np.zeros(len(program.offset))
        shared = zip(self.links, compiled.rows, strict=True)
        sources = [rows for link, rows in shared if link.constraint in self._with_weights_fixed.problem.constraints]
        for source, target in zip(sources, fixed.rows, strict=True):
            wanted[target[target >= 0]] = slacks[source[source >= 0]]
        matrix = program.rows.dense((len(wanted), len(program.cost)))
        solution = np.linalg.lstsq(matrix, wanted - program.offset, rcond=1e-11)[0]
        return point | {name: solution[columns] for name, columns in fixed.columns.items()}
