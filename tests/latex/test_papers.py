"""Commands on LaTeX, and problems written as LaTeX and for CVXPY."""

import io
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import cli
import numeric
import proofs
from proofs.library import problem_names
from proofs.meaning.lowering import Environment, lower
from proofs.writeup.cvxpy.module import to_cvxpy
from proofs.writeup.paper import to_paper

HERE = Path(__file__).parent
PAPER = HERE.parents[1] / "examples" / "paper.tex"


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        cli.main(list(map(str, arguments)))
    printed = capsys.readouterr()
    return ended.value.code, printed.out or printed.err


def value_in_cvxpy(source, data):
    module = {}
    exec(source, module)
    return module["problem"](data).solve(solver="CLARABEL")


@cache
def primal_and_dual(name):
    primal = proofs.load_problem(name)
    return primal, proofs.derive_dual(primal).problem


@pytest.mark.parametrize("case", sorted((HERE / "cases").iterdir()), ids=lambda case: case.name)
def test_a_pasted_problem_and_its_dual_have_the_reference_value(case):
    instance = json.loads((case / "instances.json").read_text())[0]
    for problem in primal_and_dual(case / "model.tex"):
        assert numeric.solve_problem(problem, instance["data"]).value == pytest.approx(instance["value"], rel=1e-5)


