"""Small proofs that derivations share, such as adding inequalities up or taking a fact at given indices."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache

from proofs.duality.spectra import about_eigenvalues
from proofs.duality.triangular_sums import is_triangular, rectangular
from proofs.kernel import (
    ONE,
    ZERO,
    Formula,
    Quantifier,
    Relation,
    Symbol,
    Term,
    Theorem,
    Value,
    any_of,
    assume,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    discharge,
    disjuncts,
    eq,
    family,
    forall,
    fresh,
    ge,
    generalise,
    gt,
    indices_apart,
    instantiate,
    le,
    ne,
    product,
    specialise,
    square,
    substitute,
    sum_termwise,
    symbol,
    trichotomy,
    weaken,
    within,
)
from proofs.kernel.terms import is_index
from proofs.meaning.lowering import Interval
from proofs.tactics import (
    Context,
    Equation,
    Unproved,
    cases,
    contradiction,
    cut,
    evident,
    identity,
    prove,
    rewrite,
)
from proofs.tactics.binders import inside, sum_over
from proofs.tactics.evidence import cancellation, split_sum
from proofs.tactics.logic import added, apply, clash, generalise_all, specialise_all, term_of, unless
from proofs.tactics.monomials import about_indices


def indices_of(intervals: Sequence[Interval]) -> list[Term]:
    return [index() for index, _, _ in intervals]


def any_entry(variable: Symbol) -> tuple[list[Symbol], Term]:
    """Indices that a family is to bind, and the variable's entry at them."""
    indices = list(indices_apart(variable.arity, frozenset(), series="each"))
    return indices, variable(*(index() for index in indices))


def combination(*parts: tuple[Term | int, Symbol]) -> Value:
    """The family that is a linear combination of families with as many indices."""
    indices, _ = any_entry(parts[0][1])
    return family(indices, sum((weight * x(*(index() for index in indices)) for weight, x in parts), ZERO))


def constant(variable: Symbol, value: Term | int) -> Value:
    """The family that has this value at each entry."""
    return family(any_entry(variable)[0], value)


def nought(variable: Symbol) -> Value:
    return constant(variable, 0)


def instantiated(theorem: Theorem, values: Mapping[Symbol, Value]) -> Theorem:
    """The theorem at values for symbols that no hypothesis mentions."""
    used = [x for x in values if x in theorem.conclusion.free]
    return specialise_all(generalise_all(used, theorem), (values[x] for x in used))


def for_each_of(intervals: Sequence[Interval], theorem: Theorem) -> Theorem:
    """The theorem for each index in its range, which it has assumed."""
    for index, low, high in reversed(intervals):
        theorem = generalise(index, discharge(within(index(), low, high), theorem))
    return theorem


def at_indices(theorem: Theorem, indices: Sequence[Term], goal: Formula, context: Context) -> Theorem:
    """The goal, which is one of the theorem's conjuncts at these indices, under any nesting of `and` and `for`."""
    if set(conjuncts(goal)) <= set(conjuncts(theorem.conclusion)):
        return conjunct(theorem, goal)
    for part in conjuncts(theorem.conclusion) if indices else ():
        if isinstance(part, Quantifier) and part.universal:
            try:
                return at_indices(_at(conjunct(theorem, part), indices[0], context), indices[1:], goal, context)
            except Unproved:
                continue
    raise Unproved(goal)


def equal(left: Term, right: Term, context: Context) -> Theorem:
    if left == right:
        return combine(eq(ZERO))
    if not is_triangular(left - right):
        return identity(left, right, context)
    widened, same = rectangular(left - right, context)
    return summed_up(eq(left, right), same, identity(widened, ZERO, context))


def gathered(goal: Formula, context: Context) -> Theorem:
    """The goal, each of whose conjuncts is a fact or follows readily."""
    return weaken(conjoin(*(context.lookup(part) or _follows(part, context) for part in conjuncts(goal))), goal)


def _follows(goal: Formula, context: Context) -> Theorem:
    """Only the search on the whole goal can split a range into cases."""
    if any(map(_over_an_index, disjuncts(goal)[-1:])) or isinstance(goal, Quantifier):
        with suppress(Unproved):
            return index_by_index(goal, context, effort=1)
    return prove(goal, context.knowing(*about_eigenvalues(goal, context)))


