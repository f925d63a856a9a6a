"""Read one logical line as an expression, a statement, a declaration or a constraint.

Names are not looked up here; `checking` does that.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

from proofs.language.builder import CONNECTIVES, Builder, parts_of, ungrouped
from proofs.language.errors import InputError, Source, Span
from proofs.language.filters import filtered
from proofs.language.functions import PROPERTIES
from proofs.language.grammar import parse_tree
from proofs.language.parse_trees import Tree
from proofs.language.syntax import (
    Constraint,
    Declaration,
    Defining,
    Definition,
    Expr,
    FunctionParameter,
    Name,
    Predicate,
    Range,
    Signature,
    Space,
    Statement,
    Subscript,
    Subset,
)
from proofs.language.tokens import Words, span_of, tokens, whole

Text = Span | Words | str

_DEFINITIONS = "Write `c := ...`, `f(u in R^d, t) := ...` or `z[i] := ... for i in 1..n`."
_SIGNATURES = "Write `f: R^n -> R, convex`, or `loss: R -> R, convex`."
_STATEMENTS = ("comparison", "family", "forall", "exists", "in_space", "in_range", "in_set", "inclusion", *CONNECTIVES)


def parse_expression(text: Text) -> Expr:
    builder, tree = _unlabelled(text)
    return builder.expression(tree)


def parse_statement(text: Text) -> Statement:
    builder, tree = _unlabelled(text)
    return builder.statement(tree)


def parse_labelled(text: Text) -> tuple[str | None, Statement]:
    """`label: statement`, where the label may be absent."""
    builder, (*label, body) = _parse(text, "line")
    return builder.member(label[0])[0] if label else None, builder.statement(body)


def parse_constraint(text: Text) -> Constraint:
    builder, (*label, body) = _parse(text, "line")
    return _constraint(builder, label[0] if label else None, body)


def _constraint(builder: Builder, label: Tree | None, tree: Tree) -> Constraint:
    span, ranges, condition = builder.span(tree), cast(tuple[Range, ...], ()), None
    if tree.data == "family":
        tree, (ranges, condition) = parts_of(tree)[0], builder.filtered_ranges(parts_of(tree)[1])
    tree = ungrouped(tree)
    if tree.data != "comparison":
        mend = "Write one comparison on each line, such as `A*x <= b` or `0 <= t <= 1`."
        if tree.data in ("in_space", "in_set"):
            mend = f"Declarations belong under `given` or `variables`. {mend}"
        raise InputError("expected a comparison", builder.span(tree), mend)
    comparison = builder.comparison(tree) if condition is None else filtered(builder.comparison(tree), condition)
    if label is None:
        return Constraint(comparison, ranges, span=span)
    name, indices = builder.member(label)
    ranges = builder.in_order(ranges, name, indices, label) if indices else ranges
    return Constraint(comparison, ranges, name, span=replace(span, start=label.start_pos))


def parse_declaration(text: Text) -> Declaration:
    builder, (head, *qualifiers, ranges) = _parse(text, "declaration")
    declaration = builder.declaration(head, builder.ranges(ranges) if ranges else ())
    for qualifier in qualifiers:
        declaration = builder.qualified(declaration, qualifier)
    return declaration


def parse_definition(text: Text) -> Definition:
    """What follows `define` or `let`."""
    span = _place(text)
    builder, (name, head, body) = _defining(span if isinstance(text, str) else text)
    if head is not None and head.data == "indices":
        ranges = builder.ranges(parts_of(body)[1]) if body.data == "family" else ()
        if builder.expressions(parts_of(head)) != tuple(Name(range_.index) for range_ in ranges):
            raise InputError("each index needs one range, in the same order", builder.span(head), _DEFINITIONS)
        return Definition(str(name), builder.expression(parts_of(body)[0]), ranges=ranges, span=span)
    declared = [_parameter(builder, part) for part in parts_of(head)] if head else []
    if head and len({each.name for each in declared}) < len(declared):
        raise InputError("two parameters have the same name", builder.span(head))
    return Definition(
        str(name),
        builder.statement(body) if ungrouped(body).data in _STATEMENTS else builder.expression(body),
        tuple(replace(each, bounds=None) for each in declared),
        domain=tuple(each.bounds for each in declared if each.bounds and not isinstance(each, Subset)),
        span=span,
    )


def parse_equation(line: Words) -> Constraint:
    """One line of a definition by recursion: `x[0] := a`, or `x[t+1] := x[t]/2 for t in 0..T-1`."""
    span = span_of(line)
    builder, (name, head, body) = _defining(line)
    if head is None or head.data != "indices":
        raise InputError(f"`{name}` needs its index here", span, _DEFINITIONS)
    body, ranges = (parts_of(body)[0], builder.ranges(parts_of(body)[1])) if body.data == "family" else (body, ())
    member = Subscript(Name(str(name), span=span), builder.expressions(parts_of(head)), span=builder.span(head))
    return Constraint(Defining((member, builder.expression(body)), ("=",), span=span), ranges, span=span)


def _defining(line: Span | Words) -> tuple[Builder, list[Any]]:
    if ":=" not in "".join(token.text for token in tokens(line)[1:-1]):
        raise InputError("expected a name, `:=` and what the name stands for", _place(line), _DEFINITIONS)
    return _parse(line, "definition")


def _parameter(builder: Builder, tree: Tree) -> Declaration:
    tree = ungrouped(tree)
    parts, span = parts_of(tree), builder.span(tree)
    match tree.data:
        case "name":
            return Declaration(str(parts[0]), span=span)
        case "family":
            return builder.declaration(parts[0], builder.ranges(parts[1]))
        case "function":
            function = _signature(builder, *parts)
            return FunctionParameter(function.name, shape=function.values.sizes, spaces=function.spaces, span=span)
        case "in_set" | "inclusion":
            mend = "Give its shape, as in `k in Z` or `u in R^d`, or the bounds of a scalar, as in `t >= 0`."
            raise InputError("a parameter cannot be restricted to a set", span, mend)
    return builder.declaration(tree, ())


def parse_signature(text: Text) -> Signature:
    """A problem's `f: R^n -> R, convex`."""
    function, properties = parse_function(text)
    if function.values.sizes:
        raise InputError("a given function takes reals, and has one real value", function.span, _SIGNATURES)
    for each in (each for each in properties if each.name != "convex"):
        raise InputError(f"a problem's function has no property `{each.name}`", each.span, _SIGNATURES)
    return replace(function, convex=bool(properties))


