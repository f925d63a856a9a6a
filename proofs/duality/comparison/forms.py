"""All the forms of a problem that eliminating its variables reaches."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofs.duality.comparison.eigenvalue_bounds import as_eigenvalue_bound
from proofs.duality.comparison.epigraphs import opened
from proofs.duality.elimination.by_equation import substitutions, without_slack
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.rules import are_signed_pair, as_difference_and_sum, changed, least_value, rest_on_bound
from proofs.duality.elimination.standard_form import Move, StandardForm
from proofs.duality.proof_steps import nought
from proofs.duality.refusals import NO_PROOF
from proofs.duality.terms import holding
from proofs.kernel import (
    fresh,
    summation,
    symbol,
)
from proofs.meaning.lowering import INVERSE
from proofs.tactics.budget import BudgetSpentError, budget

MAX_FORMS = 12


def reduced_forms(form: StandardForm) -> Iterator[StandardForm]:
    """The form, and then those with ever fewer variables."""
    waiting, seen = [opened(form)], {form.symbols}
    for count, current in enumerate(waiting):
        yield current
        for after in _reductions(current) if count < MAX_FORMS else ():
            if after.symbols not in seen and len(waiting) < MAX_FORMS:
                seen.add(after.symbols)
                waiting.append(opened(after))


def _reductions(form: StandardForm) -> Iterator[StandardForm]:
    for variable in reversed(form.variables):
        given = next(substitutions(form, variable), None)
        bounded = form if given else as_eigenvalue_bound(form, variable) or form
        # A cost that has left the objective for a bound could rest on either side, and textbooks have it at the bound.
        sides = (-1, 1) if form.is_rescaled else (1, -1)
        rested = (rest_on_bound(bounded, variable, side) for side in sides)
        found = given.after if given else next(filter(None, rested), None)
        found = found or (_at_budget(form, variable) if form.is_rescaled and not variable.box else None)
        found = found or (slack.after if (slack := without_slack(form, [variable])).gone else None)
        typed = variable in form.lineage[0].variables
        yield from filter(None, [found or (_behind_matrix(form, variable) if typed else None)])
    for plus, minus in itertools.combinations(form.variables, 2):
        if are_signed_pair(form, plus, minus):
            difference, total = (Variable(fresh(plus.symbol), plus.box) for _ in range(2))
            merged = as_difference_and_sum(form, plus, minus, difference, total)
            yield from filter(None, [rest_on_bound(merged, total, 1)])


def _at_budget(form: StandardForm, variable: Variable) -> StandardForm | None:
    """A scalar at its upper bound, where it takes a search to see that all gains, as `log(nu + z'eta)` does."""
    least = least_value(form, variable, -1)
    if least is None or not least.free.isdisjoint(form.symbols):
        return None
    point = {variable.symbol: -least}
    after = form.at(point, form.besides(variable))
    with suppress(*NO_PROOF, BudgetSpentError), budget():
        both = Consequences(form).no_better_than(after, {}), Consequences(after).no_better_than(form, point)
        return replace(after, move=Move.proved(form, {}, point, *both))
    return None


def without(form: StandardForm, variable: Variable) -> StandardForm:
    """With the variable at 0. That changes the problem, so it serves only to say what else differs."""
    return changed(form, [variable], [], {}, {variable.symbol: nought(variable.symbol)})


def _behind_matrix(form: StandardForm, variable: Variable) -> StandardForm | None:
    """The form in the variable `Q*x`, for a definite `Q`, so that `inv(Q)` shows as it does in the derived dual."""
    inverses = {each for fact in form.setting.facts for each in fact.conclusion.free if each.name.startswith(INVERSE)}
    used = frozenset().union(*(holding(row.term, [variable.symbol]).free for row in form.rows))
    for inverse in sorted(inverses, key=lambda each: each.name) if len(variable.box) == 1 else ():
        matrix = symbol(inverse.name.removeprefix(INVERSE), "real", 2, True)
        if inverse.arity == 2 and matrix in used:
            (index, low, high), k, image = variable.box[0], fresh("k"), Variable(fresh(variable.symbol), variable.box)
            product = summation(k, low, high, matrix(index(), k()) * variable.symbol(k()))
            undone = summation(k, low, high, inverse(index(), k()) * image.symbol(k()))
            forth, back = {image.symbol: image.filled(product)}, {variable.symbol: variable.filled(undone)}
            return changed(form, [variable], [image], forth, back)
    return None