@pytest.mark.parametrize("name", problem_names())
def test_a_built_in_problem_and_its_dual_survive_latex_and_cvxpy(name):
    folder = next(HERE.parent.glob(f"**/{name}/instances.json")).parent
    instance = json.loads((folder / "instances.json").read_text())[0]
    # The duals of the matrix problems take seconds to derive, so their stored ones stand in.
    stored = [name, *folder.glob("dual.opt")] if folder.parent.name == "matrices" else None
    for problem in map(proofs.load_problem, stored) if stored else primal_and_dual(name):
        again, environment = proofs.parse_latex(to_paper(problem)), Environment.of(problem)
        assert lower(again.objective, environment) == lower(problem.objective, environment)
        assert value_in_cvxpy(to_cvxpy(again), instance["data"]) == pytest.approx(instance["value"], rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("cost", ["trace(2*K'inv(X)*K)", "trace(inv(X)*C)"])
def test_the_trace_of_a_fraction_has_the_same_value_in_cvxpy(cost):
    given = "given\n K in R^(n,k)\n C in R^(n,n), positive definite\nvariables\n X in R^(n,n), symmetric"
    problem = proofs.parse_problem(f"{given}\nminimize {cost} + trace(diag(diag(C))*X)")
    data = {"K": [[1, 0, 2], [3, 1, 1]], "C": [[2, 1], [1, 5]]}
    assert value_in_cvxpy(to_cvxpy(problem), data) == pytest.approx(
        numeric.solve_problem(problem, data).value, rel=1e-5
    )


@pytest.mark.parametrize(
    "cost",
    [
        "t/3 + t*log(sum(q[i]*exp(a[i]/t) for i in 1..n))",
        "t^2 + sum(t*abs((x[i] - a[i])/t)^(3/2) + t*exp(x[i]/t) - x[i] for i in 1..n)",
        "sum(x[i]*log(n*x[i]) - t*log(x[i]/t) + x[i] for i in 1..n) + (t - 1)^2",
        "sum(sqrt(1 + (x[i] - a[i])^2) + x[i]/(2 - x[i]) for i in 1..n) + sqrt(x'C*x) + t^2",
        "t - t*logdet(X/t) + trace(X) - 5*t",
        "trace((C + eye(n))*X) - 2*sum(sqrt(eigenvalues(X)))",
    ],
)
def test_a_perspective_or_another_spelling_has_the_same_value_in_cvxpy(cost):
    given = "given\n a in R^n\n q in R^n, q > 0\n C in R^(n,n), positive semidefinite\n"
    variables = "variables\n x in R^n\n t in R, t <= 2\n X in R^(n,n), symmetric\n"
    problem = proofs.parse_problem(f"{given}{variables}minimize {cost}")
    data = {"a": [1, -2], "q": [0.25, 0.5], "C": [[1, 2], [2, 4]]}
    value = numeric.solve_problem(problem, data).value
    assert value_in_cvxpy(to_cvxpy(problem), data) == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize("cost", ["c*sqrt(1 + x[1]^2) + x'x", "x'A*x"])
def test_cvxpy_refuses_a_term_that_the_data_turn_the_wrong_way(cost):
    given = "given\n c in R\n A in R^(n,n), symmetric\n"
    source = to_cvxpy(proofs.parse_problem(f"{given}variables\n x in R^n\nminimize {cost}"))
    with pytest.raises(Exception, match="DCP"):
        value_in_cvxpy(source, {"c": -1, "A": [[1, 2], [2, 1]]})


@pytest.mark.parametrize(
    "text",
    [
        "given\n a in R^n\nvariables\n t in R\nminimize t*log(sum(exp(a[i]/t) for i in 1..n))",
        "given\n K in R^(n,k)\nvariables\n t in R\nminimize t\nsubject to\n t*eye(k) >> K'K",
    ],
)
def test_an_exponent_gets_no_sign_and_a_size_is_no_index(text):
    problem = proofs.parse_problem(text)
    assert proofs.parse_latex(to_paper(problem)).setting.givens == problem.setting.givens


def test_names_and_titles_stay_text_in_python():
    problem = proofs.parse_problem(
        "given\n np in R\n lambda > 0\nvariables\n data in R\nminimize lambda*(data - np)^2 + data"
    )
    source = to_cvxpy(replace(problem, title='"""\nraise SystemExit #\\'))
    assert value_in_cvxpy(source, {"np": 1, "lambda": "1/2"}) == pytest.approx(0.5)


@pytest.mark.parametrize("objective", ["(1 - sqrt(x))^2", "x^3", "-sqrt(1 + x^2)", "-abs(x)"])
def test_what_cvxpy_would_reject_or_narrow_is_refused(objective):
    with pytest.raises(proofs.UndecidedError, match="CVXPY"):
        to_cvxpy(proofs.parse_problem(f"variables\n x in R\nminimize {objective}"))


def test_a_papers_mistake_is_named_with_its_line_and_a_counterexample(capsys):
    code, printed = run(capsys, "check", f"{PAPER}#eq:primal", f"{PAPER}#eq:dual", "--format", "json")
    result = json.loads(printed)
    (difference,) = result["differences"]
    assert (code, difference.startswith("Line 15: The quadratic term")) == (1, True)
    assert set(result["counterexample"]["data"]) == {"x", "y", "C"}
    assert "w in R^d" in result["reading"]["inferred"]


def test_a_mistake_has_its_own_line_in_each_copy_of_a_paper(capsys, tmp_path):
    for blank in (1, 4):
        (copy := tmp_path / f"copy{blank}.tex").write_text("\n" * blank + PAPER.read_text())
        _, printed = run(capsys, "check", f"{copy}#1", f"{copy}#2", "--format", "json")
        assert json.loads(printed)["differences"][0].startswith(f"Line {15 + blank}: ")


def test_a_papers_right_dual_is_proved_with_the_primals_givens(capsys, tmp_path):
    mended = tmp_path / "mended.tex"
    mended.write_text(PAPER.read_text().replace(r"- \sum_{i,j}", r"- \frac12 \sum_{i,j}"))
    code, printed = run(capsys, "check", f"{mended}#1", f"{mended}#2")
    assert (code, printed.startswith("The LaTeX at line 7 was read as follows.")) == (0, True)


def test_a_write_up_keeps_bold_transposes_and_the_names_of_multipliers(capsys):
    _, printed = run(capsys, "dual", f"{PAPER}#1", "--format", "latex")
    assert r"\alpha_i\alpha_j y_i y_j\mathbf{x}_i^T\mathbf{x}_j" in printed
    assert r"\top" not in printed


def test_standard_input_is_read_and_its_reading_is_shown_where_the_work_stops(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rb"\max_x \|Ax\|_1")))
    code, printed = run(capsys, "dual", "-")
    assert (code, "# Inferred: A in R^(m,n)" in printed) == (3, True)


