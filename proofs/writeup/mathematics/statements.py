"""Comparisons, declarations and quantified statements as marks."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import cast

from proofs.language.build import member
from proofs.language.errors import InputError
from proofs.language.filters import unfiltered
from proofs.language.functions import gradient_name
from proofs.language.scope import Scope
from proofs.language.sets import element_and_set, set_of, superset
from proofs.language.shapes import is_whole
from proofs.language.syntax import (
    MEMBERS,
    Abstract,
    Call,
    Comparison,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Distribution,
    Expr,
    FunctionParameter,
    Inclusion,
    Index,
    Membership,
    Name,
    Number,
    Predicate,
    Property,
    Quantified,
    Range,
    Signature,
    Space,
    Statement,
    Subset,
)
from proofs.language.trees import free_names, walk
from proofs.writeup.document import Formula, Rounded
from proofs.writeup.mathematics.expressions import ONE, ZERO, Style, application, closed, expression, name, rounded
from proofs.writeup.mathematics.marks import (
    AT_FACTOR,
    AT_RELATION,
    AT_WORDS,
    COMMA,
    DOTS,
    QUAD,
    THIN,
    WORD,
    Break,
    Glyph,
    Line,
    Scripted,
    bracketed,
    enclosed,
    joined,
    listed,
    words,
)

RELATIONS = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "=", ">>": "⪰", "<<": "⪯"}
_PROPERTIES = {
    "convex": "convex",
    "differentiable": "differentiable",
    "smooth": "Lipschitz",
    "strongly_convex": "strongly convex",
}
_BINDING = {"iff": 0, "implies": 1, "or": 2, "and": 3, "not": 4}


def formula(node: Formula | Rounded, style: Style) -> Line:
    if isinstance(node, Rounded):
        return rounded(node.value, node.digits)
    body, ranges = body_and_ranges(node, style)
    if not ranges:
        return body
    return (
        (*body, COMMA, QUAD, Break(AT_WORDS), *ranges) if style.place == "display" else (*body, *words("for"), *ranges)
    )


def body_and_ranges(node: Formula, style: Style) -> tuple[Line, Line]:
    """A formula apart from the ranges over which it holds, and those ranges."""
    match node:
        case Expr():
            return expression(node, style), ()
        case Declaration():
            return _declaration(node, style), ()
        case Signature():
            return _signature(node, style), ()
        case Range(_, low, high):
            return bracketed(_listed_ends(expression(low, style.small), expression(high, style.small)), "{}"), ()
        case Constraint(comparison, ranges):
            comparison, condition = unfiltered(comparison) if ranges else (comparison, None)
            kept = () if condition is None else (*words("with"), *statement(condition, style.small))
            return statement(comparison, style), (*_binders(ranges, style), *kept)
        case Quantified("forall", binders, Comparison() as body) if _are_ranges(binders) and unfiltered(body)[1]:
            return body_and_ranges(Constraint(body, cast(tuple[Range, ...], binders)), style)
        case Quantified("forall", binders, body) if _are_ranges(binders):
            simple = not any(isinstance(part, Quantified) for part in walk(body))
            if isinstance(body, Comparison | Predicate) or (simple and style.place != "inline"):
                return statement(body, style), _binders(binders, style)
    return statement(node, style), ()


def relation(sign: str) -> Glyph:
    return Glyph(RELATIONS.get(sign, sign), "relation")


def statement(node: Statement, style: Style) -> Line:
    match node:
        case Membership():
            return _related(*element_and_set(node), "∈", style)
        case Connective("not", (Membership() as denied,)):
            return _related(*element_and_set(denied), "∉", style)
        case Inclusion((smaller, larger)):
            return _related(smaller, larger, "⊆", style)
        case Property():
            return statement(Predicate(node.name, (Name(node.function), *node.constants)), style)
        case Predicate(kind, (Name(function), *constants)) if kind in _PROPERTIES and kind not in style.notation:
            subject = application(gradient_name(function) if kind == "smooth" else function, (), style)
            degree = [mark for each in constants for mark in (*closed(each, style.small), Glyph("-", "text"))]
            return (*subject, *words("is"), *degree, Glyph(_PROPERTIES[kind], "text"))
        case Comparison((Call("lambda_min", (matrix,)), zero), (">",)) if (
            zero == ZERO and "lambda_min" not in style.notation
        ):
            return _related(matrix, zero, "≻", style)
        case Comparison(operands, relations):
            line = expression(operands[0], style)
            for sign, operand in zip(relations, operands[1:], strict=True):
                line += (Break(AT_RELATION), relation(sign), *expression(operand, style))
            return line
        case Predicate("finite", [Conjugate() | Abstract() | Call(conjugate=True) as conjugate]) if (
            "finite" not in style.notation
        ):
            return (*expression(conjugate, style), relation("<"), Glyph("∞"))
        case Predicate("in subdifferential", [slope, weight, Abstract(Signature(function), at) | Call(function, at)]):
            factor = () if weight == ONE else (*closed(weight, style), THIN)
            return (*expression(slope, style), relation("∈"), *factor, Glyph("∂"), *application(function, at, style))
        case Predicate(property_name, arguments) if is_worded(style.notation.get(property_name)):
            return _worded(style.notation[property_name], arguments, style)
        case Predicate(property_name, arguments):
            return application(property_name, arguments, style)
        case Connective("not", (part,)):
            negated = statement(part, style)
            if isinstance(part, Predicate) and negated.count(verb := Glyph("is", "text")) == 1:
                return tuple(Glyph("is not", "text") if mark == verb else mark for mark in negated)
            if isinstance(part, Predicate):
                return (Glyph("it is false that", "text"), WORD, *negated)
            return (Glyph("not", "text"), WORD, *bracketed(negated))
        case Connective("implies", (premise, conclusion)):
            then = (COMMA, *words("then"), *_part(conclusion, "implies", style, last=True))
            return (Glyph("if", "text"), WORD, *_part(premise, "implies", style), *then)
        case Connective(operator, parts):
            lines = (_part(part, operator, style) for part in parts)
            return joined(lines, words("if and only if" if operator == "iff" else operator))
        case Quantified("forall", binders, Comparison() | Predicate() as body):
            over = words("for" if _are_ranges(binders) else "for all")
            return (*enclosed(statement(body, style)), *over, *_binders(binders, style))
        case Quantified("forall", binders, body):
            opening = (Glyph("for all", "text"), WORD, *_binders(binders, style), Glyph(":", "punctuation"))
            return (*opening, WORD, Break(0), *statement(body, style))
        case Quantified(_, binders, body):
            single = len(binders) == 1 and not (isinstance(binders[0], Declaration) and binders[0].ranges)
            opening = (Glyph("there is" if single else "there are", "text"), WORD, *_binders(binders, style, some=True))
            return (*opening, *words("such that"), *statement(body, style))
    raise TypeError(f"not a statement: {node!r}")


def _related(left: Expr, right: Expr, sign: str, style: Style) -> Line:
    return (*expression(left, style), Break(AT_RELATION), relation(sign), *expression(right, style))


def is_worded(notation: str | None) -> bool:
    """Whether a notation is a phrase with numbered places for the arguments, such as `#1 is feasible`."""
    return bool(re.search("#[1-9]", notation or ""))


def _worded(phrase: str, arguments: tuple[Expr, ...], style: Style) -> Line:
    line: Line = ()
    for token in re.findall(r"#[1-9]|, ?|[()]|\s+|[^\s#,()]+", phrase.strip()):
        if token[0] == "#":
            if int(token[1]) > len(arguments):
                raise InputError(
                    f"the notation `{phrase}` has {token}, but its property takes {len(arguments)} arguments"
                )
            line += enclosed(expression(arguments[int(token[1]) - 1], style))
        elif token.isspace():
            line += (WORD, Break(AT_FACTOR))
        else:
            line += (
                {",": COMMA, "(": Glyph("(", "open"), ")": Glyph(")", "close")}.get(token[0], Glyph(token, "text")),
            )
    return line


def _are_ranges(binders: tuple[Range | Declaration, ...]) -> bool:
    """Whether they can follow a formula with no `for all`. Beside `i ∈ A`, a bare `i ∈ B` would be a second claim."""
    return all(isinstance(binder, Range) and not set_of(binder) for binder in binders)


def _part(part: Statement, operator: str, style: Style, last: bool = False) -> Line:
    """One side of a connective, in brackets where it binds less tightly."""
    line = statement(part, style)
    if isinstance(part, Connective):
        loose = _BINDING[part.operator] < _BINDING[operator] or (part.operator == operator in ("implies", "iff"))
        loose = loose or (part.operator, operator) == ("and", "or")
    else:
        loose = isinstance(part, Quantified) and not (last and part.quantifier == "exists")
        if isinstance(part, Quantified) and operator == "implies" and part.quantifier == "forall":
            loose = not isinstance(part.body, Comparison | Predicate)
    return bracketed(line) if loose else enclosed(line)


def _binders(binders: tuple[Range | Declaration, ...], style: Style, some: bool = False) -> Line:
    lines = []
    for binder in binders:
        if isinstance(binder, Range) and (members := set_of(binder)):
            lines.append(_related(Name(binder.index), members, "∈", style))
        elif isinstance(binder, Range):
            index = name(binder.index, style)
            ends = _listed_ends(expression(binder.low, style.small), expression(binder.high, style.small))
            lines.append((*index, relation("∈"), *bracketed(ends, "{}")) if some else (*index, relation("="), *ends))
        else:
            lines.append(_declaration(binder, style))
    return joined(map(enclosed, lines), (COMMA, WORD, Break(AT_RELATION)))


def _listed_ends(first: Line, last: Line) -> Line:
    return enclosed(listed((first, (DOTS,), last)))


def _declaration(declared: Declaration, style: Style) -> Line:
    """A family with one index is listed, as in x₁, …, xₙ ∈ ℝ, where its members are all limited alike."""
    if isinstance(declared, FunctionParameter):
        return _signature(Signature(declared.name, declared.spaces, values=Space(declared.shape)), style)
    own, whole_range = member(declared), _whole_range(declared, style)
    bounds = None if whole_range or isinstance(declared, Subset | Distribution) else declared.bounds
    ends = [operand for operand in declared.bounds.operands if operand != own] if declared.bounds else []
    limits = (*declared.shape, *declared.values, *ends)
    alike = not any(span.index in free_names(limit) for span in declared.ranges for limit in limits)
    subject, ranges = expression(own, style), declared.ranges
    match ranges:
        case (Range(_, low, high),) if alike and low in (ZERO, ONE) and high != low:
            if bounds is None or (bounds.operands[0] == own and not declared.shape and not declared.values):
                subject = _listed_ends(name(declared.name, style, (low,)), name(declared.name, style, (high,)))
                ranges = ()
    if isinstance(declared, Subset):
        within = superset(declared)
        line = (*subject, relation("⊆"), *(expression(within, style) if within else _up_to(declared.shape[0], style)))
    elif isinstance(declared, Distribution):
        space = (*subject, relation("∈"), *_domain(declared, style))
        line = (*space, WORD, Glyph("(distributions)" if ranges != declared.ranges else "(a distribution)", "text"))
    elif bounds is None:
        kind = (WORD, Break(AT_RELATION), Glyph(declared.matrix, "text")) if declared.matrix else ()
        line = (*subject, relation("∈"), *(whole_range or _domain(declared, style)), *kind)
    else:
        line = statement(bounds, style)
        line = (*subject, *line[line.index(Break(AT_RELATION)) :]) if ranges != declared.ranges else line
        if declared.shape or declared.values or (declared.whole and bounds.operands[0] != own):
            space = _declaration(replace(declared, ranges=(), bounds=None), style)
            line = (*subject, *space[space.index(relation("∈")) :], *words("with"), *line)
        elif declared.whole:
            line = (Glyph("whole", "text"), WORD, *line)
    return (*line, WORD, Break(AT_RELATION), *bracketed(_binders(ranges, style))) if ranges else line


def _up_to(last: Expr, style: Style) -> Line:
    return bracketed(_listed_ends(expression(ONE, style), expression(last, style.small)), "{}")


def _signature(function: Signature, style: Style) -> Line:
    spaces = joined(
        (_domain(Declaration("", shape=each.sizes), style) for each in function.spaces), (Glyph("×", "binary"),)
    )
    line = (*application(function.name, (), style), relation(":"), *spaces, relation("→"))
    line += _domain(Declaration("", shape=function.values.sizes), style)
    return (*line, WORD, Glyph("convex", "text")) if function.convex else line


def _whole_range(declared: Declaration, style: Style) -> Line:
    """The set of a whole number with bounds, such as {1, …, n} or {0, 1, …}."""
    match declared.bounds if declared.whole and not declared.shape else None:
        case Comparison((_, _, Call(function, [members])), _) if function == MEMBERS:
            return expression(members, style)
        case Comparison((low, _, high), ("<=", "<=")) if isinstance(declared, Index) or (
            _is_whole(low, style) and _is_whole(high, style)
        ):
            return bracketed(_listed_ends(expression(low, style.small), expression(high, style.small)), "{}")
        case Comparison((_, Number(least)), (">=",)) if least.denominator == 1:
            first = (expression(Number(least + step), style) for step in (0, 1))
            return bracketed(enclosed(listed((*first, (DOTS,)))), "{}")
    return ()


def _is_whole(end: Expr, style: Style) -> bool:
    """Whether it can end a list of whole numbers."""
    names = free_names(end)
    called = (part.function for part in walk(end) if isinstance(part, Call))
    return style.reals.isdisjoint((*names, *called)) and is_whole(end, Scope(names))


def _domain(declared: Declaration, style: Style) -> Line:
    if declared.values:
        return bracketed(listed(expression(value, style.small) for value in declared.values), "{}")
    numbers = Glyph("Z" if declared.whole else "R", "blackboard")
    sizes = [expression(size, style.script) for size in declared.shape]
    if len(sizes) > 1:
        sizes = [bracketed(size) if len(size) > 1 else size for size in sizes]
    return (Scripted(numbers, above=joined(sizes, (Glyph("×", "binary"),))),) if sizes else (numbers,)