def parse_function(text: Text) -> tuple[Signature, list[Predicate]]:
    """`f: R^d -> R, convex, smooth(L)` gives the function, and `convex(f)` and `smooth(f, L)`."""
    builder, (name, spaces, values, *others) = _parse(text, "signature")
    properties = []
    for tree in others:
        parts, span = parts_of(tree), builder.span(tree)
        words = "_".join(part for part in parts if isinstance(part, str))
        constants = builder.expressions([part for part in parts if not isinstance(part, str)])
        if PROPERTIES.get(words) != len(constants):
            mend = "It can be convex. In a proof it can also be differentiable, smooth(L) and strongly convex(mu)."
            raise InputError(f"a function has no property `{span.text}`", span, mend)
        properties.append(Predicate(words, (Name(str(name), span=span), *constants), span=span))
    return _signature(builder, name, spaces, values), properties


def _signature(builder: Builder, name: Any, spaces: Tree, values: Tree) -> Signature:
    span = replace(builder.span(values), start=name.start_pos)
    found = [builder.space(factor) for space in (*parts_of(spaces), values) for factor in _factors(space)]
    if values.data == "times" or any(is_whole for _, is_whole in found):
        raise InputError("a given function takes reals, and has one real value", span, _SIGNATURES)
    *taken, given = (Space(shape) for shape, _ in found)
    return Signature(str(name), tuple(taken), values=given, span=span)


def declares_function(line: Span | Words) -> bool:
    return any(token.is_mark("->") for token in tokens(line))


def parse_mapping(text: Text) -> tuple[tuple[str, ...], Expr]:
    """The parameters and the body of `u -> norm(u, 1)`."""
    builder, (*names, body) = _parse(text, "mapping")
    return tuple(map(str, names)), builder.expression(body)


def _factors(tree: Tree) -> list[Tree]:
    return [factor for part in parts_of(tree) for factor in _factors(part)] if tree.data == "times" else [tree]


def parse_binders(text: Text) -> tuple[Range | Declaration, ...]:
    """What stands between a quantifier and its colon."""
    builder, binders = _parse(text, "binders")
    return tuple(map(builder.binder, binders))


def _place(text: Text) -> Span:
    return whole(Source("input", text)) if isinstance(text, str) else text if isinstance(text, Span) else span_of(text)


def _parse(text: Text, start: str) -> tuple[Builder, list[Any]]:
    span = _place(text)
    return Builder(span.source), parse_tree(span if isinstance(text, str) else text, start).children


def _unlabelled(text: Text) -> tuple[Builder, Tree]:
    builder, (*label, body) = _parse(text, "line")
    if label:
        raise InputError("a label cannot stand here", builder.span(label[0]), "Remove it and its colon.")
    return builder, body
