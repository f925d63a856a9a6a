"""Refuse what has no meaning: unknown names, shapes that do not fit, indices out of range, and input past a limit."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import cast

from proofs.kernel import Formula, LimitError
from proofs.language.build import compare, constant_of, links, statement_of
from proofs.language.errors import InputError
from proofs.language.limits import MAX_DEGREE, MAX_DIGITS, MAX_ENTRIES, MAX_INDICES
from proofs.language.scope import Scope
from proofs.language.shapes import check_binders, check_shapes, shape_of
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Call,
    Comparison,
    Declaration,
    Distribution,
    Divide,
    Expectation,
    Expr,
    Multiply,
    Node,
    Number,
    Power,
    Problem,
    Range,
    SetOf,
    Setting,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import Binder, N, binders_of, children, free_names, map_children, walk
from proofs.meaning.definedness import Condition, conditions
from proofs.meaning.domain import conditions_of
from proofs.meaning.lowering import Environment, declaration_facts, lower_statement, open_binder


def check_expression(expr: Expr, scope: Scope) -> None:
    check_limits(expr)
    shape_of(expr, scope)
    check_indices(expr, scope)


def check_statement(statement: Statement, scope: Scope) -> None:
    check_limits(statement)
    check_shapes(statement, scope)
    check_indices(statement, scope)


def check_setting(setting: Setting) -> Scope:
    """Check the givens and the assumptions, and return their scope."""
    check_limits(setting)
    scope = _declared(setting.givens, Scope(setting.sizes))
    statements = [statement_of(assumption) for assumption in setting.assumptions]
    for statement in statements:
        check_shapes(statement, scope)
    scope = scope.assume(*statements)
    for node in (*setting.givens, *statements):
        check_indices(node, scope)
    return scope


def check_problem(problem: Problem, objective: str = "the objective") -> None:
    """`objective` is what an error calls it."""
    for part in walk(problem):
        if isinstance(part, Subset | Distribution | SetOf | Expectation) or (
            isinstance(part, Call) and part.function == "digit"
        ):
            mend = "In a problem, write a sum with a filter, and a distribution with its constraints."
            raise InputError("sets, distributions and digits are for proofs", part.span, mend)
    names = {variable.name for variable in problem.variables}
    for part in (*problem.setting.givens, *problem.setting.assumptions):
        if used := names.intersection(free_names(part)):
            raise InputError(f"`{min(used)}` is a variable", part.span, "Constraints go under `subject to`.")
    for variable in problem.variables:
        check_limits(variable)
        if variable.values or variable.whole or variable.matrix == "positive definite":
            mend = "Declare it in R, R^d or R^(m,n). It can have bounds, or be symmetric or positive semidefinite."
            raise InputError("a variable is real, and its declaration cannot restrict it so", variable.span, mend)
        if bounds := variable.bounds:
            _check_bounds(bounds, names - {variable.name})
    scope = _declared(problem.variables, check_setting(problem.setting))
    for variable in problem.variables:
        check_indices(variable, scope)
    check_expression(problem.objective, scope)
    if shape_of(problem.objective, scope):
        mend = "Did you mean an inner product such as c'x, a sum or a norm?"
        raise InputError(f"{objective} must be a scalar", problem.objective.span, mend)
    for part in walk(problem):
        if isinstance(part, Divide) and constant_of(part.denominator) == 0:
            raise InputError("this divides by 0", part.span)
    taken = scope.names
    for constraint in problem.constraints:
        check_statement(statement_of(constraint), scope)
        if strict := set(constraint.comparison.relations) - {"<=", ">=", "=", ">>", "<<"}:
            raise InputError(f"a constraint cannot use `{min(strict)}`", constraint.span, "Use `<=`, `>=` or `=`.")
        if constraint.label in taken:
            mend = "A label names the constraint's multiplier, so it needs a name of its own."
            raise InputError(f"`{constraint.label}` is already in use", constraint.span, mend)
        taken.update(filter(None, [constraint.label]))
    if any(isinstance(part, Call) and part.function == "inv" and names & {*free_names(part)} for part in walk(problem)):
        for condition in (each for each in conditions_of(problem) if each.kind == "symmetry"):
            _check_symmetry(condition, scope)


def _check_bounds(bounds: Comparison, other_variables: set[str]) -> None:
    if used := other_variables.intersection(free_names(bounds)):
        raise InputError(f"a bound cannot use the variable `{min(used)}`", bounds.span, "Move it under `subject to`.")
    if strict := set(bounds.relations) - {"<=", ">="}:
        raise InputError(f"the bound of a variable cannot use `{min(strict)}`", bounds.span, "Use `<=` or `>=`.")


def _declared(declarations: tuple[Declaration, ...], scope: Scope) -> Scope:
    """The scope with the declarations. A bound may mention a name that is declared further down."""
    for declaration in declarations:
        if declaration.name in scope.declarations:
            mend = "To restrict a given, put the condition under `assume`."
            raise InputError(f"`{declaration.name}` is declared twice", declaration.span, mend)
        scope = scope.declare(declaration)
    for declaration in declarations:
        others = {name: each for name, each in scope.declarations.items() if each is not declaration}
        check_binders([declaration], Scope(scope.sizes, others))
    return scope


# Index ranges


def check_members(node: Node, scope: Scope, families: Collection[str]) -> None:
    """Refuse a member of one of these families, unless what is always printed with the node keeps it in range.

    That is the ranges, and the declarations of the names in it and of the names in those.
    """
    names, kept = set(free_names(node)), list[Range | Declaration]()
    for step in reversed(scope.history):
        if isinstance(step, Range) or (isinstance(step, Declaration) and step.name in names):
            names.update(free_names(step))
            kept.append(step)
    plain = replace(scope, history=tuple(reversed(kept)))
    for condition in (each for each in conditions(node, plain) if each.kind == "index"):
        if not set(families).isdisjoint(free_names(condition.subject)):
            with refusing_past_limits(node):
                _check_index(condition, plain)


def check_indices(node: Node, scope: Scope) -> None:
    """Refuse a subscript unless the ranges and assumptions around it keep it in range, for all sizes."""
    for condition in conditions(node, scope):
        if condition.kind == "index":
            with refusing_past_limits(node):
                _check_index(condition, scope)
        elif condition.kind == "symmetry":
            with refusing_past_limits(node):
                _check_symmetry(condition, scope)


def is_symmetric(matrix: Expr, scope: Scope, guards: tuple[Binder | Statement, ...] = ()) -> bool:
    """Whether the declarations and the assumptions prove it."""
    from proofs.tactics import Context, attempt

    condition = Condition("symmetry", matrix, compare(matrix, "=", Transpose(matrix)), guards)
    environment, facts = _known(scope, condition)
    stated = (lower_statement(step, environment) for step in scope.history if isinstance(step, Statement))
    return attempt(lower_statement(condition.requirement, environment), Context().assuming(*facts, *stated)) is not None


def _check_symmetry(condition: Condition, scope: Scope) -> None:
    subject, guards = condition.subject, condition.guards
    if not is_symmetric(_with_symmetric_inverses(subject, scope, guards), scope, guards):
        mend = "Declare each matrix in it as `X in R^(n,n), symmetric`, or write the symmetric part, (M + M')/2."
        raise InputError(f"`{to_source(subject)}` has to be symmetric here, and is not shown to be", subject.span, mend)


def _with_symmetric_inverses(node: N, scope: Scope, guards: tuple[Binder | Statement, ...]) -> N:
    """With the inverse of each symmetric matrix as the mean of itself and its transpose, which it equals."""
    inner = map_children(node, lambda part: _with_symmetric_inverses(part, scope, (*guards, *binders_of(node))))
    if isinstance(inner, Call) and inner.function == "inv" and is_symmetric(inner.arguments[0], scope, guards):
        return cast(N, Divide(Add((inner, Transpose(inner))), Number(Fraction(2))))
    return inner


def _check_index(condition: Condition, scope: Scope) -> None:
    from proofs.tactics import Context, attempt  # Most files have only plain indices, and are read without this.

    environment, facts = _known(scope, condition)
    context = Context().assuming(*facts)
    requirement = condition.requirement
    for link in links(requirement) if isinstance(requirement, Comparison) else ():
        if attempt(lower_statement(link, environment), context, effort=1) is None:
            subject, needed = to_source(condition.subject), to_source(link)
            mend = f"It needs {needed}. Shorten the range, or state what holds of the sizes under `assume`."
            if not free_names(link):
                mend = f"It needs {to_source(requirement)}. Entries are counted from 1."
            what = "the index" if isinstance(condition.subject, Subscript) else "a member"
            raise InputError(f"{what} of `{subject}` can leave its range", condition.subject.span, mend)


def _known(scope: Scope, condition: Condition) -> tuple[Environment, list[Formula]]:
    """What is known of whole numbers where a condition stands."""
    givens: dict[str, Declaration] = {}
    for step in scope.history:
        if not isinstance(step, Declaration) or step.name in givens:
            break
        givens[step.name] = step
    environment = Environment.of(Setting(scope.sizes, tuple(givens.values())))
    facts = [fact for given in givens.values() if given.whole for fact in declaration_facts(given, environment)]
    for step in (*scope.history[len(givens) :], *condition.guards):
        if isinstance(step, Range | Declaration):
            environment, _, fact = open_binder(step, environment)
            if isinstance(step, Range) or step.whole:
                facts.append(fact)
        elif any(_compares_whole_numbers(part, environment.scope) for part in walk(step)):
            facts.append(lower_statement(step, environment))
    return environment, facts


def _compares_whole_numbers(node: Node, scope: Scope) -> bool:
    real = {name for name, declaration in scope.declarations.items() if not declaration.whole}
    return isinstance(node, Comparison) and real.isdisjoint(free_names(node))


# Limits


@contextmanager
def refusing_past_limits(node: Node) -> Iterator[None]:
    """Report a normal form that is too large as input past a limit, at `node`."""
    try:
        yield
    except LimitError as error:
        raise InputError(f"this is past a limit: {error}", node.span) from None


def check_limits(node: Node) -> None:
    _magnitude(node, 0)


@lru_cache(maxsize=4096)
def _magnitude(node: Node, depth: int) -> tuple[Fraction | int, Fraction | int]:
    """Bounds on the degree of a node and on the digits of its numbers, under `depth` indices."""
    depth += sum(isinstance(binder, Range) for binder in binders_of(node))
    if depth > MAX_INDICES:
        raise InputError(f"more than {MAX_INDICES} indices are nested here, which is past the limit", node.span)
    if isinstance(node, Number):
        bits = max(abs(node.value.numerator), node.value.denominator).bit_length() - 1
        return 0, Fraction(bits * 3, 10) if bits else 0
    degrees, digits = zip(*[_magnitude(child, depth) for child in children(node)] or [(1, 0)], strict=True)
    extents = [node.low, node.high] if isinstance(node, Range) else node.shape if isinstance(node, Declaration) else ()
    for extent in extents:
        if any(isinstance(each, Number) and each.value > MAX_ENTRIES for each in walk(extent)):
            raise InputError(f"this size is above the limit of {MAX_ENTRIES:,}", extent.span)
    if isinstance(node, Power):
        exponent = abs(constant_of(node.exponent) or Fraction(1))
        if not free_names(node.exponent) and constant_of(node.exponent) is None:
            exponent = Fraction(10) ** min(int(digits[1]) + 1, MAX_DIGITS)
        if exponent > MAX_DEGREE:
            raise InputError(f"this exponent is above the limit of {MAX_DEGREE}", node.span)
        degree, size = degrees[0] * exponent, digits[0] * exponent
    else:
        degree, size = (
            (sum(degrees), sum(digits)) if isinstance(node, Multiply | Divide) else (max(degrees), max(digits))
        )
    if degree > MAX_DEGREE:
        raise InputError(f"the degree of this expression is above the limit of {MAX_DEGREE}", node.span)
    if size > 4 * MAX_DIGITS:
        raise InputError(
            f"this makes a number of more than {4 * MAX_DIGITS:,} digits, which is past the limit", node.span
        )
    return degree, size
