"""A logarithm whose weight is 0 has the value 0, in any order of its factors and brackets."""

import pytest

import numeric
from proofs import derive_kkt, parse_problem, prove_text, to_source
from proofs.language.errors import UndecidedError
from proofs.meaning.domain import domain
from proofs.writeup.cvxpy.module import to_cvxpy

HEAD = "given\nk >= 0\nc in R\nvariables u in R\n"


def test_the_dual_of_a_poisson_likelihood_is_solved_where_a_count_is_0():
    given = "given\nX[i] in R^n for i in 1..m\nk[i] >= 0 for i in 1..m\nvariables w in R^n, w >= 0\n"
    primal = parse_problem(f"{given}minimize sum(X[i]'w - k[i]*log(X[i]'w) for i in 1..m)")
    data = {"X": [[1, 2], [2, 0.5], [1, 1]], "k": [1, 0, 3]}
    values = [numeric.solve_problem(each, data).value for each in (primal, derive_kkt(primal).dual.problem)]
    assert values[0] == pytest.approx(values[1], abs=1e-6)


@pytest.mark.parametrize(
    "term", ["K*log(K/U)", "-K*log(U/K)", "-K*log(K*U)", "K*log(2*K/U)", "-K*(log(K*U) - U)", "-K*(log(U/K) + 1)"]
)
def test_a_weight_that_the_data_make_0_takes_its_term_away(term):
    summand = term.replace("K", "k[i]").replace("U", "u[i]")
    problem = parse_problem(f"given k in R^n\nvariables u in R^n\nminimize sum({summand} + u[i]^2 for i in 1..n)")
    with_zero, without = (numeric.solve_problem(problem, {"k": k}) for k in ([0, 2], [2]))
    assert (with_zero.status, with_zero.value) == ("optimal", pytest.approx(without.value, abs=1e-6))


@pytest.mark.parametrize(
    ("problem", "c", "value", "u"),
    [
        ("(u + 1)^2 - k*(log(k*u) + 1)", 1, 0, -1),
        ("-k*log(u/c/k) - u", -1, 0, 0),
        ("-k*log(u/k/c) + (u + 1)^2", -2, 0, -1),
        ("-k*log(u/c/k) + u^2\nsubject to u <= -1", -1, 1, -1),
        ("c*k*log(c*k/u) + (u + 1)^2", 1, 1, 0),
        ("k*log(-k/u) + (u + 1)^2", 1, 1, 0),
        ("u*k*log(u*k) + (u + 1)^2", 1, 0, -1),
        ("-k*sum(log(u/k) for i in 1..2) + (u + 1)^2", 1, 1, 0),
        ("-(1 - c)*log(u/(1 - c)) + (u + 1)^2", 1, 1, 0),
    ],
)
def test_what_is_left_of_the_term_is_the_closure_of_its_domain(problem, c, value, u):
    found = numeric.solve_problem(parse_problem(f"{HEAD}minimize {problem}"), {"k": 0, "c": c})
    assert found.status == "optimal"
    assert (found.value, found.variables["u"]) == (pytest.approx(value, abs=1e-6), pytest.approx(u, abs=1e-4))


@pytest.mark.parametrize(
    ("given", "term", "edge"),
    [
        ("c >= 0", "c*k*log(c*k/u)", "c*k > 0 and u > 0 or c = 0 or k = 0"),
        ("c > 0", "c*k*log(c*k/u)", "c*k > 0 and u > 0 or k = 0"),
        ("c in R^n", "n*k*log(n*k/u)", "n*k > 0 and u > 0 or k = 0"),
        ("0 < c < 1", "c*u*log(u/c)", "u/c > 0 or u = 0"),
        ("c in R", "u*k*log(u*k)", "u*k > 0 or u = 0 or k = 0"),
    ],
)
def test_the_domain_has_an_edge_at_each_weight_that_can_be_0(given, term, edge):
    assert edge in map(to_source, domain(parse_problem(HEAD.replace("c in R", given) + f"minimize {term}")))


def test_a_quotient_is_no_multiple_of_a_square_that_it_stands_in():
    problem = parse_problem("variables\nt in R\ns in R\nminimize (1/t + 1/s)*(1/t + 1/s) + t + s")
    assert list(map(to_source, domain(problem))) == ["t > 0", "s > 0"]


