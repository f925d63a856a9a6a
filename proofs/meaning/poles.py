"""Which side of a pole a problem lies on.

A divisor that holds variables takes the sign that the constraints are shown to force, and is made positive:
under `x <= -1`, `1/x` becomes `-1/(-x)` and `1/x^2` becomes `1/(-x)^2`. If no sign is forced, it is positive as it
stands. But the base of an even power could then be either, and the problem is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar, cast

from proofs.kernel import Formula, Theorem, all_of, implies
from proofs.language import build
from proofs.language.build import ZERO, compare, constant_of
from proofs.language.errors import InputError, UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Conjugate,
    Constraint,
    Declaration,
    Divide,
    Entrywise,
    Expr,
    Multiply,
    Negate,
    Node,
    Power,
    Problem,
    Relation,
    Setting,
)
from proofs.language.trees import free_names, map_children, walk
from proofs.meaning.definedness import Condition
from proofs.meaning.domain import Edge, Side, conditions_of, problem_conditions
from proofs.meaning.gate import conclude
from proofs.meaning.lowering import Environment, hypotheses, lower_statement

N = TypeVar("N", bound=Node)
Prover = Callable[[Formula, Iterable[Formula]], Theorem | None]
"""Looks for a theorem of a goal from some hypotheses. It need not be trusted."""


def settled(problem: Problem, prover: Prover) -> Problem:
    """The problem with each divisor positive on the side that its constraints force."""
    problem = with_settled_conjugates(problem, prover)
    if not any(isinstance(need, Side) for need in problem_conditions(problem)):
        return problem

    def shows(side: Side, relation: Relation) -> bool:
        goal, allowed = forced_sign(problem, side, relation), hypotheses(problem.setting)
        theorem = prover(goal, allowed)
        return theorem is not None and bool(conclude(theorem, goal, allowed))

    problem = _with_own_places(problem)
    seen: set[Condition] = set()
    while unseen := [need for need in conditions_of(problem) if isinstance(need, Side) and need not in seen]:
        side = min(unseen, key=lambda each: each.even)
        if side.even and shows(side, ">="):
            seen.add(side)
        elif shows(side, "<=") and (side.even or not shows(side, ">=")):
            problem = _turned(problem, side)
        elif side.even:
            raise _two_sided(side)
        else:
            seen.add(side)
    return problem


def with_settled_conjugates(node: N, prover: Prover) -> N:
    """The same for the function in each conjugate, whose stated domain stands for the constraints."""
    if not any(isinstance(part, Conjugate) for part in walk(node)):
        return node
    tree: Any = map_children(node, lambda child: with_settled_conjugates(child, prover))
    if isinstance(node, Conjugate):
        function, (t, *others) = tree.function, tree.function.parameters
        reals = Setting(givens=(*map(Declaration, free_names(function)), *others))
        alone = Problem(reals, (t,), "minimize", function.body, tuple(map(Constraint, function.domain)))
        if (body := _settled_in_its_domain(alone, function.name, prover)) != function.body:
            tree = replace(tree, function=replace(function, body=body))
    return cast(N, tree)


def _settled_in_its_domain(alone: Problem, name: str, prover: Prover) -> Expr:
    try:
        return settled(alone, prover).objective
    except InputError as error:
        # Its shapes have been checked with the givens as they are declared, and here each is a number.
        mend = "Pass each number that it needs as a further parameter."
        raise UndecidedError(f"`{name}` uses a given that is not a real number", error.span, mend) from None
    except UndecidedError as error:
        t = alone.variables[0].name
        raise UndecidedError(error.cause, error.span, f"State the domain, as in `define {name}({t} > 0)`.") from None


def sides_are_forced(problem: Problem) -> Formula:
    """That the domain loses no feasible point by keeping to one side of each even pole."""
    sides = (need for need in problem_conditions(problem) if isinstance(need, Side) and need.even)
    return all_of(*(forced_sign(problem, side, ">=") for side in sides))


def forced_sign(problem: Problem, side: Side, relation: Relation) -> Formula:
    """That the constraints give it a sign, with the rest of the domain where that does not presume the answer."""

    needs = list(problem_conditions(problem))
    poles = [need.subject for need in needs if isinstance(need, Side)]

    def is_known(need: Condition) -> bool:
        if isinstance(need, Side):
            return side.even and not need.even
        # A perspective such as `t*log(u/t)` asks for `u >= 0` only on the side where `t` is positive.
        cleared = any(pole in walk(need.subject) and pole not in walk(need.requirement) for pole in poles)
        return need.kind == "given" or (need.kind == "domain" and not isinstance(need, Edge) and not cleared)

    environment = Environment.of(problem)
    known = [
        *map(build.statement_of, problem.constraints),
        *(need.statement for need in needs if is_known(need)),
    ]
    sign = replace(side, requirement=compare(side.positive, relation, ZERO)).statement
    premise = all_of(*(lower_statement(each, environment) for each in known))
    return implies(premise, lower_statement(sign, environment))


def _two_sided(side: Side) -> UndecidedError:
    above, below = (to_source(compare(side.positive, relation, ZERO)) for relation in (">=", "<="))
    pole = to_source(compare(side.positive, "=", ZERO))
    cause = f"`{to_source(side.subject)}` could be meant on either side of {pole}, and no side is shown to be forced"
    return UndecidedError(cause, side.subject.span, f"Add `{above}` or `{below}` under `subject to`.")


def _with_own_places(node: Problem) -> Problem:
    """A copy in which each part can be told by its span, even from another use of the same definition."""
    return replace(map_children(node, _with_own_places), span=copy(node.span))


def _turned(problem: Problem, side: Side) -> Problem:
    """The same problem, with the opposite of what this pole divides by."""

    def visit(node: Node) -> Node:
        if isinstance(node, Negate) and isinstance(node.operand, Divide | Power | Entrywise):
            return build.negate(cast(Expr, visit(node.operand)))
        if node.span is not side.subject.span or node.span is None:
            return map_children(node, visit)
        match node:
            case Divide(Negate(numerator), divisor):
                return replace(node, numerator=numerator, denominator=_opposite(divisor))
            case Divide(_, divisor):
                return Negate(replace(node, denominator=_opposite(divisor)))
            case Entrywise("/", _, divisor):
                return Negate(replace(node, right=_opposite(divisor)))
            case Power(base, exponent) | Entrywise("^", base, exponent) if (p := constant_of(exponent)) is not None:
                power = map_children(node, lambda part: _opposite(part) if part is base else part)
                return Negate(power) if p % 2 else power
        return map_children(node, visit)

    turned = map_children(problem, visit)
    if turned == problem:
        mend = f"Write it in terms of `{to_source(_opposite(side.positive))}`, which is positive."
        raise UndecidedError(f"the constraints make `{to_source(side.positive)}` negative", side.subject.span, mend)
    return turned


def _opposite(expr: Expr) -> Expr:
    """Minus the expression, as a person would write it: `1 - x` for `x - 1`, and `(-x)^3` for `x^3`."""
    match expr:
        case Add(terms):
            return build.add(*sorted(map(build.negate, terms), key=lambda term: isinstance(term, Negate)))
        case Power(base, exponent) if (p := constant_of(exponent)) is not None and p % 2 == 1:
            return replace(expr, base=_opposite(base))
        case Multiply(Negate(left), right):
            return Multiply(left, right)
        case Multiply(left, right) if isinstance(turned := _opposite(right), Add | Power):
            return Multiply(left, turned)
    return build.negate(expr)
