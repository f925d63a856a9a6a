"""Numbers for a problem with a given function: put one function in its place, and that one's dual for its conjugate."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeVar, cast

from numeric.conic.forms import NotConvexError
from proofs.duality.composite.domains import implied_domain
from proofs.duality.composite.places import Place
from proofs.duality.composite.uses import Use, replace_uses
from proofs.duality.dual import derivation, derive_dual
from proofs.language import build
from proofs.language.build import ONE, ZERO, compare
from proofs.language.errors import InputError, Source, UndecidedError
from proofs.language.parser import parse_mapping
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import (
    Abstract,
    Call,
    Conditional,
    Connective,
    Constraint,
    Declaration,
    Expr,
    Fold,
    Name,
    Node,
    Predicate,
    Problem,
    Range,
    Setting,
    Signature,
    Statement,
)
from proofs.language.tokens import plain_name, whole
from proofs.language.trees import (
    Family,
    all_names,
    fresh_index,
    fresh_name,
    map_children,
    substitute,
    unshadowed,
    walk,
)
from proofs.meaning.expansion import expanded_problem
from proofs.meaning.unfolding import unfold
from proofs.reading.checking import check_problem

N = TypeVar("N", bound=Node)

EXAMPLES = (
    ("t -> (t - 1)^2", "t -> abs(t + 1) + t^2/4", "t -> log(1 + exp(-t)) + t^2/8", "t -> max(1 - t, 2*t)"),
    ("u -> norm(u - 1)^2", "u -> norm(u + 1, 1)", "u -> sum(exp(u)) + norm(u)^2/2", "u -> 3*norm(u - 1)"),
    ("U -> norm(U - 1, fro)^2", "U -> sum(abs(U + 1)) + norm(U, fro)^2/4"),
)
"""Of a scalar, a vector and a matrix. None is even, so that a wrong sign in a conjugate shows."""

STEP = Fraction(1, 100)
"""Of the differences by which a subgradient is tested. A solver's point may be a millionth off a kink."""


@dataclass(frozen=True)
class Given:
    """One function from the data."""

    text: str
    parameter: Declaration
    body: Expr
    setting: Setting

    def at(self, argument: Expr) -> Expr:
        return substitute(self.body, {self.parameter.name: argument})


Functions = Mapping[str, Given]


def functions_in(setting: Setting, data: Mapping[str, Any]) -> tuple[Functions, dict[str, Any]]:
    """The functions, each proved convex, and the rest of the data."""
    rest = {plain_name(name): value for name, value in data.items()}
    functions = {}
    for function in setting.functions:
        if not isinstance(text := rest.pop(function.name, None), str) or not {"-", "→", "↦"}.intersection(text):
            example = EXAMPLES[len(function.spaces[0].sizes)][0]
            mend = f'Give it as a text, such as "{function.name}": "{example}".'
            raise InputError(f"the data have no function `{function.name}`", function.span, mend)
        functions[function.name] = _read(text, function, replace(setting, functions=(), definitions=()))
    return functions, rest


def examples(setting: Setting) -> Iterator[Functions]:
    """Functions of several kinds; for a setting with no function, the one empty choice."""
    kinds = [EXAMPLES[len(function.spaces[0].sizes)] for function in setting.functions]
    for turn in range(max(map(len, kinds), default=1)):
        texts = (own[(turn + position) % len(own)] for position, own in enumerate(kinds))
        yield functions_in(setting, {each.name: text for each, text in zip(setting.functions, texts, strict=True)})[0]


@lru_cache(maxsize=64)
def _read(text: str, function: Signature, setting: Setting) -> Given:
    place = whole(Source(f"the data's `{function.name}`", text))
    names, body = parse_mapping(place)
    if len(names) != 1:
        raise InputError(f"`{function.name}` has one argument", place)
    parameter = Declaration(fresh_name(names[0], Scope.of(setting).names), shape=function.spaces[0].sizes)
    body = substitute(body, {names[0]: Name(parameter.name)})
    given = Given(text, parameter, unfold(body, (), Scope.of(setting).declare(parameter)), setting)
    try:
        check_problem(
            alone := Problem(setting, (parameter,), "minimize", given.body), f"the value of `{function.name}`"
        )
        anywhere = Place.of(alone := expanded_problem(alone))
        if domain := [each for each in implied_domain(alone) if not anywhere.shows(each)]:
            cause = f"`{function.name}` needs a value everywhere, and this has one only if {to_source(domain[0])}"
            raise InputError(cause, place)
        _conjugate(given, weighted=False)
    except InputError as error:
        raise InputError(error.cause, error.span or place, error.mend) from None
    except UndecidedError as error:
        raise InputError(
            f"`{function.name}` has to be proved convex: {error.cause}", error.span or place, error.mend
        ) from None
    return given


@lru_cache(maxsize=64)
def _conjugate(given: Given, weighted: bool) -> Problem:
    """A problem whose first variables are `nu` and any weight, and whose greatest value over the others is `-f*(-nu)`.

    It is the dual of minimising `f(u)` subject to `u = 0`, before any multiplier is eliminated.
    """
    tie = Constraint(compare(Name(given.parameter.name), "=", ZERO))
    rows = (tie, Constraint(compare(given.body, "<=", ZERO))) if weighted else (tie,)
    problem = Problem(given.setting, (given.parameter,), "minimize", ZERO if weighted else given.body, rows)
    derive_dual(problem)
    return derivation(problem).function.problem


