"""Decide one claim."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from proofs import kernel
from proofs.kernel import Formula, KernelError, LimitError, Theorem
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Declaration, Statement
from proofs.meaning.claims import ClaimGoal, Described
from proofs.meaning.definedness import Condition
from proofs.meaning.lowering import lower_statement
from proofs.meaning.unfolding import unfold
from proofs.parallel import meanwhile
from proofs.prover.checker import check_block, check_opening, finished
from proofs.prover.classical import Chapter
from proofs.prover.deduction import derive, detached
from proofs.prover.definitions import plain_setting
from proofs.prover.draws import by_moments, outcome_facts
from proofs.prover.library_search import with_library
from proofs.prover.offers import Offers
from proofs.prover.premises import EarlierResult, Premises, premises_of, refuse_unsettled
from proofs.prover.results import Claim, Failure, Result, symbols_of
from proofs.prover.state import Goal, State, StepError
from proofs.prover.steps import Block
from proofs.reading.checking import refusing_past_limits
from proofs.reading.recursion import is_recursive
from proofs.tactics import Unproved, attempt
from proofs.tactics.budget import budget
from proofs.tactics.search import THOROUGH

if TYPE_CHECKING:
    from proofs.prover.counterexample import Counterexample

QUICK_SEARCH = 0.1
"""The share of the full search for a counterexample that is tried before any proof."""
GLANCE = 0.005
"""The share for a claim that a short search proves. It is a check on what the kernel is asked, and no more."""
SHORT_PROOF = 0.01
"""That search's share of the usual steps."""
SEARCH_AFTER_A_PROOF = 0.2
"""The share that is tried on a claim whose proof fails: the author is waiting to mend the step."""
_NOT_FOUND = "no proof and no counterexample is found"


@dataclass(frozen=True)
class Decision:
    result: Result
    described: Described = ()
    """The claim's premises, if they could be read."""
    stated: Theorem | None = None
    """The statement alone, for the proofs that use it. The result's theorem also says that it is defined."""


def decide(
    claim: Claim, earlier: EarlierResult, inequalities: Chapter, alike: Iterable[Theorem], spare_core: bool
) -> Decision:
    """The earlier theorems with recursions `alike` are looked at only if the claim's are not evidently defined.

    A `spare_core` looks for a counterexample while this one looks for a proof. The verdict is the same without it.
    """
    premises = goal = searching = None
    with ExitStack() as others:
        try:
            with refusing_past_limits(claim.statement):
                claim, premises, goal = _posed(claim, earlier)
                refuse_unsettled(goal.unfolded)
                if claim.proof is None:
                    plain = _is_plain(goal, premises)
                    if spare_core and not plain:
                        searching = others.enter_context(meanwhile(partial(_refutation, claim, 1.0)))
                    if found := _refutation(claim, GLANCE if plain else QUICK_SEARCH):
                        return Decision(Result(claim, "refuted", counterexample=found))
                premises = premises.with_inverses_of(goal.unfolded)
                return _proved(claim, goal, premises, inequalities, alike)
        except (UndecidedError, KernelError, StepError) as error:
            failure = _failure(error, claim)
        effort = 1.0 if claim.proof is None else GLANCE if _is_plain(goal, premises) else SEARCH_AFTER_A_PROOF
        if found := searching() if searching else _refutation(claim, effort):
            return Decision(Result(claim, "refuted", counterexample=found, failure=failure if claim.proof else None))
    return Decision(Result(claim, "undecided", failure=failure), premises.described if premises else ())


def _proved(
    claim: Claim, goal: ClaimGoal, premises: Premises, inequalities: Chapter, alike: Iterable[Theorem]
) -> Decision:
    stated, state = _stated(claim, goal, replace(premises.state, inequalities=inequalities))
    theorem = _with_values(stated, claim, goal, state, alike)
    shown = _with_meaning(theorem, claim, premises)
    result = Result(claim, "proved", theorem, unused=premises.unused_by(shown), symbols=symbols_of(shown))
    return Decision(result, premises.described, stated)


def as_lemma(claim: Claim, earlier: EarlierResult) -> Decision:
    """A built-in result that is wanted only for another proof, and so gets no verdict.

    The kernel's functions are total, so that proof needs the statement, and not that its expressions have values.
    """
    try:
        claim, premises, goal = _posed(claim, earlier)
        premises = premises.with_inverses_of(goal.unfolded)
        return Decision(Result(claim, "undecided"), premises.described, _stated(claim, goal, premises.state)[0])
    except (UndecidedError, KernelError, StepError) as error:
        return Decision(Result(claim, "undecided", failure=_failure(error, claim)))


