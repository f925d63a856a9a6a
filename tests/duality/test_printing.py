"""A dual and its conditions come out in the notation that went in, with nothing that a textbook would leave out."""

from pathlib import Path

import pytest

from proofs import derive_dual, derive_kkt, kernelise, load_problem, to_latex, to_source
from proofs.duality import dual as driver
from proofs.duality.same_value import SameValue
from proofs.language.errors import UndecidedError
from proofs.library import problem_names
from proofs.reading.reader import parse_problem

TESTS = Path(__file__).parents[1]
FILES = {
    path.stem: path for folder in ("duality/textbook", "functions/problems") for path in (TESTS / folder).glob("*.opt")
}


def problem(name):
    return load_problem(name if name in problem_names() else FILES[name])


def one_line(node):
    return " ".join(to_source(node).split())


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("value_at_risk", "0 <= alpha[s] <= 1/((1 - beta)*S)"),
        ("multitask", "maximize trace(Y'U) - 1/(4*lambda) * norm(X'U, fro)^2 - 1/4 * norm(U, fro)^2"),
        ("trace_constraint", "- n*nu^2/2"),
        ("deconvolution", "sum(h[k]*v[j] for k in 1..K, j in 1..n if k + j = i + 1)"),
        ("entropy_inequality", "exp(-(A'lambda)[i])"),
        ("multiclass_svm", "sum(alpha[i,k] for k in 1..K if k != y[i]) <= 1"),
    ],
)
def test_the_dual_has(name, part):
    assert part in one_line(derive_dual(problem(name)).problem)


@pytest.mark.parametrize(
    ("name", "condition"),
    [
        ("entropy_inequality", "-(A'lambda)[i] - nu = log(x[i]) + 1 for i in 1..n"),
        ("quantile_regression", "r[i] < 0 implies u[i] = tau - 1 for i in 1..n"),
        ("water_filling", "alpha[i] = 1/r[i] for i in 1..n"),
        ("quartic", "r[i] < 0 implies u[i] = 4*r[i]^3 for i in 1..m"),
    ],
)
def test_the_conditions_have(name, condition):
    assert condition in [one_line(each.statement) for each in derive_kkt(problem(name)).conditions]


def test_the_conditions_keep_a_filter():
    recovery = derive_kkt(load_problem("multiclass_svm")).to_json()["conditions"][-1]["statement"]
    assert recovery == "mu[i] = 1 - sum(alpha[i,k] for k in 1..K if k != y[i]) for i in 1..n"


def test_a_sign_goes_where_a_cone_implies_it_and_stays_where_convexity_rests_on_it():
    assert "lambda[i] >= 0" not in one_line(derive_dual(problem("robust_lp")).problem)
    assert "lambda >= 0" in one_line(derive_dual(problem("posynomial")).problem)


def test_a_chain_is_shown_as_one_sum_with_zeros_beyond_its_ends():
    dual = derive_dual(problem("isotonic"))
    assert "sum((lambda[i-1] - lambda[i])^2 for i in 1..n) subject to" in one_line(dual.textbook)
    assert [one_line(each) for each in dual.textbook.constraints[1:]] == ["lambda[0] = 0", "lambda[n] = 0"]
    assert dual.problem == dual.textbook
    assert list(map(one_line, dual.recovery)) == ["u[i] = lambda[i-1] - lambda[i] + y[i] for i in 1..n"]


def test_the_conditions_of_a_control_problem_join_its_last_step_to_the_others():
    kkt = derive_kkt(load_problem(Path(__file__).with_name("textbook") / "optimal_control.opt"))
    shown = [one_line(each.statement) for each in kkt.conditions if (each.kind, each.about) == ("stationarity", "x")]
    assert shown == ["nu - A'p[0] = 0", "Q*x[t] - A'p[t] + p[t-1] = 0 for t in 1..T"]


def test_the_conditions_of_a_chain_have_no_line_for_its_ends():
    kkt = derive_kkt(load_problem("fused_signal"))
    shown = [(each.kind, one_line(each.statement)) for each in kkt.conditions if each.about in "uv"]
    assert shown[0] == ("stationarity", "u[i] + v[i-1] - v[i] - y[i] = 0 for i in 1..n")
    assert shown[-2:] == [("dual feasibility", "v[0] = 0"), ("dual feasibility", "v[n] = 0")]
    assert not any("[1]" in one_line(each) for step in kkt.dual.steps for each in step.shows)


