"""The solutions of one equation in one unknown."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

import sympy

from proofs.algebra import AlgebraError
from proofs.algebra.bridge import Bridge
from proofs.algebra.effort import bounded
from proofs.kernel import Term

MAX_EQUATION = 60


def roots(term: Term, unknown: Term, positive: Iterable[Term]) -> list[Term]:
    """Candidates for the `unknown` in `term = 0`, the shortest first. Some may be spurious, and some missing.

    >>> from proofs.kernel import call, symbol
    >>> x, s = symbol("x")(), symbol("s")()
    >>> roots(call("log", x) - s, x, [x])
    [exp(s)]
    """
    bridge, positive, found = Bridge(limit=MAX_EQUATION), list(positive), []
    for each in dict.fromkeys([unknown, *positive]):
        bridge.unknown(each, **{"positive": True} if each in positive else {})
    with suppress(AlgebraError, NotImplementedError), bounded():
        equation = sympy.powsimp(bridge.to_sympy(term))
        for root in sympy.solve(equation, bridge.to_sympy(unknown), check=False, simplify=False):
            with suppress(AlgebraError):
                forms = (
                    [sympy.expand(root), 1 / sympy.expand(1 / sympy.together(root))] if root.has(sympy.exp) else [root]
                )
                found.append(bridge.to_term(min(map(sympy.powsimp, forms), key=lambda form: form.count(sympy.exp))))
    return sorted(found, key=lambda each: len(each.key))
