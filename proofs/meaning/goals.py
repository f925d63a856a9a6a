"""The statements that a verdict about a dual rests on, written from the printed problems alone.

A free symbol in a goal stands for any value that the setting allows. A derivation proposes each problem's domain in
the form that suits it, and `well_posed`, which is among the goals, says that this is the domain that the text has.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from proofs import kernel
from proofs.kernel import Formula, Symbol, Term, Theorem, all_of, eq, exists, forall, fresh, ge, implies, lt
from proofs.language.syntax import (
    Constraint,
    Declaration,
    Expr,
    Problem,
    Setting,
    Statement,
)
from proofs.meaning.definedness import defined, meaning_of_inv
from proofs.meaning.domain import domain, granted, problem_conditions
from proofs.meaning.gate import conclude
from proofs.meaning.lowering import Environment, hypotheses, lower, lower_statement, lower_tensor, symbol_of
from proofs.meaning.poles import sides_are_forced

Proposer = Callable[[Problem], tuple[Statement, ...]]
"""Proposes a problem's domain. It is not trusted."""

_BOUND = fresh("c", "real")
"""Stands for a bound, and is bound or replaced before a formula leaves this file."""


@dataclass(frozen=True)
class Program:
    """A problem in the kernel's terms. It minimises `sign * objective`."""

    environment: Environment
    variables: tuple[Symbol, ...]
    sign: int
    objective: Term
    domain: Formula
    feasible: Formula
    """The constraints and the domain."""

    def bounded(self, bound: Term) -> Formula:
        """No feasible point is better than `bound`."""
        return kernel.instantiate(self._bounded, {_BOUND: bound})

    @cached_property
    def _bounded(self) -> Formula:
        return forall(self.variables, implies(self.feasible, ge(self.sign * (self.objective - _BOUND()))))

    @property
    def optimal(self) -> Formula:
        """The variables, as free symbols, are a solution."""
        return all_of(self.feasible, self.bounded(self.objective))


@lru_cache(maxsize=64)
def posed(problem: Problem, proposed: tuple[Statement, ...]) -> Program:
    """The problem over a proposed domain."""
    environment = Environment.of(problem)
    inside = stated(proposed, environment)
    feasible = all_of(stated(problem.constraints, environment), inside)
    variables, sign = tuple(map(symbol_of, problem.variables)), 1 if problem.sense == "minimize" else -1
    return Program(environment, variables, sign, lower(problem.objective, environment), inside, feasible)


def stated(statements: Iterable[Statement | Constraint], environment: Environment) -> Formula:
    return all_of(*(lower_statement(statement, environment) for statement in statements))


def meaningful(problem: Problem) -> Formula:
    """What the text takes for granted of the data, such as a divisor that is not 0. It is printed with the problem."""
    return stated(granted(problem), Environment.of(problem))


def well_posed(problems: Iterable[Problem], propose: Proposer) -> Formula:
    """Each proposed domain is the text's, no feasible point lies beyond an even pole, and all else has a value."""
    parts = []
    for problem in dict.fromkeys(problems):
        environment = Environment.of(problem)
        own, proposed = stated(domain(problem), environment), stated(propose(problem), environment)
        others = stated((need.statement for need in problem_conditions(problem) if need.kind != "domain"), environment)
        parts += [sides_are_forced(problem), others]
        parts += [implies(own, proposed), implies(proposed, own)] if own != proposed else []
    return all_of(*parts)


@lru_cache(maxsize=16)
def premises(setting: Setting) -> tuple[Formula, ...]:
    """All that a theorem about a problem may assume."""
    return hypotheses(setting)


def accept(theorem: Theorem | None, goal: Formula, setting: Setting) -> Theorem:
    """The theorem, if it concludes exactly the goal from nothing but the setting and what `inv` means."""
    return conclude(theorem, goal, (*premises(setting), meaning_of_inv()))


def twin(variable: Symbol) -> Symbol:
    """A second symbol for a variable. No name in a file starts with a digit."""
    return kernel.symbol(f"2_{variable.name}", variable.sort, variable.arity, variable.symmetric)


