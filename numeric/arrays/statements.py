"""How far a statement is from being true at a point that is only approximately known."""

from __future__ import annotations

from functools import cached_property, reduce

import numpy as np

from numeric.arrays.operations import absolute, greatest, greatest_over, least_over
from numeric.arrays.scalars import ZERO, Scalar, Values, choice, constant, entrywise, magnitude, minus, product
from numeric.arrays.translate import Scope, combined
from proofs.language.build import links
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Comparison, Connective, Quantified, Range, Statement
from proofs.meaning.notation import by_eigenvalues

_NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}

BLUR = 1e-4
"""A solver gives 1e-10 for an entry of 1e-40, so the logarithm of a tiny entry says next to nothing."""

SUSPECT = 1e-4
"""A violation past this may be an effect of overflow or underflow."""


class Violation:
    """0 where a statement holds. Rounding cannot tell `<` from `<=`, so a strict comparison holds on its edge too."""

    def __init__(self, statement: Statement, scope: Scope) -> None:
        self.statement, self.scope = statement, scope
        self._absolute = _distance(statement, scope, True, False)

    @cached_property
    def _relative(self) -> Scalar:
        return _distance(self.statement, self.scope, True, True)

    def at(self, values: Values, negligible: float) -> float:
        """The violation relative to the size of the terms, unless it is negligible or floats cannot hold them."""
        distance = float(self._absolute.value(values))
        if not distance <= negligible:
            distance = float(self._relative.value(values))
        if not distance <= SUSPECT and self._leaves_range(values):
            return 0.0
        return np.inf if np.isnan(distance) else max(0.0, distance)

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
                relation = written if wanted else _NEGATED[written]
                pair = sides[place : place + 2]
                gap, over = combined(lambda two: minus(*two), pair[::-1] if ">" in relation else pair).spread()
                excess = {"=": absolute(gap), "!=": ZERO}.get(relation, gap)
                if relative:
                    excess = entrywise("share", lambda _, part, whole: part / (1 + whole), excess, magnitude(gap, BLUR))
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


def _joined(parts: list[Scalar], every: bool) -> Scalar:
    if len(parts) == 1:
        return parts[0]
    # One case may be undefined where another holds, and `fmin` passes over it.
    return greatest(parts) if every else entrywise("either", lambda _, *arrays: reduce(np.fmin, arrays), *parts)
