"""Functions of one number that no record covers: their duals, their conditions, and their refusal."""

import pytest

from numeric import confirm_dual
from proofs import UndecidedError, derive_dual, derive_kkt, parse_problem, to_source
from proofs.algebra.conjugates import OneVariable
from proofs.functions.smooth.record import smooth
from proofs.language import build


def allocation(cost, variable="x[i] in R", sense="minimize", before=""):
    given = f"given\na[i] > 0 for i in 1..n\nb > 0\n{before}\nvariables\n{variable} for i in 1..n\n"
    return parse_problem(f"{given}{sense} sum({cost} for i in 1..n)\nsubject to\nnu: sum(x[i] for i in 1..n) = b")


def regression(loss):
    given = f"given\nx[i] in R^d for i in 1..n\ny[i] in R for i in 1..n\nc > 0\ndefine loss(t) := {loss}\n"
    return parse_problem(f"{given}variables\nw in R^d\nminimize sum(loss(y[i] - w'x[i]) for i in 1..n)/n + norm(w)^2")


@pytest.mark.parametrize(
    ("problem", "part"),
    [
        (lambda: regression("if(t >= 1, 0, if(t <= 0, 1/2 - t, (1 - t)^2/2))"), "<= 1/n"),
        (lambda: regression("if(abs(t) <= c, abs(t), (t^2 + c^2)/(2*c))"), "if("),
        (lambda: regression("t^2 - log(1 + t^2)/2"), "conjugate(loss)("),
        (lambda: allocation("a[i]*x[i]^3", "x[i] >= 0"), "^(3/2)"),
        (lambda: allocation("x[i]^x[i]"), "sum(alpha[i]*log(alpha[i]) for i in 1..n)"),
        (lambda: allocation("sqrt(x[i]*(a[i] - x[i]))", sense="maximize"), "sqrt(1 + nu^2)"),
        (lambda: allocation("x[i]*log(x[i]) - (1 + x[i])*log(1 + x[i])"), "log(1 - exp(-nu))"),
    ],
)
def test_the_dual_has_a_formula_where_there_is_one_and_else_the_functions_name(problem, part):
    kkt = derive_kkt(problem())
    assert part in to_source(kkt.dual.problem, width=1000)
    assert confirm_dual(kkt, trials=2).verdict == "confirmed"


def test_a_function_can_stand_in_a_constraint_and_take_a_convex_argument():
    given = "given\na > 0\nb > 0\nvariables\nx in R\nv in R^d\n"
    kkt = derive_kkt(
        parse_problem(f"{given}minimize huber(norm(v - ones(d)), 1) + norm(v)^2 - x\nsubject to\nx/(a - x) <= b")
    )
    assert "conjugate(" in to_source(kkt.dual.problem)
    assert confirm_dual(kkt, trials=2).verdict == "confirmed"


@pytest.mark.parametrize(
    ("problem", "place"),
    [
        (lambda: allocation("x[i]*exp(x[i])"), "at x[i] = -3 it lies above its chord between -4 and -2"),
        (lambda: allocation("x[i]/(a[i] - x[i])", sense="maximize"), "at x[i] = 0 it lies below its chord"),
        (lambda: allocation("x[i]/(c - x[i])", before="c in R"), "with c = -2"),
        (lambda: regression("if(t <= 0, t^2, t^2 - t)"), "above its chord"),
        (lambda: regression("if(t < 0, t^2, t^2 + 1)"), "above its chord"),
        (lambda: regression("-log(t^2 - 1/2)"), "has no value"),
    ],
)
def test_a_function_that_is_not_convex_is_refused_with_a_point_where_that_fails(problem, place):
    with pytest.raises(UndecidedError) as caught:
        derive_dual(problem())
    assert place in caught.value.cause


@pytest.mark.parametrize("loss", ["if(t <= 1000, t^2, 2000*t - 1000001)", "t^2 - max(0, t - 1000)", "t^2 - t^4/10^9"])
def test_a_fault_far_from_every_sampled_point_is_found_by_the_kernel(loss):
    with pytest.raises(UndecidedError, match="convex"):
        derive_dual(regression(loss))


@pytest.fixture
def fresh_records():
    smooth.cache_clear()
    yield
    smooth.cache_clear()


def spoilt(monkeypatch, method):
    own = getattr(OneVariable, method)
    monkeypatch.setattr(OneVariable, method, lambda *given: build.add(own(*given), build.ONE))


def test_a_wrong_slope_from_sympy_proves_nothing(monkeypatch, fresh_records):
    spoilt(monkeypatch, "slope")
    with pytest.raises(UndecidedError):
        derive_dual(allocation("x[i]/(3*a[i] - x[i])"))


def test_a_wrong_inverse_from_sympy_leaves_the_conjugate_by_name(monkeypatch, fresh_records):
    spoilt(monkeypatch, "inverse")
    assert "conjugate(" in to_source(derive_dual(allocation("x[i]/(5*a[i] - x[i])")).problem)


def test_a_penalty_in_pieces_keeps_its_conjugate_when_a_multiplier_is_substituted_into_it():
    given = "given\nA in R^(m,n)\nb in R^m\nM > 0\ndefine berhu(t) := if(abs(t) <= M, abs(t), (t^2 + M^2)/(2*M))\n"
    problem = parse_problem(f"{given}variables\nx in R^n\nminimize norm(A*x - b)^2/2 + sum(berhu(x[j]) for j in 1..n)")
    assert confirm_dual(derive_dual(problem), trials=2).verdict == "confirmed"


def test_the_root_of_a_square_is_an_absolute_value():
    assert "-1 <= nu <= 1" in to_source(derive_dual(allocation("sqrt((x[i] - a[i])^2)")).problem)


def test_a_whole_exponent_is_not_refuted_by_a_fraction():
    with pytest.raises(UndecidedError, match="is not proved convex") as caught:
        derive_dual(allocation("x[i]^k", "x[i] >= 0", before="k in Z, k >= 0"))
    assert "whether the exponent is above 1" in caught.value.mend
