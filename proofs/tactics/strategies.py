"""Ways to turn a comparison into simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce

from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    combine,
    discharge,
    eq,
    fresh,
    from_monomial,
    ge,
    generalise,
    gt,
    induction,
    instantiate,
    product,
    relation,
    square,
    substitute,
    sum_termwise,
    summation,
)
from proofs.tactics.binders import Opening, openings, sum_over
from proofs.tactics.context import Context
from proofs.tactics.evidence import evident, show, split_sum, use
from proofs.tactics.identities import certify
from proofs.tactics.logic import apply, contradiction, is_strict, term_of
from proofs.tactics.monomials import by_power, calls
from proofs.tactics.products import parts_of_products
from proofs.tactics.reductions import without_denominator
from proofs.tactics.signs import sign
from proofs.tactics.simplification import Equation, rewrite, simplify

Subgoal = Callable[[Formula, Context], Theorem | None]
Strategy = Callable[[Relation, Context, Subgoal], Theorem | None]

MAX_FACTORISED = 60


def _spreads(opening: Opening, context: Context) -> Iterator[Opening]:
    """The opening with what stands outside the sum left there, and with it shared out among the terms."""
    yield opening
    if opening.rest != ZERO and evident(gt(opening.count), context):
        share = simplify(opening.rest / opening.count, context).after
        yield Opening(opening.index, opening.count, opening.body + share, ZERO)


def termwise(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Compare sums term by term."""
    weak = eq if goal.sign == "=" else ge
    for opening in (spread for own in openings(goal.term, context.free) for spread in _spreads(own, context)):
        outside = relation(goal.sign, opening.rest)
        rest = evident(outside, context) if opening.rest.constant is not None else subgoal(outside, context)
        each = rest and subgoal(weak(opening.body), context.within(opening.index, 1, opening.count))
        if rest and each:
            return certify(goal, [(1, rest), (1, sum_termwise(opening.index, 1, opening.count, each))], context)
    return None


