"""Matrix notation: its values beside NumPy's, its meaning in the kernel, its text and its errors."""

from fractions import Fraction

import numpy as np
import pytest
from proof_texts import verdicts

from numeric.arrays.data import values_of
from numeric.arrays.scalars import aligner
from numeric.arrays.translate import scope_of
from proofs.language.errors import InputError
from proofs.language.parser import parse_constraint, parse_expression, parse_statement
from proofs.language.source import to_source
from proofs.meaning.definedness import conditions
from proofs.meaning.expansion import expanded
from proofs.meaning.lowering import Environment, lower
from proofs.reading.data import check_data
from proofs.reading.evaluation import entrywise, evaluate, holds
from proofs.reading.reader import parse_problem

GIVEN = """
given
  A in R^(m,n)
  B in R^(m,n)
  N in R^(n,n)
  Q in R^(n,n), positive definite
  u in R^n
  v in R^n, v > 0
  f[i] in R      for i in 1..n
  F[i,j] in R    for i in 1..m, j in 1..n
  x[i] in R^n    for i in 1..m
  t in R
  p > 1
variables
  X in R^(n,n), symmetric
  w in R^n
"""
PROBLEM = parse_problem(GIVEN + "minimize 0")
ENVIRONMENT = Environment.of(PROBLEM)
SCOPE = ENVIRONMENT.scope

A, B, F, x = np.random.default_rng(0).integers(1, 9, (4, 2, 3)) * [1, -1, 1] / 2
N = np.array([[1.0, 2, 0], [-1, 3, 4], [2, 2, 5]])
Q, u, v, f, t, p = N @ N.T, np.array([1.0, -2, 0.5]), np.array([2.0, 1, 3]), np.array([4.0, 0, -1]), 0.5, 2.5
INSTANCE = check_data(PROBLEM, dict(zip("ABNQuvfFxtp", (A, B, N, Q, u, v, f, F, x, t, p), strict=True)))

VALUES = {
    "trace(N*Q)": np.trace(N @ Q),
    "diag(u)": np.diag(u),
    "diag(N*Q)": np.diag(N @ Q),
    "sum(A)": A.sum(),
    "A[1,:]": A[0],
    "A[1,:]*u": A[0] @ u,
    "(A*N)[:,n]": (A @ N)[:, -1],
    "norm(A[m,:], 1) + sum(A[1,:])": np.abs(A[-1]).sum() + A[0].sum(),
    "A .* B - A ./ B": A * B - A / B,
    "(A .* B)*u": (A * B) @ u,
    "-u .^ 2": -(u**2),
    "1 ./ v + 2 .^ u": 1 / v + 2**u,
    "exp(u)'log(v)": np.exp(u) @ np.log(v),
    "A*max(0, u)": A @ np.maximum(0, u),
    "abs(A)'abs(B)": np.abs(A).T @ np.abs(B),
    "sum(exp(sum(x[i] for i in 1..m)))": np.exp(x.sum(0)).sum(),
    "max(A) - min(u)": A.max() - u.min(),
    "u - 1": u - 1,
    "f'u + sum(f)": f @ u + f.sum(),
    "F .* A": F * A,
    "sum(x[i] for i in 1..m if i != 1)": x[1],
    "prod(v[i] for i in 1..n if u[i] > 0)": v[u > 0].prod(),
    "sum(N[i,j] for i in 1..n, j in 1..n if i < j and j != 2)": N[0, 2] + N[1, 2],
    "[Q, u; u', t]": np.block([[Q, u[:, None]], [u, t]]),
    "[Q, 0; A, eye(m)]": np.block([[Q, np.zeros((3, 2))], [A, np.eye(2)]]),
    "[t; u; 1]": np.r_[t, u, 1],
    "[u', t]*[v; 2]": u @ v + 2 * t,
    "norm(A, fro)": np.linalg.norm(A),
    "norm(N, nuc)": np.linalg.norm(N, "nuc"),
    "norm(A, nuc)": np.linalg.norm(A, "nuc"),
    "norm(A, 2)^2": np.linalg.norm(A, 2) ** 2,
    "norm(u, p) + norm(u, 3)": np.linalg.norm(u, p) + np.linalg.norm(u, 3),
    "logdet(Q) - 2*log(det(Q + eye(n)))": np.linalg.slogdet(Q)[1] - 2 * np.linalg.slogdet(Q + np.eye(3))[1],
    "det(N + N')": np.linalg.det(N + N.T),
    "lambda_max(Q) - lambda_min(N + N')": np.linalg.eigvalsh(Q)[-1] - np.linalg.eigvalsh(N + N.T)[0],
}


@pytest.mark.parametrize("text", VALUES)
def test_each_evaluator_gives_the_value_that_numpy_does(text):
    expr, arrays = parse_expression(text), scope_of(PROBLEM.setting)
    for tree in (expr, expanded(expr, SCOPE)):
        assert np.allclose(entrywise(float, evaluate(tree, INSTANCE.values, SCOPE)), VALUES[text])
    each, axes = arrays.tensor(expr).spread()
    assert np.allclose(aligner(each.axes, axes)(each.value(values_of(INSTANCE, arrays))), VALUES[text], atol=1e-6)


