"""Claims about eigenvalues, traces and norms need no proof, and their false neighbours are refuted."""

import pytest
from proof_texts import results, verdicts

from proofs import prove

SYMMETRIC = "given\n  A in R^(n,n), symmetric\n  B in R^(n,n), symmetric\n  x in R^n\n  c >= 0\n"
SEMIDEFINITE = SYMMETRIC.replace("symmetric", "positive semidefinite")
ANY = "given\n  A in R^(m,n)\n  B in R^(n,k)\n  x in R^n\n"


@pytest.mark.parametrize(
    ("givens", "claim", "change"),
    [
        (SYMMETRIC, "lambda_max(A + B) >= lambda_max(A) + lambda_min(B)", ("min", "max")),
        (SYMMETRIC, "lambda_min(A) = -lambda_max(-A)", ("= -", "= ")),
        (SYMMETRIC, "A << lambda_max(A)*eye(n)", ("max", "min")),
        (SYMMETRIC, "A >> B implies lambda_max(A) >= lambda_max(B)", (">>", "<<")),
        (SYMMETRIC + "assume\n  lambda_max(A) <= c\n", "x'A*x <= c*x'x", ("<=", ">=")),
        (SYMMETRIC, "trace(A) = sum(eigenvalues(A))", ("sum", "max")),
        (SEMIDEFINITE, "trace(A*B) <= lambda_max(A)*trace(B)", ("max", "min")),
        (ANY, "norm(A*x) <= norm(A, 2)*norm(x)", ("*norm(x)", "")),
        (ANY, "norm(A*B, 2) <= norm(A, 2)*norm(B, 2)", ("<=", "=")),
    ],
    ids=lambda value: value if isinstance(value, str) and "given" not in value else "",
)
def test_a_claim_about_matrices_is_proved_and_its_neighbour_refuted(givens, claim, change):
    assert verdicts(f"{givens}claim {claim}\nclaim {claim.replace(*change)}\n") == ["proved", "refuted"]


def test_a_step_has_the_same_results_for_a_matrix_that_it_fixes():
    text = """
        claim forall (A in R^(n,n), symmetric): lambda_max(A) + lambda_max(-A) >= 0
        proof
          fix (A in R^(n,n), symmetric)
        end
        """
    assert [(each.verdict, each.cited) for each in results(text)] == [("proved", ("spectral_theorem",))]


def test_a_bound_that_fails_only_from_some_order_on_is_refuted():
    (result,) = results(f"{SEMIDEFINITE}claim trace(A) <= 4*lambda_max(A)\n")
    assert result.counterexample.data["n"] >= 5


def test_the_results_on_offer_are_proved():
    assert prove("matrices").verdict == "proved"
