"""Lowering opens binders at the same few symbols again and again, and none of them captures another."""

import pytest
import term_values as of_kernel
from random_trees import ENVIRONMENT, SCOPE, kernel_values, random_values

from proofs.language.errors import InputError
from proofs.language.parser import parse_binders, parse_declaration, parse_expression, parse_statement
from proofs.meaning.lowering import lower, lower_statement, lower_tensor, open_binder
from proofs.reading.evaluation import evaluate

VALUES = next(values for values in map(random_values, range(100)) if values["n"] == values["d"] == 3)


def formula(text):
    return lower_statement(parse_statement(text), ENVIRONMENT)


@pytest.mark.parametrize(
    "text",
    [
        "sum(b[k]*sum(z[k] for k in 1..k) for k in 1..n)",
        "sum(sum(z[k]*x[k] for k in 1..n)[k]*u[k] for k in 1..d)",
        "sum(sum(sum(z[k]*x[k] for k in 1..n)*b[k] for k in 1..n)[k]*u[k] for k in 1..d)",
        "sum(sum(sum(z[i]*x[i] for i in 1..n)*b[k] for k in 1..n)[i]*u[i] for i in 1..d)",
        "sum(sum(sum(z[k]*x[k] for k in 1..n)*b[i] for i in 1..n, k in 1..i)[k]*u[k] for k in 1..d)",
        "sum((A*S)[1,k]*(S*v)[k] for k in 1..d)",
        "sum(A*S*A')",
        "w'(A*(S*(A'w)))",
        "norm(sum(z[k]*x[k] for k in 1..n), 1)",
        "sum(vector(sum(c[k,i]*b[i] for i in 1..k) for k in 1..n)[i]*z[i] for i in 1..n)",
        "sum(if((exists k in 1..k: b[k] >= b[n]), k, -k^2) for k in 1..n)",
    ],
)
def test_an_expression_that_reuses_an_index_has_the_value_of_its_tree(text):
    expr = parse_expression(text)
    assert of_kernel.evaluate(lower(expr, ENVIRONMENT), kernel_values(VALUES)) == evaluate(expr, VALUES, SCOPE)


@pytest.mark.parametrize(
    ("reused", "distinct"),
    [
        ("forall k in 1..n: exists k in 1..k: b[k] > 0", "forall i in 1..n: exists j in 1..i: b[j] > 0"),
        ("forall k in 1..n: x[k] >= S*x[k]", "forall i in 1..n: x[i] >= S*x[i]"),
        ("forall v in R^d: v*v' >> S", "forall y in R^d: y*y' >> S"),
        (
            "forall k in Z: (k >= 0 or exists k in 1..k: b[k] > 0)",
            "forall i in Z: (i >= 0 or exists j in 1..i: b[j] > 0)",
        ),
    ],
)
def test_a_statement_does_not_depend_on_the_names_that_it_binds(reused, distinct):
    assert formula(reused) == formula(distinct)


def test_a_quantifier_spares_a_hidden_name_that_another_stands_for():
    inner, outer, _ = open_binder(parse_declaration("y in R"), ENVIRONMENT)
    inner = inner.bind(parse_declaration("r in R"), outer())
    assert lower_statement(parse_statement("exists y in R: y > r"), inner).free == {outer}


def test_two_ranges_of_one_name_have_two_indices():
    twice = parse_binders("k in 1..n") * 2
    _, [(first, _, _), (second, _, _)] = ENVIRONMENT.open(twice, "range")
    assert first is not second


def test_no_index_of_a_vector_gets_out_through_its_sizes():
    with pytest.raises(InputError, match="do not fit"):
        lower_tensor(parse_expression("vector(1 for i in 1..n, k in 1..i)"), ENVIRONMENT)
