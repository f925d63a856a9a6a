"""Turn the steps of a proof into a theorem of the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar, cast

from proofs import kernel
from proofs.kernel import Formula, KernelError, Quantifier, Theorem, assume, conjuncts, disjuncts
from proofs.language.build import ONE, ZERO, add, compare, constant_of, multiply, number, subscript, subtract, terms_of
from proofs.language.errors import InputError, Span
from proofs.language.sets import set_of
from proofs.language.shapes import shape_of
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Comparison,
    Connective,
    Declaration,
    Expr,
    Inclusion,
    Name,
    Node,
    Quantified,
    Range,
    Statement,
    Transpose,
)
from proofs.language.trees import Binder, all_names, bound_name, fresh_name, map_children, rename_binder, substitute
from proofs.meaning.lowering import lower
from proofs.meaning.notation import excess
from proofs.meaning.unfolding import unfold
from proofs.prover.blocks import chain_relation
from proofs.prover.deduction import derive, reword
from proofs.prover.definitions import unfold_head
from proofs.prover.justification import checking, justify
from proofs.prover.state import ABSURD, Goal, State, StepError
from proofs.prover.steps import (
    Block,
    Case,
    Cases,
    Chain,
    Conclude,
    Fix,
    Gap,
    Have,
    Induction,
    Labelled,
    Let,
    Obtain,
    Step,
    Suppose,
    Take,
)
from proofs.tactics import Context, apply, attempt, contradiction, cut, use, witness
from proofs.tactics.logic import clash, without_witnesses

N = TypeVar("N", bound=Node)
Rest = Callable[[State, Goal], Theorem]
"""The remaining steps of a block, which prove the goal that is left."""


@contextmanager
def finished(state: State) -> Iterator[None]:
    """Raises `StepError` for the first `todo` of a proof that is checked inside, with whatever stops it later."""
    try:
        yield
    except StepError as error:
        state.gaps.append(error.failure)
    if state.gaps:
        first, *later = state.gaps
        state.gaps.clear()
        stop = StepError(first.cause, first.span)
        stop.failure = replace(first, later=tuple(later))
        raise stop


def check_block(block: Block, state: State, goal: Goal) -> Theorem:
    """The goal, by the steps. Raises `StepError` at the first step that is not proved."""
    state, steps = check_opening(block.steps, state)
    if not steps:
        with checking(block.end, state, goal.statement, "the steps do not reach the goal"):
            return justify(goal, (), state)
    step = steps[0]

    def rest(inner: State, remaining: Goal) -> Theorem:
        return check_block(Block(tuple(steps[1:]), block.end), inner, remaining)

    with checking(step.span, state, goal.statement):
        return _close(step, state, goal, rest)


def check_opening(steps: Sequence[Step], state: State) -> tuple[State, Sequence[Step]]:
    """Check the steps up to the first that acts on the goal or names a witness, and return those that remain."""
    for position, step in enumerate(steps):
        match step:
            case Have():
                state = _have(step, state)
            case Chain():
                state = _chain(step, state)
            case Let(definition):
                state = state.defining(definition)
            case Fix() | Suppose() | Take() | Obtain() | Cases() | Induction() | Conclude() | Gap():
                return state, steps[position:]
    return state, ()


def _have(step: Have, state: State) -> State:
    with checking(step.span, state, step.fact.statement):
        goal = state.goal(step.fact.statement)
        theorem = check_block(step.proof, state, goal) if step.proof else justify(goal, step.reasons, state)
    return state.knowing(step.fact, theorem)


def _chain(step: Chain, state: State) -> State:
    left, theorems = step.start, []
    for link in step.links:
        statement = compare(left, link.relation, link.expression)
        with checking(link.span, state, statement):
            theorems.append(justify(state.goal(replace(statement, span=link.span)), link.reasons, state))
        left = link.expression
    overall = replace(compare(step.start, chain_relation(step.links), left), span=step.span)
    with checking(step.span, state, overall):
        theorem = derive(state.lower(overall), Context().knowing(*theorems))
    return state.knowing(Labelled(step.label, overall), theorem)


def _close(step: Step, state: State, goal: Goal, rest: Rest) -> Theorem:
    match step:
        case Fix(binders):
            return _fix(binders, state, goal, rest)
        case Suppose():
            return _suppose(step, state, goal, rest)
        case Take(witnesses):
            return _take(witnesses, step.span, state, goal, rest)
        case Obtain():
            return _obtain(step, state, goal, rest)
        case Cases():
            return _cases(step, state, goal)
        case Induction():
            return _induction(step, state, goal)
        case Conclude(reasons, True):
            with checking(step.span, state, ABSURD.statement, "no contradiction is found"):
                return kernel.weaken(justify(ABSURD, reasons, state), goal.formula)
        case Conclude(reasons):
            return justify(goal, reasons, state)
    # The check goes on, to show the other goals. No verdict accepts a theorem that assumes `false`.
    state.gaps.append(StepError("the proof is not finished", step.span, state, goal.statement).failure)
    return kernel.weaken(kernel.assume(kernel.FALSE), goal.formula)


def _first_binder(goal: Goal, quantifier: str, state: State) -> tuple[Binder, Statement] | None:
    """The goal's outermost binder and what stands under it, if the goal starts with this quantifier."""
    match unfold_head(goal.statement, state.definitions):
        case Quantified(own, [binder, *others], body) if own == quantifier:
            return binder, Quantified(own, tuple(others), body) if others else body
        case Inclusion([smaller, larger]) if quantifier == "forall":
            i = Name(fresh_name("i", state.names | all_names(smaller, larger)))
            size = shape_of(state.expression(smaller), state.environment.scope)[0]
            return Range(i.text, ONE, size), compare(subscript(smaller, i), "<=", subscript(larger, i))
        case Comparison(_, [">>" | "<<"]) as order if quantifier == "forall":
            matrix, v = excess(order), Name(fresh_name("v", state.names | all_names(order)))
            size = shape_of(state.expression(matrix), state.environment.scope)[0]
            return Declaration(v.text, shape=(size,)), compare(multiply(Transpose(v), matrix, v), ">=", ZERO)
    return None


