"""Lowering, definedness, evaluation and readback on chosen inputs."""

import math
from fractions import Fraction

import pytest
import sympy

from proofs import kernel
from proofs.algebra.sympy_form import to_sympy
from proofs.language.errors import InputError
from proofs.language.parser import parse_expression, parse_statement
from proofs.language.source import to_source
from proofs.language.trees import Family, substitute
from proofs.meaning.definedness import conditions, defined, meaning_of_inverses
from proofs.meaning.domain import requirements
from proofs.meaning.lowering import Environment, hypotheses, lower, lower_statement, lower_tensor
from proofs.readback import read_constraint, read_formula, read_tensor, read_term
from proofs.reading.arithmetic import Ball, UnknownError
from proofs.reading.evaluation import evaluate, holds, judge
from proofs.reading.operations import UndefinedError
from proofs.reading.reader import parse_problem

PROBLEM = parse_problem("""
given
  x[i] in R^d      for i in 1..n
  y[i] in {-1, 1}  for i in 1..n
  A in R^(m,d)
  Q in R^(d,d), positive definite
  M in R^(d,d)
  b in R^m
  c in R^d
  lambda > 0
variables
  alpha[i] in R  for i in 1..n
  mu[i] in R     for i in 1..n
  nu in R^m
  w in R^d
  s in R
  t in R
minimize w'inv(Q + M)*w
""")
ENVIRONMENT = Environment.of(PROBLEM)
SCOPE = ENVIRONMENT.scope


def term(text):
    return lower(parse_expression(text), ENVIRONMENT)


def formula(text):
    return lower_statement(parse_statement(text), ENVIRONMENT)


def test_two_spellings_of_a_quadratic_have_one_normal_form():
    norm = term("norm(sum(alpha[i]*y[i]*x[i] for i in 1..n))^2")
    assert norm == term("sum(alpha[j]*alpha[i]*y[i]*y[j]*x[i]'x[j] for i in 1..n, j in 1..n)")


def test_only_a_symmetric_matrix_equals_its_transpose():
    assert term("c'Q*w") == term("w'Q*c")
    assert term("c'M*w") != term("w'M*c")


def test_lowering_refuses_shapes_that_do_not_fit_even_unchecked():
    for text in ("b'c", "sum(b + c)", "w", "alpha", "sum(w*w)"):
        with pytest.raises(InputError):
            term(text)


def test_a_setting_asserts_its_sets_bounds_and_definiteness():
    facts = set(hypotheses(PROBLEM.setting))
    stated = ["y[i] = -1 or y[i] = 1 for i in 1..n", "lambda > 0", "Q*inv(Q) = eye(d)", "inv(Q)*Q = eye(d)"]
    for matrix in ("Q", "inv(Q)"):
        stated += [f"forall v in R^d: v'{matrix}*v >= 0", f"forall v in R^d: v'{matrix}*v > 0 or v = 0"]
    assert facts == set(map(formula, stated))


def test_the_inverse_of_another_matrix_means_something_only_if_that_is_invertible():
    invertible = "(forall v in R^d: M*v = 0 implies v = 0)"
    expr = parse_expression("c'inv(M)*c")
    assert defined(expr, ENVIRONMENT) == formula(invertible)
    assert meaning_of_inverses(expr, ENVIRONMENT)[0] == formula(f"{invertible} implies M*inv(M) = eye(d)")
    assert term("c'inv(M + Q)*c") == term("c'inv(Q + M)*c") != term("c'inv(Q - M)*c")


def test_substitution_enters_the_inverse_of_an_expression():
    assert formula("forall r in R: c'inv(M + r*Q)*c > 0").at(term("2")) == formula("c'inv(M + 2*Q)*c > 0")


@pytest.mark.parametrize(
    ("claim", "needs"),
    [
        ("t/t = 1", ["t != 0"]),
        ("sqrt(t) + log(s) > t^-2", ["t >= 0", "s > 0", "t != 0"]),
        ("t^(3/2) > s^(-1/2)", ["t >= 0", "s > 0"]),
        ("t^n > 0", ["n >= 0 or t != 0"]),
        ("t*log(t) > s*(log(s) - 1)", ["t >= 0", "s >= 0"]),
        ("t*log(t/s) > 0", ["t >= 0", "s > 0 or t = 0"]),
        ("t*exp(log(t)) > t*log(s)", ["t > 0", "s > 0"]),
        ("t = 0 or 1/t > 1", ["not (t = 0) implies t != 0"]),
        ("if(t > 0, log(t), 1/s) > 0", ["t > 0 implies t > 0", "not (t > 0) implies s != 0"]),
        ("exists r > 0: log(r) > 1", ["forall r > 0: r > 0"]),
        ("sum(1/mu[i] for i in 1..n) > 0", ["mu[i] != 0 for i in 1..n"]),
        ("max(mu[i] for i in 1..n) > min(t for i in 2..n)", ["2 <= n"]),
        ("mu[i]*sum(log(mu[i]) for i in 1..n) > 0 for i in 1..n", ["forall i in 1..n, i in 1..n: mu[i] > 0"]),
    ],
)
def test_a_claim_needs_each_of_its_parts_defined(claim, needs):
    assert [to_source(each.statement) for each in conditions(parse_statement(claim), SCOPE)] == needs


