"""Finding the two forms, and the change of variables between them, that differ least."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from proofs.duality.comparison.change_of_variables import Clues, Tie, guesses, points
from proofs.duality.comparison.forms import reduced_forms, without
from proofs.duality.comparison.homogeneous import scaled_out
from proofs.duality.comparison.rewritings import rewritten
from proofs.duality.elimination.cones import is_cone
from proofs.duality.elimination.consequences import Consequences
from proofs.duality.elimination.constraints import IndexedRelation, Variable, View
from proofs.duality.elimination.standard_form import StandardForm
from proofs.duality.same_value import Point
from proofs.duality.terms import summands
from proofs.kernel import Term, degree
from proofs.language.syntax import Constraint, Statement

MAX_PAIRINGS = 24
MAX_TRIALS = 240
"""The changes of variables that one comparison may try."""


@dataclass(frozen=True, eq=False)
class Match:
    """The derived form, seen from the claimed one."""

    consequences: Consequences
    derived: StandardForm
    ties: Sequence[Tie]
    forth: Point
    """The derived variables in terms of the claimed."""
    back: Point
    lacking: tuple[Variable, ...] = ()
    """Derived variables that have no partner, and were set to 0."""
    surplus: tuple[Variable, ...] = ()

    @property
    def claimed(self) -> StandardForm:
        return self.consequences.form

    @cached_property
    def carried(self) -> StandardForm:
        return self.derived.at(self.forth, self.claimed.variables)

    @cached_property
    def excess(self) -> Term:
        """The claimed objective minus the derived one."""
        return self.consequences.normal(self.claimed.objective - self.carried.objective).after

    @cached_property
    def missing(self) -> list[IndexedRelation]:
        return [row for row in self.carried.rows if not self.consequences.has(row)]

    @cached_property
    def extra(self) -> list[IndexedRelation]:
        other = Consequences(self.carried)
        return [row for row in self.claimed.rows if not other.has(row)]

    @cached_property
    def cones(self) -> tuple[list[Statement | Constraint], list[Statement | Constraint]]:
        """The semidefinite constraints that only the claimed dual has, and those that only the derived one has."""
        return _unmatched(self.claimed, Consequences(self.carried)), _unmatched(self.carried, self.consequences)

    @cached_property
    def _in_objective(self) -> int:
        symbols = self.claimed.symbols
        return len({(degree(each, symbols), each.free & symbols) for each in summands(self.excess)})

    def at_least(self, bound: int) -> bool:
        """Whether it has this many differences, with no more work than that takes to see."""
        return self._in_objective >= bound or self._in_objective + _places(self.missing) >= bound

    @cached_property
    def differences(self) -> int:
        """About as many as a reader would count."""
        in_rows = max(_places(self.missing), _places(self.extra)) + max(map(len, self.cones))
        return self._in_objective + in_rows + len(self.lacking) + len(self.surplus)

    @property
    def is_close(self) -> bool:
        """Whether so much agrees that the differences can be told as mistakes."""
        parts = min(len(form.terms) + len(form.others) + _places(form.rows) for form in (self.claimed, self.derived))
        return self.differences <= max(2, parts - 1)

    @property
    def distance(self) -> tuple[int, int]:
        return self.differences, len(self.excess.monomials) + len(self.missing) + len(self.extra)

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two accounts with as many mistakes, the one that changes less is the one that the author meant."""
        moves = -len(self.derived.variables)
        renamed = sum(not _namesakes(tie.ours, tie.theirs) for tie in self.ties)
        return self.differences, sum(tie.complexity for tie in self.ties), moves, renamed, self.distance[1]


def _unmatched(form: StandardForm, other: Consequences) -> list[Statement | Constraint]:
    cones = [(each, typed) for each, typed in zip(form.others, form.statements, strict=True) if is_cone(each)]
    return list(dict.fromkeys(typed for each, typed in cones if not other.cone(each)))


def _places(rows: Sequence[IndexedRelation]) -> int:
    return len({row.source.whole for row in rows if row.source}) or len(rows[:1])


def _namesakes(ours: Variable, theirs: Variable) -> bool:
    return theirs.symbol.name == f"2_{ours.symbol.name}"


def best_match(claimed: StandardForm, derived: Sequence[StandardForm]) -> Match | None:
    """The first match with no difference, or else the best of those tried."""
    best = None
    for ours, theirs in _rounds(claimed, derived):
        if (found := _best(ours, theirs)) and (best is None or found.distance < best.distance):
            best = found
        if best and not best.differences:
            break
    return best


