"""The steps of natural deduction, in terms of the kernel's rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from proofs.kernel import (
    FALSE,
    ZERO,
    Formula,
    KernelError,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    add,
    any_of,
    assume,
    combine,
    conjoin,
    discharge,
    disjuncts,
    ge,
    generalise,
    gt,
    instantiate,
    product,
    resolve,
    specialise,
    truth_value,
    weaken,
)


class Unproved(Exception):
    """A tactic found no proof. The goal may still be true."""

    def __init__(self, goal: Formula) -> None:
        super().__init__(goal)
        self.goal = goal


def term_of(theorem: Theorem) -> Term:
    """The term that a theorem compares with 0."""
    if isinstance(theorem.conclusion, Relation):
        return theorem.conclusion.term
    if truth_value(theorem.conclusion):
        return ZERO
    raise KernelError(f"{theorem.conclusion!r} is not a comparison")


def is_strict(theorem: Theorem | None) -> bool:
    return theorem is not None and isinstance(theorem.conclusion, Relation) and theorem.conclusion.sign == ">"


def trivial(goal: Formula) -> Theorem:
    """A goal that holds by its numbers alone."""
    return weaken(conjoin(), goal)


def added(order: Callable[[Term], Relation], *theorems: Theorem) -> Theorem:
    """From `a >= 0` and `b = 0`, with the order `ge`, conclude `a + b >= 0`."""
    return combine(order(add(map(term_of, theorems))), [(1, each) for each in theorems])


def subtracted(theorem: Theorem, equation: Theorem) -> Theorem:
    """From `a >= 0` and `b = 0`, conclude `a - b >= 0`."""
    return combine(ge(term_of(theorem) - term_of(equation)), [(1, theorem), (-1, equation)])


def apply(theorem: Theorem, *facts: Theorem) -> Theorem:
    """Resolve with those of the facts that rule out an alternative; the others may have been folded away."""
    open_cases = set(disjuncts(theorem.conclusion))
    useful = [fact for fact in facts if not open_cases.isdisjoint(disjuncts(fact.conclusion.negation))]
    return resolve(theorem, *useful) if useful else theorem


def clash(first: Theorem, second: Theorem) -> Theorem:
    """From `P` and `not P`, false."""
    if truth_value(second.conclusion) is False:
        return weaken(second, FALSE)
    return weaken(apply(first, second), FALSE)


def contradiction(goal: Formula, body: Callable[[Theorem], Theorem]) -> Theorem:
    """The goal, where `body` derives false from its negation."""
    if truth_value(goal):
        return trivial(goal)
    return weaken(discharge(goal.negation, weaken(body(assume(goal.negation)), FALSE)), goal)


def divided(goal: Relation, positive: Theorem, *parts: Theorem) -> Theorem:
    """`a >= 0`, where the parts add up to `a*b >= 0`, and `b` is positive. A part may be an equation."""
    return contradiction(goal, lambda no: combine(gt(0), [(1, product(no, positive)), *((1, part) for part in parts)]))


def cut(theorem: Theorem, *facts: Theorem) -> Theorem:
    """The theorem without those hypotheses that the facts prove."""
    for fact in facts:
        if fact.conclusion in theorem.hypotheses:
            theorem = weaken(apply(discharge(fact.conclusion, theorem), fact), theorem.conclusion)
    return theorem


def _ruled_out(case: Formula, proof: Theorem, denial: Theorem) -> Theorem:
    """`not case`, from a proof under the case of what `denial` denies."""
    return weaken(discharge(case, clash(proof, denial)), case.negation)


def cases(alternatives: Theorem, goal: Formula, branch: Callable[[Theorem], Theorem]) -> Theorem:
    """The goal, where `branch` proves it from each alternative."""

    def absurd(denial: Theorem) -> Theorem:
        parts = disjuncts(alternatives.conclusion)
        return apply(alternatives, *(_ruled_out(part, weaken(branch(assume(part)), goal), denial) for part in parts))

    return contradiction(goal, absurd)


def by_cases(formula: Formula, goal: Formula, branch: Callable[[Theorem], Theorem]) -> Theorem:
    """The goal, where `branch` proves it from the formula and from its negation."""
    if (known := truth_value(formula)) is not None:
        return weaken(branch(trivial(formula if known else formula.negation)), goal)

    def absurd(denial: Theorem) -> Theorem:
        sides = (formula, formula.negation)
        return clash(*(_ruled_out(side, weaken(branch(assume(side)), goal), denial) for side in sides))

    return contradiction(goal, absurd)


def witness(goal: Formula, values: Sequence[Value], body: Callable[[Formula], Theorem]) -> Theorem:
    """`exists x: P(x)`, where `body` proves `P` at the values, one for each leading quantifier."""

    def absurd(denial: Theorem) -> Theorem:
        for value in values:
            denial = specialise(denial, value)
        instance = denial.conclusion.negation
        return clash(weaken(body(instance), instance), denial)

    return contradiction(goal, absurd)


def obtain(existence: Theorem, count: int, body: Callable[[tuple[Symbol, ...], Theorem], Theorem]) -> Theorem:
    """What `body` proves from fresh symbols for the `count` leading quantifiers, and the fact about them."""
    symbols, formula = [], existence.conclusion
    for _ in range(count):
        if not isinstance(formula, Quantifier) or formula.universal:
            raise KernelError(f"{formula!r} does not say that something exists")
        variable, formula = formula.open()
        symbols.append(variable)
    return without_witnesses(existence, symbols, formula, body(tuple(symbols), assume(formula)))


def without_witnesses(existence: Theorem, symbols: Sequence[Symbol], about: Formula, result: Theorem) -> Theorem:
    """From `exists x: P(x)`, and `Q` under `P(x)` for an arbitrary `x`, conclude `Q`."""

    def absurd(denial: Theorem) -> Theorem:
        return clash(existence, generalise_all(symbols, _ruled_out(about, result, denial)))

    return contradiction(result.conclusion, absurd)


def generalise_all(variables: Sequence[Symbol], theorem: Theorem) -> Theorem:
    """Quantify over each variable, the first outermost."""
    for variable in reversed(variables):
        theorem = generalise(variable, theorem)
    return theorem


def specialise_all(theorem: Theorem, values: Iterable[Value]) -> Theorem:
    for value in values:
        theorem = specialise(theorem, value)
    return theorem


def unless(alternatives: Sequence[Formula], theorem: Theorem) -> Theorem:
    """`alternatives or Q`, from `Q` under the negation of each alternative."""
    goal = any_of(*alternatives, theorem.conclusion)
    for alternative in alternatives:
        theorem = discharge(alternative.negation, theorem)
    return weaken(theorem, goal)


def at_values(theorem: Theorem, values: Mapping[Symbol, Value], shown: Callable[[Formula], Theorem]) -> Theorem:
    """The theorem at the values, where `shown` takes each of its hypotheses and proves that at the values."""
    hypotheses = sorted(theorem.hypotheses, key=lambda hypothesis: hypothesis.key)
    proofs = [shown(hypothesis) for hypothesis in hypotheses]
    if not values:
        return cut(theorem, *(proof for proof in proofs if proof.hypotheses != {proof.conclusion}))
    conclusion = instantiate(theorem.conclusion, values)
    for hypothesis in hypotheses:
        theorem = discharge(hypothesis, theorem)
    theorem = generalise_all(list(values), theorem)
    for symbol, value in values.items():
        theorem = specialise(theorem, value)
        if symbol.sort == "size" and isinstance(value, Term):
            theorem = apply(theorem, shown(ge(symbol(), 1)))
    return weaken(apply(theorem, *proofs), conclusion)