def index_by_index(goal: Formula, context: Context, effort: int = 2) -> Theorem:
    """The goal, where each implication in it follows from its premises at the conclusion's own indices."""
    if len(parts := conjuncts(goal)) != 1:
        return weaken(conjoin(*(index_by_index(part, context, effort) for part in parts)), goal)
    if (found := evident(goal, context)) is not None:
        return found
    if not disjuncts(goal)[1:] and (signs := list(about_eigenvalues(goal, context))):
        context = context.knowing(*signs)
    *denied, last = disjuncts(goal) or (goal,)
    if denied:
        premises = [assume(each.negation) for each in denied]
        return weaken(unless(denied, index_by_index(last, context.knowing(*premises), effort)), goal)
    if not isinstance(goal, Quantifier) or not _over_an_index(goal):
        return prove(goal, context, effort)
    index, body = goal.open()
    guards = [part for part in disjuncts(body) if about_indices(part) and index in part.free][:2]
    inner = context.assuming(*(guard.negation for guard in guards))
    facts = [conjunct(fact, part) for fact in context.facts for part in conjuncts(fact.conclusion)]
    inner = inner.knowing(*(_at(each, index(), inner) for each in facts if _over_an_index(each.conclusion)))
    proof = index_by_index(any_of(*(part for part in disjuncts(body) if part not in guards)), inner, effort)
    return weaken(generalise(index, weaken(unless(guards, proof), body)), goal)


def at_own_indices(theorem: Theorem, intervals: Sequence[Interval]) -> Theorem:
    """The reverse of `for_each_of`: the theorem at each index itself, assuming that to be in its range."""
    for index, low, high in intervals:
        theorem = apply(specialise(theorem, index()), *map(assume, conjuncts(within(index(), low, high))))
    return theorem


def at_members(theorem: Theorem, indices: Sequence[Term], context: Context) -> Theorem:
    """What a declaration says of each member of a family, for the one at these indices."""
    for index in indices:
        theorem = _at(theorem, index, context)
    return theorem


def _at(theorem: Theorem, index: Term, context: Context) -> Theorem:
    """A for-all statement at an index, without the guards that evidently hold."""
    instance = specialise(theorem, index)
    guards = (evident(part.negation, context) for part in disjuncts(instance.conclusion) if about_indices(part))
    return apply(instance, *filter(None, guards))


def _over_an_index(formula: Formula) -> bool:
    return isinstance(formula, Quantifier) and formula.universal and is_index(formula.variable())


def relieved(theorem: Theorem, hypotheses: Iterable[Formula], context: Context) -> Theorem:
    """The theorem, resting on the context in place of these hypotheses."""
    return cut(theorem, *(gathered(each, context) for each in hypotheses if each in theorem.hypotheses))


def summed_up(goal: Relation, *theorems: Theorem) -> Theorem:
    """The goal, whose term is the sum of those of the theorems."""
    return combine(goal, [(1, theorem) for theorem in theorems])


def reversed_equation(theorem: Theorem) -> Theorem:
    return combine(eq(-term_of(theorem)), [(-1, theorem)])


def from_both_sides(term: Term, one: Theorem, other: Theorem) -> Theorem:
    """`term = 0`, from `term >= 0` and `term <= 0` in either order."""
    return weaken(apply(trichotomy(term), one, other), eq(term))


def root_of_zero(term: Term, no_square: Theorem) -> Theorem:
    """`term = 0`, from `term^2 <= 0`."""
    return apply(specialise(_no_square(), term), no_square) if term != ZERO else combine(eq(ZERO))


_P, _Q, _T = symbol("p"), symbol("q"), symbol("t")


@cache
def _no_square() -> Theorem:
    p, known = _P(), assume(le(_P() ** 2))

    def absurd(nonzero: Theorem) -> Theorem:
        unit = cancellation(p, Context().knowing(nonzero))
        return combine(gt(0), [(1, product(known, square(1 / p))), (p / p + 1, unit)])

    return generalise(_P, discharge(known.conclusion, contradiction(eq(p), absurd)))


@cache
def _level_line() -> Theorem:
    p, q = _P(), _Q()
    bounded = assume(forall(_T, ge(_T() * p + q)))

    def absurd(_: Theorem) -> Theorem:
        unit = cancellation(p, Context().assuming(ne(p)))
        return combine(gt(0), [(1, specialise(bounded, -(q + 1) / p)), (q + 1, unit)])

    return generalise_all([_P, _Q], discharge(bounded.conclusion, contradiction(eq(p), absurd)))


