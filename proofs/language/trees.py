"""Walking, rebuilding and substituting in syntax trees."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, filterfalse, repeat
from operator import is_not
from typing import Any, TypeVar, cast

from proofs.language.syntax import (
    LENGTH,
    MEMBERS,
    Application,
    Call,
    Comparison,
    Constraint,
    Declaration,
    Definition,
    Expectation,
    Expr,
    Fold,
    Name,
    Node,
    Number,
    Predicate,
    Problem,
    Quantified,
    Range,
    Setting,
    Signature,
    Space,
    Subscript,
    remembered,
)

N = TypeVar("N", bound=Node)
Binder = Range | Declaration
_BINDING = (Fold, Constraint, Declaration, Quantified, Expectation, Definition)


@dataclass(frozen=True)
class Family:
    """A replacement for `x[i,j]`: the `body`, with `indices` standing for the subscripts."""

    indices: tuple[str, ...]
    body: Expr


@remembered
def children(node: Node) -> tuple[Node, ...]:
    found: list[Node] = []
    for key in node.field_names:
        value = getattr(node, key)
        if isinstance(value, Node):
            found.append(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], Node):
            found += value
    return tuple(found)


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    """The node with each child changed. Bound names get no special care."""
    values, changed = {}, False
    for key in node.field_names:
        values[key] = value = getattr(node, key)
        if isinstance(value, Node):
            values[key] = new = change(value)
            changed |= new is not value
        elif type(value) is tuple and value and isinstance(value[0], Node):
            values[key] = parts = tuple(map(change, value))
            changed = changed or any(map(is_not, parts, value))
    return type(node)(**values) if changed else node


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, parents first."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += children(current)[::-1]


@remembered
def called(node: Node) -> frozenset[str]:
    """The functions and properties that a tree uses by name."""
    uses = (part for part in walk(node) if isinstance(part, Call | Predicate))
    return frozenset(use.function if isinstance(use, Call) else use.name for use in uses)


def bound_name(binder: Binder) -> str:
    return binder.index if isinstance(binder, Range) else binder.name


def binders_of(node: Node) -> tuple[Binder, ...]:
    """What a node binds, for its later binders and for its other children."""
    match node:
        case _ if not isinstance(node, _BINDING):
            return ()
        case Quantified():
            return node.binders
        case Expectation():
            return node.draws
        case Definition():
            return (*node.parameters, *node.ranges)
    return node.ranges


def governed(node: Node) -> Sequence[Node]:
    """The children of a node that are not its binders."""
    if not (binders := set(map(id, binders_of(node)))):
        return children(node)
    return [child for child in children(node) if id(child) not in binders]


def scoped_children(node: Node) -> Iterator[tuple[Node, frozenset[str]]]:
    """Each child, with the names that the node binds in it. A declaration binds its own name in its bounds."""
    bound: frozenset[str] = frozenset()
    for binder in binders_of(node):
        yield binder, bound
        bound |= {bound_name(binder)}
    yield from zip(governed(node), repeat(bound | {node.name} if isinstance(node, Declaration) else bound))


def free_occurrences(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[Name]:
    """Each use of a name that the node does not bind."""
    if isinstance(node, Name):
        if node.text not in bound:
            yield node
        return
    for child, own in scoped_children(node):
        if not bound.issuperset(free_names(child)):
            yield from free_occurrences(child, bound | own)


@remembered
def free_names(node: Node) -> tuple[str, ...]:
    """The names that a node uses and does not bind, in order of first use."""
    if isinstance(node, Name):
        return (node.text,)
    if not isinstance(node, _BINDING):
        return tuple(dict.fromkeys(chain.from_iterable(map(free_names, children(node)))))
    found: list[str] = []
    for child, bound in scoped_children(node):
        found += filterfalse(bound.__contains__, free_names(child))
    return tuple(dict.fromkeys(found))


def circular(declaration: Declaration) -> Name | None:
    """A use of the declared name in its own ranges, shape, set or bounds, where it could mean either of two things."""
    sides = list(declaration.bounds.operands if declaration.bounds else ())
    subject = next((side for side in sides if getattr(side, "base", side) == Name(declaration.name)), None)
    parts = [*declaration.ranges, *declaration.shape, *declaration.values, *(s for s in sides if s is not subject)]
    return next((name for part in parts for name in free_occurrences(part) if name.text == declaration.name), None)


def member_shape(declaration: Declaration, indices: Sequence[Expr]) -> tuple[Expr, ...]:
    """The sizes of one member: `p[h+1]` for `w[h+1]`, after `w[g] in R^(p[g]) for g in 1..G`."""
    if not declaration.shape:
        return ()
    at = {range_.index: index for range_, index in zip(declaration.ranges, indices, strict=True)}
    return tuple(
        size if isinstance(size, Name) and size.text not in at else substitute(size, at) for size in declaration.shape
    )


def find_sizes(nodes: Sequence[Node], known: Sequence[str] = ()) -> tuple[str, ...]:
    """Those known, and the names that stand in a shape or at the end of a range, and that nothing declares or binds."""
    declared = frozenset(node.name for node in nodes if isinstance(node, Declaration))
    sizes = dict.fromkeys(known)
    for node in (node for node in nodes if set(free_names(node)).difference(declared, sizes)):
        undeclared = {id(name) for name in free_occurrences(node, declared)}
        undeclared.difference_update(id(name) for part in walk(node) if is_extent_of(part) for name in walk(part))
        for extent in _extents(node):
            sizes.update((name.text, None) for name in free_occurrences(extent) if id(name) in undeclared)
    return tuple(sizes)


def is_extent_of(node: Node) -> bool:
    """Whether it is the end of a range that a set or a distribution gives, whose name is therefore no size."""
    return isinstance(node, Call) and node.function in (MEMBERS, LENGTH)


def _extents(node: Node) -> Iterator[Node]:
    for part in walk(node):
        if isinstance(part, Range | Space):
            yield part
        elif isinstance(part, Declaration):
            yield from (*part.ranges, *part.shape)
        elif isinstance(part, Call) and part.function in ("ones", "eye"):
            yield part


def problem_sizes(problem: Problem) -> tuple[str, ...]:
    """The sizes that a problem's text shows. Assuming `n >= 1` shows one that no shape or range has."""
    setting = problem.setting
    nodes = [*setting.givens, *setting.assumptions, *problem.variables, problem.objective, *problem.constraints]
    nodes += setting.functions
    declared, sizes = {each.name for each in (*setting.givens, *problem.variables)}, list(find_sizes(nodes))
    for assumption in setting.assumptions:
        match assumption:
            case Constraint(Comparison([Name(name), Number(least)], [">="]), []) if least >= 1 and name not in declared:
                sizes.append(name)
    return tuple(dict.fromkeys(sizes))


