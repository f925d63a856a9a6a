"""Is a claimed dual the derived one in other words?"""

from __future__ import annotations

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

from proofs.duality.comparison.differences import differences, suspects
from proofs.duality.comparison.matching import Match, best_match
from proofs.duality.comparison.wording import Translation, correspondence
from proofs.duality.composite.places import assumed
from proofs.duality.dual import Derivation, derivation, in_dorns_form
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.standard_form import StandardForm, form_of, same_value_by
from proofs.duality.programs import program, proposed_domain, prove_well_posed
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Dual
from proofs.duality.same_value import in_a_row
from proofs.kernel import Theorem, conjoin
from proofs.language.errors import InputError, UndecidedError
from proofs.language.syntax import Problem, Prose
from proofs.language.trees import walk
from proofs.meaning import claimed_dual, goals
from proofs.readback.notation import Notation
from proofs.reading.checking import check_problem
from proofs.tactics import Context
from proofs.tactics.budget import BudgetSpentError, budget

UNMATCHED: Prose = ("No change of variables was found that carries it onto the derived dual.",)
_UNPROVED: Prose = ("A change of variables makes the two look alike, but it was not proved to keep the value.",)


@dataclass(frozen=True)
class Comparison:
    dual: Dual
    derived: Derivation | None
    """`None` for a quadratic problem that is not convex, whose dual comes in one step."""
    claimed: Problem
    """As it was typed."""
    match: Match | None

    @property
    def own(self) -> Problem:
        """The claimed dual, about the primal's sizes and givens."""
        return claimed_dual.in_setting(self.claimed, self.dual.problem.setting)

    @property
    def final(self) -> Problem:
        return self.derived.final[0] if self.derived else self.dual.problem

    @property
    def agrees(self) -> bool:
        return self.match is not None and not self.match.differences

    @property
    def doubted(self) -> Comparison:
        """Where numbers find no fault, several differences are likelier to be one rewriting than so many mistakes."""
        return self if self.match and self.match.differences <= 1 else replace(self, match=None)

    @property
    def correspondence(self) -> Prose:
        if self.match is None or not self.match.is_close:
            return ()
        return self._written(correspondence(Translation(self.match), self.final))

    @property
    def differences(self) -> tuple[Prose, ...]:
        if self.match is None or not self.match.is_close:
            return (UNMATCHED,)
        return tuple(map(self._written, differences(self.match, self.dual, self.derived))) or (_UNPROVED,)

    def _written(self, prose: Prose) -> Prose:
        """In the claimed dual's notation."""
        notation = replace(Notation.of(self.own, self.own.setting, ()), typed=frozenset(walk(self.claimed)))
        return tuple(each if isinstance(each, str) else notation.written(each) for each in prose)

    @property
    def suspects(self) -> frozenset[str]:
        return suspects(self.match) if self.match else frozenset()

    @cached_property
    def theorem(self) -> Theorem | None:
        """That the claimed dual is defined and has the derived one's optimal value, if that can be proved."""
        if self.match is None or self.match.lacking or self.match.surplus or not self.match.is_close:
            return None
        primal = self.derived.split.primal if self.derived else self.dual.primal
        with suppress(*NO_PROOF, BudgetSpentError):
            defined = prove_well_posed(primal, (self.own,), self.match.claimed.setting)
            both = conjoin(defined, self._same_value(self.match))
            return claimed_dual.accept(both, primal, self.final, self.claimed, proposed_domain)
        return None

    def _same_value(self, match: Match) -> Theorem:
        # The more the two differ, the less likely a long search is to show that harmless.
        with budget(1 / match.differences**2) if match.differences > 1 else nullcontext():
            forth = match.consequences.no_better_than(match.derived, match.forth)
            back = Consequences(match.derived).no_better_than(match.claimed, match.back)
        steps = self.derived.shortenings if self.derived else ()
        later = list(dropwhile(lambda step: program(step.before) != match.derived.typed, steps))
        programs = [match.claimed.typed, match.derived.typed, *(program(step.after) for step in later)]
        same = same_value_by(match.claimed, match.derived, forth, back)
        return in_a_row(programs, [same, *(step.theorem for step in later)])


def compare(dual: Dual, claimed: Problem) -> Comparison:
    """Raises `UndecidedError` where the claimed dual has a term with no known domain."""
    first = _compared(dual, derivation(dual.primal) if dual.convex else None, claimed)
    if dual.convex and not first.agrees:
        with suppress(*NO_PROOF, UndecidedError):
            if (other := in_dorns_form(dual.primal)) and (second := _compared(other.dual, other, claimed)).agrees:
                return second
    return first


def _compared(dual: Dual, derived: Derivation | None, claimed: Problem) -> Comparison:
    unmatched = Comparison(dual, derived, claimed, None)
    own = unmatched.own
    try:
        check_problem(own)
    except InputError as error:
        raise UndecidedError(f"under the primal's assumptions alone, {error.cause}", error.span) from error
    setting, duals = assumed(dual.problem.setting), [unmatched.final]
    if derived:
        duals += [*([derived.convention.before] if derived.convention else []), derived.problem]
    ours, theirs = form_of(own, setting), [twinned(each, setting) for each in dict.fromkeys(duals)]
    with suppress(*NO_PROOF):
        return replace(unmatched, match=best_match(ours, theirs))
    return unmatched


def twinned(problem: Problem, setting: Context) -> StandardForm:
    """The form of a derived dual, whose variables may have the names of the claimed one's."""
    form = form_of(problem, setting)
    twins = {x: goals.twin(x) for x in form.symbols}
    return form.at(twins, [replace(each, symbol=twins[each.symbol]) for each in form.variables])
