"""Terms and rows of a match, written in the claimed dual's own variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofs.duality.comparison.matching import Match
from proofs.duality.elimination.constraints import IndexedRelation
from proofs.duality.elimination.scaling import Scaler, pivot, positive_part
from proofs.duality.same_value import Point
from proofs.duality.segments import whole
from proofs.kernel import ONE, Atom, Fold, Term, Theorem, substitute
from proofs.language import build
from proofs.language.syntax import Constraint, Declaration, Expr, Problem, Prose, Range
from proofs.language.trees import free_names
from proofs.meaning import goals
from proofs.meaning.lowering import Interval, symbol_of
from proofs.readback import read_constraint, read_tensor, read_term
from proofs.tactics import Context
from proofs.tactics.binders import inside
from proofs.tactics.simplification import Simplifier


class _Tidier(Scaler):
    """Also writes `diag(u)` as it is typed, where a proof has needed a form that shows it symmetric."""

    def _inside(self, atom: Atom, context: Context) -> Theorem | None:
        if isinstance(atom, Fold) and atom.kind == "vector":
            return Simplifier(canonical=True)._inside(atom, context)
        return super()._inside(atom, context)


@dataclass(frozen=True)
class Translation:
    match: Match

    @cached_property
    def _scaler(self) -> Scaler:
        return _Tidier(canonical=False, variables=frozenset(self.match.claimed.typed.variables))

    def plain(self, term: Term, intervals: Sequence[Interval] = ()) -> Term:
        """A term in the variables of the claimed form, in those that were typed."""
        local = inside(intervals, self.match.claimed.setting)
        return self._scaler.run(substitute(term, self.match.claimed.in_typed), local).after

    def expression(self, term: Term) -> Expr:
        return read_term(self.plain(term), self.match.claimed.typed.environment)

    def derived_row(self, row: IndexedRelation) -> IndexedRelation:
        """A row of the derived dual as it is printed, in the variables of the claimed form."""
        twins: Point = {x: goals.twin(x) for x in self.match.derived.typed.variables}
        term = self.match.derived.from_typed(substitute(row.term, twins))
        return IndexedRelation(row.intervals, substitute(term, self.match.forth), row.sign)

    def constraint(self, row: IndexedRelation) -> Constraint:
        """A rescaled variable is freed of its factor again."""
        term, local = self.plain(row.term, row.intervals), inside(row.intervals, self.match.claimed.setting)
        if any(tie.scale not in (ONE, -ONE) for tie in self.match.ties):
            term = self._scaler.over(term, positive_part(pivot(term, self._scaler.variables, local), local), local)
        return read_constraint(row.sign, term, row.intervals, self.match.claimed.typed.environment)

    def values(self, variables: Sequence[Declaration]) -> Iterator[Value]:
        """Each variable of the derived dual, in terms of the claimed ones."""
        environment = self.match.claimed.typed.environment
        for declaration in variables:
            segment = whole(declaration, environment)
            value = self.plain(self.derived_row(IndexedRelation(segment.box, segment.general, "=")).term, segment.box)
            if len(declaration.shape) == 2:
                matrix = read_tensor(value, segment.box[-2:], segment.indexing.environment)
                yield Value(build.member(declaration), matrix, declaration.ranges, value == segment.general)
                continue
            indexing = segment.indexing.fitting(value)
            indices = [each.index for each in indexing.ranges]
            entry = build.subscript(declaration.name, *indices[: len(declaration.ranges)])
            entry = build.subscript(entry, *indices[len(declaration.ranges) :])
            yield Value(entry, indexing.read(value), indexing.ranges, value == segment.general)


@dataclass(frozen=True)
class Value:
    derived: Expr
    claimed: Expr
    ranges: tuple[Range, ...]
    unchanged: bool


def correspondence(translation: Translation, derived: Problem) -> Prose:
    """A sentence on how the variables of the two duals go together; nothing where they are the same."""
    matched, variables, opening = translation.match.derived.typed, derived.variables, "The derived "
    if not set(map(symbol_of, variables)) <= set(matched.variables):
        variables = tuple(matched.environment.scope.declarations[each.name] for each in matched.variables)
        opening = "Before the derivation's last steps, the derived "
    changed = [each for each in translation.values(variables) if not each.unchanged]
    names = {each.name for each in translation.match.claimed.typed.variables}
    pieces: list[str | Expr] = []
    for position, each in enumerate(changed):
        pieces += [" and " if position == len(changed) - 1 else ", "] if position else []
        verb = " is the claimed " if names.intersection(free_names(each.claimed)) else " is "
        pieces += ["the derived " if position else opening, each.derived, verb, each.claimed]
    if not (translation.match.claimed.is_rescaled or translation.match.derived.is_rescaled):
        return (*pieces, ".") if pieces else ()
    if not pieces:
        return ("The two have the same variables, up to a common factor that is optimised out.",)
    return (*pieces, ", up to a common factor that is optimised out.")
