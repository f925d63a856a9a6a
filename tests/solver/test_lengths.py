"""A vector keeps its length where it has no entries, and where its entries are all the same."""

import pytest

from numeric import solve_problem
from proofs import parse_problem


def solved(text, a):
    found = solve_problem(parse_problem(f"given a in R^n\nvariables u in R\nminimize {text}"), {"a": a})
    assert found.status == "optimal"
    return found.value


EMPTY = [
    " + sum({} for i in 2..n)",
    " + sum({} for j in 1..n, i in 1..j-1)",
    " + sum(vector({} for i in 1..n-1))",
    "\nsubject to {} <= 9 for i in 2..n",
]


@pytest.mark.parametrize(
    "term",
    [
        "trace(inv(u*eye(n)))",
        "-log(u)",
        "-a[i]*sqrt(u)",
        "1/u",
        "u*log(u)",
        "-logdet(u*eye(n))",
        "u^2/(u - 2)",
        "9 - u",
    ],
)
@pytest.mark.parametrize("place", EMPTY)
def test_a_term_over_an_empty_range_restricts_no_variable(term, place):
    assert solved("(u + 1)^2" + place.format(term), [1]) == pytest.approx(0, abs=1e-7)


NORMS = {
    "norm({v})": 1 / 2,
    "norm({v}, 1)": 1,
    "norm({v}, 3)": 1 / 3,
    "norm({v}, inf)": 0,
    "norm(diag({v}), 2)": 0,
    "norm({v}*ones(1)', fro)": 1 / 2,
    "sqrt(sum(u^2 for j in 1..{m}))": 1 / 2,
}
"""With the power of its length that each is for a vector of ones."""


@pytest.mark.parametrize("n", [1, 4])
@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize(("place", "m"), [("{}", "n"), ("{}", "n - 1"), ("sum({} for i in 1..n)", "i - 1")])
def test_a_norm_counts_its_equal_entries(place, m, norm, n):
    lengths = {"n": [n], "n - 1": [n - 1], "i - 1": range(n)}[m]
    slope = sum(length ** NORMS[norm] for length in lengths if length)
    term = place.format(norm.format(v=f"(u*ones({m}))", m=m))
    assert solved(f"{term} + (u - 4)^2", [1] * n) == pytest.approx(4 * slope - slope**2 / 4, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("u^2\nsubject to norm(u*ones(n - 1), inf) <= u - 1", 1),
        ("(u + 1)^2\nsubject to u*ones(n - 1) >= 1", 0),
        ("(u + 1)^2 + trace(inv(u*eye(n - 1)))", 0),
    ],
)
def test_an_empty_vector_or_matrix_asks_nothing(text, value):
    assert solved(text, [1]) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    "term", ["exp(u^2) + u^4 - log(u)", "u*log(sum(exp(a[l]/u) for l in 1..n))", "exp(sum(u^2 for l in 1..n))"]
)
@pytest.mark.parametrize(("ranges", "count"), [("i in 2..n", 2), ("j in 1..n, i in 1..j - 1", 3)])
def test_a_range_that_might_have_been_empty_changes_nothing(term, ranges, count):
    expected = solved(f"u + {count}*({term})", [1, 2, 4])
    assert solved(f"u + sum({term} for {ranges})", [1, 2, 4]) == pytest.approx(expected, abs=1e-5)


SUM = "sum(exp(a[i] + u) for i in 2..n)"


@pytest.mark.parametrize(
    "text",
    [
        f"u^2 + log({SUM})",
        f"u^2 + log(2*{SUM})",
        f"u^2 + log({SUM} + {SUM})",
        f"u^2 - log(exp(u)/{SUM})",
        f"u^2 + 0*log({SUM})",
        f"u^2\nsubject to log({SUM}) <= 0",
        "u^2 + log(sum(exp(u*ones(n - 1))))",
        "u^2 + sum(log(sum(exp(u*ones(n - i + 1)))) + log(sum(exp(u) for j in 1..n - 1)) for i in 1..n)",
        "u^2 - log(sum(u for i in 2..n))",
    ],
)
def test_the_logarithm_of_an_empty_sum_has_no_value(text):
    problem = parse_problem(f"given a in R^n\nvariables u in R\nminimize {text}")
    assert [solve_problem(problem, {"a": a}).status for a in ([1], [1, 2], [1])] == [
        "infeasible",
        "optimal",
        "infeasible",
    ]


def test_one_empty_sum_among_many_leaves_no_domain():
    text = "given a in R^n\nvariables u in R\nminimize u^2 + sum(log(sum(exp(u) for j in 1..i-1)) for i in 1..n)"
    assert solve_problem(parse_problem(text), {"a": [1, 2]}).status == "infeasible"


@pytest.mark.parametrize(
    ("term", "a", "value"),
    [
        (f"log(exp(u) + {SUM})", [1], -1 / 4),
        (f"if(n > 1, log({SUM}), u)", [1], -1 / 4),
        (f"sum(log({SUM}) for j in 2..n)", [1], 0),
        ("log(sum(2*sum(exp(u)/2 for j in 1..i-1) for i in 1..n))", [1, 2], -1 / 4),
        ("sum(log(sum(exp(u) for j in 1..i-1)) for i in 1..n if i > 1)", [1, 2], -1 / 4),
    ],
)
def test_an_empty_sum_is_harmless_where_no_logarithm_is_taken_of_it(term, a, value):
    assert solved(f"u^2 + {term}", a) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_matrix_fractions_can_have_unequal_orders(n):
    found = solved("u + sum(ones(i)'inv(u*eye(i))*ones(i) for i in 1..n)", [1] * n)
    assert found == pytest.approx((2 * n * (n + 1)) ** 0.5, abs=1e-6)


@pytest.mark.parametrize(
    ("inner", "outer", "status"),
    [
        ("sum({} for i in 2..3)", "1..n", "optimal"),
        ("sum({} for i in 1..1)", "2..3", "infeasible"),
        ("twice(u)", "1..n", "optimal"),
        ("twice(u)", "2..3", "infeasible"),
    ],
)
def test_a_filter_is_not_captured_by_an_inner_index_of_the_same_name(inner, outer, status):
    empty = "log(sum(exp({}) for j in 2..n))"
    head = f"given a in R^n\ndefine twice(t) := sum({empty.format('t')} for i in 2..3)\nvariables u in R\n"
    problem = parse_problem(f"{head}minimize u^2 + sum({inner.format(empty.format('u'))} for i in {outer} if i > 1)")
    assert solve_problem(problem, {"a": [1]}).status == status
