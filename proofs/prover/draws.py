"""The library's theorems about independent draws, at the expectations that a claim or a step has."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from proofs import kernel
from proofs.kernel import (
    ONE,
    Call,
    Entry,
    Formula,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    family,
    fresh,
    from_monomial,
)
from proofs.language.errors import Span
from proofs.language.sets import distribution_of
from proofs.language.syntax import Declaration, Expectation, Node, remembered
from proofs.language.trees import binders_of, governed, unshadowed, walk
from proofs.meaning.counting import digit, spelled_out
from proofs.meaning.lowering import Interval, lower
from proofs.meaning.unfolding import unfold
from proofs.prover.imported import trees_in
from proofs.prover.results import Claim
from proofs.prover.state import Goal, State
from proofs.tactics import Context, use
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.clauses import clauses_of, occurrences
from proofs.tactics.logic import term_of
from proofs.tactics.monomials import sums
from proofs.tactics.products import products
from proofs.tactics.replacement import by_replacing
from proofs.tactics.simplification import Rule, Simplifier


@remembered
def _draws_sequence(tree: Node) -> bool:
    draws = (draw for node in walk(tree) if isinstance(node, Expectation) for draw in node.draws)
    return any(isinstance(draw, Declaration) for draw in draws)


def _has_sequence(formula: Formula) -> bool:
    return digit()[0].name in formula.key


def outcome_facts(claim: Claim, state: State) -> list[Theorem]:
    """That each entry of a drawn sequence is an outcome."""
    trees = trees_in((claim.statement, claim.hypotheses, claim.definitions, claim.proof))
    return [state.from_library("probability.digits", claim.span)] if any(map(_draws_sequence, trees)) else []


@dataclass(frozen=True)
class Moment:
    """An expectation of one monomial over a sequence, and the theorem that gives it in terms of single draws."""

    expectation: Term
    theorem: Theorem


def by_moments(goal: Goal, state: State, span: Span, prove: Callable[[Formula, State], Theorem]) -> Theorem:
    """The goal, where `prove` shows it with each expectation over a sequence in terms of single draws."""
    if not _has_sequence(goal.formula) or not (found := moments_in(goal.statement, state, span)):
        return prove(goal.formula, state)
    rules = tuple(Rule(clause, each.expectation) for each in found for clause in clauses_of(each.theorem))

    def rest(left: Formula) -> Theorem:
        wanted = any(map(_has_sequence, (left, *(fact.theorem.conclusion for fact in state.facts))))
        return prove(left, state.silently(*(each.theorem for each in found if wanted)))

    return by_replacing(goal.formula, lambda term: Simplifier(rules).run(term, state.background).theorem, rest)


def moments_in(tree: Node, state: State, span: Span) -> list[Moment]:
    """Those of the terms with at most two entries of a sequence, and of products with one factor for each entry.

    `E(x[S[i]]*x[S[j]] for S ~ p^n)` is `E(x[k]^2 for k ~ p)` if `i = j`, and else `E(x[k] for k ~ p)^2`.
    """
    plain = unfold(tree, state.definitions)
    return list(_moments_in(unshadowed(plain, state.names), state, span)) if _draws_sequence(plain) else []


def _moments_in(tree: Node, state: State, span: Span) -> Iterator[Moment]:
    if not _draws_sequence(tree):
        return
    if isinstance(tree, Expectation):
        if tree.variance or not isinstance(tree.draws[0], Declaration):
            yield from _moments_in(spelled_out(tree, state.environment.scope) or tree.body, state, span)
        else:
            yield from _moments(tree, tree.draws[0], state, span)
        return
    opened = []
    for binder in binders_of(tree):
        state, variable, premise = state.fixing(binder)
        opened.append((variable, premise))
    for moment in (each for child in governed(tree) for each in _moments_in(child, state, span)):
        for variable, premise in reversed(opened):
            if variable in moment.theorem.conclusion.free:
                general = kernel.generalise(variable, kernel.discharge(premise, moment.theorem))
                moment = Moment(moment.expectation, general)
        yield moment


def _moments(expectation: Expectation, draw: Declaration, state: State, span: Span) -> Iterator[Moment]:
    def library(name: str, *values: Value, context: Context = state.background) -> Theorem:
        theorem = state.from_library(name, span, p=distribution_of(draw), n=draw.shape[0])
        return use(theorem, *values, context=context)

    inner, sequence, _ = state.open(draw)
    body = Expectation(expectation.body, expectation.draws[1:]) if expectation.draws[1:] else expectation.body
    found = [library("probability.single"), library("probability.total")]
    for monomial, _ in lower(body, inner.environment).monomials:
        ranges, term = _summand(from_monomial([each for each in monomial if sequence in each[0].free]), sequence)
        places = list(dict.fromkeys(at for (symbol, _), at in occurrences(term) if symbol is sequence))
        k, other, context = fresh(), fresh(), inside(ranges, state.background)
        table = _with_entries(term, {sequence(at): each() for at, each in zip(places, (k, other), strict=False)})
        if places and sequence not in table.free:
            joint = library("probability.joint", places[0], places[-1], family([k, other], table), context=context)
            found += [sum_over(ranges, joint)] if isinstance(joint.conclusion, Relation) else []
        for whole in products(term) if not places and not ranges else ():
            (index,), factor = whole.open()
            if sequence not in (table := _with_entries(factor, {sequence(index()): k()})).free:
                found.append(library("probability.product", family([index, k], table)))
    for theorem in found:
        if isinstance(theorem.conclusion, Relation) and (own := sums(term_of(theorem))):
            yield Moment(max(own, key=lambda atom: (digit()[0].name in atom.key, len(atom.key))).term, theorem)


def _summand(term: Term, sequence: Symbol) -> tuple[list[Interval], Term]:
    """A monomial as one sum, whose term has no sum over entries of the sequence as a factor."""
    atom = next((each for each in sums(term) if sequence in each.free), None)
    if atom is None or any(sequence in count.free for count in atom.counts):
        return [], term
    indices, body = atom.open()
    ((monomial, c),) = term.monomials
    rest = from_monomial([(each, power - (each is atom)) for each, power in monomial], c)
    ranges, summand = _summand(rest * body, sequence)
    return [*((index, ONE, count) for index, count in zip(indices, atom.counts, strict=True)), *ranges], summand


def _with_entries(term: Term, values: Mapping[Term, Term]) -> Term:
    def changed(atom: kernel.Atom) -> Term:
        if isinstance(atom, Call):
            return kernel.call(atom.function, *(_with_entries(each, values) for each in atom.arguments))
        if isinstance(atom, Entry) and atom.term not in values:
            return atom.symbol(*(_with_entries(each, values) for each in atom.indices))
        return values.get(atom.term, atom.term)

    return kernel.add(
        kernel.multiply(changed(atom) ** power for atom, power in monomial) * c for monomial, c in term.monomials
    )
