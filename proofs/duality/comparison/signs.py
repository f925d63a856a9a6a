"""The sign that a form's constraints give to a term, where that takes more than a glance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from proofs.duality.derivatives import derivative
from proofs.duality.elimination.cones import is_cone
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import Variable
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.proof_steps import at_members, each_at_most, for_each_of, indices_of
from proofs.duality.same_value import Point
from proofs.duality.spectra import applied, lemma_at, matrices_in
from proofs.duality.terms import entries, holding, symmetrised
from proofs.kernel import (
    ZERO,
    Formula,
    Quantifier,
    Relation,
    Term,
    Theorem,
    call,
    combine,
    degree,
    family,
    forall,
    fresh,
    ge,
    gt,
    le,
    specialise,
    symbol,
)
from proofs.meaning.lowering import Interval, fold_over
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
from proofs.tactics.evidence import discharge_evident, show
from proofs.tactics.linear import antisymmetry
from proofs.tactics.logic import subtracted

_SHARE = 0.1
_M, _B = (symbol(name, arity=2, symmetric=True) for name in "MB")


def shown_natural(term: Term, form: StandardForm) -> Theorem | None:
    """`nu >= 0`, from `v[i]'U*v[i] <= nu` for each `i` and `lambda_min(U) > 0`."""
    context = Consequences(form).context
    if found := evident(ge(term), context):
        return found
    rows, context = list(_first_rows(form)), context.knowing(*_cones(form))
    pairings = (each for linear in (-term, *map(term_of, rows)) for each in _pairings(linear, form, context))
    return _briefly(ge(term), context.knowing(*rows, *pairings))


def semidefinite_weight(
    term: Term, x: Variable, axes: Sequence[Interval], context: Context
) -> tuple[Term, Theorem] | None:
    """The entry of `G` at the axes, for a term `rest - trace(G*x)`, and that `G` is semidefinite."""
    (i, j), v = (index for index, _, _ in axes), fresh("v", "real", 1)
    weight = symmetrised(-derivative(term, x.symbol, [i(), j()], inside(axes, context)), [i, j])
    form = fold_over("sum", axes, v(i()) * weight * v(j()))
    signed = _briefly(forall(v, ge(form)), context.knowing(*_members(form, context)))
    return (weight, signed) if signed else None


def _members(form: Term, context: Context) -> Iterator[Theorem]:
    """What is known of each matrix of a family, for the members that the quadratic form has."""
    for matrix in (x for x in form.free if x.symmetric and x.arity > 2):
        entry, around = next(entries(form, matrix))
        for fact in (fact for fact in context.facts if matrix in fact.conclusion.free and is_cone(fact.conclusion)):
            if not any(index in at.free for index, _, _ in around for at in entry.indices[:-2]):
                yield at_members(fact, entry.indices[:-2], context)


def _pairings(term: Term, form: StandardForm, context: Context) -> Iterator[Theorem]:
    """`trace(G*x) >= 0` for a term `rest - trace(G*x)`, where both matrices are semidefinite."""
    for x in (x for x in form.variables if x.symbol.symmetric and x.symbol.arity == 2):
        if degree(holding(term, [x.symbol]), form.symbols) == 1 and (
            found := semidefinite_weight(term, x, x.box, context)
        ):
            values: Point = {symbol("n", "size"): x.box[0][2], _M: x.symbol, _B: x.filled(found[0])}
            paired = applied("eigen", "self_dual", values, partial(show, context=context.knowing(found[1])))
            if isinstance((paired := discharge_evident(paired, context)).conclusion, Relation):
                yield _simplified(paired, context)


def _simplified(natural: Theorem, context: Context) -> Theorem:
    step = simplify(term_of(natural), context)
    return subtracted(natural, step.theorem)


def shown_positive(term: Term, form: StandardForm) -> Theorem | None:
    """`sum(u) > 0`, from `u >= 0` and a strict constraint that fails at `u = 0`."""
    context = Consequences(form).context
    if found := evident(gt(term), context):
        return found
    if degree(term, form.symbols) != 1:
        return None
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
        each for each in form.others if isinstance(each, Quantifier) and is_cone(each) and each.variable().arity
    ):
        yield _simplified(specialise(form.stated(cone), family([k], call("delta", k() - 1))), form.setting)


def _cones(form: StandardForm) -> Iterator[Theorem]:
    for row in (row for row in form.rows if row.sign == ">" and not row.intervals):
        for order, matrix in matrices_in(row.term):
            yield apply(lemma_at("form", [order, matrix], form.setting), form.stated(row.formula))
