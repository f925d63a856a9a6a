"""The signs of a matrix's eigenvalues from what is known of its quadratic form, and the other way round."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import cast

from proofs.duality.terms import symmetrised
from proofs.kernel import (
    ONE,
    Atom,
    Call,
    Fold,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    assume,
    call,
    combine,
    conjunct,
    discharge,
    disjuncts,
    eq,
    family,
    for_each,
    fresh,
    ge,
    generalise,
    instantiate,
    maximum,
    relation,
    specialise,
    substitute,
    symbol,
    within,
)
from proofs.meaning.lowering import fold_over
from proofs.tactics import Context, apply, binders, logic, prove, term_of
from proofs.tactics.lemmas import equal_images
from proofs.tactics.logic import generalise_all
from proofs.tactics.monomials import mentions, nested_calls, with_atoms
from proofs.tactics.simplification import Simplifier

_ORDER, _MATRIX, _NUMBER = symbol("n", "size"), symbol("M", arity=2, symmetric=True), symbol("c")


def about_eigenvalues(goal: Formula, context: Context) -> Iterator[Theorem]:
    """`eigenvalues(C) >= 0` where `C >> 0` is a fact, and `lambda_min(C) > 0` where `C` is declared definite."""
    used = sorted(goal.free, key=lambda each: each.name) if mentions(goal, "eigenvalue") else []
    matrices, orders = [x for x in used if x.symmetric and x.arity == 2], [x for x in used if x.sort == "size"]
    for matrix, order, name in product(matrices, orders, ("natural", "declared")):
        yield from _concluded(name, order, matrix, context)


def semidefinite(goal: Formula, context: Context) -> Iterator[Theorem]:
    """The goal `M >> 0`, where `lambda_min(M) > 0` is a fact."""
    for fact in context.facts:
        for order, matrix in matrices_in(fact.conclusion.term) if isinstance(fact.conclusion, Relation) else ():
            yield from (each for each in _concluded("form", order, matrix, context) if each.conclusion == goal)


def for_each_eigenvalue(fact: Theorem) -> Iterator[Theorem]:
    """`eigenvalues(M) > 0` from `lambda_min(M) > 0`, and likewise from any other bound on an extreme one."""
    if not isinstance(known := fact.conclusion, Relation) or known.sign not in (">", ">="):
        return
    for atom in (each.whole for each in extremes_in(known.term)):
        if (weight := -known.term.coefficient(((atom, 1),))) > 0:
            (k,), body = atom.open()
            axis, goal = (k, ONE, atom.counts[0]), relation(known.sign, known.term + weight * (atom.term - body))
            below = specialise(conjunct(maximum(*axis, body), for_each(*axis, ge(atom.term, body))), k)
            below = apply(below, assume(inside := within(k(), ONE, atom.counts[0])))
            yield generalise(k, discharge(inside, combine(goal, [(1, fact), (weight, below)])))


def extremes_in(term: Term) -> Iterator[Spectrum]:
    """Each maximum over eigenvalues, as `lambda_max(M)`, `lambda_min(M)` and `norm(M, 2)` are."""
    return filter(None, (Spectrum.under(atom) for atom in term.atoms if isinstance(atom, Fold) and atom.kind == "max"))


def matrices_in(term: Term) -> Iterator[tuple[Term, Value]]:
    """The order and the entries of `M`, for each `lambda_max(M)` or `lambda_min(M)` in a term."""
    return ((each.order, family(each.indices, symmetrised(each.entry, each.indices))) for each in extremes_in(term))


@dataclass(frozen=True)
class Spectrum:
    """A sum or a maximum of `body` over the eigenvalues of a matrix, which has `entry` at the two `indices`."""

    whole: Fold
    order: Term
    indices: tuple[Symbol, Symbol]
    entry: Term
    body: Callable[[Term], Term]

    @staticmethod
    def under(whole: Fold) -> Spectrum | None:
        """`None` unless the fold's index stands only as the place of an eigenvalue, and of one matrix."""
        if whole.kind not in ("sum", "max") or len(whole.counts) > 1:
            return None
        (place,), body = whole.open()
        found = {each for each in nested_calls(body) if each.function == "eigenvalue" and place in each.free}
        if len(found) != 1:
            return None
        (eigenvalue,), indices, hole = found, (fresh(), fresh()), fresh("hole", "real")
        (entry, order, _), general = eigenvalue.arguments, _replaced(body, eigenvalue, hole())
        if eigenvalue.arguments[1:] != (whole.counts[0], place()) or place in general.free | entry.free:
            return None
        for index in indices:
            entry = cast(Fold, entry.atoms[0]).at(index())
        return Spectrum(whole, order, indices, entry, lambda value: substitute(general, {hole: value}))

    def as_multiple(self, factor: Term, entry: Term, context: Context) -> Theorem:
        """The fold over `factor` times the eigenvalues of the matrix with this `entry` has the same value."""
        given, entry = symmetrised(self.entry, self.indices), symmetrised(entry, self.indices)
        axes, places = [(index, ONE, self.order) for index in self.indices], [fresh(), fresh()]
        own = call("eigenvalue", fold_over("vector", axes, given), self.order, places[0]())
        other = factor * call("eigenvalue", fold_over("vector", axes, entry), self.order, places[1]())
        values: dict[Symbol, Value] = {
            _ORDER: self.order,
            symbol("B", arity=2, symmetric=True): family(self.indices, given),
            _MATRIX: family(self.indices, entry),
            symbol("t"): factor,
            symbol("a", arity=1): family(places[:1], self.body(own)),
            symbol("b", arity=1): family(places[1:], self.body(other)),
        }
        same = discharge(eq(own, other), equal_images(self.body, own, other, assume(eq(own, other))))
        pairs = [(place, ONE, self.order) for place in places]
        known = context.knowing(binders.each(pairs, same.conclusion, lambda _: same, context))
        name = "sums" if self.whole.kind == "sum" else "maxima"
        equal = applied("multiples", name, values, lambda premise: prove(premise, known, 1))
        if given == self.entry:
            return equal
        # A diagonal matrix has several forms, and the kernel takes only one of them as symmetric.
        step = Simplifier(canonical=True).run(term_of(equal), context)
        return combine(eq(step.after), [(1, equal), (-1, step.theorem)])


