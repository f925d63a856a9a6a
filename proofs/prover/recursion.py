"""A definition by recursion declares a family, and assumes its equations. They must fix each member exactly once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import cast

from proofs.language.build import ONE, add, constant_of, number, statement_of, subtract, terms_of
from proofs.language.dimensions import described, is_row, same_shape
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.shapes import check_binders, shape_of
from proofs.language.syntax import Connective, Constraint, Declaration, Expr, Name, Range, Subscript
from proofs.language.trees import all_names, free_names, free_occurrences, fresh_index, walk
from proofs.prover.steps import Labelled
from proofs.reading.checking import check_indices

_FORM = "Write `define x[0] := a`, and on the next line `define x[t+1] := x[t]/2 for t in 0..T-1`."


def family_of(equations: Sequence[Constraint], scope: Scope) -> Declaration:
    """The family that some first members and then a step define. The equations are unfolded."""
    *bases, step = equations
    name, first = cast(Name, _member(step).base).text, constant_of(_member(equations[0]).indices[0])
    if not bases or first is None or first.denominator != 1 or not step.ranges:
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


def check_well_founded(family: Declaration, equations: Sequence[Constraint], scope: Scope) -> None:
    """Each equation gives a member of the right shape, from earlier ones. The scope does not have the family."""
    for equation in equations:
        value, time = _value(equation), family.ranges[0]
        members = {id(part.base) for part in walk(value) if isinstance(part, Subscript)}
        for use in (use for use in free_occurrences(value) if use.text == family.name and id(use) not in members):
            raise InputError(f"`{family.name}` needs an index in its own definition", use.span)
        inner = scope.declare(*equation.ranges)
        before = Range(
            fresh_index(inner.names | all_names(family)), time.low, subtract(_member(equation).indices[0], ONE)
        )
        inner = inner.declare(replace(family, ranges=(before, *family.ranges[1:])))
        if not same_shape(shape := shape_of(value, inner), family.shape):
            raise InputError(f"{described(value, shape)} has another shape than the first member", value.span)
        try:
            check_indices(value, inner)
        except InputError as error:
            raise InputError(f"a member of `{family.name}` can only use earlier ones", error.span) from None


def as_hypotheses(name: str, equations: Sequence[Constraint]) -> list[Labelled]:
    *bases, step = map(statement_of, equations)
    start = Connective("and", tuple(bases), span=bases[0].span) if len(bases) > 1 else bases[0]
    return [Labelled(f"{name}_start", start), Labelled(f"{name}_step", step)]


def _member(equation: Constraint) -> Subscript:
    return cast(Subscript, equation.comparison.operands[0])


def _value(equation: Constraint) -> Expr:
    return equation.comparison.operands[1]


def _shifted(end: Expr, shift: Fraction) -> Expr:
    """`T` for `T - 1` and 1."""
    numbers = [value for value in map(constant_of, terms_of(end)) if value is not None]
    return add(*(term for term in terms_of(end) if constant_of(term) is None), number(sum(numbers, shift)))
