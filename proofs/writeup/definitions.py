"""Defined names in a document: each formula uses them, and each is stated where it first appears."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass, replace
from typing import Any, cast

from proofs.language.build import compare, forall, multiply, subscript, subtract
from proofs.language.folding import Folding
from proofs.language.shapes import FUNCTIONS
from proofs.language.source import bounded_parameters
from proofs.language.syntax import (
    Call,
    Connective,
    Declaration,
    Definition,
    Expr,
    Name,
    Node,
    Predicate,
    Range,
    Statement,
    Subscript,
)
from proofs.language.trees import all_names, fresh_name, walk
from proofs.writeup.document import Block, Display, Paragraph, Program, Result, Scope, Table


def defining(definition: Definition) -> Statement:
    """The equation or equivalence that a definition stands for."""
    parameters: tuple[Expr, ...] = tuple(Name(parameter.name) for parameter in definition.parameters)
    if isinstance(definition.body, Statement):
        return Connective("iff", (Predicate(definition.name, parameters), definition.body))
    head = Call(definition.name, parameters) if parameters else Name(definition.name)
    member = subscript(head, *(span.index for span in definition.ranges)) if definition.ranges else head
    domain = [each for each in bounded_parameters(definition) if each.bounds or _may_seem_real(each, definition)]
    return forall([*definition.ranges, *domain], compare(member, "=", definition.body))


def _may_seem_real(parameter: Declaration, definition: Definition) -> bool:
    """Whether it is whole, and the body does not show that by using it as an index or handing it on."""
    places = (
        node.indices if isinstance(node, Subscript) else node.arguments if isinstance(node, Call) else (node,)
        for node in walk(definition.body)
        if isinstance(node, Subscript | Range) or (isinstance(node, Call) and node.function not in FUNCTIONS)
    )
    return parameter.whole and not any(parameter.name in all_names(part) for place in places for part in place)


def _defining_conjugate(definition: Definition) -> Statement:
    t, *others = (Name(parameter.name) for parameter in definition.parameters)
    s = Name(fresh_name("s", all_names(definition)))
    supremum = Call("sup over", (subtract(multiply(s, t), Call(definition.name, (t, *others))), t))
    return compare(Call(definition.name, (s, *others), conjugate=True), "=", supremum)


def with_definitions(blocks: Sequence[Block], nodes: Sequence[Node]) -> tuple[Block, ...]:
    """The blocks of one scope, which hold `nodes`, with the definitions of its problems folded and stated."""
    folding = Folding(nodes)
    return tuple(_stated(blocks, folding) if folding.names else blocks)


def _stated(blocks: Sequence[Block], folding: Folding) -> Iterator[Block]:
    stated: set[Statement] = set()
    for block in blocks:
        yield _folded(block, folding)
        if _ends_a_sentence(block) or block is blocks[-1]:
            conjugates = [
                _defining_conjugate(each) for each in folding.used.values() if each.name in folding.conjugated
            ]
            if new := [each for each in (*map(defining, folding.used.values()), *conjugates) if each not in stated]:
                yield Paragraph("Here")
                yield Display(tuple(new), end=".")
                if not set(new).isdisjoint(conjugates):
                    yield Paragraph("The supremum is over the function's domain, and has to be finite.")
                stated.update(new)


def _ends_a_sentence(block: Block) -> bool:
    return block.end == "." if isinstance(block, Display | Program) else isinstance(block, Result | Table)


def _folded(thing: Any, folding: Folding) -> Any:
    if isinstance(thing, Node):
        return folding.folded(thing)
    if isinstance(thing, tuple):
        return tuple(_folded(part, folding) for part in thing)
    if not is_dataclass(thing) or isinstance(thing, Scope):
        return thing
    return replace(cast(Any, thing), **{name: _folded(value, folding) for name, value in vars(thing).items()})
