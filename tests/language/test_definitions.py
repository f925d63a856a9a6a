from fractions import Fraction

import pytest

from proofs.language.errors import InputError
from proofs.language.parser import parse_expression
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Conjugate
from proofs.reading.evaluation import evaluate
from proofs.reading.operations import UndefinedError
from proofs.reading.reader import parse_problem
from proofs.writeup.derivations import problem_document
from proofs.writeup.printing import render

GIVEN = "given\n a[i] > 0 for i in 1..n\n c > 0\n"
VARIABLES = "variables\n x in R\n v in R^n\n"


def problem(definitions, objective, variables=VARIABLES):
    return parse_problem(f"{GIVEN}{definitions}\n{variables}minimize {objective}")


def value(read, x):
    return evaluate(read.objective, {"x": Fraction(x), "c": 2, "n": 2, "a": [1, 3], "v": [5, 7]}, Scope.of(read))


def test_a_problem_holds_its_definitions_unfolded():
    read = problem("define f(t) := c*t^4\ndefine g(t) := f(t - 1) + t", "g(2*x)")
    assert read.objective == parse_expression("c*(2*x - 1)^4 + 2*x")


@pytest.mark.parametrize(
    ("definitions", "objective"),
    [
        ("define loss(t) := if(abs(t) <= c, t^2/2, c*abs(t) - c^2/2)", "sum(loss(v[i] - a[i]) for i in 1..n)"),
        ("define f(t) := c*t^4\ndefine g(t) := f(t - 1) + exp(t)", "g(x) + f(x)"),
        ("define f(0 <= t < b, b) := t/(b - t)", "f(x, c) + sum(conjugate(f)(v[i], a[i]) for i in 1..n)"),
        ("define r[i] := v[i] - a[i]  for i in 1..n", "sum(r[j]^2 for j in 1..n)"),
        ("define C := 1/(n*c)", "C*x^2"),
        ("define f(t) := sum(exp(a[i]*t) for i in 1..n)", "sum(f(v[i]) for i in 1..n)"),
        ("define f(k in 1..n, t) := a[k]*t^4", "sum(f(i, x) for i in 1..n)"),
        ("define cosh(t) := t^4", "cosh(x)"),
        ("", "huber(x, c) + softplus(x) + conjugate(cosh)(x)"),
    ],
)
def test_a_printed_problem_keeps_the_names_and_reads_back(definitions, objective):
    read = problem(definitions, objective)
    text = to_source(read)
    assert f"minimize {objective}" in text
    assert text.count("define") == definitions.count("define")
    assert value_or_tree(parse_problem(text)) == value_or_tree(read)


def value_or_tree(read):
    return read.objective if "conjugate" in to_source(read.objective) else float(value(read, 1))


def test_an_index_that_hides_a_given_does_not_change_a_definition():
    read = problem("define f(t) := c*t^2", "sum(f(c) + c*x^2 for c in 1..n)")
    assert value(read, 1) == value(parse_problem(to_source(read)), 1) == 2 * 5 + 3


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("huber(x, 2)", 0.5),
        ("huber(-3*x, 2)", 4),
        ("softplus(x)", 1.3132617),
        ("sigmoid(x)", 0.7310586),
        ("cosh(x)", 1.5430806),
        ("sinh(x)", 1.1752012),
        ("tanh(x)", 0.7615942),
    ],
)
def test_predefined_functions_have_their_usual_values(call, expected):
    assert float(value(problem("", call), 1)) == pytest.approx(expected)


def test_a_function_has_no_value_outside_its_stated_domain():
    read = problem("define cube(t >= 0) := t^3", "cube(x - 1)")
    assert value(read, 3) == 8
    with pytest.raises(UndefinedError, match="stated domain"):
        value(read, 0)


def test_a_conjugate_holds_its_definition():
    read = problem("define f(t >= 0, b) := b*softplus(t)", "conjugate(f)(x, c)")
    assert isinstance(read.objective, Conjugate)
    assert to_source(read.objective.function) == "define f(t >= 0, b) := b*log(1 + exp(t))"


def test_a_write_up_states_each_definition_once_and_uses_its_name():
    read = problem("define loss(t >= 0) := t*exp(t)", "loss(x) + conjugate(loss)(x) + cosh(x)")
    text = " ".join(render(problem_document(read), "markdown").split())
    assert text.count("exp") == 3
    assert text.count(r"\sup") == 1


@pytest.mark.parametrize(
    ("definitions", "objective", "cause"),
    [
        ("define f(t) := f(t)", "f(x)", "used before it is defined"),
        ("define f(t) := g(t)\ndefine g(t) := f(t)", "f(x)", "used before it is defined"),
        ("define p := q\ndefine q := p", "p", "used before it is defined"),
        ("define cosh(t) := 2*cosh(t)", "cosh(x)", "used before it is defined"),
        ("define f(t) := t\ndefine f(t) := t^2", "f(x)", "already in use"),
        ("define c := 2", "x", "already in use"),
        ("define exp(t) := t", "x", "built-in"),
        ("define f(t) := t + zz", "x", "`zz` is not declared"),
        ("define f(t) = t^2", "x", "`:=`"),
        ("define f(t) := t^2", "f(x, x)", "number of arguments"),
        ("define f(t) := t^2", "conjugate(f)", "needs its argument"),
        ("define f(u in R^n) := u'u", "conjugate(f)(v)", "not a real scalar"),
        ("", "conjugate(exp)(x)", "not a defined function"),
        ("", "conjugate(x^2)(x)", "the name of a function"),
        ("", "exp(x)(x + 1)", "operator is missing"),
    ],
)
def test_a_faulty_definition_or_use_is_refused(definitions, objective, cause):
    with pytest.raises(InputError, match=cause) as error:
        problem(definitions, objective)
    assert error.value.span.source.name == "problem"


@pytest.mark.parametrize(
    "declaration",
    [
        "x >= 0",
        "0 <= x <= c",
        "x in R, c <= x",
        "x[i] <= a[i] for i in 1..n",
        "x in R^n, x >= 0",
        "x in R^(n,n), 0 <= x <= c",
    ],
)
def test_a_variables_bounds_are_printed_as_they_were_declared(declaration):
    read = problem("", "c", f"variables\n {declaration}\n")
    assert to_source(read.variables[0]) == declaration
    assert not read.constraints


@pytest.mark.parametrize(
    ("declaration", "cause"),
    [("x > 0", "cannot use `>`"), ("y in R\n x >= y", "the variable `y`"), ("x[i] >= a[i+1] for i in 1..n", "range")],
)
def test_a_variables_bounds_are_closed_and_use_only_data(declaration, cause):
    with pytest.raises(InputError, match=cause):
        problem("", "c", f"variables\n {declaration}\n")