def _replaced(term: Term, old: Call, new: Term) -> Term:
    """Wherever it stands outside a fold."""

    def image(atom: Atom) -> Term:
        if isinstance(atom, Call) and atom != old:
            return call(atom.function, *(_replaced(each, old, new) for each in atom.arguments))
        return new if atom == old else atom.term

    return with_atoms(term, image)


def applied(file: str, name: str, values: Mapping[Symbol, Value], shown: Callable[[Formula], Theorem]) -> Theorem:
    """A result of a proof file at values for its givens, where `shown` proves each of its hypotheses there."""
    from proofs.functions.files import result

    return logic.at_values(result(file, name), values, lambda premise: shown(instantiate(premise, values)))


def lemma_at(name: str, values: Sequence[Value], context: Context) -> Theorem:
    """A lemma of `definite.proof` at an order, a matrix and perhaps a number."""
    from proofs.functions.files import result
    from proofs.functions.theorems import specialised_to

    return specialised_to(
        generalise_all([_ORDER, _MATRIX, _NUMBER][: len(values)], result("definite", name)), values, context
    )


def _concluded(name: str, order: Symbol | Term, matrix: Value, context: Context) -> Iterator[Theorem]:
    """What a lemma of `definite.proof` concludes of the matrix, if its premise is a fact."""
    instance = lemma_at(name, [order, matrix], context)
    premises = (context.lookup(part.negation) for part in disjuncts(instance.conclusion))
    yield from (apply(instance, known) for known in premises if known)