def all_names(*nodes: Node) -> set[str]:
    """Every name in the nodes: used, bound, declared or a label."""
    names: set[str] = set()
    for node in chain.from_iterable(map(walk, nodes)):
        match node:
            case (
                Name(name)
                | Range(name)
                | Declaration(name)
                | Definition(name)
                | Signature(name)
                | Constraint(label=str(name))
            ):
                names.add(name)
            case Setting(sizes):
                names.update(sizes)
    return names


def fresh_name(stem: str, taken: Collection[str]) -> str:
    """`stem`, or else the first of `stem1`, `stem2`, ... that is not taken."""
    return next(name for name in chain([stem], (f"{stem}{k}" for k in count(1))) if name not in taken)


def unused_name(stems: Sequence[str], taken: Collection[str]) -> str:
    """The first of the stems that is not taken, or else the first of all with a number."""
    return next((stem for stem in stems if stem not in taken), fresh_name(stems[0], taken))


def fresh_index(taken: Collection[str], preferred: Sequence[str] = ()) -> str:
    """A name for an index, as a person would choose it."""
    return next((name for name in (*preferred, *"ijklpqrst") if name not in taken), fresh_name("i", {*taken, "i"}))


def substitute(node: N, replacements: Mapping[str, Expr | Family]) -> N:
    """Replace free names, all at once. A bound name that would capture a replacement's is renamed."""
    if isinstance(node, Problem | Setting):
        return map_children(node, lambda child: substitute(child, replacements))
    return cast(N, _substitute(node, replacements))


