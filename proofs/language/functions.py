"""Given functions in a proof: their gradients, and the properties that they can have."""

from __future__ import annotations

from proofs.language.syntax import Abstract, Definition, Signature

PROPERTIES = {"convex": 0, "differentiable": 0, "smooth": 1, "strongly_convex": 1}
"""Each with the number of constants that follow the function, as in `smooth(f, L)`."""


def gradient_name(function: str) -> str:
    """`grad(f)` is a function of its own, which only `differentiable(f)` ties to `f`."""
    return f"grad({function})"


def differentiated(name: str) -> str | None:
    """`f` for `grad(f)`."""
    return name.removeprefix("grad(").removesuffix(")") if name.startswith("grad(") else None


def gradient_of(function: Signature) -> Signature:
    return Signature(gradient_name(function.name), function.spaces, values=function.spaces[0], span=function.span)


def given_function(definition: Definition) -> Signature | None:
    """The function, if the definition only stands for one that is declared under `given`."""
    body = definition.body
    return body.function if isinstance(body, Abstract) and body.function.name == definition.name else None
