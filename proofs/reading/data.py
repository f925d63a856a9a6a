"""Find the sizes that data have, and check the data against the declarations and assumptions."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Any

from proofs.language.build import ONE, add, constant_of, links, member, subtract
from proofs.language.errors import InputError
from proofs.language.families_of_sizes import shown_by
from proofs.language.limits import MAX_ENTRIES
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import (
    Call,
    Comparison,
    Connective,
    Declaration,
    Distribution,
    Expr,
    Node,
    Problem,
    Range,
    Setting,
    Subset,
)
from proofs.language.tokens import plain_name
from proofs.language.trees import free_names
from proofs.meaning.domain import problem_conditions
from proofs.reading.arithmetic import UnknownError
from proofs.reading.data_files import GREATEST, LEAST, as_fraction, read_number
from proofs.reading.evaluation import Values, entries, entrywise, evaluate, evaluator, holds, judge
from proofs.reading.operations import UndefinedError

TOLERANCE = 1e-9
"""By how much, relative to their size, rounded data may miss an assumption, symmetry or semidefiniteness."""


class MissingValueError(InputError):
    """The data lack a given or a size."""


@dataclass(frozen=True)
class Instance:
    """Data that meet a setting."""

    sizes: Mapping[str, int]
    givens: Mapping[str, Any] = field(repr=False)
    """A number or nested lists for each given, with each number as it was read."""

    def exact(self, name: str) -> Any:
        """As fractions. A float counts as the decimal that it prints as."""
        return _each(as_fraction, self.givens[name])

    def floats(self, name: str) -> Any:
        return _each(float, self.givens[name])

    @cached_property
    def values(self) -> dict[str, Any]:
        """Every size and given, exactly, as `evaluation` takes them."""
        return {**self.sizes, **{name: self.exact(name) for name in self.givens}}


def _each(convert: Callable[[Any], Any], value: Any) -> Any:
    if not isinstance(value, list):
        return convert(value)
    return (
        [_each(convert, part) for part in value] if value and isinstance(value[0], list) else list(map(convert, value))
    )


# Sizes and shapes


def check_data(subject: Problem | Setting, data: Mapping[str, Any], *, exact: bool = False) -> Instance:
    """The instance that `data` describes. Unless `exact`, an assumption may be missed by `TOLERANCE`."""
    setting = subject.setting if isinstance(subject, Problem) else subject
    scope = Scope.of(setting)
    data = {plain_name(name): _as_lists(value) for name, value in data.items()}
    data = dict(_sizes_of_members(setting, data)) | data
    _check_names(setting, data)
    wholes: dict[str, Any] = _find_sizes(setting, data, scope)
    givens = {}
    for given in setting.givens:
        givens[given.name] = _shaped(data.get(given.name, wholes.get(given.name)), given, wholes, scope)
        if given.whole:
            wholes[given.name] = givens[given.name]
    instance = Instance({size: wholes[size] for size in setting.sizes}, givens)
    checker = _Checker(instance, scope, exact)
    for given in setting.givens:
        checker.declaration(given)
    for assumption in setting.assumptions:
        checker.comparison(assumption.comparison, assumption.ranges, assumption, rounded=not exact)
    if isinstance(subject, Problem):
        checker.problem(subject)
    return instance


def _as_lists(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_as_lists(part) for part in value] if value and hasattr(value[0], "__len__") else list(value)
    return value


def _sizes_of_members(setting: Setting, data: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """`p = [2, 1]`, from `w = [[5, 6], [7]]` for `w[g] in R^(p[g])`."""
    for family in setting.givens:
        for given, axis in islice(shown_by(family, [each for each in setting.givens if each.name in data]), 1):
            yield family.name, _lengths(data[given.name], len(family.ranges), axis)


def _lengths(value: Any, depth: int, axis: int) -> Any:
    """The length along an axis of each member at a depth. What is no list is left for `_shaped` to refuse."""
    if not isinstance(value, list) or not value:
        return [] if depth else 1
    if depth:
        return [_lengths(part, depth - 1, axis) for part in value]
    return _lengths(value[0], 0, axis - 1) if axis else len(value)


def _check_names(setting: Setting, data: Mapping[str, Any]) -> None:
    known = [*(given.name for given in setting.givens), *setting.sizes]
    for name in data:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1) or [k for k in known if k.lower() == name.lower()]
            mend = f"Did you mean `{near[0]}`?" if near else f"The givens and sizes are: {', '.join(known) or 'none'}."
            raise InputError(f"the data have `{name}`, which is neither a given nor a size", mend=mend)
    for given in setting.givens:
        if given.name not in data and not (given.whole and not _extents(given)):
            mend = f"Add it to the file of --data, or use --set {given.name}={'[...]' if _extents(given) else 'VALUE'}."
            raise MissingValueError(f"the data have no `{given.name}`", given.span, mend)


def _extents(given: Declaration) -> list[Expr]:
    """The length of each level of a given's lists."""
    counts = [each.high if each.low == ONE else add(subtract(each.high, each.low), ONE) for each in given.ranges]
    return [*counts, *given.shape]