def _wrong_goal(need: str, span: Span | None, goal: Goal) -> InputError:
    return InputError(need, span, f"The goal is: {to_source(goal.statement)}")


def _same_binder(written: Binder, wanted: Binder, state: State) -> bool:
    """Whether the two introduce the same kind of thing, whatever they call it."""
    wanted = rename_binder(wanted, bound_name(written))
    if written == wanted:
        return True
    (_, first, own), (_, second, other) = state.open(written), state.open(wanted)
    return kernel.exists(first, own) == kernel.exists(second, other)


def _granted(premise: Formula, implication: Formula) -> Formula:
    """What is left to prove of an implication once its premise is supposed."""
    denied = disjuncts(premise.negation)
    return kernel.any_of(*(part for part in disjuncts(implication) if part not in denied))


def _fix(binders: Sequence[Binder], state: State, goal: Goal, rest: Rest) -> Theorem:
    if not binders:
        return rest(state, goal)
    written, opened = binders[0], _first_binder(goal, "forall", state)
    if opened is None or not isinstance(goal.formula, Quantifier):
        raise _wrong_goal("`fix` needs a goal that holds for all values of something", written.span, goal)
    wanted, body = opened
    inner, variable, premise = state.fixing(written)
    if not _same_binder(written, wanted, state):
        raise _wrong_goal(f"this differs from the goal's `{to_source(wanted)}`", written.span, goal)
    instance = goal.formula.at(variable)
    if bound_name(wanted) != bound_name(written):
        body = substitute(body, {bound_name(wanted): Name(bound_name(written))})
    remaining = Goal(body, _granted(premise, instance))
    theorem = kernel.discharge(premise, _fix(binders[1:], inner, remaining, rest))
    return kernel.generalise(variable, reword(theorem, instance, state.background))


def _with_facts(facts: Sequence[Labelled], known: Theorem, state: State, span: Span) -> State:
    """With each of the facts, which have to follow from what is known."""
    context = state.background.knowing(known)
    for fact in facts:
        with checking(span, state, fact.statement, "this is not what the goal lets one suppose"):
            state = state.assuming(fact, derive(state.lower(fact.statement), context, [known]))
    return state


