"""From the trees of the grammar to expressions, statements and the names that they bind."""

from __future__ import annotations

import difflib
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, cast, get_args

from proofs.language import sets
from proofs.language.build import ONE, ZERO, compare, member
from proofs.language.errors import InputError, Source, Span
from proofs.language.filters import NEUTRAL
from proofs.language.functions import gradient_name
from proofs.language.limits import MAX_DIGITS
from proofs.language.parse_trees import Tree
from proofs.language.syntax import (
    FROBENIUS_NORM,
    NUCLEAR_NORM,
    Add,
    Block,
    Call,
    Comparison,
    Conditional,
    Connective,
    Declaration,
    Distribution,
    Divide,
    Entrywise,
    Expectation,
    Expr,
    Fold,
    Inclusion,
    Listed,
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
    SetOf,
    SetOperation,
    Slice,
    Statement,
    Subscript,
    Subset,
    Transpose,
)
from proofs.language.trees import free_names

_FOLDS = ("sum", "max", "min", "prod", "vector")
_ENTRYWISE: dict[str, Literal["*", "/", "^"]] = {"each_times": "*", "each_over": "/", "each_power": "^"}
CONNECTIVES: dict[str, Literal["and", "or", "implies", "iff", "not"]] = {
    "conjunction": "and",
    "disjunction": "or",
    "implication": "implies",
    "equivalence": "iff",
    "denial": "not",
}
_SET_OPERATIONS: dict[str, Literal["union", "intersect", "minus"]] = {
    "union": "union",
    "intersect": "intersect",
    "difference": "minus",
}
_DRAWS = "Write E(X[k] for k ~ p), P(X[k] > 0 for k ~ p) or Var(X[k] for k ~ p). `S ~ p^n` is n independent draws."
_DECLARATIONS = "A declaration looks like `c in R`, `v in R^d`, `A in R^(m,n)`, `y in {-1, 1}` or `lambda > 0`."


def exact_number(text: str, span: Span | None = None) -> Fraction:
    """The fraction that a decimal stands for."""
    exponent = text.lower().partition("e")[2]
    if len(text) > MAX_DIGITS + 2 or len(exponent) > 6 or abs(Decimal(text).adjusted()) > MAX_DIGITS:
        limit = f"at most {MAX_DIGITS} digits, and a size between 1e-{MAX_DIGITS} and 1e{MAX_DIGITS}"
        raise InputError(f"this number is past the limit: {limit}", span)
    return Fraction(text)


def parts_of(tree: Tree) -> list[Any]:
    return tree.children


def ungrouped(tree: Tree) -> Tree:
    return ungrouped(parts_of(tree)[0]) if tree.data == "group" else tree


def _with_draws(tree: Tree) -> tuple[Tree, Tree] | None:
    """The event and the draws of `exists h in 1..H: x[h,k] > 0 for k ~ p`, whose quantifier has taken them in."""
    *others, last = parts_of(tree)
    if tree.data == "family" and parts_of(last)[0].data == "draw":
        return others[0], last
    found = _with_draws(last) if tree.data in ("forall", "exists", *CONNECTIVES) else None
    return found and (tree._replace(children=[*others, found[0]]), found[1])


def _is_space(tree: Tree) -> bool:
    base = parts_of(tree)[0] if tree.data == "power" else tree
    return base.data == "name" and parts_of(base)[0] in ("R", "Z")


