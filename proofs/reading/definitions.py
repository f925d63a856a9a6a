"""What may be defined, in a problem or a proof. A definition can use only earlier ones."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from proofs.language.errors import InputError
from proofs.language.functions import PROPERTIES, given_function
from proofs.language.predefined import predefined
from proofs.language.scope import Scope
from proofs.language.sets import check_name_of_set, is_set
from proofs.language.shapes import FUNCTIONS, check_binders, check_shapes, shape_of
from proofs.language.syntax import (
    COUNTING_FUNCTIONS,
    MATRIX_FUNCTIONS,
    Call,
    Definition,
    FunctionParameter,
    Node,
    Predicate,
    Statement,
    remembered,
)
from proofs.language.trees import binders_of, called, free_names, walk
from proofs.meaning.unfolding import check_whole_arguments, unfold

_BUILT_IN = {*FUNCTIONS, "if", "prod", "vector"}.difference(MATRIX_FUNCTIONS, COUNTING_FUNCTIONS)


def as_property(definition: Definition, earlier: Sequence[Definition]) -> Definition:
    """A body such as `good(u, 1)` is a statement if `good` is a property."""
    body = definition.body
    properties = dict.fromkeys(PROPERTIES, True) | {each.name: isinstance(each.body, Statement) for each in earlier}
    if isinstance(body, Call) and properties.get(body.function):
        return replace(definition, body=Predicate(body.function, body.arguments, span=body.span))
    return definition


def check_new_name(name: str, place: Node, scope: Scope, definitions: Sequence[Definition]) -> None:
    if name in scope.names or any(name == definition.name for definition in definitions):
        raise InputError(f"`{name}` is already in use", place.span, "Choose another name.")


def check_definition(definition: Definition, scope: Scope, earlier: Sequence[Definition]) -> None:
    """Refuse a definition that takes a name in use, or that mentions anything but what is already there."""
    check_new_name(definition.name, definition, scope, earlier)
    if definition.parameters and definition.name in _BUILT_IN:
        raise InputError(f"`{definition.name}` is a built-in function", definition.span, "Choose another name.")
    for each in definition.parameters:
        if isinstance(each, FunctionParameter) and each.name in {*_BUILT_IN, *FUNCTIONS, *PROPERTIES}:
            raise InputError(f"`{each.name}` is a built-in function", each.span, "Choose another name.")
    if isinstance(definition.body, Statement) and not definition.parameters:
        raise InputError("a property needs a parameter", definition.span, "Write it as `define small(t) := t < 1`.")
    plain = not any(each.ranges or isinstance(each, FunctionParameter) for each in definition.parameters)
    if definition.domain and (isinstance(definition.body, Statement) or not plain):
        mend = "Only a function of numbers and vectors has a domain. Write a family as `(S[i] in Z for i in 1..n)`."
        raise InputError("a parameter cannot be restricted here", definition.span, mend)
    tree = unfold(definition, earlier)
    inner = check_binders(binders_of(tree), scope)
    for bounds in tree.domain:
        check_shapes(bounds, inner)
    if isinstance(tree.body, Statement):
        check_shapes(tree.body, inner)
    else:
        shape_of(tree.body, inner)
        if not binders_of(tree) and is_set(tree.body, inner):
            check_name_of_set(definition.name, definition.span)
    check_whole_arguments(definition, scope, earlier)
    check_order(definition, earlier)


@remembered
def _calls(node: Node) -> frozenset[str]:
    """The functions and properties in a tree, but for its parameters."""
    return called(node).difference(part.name for part in walk(node) if isinstance(part, FunctionParameter))


def check_order(definition: Definition, earlier: Sequence[Node]) -> None:
    """Refuse a name that its own definition or an earlier line uses: that line would change, or unfold for ever."""
    kind = _calls if definition.parameters else free_names
    if any(definition.name in kind(each) for each in (*earlier, definition)):
        mend = "A definition can use only those above it."
        raise InputError(f"`{definition.name}` is used before it is defined", definition.span, mend)


def check_one_meaning(uses: Sequence[Node], in_force: Sequence[Definition], all_defined: Collection[str]) -> None:
    """Refuse a function such as `cosh` that has its built-in meaning here, and the file's own elsewhere."""
    hidden = set(all_defined).difference(each.name for each in in_force)
    for node in (*uses, *in_force):
        for name in sorted(_calls(node) & hidden):
            cause = f"`{name}` is the built-in function here, but the file defines it elsewhere"
            raise InputError(cause, node.span, "Choose another name for your own.")


def is_given(definition: Definition) -> bool:
    return given_function(definition) is not None


def used_definitions(nodes: Sequence[Node], definitions: Sequence[Definition]) -> tuple[Definition, ...]:
    """The definitions of quantities that the trees rest on, predefined ones included, each with its body unfolded."""
    calls, names = {name for node in nodes for name in _calls(node)}, {n for node in nodes for n in free_names(node)}
    found = []
    for definition in reversed(definitions):
        if definition.name in (calls if definition.parameters else names):
            calls = (calls | _calls(definition)) - {definition.name}
            names.update(free_names(definition))
            found.append(unfold(definition, definitions))
    found += [each for each in predefined() if each.name in calls] if calls.difference(FUNCTIONS) else []
    return tuple(each for each in reversed(found) if not isinstance(each.body, Statement) and not is_given(each))
