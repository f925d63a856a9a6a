"""A chain in time as a textbook shows it: one term for all indices, with the multipliers beyond its ends set to 0."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from proofs.duality.narration import listed
from proofs.duality.programs import program
from proofs.duality.proof_steps import equal, gathered, instantiated, summed_up
from proofs.duality.refusals import NO_PROOF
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
)
from proofs.kernel import substitute as substitute_symbols
from proofs.language import build
from proofs.language.errors import InputError
from proofs.language.syntax import Constraint, Declaration, Expr, Fold, Multiply, Name, Node, Problem, Range, Subscript
from proofs.language.trees import map_children, substitute, walk
from proofs.meaning import goals
from proofs.meaning.lowering import Environment, Interval, lower, lower_statement
from proofs.readback import read_term
from proofs.reading.checking import check_problem
from proofs.tactics import Context, apply, cut, rewrite, term_of
from proofs.tactics.signs import show, split_sum

Part = TypeVar("Part", Expr, Constraint)


def by_convention(problem: Problem, setting: Context) -> Shortening | None:
    """`v[1]^2 + sum((v[i] - v[i-1])^2 for i in 2..n)` becomes one sum over `1..n`, where `v[0] = 0`."""
    families = {each.name: each for each in problem.variables if len(each.ranges) == 1}
    chains = _Chains(program(problem).environment, families, setting)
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
            return Shortening(problem, shown, theorem, reason, ())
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
        for general in parts:
            ranged = [each for each in walk(general) if isinstance(each, Fold | Constraint) and each.ranges][:1]
            for node, side in ((each, side) for each in ranged if len(each.ranges) == 1 for side in (-1, 1)):
                (axis,) = node.ranges
                index = self._plain(build.add(axis.high if side > 0 else axis.low, build.number(side)))
                instance = node.body if isinstance(node, Fold) else replace(node, ranges=())
                zeros: dict[Subscript, int] = {}
                end = self._meaning(
                    self._zeroed(_replaced(general, node, substitute(instance, {axis.index: index})), zeros)
                )
                if same := next((each for each in parts if each is not general and self._meaning(each) == end), None):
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

    def _meaning(self, part: Expr | Constraint) -> Term | Formula:
        return lower(part, self.environment) if isinstance(part, Expr) else lower_statement(part, self.environment)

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
