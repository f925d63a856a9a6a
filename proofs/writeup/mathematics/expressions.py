"""Expressions as marks, with no more brackets than their meaning needs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from proofs.language.filters import body_and_filter
from proofs.language.functions import differentiated
from proofs.language.sets import condition_of, distribution_of, set_of
from proofs.language.syntax import (
    FROBENIUS_NORM,
    LENGTH,
    NUCLEAR_NORM,
    SPECTRAL_NORM,
    TRANSPOSE,
    Abstract,
    Add,
    Application,
    Block,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Declaration,
    Divide,
    Entrywise,
    Expectation,
    Expr,
    Fold,
    FunctionParameter,
    Listed,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Range,
    SetOf,
    SetOperation,
    Slice,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import bound_name, children, free_names
from proofs.writeup.mathematics import tex
from proofs.writeup.mathematics.marks import (
    AT_FACTOR,
    AT_TERM,
    COMMA,
    GAP,
    MINUS,
    THIN,
    WORD,
    Break,
    Cases,
    Glyph,
    Grid,
    Line,
    Mark,
    Root,
    Scripted,
    Stacked,
    bracketed,
    enclosed,
    joined,
    listed,
    spelled,
    with_above,
    with_below,
    words,
)
from proofs.writeup.mathematics.names import filled, notation_symbol, symbol

ONE, ZERO = Number(Fraction(1)), Number(Fraction(0))
FENCES = {"()": "()", "abs": "||", "size": "||", "floor": "⌊⌋"}
SET_SIGNS = {"union": "∪", "intersect": "∩", "minus": "∖"}
LIMITS = {"inf over": "inf", "sup over": "sup"}
NORM_MARKS = {FROBENIUS_NORM: Glyph("F", "upright"), SPECTRAL_NORM: Glyph("2"), NUCLEAR_NORM: Glyph("∗")}
ENTRYWISE_SIGNS = {"*": "⊙", "/": "⊘"}
WIDEST_STACK = 20.0
"""A fraction or a root that is wider than this many ems is written on the line, where it can be broken."""


@dataclass(frozen=True)
class Style:
    place: Literal["display", "inline", "script", "terminal"] = "display"
    notation: Mapping[str, str] = field(default_factory=dict)
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    reals: frozenset[str] = frozenset()
    """The names that may stand for something other than whole numbers."""

    @property
    def flat(self) -> bool:
        return self.place in ("script", "terminal")

    @property
    def script(self) -> Style:
        return replace(self, place="script")

    @property
    def small(self) -> Style:
        return replace(self, place="inline") if self.place == "display" else self


def expression(expr: Expr, style: Style) -> Line:
    marks: list[Mark] = []
    for term in _terms(expr):
        negative, size = _signed(term)
        if marks:
            marks += (Break(AT_TERM), Glyph("−" if negative else "+", "binary"))
        elif negative:
            marks.append(MINUS)
        marks += _product(size, style)
    return tuple(marks)


def name(text: str, style: Style, indices: tuple[Expr, ...] = ()) -> Line:
    """A name with its indices."""
    line, rest = _placed(text, indices, style)
    return with_below(line, _indices(rest, style)) if rest else line


def application(function: str, arguments: tuple[Expr, ...], style: Style, conjugate: bool = False) -> Line:
    """A function or a property by name: upright where the name is a word."""
    if of := differentiated(function):
        return (Glyph("∇"), *application(of, arguments, style))
    head, rest = _placed(function, arguments, style)
    if function not in style.notation and head == spelled(function, "italic") and len(function) > 1:
        head = spelled(function, "upright")
    head = with_above(head, (Glyph("∗"),)) if conjugate else head
    return (*head, *bracketed(listed(expression(argument, style) for argument in rest))) if rest else head


def rounded(value: float, digits: int) -> Line:
    """A computed number, with a power of ten where it is very large or very small."""
    sign = (MINUS,) if value < 0 else ()
    if not math.isfinite(value):
        return (*sign, Glyph("∞")) if math.isinf(value) else (Glyph("undefined", "text"),)
    return (*sign, *_decimal(Decimal(f"{abs(value):.{digits}g}"), max(digits, 6)))


def _decimal(value: Decimal, most_digits: int) -> Line:
    if not value or -4 <= value.adjusted() < most_digits:
        return spelled(f"{value:f}", "sign")
    mantissa = f"{value:e}".partition("e")[0]
    power = Scripted(Glyph("10"), above=(Glyph(str(value.adjusted()).replace("-", "−")),))
    return (power,) if mantissa == "1" else (*spelled(mantissa, "sign"), Glyph("×", "binary"), power)


def _as_decimal(number: Number) -> Decimal | None:
    """The number in decimals if it is whole, was typed so, or is a count of tenths, hundredths and so on."""
    value = number.value
    for places in range(value.denominator.bit_length()):
        if 10**places % value.denominator == 0:
            if number.span is None and 10**places != value.denominator:
                return None
            return Decimal((0, Decimal(int(value * 10**places)).as_tuple().digits, -places))
    return None


def _spelled_out(expr: Expr) -> Expr:
    """The product, quotient or count that a node is printed as."""
    match expr:
        case Number(value) if value > 0 and _as_decimal(expr) is None:
            return Divide(Number(Fraction(value.numerator)), Number(Fraction(value.denominator)))
        case Fold("sum", Conditional(_, then, otherwise), [_]) if (then, otherwise) == (ONE, ZERO):
            return Call("size", (SetOf("vector", expr.body, expr.ranges),))
        case Conditional(Comparison(operands, ("=",)), then, otherwise) if otherwise == ZERO and then != ONE:
            if all(isinstance(each, Name | Subscript) for each in operands):
                return Multiply(replace(expr, then=ONE), then)
    return expr


def _terms(expr: Expr) -> list[Expr]:
    if isinstance(expr, Add):
        return [term for part in expr.terms for term in _terms(part)]
    factors = _factors(expr)
    return _terms(factors[0]) if len(factors) == 1 and isinstance(factors[0], Add) else [expr]


def _signed(expr: Expr) -> tuple[bool, Expr]:
    """Take the minus sign, if there is one, from the front of a term."""
    match expr:
        case Negate(operand):
            return True, operand
        case Number(value) if value < 0:
            return True, replace(expr, value=-value)
        case Multiply(left, right):
            negative, size = _signed(right if left == ONE else left)
            return negative, size if left == ONE else Multiply(size, right)
        case Divide(numerator, denominator):
            negative, size = _signed(numerator)
            return negative, Divide(size, denominator)
    return False, expr


def _factors(expr: Expr) -> list[Expr]:
    expr = _spelled_out(expr)
    if not isinstance(expr, Multiply):
        return [expr]
    return [factor for side in (expr.left, expr.right) for factor in _factors(side) if factor != ONE] or [ONE]


def _is_open(factor: Expr) -> bool:
    """Whether a factor would seem to take in one that follows it, as a sum and `log t` do."""
    match factor:
        case Fold(operator):
            return operator != "vector"
        case Call("log", (argument,)):
            return isinstance(argument, Name | Subscript)
    return isinstance(factor, Call) and factor.function in LIMITS


def _is_sum(expr: Expr) -> bool:
    return len(_terms(expr)) > 1 or _signed(expr)[0]


def _extent(expr: Expr, style: Style) -> tuple[bool, bool]:
    """Whether an expression has several rows, and several columns, so far as the declarations tell."""
    match _spelled_out(expr):
        case Name() | Subscript():
            base, used = expr, 0
            while isinstance(base, Subscript):
                used += len(base.indices)
                base = base.base
            declared = style.declarations.get(base.text) if isinstance(base, Name) else None
            left = len(declared.ranges) + len(declared.shape) - used if declared else 0
            return left > 0, left > 1
        case Call(function) if isinstance(given := style.declarations.get(function), FunctionParameter):
            return len(given.shape) > 0, len(given.shape) > 1
        case Call("ones" | "eigenvalues"):
            return True, False
        case Fold("vector", _, ranges):
            return True, len(ranges) > 1
        case Call("diag", (operand,)):
            return True, not all(_extent(operand, style))
        case Call("eye" | "inv") | Block():
            return True, True
        case Slice(_, _, axis):
            return axis == "column", axis == "row"
        case Call("abs" | "sqrt" | "exp" | "log", (part,)):
            return _extent(part, style)
        case Entrywise(_, first, second) | Conditional(_, first, second) | Call("max" | "min", (first, second)):
            return max(_extent(first, style), _extent(second, style))
        case Transpose(operand):
            rows, columns = _extent(operand, style)
            return columns, rows
        case Add(terms):
            return max(_extent(term, style) for term in terms)
        case Negate(part) | Divide(part) | Fold(_, part):
            return _extent(part, style)
        case Multiply(first, second):
            extents = [extent for side in (first, second) if any(extent := _extent(side, style))]
            return (extents[0][0], extents[-1][1]) if extents else (False, False)
    return False, False


def _inner_products(factors: list[Expr], style: Style) -> dict[int, int]:
    """Where each inner product starts and ends, if it stands among other vectors and so needs brackets."""
    if len(factors) < 3:
        return {}
    extents = [_extent(factor, style) for factor in factors]
    runs, start = {}, None
    for position, extent in enumerate(extents):
        if extent == (False, True):
            start = position
        elif extent == (True, False) and start is not None:
            runs[start], start = position + 1, None
    return {start: end for start, end in runs.items() if any(map(any, extents[:start] + extents[end:]))}


def _shape_is_declared(expr: Expr, style: Style) -> bool:
    """Whether `_extent` can be relied on. A defined name, or a defined function's value, may have any shape."""
    match expr:
        case Name(text) | Subscript(Name(text)):
            return text in style.declarations
        case Call("ones" | "eye") | Fold("vector") | Slice():
            return True
        case Call(function) if function not in ("abs", "sqrt", "exp", "log", "max", "min", "diag", "inv"):
            return False
        case Application():
            return False
    return all(_shape_is_declared(part, style) for part in children(expr) if isinstance(part, Expr))


