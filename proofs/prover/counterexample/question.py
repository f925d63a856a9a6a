"""What a counterexample must satisfy, and the exact test that alone decides whether values are one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.language.build import declaration_of, forall, restrictions, statement_of
from proofs.language.scope import Scope
from proofs.language.syntax import (
    Abstract,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Name,
    Predicate,
    Property,
    Quantified,
    Range,
    Setting,
    Statement,
    Subset,
)
from proofs.language.trees import Binder, all_names, bound_name, fresh_name, rename_binder, substitute, walk
from proofs.meaning.definedness import conditions
from proofs.prover.counterexample.models import Model, modelled, models_for
from proofs.reading.arithmetic import UnknownError
from proofs.reading.evaluation import Judge, Values, judge
from proofs.reading.operations import UndefinedError
from proofs.reading.recursion import defined_name, equations_in


@dataclass(frozen=True)
class Question:
    """Values are wanted for the sizes and `unknowns`, at which the facts hold and the goal is false or undefined."""

    sizes: tuple[str, ...]
    unknowns: tuple[Declaration, ...]
    facts: tuple[Statement, ...]
    goal: Statement
    opened: tuple[str, ...] = ()
    """The unknowns that a quantifier of the goal or of a fact had bound."""
    equations: tuple[Constraint, ...] = ()
    """Those of the unknowns that are defined by recursion, and so are computed and not sought."""
    models: tuple[Model, ...] = ()

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.sizes).declare(*self.unknowns)

    @cached_property
    def requirements(self) -> tuple[Statement, ...]:
        """The facts, after what the declarations say. Shapes and definiteness hold by construction."""
        return (*(limit for unknown in self.unknowns for limit in restrictions(unknown)), *self.facts)

    @cached_property
    def failures(self) -> tuple[Statement, ...]:
        """The ways in which the goal can fail: first by being false, then by leaving the domain of each operation."""
        needs = [need.statement for need in conditions(self.goal, self.scope) if need.kind != "index"]
        return tuple(Connective("not", (each,)) for each in (self.goal, *filter(is_finite, needs)))

    @cached_property
    def _judges(self) -> tuple[list[Judge], Judge]:
        return [judge(each, self.scope) for each in self.requirements], judge(self.goal, self.scope)

    @property
    def can_be_evaluated(self) -> bool:
        """Not with a conjugate, a fact about all real numbers, or a goal that a real number exists."""
        statements = (self.goal, *self.facts)
        parts = (part for tree in (*statements, *self.equations, *self.unknowns) for part in walk(tree))
        return all(map(is_finite, statements)) and not any(
            isinstance(part, Conjugate | Abstract | Predicate) for part in parts
        )

    @cached_property
    def computed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(defined_name, self.equations)))

    def with_models(self) -> Question:
        """With a model in the place of each given function, and bounds on its coefficients for its properties."""
        models = models_for((self.goal, *self.facts, *self.equations, *self.unknowns), self.facts)
        if not models:
            return self
        facts = [fact for fact in self.facts if not any(fact in model.properties for model in models)]
        return Question(
            self.sizes,
            (*(modelled(each, models) for each in self.unknowns), *(c for model in models for c in model.unknowns)),
            tuple(modelled(each, models) for each in (*(b for model in models for b in model.bounds()), *facts)),
            modelled(self.goal, models),
            self.opened,
            tuple(modelled(each, models) for each in self.equations),
            tuple(models),
        )

    def meets_the_facts(self, values: Values) -> bool:
        """In exact or ball arithmetic. Whatever the balls cannot tell counts against the values."""
        try:
            return all(requirement(values) is True for requirement in self._judges[0])
        except (UndefinedError, UnknownError):
            return False

    def truth(self, values: Values) -> bool | None:
        """The goal's, which is false where it is undefined and `None` where the balls cannot tell."""
        try:
            return self._judges[1](values)
        except UndefinedError:
            return False

    def is_refuted_by(self, values: Values) -> bool:
        return self.truth(values) is False and self.meets_the_facts(values)

    def knowing(self, fact: Statement) -> Question:
        match fact:
            case Property():
                pass
            case Connective("and", parts):
                question = self
                for part in parts:
                    question = question.knowing(part)
                return question
            case Quantified("exists") if not is_finite(fact):
                question, body = self.opening(fact)
                return question.knowing(body)
            case _ if equations := tuple(equations_in([fact])):
                return replace(self, equations=(*self.equations, *equations))
        return replace(self, facts=(*self.facts, fact))

    def opening(self, statement: Quantified) -> tuple[Question, Statement]:
        """The question with the statement's first bound name as an unknown, and what the statement says of it."""
        binder, *others = statement.binders
        body = replace(statement, binders=tuple(others)) if others else statement.body
        if (name := bound_name(binder)) in self.scope.names:
            renamed = fresh_name(name, self.scope.names | all_names(statement))
            binder, body = rename_binder(binder, renamed), substitute(body, {name: Name(renamed)})
        unknown = declaration_of(binder)
        return replace(self, unknowns=(*self.unknowns, unknown), opened=(*self.opened, unknown.name)), body


def has_few_values(binder: Binder) -> bool:
    if isinstance(binder, Range):
        return True
    return not binder.ranges and (isinstance(binder, Subset) or bool(binder.values and not binder.bounds))


def is_finite(statement: Statement) -> bool:
    """Whether evaluation can run through all of its quantifiers."""
    return all(all(map(has_few_values, part.binders)) for part in walk(statement) if isinstance(part, Quantified))


def _cases(question: Question) -> Iterator[Question]:
    match question.goal:
        case goal if is_finite(goal):
            yield question
        case Connective("implies", [premise, conclusion]):
            yield from _cases(replace(question.knowing(premise), goal=conclusion))
        case Connective("and", parts):
            for part in parts:
                yield from _cases(replace(question, goal=part))
        case Connective("not", [Quantified("exists", binders, body)]):
            yield from _cases(replace(question, goal=forall(binders, Connective("not", (body,)))))
        case Quantified("forall") as goal:
            opened, body = question.opening(goal)
            yield from _cases(replace(opened, goal=body))
        case _:
            yield question


def questions(setting: Setting, goal: Statement, names: Sequence[Binder], facts: Sequence[Statement]) -> list[Question]:
    """The parts of a goal, each of which has to hold."""
    question = Question(setting.sizes, (*setting.givens, *map(declaration_of, names)), (), goal)
    for fact in (*map(statement_of, setting.assumptions), *facts):
        question = question.knowing(fact)
    return [part.with_models() for part in _cases(question)]
