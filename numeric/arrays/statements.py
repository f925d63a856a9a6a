"""How far a statement is from being true at a point that is only approximately known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from numeric.arrays.operations import absolute, greatest, greatest_over, least_over
from numeric.arrays.scalars import ZERO, Array, Scalar, Values, choice, constant, entrywise, magnitude, minus, product
from numeric.arrays.translate import Scope, combined
from proofs.language.build import DENIED, links
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Comparison, Conditional, Connective, Quantified, Range, Statement
from proofs.meaning.notation import by_eigenvalues


@dataclass
class Blurred(Values):
    """A point that is known only to within some error."""

    nearby: Sequence[tuple[float, Values]] = ()
    """Other points, each with the share of that error by which it is moved."""


class Violation:
    """0 where a statement holds. Rounding cannot tell `<` from `<=`, so a strict comparison holds on its edge too."""

    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.statement, self.scope = statement, scope
        self._absolute = _distance(statement, scope, True, False)

    @cached_property
    def _relative(self) -> Scalar:
        return _distance(self.statement, self.scope, True, True)

    def at(self, values: Values, negligible: float) -> float:
        """The violation relative to the size of the terms, unless it is negligible."""
        distance = float(self._absolute.value(values))
        if not distance <= negligible:
            distance = float(self._relative.value(values))
        return np.inf if np.isnan(distance) else max(0.0, distance)

    def beyond_doubt(self, values: Blurred) -> float:
        """What is left of it in the entries that the point's error, and the range of floats, cannot account for."""
        return 0.0 if self._leaves_range(values) else self.at(values, -np.inf)

    def _leaves_range(self, values: Values) -> bool:
        """`exp(a)/(exp(a) + exp(b))` has a value even where each exponential overflows, or each underflows."""
        try:
            with np.errstate(over="raise", under="raise"):
                self._absolute.value(values.including({}))
        except FloatingPointError:
            return True
        return False


def _distance(statement: Statement, scope: Scope, wanted: bool, relative: bool) -> Scalar:
    match statement:
        case Comparison() if statement.is_semidefinite:
            spectra = Connective("and", tuple(map(by_eigenvalues, links(statement))))
            return _distance(spectra, scope, wanted, relative)
        case Comparison(operands, relations):
            sides = [scope.tensor(operand) for operand in operands]
            parts = []
            for place, written in enumerate(relations):
                relation = written if wanted else DENIED[written]
                pair = sides[place : place + 2]
                gap, over = combined(lambda two: minus(*two), pair[::-1] if ">" in relation else pair).spread()
                excess = {"=": absolute(gap), "!=": ZERO}.get(relation, gap)
                if relative:
                    # A premise that picks a case has a tolerance of its own.
                    picks_case = not wanted and isinstance(operands[place], Conditional)
                    excess = entrywise("share", _share, excess, magnitude(gap), ZERO if picks_case else _doubt(gap))
                parts.append((greatest_over if wanted else least_over)(excess, over) if over else excess)
            return _joined(parts, wanted)
        case Connective("not", (part,)):
            return _distance(part, scope, not wanted, relative)
        case Connective("and" | "or" as operator, members):
            return _joined(
                [_distance(part, scope, wanted, relative) for part in members], wanted == (operator == "and")
            )
        case Connective("implies", (premise, conclusion)):
            return _distance(Connective("or", (Connective("not", (premise,)), conclusion)), scope, wanted, relative)
        case Connective("iff", both):
            ways = (Connective("implies", both), Connective("implies", both[::-1]))
            return _distance(Connective("and", ways), scope, wanted, relative)
        case Quantified(quantifier, binders, body) if all(isinstance(binder, Range) for binder in binders):
            inner, over = scope.over(binder for binder in binders if isinstance(binder, Range))
            every, each = wanted == (quantifier == "forall"), _distance(body, inner, wanted, relative)
            if inner.guards:
                each = choice(product(inner.guards), each, constant(0 if every else 1))
            return (greatest_over if every else least_over)(each, over)
    raise UndecidedError("this condition cannot be evaluated on numbers", statement.span)


def _share(_: Values, excess: Array, size: Array, doubt: Array) -> Array:
    return np.where(np.isinf(doubt), 0, (excess - doubt) / (1 + size))


def _doubt(scalar: Scalar) -> Scalar:
    """How far each entry can move within the error of a blurred point. `a/b` moves far if b is tiny."""

    def value(values: Values) -> Array | float:
        if not isinstance(values, Blurred):
            return 0.0
        own = scalar.value(values)
        doubt = np.zeros(np.shape(own))
        for share, point in values.nearby:
            other = scalar.value(point)
            move = np.where(np.isfinite(own) & np.isfinite(other), abs(other - own) / share, np.inf)
            doubt = np.maximum(doubt, np.where(np.isfinite(own) | np.isfinite(other), move, 0))
        return doubt

    return Scalar("doubt", value, scalar.axes)


def _joined(parts: list[Scalar], every: bool) -> Scalar:
    if len(parts) == 1:
        return parts[0]
    # One case may be undefined where another holds, and `fmin` passes over it.
    return greatest(parts) if every else entrywise("either", lambda _, *arrays: reduce(np.fmin, arrays), *parts)
