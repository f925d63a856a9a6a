"""Prove a claimed dual right by comparing it with the derived one, or else try to refute it with numbers."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from numeric.abstract_functions import examples, specialised
from numeric.check.comparison import require_same_givens
from numeric.check.refutation import Evidence, RefutingInstance, seek_refutation
from proofs.duality.comparison.driver import Comparison, compare
from proofs.duality.dual import derive_dual
from proofs.duality.results import Dual
from proofs.kernel import Theorem
from proofs.language.build import ZERO
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Problem, Prose, Signature
from proofs.language.trees import walk
from proofs.parallel import Progress


@dataclass(frozen=True)
class Check:
    verdict: Literal["proved", "refuted", "undecided"]
    primal: Problem = field(repr=False)
    claimed: Problem = field(repr=False)
    dual: Dual | None = field(repr=False)
    """The derived dual, unless the primal is outside the supported class."""
    seed: int
    correspondence: Prose = ()
    """How the variables of the two duals go together, where they are not simply the same."""
    cited: tuple[str, ...] = ()
    differences: tuple[Prose, ...] = ()
    """Unless it is proved: where the two differ."""
    counterexample: RefutingInstance | None = None
    agreed: int = 0
    """The random instances on which the two values were finite and equal."""
    obstacles: tuple[str, ...] = ()
    """What could not be derived, compared or solved."""
    differed: int = 0
    """The random instances on which the two values differed in floats, which exact bounds did not bear out."""
    reached: int = 0
    """Those on which a claimed dual that is not convex came near the true value, and was not found to go beyond it."""

    @property
    def convex(self) -> bool:
        """Else the primal is a quadratic problem that is not convex, and its dual is only a bound."""
        return self.dual is None or self.dual.convex

    def to_json(self) -> dict[str, Any]:
        head: dict[str, Any] = {"verdict": self.verdict, "correspondence": _text(self.correspondence)}
        head |= {} if self.convex else {"convex": False}
        if self.verdict == "proved":
            assumed = [to_source(each) for each in (self.dual.assumed if self.dual else ())]
            return {**head, "cited": list(self.cited), **({"assumed": assumed} if assumed else {})}
        differences = list(map(_text, self.differences))
        if self.counterexample:
            return {**head, "counterexample": self.counterexample.to_json(self.convex), "differences": differences}
        counts = {"agreed": self.agreed} | {key: n for key in ("differed", "reached") if (n := getattr(self, key))}
        return {**head, **counts, "differences": differences, "obstacles": list(self.obstacles)}


def _text(prose: Prose) -> str:
    return "".join(part if isinstance(part, str) else " ".join(to_source(part).split()) for part in prose)


def check(primal: Problem, claimed: Problem, seed: int = 0, progress: Progress | None = None) -> Check:
    """A claimed dual is right if it has the opposite sense and, on all data, the derived dual's optimal value."""
    if stray := next((each for each in claimed.setting.functions if not _is_given(each, primal)), None):
        raise InputError(f"the primal has no function `{stray.name}` of this kind of argument", stray.span)
    functions = next(examples(primal.setting))
    require_same_givens(specialised(primal, functions), _without_objective(claimed), seed)
    result, comparison = _compared(Check("undecided", primal, claimed, None, seed))
    if comparison and comparison.agrees and comparison.theorem:
        return _proved(result, comparison, comparison.theorem)
    suspects = comparison.suspects if comparison else frozenset()
    evidence = _evidence(result, suspects, progress)
    # A difference may be harmless, as a constraint that the others imply is. Showing that can take a long search.
    if comparison and not evidence.counterexample and comparison.theorem:
        return _proved(result, comparison, comparison.theorem)
    if comparison and not evidence.counterexample and not evidence.differed:
        comparison = comparison.doubted
    unsolved = [f"The claimed dual could not be solved: {evidence.obstacle.cause}."] if evidence.obstacle else []
    return replace(
        result,
        verdict="refuted" if evidence.counterexample else "undecided",
        correspondence=comparison.correspondence if comparison else (),
        differences=tuple(_with_line(each, claimed) for each in (comparison or result).differences),
        counterexample=evidence.counterexample,
        agreed=evidence.agreed,
        differed=evidence.differed,
        reached=evidence.reached,
        obstacles=(*result.obstacles, *unsolved),
    )


def _is_given(function: Signature, primal: Problem) -> bool:
    rank = len(function.spaces[0].sizes)
    return any((each.name, len(each.spaces[0].sizes)) == (function.name, rank) for each in primal.setting.functions)


def _without_objective(claimed: Problem) -> Problem:
    return replace(claimed, objective=ZERO, constraints=()) if claimed.setting.functions else claimed


def _evidence(result: Check, suspects: Collection[str], progress: Progress | None) -> Evidence:
    """From numbers, for one choice of the given functions after another."""
    agreed, differed, reached, obstacle = 0, 0, 0, None
    for functions in examples(result.primal.setting):
        try:
            primal, claimed = specialised(result.primal, functions), specialised(result.claimed, functions)
        except UndecidedError as error:
            return Evidence(None, agreed, error)
        derived = specialised(result.dual.problem, functions) if result.dual else None
        found = seek_refutation(primal, derived, claimed, result.seed, suspects, progress, result.convex)
        agreed, obstacle = agreed + found.agreed, obstacle or found.obstacle
        differed, reached = differed + found.differed, reached + found.reached
        if example := found.counterexample:
            data = {**example.data, **{name: each.text for name, each in functions.items()}}
            return Evidence(replace(example, data=data), agreed, obstacle)
    return Evidence(None, agreed, obstacle, differed, reached)


def _with_line(difference: Prose, claimed: Problem) -> Prose:
    """In a paper, a mistake is named with the line of the first thing that it quotes from the claimed dual."""
    if claimed.reading is None or claimed.span is None:
        return difference
    spans = {node.span for node in walk(claimed)}
    quoted = (node.span for part in difference if not isinstance(part, str) for node in walk(part))
    return (f"Line {next((span for span in quoted if span and span in spans), claimed.span).line}: ", *difference)


def _compared(result: Check) -> tuple[Check, Comparison | None]:
    primal, obstacle = result.primal, "No dual could be derived to compare it with"
    if result.claimed.sense == primal.sense:
        other = "maximize" if primal.sense == "minimize" else "minimize"
        wrong = f"The primal has to {primal.sense}, so its dual has to {other}, and the claimed dual does not."
        result = replace(result, differences=((wrong,),))
    try:
        dual = derive_dual(primal)
        result, obstacle = replace(result, dual=dual), "It could not be compared with the derived dual"
        if result.differences:
            return result, None
        comparison = compare(dual, result.claimed)
    except UndecidedError as error:
        return replace(result, obstacles=(f"{obstacle}: {error.cause}.",)), None
    return replace(result, dual=comparison.dual), comparison


def _proved(result: Check, comparison: Comparison, theorem: Theorem) -> Check:
    cited = theorem.cited.union(result.dual.cited if result.dual else ())
    return replace(result, verdict="proved", correspondence=comparison.correspondence, cited=tuple(sorted(cited)))
