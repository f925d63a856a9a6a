"""Random data meet their setting, and planting makes problems feasible."""

import numpy as np
import pytest

from numeric.arrays.data import data_of
from numeric.instances.drawing import Sampler, Spread, generator
from proofs.language.errors import UndecidedError
from proofs.reading.data import check_data
from proofs.reading.reader import parse_problem


def draws(text, count=12, spread=Spread(5, 1.0)):  # noqa: B008
    setting = parse_problem(f"given\n{text}\nvariables\nunknown in R\nminimize unknown").setting
    sampler, random = Sampler(setting), generator(0)
    return setting, [data_of(sampler.draw(random, spread), setting, sampler.scope) for _ in range(count)]


@pytest.mark.parametrize(
    "text",
    [
        "a[i] > 0 for i in 1..n\nassume\nsum(a[i] for i in 1..n) = 1",
        "a[i] >= 0 for i in 1..m\nb[j] > 0 for j in 1..n\nassume\nsum(a[i] for i in 1..m) = sum(b[j] for j in 1..n)",
        "P[i,j] >= 0 for i in 1..n, j in 1..n\nassume\nsum(P[i,j] for j in 1..n) = 1 for i in 1..n",
        "x[i] in R^d for i in 1..n\nassume\nnorm(x[i]) = 1 for i in 1..n",
        "x[i] in R^d for i in 1..n\nr > 0\nassume\nnorm(x[i]) <= r for i in 1..n",
        "x in R^n\nC > 0\nassume\nC >= 1/n\nC < 1\nn >= 2",
        "l in R^n\nu in R^n\nassume\nl < u\nsum(l) <= 1 <= sum(u)",
        "t[i] in R for i in 1..n\nassume\nt[i] < t[i+1] for i in 1..n-1",
        "A in R^(m,n)\nassume\nm = 2*n + 1",
        "x in R^n\nassume\nn >= 40",
        "A in R^(m,n)\nassume\nm >= n\nA'A = eye(n)",
        "y[i] in {-1, 1} for i in 1..n\nassume\nsum(y[i] for i in 1..n) = 0",
        "x in R^n\nk in Z, 1 <= k <= n",
        "lo in R\nhi > lo\nlo <= mid[i] <= hi for i in 1..n\ns < 0\nassume\nlo != 0",
        "Q in R^(n,n), positive definite\nassume\nQ[i,i] = 1 for i in 1..n",
        "Q[k] in R^(n,n), positive semidefinite for k in 1..m\nS in R^(n,n), symmetric",
        "c[i,j] > 0 for i in 1..n, j in 1..i",
        "x in R^(n+1)\nu[t] in R for t in 0..T",
    ],
)
@pytest.mark.parametrize("coarse", [False, True])
def test_random_data_meet_the_declarations_and_assumptions(text, coarse):
    setting, samples = draws(text, 8, Spread(5, 1.0, coarse=coarse))
    assert all(check_data(setting, data) for data in samples)
    assert len({str(data) for data in samples}) > 2


def test_semidefinite_matrices_are_sometimes_singular_and_sometimes_not():
    matrices = [data["Q"] for data in draws("Q in R^(n,n), positive semidefinite", 20, Spread(5, 1.0, 2))[1]]
    assert {np.linalg.matrix_rank(matrix) < len(matrix) for matrix in matrices} == {True, False}


def test_the_same_seed_gives_the_same_data():
    assert draws("x in R^n\nassume\nsum(x) = 1")[1] == draws("x in R^n\nassume\nsum(x) = 1")[1]


def test_assumptions_that_no_draw_can_meet_are_reported():
    with pytest.raises(UndecidedError, match="assumptions"):
        draws("k in Z, 1 <= k <= 3\nassume\nexp(k) = 5")
