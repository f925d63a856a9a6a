"""An exported term has the value that NumPy gives it, or the export is refused."""

import cvxpy as cp
import numpy as np
import pytest

from proofs import parse_problem
from proofs.language.errors import UndecidedError
from proofs.writeup.cvxpy.module import to_cvxpy

N, A, Y, T = np.array([[2, 2], [0, 3]]), np.array([1, -2]), np.array([3, 1]), 2
VALUES = {
    "sqrt(y'N*y/n)": np.sqrt(Y @ N @ Y / 2),
    "sqrt(y'y/d)": np.sqrt(Y @ Y / 4),
    "y'N*y": Y @ N @ Y,
    "y'N*y/t": Y @ N @ Y / T,
    "y'd*y": 4 * Y @ Y,
    "norm(y, 1)^2/t": Y.sum() ** 2 / T,
    "norm(y, inf)^2/t": Y.max() ** 2 / T,
    "norm(t*N, 2)^2/t": np.linalg.norm(N, 2) ** 2 * T,
    "a'y*a'y": (A @ Y) ** 2,
    "y'a*a'y": (A @ Y) ** 2,
    "y'a*a'y/t": (A @ Y) ** 2 / T,
    "a'y*log(a'y/t)": A @ Y * np.log(A @ Y / T),
    "1/(c*(t - 3))": 1 / 2,
    "y'y*a'N*a/t": Y @ Y * (A @ N @ A) / T,
}


def value_of(term):
    given = "given\nN in R^(n,n)\na in R^n\nc in R\nd in R\nassume n >= 2\nvariables\ny in R^n\nt in R\n"
    module = {}
    exec(to_cvxpy(parse_problem(f"{given}minimize {term}\nsubject to\ny[1] = 3\ny[2] = 1\nt = 2")), module)
    return module["problem"]({"N": N.tolist(), "a": A.tolist(), "c": -2, "d": 4}).solve(solver="CLARABEL")


@pytest.mark.parametrize("term", VALUES)
def test_a_term_keeps_its_divisors_its_norm_and_its_matrix(term):
    assert value_of(term) == pytest.approx(VALUES[term], rel=1e-5)


@pytest.mark.parametrize(
    ("term", "error"),
    [
        ("y'N*log(y)", UndecidedError),
        ("a'y*sum(log(y))", UndecidedError),
        ("t*exp(y[1]/(c*t))", UndecidedError),
        ("t*log(t/c)", ValueError),
        ("-(c + 2)*(log((c + 2)*t) - t)", ValueError),
        ("sqrt((exp(y[2] - 1) + c)^2 + t^2)", cp.DCPError),
    ],
)
def test_a_term_that_is_not_convex_on_the_data_gets_no_value(term, error):
    with pytest.raises(error):
        value_of(term)
