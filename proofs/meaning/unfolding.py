"""Defined names are abbreviations: they are replaced by what they stand for before anything is checked.

This file is trusted, as the translation to the kernel is.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import is_
from typing import Any, TypeVar, cast

from proofs.language.build import ONE, standing_for, subscript
from proofs.language.errors import InputError, Span
from proofs.language.functions import PROPERTIES, differentiated, given_function, gradient_name
from proofs.language.predefined import predefined
from proofs.language.scope import Scope
from proofs.language.sets import filtered_by_set, set_of
from proofs.language.shapes import FUNCTIONS, is_whole, shape_of
from proofs.language.syntax import (
    LENGTH,
    Abstract,
    Add,
    Call,
    Comparison,
    Conjugate,
    Declaration,
    Definition,
    Divide,
    Expr,
    FunctionParameter,
    Multiply,
    Name,
    Negate,
    Node,
    Number,
    OfEntries,
    Power,
    Predicate,
    Property,
    Range,
    Restricted,
    Signature,
    Space,
    Statement,
    Subscript,
    Transpose,
    remembered,
)
from proofs.language.trees import (
    Binder,
    all_names,
    binders_of,
    bound_name,
    free_names,
    fresh_index,
    fresh_name,
    governed,
    map_children,
    rename_binder,
    walk,
)
from proofs.meaning.properties import property_definition

MAX_UNFOLDED_NODES = 20_000

N = TypeVar("N", bound=Node)


@dataclass(frozen=True)
class Argument:
    """An unfolded expression, with its free names and the number of its nodes."""

    expression: Expr
    names: frozenset[str]
    size: int


Meanings = Mapping[str, Argument | Definition]
"""What the parameters and the renamed indices stand for. A parameter can stand for a defined family or a function."""


def unfold(node: N, definitions: Sequence[Definition], scope: Scope | None = None) -> N:
    """The tree with each defined name replaced by its body, or by an `Application` that holds the definition.

    A bound name that would capture another is renamed. The `scope` tells which arguments are vectors or matrices,
    so that a function applies to their entries. Without it, only the predefined functions do.
    """
    known, given = _unfoldings(node), tuple(definitions)
    for earlier, unfolded in known if scope is None else ():
        if len(earlier) == len(given) and all(map(is_, earlier, given)):
            return cast(N, unfolded)
    if not definitions and not any(map(_needs_unfolding, walk(node))):
        return node
    unfolded = Unfolding(definitions, node.span, scope).tree(node, {})
    if scope is None:
        known[:] = [(given, unfolded)]
    return cast(N, unfolded)


@remembered
def _unfoldings(_: Node) -> list[tuple[tuple[Definition, ...], Node]]:
    """The definitions with which this very node was last unfolded, and what came of it."""
    return []


def _needs_unfolding(node: Node) -> bool:
    return isinstance(node, Predicate) or (
        isinstance(node, Call) and (node.function not in FUNCTIONS or node.conjugate)
    )


def check_whole_arguments(node: Node, scope: Scope, definitions: Sequence[Definition]) -> None:
    """Refuse `f(1/2)` after `define f(k in Z)`, and `z[1/2]` of a defined family. Unfolding would hide the fault."""
    for parameter, argument in _arguments(node, definitions):
        if isinstance(parameter, Range) or parameter.whole:
            indices = (ONE,) * len(parameter.ranges) if isinstance(parameter, Declaration) else ()
            if not is_whole(unfold(subscript(argument, *indices), definitions), scope):
                cause = f"`{bound_name(parameter)}` is a whole number in the definition, and this need not be one"
                raise InputError(cause, argument.span, "Pass a whole number, or declare the parameter in R.")
    for binder in binders_of(node):
        check_whole_arguments(binder, scope, definitions)
        if isinstance(binder, FunctionParameter):
            definitions = [*(each for each in definitions if each.name != binder.name), _standing_for(binder)]
            continue
        scope = scope.declare(unfold(binder, definitions))
        definitions = [each for each in definitions if each.parameters or each.name != bound_name(binder)]
    for child in governed(node):
        check_whole_arguments(child, scope, definitions)


def _arguments(use: Node, definitions: Sequence[Definition]) -> Iterator[tuple[Binder, Expr]]:
    match use:
        case Call(name, arguments) | Predicate(name, arguments):
            binders: list[Sequence[Binder]] = [each.parameters for each in definitions if each.name == name]
        case Subscript(Name(name), arguments):
            binders = [each.ranges for each in definitions if each.name == name]
        case _:
            return
    for parameters in binders:
        yield from zip(parameters, arguments, strict=False)


def _passed_as(name: str, meanings: Meanings) -> Definition | None:
    """The function that a parameter stands for."""
    meaning = meanings.get(name)
    return meaning if isinstance(meaning, Definition) and meaning.parameters else None


def _standing_for(parameter: FunctionParameter) -> Definition:
    return standing_for(Signature(parameter.name, parameter.spaces, values=Space(parameter.shape), span=parameter.span))


@lru_cache(maxsize=1024)
def _names_used(definition: Definition) -> tuple[str, ...]:
    return free_names(definition)


class Unfolding:
    def __init__(self, definitions: Sequence[Definition], span: Span | None, scope: Scope | None) -> None:
        self.functions = {each.name: each for each in definitions if each.parameters}
        self.values = {each.name: each for each in definitions if not each.parameters}
        self.protected = frozenset(self.values).union(self.functions, *map(_names_used, definitions))
        self.definitions, self.span, self.scope, self.size = definitions, span, scope, 0

    def count(self, nodes: int) -> None:
        self.size += nodes
        if self.size > MAX_UNFOLDED_NODES:
            raise InputError(f"this unfolds to more than the limit of {MAX_UNFOLDED_NODES:,} parts", self.span)

    def tree(self, node: Node, meanings: Meanings) -> Any:
        self.count(1)
        if isinstance(node, Name):
            return self.name(node, meanings)
        if isinstance(node, Number):
            return node
        if isinstance(node, (Add, Comparison, Divide, Multiply, Negate, Power)):
            return map_children(node, lambda child: self.tree(child, meanings))
        if isinstance(node, Subscript) and (family := self.family(node.base, meanings)):
            if len(node.indices) != len(family.ranges):
                raise _not_a_member(family, node)
            return self.body(family, node.indices, meanings)
        if isinstance(node, Transpose) and isinstance(f := node.operand, Name) and self.is_function(f, meanings):
            mend = f"If it is declared `differentiable`, its derivative is grad({f.text})(x)."
            raise InputError(f"`{f.text}` is a function, and `'` is a transpose", node.span, mend)
        # A definition that was unfolded before still speaks of its own parameters.
        if isinstance(node, Abstract) and _passed_as(
            differentiated(node.function.name) or node.function.name, meanings
        ):
            node = Call(node.function.name, node.arguments, conjugate=node.conjugate, span=node.span)
        if isinstance(node, Property) and _passed_as(node.function, meanings):
            return self.property(Predicate(node.name, (Name(node.function), *node.constants), span=node.span), meanings)
        if isinstance(node, Call | Predicate):
            if function := self.function(node, meanings):
                if isinstance(node, Call) and node.conjugate and isinstance(function.body, Abstract):
                    return self.abstract_conjugate(node, function, meanings)
                _check_call(node, function)
                return self.call(node, function, meanings)
            if isinstance(node, Predicate) and node.name in PROPERTIES:
                return self.property(node, meanings)
        elif isinstance(node, Range) and (members := set_of(node)):
            return replace(node, high=Call(LENGTH, (self.tree(members, meanings),), span=members.span))
        elif binders_of(node) or isinstance(node, Declaration):
            return self.binding(node, dict(meanings))
        return map_children(node, lambda child: self.tree(child, meanings))

    def is_function(self, name: Name, meanings: Meanings) -> bool:
        return bool(_passed_as(name.text, meanings) if name.text in meanings else name.text in self.functions)

    def function(self, use: Call | Predicate, meanings: Meanings) -> Definition | None:
        name = use.function if isinstance(use, Call) else use.name
        if passed := _passed_as(name, meanings):
            return passed
        if (of := differentiated(name)) is not None:
            passed = _passed_as(of, meanings)
            if (name := gradient_name(passed.name if passed else of)) not in self.functions:
                mend = "A function has a gradient only if it is declared as in `f: R^d -> R, differentiable`."
                raise InputError(f"there is no function `{name}`", use.span or self.span, mend)
        if name in self.functions:
            return self.functions[name]
        found = next((each for each in predefined() if each.name == name), None) if name not in FUNCTIONS else None
        if found is None and isinstance(use, Call) and use.conjugate:
            mend = f"Write `define f(t) := {f'{name}(t)' if name in FUNCTIONS else '...'}`, and then conjugate(f)(s)."
            raise InputError(f"`{name}` is not a defined function", use.span, mend)
        return found and _placed(found, use.span)

    def passed(self, argument: Expr, meanings: Meanings) -> Definition:
        """The function that an argument names."""
        named = Call(argument.text, (), span=argument.span) if isinstance(argument, Name) else None
        if (
            named is None
            or isinstance(meanings.get(named.function), Argument)
            or not (function := self.function(named, meanings))
        ):
            raise InputError("expected the name of a given or a defined function", argument.span)
        return function

    def property(self, use: Predicate, meanings: Meanings) -> Property:
        function = self.passed(use.arguments[0], meanings)
        definition = property_definition(use.name, function, use.span)
        if len(use.arguments) != len(definition.parameters):
            mend = "Write convex(f), differentiable(f), smooth(f, L) or strongly_convex(f, mu)."
            raise InputError("this has the wrong number of arguments", use.span, mend)
        constants = tuple(self.tree(each, meanings) for each in use.arguments[1:])
        meaning = self.body(definition, use.arguments, meanings)
        return Property("and", (meaning,), use.name, function.name, constants, span=use.span)

    def abstract_conjugate(self, use: Call, function: Definition, meanings: Meanings) -> Abstract:
        given = cast(Abstract, function.body).function
        if not given_function(function) or given.values.sizes or len(given.spaces) > 1 or len(use.arguments) > 2:
            mend = "Write conjugate(f)(s) for a given function of one argument, or conjugate(f)(s, w) for `w*f`."
            raise InputError("there is no such conjugate", use.span, mend)
        arguments = tuple(self.tree(argument, meanings) for argument in use.arguments)
        return Abstract(self.tree(given, {}), arguments, conjugate=True, span=use.span)

    def call(self, use: Call | Predicate, function: Definition, meanings: Meanings) -> Any:
        conjugate, first = isinstance(use, Call) and use.conjugate, function.parameters[0]
        if conjugate and (first.shape or first.ranges or first.whole):
            raise InputError(f"the first parameter of `{function.name}` is not a real scalar", use.span)
        if not conjugate and not function.domain:
            body = self.body(function, use.arguments, meanings)
            return replace(body, span=use.span) if isinstance(body, Abstract) else body
        arguments = tuple(self.tree(argument, meanings) for argument in use.arguments)
        kind = Conjugate if conjugate else OfEntries if any(map(self.is_array, arguments)) else Restricted
        return kind(self.tree(function, {}), arguments, span=use.span)

    def name(self, name: Name, meanings: Meanings) -> Any:
        meaning = meanings.get(name.text) or self.values.get(name.text)
        if meaning is None and name.text in self.functions and given_function(self.functions[name.text]):
            meaning = self.functions[name.text]
        if meaning is None:
            return name
        if isinstance(meaning, Definition) and meaning.parameters:
            raise InputError(f"`{name.text}` is a function, and needs its arguments", name.span)
        if isinstance(meaning, Argument):
            self.count(meaning.size)
            return meaning.expression
        if meaning.ranges:
            raise _not_a_member(meaning, name)
        return self.tree(meaning.body, {})

    def family(self, expr: Expr, meanings: Meanings) -> Definition | None:
        meaning = meanings.get(expr.text) or self.values.get(expr.text) if isinstance(expr, Name) else None
        return meaning if isinstance(meaning, Definition) and meaning.ranges else None

    def body(self, definition: Definition, arguments: Sequence[Expr], meanings: Meanings) -> Any:
        names = map(bound_name, binders_of(definition))
        values = [
            self.passed(argument, meanings)
            if isinstance(binder, FunctionParameter)
            else self.family(argument, meanings) or self.argument(argument, meanings)
            for binder, argument in zip(binders_of(definition), arguments, strict=True)
        ]
        for binder, function, argument in zip(binders_of(definition), values, arguments, strict=True):
            if isinstance(binder, FunctionParameter) and binder.spaces and isinstance(function, Definition):
                own = [None if each.whole or each.ranges else len(each.shape) for each in function.parameters]
                if own != [len(space.sizes) for space in binder.spaces]:
                    raise InputError(f"`{function.name}` does not take what `{binder.name}` takes", argument.span)
        arrays = [each.expression for each in values if isinstance(each, Argument)]
        of_scalars = isinstance(definition.body, Expr) and not any(p.shape or p.ranges for p in definition.parameters)
        if definition.parameters and of_scalars and len(arrays) == len(values) and self.of_entries(definition, arrays):
            return OfEntries(self.tree(definition, {}), tuple(arrays), span=arguments[0].span)
        return self.opened(definition, arguments, dict(zip(names, values, strict=True)))

    def opened(self, definition: Definition, arguments: Sequence[Expr], values: Meanings) -> Any:
        return self.tree(definition.body, values)

    def of_entries(self, function: Definition, arguments: Sequence[Expr]) -> bool:
        """Whether a function of scalars may be meant for each entry. With no scope, a predefined one always may."""
        if self.scope is None:
            return function.name not in self.functions and function in predefined()
        return any(map(self.is_array, arguments))

    def is_array(self, expr: Expr) -> bool:
        """Whether the scope shows it to be a vector or a matrix. A name that it lacks is an index or a size."""
        with suppress(InputError):
            return self.scope is not None and bool(shape_of(expr, replace(self.scope, sizes=free_names(expr))))
        return False

    def argument(self, expr: Expr, meanings: Meanings) -> Argument:
        before = self.size
        unfolded = self.tree(expr, meanings)
        return Argument(unfolded, frozenset(free_names(unfolded)), self.size - before)

    def binding(self, node: Node, meanings: dict[str, Argument | Definition]) -> Node:
        for position, binder in enumerate(binders_of(node)):
            if members := set_of(binder):
                return self.binding(filtered_by_set(node, position, members), meanings)
        binders: list[Binder] = []
        for binder in binders_of(node):
            name = bound_name(binder)
            if isinstance(binder, FunctionParameter):
                renamed = fresh_name(name, {*self.functions, *all_names(node)}) if name in self.functions else name
                binders.append(parameter := self.tree(replace(binder, name=renamed), meanings))
                meanings[name] = _standing_for(parameter)
                continue
            arguments = [each for key, each in meanings.items() if key != name and isinstance(each, Argument)]
            incoming = self.protected.union(*(argument.names for argument in arguments))
            if name in incoming:
                taken = incoming | all_names(node)
                renamed = fresh_index(taken) if isinstance(binder, Range) else fresh_name(name, taken)
                binders.append(self.tree(rename_binder(binder, renamed), meanings))
                meanings[name] = Argument(Name(renamed), frozenset([renamed]), 0)
            else:
                binders.append(self.tree(binder, meanings))
                meanings.pop(name, None)
        remaining = iter(binders)
        # A declaration's own name stands for itself in its bounds, and for what it stood for before elsewhere.
        own = {key: each for key, each in meanings.items() if not isinstance(node, Declaration) or key != node.name}

        def child(part: Node) -> Any:
            if isinstance(part, Range | Declaration):
                return next(remaining)
            return self.tree(part, own if isinstance(part, Statement) else meanings)

        return map_children(node, child)


def _placed(node: N, span: Span | None) -> N:
    """A predefined function's tree, with the place of its use for any error in it."""
    inner: N = map_children(node, lambda child: _placed(child, span))
    return replace(inner, span=span)


def _not_a_member(family: Definition, place: Node) -> InputError:
    member = f"{family.name}[{','.join(range_.index for range_ in family.ranges)}]"
    return InputError(f"`{family.name}` is a family", place.span, f"Write a member of it, such as {member}.")


def _check_call(node: Call | Predicate, definition: Definition) -> None:
    if isinstance(node, Predicate) != isinstance(definition.body, Statement):
        kind = "a quantity, not a property" if isinstance(node, Predicate) else "a property, not a quantity"
        raise InputError(f"`{definition.name}` is {kind}", node.span)
    if len(node.arguments) != len(definition.parameters):
        names = ", ".join(map(bound_name, definition.parameters))
        raise InputError("this has the wrong number of arguments", node.span, f"It is {definition.name}({names}).")
