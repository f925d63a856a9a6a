import pytest

from proofs.language.parser import parse_statement
from proofs.language.source import to_source
from proofs.library import source_of
from proofs.library.targets import _derived, library_claim, prove, prove_text
from proofs.prover.definitions import plain_form
from proofs.prover.files import Loader
from proofs.prover.reasons import PROVED_CITATIONS

TEXT = source_of("vc").text
POLYNOMIAL, RBF = (f"import linear_algebra\nimport monomials\nsection{part}" for part in TEXT.split("\nsection")[1:])
COUNT = "binomial(d + p - 1, p)"


@pytest.fixture(scope="module", autouse=True)
def results():
    """This also checks the imported results, before a test lowers the budget."""
    return prove("vc").results


def shattered(m, kernel):
    return (
        f"(forall (y[j] in {{-1, 1}} for j in 1..{m}): "
        "exists n in Z, (a[i] in R^d for i in 1..n), (beta[i] in R for i in 1..n), beta0 in R: "
        f"forall j in 1..{m}: y[j] = 1 iff beta0 + sum(beta[i]*{kernel} for i in 1..n) >= 0)"
    )


def test_both_results_are_proved_from_these_citations(results):
    assert [(result.name, result.verdict, result.cited) for result in results] == [
        ("vc.polynomial", "proved", ("exp_of_log", "exp_of_sum", "exp_positive", "exp_tangent")),
        ("vc.rbf", "proved", ("exp_of_sum", "exp_positive", "exp_tangent")),
    ]


def test_the_polynomial_result_states_both_bounds_for_every_dimension_and_positive_degree():
    setting, others, statement = plain_form(library_claim("vc.polynomial"))
    kernel = "(a[i]'x[j])^p"
    assert (setting.sizes, setting.assumptions, others) == (("d",), (), ())
    assert [to_source(given) for given in setting.givens] == ["p in Z, p >= 1"]
    assert statement == parse_statement(
        f"(exists (x[j] in R^d for j in 1..{COUNT} + 1): {shattered(f'{COUNT} + 1', kernel)}) and "
        f"(forall m in Z, (x[j] in R^d for j in 1..m): m > {COUNT} + 1 implies not {shattered('m', kernel)})"
    )


def test_the_rbf_result_shatters_a_set_of_every_size_in_every_dimension():
    setting, others, statement = plain_form(library_claim("vc.rbf"))
    assert (sorted(setting.sizes), setting.givens, setting.assumptions, others) == (["d", "m"], (), (), ())
    body = shattered("m", "exp(-gamma*norm(a[i] - x[j])^2)")
    assert statement == parse_statement(f"exists gamma > 0, (x[j] in R^d for j in 1..m): {body}")


def test_each_result_has_an_example():
    assert [library_claim(f"vc.{name}").example.data for name in ("polynomial", "rbf")] == [
        {"d": 2, "p": 2},
        {"d": 2, "m": 3},
    ]


@pytest.mark.parametrize(
    ("text", "changes", "line"),
    [
        (POLYNOMIAL, {"p in Z, p >= 1": "p in Z, p >= 0"}, "have origin"),
        (
            POLYNOMIAL,
            {
                "1..N+1): shattered(N + 1": "1..N+2): shattered(N + 2",
                "d)) for j in 1..N+1": "d)) for j in 1..N+2",
                "1} for j in 1..N+1": "1} for j in 1..N+2",
                "fix j in 1..N+1": "fix j in 1..N+2",
            },
            "cases",
        ),
        (POLYNOMIAL, {"m > N + 1": "m > N"}, "routine obtain (c[j]"),
        (RBF, {"let x[j] := j*ones(d)": "let x[j] := j*ones(d)/2"}, "have apart"),
    ],
    ids=["degree 0", "N + 2 points shattered", "N + 1 points not shattered", "points too close"],
)
def test_a_spoiled_proof_is_rejected_at_the_step_that_no_longer_holds(text, changes, line, monkeypatch):
    monkeypatch.setattr("proofs.tactics.budget.STEPS", 6_000)
    monkeypatch.setattr("proofs.prover.counterexample.BUDGET", 0)
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    (result,) = prove_text(text).results
    assert result.verdict == "undecided"
    assert text.splitlines()[result.failure.line - 1].strip().startswith(line)


def test_a_file_that_cites_the_textbook_theorems_gets_their_proofs(results):
    text = POLYNOMIAL.replace("import linear_algebra\nimport monomials\n", "")
    for citation, name in PROVED_CITATIONS.items():
        text = text.replace(name, f"cited {citation}")
    assert text.count("cited ") == 6
    (result,) = prove_text(text).results
    assert (result.verdict, result.cited) == ("proved", results[0].cited)


def test_the_linear_algebra_and_the_multinomial_theorem_cite_nothing():
    loader = Loader(source_of, _derived)
    for file, name in [
        ("linear_algebra", "dependence"),
        ("linear_algebra", "solvability"),
        ("monomials", "multinomial"),
    ]:
        theorem = loader.shared(source_of(file)).stated(name)
        assert (theorem.cited, theorem.hypotheses) == (frozenset(), frozenset())


@pytest.mark.parametrize(("place", "proved"), [("n - 1", True), ("n + 1", False)])
def test_a_product_splits_only_inside_its_range(place, proved):
    whole = "prod(a[i] for i in 1..n)"
    parts = f"prod(a[i] for i in 1..{place})*prod(a[i] for i in {place} + 1..n)"
    text = f"given\na[i] in R for i in 1..n+1\nclaim {whole} = {parts}\nproof\nconclude by split({whole}, {place})\nend"
    assert (prove_text(text).results[0].verdict == "proved") == proved
