"""Each way of spelling a problem has the optimal value that CVXPY finds for it."""

import cvxpy as cp
import numpy as np
import pytest

from numeric.solve import solve
from proofs.language.errors import UndecidedError
from proofs.reading.reader import parse_problem

HEAD = """
given
  A in R^(m,n)
  b in R^m
  c in R^n
  Q in R^(n,n), positive definite
  S in R^(n,n), positive semidefinite
  w[i] > 0 for i in 1..n
  p > 1
assume
  n >= 2
variables
  x in R^n
  t in R
"""

random = np.random.default_rng(7)
m, n, p = 5, 4, 1.7
A, b, c, w = random.normal(size=(m, n)), random.normal(size=m), random.normal(size=n), random.uniform(0.5, 2, n)
F, G = random.normal(size=(n, n)) + 2 * np.eye(n), random.normal(size=(2, n))
Q, S = F.T @ F, G.T @ G
DATA = {"A": A, "b": b, "c": c, "Q": Q, "S": S, "w": w, "p": p}
x, t = cp.Variable(n), cp.Variable()
fit, lower = cp.sum_squares(A @ x - b), np.tril(np.ones((n, n)))

CONVEX = {
    "norm(A*x - b)^2": fit,
    "(A*x - b)'(A*x - b)": fit,
    "x'A'A*x - 2*b'A*x + b'b": fit,
    "(A*x - b)'A*x - (A*x - b)'b": fit,
    "sum((sum(A[i,j]*x[j] for j in 1..n) - b[i])^2 for i in 1..m)": fit,
    "sum(x[j]*x[k]*A[i,j]*A[i,k] for i in 1..m, j in 1..n, k in 1..n)": cp.sum_squares(A @ x),
    "x'Q*x": cp.sum_squares(F @ x),
    "x'S*x": cp.sum_squares(G @ x),
    "x'(A'A + p*eye(n))*x": cp.sum_squares(A @ x) + p * cp.sum_squares(x),
    "(x - c)'inv(Q)*(x - c)": cp.sum_squares(np.linalg.inv(F).T @ (x - c)),
    "x[1]^2 - x[1]*x[2] + x[2]^2": cp.quad_form(x[:2], np.array([[1, -0.5], [-0.5, 1]])),
    "(x[1] + t)*(x[1] - t) + 2*t^2": x[0] ** 2 + t**2,
    "norm(x)^2 - sum(x)^2/n": cp.sum_squares(x - cp.sum(x) / n),
    "sum((x[i] - x[j])^2 for i in 1..n, j in 1..i-1)": n * cp.sum_squares(x - cp.sum(x) / n),
    "sum((x[i+1] - x[i] - w[i])^2 for i in 1..n-1)": cp.sum_squares(cp.diff(x) - w[:-1]),
    "sum(sum(x[j] for j in 1..i)^2 for i in 1..n)": cp.sum_squares(lower @ x),
    "sum(i*x[i]^2 + sum(x[i] for i in 1..n) for i in 1..n)": np.arange(1, n + 1) @ cp.square(x) + n * cp.sum(x),
    "sum(abs(x[i] - x[j])/(i - j) for i in 1..n, j in 1..i-1)": sum(
        cp.abs(x[i] - x[j]) / (i - j) for i in range(n) for j in range(i)
    ),
    "sum(x[i]^2 for i in 3..2) + norm((x*c' - Q)*c)^2": cp.sum_squares(x * (c @ c) - Q @ c),
    "norm(A*x - b)": cp.norm(A @ x - b),
    "norm(A*x - b, 1)^2": cp.square(cp.norm1(A @ x - b)),
    "norm(A*x - b, inf)": cp.norm_inf(A @ x - b),
    "norm(x - c)^3": cp.norm(x - c) ** 3,
    "sqrt(x'Q*x)": cp.norm(F @ x),
    "sqrt(1 + x'S*x)": cp.norm(cp.hstack([1, G @ x])),
    "sqrt(1 + norm(x)^2)": cp.norm(cp.hstack([1, x])),
    "-sqrt(4 - norm(x)^2)": -cp.sqrt(4 - cp.sum_squares(x)),
    "-sqrt(4 - t^2) + t": -cp.sqrt(4 - t**2) + t,
    "norm(A*x - b)^2/t + t": cp.quad_over_lin(A @ x - b, t) + t,
    "x'Q*x/(2*t) + t": cp.quad_over_lin(F @ x, 2 * t) + t,
    "sum(max(0, 1 - x[i])^2 + min(0, x[i])^2 for i in 1..n)": cp.sum_squares(cp.pos(1 - x)) + cp.sum_squares(cp.neg(x)),
    "max(x[1], t, 1 - x[2])": cp.maximum(x[0], t, 1 - x[1]),
    "max(x[i] - x[j] + w[j] for i in 1..n, j in i..n)": cp.max(
        cp.hstack([x[i] - x[j] + w[j] for i in range(n) for j in range(i, n)])
    ),
    "sum(max(x[j] for j in 1..i) for i in 1..n)": sum(cp.max(x[: i + 1]) for i in range(n)),
    "-min(w[i]*x[i] for i in 1..n)": -cp.min(cp.multiply(w, x)),
    "exp(norm(x))": cp.exp(cp.norm(x)),
    "sum(exp(x[i]^2) for i in 1..n)": cp.sum(cp.exp(cp.square(x))),
    "-sum(w[i]*log(x[i]) for i in 1..n)": -w @ cp.log(x),
    "-log(1 - norm(x)^2)": -cp.log(1 - cp.sum(cp.square(x))),
    "sum(x[i]*log(x[i]/w[i]) for i in 1..n)": cp.sum(cp.rel_entr(x, w)),
    "sum(x[i]*(log(x[i]) - 1) for i in 1..n)": -cp.sum(cp.entr(x) + x),
    "x[1]*log(x[1]) - x[1]*log(t)": cp.rel_entr(x[0], t),
    "sum(log(1 + exp(c[i]*x[i])) for i in 1..n)": cp.sum(cp.logistic(cp.multiply(c, x))),
    "log(sum(w[i]*exp(x[i]) for i in 1..n))": cp.log_sum_exp(x + np.log(w)),
    "log(exp(t + 900) + exp(x[1] + 900)) - 900": cp.log_sum_exp(cp.hstack([t, x[0]])),
    "sum(w[i]/x[i] for i in 1..n)": w @ cp.inv_pos(x),
    "1/(1 - t) + 1/(-x[1])": cp.inv_pos(1 - t) + cp.inv_pos(-x[0]),
    "-sum(sqrt(x[i]) for i in 1..n)": -cp.sum(cp.sqrt(x)),
    "sum(abs(x[i])^p for i in 1..n)": cp.sum(cp.abs(x) ** p),
    "sum(x[i]^4 for i in 1..n) + t^1.5": cp.sum(x**4) + t**1.5,
    "-sum(x[i]^(1/p) for i in 1..n) + t^(-3)": -cp.sum(x ** (1 / p)) + t ** (-3),
}
PULL, pull = "norm(x - c)^2 + (t - 2)^2", cp.sum_squares(x - c) + (t - 2) ** 2