@pytest.mark.parametrize("text", VALUES)
def test_the_text_reads_back_as_the_same_tree(text):
    assert to_source(expr := parse_expression(text)).replace(" ", "") == text.replace(" ", "")
    assert parse_expression(to_source(expr)) == expr


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("trace(A'B)", "sum(A[i,j]*B[i,j] for i in 1..m, j in 1..n)"),
        ("norm(A - 1, fro)^2", "sum((A[i,j] - 1)^2 for i in 1..m, j in 1..n)"),
        ("sum(norm(A[i,:]) for i in 1..m)", "sum(sqrt(sum(A[i,j]^2 for j in 1..n)) for i in 1..m)"),
        ("sum(sum(exp(x[i])) for i in 1..m)", "sum(exp(x[j][i]) for i in 1..n, j in 1..m)"),
        ("sum(abs(sum(i*x[i] for i in 1..m)))", "sum(abs(sum(j*x[j][i] for j in 1..m)) for i in 1..n)"),
        ("f'diag(X)", "sum(f[i]*X[i,i] for i in 1..n)"),
    ],
)
def test_notation_has_the_meaning_of_its_sums(short, long):
    assert lower(parse_expression(short), ENVIRONMENT) == lower(parse_expression(long), ENVIRONMENT)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("0 << u*u' << u'u*eye(n)", True),
        ("u*u' << (u'u - 1/1000)*eye(n)", False),
        ("Q ⪰ 0", True),
        ("v*v' >> diag(v .^ 2)", False),
        ("u[i] > 0 for i in 1..n if v[i] > 1", True),
        ("u[i] > 0 for i in 1..n if v[i] >= 1", False),
    ],
)
def test_orders_and_filters_are_decided_exactly(text, truth):
    assert holds(parse_statement(text), INSTANCE.values, SCOPE) is truth


@pytest.mark.parametrize("line", ["a[i]: w[i] <= u[i]", "0 <= w[i] <= 1", "u[i] != 0", "0 < u[i] < 2", "w[i]*X >> 0"])
def test_a_filtered_constraint_is_printed_as_typed_and_holds_where_the_filter_fails(line):
    constraint = parse_constraint(text := f"{line} for i in 1..n if v[i] < 0")
    assert to_source(constraint) == text
    point = {"w": [Fraction(-5)] * 3, "X": INSTANCE.values["Q"]}
    assert holds(constraint, INSTANCE.values | point, SCOPE)


@pytest.mark.parametrize("text", ["w'log(w)", "sum(w .* (log(w) - 1))"])
def test_entropy_in_vectors_is_defined_at_zero(text):
    assert [to_source(each.requirement) for each in conditions(parse_expression(text), SCOPE)] == ["w[i] >= 0"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("norm(A)", "norm(A)", "norm(M, fro)"),
        ("norm(A, 1)", "norm(A, 1)", "sum(abs(M))"),
        ("norm(u, nuc)", "u", "takes a matrix"),
        ("norm(u, 0.5)", "0.5", "at least 1"),
        ("trace(A)", "trace(A)", "square matrix"),
        ("trace(exp(X))", "exp(X)", "function of the matrix"),
        ("logdet(1 + X)", "1 + X", "eye(n)"),
        ("lambda_max(N)", "N", "(M + M')/2"),
        ("sum(A .* N)", "A .* N", "one shape"),
        ("sum(u + t)", "u + t", "t*ones(n)"),
        ("sum(X.^2.*Q)", "2.", "with a space"),
        ("sum(x)", "x", "needs an index"),
        ("sum(u[1,:])", "u[1,:]", "no rows"),
        ("sum(A[n,:])", "A[n,:]", "n <= m"),
        ("sum(u[1:2])", ":", "A[i,:]"),
        ("sum([Q, u; u, t])", "u", "does not fit"),
        ("sum([Q, u; t])", "t", "the first has 2"),
        ("max(u[i] for i in 1..n if i > 1)", "i > 1", "no filter"),
        ("t\nsubject to\n N*X >> 0", "N*X", "symmetric"),
        ("t\nsubject to\n [X, u; w', t] >> 0", "[X, u; w', t]", "symmetric"),
        ("t\nsubject to\n X >> t", "t", "t*eye(n)"),
        ("t\nsubject to\n X - 1 >> 0", "X - 1", "eye(n)"),
        ("t\nsubject to\n w >> 0", "w", "`>=`"),
        ("t\nsubject to\n 0 << X <= Q", "0 << X <= Q", "two lines"),
    ],
)
def test_a_slip_with_matrices_is_shown_with_its_place_and_its_mend(text, place, words):
    with pytest.raises(InputError) as error:
        parse_problem(f"{GIVEN}minimize {text}")
    assert error.value.span.text == place
    assert words in str(error.value)


@pytest.mark.parametrize("side", ["N'X + X*N", "Q + diag(w)", "[X, w; w', t]", "[X, A'; A, t*eye(m)]", "inv(Q) - X"])
def test_symmetry_is_proved(side):
    assert parse_problem(f"{GIVEN}minimize t\nsubject to\n {side} >> 0").constraints[0].comparison.is_semidefinite


def test_a_defined_function_of_scalars_applies_to_each_entry():
    text = f"{GIVEN}define twice(s) := s*s\nminimize sum(twice(N)) + sum(huber(u, t))"
    problem = parse_problem(text)
    expected = (N**2).sum() + np.where(abs(u) <= t, u**2 / 2, t * abs(u) - t**2 / 2).sum()
    assert float(evaluate(problem.objective, INSTANCE.values, SCOPE)) == pytest.approx(expected)
    assert "sum(twice(N)) + sum(huber(u, t))" in to_source(problem)


def test_a_definition_hides_a_function_of_matrices():
    problem = parse_problem(f"{GIVEN}define trace(s) := 2*s\nminimize trace(t)")
    assert problem.objective == parse_expression("2*t")


def test_a_claim_can_begin_with_a_block_matrix():
    assert verdicts("given\nt >= 0\nclaim [t, 0; 0, 1] >> 0\nclaim [t, 2; 2, t] >> 0") == ["proved", "refuted"]
