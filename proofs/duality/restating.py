"""Shorter ways to write a dual that keep its variables, and that take a proof to be seen to be the same."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any, cast

from proofs.duality.composite.places import Place
from proofs.duality.composite.tidying import as_magnitude, tidy_comparison
from proofs.duality.elimination.affine import has_function
from proofs.duality.programs import program
from proofs.duality.proof_steps import for_each_of, gathered
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import Shortening, no_better_by, unchanged
from proofs.kernel import Call, Formula, Theorem, add, conjoin, degree, fresh, ge, gt
from proofs.language import build
from proofs.language.syntax import (
    Add,
    Comparison,
    Conditional,
    Constraint,
    Expr,
    Fold,
    Name,
    Negate,
    Problem,
    Prose,
    Range,
    Subscript,
)
from proofs.language.trees import N, free_names, map_children, substitute, walk
from proofs.meaning import goals
from proofs.meaning.lowering import lower_statement, lower_tensor
from proofs.readback import read_term
from proofs.tactics import Context, Equation, evident, simplify
from proofs.tactics.binders import inside
from proofs.tactics.monomials import common_factor, divide


def restated(problem: Problem, setting: Context) -> Shortening | None:
    """The first of these rules that changes the dual, and is proved to keep its value."""
    place = Place.of(problem, setting)
    rules = (_without_scales, _without_roots, _without_implied, _without_deltas, _with_filters, _with_known_sums)
    for rule in (*rules, _with_whole_matrices):
        with suppress(*NO_PROOF):
            if (step := rule(problem, place)) is not None:
                return step
    return None


def _step(
    before: Problem,
    after: Problem,
    reason: Prose,
    context: Context,
    known: Sequence[Equation] = (),
    implied: Sequence[Theorem] = (),
) -> Shortening | None:
    def feasible(goal: Formula, local: Context) -> Theorem:
        return gathered(goal, local.knowing(*implied) if goal == program(before).feasible else local)

    if after == before:
        return None
    same = partial(unchanged, equations=known)
    both = (no_better_by(*pair, {}, context, feasible, same) for pair in ((before, after), (after, before)))
    return Shortening(before, after, conjoin(*both), reason, ())


def _without_scales(problem: Problem, place: Place) -> Shortening | None:
    """`lambda[i]/k[i] <= nu/k[i]` is `lambda[i] <= nu`, where `k[i]` is positive."""

    def unscaled(constraint: Constraint) -> Constraint:
        here, sides = place.inside(constraint.ranges), constraint.comparison.operands
        if any(here.shape(side) or has_function(side, frozenset(program(problem).variables)) for side in sides):
            return constraint
        terms = [here.term(side) for side in sides]
        common = common_factor(add(term * fresh("side", "real")() for term in terms))
        scale = tuple(each for each in common if isinstance(each[0], Call) and evident(gt(each[0].term), here.context))
        plain = replace(
            constraint.comparison, operands=tuple(read_term(divide(term, scale), here.environment) for term in terms)
        )
        used = tuple(each for each in constraint.ranges if each.index in free_names(plain))
        return Constraint(plain, used) if scale else constraint

    after = replace(problem, constraints=tuple(map(unscaled, problem.constraints)))
    return _step(problem, after, ("Cancel the positive factors in the constraints.",), place.context)


def _without_roots(problem: Problem, place: Place) -> Shortening | None:
    after = _everywhere(problem, place, lambda expr, _: as_magnitude(expr))
    return _step(problem, after, ("The root of a square is an absolute value.",), place.context)


def _with_whole_matrices(problem: Problem, place: Place) -> Shortening | None:
    """`-1 <= U[i,j] <= 1` for all the entries of a matrix is `-1 <= U <= 1`."""

    def whole(constraint: Constraint) -> Constraint:
        match constraint.comparison.operands, constraint.ranges:
            case (low, Subscript(Name() as matrix, (Name(i), Name(j))), high), (rows, columns):
                fixed = {i, j}.isdisjoint([*free_names(low), *free_names(high)])
                sizes = place.environment.scope.declaration(matrix).shape
                if fixed and [rows, columns] == [Range(k, build.ONE, n) for k, n in zip((i, j), sizes, strict=False)]:
                    return Constraint(replace(constraint.comparison, operands=(low, matrix, high)))
        return constraint

    after = replace(problem, constraints=tuple(map(whole, problem.constraints)))
    return _step(problem, after, ("Bounds on a matrix hold for each entry.",), place.context)


def _without_implied(problem: Problem, place: Place) -> Shortening | None:
    """`lambda >= 0` goes beside `norm(u) <= lambda`. A sign stays where the problem's curvature may rest on it."""
    whole = program(problem)
    bent = {x.name for x in whole.variables if x in whole.domain.free or _is_bent(x.name, problem, place)}
    for constraint in problem.constraints:
        links = build.links(constraint.comparison)
        for position in (0, -1) if links[1:] else (0,):
            link = Constraint(links[position], constraint.ranges)
            if link.comparison.relations[0] not in ("<=", ">=") or not bent.isdisjoint(free_names(link)):
                continue
            rest = [replace(constraint, comparison=each) for each in links if each is not links[position]]
            others = tuple(kept for each in problem.constraints for kept in (rest if each is constraint else [each]))
            after = replace(problem, constraints=others)
            if len(links) <= 2 and (theorem := _at_sight(link, after, place)):
                return _step(
                    problem,
                    after,
                    ("The other constraints imply ", link, ", so drop it."),
                    place.context,
                    implied=[theorem],
                )
    return None