def apart(dual: Program, primal: Program) -> Program:
    """The dual, with the twin of each variable that it shares with the primal, as Dorn's form does."""
    shared = {x: twin(x) for x in dual.variables if x in primal.variables}
    return replace(
        dual,
        variables=tuple(shared.get(x, x) for x in dual.variables),
        objective=kernel.substitute(dual.objective, shared),
        domain=kernel.instantiate(dual.domain, shared),
        feasible=kernel.instantiate(dual.feasible, shared),
    )


def _opposed(primal: Program, dual: Program) -> tuple[Program, Program]:
    if primal.sign == dual.sign:
        raise kernel.KernelError("a dual has the opposite sense to its primal")
    return primal, apart(dual, primal)


def weak_duality(primal: Program, dual: Program) -> Formula:
    """No feasible point of the primal is better than the dual's objective at any of its feasible points."""
    first, second = _opposed(primal, dual)
    return implies(all_of(first.feasible, second.feasible), ge(first.sign * (first.objective - second.objective)))


def no_better(problem: Program, other: Program) -> Formula:
    """Each bound on the objective of `other` is a bound on that of `problem`, whose optimal value is so no better."""
    if problem.sign != other.sign:
        raise kernel.KernelError("problems of opposite senses are not compared by their bounds")
    return forall(_BOUND, implies(other.bounded(_BOUND()), problem.bounded(_BOUND())))


def same_value(problem: Program, other: Program) -> Formula:
    """The two have the same optimal value, whether it is finite or not, and attained or not."""
    return all_of(no_better(problem, other), no_better(other, problem))


@dataclass(frozen=True)
class Saddle:
    """A problem, its Lagrangian, and a dual problem whose objective is claimed to be the Lagrangian's infimum.

    The dual's variables are the multipliers, and any that it keeps from the primal.
    """

    primal: Program
    dual: Program
    kept: tuple[Symbol, ...]
    environment: Environment
    lagrangian: Term
    signs: Formula
    """No multiplier of an inequality is negative."""

    def above(self, bound: Term) -> Formula:
        """The Lagrangian is nowhere below the bound."""
        everywhere = implies(self.primal.domain, ge(self.primal.sign * (self.lagrangian - _BOUND())))
        return kernel.instantiate(forall(self.primal.variables, everywhere), {_BOUND: bound})

    def lower_bound(self) -> Formula:
        """Where the dual's constraints hold, the Lagrangian is nowhere below the dual's objective."""
        return implies(self.dual.feasible, self.above(self.dual.objective))

    def infimum(self) -> Formula:
        """If the Lagrangian is nowhere below `c`, the dual's constraints hold and its objective is at least `c`."""
        c = _BOUND
        reached = exists(self.kept, all_of(self.dual.feasible, ge(self.primal.sign * (self.dual.objective - c()))))
        return implies(self.signs, forall(c, implies(self.above(c()), reached)))

    def unbounded(self) -> Formula:
        """Where the dual's constraints fail, the Lagrangian goes below every number."""
        c = _BOUND
        below = exists(
            self.primal.variables, all_of(self.primal.domain, lt(self.primal.sign * (self.lagrangian - c())))
        )
        return implies(all_of(self.signs, exists(self.kept, self.dual.feasible).negation), forall(c, below))

    def gap_identity(self, gap: Expr, environment: Environment) -> Formula:
        """Where the dual's constraints hold, the two objectives differ by `gap`, whose names the environment has."""
        difference = self.primal.sign * (self.primal.objective - self.dual.objective)
        return implies(self.dual.feasible, eq(difference, lower(gap, environment)))

    def no_gap(self) -> Formula:
        """The primal variables and the multipliers are feasible, and give the two objectives one value."""
        equal = eq(self.primal.objective, self.dual.objective)
        return all_of(self.primal.feasible, exists(self.kept, all_of(self.dual.feasible, equal)))

    def kkt(self, conditions: Sequence[Statement]) -> Formula:
        """The conditions hold exactly when there is no gap."""
        hold = stated(conditions, self.environment)
        return all_of(implies(hold, self.no_gap()), implies(self.no_gap(), hold))


