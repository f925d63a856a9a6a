"""The conjugate in the record of each smooth scalar function is the one that SymPy proposes."""

import doctest

import pytest
import sympy

from proofs import UndecidedError, parse_problem, to_sympy
from proofs.functions import smooth
from proofs.functions.recognition import FUNCTIONS
from proofs.functions.record import expression

NAMES = parse_problem("given\np in R\ns in R\nw in R\nvariables\nu in R\nminimize u")
SMOOTH = [
    each
    for each in FUNCTIONS
    if not each.vector and len(each.monotonicity) == 1 and not any(kink in each.value for kink in ("abs", "max"))
]


def at(formula, **values):
    return formula.subs({name: values[name.name] for name in formula.free_symbols}).doit()


@pytest.mark.parametrize("function", SMOOTH, ids=lambda each: each.name)
def test_a_record_holds_the_proposal(function):
    convex = f"{function.sign}*({function.value})"
    proposal = smooth.propose_conjugate(convex, positive=bool(function.domain))
    recorded = to_sympy(expression(function.conjugate.value), NAMES)
    p = {"root": sympy.Rational(1, 3), "negative power": -2}.get(function.name, 3)
    g = to_sympy(expression(convex), NAMES).doit()
    derivative = g.diff(next(name for name in g.free_symbols if name.name == "u"))
    for u, w in [(sympy.Rational(1, 3), 2), (sympy.Rational(5, 2), sympy.Rational(3, 7))]:
        values = {"p": p, "w": w, "s": w * at(derivative, u=u, p=p)}
        assert complex(at(proposal, **values)) == pytest.approx(float(at(recorded, **values)), rel=1e-12)


def test_a_slope_that_cannot_be_inverted_gets_no_proposal():
    with pytest.raises(UndecidedError, match="no single point"):
        smooth.propose_conjugate("exp(u) + u^4")


def test_the_example_in_the_docstring_holds():
    assert tuple(doctest.testmod(smooth)) == (0, 1)
