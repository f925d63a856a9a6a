"""Is a claimed dual the derived one in other words?"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

from proofs.duality.comparison.differences import differences, suspects
from proofs.duality.comparison.matching import Match, best_match
from proofs.duality.comparison.wording import Translation, correspondence
from proofs.duality.dual import Derivation, derivation
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.programs import program, proposed_domain, prove_well_posed
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Dual
from proofs.duality.same_value import in_a_row
from proofs.kernel import Theorem, conjoin
from proofs.language.errors import InputError, UndecidedError
from proofs.language.syntax import Problem, Prose
from proofs.meaning import claimed_dual, goals
from proofs.reading.checking import check_problem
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
        primal = self.derived.split.primal
        with suppress(*NO_PROOF, BudgetSpentError):
            defined = prove_well_posed(primal, (self.own,), self.match.claimed.setting)
            both = conjoin(defined, self._same_value(self.match))
            return claimed_dual.accept(both, primal, self.derived.final[0], self.claimed, proposed_domain)
        return None

    def _same_value(self, match: Match) -> Theorem:
        forth = match.consequences.no_better_than(match.derived, match.forth)
        back = Consequences(match.derived).no_better_than(match.claimed, match.back)
        later = list(dropwhile(lambda step: program(step.before) != match.derived.typed, self.derived.shortenings))
        programs = [match.claimed.typed, match.derived.typed, *(program(step.after) for step in later)]
        same = same_value_by(match.claimed, match.derived, forth, back)
        return in_a_row(programs, [same, *(step.theorem for step in later)])


def compare(dual: Dual, claimed: Problem) -> Comparison:
    """Raises `UndecidedError` where the claimed dual has a term with no known domain."""
    derived = derivation(dual.primal)
    setting = Context().assuming(*goals.premises(derived.problem.setting))
    own = claimed_dual.in_setting(claimed, derived.problem.setting)
    try:
        check_problem(own)
    except InputError as error:
        raise UndecidedError(f"under the primal's assumptions alone, {error.cause}", error.span) from error
    ours = form_of(own, setting, {})
    duals = [derived.final[0], *([derived.convention.before] if derived.convention else []), derived.problem]
    theirs = [twinned(each, setting) for each in dict.fromkeys(duals)]
    match = None
    with suppress(*NO_PROOF):
        match = best_match(ours, theirs)
    return Comparison(derived, claimed, match)


def twinned(problem: Problem, setting: Context) -> StandardForm:
    """The form of a derived dual, whose variables may have the names of the claimed one's."""
    return form_of(problem, setting, {x: goals.twin(x) for x in program(problem).variables})
