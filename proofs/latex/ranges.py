"""The range of each index that has none written, and the indices at which each name is used."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import cast

from proofs.language import build
from proofs.language.build import ONE
from proofs.language.errors import InputError, Span
from proofs.language.source import to_source
from proofs.language.syntax import (
    Add,
    Comparison,
    Conditional,
    Divide,
    Expr,
    Fold,
    Multiply,
    Name,
    Negate,
    Node,
    Number,
    Range,
    Subscript,
)
from proofs.language.trees import N, children, free_names, free_occurrences, map_children, substitute, walk
from proofs.latex.clauses import Clause, Membership
from proofs.latex.symbols import OPEN

Interval = tuple[Expr, Expr]
Linear = dict[Expr, Fraction]
"""The coefficient of each size, and of `ONE`."""


class Sizes:
    """Sizes that are not known yet, named `#0`, `#1` and so on, and what they have turned out to be."""

    def __init__(self) -> None:
        self.numbers, self.found = count(), dict[str, Expr]()

    def fresh(self) -> Expr:
        return Name(f"#{next(self.numbers)}")

    def of(self, node: N) -> N:
        while replacements := {name: self.found[name] for name in free_names(node) if name in self.found}:
            node = substitute(node, replacements)
        return node

    def join(self, first: Expr, second: Expr) -> None:
        """Two known sizes that differ are left for the language's own check to refuse."""
        difference = linear(build.subtract(self.of(first), self.of(second)))
        for size, factor in difference.items():
            if is_open(size) and abs(factor) == 1:
                self.found[cast(Name, size).text] = from_linear(
                    {s: -c / factor for s, c in difference.items() if s != size}
                )
                return


def is_open(size: Node) -> bool:
    return isinstance(size, Name) and size.text.startswith("#")


def linear(expr: Expr, factor: Fraction = Fraction(1)) -> Linear:
    match expr:
        case Number(value):
            return {ONE: value * factor} if value else {}
        case Negate(operand):
            return linear(operand, -factor)
        case Multiply(Number(value), rest):
            return linear(rest, factor * value)
        case Add(terms):
            total: Linear = defaultdict(Fraction)
            for term in terms:
                for size, coefficient in linear(term, factor).items():
                    total[size] += coefficient
            return {size: coefficient for size, coefficient in total.items() if coefficient}
    return {expr: factor}


def from_linear(form: Linear) -> Expr:
    ordered = sorted(form.items(), key=lambda item: (item[0] == ONE, item[1] < 0))
    return build.add(*(build.multiply(build.number(coefficient), size) for size, coefficient in ordered))


def _at_most(first: Expr, second: Expr) -> bool:
    """For all sizes from 1 up."""
    difference = linear(build.subtract(second, first))
    return all(c > 0 for size, c in difference.items() if size != ONE) and sum(difference.values()) >= 0


@dataclass(frozen=True)
class Use:
    """One index of a name at one place, and the least and the greatest value that it takes."""

    letter: str | None
    low: Expr
    high: Expr
    span: Span | None


