"""Defined names are abbreviations: they are replaced by what they stand for before anything is checked.

This file is trusted, as the translation to the kernel is.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from proofs.language.errors import InputError, Span
from proofs.language.syntax import Call, Declaration, Expr, Name, Node, Number, Predicate, Range, Statement, Subscript
from proofs.language.trees import (
    Binder,
    Definition,
    all_names,
    binders_of,
    bound_name,
    free_names,
    fresh_index,
    fresh_name,
    map_children,
    rename_binder,
)

MAX_UNFOLDED_NODES = 20_000

N = TypeVar("N", bound=Node)


@dataclass(frozen=True)
class _Argument:
    """An unfolded expression, with its free names and the number of its nodes."""

    expression: Expr
    names: frozenset[str]
    size: int


_Meanings = Mapping[str, _Argument | Definition]
"""What the parameters and the renamed indices stand for. A parameter can stand for a defined family."""


def unfold(node: N, definitions: Sequence[Definition]) -> N:
    """The tree with no defined name left in it. A bound name that would capture another is renamed."""
    return cast(N, _Unfolding(definitions, node.span).tree(node, {})) if definitions else node


class _Unfolding:
    def __init__(self, definitions: Sequence[Definition], span: Span | None) -> None:
        self.functions = {each.name: each for each in definitions if each.parameters}
        self.values = {each.name: each for each in definitions if not each.parameters}
        self.protected = frozenset(self.values).union(*(each.free_names for each in definitions))
        self.span, self.size = span, 0

    def count(self, nodes: int) -> None:
        self.size += nodes
        if self.size > MAX_UNFOLDED_NODES:
            raise InputError(f"this unfolds to more than the limit of {MAX_UNFOLDED_NODES:,} parts", self.span)

    def tree(self, node: Node, meanings: _Meanings) -> Any:
        self.count(1)
        if isinstance(node, Number):
            return node
        if isinstance(node, Name):
            return self.name(node, meanings)
        if isinstance(node, Subscript) and (family := self.family(node.base, meanings)):
            if len(node.indices) != len(family.ranges):
                raise _not_a_member(family, node)
            return self.body(family, node.indices, meanings)
        if isinstance(node, Call | Predicate):
            function = self.functions.get(node.function if isinstance(node, Call) else node.name)
            if function is not None:
                _check_call(node, function)
                return self.body(function, node.arguments, meanings)
        elif binders_of(node) or isinstance(node, Declaration):
            return self.binding(node, dict(meanings))
        return map_children(node, lambda child: self.tree(child, meanings))

    def name(self, name: Name, meanings: _Meanings) -> Any:
        meaning = meanings.get(name.text) or self.values.get(name.text)
        if meaning is None:
            return name
        if isinstance(meaning, _Argument):
            self.count(meaning.size)
            return meaning.expression
        if meaning.ranges:
            raise _not_a_member(meaning, name)
        return self.tree(meaning.body, {})

    def family(self, expr: Expr, meanings: _Meanings) -> Definition | None:
        meaning = meanings.get(expr.text) or self.values.get(expr.text) if isinstance(expr, Name) else None
        return meaning if isinstance(meaning, Definition) and meaning.ranges else None

    def body(self, definition: Definition, arguments: Sequence[Expr], meanings: _Meanings) -> Any:
        names = map(bound_name, (*definition.parameters, *definition.ranges))
        values = [self.family(argument, meanings) or self.argument(argument, meanings) for argument in arguments]
        return self.tree(definition.body, dict(zip(names, values, strict=True)))

    def argument(self, expr: Expr, meanings: _Meanings) -> _Argument:
        before = self.size
        unfolded = self.tree(expr, meanings)
        return _Argument(unfolded, frozenset(free_names(unfolded)), self.size - before)

    def binding(self, node: Node, meanings: dict[str, _Argument | Definition]) -> Node:
        binders: list[Binder] = []
        for binder in binders_of(node):
            name = bound_name(binder)
            arguments = [each for key, each in meanings.items() if key != name and isinstance(each, _Argument)]
            incoming = self.protected.union(*(argument.names for argument in arguments))
            if name in incoming:
                taken = incoming | all_names(node)
                renamed = fresh_index(taken) if isinstance(binder, Range) else fresh_name(name, taken)
                binders.append(self.tree(rename_binder(binder, renamed), meanings))
                meanings[name] = _Argument(Name(renamed), frozenset([renamed]), 0)
            else:
                binders.append(self.tree(binder, meanings))
                meanings.pop(name, None)
        remaining = iter(binders)
        # A declaration's own name stands for itself in its bounds, and for what it stood for before elsewhere.
        own = {key: each for key, each in meanings.items() if key != getattr(node, "name", None)}

        def child(part: Node) -> Any:
            if isinstance(part, Range | Declaration):
                return next(remaining)
            return self.tree(part, own if isinstance(part, Statement) else meanings)

        return map_children(node, child)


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