def _find_sizes(setting: Setting, data: Mapping[str, Any], scope: Scope) -> dict[str, int]:
    """The sizes and the whole scalars: by name, or else from the length of a list."""
    names = [*setting.sizes, *(given.name for given in setting.givens if given.whole and not _extents(given))]
    known = {name: _whole_number(data[name], name) for name in names if name in data}
    lengths = []
    for given in setting.givens:
        value = data.get(given.name)
        for extent in _extents(given):
            if isinstance(value, list) and set(free_names(extent)) <= set(names):
                lengths.append((extent, len(value)))
            value = value[0] if isinstance(value, list) and value else None
    for extent, length in sorted(lengths, key=lambda item: item[1] == 0) * len(names):
        if len(unknown := set(free_names(extent)) - set(known)) == 1:
            name = unknown.pop()
            at_one, at_two = (evaluate(extent, {**known, name: trial}, scope) for trial in (1, 2))
            if at_one != at_two:
                known[name] = 1 + (length - at_one) // (at_two - at_one)
    for name in names:
        if name not in known:
            _explain_missing_size(name, setting, data)
        if name in setting.sizes and not 1 <= known[name] <= MAX_ENTRIES:
            raise InputError(f"the data make the size `{name}` {known[name]}, but a size is from 1 to {MAX_ENTRIES:,}")
    return known


def _explain_missing_size(name: str, setting: Setting, data: Mapping[str, Any]) -> None:
    for given in setting.givens:
        value = data.get(given.name)
        for depth, extent in enumerate(_extents(given)):
            if not isinstance(value, list):
                place = given.name + "[1]" * depth
                raise InputError(f"`{place}` must be a list of length {to_source(extent)}", given.span)
            if not value:
                break
            value = value[0]
    mend = f"Add it to the data, or use --set {name}=VALUE."
    raise MissingValueError(f"no shape in the data fixes `{name}`", mend=mend)


def _whole_number(value: Any, place: str) -> int:
    number = read_number(value, f"`{place}`")
    if number != int(number):
        raise InputError(f"`{place}` is {number}, where a whole number is needed")
    return int(number)


