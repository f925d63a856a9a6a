"""A form from which variables have gone, written as a problem in the notation of the one that it came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from proofs.duality.elimination.affine import Affine, arranged, has_function, tidied
from proofs.duality.elimination.constraints import IndexedRelation, Source
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.indexing import Indexing
from proofs.duality.segments import Segment
from proofs.kernel import Term, degree
from proofs.language import build
from proofs.language.syntax import (
    MATRIX_NORMS,
    OF_SYMMETRIC,
    Call,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Problem,
    Range,
)
from proofs.language.trees import Family, free_names, substitute, walk
from proofs.meaning.lowering import Environment, lower, lower_statement, lower_tensor, symbol_of
from proofs.readback import read_tensor, read_term
from proofs.tactics.binders import inside
from proofs.tactics.monomials import calls, mentions

Formulas = Mapping[str, Expr | Family]
"""A tree for each of some names."""


def formula_for(segment: Segment, value: Term, listed: bool = False) -> Formulas | None:
    """The whole variable as a tree, from the value of its general entry, if that reads well or may be `listed`."""
    indexing = segment.indexing
    declaration = segment.declaration
    count = len(declaration.ranges)
    if len(indexing.intervals) < len(segment.box) or mentions(value, "eigenvalue"):
        return None
    if len(declaration.shape) == 2:
        body = read_tensor(value, segment.box[count:], indexing.environment)
    else:
        body = indexing.read(value)
    if not listed and len(declaration.shape) < 2 and indexing.fitting(value) != indexing:
        return None
    return {declaration.name: Family(tuple(each.index for each in indexing.ranges[:count]), body)}


def as_problem(
    before: Problem, form: StandardForm, changes: Sequence[Formulas] = (), new: Sequence[Declaration] = ()
) -> Problem:
    """The form as a problem. The `changes`, one after another, put its variables in the place of those `before`.

    Affine constraints are arranged afresh from the form's rows, and the others keep their trees.
    """
    environment = form.typed.environment.declare(*new)
    declared = frozenset(map(symbol_of, (*before.variables, *new)))

    def rewritten(expr: Expr, ranges: tuple[Range, ...] = ()) -> Expr:
        inner, intervals = environment.open(ranges)
        for change in changes or [{}]:
            expr = tidied(substitute(expr, change), inner, declared, inside(intervals, form.setting))
        listed = [term for term in build.terms_of(expr) if changes and not ranges and _lists_entries(term)]
        if not listed or lower_tensor(expr, inner).sizes:
            return expr
        return build.add(*(read_term(lower(t, inner), inner) if t in listed else t for t in build.terms_of(expr)))

    def as_typed(constraint: Constraint) -> Constraint:
        if not changes:
            return constraint
        sides = tuple(rewritten(side, constraint.ranges) for side in constraint.comparison.operands)
        return Constraint(Comparison(sides, constraint.comparison.relations), constraint.ranges)

    typed = [(row, row.source) for row in form.rows if row.source]
    curved = {source.whole for row, source in typed if _keeps_its_tree(row, source, form)}
    rows = [each for row, source in typed if source.whole not in curved for each in _affine(row, source, environment)]
    general, bounds = arranged(rows, form.symbols, form.setting)
    variables = tuple(each for each in (*before.variables, *new) if symbol_of(each) in form.symbols)
    names = [each.name for each in variables]
    bounds.sort(key=lambda bound: min(names.index(name) for name in free_names(bound) if name in names))
    others = (as_typed(each) for each in before.constraints if each in curved or each.comparison.is_semidefinite)
    needed = (each for each in others if not form.setting.lookup(lower_statement(each, environment)))
    return replace(
        before, variables=variables, objective=rewritten(before.objective), constraints=(*needed, *general, *bounds)
    )


def _lists_entries(expr: Expr) -> bool:
    """As `sum(vector(abs(u[k]) for k in 1..n))` does, which reads better as `norm(u, 1)`."""
    spectral = any(isinstance(node, Call) and node.function in (*OF_SYMMETRIC, *MATRIX_NORMS) for node in walk(expr))
    return not spectral and any(isinstance(node, Fold) and node.operator == "vector" for node in walk(expr))


def _keeps_its_tree(row: IndexedRelation, source: Source, form: StandardForm) -> bool:
    """Whether it was typed as more than an affine constraint, and is not an equation that has lost its slack."""
    variables = frozenset(form.typed.variables)
    curved = degree(source.row.term, variables) > 1 or has_function(source.link.comparison, variables)
    # Not even the p-norm of data can be read back from its term.
    curved = curved or any(isinstance(part, Call) and part.function == "norm" for part in walk(source.link))
    return row.sign == ">" or (curved and row.sign == source.row.sign)


def _affine(row: IndexedRelation, source: Source, environment: Environment) -> list[Affine]:
    """The row with names for its indices. A bound on an absolute value is two rows, which print as `-1 <= u <= 1`."""
    ranges = source.link.ranges
    for range_, (index, _, _) in zip(ranges, row.intervals, strict=False):
        environment = environment.bind(range_, index)
    indexing, axes = Indexing(environment, ranges, row.intervals[: len(ranges)]), row.intervals[len(ranges) :]
    for axis in axes:
        indexing = indexing.along(axis) if len(axes) == 1 else indexing.naming(axis)
    for atom in calls(row.term, "abs") if row.sign == ">=" else ():
        if (weight := row.term.coefficient(((atom, 1),))) < 0 and atom not in source.row.term.atoms:
            room = row.term - weight * atom.term
            return [Affine(indexing, room + sign * weight * atom.arguments[0], False) for sign in (-1, 1)]
    return [Affine(indexing, row.term, row.sign == "=")]
