"""Semidefinite programmes of order 50 beside CVXPY with Clarabel, as ratios of CPU time in one run.

CVXPY stops at its default tolerance of 1e-8, and zerogap at 1e-10.
"""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

import cvxpy as cp
import numpy as np
from cvxpy_ratios import Data, race, report

sys.path.insert(0, str(Path(__file__).parents[1]))

from numeric.solve import solve
from proofs.reading.reader import parse_problem

ORDER, TERMS = 50, 20
GIVEN = "given\nW in R^(n,n), symmetric\nA[k] in R^(n,n), symmetric for k in 1..m\nvariables\n"
PARTITIONING = GIVEN + "X in R^(n,n), symmetric\nminimize trace(W*X)\nsubject to\ndiag(X) = 1\nX >> 0"
EIGENVALUE = GIVEN + "x in R^m\nminimize lambda_max(W + sum(x[k]*A[k] for k in 1..m))"


def cvxpy_partitioning(data: Data) -> float:
    X = cp.Variable((ORDER, ORDER), symmetric=True)
    return float(cp.Problem(cp.Minimize(cp.trace(data["W"] @ X)), [cp.diag(X) == 1, X >> 0]).solve(cp.CLARABEL))


def cvxpy_eigenvalue(data: Data) -> float:
    x = cp.Variable(TERMS)
    matrix = data["W"] + sum(x[k] * data["A"][k] for k in range(TERMS))
    return float(cp.Problem(cp.Minimize(cp.lambda_max(matrix))).solve(cp.CLARABEL))


def main() -> None:
    drawn = np.random.default_rng(0).normal(size=(TERMS + 1, ORDER, ORDER))
    W, *A = drawn + drawn.swapaxes(1, 2)
    data = {"W": W, "A": np.array(A)}
    print(f"{'':<34}{'zerogap':>12}{'CVXPY':>12}{'ratio':>8}")
    contests = (("partitioning", PARTITIONING, cvxpy_partitioning), ("least eigenvalue", EIGENVALUE, cvxpy_eigenvalue))
    for name, text, peer in contests:
        problem = parse_problem(text)
        if not np.isclose(solve(problem, data).value, peer(data), rtol=1e-6):
            raise SystemExit(f"the values of {name} differ")
        report(f"{name}, order {ORDER}", *race(partial(solve, problem, data), partial(peer, data)), 1)


if __name__ == "__main__":
    main()
