"""Check that an example's data meet the hypotheses."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from proofs.language.build import compare, number
from proofs.language.errors import InputError
from proofs.language.source import to_source
from proofs.language.syntax import Connective, Name, Statement
from proofs.language.trees import free_names
from proofs.meaning.unfolding import unfold
from proofs.prover.checker import check_block, finished
from proofs.prover.definitions import plain_setting
from proofs.prover.functions import with_functions
from proofs.prover.premises import EarlierResult, premises_of
from proofs.prover.results import Example, Failure
from proofs.prover.state import StepError
from proofs.prover.steps import Labelled
from proofs.reading.recursion import is_recursive


def check_example(example: Example, earlier: EarlierResult) -> Failure | None:
    """Refuse data that miss a hypothesis. The failure, if any, is in the proof of those that cannot be evaluated."""
    from proofs.prover.data import values_of
    from proofs.reading.data import MissingValueError
    from proofs.reading.evaluation import holds
    from proofs.reading.operations import UndefinedError

    scope = premises_of(example.setting, (), example.definitions, earlier).state.environment.scope
    try:
        definitions, data = with_functions(example.definitions, example.data, scope)
        example = replace(example, definitions=definitions)
        values = values_of(*plain_setting(example.setting, example.hypotheses, definitions), data)
    except InputError as error:
        mend = "Give it a value with `:=`." if isinstance(error, MissingValueError) else error.mend
        raise InputError(f"in this example, {error.cause}", example.span, mend) from None
    state = premises_of(example.setting, (), example.definitions, earlier).state
    evaluated: list[Labelled] = []
    remaining: list[Statement] = []
    hypotheses = premises_of(example.setting, example.hypotheses, example.definitions, earlier).hypotheses
    for fact in (*hypotheses, *example.checks):
        state.lower(fact.statement)
        try:
            truth = is_recursive(fact.statement) or holds(unfold(fact.statement, definitions), values, scope)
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
    wanted = {name for each in remaining for name in free_names(unfold(each, example.definitions))}
    for given in (each for each in example.setting.givens if each.name in wanted and not each.shape + each.ranges):
        evaluated.append(Labelled(None, compare(Name(given.name), "=", number(Fraction(values[given.name])))))
    premises = premises_of(example.setting, tuple(evaluated), example.definitions, earlier)
    goal = premises.state.goal(Connective("and", tuple(remaining)) if len(remaining) > 1 else remaining[0])
    try:
        with finished(premises.state):
            theorem = check_block(example.proof, premises.state, goal)
        premises.assumptions.accept(theorem, goal.formula, unfold(goal.statement, example.definitions))
    except StepError as stop:
        return replace(stop.failure, cause=f"in the example, {stop.failure.cause}")
    return None