Forms = Sequence[StandardForm]


def _rounds(claimed: StandardForm, derived: Forms) -> Iterator[tuple[Forms, Forms]]:
    """The forms to be paired: first those that elimination reaches, and then those that take more to find."""
    ours, theirs = _reduced([claimed]), _reduced(derived)
    yield ours, theirs
    for rewrite in (rewritten, scaled_out):
        yield ours, (new := _reduced(rewrite(theirs, ours)))
        theirs = [*new, *theirs]
        yield (new := _reduced(rewrite(ours, theirs))), theirs
        ours = [*new, *ours]


def _reduced(forms: Iterable[StandardForm]) -> Forms:
    return [each for form in forms for each in reduced_forms(form)]


def _best(ours: Forms, theirs: Forms) -> Match | None:
    best = None
    for match in itertools.islice(_matches(ours, theirs), MAX_TRIALS):
        if best is None or (not match.at_least(best.differences + 1) and match.rank < best.rank):
            best = match
        if not best.differences:
            break
    return best


def _matches(ours: Forms, theirs: Forms) -> Iterator[Match]:
    consequences = cache(Consequences)
    pairs = sorted(itertools.product(ours, theirs), key=lambda pair: -sum(len(form.variables) for form in pair))
    searches = [_descent(consequences(a), b, pairing) for a, b in pairs for pairing in _pairings(a, b)]
    if not searches:
        searches = [
            _descent(consequences(a), b, pairing, gone)
            for pair in pairs
            for a, b, gone in _one_variable_less(*pair)
            for pairing in _pairings(a, b)
        ]
    # Each search makes its first guesses before any makes its last.
    for search in searches[:MAX_PAIRINGS]:
        yield from itertools.islice(search, 2)
    yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(*searches[:MAX_PAIRINGS])))


Gone = tuple[tuple[Variable, ...], tuple[Variable, ...]]


def _one_variable_less(
    claimed: StandardForm, derived: StandardForm
) -> Iterator[tuple[StandardForm, StandardForm, Gone]]:
    for variable in derived.lineage[0].variables:
        if variable in derived.variables:
            yield claimed, without(derived, variable), ((variable,), ())
    for variable in claimed.lineage[0].variables:
        if variable in claimed.variables:
            yield without(claimed, variable), derived, ((), (variable,))


Pairing = Sequence[tuple[Variable, Variable, View]]


def _pairings(claimed: StandardForm, derived: StandardForm) -> list[Pairing]:
    """The ways to give each variable a partner with its ranges; first those that keep the most names."""

    def extended(ours: Sequence[Variable], theirs: Sequence[Variable]) -> Iterator[Pairing]:
        if not ours:
            yield ()
        for other in sorted(theirs, key=lambda each: not _namesakes(ours[0], each)):
            for view in (view for view in other.views if view.counts == ours[0].views[0].counts):
                for rest in extended(ours[1:], [each for each in theirs if each is not other]):
                    yield ((ours[0], other, view), *rest)

    def shapes(form: StandardForm) -> list[list[str]]:
        return sorted(sorted(count.key for count in each.views[0].counts) for each in form.variables)

    if shapes(claimed) != shapes(derived):
        return []
    return list(itertools.islice(extended(claimed.variables, derived.variables), MAX_PAIRINGS))


def _descent(
    consequences: Consequences, derived: StandardForm, pairing: Pairing, gone: Gone = ((), ())
) -> Iterator[Match]:
    """The plain renaming, the likeliest guess, and then one variable's guess at a time while that helps."""
    seen: set[tuple[Tie, ...]] = set()

    def tried(ties: Sequence[Tie]) -> Match | None:
        if tuple(ties) in seen or (found := points(ties)) is None:
            return None
        seen.add(tuple(ties))
        return Match(consequences, derived, ties, *found, *gone)

    if (best := tried([Tie(*each) for each in pairing])) is None:
        return
    yield best
    options = [guesses(Clues(consequences.form, ours), Clues(derived, theirs), view) for ours, theirs, view in pairing]
    if match := tried([each[0] for each in options]):
        yield match
        best = min(best, match, key=lambda each: each.distance)
    for position, own in [*enumerate(options)] * 2:
        for tie in own:
            if match := tried([*best.ties[:position], tie, *best.ties[position + 1 :]]):
                yield match
                if not match.at_least(best.differences + 1) and match.distance < best.distance:
                    best = match
