"""Decide one claim, and check one example.

This file is trusted: it says which goal a claim stands for, and what a proof of it may assume.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from proofs import kernel
from proofs.kernel import FALSE, Formula, KernelError, LimitError, Theorem, assume
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Connective, Definition, Node, Setting, Statement
from proofs.meaning.definedness import conditions, meaning_of_inverses
from proofs.meaning.gate import conclude
from proofs.meaning.granted import granted_by, inner_ranges
from proofs.meaning.lowering import Environment, declaration_facts, lower_statement
from proofs.meaning.unfolding import unfold
from proofs.prover.checker import check_block, check_opening
from proofs.prover.deduction import derive
from proofs.prover.definitions import family_conditions, plain_setting
from proofs.prover.results import Claim, Example, Failure, Result
from proofs.prover.state import State, StepError
from proofs.prover.steps import Block, Labelled, Use
from proofs.reading.checking import refusing_past_limits
from proofs.tactics import Context, Unproved, attempt

if TYPE_CHECKING:
    from proofs.prover.counterexample import Counterexample

QUICK_SEARCH = 0.1
"""The share of the full search for a counterexample that is tried before any proof."""
SEARCH_AFTER_A_PROOF = 0.2
"""The share that is tried on a claim whose proof fails: the author is waiting to mend the step."""

EarlierResult = Callable[[Use, State], Theorem | None]


@dataclass(frozen=True)
class Premises:
    """All that a proof may assume, each with the part of the file that it comes from."""

    described: tuple[tuple[Node, Formula], ...]
    state: State

    @property
    def formulas(self) -> list[Formula]:
        return [formula for _, formula in self.described]


def premises_of(
    setting: Setting, hypotheses: tuple[Labelled, ...], definitions: tuple[Definition, ...], earlier: EarlierResult
) -> Premises:
    """The declarations and the hypotheses. To satisfy a hypothesis is also to give its expressions a value."""
    givens = tuple(unfold(given, definitions) for given in setting.givens)
    unfolded = tuple(unfold(hypothesis.statement, definitions) for hypothesis in hypotheses)
    premises = _lowered_premises(Setting(setting.sizes, givens), hypotheses, unfolded)
    return replace(premises, state=replace(premises.state, definitions=definitions, earlier_result=earlier))


@lru_cache(maxsize=16)
def _lowered_premises(setting: Setting, hypotheses: tuple[Labelled, ...], unfolded: tuple[Statement, ...]) -> Premises:
    environment = Environment.of(setting)
    silent: list[tuple[Node, Formula]] = [
        (given, fact) for given in setting.givens for fact in declaration_facts(given, environment)
    ]
    for statement in unfolded:
        silent += [(need, lower_statement(need, environment)) for need in granted_by(statement, environment.scope)]
        silent += [(statement, fact) for fact in meaning_of_inverses(statement, environment)]
    state = State(setting, environment).silently(*(assume(formula) for _, formula in silent))
    _refuse_empty_ranges(unfolded, state)
    _refuse_undefined(unfolded, environment)
    for hypothesis, statement in zip(hypotheses, unfolded, strict=True):
        state = state.assuming(hypothesis, assume(state.lower(statement)))
    return Premises((*silent, *((fact.statement, fact.theorem.conclusion) for fact in state.facts)), state)


def _refuse_empty_ranges(hypotheses: tuple[Statement, ...], state: State) -> None:
    """The kernel counts an empty maximum as 0, which would change what a hypothesis says."""
    needs = {hypothesis: inner_ranges(hypothesis, state.environment.scope) for hypothesis in hypotheses}
    for need in (need for own in needs.values() for need in own):
        context = state.background.assuming(*(state.lower(other) for other in hypotheses if not needs[other]))
        if attempt(state.lower(need.statement), context, effort=1) is None:
            mend = f"It needs {to_source(need.requirement)}. For all pairs, write `for i in 1..n-1, j in i+1..n`."
            raise InputError("a range of this maximum or minimum can be empty", need.subject.span, mend)


def _refuse_undefined(hypotheses: tuple[Statement, ...], environment: Environment) -> None:
    """A hypothesis that never has a value, as where `x[i] - x[j]` divides for all pairs, would prove anything."""
    for hypothesis in hypotheses:
        for need in granted_by(hypothesis, environment.scope):
            formula = lower_statement(need, environment)
            if not attempt(formula, Context(), effort=0) and attempt(FALSE, Context().assuming(formula), effort=1):
                cause = f"this hypothesis has a value only if {to_source(need)}, which cannot hold"
                raise InputError(cause, hypothesis.span, "For all pairs, write `for i in 1..n-1, j in i+1..n`.")


def _with_inverses(premises: Premises, statement: Statement) -> Premises:
    """With what the inverse matrices in a statement are."""
    facts = meaning_of_inverses(statement, premises.state.environment)
    described = (*premises.described, *((statement, fact) for fact in facts))
    return Premises(described, premises.state.silently(*map(assume, facts)))


def decide(claim: Claim, earlier: EarlierResult) -> tuple[Result, Premises | None]:
    """The verdict on a claim, and the premises of its theorem if it has one."""
    if claim.proof is None and (found := _refutation(claim, QUICK_SEARCH)):
        return Result(claim, "refuted", counterexample=found), None
    try:
        with refusing_past_limits(claim.statement):
            premises = premises_of(claim.setting, claim.hypotheses, claim.definitions, earlier)
            unfolded = unfold(claim.statement, claim.definitions)
            premises = _with_inverses(premises, unfolded)
            return Result(claim, "proved", _prove(claim, unfolded, premises)), premises
    except UndecidedError as error:
        failure = Failure(error.cause, error.span or claim.span)
    except KernelError as error:
        failure = Failure(f"the kernel refuses this proof: {error}", claim.span)
    except StepError as error:
        failure = error.failure
    if found := _refutation(claim, 1.0 if claim.proof is None else SEARCH_AFTER_A_PROOF):
        return Result(claim, "refuted", counterexample=found, failure=failure if claim.proof else None), None
    return Result(claim, "undecided", failure=failure), None


def _prove(claim: Claim, unfolded: Statement, premises: Premises) -> Theorem:
    state = premises.state
    goal = state.goal(claim.statement)
    if claim.proof is None:
        theorem = _automatically(goal.formula, state, claim, claim.statement, "no proof and no counterexample is found")
    else:
        state, steps = check_opening(claim.proof.steps, state)
        theorem = check_block(Block(tuple(steps), claim.proof.end), state, goal)
    environment = premises.state.environment
    needs = [
        *conditions(unfolded, environment.scope),
        *family_conditions(claim.statement, environment.scope, claim.definitions),
    ]
    defined = [lower_statement(need.statement, environment) for need in needs]
    proofs = [
        _automatically(formula, state, claim, need.statement, f"`{to_source(need.subject)}` is not shown to be defined")
        for need, formula in zip(needs, defined, strict=True)
    ]
    whole = kernel.all_of(goal.formula, *defined)
    return conclude(kernel.weaken(kernel.conjoin(theorem, *proofs), whole), whole, premises.formulas)


def _automatically(goal: Formula, state: State, claim: Claim, statement: Statement, cause: str) -> Theorem:
    try:
        return attempt(goal, state.background, effort=0) or derive(goal, state.everything)
    except Unproved:
        raise StepError(cause, claim.span, state, statement) from None
    except LimitError as error:
        raise StepError(f"{cause}: {error}", claim.span, state, statement) from None


def _refutation(claim: Claim, effort: float) -> Counterexample | None:
    from proofs.prover.counterexample import find_counterexample  # A proof that checks has no use for the search.

    setting, others = plain_setting(claim.setting, claim.hypotheses, claim.definitions)
    return find_counterexample(setting, unfold(claim.statement, claim.definitions), facts=others, effort=effort)


def check_example(example: Example, earlier: EarlierResult) -> Failure | None:
    """Refuse data that miss a hypothesis. The failure, if any, is in the proof of those that cannot be evaluated."""
    from proofs.reading.data import check_data
    from proofs.reading.evaluation import UndefinedError, holds

    state = premises_of(example.setting, (), example.definitions, earlier).state
    scope = state.environment.scope
    try:
        values = check_data(plain_setting(example.setting, (), example.definitions)[0], example.data, exact=True).values
    except InputError as error:
        raise InputError(f"in this example, {error.cause}", example.span, error.mend) from None
    evaluated: list[Labelled] = []
    remaining: list[Statement] = []
    for fact in (*example.hypotheses, *example.checks):
        state.lower(fact.statement)
        try:
            truth = holds(unfold(fact.statement, example.definitions), values, scope)
        except UndefinedError:
            truth = False
        if truth is False:
            raise InputError(f"this example does not satisfy `{to_source(fact.statement)}`", example.span)
        if truth:
            evaluated.append(fact)
        else:
            remaining.append(fact.statement)
    if not remaining:
        return None
    premises = premises_of(example.setting, tuple(evaluated), example.definitions, earlier)
    goal = premises.state.goal(Connective("and", tuple(remaining)) if len(remaining) > 1 else remaining[0])
    try:
        conclude(check_block(example.proof, premises.state, goal), goal.formula, premises.formulas)
    except StepError as stop:
        return replace(stop.failure, cause=f"in the example, {stop.failure.cause}")
    return None
