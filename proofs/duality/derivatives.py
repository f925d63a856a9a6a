"""The derivative by one entry of a family. SymPy differentiates, and the indices are handled here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofs.algebra import AlgebraError
from proofs.algebra.calculus import partial_derivatives
from proofs.duality.terms import holding, linear_in, opened, part, summands
from proofs.kernel import ONE, ZERO, Atom, Entry, Fold, Symbol, Term, add, call, eq, ge, lt, multiply, ne, substitute
from proofs.meaning.lowering import Interval, fold_over
from proofs.tactics import Context, evident, simplify
from proofs.tactics.monomials import calls, mentions, with_atoms

Summation = Callable[[Sequence[Interval], Term], Term]


def derivative(term: Term, variable: Symbol, point: Sequence[Term], context: Context) -> Term:
    """The derivative by `variable[point]`: for `sum(c[i]*x[i]^2)` and `x[k]` it is `2*c[k]*x[k]`.

    The context has the ranges of the point's indices. The result is a proposal, which its user has the kernel check.
    By an entry of a symmetric matrix, it is the symmetric gradient: `(C[i,j] + C[j,i])/2` for `sum(C .* X)`.
    """
    found = _as_written(term, variable, point, context)
    if not variable.symmetric:
        return found
    *outer, row, column = point
    mirrored = _as_written(term, variable, [*outer, column, row], context)
    diagonal = call("delta", row - column).atoms
    own, other = (part(each, lambda monomial: not set(diagonal) & set(monomial.atoms)) for each in (found, mirrored))
    return found + (other - own) / 2


def _as_written(term: Term, variable: Symbol, point: Sequence[Term], context: Context) -> Term:
    found = _decided(_chain_rule(term, variable, point, _collapsed), context)
    found = simplify(found, context).after if mentions(found, "step") else found
    if mentions(found, "step") and not mentions(term, "step"):
        # No one range serves every index, as in a convolution, so the sums keep their factors `delta`.
        return _decided(_chain_rule(term, variable, point, _at_outer_indices), context)
    return found


def _chain_rule(term: Term, variable: Symbol, point: Sequence[Term], summed: Summation) -> Term:
    def inner(atom: Atom) -> Term:
        if isinstance(atom, Entry):
            return multiply(call("delta", own - index) for own, index in zip(atom.indices, point, strict=True))
        if not isinstance(atom, Fold) or atom.kind != "sum":
            raise AlgebraError(f"a term in `{variable.name}` has no derivative")
        intervals, body = opened(atom, term.free.union(*(each.free for each in point)))
        return add(summed(intervals, each) for each in summands(_chain_rule(body, variable, point, summed)))

    return add(outer * inner(atom) for atom, outer in partial_derivatives(holding(term, [variable]), variable))


def _collapsed(intervals: Sequence[Interval], body: Term) -> Term:
    """The sum of one monomial, with each index that a factor `delta` fixes put in."""
    remaining = []
    for index, low, high in intervals:
        lines = (linear_in(delta.arguments[0], index) for delta in calls(body, "delta"))
        if (solved := next(filter(None, lines), None)) is None:
            remaining.append((index, low, high))
        else:
            at = -solved[0] * solved[1]
            body = substitute(body, {index: at}) * call("step", at - low) * call("step", high - at)
    return fold_over("sum", remaining[::-1], body)


def _at_outer_indices(intervals: Sequence[Interval], body: Term) -> Term:
    """The sum of one monomial, with only those factors `delta` put in that have a single index of the sum."""
    indices = {index for index, _, _ in intervals}
    if all(len(indices & delta.free) <= 1 for delta in calls(body, "delta")):
        return _collapsed(intervals, body)
    return fold_over("sum", intervals, body)


def _decided(term: Term, context: Context) -> Term:
    """The term, with each outer `step` and `delta` replaced by its value where that is evident."""
    values: dict[Atom, Term] = {}
    for atom in calls(term, "step", "delta"):
        holds, fails = (ge, lt) if atom.function == "step" else (eq, ne)
        if evident(holds(atom.arguments[0]), context):
            values[atom] = ONE
        elif evident(fails(atom.arguments[0]), context):
            values[atom] = ZERO
    return with_atoms(term, lambda atom: values.get(atom, atom.term))
