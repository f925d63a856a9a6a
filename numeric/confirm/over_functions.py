"""Confirm a dual. Where the problem has given functions, the trials are shared among functions of several kinds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from numeric.abstract_functions import Functions, examples, functions_in, specialised, with_functions
from numeric.confirm.conditions import Conditions
from numeric.confirm.results import Activity, Confirmation
from numeric.confirm.trials import MAX_TRIALS, Pair, run_trials, verdict_of
from proofs.duality.results import Dual, Kkt
from proofs.language.build import links
from proofs.language.syntax import Constraint
from proofs.parallel import Progress


def confirm(
    derived: Kkt | Dual,
    trials: int = 20,
    seed: int = 0,
    data: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Confirmation:
    """Test a derived dual, and its KKT conditions if they are given, on random instances and on any `data`."""
    dual = derived.dual if isinstance(derived, Kkt) else derived
    if not dual.primal.setting.functions or not 0 <= trials <= MAX_TRIALS or not (trials or data):
        return _concrete(derived, trials, seed, data, progress)
    runs: list[tuple[Functions, Confirmation]] = []
    if data is not None:
        functions, numbers = functions_in(dual.primal.setting, data)
        runs.append((functions, _concrete(_for(derived, functions), 0, seed, numbers)))
    choices, done = list(examples(dual.primal.setting))[:trials], 0
    for turn, functions in enumerate(choices):
        share = len(range(turn, trials, len(choices)))
        runs.append((functions, _concrete(_for(derived, functions), share, seed * len(choices) + turn)))
        done += share
        if progress:
            progress(done, trials)
    return _together(runs, dual, seed)


def _concrete(
    derived: Kkt | Dual, trials: int, seed: int, data: Mapping[str, Any] | None = None, progress: Progress | None = None
) -> Confirmation:
    dual = derived.dual if isinstance(derived, Kkt) else derived
    if not dual.convex:
        from numeric.confirm.bound import BoundPair  # It needs SciPy's optimisers, which are slow to import.

        found = run_trials(BoundPair(dual.primal, dual.problem), trials, seed, data, progress)
        return replace(found, bound_only=True, activity=())
    conditions = (*derived.conditions, *derived.conclusions) if isinstance(derived, Kkt) else ()
    return run_trials(Pair(dual.primal, dual.problem, Conditions(dual, conditions)), trials, seed, data, progress)


def _for(derived: Kkt | Dual, functions: Functions) -> Kkt | Dual:
    dual = derived.dual if isinstance(derived, Kkt) else derived
    primal, split, problem = (specialised(each, functions) for each in (dual.primal, dual.split, dual.problem))
    recovery = tuple(with_functions(each, functions) for each in dual.recovery)
    dual = replace(dual, primal=primal, split=split, problem=problem, recovery=recovery)
    if not isinstance(derived, Kkt):
        return dual
    conditions, conclusions = (
        tuple(replace(each, statement=with_functions(each.statement, functions)) for each in group)
        for group in (derived.conditions, derived.conclusions)
    )
    return replace(derived, dual=dual, conditions=conditions, conclusions=conclusions)


def _together(runs: Sequence[tuple[Functions, Confirmation]], dual: Dual, seed: int) -> Confirmation:
    """The constraints that only a function's conjugate brought are not reported."""
    counts: Counter[tuple[Any, Constraint]] = Counter()
    for side, problem in (("primal", dual.primal), ("dual", dual.problem)):
        rows = [Constraint(link, row.ranges) for row in problem.constraints for link in links(row.comparison)]
        inequalities = [row for row in rows if row.comparison.relations != ("=",)]
        for _, run in runs:
            found = (each.count for each in run.activity if each.side == side)
            counts.update({(side, row): count for row, count in zip(inequalities, found, strict=False)})
    trials, given = [trial for _, run in runs for trial in run.trials], runs[0][1].given
    refuting = (
        {**run.counterexample, **{name: each.text for name, each in functions.items()}}
        for functions, run in runs
        if run.counterexample is not None
    )
    activity = tuple(Activity(side, constraint, count) for (side, constraint), count in counts.items())
    verdict, solved = verdict_of(trials, given), all(run.dual_solved for _, run in runs)
    return Confirmation(verdict, seed, tuple(trials), given, activity, next(refuting, None), solved)