def opened(use: Application) -> tuple[Expr, tuple[Comparison, ...]]:
    """The body and the stated domain of a definition at a use's arguments: `x^3` and `x >= 0` for `cube(x)`."""
    function = use.function
    arguments = dict(zip(map(bound_name, function.parameters), use.arguments, strict=True))
    return substitute(cast(Expr, function.body), arguments), tuple(substitute(b, arguments) for b in function.domain)


def _substitute(node: Node, replacements: Mapping[str, Expr | Family]) -> Node:
    if replacements.keys().isdisjoint(free_names(node)):
        return node
    match node:
        case Name(name) if name in replacements:
            return _applied(replacements[name], (), node)
        case Subscript(Name(name), indices) if isinstance(replacements.get(name), Family):
            return _applied(replacements[name], tuple(substitute(index, replacements) for index in indices), node)
        case _ if isinstance(node, _BINDING):
            return _substitute_under_binders(node, replacements)
    return map_children(node, lambda child: _substitute(child, replacements))


def _applied(replacement: Expr | Family, indices: tuple[Expr, ...], place: Node) -> Expr:
    if not isinstance(replacement, Family):
        return replacement
    arity = len(replacement.indices)
    if len(indices) < arity:
        raise ValueError(f"a family with {arity} indices cannot replace {place}")
    member = substitute(replacement.body, dict(zip(replacement.indices, indices, strict=False)))
    return Subscript(member, indices[arity:]) if indices[arity:] else member


def _names_in(replacement: Expr | Family) -> set[str]:
    if isinstance(replacement, Family):
        return set(free_names(replacement.body)) - set(replacement.indices)
    return set(free_names(replacement))


def _substitute_under_binders(node: Node, replacements: Mapping[str, Expr | Family]) -> Node:
    inner = {name: replacements[name] for name in free_names(node) if name in replacements}
    incoming = set().union(*map(_names_in, inner.values()))
    taken = set() if incoming.isdisjoint(map(bound_name, binders_of(node))) else incoming | all_names(node)
    binders: list[Binder] = []
    for binder in binders_of(node):
        name = renamed = bound_name(binder)
        if name in incoming:
            renamed = fresh_index(taken) if isinstance(binder, Range) else fresh_name(name, taken)
            taken.add(renamed)
        binders.append(substitute(rename_binder(binder, renamed), inner))
        inner = {key: value for key, value in inner.items() if key != name}
        if renamed != name:
            inner[name] = Name(renamed)
    if isinstance(node, Declaration):
        inner.pop(node.name, None)
    remaining = iter(binders)
    return map_children(node, lambda child: next(remaining) if isinstance(child, Binder) else _substitute(child, inner))


def rename_binder(binder: N, name: str) -> N:
    """A range or a declaration that introduces another name."""
    if isinstance(binder, Range):
        return replace(binder, index=name)
    if isinstance(binder, Declaration):
        return replace(binder, name=name, bounds=binder.bounds and substitute(binder.bounds, {binder.name: Name(name)}))
    raise TypeError(f"{type(binder).__name__} binds no name")


def unshadowed(node: N, taken: Collection[str]) -> N:
    """The same tree, with no index named as anything around it."""
    if isinstance(node, Fold | Constraint):
        binder: Fold | Constraint = node
        for position, axis in enumerate(binder.ranges):
            if axis.index in taken:
                binder = _with_index(binder, position, fresh_index({*taken, *all_names(binder)}))
            taken = {*taken, binder.ranges[position].index}
        return cast(N, map_children(binder, lambda child: unshadowed(child, taken)))
    return map_children(node, lambda child: unshadowed(child, taken))


def _with_index(node: Fold | Constraint, position: int, name: str) -> Fold | Constraint:
    ranges = node.ranges
    later: Fold | Constraint = replace(node, ranges=ranges[position + 1 :])
    later = substitute(later, {ranges[position].index: Name(name)})
    return replace(later, ranges=(*ranges[:position], replace(ranges[position], index=name), *later.ranges))