def saddle(primal: Program, lagrangian: Expr, signs: Sequence[Constraint], dual: Program) -> Saddle:
    first, second = _opposed(primal, dual)
    declared = [dual.environment.scope.declarations[x.name] for x in dual.variables if x not in first.variables]
    kept = tuple(x for x in second.variables if x not in dual.variables)
    environment = first.environment.declare(*declared)
    return Saddle(first, second, kept, environment, lower(lagrangian, environment), stated(signs, environment))


def at_no_gap(primal: Program, dual: Program, statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements hold at feasible points that have equal objectives and agree on the variables they share."""
    level = all_of(primal.feasible, dual.feasible, eq(primal.objective, dual.objective))
    return implies(level, stated(statements, environment))


def meant(statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements hold, and every term in them has a value."""
    return all_of(stated(statements, environment), *(defined(each, environment) for each in statements))


def conclusions(conditions: Sequence[Statement], statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements follow from the KKT conditions."""
    return implies(stated(conditions, environment), meant(statements, environment))


def with_definitions(
    pairs: Iterable[tuple[Statement, Statement | None]], values: Mapping[Declaration, Expr], environment: Environment
) -> list[tuple[Formula, Formula]]:
    """Each pair of statements, with values for the general members of some names. `None` says nothing.

    A symmetric matrix takes the symmetric part of its value, since the kernel asks that symmetry show in the form.
    """
    point: dict[Symbol, kernel.Value] = {}
    for declaration, value in values.items():
        inner, intervals = environment.open(declaration.ranges)
        axes, entry = lower_tensor(value, inner).open()
        indices = [index for index, _, _ in (*intervals, *axes)]
        if declaration.matrix:
            entry = (entry + kernel.substitute(entry, {indices[-2]: indices[-1], indices[-1]: indices[-2]})) / 2
        point[symbol_of(declaration)] = kernel.family(indices, entry) if indices else entry

    def there(statement: Statement | None) -> Formula:
        return kernel.instantiate(stated(filter(None, [statement]), environment), point)

    return [(there(first), there(second)) for first, second in pairs]


def equivalences(pairs: Iterable[tuple[Formula, Formula]]) -> Formula:
    return all_of(*(implies(*way) for pair in pairs for way in (pair, pair[::-1])))


def zero_gap(primal: Program, dual: Program, assumed: Formula) -> Formula:
    """Under what is `assumed`, solutions of the two problems have equal objectives."""
    first, second = _opposed(primal, dual)
    return implies(all_of(assumed, first.optimal, second.optimal), eq(first.objective, second.objective))


@dataclass(frozen=True)
class Dualisation:
    """The problems that a derivation prints, from the primal to the dual in its final form."""

    primal: Problem
    split: Problem
    """The primal with a variable for each composite term."""
    lagrangian: Expr
    signs: tuple[Constraint, ...]
    duals: tuple[Problem, ...]
    """First the one whose objective is the Lagrangian's infimum, and last the final one."""
    shown: Problem
    """The final one as a page shows it."""

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (self.primal, self.split, *self.duals, self.shown)

    def goals(self, propose: Proposer) -> dict[str, Formula]:
        """All that "proved" says of a dual, by the names under which a proof can use it."""
        primal, split, *duals, shown = (posed(each, propose(each)) for each in self.problems)
        function = saddle(split, self.lagrangian, self.signs, duals[0])
        return {
            "defined": implies(meaningful(self.primal), well_posed(self.problems, propose)),
            "lower_bound": function.lower_bound(),
            "infimum": function.infimum(),
            "unbounded": function.unbounded(),
            "weak_duality": weak_duality(primal, duals[-1]),
            **({"splitting": same_value(primal, split)} if self.split != self.primal else {}),
            **({"simplification": same_value(duals[0], duals[-1])} if self.duals[0] != self.duals[-1] else {}),
            **({"shown": same_value(duals[-1], shown)} if self.shown != self.duals[-1] else {}),
        }

    def accept(self, theorems: Mapping[str, Theorem | None], propose: Proposer) -> dict[str, Theorem]:
        """A theorem for each goal."""
        goals = self.goals(propose).items()
        return {name: accept(theorems.get(name), goal, self.primal.setting) for name, goal in goals}
