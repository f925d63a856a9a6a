"""Defined names are abbreviations: they are replaced by what they stand for before anything is checked.

This file is trusted, as the translation to the kernel is. A definition can use only earlier ones, so unfolding ends.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast

from proofs.language.definedness import Condition, conditions
from proofs.language.errors import InputError
from proofs.language.scope import Scope
from proofs.language.shapes import FUNCTIONS, check_binders, check_shapes, shape_of
from proofs.language.syntax import (
    Call,
    Comparison,
    Constraint,
    Declaration,
    Expr,
    Name,
    Node,
    Predicate,
    Quantified,
    Range,
    Setting,
    Statement,
    Subscript,
)
from proofs.language.trees import Family, bound_name, free_names, free_occurrences, map_children, substitute, walk
from proofs.prover.results import Claim
from proofs.prover.steps import Definition, Labelled

MAX_UNFOLDED_NODES = 20_000

N = TypeVar("N", bound=Node)
_BUILT_IN = (*FUNCTIONS, "if", "prod", "vector")


def unfold(node: N, definitions: Sequence[Definition]) -> N:
    """The tree with no defined name left in it."""
    functions = {each.name: each for each in definitions if each.parameters}
    values = {each.name: each for each in definitions if not each.parameters}
    original = node
    while True:
        parts = list(walk(node))
        if len(parts) > MAX_UNFOLDED_NODES:
            raise InputError(f"this unfolds to more than the limit of {MAX_UNFOLDED_NODES:,} parts", original.span)
        # Functions go first, because a defined family can be an argument under its bare name.
        called = {name for name in map(_called, parts) if name in functions}
        if called:
            node = substitute(_marked(node, functions), {f"{name}()": _family(functions[name]) for name in called})
        elif used := _used_values(node, parts, values):
            node = substitute(node, {name: _family(values[name]) for name in used})
        else:
            return node


def _called(node: Node) -> str | None:
    return node.function if isinstance(node, Call) else node.name if isinstance(node, Predicate) else None


def _family(definition: Definition) -> Family:
    names = tuple(map(bound_name, (*definition.parameters, *definition.ranges)))
    return Family(names, cast(Expr, definition.body))


def _marked(node: N, functions: Mapping[str, Definition]) -> Any:
    """Each use of a function as a subscript of a name that nothing can bind, which substitution then replaces."""
    node = map_children(node, lambda child: _marked(child, functions))
    if not isinstance(node, Call | Predicate) or (definition := functions.get(_called(node) or "")) is None:
        return node
    _check_call(node, definition)
    return Subscript(Name(f"{definition.name}()"), node.arguments, span=node.span)


def _check_call(node: Call | Predicate, definition: Definition) -> None:
    if isinstance(node, Predicate) != isinstance(definition.body, Statement):
        kind = "a quantity, not a property" if isinstance(node, Predicate) else "a property, not a quantity"
        raise InputError(f"`{definition.name}` is {kind}", node.span)
    if len(node.arguments) != len(definition.parameters):
        names = ", ".join(map(bound_name, definition.parameters))
        raise InputError("this has the wrong number of arguments", node.span, f"It is {definition.name}({names}).")


def _used_values(node: Node, parts: Sequence[Node], values: Mapping[str, Definition]) -> set[str]:
    if not any(isinstance(part, Name) and part.text in values for part in parts):
        return set()
    uses = [name for name in free_occurrences(node) if name.text in values]
    counts = {id(part.base): len(part.indices) for part in parts if isinstance(part, Subscript)}
    for name in uses:
        if (ranges := values[name.text].ranges) and counts.get(id(name)) != len(ranges):
            member = f"{name.text}[{','.join(range_.index for range_ in ranges)}]"
            raise InputError(f"`{name.text}` is a family", name.span, f"Write a member of it, such as {member}.")
    return {name.text for name in uses}


def unfold_head(statement: Statement, definitions: Sequence[Definition]) -> Statement:
    """The statement with its outermost property written out, and all other defined names kept."""
    by_name = {each.name: each for each in definitions}
    while isinstance(statement, Predicate):
        definition = by_name[statement.name]
        arguments = dict(zip(map(bound_name, definition.parameters), statement.arguments, strict=True))
        statement = substitute(cast(Statement, definition.body), arguments)
    return statement


def as_property(definition: Definition, earlier: Sequence[Definition]) -> Definition:
    """A body such as `good(u, 1)` is a statement if `good` is a property."""
    body = definition.body
    if isinstance(body, Call) and any(d.name == body.function and isinstance(d.body, Statement) for d in earlier):
        return replace(definition, body=Predicate(body.function, body.arguments, span=body.span))
    return definition


def as_tree(definition: Definition) -> Quantified:
    """The body under its parameters and indices, so that its free names and sizes can be found."""
    binders = (*definition.parameters, *definition.ranges)
    return Quantified("forall", binders, cast(Statement, definition.body), span=definition.span)


def check_new_name(name: str, place: Node | Definition, scope: Scope, definitions: Sequence[Definition]) -> None:
    if name in scope.names or any(name == definition.name for definition in definitions):
        raise InputError(f"`{name}` is already in use", place.span, "Choose another name.")


def check_definition(definition: Definition, scope: Scope, earlier: Sequence[Definition]) -> None:
    """Refuse a definition that takes a name in use, or that mentions anything but what is already there."""
    check_new_name(definition.name, definition, scope, earlier)
    if definition.parameters and definition.name in _BUILT_IN:
        raise InputError(f"`{definition.name}` is a built-in function", definition.span, "Choose another name.")
    if isinstance(definition.body, Statement) and not definition.parameters:
        raise InputError("a property needs a parameter", definition.span, "Write it as `define small(t) := t < 1`.")
    tree = unfold(as_tree(definition), earlier)
    inner = check_binders(tree.binders, scope)
    if isinstance(definition.body, Statement):
        check_shapes(tree.body, inner)
    else:
        shape_of(cast(Expr, tree.body), inner)


def plain_setting(
    setting: Setting, hypotheses: Sequence[Labelled], definitions: Sequence[Definition]
) -> tuple[Setting, tuple[Statement, ...]]:
    """The unfolded setting with each hypothesis that is a comparison as an assumption, and the other hypotheses."""
    assumptions: list[Constraint] = []
    others: list[Statement] = []
    for hypothesis in hypotheses:
        statement = body = unfold(hypothesis.statement, definitions)
        ranges: tuple[Range, ...] = ()
        if isinstance(statement, Quantified) and statement.quantifier == "forall":
            ranges = tuple(binder for binder in statement.binders if isinstance(binder, Range))
            body = statement.body if ranges == statement.binders else statement
        if isinstance(body, Comparison):
            assumptions.append(Constraint(body, ranges, span=hypothesis.statement.span))
        else:
            others.append(statement)
    givens = tuple(unfold(given, definitions) for given in setting.givens)
    return Setting(setting.sizes, givens, tuple(assumptions)), tuple(others)


def plain_form(claim: Claim) -> tuple[Setting, tuple[Statement, ...], Statement]:
    """The claim's setting, its hypotheses that are not comparisons, and its statement, all unfolded."""
    setting, others = plain_setting(claim.setting, claim.hypotheses, claim.definitions)
    return setting, others, unfold(claim.statement, claim.definitions)


def family_conditions(statement: Statement, scope: Scope, definitions: Sequence[Definition]) -> list[Condition]:
    """That each member of a defined family which the statement uses is within the family's ranges."""
    families = [each for each in definitions if each.ranges]
    names = {family.name for family in families}
    partly = unfold(statement, [each for each in definitions if not each.ranges]) if families else statement
    if names.isdisjoint(free_names(partly)):
        return []
    members = {Name(name) for name in names}
    for family in families:
        tree = unfold(as_tree(family), definitions)
        shape = shape_of(cast(Expr, tree.body), scope.declare(*tree.binders))
        scope = scope.declare(Declaration(family.name, tuple(unfold(r, definitions) for r in family.ranges), shape))
    return [
        replace(need, requirement=unfold(need.statement, definitions), guards=())
        for need in conditions(partly, scope)
        if need.kind == "index" and isinstance(need.subject, Subscript) and need.subject.base in members
    ]