def value(sense, objective, constraint=None):
    text = f"{HEAD}{sense} {objective}\n" + (f"subject to\n{constraint}\n" if constraint else "")
    return solve(parse_problem(text), DATA).value


def oracle(objective, *constraints):
    return pytest.approx(cp.Problem(cp.Minimize(objective), list(constraints)).solve("CLARABEL"), rel=2e-6, abs=2e-6)


@pytest.mark.parametrize("term", CONVEX)
def test_a_convex_term_has_the_same_optimum_in_an_objective_of_either_sense_and_in_a_constraint(term):
    expected = oracle(CONVEX[term] + pull)
    assert value("minimize", f"{term} + {PULL}") == expected
    assert -value("maximize", f"-({term}) - ({PULL})") == expected
    bounded = f"{HEAD}  z in R\nminimize z + {PULL}\nsubject to\nz >= {term}"
    assert solve(parse_problem(bounded), DATA).value == expected


CONSTRAINTS = {
    "-0.1 <= x <= 0.2": [x >= -0.1, x <= 0.2],
    "x'A' <= b'": [A @ x <= b],
    "x[i] <= x[j] for i in 1..n, j in i+1..n": [cp.diff(x) >= 0],
    "sum(x[j] for j in 1..i) >= i/4 for i in 2..n": [(lower @ x)[1:] >= np.arange(2, n + 1) / 4],
    "(x[i] - x[j])^2 <= 0.1*(i - j) for i in 1..n, j in 1..i-1": [
        (x[i] - x[j]) ** 2 <= 0.1 * (i - j) for i in range(n) for j in range(i)
    ],
    "log(x[i] - x[j]) >= -1 for i in 1..n, j in 1..i-1": [cp.diff(x) >= np.exp(-1)],
    "w[i]*x'S*x + x[i]^2 - x[i]*t + t^2 <= 1 for i in 1..n": [
        w[i] * cp.sum_squares(G @ x) + (x[i] - t / 2) ** 2 + 0.75 * t**2 <= 1 for i in range(n)
    ],
    "(t + 1)^2 - t^2 = x[1]": [2 * t + 1 == x[0]],
    "x*ones(n)' <= Q": [x <= Q.min(axis=1)],
    "x + norm(x)*ones(n) <= 1": [x + cp.norm(x) <= 1],
    "x[i] = 0 for i in n+1..n": [],
}


@pytest.mark.parametrize("constraint", CONSTRAINTS)
def test_constraints_over_chains_matrices_and_dependent_ranges_are_all_imposed(constraint):
    assert value("minimize", PULL, constraint) == oracle(pull, *CONSTRAINTS[constraint])


@pytest.mark.parametrize(
    ("objective", "constraint", "named"),
    [
        ("x[1]*x[2]", None, "x[1]*x[2]"),
        ("t^2 - norm(x)^2", None, "norm(x)^2"),
        ("t + x'(S - Q)*x", None, "x'(S - Q)*x"),
        ("sum(c[i]*abs(x[i]) for i in 1..n)", None, "abs(x[i])"),
        ("(abs(t) - 1)^2", None, "abs(t)"),
        ("t + log(t)", None, "log(t)"),
        ("t^3", None, "t^3"),
        ("t*x'x", None, "t*x'x"),
        ("exp(-t^2)", None, "t^2"),
        ("sqrt(t^2 - 1)", None, "sqrt(t^2 - 1)"),
        ("t/x[1]", None, "t/x[1]"),
        ("t", "norm(x)^2 = 1", "norm(x)^2"),
        ("t", "norm(x) >= 1", "norm(x)"),
        ("t", "abs(t) = 1", "abs(t)"),
    ],
)
def test_a_problem_that_is_not_convex_is_undecided_and_the_term_is_named(objective, constraint, named):
    with pytest.raises(UndecidedError, match="convex") as caught:
        value("minimize", objective, constraint)
    assert named in caught.value.cause
    assert caught.value.span is not None
