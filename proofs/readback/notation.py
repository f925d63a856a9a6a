"""The last pass over a derived tree, which puts it in the notation of the problem that it came from.

A part is replaced only by a shorter one that lowers to the same term or formula. What the user typed stays as it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

from proofs import kernel
from proofs.kernel import KernelError
from proofs.language import build
from proofs.language.dimensions import is_matrix
from proofs.language.errors import InputError, UndecidedError
from proofs.language.folding import call_of
from proofs.language.shapes import comparison_shape, shape_of
from proofs.language.source import to_source
from proofs.language.syntax import (
    MATRIX_FUNCTIONS,
    MATRIX_NORMS,
    SPECTRAL_NORM,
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
    Multiply,
    Name,
    Negate,
    Node,
    Norm,
    Number,
    Power,
    Problem,
    Quantified,
    Range,
    Setting,
    Slice,
    Statement,
    Subscript,
    Transpose,
)
from proofs.language.trees import N, binders_of, free_names, map_children, walk
from proofs.meaning.expansion import expanded_problem
from proofs.meaning.lowering import Environment, fold_over, lower_statement, lower_tensor
from proofs.readback.squares import without
from proofs.readback.terms import NotTensorError, chain, read_tensor
from proofs.readback.whole import Whole

_NO_MEANING = (InputError, UndecidedError, KernelError, NotTensorError)


@dataclass(frozen=True)
class Notation:
    environment: Environment
    typed: frozenset[Node]
    """Every part of the primal."""
    matrices: bool
    """The primal handles some matrix as a whole, other than to multiply a vector."""
    declarations: dict[str, Declaration]
    """Of the multipliers and the introduced variables."""
    definitions: tuple[Definition, ...]
    indices: tuple[Range, ...] = ()
    done: dict[tuple[Node, tuple[Range, ...]], Node] = field(default_factory=dict, compare=False, repr=False)
    """What each tree has become under those indices. The steps of a derivation repeat most of their parts."""

    @staticmethod
    def of(primal: Problem, setting: Setting, others: Iterable[Declaration]) -> Notation:
        """The `others` are multipliers and introduced variables. Beside whole matrices, they become matrices too."""
        parts = [part for each in (primal.objective, *primal.constraints) for part in walk(each)]
        matrices, indexed = (
            _has_whole_matrices(primal, parts),
            {each.label for each in primal.constraints if each.ranges},
        )
        declared = {each.name: _as_matrix(each) if matrices and each.name not in indexed else each for each in others}
        declared |= {each.name: each for each in primal.variables}
        environment = Environment.of(replace(primal, setting=setting, variables=tuple(declared.values())))
        derived = {name: each for name, each in declared.items() if each not in primal.variables}
        return Notation(environment, frozenset(parts), matrices, derived, primal.setting.definitions)

    def written(self, node: N) -> N:
        tree: Any = node
        if isinstance(node, Declaration):
            tree = self.declarations.get(node.name, node)
        elif not (node in self.typed or isinstance(node, Setting | Definition | Range)):
            if (key := (node, self.indices)) not in self.done:
                self.done[key] = self._rewritten(node)
            tree = self.done[key]
        result: N = tree
        return result

    def _rewritten(self, node: Node) -> Node:
        ranges = [each for each in binders_of(node) if isinstance(each, Range)] if not isinstance(node, Problem) else []
        if not self._knows(*ranges, bound={each.index for each in ranges}):
            return node
        node = map_children(node, self._inside(ranges).written)
        if isinstance(node, Add):
            node = build.add(*node.terms)
        if not isinstance(node, Expr | Comparison | Quantified | Constraint) or not self._knows(node):
            return node
        candidates: list[Node] = []
        with suppress(*_NO_MEANING):
            candidates.extend(self._candidates(node))
        shorter = (each for each in candidates if each != node and _length(each) <= _length(node))
        return next((each for each in sorted(shorter, key=_length) if self._means_the_same(each, node)), node)

    def _knows(self, *nodes: Node, bound: Iterable[str] = ()) -> bool:
        return {name for node in nodes for name in free_names(node)}.difference(bound) <= self.environment.values.keys()

    def _inside(self, ranges: Sequence[Range]) -> Notation:
        return replace(self, environment=self.environment.open(ranges, "written")[0], indices=(*self.indices, *ranges))

    def _whole(self, ranges: Sequence[Range] = ()) -> Whole:
        slices = any(isinstance(part, Slice) for part in self.typed)
        return Whole(self.environment.scope.declare(*ranges), self.matrices, slices)

    def _means_the_same(self, first: Node, second: Node) -> bool:
        with suppress(*_NO_MEANING):
            if isinstance(first, Expr) and isinstance(second, Expr):
                scope, (axes, entry) = self.environment.scope, lower_tensor(first, self.environment).open("axis")
                at = (index() for index, _, _ in axes)
                return shape_of(first, scope) == shape_of(second, scope) and entry == lower_tensor(
                    second, self.environment
                ).at(*at)
            if isinstance(first, Statement | Constraint) and isinstance(second, Statement | Constraint):
                return lower_statement(first, self.environment) == lower_statement(second, self.environment)
        return False

    def _candidates(self, node: Node) -> Iterator[Node]:
        if isinstance(node, Fold) and call_of(node.body, self.definitions):
            return  # Written for a whole vector, `softplus(r[i])` would lose its name.
        if self.matrices and isinstance(node, Fold | Call) and _is_polynomial(node):
            yield from () if any(isinstance(part, Power) for part in walk(node)) else self._as_traces(node)
        match node:
            case Fold("sum", Fold("sum", body, inner), outer):
                merged = Fold("sum", body, (*outer, *inner))
                yield from (merged, *self._candidates(merged))
            case Fold("sum", body, ranges):
                if not shape_of(node, self.environment.scope):
                    yield from self._whole(ranges).totals(body, ranges)
                    yield from self._as_entry(node)
                    yield from [self._afresh(node)] if isinstance(build.factors_of(body)[0], Negate) else []
                if self.matrices and isinstance(body, Add):
                    yield build.add(*(self.written(_summed(term, ranges)) for term in body.terms))
                if ranges[1:]:
                    yield build.total(self._inside(ranges[:1]).written(Fold("sum", body, ranges[1:])), ranges[:1])
            case Add(terms) if len({_outer_range(term) for term in terms}) == 1 and _outer_range(terms[0]):
                yield self._afresh(node)
            case Add((first, Name(given) as last)) if self.matrices and given in self.environment.scope.givens:
                if not isinstance(first, Negate) and is_matrix(shape_of(last, self.environment.scope)):
                    yield Add((last, first))
            case Add((build.ONE, Negate(Conditional(Comparison((left, right), (">=",)), build.ONE, build.ZERO)))):
                yield Conditional(build.compare(left, "<", right), build.ONE, build.ZERO)
            case Add((Conditional(condition, first, build.ZERO), Negate(Conditional(same, second, build.ZERO)))) if (
                same == condition
            ):
                yield Conditional(condition, build.subtract_terms(first, second), build.ZERO)
            case Multiply(factor, Conditional(condition, value, build.ZERO)) if self.matrices or isinstance(value, Add):
                yield Conditional(condition, build.multiply(factor, value), build.ZERO)
            case Divide(Conditional(condition, value, build.ZERO), Number() as below):
                yield Conditional(condition, Divide(value, below), build.ZERO)
            case Conditional(outer, Conditional(inner, value, build.ZERO), build.ZERO):
                yield Conditional(Connective("and", (outer, inner)), value, build.ZERO)
            case Negate(Add() as total):
                yield build.opposite(total)
            case Negate(Divide(Add() as total, below)) | Divide(Negate(Add() as total), below):
                yield Divide(build.opposite(total), below)
            case Comparison((Negate(left), right), ("<=" | "<" | ">=" | ">" as relation,)):
                yield build.compare(left, build.MIRRORED[relation], build.opposite(right))
            case Fold("vector", body, ranges):
                yield self._whole(ranges).of(body, ranges)
            case Transpose(Transpose(operand)):
                yield operand
            case Norm(Transpose(operand)):
                yield replace(node, operand=operand)
            case Call(function, (Negate(operand),)) if function in MATRIX_NORMS:
                yield Call(function, (operand,))
            case Transpose(Multiply()) if self.matrices and is_matrix(shape_of(node, self.environment.scope)):
                yield self._afresh(node)
            case Subscript(base) if not isinstance(base, Name | Subscript):
                yield self._afresh(node)
            case Multiply(left, Divide(build.ONE, below)):
                yield build.divide(left, below)
            case Multiply(Divide(), Add() | Name() | Subscript()) | Multiply(Multiply(Divide(), Power()), Name()):
                if _fractions(plain := self._afresh(node)) <= _fractions(node):
                    yield plain
            case Multiply(Transpose(row), column) if self._is_reversed(row, column):
                yield Multiply(Transpose(column), row)
            case Multiply(Multiply(weight, Transpose(row)), column) if self._is_reversed(row, column):
                yield Multiply(Multiply(weight, Transpose(column)), row)
            case Quantified("forall", outer, Quantified("forall", inner, body)):
                yield build.forall((*outer, *inner), body)
            case Quantified("forall", binders, Comparison() as comparison) if comparison not in self.typed:
                own = [each for each in binders if isinstance(each, Range)]
                yield from (build.forall(*each) for each in self._without_indices(own, comparison))
            case Constraint(comparison, ranges, label):
                wanted = len(self.declarations[label].ranges) if label in self.declarations else None
                found = self._without_indices(ranges, comparison)
                yield from (Constraint(each, rest, label) for rest, each in found if not label or len(rest) == wanted)

    def _afresh(self, expr: Expr) -> Expr:
        """A polynomial as it is read back from its normal form. Functions keep their trees, and so their domains."""
        if not _is_polynomial(expr):
            return expr
        axes, entry = lower_tensor(expr, self.environment).open("axis")
        read = read_tensor(entry, axes, self.environment)
        return read if read == expr else map_children(read, self.written)

    def _as_traces(self, total: Expr) -> Iterator[Expr]:
        """`trace(C'C*Z)`, for a sum in which one factor is an entry of a matrix and the rest is an entry of another."""
        term = lower_tensor(total, self.environment).open("axis")[1]
        fold = term.atoms[0] if len(term.atoms) == 1 else None
        if not isinstance(fold, kernel.Fold) or fold.kind != "sum" or term != fold.term:
            return
        indices, body = fold.open()
        axes = {index(): (index, kernel.ONE, count) for index, count in zip(indices, fold.counts, strict=True)}
        factors = [atom for atom in body.atoms if isinstance(atom, kernel.Entry) and atom.indices[1:]]
        for last in sorted(factors, key=lambda atom: atom.symbol.name in self.environment.scope.givens)[:1]:
            own = [axes[at] for at in dict.fromkeys(last.indices[-2:]) if at in axes]
            others = kernel.add(kernel.from_monomial(without(each, last), c) for each, c in body.monomials)
            if len(own) == 2 and others * last.term == body:
                rest = fold_over("sum", [each for each in axes.values() if each not in own], others)
                for order in (own, own[::-1]):
                    left = read_tensor(rest, order, self.environment)
                    right = read_tensor(last.term, order[::-1], self.environment)
                    if not any(isinstance(part, Fold) for side in (left, right) for part in walk(side)):
                        yield build.call("trace", chain(left, right))

    def _as_entry(self, total: Fold) -> Iterator[Expr]:
        """`(A*x)[i]`, for a sum that is an entry of a product."""
        free = [each for each in self.indices if each.index in free_names(total)]
        for axes in (*permutations(free, 2), *permutations(free, 1)):
            with suppress(NotTensorError):
                product = self._whole().of(total, axes)
                if not any(isinstance(part, Fold | Slice) for part in walk(product)) and "ones(" not in to_source(
                    product
                ):
                    yield build.subscript(product, *(axis.index for axis in axes))

    def _without_indices(
        self, ranges: Sequence[Range], comparison: Comparison
    ) -> Iterator[tuple[tuple[Range, ...], Comparison]]:
        """The comparison between vectors or matrices, in place of its last one or two indices."""
        whole = self._whole(ranges)
        for count in range(1, min(len(ranges), 1 + self.matrices) + 1):
            axes = ranges[-count:]
            with suppress(*_NO_MEANING):
                varies = [any(axis.index in free_names(side) for axis in axes) for side in comparison.operands]
                sides = tuple(
                    self._without_axes(side, ranges, count) if own else side
                    for side, own in zip(comparison.operands, varies, strict=True)
                )
                comparison_shape(found := replace(comparison, operands=sides), whole.scope)
                if self._knows(found, bound=(each.index for each in ranges[:-count])):
                    yield tuple(ranges[:-count]), found

    def _without_axes(self, entry: Expr, ranges: Sequence[Range], count: int) -> Expr:
        """The vector or the matrix with this entry. The entry of a polynomial matrix is read from its normal form."""
        if count == 2 and _is_polynomial(entry):
            read = self._inside(ranges[:-count])._afresh(Fold("vector", entry, tuple(ranges[-count:])))
            if not any(isinstance(part, Fold) and part.operator == "vector" for part in walk(read)):
                return read
        return self._whole(ranges).of(entry, ranges[-count:])

    def _is_reversed(self, row: Expr, column: Expr) -> bool:
        """Whether the user has this inner product the other way round."""
        pairs = {pair for part in self.typed if isinstance(part, Multiply) for pair in _inner_product(part)}
        own = next(_inner_product(Multiply(Transpose(row), column)), None)
        return own is not None and own not in pairs and own[::-1] in pairs


def _inner_product(product: Multiply) -> Iterator[tuple[str, str]]:
    """The names in `a[i]'b`, perhaps after a scalar."""
    row = product.left.right if isinstance(product.left, Multiply) else product.left
    if isinstance(row, Transpose) and all(isinstance(each, Name | Subscript) for each in (row.operand, product.right)):
        yield free_names(row)[0], free_names(product.right)[0]


def _length(node: Node) -> int:
    """An index reads better than a scalar that is spread out over `ones`, or an entrywise power."""
    text = "".join(to_source(node).split())
    mixed = isinstance(node, Call) and node.function == "sum" and isinstance(node.arguments[0], Add) and ".*" in text
    return len(text) + len("ones(n)") * (text.count("*ones(") + 2 * text.count(".^") + 2 * mixed + text.count("*if("))


def _summed(term: Expr, ranges: Sequence[Range]) -> Expr:
    return Negate(build.total(term.operand, ranges)) if isinstance(term, Negate) else build.total(term, ranges)


def _is_polynomial(expr: Expr) -> bool:
    return not any(isinstance(part, Call) and part.function not in ("ones", "eye", "sum") for part in walk(expr))


def _fractions(expr: Expr) -> int:
    return sum(isinstance(part, Divide) for part in walk(expr))


def _outer_range(term: Expr) -> Range | None:
    term = term.operand if isinstance(term, Negate) else term
    return term.ranges[0] if isinstance(term, Fold) and term.operator == "sum" else None


def _has_whole_matrices(primal: Problem, parts: Sequence[Node]) -> bool:
    matrices = {each.name for each in primal.variables if len(each.shape) == 2 and not each.ranges}
    entries = sum(
        isinstance(part, Subscript) and isinstance(part.base, Name) and part.base.text in matrices for part in parts
    )
    spectral = (part for part in walk(expanded_problem(primal)) if getattr(part, "function", None) == SPECTRAL_NORM)
    return entries < sum(isinstance(part, Name) and part.text in matrices for part in parts) or any(
        isinstance(part, Entrywise | Slice | Block)
        or (isinstance(part, Call) and part.function == "sum" and not _is_polynomial(part))
        or (isinstance(part, Call) and part.function in (*MATRIX_FUNCTIONS, *MATRIX_NORMS))
        or (isinstance(part, Comparison) and part.is_semidefinite)
        for part in (*parts, *spectral)
    )


def _as_matrix(declaration: Declaration) -> Declaration:
    """`u in R^(m,n)` for `u[i,j] for i in 1..m, j in 1..n`."""
    ranges = declaration.ranges
    rectangular = all(each.low == build.ONE and ranges[0].index not in free_names(each.high) for each in ranges)
    if declaration.shape or declaration.bounds or not 1 <= len(ranges) <= 2 or not rectangular:
        return declaration
    return replace(declaration, ranges=(), shape=tuple(each.high for each in ranges))
