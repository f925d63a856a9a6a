"""A problem as rows, and the moves between two such forms that keep the optimal value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

from proofs.duality.elimination.constraints import IndexedRelation, Source, Variable
from proofs.duality.programs import program, proposed_domain
from proofs.duality.same_value import Point, in_a_row, no_better_by
from proofs.duality.segments import Segment, whole
from proofs.functions.spelling import summands
from proofs.kernel import (
    Formula,
    Sign,
    Symbol,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    conjoin,
    conjunct,
    conjuncts,
    instantiate,
    substitute,
    weaken,
)
from proofs.language import build
from proofs.language.syntax import (
    Add,
    Comparison,
    Constraint,
    Expr,
    Negate,
    Problem,
    Quantified,
    Range,
    Statement,
    cached_by_place,
)
from proofs.meaning import goals
from proofs.meaning.lowering import Environment, Interval, for_all, lower, lower_statement, lower_tensor
from proofs.readback import read_constraint
from proofs.tactics import Context, prove


@dataclass(frozen=True, eq=False)
class Move:
    """How a form came from the one before. Each theorem is made only when it is asked for."""

    before: StandardForm
    forth: Point
    """The new variables in terms of the old."""
    back: Point
    prove_forth: Callable[[StandardForm], Theorem]
    """Given the new form, that the old one's optimal value is no better."""
    prove_back: Callable[[StandardForm], Theorem]
    rescales: bool = False
    """The two points then give only the direction of a solution."""

    @staticmethod
    def proved(before: StandardForm, forth: Point, back: Point, no_better: Theorem, no_worse: Theorem) -> Move:
        """A move that is known to be one only because its theorems have been made."""
        return Move(before, forth, back, lambda _: no_better, lambda _: no_worse)


@dataclass(frozen=True, eq=False)
class StandardForm:
    typed: goals.Program
    """The problem that it came from."""
    setting: Context
    variables: tuple[Variable, ...]
    terms: tuple[tuple[Expr, Term], ...]
    """Each term of the objective as it was typed, and what has become of it."""
    rows: tuple[IndexedRelation, ...]
    others: tuple[Formula, ...]
    """Semidefinite constraints, and the conditions of a domain that are not comparisons."""
    statements: tuple[Statement | Constraint, ...]
    """Each of the `others` as it was typed."""
    move: Move | None = field(default=None, repr=False)

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(each.symbol for each in self.variables)

    @cached_property
    def objective(self) -> Term:
        return add(term for _, term in self.terms)

    @cached_property
    def program(self) -> goals.Program:
        feasible = all_of(*(row.formula for row in self.rows), *self.others)
        variables = tuple(each.symbol for each in self.variables)
        return replace(self.typed, variables=variables, objective=self.objective, feasible=feasible)

    def named(self, name: str) -> Variable:
        return next(each for each in self.variables if each.symbol.name == name)

    def besides(self, *gone: Variable) -> list[Variable]:
        return [each for each in self.variables if each not in gone]

    def segment(self, variable: Variable) -> Segment:
        """One of the typed variables, with its declaration."""
        environment = self.typed.environment
        return Segment(environment.scope.declarations[variable.symbol.name], variable.symbol, variable.box, environment)

    @property
    def lineage(self) -> list[StandardForm]:
        """From the form as it was typed to this one."""
        return [*(self.move.before.lineage if self.move else ()), self]

    @property
    def is_rescaled(self) -> bool:
        return any(form.move and form.move.rescales for form in self.lineage)

    @cached_property
    def in_typed(self) -> Point:
        """Its variables in terms of those that were typed."""
        own = {each.symbol: each.entry for each in self.variables}
        for form in reversed(self.lineage[1:]):
            own = {x: substitute(entry, form.move.forth if form.move else {}) for x, entry in own.items()}
        return {each.symbol: each.filled(own[each.symbol]) for each in self.variables}

    def as_typed(self, term: Term) -> Term:
        """A term in this form's variables, in those that were typed and under their own names."""
        names = zip(self.lineage[0].variables, self.typed.variables, strict=True)
        return substitute(substitute(term, self.in_typed), {each.symbol: own for each, own in names})

    def with_source(self, row: IndexedRelation) -> IndexedRelation:
        """A row that no one typed, with a constraint by which a difference can name it."""
        typed = replace(row, term=self.as_typed(row.term))
        link = read_constraint(row.sign, typed.term, row.intervals, self.typed.environment)
        return replace(row, source=Source(link, link, typed))

    def from_typed(self, term: Term) -> Term:
        """A term in the variables that were typed, in this form's."""
        for form in self.lineage:
            term = substitute(term, form.move.back if form.move else {})
        return term

    def at(self, point: Point, variables: Sequence[Variable]) -> StandardForm:
        """The same problem in other variables. It is tied to no form before it."""
        return StandardForm(
            self.typed,
            self.setting,
            tuple(variables),
            tuple((tree, substitute(term, point)) for tree, term in self.terms),
            tuple(row.at(point) for row in self.rows),
            tuple(instantiate(each, point) for each in self.others),
            self.statements,
        )

    def without_cone(self, cone: Formula) -> StandardForm:
        kept = [(each, typed) for each, typed in zip(self.others, self.statements, strict=True) if each != cone]
        return replace(self, others=tuple(each for each, _ in kept), statements=tuple(typed for _, typed in kept))

    def stated(self, formula: Formula) -> Theorem:
        """One of its conditions, under the hypothesis that its variables are feasible."""
        return conjunct(assume(self.program.feasible), formula)


