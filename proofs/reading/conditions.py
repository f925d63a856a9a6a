"""The conditions that a text implies: their short form, which is printed, and whether they can hold at all."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from proofs.kernel import FALSE, Formula, Theorem
from proofs.language import build
from proofs.language.build import ZERO
from proofs.language.errors import InputError
from proofs.language.filters import filtered
from proofs.language.source import to_source
from proofs.language.syntax import (
    Comparison,
    Connective,
    Constraint,
    Expr,
    Power,
    Problem,
    Range,
    Relation,
    Statement,
    cached_by_place,
)
from proofs.language.trees import Binder, free_names
from proofs.meaning.claims import Described
from proofs.meaning.definedness import Condition, factors
from proofs.meaning.domain import Edge, Side, domain, granted, problem_conditions
from proofs.meaning.gate import conclude
from proofs.meaning.lowering import Environment, declaration_facts, hypotheses, lower_statement
from proofs.meaning.poles import settled


@dataclass(frozen=True)
class Implied:
    """For `minimize x*log(x)/c`: `c != 0`; `x >= 0`; and `x = 0 implies x*log(x) = 0`."""

    granted: tuple[Statement, ...] = ()
    domain: tuple[Statement, ...] = ()
    limits: tuple[Statement, ...] = ()

    def to_json(self) -> dict[str, list[str]]:
        return {key: list(map(to_source, statements)) for key, statements in vars(self).items()}


def briefly(
    goal: Formula, known: Iterable[Formula], share: float = 0.2, effort: int = 1, lemmas: Iterable[Theorem] = ()
) -> Theorem | None:
    """A theorem of the goal, if a search with this share of the usual steps finds one."""
    from proofs.tactics import Context, attempt  # Most problems imply nothing, and are read without this.
    from proofs.tactics.budget import budget

    with budget(share):
        return attempt(goal, Context().assuming(*known).knowing(*lemmas), effort)


def sides_of(problem: Problem) -> list[Side]:
    return [need for need in problem_conditions(problem) if isinstance(need, Side)]


def with_forced_sides(problem: Problem) -> Problem:
    """The problem with each divisor positive on the side that its constraints are shown to force."""

    def prover(goal: Formula, known: Iterable[Formula]) -> Theorem | None:
        from proofs.reading.signs import entry_bounds  # Most problems have no pole.

        return briefly(goal, known, lemmas=entry_bounds(problem))

    return settled(problem, prover)


def side_constraint(side: Side, least: Expr = build.ZERO) -> Constraint:
    """`x[i] >= least for i in 1..n`, for the side of `sum(1/x[i] for i in 1..n)`."""
    return guarded_constraint(build.compare(side.positive, ">=", least), side.guards)


def guarded_constraint(comparison: Comparison, guards: Sequence[Binder | Statement]) -> Constraint:
    """The filters move inside all the ranges, so no index may shadow another name."""
    for condition in (guard for guard in reversed(guards) if isinstance(guard, Statement)):
        comparison = filtered(comparison, condition)
    return Constraint(comparison, tuple(guard for guard in guards if isinstance(guard, Range)))


@lru_cache(maxsize=64)
def refuse_clash(described: Described) -> None:
    """Refuse hypotheses that a short search shows to contradict each other, since anything follows from those."""
    absurd = briefly(FALSE, (formula for _, formula in described), share=0.05, effort=2)
    if absurd is None:
        return
    parts = list(dict.fromkeys(part for part, formula in described if formula in absurd.hypotheses))
    *others, last = (f"`{to_source(part)}`" for part in parts)
    cause = f"{', '.join(others)} and {last} contradict each other" if others else f"{last} cannot hold"
    raise InputError(f"{cause}, so anything would follow", parts[-1].span, "Correct or remove a hypothesis.")


def refuse_impossible(problem: Problem) -> None:
    """Refuse a problem for which no data can meet what is assumed and what its terms need."""
    setting, environment = problem.setting, Environment.of(problem)
    needs = [need for need in problem_conditions(problem) if need.kind == "given"]
    bounds = [each.bounds for each in setting.givens if each.bounds]
    # One bound to each given can always be met, and most problems have no more than that.
    if needs or setting.assumptions or any(len(each.relations) > 1 or len(free_names(each)) > 2 for each in bounds):
        stated: list[Statement | Constraint] = [*setting.assumptions]
        stated += [replace(need.statement, span=need.subject.span) for need in needs]
        declared = [(given, fact) for given in setting.givens for fact in declaration_facts(given, environment)]
        refuse_clash((*declared, *((each, lower_statement(each, environment)) for each in stated)))


@cached_by_place
def implied_by(problem: Problem) -> Implied:
    """What the text implies, less what the kernel proves to follow from the rest."""
    if not domain(problem) and not granted(problem):
        return Implied()
    environment, premises = Environment.of(problem), hypotheses(problem.setting)

    def follows(statement: Statement, others: Iterable[Statement]) -> bool:
        known = [*premises, *(lower_statement(each, environment) for each in others)]
        goal = lower_statement(statement, environment)
        return (theorem := briefly(goal, known, share=0.02)) is not None and bool(conclude(theorem, goal, known))

    def shortened(statements: Sequence[Statement], known: Sequence[Statement]) -> tuple[Statement, ...]:
        kept = list(dict.fromkeys(statements))
        for statement in sorted(kept, key=lambda each: -len(to_source(each))):
            if follows(statement, [*known, *(other for other in kept if other != statement)]):
                kept.remove(statement)
        return tuple(kept)

    data = shortened(granted(problem), ())
    variables = {variable.name for variable in problem.variables}
    statements, limits = [], []
    for need in (need for need in problem_conditions(problem) if need.kind == "domain"):
        if isinstance(need, Edge):
            interior = replace(need, requirement=need.interior)
            if follows(interior.statement, [*data, *domain(problem)]):
                need = interior
            else:
                limits.append(need.limit)
        for simpler in (_positive_base, _nonnegative_base, _without_constant_factors, _without_idle_ranges):
            old, new = need.statement, simpler(need, variables)
            if new != need and follows(old, [*data, new.statement]) and follows(new.statement, [*data, old]):
                need = new
        statements.append(need.statement)
    return Implied(data, shortened(statements, data), tuple(dict.fromkeys(limits)))


def _positive_base(need: Condition, _: set[str]) -> Condition:
    """`t > 0` for the domain of `t^p`, which is right where `p` is negative."""
    return _of_base(need, ">")


def _nonnegative_base(need: Condition, _: set[str]) -> Condition:
    return _of_base(need, ">=")


def _of_base(need: Condition, relation: Relation) -> Condition:
    if not isinstance(need.subject, Power) or not isinstance(need.requirement, Connective) or isinstance(need, Edge):
        return need
    return replace(need, requirement=build.compare(need.subject.base, relation, ZERO))


def _without_idle_ranges(need: Condition, variables: set[str]) -> Condition:
    """`t >= 0` for `t >= 0 for i in 1..n`, which is the same where the range is not empty."""
    guards: list[Binder | Statement] = []
    for guard in reversed(need.guards):
        if not isinstance(guard, Range) or guard.index in free_names(replace(need, guards=tuple(guards)).statement):
            guards.insert(0, guard)
    return replace(need, guards=tuple(guards))


def _without_constant_factors(need: Condition, variables: set[str]) -> Condition:
    """`p >= 0` for `p/q >= 0`, which is the same where the given `q` is positive."""

    def plain(statement: Statement) -> Statement:
        match statement:
            case Connective(_, parts):
                return replace(statement, parts=tuple(dict.fromkeys(map(plain, parts))))
            case Comparison([side, zero], [relation]) if zero == ZERO:
                above, below = ([f for f in part if not variables.isdisjoint(free_names(f))] for part in factors(side))
                if len(above) == 1 and not below:
                    return build.compare(above[0], relation, ZERO)
        return statement

    return replace(need, requirement=plain(need.requirement))
