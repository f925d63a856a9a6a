"""The theorems that the reasons after `by` stand for."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from proofs.kernel import (
    Formula,
    Junction,
    KernelError,
    LimitError,
    Quantifier,
    Relation,
    Symbol,
    Theorem,
    Value,
    assume,
    combine,
    conjoin,
    conjunct,
    conjuncts,
    disjuncts,
    eq,
    ge,
    instantiate,
    product,
    specialise,
)
from proofs.kernel.cited import CITATIONS, cite
from proofs.language.build import ONE, ZERO, compare
from proofs.language.errors import InputError, Span
from proofs.language.sets import set_of
from proofs.language.shapes import FUNCTIONS, shape_of
from proofs.language.source import to_source
from proofs.language.syntax import (
    MATRIX_NORMS,
    Call,
    Definition,
    Divide,
    Expectation,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Range,
    Subscript,
    Transpose,
)
from proofs.language.trees import all_names, bound_name, fresh_index
from proofs.meaning.counting import outcomes_of
from proofs.meaning.lowering import indicator, lower
from proofs.meaning.unfolding import unfold
from proofs.prover.hints import HINTS
from proofs.prover.state import State, StepError
from proofs.prover.steps import NamedUse, Reason, Use
from proofs.tactics import Context, apply, attempt, by_cases, cut, evident, prove, sign, term_of
from proofs.tactics.binders import sum_over
from proofs.tactics.logic import unless

PROVED_CITATIONS = {
    "binomial_theorem": "inequalities.binomial_for_all",
    "linear_dependence": "linear_algebra.dependence",
    "linear_solvability": "linear_algebra.solvability",
    "monomial_independence": "monomials.independence",
    "multinomial_theorem": "monomials.multinomial",
    "quadratic_minimum": "quadratics.minimum",
}
"""Names that can follow `cited`, and that stand for results of the library."""


def theorems_of(reasons: Sequence[Reason], state: State) -> list[Theorem]:
    return [theorem for reason in reasons for theorem in _theorems(reason, state)]


def _theorems(reason: Reason, state: State) -> list[Theorem]:
    if not isinstance(reason, Use):
        if not _mentions_fact(reason.expression, state):
            raise InputError("this reason names no fact", reason.span, "Write labels, as in `by low[j], t*high`.")
        return _combination(reason.expression, reason.span, state)
    if reason.cited:
        theorem = _citation(reason, state)
    elif (fact := state.find(reason.name)) is not None:
        theorem = fact.theorem
    elif state.earlier_result and (result := state.earlier_result(reason, state)) is not None:
        return _instances(result, reason, state)
    elif reason.name in HINTS and not reason.givens:
        return [HINTS[reason.name](reason, state)]
    else:
        raise _unknown(reason, state)
    if reason.givens:
        raise InputError("only an earlier result has givens to set", reason.span, "List the values in their order.")
    return _instances(theorem, reason, state)


def _citation(reason: Use, state: State) -> Theorem:
    if reason.name in PROVED_CITATIONS and state.earlier_result and (result := state.earlier_result(reason, state)):
        return result
    closed = [name for name, citation in CITATIONS.items() if citation.formula]
    if reason.name not in closed:
        raise InputError(f"`{reason.name}` cannot be cited", reason.span, f"These can: {', '.join(closed)}.")
    return cite(reason.name)


def _unknown(reason: Use, state: State) -> InputError:
    labels = [fact.label for fact in state.facts if fact.label]
    if reason.name in CITATIONS or reason.name in PROVED_CITATIONS:
        mend = f"Write `cited {reason.name}`."
    elif near := difflib.get_close_matches(reason.name, [*labels, *HINTS], 1):
        mend = f"Did you mean `{near[0]}`?"
    else:
        mend = f"The labels in scope are {', '.join(labels) or 'none'}. A result must come earlier, or be imported"
        mend += f" and named with its file, as in `FILE.{reason.name.rpartition('.')[2]}`."
    return InputError(f"there is no fact `{reason.name}` here", reason.span, mend)


def _instances(theorem: Theorem, reason: Use, state: State) -> list[Theorem]:
    """The theorem at the reason's values, without those of its premises that are evident."""
    theorems = [theorem]
    for argument in reason.arguments:
        value = state.value(argument)
        theorems = [instance for each in theorems for instance in _at(each, value)]
        if not theorems:
            mend = "Give one value of the right shape for each name after `forall` or `for`, in order."
            raise InputError(f"`{reason.name}` does not take this value", argument.span, mend)
    return [_without_evident_premises(each, state) for each in theorems]


