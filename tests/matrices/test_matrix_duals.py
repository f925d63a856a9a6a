"""Duals of problems in matrices: beside the textbook's, and beside optimal values that CVXPY found."""

import json
from functools import cache
from pathlib import Path

import pytest

from numeric import confirm_dual
from numeric.solve import solve
from proofs import InputError, UndecidedError, derive_dual, derive_kkt, load_problem, parse_problem, to_source
from proofs.duality import own_terms
from proofs.duality.comparison.driver import compare
from proofs.duality.dual import derivation
from proofs.duality.results import Condition
from proofs.language.parser import parse_statement
from proofs.language.syntax import Call, Negate
from proofs.meaning.expansion import expanded_problem

FOLDER = Path(__file__).parent
CASES = {path.parent.name: path.parent for path in sorted(FOLDER.glob("*/instances.json"))}


@cache
def kkt_of(name):
    own = FOLDER / name / "primal.opt"
    return derive_kkt(load_problem(own if own.exists() else name))


@pytest.mark.parametrize("name", CASES)
def test_the_dual_has_the_reference_value_and_the_textbooks_is_proved(name):
    dual, (instance, *_) = kkt_of(name).dual, json.loads((CASES[name] / "instances.json").read_text())
    for problem in (dual.primal, parse_problem(to_source(dual.problem))):
        assert solve(problem, instance["data"]).value == pytest.approx(instance["value"], abs=1e-5)
    assert confirm_dual(kkt_of(name), trials=2).verdict == "confirmed"
    if (textbook := CASES[name] / "dual.opt").exists():
        assert compare(dual, load_problem(textbook)).theorem is not None


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("lyapunov", "A*Z + Z*A' + W >> 0"),
        ("regulator", "A*Z11 + Z11*A' + B*Z12' + Z12*B' + eye(n) = 0"),
        ("sparse_pca", "-rho <= U <= rho"),
        ("determinant_floor", "lambda*logdet(C/lambda)"),
        ("bounded_variances", "logdet(S + diag(nu))"),
    ],
)
def test_the_dual_is_in_matrices_and_the_textbooks_is_proved(name, printed):
    dual = derive_dual(load_problem(FOLDER / name / "primal.opt"))
    assert printed in to_source(dual.problem)
    assert compare(dual, load_problem(FOLDER / name / "dual.opt")).theorem is not None


@pytest.mark.parametrize(("p", "value"), [([1, 1], -8), ([2, 2], -10), ([1, 2], -9)])
def test_a_norm_whose_order_can_be_one_has_a_dual_by_cases(p, value):
    given = "given\nc in R^n\np[g] >= 1 for g in 1..G\nvariables\nx[g] in R^n for g in 1..G\n"
    primal = parse_problem(
        given + "minimize sum(c'x[g] for g in 1..G)\nsubject to\nnorm(x[g], p[g]) <= 1 for g in 1..G"
    )
    for problem in (primal, parse_problem(to_source(derive_dual(primal).problem))):
        assert solve(problem, {"c": [3, -4], "p": p}).value == pytest.approx(value)


def test_the_diagonal_of_a_product_is_printed_as_one():
    text = "given\nV in R^(n,m)\nvariables\nw in R^m, w >= 0\nminimize sum(w)\nsubject to\nZ: V*diag(w)*V' >> eye(n)"
    assert "diag(V'Z*V) <= 1" in to_source(derive_dual(parse_problem(text)).problem)


def test_random_matrices_are_made_stable_for_a_lyapunov_inequality():
    found = confirm_dual(kkt_of("lyapunov"), trials=10)
    assert found.verdict == "confirmed"
    assert max(trial.sizes["n"] for trial in found.trials if trial.outcome == "finite") > 3


def test_a_derivative_by_a_matrix_is_shown_as_a_matrix():
    shown = [to_source(each) for step in kkt_of("partitioning").dual.steps for each in step.shows]
    assert "∂(L, X) = diag(nu) - Z + W = 0" in shown


def test_each_term_of_the_gap_stays_in_its_brackets():
    shown = [to_source(each) for step in kkt_of("graphical_lasso").dual.steps for each in step.shows]
    assert any("(lambda*sum(abs(r)) - trace(u'r))" in each for each in shown if each.startswith("f - g"))