def _with_ones(factor: Expr, style: Style) -> list[Expr]:
    """The sum of a vector is printed as 𝟏ᵀv, that of a matrix as 𝟏ᵀM𝟏, and that of what may be either as `sum`."""
    if not (isinstance(factor, Call) and factor.function == "sum" and _shape_is_declared(factor.arguments[0], style)):
        return [factor]
    (rows, columns), ones = _extent(factor.arguments[0], style), Call("ones", ())
    if rows and columns and isinstance(inside := factor.arguments[0], Call) and inside.function == "abs":
        # Bars around a matrix could be its determinant.
        return [Norm(Call("vec", inside.arguments), "1")]
    return [*[Transpose(ones)] * (rows or not columns), *_factors(factor.arguments[0]), *[ones] * columns]


def _product(expr: Expr, style: Style) -> Line:
    factors = [part for factor in _factors(expr) for part in _with_ones(factor, style)]
    match factors:
        case [Entrywise("*" | "/" as operator, left, right)]:
            sign = Glyph(ENTRYWISE_SIGNS[operator], "binary")
            return (*closed(left, style), Break(AT_FACTOR), sign, *closed(right, style))
        case [SetOperation(operation, left, right)]:
            return (*closed(left, style), Break(AT_TERM), Glyph(SET_SIGNS[operation], "binary"), *closed(right, style))
        case [Number(Fraction(numerator=0)), Call("ones")]:
            return (Glyph("0", "bold"),)
    if len(factors) == 1 and isinstance(factors[0], Divide):
        return _quotient(factors[0], style, stack=style.place == "display")
    return _juxtaposed(factors, style)


