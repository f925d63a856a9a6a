"""The last steps to the dual that is printed, each of which takes out a variable that a textbook would not show."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs.duality.composite.normalising import normalised
from proofs.duality.elimination.by_equation import substitutions
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.printing import Formulas, as_problem, formula_for
from proofs.duality.elimination.rules import are_signed_pair, as_difference_and_sum, least_value, rest_on_bound
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.monotone_multipliers import at_zero
from proofs.duality.refusals import NO_PROOF
from proofs.duality.restating import restated
from proofs.duality.same_value import Shortening
from proofs.duality.segments import Segment
from proofs.duality.simplification import Part, substituted
from proofs.duality.terms import holding
from proofs.kernel import Term, all_of, call, degree, substitute
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Declaration, Name, Problem, Prose
from proofs.language.trees import all_names, fresh_name, rename_binder, unused_name
from proofs.meaning.lowering import symbol_of
from proofs.tactics import simplify
from proofs.tactics.budget import BudgetSpentError
from proofs.tactics.monomials import calls

_DIFFERENCES = ("u", "v", "w", "z")


def shorten_dual(problem: Problem, lagrangian: Lagrangian) -> tuple[Shortening, ...]:
    """Take out one variable after another, while any can go and one remains."""
    setting = lagrangian.setting
    step = (at_zero(problem, setting) or normalised(problem, setting)) if lagrangian.split.pieces else None
    if step is None and any(x.symmetric for x in lagrangian.primal.variables):
        with suppress(*NO_PROOF, BudgetSpentError):
            step = next(_of_matrices(problem, lagrangian), None)
    if step is None and len(problem.variables) > 1:
        with suppress(*NO_PROOF, BudgetSpentError):
            step = next(_steps(problem, lagrangian), None)
    if step is None and (step := restated(problem, setting)) is None:
        _refuse_unwanted(problem, lagrangian)
    return (step, *shorten_dual(step.after, lagrangian)) if step else ()


def _refuse_unwanted(problem: Problem, lagrangian: Lagrangian) -> None:
    names = [each.name for each in problem.variables]
    for each in (each for each in lagrangian.multipliers if each.constraint.kept and each.declaration.name in names):
        name, span = each.declaration.name, each.constraint.span
        if len(names) == 1 and all(own.kept for own in lagrangian.split.primal.constraints):
            raise UndecidedError(f"without `{name}` the dual would have no variable", span, "Keep fewer constraints.")
        mend = "Leave this constraint to its multiplier. Bounds on a whole variable can be kept."
        raise UndecidedError(f"no closed form was found for the infimum over the constraint `{name}`", span, mend)


def _steps(problem: Problem, lagrangian: Lagrangian) -> Iterator[Shortening]:
    form = form_of(problem, lagrangian.setting)
    multipliers = [x for x in form.variables if x.symbol in lagrangian.weights]
    for variable in (x for x in multipliers if x.symbol.name in lagrangian.unwanted):
        yield from _given(problem, form, variable)
        yield from _at_any_bound(problem, form, variable)
    places = [form.objective.free, all_of(*form.others).free, *(row.term.free for row in form.rows)]
    for variable in reversed(multipliers):
        # `nu = price[1]` says nothing, if `nu` stands nowhere else.
        if sum(variable.symbol in each for each in places) == 1:
            yield from _given(problem, form, variable)
        yield from _at_bound(problem, form, variable)
    for variable in (x for x in form.variables if x.symbol in lagrangian.primal.variables):
        from proofs.duality.inverse_form import with_inverse  # Only Dorn's form needs its proof files.

        yield from filter(None, [with_inverse(problem, form, variable) if _bends(form, variable) else None])
    labelled = {each.label for each in lagrangian.split.primal.constraints}
    taken = all_names(problem, lagrangian.problem) | {x.name for x in lagrangian.weights}
    for plus, minus in itertools.combinations([x for x in multipliers if x.symbol.name not in labelled], 2):
        if are_signed_pair(form, plus, minus) and _bound_a_magnitude(lagrangian, plus, minus):
            yield from _merged(problem, form, plus, minus, taken)


def _of_matrices(problem: Problem, lagrangian: Lagrangian) -> Iterator[Shortening]:
    from proofs.duality.matrix_multipliers import in_blocks, made_symmetric, without_fractions

    yield from in_blocks(problem, lagrangian)
    yield from without_fractions(problem, lagrangian)
    form = form_of(problem, lagrangian.setting)
    for variable in reversed(form.variables):
        if variable.symbol in lagrangian.weights:
            yield from made_symmetric(problem, form, variable, lagrangian)
        elif variable.symbol not in lagrangian.primal.variables:
            yield from _given(problem, form, variable)


def _bound_a_magnitude(lagrangian: Lagrangian, *pair: Variable) -> bool:
    """Whether two constraints read `-t <= g <= t`. Those of `0 <= x <= 1` do only with halves in `t` and `g`."""
    rows = [row for each in pair for row in lagrangian.rows if row.multiplier is each.symbol]
    if len(rows) != 2:
        return True
    indices = {own[0]: first[0] for first, own in zip(rows[0].ranges, rows[1].ranges, strict=True)}
    one, other = rows[0].function, substitute(rows[1].function, indices)
    return not any((one + other).coefficient(monomial) for monomial, _ in (one - other).monomials)


def _bends(form: StandardForm, variable: Variable) -> bool:
    """Whether multipliers stand in the curvature of a variable that Dorn's form keeps."""
    return len(holding(form.objective, [variable.symbol]).free & form.symbols) > 1


