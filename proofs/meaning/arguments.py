"""What the uses of definitions need in order to have a value, and unfolding would hide. Trusted.

After `define z[i] := 1 for i in 1..n`, `z[k]` needs `1 <= k <= n`. After `define f(t) := 1`, `f(1/x)` needs `x != 0`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any

from proofs.language.build import ONE, ZERO, compare, forall, member, restrictions
from proofs.language.dimensions import Shape, entry_sizes, is_row, same_shape
from proofs.language.errors import InputError
from proofs.language.functions import given_function
from proofs.language.scope import Scope
from proofs.language.shapes import shape_of
from proofs.language.syntax import (
    Call,
    Conditional,
    Connective,
    Declaration,
    Definition,
    Expr,
    Name,
    Node,
    OfEntries,
    Predicate,
    Range,
    Statement,
    Subscript,
    Subset,
)
from proofs.language.trees import Binder, all_names, free_names, fresh_name, opened, walk
from proofs.meaning.definedness import Condition, Place
from proofs.meaning.unfolding import Argument, Meanings, Unfolding, unfold

Guards = tuple[Binder | Statement, ...]
_NEVER = compare(ZERO, "=", ONE)


@dataclass(frozen=True)
class _Use:
    definition: Definition
    written: Expr
    values: tuple[tuple[str, Argument | Definition], ...]
    """What each parameter or index stands for."""
    guards: Guards
    in_conjugate: bool


def argument_conditions(node: Node, scope: Scope, definitions: Sequence[Definition]) -> list[Condition]:
    """That each argument has a value, and is of the kind that its parameter declares."""
    if {each.name for each in definitions if not given_function(each)}.isdisjoint(map(_name, walk(node))):
        return []
    uses = _Uses(definitions, node.span, None)
    uses.tree(node, {})
    place = cache(lambda guards: reduce(Place.under, guards, Place(scope)))
    # A conjugate's function is taken wherever it has a value, so only its indices can be at fault.
    return [
        need
        for use in dict.fromkeys(uses.found)
        for need in _needs(use, place(use.guards), definitions)
        if need.kind == "index" or not use.in_conjugate
    ]


def _name(node: Node) -> str | None:
    match node:
        case Name(name) | Call(name) | Predicate(name):
            return name
    return None


def _needs(use: _Use, place: Place, definitions: Sequence[Definition]) -> Iterator[Condition]:
    def here(part: Node) -> Any:
        if isinstance(part, Name) and part.text not in values and part.text in place.scope.sizes:
            return part
        return Unfolding(definitions, part.span, None).tree(part, values)

    definition, values, required = use.definition, dict(use.values), list[Statement]()
    arguments = {name: each.expression for name, each in values.items() if isinstance(each, Argument)}
    shapes = {name: shape for name, each in arguments.items() if (shape := _shape(each, place.scope)) is not None}
    for argument in arguments.values():
        yield from place.conditions(argument)
    for range_ in definition.ranges:
        index, low, high = map(here, (Name(range_.index), range_.low, range_.high))
        required += [] if place.runs_over(index, low, high) else [compare(low, "<=", index, "<=", high)]
    for parameter in definition.parameters:
        bounds = compare(ZERO, "<=", member(parameter), "<=", ONE) if isinstance(parameter, Subset) else None
        required += map(here, restrictions(replace(parameter, bounds=bounds))) if bounds or parameter.values else ()
        if parameter.shape and not parameter.ranges and parameter.name in shapes:
            wanted, shape = tuple(map(here, parameter.shape)), shapes[parameter.name]
            fits = len(wanted) == len(entry_sizes(shape))
            if not same_shape(wanted, shape) and not (fits and _takes_any_size(parameter, definition, definitions)):
                alike = fits and not is_row(shape)
                required += [compare(a, "=", b) for a, b in zip(shape, wanted, strict=True)] if alike else [_NEVER]
    if any(shapes.values()) and len(shapes) == len(values) and _is_of_scalars(definition):
        required.append(_of_each_entry(OfEntries(unfold(definition, definitions), tuple(arguments.values())), place))
    yield from (Condition("index", use.written, each, place.guards) for each in required)


def _shape(argument: Expr, scope: Scope) -> Shape | None:
    """`None` for a family that is no vector or matrix."""
    is_family = isinstance(argument, Name) and scope.declaration(argument).ranges
    with suppress(*[InputError] if is_family else ()):
        return shape_of(argument, scope)
    return None


def _takes_any_size(parameter: Declaration, definition: Definition, definitions: Sequence[Definition]) -> bool:
    """`f(u in R^d) := norm(u)` does. `sum(u)/d` does not, and nor does a function of `u in R^2`."""
    definition = unfold(definition, definitions)
    used = {name for part in (definition.body, *definition.domain) for name in free_names(part)}
    return all(isinstance(size, Name) and size.text not in used for size in parameter.shape)


def _is_of_scalars(definition: Definition) -> bool:
    plain = all(type(each) is Declaration and not each.shape and not each.ranges for each in definition.parameters)
    return plain and bool(definition.parameters) and isinstance(definition.body, Expr)


def _of_each_entry(use: OfEntries, place: Place) -> Statement:
    """That to put in vectors or matrices is to apply the function to their entries, as for `2*t` but not `t*t`."""
    whole = opened(use)[0]
    try:
        alike = same_shape(shape_of(use, place.scope), shape_of(whole, place.scope))
    except InputError:
        alike = False
    return compare(use, "=", whole) if alike else _NEVER


class _Uses(Unfolding):
    """Unfolds a tree, and notes each use of a definition with the guards that lead to it."""

    guards: Guards = ()
    in_conjugate = False
    found: tuple[_Use, ...] = ()

    def under(self, guards: Sequence[Binder | Statement], node: Node, meanings: Meanings) -> Any:
        outer, self.guards = self.guards, (*self.guards, *guards)
        unfolded, self.guards = self.tree(node, meanings), outer
        return unfolded

    def tree(self, node: Node, meanings: Meanings) -> Any:
        match node:
            case Definition():
                return Unfolding(self.definitions, self.span, None).tree(node, meanings)
            case Connective("and" | "or" | "implies" as word, parts):
                done: list[Statement] = []
                for part in parts:
                    guards = [Connective("not", (each,)) if word == "or" else each for each in done]
                    done.append(self.under(guards, part, meanings))
                return replace(node, parts=tuple(done))
            case Conditional(condition, then, otherwise):
                test = self.tree(condition, meanings)
                first = self.under([test], then, meanings)
                return Conditional(test, first, self.under([Connective("not", (test,))], otherwise, meanings))
        outer = self.guards
        unfolded = super().tree(node, meanings)
        # A binder guards what follows it in its parent.
        self.guards = (*outer, unfolded) if isinstance(node, Range | Declaration) else outer
        return unfolded

    def call(self, use: Call | Predicate, function: Definition, meanings: Meanings) -> Any:
        if not (isinstance(use, Call) and use.conjugate):
            return self.body(function, use.arguments, meanings)
        t = Name(fresh_name("t", all_names(use)))
        at = Call(use.function, (t, *use.arguments[1:]), span=use.span)
        outer, self.in_conjugate = self.in_conjugate, True
        self.tree(forall([Declaration(t.text)], compare(at, "=", ZERO)), meanings)
        self.in_conjugate = outer
        return super().call(use, function, meanings)

    def opened(self, definition: Definition, arguments: Sequence[Expr], values: Meanings) -> Any:
        if not given_function(definition):
            name, written = definition.name, tuple(arguments)
            use = Subscript(Name(name), written) if definition.ranges else Call(name, written)
            self.found += (_Use(definition, use, tuple(values.items()), self.guards, self.in_conjugate),)
        return super().opened(definition, arguments, values)