@cache
def _level_parabola() -> Theorem:
    p, q, size = _P(), _Q(), 1 + _Q() ** 2
    bounded = assume(forall(_T, ge(_T() * p + _T() ** 2 * q)))
    unit = cancellation(size, Context().knowing(summed_up(gt(size), square(q))))
    scaled = product(specialise(bounded, -p / size), square(size))
    certificate = [(ONE, scaled), (p**2 * (size - q * (size / size + 1)), unit), (ONE, square(p * (q - ONE / 2)))]
    no_square = combine(le(p**2), [(weight * Fraction(4, 3), known) for weight, known in certificate])
    return generalise_all([_P, _Q], discharge(bounded.conclusion, root_of_zero(p, no_square)))


def no_slope(length: Symbol, theorem: Theorem) -> Theorem:
    """`p = 0`, from `t*p + r >= 0` or `t*p + t^2*q >= 0` for an arbitrary `t`."""
    forth, still, back = (substitute(term_of(theorem), {length: ZERO + t}) for t in (1, 0, -1))
    slope, bend = (forth - back) / 2, (forth + back) / 2 - still
    if slope == ZERO:
        return combine(eq(ZERO))
    lemma = (
        specialise_all(_level_line(), [slope, still])
        if bend == ZERO
        else specialise_all(_level_parabola(), [slope, bend])
    )
    return weaken(apply(lemma, generalise(length, theorem)), eq(slope))


def each_at_most(intervals: Sequence[Interval], each: Theorem, whole: Theorem, context: Context) -> Theorem:
    """`f <= c` at indices in their ranges, from `f >= 0` there and `sum f <= c`."""
    for position, (index, low, high) in enumerate(intervals):
        inner = sum_over(intervals[position + 1 :], each)
        context, everywhere = context.within(index, low, high), for_each_of([(index, low, high)], inner)
        own, k = fresh(), index()
        body = substitute(term_of(inner), {index: own})
        parts = [split_sum(own, low, k, high, body, context), split_sum(own, low, k - 1, k, body, context)]
        for start, end in ((low, k - 1), (k + 1, high)):
            local = inside([(own, start, end)], context)
            parts.append(sum_termwise(own, start, end, at_indices(everywhere, [own()], ge(body), local)))
        whole = added(ge, whole, *parts)
    return whole


def replaced(
    theorem: Theorem, values: Mapping[Symbol, Value], equations: Sequence[Equation], context: Context
) -> Theorem:
    """The theorem with values put in for symbols, which the equations say they equal wherever they are used."""
    formula = theorem.conclusion
    goal = instantiate(formula, values)
    if formula.free.isdisjoint(values):
        return theorem
    if isinstance(formula, Relation):
        step = rewrite(formula.term, equations, context)
        same = equal(step.after, substitute(formula.term, values), context)
        return prove(goal, Context().knowing(theorem, added(eq, step.theorem, same)))
    if isinstance(formula, Quantifier):
        index, _ = formula.open()
        return weaken(generalise(index, replaced(specialise(theorem, index), values, equations, context)), goal)
    if parts := conjuncts(formula)[1:] and conjuncts(formula):
        return weaken(conjoin(*(replaced(conjunct(theorem, part), values, equations, context) for part in parts)), goal)
    guards = [part for part in disjuncts(formula) if part.free.isdisjoint(values)]
    local = context.assuming(*(guard.negation for guard in guards))
    open_cases = apply(theorem, *(assume(guard.negation) for guard in guards))
    wanted = instantiate(open_cases.conclusion, values)
    return weaken(
        unless(guards, cases(open_cases, wanted, lambda case: replaced(case, values, equations, local))), goal
    )


def whichever(existence: Theorem, symbols: Sequence[Symbol], formula: Formula, theorem: Theorem) -> Theorem:
    """The theorem without the hypothesis `formula`, since the symbols, which it mentions nowhere else, can meet it."""

    def absurd(denial: Theorem) -> Theorem:
        never = weaken(discharge(formula, clash(theorem, denial)), formula.negation)
        return clash(existence, generalise_all(symbols, never))

    return contradiction(theorem.conclusion, absurd)


def supposed(theorem: Theorem, hypotheses: Sequence[Formula], values: Mapping[Symbol, Value]) -> Theorem:
    """The theorem at these values, with the hypotheses that mention their symbols put at the values too."""
    goal = instantiate(theorem.conclusion, values)
    for hypothesis in hypotheses:
        theorem = discharge(hypothesis, theorem)
    facts = (assume(instantiate(hypothesis, values)) for hypothesis in hypotheses)
    return weaken(apply(instantiated(theorem, values), *facts), goal)
