"""Each derivation needs SymPy's answers, and none trusts them."""

from contextlib import suppress
from pathlib import Path

import pytest
import sympy
from sympy.core.cache import clear_cache

import proofs.library
from proofs import UndecidedError, derive_dual, parse_problem
from proofs.algebra import AlgebraError, calculus
from proofs.algebra.bridge import MAX_SIZE, Bridge
from proofs.algebra.effort import bounded
from proofs.duality.dual import derivation

PROBLEMS = {path.stem: path for path in sorted((Path(proofs.library.__file__).parent / "problems").glob("*.opt"))}


def forget():
    """SymPy's own cache too, in which the derivative of a sum would keep the spoilt ones of its terms."""
    clear_cache()
    for each in (derivation, calculus.partial_derivatives, calculus.vertex):
        each.cache_clear()


@pytest.fixture(autouse=True)
def nothing_remembered():
    forget()
    yield
    forget()


def derive(name):
    return derive_dual(parse_problem(PROBLEMS[name].read_text("utf-8")))


@pytest.mark.parametrize("name", PROBLEMS)
def test_no_built_in_dual_is_found_when_sympy_finds_no_derivative(monkeypatch, name):
    monkeypatch.setattr(sympy.Expr, "diff", lambda *_: sympy.S.Zero)
    with pytest.raises(UndecidedError):
        derive(name)


@pytest.mark.parametrize("name", ["svm_soft", "lp_standard", "lasso"])
@pytest.mark.parametrize("spoil", [lambda slope: 2 * slope, lambda slope: slope + 1], ids=["doubled", "shifted"])
def test_a_wrong_derivative_ends_in_undecided(monkeypatch, name, spoil):
    honest = sympy.Expr.diff
    monkeypatch.setattr(sympy.Expr, "diff", lambda *arguments: spoil(honest(*arguments)))
    with pytest.raises(UndecidedError):
        derive(name)


@pytest.mark.parametrize("name", ["svm_soft", "qp_inequality"])
def test_a_wrong_stationary_point_is_not_used_and_the_variable_stays_in_the_dual(monkeypatch, name):
    honest = sympy.solve_linear

    def tripled(*arguments, **options):
        unknown, point = honest(*arguments, **options)
        return unknown, 3 * point

    monkeypatch.setattr(sympy, "solve_linear", tripled)
    dual = derive(name)
    assert set(dual.problem.variables) & set(dual.split.variables)


def test_a_lagrangian_past_the_limit_for_sympy_is_undecided(monkeypatch):
    monkeypatch.setattr(Bridge, "size", lambda *_: MAX_SIZE + 1)
    with pytest.raises(UndecidedError, match="limit for SymPy"):
        derive("svm_soft")


def test_stopping_sympy_at_any_point_spoils_no_later_answer():
    x, y = sympy.symbols("x y", real=True)
    function = x**3 * y + sympy.log(1 + x * y) / x
    slope = function.diff(x)
    for calls in range(1, 3000, 97):
        clear_cache()
        with suppress(AlgebraError), bounded(calls):
            function.diff(x)
        assert function.diff(x) == slope
