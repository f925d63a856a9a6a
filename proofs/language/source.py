"""Print a tree as text that reads back to the same value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from proofs.language.build import ONE, ZERO, compare, member, number
from proofs.language.filters import body_and_filter, unfiltered
from proofs.language.limits import MAX_DIGITS
from proofs.language.predefined import predefined
from proofs.language.sets import condition_of, distribution_of, element_and_set, set_of, superset
from proofs.language.syntax import (
    LENGTH,
    MATRIX_NORMS,
    Abstract,
    Add,
    Application,
    Block,
    Call,
    Comparison,
    Conditional,
    Conjugate,
    Connective,
    Constraint,
    Declaration,
    Definition,
    Distribution,
    Divide,
    Entrywise,
    Expectation,
    Expr,
    Fold,
    FunctionParameter,
    Inclusion,
    Listed,
    Membership,
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    Power,
    Predicate,
    Problem,
    Property,
    Quantified,
    Range,
    SetOf,
    SetOperation,
    Setting,
    Signature,
    Slice,
    Space,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import bound_name, free_names, problem_sizes

_SET, _SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(6)
_BINDING = {"iff": 1, "implies": 2, "or": 3, "and": 4, "not": 5}
_BREAKS_AFTER = {"=": 0, "<": 0, ">": 0, "+": 0, "-": 0, "*": 1, ",": 1}
"""The signs that let a line go on, and how unwelcome a break after each is."""


def to_source(node: Node, width: int = 100) -> str:
    """The text of any node. A problem or a setting takes several lines, which are broken to fit `width`."""
    match node:
        case Expr():
            return _expression(node)[0]
        case Statement():
            return _statement(node, 0)
        case Range() if set_of(node):
            return _range(node)
        case Range(index, low, high):
            return f"{index} in {to_source(low)}..{to_source(high)}"
        case Declaration() | Constraint():
            return " ".join(filter(None, _columns(node)))
        case Signature(name, spaces):
            return f"{name}: {_listed(spaces)} -> {to_source(node.values)}{', convex' * node.convex}"
        case Space(sizes):
            return _declared(Declaration("x", shape=sizes)).removeprefix("x in ")
        case Definition():
            return _definition(node)
        case Setting():
            return "\n\n".join(_setting(node, width)) + "\n"
        case Problem():
            return "\n\n".join(_problem(node, width)) + "\n"
    raise TypeError(f"cannot print {node!r}")


def decimal_text(value: Fraction) -> str | None:
    """The number as a decimal, if that is exact and not past the limit on digits."""
    context = Context(prec=MAX_DIGITS)
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)
    if context.flags[Inexact]:
        return None
    return f"{quotient:f}" if -7 < quotient.adjusted() < 16 else f"{quotient:e}".replace("+", "")


def _listed(nodes: Iterable[Node], separator: str = ", ") -> str:
    return separator.join(map(to_source, nodes))


def _operand(expr: Expr, level: int) -> str:
    text, own = _expression(expr)
    return text if own >= level else f"({text})"


def _expression(expr: Expr) -> tuple[str, int]:
    """The text, and how tightly it holds together."""
    match expr:
        case Number(value):
            text = decimal_text(value) if value >= 0 else None
            if text is None and value.denominator == 1 and value > 0:
                text = str(value)
            return (text, _ATOM) if text else _expression(number(value))
        case Name(text):
            return text, _ATOM
        case Subscript(base, indices):
            return f"{_operand(base, _ATOM)}[{','.join(map(_index, indices))}]", _ATOM
        case Add(terms):
            return _operand(terms[0], _SIGNED) + "".join(map(_later_term, terms[1:])), _SUM
        case Negate(operand):
            return f"-{_operand(operand, _PRODUCT)}", _SIGNED
        case Multiply(left, right):
            return _product(left, right), _PRODUCT
        case Divide(numerator, denominator):
            return f"{_operand(numerator, _PRODUCT)}/{_operand(denominator, _POWER)}", _PRODUCT
        case Power(base, exponent):
            return f"{_operand(base, _ATOM)}^{_operand(exponent, _ATOM)}", _POWER
        case Transpose(operand):
            return f"{_operand(operand, _ATOM)}'", _ATOM
        case Entrywise("^", base, exponent):
            return f"{_operand(base, _ATOM)} .^ {_operand(exponent, _ATOM)}", _POWER
        case Entrywise(operator, left, right):
            return f"{_operand(left, _PRODUCT)} .{operator} {_operand(right, _POWER)}", _PRODUCT
        case Slice(matrix, index, axis):
            place = f"{_index(index)},:" if axis == "row" else f":,{_index(index)}"
            return f"{_operand(matrix, _ATOM)}[{place}]", _ATOM
        case Block():
            return f"[{'; '.join(map(_listed, expr.rows))}]", _ATOM
        case Norm(operand, order, explicit):
            return f"norm({to_source(operand)}{', ' + order if order != '2' or explicit else ''})", _ATOM
        case Call(function, [matrix]) if function in MATRIX_NORMS:
            return f"norm({to_source(matrix)}, {MATRIX_NORMS[function]})", _ATOM
        case Call(function, [vector]) if function == LENGTH:
            return f"length({to_source(vector)})", _ATOM
        case SetOf(_, _, [range_]):
            return f"{{{_range(range_)}: {to_source(condition_of(expr))}}}", _ATOM
        case SetOperation(operator, left, right):
            return f"{_operand(left, _SUM)} {operator} {_operand(right, _SUM)}", _SET
        case Listed(members):
            return f"{{{_listed(members)}}}", _ATOM
        case Expectation(Conditional(event, then, otherwise), draws, False) if (then, otherwise) == (ONE, ZERO):
            return f"P({_statement(event, 1)} for {', '.join(map(_draw, draws))})", _ATOM
        case Expectation(body, draws, variance):
            return f"{'Var' if variance else 'E'}({to_source(body)} for {', '.join(map(_draw, draws))})", _ATOM
        case Call(function, arguments):
            return f"{f'conjugate({function})' if expr.conjugate else function}({_listed(arguments)})", _ATOM
        case Abstract(signature, arguments):
            return _expression(Call(signature.name, arguments, conjugate=expr.conjugate))
        case Application(definition, arguments):
            return _expression(Call(definition.name, arguments, conjugate=isinstance(expr, Conjugate)))
        case Fold(operator, _, ranges):
            body, kept = body_and_filter(expr)
            return f"{operator}({to_source(body)} {_ranges(ranges, kept)})", _ATOM
        case Conditional(condition, then, otherwise):
            return f"if({_statement(condition, 1)}, {_listed((then, otherwise))})", _ATOM
    raise TypeError(f"cannot print {expr!r}")


def _index(expr: Expr) -> str:
    return to_source(expr).replace(" + ", "+").replace(" - ", "-")


def _draw(draw: Range | Declaration) -> str:
    law = distribution_of(draw)
    return f"{bound_name(draw)} ~ {to_source(law if isinstance(draw, Range) else Power(law, draw.shape[0]))}"


def _range(range_: Range) -> str:
    if members := set_of(range_):
        return f"{range_.index} in {to_source(members)}"
    return f"{range_.index} in {_index(range_.low)}..{_index(range_.high)}"


def _ranges(ranges: Sequence[Range], condition: Statement | None) -> str:
    text = f"for {', '.join(map(_range, ranges))}" if ranges else ""
    return text if condition is None else f"{text} if {_statement(condition, _BINDING['or'])}"


def _later_term(term: Expr) -> str:
    text = _operand(term, _SIGNED)
    return f" - {text[1:]}" if text.startswith("-") else f" + {text}"


def _product(left: Expr, right: Expr) -> str:
    first, second = _operand(left, _PRODUCT), _operand(right, _POWER)
    if isinstance(left, Entrywise) and left.operator != "^":
        first = f"({first})"
    if first.endswith("'") and not second[0].isdigit() and second[0] != "[":
        return first + second
    large = isinstance(right.base if isinstance(right, Power) else right, Fold | Norm)
    return f"{first} * {second}" if large or isinstance(left, Divide) else f"{first}*{second}"


def _statement(statement: Statement, level: int) -> str:
    match statement:
        case Membership():
            return _listed(element_and_set(statement), " in ")
        case Inclusion(sides):
            return _listed(sides, " subset ")
        case Property():
            return f"{statement.name}({_listed((Name(statement.function), *statement.constants))})"
        case Comparison(operands, relations):
            rest = (f" {sign} {to_source(operand)}" for sign, operand in zip(relations, operands[1:], strict=True))
            return to_source(operands[0]) + "".join(rest)
        case Predicate("in subdifferential", [slope, weight, Abstract(Signature(name), at) | Call(name, at)]):
            factor = "" if weight == ONE else f"{_operand(weight, _PRODUCT)}*"
            return f"{to_source(slope)} in {factor}subdifferential({name})({_listed(at)})"
        case Predicate(name, arguments):
            return f"{name}({_listed(arguments)})"
        case Connective("not", [part]):
            return f"not ({_statement(part, 0)})"
        case Connective(word, parts):
            text = f" {word} ".join(_statement(part, _BINDING[word] + 1) for part in parts)
            return text if _BINDING[word] >= level else f"({text})"
        case Quantified(quantifier, binders, body):
            ranges = [binder for binder in binders if isinstance(binder, Range)]
            if quantifier == "forall" and len({range_.index for range_ in ranges}) == len(binders):
                text = f"{_statement(body, 1)} for {', '.join(map(_range, ranges))}"
            else:
                text = f"{quantifier} {', '.join(map(_binder, binders))}: {_statement(body, 0)}"
            return f"({text})" if level else text
    raise TypeError(f"cannot print {statement!r}")


def _binder(binder: Range | Declaration) -> str:
    if isinstance(binder, Range):
        return _range(binder)
    return (
        f"({to_source(binder)})"
        if binder.ranges or binder.matrix or isinstance(binder, Distribution)
        else to_source(binder)
    )


def _declared(declaration: Declaration) -> str:
    name, bounds, shape = to_source(member(declaration)), declaration.bounds, declaration.shape
    match declaration:
        case Subset():
            within = superset(declaration)
            return f"{name} subset {to_source(within) if within else '1..' + _index(shape[0])}"
        case Distribution():
            return f"{name} in {to_source(Space(shape))}, distribution"
        case FunctionParameter():
            return to_source(Signature(name, declaration.spaces, values=Space(shape)))
    if declaration.values:
        return f"{name} in {{{_listed(declaration.values)}}}" + (f", {to_source(bounds)}" if bounds else "")
    if bounds is not None and not declaration.whole and not shape and _declares(bounds) == declaration.name:
        return to_source(bounds)
    if bounds is not None and declaration.whole and not shape and bounds.relations == ("<=", "<="):
        return f"{name} in {_index(bounds.operands[0])}..{_index(bounds.operands[2])}"
    sizes = ",".join(map(_index, shape))
    space = "Z" if declaration.whole else "R"
    if shape:
        space += f"^{sizes}" if len(shape) == 1 and isinstance(shape[0], Name | Number) else f"^({sizes})"
    return ", ".join(filter(None, [f"{name} in {space}", declaration.matrix, to_source(bounds) if bounds else None]))


def _declares(bounds: Comparison) -> str | None:
    """The name that bounds declare when they stand alone."""
    sides = bounds.operands if len(bounds.operands) == 2 else bounds.operands[1:2]
    bases = (side.base if isinstance(side, Subscript) else side for side in sides)
    return next((base.text for base in bases if isinstance(base, Name)), None)


def bounded_parameters(definition: Definition) -> list[Declaration]:
    """The parameters as they are typed, each with its part of the domain."""
    bounds = {_declares(each): each for each in definition.domain}
    return [replace(each, bounds=bounds.get(each.name)) for each in definition.parameters]


def _definition(definition: Definition) -> str:
    head = to_source(member(Declaration(definition.name, definition.ranges)))
    if parameters := list(map(_binder, bounded_parameters(definition))):
        head += f"({', '.join(text.removesuffix(' in R') for text in parameters)})"
    ranges = f"  for {', '.join(map(_range, definition.ranges))}" if definition.ranges else ""
    return f"define {head} := {to_source(definition.body)}{ranges}"


def _columns(line: Declaration | Constraint) -> tuple[str, str, str]:
    """A line's label, its body and its ranges."""
    if isinstance(line, Declaration):
        return "", _declared(line), _ranges(line.ranges, None)
    label = f"{to_source(member(Declaration(line.label, line.ranges)))}:" if line.label else ""
    comparison, condition = unfiltered(line.comparison) if line.ranges else (line.comparison, None)
    return label, to_source(comparison), _ranges(line.ranges, condition)


