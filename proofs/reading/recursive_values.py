"""The values of a family that is defined by recursion. Data do not hold them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from proofs.language.scope import Scope
from proofs.language.syntax import Constraint, Range
from proofs.reading.arithmetic import MAX_EXACT_BITS, UnknownError
from proofs.reading.evaluation import Evaluator, Values, entries, evaluator
from proofs.reading.recursion import defined_name, is_step


def completion(equations: Sequence[Constraint], scope: Scope) -> Callable[[Values], dict[str, Any]]:
    """From the values of the other names, those of all. It can raise `UndefinedError` or `UnknownError`."""
    stages = []
    for times, together in groupby(equations, lambda each: each.ranges[: is_step(each)]):
        ends, inner = [evaluator(end, scope) for each in times for end in (each.low, each.high)], scope.declare(*times)
        lines = [(defined_name(e), _over(e.ranges[len(times) :], e.comparison.operands[1], inner)) for e in together]
        stages.append((times, ends, lines))

    def completed(given: Values) -> dict[str, Any]:
        values = {**given, **{name: [] for name in map(defined_name, equations)}}
        for times, ends, lines in stages:
            first, last = [int(end(values)) for end in ends] or (0, 0)
            for t, (name, compute) in ((t, line) for t in range(first, last + 1) for line in lines):
                values[name].append(latest := compute({**values, **{each.index: t for each in times}}))
                if any(isinstance(x, int | Fraction) and _bits(x) > MAX_EXACT_BITS for x in entries(latest)):
                    raise UnknownError("a number is too large")
        return values

    return completed


def _over(ranges: Sequence[Range], value: Any, scope: Scope) -> Evaluator:
    """The value for each index in the ranges, as nested lists."""
    if not ranges:
        return evaluator(value, scope)
    first, inner = ranges[0], _over(ranges[1:], value, scope.declare(ranges[0]))
    low, high = evaluator(first.low, scope), evaluator(first.high, scope)
    return lambda values: [inner({**values, first.index: k}) for k in range(int(low(values)), int(high(values)) + 1)]


def _bits(number: int | Fraction) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()