def test_the_multiclass_dual_is_that_of_crammer_and_singer():
    text = """given
      x[i] in R^d for i in 1..n
      y[i] in 1..K for i in 1..n
    variables
      w[k] in R^d for k in 1..K
      xi[i] in R for i in 1..n
    minimize sum(norm(w[k])^2 for k in 1..K)/2 + sum(xi)
    subject to
      alpha[i,k]: (w[y[i]] - w[k])'x[i] >= if(k = y[i], 0, 1) - xi[i] for i in 1..n, k in 1..K"""
    weights = "(if(y[i] = k, 1, 0) - alpha[i,k])*(if(y[j] = k, 1, 0) - alpha[j,k])"
    assert f"sum({weights}*kappa(x[i], x[j]) for" in one_line(kernelise(derive_dual(parse_problem(text))).shown)


def test_a_dual_that_is_shown_otherwise_than_it_was_proved_is_refused(monkeypatch):
    def misprinted(dual, setting):
        wrong = parse_problem(to_source(dual).replace("1/4", "1/5"))
        return SameValue(dual, wrong, right(dual, setting).theorem)

    right = driver.with_double_sums
    monkeypatch.setattr(driver, "with_double_sums", misprinted)
    with pytest.raises(UndecidedError):
        derive_dual(parse_problem("given\n b in R\nvariables\n x in R\nminimize x^2\nsubject to\n shown: x = b"))


@pytest.mark.parametrize(
    ("objective", "constraint", "dual"),
    [
        ("sum(x[i]*log(x[i]) for i in 1..n)", "x >= 0", "variables nu in R maximize"),
        ("norm(x)^2", "m: 0 <= x <= 1", "m_lower in R^n m_upper in R^n"),
        ("-sum(log(a + x))", "x >= 0", "lambda >= 0"),
        ("sum(sqrt(x[i]^2 + z[i]^2) for i in 1..n)", "", "abs(nu*a[i]) <= 1"),
    ],
    ids=[
        "a monotone multiplier goes",
        "a lopsided pair stays",
        "a multiplier that matters stays",
        "no root of a square",
    ],
)
def test_only_what_is_needless_goes(objective, constraint, dual):
    text = f"given\n a in R^n\nvariables\n x in R^n\n z in R^n\nminimize {objective}\n"
    text += f"subject to\n nu: a'x = 1\n {constraint}"
    assert dual in one_line(derive_dual(parse_problem(text)).problem)


def test_an_entry_of_the_identity_is_typeset_as_a_delta():
    assert r"\delta_{" in to_latex(derive_dual(problem("shortest_path")).problem)


def test_a_page_has_the_double_sum_even_beside_another_sum_over_the_points():
    assert "alpha[i]*alpha[j]*x[i]'x[j]" in one_line(derive_dual(problem("svdd")).textbook)


@pytest.mark.parametrize(
    ("primal", "part"),
    [
        ("x in R^n\nminimize sum(huber(A*x - b, 1))", "maximize -b'u - 1/2 * norm(u)^2 subject to A'u = 0"),
        ("x in R\ny in R\nminimize 1/x + 1/y\nsubject to\nnu: x + y <= q", "maximize 4*sqrt(nu) - q*nu subject"),
        ("t in R\nminimize norm(A - t*B, 2)", "maximize trace(A'U)"),
        ("x in R^m\nminimize b'x\nsubject to\nnorm(x, 1 + q) <= 1", "norm(b, (1 + q)/"),
        ("x in R^m, x >= 0\nminimize norm(x - b)^2\nsubject to\nnu: sum(x) = 1", "max(0, 2*b[i] - nu)^2"),
        ("x in R^m, x >= 0\nminimize sum(x[i]^2/(q + x[i]) for i in 1..m)\nsubject to\nnu: sum(x) = 1", "nu >= -1 |"),
    ],
)
def test_the_dual_of_this_text_has(primal, part):
    given = "given\nA in R^(m,n)\nB in R^(m,n)\nb in R^m\nq > 0\nvariables\n"
    assert part in one_line(derive_dual(parse_problem(given + primal)).problem) + " |"


def test_a_row_of_a_matrix_is_never_transposed_twice():
    loss = "sum(max(2*(y[i] - X[i,:]*w), X[i,:]*w - y[i]) for i in 1..n)"
    text = f"given\nX in R^(n,d)\ny in R^n\nvariables\nw in R^d\nminimize {loss} + norm(w)^2"
    shown = one_line(derive_dual(parse_problem(text)).lagrangian)
    assert "X[i,:]" in shown
    assert "')'" not in shown and "''" not in shown
