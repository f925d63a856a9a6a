"""Read the parts of a line: labelled statements, reasons and the values of an example."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from proofs.language.builder import exact_number
from proofs.language.errors import InputError, Span
from proofs.language.limits import MAX_NESTING
from proofs.language.parser import parse_expression, parse_labelled
from proofs.language.syntax import Expr, Name
from proofs.language.tokens import Token, Words, span_of
from proofs.language.trees import map_children
from proofs.prover.lines import (
    bracketed,
    find,
    opens,
    outside_brackets,
    required,
    split_at,
)
from proofs.prover.steps import Combination, Labelled, NamedUse, Reason, Use


def assignment(words: Words) -> tuple[str, Words] | None:
    """The name and the value in `name := value` or `grad(f) := value`."""
    cut = 4 if opens(words, "grad") and len(words) > 4 and words[1].is_mark("(") and words[3].is_mark(")") else 1
    if len(words) > cut + 2 and words[0].kind == "name" and words[cut].is_mark(":") and words[cut + 1].is_mark("="):
        return "".join(word.text for word in words[:cut]), words[cut + 2 :]
    return None


def read_labelled(words: Words) -> Labelled:
    return Labelled(*parse_labelled(words))


def read_facts(words: Words) -> tuple[Labelled, ...]:
    """`a: P and b: Q`, in which each label starts a statement."""
    cuts = [
        position
        for position, word in outside_brackets(words[:-2])
        if word.is_mark("and") and words[position + 1].kind == "name" and words[position + 2].is_mark(":")
    ]
    bounds = zip([-1, *cuts], [*cuts, len(words)], strict=True)
    return tuple(read_labelled(required(words[start + 1 : end], words[0], "label: statement")) for start, end in bounds)


def cut_reasons(words: Words) -> tuple[Words, tuple[Reason, ...]]:
    """What stands before `by`, and the reasons after it."""
    cut = find(words, "by")
    if cut is None:
        return words, ()
    listed = required(words[cut + 1 :], words[cut], "by first, second")
    return words[:cut], tuple(map(_reason, split_at(listed, ",")))


def dotted_name(words: Words) -> tuple[str, Words]:
    """The name that the words start with, such as `svm.dual`, and the rest."""
    length = 3 if len(words) > 2 and words[1].text == "." and words[2].kind == "name" else 1
    return "".join(word.text for word in words[:length]), words[length:]


def _reason(words: Words) -> Reason:
    span = span_of(words)
    cited = opens(words, "cited") and len(words) > 1 and words[1].kind == "name"
    name, rest = dotted_name(words[1:] if cited else words)
    inside = bracketed(rest) if rest else ()
    if words[0].kind != "name" or inside is None or find(inside, "for"):
        return Combination(_combination(words), span)
    arguments: list[Expr] = []
    givens: list[tuple[str, Expr]] = []
    for part in split_at(inside, ",") if inside else ():
        if setting := assignment(part):
            givens.append((setting[0], parse_expression(setting[1])))
        else:
            arguments.append(parse_expression(part))
    return Use(name, tuple(arguments), tuple(givens), cited, span)


def _combination(words: Words) -> Expr:
    """The expression of a combination, read with a name in the place of each reason that is no expression."""
    line, uses, at = list[Token](), dict[Span | None, NamedUse](), 0
    while at < len(words):
        length = _length_of_use(words[at:])
        own = words[at : at + (length or 1)]
        if length and isinstance(use := _reason(own), Use):
            uses[use.span] = NamedUse(use.span.text, use, span=use.span)
            own = [own[0]._replace(text="q", end=use.span.end)]
        line += own
        at += length or 1

    def restored(node: Any) -> Any:
        return uses.get(node.span, node) if isinstance(node, Name) else map_children(node, restored)

    expression = parse_expression(line)
    return restored(expression) if uses else expression


def _length_of_use(words: Words) -> int:
    """How many of the words make `cited name(...)`, `file.name(...)` or `name(given := ...)`; else 0."""
    cited = opens(words, "cited") and len(words) > 1 and words[1].kind == "name"
    if words[0].kind != "name":
        return 0
    name, rest = dotted_name(words[cited:])
    ends = (end for end in range(2, len(rest) + 1) if rest[0].is_mark("(") and bracketed(rest[:end]) is not None)
    inside = rest[: next(ends, 0)]
    sets_givens = len(inside) > 2 and any(map(assignment, split_at(inside[1:-1], ",")))
    return len(words) - len(rest) + len(inside) if cited or "." in name or sets_givens else 0


def read_value(words: Words, depth: int = 0) -> Any:
    """A number or a fraction, or a list of values in square brackets. A set or a function stays text."""
    if not depth and find(words, "->"):
        return span_of(words)
    if words[0].is_mark("{") and words[-1].is_mark("}"):
        return "".join(word.text for word in words)
    if words[0].is_mark("[") and (inside := bracketed(words)) is not None and depth < MAX_NESTING:
        return [read_value(part, depth + 1) for part in split_at(inside, ",")] if inside else []
    sign, digits = (-1, words[1:]) if words[0].is_mark("-") else (1, words)
    match digits:
        case [Token("number") as whole]:
            return sign * _number(whole)
        case [Token("number") as above, Token("sign", "/"), Token("number") as below] if _number(below):
            return sign * _number(above) / _number(below)
    raise InputError("expected a number, a fraction or a list such as [1, -1/2]", span_of(words))


def _number(word: Token) -> Fraction:
    return exact_number(word.text, word.span)
