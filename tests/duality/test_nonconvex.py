"""A quadratic problem that is not convex has a semidefinite dual, which is only a bound."""

from dataclasses import replace

import pytest

from numeric import solve_exactly, solve_problem, write_report
from numeric.confirm import confirm
from proofs import UndecidedError, derive_dual, derive_kkt, parse_problem, to_source
from proofs.language import build
from proofs.writeup.derivations import dual_document, kkt_document

SYMMETRIC = "given\n A in R^(n,n), symmetric\n b in R^n\nvariables\n x in R^n\n"
TRUST_REGION = parse_problem(SYMMETRIC + "minimize x'A*x + 2*b'x\nsubject to\n lambda: x'x <= 1")
PARTITIONING = parse_problem(SYMMETRIC + "minimize x'A*x\nsubject to\n nu[i]: x[i]^2 = 1 for i in 1..n")
ONE_NUMBER = parse_problem("given\n a > 0\nvariables\n x in R\nminimize -a*x^2\nsubject to\n lambda: x^2 <= 7")
SINGULAR_VALUE = parse_problem(
    "given\n M in R^(m,n)\nvariables\n u in R^m\n v in R^n\nmaximize u'M*v\nsubject to\n nu: u'u = 1\n mu: v'v <= 1"
)


@pytest.mark.parametrize(
    ("primal", "order", "tight"),
    [
        (TRUST_REGION, "[A + lambda*eye(n), b; b', t] >> 0", True),
        (PARTITIONING, "diag(nu) + A >> 0", False),
        (SINGULAR_VALUE, "[nu*eye(m), -1/2 * M; -1/2 * M', mu*eye(n)] >> 0", True),
        (ONE_NUMBER, "lambda - a >= 0", True),
    ],
    ids=["trust region", "partitioning", "singular value", "one number"],
)
def test_the_dual_is_semidefinite_and_no_feasible_point_beats_it(primal, order, tight):
    dual = derive_dual(primal)
    assert to_source(dual.problem.constraints[0]) == order
    confirmation = confirm(dual, trials=3)
    assert confirmation.verdict == "confirmed"
    assert not tight or max(trial.gap for trial in confirmation.trials) < 1e-5


@pytest.mark.parametrize(
    ("typed", "squared"),
    [("norm(x) <= r", "x'x <= r^2"), ("norm(x) = 1", "x'x = 1"), ("norm(x - b) >= r", "norm(x - b)^2 >= r^2")],
)
def test_a_bound_on_a_norm_is_a_quadratic_constraint(typed, squared):
    text = SYMMETRIC.replace("variables", " r > 0\nvariables") + "minimize x'A*x + 2*b'x\nsubject to\n lambda: "
    kkt = derive_kkt(parse_problem(text + typed))
    assert kkt.dual.problem == derive_dual(parse_problem(text + squared)).problem
    assert to_source(kkt.dual.primal.constraints[0].comparison) == typed


@pytest.mark.parametrize(
    "ending", ["minimize x'A*x\nsubject to\n norm(x) = b[1]", "maximize norm(A*x)\nsubject to\n norm(x) <= 1"]
)
def test_squares_do_not_change_a_problem(ending):
    with pytest.raises(UndecidedError, match="convex"):
        derive_kkt(parse_problem(SYMMETRIC + ending))


def test_the_search_finds_an_optimum_that_random_starts_miss():
    text = SYMMETRIC.replace("variables", " r > 0\nvariables") + "minimize x'A*x/2 + b'x\nsubject to\n x'x <= r^2"
    assert confirm(derive_dual(parse_problem(text)), trials=20).worst_gap < 1e-6


@pytest.mark.parametrize("solve", [solve_problem, solve_exactly])
def test_solve_points_to_the_dual_only_where_there_is_one(solve):
    data = {"A": [[1, 0], [0, -1]], "b": [1, 1]}
    with pytest.raises(UndecidedError, match=r"zerogap dual.*zerogap confirm"):
        solve(TRUST_REGION, data)
    with pytest.raises(UndecidedError, match="convex") as refusal:
        solve(parse_problem(SYMMETRIC + "minimize x'A*x\nsubject to\n -1 <= x <= 1"), data)
    assert refusal.value.mend is None


def test_a_bound_that_is_too_good_is_refuted():
    dual = derive_dual(TRUST_REGION)
    wrong = replace(dual.problem, objective=build.add(dual.problem.objective, build.ONE))
    assert confirm(replace(dual, problem=wrong), trials=3).verdict == "refuted"


def test_neither_strong_duality_nor_sufficiency_is_claimed():
    page = repr(dual_document(derive_dual(TRUST_REGION)))
    assert "there may be a gap" in page
    assert "Strong duality" not in page and "infimum" not in page
    page = repr(kkt_document(derive_kkt(TRUST_REGION)))
    assert "need not be a solution" in page
    assert "exactly when" not in page


@pytest.mark.parametrize(
    ("primal", "certificate"),
    [
        (TRUST_REGION, "A + lambda*eye(n) >> 0"),
        (PARTITIONING, "diag(nu) + A >> 0"),
        (SINGULAR_VALUE, "[nu*eye(m), -1/2 * M; -1/2 * M', mu*eye(n)] >> 0"),
        (parse_problem("variables\n x in R\nminimize x - x^2\nsubject to\n mu: x^2 <= 1"), "mu - 1 >= 0"),
    ],
)
def test_the_conditions_give_a_global_solution_where_the_lagrangian_is_convex(primal, certificate):
    assert derive_kkt(primal).to_json()["certificate"] == certificate


def test_the_report_has_the_bound_and_its_confirmation(tmp_path):
    (source := tmp_path / "trust.opt").write_text(to_source(TRUST_REGION))
    assert write_report(source, output=tmp_path / "trust.md", trials=2).verdict == "proved"
    page = " ".join((tmp_path / "trust.md").read_text().split())
    assert "there may be a gap" in page and "None was better than the dual" in page


def test_a_sign_that_is_only_undeclared_is_still_asked_for():
    with pytest.raises(UndecidedError, match="only if c >= 0"):
        derive_dual(parse_problem("given\n c in R\nvariables\n x in R^n\nminimize c*x'x\nsubject to\n x'x <= 1"))
