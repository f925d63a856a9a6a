"""Confirm a claim by evaluating its own hypotheses and statement: exactly, or in ball arithmetic."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

from numeric.claims.instances import ClaimInstance, Experiment
from numeric.claims.results import ClaimConfirmation, ClaimConfirmations, ClaimTrial
from numeric.claims.truth import INFINITE, sampled_truth
from proofs.language.build import statement_of
from proofs.language.errors import InputError, UndecidedError
from proofs.language.functions import given_function
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Connective, Property, Setting, Statement
from proofs.language.tokens import plain_name
from proofs.library import proof_names, resolve
from proofs.library.targets import library_claim, loader
from proofs.parallel import Progress
from proofs.prover.counterexample import as_data, find_counterexample
from proofs.prover.counterexample.draws import Tier
from proofs.prover.counterexample.question import Question, is_finite, questions
from proofs.prover.counterexample.residuals import gauge
from proofs.prover.counterexample.search import Search
from proofs.prover.data import values_of
from proofs.prover.definitions import plain_form
from proofs.prover.functions import with_functions
from proofs.prover.results import Claim
from proofs.reading.arithmetic import UnknownError
from proofs.reading.data import check_data
from proofs.reading.operations import UndefinedError
from proofs.reading.recursion import defined_name, equations_in, is_recursive

MAX_TRIALS = 100_000


def confirm_claims(
    target: str | os.PathLike[str],
    *,
    trials: int = 20,
    seed: int = 0,
    data: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> ClaimConfirmations:
    """Confirm a built-in result, the results of a built-in file, or the claims of a file. `data` is one more trial."""
    chosen, search = _chosen(target), os.path.isfile(target)
    claims = [claim for claim, _ in chosen]
    confirmed = partial(confirm_claim, trials=trials, seed=seed, search=search, progress=progress)
    return ClaimConfirmations(tuple(confirmed(*each, data=own_data(each[0], claims, data)) for each in chosen))


def _chosen(target: str | os.PathLike[str]) -> list[tuple[Claim, Experiment | None]]:
    name = os.fspath(target)
    file = loader().load(resolve(target)).file
    if os.path.isfile(name):
        return [(claim, None) for claim in file.claims]
    if name not in (file.name, f"{file.name}.proof"):
        return [(library_claim(name), library_experiment(name))]
    return [(claim, library_experiment(claim.name)) for claim in file.claims if is_tested(claim)]


def is_tested(claim: Claim) -> bool:
    """Whether a built-in claim has trials of its own. The lemmas of the core library are tested by its theorems."""
    in_core = claim.name.partition(".")[0] in proof_names()
    return library_experiment(claim.name) is not None if in_core else not claim.routine


def library_experiment(name: str) -> Experiment | None:
    """The experiment for a result of the file `f`, in `numeric.f.experiments` or for a chapter in `numeric.chapters.f`.

    A chapter needs one only where drawing the givens is not enough, as when something is said to exist.
    """
    file = name.partition(".")[0]
    module = f"numeric.{file}.experiments" if file in proof_names() else f"numeric.chapters.{file}"
    if importlib.util.find_spec(module) is None:
        return None
    experiments: Mapping[str, Experiment] = importlib.import_module(module).EXPERIMENTS
    return experiments.get(name)


def confirm_claim(
    claim: Claim,
    experiment: Experiment | None = None,
    *,
    trials: int = 20,
    seed: int = 0,
    data: Mapping[str, Any] | None = None,
    search: bool = True,
    progress: Progress | None = None,
) -> ClaimConfirmation:
    """Evaluate a claim on an experiment's instances. With none, draw instances, and `search` for a counterexample."""
    if not (0 if data is not None else 1) <= trials <= MAX_TRIALS:
        raise InputError(f"the number of trials must be between 1 and {MAX_TRIALS:,}, not {trials}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, but it is {seed}")
    setting, hypotheses, statement = plain_form(claim)
    run, done = partial(_trial, claim, {}), [] if data is None else [_on_data(claim, data)]
    if experiment:
        supply: Iterator[ClaimTrial] = map(run, experiment(np.random.default_rng(seed)))
    else:
        supply = _drawn(questions(setting, statement, (), hypotheses), seed)
    for count, trial in enumerate(islice(supply, trials), start=1):
        done.append(trial)
        if progress:
            progress(count, trials)
    searched = search and trials and not experiment
    found = find_counterexample(setting, statement, facts=hypotheses, seed=seed) if searched else None
    return ClaimConfirmation(claim, seed, tuple(done), found)