def open_premises(theorem: Theorem) -> list[Formula]:
    return [part.negation for part in disjuncts(theorem.conclusion)[:-1]]


def _without_evident_premises(theorem: Theorem, state: State) -> Theorem:
    premises = open_premises(theorem)
    proofs = (
        state.everything.lookup(premise) or evident(premise, state.background) or evident(premise, state.everything)
        for premise in premises
    )
    return apply(theorem, *filter(None, proofs))


def _at(theorem: Theorem, value: Value) -> list[Theorem]:
    """Each for-all that the theorem asserts, perhaps under premises, at the value if that fits it."""
    formula = theorem.conclusion
    if isinstance(formula, Quantifier) and formula.universal:
        try:
            return [specialise(theorem, value)]
        except LimitError:
            raise
        except KernelError:
            return []
    if not isinstance(formula, Junction) or not formula.parts:
        return []
    if formula.conjunctive:
        return [instance for part in formula.parts for instance in _at(conjunct(theorem, part), value)]
    sides = formula.parts[:-1]
    consequence = apply(theorem, *(assume(side.negation) for side in sides))
    return [unless(sides, instance) for instance in _at(consequence, value)]


def _mentions_fact(expr: Expr, state: State, indices: frozenset[str] = frozenset()) -> bool:
    """Whether a factor is a label, or a name that stands for no value and so for a result or a built-in lemma."""
    match expr:
        case Multiply(left, right):
            return _mentions_fact(left, state, indices) or _mentions_fact(right, state, indices)
        case Negate(part) | Divide(part, _) | Subscript(part, _):
            return _mentions_fact(part, state, indices)
        case Fold("sum", part, ranges):
            return _mentions_fact(part, state, indices.union(range_.index for range_ in ranges))
        case Expectation(part, draws, False):
            return _mentions_fact(part, state, indices.union(map(bound_name, draws)))
        case Name(name):
            return state.find(name) is not None or name not in state.names | indices
        case Call(name, _):
            defined = any(definition.name == name for definition in state.definitions)
            return state.find(name) is not None or not (defined or name in FUNCTIONS or name in MATRIX_NORMS)
    return False


def _combination(expr: Expr, span: Span, state: State) -> list[Theorem]:
    """The comparisons that a product or a sum of facts gives. A chain or a conjunction gives one for each part."""
    scope = state.environment.scope
    match expr:
        case Multiply(left, right) if _mentions_fact(left, state) and _mentions_fact(right, state):
            others = _combination(right, span, state)
            return [product(first, second) for first in _combination(left, span, state) for second in others]
        case Multiply(Transpose(vector), fact) if len(shape := shape_of(state.expression(vector), scope)) == 1:
            axis = fresh_index(state.names | all_names(expr))
            term = Multiply(Subscript(vector, (Name(axis),)), Subscript(fact, (Name(axis),)))
            return _combination(Fold("sum", term, (Range(axis, ONE, shape[0]),)), span, state)
        case Multiply(left, right):
            fact, factor = (left, right) if _mentions_fact(left, state) else (right, left)
            return [_scaled(each, factor, span, state) for each in _combination(fact, span, state)]
        case Divide(fact, divisor):
            return _combination(Multiply(fact, Divide(ONE, divisor)), span, state)
        case Negate(Multiply(left, right)) if not _mentions_fact(left, state):
            return _combination(Multiply(Negate(left), right), span, state)
        case Negate(fact):
            return _combination(Multiply(Negate(ONE), fact), span, state)
        case Expectation(body, [draw, *later]):
            plain = unfold(draw, state.definitions)
            outcomes, value, chance = outcomes_of(plain, state.names | all_names(expr, plain))
            inner, index, _ = state.fixing(outcomes)
            _, drawn, possible = state.open(draw)
            possible = instantiate(possible, {drawn: inner.value(value)})
            inner = inner.silently(prove(possible, inner.background, 1)).defining(Definition(bound_name(draw), value))
            terms = _combination(replace(expr, draws=tuple(later)) if later else body, span, inner)
            return [_summed(index, outcomes, _scaled(each, chance, span, inner), state) for each in terms]
        case Fold(_, body, [range_, *others]):
            inner, index, _ = state.fixing(range_)
            terms = _combination(Fold("sum", body, tuple(others)) if others else body, span, inner)
            if set_of(range_):
                terms = [_for_members(each, inner) for each in terms]
            return [_summed(index, range_, each, state) for each in terms]
    return _comparisons(_theorems(_as_use(expr, span), state), expr.span or span, state)


