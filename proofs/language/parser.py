"""Read one logical line as an expression, a statement, a declaration or a constraint.

Names are not looked up here; `checking` does that.
"""

from __future__ import annotations

import difflib
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, cast, get_args

from proofs.language.build import member
from proofs.language.errors import InputError, Source, Span
from proofs.language.filters import NEUTRAL, filtered
from proofs.language.grammar import Tree, parse_tree
from proofs.language.limits import MAX_DIGITS
from proofs.language.syntax import (
    FROBENIUS_NORM,
    NUCLEAR_NORM,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Connective,
    Constraint,
    Declaration,
    Definition,
    Divide,
    Entrywise,
    Expr,
    Fold,
    MatrixProperty,
    Multiply,
    Name,
    Negate,
    Norm,
    Number,
    Power,
    Predicate,
    Quantified,
    Range,
    Signature,
    Slice,
    Space,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.tokens import tokens, whole
from proofs.language.trees import free_names

_FOLDS = ("sum", "max", "min", "prod", "vector")
_ENTRYWISE: dict[str, Literal["*", "/", "^"]] = {"each_times": "*", "each_over": "/", "each_power": "^"}
_CONNECTIVES: dict[str, Literal["and", "or", "implies", "iff", "not"]] = {
    "conjunction": "and",
    "disjunction": "or",
    "implication": "implies",
    "equivalence": "iff",
    "denial": "not",
}
_DECLARATIONS = "A declaration looks like `c in R`, `v in R^d`, `A in R^(m,n)`, `y in {-1, 1}` or `lambda > 0`."
_DEFINITIONS = "Write `c := ...`, `f(u in R^d, t) := ...` or `z[i] := ... for i in 1..n`."
_SIGNATURES = "Write `f: R^n -> R, convex`, or `loss: R -> R, convex`."
_STATEMENTS = ("comparison", "family", "forall", "exists", "in_space", "in_range", "in_set", *_CONNECTIVES)


def parse_expression(text: Span | str) -> Expr:
    builder, tree = _unlabelled(text)
    return builder.expression(tree)


def parse_statement(text: Span | str) -> Statement:
    builder, tree = _unlabelled(text)
    return builder.statement(tree)


def parse_labelled(text: Span | str) -> tuple[str | None, Statement]:
    """`label: statement`, where the label may be absent."""
    builder, (*label, body) = _parse(text, "line")
    return builder.member(label[0])[0] if label else None, builder.statement(body)


def parse_constraint(text: Span | str) -> Constraint:
    builder, (*label, body) = _parse(text, "line")
    return builder.constraint(label[0] if label else None, body)


def parse_declaration(text: Span | str) -> Declaration:
    builder, (head, *qualifiers, ranges) = _parse(text, "declaration")
    declaration = builder.declaration(head, builder.ranges(ranges) if ranges else ())
    for qualifier in qualifiers:
        declaration = builder.qualified(declaration, qualifier)
    return declaration


def parse_definition(text: Span | str) -> Definition:
    """What follows `define` or `let`."""
    span = whole(Source("input", text)) if isinstance(text, str) else text
    if ":=" not in "".join(token.text for token in tokens(span)[1:-1]):
        raise InputError("expected a name, `:=` and what the name stands for", span, _DEFINITIONS)
    builder, (name, head, body) = _parse(span, "definition")
    return replace(builder.definition(str(name), head, body), span=span)


def declares_function(line: Span) -> bool:
    return any(token.is_mark("->") for token in tokens(line))


def parse_signature(text: Span | str) -> Signature:
    """`f: R^n -> R, convex`."""
    builder, (name, spaces, values, *properties) = _parse(text, "signature")
    span = replace(builder.span(values), start=name.start_pos)
    found = [builder.space(factor) for space in _parts(spaces) for factor in _factors(space)]
    if builder.space(values) != ((), False) or any(is_whole for _, is_whole in found):
        raise InputError("a given function takes reals, and has one real value", span, _SIGNATURES)
    for place in map(builder.span, properties):
        if place.text != "convex":
            raise InputError(f"a function has no property `{place.text}`", place, _SIGNATURES)
    return Signature(str(name), tuple(Space(shape) for shape, _ in found), bool(properties), span=span)


def parse_mapping(text: Span | str) -> tuple[tuple[str, ...], Expr]:
    """The parameters and the body of `u -> norm(u, 1)`."""
    builder, (*names, body) = _parse(text, "mapping")
    return tuple(map(str, names)), builder.expression(body)


def _factors(tree: Tree) -> list[Tree]:
    return [factor for part in _parts(tree) for factor in _factors(part)] if tree.data == "times" else [tree]


def parse_binders(text: Span | str) -> tuple[Range | Declaration, ...]:
    """What stands between a quantifier and its colon."""
    builder, binders = _parse(text, "binders")
    return tuple(map(builder.binder, binders))


def exact_number(text: str, span: Span | None = None) -> Fraction:
    """The fraction that a decimal stands for."""
    exponent = text.lower().partition("e")[2]
    if len(text) > MAX_DIGITS + 2 or len(exponent) > 6 or abs(Decimal(text).adjusted()) > MAX_DIGITS:
        limit = f"at most {MAX_DIGITS} digits, and a size between 1e-{MAX_DIGITS} and 1e{MAX_DIGITS}"
        raise InputError(f"this number is past the limit: {limit}", span)
    return Fraction(text)


def _parse(text: Span | str, start: str) -> tuple[_Builder, list[Any]]:
    span = whole(Source("input", text)) if isinstance(text, str) else text
    return _Builder(span.source), parse_tree(span, start).children


def _unlabelled(text: Span | str) -> tuple[_Builder, Tree]:
    builder, (*label, body) = _parse(text, "line")
    if label:
        raise InputError("a label cannot stand here", builder.span(label[0]), "Remove it and its colon.")
    return builder, body


def _parts(tree: Tree) -> list[Any]:
    return tree.children


def _ungrouped(tree: Tree) -> Tree:
    return _ungrouped(_parts(tree)[0]) if tree.data == "group" else tree


@dataclass(frozen=True)
class _Builder:
    """Turns the grammar's trees into the nodes of `syntax`."""

    source: Source

    def span(self, tree: Tree) -> Span:
        return Span(self.source, tree.meta.start_pos, tree.meta.end_pos)

    def expressions(self, trees: list[Tree]) -> tuple[Expr, ...]:
        return tuple(map(self.expression, trees))

    def expression(self, tree: Tree) -> Expr:
        span, parts = self.span(tree), _parts(tree)
        match tree.data:
            case "number":
                return Number(exact_number(str(parts[0]), span), span=span)
            case "name":
                return Name(str(parts[0]), span=span)
            case "group":
                return self.expression(parts[0])
            case "sum":
                return Add(self.expressions(parts), span=span)
            case "minus":
                return Negate(self.expression(parts[0]), span=span)
            case "times":
                return Multiply(*self.expressions(parts), span=span)
            case "over":
                return Divide(*self.expressions(parts), span=span)
            case "power":
                return Power(*self.expressions(parts), span=span)
            case "transpose":
                return Transpose(self.expression(parts[0]), span=span)
            case "subscript":
                return Subscript(self.expression(parts[0]), self.expressions(parts[1:]), span=span)
            case "row" | "column":
                matrix, index = self.expressions(parts)
                return Slice(matrix, index, "row" if tree.data == "row" else "column", span=span)
            case "block":
                return self.block(parts, span)
            case rule if rule in _ENTRYWISE:
                return Entrywise(_ENTRYWISE[rule], *self.expressions(parts), span=span)
            case "call":
                return self.call(str(parts[0]), parts[1:], span)
            case "derived":
                return self.derived(str(parts[0]), parts[1:-1], parts[-1], span)
            case "fold" if parts[0] in _FOLDS:
                return self.fold(str(parts[0]), self.expression(parts[1]), parts[2], span)
            case "fold":
                raise InputError(f"`{parts[0]}` takes no range", span, f"Those that do are {', '.join(_FOLDS)}.")
            case "family":
                raise InputError("a range needs a sum around it", span, "Write sum(a[i] for i in 1..n).")
            case "pair":
                raise InputError("a pair is not an expression", span, "An inner product is a'b; a decimal is 0.5.")
            case "in_range":
                raise InputError("a range follows `for`", span, "Write sum(a[i] for i in 1..n), with no comma.")
        raise InputError("expected an expression, but this is a statement", span)

    def block(self, rows: list[Tree], span: Span) -> Block:
        width = len(_parts(rows[0]))
        for row in rows:
            if len(_parts(row)) != width:
                cause = f"this row has {len(_parts(row))} blocks, and the first has {width}"
                raise InputError(cause, self.span(row), "Write a block matrix as [A, b; b', t].")
        return Block(self.expressions([part for row in rows for part in _parts(row)]), width, span=span)

    def fold(self, operator: Any, body: Expr, tree: Tree, span: Span) -> Fold:
        if operator not in NEUTRAL:
            return Fold(operator, body, self.ranges(tree), span=span)
        ranges, condition = self.filtered_ranges(tree)
        kept = body if condition is None else Conditional(condition, body, NEUTRAL[operator], span=body.span)
        return Fold(operator, kept, ranges, span=span)

    def call(self, function: str, arguments: list[Tree], span: Span) -> Expr:
        if function == "if":
            if len(arguments) != 3:
                raise InputError("`if` takes three arguments", span, "Write if(condition, then, otherwise).")
            return Conditional(self.statement(arguments[0]), *self.expressions(arguments[1:]), span=span)
        if function != "norm":
            return Call(function, self.expressions(arguments), span=span)
        match self.expressions(arguments):
            case [operand]:
                return Norm(operand, span=span)
            case [operand, Number(2)]:
                return Norm(operand, explicit=True, span=span)
            case [operand, Number(1)]:
                return Norm(operand, "1", span=span)
            case [operand, Name("inf" | "Inf")]:
                return Norm(operand, "inf", span=span)
            case [operand, Name("fro" | "nuc" as kind)]:
                return Call(FROBENIUS_NORM if kind == "fro" else NUCLEAR_NORM, (operand,), span=span)
            case [operand, order]:
                return Call("norm", (operand, order), span=span)
        raise InputError("there is no such norm", span, "Write norm(v), norm(v, p), norm(M, fro) or norm(M, nuc).")

    def derived(self, operator: str, operands: list[Tree], arguments: Tree, span: Span) -> Expr:
        """`conjugate(f)(s)`."""
        if operator == "subdifferential":
            raise InputError("a subdifferential is a set", span, "Write `s in subdifferential(f)(x)`.")
        if operator != "conjugate":
            raise InputError("an operator is missing before `(`", self.span(arguments), "Write a product with `*`.")
        if [operand.data for operand in operands] != ["name"]:
            mend = "Write `define f(t) := ...`, and then conjugate(f)(s)."
            raise InputError("`conjugate` takes the name of a function", span, mend)
        return Call(str(_parts(operands[0])[0]), self.expressions(_parts(arguments)), conjugate=True, span=span)

    def definition(self, name: str, head: Tree | None, body: Tree) -> Definition:
        if head is not None and head.data == "indices":
            ranges = self.ranges(_parts(body)[1]) if body.data == "family" else ()
            if _parts(head) != [range_.index for range_ in ranges]:
                raise InputError("each index needs one range, in the same order", self.span(head), _DEFINITIONS)
            return Definition(name, self.expression(_parts(body)[0]), ranges=ranges)
        declared = [self.parameter(part) for part in _parts(head)] if head else []
        if head and len({each.name for each in declared}) < len(declared):
            raise InputError("two parameters have the same name", self.span(head))
        return Definition(
            name,
            self.statement(body) if _ungrouped(body).data in _STATEMENTS else self.expression(body),
            tuple(replace(each, bounds=None) for each in declared),
            domain=tuple(each.bounds for each in declared if each.bounds),
        )

    def parameter(self, tree: Tree) -> Declaration:
        if (tree := _ungrouped(tree)).data == "name":
            return Declaration(str(_parts(tree)[0]), span=self.span(tree))
        if tree.data == "family":
            return self.declaration(_parts(tree)[0], self.ranges(_parts(tree)[1]))
        if tree.data == "in_set":
            mend = "Give its shape, as in `k in Z` or `u in R^d`, or the bounds of a scalar, as in `t >= 0`."
            raise InputError("a parameter cannot be restricted to a set", self.span(tree), mend)
        return self.declaration(tree, ())

    def ranges(self, tree: Tree) -> tuple[Range, ...]:
        ranges, condition = self.filtered_ranges(tree)
        if condition is not None:
            mend = "A filter follows the ranges of a sum, a product, a constraint or a statement."
            raise InputError("these ranges take no filter", condition.span, mend)
        return ranges

    def filtered_ranges(self, tree: Tree) -> tuple[tuple[Range, ...], Statement | None]:
        ranges: list[Range] = []
        for part in _parts(tree):
            if part.data == "filter":
                return tuple(ranges), self.statement(_parts(part)[0])
            index, *ends = _parts(part)
            if any(index == earlier.index for earlier in ranges):
                raise InputError(f"the index `{index}` has two ranges", self.span(part), "Give this one another name.")
            ranges.append(Range(str(index), *self.expressions(ends), span=self.span(part)))
        return tuple(ranges), None

    def statement(self, tree: Tree) -> Statement:
        span, parts = self.span(tree), _parts(tree)
        match tree.data:
            case "group":
                return self.statement(parts[0])
            case "comparison":
                return self.comparison(tree)
            case "family":
                (ranges, condition), body = self.filtered_ranges(parts[1]), self.statement(parts[0])
                body = body if condition is None else Connective("implies", (condition, body), span=span)
                return Quantified("forall", ranges, body, span=span)
            case "forall" | "exists":
                binders = tuple(map(self.binder, _parts(parts[0])))
                quantifier: Any = str(tree.data)
                return Quantified(quantifier, binders, self.statement(parts[1]), span=span)
            case "call":
                return Predicate(str(parts[0]), self.expressions(parts[1:]), span=span)
            case "in_space" | "in_range" | "in_set":
                return self.membership(tree)
            case rule if rule in _CONNECTIVES:
                return Connective(_CONNECTIVES[rule], tuple(map(self.statement, parts)), span=span)
        raise InputError("expected a comparison, but this is only an expression", span, "Add `<=`, `>=` or `=`.")

    def comparison(self, tree: Tree) -> Comparison:
        parts = _parts(tree)
        relations: Any = tuple(str(_parts(relation)[0]) for relation in parts[1::2])
        return Comparison(self.expressions(parts[::2]), relations, span=self.span(tree))

    def membership(self, tree: Tree) -> Statement:
        span = self.span(tree)
        if tree.data == "in_space" and (subgradient := self.subgradient(*_parts(tree), span=span)):
            return subgradient
        element, *rest = self.expressions(_parts(tree))
        if tree.data == "in_set":
            cases = tuple(Comparison((element, value), ("=",), span=span) for value in rest)
            return cases[0] if len(cases) == 1 else Connective("or", cases, span=span)
        is_whole = Comparison((Call("floor", (element,), span=span), element), ("=",), span=span)
        if tree.data == "in_range":
            inside = Comparison((rest[0], element, rest[1]), ("<=", "<="), span=span)
            return Connective("and", (is_whole, inside), span=span)
        if rest != [Name("Z")]:
            raise InputError("a declaration cannot stand here", span, "Move it under `given` or `variables`.")
        return is_whole

    def subgradient(self, slope: Tree, others: Tree, *, span: Span) -> Statement | None:
        """`s in subdifferential(f)(x)`, with or without a weight before the set."""
        *weight, last = _parts(others) if others.data == "times" else [others]
        if last.data != "derived" or _parts(last)[0] != "subdifferential" or len(_parts(last)) != 3:
            return None
        _, function, arguments = _parts(last)
        use = Call(self.member(function)[0], self.expressions(_parts(arguments)), span=self.span(last))
        factor = self.expression(weight[0]) if weight else Number(Fraction(1))
        return Predicate("subgradient", (self.expression(slope), factor, use), span=span)

    def constraint(self, label: Tree | None, tree: Tree) -> Constraint:
        span, ranges, condition = self.span(tree), cast(tuple[Range, ...], ()), None
        if tree.data == "family":
            tree, (ranges, condition) = _parts(tree)[0], self.filtered_ranges(_parts(tree)[1])
        tree = _ungrouped(tree)
        if tree.data != "comparison":
            mend = "Write one comparison on each line, such as `A*x <= b` or `0 <= t <= 1`."
            if tree.data in ("in_space", "in_set"):
                mend = f"Declarations belong under `given` or `variables`. {mend}"
            raise InputError("expected a comparison", self.span(tree), mend)
        comparison = self.comparison(tree) if condition is None else filtered(self.comparison(tree), condition)
        if label is None:
            return Constraint(comparison, ranges, span=span)
        name, indices = self.member(label)
        ranges = self.in_order(ranges, name, indices, label) if indices else ranges
        return Constraint(comparison, ranges, name, span=replace(span, start=label.meta.start_pos))

    def member(self, tree: Tree) -> tuple[str, tuple[str, ...]]:
        """The name and indices of `x` or `x[i,j]`."""
        match self.expression(tree):
            case Name(name):
                return name, ()
            case Subscript(Name(name), indices) if all(isinstance(index, Name) for index in indices):
                return name, tuple(index.text for index in indices if isinstance(index, Name))
        raise InputError("expected a name such as `x`, or a member of a family such as `x[i]`", self.span(tree))

    def in_order(self, ranges: tuple[Range, ...], name: str, indices: tuple[str, ...], at: Tree) -> tuple[Range, ...]:
        """The ranges of a family, in the order of its indices."""
        by_index = {range_.index: range_ for range_ in ranges}
        for index in indices:
            if index not in by_index:
                raise InputError(f"the index `{index}` has no range", self.span(at), f"Add `for {index} in 1..n`.")
        if sorted(indices) != sorted(by_index):
            mend = f"Write {name}[{','.join(by_index)}]."
            raise InputError(f"`{name}` needs one index for each of its ranges", self.span(at), mend)
        for position, index in enumerate(indices):
            if set(free_names(by_index[index])) & set(indices[position + 1 :]):
                cause = f"the range of `{index}` uses an index that comes after it"
                raise InputError(cause, self.span(at), f"Write {name}[{','.join(by_index)}].")
        return tuple(by_index[index] for index in indices)

    def binder(self, tree: Tree) -> Range | Declaration:
        tree = _ungrouped(tree)
        parts = _parts(tree)
        if tree.data == "family":
            return self.declaration(parts[0], self.ranges(parts[1]))
        if tree.data == "qualified":
            return self.qualified(self.declaration(parts[0], ()), parts[1])
        if tree.data == "in_range" and parts[0].data == "name":
            return Range(self.member(parts[0])[0], *self.expressions(parts[1:]), span=self.span(tree))
        return self.declaration(tree, ())

    def declaration(self, tree: Tree, ranges: tuple[Range, ...]) -> Declaration:
        span, parts = self.span(tree), _parts(tree)
        if tree.data not in ("comparison", "in_space", "in_range", "in_set"):
            raise InputError("expected a declaration, one on each line", span, _DECLARATIONS)
        subject = self.bounded_operand(tree) if tree.data == "comparison" else parts[0]
        name, indices = self.member(subject)
        plain = Declaration(name, self.in_order(ranges, name, indices, subject), span=span)
        match tree.data:
            case "comparison":
                return replace(plain, bounds=self.comparison(tree))
            case "in_set":
                return replace(plain, values=self.expressions(parts[1:]))
            case "in_range":
                low, high = self.expressions(parts[1:])
                bounds = Comparison((low, self.expression(subject), high), ("<=", "<="), span=span)
                return replace(plain, whole=True, bounds=bounds)
        shape, is_whole = self.space(parts[1])
        return replace(plain, shape=shape, whole=is_whole)

    def bounded_operand(self, tree: Tree) -> Tree:
        """What `t > 0`, `0 < t` or `0 < t < 1` declares."""
        operands: list[Tree] = _parts(tree)[::2]
        relations = set(self.comparison(tree).relations)
        if len(operands) > 3 or not (relations <= {"<", "<="} or relations <= {">", ">="}):
            mend = "Declare it first, as in `c in R`. Relations go under `assume`, and values in the data."
            raise InputError("a declaration takes a lower bound, an upper bound or both", self.span(tree), mend)
        for operand in operands if len(operands) == 2 else operands[1:2]:
            if operand.data in ("name", "subscript"):
                return operand
        raise InputError("this declares no name", self.span(tree), "A relation between givens goes under `assume`.")

    def space(self, tree: Tree) -> tuple[tuple[Expr, ...], bool]:
        """The shape of `R`, `R^d` or `R^(m,n)`, and whether it is made of `Z` instead."""
        base, size = _parts(tree) if tree.data == "power" else (tree, None)
        if base.data != "name" or _parts(base)[0] not in ("R", "Z"):
            raise InputError(f"there is no set `{self.span(tree).text}`", self.span(tree), _DECLARATIONS)
        is_whole = _parts(base)[0] == "Z"
        if size is None:
            return (), is_whole
        size = _ungrouped(size)
        if size.data == "pair" or (size.data == "times" and "×" in self.span(size).text):
            return self.expressions(_parts(size)), is_whole
        if size.data == "times" and all(part.data == "name" for part in _parts(size)):
            raise InputError("a size cannot be a product of sizes", self.span(size), "A matrix is `A in R^(m,n)`.")
        return (self.expression(size),), is_whole

    def qualified(self, declaration: Declaration, tree: Tree) -> Declaration:
        """A declaration with what follows its comma: a property of a matrix, or bounds on each entry."""
        span = self.span(tree)
        if tree.data == "comparison" and declaration.bounds is None:
            self.bounded_operand(tree)
            bounds = self.comparison(tree)
            if member(declaration) in (bounds.operands if len(bounds.operands) == 2 else bounds.operands[1:2]):
                return replace(declaration, bounds=bounds)
        if tree.data not in ("name", "words"):
            mend = "Put each declaration on a line of its own, and other conditions under `assume`."
            raise InputError("this cannot follow a declaration", span, mend)
        words, known = " ".join(_parts(tree)), get_args(MatrixProperty)
        if words not in known:
            near = difflib.get_close_matches(words, known, 1)
            mend = f"Did you mean `{near[0]}`?" if near else f"A matrix can be {', '.join(known)}."
            raise InputError(f"there is no property `{words}`", span, mend)
        if len(declaration.shape) != 2 or declaration.shape[0] != declaration.shape[1]:
            raise InputError(f"only a square matrix can be {words}", span, "Declare it in R^(n,n).")
        strongest = max(words, declaration.matrix or words, key=known.index)
        return replace(declaration, matrix=cast(MatrixProperty, strongest))
