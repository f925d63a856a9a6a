"""Find a function of one number or a conjugate at a node, and have the kernel prove it convex for these data."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from numeric.arrays.scalars import Array
from numeric.arrays.translate import Scope
from numeric.conic.forms import NotConvexError
from numeric.smooth.curves import curve_of
from numeric.smooth.graphs import Graph
from proofs.duality.composite.places import Place
from proofs.duality.composite.smooth import establish, surroundings
from proofs.duality.composite.uses import degree
from proofs.functions.recognition import Match
from proofs.functions.smooth.reading import conditions_on, uncovered
from proofs.functions.smooth.record import Smooth, smooth
from proofs.functions.smooth.samples import Scalar
from proofs.functions.spelling import Reading
from proofs.language.build import ONE, ORDERS, ZERO, constant_of
from proofs.language.syntax import Comparison, Conjugate, Definition, Expr, Name, Negate
from proofs.language.trees import free_names, substitute, walk
from proofs.meaning.definedness import multipliers
from proofs.meaning.lowering import Environment
from proofs.tactics import Context


@dataclass(frozen=True)
class Use:
    """`factor*g(argument) + rest` for a convex `g`; or the conjugate of `weight*g`, at the argument."""

    graph: Callable[[Sequence[Array], int], Graph]
    """From the values of the constants, and the number of copies."""
    argument: Expr
    constants: tuple[Expr, ...]
    factor: Expr = ONE
    rest: Expr = ZERO
    weight: Expr = ONE
    is_conjugate: bool = False


def smooth_use(expr: Expr, scope: Scope, holds: Callable[[Comparison], bool]) -> Use | None:
    """None where the built-in functions and their compositions cover the node, or where it has several arguments."""
    place = _place(scope)
    if degree(expr, place) <= 2 or place.shape(expr):
        return None
    if isinstance(expr, Conjugate):
        return conjugate_use(expr, scope)
    if not (match := uncovered(expr, replace(surroundings(place), holds=holds))):
        return None
    function, reading = match.function, match.reading
    establish(expr, match, function.sign, place)
    factor = reading.factor if function.sign > 0 else Negate(reading.factor)
    constants = tuple(tree for _, tree in reading.constants)
    return Use(curve_of(cast(Smooth, function.smooth)).graph, reading.arguments[0], constants, factor, reading.rest)


def conjugate_use(conjugate: Conjugate, scope: Scope) -> Use:
    """A parameter whose argument holds variables has to be a factor of the body, and becomes the weight."""
    function, (slope, *others) = conjugate.function, conjugate.arguments
    weight: Expr = ONE
    first, *parameters = function.parameters
    for position in [k for k, argument in enumerate(others) if scope.is_variable(argument)][:1]:
        name = Name(parameters[position].name)
        if name in multipliers(cast(Expr, function.body)) and list(walk(function)).count(name) == 1:
            weight, _ = others.pop(position), parameters.pop(position)
            function = replace(
                function, body=substitute(function.body, {name.text: ONE}), parameters=(first, *parameters)
            )
    constants = (*others, *map(Name, free_names(function)))
    place = _place(scope)
    if any(map(scope.is_variable, constants)):
        raise NotConvexError(conjugate, "has variables in a parameter that is not a plain factor of its function")
    if not all(isinstance(each, Expr) and _is_number(each, place) for each in constants):
        raise NotConvexError(conjugate, "uses a given that is not a number; pass each number as a parameter")
    return Use(
        partial(_proved_graph, conjugate, function, constants, place),
        slope,
        constants,
        weight=weight,
        is_conjugate=True,
    )


def _is_number(constant: Expr, place: Place) -> bool:
    is_family = isinstance(constant, Name) and place.environment.scope.declaration(constant).ranges
    return not is_family and not place.shape(constant)


def _proved_graph(
    conjugate: Conjugate,
    function: Definition,
    trees: Sequence[Expr],
    place: Place,
    constants: Sequence[Array],
    count: int,
) -> Graph:
    """Only a convex function's supremum is found by its slope."""
    arrays = {f"p{k}": array for k, array in enumerate(constants, 1)}

    def holds(comparison: Comparison) -> bool:
        sides = (arrays[x.text] if isinstance(x, Name) else float(constant_of(x) or 0) for x in comparison.operands)
        return bool(np.all(ORDERS[comparison.relations[0]](*sides)))

    found = smooth(Scalar(function, tuple(conditions_on({name: Name(name) for name in arrays}, holds))))
    reading = Reading((Name(function.parameters[0].name),), constants=tuple(zip(arrays, trees, strict=True)))
    establish(conjugate, Match(found.function, reading), 1, place)
    return curve_of(found).graph(constants, count)


def _place(scope: Scope) -> Place:
    """With the names and their shapes, and no facts: the data decide those."""
    variables = frozenset(name for name in scope.layouts if scope.is_variable(Name(name)))
    return Place(Environment(scope.names), Context(), variables, definitions=scope.definitions)