@pytest.mark.parametrize(
    ("name", "kind", "printed"),
    [
        ("sdp_standard", "dual feasibility", "Z >> 0"),
        ("sdp_standard", "complementarity", "trace(Z*X) = 0"),
        ("schur_complement", "stationarity", "1 - Z22 = 0"),
        ("schur_complement", "primal feasibility", "[F + diag(x), c; c', t] >> 0"),
        ("graphical_lasso", "stationarity", "(S + V)*Theta = eye(p)"),
        ("matrix_completion", "stationarity", "trace((Y .* W)'X) = norm(X, nuc)"),
        ("entropic_plan", "stationarity", "f*ones(n)' + ones(m)*g' - C = eps*log(P)"),
    ],
)
def test_the_conditions_are_in_the_terms_that_were_typed(name, kind, printed):
    assert (kind, printed) in {(each.kind, to_source(each.statement)) for each in kkt_of(name).conditions}


def test_a_condition_that_is_rewritten_wrongly_is_not_shown(monkeypatch):
    monkeypatch.setattr(own_terms, "_plainer", lambda node, _: Negate(node) if isinstance(node, Call) else node)
    kkt = kkt_of("matrix_completion")
    residual = parse_statement("X = S"), parse_statement("trace(U'S) = norm(S, nuc) + 1")
    conditions = tuple(Condition("primal feasibility", each, "U") for each in residual)
    assert own_terms.in_own_terms(derivation(kkt.dual.primal), conditions, ()) is None
    monkeypatch.undo()
    (shown,) = own_terms.in_own_terms(derivation(kkt.dual.primal), conditions, ()).conditions
    assert to_source(shown.statement) == "trace(U'X) = norm(X, nuc) + 1"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("partitioning", "W + diag", "W - diag"),
        ("least_eigenvalue", "Z >> 0", "Z >= 0"),
        ("matrix_completion", "Y, 2)", "Y, nuc)"),
    ],
)
def test_a_spoilt_dual_is_not_proved(name, right, wrong):
    text = (CASES[name] / "dual.opt").read_text()
    assert right in text
    assert compare(kkt_of(name).dual, parse_problem(text.replace(right, wrong))).theorem is None


def test_the_blocks_of_a_cone_can_change_places_and_a_wrong_one_is_named():
    dual, text = kkt_of("schur_complement").dual, (CASES["schur_complement"] / "dual.opt").read_text()
    assert compare(dual, parse_problem(text.replace("[Y, z; z', 1]", "[2, 2*z'; 2*z, 2*Y]"))).theorem is not None
    (difference,) = compare(dual, parse_problem(text.replace("z', 1]", "z', 2]"))).differences
    assert to_source(difference[3]) == "[Z11, Z12; Z12', 1] >> 0"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.opt")), ids=lambda path: path.stem)
def test_other_problems_agree_with_the_numbers_and_their_printed_duals_check(path):
    kkt = derive_kkt(load_problem(path))
    assert confirm_dual(kkt, trials=2).verdict == "confirmed"
    assert compare(kkt.dual, parse_problem(to_source(kkt.dual.problem))).theorem is not None


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("minimize trace(X)\nsubject to\nX >> x*x'", "Schur complement"),
        ("minimize logdet(X)", "wrong sign"),
        ("maximize lambda_max(X)", "wrong sign"),
    ],
)
def test_what_is_not_convex_is_refused_with_its_cause(body, words):
    with pytest.raises(UndecidedError, match=words):
        derive_dual(parse_problem(f"variables\nX in R^(n,n), symmetric\nx in R^n\n{body}"))


def of_a_matrix(objective):
    return parse_problem(f"given\nA in R^(n,n)\nvariables\nX in R^(n,n), symmetric\nminimize {objective}")


@pytest.mark.parametrize("typed", ["logdet(inv(X))", "log(det(inv(X)))", "log(1/det(X))", "log(det(X)^-1)"])
def test_the_log_determinant_of_an_inverse_is_kept_as_typed_and_means_a_negative(typed):
    problem = of_a_matrix(typed)
    assert to_source(problem.objective) == typed.replace("^-1", "^(-1)")
    assert expanded_problem(problem) == of_a_matrix("-logdet(X)")


def test_an_inverse_is_symmetric_only_if_its_matrix_is():
    with pytest.raises(UndecidedError, match="in place of inv"):
        derive_dual(of_a_matrix("lambda_max(inv(X + A'A))"))
    with pytest.raises(InputError, match="has to be symmetric"):
        of_a_matrix("lambda_max(inv(A) + X)")
