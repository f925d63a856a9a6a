"""SymPy's proposal for the conjugate of a smooth function of one number, for writing or testing its record.

No derivation calls this. It reads the record, which adds where the conjugate is finite, and which the kernel proves.
"""

from __future__ import annotations

from typing import Any

import sympy

from proofs.algebra.sympy_form import to_sympy
from proofs.language.errors import UndecidedError
from proofs.language.parser import parse_expression
from proofs.reading.reader import parse_problem

SLOPE, WEIGHT = sympy.Symbol("s", real=True), sympy.Symbol("w", positive=True)

_NAMES = "given\n  p in R\nvariables\n  u in R\nminimize u"


def propose_conjugate(value: str, *, positive: bool = False) -> Any:
    """`s*u - w*g(u)` where it is stationary in `u`. The convex `g` is `value`, which may have a parameter `p`.

    `positive` says that the domain of `g` has no negative number.

    >>> propose_conjugate("1/u", positive=True).subs({SLOPE: -4, WEIGHT: 1})
    -4
    """
    g = to_sympy(parse_expression(value), parse_problem(_NAMES)).doit()
    u = sympy.Dummy("u", positive=True) if positive else sympy.Dummy("u", real=True)
    g = g.xreplace({name: u for name in g.free_symbols if name.name == "u"})
    # A decreasing function has only negative slopes, and SymPy needs to know that to choose a root.
    s = sympy.Dummy("s", negative=True) if g.diff(u).is_negative else SLOPE
    gain = s * u - WEIGHT * g
    try:
        points = sympy.solve(gain.diff(u), u)
    except NotImplementedError:
        points = []
    if len(points) != 1:
        raise UndecidedError(f"SymPy finds no single point at which `{value}` has a given slope")
    return sympy.simplify(gain.xreplace({u: points[0]})).xreplace({s: SLOPE})