def _section(heading: str, lines: Sequence[Declaration | Signature | Constraint], width: int) -> Iterator[str]:
    rows = [("", to_source(line), "") if isinstance(line, Signature) else _columns(line) for line in lines]
    labels = max((len(label) + 1 for label, _, _ in rows if label), default=0)
    fitting = (len(body) for _, body, ranges in rows if ranges and labels + len(body + ranges) + 4 <= width)
    bodies = max(fitting, default=0)
    texts = (f"  {label:{labels}}{body:{bodies}}  {ranges}".rstrip() for label, body, ranges in rows)
    if rows:
        yield "\n".join([heading, *(_wrapped(text, width, "    ") for text in texts)])


def _setting(setting: Setting, width: int) -> Iterator[str]:
    yield from _section("given", (*setting.givens, *setting.functions), width)
    yield from _section("assume", setting.assumptions, width)


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split("\n")).replace('"', '\\"') + '"'


def _problem(problem: Problem, width: int) -> Iterator[str]:
    from proofs.language.folding import Folding  # It needs shapes, whose errors quote source text.

    if problem.title is not None:
        yield f"title {_quoted(problem.title)}"
    if problem.notation:
        yield "\n".join(["notation", *(f"  {name} = {_quoted(text)}" for name, text in problem.notation)])
    hidden = [size for size in problem.setting.sizes if size not in problem_sizes(problem)]
    folding = Folding([problem])
    problem = folding.folded(problem)
    own = [each for each in folding.used.values() if each not in predefined()]
    defined = ["\n".join(_wrapped(to_source(each), width, "  ") for each in own)] if own else []
    late = any(variable.name in free_names(each) for each in own for variable in problem.variables)
    shown = tuple(Constraint(compare(Name(size), ">=", ONE)) for size in hidden)
    yield from _setting(replace(problem.setting, assumptions=problem.setting.assumptions + shown), width)
    variables = next(_section("variables", problem.variables, width), "variables")
    yield from (variables, *defined) if late else (*defined, variables)
    yield _wrapped(f"{problem.sense} {to_source(problem.objective)}", width, "  ")
    yield from _section("subject to", problem.constraints, width)


def _wrapped(text: str, width: int, indent: str) -> str:
    """Break after operators, at the outermost ones that let each line fit."""
    breaks, depth = [], 0
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == " " and position and text[position - 1] in _BREAKS_AFTER:
            breaks.append((position, 2 * depth + _BREAKS_AFTER[text[position - 1]]))
    lines, start, lead = [], 0, ""
    while len(lead) + len(text) - start > width and (later := [item for item in breaks if item[0] > start]):
        room = width - len(lead)
        fitting = [item for item in later if room // 4 < item[0] - start <= room]
        end = min(fitting, key=lambda item: (item[1], -item[0]))[0] if fitting else later[0][0]
        lines.append(lead + text[start:end])
        start, lead = end + 1, indent
    return "\n".join([*lines, lead + text[start:]])
