"""Semidefinite constraints and functions of a matrix: values beside CVXPY's, multipliers, statuses and random data."""

import os

import cvxpy as cp
import numpy as np
import pytest

from numeric.check.refutation import seek_refutation
from numeric.confirm.trials import Pair, run_trials
from numeric.display import printed
from numeric.solve import solve
from proofs.language.errors import InputError, UndecidedError
from proofs.reading.reader import parse_problem

RANDOM = np.random.default_rng(0)
ROOT, B, c = RANDOM.normal(size=(3, 3)).round(1), RANDOM.normal(size=(3, 2)).round(1), np.array([1.0, -2.0, 0.5])
C = (ROOT @ ROOT.T + np.eye(3)).round(2)
GIVEN = "given\nC in R^(n,n), positive definite\nB in R^(n,m)\nc in R^n\n"


def solved(variables, objective, *constraints):
    lines = ["variables", variables, objective, *["subject to"][: len(constraints)], *constraints]
    return solve(parse_problem(GIVEN + "\n".join(lines)), {"C": C, "B": B, "c": c})


@pytest.mark.parametrize(
    ("term", "peer"),
    [
        ("lambda_max(X + c*c')", lambda X: cp.lambda_max(X + np.outer(c, c))),
        ("-lambda_min(X)", lambda X: -cp.lambda_min(X)),
        ("-logdet(X)", lambda X: -cp.log_det(X)),
        ("norm(X*B - B, 2)", lambda X: cp.sigma_max(X @ B - B)),
        ("norm(X*B - B, fro)", lambda X: cp.norm(X @ B - B, "fro")),
        ("norm(B'X, nuc)", lambda X: cp.normNuc(B.T @ X)),
        ("norm(X*B, 2)^2/50", lambda X: cp.square(cp.sigma_max(X @ B)) / 50),
        ("trace(inv(X))", cp.tr_inv),
        ("trace(C*inv(X))", lambda X: cp.matrix_frac(np.linalg.cholesky(C), X)),
        ("1/2*c'inv(X)*c", lambda X: cp.matrix_frac(c, X) / 2),
        ("(c - diag(X))'inv(X)*(c - diag(X))", lambda X: cp.matrix_frac(c - cp.diag(X), X)),
        ("max(B[:,j]'inv(X)*B[:,j] for j in 1..m)", lambda X: cp.maximum(*(cp.matrix_frac(b, X) for b in B.T))),
        ("-sum(logdet(X + j*C) for j in 1..m)", lambda X: -cp.log_det(X + C) - cp.log_det(X + 2 * C)),
        ("norm(X*c, 3)", lambda X: cp.pnorm(X @ c, 3, approx=False)),
    ],
)
def test_a_function_of_a_matrix_has_the_same_optimum_as_in_cvxpy(term, peer):
    X = cp.Variable((3, 3), symmetric=True)
    expected = cp.Problem(cp.Minimize(cp.sum_squares(X - C) + peer(X))).solve(cp.CLARABEL)
    direct = solved("X in R^(n,n), symmetric", f"minimize norm(X - C, fro)^2 + ({term})")
    bounded = solved("X in R^(n,n), symmetric\nt in R", "maximize -norm(X - C, fro)^2 - t", f"{term} <= t")
    assert (direct.value, -bounded.value) == pytest.approx((expected, expected), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("term", ["-lambda_max(X)", "logdet(X)", "inv(X)[1,n]", "-trace(inv(X))", "c'inv(X)*B[:,1]"])
def test_a_function_of_a_matrix_that_curves_the_wrong_way_is_refused(term):
    with pytest.raises(UndecidedError, match="convex"):
        solved("X in R^(n,n), symmetric", f"minimize norm(X - C, fro)^2 + ({term})")


@pytest.mark.parametrize(
    ("objective", "constraint", "shown"),
    [
        ("trace([1, 1; 1, 2]*X) - logdet(X)", "X >> 0", "((2, -1), (-1, 1))"),
        ("trace(X)", "X >> 0\nX >> [1e10, 0; 0, 1]", "(0, 1 ± "),
    ],
)
def test_a_variable_is_printed_with_only_the_digits_that_have_settled(objective, constraint, shown):
    solution = solved("X in R^(2,2), symmetric", f"minimize {objective}", constraint)
    assert shown in printed(solution, "text")


def test_the_multiplier_of_a_semidefinite_constraint_is_the_matrix_that_makes_the_lagrangian_stationary():
    solution = solved("X in R^(n,n), symmetric", "minimize trace(C*X)", "Z: X >> c*c'")
    assert np.array(solution.multipliers["Z"]) == pytest.approx(C, abs=1e-6)
    assert np.array(solution.variables["X"]) == pytest.approx(np.outer(c, c), abs=1e-6)


def test_a_declared_semidefinite_variable_stays_so_and_gets_no_multiplier():
    solution = solved("X in R^(n,n), positive semidefinite", "minimize trace(C*X)", "nu: trace(X) = 1")
    assert (solution.value, list(solution.multipliers)) == (pytest.approx(np.linalg.eigvalsh(C)[0]), ["nu"])


@pytest.mark.parametrize(
    ("objective", "constraint", "status", "value"),
    [
        ("minimize x", "[x, 1; 1, y] >> 0", "unattained", 0),
        ("minimize x", "[x, 1; 1, 0] >> 0", "infeasible", None),
        ("minimize x", "[x, 1, 0; 1, y, 0; 0, 0, -x - y] >> 0", "infeasible", None),
        ("minimize x", "[1, x; x, y] >> 0", "unbounded", None),
        ("minimize -1e-9*x + y", "[x, 1; 1, y] >> 0", "unbounded", None),
        ("minimize x", "[1, x; x, 0] >> 0", "optimal", 0),
        ("minimize x", "[x, 1e7; 1e7, 1] >> 0", "optimal", 1e14),
        ("minimize x", "[x, 1e-6; 1e-6, 1] >> 0", "optimal", 1e-12),
        ("minimize x + y", "[x + y, x - y + 1; x - y + 1, x + y] >> 0", "optimal", 0),
        ("minimize x", "[x + y + 2, x - y; x - y, x + y - 2] >> 0", "unattained", 0),
        ("maximize logdet([x, 1; 1, 2])", "y >= 0", "unbounded", None),
    ],
)
def test_a_semidefinite_problem_gets_a_checked_status(objective, constraint, status, value):
    solution = solved("x in R\ny in R", objective, constraint)
    assert solution.status == status
    assert value is None or solution.value == pytest.approx(value, rel=1e-6, abs=0 if value else 1e-8)


def test_a_semidefinite_constraint_without_an_interior_may_have_no_multiplier():
    assert not solved("x in R", "minimize x", "[1, x; x, 0] >> 0").multipliers_exist


def test_an_order_past_the_limit_is_refused():
    with pytest.raises(InputError, match="order 200"):
        solve(parse_problem("variables\nX in R^(n,n), symmetric\nminimize trace(X) - logdet(X)"), {"n": 100})


STANDARD = "given\nC in R^(n,n), symmetric\nA[i] in R^(n,n), symmetric for i in 1..m\nb in R^m\nvariables\n"
PRIMAL = (
    STANDARD + "X in R^(n,n), symmetric\nminimize trace(C*X)\nsubject to\nb[i] = trace(A[i]*X) for i in 1..m\nX >> 0"
)
DUAL = STANDARD + "y in R^m\nmaximize b'y\nsubject to\nC >> sum(y[i]*A[i] for i in 1..m)"


def test_random_instances_of_a_semidefinite_programme_are_feasible_and_bounded():
    confirmation = run_trials(Pair(parse_problem(PRIMAL), parse_problem(DUAL)), 10, 0)
    assert confirmation.verdict == "confirmed"
    assert confirmation.finite_trials >= 6


def test_a_wrong_semidefinite_dual_is_refuted_by_verified_bounds():
    wrong = parse_problem(DUAL.replace("C >> sum", "2*C >> sum"))
    true, claimed = seek_refutation(parse_problem(PRIMAL), parse_problem(DUAL), wrong).counterexample.bounds
    assert true[1] < claimed[0] or claimed[1] < true[0]


def test_a_panic_in_the_solver_is_not_printed(monkeypatch, capfd):
    def panicking(*_):
        os.write(2, b"thread panicked")
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr("clarabel.DefaultSolver", panicking)
    with pytest.raises(UndecidedError, match="solver failed"):
        solve(parse_problem("variables\nX in R^(2,2), symmetric\nminimize trace(X)\nsubject to\nX >> eye(2)"), {})
    os.write(2, b"later")
    assert capfd.readouterr().err == "later"


def test_a_matrix_whose_entries_differ_greatly_in_size_is_solved():
    text = "given\nV in R^(n,p)\nc in R^n\nvariables\nnu in R\nU in R^(n,n), symmetric\nz in R^n\n"
    text += "maximize 2*c'z - nu\nsubject to\n[U, z; z', 1] >> 0\ndiag(V'U*V) <= nu"
    V = np.array([[1, 8, 5, -2, 8], [7, -1, 2, 7, -1], [6, 2, -5, 4, 1], [-3, -1, -5, -1, -1]]) / 100
    c, u = [-0.2, -1.2, 0.2, 0.5], cp.Variable(5)
    found = solve(parse_problem(text), {"V": V, "c": c})
    assert found.value == pytest.approx(cp.Problem(cp.Minimize(cp.norm1(u)), [V @ u == c]).solve() ** 2, rel=1e-6)
