"""Give defined names back to an unfolded tree, for printing.

After `define loss(t) := t*exp(t)`, the tree `(x - 1)*exp(x - 1)` folds to `loss(x - 1)`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from proofs.language.build import ONE, subscript
from proofs.language.dimensions import same_shape
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.shapes import is_whole, shape_of
from proofs.language.syntax import (
    MATRIX_FUNCTIONS,
    Application,
    Call,
    Conditional,
    Conjugate,
    Declaration,
    Definition,
    Divide,
    Expr,
    Name,
    Node,
    Norm,
    Number,
    Power,
    Problem,
    Range,
    Setting,
    Subscript,
)
from proofs.language.trees import Binder, all_names, binders_of, bound_name, free_names, fresh_name, map_children, walk

N = TypeVar("N", bound=Node)


def call_of(expr: Expr, definitions: Sequence[Definition]) -> Expr | None:
    """The use of a definition that unfolds to the expression, such as `loss(x - 1)`. The latest definition wins."""
    for definition in reversed(definitions):
        holes: dict[str, Expr | None] = dict.fromkeys(map(bound_name, binders_of(definition)))
        if _is_distinctive(definition) and _matches(definition.body, expr, holes, {}) and all(holes.values()):
            arguments = cast(tuple[Expr, ...], tuple(holes.values()))
            return Call(definition.name, arguments) if definition.parameters else subscript(definition.name, *arguments)
    return None


def _is_distinctive(definition: Definition) -> bool:
    """`c := 2` would name every 2, and `f(t) := 2*t` the double of a vector. A domain has its own node."""
    if definition.domain or isinstance(definition.body, Name | Number):
        return False
    takes_scalars = any(not each.shape and not each.whole for each in definition.parameters)
    return not takes_scalars or any(
        isinstance(part, Call | Conditional | Divide | Norm | Power | Subscript) for part in walk(definition.body)
    )


def _matches(pattern: Any, tree: Any, holes: dict[str, Expr | None], indices: Mapping[str, str]) -> bool:
    """Fill the holes so that the pattern is the tree. `indices` pairs the names that the two have bound so far."""
    if isinstance(pattern, Name):
        if pattern.text in indices:
            return bool(tree == Name(indices[pattern.text]))
        if not isinstance(tree, Expr) or not set(indices.values()).isdisjoint(free_names(tree)):
            return False
        if pattern.text in holes:
            holes[pattern.text] = holes[pattern.text] or tree
        return holes.get(pattern.text, pattern) == tree
    if type(pattern) is not type(tree):
        return False
    if isinstance(pattern, tuple):
        pairs = zip(pattern, tree, strict=False)
        return len(pattern) == len(tree) and all(_matches(own, other, holes, indices) for own, other in pairs)
    if not isinstance(pattern, Node):
        return bool(pattern == tree)
    inner = dict(indices)
    for own, other in zip(binders_of(pattern), binders_of(tree), strict=False):
        if bound_name(other) in inner.values():
            return False
        inner[bound_name(own)] = bound_name(other)
    fields = [
        key for key in pattern.field_names if key != "span" and not (key == "index" and isinstance(pattern, Range))
    ]
    return all(_matches(getattr(pattern, key), getattr(tree, key), holes, inner) for key in fields)


def _fits(use: Expr, definition: Definition, scope: Scope) -> bool:
    """Whether a definition takes these arguments. After `f(k in Z) := k^2`, a real `x^2` is not `f(x)`."""
    if isinstance(use, Subscript):
        pairs = zip(use.indices, definition.ranges, strict=True)
        return all(_in_range(index, span, definition, scope) for index, span in pairs)
    for argument, parameter in zip(use.arguments if isinstance(use, Call) else (), definition.parameters, strict=True):
        try:
            if not same_shape(shape_of(argument, scope), parameter.shape):
                return False
            if parameter.whole and not is_whole(argument, scope):
                return False
        except InputError:  # A step can hold a name that no problem declares, such as an eliminated multiplier.
            if parameter.whole or parameter.shape:
                return False
    return True


def _in_range(index: Expr, span: Range, definition: Definition, scope: Scope) -> bool:
    """Whether the index runs over a family's range, or the family's body has no value outside that range."""
    ends = [(own.low, own.high) for text, own in scope.indices.items() if index == Name(text)]
    for part in walk(definition.body):
        if isinstance(part, Subscript) and isinstance(part.base, Name) and part.base.text in scope.declarations:
            declared = scope.declarations[part.base.text]
            axes = [*((each.low, each.high) for each in declared.ranges), *((ONE, size) for size in declared.shape)]
            ends += [axis for axis, at in zip(axes, part.indices, strict=False) if at == Name(span.index)]
    return (span.low, span.high) in ends


def _within(scope: Scope, binders: Sequence[Binder]) -> Scope:
    hidden = set(map(bound_name, binders))
    declarations = {name: each for name, each in scope.declarations.items() if name not in hidden}
    indices = {name: each for name, each in scope.indices.items() if name not in hidden}
    declarations |= {each.name: each for each in binders if isinstance(each, Declaration)}
    indices |= {each.index: each for each in binders if isinstance(each, Range)}
    return replace(scope, declarations=declarations, indices=indices)


class Folding:
    """Folds the formulas of one text, and keeps the definitions that a reader of them needs."""

    def __init__(self, nodes: Collection[Node]) -> None:
        parts = [part for node in nodes for part in walk(node)]
        own = dict.fromkeys(each for part in parts if isinstance(part, Setting) for each in part.definitions)
        applied = dict.fromkeys(part.function for part in parts if isinstance(part, Application))
        taken = all_names(*map(_without_definitions, nodes))
        built_in = {part.function for part in parts if isinstance(part, Call)}.intersection(MATRIX_FUNCTIONS)
        problems = [part for part in reversed(parts) if isinstance(part, Problem)]
        sizes = tuple(size for each in problems for size in each.setting.sizes)
        declared = [declaration for each in problems for declaration in (*each.setting.givens, *each.variables)]
        self.scope = _within(Scope(sizes), declared)
        self.names: dict[Definition, str] = {}
        for definition in own | applied:
            if definition.parameters or definition.name not in taken:
                self.names[definition] = fresh_name(definition.name, {*self.names.values(), *built_in})
        self.used: dict[str, Definition] = {}
        """By name, each after those that it rests on."""
        self.conjugated: set[str] = set()

    def folded(self, node: N) -> N:
        return cast(N, self._folded(_without_definitions(node), list(self.names), self.scope)) if self.names else node

    def _folded(self, node: Node, usable: list[Definition], scope: Scope) -> Node:
        if isinstance(node, Application):
            name = self._use(node.function)
            self.conjugated.update([name] * isinstance(node, Conjugate))
            arguments = tuple(cast(Expr, self._folded(each, usable, scope)) for each in node.arguments)
            return Call(name, arguments, conjugate=isinstance(node, Conjugate))
        for definition in reversed(usable if isinstance(node, Expr) else ()):
            use = call_of(cast(Expr, node), [replace(definition, name=self.names[definition])])
            if use and _fits(use, definition, scope):
                self._use(definition)
                return map_children(use, lambda child: self._folded(child, usable, scope))
        inner = _within(scope, binders) if (binders := binders_of(node)) else scope
        return map_children(node, lambda child: self._folded(child, _visible(usable, node), inner))

    def _use(self, definition: Definition) -> str:
        if (name := self.names[definition]) not in self.used:
            earlier = list(self.names)[: list(self.names).index(definition)]
            inner = _within(self.scope, binders_of(definition))
            body = cast(Expr, self._folded(definition.body, _visible(earlier, definition), inner))
            self.used[name] = replace(definition, name=name, body=body)
        return name


def _visible(definitions: Iterable[Definition], node: Node) -> list[Definition]:
    """The definitions that keep their meaning under the names that a node binds."""
    bound = set(map(bound_name, binders_of(node)))
    return [each for each in definitions if not bound or bound.isdisjoint((each.name, *free_names(each)))]


def _without_definitions(node: N) -> N:
    if isinstance(node, Setting):
        return replace(node, definitions=())
    return replace(node, setting=_without_definitions(node.setting)) if isinstance(node, Problem) else node