@dataclass(frozen=True)
class Builder:
    """Turns the grammar's trees into the nodes of `syntax`."""

    source: Source

    def span(self, tree: Tree) -> Span:
        return Span(self.source, tree.start_pos, tree.end_pos)

    def expressions(self, trees: list[Tree]) -> tuple[Expr, ...]:
        return tuple(map(self.expression, trees))

    def expression(self, tree: Tree) -> Expr:
        span, parts = self.span(tree), parts_of(tree)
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
            case "call" if parts[0] == "P" and len(parts) == 2 and (event := _with_draws(parts[1])):
                return self.expression(tree._replace(data="fold", children=[parts[0], *event]))
            case "call":
                return self.call(str(parts[0]), parts[1:], span)
            case "derived":
                return self.derived(str(parts[0]), parts[1:-1], parts[-1], span)
            case rule if rule in _SET_OPERATIONS:
                if parts[0].data in _SET_OPERATIONS.keys() - {rule}:
                    raise InputError("two operations on sets need brackets", span, "Write (A union B) minus C.")
                return SetOperation(_SET_OPERATIONS[rule], *self.operands(parts), span=span)
            case "set_of":
                inside = Conditional(self.statement(parts[1]), ONE, ZERO, span=span)
                return SetOf("vector", inside, (self.range(parts[0]),), span=span)
            case "listed":
                mend = "Alone, write {i in 1..n: i = 1 or i = 2}. An exponent takes round brackets, as in x^(p - 1)."
                raise InputError("a list in braces stands only beside another set, as in `S union {1}`", span, mend)
            case "fold" if parts[0] in ("E", "P", "Var"):
                is_event = parts[0] == "P"
                body = Conditional(self.statement(parts[1]), ONE, ZERO, span=span) if is_event else None
                draws = tuple(map(self.draw, parts_of(parts[2])))
                return Expectation(body or self.expression(parts[1]), draws, parts[0] == "Var", span=span)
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

    def operands(self, trees: list[Tree]) -> tuple[Expr, ...]:
        """Expressions that are combined or compared. A listed set lies in the same range as the first other one."""
        others = [self.expression(tree) for tree in trees if tree.data != "listed"]
        if len(others) in (0, len(trees)):
            return tuple(others) or self.expressions(trees)
        length, remaining = sets.length(others[0]), iter(others)
        return tuple(
            Listed(self.expressions(parts_of(tree)), length, span=self.span(tree))
            if tree.data == "listed"
            else next(remaining)
            for tree in trees
        )

    def draw(self, tree: Tree) -> Range | Declaration:
        span = self.span(tree)
        if tree.data != "draw":
            raise InputError("expected a draw from a distribution, such as `k ~ p`", span, _DRAWS)
        name, law = str(parts_of(tree)[0]), self.expression(parts_of(tree)[1])
        if not isinstance(law, Power):
            return Range(name, ONE, sets.length(law), span=span)
        bounds = compare(ONE, "<=", Name(name), "<=", sets.length(law.base))
        return Declaration(name, shape=(law.exponent,), whole=True, bounds=bounds, span=span)

    def block(self, rows: list[Tree], span: Span) -> Block:
        width = len(parts_of(rows[0]))
        for row in rows:
            if len(parts_of(row)) != width:
                cause = f"this row has {len(parts_of(row))} blocks, and the first has {width}"
                raise InputError(cause, self.span(row), "Write a block matrix as [A, b; b', t].")
        return Block(self.expressions([part for row in rows for part in parts_of(row)]), width, span=span)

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
        """`conjugate(f)(s)` or `grad(f)(x)`."""
        if operator == "subdifferential":
            raise InputError("a subdifferential is a set", span, "Write `s in subdifferential(f)(x)`.")
        if operator not in ("conjugate", "grad"):
            raise InputError("an operator is missing before `(`", self.span(arguments), "Write a product with `*`.")
        if [operand.data for operand in operands] != ["name"]:
            mend = "Write `define f(t) := ...`, and then conjugate(f)(s)." if operator == "conjugate" else None
            raise InputError(f"`{operator}` takes the name of a function", span, mend)
        name, at = str(parts_of(operands[0])[0]), self.expressions(parts_of(arguments))
        return (
            Call(gradient_name(name), at, span=span)
            if operator == "grad"
            else Call(name, at, conjugate=True, span=span)
        )

    def ranges(self, tree: Tree) -> tuple[Range, ...]:
        ranges, condition = self.filtered_ranges(tree)
        if condition is not None:
            mend = "A filter follows the ranges of a sum, a product, a constraint or a statement."
            raise InputError("these ranges take no filter", condition.span, mend)
        return ranges

    def filtered_ranges(self, tree: Tree) -> tuple[tuple[Range, ...], Statement | None]:
        ranges: list[Range] = []
        for part in parts_of(tree):
            if part.data == "filter":
                return tuple(ranges), self.statement(parts_of(part)[0])
            index = parts_of(part)[0]
            if any(index == earlier.index for earlier in ranges):
                raise InputError(f"the index `{index}` has two ranges", self.span(part), "Give this one another name.")
            ranges.append(self.range(part))
        return tuple(ranges), None

    def range(self, tree: Tree) -> Range:
        (index, *ends), span = parts_of(tree), self.span(tree)
        if tree.data == "draw":
            raise InputError("only `E`, `P` and `Var` take a draw", span, _DRAWS)
        if tree.data == "range_in_set":
            if ends[0].data == "listed":
                raise InputError("an index cannot run over a list", span, "Write a range as `for i in 1..n`.")
            return sets.over(str(index), self.expression(ends[0]), span)
        return Range(str(index), *self.expressions(ends), span=span)

    def statement(self, tree: Tree) -> Statement:
        span, parts = self.span(tree), parts_of(tree)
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
                binders = tuple(map(self.binder, parts_of(parts[0])))
                quantifier: Any = str(tree.data)
                return Quantified(quantifier, binders, self.statement(parts[1]), span=span)
            case "call":
                return Predicate(str(parts[0]), self.expressions(parts[1:]), span=span)
            case "in_space" | "in_range" | "in_set":
                return self.membership(tree)
            case "inclusion":
                return Inclusion(self.operands(parts), ("<=",), span=span)
            case "subset_of_range":
                raise InputError("a declaration cannot stand here", span, "Move it under `given`.")
            case rule if rule in CONNECTIVES:
                return Connective(CONNECTIVES[rule], tuple(map(self.statement, parts)), span=span)
        raise InputError("expected a comparison, but this is only an expression", span, "Add `<=`, `>=` or `=`.")

    def comparison(self, tree: Tree) -> Comparison:
        parts = parts_of(tree)
        relations: Any = tuple(str(parts_of(relation)[0]) for relation in parts[1::2])
        return Comparison(self.operands(parts[::2]), relations, span=self.span(tree))

    def membership(self, tree: Tree) -> Statement:
        span = self.span(tree)
        if tree.data == "in_space" and (subgradient := self.subgradient(*parts_of(tree), span=span)):
            return subgradient
        element, *rest = self.expressions(parts_of(tree))
        if tree.data == "in_set":
            cases = tuple(Comparison((element, value), ("=",), span=span) for value in rest)
            return cases[0] if len(cases) == 1 else Connective("or", cases, span=span)
        is_whole = Comparison((Call("floor", (element,), span=span), element), ("=",), span=span)
        if tree.data == "in_range":
            inside = Comparison((rest[0], element, rest[1]), ("<=", "<="), span=span)
            return Connective("and", (is_whole, inside), span=span)
        if not _is_space(parts_of(tree)[1]):
            return sets.membership(element, rest[0], span)
        if rest != [Name("Z")]:
            raise InputError("a declaration cannot stand here", span, "Move it under `given` or `variables`.")
        return is_whole

    def subgradient(self, slope: Tree, others: Tree, *, span: Span) -> Statement | None:
        """`s in subdifferential(f)(x)`, with or without a weight before the set."""
        *weight, last = parts_of(others) if others.data == "times" else [others]
        if last.data != "derived" or parts_of(last)[0] != "subdifferential" or len(parts_of(last)) != 3:
            return None
        _, function, arguments = parts_of(last)
        use = Call(self.member(function)[0], self.expressions(parts_of(arguments)), span=self.span(last))
        factor = self.expression(weight[0]) if weight else Number(Fraction(1))
        return Predicate("in subdifferential", (self.expression(slope), factor, use), span=span)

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
        tree = ungrouped(tree)
        parts = parts_of(tree)
        if tree.data == "family":
            return self.declaration(parts[0], self.ranges(parts[1]))
        if tree.data == "qualified":
            return self.qualified(self.declaration(parts[0], ()), parts[1])
        if tree.data == "in_range" and parts[0].data == "name":
            return Range(self.member(parts[0])[0], *self.expressions(parts[1:]), span=self.span(tree))
        if tree.data == "in_space" and parts[0].data == "name" and not _is_space(parts[1]):
            return sets.over(self.member(parts[0])[0], self.expression(parts[1]), self.span(tree))
        return self.declaration(tree, ())

    def declaration(self, tree: Tree, ranges: tuple[Range, ...]) -> Declaration:
        span, parts = self.span(tree), parts_of(tree)
        if tree.data not in ("comparison", "in_space", "in_range", "in_set", "inclusion", "subset_of_range"):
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
            case "inclusion" | "subset_of_range":
                *start, last = self.expressions(parts[1:])
                if start not in ([], [ONE]):
                    raise InputError("a set lies in a range that starts at 1", span, "Write `S subset 1..n`.")
                bounds = Comparison((ZERO, member(plain), ONE if start else last), ("<=", "<="), span=span)
                length = last if start else sets.length(last)
                sets.check_name_of_set(name, span)
                return Subset(name, plain.ranges, (length,), whole=True, bounds=bounds, span=span)
        shape, is_whole = self.space(parts[1])
        return replace(plain, shape=shape, whole=is_whole)

    def bounded_operand(self, tree: Tree) -> Tree:
        """What `t > 0`, `0 < t` or `0 < t < 1` declares."""
        operands: list[Tree] = parts_of(tree)[::2]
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
        base, size = parts_of(tree) if tree.data == "power" else (tree, None)
        if not _is_space(tree):
            raise InputError(f"there is no set `{self.span(tree).text}`", self.span(tree), _DECLARATIONS)
        is_whole = parts_of(base)[0] == "Z"
        if size is None:
            return (), is_whole
        size = ungrouped(size)
        if size.data == "pair" or (size.data == "times" and "×" in self.span(size).text):
            return self.expressions(parts_of(size)), is_whole
        if size.data == "times" and all(part.data == "name" for part in parts_of(size)):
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
        words, known = " ".join(parts_of(tree)), get_args(MatrixProperty)
        if words == "distribution" and len(declaration.shape) == 1 and not declaration.whole and not declaration.bounds:
            bounds = compare(member(declaration), ">=", ZERO)
            return Distribution(
                declaration.name, declaration.ranges, declaration.shape, bounds=bounds, span=declaration.span
            )
        if words not in known:
            near = difflib.get_close_matches(words, known, 1)
            mend = f"Did you mean `{near[0]}`?" if near else f"A matrix can be {', '.join(known)}."
            raise InputError(f"there is no property `{words}`", span, mend)
        if len(declaration.shape) != 2 or declaration.shape[0] != declaration.shape[1]:
            raise InputError(f"only a square matrix can be {words}", span, "Declare it in R^(n,n).")
        strongest = max(words, declaration.matrix or words, key=known.index)
        return replace(declaration, matrix=cast(MatrixProperty, strongest))