def _shaped(value: Any, given: Declaration, wholes: Values, scope: Scope) -> Any:
    """The value, once each list has its length and each entry is a number."""
    extents, ranges = _extents(given), given.ranges
    inner = scope.declare(*ranges)
    lengths, starts = [evaluator(each, inner) for each in extents], [evaluator(each.low, inner) for each in ranges]

    def check(part: Any, at: tuple[int, ...]) -> Any:
        depth = len(at)
        if depth == len(extents):
            place = _place(given, at)
            return _whole_number(part, place) if given.whole else read_number(part, f"`{place}`")
        values = {**wholes, **{each.index: index for each, index in zip(ranges, at, strict=False)}}
        length = max(0, lengths[depth](values))
        if isinstance(given, Subset) and depth == len(ranges) and isinstance(part, str):
            return _subset(part, length, _place(given, at))
        if not isinstance(part, list) or len(part) != length:
            found = f"has length {len(part)}" if isinstance(part, list) else "is not a list"
            needed = " = ".join(dict.fromkeys([to_source(extents[depth]), str(length)]))
            mend = "The first index is outermost, and a matrix is a list of rows." if len(extents) > 1 else None
            mend = 'Write a set as "{1, 3}".' if isinstance(given, Subset) and depth == len(ranges) else mend
            raise InputError(f"`{_place(given, at)}` {found} in the data, but needs length {needed}", given.span, mend)
        if depth + 1 == len(extents) and not given.whole and _plainly_numbers(part):
            return part
        start = starts[depth](values) if depth < len(ranges) else 1
        return [check(entry, (*at, index)) for index, entry in enumerate(part, int(start))]

    rectangular = extents and all(set(free_names(extent)) <= set(wholes) for extent in extents)
    if rectangular and not given.whole and _plainly_shaped(value, [length(wholes) for length in lengths]):
        return value
    return check(value, ())


def _subset(text: str, length: int, place: str) -> list[int]:
    """`[1, 0, 1]` for `{1, 3}`."""
    members = {int(each) for each in re.findall(r"[0-9]{1,18}", text)}
    if not re.fullmatch(r"\s*\{\s*([0-9]{1,18}(\s*,\s*[0-9]{1,18})*)?\s*\}\s*", text) or not all(
        1 <= k <= length for k in members
    ):
        raise InputError(f"`{place}` is not a subset of 1..{length}", mend="Write a set as {1, 3}.")
    return [int(k in members) for k in range(1, length + 1)]


def _plainly_shaped(value: Any, lengths: Sequence[Any]) -> bool:
    """A quick test for a large table, one level of lists at a time."""
    level = [value]
    for length in lengths:
        if set(map(type, level)) != {list} or set(map(len, level)) != {length}:
            return False
        level = list(chain.from_iterable(level))
    return _plainly_numbers(level)


def _plainly_numbers(row: list[Any]) -> bool:
    """A quick test for long lists. Where it fails, each entry is looked at."""
    kinds = set(map(type, row))
    if kinds == {float}:
        sizes = list(map(abs, filter(None, row))) or [1.0]
        return min(sizes) >= LEAST and sum(sizes) <= GREATEST
    if not kinds <= {float, Decimal}:
        return False
    return all(LEAST <= abs(size) <= GREATEST or not entry for entry, size in zip(row, map(float, row), strict=True))


def _place(given: Declaration, at: Sequence[int]) -> str:
    split = len(given.ranges)
    return given.name + "".join(f"[{','.join(map(str, part))}]" for part in (at[:split], at[split:]) if part)


# Declarations and assumptions


