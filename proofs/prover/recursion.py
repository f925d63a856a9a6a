"""A definition by recursion declares a family, and assumes its equations. They must fix each member exactly once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import cast

from proofs.language.build import ONE, add, constant_of, number, statement_of, subtract, terms_of
from proofs.language.dimensions import described, is_row, same_shape
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.shapes import check_binders, shape_of
from proofs.language.syntax import Connective, Constraint, Declaration, Expr, Name, Range, Subscript
from proofs.language.trees import all_names, free_names, free_occurrences, fresh_index, walk
from proofs.prover.steps import Labelled
from proofs.reading.checking import check_members
from proofs.reading.recursion import defined_name, is_step

_FORM = "Write `define x[0] := a`, and on the next line `define x[t+1] := x[t]/2 for t in 0..T-1`."


def family_of(equations: Sequence[Constraint], scope: Scope) -> Declaration:
    """The family that some first members and then a step define. The equations are unfolded."""
    *bases, step = equations
    name, first = defined_name(step), constant_of(_member(equations[0]).indices[0])
    if not bases or first is None or first.denominator != 1 or not step.ranges or not is_step(step):
        raise InputError(f"`{name}` needs its first members, and then a step with a range", step.span, _FORM)
    time, *others = step.ranges
    indices = tuple(Name(each.index) for each in others)
    for count, base in enumerate(bases):
        if (constant_of(_member(base).indices[0]), _member(base).indices[1:]) != (first + count, indices):
            raise InputError(f"expected member {first + count} of `{name}`, with the step's other indices", base.span)
        if list(base.ranges) != others or any(time.index in free_names(each) for each in others):
            raise InputError("each line needs the same ranges for the other indices", base.span)
    moving, *rest = terms_of(_member(step).indices[0])
    shift, start = constant_of(add(*rest)), constant_of(time.low)
    if moving != Name(time.index) or shift is None or start is None or _member(step).indices[1:] != indices:
        raise InputError("the step's first index must be its own plus a number, from a fixed start", step.span, _FORM)
    if start + shift != first + len(bases):
        cause = f"the step starts at member {start + shift} of `{name}`, and the next one is {first + len(bases)}"
        raise InputError(cause, time.span, _FORM)
    shape = shape_of(_value(bases[0]), check_binders(others, scope))
    if is_row(shape):
        raise InputError(f"a member cannot be {described(_value(bases[0]), shape)}", bases[0].span, "Transpose it.")
    return Declaration(
        name, (Range(time.index, number(first), _shifted(time.high, shift)), *others), shape, span=step.span
    )


def by_family(equations: Sequence[Constraint]) -> dict[str, list[Constraint]]:
    return {name: [each for each in equations if defined_name(each) == name] for name in map(defined_name, equations)}


def check_well_founded(families: Sequence[Declaration], equations: Sequence[Constraint], scope: Scope) -> None:
    """Each equation gives a member of the right shape, from those computed before it. The scope lacks the families.

    The first members are computed in the order of their lines. Then, for each index in turn, so are the steps.
    """
    starts, steps = ([each for each in equations if is_step(each) == wanted] for wanted in (False, True))
    for step in (each for each in steps if each.ranges[0] != steps[0].ranges[0]):
        raise InputError("families that are defined together need the same range in their steps", step.ranges[0].span)
    seen = set()
    for name, run in groupby(starts, defined_name):
        if name in seen:
            raise InputError(f"the first members of `{name}` must stand together", next(run).span)
        seen.add(name)
    for stage in (starts, steps):
        latest = {defined_name(each): subtract(_member(each).indices[0], ONE) for each in reversed(stage)}
        for equation in stage:
            _check_uses(equation, families, latest, scope.declare(*equation.ranges))
            latest[defined_name(equation)] = _member(equation).indices[0]


def _check_uses(equation: Constraint, families: Sequence[Declaration], latest: dict[str, Expr], scope: Scope) -> None:
    value, name = _value(equation), defined_name(equation)
    members = {id(part.base) for part in walk(value) if isinstance(part, Subscript)}
    for use in (use for use in free_occurrences(value) if use.text in latest and id(use) not in members):
        raise InputError(f"`{use.text}` needs an index in a definition by recursion", use.span)
    for family in families:
        so_far = Range(fresh_index(scope.names | all_names(family)), family.ranges[0].low, latest[family.name])
        scope = scope.declare(replace(family, ranges=(so_far, *family.ranges[1:])))
    if not same_shape(shape := shape_of(value, scope), scope.declarations[name].shape):
        raise InputError(f"{described(value, shape)} has another shape than the first member", value.span)
    try:
        check_members(value, scope, latest)
    except InputError as error:
        mend = "Of families that are defined together, a step can use the new members of the steps above it."
        cause = f"a member of `{name}` can only use earlier ones"
        raise InputError(cause, error.span, mend if families[1:] else None) from None


def as_hypotheses(equations: Sequence[Constraint]) -> list[Labelled]:
    """In the order in which they are computed."""
    starts = []
    for name, (*bases, _) in by_family(equations).items():
        parts = tuple(map(statement_of, bases))
        starts.append(
            Labelled(f"{name}_start", Connective("and", parts, span=parts[0].span) if parts[1:] else parts[0])
        )
    return starts + [Labelled(f"{defined_name(each)}_step", statement_of(each)) for each in filter(is_step, equations)]


def _member(equation: Constraint) -> Subscript:
    return cast(Subscript, equation.comparison.operands[0])


def _value(equation: Constraint) -> Expr:
    return equation.comparison.operands[1]


def _shifted(end: Expr, shift: Fraction) -> Expr:
    """`T` for `T - 1` and 1."""
    numbers = [value for value in map(constant_of, terms_of(end)) if value is not None]
    return add(*(term for term in terms_of(end) if constant_of(term) is None), number(sum(numbers, shift)))