@pytest.mark.parametrize(
    "cell", [r"\min_x x^2 \text{ s.t. } x \ge 1", "variables\n x in R\nminimize x^2\nsubject to\n x >= 1"]
)
def test_the_cell_magic_takes_either_language(cell):
    shell = InteractiveShell()
    proofs.load_ipython_extension(shell)
    dual = shell.run_cell_magic("zerogap", "", cell)
    assert numeric.solve_problem(dual.problem, {}).value == pytest.approx(1)
    assert "<math" in dual._repr_html_()


@pytest.mark.parametrize(
    ("criterion", "value"),
    [(r"\log\det", "n - nu + logdet(U)"), (r"\mathop{\bf tr}", "2*sum(sqrt(eigenvalues(U))) - nu")],
)
def test_an_optimal_design_as_books_set_it_has_its_dual(criterion, value):
    objective = criterion + r"\left(\sum_{i=1}^p \lambda_i v_i v_i^T\right)^{-1}"
    problem = proofs.parse_latex(rf"\min_\lambda {objective} \st \lambda \succeq 0, \mathbf{{1}}^T\lambda = 1")
    dual = proofs.derive_dual(problem).problem
    assert proofs.to_source(dual.objective) == value
    assert proofs.to_source(dual.constraints[-1]) == "v[i]'U*v[i] <= nu for i in 1..p"


@pytest.mark.parametrize(
    "objective",
    ["trace(X)^(-1)", "logdet(X)^2", "lambda_max(X)^(-1)", "log(1 + t)^2", "exp(t)^2", "trace(X + X')*(t + 1)"],
)
def test_what_follows_a_call_is_read_back_outside_it(objective):
    problem = proofs.parse_problem(f"variables\nX in R^(n,n), symmetric\nt in R\nminimize {objective} + trace(X) + t")
    assert proofs.parse_latex(to_paper(problem)).objective == problem.objective


def test_cases_and_unbounded_intervals_are_converted(capsys, tmp_path):
    (tmp_path / "a.tex").write_text(
        r"Given $a \in \mathbb{R}^n$, $u \in (0, +\infty)$ and $l \in (-\infty, 0]$, we solve \[ \min_x \sum_{i=1}^n"
        r" \begin{cases} x_i^2 & \text{if } a_i > l \text{ and } a_i \le u, \\ 2 x_i^2 & \text{otherwise}"
        r" \end{cases} \]"
    )
    code, printed = run(capsys, "convert", tmp_path / "a.tex")
    assert code == 0
    assert "u > 0\n  l <= 0" in printed
    assert "if(a[i] > l and a[i] <= u, x[i]^2, 2*x[i]^2)" in printed


def test_a_block_matrix_with_zeros_goes_to_cvxpy():
    given = "given\nF in R^(n,n), symmetric\nc in R^n\nvariables\nt in R\nminimize t\n"
    problem = proofs.parse_problem(f"{given}subject to\n[F, c, 0; c', t, 0; 0, 0, t] >> 0")
    assert value_in_cvxpy(to_cvxpy(problem), {"F": [[1, 0], [0, 2]], "c": [1, 2]}) == pytest.approx(3, rel=1e-5)


@pytest.mark.parametrize("objective", ["x^2", "-x^2"])
def test_the_dual_of_a_problem_is_not_told_as_that_of_an_equal_one_from_latex(objective):
    pasted = proofs.parse_latex(rf"\[ \min_{{x \in \mathbb{{R}}}} {objective} \quad \text{{s.t.}} \quad x^2 \le 7 \]")
    typed = proofs.parse_problem(proofs.to_source(pasted))
    assert typed == pasted
    assert [bool(proofs.derive_dual(each).primal.reading) for each in (pasted, typed, pasted)] == [True, False, True]
