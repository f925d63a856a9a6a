"""A product can be split, unrolled, and passed through `exp` and `log`."""

import pytest
from proof_texts import verdicts

GIVEN = "given\na[i] in R for i in 1..n+m\np[i] > 0 for i in 1..n+m\nc in R\n"


@pytest.mark.parametrize(
    "claim",
    [
        "prod(a[i] for i in 1..n+1) = prod(a[i] for i in 1..n)*a[n+1]",
        "prod(a[i] for i in 1..n) = prod(a[i] for i in 1..n-1)*a[n]",
        "prod(a[i] for i in 1..n) = a[1]*prod(a[i] for i in 2..n)",
        "prod(a[i] for i in 1..n+m) = prod(a[i] for i in 1..n)*prod(a[i] for i in n+1..n+m)",
        "prod(c + i for i in 1..3) = (c + 1)*(c + 2)*(c + 3)",
        "prod(c for i in 1..n) = c^n",
        "prod(2*a[i]^2 for i in 1..n) = 2^n*prod(a[i] for i in 1..n)^2",
        "prod(a[i]/p[i] for i in 1..n) = prod(a[i] for i in 1..n)/prod(p[i] for i in 1..n)",
        "prod(exp(a[i]) for i in 1..n) = exp(sum(a[i] for i in 1..n))",
        "prod(exp(c - 2*a[i]) for i in 1..n) = exp(n*c - 2*sum(a[i] for i in 1..n))",
        "log(prod(p[i] for i in 1..n)) = sum(log(p[i]) for i in 1..n)",
        "log(prod(p[i]^a[i] for i in 1..n)) = sum(a[i]*log(p[i]) for i in 1..n)",
        "exp(sum(log(1 + p[i]) for i in 1..n)) = prod(1 + p[i] for i in 1..n)",
        "prod(1 + 1/i for i in 1..n) = n + 1",
        "prod(1 + p[i] for i in 1..n) >= 1 + sum(p[i] for i in 1..n)",
    ],
)
def test_a_law_of_products_needs_no_proof(claim):
    assert verdicts(f"{GIVEN}claim {claim}") == ["proved"]


@pytest.mark.parametrize(
    "claim",
    [
        "prod(a[i] for i in 1..n+1) = prod(a[i] for i in 1..n)*a[n]",
        "prod(c for i in 1..n-2) = c^(n-2)",
        "prod(c*a[i] for i in 1..n) = c*prod(a[i] for i in 1..n)",
        "log(prod(a[i] for i in 1..n)) = sum(log(a[i]) for i in 1..n)",
        "prod(exp(a[i]) for i in 1..n) = exp(prod(a[i] for i in 1..n))",
    ],
)
def test_a_false_neighbour_of_such_a_law_is_refuted(claim):
    assert verdicts(f"{GIVEN}claim {claim}") == ["refuted"]