def own_data(claim: Claim, claims: Iterable[Claim], data: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """The data, less what only the other claims of its file have."""

    def names(of: Claim) -> set[str]:
        return {*of.setting.sizes, *(given.name for given in of.setting.givens), *_functions(of)}

    others = set().union(*map(names, claims)) - names(claim)
    return data and {name: value for name, value in data.items() if plain_name(name) not in others}


def _on_data(claim: Claim, data: Mapping[str, Any]) -> ClaimTrial:
    """What is said of all real numbers, in the statement or as a function's property, is tried at a few points."""
    written, numbers = with_functions(claim.definitions, data, Scope.of(plain_form(claim)[0]))
    setting, hypotheses, statement = plain_form(replace(claim, definitions=written))
    values, scope = values_of(setting, hypotheses, numbers), Scope.of(setting)
    if not any(map(is_recursive, hypotheses)):
        check_data(setting, numbers, exact=True)
    for said in (each for each in hypotheses if isinstance(each, Property)):
        if not sampled_truth(said, scope, own_samples=True)(values, {}):
            raise InputError(f"the data's `{said.function}` does not satisfy `{to_source(said)}`", said.span)
    trial = _runner(setting, hypotheses, statement, sampling=True)(ClaimInstance(values, "the given data"))
    if trial.outcome == "fails" and any(isinstance(each, Property) for each in hypotheses):
        trial = replace(trial, outcome="skipped", cause="it fails, but the function may lack its properties")
    if trial.outcome == "skipped":
        raise UndecidedError(f"`{claim.name}` cannot be evaluated on these data: {trial.cause}")
    return trial


def _functions(claim: Claim) -> list[str]:
    return [each.name for each in claim.definitions if given_function(each)]


def _trial(
    claim: Claim, runners: dict[object, Callable[[ClaimInstance], ClaimTrial]], instance: ClaimInstance
) -> ClaimTrial:
    """The claim is compiled once for each choice of its functions."""
    if (texts := tuple(instance.data.get(name) for name in _functions(claim))) not in runners:
        written, _ = with_functions(claim.definitions, instance.data, Scope.of(plain_form(claim)[0]))
        runners[texts] = _runner(*plain_form(replace(claim, definitions=written)))
    return runners[texts](instance)


def _runner(
    setting: Setting, hypotheses: tuple[Statement, ...], statement: Statement, sampling: bool = False
) -> Callable[[ClaimInstance], ClaimTrial]:
    """A function is taken to have the properties that are assumed of it."""
    scope, computed = Scope.of(setting), set(map(defined_name, equations_in(hypotheses)))
    tested = (each for each in hypotheses if not is_recursive(each) and not isinstance(each, Property))
    premises = [(each, sampled_truth(each, scope)) for each in (*map(statement_of, setting.assumptions), *tested)]
    conclusion = sampled_truth(statement, scope, sampling)

    def run(instance: ClaimInstance) -> ClaimTrial:
        trial = ClaimTrial(instance.regime, "holds", None, instance.data, tuple(instance.checks), instance.measures)
        names = {*setting.sizes, *(given.name for given in setting.givens)}
        used = {name: value for name, value in instance.data.items() if name in names - computed}
        values = values_of(setting, hypotheses, used)
        try:
            for premise, test in premises:
                if not test(values, instance.witnesses):
                    raise UndecidedError(f"the hypothesis `{to_source(premise)}` does not hold")
            failed = [name for name, passed in instance.checks.items() if not passed]
            for stage in (*instance.stages, {}):
                at = {**values, **{name: value for name, value in stage.items() if name in names}}
                if not conclusion(at, instance.witnesses):
                    gap = _gap(statement, scope, at)
                    return replace(
                        trial, outcome="fails", cause="the statement is false", data={**instance.data, **stage}, gap=gap
                    )
        except UndefinedError as error:
            return replace(trial, outcome="fails", cause=str(error))
        except UndecidedError as error:
            return replace(trial, outcome="skipped", cause=error.cause)
        return replace(trial, outcome="fails", cause=f"it is not so that {failed[0]}") if failed else trial

    return run


def _gap(statement: Statement, scope: Scope, values: Mapping[str, Any]) -> float:
    """The relative amount by which the values miss the statement; 1 where that has no measure."""
    if not is_finite(statement):
        return 1.0
    try:
        return max((residual.shortfall() for residual in gauge(statement, scope)(values).values()), default=0.0)
    except (UndefinedError, UnknownError, OverflowError):
        return 1.0


def _drawn(parts: list[Question], seed: int) -> Iterator[ClaimTrial]:
    """Each trial has values of its own for each part of the statement, and is as good as the worst part."""
    searches = [Search(each, seed) if each.can_be_evaluated else None for part in parts for each in _supposing(part)]
    tiers: tuple[Tier, ...] = ("small", "small", "medium")
    for tier in cycle(tiers):
        trials = [_draw(search, tier) for search in searches]
        yield min(trials, key=lambda trial: ("fails", "skipped", "holds").index(trial.outcome))


def _supposing(question: Question) -> Iterator[Question]:
    """With the premise of an implication among the facts, since a draw that misses it tests nothing."""
    match question.goal:
        case Connective("implies", [premise, conclusion]):
            yield from _supposing(replace(question.knowing(premise), goal=conclusion))
        case Connective("and", parts) if any(
            isinstance(each, Connective) and each.operator == "implies" for each in parts
        ):
            yield from (each for part in parts for each in _supposing(replace(question, goal=part)))
        case _:
            yield question


def _draw(search: Search | None, tier: Tier) -> ClaimTrial:
    regime = f"{tier} sizes"
    if search is None:
        return ClaimTrial(regime, "skipped", INFINITE)
    if (values := search.instance(tier)) is None:
        return (
            _draw(search, "small") if tier != "small" else ClaimTrial(regime, "skipped", "no draw met the hypotheses")
        )
    question = search.question
    regime = regime if question.sizes else "random values"
    if (truth := question.truth(values)) is True:
        return ClaimTrial(regime, "holds")
    gap = _gap(question.goal, question.scope, values)
    if truth is False:
        return ClaimTrial(regime, "fails", "the statement is false or undefined", as_data(question, values), gap=gap)
    # Balls never show that two irrational sides are equal, only that they agree to many digits.
    return ClaimTrial(regime, "skipped", "ball arithmetic could not tell") if gap else ClaimTrial(regime, "holds")
