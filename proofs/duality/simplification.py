"""Eliminating the multipliers that only take up slack, and those that an equation gives outright."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from proofs.duality.dual_function import DualFunction
from proofs.duality.multipliers import name_multipliers
from proofs.duality.proof_steps import equal, gathered, replaced, summed_up
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import no_better_by
from proofs.duality.segments import Segment, whole
from proofs.duality.solving import Eliminated, Solved, solved_for
from proofs.duality.tidying import Affine, affine_links, arranged, tidied
from proofs.kernel import (
    ZERO,
    Formula,
    Symbol,
    Theorem,
    Value,
    assume,
    combine,
    conjoin,
    eq,
    ge,
    instantiate,
    lt,
)
from proofs.language.syntax import Comparison, Constraint, Declaration, Expr, Problem, Range
from proofs.language.trees import Family, free_names
from proofs.language.trees import substitute as substitute_names
from proofs.meaning import goals
from proofs.meaning.lowering import Interval, for_all, symbol_of
from proofs.tactics import Context, Equation, evident, rewrite, term_of
from proofs.tactics.binders import inside


@dataclass(frozen=True)
class Simplification:
    before: Problem
    after: Problem
    eliminated: tuple[Eliminated, ...]
    slack: bool
    """The variables only took up the slack of inequalities."""
    forth: Theorem
    """The constraints before, as a hypothesis, give those after."""
    back: Theorem
    """The constraints after give those before, at the `point`."""
    theorem: Theorem
    """The two problems have the same value."""

    @property
    def point(self) -> dict[Symbol, Value]:
        return {each.whole.symbol: each.value for each in self.eliminated}


@dataclass(frozen=True)
class _Sorted:
    """A problem's affine constraints, and its others."""

    problem: Problem
    rows: tuple[Affine, ...]
    others: tuple[Constraint, ...]

    @staticmethod
    def of(problem: Problem) -> _Sorted:
        program = goals.program(problem)
        links = {
            each: affine_links(each, program.environment, frozenset(program.variables)) for each in problem.constraints
        }
        rows = tuple(row for found in links.values() for row in found or ())
        return _Sorted(problem, rows, tuple(each for each, found in links.items() if found is None))


def simplify_dual(function: DualFunction) -> tuple[Simplification, ...]:
    """Substitute for each multiplier of a residual that an equation gives; then drop those that only take up slack.

    A step that cannot be proved is left out, which leaves a dual that is right but longer.
    """
    lagrangian, problem, context = function.lagrangian, function.problem, function.lagrangian.setting
    typed = {each.declaration.name for each in name_multipliers(lagrangian.split.primal)}
    introduced = {each.declaration.name for each in lagrangian.multipliers if each.equality} - typed
    variables = frozenset(lagrangian.primal.variables)
    signed = [row for row in reversed(lagrangian.rows) if not row.equality]
    signed.sort(key=lambda row: len(row.function.free & variables) + row.function.height)
    slack = [row.multiplier.name for row in signed]
    done: list[Simplification] = []
    for declaration in [each for each in reversed(problem.variables) if each.name in introduced]:
        with suppress(*NO_PROOF):
            if len(problem.variables) > 1 and (step := _substitution(_Sorted.of(problem), declaration, context)):
                done.append(step)
                problem = step.after
    for candidates in (slack, ()):
        with suppress(*NO_PROOF):
            last = _without_slack(_Sorted.of(problem), candidates, context)
            return tuple(done if last is None else [*done, last])
    return tuple(done)


def _covers(part: Solved, segment: Segment) -> bool:
    return part.segment.box == segment.box


def _apart(left: Sequence[Interval], right: Sequence[Interval], context: Context) -> bool:
    pairs = [
        (a, b) for one, other in ((left, right), (right, left)) for (_, _, a), (_, b, _) in zip(one, other, strict=True)
    ]
    return any(evident(lt(end, start), context) for end, start in pairs)


