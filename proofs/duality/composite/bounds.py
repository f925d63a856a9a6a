"""Declared bounds as the domain of the Lagrangian's infimum.

A bounded variable belongs to one function of one number on its interval: the sum of the objective's terms in that entry
alone, or 0 if it has none. Where that cannot be, as in `x'Q*x`, the bound becomes a constraint with a multiplier.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from proofs.duality.composite.domains import implied_domain
from proofs.duality.composite.places import Place
from proofs.duality.composite.smooth import surroundings
from proofs.duality.composite.templates import Arguments
from proofs.duality.multipliers import axes_of
from proofs.duality.refusals import NO_PROOF
from proofs.duality.terms import entries, holding, opened, part
from proofs.functions.intervals import AT_LEAST, AT_MOST, BETWEEN, CENTRED
from proofs.functions.record import Function
from proofs.functions.smooth.reading import read
from proofs.kernel import ONE, ZERO, Fold, Term, add, degree, from_monomial, substitute
from proofs.language import build
from proofs.language.build import declared_bounds, links, statement_of
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Comparison, Constraint, Declaration, Expr, Problem, Range
from proofs.language.trees import all_names, free_names
from proofs.meaning.lowering import lower_tensor, symbol_of
from proofs.readback import read_term


def open_bounds(split: Problem, primal: Problem) -> dict[str, list[Constraint]]:
    """For each variable of the primal, the declared bounds that the domains of the functions do not imply."""
    bounded = [each for each in primal.variables if each.bounds and not each.bounds.is_semidefinite]
    if not bounded:
        return {}
    place = Place.of(free := _without_bounds(split, ()))
    place = place.assuming(*map(place.formula, implied_domain(free)))
    with suppress(UndecidedError):
        # A function of a copy of the variable bounds the variable too.
        place = place.assuming(*map(place.formula, implied_domain(_without_bounds(primal, ()))))
    found: dict[str, list[Constraint]] = {}
    for variable in bounded:
        row = declared_bounds([variable])[0]
        for bound in (replace(row, comparison=link) for link in links(row.comparison)):
            if not place.shows(statement_of(bound)):
                found.setdefault(variable.name, []).append(bound)
    return found


def with_bounds_placed(split: Problem, primal: Problem, domains: Collection[str] = ()) -> Problem:
    """The variables in `domains` keep their bounds. Those of the others become constraints, unless they are implied."""
    if not any(variable.bounds for variable in primal.variables):
        return split
    added = [bound for name, own in open_bounds(split, primal).items() if name not in domains for bound in own]
    return replace(_without_bounds(split, domains), constraints=(*split.constraints, *added))


def _without_bounds(problem: Problem, spared: Collection[str]) -> Problem:
    variables = (each if each.name in spared else replace(each, bounds=None) for each in problem.variables)
    return replace(problem, variables=tuple(variables))


def entry_by_entry(term: Term, variable: Declaration, top: Place) -> tuple[Place, Expr, Term] | None:
    """The ranges of the variable's entries, the general entry, and the `f` for which the term's curved part in the
    variable is the sum of `f` over those entries. `None` if there is no such `f` in that entry and data alone."""
    x, axes = symbol_of(variable), axes_of(variable, {*top.environment.scope.names, *all_names(variable)})
    place = top.inside((*variable.ranges, *axes))
    entry = build.subscript(build.member(variable), *(axis.index for axis in axes))
    unknown = frozenset(each for each in term.free if each.name in top.variables)
    curved, summands = part(holding(term, [x]), lambda each: degree(each, unknown) > 1), []
    if curved.free & unknown - {x}:
        return None
    for monomial, coefficient in curved.monomials:
        body = from_monomial(monomial, coefficient)
        if place.intervals:
            folds = [(atom, power) for atom, power in monomial if x in atom.free]
            if len(folds) != 1 or folds[0][1] != 1 or not isinstance(fold := folds[0][0], Fold) or fold.kind != "sum":
                return None
            intervals, inner = opened(fold)
            first, _ = next(entries(inner, x))
            positions = dict(zip(first.indices, place.intervals, strict=True))
            if len(intervals) != len(positions) or any(positions.get(i(), ())[1:] != (ONE, n) for i, _, n in intervals):
                return None
            rest = from_monomial((each for each in monomial if each[0] is not fold), coefficient)
            body = rest * substitute(inner, {i: positions[i()][0] for i, _, _ in intervals})
        if any(each.term != place.term(entry) for each, _ in entries(body, x)):
            return None
        summands.append(body)
    return place, entry, add(summands)


def on_interval(variable: Declaration, split: Problem) -> tuple[Function, Arguments, tuple[Range, ...], Expr] | None:
    """The function that the bounded variable belongs to, its arguments, the ranges of their sum, and its weight."""
    top, x = Place.of(split), symbol_of(variable)
    unknown = frozenset(map(symbol_of, split.variables))
    for row in (row for row in split.constraints if variable.name in free_names(row)):
        sides = (lower_tensor(side, top.inside(row.ranges).environment).open()[1] for side in row.comparison.operands)
        if any(degree(holding(side, [x]), unknown) > 1 for side in sides):
            return None
    sign = 1 if split.sense == "minimize" else -1
    if variable.matrix or (found := entry_by_entry(sign * top.term(split.objective), variable, top)) is None:
        return None
    place, entry, body = found
    if body == ZERO:
        indicator = _indicator(entry, surroundings(place).bounds(entry)[0], place)
        return indicator and (*indicator, place.ranges, build.ONE)
    with suppress(UndecidedError, *NO_PROOF):
        match = read(read_term(body, place.environment), surroundings(place))
        if match and match.function.smooth and match.reading.arguments == (entry,):
            weight = build.multiply(build.number(match.function.sign), match.reading.factor)
            positive = place.shows(build.compare(weight, ">", build.ZERO))
            if positive and match.function.smooth.scalar.is_plausible and match.function.smooth.convex:
                return match.function, Arguments((entry,), others=dict(match.reading.constants)), place.ranges, weight
    return None


def ends_of(bounds: Comparison | None, name: str) -> dict[int, Expr]:
    """The lower bound on a variable under 1, and the upper bound under -1."""
    ends: dict[int, Expr] = {}
    for link in links(bounds) if bounds else ():
        small, large = link.operands[:: 1 if link.relations == ("<=",) else -1]
        ends |= {-1: large} if name in free_names(small) else {1: small}
    return ends


def _indicator(entry: Expr, bounds: Comparison, place: Place) -> tuple[Function, Arguments] | None:
    """An interval needs its ends to be in order."""
    ends = {"p" if side > 0 else "q": end for side, end in ends_of(bounds, free_names(entry)[0]).items()}
    if len(ends) == 1:
        return AT_LEAST if "p" in ends else AT_MOST, Arguments((entry,), others=ends)
    if not place.shows(build.compare(ends["p"], "<=", ends["q"])):
        return None
    return CENTRED if place.term(ends["p"]) == -place.term(ends["q"]) else BETWEEN, Arguments((entry,), others=ends)