def pairwise(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Write the goal as a double sum over one range, and compare the terms at (i, j) and (j, i) together."""
    for outer in (
        (spread for own in openings(goal.term) for spread in _spreads(own, context)) if goal.sign == ">=" else ()
    ):
        inner = next((own for own in openings(outer.body) if own.count == outer.count), None)
        if inner is None or outer.rest != ZERO or not evident(gt(outer.count), context):
            continue
        i, j = outer.index, inner.index
        body = inner.body + simplify(inner.rest / outer.count, context).after
        local = context.within(i, 1, outer.count).within(j, 1, outer.count)
        if (each := subgoal(ge(body + substitute(body, {i: j, j: i})), local)) is not None:
            return certify(goal, [(ONE / 2, sum_over([(i, 1, outer.count), (j, 1, outer.count)], each))], context)
    return None


def complete_square(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """`a x^2 + b x + c` with `a > 0` has the sign of `4 a c - b^2` at its least."""
    for atom in goal.term.atoms if goal.sign != "=" else ():
        parts = by_power(goal.term, atom)
        if max(parts) != 2 or 1 not in parts or not is_strict(sign(parts[2], context)):
            continue
        a, b, c = parts[2], parts[1], parts.get(0, ZERO)
        least = relation(goal.sign, simplify(4 * a * c - b * b, context).after)
        if least.term.constant is not None and not evident(least, context):
            continue
        if (rest := subgoal(least, context)) is not None:
            return certify(goal, [(1 / (4 * a), square(2 * a * atom.term + b)), (1 / (4 * a), rest)], context)
    return None


def without_denominators(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Multiply through by the denominators that are positive."""
    inverses = sorted(calls(goal.term, "inv"), key=lambda atom: -len(atom.key)) if goal.sign != "=" else []
    if (atom := next((atom for atom in inverses if evident(gt(atom.arguments[0]), context)), None)) is None:
        return None
    scale, equation = without_denominator(goal.term, atom, context)
    cleared = relation(goal.sign, goal.term * scale - term_of(equation))
    found = without_denominators(cleared, context, subgoal) or subgoal(cleared, context)
    factors = [show(gt(atom.arguments[0]), context)] * max(by_power(goal.term, atom))
    return found and contradiction(
        goal, lambda denial: combine(gt(0), [(1, reduce(product, factors, denial)), (1, found), (1, equation)])
    )


def by_positive_roots(goal: Formula, context: Context, subgoal: Subgoal) -> Theorem | None:
    """`2*sqrt(t) != 0`, by a proof of `t > 0`."""
    if not isinstance(goal, Relation) or goal.sign != "!=" or len(goal.term.monomials) != 1:
        return None
    proofs = [found for root in calls(goal.term, "sqrt") if (found := subgoal(gt(root.arguments[0]), context))]
    return evident(goal, context.knowing(*proofs)) if proofs else None


def factorised(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Have SymPy factor the term, and find the sign of each factor."""
    if goal.sign == "=" or not 2 < len(goal.term.monomials) <= MAX_FACTORISED:
        return None
    from proofs.algebra.factors import factor

    scale, factors = factor(goal.term)
    if sum(power for _, power in factors) < 2:
        return None
    parts = []
    for base, power in factors:
        if power % 2 or goal.sign == ">":
            sides = [(unit, relation(goal.sign, base * unit)) for unit in (1, -1)]
            proofs = ((unit, prover(side, context)) for prover in (evident, subgoal) for unit, side in sides)
            unit, signed = next(((unit, proof) for unit, proof in proofs if proof), (0, None))
            if signed is None:
                return None
            parts += [signed] * power
            scale *= unit**power
        else:
            parts += [square(base)] * (power // 2)
    return combine(goal, [(scale, reduce(product, parts))]) if scale > 0 else None


def by_parts_of_products(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Split a product where a shorter one in the goal ends or starts: `prod(a[1..n]) = a[1]*prod(a[2..n])`."""
    for whole, parts in parts_of_products(goal.term, context):
        step = rewrite(goal.term, [Equation(parts, whole.term)], context)
        if rest := subgoal(relation(goal.sign, step.after), context):
            return combine(goal, [(1, rest), (1, step.theorem)])
    return None


def by_closed_form(goal: Relation, context: Context, subgoal: Subgoal) -> Theorem | None:
    """Have SymPy find the closed form of a sum, as of `1/(i*(i + 1))`, prove it by induction, and put it in."""
    for opening in openings(goal.term):
        k, count = opening.index, opening.count
        explicit = (from_monomial(m, c) for m, c in opening.body.monomials if _is_explicit(from_monomial(m), k))
        if (body := add(explicit)) == ZERO or not evident(ge(count), context):
            continue
        from proofs.algebra.sums import partial_sum

        if (closed := partial_sum(body, k)) is None:
            continue
        i = fresh()
        each = substitute(body, {k: i})
        claim, later = eq(summation(i, 1, k(), each), closed), context.assuming(ge(k()))
        first = subgoal(instantiate(claim, {k: ZERO}), context)
        if not first or not (added := subgoal(eq(substitute(body - closed, {k: k() + 1}) + closed), later)):
            continue
        parts = [(1, assume(claim)), (1, split_sum(i, 1, k(), k() + 1, each, later)), (1, added)]
        step = discharge(all_of(ge(k()), claim), combine(eq(substitute(claim.term, {k: k() + 1})), parts))
        summed = use(apply(induction(k, 0, claim), first, generalise(k, step)), count, context=context)
        if rest := subgoal(relation(goal.sign, goal.term - term_of(summed)), context):
            return combine(goal, [(1, rest), (1, summed)])
    return None


def _is_explicit(term: Term, index: Symbol) -> bool:
    """Whether it is a formula in the index, and has no entry of a family there."""
    return index in term.free and not any(x.arity for atom in term.atoms if index in atom.free for x in atom.free)
