"""The printed dual has no variable that a textbook would leave out."""

from pathlib import Path

import pytest

from proofs import derive_dual, load_problem, to_source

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
