"""Partial duals: a constraint that is kept restricts the infimum of the Lagrangian, and has no multiplier in the dual.

A bound on a whole variable moves into its declaration, which makes it a domain. Any other constraint is only marked:
it gets a multiplier, which `shortening.py` has to maximise out again.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from proofs.duality.composite.bounds import ends_of
from proofs.duality.elimination.constraints import Variable, line_in
from proofs.duality.elimination.standard_form import rows_of
from proofs.duality.indexing import is_plain
from proofs.duality.segments import whole
from proofs.language import build
from proofs.language.errors import InputError
from proofs.language.syntax import Comparison, Constraint, Declaration, Problem
from proofs.language.trees import free_names
from proofs.meaning.lowering import Environment


def keeping(problem: Problem, labels: Iterable[str]) -> Problem:
    """The same problem, in which the constraints with these labels are not to be dualised."""
    known = [each.label for each in problem.constraints if each.label]
    for label in dict.fromkeys(labels):
        if label not in known:
            mend = f"The labels are {', '.join(known)}." if known else "Label it in the file, as in `mu: x >= 0`."
            raise InputError(f"no constraint has the label `{label}`, so it cannot be kept", mend=mend)
        problem = _with_kept(problem, next(each for each in problem.constraints if each.label == label))
    return problem


def _with_kept(problem: Problem, constraint: Constraint) -> Problem:
    named = [each for each in problem.variables if each.name in free_names(constraint)]
    if len(named) == 1 and (bounded := _bounded(named[0], constraint, Environment.of(problem))):
        variables = tuple(bounded if each is named[0] else each for each in problem.variables)
        others = tuple(each for each in problem.constraints if each is not constraint)
        return replace(problem, variables=variables, constraints=others)
    marked = (replace(each, kept=True) if each is constraint else each for each in problem.constraints)
    return replace(problem, constraints=tuple(marked))


def _bounded(declaration: Declaration, constraint: Constraint, environment: Environment) -> Declaration | None:
    """The declaration with the constraint as its bounds, if that bounds each entry on sides that were open."""
    if not set(constraint.comparison.relations) <= {"<=", ">="}:
        return None
    segment, ends = whole(declaration, environment), ends_of(declaration.bounds, declaration.name)
    indexing = segment.indexing
    for row in rows_of(constraint, environment):
        line = line_in(row.term, row.intervals, Variable(segment.symbol, segment.box))
        if line is None or not line.covers or line.extra or not (slope := line.slope.constant):
            return None
        end, side = indexing.side(line.root), 1 if slope > 0 else -1
        entry_indices = {each.index for each in indexing.ranges[len(declaration.ranges) :]}
        if side in ends or not is_plain(end) or entry_indices.intersection(free_names(end)):
            return None
        ends[side] = end
    member = build.member(declaration)
    if len(ends) == 2:
        return replace(declaration, bounds=Comparison((ends[1], member, ends[-1]), ("<=", "<=")))
    ((side, end),) = ends.items()
    return replace(declaration, bounds=build.compare(member, ">=" if side > 0 else "<=", end))
