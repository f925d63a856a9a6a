"""Is a claimed dual the derived one in other words?"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.comparison.differences import differences, suspects
from proofs.duality.comparison.matching import Match, best_match
from proofs.duality.comparison.wording import Translation, correspondence
from proofs.duality.dual import Derivation, derivation
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.proof_steps import index_by_index
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Dual
from proofs.duality.same_value import chained, in_a_row
from proofs.kernel import Theorem, conjoin
from proofs.language.syntax import Problem, Prose
from proofs.meaning import claimed_dual, goals
from proofs.tactics import Context
from proofs.tactics.budget import BudgetSpentError


@dataclass(frozen=True)
class Comparison:
    derived: Derivation
    claimed: Problem
    """As it was typed."""
    match: Match | None

    @property
    def own(self) -> Problem:
        """The claimed dual, about the primal's sizes and givens."""
        return claimed_dual.in_setting(self.claimed, self.derived.problem.setting)

    @property
    def agrees(self) -> bool:
        return self.match is not None and not self.match.differences

    @property
    def correspondence(self) -> Prose:
        return correspondence(Translation(self.match), self.derived.final[0]) if self.match else ()

    @property
    def differences(self) -> tuple[Prose, ...]:
        if self.match is None:
            return (("No change of variables was found that carries it onto the derived dual.",),)
        return differences(self.match, self.derived)

    @property
    def suspects(self) -> frozenset[str]:
        return suspects(self.match) if self.match else frozenset()

    @cached_property
    def theorem(self) -> Theorem | None:
        """That the claimed dual is defined and has the derived one's optimal value, if that can be proved."""
        if self.match is None or self.match.lacking or self.match.surplus:
            return None
        with suppress(*NO_PROOF, BudgetSpentError):
            defined = index_by_index(claimed_dual.defined(self.own), self.match.claimed.setting)
            both = conjoin(defined, self._same_value(self.match))
            return claimed_dual.accept(both, self.derived.final[0], self.claimed)
        return None

    def _same_value(self, match: Match) -> Theorem:
        forth = match.consequences.no_better_than(match.derived, match.forth)
        back = Consequences(match.derived).no_better_than(match.claimed, match.back)
        same, final = same_value_by(match.claimed, match.derived, forth, back), goals.program(self.derived.final[0])
        if match.derived.typed.variables == final.variables or not (shortened := chained(self.derived.shortenings)):
            return same
        return in_a_row([match.claimed.typed, match.derived.typed, final], [same, shortened])


def compare(dual: Dual, claimed: Problem) -> Comparison:
    """Raises `UndecidedError` where the claimed dual has a term with no known domain."""
    derived = derivation(dual.primal)
    setting = Context().assuming(*goals.premises(derived.problem.setting))
    ours = form_of(claimed_dual.in_setting(claimed, derived.problem.setting), setting, {})
    theirs = [twinned(each, setting) for each in dict.fromkeys([derived.final[0], derived.problem])]
    match = None
    with suppress(*NO_PROOF):
        match = best_match(ours, theirs)
    return Comparison(derived, claimed, match)


def twinned(problem: Problem, setting: Context) -> StandardForm:
    """The form of a derived dual, whose variables may have the names of the claimed one's."""
    return form_of(problem, setting, {x: goals.twin(x) for x in goals.program(problem).variables})
