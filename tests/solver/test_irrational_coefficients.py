"""An irrational number can stand on either side of an array of data."""

from math import e, log, sqrt

import pytest

from numeric import solve_problem
from proofs import parse_problem

SLOPES = {
    "1/(sqrt(n)*a[i])": 1.5 / sqrt(2),
    "1/(a[i]*sqrt(n))": 1.5 / sqrt(2),
    "1/(sqrt(2) + a[i])": sqrt(2) / 2,
    "1/(exp(1) - a[i])": 1 / (e - 1) + 1 / (e - 2),
    "log(sqrt(2)*a[i])": log(4),
    "log(sum(exp(1) for j in 1..i))": 2 + log(2),
    "max(sqrt(2), a[i])": sqrt(2) + 2,
    "if(sqrt(2) < a[i], 3, 1)": 4,
    "if(sqrt(2) >= a[i], 3, 2)": 5,
}


@pytest.mark.parametrize("coefficient", SLOPES)
def test_the_value_is_certified(coefficient):
    text = f"given a in R^n\nvariables u in R\nminimize u^2 + sum(u*({coefficient}) for i in 1..n)"
    found = solve_problem(parse_problem(text), {"a": [1, 2]})
    assert (found.status, found.value) == ("optimal", pytest.approx(-(SLOPES[coefficient] ** 2) / 4))
