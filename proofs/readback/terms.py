"""Read a term as a scalar, or the general entry of a vector or a matrix as the whole of it.

Squares, sums and products of tensors are read first. Each leaves a stand-in symbol behind, so that what remains is a
plain polynomial for `layout`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import cast

from proofs import kernel
from proofs.kernel import Atom, Call, Entry, Fold, Monomial, Symbol, Term, fresh, from_monomial, substitute
from proofs.language import build, syntax
from proofs.language.functions import gradient_name
from proofs.language.syntax import Expr, Range
from proofs.language.trees import walk
from proofs.meaning.lowering import CONJUGATE, GRADIENT, INVERSE_OF, Environment, Interval
from proofs.readback.layout import Factor, Layout, Rank, looks_negative
from proofs.readback.names import Names, entries_in
from proofs.readback.squares import Square, content, find_squares, is_sum, opened_at, without

Axis = tuple[Symbol, Term]
"""An index, which runs from 1 to the size beside it."""


class NotTensorError(Exception):
    """Vector notation cannot say this, and an index has to show."""


def read_term(term: Term, environment: Environment) -> Expr:
    """A scalar that lowers to `term`."""
    return Reader.of(environment, term.free).read(term)


def read_tensor(term: Term, intervals: Sequence[Interval], environment: Environment) -> Expr:
    """The vector or matrix with `term` as its entry at one or two indices from 1; with no index, the scalar.

    Where vector notation cannot say it, the result is a `vector(...)`.
    """
    reader, axes = Reader.of(environment, term.free, intervals), [(index, size) for index, _, size in intervals]
    return reader.listed(term, axes)


@dataclass(frozen=True)
class _Head:
    """What some sums have in common: their ranges, and for a product of tensors its `left` factor."""

    outside: Term
    counts: tuple[Term, ...]
    left: Atom | None = None
    point: Atom | None = None
    """A given vector that sums over more and fewer indices all have as a factor."""


@dataclass(frozen=True)
class Reader:
    names: Names
    stand_ins: dict[Atom, Factor] = field(default_factory=dict)

    @staticmethod
    def of(environment: Environment, used: frozenset[Symbol], intervals: Sequence[Interval] = ()) -> Reader:
        """For a term or a formula with the symbols `used`, among them the indices of `intervals`."""
        used = used.union(*(low.free | high.free for _, low, high in intervals))
        return Reader(Names.of(environment, used - {index for index, _, _ in intervals}))

    def read(self, term: Term, axes: Sequence[Axis] = ()) -> Expr:
        if not axes and (value := term.constant) is not None:
            return build.number(value)
        if axes and not term.monomials:
            return syntax.Multiply(build.ZERO, self.ones(axes))
        if not axes:
            term = self.without_squares(term)
        term = self.without_sums(term, axes)
        if axes:
            term = self.without_tensors(term, axes)
        return Layout(cache(self.factor)).polynomial(term)

    def stand_in(self, expr: Expr, original: Term, tensor: bool = False, rank: Rank = Rank.LARGE) -> Term:
        factor = self.described(expr, Rank.TENSOR if tensor else rank, original)
        same = (atom for atom, known in self.stand_ins.items() if (known.expr, known.rank) == (expr, factor.rank))
        atom = next(same, None) or fresh("part", "real")().atoms[0]
        self.stand_ins[atom] = factor
        return atom.term

    def described(self, expr: Expr, rank: Rank, original: Term) -> Factor:
        meanings = [self.names.meanings[symbol] for symbol in original.free if symbol in self.names.meanings]
        leading = [each for each in meanings if each.variable] or [each for each in meanings if each.rank != Rank.SIZE]
        return Factor(
            expr,
            rank,
            self.degree(original),
            min((each.position for each in leading), default=len(self.names.meanings)),
        )

    def degree(self, term: Term) -> int:
        """In the variables, with any function of them counted as cubic."""

        def of(atom: Atom) -> int:
            if not any(self.names.meaning(symbol).variable for symbol in atom.free):
                return 0
            return (
                self.degree(atom.open((), "look")[1]) if isinstance(atom, Fold) else 1 if isinstance(atom, Entry) else 3
            )

        return max((sum(of(atom) * power for atom, power in monomial) for monomial, _ in term.monomials), default=0)

    # Squares

    def without_squares(self, term: Term) -> Term:
        for square in find_squares(term):
            expanded = square.term
            if all(term.coefficient(monomial) == c for monomial, c in expanded.monomials):
                with suppress(NotTensorError):
                    rank = Rank.BRACKET if square.pairing.count is None else Rank.LARGE
                    unscaled = replace(square, scale=kernel.ONE).term
                    term += square.scale * self.stand_in(self.square(square), unscaled, rank=rank) - expanded
        return term

    def square(self, square: Square) -> Expr:
        (k, other), count, weight = square.indices, square.pairing.count, square.pairing.weight
        root = self.upright(square.root)
        if count is None:
            return build.power(self.read(root), 2)
        if weight is not None:
            vector = self.read(root, [(k, count)])
            matrix = self.read(weight.term, [(k, count), (other, count)])
            return build.multiply(build.transpose(vector), matrix, vector)
        try:
            return build.power(syntax.Norm(self.read(root, [(k, count)])), 2)
        except NotTensorError:
            if len(root.monomials) == 1:
                raise
        inner, ranges, root = self.shifted([(k, count)], root)
        return build.total(build.power(inner.read(root), 2), ranges)

    def upright(self, term: Term) -> Term:
        """The term or its negation: the one with more plus signs, or else with a plus on its variable."""

        def prominence(item: tuple[Monomial, Fraction]) -> tuple[int, int, int]:
            part = from_monomial(item[0])
            return self.degree(part), -self.described(build.ONE, Rank.LARGE, part).position, len(part.key)

        balance = sum(1 if c > 0 else -1 for _, c in term.monomials) or max(term.monomials, key=prominence)[1]
        return term if balance > 0 else -term

    # Sums

    def without_sums(self, term: Term, axes: Sequence[Axis]) -> Term:
        """Merge sums that have the same head, the largest group first."""
        depth = max((len(atom.counts) for atom in term.atoms if isinstance(atom, Fold)), default=0)
        indices = kernel.indices_apart(depth, term.free.union(self.names.meanings, dict(axes)), series="read")
        groups: dict[_Head, dict[Monomial, Term]] = defaultdict(dict)
        for monomial, c in term.monomials:
            for head, body in self.heads(monomial, c, axes, indices):
                groups[head].setdefault(monomial, body)
        while groups:
            head = max(groups, key=lambda each: (len(groups[each]), self.preference(each)))
            members = groups.pop(head)
            original = kernel.add(from_monomial(monomial, term.coefficient(monomial)) for monomial in members)
            body = kernel.add(members.values())
            sign = -1 if looks_negative(body) else 1
            try:
                expr = self.headed(head, body * sign, axes, indices)
            except NotTensorError:
                continue
            summed = body if head.left is None else body * head.left.term
            term += head.outside * self.stand_in(expr, summed, bool(axes)) * sign - original
            remaining = {h: {m: b for m, b in group.items() if m not in members} for h, group in groups.items()}
            groups = {h: group for h, group in remaining.items() if group}
        return term

    def preference(self, head: _Head) -> tuple[int, int]:
        """A product of tensors starts with its earliest name; showing every index is the last resort."""
        if isinstance(head.left, Entry):
            return 1, -self.names.meaning(head.left.symbol).position
        return -(head.point is not None), -len(head.counts)

    def heads(
        self, monomial: Monomial, coefficient: Fraction, axes: Sequence[Axis], indices: Sequence[Symbol]
    ) -> Iterator[tuple[_Head, Term]]:
        """Each way to read a monomial with one sum in it, and the body that it then has."""
        free = {index for index, _ in axes}
        match [factor for factor in monomial if (not free.isdisjoint(factor[0].free) if axes else is_sum(factor[0]))]:
            case [(Fold() as fold, 1)] if fold.kind == "sum" and all(free.isdisjoint(n.free) for n in fold.counts):
                outside, sign = from_monomial(without(monomial, fold), abs(coefficient)), 1 if coefficient > 0 else -1
            case _:
                return
        shown = self.shown_positions(fold, free)
        for position in range(len(fold.counts)) if not shown else ():
            body = opened_at(fold, [(position, indices[0])])
            for left in body.atoms if len(body.monomials) == 1 else ():
                if set(self.names.coordinates(left)) == {indices[0](), *(index() for index, _ in axes[:1])}:
                    [(factors, c)] = body.monomials
                    right = from_monomial(((atom, power - (atom is left)) for atom, power in factors), c * sign)
                    yield _Head(outside, (fold.counts[position],), left), right
        for positions in dict.fromkeys([shown or (0,), tuple(range(len(fold.counts)))]):
            body = opened_at(fold, list(zip(positions, indices, strict=False)))
            yield _Head(outside, tuple(fold.counts[position] for position in positions)), body * sign
        for position, count in enumerate(fold.counts) if shown else ():
            body = opened_at(fold, [(position, indices[0])])
            for point in (atom for atom in body.atoms if isinstance(atom, Entry) and self.names.coordinates(atom)):
                if point.indices[0] == indices[0]() and not self.names.meaning(point.symbol).variable:
                    yield _Head(outside, (count,), point=point), body * sign

    def shown_positions(self, fold: Fold, free: set[Symbol]) -> tuple[int, ...]:
        """The indices of a sum that vector notation cannot hide, in the order in which the entries have them."""
        indices, body = fold.open(free, "shown")
        hidden = dict(zip(indices, fold.counts, strict=True))
        factors = [atom for monomial, _ in body.monomials for atom, power in monomial for _ in range(power)]
        for _ in indices:
            for index in list(hidden):
                users = [atom for atom in factors if index in atom.free]
                plain = {each() for each in (*hidden, *free)}
                if len(users) > 2 or not all(self.hides(atom, index, hidden[index], plain) for atom in users):
                    del hidden[index]
        order = [
            symbol for entry in entries_in(body) for at in entry.indices for symbol in indices if symbol in at.free
        ]
        widest = max(entries_in(body), key=lambda entry: len(entry.free.intersection(indices)), default=None)
        order = (
            [s for at in (widest.indices if widest else ()) for s in indices if s in at.free] + order + list(indices)
        )
        return tuple(indices.index(index) for index in dict.fromkeys(order) if index not in hidden)

    def hides(self, atom: Atom, index: Symbol, count: Term, plain: set[Term]) -> bool:
        """Whether the index runs over one whole side of a vector or a matrix whose other side is hidden too."""
        coordinates = self.names.coordinates(atom)
        if not isinstance(atom, Entry) or coordinates.count(index()) != 1 or not plain.issuperset(coordinates):
            return False
        uses = sum(index in at.free for at in atom.indices)
        return uses == 1 and self.names.sizes(atom)[coordinates.index(index())] == count

    def headed(self, head: _Head, body: Term, axes: Sequence[Axis], indices: Sequence[Symbol]) -> Expr:
        own = list(zip(indices, head.counts, strict=False))
        if head.left is None:
            return self.fold("sum", own, body, axes)
        left = self.read(head.left.term, [*axes[:1], *own])
        if not axes and body == kernel.ONE:
            return build.call("sum", left)
        right = self.read(body, [*own, *axes[1:]])
        if axes:
            return chain(left, right)
        return min(chain(build.transpose(left), right), chain(reversed_chain(right), left), key=_transposes)

    def fold(self, kind: kernel.FoldKind, own: Sequence[Axis], body: Term, axes: Sequence[Axis] = ()) -> Expr:
        if whole := self.of_spectrum(kind, own, body):
            return whole
        match body.atoms:
            case [Call() as atom] if atom.function == "abs" and body == atom.term and len(own) == 1 and not axes:
                with suppress(NotTensorError):
                    if kind != "prod" and own[0][0] in atom.free:
                        vector = self.read(self.upright(atom.arguments[0]), own)
                        return syntax.Norm(vector, "1" if kind == "sum" else "inf")
        inner, ranges, body = self.shifted(own, body, axes)
        expr = inner.read(body, axes)
        if isinstance(expr, syntax.Fold) and expr.operator == kind == "sum":
            return syntax.Fold(kind, expr.body, ranges + expr.ranges)
        return syntax.Fold(kind, expr, ranges)

    def of_spectrum(self, kind: kernel.FoldKind, own: Sequence[Axis], body: Term) -> Expr | None:
        """`logdet(M)`, `lambda_max(M)` or `-lambda_min(M)`, for a fold over all the eigenvalues of `M`."""
        inner = (each for atom in body.atoms if isinstance(atom, Call) for each in (atom, *atom.arguments[0].atoms))
        for atom in (each for each in inner if isinstance(each, Call) and each.function == "eigenvalue"):
            code, order, at = atom.arguments
            names = {("sum", kernel.call("log", atom.term)): "logdet", ("max", atom.term): "lambda_max"}
            name = (names | {("max", -atom.term): "lambda_min"}).get((kind, body))
            if name and [(index(), count) for index, count in own] == [(at, order)] and at.free.isdisjoint(code.free):
                whole = build.call(name, self.matrix(code, order))
                return build.negate(whole) if name == "lambda_min" else whole
        return None

    def shifted(
        self, own: Sequence[Axis], body: Term, axes: Sequence[Axis] = ()
    ) -> tuple[Reader, tuple[Range, ...], Term]:
        """A reader that has names for a fold's indices, the ranges that suit its body, and the body over those."""
        intervals = []
        for index, count in own:
            offset = _offset(index, body, {each for each, _ in (*own, *axes)})
            body = substitute(body, {index: index() - offset})
            intervals.append((index, offset + 1, offset + count))
        return *self.ranges(intervals, body), body

    def ranges(self, intervals: Sequence[Interval], body: Term) -> tuple[Reader, tuple[Range, ...]]:
        """A reader that has names for the indices, and their ranges."""
        inner, ranges = self, []
        for index, low, high in intervals:
            names, name = inner.names.adding(index, body)
            ranges.append(Range(name, inner.read(low), inner.read(high)))
            inner = replace(inner, names=names)
        return inner, tuple(ranges)

    # Vectors and matrices

    def without_tensors(self, term: Term, axes: Sequence[Axis]) -> Term:
        free, parts = {index for index, _ in axes}, []

        @cache
        def stand_in(factors: Monomial) -> Term:
            return self.stand_in(self.tensor(factors, axes), from_monomial(factors), tensor=True)

        for monomial, c in term.monomials:
            scalar = from_monomial((factor for factor in monomial if free.isdisjoint(factor[0].free)), c)
            done = any(self.stand_ins[atom].rank == Rank.TENSOR for atom, _ in monomial if atom in self.stand_ins)
            parts.append(
                scalar if done else scalar * stand_in(tuple(f for f in monomial if not free.isdisjoint(f[0].free)))
            )
        return kernel.add(parts)

    def tensor(self, factors: Monomial, axes: Sequence[Axis]) -> Expr:
        """The vector or matrix whose entry is a product of atoms."""
        at, sizes = tuple(index() for index, _ in axes), tuple(size for _, size in axes)
        free = {index for index, _ in axes}
        if not factors:
            return self.ones(axes)
        if len(factors) == 1 and factors[0][1] == 1 and isinstance(entry := factors[0][0], Entry):
            meaning, coordinates = self.names.meaning(entry.symbol), self.names.coordinates(entry)
            family = entry.indices[: len(meaning.family)]
            if all(free.isdisjoint(index.free) for index in family):
                member, own = self.member(entry), self.names.sizes(entry)
                if (coordinates, own) == (at, sizes):
                    return member
                if (coordinates[::-1], own[::-1]) == (at, sizes):
                    return member if entry.symbol.symmetric else syntax.Transpose(member)
        if len(axes) == 2:
            others = from_monomial(each for each in factors if at[1].free.isdisjoint(each[0].free))
            if from_monomial(factors) == others * kernel.call("delta", at[0] - at[1]) and sizes[0] == sizes[1]:
                if others == kernel.ONE:
                    return build.call("eye", self.read(sizes[0]))
                return build.call("diag", self.read(others, axes[:1]))
            if not any(free <= atom.free for atom, _ in factors):
                column, row = (
                    self.read(from_monomial(f for f in factors if axis[0] in f[0].free), [axis]) for axis in axes
                )
                return syntax.Multiply(column, syntax.Transpose(row))
        raise NotTensorError

    def ones(self, axes: Sequence[Axis]) -> Expr:
        column, *row = (build.call("ones", self.read(size)) for _, size in axes)
        return syntax.Multiply(column, syntax.Transpose(row[0])) if row else column

    # Atoms

    def member(self, entry: Entry) -> Expr:
        """The scalar, vector or matrix that an entry is in."""
        meaning = self.names.meaning(entry.symbol)
        if entry.symbol is not INVERSE_OF:
            return meaning.member([self.read(index) for index in entry.indices[: len(meaning.family)]])
        return build.call("inv", self.matrix(*entry.indices[:2]))

    def matrix(self, code: Term, order: Term) -> Expr:
        """The square matrix that a function has as its argument."""
        axes = [(fresh(), order), (fresh(), order)]
        for index, _ in axes if order != kernel.ONE else ():
            code = cast(Fold, code.atoms[0]).at(index())
        return self.listed(code, axes)

    def listed(self, term: Term, axes: Sequence[Axis]) -> Expr:
        """As `read`, with a `vector(...)` where vector notation cannot say it."""
        try:
            return self.read(term, axes)
        except NotTensorError:
            inner, ranges = self.ranges([(index, kernel.ONE, size) for index, size in axes], term)
            return syntax.Fold("vector", inner.read(term), ranges)

    def factor(self, atom: Atom) -> Factor:
        if atom in self.stand_ins:
            return self.stand_ins[atom]
        if isinstance(atom, Entry) and atom.symbol.function and atom.symbol is not INVERSE_OF:
            return self.described(self.applied(atom), Rank.FUNCTION, atom.term)
        if isinstance(atom, Entry):
            meaning = self.names.meaning(atom.symbol)
            expr = build.subscript(self.member(atom), *map(self.read, self.names.coordinates(atom)))
            rank = Rank.POINT if meaning.family and meaning.sizes and not meaning.variable else meaning.rank
            return Factor(expr, rank, int(meaning.variable), meaning.position)
        if isinstance(atom, Call):
            return self.call(atom)
        if isinstance(atom, Fold) and atom.kind != "sum":
            bound, body = atom.open()
            expr = self.fold(atom.kind, list(zip(bound, atom.counts, strict=True)), body)
            return self.described(expr, Rank.LARGE, atom.term)
        return self.described(self.read(atom.term), Rank.LARGE, atom.term)

    def applied(self, entry: Entry) -> Expr:
        """`f(x)` or `grad(f)(x)[k]`, from a function symbol at the code of `x`."""
        name, arguments = entry.symbol.name.partition("@")[0], []
        for each in entry.indices:
            axes: list[Axis] = []
            while len(each.atoms) == 1 and isinstance(code := each.atoms[0], Fold) and code.kind == "vector":
                axes.append((fresh(), code.counts[0]))
                each = code.at(axes[-1][0]())
            arguments.append(self.listed(each, axes))
        if name.startswith(GRADIENT):
            return build.subscript(build.call(gradient_name(name.removeprefix(GRADIENT)), arguments[0]), *arguments[1:])
        if name.startswith(CONJUGATE):
            shown = arguments[:1] if arguments[1:] == [build.ONE] else arguments
            return syntax.Call(name.removeprefix(CONJUGATE), tuple(shown), conjugate=True)
        return build.call(name, *arguments)

    def call(self, atom: Call) -> Factor:
        first = atom.arguments[0]
        match atom.function:
            case "inv":
                typical = self.names.typical_value(first)
                number = content(first) * (-1 if (typical < 0 if typical else looks_negative(first)) else 1)
                below = first * (1 / number)
                if len(below.monomials) == 1:
                    return self.factor(first.atoms[0])
                return replace(self.described(self.read(below), Rank.BRACKET, below), content=number)
            case "step" | "delta":
                condition = self.sides(first, ">=" if atom.function == "step" else "=")
                expr: Expr = syntax.Conditional(condition, build.ONE, build.ZERO)
                return replace(self.described(expr, Rank.FUNCTION, atom.term), condition=condition)
            case "abs":
                expr = build.call("abs", self.read(self.upright(first)))
            case "eigenvalue":
                spectrum = build.call("eigenvalues", self.matrix(first, atom.arguments[1]))
                expr = build.subscript(spectrum, self.read(atom.arguments[2]))
            case "pow":
                expr = syntax.Power(*map(self.read, atom.arguments))
            case "max":
                expr = _maximum(
                    [self.read(each) for each in sorted(atom.arguments, key=lambda t: (len(t.atoms), len(t.monomials)))]
                )
            case _:
                expr = build.call(atom.function, *map(self.read, atom.arguments))
        match expr:
            case syntax.Call("sqrt", [syntax.Power(syntax.Norm(_, "2") as norm, syntax.Number(2))]):
                return self.described(norm, Rank.LARGE, atom.term)
        return self.described(expr, Rank.FUNCTION, atom.term)

    def sides(self, term: Term, relation: syntax.Relation) -> syntax.Comparison:
        """`term >= 0` or `term = 0`, with what is subtracted on the right."""
        left = kernel.add(from_monomial(monomial, c) for monomial, c in term.monomials if c > 0 and monomial)
        return build.compare(self.read(left), relation, self.read(left - term))