def _suppose(step: Suppose, state: State, goal: Goal, rest: Rest) -> Theorem:
    head = unfold_head(goal.statement, state.definitions)
    unequal = isinstance(head, Comparison) and head.relations == ("!=",)
    if step.absurd or unequal or (isinstance(head, Connective) and head.operator == "not"):
        return contradiction(
            goal.formula, lambda denial: rest(_with_facts(step.facts, denial, state, step.span), ABSURD)
        )
    if not (isinstance(head, Connective) and head.operator == "implies"):
        need = "`suppose` needs a goal with `implies` or `not`; else write `suppose for contradiction`"
        raise _wrong_goal(need, step.span, goal)
    premise = state.lower(head.parts[0])
    inner = _with_facts(step.facts, assume(premise), state, step.span)
    remaining = Goal(head.parts[1], _granted(premise, goal.formula))
    return reword(kernel.discharge(premise, rest(inner, remaining)), goal.formula, state.background)


def _take(witnesses: Sequence[Expr], span: Span, state: State, goal: Goal, rest: Rest) -> Theorem:
    if not witnesses:
        return rest(state, goal)
    written, opened = witnesses[0], _first_binder(goal, "exists", state)
    if opened is None or not isinstance(goal.formula, Quantifier):
        raise _wrong_goal("`take` needs a goal that says that something exists", written.span, goal)
    wanted, body = opened
    value = state.value(written)
    try:
        instance = goal.formula.at(value)
    except KernelError:
        raise _wrong_goal(f"this does not fit `{to_source(wanted)}`", written.span, goal) from None
    _, variable, premise = state.open(rename_binder(wanted, fresh_name("w", state.names | all_names(wanted))))
    required = conjuncts(kernel.instantiate(premise, {variable: value}))
    left = kernel.all_of(*(part for part in conjuncts(instance) if part not in required))
    remaining, limits = Goal(_numbers_added(substitute(body, {bound_name(wanted): written})), left), []
    for part in required:
        if (limit := attempt(part, state.background, effort=1) or attempt(part, state.everything)) is None:
            raise StepError(f"`{to_source(written)}` is not shown to satisfy `{to_source(wanted)}`", span, state)
        limits.append(limit)
    theorem = kernel.conjoin(*limits, _take(witnesses[1:], span, state, remaining, rest))
    return witness(goal.formula, [value], lambda formula: reword(theorem, formula, state.background))


def _obtain(step: Obtain, state: State, goal: Goal, rest: Rest) -> Theorem:
    parts = tuple(fact.statement for fact in step.facts)
    statement = Quantified("exists", step.binders, Connective("and", parts) if len(parts) > 1 else parts[0])
    with checking(step.span, state, statement):
        existence = justify(state.goal(statement), step.reasons, state)

    def name(binders: Sequence[Binder], known: Theorem, outer: State) -> Theorem:
        if not binders:
            return rest(_with_facts(step.facts, known, outer, step.span), goal)
        inner, variable, limits = outer.open(binders[0])
        if not isinstance(known.conclusion, Quantifier):
            raise KernelError(f"{known.conclusion!r} does not say that something exists")
        fact = assume(known.conclusion.at(variable))
        others = kernel.all_of(*(part for part in conjuncts(fact.conclusion) if part not in conjuncts(limits)))
        inner = inner.silently(derive(limits, Context().knowing(fact)))
        result = name(binders[1:], kernel.conjunct(fact, others), inner)
        return without_witnesses(known, [variable], fact.conclusion, result)

    return name(step.binders, existence, state)


