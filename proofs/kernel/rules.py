"""Theorems, and the rules that make them. Each docstring is the rule's inference.

A theorem says: for all values of the symbols, if its hypotheses hold then so does its conclusion, provided that the
theorems it cites are true. Every rule passes on the hypotheses and citations of its premises.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import final

from proofs.kernel.formulas import (
    Formula,
    Quantifier,
    Relation,
    all_of,
    any_of,
    conjuncts,
    disjuncts,
    eq,
    exists,
    for_each,
    for_some,
    forall,
    ge,
    gt,
    implies,
    instantiate,
    le,
    lt,
    relation,
    truth_value,
    within,
)
from proofs.kernel.terms import (
    _NOTHING,
    ZERO,
    FoldKind,
    KernelError,
    Operand,
    Sealed,
    Symbol,
    Term,
    Value,
    _new,
    add,
    as_term,
    call,
    family,
    fold,
    fresh,
    is_index,
    joined,
    require,
    substitute,
)


@final
class Theorem(Sealed):
    hypotheses: frozenset[Formula]
    conclusion: Formula
    cited: frozenset[str]

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(repr, self.hypotheses)))} |- {self.conclusion!r}"


def _theorem(
    conclusion: Formula,
    *premises: Theorem,
    assumed: Iterable[Formula] = _NOTHING,
    discharged: Iterable[Formula] = (),
    cited: Iterable[str] = _NOTHING,
) -> Theorem:
    conjuncts(conclusion)  # Refuses what is not a formula.
    hypotheses, citations = frozenset(assumed), frozenset(cited)
    for premise in premises:
        require(type(premise) is Theorem, "a premise is not a theorem")
        hypotheses, citations = joined(premise.hypotheses, hypotheses), joined(premise.cited, citations)
    hypotheses = hypotheses.difference(discharged) if discharged else hypotheses
    return _new(Theorem, hypotheses=hypotheses, conclusion=conclusion, cited=citations)


def _comparison(theorem: Theorem) -> Relation:
    conclusion = theorem.conclusion
    if isinstance(conclusion, Relation) and conclusion.sign != "!=":
        return conclusion
    if truth_value(conclusion):
        return eq(ZERO)
    raise KernelError(f"{conclusion!r} is not an equation or an inequality")


def _require_arbitrary(variable: Symbol, theorem: Theorem) -> Theorem:
    for hypothesis in theorem.hypotheses:
        if variable in hypothesis.free:
            raise KernelError(f"{variable!r} is not arbitrary: it occurs in the hypothesis {hypothesis!r}")
    return theorem


# Logic


def assume(formula: Formula) -> Theorem:
    """`P` holds under the hypothesis `P`."""
    return _theorem(formula, assumed=[formula])


def discharge(hypothesis: Formula, theorem: Theorem) -> Theorem:
    """From `Q` under `P`, or under the parts of a conjunction `P`, conclude `P implies Q` without them."""
    return _theorem(implies(hypothesis, theorem.conclusion), theorem, discharged=[hypothesis, *conjuncts(hypothesis)])


def resolve(theorem: Theorem, *facts: Theorem) -> Theorem:
    """From `not P or Q`, which is `P implies Q`, and facts that make up `P`, conclude `Q`."""
    refuted: set[Formula] = set()
    for fact in facts:
        own = disjuncts(fact.conclusion.negation)
        require(not own or not set(own).isdisjoint(disjuncts(theorem.conclusion)), "a fact rules out no alternative")
        refuted.update(own)
    return _theorem(any_of(*(part for part in disjuncts(theorem.conclusion) if part not in refuted)), theorem, *facts)


def weaken(theorem: Theorem, goal: Formula) -> Theorem:
    """From `P` conclude `P or Q`; so from `false`, anything."""
    follows = truth_value(goal) or set(disjuncts(theorem.conclusion)) <= set(disjuncts(goal))
    require(follows, "the goal lacks an alternative of the theorem")
    return _theorem(goal, theorem)


def conjoin(*theorems: Theorem) -> Theorem:
    """From `P` and from `Q`, conclude `P and Q`; from nothing, `true`."""
    return _theorem(all_of(*(theorem.conclusion for theorem in theorems)), *theorems)


def conjunct(theorem: Theorem, part: Formula) -> Theorem:
    """From `P and Q` conclude `P`."""
    require(set(conjuncts(part)) <= set(conjuncts(theorem.conclusion)), "the theorem has no such conjunct")
    return _theorem(part, theorem)


def generalise(variable: Symbol, theorem: Theorem) -> Theorem:
    """From `P(x)`, where no hypothesis mentions `x`, conclude `forall x: P(x)`."""
    return _require_arbitrary(variable, _theorem(forall([variable], theorem.conclusion), theorem))


def specialise(theorem: Theorem, value: Value) -> Theorem:
    """From `forall x: P(x)` conclude `P(value)`."""
    conclusion = theorem.conclusion
    if not (isinstance(conclusion, Quantifier) and conclusion.universal):
        raise KernelError(f"{conclusion!r} is not a for-all statement")
    return _theorem(conclusion.at(value), theorem)


def choice(indices: Sequence[Symbol], variable: Symbol, formula: Formula) -> Theorem:
    """`forall i: exists x: P(i, x)` implies `exists X: forall i: P(i, X[i])`."""
    indices = tuple(indices)
    require(
        all(map(is_index, indices)) and len({*indices, variable}) == len(indices) + 1, "choice needs distinct indices"
    )
    require(variable.sort != "size" and not variable.symmetric and not variable.function, "choice makes a plain family")
    chosen, own = (
        fresh("choice", variable.sort, len(indices) + variable.arity),
        [fresh() for _ in range(variable.arity)],
    )
    member = family(own, chosen(*(index() for index in (*indices, *own))))
    each = forall(indices, instantiate(formula, {variable: member}))
    return _theorem(implies(forall(indices, exists(variable, formula)), exists(chosen, each)))


def induction(index: Symbol, start: Operand, formula: Formula) -> Theorem:
    """`P(start)` and `forall k >= start: P(k) implies P(k + 1)` imply `forall k >= start: P(k)`."""
    start = as_term(start)
    require(is_index(index) and start.whole and index not in start.free, "induction needs an integer and a fixed start")
    later = ge(index(), start)
    step = forall(index, implies(all_of(later, formula), instantiate(formula, {index: index() + 1})))
    return _theorem(implies(all_of(instantiate(formula, {index: start}), step), forall(index, implies(later, formula))))


def congruence(hole: Symbol, term: Term, left: Term, right: Term) -> Theorem:
    """`left = right` implies that `term` has the same value with either of them in the hole."""
    return _theorem(implies(eq(left, right), eq(substitute(term, {hole: left}), substitute(term, {hole: right}))))


# Order


def square(term: Operand) -> Theorem:
    """`t^2 >= 0`."""
    return _theorem(ge(as_term(term) ** 2))


def product(left: Theorem, right: Theorem) -> Theorem:
    """From `a >= 0` and `b >= 0` conclude `a*b >= 0`; strictly if both are strict; and 0 if either is 0."""
    a, b = _comparison(left), _comparison(right)
    signs = {a.sign, b.sign}
    return _theorem(relation("=" if "=" in signs else ">=" if ">=" in signs else ">", a.term * b.term), left, right)


def combine(goal: Relation, certificate: Iterable[tuple[Operand, Theorem]] = ()) -> Theorem:
    """Conclude the goal if its term is a constant plus multiples of known terms, with signs that give its relation.

    An equation takes any term as its multiplier, and an inequality a number that is not negative.
    """
    require(type(goal) is Relation and goal.sign != "!=", "a certificate proves an equation or an inequality")
    parts, premises, signs = [], [], set()
    for multiplier, theorem in certificate:
        factor, known = as_term(multiplier), _comparison(theorem)
        allowed = known.sign == "=" or (factor.constant is not None and factor.constant >= 0)
        require(allowed, "an inequality's multiplier must be a number that is not negative")
        if factor != ZERO:
            parts.append(factor * known.term)
            premises.append(theorem)
            signs.add(known.sign)
    rest = goal.term - add(parts)
    if (slack := rest.constant) is None:
        raise KernelError(f"the certificate leaves {rest!r} over")
    holds = {"=": slack == 0 and signs <= {"="}, ">=": slack >= 0, ">": slack > 0 or (slack == 0 and ">" in signs)}
    require(holds[goal.sign], "the certificate does not give the goal's relation")
    return _theorem(goal, *premises)


def trichotomy(term: Term) -> Theorem:
    """`t = 0` or `t > 0` or `t < 0`."""
    return _theorem(any_of(eq(term), gt(term), lt(term)))


def discrete(term: Term) -> Theorem:
    """For a whole number, `t > 0` implies `t >= 1`."""
    require(as_term(term).whole, "the term is not a whole number")
    return _theorem(implies(gt(term), ge(term, 1)))


def completeness(point: Sequence[Symbol], domain: Formula, term: Term) -> Theorem:
    """If the domain has a point and `term` has an upper bound on it, then it has a least upper bound."""
    point, c, least = tuple(point), fresh("c", "real"), fresh("least", "real")
    bounds = forall(point, implies(domain, le(term, c())))
    best = all_of(instantiate(bounds, {c: least}), forall(c, implies(bounds, le(least(), c()))))
    return _theorem(implies(all_of(exists(point, domain), exists(c, bounds)), exists(least, best)))


def size_bound(size: Symbol) -> Theorem:
    """A size is at least 1."""
    require(type(size) is Symbol and size.sort == "size", "the symbol is not a size")
    return _theorem(ge(size(), 1))


# Folds


def _over_range(conclusion: Formula, index: Symbol, low: Operand, high: Operand, termwise: Theorem) -> Theorem:
    bounds = within(index(), low, high)
    return _require_arbitrary(index, _theorem(conclusion, termwise, discharged=[bounds, *conjuncts(bounds)]))


def sum_termwise(index: Symbol, low: Operand, high: Operand, termwise: Theorem) -> Theorem:
    """From `f(i) >= 0` (or `= 0`) under `i >= low` and `i <= high`, for an arbitrary `i`, conclude it of `sum f`."""
    each = _comparison(termwise)
    total = relation("=" if each.sign == "=" else ">=", fold("sum", index, low, high, each.term))
    return _over_range(total, index, low, high, termwise)


def fold_termwise(kind: FoldKind, index: Symbol, count: Term, left: Term, right: Term, termwise: Theorem) -> Theorem:
    """From `f(i) = g(i)` under `i >= 1` and `i <= count`, for an arbitrary `i`, conclude that their folds are equal."""
    require(_comparison(termwise) == eq(left, right), "the theorem does not equate the two bodies")
    equal = eq(fold(kind, index, 1, count, left), fold(kind, index, 1, count, right))
    return _over_range(equal, index, 1, count, termwise)


def split(kind: FoldKind, index: Symbol, low: Operand, middle: Operand, high: Operand, body: Term) -> Theorem:
    """`low - 1 <= middle <= high` implies that a sum or product over `low..high` splits after `middle`."""
    require(kind in ("sum", "prod"), "only sums and products split")
    first, second = fold(kind, index, low, middle, body), fold(kind, index, as_term(middle) + 1, high, body)
    parts = first + second if kind == "sum" else first * second
    ordered = all_of(le(as_term(low) - 1, middle), le(middle, high))
    return _theorem(implies(ordered, eq(fold(kind, index, low, high, body), parts)))


def entries(index: Symbol, count: Term, body: Term) -> Theorem:
    """Each entry of `vector(f(i) for i in 1..count)` is `f(i)`."""
    entry = call("entry", fold("vector", index, 1, count, body), count, index())
    return _theorem(for_each(index, 1, count, eq(entry, body)))


def maximum(index: Symbol, low: Operand, high: Operand, body: Term) -> Theorem:
    """A maximum is at least each of its terms and, over a range that is not empty, is one of them."""
    greatest = fold("max", index, low, high, body)
    attained = implies(le(low, high), for_some(index, low, high, eq(greatest, body)))
    return _theorem(all_of(for_each(index, low, high, ge(greatest, body)), attained))