def _is_bent(name: str, problem: Problem, place: Place) -> bool:
    """Whether the variable stands in any term that is not linear."""
    variables = frozenset(program(problem).variables)
    parts = [
        (problem.objective, place),
        *((side, place.inside(each.ranges)) for each in problem.constraints for side in each.comparison.operands),
    ]
    terms = ((term, inner) for side, inner in parts for term in build.terms_of(side) if name in free_names(term))
    return any(
        has_function(term, variables) or degree(lower_tensor(term, inner.environment).open()[1], variables) > 1
        for term, inner in terms
    )


def _at_sight(link: Constraint, others: Problem, place: Place) -> Theorem | None:
    environment, intervals = place.environment.open(link.ranges)
    smaller, larger = link.comparison.operands[:: 1 if link.comparison.relations == ("<=",) else -1]
    axes, room = lower_tensor(Add((larger, Negate(smaller))), environment).open()
    stated = goals.stated(others.constraints, place.environment)
    known = place.context.knowing(gathered(stated, Context().assuming(program(others).feasible)))
    found = evident(ge(room), inside([*intervals, *axes], known))
    return found and for_each_of([*intervals, *axes], found)


def _everywhere(node: N, place: Place, change: Callable[[Expr, Place], Expr]) -> N:
    """The change made to each expression, from the inside out."""
    if isinstance(node, Problem):
        parts = tuple(_everywhere(each, place, change) for each in node.constraints)
        tree: Any = replace(node, objective=_everywhere(node.objective, place, change), constraints=parts)
    else:
        inner = place.under(node)
        tree = map_children(node, lambda child: _everywhere(child, inner, change))
        if isinstance(tree, Comparison) and tree != node:
            tree = tidy_comparison(tree, place)
    return cast(N, change(tree, place) if isinstance(tree, Expr) else tree)


def _has_condition(expr: Expr) -> bool:
    return any(isinstance(part, Conditional) for part in walk(expr))


def _without_deltas(problem: Problem, place: Place) -> Shortening | None:
    """`sum(if(i = j, nu, 0)^2 for i in 1..n, j in 1..n)` is `n*nu^2`."""

    def summed(term: Expr) -> Expr:
        if not _has_condition(term) or degree(place.term(term), frozenset(program(problem).variables)) > 2:
            return term
        plain = read_term(simplify(place.term(term), place.context).after, place.environment)
        return plain if not _has_condition(plain) and len(list(walk(plain))) < len(list(walk(term))) else term

    after = replace(problem, objective=build.add(*map(summed, build.terms_of(problem.objective))))
    return _step(problem, after, ("Only the terms whose indices agree are left in the sums.",), place.context)


def _with_filters(problem: Problem, place: Place) -> Shortening | None:
    reason = ("A term that is taken away again is left out of its sum.",)
    return _step(problem, with_filters(problem, place), reason, place.context)


def with_filters(node: N, place: Place) -> N:
    """`sum(a[k] for k in 1..K) - a[y]` is `sum(a[k] for k in 1..K if k != y)`."""

    def filtered(expr: Expr, here: Place) -> Expr:
        for whole, part in permutations(build.terms_of(expr), 2):
            total = whole.operand if isinstance(whole, Negate) else whole
            if not isinstance(total, Fold) or total.operator != "sum" or here.shape(total) or here.shape(part):
                continue
            *outer, last = total.ranges
            for label in (each.indices[-1] for each in walk(part) if isinstance(each, Subscript)):
                left_out = build.total(substitute(total.body, {last.index: label}), outer)
                known = set(free_names(left_out)) <= here.environment.values.keys()
                if known and here.term(left_out) == here.term(part) * (1 if isinstance(whole, Negate) else -1):
                    rest = replace(
                        total, body=Conditional(build.compare(Name(last.index), "!=", label), total.body, build.ZERO)
                    )
                    rest_signed = Negate(rest) if isinstance(whole, Negate) else rest
                    left = (rest_signed if each is whole else each for each in build.terms_of(expr) if each is not part)
                    return build.add(*sorted(left, key=build.is_negated))
        return expr

    return _everywhere(node, place, filtered)


def _with_known_sums(problem: Problem, place: Place) -> Shortening | None:
    """Inside a term of the objective, `sum(alpha[i,k] for k in 1..K)` is `C` if a constraint says so."""
    for constraint in problem.constraints:
        match constraint.comparison:
            case Comparison((Fold("sum") as total, value), ("=",)) if constraint.ranges and not place.varies(value):
                after = replace(
                    problem, objective=_everywhere(problem.objective, place, _put(constraint, total, value))
                )
                stated = gathered(
                    lower_statement(constraint, place.environment), Context().assuming(program(problem).feasible)
                )
                if after != problem and not place.inside(constraint.ranges).shape(total):
                    rule = Equation(stated, place.inside(constraint.ranges).term(total))
                    return _step(problem, after, ("Use ", constraint, " in the objective."), place.context, [rule])
    return None


def _put(constraint: Constraint, total: Expr, value: Expr) -> Callable[[Expr, Place], Expr]:
    def change(expr: Expr, here: Place) -> Expr:
        if isinstance(expr, Fold) and not here.shape(expr):
            for indices in permutations(here.ranges, len(constraint.ranges)):
                renaming = {own.index: Name(each.index) for own, each in zip(constraint.ranges, indices, strict=True)}
                if here.term(substitute(total, renaming)) == here.term(expr):
                    return substitute(value, renaming)
        return expr

    return change