def _substitution(state: _Sorted, declaration: Declaration, context: Context) -> Simplification | None:
    before, environment = state.problem, goals.program(state.problem).environment
    segment = whole(declaration, environment)
    candidates = (solved_for(row, segment, context) for row in state.rows)
    solved = next((each for each in candidates if each and _covers(each, segment)), None)
    if solved is None or len(declaration.shape) > 1 or (indexing := segment.indexing).fitting(solved.value) != indexing:
        return None
    if len(indexing.intervals) < len(segment.box):
        return None
    body = indexing.read(solved.value)
    value = {declaration.name: Family(tuple(each.index for each in indexing.ranges), body) if indexing.ranges else body}
    variables = tuple(each for each in before.variables if each != declaration)
    symbols = frozenset(map(symbol_of, variables))

    def put(expr: Expr, ranges: tuple[Range, ...] = ()) -> Expr:
        inner, intervals = environment.open(ranges)
        return tidied(expr, inner, symbols, inside(intervals, context))

    constraints = []
    for constraint in (substitute_names(each, value) for each in before.constraints):
        sides = tuple(put(side, constraint.ranges) for side in constraint.comparison.operands)
        constraints.append(Constraint(Comparison(sides, constraint.comparison.relations), constraint.ranges))
    raw = replace(
        before,
        variables=variables,
        objective=put(substitute_names(before.objective, value)),
        constraints=tuple(constraints),
    )
    after = _arranged(_Sorted.of(raw), context)
    eliminated = Eliminated(segment, (solved,))
    point = {segment.symbol: eliminated.value}

    local = context.assuming(goals.program(before).feasible)
    equations = [Equation(gathered(for_all(segment.intervals, eq(segment.entry, solved.value)), local), segment.entry)]
    known = replaced(assume(goals.program(before).feasible), point, equations, local)
    step = rewrite(goals.program(before).objective, equations, local)
    same = equal(step.after, goals.program(after).objective, local)
    level = summed_up(eq(term_of(step.theorem) + term_of(same)), step.theorem, same)
    return _proved(before, after, (eliminated,), context, context.knowing(known), level)


def _proved(
    before: Problem,
    after: Problem,
    eliminated: tuple[Eliminated, ...],
    context: Context,
    known: Context,
    level: Theorem | None = None,
) -> Simplification:
    """`known` has what the constraints before say of the remaining variables, and `level` equates the objectives."""
    first, second = goals.program(before), goals.program(after)
    point = {each.whole.symbol: each.value for each in eliminated}
    forth = gathered(second.feasible, known)
    later = context.assuming(second.feasible)
    signs = (each.is_signed(later) for each in eliminated if level is None)
    back = gathered(instantiate(first.feasible, point), later.knowing(*signs))

    def no_worse(goal: Formula, local: Context) -> Theorem:
        gain = term_of(assume(goal))
        if level is not None and gain == first.sign * term_of(level):
            return combine(ge(gain), [(first.sign, level)])
        return summed_up(ge(gain), equal(gain, ZERO, local))

    both = conjoin(
        no_better_by(before, after, {}, context, lambda *_: forth, no_worse),
        no_better_by(after, before, point, context, lambda *_: back, no_worse),
    )
    return Simplification(before, after, eliminated, level is None, forth, back, both)


def _arranged(state: _Sorted, context: Context) -> Problem:
    variables = frozenset(map(symbol_of, state.problem.variables))
    general, bounds = arranged(state.rows, variables, context)
    names = [each.name for each in state.problem.variables]
    bounds.sort(key=lambda bound: min(names.index(name) for name in free_names(bound) if name in names))
    return replace(state.problem, constraints=(*state.others, *general, *bounds))


def _slack_parts(state: _Sorted, segment: Segment, context: Context) -> Iterator[Solved | None]:
    """The equations that the variable is in, each solved for it; `None` for anything else but its sign."""
    for row in state.rows:
        if segment.symbol in row.term.free:
            sign = Affine(segment.indexing, segment.entry, False)
            if row.equality or row.anonymous(row.term) != sign.anonymous(segment.entry):
                yield solved_for(row, segment, context)


def _without_slack(state: _Sorted, slack: Sequence[str], context: Context) -> Simplification | None:
    before, program = state.problem, goals.program(state.problem)
    used = set(free_names(before.objective)).union(*map(free_names, state.others))
    declarations = {each.name: each for each in before.variables if each.name not in used}
    eliminated = []
    for name in (name for name in slack if name in declarations and len(state.problem.variables) > 1):
        segment = whole(declarations[name], program.environment)
        found = list(_slack_parts(state, segment, context))
        parts = tuple(filter(None, found))
        if len(parts) == len(found) and all(
            _apart(a.segment.box, b.segment.box, context) for a, b in itertools.combinations(parts, 2)
        ):
            eased = {each.row: Affine(each.row.indexing, each.room, False) for each in parts}
            rows = tuple(
                eased.get(row, row) for row in state.rows if row in eased or segment.symbol not in row.term.free
            )
            variables = tuple(each for each in state.problem.variables if each.name != name)
            state = _Sorted(replace(state.problem, variables=variables), rows, state.others)
            eliminated.append(Eliminated(segment, parts))
    objective = tidied(before.objective, program.environment, frozenset(program.variables), context)
    after = replace(_arranged(state, context), objective=objective)
    if after == before:
        return None
    known = context.assuming(program.feasible)
    return _proved(
        before,
        after,
        tuple(eliminated),
        context,
        known.knowing(*(each for gone in eliminated for each in gone.have_room(known))),
    )