def _given(problem: Problem, form: StandardForm, variable: Variable) -> Iterator[Shortening]:
    if step := substituted(problem, variable.symbol.name, form.setting):
        reason = ("One equation gives ", Name(variable.symbol.name), ", so the dual can do without both:")
        yield Shortening(problem, step.after, step.theorem, reason, step.eliminated[0].equations)


def _at_any_bound(problem: Problem, form: StandardForm, variable: Variable) -> Iterator[Shortening]:
    """Even where that brings a maximum into a linear dual."""
    for direction in (1, -1):
        if (least := least_value(form, variable, direction)) is not None:
            yield from _resting(problem, form, variable, direction, least)


def _at_bound(problem: Problem, form: StandardForm, variable: Variable) -> Iterator[Shortening]:
    """Maximising `-lambda` subject to `norm(u) <= lambda` sets `lambda` to the norm. A linear dual stays linear."""
    least = _one_bound(form, variable)
    if least is not None and degree(least, form.symbols) > 1:
        yield from _resting(problem, form, variable, 1, least)


def _resting(
    problem: Problem, form: StandardForm, variable: Variable, direction: int, least: Term
) -> Iterator[Shortening]:
    change = formula_for(form.segment(variable), direction * least, listed=True)
    if change and (after := rest_on_bound(form, variable, direction)):
        extreme = f" as {'small' if direction > 0 else 'large'} as its constraints allow:"
        yield _shortening(
            problem, after, [change], (), ("Nothing is lost by making ", Name(variable.symbol.name), extreme)
        )


def _one_bound(form: StandardForm, variable: Variable) -> Term | None:
    """The variable's least value, unless that is the greatest of several bounds, which read better as constraints."""
    least = least_value(form, variable, 1, entrywise=True)
    return None if least is None or calls(least, "max") else least


def _merged(
    problem: Problem, form: StandardForm, plus: Variable, minus: Variable, taken: Collection[str]
) -> Iterator[Shortening]:
    """Two multipliers that are not negative become their difference `u`, if their sum can be `abs(u)`."""
    pair = (minus, plus) if plus.symbol.name.endswith("_lower") else (plus, minus)
    first, second = (form.segment(x).declaration for x in pair)
    name = unused_name(_DIFFERENCES, taken)
    new = [rename_binder(first, each) for each in (name, fresh_name(f"{name}_sum", taken))]
    difference, total = (Variable(symbol_of(each), pair[0].box) for each in new)
    changed = as_difference_and_sum(form, *pair, difference, total)
    if first.shape != second.shape or (least := _one_bound(changed, total)) is None:
        return
    environment = form.typed.environment.declare(*new)
    one, other = (
        formula_for(replace(form.segment(x), environment=environment), changed.from_typed(x.entry)) for x in pair
    )
    size = formula_for(Segment(new[1], total.symbol, total.box, environment), least, listed=True)
    if not (one and other and size and (after := rest_on_bound(changed, total, 1))):
        return
    changes, both = [{**one, **other}, size], build.subtract(Name(first.name), Name(second.name))
    opening: Prose = ("Write ", build.compare(Name(name), "=", both))
    given = next(substitutions(after, difference), None)
    own = Segment(new[0], difference.symbol, difference.box, environment)
    if given and len(after.variables) > 1 and (change := formula_for(own, given.solved[0].value)):
        after, changes, opening = given.after, [*changes, change], ("One equation gives ", both)
    reason = (*opening, ". Nothing is lost by making the sum of the two as small as it can be, and then")
    yield _shortening(problem, after, changes, new, reason)


def _shortening(
    before: Problem, form: StandardForm, changes: Sequence[Formulas], new: Sequence[Declaration], reason: Prose
) -> Shortening:
    root, after = form.lineage[0], as_problem(before, form, changes, new)
    printed, environment = form_of(after, form.setting), form.typed.environment.declare(*new)
    forth, back = Consequences(form).no_better_than(printed, {}), Consequences(printed).no_better_than(form, {})
    gone = [replace(root.segment(x), environment=environment) for x in root.variables if x.symbol not in form.symbols]
    values = (simplify(form.from_typed(each.entry), each.inside(form.setting)).after for each in gone)
    parts = map(Part, gone, map(_as_positive_part, values))
    equations = tuple(each.equation for each in parts)
    return Shortening(before, after, same_value_by(form, printed, forth, back), reason, equations)


def _as_positive_part(value: Term) -> Term:
    """`(abs(u) + u)/2` as `max(0, u)`."""
    for atom in calls(value, "abs"):
        if (signed := 2 * value - atom.term) in (atom.arguments[0], -atom.arguments[0]):
            return call("max", 0, signed)
    return value