def _posed(claim: Claim, earlier: EarlierResult) -> tuple[Claim, Premises, ClaimGoal]:
    premises = premises_of(claim.setting, claim.hypotheses, claim.definitions, earlier)
    claim = replace(claim, hypotheses=premises.hypotheses)
    return claim, premises, ClaimGoal(premises.assumptions, claim.statement, claim.definitions, _recursions(claim))


def _failure(error: UndecidedError | KernelError | StepError, claim: Claim) -> Failure:
    if isinstance(error, UndecidedError):
        return Failure(error.cause, error.span or claim.span)
    if isinstance(error, KernelError):
        return Failure(f"the kernel refuses this proof: {error}", claim.span)
    return error.failure


def _is_plain(goal: ClaimGoal | None, premises: Premises | None) -> bool:
    """Whether a short search proves it, so that a counterexample is not worth looking for."""
    with suppress(InputError, UndecidedError, KernelError), budget(SHORT_PROOF):
        return bool(goal and premises and attempt(goal.formula, premises.state.everything))
    return False


def _recursions(claim: Claim) -> tuple[Statement, ...]:
    return tuple(filter(is_recursive, (each.statement for each in claim.hypotheses)))


def _stated(claim: Claim, whole: ClaimGoal, state: State) -> tuple[Theorem, State]:
    """The statement, and the state in which its proof ends."""
    goal = state.goal(claim.statement)
    state = state.silently(
        *outcome_facts(claim, state), *detached([*Offers(state, whole.unfolded).declared()], state.background)
    )
    if claim.proof is None:
        offers = Offers(state, whole.unfolded)
        known = state.silently(*offers.binomials(), *offers.properties())
        search = partial(_automatically, claim=claim, statement=claim.statement, cause=_NOT_FOUND)
        theorem = by_moments(goal, known, claim.span, search)
    else:
        with finished(state):
            state, steps = check_opening(claim.proof.steps, state)
            theorem = check_block(Block(tuple(steps), claim.proof.end), state, goal)
    return whole.assumptions.accept(kernel.weaken(theorem, goal.formula), goal.formula, whole.unfolded), state


def _with_values(stated: Theorem, claim: Claim, whole: ClaimGoal, state: State, alike: Iterable[Theorem]) -> Theorem:
    """The statement, and that each of its expressions has a value."""
    state = replace(state, inequalities=state.inequalities and tuple)
    if whole.recursions and not all(attempt(formula, state.everything, effort=0) for _, formula in whole.needs):
        allowed = {formula for _, formula in (*whole.assumptions.declared, *whole.assumptions.stated)}
        state = state.silently(stated, *(each for each in alike if each.hypotheses <= allowed))
    proofs = [_defined(need, formula, state, claim) for need, formula in whole.needs]
    return whole.accept(kernel.weaken(kernel.conjoin(stated, *proofs), whole.formula))


def _with_meaning(theorem: Theorem, claim: Claim, premises: Premises) -> list[Theorem]:
    """The theorem, and those that keep the indices in range in the hypotheses and the givens that any of them uses."""
    shown, seen, state = [theorem], set[Statement | Declaration](_recursions(claim)), premises.state
    while True:
        unused, symbols = premises.unused_by(shown), symbols_of(shown)
        used: list[Statement | Declaration] = [each.statement for each in claim.hypotheses if each not in unused]
        used += (given for given in claim.setting.givens if given.name in symbols)
        needs = [need for part in used if part not in seen for need in premises.needs(part)]
        if not needs:
            return shown
        seen.update(used)
        formulas = {lower_statement(need.statement, state.environment): need for need in needs}
        shown += (_defined(need, formula, state, claim) for formula, need in formulas.items())


def _defined(need: Condition, formula: Formula, state: State, claim: Claim) -> Theorem:
    cause = f"`{to_source(need.subject)}` is not shown to be defined"
    return _automatically(formula, state, claim, need.statement, cause)


def _automatically(goal: Formula, state: State, claim: Claim, statement: Statement, cause: str) -> Theorem:
    search = partial(derive, context=state.everything, effort=THOROUGH)
    try:
        found = attempt(goal, state.background, effort=0)
        return found or with_library(Goal(statement, goal), state, state.everything, search)
    except Unproved:
        raise StepError(cause, claim.span, state, statement) from None
    except LimitError as error:
        raise StepError(f"{cause}: {error}", claim.span, state, statement) from None


def _refutation(claim: Claim, effort: float) -> Counterexample | None:
    from proofs.prover.counterexample import find_counterexample  # A proof that checks has no use for the search.

    setting, others = plain_setting(claim.setting, claim.hypotheses, claim.definitions)
    return find_counterexample(setting, unfold(claim.statement, claim.definitions), facts=others, effort=effort)
