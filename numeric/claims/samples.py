"""A statement about all real numbers, tried at a few points, with the user's data for its other names."""

from __future__ import annotations

import random
from fractions import Fraction
from typing import Any

from numeric.claims.instances import UNKNOWN
from proofs.language.build import restrictions
from proofs.language.errors import UndecidedError
from proofs.language.scope import Scope
from proofs.language.syntax import Connective, Declaration, Property, Quantified, Statement
from proofs.language.trees import bound_name
from proofs.prover.counterexample.question import has_few_values, is_finite
from proofs.reading.evaluation import Values, choices, evaluate, holds

SCALARS = (Fraction(1, 2), Fraction(1, 10**6), Fraction(0), Fraction(1), Fraction(-2), Fraction(7))
VECTORS = 3
DELTA = Fraction(1, 10**30)
"""The witness in the definition of a gradient. The steps that are tried after it are shorter still."""


def holds_at_samples(statement: Statement, values: Values, scope: Scope, scale: Fraction | None = None) -> bool:
    """False is certain, unless a gradient is right only below `DELTA`. Inside a property, points have a `scale`."""
    match statement:
        case Property(_, [meaning]):
            return holds_at_samples(meaning, values, scope, Fraction(1))
        case _ if is_finite(statement):
            # A property can be tight, and balls never show that two irrational sides are equal.
            if (truth := holds(statement, values, scope)) is None and not scale:
                raise UndecidedError(UNKNOWN, statement.span)
            return truth is not False
        case Connective("and", parts):
            return all(holds_at_samples(part, values, scope, scale) for part in parts)
        case Connective("implies", [premise, conclusion]) if is_finite(premise):
            return not holds(premise, values, scope) or holds_at_samples(conclusion, values, scope, scale)
        case Quantified("exists", [delta], body) if scale:
            return holds_at_samples(body, {**values, bound_name(delta): DELTA}, scope.declare(delta), DELTA / 1000)
        case Quantified("forall", [first, *others], body):
            inner, rest = scope.declare(first), Quantified("forall", tuple(others), body) if others else body
            if isinstance(first, Declaration) and not has_few_values(first):
                points = _points(first, values, inner, scale or Fraction(1))
            else:
                points = list(choices(statement, scope)(values))
            return all(holds_at_samples(rest, {**values, bound_name(first): at}, inner, scale) for at in points)
    raise UndecidedError("it assumes something of all real numbers, or says that a real number exists", statement.span)


def _points(name: Declaration, values: Values, scope: Scope, scale: Fraction) -> list[Any]:
    """Some values that meet the declaration."""
    if name.ranges:
        raise UndecidedError(f"there are no values to try for the family `{name.name}`", name.span)
    lengths, draws = [int(evaluate(size, values, scope)) for size in name.shape], random.Random(name.name)

    def array(shape: list[int], spread: int) -> Any:
        return [array(shape[1:], spread) for _ in range(shape[0])] if shape else draws.randint(-spread, spread) * scale

    points = [array(lengths, 3 * k) for k in range(VECTORS + 1)] if lengths else [each * scale for each in SCALARS]
    points = [each for each in points if lengths or not name.whole or each.denominator == 1]
    kept = [at for at in points if all(holds(each, {**values, name.name: at}, scope) for each in restrictions(name))]
    if not kept:
        raise UndecidedError(f"no value that was tried for `{name.name}` meets its declaration", name.span)
    return kept
