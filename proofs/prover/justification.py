"""Prove one step from its reasons, or say why that fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from proofs.kernel import Formula, KernelError, LimitError, Theorem, conjoin, conjuncts, weaken
from proofs.language.errors import Span, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Connective, Statement
from proofs.prover.deduction import derive, detached, says_something_exists
from proofs.prover.draws import by_moments
from proofs.prover.library_search import with_library
from proofs.prover.reasons import open_premises, theorems_of
from proofs.prover.state import Goal, State, StepError
from proofs.prover.steps import Reason, Use
from proofs.tactics import Unproved, attempt
from proofs.tactics.budget import BudgetSpentError, budget
from proofs.tactics.search import THOROUGH

if TYPE_CHECKING:
    from proofs.prover.counterexample import Counterexample

FIRST_TRY = 0.15
"""The share of a full search that a step gets before it is suspected of being false."""


class _UnjustifiedError(Exception):
    def __init__(self, counterexample: Counterexample | None, hint: str = "") -> None:
        super().__init__(hint)
        self.counterexample, self.hint = counterexample, hint


@contextmanager
def checking(span: Span, state: State, goal: Statement, cause: str = "this step is not proved") -> Iterator[None]:
    """Report whatever stops a proof as the failure of the step at `span`."""
    try:
        yield
    except _UnjustifiedError as error:
        raise StepError(cause + error.hint, span, state, goal, error.counterexample) from None
    except (Unproved, BudgetSpentError):
        raise StepError(cause, span, state, goal) from None
    except LimitError as error:
        raise StepError(f"{cause}: {error}", span, state, goal) from None
    except RecursionError:
        raise StepError(f"{cause}: the proof or the search for it is nested too deeply", span, state, goal) from None
    except UndecidedError as error:
        raise StepError(error.cause, error.span or span, state, goal) from None
    except KernelError as error:
        raise StepError(f"the kernel refuses this step: {error}", span, state, goal) from None


def justify(goal: Goal, reasons: Sequence[Reason], state: State) -> Theorem:
    """With reasons, from them and from what has no label; without, from every fact in scope. Use it in `checking`."""
    if reasons or goal.statement.span is None:
        return _justify(goal, reasons, state)
    return by_moments(
        goal, state, goal.statement.span, lambda left, known: _justify(replace(goal, formula=left), (), known)
    )


def _justify(goal: Goal, reasons: Sequence[Reason], state: State) -> Theorem:
    previous = [state.previous.theorem] if state.previous and not (reasons and state.previous.label) else []
    theorems = detached([*theorems_of(reasons, state), *previous], state.background) if reasons else previous
    search = partial(_from_reasons if reasons else _from_all, theorems, state)
    with suppress(Unproved, BudgetSpentError), budget(FIRST_TRY):
        return search(2, goal.formula)
    if found := state.counterexample(goal.statement):
        raise _UnjustifiedError(found, _missing_premise(reasons, theorems, state))
    with suppress(Unproved):
        known = state.background.knowing(*theorems) if reasons else state.everything
        return with_library(goal, state, known, partial(search, THOROUGH))
    with suppress(Unproved, BudgetSpentError), budget(FIRST_TRY):
        if reasons and attempt(goal.formula, state.everything.knowing(*theorems)):
            raise _UnjustifiedError(None, ": it follows from the facts in scope, but not from its reasons alone")
    raise _UnjustifiedError(None, _missing_premise(reasons, theorems, state))


def _missing_premise(reasons: Sequence[Reason], known: Sequence[Theorem], state: State) -> str:
    """The end of a message that names the first premise of a reason which is not shown, if there is one."""
    context = state.background.knowing(*known)
    for reason in (reason for reason in reasons if isinstance(reason, Use)):
        fact = state.find(reason.name)
        if fact and isinstance(fact.statement, Connective) and fact.statement.operator == "or":
            continue
        for premise in (premise for theorem in theorems_of([reason], state) for premise in open_premises(theorem)):
            with budget(FIRST_TRY):
                if attempt(premise, context, effort=1) is None:
                    return (
                        f": `{reason.span.text}` needs `{to_source(state.statement_of(premise))}`, which is not shown"
                    )
    return ""


def _from_reasons(theorems: Sequence[Theorem], state: State, effort: int, goal: Formula) -> Theorem:
    return derive(goal, state.background.knowing(*theorems), theorems, effort)


def _from_all(previous: Sequence[Theorem], state: State, effort: int, goal: Formula) -> Theorem:
    near, parts = state.background.knowing(*previous), []
    existences = [fact.theorem for fact in reversed(state.facts) if says_something_exists(fact.theorem.conclusion)]
    for part in conjuncts(goal):
        found = state.everything.lookup(part) or attempt(part, near, effort=1)
        parts.append(found or derive(part, state.everything, existences, effort))
    return weaken(conjoin(*parts), goal)
