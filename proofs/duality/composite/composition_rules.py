"""Whether a function curves the right way where it stands: `-abs(x)` does not in an objective that is minimised."""

from __future__ import annotations

from proofs.duality.composite.advice import composition_mend, quoted, refusal
from proofs.duality.composite.domains import domain_in
from proofs.duality.composite.places import Place
from proofs.duality.composite.smooth import establish
from proofs.duality.composite.templates import fill_expression
from proofs.duality.composite.uses import CONJUGATE, Use, check_requirements, degree
from proofs.duality.curvature import IndefiniteError
from proofs.functions.recognition import Match
from proofs.kernel import ge
from proofs.language.build import ZERO, compare
from proofs.language.errors import UndecidedError
from proofs.language.syntax import Expr, Negate, Norm
from proofs.tactics import attempt


def check_weight(use: Use, sign: int, weight: Expr) -> None:
    """Refuse a function that bends the wrong way where it stands, or whose constants are not known to suit it."""
    curvature, place = use.function.curvature, use.place
    check_requirements(use)
    if not sign:
        mend = "Only affine expressions can be equal, or lie between two bounds, in a convex problem."
        raise _not_convex(use, "is not affine, so this constraint is not convex", mend)
    if use.function is CONJUGATE or (use.function.matrix and not use.function.conjugate):
        raise refusal(use.typed, "is a conjugate, whose own conjugate is not derived", "Dualise the function itself.")
    if place.shows(compare(weight, ">=", ZERO)):
        establish(use.typed, Match(use.function, use.reading), use.function.sign, place)
        return
    if place.shows(compare(weight, "<=", ZERO)):
        establish(use.typed, Match(use.function, use.reading), -use.function.sign, place)
        base = fill_expression(use.function.value, use.arguments, place)
        inner = [
            argument for argument in use.reading.arguments if degree(argument, place.inside(use.reading.ranges)) > 1
        ]
        if inner:
            wanted = "convex" if sign > 0 else "concave"
            cause = f"is not {wanted} by the rules of composition: its outer function is {curvature}"
            raise refusal(use.typed, cause, composition_mend(use.typed, inner[0], place.varies))
        cause = f"makes the problem non-convex: {quoted(base)} is {curvature}, and enters with the wrong sign"
        raise _not_convex(use, cause)
    factor = weight.operand if isinstance(weight, Negate) else weight
    mend = f"Declare it under `given`, or state {quoted(compare(weight, '>=', ZERO))} under `assume`."
    raise refusal(use.typed, f"has a curvature that depends on the sign of {quoted(factor)}", mend)


def _not_convex(use: Use, cause: str, mend: str | None = None) -> UndecidedError:
    """With a norm squared, the problem may be quadratic."""
    error = refusal(use.typed, cause, mend)
    return IndefiniteError(error.cause, error.span, mend) if isinstance(use.typed, Norm) else error


def is_nonnegative(expr: Expr, place: Place) -> bool:
    known = place.assuming(*map(place.formula, domain_in(expr, place)))
    return attempt(ge(place.term(expr)), known.context) is not None
