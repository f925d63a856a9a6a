"""Functions of one number in a derivation: finding them at a place, and refusing those that are not convex."""

from __future__ import annotations

from fractions import Fraction

from proofs.duality.composite.advice import quoted, refusal, unsupported
from proofs.duality.composite.ownership import root_and_indices
from proofs.duality.composite.places import Place
from proofs.functions.recognition import Match
from proofs.functions.smooth.reading import Surroundings
from proofs.kernel import KernelError
from proofs.language import build
from proofs.language.errors import UndecidedError
from proofs.language.shapes import is_whole
from proofs.language.source import to_source
from proofs.language.syntax import Comparison, Expr, Name, Power
from proofs.language.trees import substitute
from proofs.tactics import Unproved, evident

_DECLARE_DOMAIN = "If only a part of its domain is meant, declare that with the variable: `x >= 0` under `variables`."
_DECLARE_SIGNS = "Declare the signs of its constants under `given`, and their order under `assume`."


def surroundings(place: Place) -> Surroundings:
    def bounds(member: Expr) -> list[Comparison]:
        root, indices = root_and_indices(member)
        if not isinstance(root, Name) or root.text not in place.variables:
            return []
        declared = place.environment.scope.declarations[root.text]
        if declared.bounds is None:
            return []
        at = {axis.index: index for axis, index in zip(declared.ranges, indices, strict=False)}
        own = substitute(declared.bounds, at)
        sides = (
            member if place.varies(side) else build.subscript(side, *indices[len(at) :]) if place.shape(side) else side
            for side in own.operands
        )
        return [Comparison(tuple(sides), own.relations)]

    def holds(comparison: Comparison) -> bool:
        return evident(place.formula(comparison), place.context) is not None

    return Surroundings(place.varies, holds, place.definitions, bounds, shape=place.shape)


def establish(term: Expr, match: Match, wanted: int, place: Place) -> None:
    """Have the kernel prove a function of one number convex, for 1, or concave, for -1. Else say where it is not."""
    if (smooth := match.function.smooth) is None:
        return
    word, cause = "convex" if wanted > 0 else "concave", "although no point was found where it fails"
    if wanted == match.function.sign and smooth.scalar.is_plausible:
        try:
            _ = smooth.convex
            return
        except UndecidedError as error:
            cause = f"since {error.cause}"
        except (Unproved, KernelError):
            pass
    argument, constants = match.reading.arguments[0], dict(match.reading.constants)
    whole = [name for name, tree in constants.items() if is_whole(tree, place.environment.scope)]
    for scalar in smooth.scalar.resampled():
        if all(scalar.sample[name].denominator == 1 for name in whole) and (points := scalar.off_chord(wanted)):
            middle = sum(points, Fraction()) / 2
            fault = f"lies {'above' if wanted > 0 else 'below'} its chord" if scalar.reaches(middle) else "has no value"
            where = f"at {to_source(argument)} = {_typed(middle)} it {fault}"
            values = "".join(f", with {to_source(x)} = {_typed(scalar.sample[name])}" for name, x in constants.items())
            function = substitute(scalar.body, {"u": argument, **constants})
            cause = f"{quoted(function)} is not {word}: {where} between {_typed(points[0])} and {_typed(points[1])}"
            power = unsupported(term, place.varies).mend if isinstance(function, Power) else None
            mend = power or (_DECLARE_DOMAIN if scalar is smooth.scalar else _DECLARE_SIGNS)
            raise refusal(term, f"makes the problem non-convex. {cause}{values}", mend)
    power = unsupported(term, place.varies).mend if isinstance(smooth.scalar.body, Power) else None
    raise refusal(term, f"is not proved {word}, {cause}", power or (_DECLARE_SIGNS if constants else None))


def _typed(value: Fraction) -> str:
    return to_source(build.number(value))