@pytest.mark.parametrize(
    ("objective", "domain"),
    [
        ("1/t + 1/lambda", ["t > 0"]),
        ("t^-2 + s^1.5", ["t > 0", "s >= 0"]),
        ("norm(w)^2/t", ["t >= 0", "t > 0 or norm(w)^2 = 0"]),
        ("1/(2*t) * w'w", ["2*t >= 0", "2*t > 0 or w'w = 0"]),
        ("t*log(t/s)", ["s >= 0", "t >= 0", "t > 0 and s > 0 or t = 0"]),
        ("(1 - t)*log(2 - 2*t)", ["2 - 2*t >= 0", "2 - 2*t > 0 or 1 - t = 0"]),
        ("t*exp(s/t - 1)", ["t >= 0", "t > 0 or t = 0 and s - t <= 0"]),
        ("t/(lambda - t) + 1/(2*s^3)", ["lambda - t > 0", "2*s > 0"]),
    ],
)
def test_a_function_of_variables_implies_its_domain(objective, domain):
    found = requirements(parse_expression(objective), SCOPE, [variable.name for variable in PROBLEM.variables])
    assert [to_source(each.statement) for each in found if each.kind == "domain"] == domain


VALUES = {"d": 2, "s": Fraction(2), "t": Fraction(0), "w": [3, 4], "Q": [[2, 1], [1, 1]], "M": [[1, 2], [2, 4]]}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("t*log(t) + t*log(t/s) + t^0", 1),
        ("norm(w) + sqrt(9/4) + 4^(3/2)", Fraction(29, 2)),
        ("inv(Q)*w", [-1, 5]),
        ("sum(w for i in 2..1)", [0, 0]),
        ("floor(1000*sqrt(s)) + t*exp(s)", 1414),
    ],
)
def test_a_rational_value_is_exact(text, value):
    assert evaluate(parse_expression(text), VALUES, SCOPE) == value


def test_an_irrational_value_is_a_ball():
    value = evaluate(parse_expression("exp(1)^3*log(s)/sqrt(s) + max(s^(1/3), 1)"), VALUES, SCOPE)
    assert isinstance(value, Ball)
    assert float(value) == pytest.approx(math.e**3 * math.log(2) / math.sqrt(2) + 2 ** (1 / 3), rel=1e-14)


@pytest.mark.parametrize(
    "text", ["t/t", "log(t)", "sqrt(-s)", "t^-1", "(-s)^0.5", "w[3]", "w[0]", "inv(M)", "max(t for i in 2..1)"]
)
def test_an_undefined_expression_is_named(text):
    with pytest.raises(UndefinedError) as error:
        evaluate(parse_expression(f"0*({text})"), VALUES, SCOPE)
    assert error.value.subject == parse_expression(text)


def test_a_number_too_large_to_compute_is_unknown():
    with pytest.raises(UnknownError):
        evaluate(parse_expression("s^(s^(s^(s^(s^(s^s)))))"), VALUES, SCOPE)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("exp(log(s)) = 2", None),
        ("exp(log(s)) < 2 + 1e-60", True),
        ("max(1, sqrt(s), sqrt(2))^2 = 2 = min(sqrt(3), sqrt(s))^2", True),
        ("sqrt(8)/2 = sqrt(s) = 2/sqrt(2)", True),
        ("exp(log(s)) = 2 and t > 0", False),
        ("exp(log(s)) = 2 or 1/t > 0", None),
        ("w != 3", True),
        ("w > 3", False),
        ("exists r in {1, 2}: r = s", True),
        ("exists r in R: r = s", None),
    ],
)
def test_a_statement_is_true_false_or_unknown(text, truth):
    assert holds(parse_statement(text), VALUES, SCOPE) is truth