def _juxtaposed(factors: list[Expr], style: Style) -> Line:
    runs, position = _inner_products(factors, style), 0
    lines: list[Line] = []
    earlier_sum = any(isinstance(factor, Fold) for factor in factors[:-1])
    while position < len(factors):
        factor, end = factors[position], runs.get(position, position + 1)
        if position in runs:
            line = bracketed(_juxtaposed(factors[position:end], style))
        elif _is_open(factor) and end == len(factors) and not earlier_sum:
            line = _factor(factor, style)
        elif end < len(factors) and _is_trace_of_sum(factor):
            line = bracketed(_factor(factor, style))
        elif isinstance(factor, Divide) and not _is_sum(factor):
            line = _quotient(factor, style, stack=not style.flat)
            line = line if isinstance(line[0], Stacked) and len(line) == 1 else bracketed(line)
        else:
            line = closed(factor, style)
        lines.append((*_joint(lines[-1], line), *line) if lines else line)
        position = end
    return joined(lines, ())


def _is_trace_of_sum(expr: Expr) -> bool:
    """Its brackets could only group, so that a factor after them would be under the trace too."""
    return isinstance(expr, Call) and expr.function == "trace" and isinstance(expr.arguments[0], Add | Fold)


def _joint(left: Line, right: Line) -> Line:
    """What stands between two factors."""
    last, first = (mark.base if isinstance(mark, Scripted) else mark for mark in (left[-1], right[0]))
    after_number = isinstance(last, Glyph) and last.role == "sign" and last.text[0].isdigit()
    before_number = isinstance(first, Glyph) and first.role == "sign" and first.text[0].isdigit()
    if before_number or (after_number and isinstance(first, Stacked)):
        return (Break(AT_FACTOR), Glyph("·", "binary"))
    split = Break(AT_FACTOR, (Glyph("×", "binary"),))
    letters = [mark.text for mark in (last, first) if isinstance(mark, Glyph) and mark.role in ("italic", "upright")]
    if any(len(text) > 1 for text in letters):
        return (THIN, split)
    if isinstance(first, Glyph) and (first.role == "operator" or (first.text == "‖" and not after_number)):
        return (GAP, split)
    if isinstance(left[-1], Scripted):
        opens = isinstance(first, Glyph) and first.text == "("
        return (split,) if opens or left[-1].above == (Glyph("⊤"),) else (GAP, split)
    return (GAP, split) if len(letters) == 2 and "".join(letters).isascii() else (split,)


