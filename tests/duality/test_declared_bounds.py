import pytest

from numeric import confirm_dual
from proofs import UndecidedError, derive_dual, derive_kkt, parse_problem, to_source

SVM = """
given
  x[i] in R^d for i in 1..n
  y[i] in {-1, 1} for i in 1..n
  C > 0
variables
  w in R^d
  b in R
  xi[i] >= 0 for i in 1..n
minimize norm(w)^2/2 + C*sum(xi[i] for i in 1..n)
subject to
  alpha[i]: y[i]*(w'x[i] + b) >= 1 - xi[i] for i in 1..n
"""
LEAST_SQUARES = "given\n A in R^(m,n)\n b in R^m\nvariables\n w in R^n, w >= 0\nminimize norm(A*w - b)^2/2"
ENTROPY = """
variables
  x[i] >= 0 for i in 1..n
minimize sum(x[i]*log(x[i]) for i in 1..n)
subject to
  nu: sum(x[i] for i in 1..n) = 1
"""
FLOW = """
given
  s[e] in 1..n for e in 1..m
  t[e] in 1..n for e in 1..m
  c[e] > 0 for e in 1..m
  b[v] in R for v in 1..n
variables
  x[e] >= 0 for e in 1..m
minimize sum(c[e]*COST for e in 1..m)
subject to
  p[v]: sum(if(s[e] = v, x[e], 0) - if(t[e] = v, x[e], 0) for e in 1..m) = b[v] for v in 1..n
"""


@pytest.mark.parametrize(
    ("text", "variables", "constraint"),
    [
        (SVM, ["alpha"], "0 <= alpha[i] <= C"),
        (LEAST_SQUARES, ["u"], "A'u >= 0"),
        (ENTROPY, ["nu"], ""),
        (ENTROPY.replace("x[i]*log", "-log"), ["nu"], ""),
        (FLOW.replace("COST", "x[e]"), ["p"], "p[s[e]] - p[t[e]] + c[e] >= 0"),
        (FLOW.replace("COST", "x[e]*log(x[e])"), ["p"], ""),
    ],
    ids=["svm", "least squares", "entropy", "barrier", "linear flow", "entropic flow"],
)
def test_a_declared_bound_leaves_no_variable_in_the_dual(text, variables, constraint):
    derived = derive_kkt(parse_problem(text)).dual
    dual = derived.problem
    # A coefficient with `if` in it needs a copy of the variable or a multiplier on the way.
    assert "if(" in text or [each.declaration.name for each in derived.multipliers] == variables
    assert [each.name for each in dual.variables] == variables
    assert constraint in to_source(dual)


def test_a_condition_on_data_keeps_the_convexity_of_its_branches():
    text = "given\n a[i] in R for i in 1..n\nvariables\n x in R\n"
    text += "minimize x^2 + sum(if(a[i] > 0, BRANCH, 0) for i in 1..n)"
    dual = derive_dual(parse_problem(text.replace("BRANCH", "abs(x - a[i])"))).problem
    assert "if(" in to_source(dual.constraints[0])
    with pytest.raises(UndecidedError, match="non-convex"):
        derive_dual(parse_problem(text.replace("BRANCH", "-abs(x - a[i])")))


@pytest.mark.parametrize("bounds", ["x <= u", "0 <= x <= u", "-u <= x <= u"])
def test_a_linear_variable_in_an_interval_has_its_conditions_and_no_multiplier(bounds):
    text = f"given\n c in R^n\n u in R^n, u >= 0\nvariables\n x in R^n, {bounds}\n"
    text += "minimize c'x\nsubject to\n nu: sum(x) = 1"
    assert [each.declaration.name for each in derive_kkt(parse_problem(text)).dual.multipliers] == ["nu"]


def test_a_square_on_an_interval_has_its_conditions_and_no_multiplier():
    text = "given\n u[i] > 0 for i in 1..n\nvariables\n 0 <= p[i] <= u[i] for i in 1..n\n"
    text += "minimize sum(p[i]^2 + p[i] for i in 1..n)\nsubject to\n nu: sum(p[i] for i in 1..n) = 1"
    assert [each.declaration.name for each in derive_kkt(parse_problem(text)).dual.multipliers] == ["nu"]


def test_a_quadratic_form_over_the_orthant_has_dorns_dual():
    text = "given\n Q in R^(n,n), positive definite\n c in R^n\nvariables\n x in R^n, x >= 0\nminimize x'Q*x/2 + c'x"
    assert list(map(to_source, derive_dual(parse_problem(text)).problem.constraints)) == ["Q*x + c >= 0"]


def test_bounds_that_may_cross_are_assumed_to_be_in_order():
    text = "given\n c in R^n\n l in R^n\n u in R^n\nvariables\n x in R^n, l <= x <= u\n"
    dual = derive_dual(parse_problem(text + "minimize c'x\nsubject to\n nu: sum(x) = 1"))
    assert ([*map(to_source, dual.assumed)], [each.name for each in dual.problem.variables]) == (["l <= u"], ["nu"])


def test_the_conditions_of_a_stock_that_cannot_be_negative_are_confirmed():
    text = """given
      d[t] >= 0 for t in 1..T
      c[t] > 0 for t in 1..T
    variables
      s[t] >= 0 for t in 0..T
      u[t] >= 0 for t in 1..T
    minimize sum(s[t] + c[t]*u[t] for t in 1..T)
    subject to
      nu[t]: s[t] = s[t-1] + u[t] - d[t] for t in 1..T
      eta: s[0] = 0"""
    assert confirm_dual(derive_kkt(parse_problem(text)), 4).verdict == "confirmed"