def test_candidates_can_witness_a_quantifier_but_not_exhaust_it():
    def verdict(text):
        return judge(parse_statement(text), SCOPE, lambda *_: [1, 2])(VALUES)

    assert [verdict(f"{word} r in R: r {sign} s") for word in ("exists", "forall") for sign in (">", "<=")] == [
        None,
        True,
        False,
        None,
    ]


def test_substitution_goes_inside_a_sum():
    doubled = substitute(
        parse_expression("sum(alpha[i]^2 for i in 1..n)"), {"alpha": Family(("j",), parse_expression("2*mu[j]"))}
    )
    assert lower(doubled, ENVIRONMENT) == term("4*sum(mu[i]^2 for i in 1..n)")


def test_substitution_renames_a_bound_name_that_would_capture():
    changed = substitute(parse_statement("exists r > t: sum(t for i in 1..n) < r"), {"t": parse_expression("r*i")})
    assert to_source(changed) == "exists r1 > r*i: sum(r*i for j in 1..n) < r1"


def test_a_sympy_sum_is_safe_from_capture_and_empty_when_reversed():
    form = to_sympy(parse_expression("sum(t*i for i in 3..n)"), SCOPE)
    symbols = {symbol.name: symbol for symbol in form.free_symbols}
    i = sympy.Symbol("i", integer=True)
    assert [form.subs({symbols["t"]: i, symbols["n"]: n}).doit() for n in (1, 4)] == [0, 7 * i]


def test_sympy_takes_tensors_statements_and_its_own_names_as_plain_symbols():
    assert to_sympy(parse_expression("t/t"), SCOPE) != 1
    assert to_sympy(parse_expression("A'nu"), PROBLEM).shape == (sympy.Symbol("d", integer=True, positive=True), 1)
    form = to_sympy(parse_statement("forall r > 0: r*inv(Q)*w <= lambda or w != 0"), SCOPE)
    assert {str(symbol) for symbol in form.free_symbols if symbol.is_Symbol and not symbol.is_Indexed} == {
        "Q",
        "w",
        "d",
        "lambda",
    }


@pytest.mark.parametrize(
    "text",
    [
        "sum(alpha[i] for i in 1..n) - 1/(2*n*lambda) * norm(sum(alpha[i]*y[i]*x[i] for i in 1..n))^2",
        "sum((alpha[i] - mu[i])^2 for i in 1..n)",
        "norm(sum((alpha[i] - mu[i])*x[i] for i in 1..n))^2",
        "sum(y[i]*(alpha[i] - mu[i]) for i in 1..n)",
        "-b'nu - 1/2 * (A'nu + c)'inv(Q)*(A'nu + c)",
        "w'inv(Q + M)*w",
        "nu'A*w",
        "lambda * norm(w, 1) + norm(A*w - b)",
        "norm(A'nu + c)^2/(4*t)",
        "(lambda + 1) * norm(w)^2",
        "sum(abs(mu[i+1] - mu[i]) for i in 1..n-1)",
        "sum(i*mu[i] for i in 2..n)",
        "sum(log(1 + exp(-y[i]*(x[i]'w + t))) for i in 1..n)",
        "(1 - t)*log(1 - t) + t*log(t)",
        "min(s, lambda - t)",
        "min(mu[i] for i in 1..n)",
        "t/(2*lambda + 1)",
    ],
)
def test_a_textbook_formula_comes_back_from_its_normal_form(text):
    assert to_source(read_term(term(text), ENVIRONMENT)) == text


@pytest.mark.parametrize(
    "text", ["A'nu + c", "1/lambda * sum(mu[i]*x[i] for i in 1..n)", "A'A + lambda*eye(d)", "c*w'"]
)
def test_an_entry_comes_back_as_a_vector_or_a_matrix(text):
    intervals, entry = lower_tensor(parse_expression(text), ENVIRONMENT).open()
    assert to_source(read_tensor(entry, intervals, ENVIRONMENT)) == text


@pytest.mark.parametrize(
    "text", ["A'nu + c >= 0", "A*w <= b", "w - c <= t", "alpha[i] <= 1/n for i in 1..n", "abs(w[k]) <= t for k in 1..d"]
)
def test_a_constraint_comes_back_with_its_variables_on_the_left(text):
    assert to_source(read_formula(formula(text), ENVIRONMENT)) == text


def test_an_equation_is_turned_to_lead_with_its_variables():
    k = kernel.fresh()
    entry = lower_tensor(parse_expression("b - A*w"), ENVIRONMENT).at(k())
    assert to_source(read_constraint("=", entry, [(k, kernel.ONE, term("m"))], ENVIRONMENT)) == "A*w = b"
