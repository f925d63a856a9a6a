"""The sign that a form's constraints give to a term, where that takes more than a glance."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from proofs.duality.derivatives import derivative
from proofs.duality.elimination.cones import is_cone
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.proof_steps import each_at_most, for_each_of, indices_of
from proofs.duality.spectra import lemma_at, matrices_in
from proofs.kernel import ZERO, Formula, Quantifier, Term, Theorem, call, combine, family, fresh, ge, gt, le, specialise
from proofs.meaning.lowering import fold_over
from proofs.tactics import (
    Context,
    Equation,
    Unproved,
    apply,
    attempt,
    certify,
    contradiction,
    evident,
    simplify,
    term_of,
)
from proofs.tactics.binders import inside
from proofs.tactics.budget import budget
from proofs.tactics.evidence import show
from proofs.tactics.linear import antisymmetry

_SHARE = 0.1


def shown_natural(term: Term, form: StandardForm) -> Theorem | None:
    """`nu >= 0`, from `v[i]'U*v[i] <= nu` for each `i` and `lambda_min(U) > 0`."""
    context = Consequences(form).context
    return evident(ge(term), context) or _briefly(ge(term), context.knowing(*_first_rows(form), *_cones(form)))


def shown_positive(term: Term, form: StandardForm) -> Theorem | None:
    """`sum(u) > 0`, from `u >= 0` and a strict constraint that fails at `u = 0`."""
    context = Consequences(form).context
    if found := evident(gt(term), context):
        return found
    denied, zeros = context.assuming(le(term)), []
    for x in (x for x in form.variables if x.symbol in term.free):
        with suppress(Unproved):
            zeros.append(Equation(for_each_of(x.box, _vanishing(x, term, denied)), x.entry))
    scaler = Consequences(form, zeros).scaler
    for row in (row for row in form.rows if row.sign == ">" and zeros):
        at_one = {index: low for index, low, _ in row.intervals}
        with suppress(Unproved):
            known = row.instance(form.stated(row.formula), at_one, form.setting)
            if (step := scaler.run(term_of(known), form.setting)).after == ZERO:
                return contradiction(gt(term), lambda _: combine(gt(0), [(1, known), (-1, step.theorem)]))  # noqa: B023
    return None


def _vanishing(x: Variable, total: Term, context: Context) -> Theorem:
    """An entry is 0, where `total <= 0` is a sum of such entries, none negative, with positive weights."""
    local = inside(x.box, context)
    weight = derivative(total, x.symbol, indices_of(x.box), local)
    each = show(ge(weight * x.entry), local)
    whole = show(le(fold_over("sum", x.box, weight * x.entry)), context)
    at_most = certify(le(x.entry), [(1 / weight, each_at_most(x.box, each, whole, context))], local)
    return antisymmetry(show(ge(x.entry), local), at_most)


def _briefly(goal: Formula, context: Context) -> Theorem | None:
    with budget(_SHARE):
        return attempt(goal, context, 1)


def _first_rows(form: StandardForm) -> Iterator[Theorem]:
    """Each row at its first indices, and each cone at its first diagonal entry."""
    for row in form.rows:
        with suppress(Unproved):
            yield row.instance(form.stated(row.formula), {index: low for index, low, _ in row.intervals}, form.setting)
    k = fresh("k")
    for cone in (
        each for each in form.others if isinstance(each, Quantifier) and is_cone(each) and each.open()[0].arity
    ):
        corner = specialise(form.stated(cone), family([k], call("delta", k() - 1)))
        step = simplify(term_of(corner), form.setting)
        yield combine(ge(step.after), [(1, corner), (-1, step.theorem)])


def _cones(form: StandardForm) -> Iterator[Theorem]:
    for row in (row for row in form.rows if row.sign == ">" and not row.intervals):
        for order, matrix in matrices_in(row.term):
            yield apply(lemma_at("form", [order, matrix], form.setting), form.stated(row.formula))