class Ranging:
    """Gives every index a range: the one that it has elsewhere, or one that ends at a size to be found."""

    def __init__(self, roots: Sequence[Node], stated: Sequence[Range], indices: set[str], sizes: Sizes) -> None:
        self.indices, self.sizes = indices, sizes
        self.elsewhere: dict[str, list[Range]] = {}
        shown = [part for root in roots if not getattr(root, "aside", False) for part in walk(root)]
        for found in (shown, stated, [part for root in roots for part in walk(root)]):
            ranges = [each for each in found if isinstance(each, Range) and each.high != OPEN]
            ranges = [each for each in ranges if indices.isdisjoint(free_names(each))]
            for index in {each.index for each in ranges} - set(self.elsewhere):
                self.elsewhere[index] = list(dict.fromkeys(each for each in ranges if each.index == index))
        for part in shown:
            match part:
                case Multiply(Divide(_, below), Fold("sum", _, [Range(index, _, high)])) if high == OPEN:
                    if len(counts := {"n", "m", "N", "M", "T"}.intersection(free_names(below))) == 1:
                        self.elsewhere.setdefault(index, [Range(index, ONE, Name(counts.pop()))])
        self.inferred: list[Range] = []
        self.doubtful: list[Range] = []
        """Those whose letter has several ranges, so that only the names under it can tell."""

    def range_of(self, index: str, span: Span | None) -> Range:
        options = self.elsewhere.setdefault(index, [Range(index, ONE, self.sizes.fresh())])
        found = replace(options[0], span=span)
        if len(options) > 1:
            found = replace(found, high=self.sizes.fresh())
            self.doubtful.append(found)
        self.inferred.append(found)
        return found

    def refuse_doubt(self) -> None:
        for each in self.doubtful:
            options = self.elsewhere[each.index]
            if self.sizes.of(each) not in options or len({option.low for option in options}) > 1:
                listed = " and ".join(map(to_source, options))
                raise InputError(
                    f"the range of `{each.index}` is not clear: there are {listed}", each.span, "Write it here."
                )

    def objective(self, expr: Expr) -> Expr:
        expr = self.folds(expr, frozenset(), pairs=True)
        for name in free_occurrences(expr):
            if name.text in self.indices:
                raise _outside_its_sum(name)
        return expr

    def clause(self, clause: Clause) -> Clause:
        statement = self.folds(clause.statement, frozenset(), pairs=False)
        ranges = tuple(self.closed(each) for each in clause.ranges)
        clause = replace(clause, statement=statement, ranges=ranges)
        summed = {each.index for part in walk(statement) if isinstance(part, Fold) for each in part.ranges}
        filters = [part.condition for part in walk(statement) if isinstance(part, Conditional)]
        for name in free_occurrences(statement):
            if name.text in self.indices and all(name.text != each.index for each in ranges):
                if name.text in summed or any(name.text in free_names(each) for each in filters):
                    raise _outside_its_sum(name)
                ranges += (self.range_of(name.text, clause.span),)
        for index in free_names(replace(clause, ranges=ranges)):
            if index in self.indices and all(index != each.index for each in ranges):
                ranges = (self.range_of(index, clause.span), *ranges)
        return _narrowed(replace(clause, ranges=ranges), self.indices)

    def closed(self, range_: Range) -> Range:
        return self.range_of(range_.index, range_.span) if range_.high == OPEN else range_

    def folds(self, node: N, bound: frozenset[str], pairs: bool) -> N:
        r"""In an objective, `\sum_{i < j}` runs over `pairs` where nothing else binds `j`."""
        if isinstance(node, Fold):
            fold: Fold = node
            subscripts = [each for part in walk(fold.body) if isinstance(part, Subscript) for each in part.indices]
            used = {name for each in subscripts for name in free_names(each)}
            if idle := [
                each for each in fold.ranges if each.high == OPEN and each.index not in {*used, *self.elsewhere}
            ]:
                mend = r"Give its range, as in \sum_{i=1}^n. An inner minimum or maximum over reals cannot be read."
                raise InputError(f"`{idle[0].index}` has no range, and is no subscript", idle[0].span, mend)
            ranges = list(map(self.closed, fold.ranges))
            bound |= {each.index for each in ranges}
            if pairs and isinstance(fold.body, Conditional):
                others = [name for name in free_names(fold.body.condition) if name in self.indices - bound]
                ranges += [self.range_of(name, fold.span) for name in others]
                bound |= set(others)
            node = cast(N, replace(fold, ranges=tuple(ranges)))
        return map_children(node, lambda child: self.folds(child, bound, pairs))