def _summed(index: Symbol, range_: Range, termwise: Theorem, state: State) -> Theorem:
    plain = unfold(range_, state.definitions)
    low, high = (lower(state.expression(end), state.environment) for end in (plain.low, plain.high))
    return sum_over([(index, low, high)], termwise)


def _for_members(known: Theorem, inner: State) -> Theorem:
    """From a comparison for each `i in S`, the same times `S[i]` for each index."""
    inside = inner.members[-1]
    formula, entry = inner.lower(inside), indicator(unfold(inside, inner.definitions), inner.environment)
    term, fixed = term_of(known), inner.background.facts[-1]
    goal = eq(entry * term) if cast(Relation, known.conclusion).sign == "=" else ge(entry * term)
    bounds = [part for part in conjuncts(fixed.conclusion) if part != formula]
    outer = cast(Context, inner.background.parent).assuming(*bounds)

    def case(fact: Theorem) -> Theorem:
        if fact.conclusion == formula:
            return combine(goal, [(term, fact), (1, cut(known, conjoin(*map(assume, bounds), fact)))])
        return combine(goal, [(term, prove(eq(entry), outer.knowing(fact)))])

    return by_cases(formula, goal, case)


def _as_use(expr: Expr, span: Span) -> Use:
    match expr:
        case NamedUse():
            return expr.use
        case Name(name):
            return Use(name, (), (), False, span)
        case Call(name, arguments):
            return Use(name, arguments, (), False, span)
        case Subscript(base, indices):
            use = _as_use(base, span)
            return replace(use, arguments=(*use.arguments, *indices))
    raise InputError("only a label takes values", expr.span)


def _comparisons(theorems: Sequence[Theorem], span: Span, state: State) -> list[Theorem]:
    parts = [conjunct(theorem, part) for theorem in theorems for part in conjuncts(theorem.conclusion)]
    found = [part for part in parts if isinstance(part.conclusion, Relation) and part.conclusion.sign != "!="]
    if not found and (premises := [each for part in parts for each in open_premises(part)]):
        needed = state.statement_of(premises[0])
        raise StepError(f"the premise `{to_source(needed)}` of `{span.text}` is not evident here", span, state, needed)
    if parts and not found:
        mend = "Give a value for each of its indices, and one for the entry if it compares vectors."
        raise InputError("only a comparison of scalars can be multiplied or summed", span, mend)
    return found


def _scaled(theorem: Theorem, factor: Expr, span: Span, state: State) -> Theorem:
    term, known = lower(state.expression(factor), state.environment), theorem.conclusion
    if isinstance(known, Relation) and known.sign == "=":
        return combine(eq(term * known.term), [(term, theorem)])
    weight = sign(term, state.everything) or attempt(ge(term), state.everything)
    if weight is None:
        cause, goal = "this factor of an inequality is not shown to be at least 0", compare(factor, ">=", ZERO)
        raise StepError(cause, factor.span or span, state, goal, state.counterexample(goal))
    return product(weight, theorem)