def closed(expr: Expr, style: Style) -> Line:
    """An expression that keeps its meaning whatever stands on either side of it."""
    factors = [part for factor in _factors(expr) for part in _with_ones(factor, style)]
    spaced = isinstance(factors[0], Entrywise | SetOperation) and factors[0].operator != "^"
    if len(factors) > 1 or _is_sum(expr) or _is_open(factors[0]) or isinstance(factors[0], Divide) or spaced:
        return bracketed(expression(expr, style))
    return _factor(factors[0], style)


def _raised(base: Expr, exponent: Line, style: Style) -> Line:
    line = closed(base, style)
    bare = isinstance(line[-1], Root | Cases) or Glyph("×", "binary") in line
    bare = bare or (_is_operator(base) and exponent != _transpose_mark(style))
    return with_above(bracketed(line) if bare else line, exponent)


def _is_operator(expr: Expr) -> bool:
    """Whether a power after its argument could be taken for part of that, as in `tr(M)⁻¹`."""
    match expr:
        case Call("sum", (Entrywise("/", Number(1), Call("eigenvalues")) | Call("sqrt", (Call("eigenvalues"),)),)):
            return True
        case Call(function) if not _is_open(expr):
            return function in ("trace", "logdet", "log", "exp", "lambda_max", "lambda_min") or bool(
                differentiated(function)
            )
    return False


def _operand(expr: Expr, style: Style) -> Line:
    """What a sum or a maximum is taken of."""
    return bracketed(expression(expr, style)) if _is_sum(expr) else enclosed(expression(expr, style))


def _quotient(quotient: Divide, style: Style, stack: bool) -> Line:
    if stack:
        top, bottom = expression(quotient.numerator, style.small), expression(quotient.denominator, style.small)
        if max(tex.width(top), tex.width(bottom)) <= WIDEST_STACK:
            return (Stacked(top, bottom, large=style.place == "display"),)
    last = _factors(quotient.numerator)[-1]
    plain = not (_is_sum(quotient.numerator) or _is_open(last) or isinstance(last, Divide))
    top = expression(quotient.numerator, style) if plain else bracketed(expression(quotient.numerator, style))
    bottom = closed(quotient.denominator, style)
    is_number = isinstance(quotient.numerator, Number) and isinstance(quotient.denominator, Number)
    if is_number and style.place == "terminal":
        return (*top, Glyph("/"), *bottom)
    return (*top, Break(AT_FACTOR), Glyph("/"), *(bracketed(bottom) if Glyph("×", "binary") in bottom else bottom))