def specialised(problem: Problem, functions: Functions) -> Problem:
    """The problem for these functions. Each conjugate brings variables and constraints, which come last."""
    if not problem.setting.functions:
        return problem
    problem = with_functions(replace(problem, setting=replace(problem.setting, functions=())), functions)
    if not any(isinstance(part, Abstract) for part in walk(problem)):
        return problem
    problem = expanded_problem(problem)
    place, writer = Place.of(problem), _Conjugates(functions, all_names(problem))
    objective = writer.written(problem.objective, 1 if problem.sense == "minimize" else -1, place)
    constraints = [writer.constraint(each, place) for each in problem.constraints]
    variables = (*problem.variables, *writer.variables)
    return replace(problem, variables=variables, objective=objective, constraints=(*constraints, *writer.constraints))


def with_functions(node: N, functions: Functions) -> N:
    """The tree with each given function written out, except under a conjugate."""
    inner: Node = map_children(node, lambda child: with_functions(child, functions))
    match node, inner:
        case Predicate("in subdifferential", [_, _, Abstract(function, [point])]), Predicate(_, [slope, weight, _]):
            inner = _between_differences(slope, weight, point, functions[function.name])
        case _, Abstract(function, [argument], conjugate=False):
            inner = functions[function.name].at(argument)
    return cast(N, inner)


def _between_differences(slope: Expr, weight: Expr, point: Expr, given: Given) -> Statement:
    """Each entry of a subgradient lies between the slopes of the chords to the left and to the right."""
    taken, axes = all_names(slope, weight, point, given.body, given.setting), []
    for size in given.parameter.shape * 2:
        axes.append(Range(fresh_index(taken), ONE, size))
        taken.add(axes[-1].index)
    own, others = axes[: len(axes) // 2], axes[len(axes) // 2 :]
    same = Connective(
        "and", tuple(compare(Name(a.index), "=", Name(b.index)) for a, b in zip(own, others, strict=True))
    )
    unit = Fold("vector", Conditional(same, ONE, ZERO), tuple(others)) if axes else ONE

    def chord(step: Fraction) -> Expr:
        moved = build.add(point, build.multiply(build.number(step), unit))
        return build.multiply(build.number(1 / step), weight, build.subtract(given.at(moved), given.at(point)))

    left, right = Call("max", (chord(-STEP), chord(-2 * STEP))), Call("min", (chord(STEP), chord(2 * STEP)))
    return build.forall(own, compare(left, "<=", build.subscript(slope, *(axis.index for axis in own)), "<=", right))


@dataclass
class _Conjugates:
    """Writes each conjugate as the least value of an expression in new variables."""

    functions: Functions
    taken: set[str]
    variables: list[Declaration] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)

    def constraint(self, constraint: Constraint, place: Place) -> Constraint:
        constraint = unshadowed(constraint, place.environment.scope.names)
        comparison, place = constraint.comparison, place.inside(constraint.ranges)
        sign = {("<=",): 1, (">=",): -1}.get(cast(tuple[str], comparison.relations), 0)
        sides = (self.written(side, sign * (-1) ** k, place) for k, side in enumerate(comparison.operands))
        return replace(constraint, comparison=replace(comparison, operands=tuple(sides)))

    def written(self, expr: Expr, sign: int, place: Place) -> Expr:
        """`sign` times the expression is to be small, so a conjugate in it may be replaced by an upper bound."""

        def visit(use: Use) -> Expr | None:
            if not isinstance(use.typed, Abstract):
                return None
            if not sign or not use.place.shows(
                compare(build.multiply(build.number(sign), use.coefficient), ">=", ZERO)
            ):
                raise NotConvexError(use.typed, "curves the wrong way for its place")
            return self.upper_bound(use.typed, use.place.ranges)

        if not any(isinstance(part, Abstract) for part in walk(expr)):
            return expr
        return replace_uses(unshadowed(expr, place.environment.scope.names), visit, place)

    def upper_bound(self, conjugate: Abstract, ranges: tuple[Range, ...]) -> Expr:
        slope, *weight = conjugate.arguments
        dual, outer = _conjugate(self.functions[conjugate.function.name], bool(weight)), [each.index for each in ranges]
        known = (build.negate(slope), *weight)
        names: dict[str, Expr | Family] = {x.name: tree for x, tree in zip(dual.variables, known, strict=False)}
        for variable in dual.variables[len(known) :]:
            name = fresh_name(variable.name, self.taken)
            own = unshadowed(Fold("sum", ZERO, variable.ranges), {*outer, *self.taken}).ranges
            self.taken.add(name)
            self.variables.append(replace(variable, name=name, ranges=(*ranges, *own)))
            member = build.member(self.variables[-1])
            names[variable.name] = Family(tuple(each.index for each in own), member)
        for row in (substitute(unshadowed(each, outer), names) for each in dual.constraints):
            self.constraints.append(Constraint(row.comparison, (*ranges, *row.ranges)))
        return build.negate(substitute(dual.objective, names))