def _offset(index: Symbol, body: Term, others: set[Symbol]) -> Term:
    """How far to move a range so that its index stands alone in a subscript: `a[i] for i in 2..n`."""
    offsets = [at - index() for entry in entries_in(body) for at in entry.indices if index in at.free]
    usable = [offset for offset in offsets if offset.free <= body.free - others]
    return min(usable, key=lambda offset: (len(offset.atoms), abs(offset.coefficient(()))), default=kernel.ZERO)


def _maximum(arguments: list[Expr]) -> Expr:
    for nested, other in (arguments, arguments[::-1]):
        if isinstance(nested, syntax.Call) and nested.function == "max":
            return build.call("max", *nested.arguments, other)
    return build.call("max", *arguments)


def chain(left: Expr, right: Expr) -> Expr:
    """The product of two products with no scalar in them, without brackets."""
    if isinstance(right, syntax.Multiply):
        return syntax.Multiply(chain(left, right.left), right.right)
    return build.multiply(left, right)


def reversed_chain(product: Expr) -> Expr:
    """The transpose of such a product."""
    if isinstance(product, syntax.Multiply):
        return chain(build.transpose(product.right), reversed_chain(product.left))
    return build.transpose(product)


def _transposes(expr: Expr) -> tuple[int, int]:
    flips = [part for part in walk(expr) if isinstance(part, syntax.Transpose)]
    return sum(not isinstance(flip.operand, syntax.Name | syntax.Subscript) for flip in flips), len(flips)
