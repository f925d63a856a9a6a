"""Is a claimed dual the derived one in other words?"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.comparison.differences import differences, suspects
from proofs.duality.comparison.matching import Match, best_match
from proofs.duality.comparison.wording import Translation, correspondence
from proofs.duality.dual import Derivation, derivation
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.standard_form import StandardForm, form_of, in_a_row, renamed
from proofs.duality.proof_steps import index_by_index
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Dual
from proofs.kernel import Theorem, conjoin, conjunct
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
            both = conjoin(defined, *self._both_ways(self.match))
            return claimed_dual.accept(both, self.derived.final[0], self.claimed)
        return None

    def _both_ways(self, match: Match) -> Iterator[Theorem]:
        ours, theirs = _Path.to(match.claimed), _Path.to(match.derived)
        final, last = goals.program(self.derived.final[0]), self.derived.normalisation
        if last and match.derived.typed is not final:
            forth, back = goals.no_better(last.after, last.before), goals.no_better(last.before, last.after)
            theirs.prepend(final, conjunct(last.theorem, forth), conjunct(last.theorem, back))
        yield ours.joined(match.consequences.no_better_than(match.derived, match.forth), theirs)
        yield theirs.joined(Consequences(match.derived).no_better_than(match.claimed, match.back), ours)


@dataclass
class _Path:
    """Programs of one optimal value: each is no better than the next, by `forth`, and than the one before."""

    programs: list[goals.Program]
    forth: list[Theorem]
    back: list[Theorem]

    @staticmethod
    def to(form: StandardForm) -> _Path:
        root, moved = form.lineage[0], [(each, each.move) for each in form.lineage if each.move]
        path = _Path(
            [each.program for each in form.lineage],
            [move.prove_forth(each) for each, move in moved],
            [move.prove_back(each) for each, move in moved],
        )
        path.prepend(root.typed, renamed(root, root.typed, root.program), renamed(root, root.program, root.typed))
        return path

    def prepend(self, program: goals.Program, forth: Theorem, back: Theorem) -> None:
        self.programs, self.forth, self.back = [program, *self.programs], [forth, *self.forth], [back, *self.back]

    def joined(self, link: Theorem, other: _Path) -> Theorem:
        """That its first program is no better than the other's, where the link says so of their last."""
        return in_a_row([*self.programs, *reversed(other.programs)], [*self.forth, link, *reversed(other.back)])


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