@cached_by_place
def form_of(problem: Problem, setting: Context) -> StandardForm:
    """The problem with a row for each link of a constraint."""
    typed = program(problem)
    environment = typed.environment
    cones = [each for each in problem.constraints if each.comparison.is_semidefinite]
    rows = [row for constraint in problem.constraints for row in rows_of(constraint, environment)]
    domain: list[tuple[Statement | Constraint, IndexedRelation | Formula]] = [
        *((own, each) for own in proposed_domain(problem) for each in _conditions(own, environment, ())),
        *((each, lower_statement(each, environment)) for each in cones),
    ]
    segments = [whole(declaration, environment) for declaration in problem.variables]
    return StandardForm(
        typed,
        setting,
        tuple(Variable(each.symbol, each.box) for each in segments),
        tuple((tree, lower(tree, environment)) for tree in summands(problem.objective)),
        (*rows, *(each for _, each in domain if isinstance(each, IndexedRelation))),
        tuple(each for _, each in domain if not isinstance(each, IndexedRelation)),
        tuple(statement for statement, each in domain if not isinstance(each, IndexedRelation)),
    )


def rows_of(constraint: Constraint, environment: Environment) -> Iterator[IndexedRelation]:
    """A semidefinite constraint has none."""
    inner, intervals = environment.open(constraint.ranges)
    for link in () if constraint.comparison.is_semidefinite else build.links(constraint.comparison):
        row = _row(link, inner, tuple(intervals))
        yield replace(row, source=Source(constraint, Constraint(link, constraint.ranges), row))


def _row(link: Comparison, environment: Environment, around: tuple[Interval, ...]) -> IndexedRelation:
    (sign,), (left, right) = link.relations, link.operands
    axes, term = lower_tensor(Add((left, Negate(right))), environment).open()
    if sign == "<=" or sign == "<":
        return IndexedRelation((*around, *axes), -term, ">=" if sign == "<=" else ">")
    return IndexedRelation((*around, *axes), term, cast(Sign, sign))


def _conditions(
    statement: Statement, environment: Environment, around: tuple[Interval, ...]
) -> list[IndexedRelation | Formula]:
    match statement:
        case Quantified("forall", (Range() as first, *others), body):
            inner, intervals = environment.open([first])
            return _conditions(build.forall(others, body), inner, (*around, *intervals))
        case Comparison(_, relations) if "!=" not in relations and not statement.is_semidefinite:
            return [_row(link, environment, around) for link in build.links(statement)]
    return [for_all(around, lower_statement(statement, environment))]


def _renamed(form: StandardForm, first: goals.Program, second: goals.Program) -> Theorem:
    """That `first` is no better than `second`, where one is the problem as typed and the other its form."""
    point = dict(zip(second.variables, first.variables, strict=True))
    return no_better_by(first, second, point, form.setting)


def carried_by(
    form: StandardForm, other: StandardForm, point: Point, facts: Sequence[Theorem], gain: Theorem | None = None
) -> Theorem:
    """That `form` is no better than `other`, from the other's conditions at the point and the gain there."""

    def feasible(goal: Formula, _: Context) -> Theorem:
        known = conjoin(*facts)
        return conjunct(known, goal) if conjuncts(goal) else weaken(known, goal)

    def improves(goal: Formula, context: Context) -> Theorem:
        return gain or prove(goal, context)

    return no_better_by(form.program, other.program, point, form.setting, feasible, improves)


def same_value_by(one: StandardForm, other: StandardForm, forth: Theorem, back: Theorem) -> Theorem:
    """The two problems as typed have the same value, where each of these forms of them is no better than the other."""
    (programs, ours), (others, theirs) = _moves(one), _moves(other)
    return in_a_row([*programs, *reversed(others)], [*ours, conjoin(forth, back), *reversed(theirs)])


def _moves(form: StandardForm) -> tuple[list[goals.Program], list[Theorem]]:
    """The programs from the typed one to the form's, and that each has the value of the next."""
    root, moved = form.lineage[0], [(each, each.move) for each in form.lineage if each.move]
    first = conjoin(_renamed(root, root.typed, root.program), _renamed(root, root.program, root.typed))
    later = (conjoin(move.prove_forth(each), move.prove_back(each)) for each, move in moved)
    return [root.typed, *(each.program for each in form.lineage)], [first, *later]
