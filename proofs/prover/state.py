"""What is in scope at one place in a proof."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from proofs.kernel import FALSE, Formula, Symbol, Term, Theorem, Value, all_of, assume, family, implies, truth_value
from proofs.language.build import ONE, ZERO, compare
from proofs.language.errors import InputError, Span
from proofs.language.sets import as_filter, set_of
from proofs.language.shapes import check_binders, check_shapes, shape_of
from proofs.language.syntax import Connective, Definition, Expr, Fold, Name, Range, Setting, Statement, Subscript
from proofs.language.trees import Binder, bound_name
from proofs.meaning.lowering import Environment, Interval, lower_statement, lower_tensor, open_binder
from proofs.meaning.unfolding import unfold
from proofs.prover.classical import Chapter
from proofs.prover.results import Failure
from proofs.prover.steps import Labelled, Use
from proofs.reading.checking import check_limits
from proofs.reading.definitions import as_property, check_definition, check_new_name
from proofs.tactics import Context

if TYPE_CHECKING:
    from proofs.prover.counterexample import Counterexample

STEP_SEARCH = 0.5
"""The share of a full search for a counterexample that one step gets."""


@dataclass(frozen=True)
class Goal:
    statement: Statement
    formula: Formula


ABSURD = Goal(compare(ZERO, "=", ONE), FALSE)


@dataclass(frozen=True)
class Fact:
    label: str | None
    statement: Statement
    theorem: Theorem
    assumed: bool
    """It is a hypothesis, and not a consequence of the facts before it."""


class StepError(Exception):
    """A step is not proved. The claim may still be true."""

    def __init__(
        self,
        cause: str,
        span: Span,
        state: State | None = None,
        goal: Statement | None = None,
        counterexample: Counterexample | None = None,
    ) -> None:
        super().__init__(cause)
        facts = tuple(Labelled(fact.label, fact.statement) for fact in state.facts) if state else ()
        self.failure = Failure(cause, span, goal, facts, counterexample)


@dataclass(frozen=True)
class State:
    setting: Setting
    """The sizes and the givens, unfolded."""
    environment: Environment
    definitions: tuple[Definition, ...] = ()
    earlier_result: Callable[[Use, State], Theorem | None] | None = None
    """The result that a reason names, for the names in scope."""
    inequalities: Chapter | None = None
    """Those that the search may draw on. With `None`, it leaves all of the library alone."""
    background: Context = field(default_factory=Context)
    """What every step can use without naming it."""
    everything: Context = field(default_factory=Context)
    facts: tuple[Fact, ...] = ()
    binders: tuple[Binder, ...] = ()
    """The names that the proof has introduced, unfolded."""
    members: tuple[Statement, ...] = ()
    """`i in S`, for each of those that runs over a set."""
    previous: Fact | None = None
    """What the step before has shown."""
    gaps: list[Failure] = field(default_factory=list)
    """Each `todo` so far, in the whole proof."""

    @property
    def names(self) -> set[str]:
        return self.environment.scope.names | {definition.name for definition in self.definitions}

    def lower(self, statement: Statement) -> Formula:
        if isinstance(statement, Connective) and statement.operator == "and":
            return all_of(*map(self.lower, statement.parts))
        if isinstance(statement, Connective) and statement.operator == "implies":
            return implies(*map(self.lower, statement.parts))
        unfolded = unfold(statement, self.definitions)
        if unfolded not in self.environment.known:
            check_limits(unfolded)
            check_shapes(unfolded, self.environment.scope)
        return lower_statement(unfolded, self.environment)

    def statement_of(self, formula: Formula) -> Statement:
        """A formula in the names of this place, for a message."""
        from proofs.readback.formulas import read_formula  # A proof that checks has no use for it.

        return read_formula(formula, self.environment)

    def goal(self, statement: Statement) -> Goal:
        return Goal(statement, self.lower(statement))

    def expression(self, expr: Expr) -> Expr:
        """The expression unfolded, once its names and shapes are checked."""
        unfolded = unfold(expr, self.definitions)
        check_limits(unfolded)
        shape_of(unfolded, self.environment.scope)
        return unfolded

    def ranges_of(self, expr: Expr) -> tuple[Range, ...]:
        """The ranges of a declared or defined family, if the expression is the bare name of one."""
        if not isinstance(expr, Name):
            return ()
        if expr.text in self.environment.scope.declarations:
            return self.environment.scope.declarations[expr.text].ranges
        ranges = next((each.ranges for each in self.definitions if each.name == expr.text), ())
        return unfold(Fold("sum", ZERO, ranges), self.definitions).ranges

    def entries(self, expr: Expr) -> tuple[list[Interval], Term]:
        """The indices and the general entry of a scalar, a vector, a matrix or the name of a family."""
        if ranges := self.ranges_of(expr):
            expr = Subscript(expr, tuple(Name(range_.index) for range_ in ranges), span=expr.span)
        whole = unfold(Fold("sum", expr, ranges), self.definitions)
        environment, members = self.environment.open(whole.ranges)
        check_limits(whole)
        shape_of(whole.body, environment.scope)
        entries, entry = lower_tensor(whole.body, environment).open()
        return [*members, *entries], entry

    def value(self, expr: Expr) -> Value:
        """The same as a value for a quantifier."""
        if isinstance(expr, Name) and isinstance(named := self.environment.values.get(expr.text), Symbol):
            return named if named.arity else named()
        intervals, entry = self.entries(expr)
        return family([index for index, _, _ in intervals], entry) if intervals else entry

    def counterexample(self, goal: Statement) -> Counterexample | None:
        """Values for the names in scope at which all that is assumed holds, and the goal does not."""
        from proofs.prover.counterexample import find_counterexample  # A proof that checks seldom needs the search.

        assumed = (*(fact.statement for fact in self.facts if fact.assumed), *self.members)
        facts = [unfold(each, self.definitions) for each in assumed]
        unfolded = unfold(goal, self.definitions)
        return find_counterexample(self.setting, unfolded, names=self.binders, facts=facts, effort=STEP_SEARCH)

    def from_library(self, name: str, span: Span, /, **givens: Expr) -> Theorem:
        """A built-in result such as `probability.total`, with these values for its givens."""
        found = self.earlier_result and self.earlier_result(Use(name, (), tuple(givens.items()), True, span), self)
        if found is None:
            raise StepError(f"`{name}` is not at hand here", span)
        return found

    def find(self, label: str) -> Fact | None:
        return next((fact for fact in self.facts if fact.label == label), None)

    def silently(self, *theorems: Theorem) -> State:
        """With facts that every step can use, and that are not listed."""
        useful = [theorem for theorem in theorems if not truth_value(theorem.conclusion)]
        return replace(self, background=self.background.knowing(*useful), everything=self.everything.knowing(*useful))

    def knowing(self, fact: Labelled, theorem: Theorem, *, assumed: bool = False) -> State:
        """After a step that shows the fact."""
        if fact.label is not None and self.find(fact.label):
            raise InputError(f"the label `{fact.label}` is already in use", fact.statement.span, "Choose another.")
        known = Fact(fact.label, fact.statement, theorem, assumed)
        return replace(self, everything=self.everything.knowing(theorem), facts=(*self.facts, known), previous=known)

    def assuming(self, fact: Labelled, theorem: Theorem) -> State:
        """With a hypothesis. One that has no label cannot be named, so every step can use it."""
        background = self.background if fact.label else self.background.knowing(theorem)
        return replace(self.knowing(fact, theorem, assumed=True), background=background, previous=None)

    def open(self, binder: Binder) -> tuple[State, Symbol, Formula]:
        """With a new name; and its symbol, and what the binder says of it, which is not yet a fact."""
        check_new_name(bound_name(binder), binder, self.environment.scope, self.definitions)
        unfolded = unfold(binder, self.definitions)
        check_binders([unfolded], self.environment.scope)
        environment, variable, premise = self.environment.once(open_binder, unfolded)
        inner = replace(self, environment=environment, binders=(*self.binders, unfolded))
        if isinstance(binder, Range) and (members := set_of(binder)):
            inside = as_filter(binder, members)[1]
            inner, premise = replace(inner, members=(*self.members, inside)), all_of(premise, inner.lower(inside))
        return inner, variable, premise

    def fixing(self, binder: Binder) -> tuple[State, Symbol, Formula]:
        """As `open`, with what the binder says as a hypothesis."""
        inner, variable, premise = self.open(binder)
        return inner.silently(assume(premise)), variable, premise

    def defining(self, definition: Definition) -> State:
        # Inside a proof every function is total, so what a `let` says of its parameters is only for the reader.
        parameters = tuple(replace(each, values=()) for each in definition.parameters)
        definition = as_property(replace(definition, parameters=parameters, domain=()), self.definitions)
        check_definition(definition, self.environment.scope, self.definitions)
        return replace(self, definitions=(*self.definitions, definition))
