"""Notation whose meaning is easy to get wrong when it is written out by entries."""

import pytest

from proofs import InputError, parse_problem, prove_text
from proofs.kernel import symbol
from proofs.meaning.lowering import Environment, lower

GIVEN = "given\nu in R^n\nv in R^n\nA in R^(n,n)\n"
SCALAR_INSIDE = "sum(ones(n) .* (abs(ones(n))'diag(ones(n)*ones(n)')))"


@pytest.mark.parametrize(
    "claim",
    [
        f"{SCALAR_INSIDE} = n",
        "trace(A ./ eye(n)) = trace(A)",
        "diag(1 ./ eye(n)) = ones(n)",
        "sum(exp(diag(log(eye(n))))) = n",
    ],
)
def test_a_claim_that_is_false_or_has_no_value_is_not_proved(claim):
    assert prove_text(f"{GIVEN}claim {claim}").verdict != "proved"


@pytest.mark.parametrize(
    "claim", [f"{SCALAR_INSIDE} = n^2", "sum(exp(u)/(exp(v)'exp(v))) >= 0", "trace(exp(u)*v') = v'exp(u)"]
)
def test_an_inner_product_inside_a_vector_is_one_number(claim):
    assert prove_text(f"{GIVEN}claim {claim}").verdict == "proved"


@pytest.mark.parametrize(
    "text", [f"{GIVEN}claim sum([ones(n-2); ones(3)]) = n + 1", "given\nk in Z\nclaim sum([ones(k); 1]) = k + 1"]
)
def test_a_block_whose_size_could_be_negative_is_refused(text):
    with pytest.raises(InputError, match="below 0"):
        prove_text(text)


def test_a_matrix_of_order_zero_has_no_greatest_eigenvalue(monkeypatch):
    monkeypatch.setattr("proofs.prover.counterexample.BUDGET", 0)
    text = "given\nB in R^(n-1,n-1), symmetric\nclaim lambda_max(B) = lambda_max(B)"
    assert prove_text(text).verdict != "proved"


def test_the_inverse_of_a_variable_depends_on_it():
    problem = parse_problem("variables\nX in R^(n,n), symmetric\nminimize inv(X)[1,1]")
    assert symbol("X", arity=2, symmetric=True) in lower(problem.objective, Environment.of(problem)).free


def test_a_later_definition_cannot_change_what_a_hypothesis_said():
    text = "given\na in R\nassume\nsigmoid(a) = 1/2\nclaim sigmoid(a) = 1/2\ndefine sigmoid(t) := t\nclaim a = 1/2"
    with pytest.raises(InputError, match="used before it is defined"):
        prove_text(text)