def _placed(text: str, indices: tuple[Expr, ...], style: Style) -> tuple[Line, tuple[Expr, ...]]:
    """A name's symbol, and the indices that its notation has no place for."""
    notation = style.notation.get(text)
    if notation is None:
        return symbol(text), indices
    line = notation_symbol(text, notation)
    if "#" not in notation:
        return line, indices
    return filled(line, expression(indices[0], style.script) if indices else ()) or symbol(text), indices[1:]


def _indices(indices: tuple[Expr, ...], style: Style) -> Line:
    lines = [expression(index, style.script) for index in indices]
    letters = all(
        isinstance(index, Name) and len(line) == 1 and isinstance(line[0], Glyph) and len(line[0].text) == 1
        for index, line in zip(indices, lines, strict=True)
    )
    return joined(lines, () if letters else (COMMA,))


def _factor(expr: Expr, style: Style) -> Line:
    match expr:
        case Number():
            return _decimal(_as_decimal(expr) or Decimal(0), 10**6)
        case Name(text):
            return name(text, style)
        case Subscript(Subscript(base, outer), inner):
            return _factor(Subscript(base, outer + inner), style)
        case Subscript(Name(text), indices):
            return name(text, style, indices)
        case Subscript(base, indices):
            return with_below(bracketed(expression(base, style)), _indices(indices, style))
        case Power(base, exponent):
            return _raised(base, expression(exponent, style.script), style)
        case Transpose(operand):
            return _raised(operand, _transpose_mark(style), style)
        case Entrywise(_, base, exponent):
            return _raised(base, (Glyph("∘"), *closed(exponent, style.script)), style)
        case Slice(matrix, index, axis):
            place = [expression(index, style.script), (Glyph("·"),)]
            return with_below(closed(matrix, style), joined(place if axis == "row" else place[::-1], (COMMA,)))
        case Block():
            blocks = tuple(tuple(expression(part, style.small) for part in row) for row in expr.rows)
            if style.flat or tex.width((Grid(blocks),)) > WIDEST_STACK:
                return bracketed(joined(map(listed, blocks), (Glyph(";", "punctuation"), Break(AT_TERM))), "[]")
            return (Grid(blocks),)
        case Norm(operand, order, explicit):
            line = _fenced(operand, "‖‖", style)
            bare = order == "2" and not explicit
            return line if bare else with_below(line, (Glyph("∞" if order == "inf" else order),))
        case SetOf(_, _, [span]):
            such = (THIN, Glyph(":", "punctuation"), Break(AT_TERM), *_condition(condition_of(expr), style.small))
            return bracketed((*_between(span, style.small), *such), "{}")
        case Listed(members):
            return bracketed(listed(expression(each, style) for each in members), "{}") if members else (Glyph("∅"),)
        case Expectation():
            return _expectation(expr, style)
        case Fold("vector", body, ranges):
            line = expression(body, style)
            for span in reversed(ranges):
                *line_start, close = bracketed(line)
                line = (*line_start, _over(close, span, style))
            return line
        case Fold(operator, _, ranges):
            body, condition = body_and_filter(expr)
            lines: list[Line] = [(_fold_sign(operator, span, style),) for span in ranges]
            if condition is not None:
                test = _condition(condition, style.script)
                loose = isinstance(condition, Connective) and condition.operator not in ("and", "not")
                kept = (*_between(ranges[-1], style), COMMA, *(bracketed(test) if loose else test))
                lines[-1] = (replace(_fold_sign(operator, ranges[-1], style), below=kept, above=()),)
            signs = joined(lines, (GAP, Break(6 * AT_FACTOR)))
            return (*signs, GAP, Break(6 * AT_FACTOR), *_operand(body, style))
        case Conditional():
            return _conditional(expr, style)
        case Call():
            return application(expr.function, expr.arguments, style, True) if expr.conjugate else _call(expr, style)
        case Abstract(signature, (slope, weight)) if expr.conjugate:
            weighted = bracketed((*closed(weight, style), GAP, *application(signature.name, (), style)))
            return (*with_above(weighted, (Glyph("∗"),)), *bracketed(expression(slope, style)))
        case Abstract(signature, arguments):
            return application(signature.name, arguments, style, expr.conjugate)
        case Application(function, arguments):
            return application(function.name, arguments, style, isinstance(expr, Conjugate))
    raise TypeError(f"not an expression: {expr!r}")