@dataclass(frozen=True)
class _Checker:
    instance: Instance
    scope: Scope
    exact: bool

    def values(self, *nodes: Node, rounded: bool = False) -> dict[str, Any]:
        """Only what the nodes use, since a large given is slow to convert."""
        convert = self.instance.floats if rounded else self.instance.exact
        used = {name for node in nodes for name in free_names(node) if name in self.instance.givens}
        return {**self.instance.sizes, **{name: convert(name) for name in used}}

    def members(self, ranges: Sequence[Range], values: Values) -> Iterator[tuple[Values, str]]:
        """The values with each choice of the indices, and the words that name that choice."""
        scope = self.scope.declare(*ranges)
        choices: list[Values] = [{}]
        for range_ in ranges:
            low, high = evaluator(range_.low, scope), evaluator(range_.high, scope)
            ends = [(chosen, int(low({**values, **chosen})), int(high({**values, **chosen}))) for chosen in choices]
            choices = [{**chosen, range_.index: k} for chosen, first, last in ends for k in range(first, last + 1)]
        for chosen in choices:
            yield {**values, **chosen}, " at " * bool(chosen) + ", ".join(f"{i} = {k}" for i, k in chosen.items())

    def comparison(self, comparison: Comparison, ranges: Sequence[Range], origin: Node, rounded: bool) -> None:
        scope, values = self.scope.declare(*ranges), self.values(comparison, *ranges, rounded=rounded)
        for link in links(comparison):
            truth, sides = judge(link, scope), [evaluator(operand, scope) for operand in link.operands]
            for local, where in self.members(ranges, values):
                try:
                    verdict = truth(local)
                    if verdict is True or (verdict is None and not self.exact):
                        continue
                    left, right = (side(local) for side in sides)
                except (UndefinedError, UnknownError) as error:
                    raise InputError(f"with these data{where}, {error}", origin.span) from None
                if not (rounded and _nearly(left, link.relations[0], right)):
                    cause = f"the data do not meet `{to_source(link)}`{where}"
                    raise InputError(f"{cause}: the two sides are {_shown(left)} and {_shown(right)}", origin.span)

    def declaration(self, given: Declaration) -> None:
        each, scope = member(given), self.scope.declare(*given.ranges)
        if given.bounds is not None:
            self.comparison(given.bounds, given.ranges, given, rounded=False)
        if isinstance(given, Distribution):
            self.comparison(Comparison((Call("sum", (each,)), ONE), ("=",)), given.ranges, given, not self.exact)
        if not given.values and not given.matrix:
            return
        listed = set(map(constant_of, given.values))
        if given.values and set(map(as_fraction, set(entries(self.instance.givens[given.name])))) <= listed:
            return
        value = evaluator(each, scope)
        allowed = judge(Connective("or", tuple(Comparison((each, other), ("=",)) for other in given.values)), scope)
        for local, where in self.members(
            given.ranges, self.values(each, given, rounded=bool(given.matrix) and not self.exact)
        ):
            if given.values and not allowed(local):
                cause = f"`{to_source(each)}` is {_shown(value(local))}{where}, which its declaration does not allow"
                raise InputError(cause, given.span)
            if given.matrix and (lacking := _lacking_property(value(local), given.matrix, self.exact)):
                raise InputError(f"in the data, `{to_source(each)}`{where} is not {lacking}", given.span)

    def problem(self, problem: Problem) -> None:
        """What the problem needs of its givens alone, such as a denominator that is not 0."""
        variables = {variable.name for variable in problem.variables}
        for condition in problem_conditions(problem):
            statement = condition.statement
            if condition.kind == "given" and variables.isdisjoint(free_names(statement)):
                try:
                    met = holds(statement, self.values(statement, rounded=not self.exact), self.scope) is not False
                except UndefinedError:
                    met = False
                if not met:
                    cause = f"`{to_source(condition.subject)}` is undefined for these data"
                    raise InputError(cause, condition.subject.span, f"It needs {to_source(statement)}.")


def _nearly(left: Any, relation: str, right: Any) -> bool:
    def near(a: Any, b: Any) -> bool:
        a, b = float(a), float(b)
        close = math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE * (a * b == 0))
        return {"<=": a <= b or close, ">=": a >= b or close, "=": close}.get(relation, False)

    return all(entries(entrywise(near, left, right)))


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join([*map(_shown, value[:6]), *['...'] * (len(value) > 6)])}]"
    return f"{float(value):.12g}"


def _lacking_property(matrix: list[list[Any]], declared: str, exact: bool) -> str | None:
    slack = 0 if exact else TOLERANCE * max(map(abs, entries(matrix)))
    for i, row in enumerate(matrix):
        for j in range(i):
            if abs(row[j] - matrix[j][i]) > slack:
                return f"symmetric: its entries [{i + 1},{j + 1}] and [{j + 1},{i + 1}] differ"
    if declared == "symmetric":
        return None
    strict = declared == "positive definite"
    if exact:
        from proofs.reading.linear import completed_squares

        squares = completed_squares(matrix)
        return declared if squares is None or (strict and len(squares) < len(matrix)) else None
    from numpy.linalg import eigvalsh

    least, *_, greatest = [*(spectrum := eigvalsh(matrix)), spectrum[-1]]
    met = least > math.ulp(greatest) * len(matrix) if strict else least >= -slack
    return None if met else f"{declared}: its least eigenvalue is {least:.3g}"