def _cases(step: Cases, state: State, goal: Goal) -> Theorem:
    conditions = [case.condition.statement for case in step.cases if case.condition]
    some = Connective("or", tuple(conditions)) if len(conditions) > 1 else conditions[0]
    cover = None
    if step.cases[-1].condition:
        with checking(step.span, state, some, "the cases are not shown to cover everything"):
            cover = justify(state.goal(some), step.reasons, state)

    def branch(case: Case) -> tuple[Formula, Theorem]:
        condition = case.condition or Labelled(None, Connective("not", (some,)))
        formula = state.lower(condition.statement)
        return formula, check_block(case.proof, state.assuming(condition, assume(formula)), goal)

    branches = [branch(case) for case in step.cases]

    def absurd(denial: Theorem) -> Theorem:
        excluded = [_denied(formula, theorem, denial) for formula, theorem in branches]
        return derive(kernel.FALSE, Context().knowing(apply(cover or excluded.pop(), *excluded)))

    return contradiction(goal.formula, absurd)


def _denied(condition: Formula, theorem: Theorem, denial: Theorem) -> Theorem:
    """`not condition`, where the theorem proves under it what `denial` denies."""
    return kernel.weaken(kernel.discharge(condition, clash(theorem, denial)), condition.negation)


def _induction_property(step: Induction, state: State, goal: Goal) -> Statement:
    """The statement to prove at each index: what the goal says for all of them, or the goal with one for the last."""
    index, opened = Name(step.range.index), _first_binder(goal, "forall", state)
    if opened and isinstance(opened[0], Range) and _same_binder(step.range, opened[0], state):
        return substitute(opened[1], {opened[0].index: index})
    if isinstance(step.range.high, Name):
        return substitute(unfold(goal.statement, state.definitions), {step.range.high.text: index})
    raise _wrong_goal("this range is not the goal's, and does not end in a name", step.range.span, goal)


def _numbers_added(node: N) -> N:
    """`k + 2` for `(k + 1) + 1`, and `k` for `(k + 1) - 1`, as a value put in for a name leaves them."""
    tidy: Any = map_children(node, _numbers_added)
    if isinstance(tidy, Add):
        terms = terms_of(add(*tidy.terms))
        numbers = [value for value in map(constant_of, terms) if value is not None]
        if len(numbers) > 1 and all(value.denominator == 1 for value in numbers):
            terms = (*(term for term in terms if constant_of(term) is None), number(sum(numbers, Fraction(0))))
        tidy = replace(add(*terms), span=node.span)
    return cast(N, tidy)


def _induction(step: Induction, state: State, goal: Goal) -> Theorem:
    range_, name = step.range, step.range.index
    if set_of(range_):
        raise InputError("an induction runs over a range, not a set", range_.span)
    inner, index, earlier = state.fixing(replace(range_, high=subtract(range_.high, ONE)))
    low, high = (lower(state.expression(end), state.environment) for end in (range_.low, range_.high))
    each = inner.goal(_induction_property(step, state, goal))

    def at(value: Expr, block: Block, scope: State) -> Theorem:
        theorem = check_block(block, scope, scope.goal(_numbers_added(substitute(each.statement, {name: value}))))
        place = lower(scope.expression(value), scope.environment)
        theorem = reword(theorem, kernel.instantiate(each.formula, {index: place}), scope.background)
        return kernel.discharge(kernel.le(place, high), theorem)

    base = at(range_.low, step.base, state.silently(assume(kernel.le(low, high))))
    later, reached = kernel.ge(index(), low), kernel.implies(kernel.le(index(), high), each.formula)
    inside = kernel.combine(kernel.le(index(), high), [(1, assume(kernel.le(index() + 1, high)))])
    # The facts of the step rest on the two bounds one by one, so that each can be discharged in its turn.
    bounds = kernel.conjoin(*map(assume, conjuncts(earlier)))
    hypothesis = kernel.weaken(apply(assume(reached), inside), each.formula)
    following = at(
        add(Name(name), ONE), step.step, inner.assuming(Labelled(step.hypothesis, each.statement), hypothesis)
    )
    following = kernel.discharge(kernel.le(index() + 1, high), cut(following, bounds))
    onward = kernel.generalise(index, kernel.discharge(kernel.all_of(later, reached), following))
    everywhere = apply(kernel.induction(index, low, reached), base, onward)
    if everywhere.conclusion == goal.formula:
        return everywhere
    return reword(use(everywhere, high, context=state.everything), goal.formula, state.background)