def _expectation(expr: Expectation, style: Style) -> Line:
    match expr:
        case Expectation(Conditional(event, then, otherwise), _, False) if (then, otherwise) == (ONE, ZERO):
            sign, inside = Glyph("P", "blackboard"), _condition(event, style.small if style.flat else style)
        case _:
            sign = Glyph("Var", "upright") if expr.variance else Glyph("E", "blackboard")
            inside = expression(expr.body, style)
    draws = []
    for draw in expr.draws:
        law = distribution_of(draw) if isinstance(draw, Range) else Power(distribution_of(draw), draw.shape[0])
        draws.append((*name(bound_name(draw), style), Glyph("∼", "relation"), *expression(law, style.script)))
    return (Scripted(sign, joined(draws, (COMMA,))), *bracketed(inside, "[]"))


def _transpose_mark(style: Style) -> Line:
    mark = None if TRANSPOSE in style.declarations else style.notation.get(TRANSPOSE)
    return notation_symbol(TRANSPOSE, mark) if mark and style.place != "terminal" else (Glyph("⊤"),)


def _over(sign: Mark, span: Range, style: Style) -> Scripted:
    if set_of(span):
        return Scripted(sign, _between(span, style))
    start = (*name(span.index, style), Glyph("=", "relation"), *expression(span.low, style.script))
    return Scripted(sign, start, expression(span.high, style.script))


def _fold_sign(operator: str, span: Range, style: Style) -> Scripted:
    size = int(style.place == "display")
    if operator in ("sum", "prod"):
        return _over(Glyph("∑" if operator == "sum" else "∏", "operator", size), span, style)
    return Scripted(Glyph(operator, "operator", size), _between(span, style))


def _between(span: Range, style: Style) -> Line:
    if members := set_of(span):
        return (*name(span.index, style), Glyph("∈", "relation"), *expression(members, style.script))
    ends = (expression(span.low, style.script), name(span.index, style), expression(span.high, style.script))
    return joined(ends, (Glyph("≤", "relation"),))


def _condition(condition: Statement, style: Style) -> Line:
    # Statements and expressions hold each other.
    from proofs.writeup.mathematics.statements import statement

    return statement(condition, style)


def _equal_indices(condition: Statement, style: Style) -> tuple[Expr, ...]:
    """The sides of `i = y[j]`, for Kronecker's delta, unless one may be no whole number or that letter is in use."""
    declared = [style.declarations[each] for each in free_names(condition) if each in style.declarations]
    match condition:
        case Comparison((Name() | Subscript(), Name() | Subscript()) as sides, ("=",)) if style.declarations:
            return sides if all(each.whole for each in declared) and "delta" not in style.declarations else ()
    return ()


def _conditional(expr: Conditional, style: Style) -> Line:
    condition = _condition(expr.condition, style.small)
    if (expr.then, expr.otherwise) == (ONE, ZERO):
        if indices := _equal_indices(expr.condition, style):
            return with_below((Glyph("δ", "italic"),), _indices(indices, style))
        return (Glyph("1", "bold"), *bracketed(condition, "[]"))
    then, otherwise = expression(expr.then, style.small), expression(expr.otherwise, style.small)
    cases = Cases(((then, (Glyph("if", "text"), WORD, *condition)), (otherwise, (Glyph("otherwise", "text"),))))
    if style.place == "display" and tex.width((cases,)) <= WIDEST_STACK:
        return (cases,)
    return bracketed((*then, *words("if"), *condition, COMMA, *words("else"), *otherwise))


def _fenced(expr: Expr, pair: str, style: Style) -> Line:
    """Between bars. Where an inner bar could close an outer one, as in `|a|b|c|`, brackets or sizes tell them apart."""
    line = expression(expr, style)
    marks = [mark for mark in line if not isinstance(mark, Break)]
    doubtful = any(
        isinstance(mark, Glyph)
        and (mark.text, mark.role) == (pair[1], "open")
        and (style.flat or mark.size)
        and not (isinstance(before, Glyph) and before.role in ("open", "binary"))
        for before, mark in pairwise(marks)
    )
    return bracketed(bracketed(line) if doubtful else line, pair)


