"""The vertex of a parabola."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import sympy

from proofs.algebra.bridge import RATIONAL, Bridge
from proofs.algebra.polynomials import Ratio, as_ratio
from proofs.kernel import Term
from proofs.language import build
from proofs.language.syntax import Expr


def tree(ratio: Ratio, read: Callable[[Term], Expr]) -> Expr:
    return build.divide(*(build.multiply(*map(read, factors)) for factors in (ratio.above, ratio.below)))


@lru_cache(maxsize=256)
def vertex(curvature: Term, scale: Term) -> tuple[Ratio, Ratio]:
    """`k` and `m` such that `curvature*v^2 + scale*s*v` is stationary at `v = -k*s`, with the value `-m*s^2`."""
    bridge, v, s = Bridge(RATIONAL), sympy.Symbol("v"), sympy.Symbol("s")
    block = bridge.to_sympy(curvature) * v**2 + bridge.to_sympy(scale) * s * v
    _, point = sympy.solve_linear(block.diff(v), symbols=[v])
    return as_ratio(-point / s, bridge), as_ratio(-block.xreplace({v: point}) / s**2, bridge)
