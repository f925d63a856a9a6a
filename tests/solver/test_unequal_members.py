"""Families whose members have unequal sizes, as in `w[g] in R^(p[g])`: duals, values, data and claims."""

from functools import cache

import cvxpy as cp
import numpy as np
import pytest

import numeric
import proofs
from proofs.language.errors import InputError
from proofs.language.source import to_source
from proofs.reading.data import check_data
from proofs.reading.reader import parse_problem
from proofs.writeup.cvxpy.module import to_cvxpy

RANDOM, SIZES = np.random.default_rng(0), (3, 1, 2)
X = [RANDOM.normal(size=(4, size)).round(1) for size in SIZES]
c = [RANDOM.uniform(1, 2, size).round(1) for size in SIZES]
Q = [(each.T @ each + np.eye(len(each.T))).round(2) for each in X]
y = np.array([3.0, -2.0, 1.0, 4.0])
DATA = {"X": [each.tolist() for each in X], "c": [each.tolist() for each in c], "Q": [each.tolist() for each in Q]}
DATA["y"] = y.tolist()
GIVEN = """given
X[g] in R^(n,p[g]) for g in 1..G
c[g] in R^(p[g]), c[g] > 0 for g in 1..G
Q[g] in R^(p[g],p[g]), positive definite for g in 1..G
y in R^n
variables
"""
VECTORS = GIVEN + "w[g] in R^(p[g]) for g in 1..G\n"
GROUP_LASSO = VECTORS + (
    "minimize norm(y - sum(X[g]*w[g] for g in 1..G))^2/2 + sum(sqrt(p[g])*norm(w[g]) for g in 1..G)"
)
CONES = (
    GIVEN
    + "x in R^n\nminimize y'x\nsubject to\nnu: sum(x) >= 1\nlambda[g]: norm(X[g]'x + c[g]) <= 9 + x[1] for g in 1..G"
)


def least(objective, *constraints):
    return cp.Problem(cp.Minimize(objective), list(constraints)).solve(solver="CLARABEL")


def fit(w):
    return cp.sum_squares(y - sum(a @ b for a, b in zip(X, w, strict=True))) / 2


@cache
def dual_of(text):
    return proofs.derive_dual(parse_problem(text))


def values(text):
    """Of the primal and of its printed dual, by zerogap's solver and by the module that it writes for CVXPY."""
    for problem in (parse_problem(text), parse_problem(to_source(dual_of(text).problem))):
        module = {}
        exec(to_cvxpy(problem), module)
        yield numeric.solve_problem(problem, DATA).value
        yield module["problem"](DATA).solve(solver="CLARABEL")


def test_the_group_lasso_and_its_dual_have_the_optimum_that_cvxpy_finds():
    w = [cp.Variable(size) for size in SIZES]
    expected = least(fit(w) + sum(np.sqrt(each.size) * cp.norm(each) for each in w))
    assert list(values(GROUP_LASSO)) == pytest.approx([expected] * 4, rel=1e-6)
    assert list(map(to_source, dual_of(GROUP_LASSO).problem.constraints)) == [
        "norm(X[g]'u) <= sqrt(p[g]) for g in 1..G"
    ]


def test_cones_of_unequal_size_and_their_dual_have_the_optimum_that_cvxpy_finds():
    x = cp.Variable(4)
    expected = least(y @ x, cp.sum(x) >= 1, *(cp.norm(a.T @ x + b) <= 9 + x[0] for a, b in zip(X, c, strict=True)))
    assert list(values(CONES)) == pytest.approx([expected] * 4, rel=1e-6)


@pytest.mark.parametrize("text", [GROUP_LASSO, CONES])
def test_the_kkt_conditions_are_confirmed_on_members_of_random_sizes(text):
    assert numeric.confirm_dual(proofs.derive_kkt(parse_problem(text)), 4).verdict == "confirmed"


@pytest.mark.parametrize(("bound", "verdict"), [("sqrt(p[g])", "proved"), ("p[g]", "refuted")])
def test_a_claimed_dual_is_checked(bound, verdict):
    claimed = f"t in R^n\nmaximize y't - t't/2\nsubject to\nnorm(X[g]'t) <= {bound} for g in 1..G"
    assert numeric.check_dual(parse_problem(GROUP_LASSO), parse_problem(GIVEN + claimed)).verdict == verdict


@pytest.mark.parametrize(
    ("term", "peer"),
    [
        ("max(w[g] - 9)", lambda w, c, Q: cp.max(w - 9)),
        ("log(sum(exp(w[g] - c[g])))", lambda w, c, Q: cp.log_sum_exp(w - c)),
        ("norm(w[g] + 1, 1)", lambda w, c, Q: cp.norm1(w + 1)),
        ("sum(w[g] ./ c[g]) - sum(log(w[g]))", lambda w, c, Q: cp.sum(w / c) - cp.sum(cp.log(w))),
        ("w[g]'inv(Q[g])*w[g]", lambda w, c, Q: cp.matrix_frac(w, Q)),
        ("lambda_max(diag(w[g]) - 9*Q[g])", lambda w, c, Q: cp.lambda_max(cp.diag(w) - 9 * Q)),
        ("-logdet(diag(w[g]) + Q[g])", lambda w, c, Q: -cp.log_det(cp.diag(w) + Q)),
    ],
)
def test_the_padding_of_a_short_member_takes_no_part(term, peer):
    text = f"{VECTORS}minimize norm(y - sum(X[g]*w[g] for g in 1..G))^2/2 + sum({term} + w[g]'w[g] for g in 1..G)"
    w = [cp.Variable(size) for size in SIZES]
    expected = least(fit(w) + sum(peer(*each) + cp.sum_squares(each[0]) for each in zip(w, c, Q, strict=True)))
    assert numeric.solve_problem(parse_problem(text), DATA).value == pytest.approx(expected, rel=1e-6)


def test_a_solution_has_the_lengths_of_its_members():
    assert tuple(map(len, numeric.solve_problem(parse_problem(GROUP_LASSO), DATA).to_json()["variables"]["w"])) == SIZES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"p": [3, 2, 2]}, r"`X\[2\]\[1\]` has length 1 in the data, but needs length p\[g\] = 2"),
        ({"c": [[1, 1, 1], [1], [1]]}, r"`c\[3\]` has length 1 in the data, but needs length p\[g\] = 2"),
        ({"X": [[[1], [1], [1], [1]], 5, [[1], [1], [1], [1]]]}, r"`X\[2\]` is not a list"),
    ],
)
def test_data_whose_lengths_disagree_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        check_data(parse_problem(GROUP_LASSO), DATA | change)


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        ("norm(sum(w[g] for g in 1..G))", "the size of the result cannot depend on the index"),
        ("sum(w[g]'w[h] for g in 1..G, h in 1..G)", r"cannot multiply the row `w\[g\]'` \(1 by p\[g\]\)"),
        ("sum(w[g][2] for g in 1..G)", r"the index of `w\[g\]\[2\]` can leave its range"),
    ],
)
def test_members_of_unequal_size_do_not_fit_each_other(objective, message):
    with pytest.raises(InputError, match=message):
        parse_problem(f"{VECTORS}minimize {objective}")
