"""The search for data on which a claimed dual has the wrong value."""

import numpy as np
import pytest
from solver_cases import CASES, dual_of, primal_of, variants

from numeric.arrays.data import flat
from numeric.check import check
from numeric.check.refutation import seek_refutation
from numeric.solve import solve
from proofs.language.errors import InputError
from proofs.reading.data import check_data
from proofs.reading.reader import parse_problem


def edited(name, *changes):
    text = (CASES[name] / "dual.opt").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return parse_problem(text)


def refutation(name, claimed):
    return seek_refutation(primal_of(name), dual_of(name), claimed).counterexample


@pytest.mark.parametrize(("name", "stem"), variants("wrong"))
def test_each_wrong_dual_is_refuted_by_a_few_round_numbers(name, stem):
    found = refutation(name, dual_of(name, stem))
    check_data(primal_of(name), found.data, exact=True)
    primal, claimed = (solve(problem, found.data).value for problem in (primal_of(name), dual_of(name, stem)))
    assert (primal, claimed) == pytest.approx((found.primal.value, found.claimed.value), abs=1e-7)
    assert abs(primal - claimed) > 1e-3 * max(abs(primal), abs(claimed), 1e-3)
    numbers = list(flat(list(found.data.values())))
    assert len(numbers) <= 20
    assert all(number == float(f"{number:.2g}") for number in numbers)


@pytest.mark.parametrize(("name", "stem"), [("lasso", "right_rescaled"), ("svdd", "dual")])
def test_a_right_dual_is_not_refuted(name, stem):
    evidence = seek_refutation(primal_of(name), None, dual_of(name, stem))
    assert evidence.counterexample is None
    assert evidence.agreed > 50


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("svm_hard", ("alpha[i] >= 0", "0 <= alpha[i] <= 10^7")),
        ("svm_soft", ("alpha[i] <= 1", "alpha[i] <= 1.0001")),
        ("svm_soft", ("2*n*lambda", "2*min(n, 12)*lambda")),
        ("lasso", ("<= lambda", "<= min(lambda, 3000)")),
        ("nu_svm", (">= nu", ">= max(nu, 0.03)")),
    ],
)
def test_a_mistake_that_ordinary_data_rarely_show_is_found(name, change):
    claimed = edited(name, change)
    found = refutation(name, claimed)
    assert solve(claimed, found.data).value != pytest.approx(solve(primal_of(name), found.data).value, rel=1e-6)


def test_a_claim_that_is_not_convex_is_refuted_by_a_feasible_point_beyond_the_optimum():
    found = refutation("svm_soft", edited("svm_soft", ("- 1/(2*n*lambda)", "+ 1/(2*n*lambda)")))
    alpha, x, y = (np.array(each) for each in (found.point["alpha"], found.data["x"], found.data["y"]))
    value = alpha.sum() + np.sum(((alpha * y) @ x) ** 2) / (2 * len(y) * found.data["lambda"])
    assert alpha @ y == pytest.approx(0, abs=1e-10)
    assert 0 <= alpha.min() <= alpha.max() <= 1
    assert value == pytest.approx(found.claimed.value)
    assert value > solve(primal_of("svm_soft"), found.data).value + 1e-4


def test_the_primal_is_not_its_own_dual():
    assert refutation("ridge", primal_of("ridge")) is not None


def test_a_claim_that_inverts_a_matrix_that_may_be_singular_is_refuted_where_it_is():
    given = "given\nX in R^(n,d)\ny in R^n\nvariables\n"
    primal = parse_problem(f"{given}w in R^d\nminimize norm(X*w - y)^2")
    claimed = parse_problem(f"{given}t in R\nmaximize y'y - y'X*inv(X'X)*X'y - t^2")
    found = seek_refutation(primal, None, claimed).counterexample
    assert found.claimed.status == "undefined"
    assert np.linalg.matrix_rank(found.data["X"]) < len(found.data["X"][0])


def test_an_inverse_that_is_only_badly_conditioned_refutes_nothing():
    claimed = "given\nX in R^(n,d)\ny in R^n\nlambda > 0\nvariables\nt in R\n"
    claimed += "maximize 1/2*(y'y - y'X*inv(X'X + lambda*eye(d))*X'y) - t^2"
    assert refutation("ridge", parse_problem(claimed)) is None


def test_sizes_may_have_other_names_in_the_claim():
    claimed = "given\nA in R^(n,m)\nb in R^n\nvariables\nu in R^n\nmaximize -1/4*norm(A'u)^2 + b'u"
    assert refutation("least_norm", parse_problem(claimed)) is None


@pytest.mark.parametrize(
    ("given", "message"), [("C > 0", "`C`, which the primal"), ("X in R^n", "shape"), ("X in R^(n,n)", "shape")]
)
def test_a_claim_about_other_givens_is_bad_input(given, message):
    with pytest.raises(InputError, match=message):
        check(primal_of("ridge"), parse_problem(f"given\n{given}\nvariables\nt in R\nmaximize -t^2"))
