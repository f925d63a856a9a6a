"""Derivatives, and the points where they vanish."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import sympy

from proofs.algebra.bridge import RATIONAL, Bridge
from proofs.algebra.effort import bounded
from proofs.algebra.polynomials import Ratio, as_ratio
from proofs.kernel import Atom, Symbol, Term


@lru_cache(maxsize=1024)
def partial_derivatives(term: Term, variable: Symbol) -> tuple[tuple[Atom, Term], ...]:
    """The derivative by each entry of the variable, and by each sum or other opaque atom that has the variable inside.

    For `c*x[i]^2 + log(sum(x))` they are `2*c*x[i]` by `x[i]`, and `1/sum(x)` by `sum(x)`.
    """
    bridge = Bridge(about=[variable])
    expression = bridge.to_sympy(term)
    moving = [(atom, name) for atom, name in bridge.symbols.items() if variable in atom.free]
    return tuple((atom, bridge.to_term(expression.diff(name))) for atom, name in moving)


@dataclass(frozen=True)
class Vertex:
    """A parabola `a*x^2 + c*s*x` is stationary at `x = -position*s`, where its value is `-depth*s^2`."""

    position: Ratio
    depth: Ratio


@lru_cache(maxsize=256)
def vertex(a: Term, c: Term, cancel: bool = True) -> Vertex:
    """The vertex of `a*x^2 + c*s*x`. Without `cancel` the curvature is kept whole, as it must be where it can be 0."""
    bridge, x, s = Bridge(RATIONAL), sympy.Symbol("x"), sympy.Symbol("s")
    parabola = (bridge.to_sympy(a) if cancel else bridge.unknown(a)) * x**2 + bridge.to_sympy(c) * s * x
    with bounded():
        _, point = sympy.solve_linear(parabola.diff(x), symbols=[x])
        return Vertex(as_ratio(-point / s, bridge), as_ratio(-parabola.xreplace({x: point}) / s**2, bridge))


def peak(function: Term, variable: Symbol, weight: Symbol) -> tuple[Term, Term] | None:
    """The one positive point where the slope is 0, for a positive weight, and the value there.

    For `a*log(t) - t` they are `a` and `a*log(a) - a`.
    """
    bridge = Bridge()
    t, _ = (bridge.unknown(each(), positive=True) for each in (variable, weight))
    curve = bridge.to_sympy(function)
    with bounded():
        points = sympy.solve(curve.diff(t), t, check=False, simplify=False)
        points = [point for point in points if point.is_positive]
        if len(points) != 1:
            return None
        return bridge.to_term(points[0]), bridge.to_term(sympy.expand_log(curve.subs(t, points[0])))
