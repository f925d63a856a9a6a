"""A chain in time as a textbook shows it: one term for all indices, with the multipliers beyond its ends set to 0."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from proofs.duality.lagrangian import Lagrangian
from proofs.duality.narration import listed
from proofs.duality.programs import program
from proofs.duality.proof_steps import equal, gathered, instantiated, summed_up
from proofs.duality.refusals import NO_PROOF
from proofs.duality.results import Step
from proofs.duality.same_value import Shortening, no_better_by
from proofs.duality.segments import whole
from proofs.kernel import (
    Formula,
    Term,
    Theorem,
    add,
    all_of,
    assume,
    call,
    conjoin,
    conjunct,
    discharge,
    eq,
    instantiate,
    multiply,
    weaken,
)
from proofs.kernel import substitute as substitute_symbols
from proofs.language import build
from proofs.language.errors import InputError
from proofs.language.syntax import (
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Multiply,
    Name,
    Node,
    Problem,
    Quantified,
    Range,
    Statement,
    Subscript,
)
from proofs.language.trees import map_children, substitute, walk
from proofs.meaning import goals
from proofs.meaning.lowering import Environment, Interval, lower, lower_statement, symbol_of
from proofs.readback import read_term
from proofs.reading.checking import check_problem
from proofs.tactics import Context, apply, cut, rewrite, term_of
from proofs.tactics.evidence import show, split_sum

Part = TypeVar("Part", bound=Node)


@dataclass(frozen=True)
class Convention(Shortening):
    """The step to a dual whose multipliers go on beyond the ends of their range, where they are 0."""

    zeros: tuple[Comparison, ...]
    chains: _Chains
    checked: set[Formula] = field(default_factory=set, compare=False)
    """The dual and the KKT conditions join the same lines."""

    def joined(self, statements: Sequence[Statement]) -> list[Statement]:
        """Fewer statements, once the kernel has shown that under the convention they say the same."""
        ranged = {as_constraint(each): each for each in statements}
        fewer = [
            ranged.get(each) or _as_statement(each) for each in self._joined(list(ranged), self.chains.environment)
        ]
        old, new = (
            [each for each in statements if each not in fewer],
            [each for each in fewer if each not in statements],
        )
        with suppress(*NO_PROOF):
            if new:
                self._prove(old, new)
                self._prove(new, old)
            return fewer
        return list(statements)

    def _prove(self, given: Sequence[Statement], wanted: Sequence[Statement]) -> None:
        environment, setting = self.chains.environment, self.chains.setting
        premise = goals.stated([*self.zeros, *given], environment)
        goal = goals.conclusions([*self.zeros, *given], wanted, environment)
        if goal not in self.checked:
            theorem = discharge(premise, gathered(goals.meant(wanted, environment), setting.assuming(premise)))
            self.checked.add(goals.accept(weaken(theorem, goal), goal, self.after.setting).conclusion)

    def shown(self, step: Step, environment: Environment) -> Step:
        """A step of the derivation, with the terms and the lines for the ends joined to the others."""
        shows = []
        for each in self._joined(step.shows, environment):
            if isinstance(each, Problem):
                parts = tuple(self._joined(each.constraints, environment))
                each = replace(each, objective=self._added(each.objective, environment), constraints=parts)
            elif isinstance(each, Comparison):
                each = replace(each, operands=tuple(self._added(side, environment) for side in each.operands))
            shows.append(each)
        return replace(step, shows=tuple(shows))

    def _added(self, total: Expr, environment: Environment) -> Expr:
        return build.add(*self._joined(build.terms_of(total), environment))

    def _joined(self, parts: Sequence[Part], environment: Environment) -> list[Part]:
        """No further member is taken to be 0."""
        chains = replace(self.chains, environment=environment, splits=[], beyond={})
        with suppress(*NO_PROOF):
            if (joined := chains.joined(parts)) and chains.beyond.keys() <= self.chains.beyond.keys():
                return joined
        return list(parts)


def as_constraint(statement: Statement) -> Statement | Constraint:
    match statement:
        case Quantified("forall", binders, Comparison() as comparison) if all(
            isinstance(each, Range) for each in binders
        ):
            return Constraint(comparison, cast(tuple[Range, ...], binders))
        case Comparison():
            return Constraint(statement)
    return statement


def _as_statement(part: Statement | Constraint) -> Statement:
    return build.statement_of(part) if isinstance(part, Constraint) else part


def by_convention(problem: Problem, lagrangian: Lagrangian) -> Convention | None:
    """`v[1]^2 + sum((v[i] - v[i-1])^2 for i in 2..n)` becomes one sum over `1..n`, where `v[0] = 0`."""
    families = {each.name: each for each in problem.variables if len(each.ranges) == 1}
    families = {name: each for name, each in families.items() if symbol_of(each) in lagrangian.weights}
    if not families:
        return None
    chains = _Chains(program(problem).environment, families, lagrangian.setting)
    with suppress(InputError, *NO_PROOF):
        objective, constraints = chains.joined(build.terms_of(problem.objective)), chains.joined(problem.constraints)
        if beyond := sorted(chains.beyond, key=chains.beyond.__getitem__):
            zeros = tuple(build.compare(each, "=", build.ZERO) for each in beyond)
            shown = replace(
                problem,
                variables=tuple(_widened(each, beyond, chains.beyond) for each in problem.variables),
                objective=build.add(*objective),
                constraints=(*constraints, *map(Constraint, zeros)),
            )
            check_problem(shown)
            reason = ("With the convention that ", *listed(zeros), ", the ends of a range need no terms of their own.")
            theorem = _same_value(problem, shown, goals.stated(zeros, program(shown).environment), chains)
            declared = {
                each.name: each for each in (*(each.declaration for each in lagrangian.multipliers), *shown.variables)
            }
            everything = Environment.of(replace(shown, variables=(*lagrangian.problem.variables, *declared.values())))
            return Convention(problem, shown, theorem, reason, (), zeros, replace(chains, environment=everything))
    return None


def _same_value(problem: Problem, shown: Problem, zeros: Formula, chains: _Chains) -> Theorem:
    """Where the zeros hold the two are one problem, and any point of the first can be extended by zeros."""
    first, second, setting, given = (
        program(problem),
        program(shown),
        chains.setting,
        all_of(zeros, program(problem).feasible),
    )
    known = assume(given)
    rest = rewrite(second.objective - first.objective - add(map(term_of, chains.splits)), [assume(zeros)], setting)
    same = summed_up(eq(second.objective, first.objective), rest.theorem, *chains.splits)
    feasible = gathered(second.feasible, setting.knowing(known))
    lemma = discharge(given, conjoin(cut(same, conjunct(known, zeros)), feasible))

    longer = (whole(old, first.environment) for old in problem.variables if old not in shown.variables)
    point = {each.symbol: each.filled(_in_range(each.box) * each.general) for each in longer}
    local = setting.assuming(first.feasible)
    extended = apply(instantiated(lemma, point), gathered(instantiate(given, point), local))
    there = Context().knowing(extended, equal(substitute_symbols(first.objective, point), first.objective, setting))
    here = Context().knowing(cut(same, conjunct(assume(second.feasible), zeros)))
    return conjoin(
        no_better_by(
            problem, shown, point, setting, lambda goal, _: gathered(goal, there), lambda goal, _: show(goal, there)
        ),
        no_better_by(shown, problem, {}, setting, improves=lambda goal, _: show(goal, here)),
    )


def _in_range(box: Sequence[Interval]) -> Term:
    return multiply(call("step", index() - low) * call("step", high - index()) for index, low, high in box)


@dataclass(frozen=True)
class _Chains:
    environment: Environment
    families: dict[str, Declaration]
    setting: Context
    splits: list[Theorem] = field(default_factory=list)
    """For each term that has joined a sum, that the longer sum is the shorter one and that term."""
    beyond: dict[Subscript, int] = field(default_factory=dict)
    """Each member that has been taken to be 0, and by how much it is past the end of its range, or before its start."""

    def joined(self, parts: Sequence[Part]) -> list[Part]:
        for general in (each for each in parts if isinstance(each, Expr | Constraint)):
            ranged = [each for each in walk(general) if isinstance(each, Fold | Constraint) and each.ranges][:1]
            for node, side in ((each, side) for each in ranged if len(each.ranges) == 1 for side in (-1, 1)):
                (axis,) = node.ranges
                index = self._plain(build.add(axis.high if side > 0 else axis.low, build.number(side)))
                instance = node.body if isinstance(node, Fold) else replace(node, ranges=())
                zeros: dict[Subscript, int] = {}
                end = self._meaning(
                    self._zeroed(_replaced(general, node, substitute(instance, {axis.index: index})), zeros)
                )
                same = next((each for each in parts if each is not general and self._meaning(each) == end), None)
                if same and end:
                    wider = replace(axis, high=index) if side > 0 else replace(axis, low=index)
                    self.beyond.update(zeros)
                    if isinstance(node, Fold) and isinstance(general, Expr):
                        self.splits.append(self._split(_replaced(general, node, node.body), wider, side))
                    longer = _replaced(general, node, replace(node, ranges=(wider,)))
                    return self.joined([longer if each is general else each for each in parts if each is not same])
        return list(parts)

    def _split(self, body: Expr, axis: Range, side: int) -> Theorem:
        inner, [(index, low, high)] = self.environment.open([axis])
        return split_sum(index, low, high - 1 if side > 0 else low, high, lower(body, inner), self.setting)

    def _plain(self, index: Expr) -> Expr:
        return read_term(lower(index, self.environment), self.environment)

    def _meaning(self, part: Node) -> frozenset[Term | Formula]:
        """An equation is the same with its sides exchanged. What is only for show has no meaning."""
        with suppress(InputError):
            match part:
                case Expr():
                    return frozenset([lower(part, self.environment)])
                case Constraint(comparison, ()):
                    return self._meaning(comparison)
                case Comparison((*_, left, right), (*_, "=")):
                    both = (build.compare(left, "=", right), build.compare(right, "=", left))
                    return frozenset(lower_statement(each, self.environment) for each in both)
                case Comparison():
                    return frozenset([lower_statement(part, self.environment)])
        return frozenset()

    def _zeroed(self, node: Any, zeros: dict[Subscript, int]) -> Any:
        match node:
            case Subscript(Name(name), (index,)) if name in self.families and _is_fixed(index, self.environment):
                (own,), at = self.families[name].ranges, lower(index, self.environment)
                past, before = ((at - lower(end, self.environment)).constant for end in (own.high, own.low))
                if distance := max(past or 0, 0) + min(before or 0, 0):
                    zeros[Subscript(Name(name), (self._plain(index),))] = int(distance)
                    return Multiply(build.ZERO, node)
        return map_children(node, lambda child: self._zeroed(child, zeros))


def _is_fixed(index: Expr, environment: Environment) -> bool:
    return all(each.text in environment.values for each in walk(index) if isinstance(each, Name))


def _replaced(tree: Any, old: Node, new: Node) -> Any:
    return new if tree is old else map_children(tree, lambda child: _replaced(child, old, new))


def _widened(variable: Declaration, beyond: Sequence[Subscript], distances: dict[Subscript, int]) -> Declaration:
    own = [each for each in beyond if each.base == Name(variable.name)]
    if not own:
        return variable
    (axis,) = variable.ranges
    low = own[0].indices[0] if distances[own[0]] < 0 else axis.low
    high = own[-1].indices[0] if distances[own[-1]] > 0 else axis.high
    return replace(variable, ranges=(Range(axis.index, low, high),))
