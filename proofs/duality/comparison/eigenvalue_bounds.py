"""A cone that only bounds one number: `t*eye(n) >> M` as `t >= lambda_max(M)`, and `M >> t*eye(n)` likewise."""

from __future__ import annotations

from dataclasses import replace

from proofs.duality.derivatives import derivative
from proofs.duality.elimination.cones import reworded
from proofs.duality.elimination.constraints import IndexedRelation, Variable
from proofs.duality.elimination.standard_form import Move, StandardForm, carried_by
from proofs.duality.spectra import lemma_at
from proofs.duality.terms import entries, symmetrised
from proofs.kernel import ONE, ZERO, Quantifier, Relation, Theorem, call, disjuncts, family, fresh, substitute
from proofs.meaning.lowering import fold_over
from proofs.tactics import apply
from proofs.tactics.binders import inside
from proofs.tactics.monomials import mentions


def as_eigenvalue_bound(form: StandardForm, variable: Variable) -> StandardForm | None:
    """The form with a row in place of the one cone that has this scalar, as a multiple of the identity."""
    t, cones = variable.symbol, [each for each in form.others if variable.symbol in each.free]
    if variable.box or len(cones) != 1 or not isinstance(cone := cones[0], Quantifier):
        return None
    v, body = cone.open()
    if not isinstance(body, Relation) or mentions(body, "step"):
        return None
    order, i, j, k = next(entries(body.term, v))[1][-1][2], fresh(), fresh(), fresh()
    axes = [(i, ONE, order), (j, ONE, order)]
    local = inside(axes, form.setting)
    entry = derivative(derivative(body.term, v, [i()], local), v, [j()], local) / 2
    rest, diagonal = substitute(entry, {t: ZERO}), call("delta", i() - j())
    slope = (entry - rest).coefficient((t() * diagonal).monomials[0][0])
    if not slope or entry != rest + slope * t() * diagonal:
        return None
    # The greatest eigenvalue is what one minimises, and the least what one maximises.
    side, room = form.typed.sign, t() if slope > 0 else -t()
    matrix, extreme = symmetrised(-side * rest / abs(slope), [i, j]), "greatest" if side > 0 else "least"
    eigenvalue = call("eigenvalue", fold_over("vector", axes, matrix), order, k())
    row = IndexedRelation((), room - fold_over("max", [(k, ONE, order)], side * eigenvalue), ">=")

    def lemma(name: str) -> Theorem:
        return lemma_at(f"{name}_{extreme}", [order, family([i, j], matrix), side * room], form.setting)

    def forth(after: StandardForm) -> Theorem:
        bound = lemma("bounds")
        (premise,) = (part.negation for part in disjuncts(bound.conclusion) if part != row.formula)
        shown = apply(bound, reworded(form.stated(cone), premise, form.setting))
        return carried_by(form, after, {}, [form.stated(form.program.feasible), shown])

    def back(after: StandardForm) -> Theorem:
        shown = reworded(apply(lemma("beyond"), after.stated(row.formula)), cone, form.setting)
        return carried_by(after, form, {}, [after.stated(after.program.feasible), shown])

    return replace(form.without_cone(cone), rows=(*form.rows, row), move=Move(form, {}, {}, forth, back))