@pytest.mark.parametrize(
    ("given", "claim", "verdict"),
    [
        ("x >= 0\nc > 0", "c*x*log(c*x) >= -1", "proved"),
        ("x >= 0\nc >= 0", "x*c*log(c*x) >= -1", "proved"),
        ("p[i] >= 0 for i in 1..n", "n*p[i]*log(n*p[i]) >= -1 for i in 1..n", "proved"),
        ("x <= 0", "-x*log(-2*x) >= -1", "proved"),
        ("x <= 0", "-x*log(-x/2) >= -1", "proved"),
        ("x <= 0\nc >= 0\nassume c > 0 or x = 0", "-x*log(-x/c) >= -x - c", "proved"),
        ("x <= 0\nc >= 0", "-x*log(-x/c) = -x*log(-x/c)", "refuted"),
        ("x > 0\nc < 0", "x*log(-x/c) = x*log(-x/c)", "proved"),
        ("x >= 0\nc in R", "c*x*log(c*x) = c*x*log(c*x)", "refuted"),
        ("x >= 0", "x*log(-2*x) = x*log(-2*x)", "refuted"),
    ],
)
def test_a_claim_has_a_value_where_any_shared_factor_is_0(given, claim, verdict):
    assert prove_text(f"given\n{given}\nclaim {claim}").verdict == verdict


@pytest.mark.parametrize(("sign", "counts"), [(">=", [1, 0, 3]), (">", [1, 2, 3])])
@pytest.mark.parametrize("term", ["k[i]*log(k[i]/u[i])", "-k[i]*log(u[i]/k[i])"])
def test_a_deviance_is_exported(sign, counts, term):
    text = f"given k[i] {sign} 0 for i in 1..n\nvariables u in R^n\nminimize sum({term} + u[i] for i in 1..n)"
    module, code = {}, to_cvxpy(parse_problem(text))
    exec(code, module)
    assert "--" not in code
    assert module["problem"]({"k": counts}).solve(solver="CLARABEL") == pytest.approx(sum(counts), abs=1e-5)


@pytest.mark.parametrize("given", ["p in R^n, p >= 0", "p[i] in R for i in 1..n"])
def test_a_divergence_alone_is_exported(given):
    text = f"given {given}\nvariables q in R^n\nminimize sum(p[i]*log(p[i]/q[i]) for i in 1..n)\nsubject to sum(q) = 1"
    module = {}
    exec(to_cvxpy(parse_problem(text)), module)
    assert module["problem"]({"p": [0.2, 0.3, 0.5]}).solve(solver="CLARABEL") == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("term", ["log(k/u)", "k^2*log(k/u)", "k*log(k*(1 + exp(u)))"])
def test_a_logarithm_with_a_checked_factor_still_obeys_the_rules_of_composition(term):
    with pytest.raises(UndecidedError, match="composition"):
        to_cvxpy(parse_problem(f"{HEAD}minimize {term} + u"))


def test_the_export_checks_a_factor_below_the_bar():
    module = {}
    exec(to_cvxpy(parse_problem(f"{HEAD}minimize k*log(1/(k*u)) + u^2")), module)
    with pytest.raises(ValueError, match="logarithm"):
        module["problem"]({"k": 0, "c": 1})


def test_an_equal_logarithm_that_has_no_weight_keeps_its_domain():
    problem = parse_problem(f"{HEAD}minimize (u + 1)^2 - k*(log(k*u) + min(log(k*u), 1))")
    assert numeric.solve_problem(problem, {"k": 0, "c": 1}).status == "infeasible"


@pytest.mark.parametrize("divisor", ["(1/c)", "(-(1/c))", "(2*(1/c))", "(1/0)"])
def test_a_divisor_that_a_weight_excuses_still_needs_a_value(divisor):
    text = f"given\nx in R\nc >= 0\nassume x = 0\nclaim x*log(x/{divisor}) = 0"
    assert prove_text(text).verdict == "refuted"


@pytest.mark.parametrize(
    ("hypothesis", "claim", "verdict"),
    [
        ("x*log(-2*x) <= 5", "x <= 0", "proved"),
        ("x*log(-2*x) <= 5", "x < 0", "refuted"),
        ("x*log(-x/c) <= 5", "x*log(-x/c) <= 6", "proved"),
        ("x*log(x/c) <= 5", "x >= 0", "refuted"),
    ],
)
def test_a_hypothesis_grants_only_what_its_logarithm_needs(hypothesis, claim, verdict):
    assert prove_text(f"given\nx in R\nc in R\nassume {hypothesis}\nclaim {claim}").verdict == verdict


@pytest.mark.parametrize(
    ("argument", "y", "verdict"),
    [
        ("x*(y*log(y))", 0, "proved"),
        ("x*y*log(y)/2", 0, "proved"),
        ("x/(y*log(y))", 0, "proved"),
        ("x*y*log(y)", -1, "refuted"),
        ("x*log(y)/y", 0, "refuted"),
    ],
)
def test_a_logarithm_inside_another_keeps_its_weight(argument, y, verdict):
    text = f"given\nx in R\ny in R\nassume x = 0\nassume y = {y}\nclaim x*log({argument}) = 0"
    assert prove_text(text).verdict == verdict
