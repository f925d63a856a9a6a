"""The statements that a verdict about a dual rests on, written from the printed problems alone.

This file is trusted, as the lowering is. A free symbol in a goal stands for any value that the setting allows.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from proofs import kernel
from proofs.duality.composite.domains import implied_domain
from proofs.kernel import Formula, Symbol, Term, Theorem, all_of, eq, exists, forall, fresh, ge, implies, lt
from proofs.language.syntax import (
    Comparison,
    Connective,
    Constraint,
    Expr,
    Problem,
    Quantified,
    Relation,
    Setting,
    Statement,
)
from proofs.meaning.definedness import defined, problem_conditions
from proofs.meaning.gate import conclude
from proofs.meaning.lowering import Environment, hypotheses, lower, lower_statement, symbol_of

_STRICT: dict[Relation, Relation] = {"<=": "<", ">=": ">"}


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
        hole = fresh("c", "real")
        everywhere = forall(self.variables, implies(self.feasible, ge(self.sign * (self.objective - hole()))))
        return kernel.instantiate(everywhere, {hole: bound})

    @property
    def optimal(self) -> Formula:
        """The variables, as free symbols, are a solution."""
        return all_of(self.feasible, self.bounded(self.objective))


@lru_cache(maxsize=64)
def program(problem: Problem) -> Program:
    environment = Environment.of(problem)
    domain = stated(implied_domain(problem), environment)
    feasible = all_of(stated(problem.constraints, environment), domain)
    variables, sign = tuple(map(symbol_of, problem.variables)), 1 if problem.sense == "minimize" else -1
    return Program(environment, variables, sign, lower(problem.objective, environment), domain, feasible)


def stated(statements: Iterable[Statement | Constraint], environment: Environment) -> Formula:
    return all_of(*(lower_statement(statement, environment) for statement in statements))


def has_values(problem: Problem) -> Formula:
    """Inside the domain that the functions' records give, every term has a value by the language's own rules.

    On its edge the records say more: `t*exp(u/t)` and `(1 - t)*log(2 - 2*t)` have their limits there.
    """
    environment = Environment.of(problem)
    needs = [each.statement for each in problem_conditions(problem) if each.kind == "domain"]
    return implies(stated(map(_off_edge, implied_domain(problem)), environment), stated(needs, environment))


def _off_edge(domain: Statement) -> Statement:
    match domain:
        case Quantified():
            return replace(domain, body=_off_edge(domain.body))
        case Connective("or", parts):
            return _off_edge(parts[0])
        case Connective("and", parts):
            return replace(domain, parts=tuple(map(_off_edge, parts)))
        case Comparison(_, relations):
            return replace(domain, relations=tuple(_STRICT.get(each, each) for each in relations))
    return domain


@lru_cache(maxsize=16)
def premises(setting: Setting) -> tuple[Formula, ...]:
    """All that a theorem about a problem may assume."""
    return hypotheses(setting)


def accept(theorem: Theorem, goal: Formula, setting: Setting) -> Theorem:
    """The theorem, if it concludes exactly the goal from nothing but the setting."""
    return conclude(theorem, goal, premises(setting))


def twin(variable: Symbol) -> Symbol:
    """A second symbol for a variable. No name in a file starts with a digit."""
    return kernel.symbol(f"2_{variable.name}", variable.sort, variable.arity)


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


def _opposed(primal: Problem, dual: Problem) -> tuple[Program, Program]:
    if primal.sense == dual.sense:
        raise kernel.KernelError("a dual has the opposite sense to its primal")
    return program(primal), apart(program(dual), program(primal))


def weak_duality(primal: Problem, dual: Problem) -> Formula:
    """No feasible point of the primal is better than the dual's objective at any of its feasible points."""
    first, second = _opposed(primal, dual)
    return implies(all_of(first.feasible, second.feasible), ge(first.sign * (first.objective - second.objective)))


def no_better(problem: Problem, other: Problem) -> Formula:
    """Each bound on the objective of `other` is a bound on that of `problem`, whose optimal value is so no better."""
    if problem.sense != other.sense:
        raise kernel.KernelError("problems of opposite senses are not compared by their bounds")
    c = fresh("c", "real")
    return forall(c, implies(program(other).bounded(c()), program(problem).bounded(c())))


def same_value(problem: Problem, other: Problem) -> Formula:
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
        hole = fresh("c", "real")
        everywhere = implies(self.primal.domain, ge(self.primal.sign * (self.lagrangian - hole())))
        return kernel.instantiate(forall(self.primal.variables, everywhere), {hole: bound})

    def lower_bound(self) -> Formula:
        """Where the dual's constraints hold, the Lagrangian is nowhere below the dual's objective."""
        return implies(self.dual.feasible, self.above(self.dual.objective))

    def infimum(self) -> Formula:
        """If the Lagrangian is nowhere below `c`, the dual's constraints hold and its objective is at least `c`."""
        c = fresh("c", "real")
        reached = exists(self.kept, all_of(self.dual.feasible, ge(self.primal.sign * (self.dual.objective - c()))))
        return implies(self.signs, forall(c, implies(self.above(c()), reached)))

    def unbounded(self) -> Formula:
        """Where the dual's constraints fail, the Lagrangian goes below every number."""
        c = fresh("c", "real")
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


def saddle(primal: Problem, lagrangian: Expr, signs: Sequence[Constraint], dual: Problem) -> Saddle:
    first, second = _opposed(primal, dual)
    multipliers = [each for each in dual.variables if symbol_of(each) not in first.variables]
    kept = tuple(x for x in second.variables if x not in program(dual).variables)
    environment = first.environment.declare(*multipliers)
    return Saddle(first, second, kept, environment, lower(lagrangian, environment), stated(signs, environment))


def at_no_gap(primal: Problem, dual: Problem, statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements hold at feasible points that have equal objectives and agree on the variables they share."""
    first, second = program(primal), program(dual)
    level = all_of(first.feasible, second.feasible, eq(first.objective, second.objective))
    return implies(level, stated(statements, environment))


def meant(statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements hold, and every term in them has a value."""
    return all_of(stated(statements, environment), *(defined(each, environment) for each in statements))


def conclusions(conditions: Sequence[Statement], statements: Sequence[Statement], environment: Environment) -> Formula:
    """The statements follow from the KKT conditions."""
    return implies(stated(conditions, environment), meant(statements, environment))


def zero_gap(primal: Problem, dual: Problem, assumed: Formula) -> Formula:
    """Under what is `assumed`, solutions of the two problems have equal objectives."""
    first, second = _opposed(primal, dual)
    return implies(all_of(assumed, first.optimal, second.optimal), eq(first.objective, second.objective))
