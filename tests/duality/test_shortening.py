"""The printed dual has no variable that a textbook would leave out."""

from pathlib import Path

import pytest

from numeric import check_dual
from proofs import derive_dual, load_problem, parse_problem, to_source
from proofs.language.trees import walk

TESTS = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("name", "variables", "recovered"),
    [
        ("functions/problems/basis_pursuit_denoising", ["u"], "lambda = norm(u)"),
        ("functions/problems/distance_weighted", ["alpha"], "mu[i] = C - alpha[i] for i in 1..n"),
        ("functions/problems/svr_max", ["u"], "alpha[i] = abs(u[i]) for i in 1..n"),
        ("functions/problems/svr_three_pieces", ["u"], "gamma[i] = max(0, -u[i]) for i in 1..n"),
        ("duality/textbook/inventory", ["price"], "nu = price[1]"),
    ],
)
def test_a_needless_multiplier_is_gone_and_can_be_recovered(name, variables, recovered):
    dual = derive_dual(load_problem(TESTS / f"{name}.opt"))
    assert [each.name for each in dual.problem.variables] == variables
    assert recovered in map(to_source, dual.recovery)


def test_a_pair_that_the_user_labelled_stays():
    assert [each.name for each in derive_dual(load_problem("svr_epsilon")).problem.variables] == ["alpha", "alphastar"]


def test_quadratic_constraints_give_an_inverse_where_the_matrix_is_definite_and_check_proves_it():
    primal = load_problem(TESTS / "duality/textbook/qcqp.opt")
    assert [each.name for each in derive_dual(primal).problem.variables] == ["lambda"]
    slope, matrix = "(q0 + sum(a[i]*q[i] for i in 1..m))", "P0 + sum(a[i]*P[i] for i in 1..m)"
    objective = f"-sum(r[i]*a[i] for i in 1..m) - {slope}'inv({matrix})*{slope}/2"
    claimed = f"{to_source(primal.setting)}\nvariables\n a in R^m\nmaximize {objective}\nsubject to\n a >= 0"
    assert check_dual(primal, parse_problem(claimed)).verdict == "proved"


@pytest.mark.parametrize(("inside", "verdict"), [("l[i]", "proved"), ("-l[i]", "refuted")])
def test_a_ball_of_relative_entropy_gives_a_soft_maximum(inside, verdict):
    given = "given\n l in R^n\n q in R^n, q > 0\n rho > 0\nvariables\n"
    ball = "lambda: sum(p[i]*log(p[i]/q[i]) for i in 1..n) <= rho\n sum(p) = 1"
    primal = parse_problem(f"{given} p in R^n\nmaximize l'p\nsubject to\n {ball}")
    assert "lambda*log(sum(q[i]*exp(l[i]/lambda) for i in 1..n))" in to_source(derive_dual(primal).problem)
    claimed = f"{given} t >= 0\nminimize t*(rho + log(sum(q[i]*exp({inside}/t) for i in 1..n)))"
    assert check_dual(primal, parse_problem(claimed)).verdict == verdict


def test_a_matrix_that_can_be_singular_is_not_inverted():
    given = "given\nc in R^n\nP in R^(n,n), positive definite\nQ in R^(n,n), positive definite\nvariables\nx in R^n\n"
    primal = parse_problem(f"{given}minimize c'x\nsubject to\nx'P*x <= 1\nx'Q*x <= 1")
    inverted = {
        each.arguments[0] for each in walk(derive_dual(primal).problem) if getattr(each, "function", "") == "inv"
    }
    assert set(map(to_source, inverted)) == {"P", "Q"}


def test_an_objective_that_curves_keeps_one_inverse_for_all_the_matrices():
    given = "given\nc in R^n\nP in R^(n,n), positive definite\nQ in R^(n,n), positive definite\nvariables\nx in R^n\n"
    primal = parse_problem(f"{given}minimize x'P*x + c'x\nsubject to\nx'Q*x <= 1")
    assert "inv(lambda*Q + P)" in to_source(derive_dual(primal).problem)
