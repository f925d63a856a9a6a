"""The last steps to the dual that is printed, each of which takes out a variable that a textbook would not show."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs.duality.composite.normalising import normalised
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.printing import Formulas, as_problem, formula_for
from proofs.duality.elimination.rules import are_signed_pair, as_difference_and_sum, least_value, rest_on_bound
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.lagrangian import Lagrangian
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import Shortening
from proofs.duality.segments import Segment
from proofs.duality.simplification import Part, substituted
from proofs.kernel import Term, degree
from proofs.language import build
from proofs.language.syntax import Declaration, Name, Problem, Prose
from proofs.language.trees import all_names, fresh_name, rename_binder
from proofs.meaning.lowering import symbol_of
from proofs.tactics import simplify
from proofs.tactics.budget import BudgetSpentError
from proofs.tactics.monomials import calls

_DIFFERENCES = ("u", "v", "w", "z")


def shorten_dual(problem: Problem, lagrangian: Lagrangian) -> tuple[Shortening, ...]:
    """Take out one variable after another, while any can go and one remains."""
    step = normalised(problem, lagrangian.setting) if lagrangian.split.pieces else None
    if step is None and len(problem.variables) > 1:
        with suppress(*NO_PROOF, BudgetSpentError):
            step = next(_steps(problem, lagrangian), None)
    return (step, *shorten_dual(step.after, lagrangian)) if step else ()


def _steps(problem: Problem, lagrangian: Lagrangian) -> Iterator[Shortening]:
    form = form_of(problem, lagrangian.setting, {})
    multipliers = [x for x in form.variables if x.symbol in lagrangian.weights]
    for variable in reversed(multipliers):
        yield from _unused(problem, form, variable)
        yield from _at_bound(problem, form, variable)
    labelled = {each.label for each in lagrangian.split.primal.constraints}
    taken = all_names(problem, lagrangian.problem) | {x.name for x in lagrangian.weights}
    for plus, minus in itertools.combinations([x for x in multipliers if x.symbol.name not in labelled], 2):
        yield from _merged(problem, form, plus, minus, taken) if are_signed_pair(form, plus, minus) else ()


def _unused(problem: Problem, form: StandardForm, variable: Variable) -> Iterator[Shortening]:
    """`nu = price[1]` says nothing, if `nu` stands nowhere else."""
    places = [form.objective, *form.others, *(row.term for row in form.rows)]
    name = variable.symbol.name
    if sum(variable.symbol in each.free for each in places) == 1 and (step := substituted(problem, name, form.setting)):
        reason = ("One equation gives ", Name(name), ", which stands nowhere else. Drop both, and note that")
        yield Shortening(problem, step.after, step.theorem, reason, step.eliminated[0].equations)


def _at_bound(problem: Problem, form: StandardForm, variable: Variable) -> Iterator[Shortening]:
    """Maximising `-lambda` subject to `norm(u) <= lambda` sets `lambda` to the norm. A linear dual stays linear."""
    least = _one_bound(form, variable)
    if least is None or degree(least, form.symbols) <= 1:
        return
    change = formula_for(form.segment(variable), least)
    if change and (after := rest_on_bound(form, variable, 1)):
        reason = ("Nothing is lost by making ", Name(variable.symbol.name), " as small as its constraints allow:")
        yield _shortening(problem, after, [change], (), reason)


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
    name = next((each for each in _DIFFERENCES if each not in taken), fresh_name(_DIFFERENCES[0], taken))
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
    if one and other and size and (after := rest_on_bound(changed, total, 1)):
        written = build.compare(Name(name), "=", build.subtract(Name(first.name), Name(second.name)))
        reason = ("Write ", written, ". Nothing is lost by making the sum of the two as small as it can be, and then")
        yield _shortening(problem, after, [{**one, **other}, size], new, reason)


def _shortening(
    before: Problem, form: StandardForm, changes: Sequence[Formulas], new: Sequence[Declaration], reason: Prose
) -> Shortening:
    root, after = form.lineage[0], as_problem(before, form, changes, new)
    printed, environment = form_of(after, form.setting, {}), form.typed.environment.declare(*new)
    forth, back = Consequences(form).no_better_than(printed, {}), Consequences(printed).no_better_than(form, {})
    gone = [replace(root.segment(x), environment=environment) for x in root.variables if x.symbol not in form.symbols]
    parts = (Part(each, simplify(form.from_typed(each.entry), each.inside(form.setting)).after) for each in gone)
    equations = tuple(each.equation for each in parts)
    return Shortening(before, after, same_value_by(form, printed, forth, back), reason, equations)