def _holds_sets(expr: Expr, style: Style) -> bool:
    """Whether bars around it could be a set's size, as around `A - B`."""
    match expr:
        case Name(text) | Subscript(Name(text)):
            return isinstance(style.declarations.get(text), Subset) and any(_extent(expr, style))
        case Add() | Negate() | Multiply() | Entrywise():
            return any(_holds_sets(part, style) for part in children(expr) if isinstance(part, Expr))
    return isinstance(expr, SetOf | SetOperation)


def _call(call: Call, style: Style) -> Line:
    match call.function, call.arguments:
        case "size", (argument,) if "size" in style.notation and not isinstance(argument, SetOf):
            pass
        case "abs", (argument,) if _holds_sets(argument, style):
            pass
        case function, (argument,) if function in FENCES:
            return _fenced(argument, FENCES[function], style)
        case "sqrt", (matrix,) if all(_extent(matrix, style)):
            return _raised(matrix, (Glyph("∘"), Glyph("1/2")), style)
        case "exp" | "log" as function, (matrix,) if all(_extent(matrix, style)):
            of_entries = Scripted(Glyph(function, "upright"), above=(Glyph("∘"),))
            return (of_entries, *bracketed(expression(matrix, style)))
        case "sqrt", (argument,):
            body = expression(argument, style)
            if style.place == "terminal":
                return (Glyph("√"), *bracketed(body))
            if tex.width(body) <= WIDEST_STACK:
                return (Root(body),)
            return _raised(argument, (Glyph("1/2"),), style)
        case "inv", (argument,):
            return _raised(argument, (MINUS, Glyph("1")), style)
        case function, (matrix,) if function in NORM_MARKS:
            return with_below(_fenced(matrix, "‖‖", style), (NORM_MARKS[function],))
        case "norm", (vector, order):
            return with_below(_fenced(vector, "‖‖", style), expression(order, style.script))
        case function, (vector,) if function == LENGTH:
            return application("dim", (vector,), style)
        case "trace" | "logdet" | "lambda_max" | "lambda_min", _ if call.function in style.notation:
            pass
        case "sum", (Entrywise("/", Number(1), Call("eigenvalues", (matrix,))),):
            return _call(Call("trace", (Call("inv", (matrix,)),)), style)
        case "sum", (Call("sqrt", (Call("eigenvalues", (matrix,)),)),):
            return (*application("tr", (), style), *bracketed(_raised(matrix, (Glyph("1/2"),), style)))
        case "trace", arguments:
            return application("tr", arguments, style)
        case "logdet", (matrix,) if "det" not in style.notation:
            head = (Glyph("log", "operator"), GAP, Glyph("det", "operator"))
            return (*head, *bracketed(expression(matrix, style)))
        case "lambda_max" | "lambda_min" as function, (matrix,):
            extreme = Scripted(Glyph("λ", "italic"), (Glyph(function.removeprefix("lambda_"), "upright"),))
            return (extreme, *bracketed(expression(matrix, style)))
        case "ones" | "eye" as function, sizes:
            line: Line = (Glyph("1" if function == "ones" else "I", "bold"),)
            return with_below(line, _indices(sizes, style)) if sizes else line
        case "binomial", (top, bottom) if not style.flat:
            upper, lower = expression(top, style.small), expression(bottom, style.small)
            return (Stacked(upper, lower, binomial=True, large=style.place == "display"),)
        case "log", (argument,) if _is_open(call):
            return (Glyph("log", "operator"), GAP, *expression(argument, style))
        case "log" | "exp" | "max" | "min" as function, arguments:
            return (Glyph(function, "operator"), *bracketed(listed(expression(each, style) for each in arguments)))
        case "∂", (function_of, variable):
            top_line, bottom_line = ((Glyph("∂"), *closed(side, style.small)) for side in (function_of, variable))
            stacked = style.place == "display"
            return (Stacked(top_line, bottom_line),) if stacked else (*top_line, Glyph("/"), *bottom_line)
        case function, (body_of, *variables) if function in LIMITS:
            sign = Glyph(LIMITS[function], "operator", int(style.place == "display"))
            over = joined((expression(each, style.script) for each in variables), (COMMA,))
            return (Scripted(sign, over), GAP, *_operand(body_of, style))
    return application(call.function, call.arguments, style)