def _narrowed(clause: Clause, indices: set[str]) -> Clause:
    """`t in 2..T` for `t in 1..T if t >= 2`, so that `x[t-1]` makes no `x[0]`."""
    match clause.condition:
        case Comparison([Name(index), end], [relation]) if indices.isdisjoint(free_names(end)):
            end = from_linear(linear(build.add(end, build.number({">": 1, "<": -1}.get(relation, 0)))))
            for own in (each for each in clause.ranges if each.index == index):
                inner = replace(own, low=end) if relation[0] == ">" else replace(own, high=end)
                if relation[0] == ">" and end != own.low and _at_most(end, own.low):
                    mend = rf"Write both ends, as in {index} = 0, \dots, n."
                    raise InputError(f"`{index}` starts at {to_source(own.low)} elsewhere", clause.span, mend)
                if relation[0] in "<>" and _at_most(own.low, inner.low) and _at_most(inner.high, own.high):
                    ranges = tuple(inner if each is own else each for each in clause.ranges)
                    return replace(clause, ranges=ranges, condition=None)
    return clause


def _outside_its_sum(name: Name) -> InputError:
    mend = r"A sum reaches to the next + or -. Put brackets around its terms, or give the index a range."
    return InputError(f"the index `{name.text}` stands outside its sum", name.span, mend)


def uses(node: Node, around: Mapping[str, Range]) -> Iterator[tuple[str, list[Use]]]:
    """Each use of a name, with its indices."""
    if isinstance(node, Clause | Fold):
        around = {**around, **{each.index: each for each in node.ranges}}
    match node:
        case Name(text) if text not in around:
            yield text, []
            return
        case Subscript(Name(text), indices):
            yield text, [_use(index, around, node.span) for index in indices]
            parts: Iterable[Node] = indices
        case Clause(statement, _, condition):
            parts = filter(None, (statement, condition))
        case Membership(subject):
            parts = (subject,)
        case _:
            parts = children(node)
    for part in parts:
        yield from uses(part, around)


def _use(index: Expr, around: Mapping[str, Range], span: Span | None) -> Use:
    def end(expr: Expr, is_high: bool, depth: int = 0) -> Expr:
        form = linear(expr)
        inner = [size for size in form if isinstance(size, Name) and size.text in around and depth < 12]
        terms = [from_linear({size: c for size, c in form.items() if size not in inner})]
        for letter in inner:
            range_, up = around[letter.text], is_high == (form[letter] > 0)
            terms.append(from_linear(linear(end(range_.high if up else range_.low, up, depth + 1), form[letter])))
        return from_linear(linear(Add(tuple(terms))))

    letter = next((name for name in free_names(index) if name in around), None)
    if any(isinstance(part, Subscript) for part in walk(index)):
        return Use(None, ONE, ONE, span)
    return Use(letter, end(index, False), end(index, True), span)


def hull(name: str, found: Sequence[Use], sizes: Sizes) -> Interval:
    """The least range that holds each use. A size that is not known yet is taken to fill it."""
    lows, highs = [each.low for each in found], [sizes.of(each.high) for each in found]
    running = [high for high, each in zip(highs, found, strict=True) if each.letter or free_names(high)]
    known = [high for high in running if not any(map(is_open, walk(high)))]
    for high in running:
        if high not in known and is_open(high):
            sizes.join(high, _extreme(name, known, found, greatest=True) if known else running[0])
    tops = list(map(sizes.of, running)) or highs
    numbers = [high for high in highs if not free_names(high)]
    tops += numbers if not any(map(free_names, tops)) else []
    return _extreme(name, lows, found, greatest=False), _extreme(name, tops, found, greatest=True)


def _extreme(name: str, ends: Sequence[Expr], found: Sequence[Use], greatest: bool) -> Expr:
    for end in ends:
        if all(_at_most(*((other, end) if greatest else (end, other))) for other in ends):
            return end
    if not greatest and ONE in ends:
        return ONE
    listed = " and ".join(to_source(each) for each in dict.fromkeys(ends) if not any(map(is_open, walk(each))))
    mend = f'If that is meant, give its range: --given "{name}[i] in R for i in 1..n".'
    raise InputError(f"the index of `{name}` runs {'to' if greatest else 'from'} {listed}", found[-1].span, mend)
