"""A function's argument keeps its meaning, whatever factors it is made of."""

from itertools import product

import pytest

import numeric
from proofs import derive_kkt, parse_problem, prove_text, to_source
from proofs.language.errors import UndecidedError
from proofs.meaning.domain import domain

HEAD = "given\na in R^2\nA in R^(2,2)\nc in R\nvariables\ny in R^2\nx in R\n"
DATA = {"a": [1, -2], "A": [[2, 1], [0, 1]], "c": -2}
TERMS = ["1/S", "(x - 2)^2/S", "y'y/S + 1/S", "x*log(x/S)", "S*log(S)", "S*exp(x/S)", "S*S/x"]
ARGUMENTS = ["a'y", "y'A*a", "c*a'y", "c*(y[1] - 1)", "y[2]/c"]
UNKNOWN = [("S*log(S)", "y[2]/c"), *(("S*exp(x/S)", argument) for argument in ARGUMENTS if "c" in argument)]


def spelled(term, argument):
    """With the argument in its place, and with a variable that is tied to it."""
    text = HEAD + "{}minimize {} + y'y + (x - 3)^2"
    direct = text.format("", term.replace("S", f"({argument})"))
    return parse_problem(direct), parse_problem(text.format("S in R\n", term) + f"\nsubject to S = {argument}")


@pytest.mark.parametrize(("term", "argument"), [each for each in product(TERMS, ARGUMENTS) if each not in UNKNOWN])
def test_an_argument_gives_the_value_that_a_variable_equal_to_it_gives(term, argument):
    direct, tied = spelled(term, argument)
    found, expected = (numeric.solve_problem(each, DATA) for each in (direct, tied))
    assert (found.status, found.value) == ("optimal", pytest.approx(expected.value, abs=1e-6))


@pytest.mark.parametrize(("term", "argument"), UNKNOWN)
def test_a_spelling_that_is_not_known_is_refused(term, argument):
    with pytest.raises(UndecidedError, match="cannot solve"):
        numeric.solve_problem(spelled(term, argument)[0], DATA)


@pytest.mark.parametrize("term", ["1/S", "S*log(S)", "S*exp(x/S)"])
def test_a_function_of_an_inner_product_has_a_dual_with_the_same_value(term):
    direct, tied = spelled(term, "a'y")
    dual = derive_kkt(direct).dual.problem
    assert numeric.solve_problem(dual, DATA).value == pytest.approx(numeric.solve_problem(tied, DATA).value, abs=1e-6)


@pytest.mark.parametrize("term", ["S*log(S)", "S*S/x", "S*(1/x)", "S*exp(x/S)", "S*log(S/x)"])
def test_an_inner_product_has_the_edges_of_a_number(term):
    direct, tied = (list(map(to_source, domain(each))) for each in spelled(term, "a'y"))
    assert direct == [each.replace("S", "a'y") for each in tied]


@pytest.mark.parametrize("term", ["1/(x/c)", "(y[1] - 1)^2/(c*x)", "y'A'A*y/(x/c)"])
def test_a_negative_factor_of_a_divisor_does_not_make_a_concave_term_convex(term):
    with pytest.raises(UndecidedError, match="convex"):
        numeric.solve_problem(parse_problem(f"{HEAD}minimize x^2 - {term}\nsubject to x <= -1"), DATA)


def test_distance_weighted_discrimination_has_its_published_dual():
    given = "given\nx[i] in R^d for i in 1..n\ny[i] in {-1, 1} for i in 1..n\nvariables\n"
    primal = "w in R^d\nb in R\nminimize sum(1/(y[i]*(w'x[i] + b)) for i in 1..n)\nsubject to norm(w) <= 1"
    dual = """a[i] >= 0 for i in 1..n
        maximize 2*sum(sqrt(a[i]) for i in 1..n) - norm(sum(a[i]*y[i]*x[i] for i in 1..n))
        subject to sum(a[i]*y[i] for i in 1..n) = 0"""
    assert numeric.check_dual(parse_problem(given + primal), parse_problem(given + dual)).verdict == "proved"


@pytest.mark.parametrize("term", ["x*log(x/y[1]/c)", "-y[1]*log(x/y[1]/c)", "-x*log(x/(c*y[1]/c))", "-log(2/y[1]/c)"])
def test_a_negative_constant_does_not_cross_the_bar_under_a_logarithm(term):
    with pytest.raises(UndecidedError, match="convex"):
        numeric.solve_problem(parse_problem(f"{HEAD}minimize {term} + y'y + x^2"), DATA)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("-a'a*log(a'y)", ["a'y > 0"]),
        ("a'y*log(a'A*a)", []),
        ("(2*x)*log(sum(exp(a[i]/(2*x)) for i in 1..2))", ["2*x > 0 or 2*x = 0", "2*x >= 0"]),
    ],
)
def test_a_weight_is_a_number(term, expected):
    assert list(map(to_source, domain(parse_problem(f"{HEAD}minimize {term}")))) == expected


@pytest.mark.parametrize(("least", "verdict"), [("a'y >= 1", "proved"), ("a'y > 0", "refuted")])
def test_a_claim_may_have_the_entropy_of_an_inner_product(least, verdict):
    text = f"given\na in R^n\ny in R^n\nassume {least}\nclaim a'y*log(a'y) >= 0"
    assert prove_text(text).verdict == verdict


@pytest.mark.parametrize(
    ("zero", "term"),
    [("t", "t*log(u'(t*v))"), ("t", "(-t)*log(-t)"), ("u'u", "u'(u'u*v)*log(u'u)"), ("u'v", "-u'v*log(-u'v)")],
)
def test_a_weight_of_0_gives_a_logarithm_a_value_wherever_the_brackets_are(zero, term):
    text = f"given\nt in R\nu in R^n\nv in R^n\nassume {zero} = 0\nclaim {term} = 0"
    assert prove_text(text).verdict == "proved"


def test_an_inner_product_inside_another_is_a_factor_of_it():
    nested, plain = (parse_problem(f"{HEAD}minimize 1/({each}) + y'y") for each in ("a'(a'a*y)", "5*a'y"))
    assert numeric.solve_problem(nested, DATA).value == pytest.approx(numeric.solve_problem(plain, DATA).value)
    dual = derive_kkt(nested).dual.problem
    assert numeric.solve_problem(dual, DATA).value == pytest.approx(numeric.solve_problem(plain, DATA).value)


def test_a_determinant_has_an_edge_only_with_its_own_scale_as_the_weight():
    other, own = (parse_problem(f"{HEAD}minimize -{each}*logdet(diag(a)/(a'y))") for each in ("a'A*y", "a'y"))
    assert "a'y > 0" in map(to_source, domain(other))
    assert "a'y >= 0" in map(to_source, domain(own))


@pytest.mark.parametrize("body", ["(1 + norm(a))*r^2", "sum(a)*r^2", "a[1]*r^2"])
def test_a_conjugate_that_uses_a_vector_is_undecided_and_no_bad_input(body):
    with pytest.raises(UndecidedError, match="not a real number"):
        derive_kkt(parse_problem(f"given a in R^n\ndefine f(r) := {body}\nvariables t in R\nminimize conjugate(f)(t)"))
