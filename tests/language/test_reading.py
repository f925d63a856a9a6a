"""What a file means, and what is said of one that has no meaning."""

from fractions import Fraction
from pathlib import Path

import pytest
from proof_texts import parse_claim

from proofs.language.errors import InputError
from proofs.language.parser import parse_declaration, parse_expression, parse_statement
from proofs.language.scope import Scope
from proofs.language.source import to_source
from proofs.language.syntax import Problem, Setting
from proofs.library import load_problem, problem_names, source_of
from proofs.reading.evaluation import evaluate
from proofs.reading.reader import parse_problem

TESTS = Path(__file__).parent.parent
HEAD = """given
  A in R^(m,n)
  y[i] in R  for i in 1..n
  lambda > 0
variables
  x in R^n
  t in R
minimize """


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-3^2", -9),
        ("(-3)^2", 9),
        ("2^3^2", 512),
        ("2^-1", Fraction(1, 2)),
        ("8/4/2", 1),
        ("8/(4/2)", 4),
        ("1/2*4", 2),
        ("7 - (2 + 1)", 4),
        ("7 - 2 - -1", 6),
        ("0.1 + .2 + 1e-1", Fraction(2, 5)),
        ("sum(i for i in 1..3)*2", 12),
        ("sum(i for i in 3..1)", 0),
        ("sum(sum(i for i in 1..i) for i in 1..3)", 10),
        ("prod(j for i in 1..2, j in i..3)", 36),
        ("binomial(5, 2) + floor(-1/2) + if(1 < 2 and not 2 = 3, 1, 0)", 10),
    ],
)
def test_an_expression_has_its_usual_value_also_after_printing(text, value):
    expr = parse_expression(text)
    assert evaluate(expr, {}, Scope()) == value
    assert evaluate(parse_expression(to_source(expr)), {}, Scope()) == value


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("λ·x² − β₀ ≤ a’b", "lambda*x^2 - beta0 <= a'b"),
        ("Σ × t⁻¹ ≥ ‐µ", "Sigma*t^-1 >= -mu"),
        ("aᵀb\u00a0==\t𝐱′ y\u200b", "a'*b = x'*y"),
        ("norm(v, ∞) ≠ ϵ", "norm(v, inf) != epsilon"),
        ("∀ i ∈ 1…n: ¬ β̂[i] > 0 ⇒ a < b", "(not (betahat[i] > 0) implies a < b) for i in 1..n"),
        ("a < b or c < d and e < f", "a < b or (c < d and e < f)"),
        ("exists w in R^d: w'x[i] > 0 for i in 1..n", "exists w in R^d: (forall i in 1..n: w'x[i] > 0)"),
    ],
)
def test_two_spellings_give_one_tree(typed, plain):
    assert parse_statement(typed) == parse_statement(plain)


@pytest.mark.parametrize(
    "text",
    [
        "Q[g] in R^(n,n), positive definite for g in 1..G",
        "0 < tau < 1",
        "y[i,j] in {-1, 1} for i in 1..n, j in 1..i",
        "m in Z, m >= 0",
        "pick[t] in 1..n for t in 0..m",
        "v in R^(d+1)",
    ],
)
def test_a_declaration_prints_as_it_was_written(text):
    assert to_source(parse_declaration(text)) == text


def test_a_family_takes_its_ranges_in_the_order_of_its_indices():
    swapped = parse_declaration("c[i,j] in ℝ for j in 1..n, i in 1..m")
    assert swapped == parse_declaration("c[i,j] in R for i in 1..m, j in 1..n")


def test_no_word_of_an_extension_is_reserved():
    words = [
        "floor",
        "pi",
        "if",
        "or",
        "and",
        "not",
        "forall",
        "exists",
        "implies",
        "notation",
        "Z",
        "R",
        "inf",
        "prod",
    ]
    givens = "\n".join(f"{word} > 0" for word in words)
    text = (
        f"given\n{givens}\nvariables\nx in R\nminimize {' + '.join(words)}\nsubject to\nnot -1 <= x + or\niff: x <= and"
    )
    problem = parse_problem(text)
    assert [given.name for given in problem.setting.givens] == words
    assert [to_source(each) for each in problem.constraints] == ["not - 1 <= x + or", "iff: x <= and"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t").replace(" + ", "\u00a0+ # goes on\n\n"),
        lambda text: text.replace('"Soft', "“Soft").replace('machine"', "machine”").replace("'", "’"),
        lambda text: text.replace("given", "given:").replace("minimize", "minimise\n").rstrip(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_problem(change, tmp_path):
    (tmp_path / "svm.opt").write_bytes(change(source_of("svm_soft").text).encode())
    assert load_problem(tmp_path / "svm.opt") == load_problem("svm_soft")


def test_every_problem_reads_back_from_its_source_at_any_width():
    problems = [*map(load_problem, problem_names()), *map(load_problem, sorted(TESTS.glob("cases/*/*/dual.opt")))]
    assert len(problems) >= 60
    for problem in problems:
        text = to_source(problem, width=70)
        assert parse_problem(text) == problem
        assert max(len(line) for line in text.split("\n")[1:]) <= 70


def test_a_title_and_a_notation_stay_text():
    text = 'title "50% \\input{x} # \\"a\\""\nnotation\n  xs = "x^*"\nvariables\n  xs in R\nminimize xs^2'
    problem = parse_problem(text)
    assert (problem.title, problem.notation) == ('50% \\input{x} # "a"', (("xs", "x^*"),))
    assert parse_problem(to_source(problem)) == problem


def test_a_size_that_no_shape_shows_survives_printing():
    dual = Problem(Setting(("n",)), (parse_declaration("nu in R"),), "maximize", parse_expression("-n*nu^2/4 - nu"))
    assert parse_problem(to_source(dual)).setting.sizes == ("n",)
    assert parse_problem("variables\n nu in R\nmaximize -n*nu^2/4 - nu", sizes=["d", "n"]) == dual


def test_a_claim_finds_the_sizes_in_its_ranges():
    setting, _ = parse_claim("claim sum(i for i in 1..n) = n*(n + 1)/2")
    assert setting == Setting(("n",))


@pytest.mark.parametrize(
    ("objective", "place", "words"),
    [
        ("t^2 )+ 7", ")", "closes no bracket"),
        ("(t + 1", "(", "never closed"),
        ("\x1b[31mt", "\x1b", "invisible character U+001B"),
        ("2t", "t", "2*t"),
        ("x^T*x", "x^T", "x'y"),
        ("x^T x", "x", "x'y"),
        ("t**2", "*", "with `^`"),
        ("||x||", "|", "norm(w)"),
        ("t\ns.t. t >= 0", "s.t.", "subject to"),
        ("lamda*t", "lamda", "Did you mean `lambda`"),
        ("sum(y_i for i in 1..n)", "y_i", "y[i]"),
        ("sum(y[i], i in 1..n)", "i in 1..n", "no comma"),
        ("lambda(t + 1)", "lambda(t + 1)", "not a function"),
        ("ln(t)", "ln(t)", "log(t)"),
        ("norm(x + t)", "x + t", "t*ones(n)"),
        ("x*x", "x*x", "Did you mean x'x"),
        ("norm(A'x)", "A'x", "Did you mean A*x"),
        ("x'x^2", "x^2", "(a'b)^2"),
        ("A*x", "A*x", "must be a scalar"),
        ("t/0", "t/0", "divides by 0"),
        ("t\n + 1", "+ 1", "end it with the operator"),
        ("x[1.5]", "1.5", "whole number"),
        ("x[0]", "x[0]", "counted from 1"),
        ("x[2]", "x[2]", "2 <= n"),
        ("sum(y[i+1] for i in 1..n)", "y[i+1]", "i + 1 <= n"),
        ("sum(y[i] for i in 1..m)", "y[i]", "i <= n"),
        ("sum(sum(y[i] for i in 1..i+1) for i in 1..n)", "y[i]", "i <= n"),
        ("sum(x[n] for n in 1..n)", "n in 1..n", "already a size"),
        ("t\nsubject to\n t > 0", "t > 0", "cannot use `>`"),
        ("t\nsubject to\n A*x <= x", "A*x <= x", "cannot compare"),
        ("t\nsubject to\n lambda: t >= 0", "lambda: t >= 0", "already in use"),
        ("t\nsubject to\n u[i]: t >= 0", "u[i]", "has no range"),
        ("t\nsubject to\n x[i] >= 0, i in 1..n", ",", "no comma"),
        ("t\nassume\n t >= 0", "t >= 0", "is a variable"),
        ("t\nmaximize t", "maximize", "one objective"),
    ],
)
def test_a_slip_is_shown_with_its_place_and_its_mend(objective, place, words):
    with pytest.raises(InputError) as error:
        parse_problem(HEAD + objective, "p.opt")
    assert error.value.span.text == place
    assert words in str(error.value)


def test_an_error_shows_the_line_and_a_caret():
    with pytest.raises(InputError) as error:
        parse_problem(HEAD + "λ*t + μ", "p.opt")
    assert str(error.value).split("\n")[:3] == [
        "p.opt:8:16: `mu` is not declared",
        "  minimize λ*t + μ",
        " " * 17 + "^",
    ]


@pytest.mark.parametrize(
    ("assumption", "objective"),
    [
        ("n >= 2", "x[2] + y[n-1]"),
        ("m <= n", "sum(y[i] for i in 1..m)"),
        ("n >= 1", "sum(x[i]*x[j] + y[n+1-i] for i in 1..n, j in i+1..n)"),
        ("n >= 1", "sum(if(i > 1, y[i-1], 0) for i in 1..n)"),
    ],
)
def test_ranges_conditions_and_assumptions_keep_an_index_in_range(assumption, objective):
    assert parse_problem(f"{HEAD}{objective}\nassume\n{assumption}").objective == parse_expression(objective)


@pytest.mark.parametrize(
    "objective",
    [
        "t^65",
        "(t^8)^9",
        "9^9^9",
        "((10^60)^60)^60",
        "1e999999999999*t",
        "1" * 5000,
        "(" * 500 + "t" + ")" * 500,
        "*".join("t" * 500),
        "+".join("t" * 6000),
        "t" + " " * 500_000,
        "sum(t for i in 1..1000000000)",
        "sum(t for " + ", ".join(f"i{k} in 1..n" for k in range(13)) + ")",
    ],
    ids=lambda objective: objective[:12],
)
def test_input_past_a_limit_is_refused(objective):
    with pytest.raises(InputError, match="limit"):
        parse_problem(HEAD + objective)


@pytest.mark.parametrize(
    ("target", "words"),
    [("svm_sof", "Did you mean `svm_soft`"), ("absent.opt", "cannot read"), ("lasso.dual", "neither a file nor")],
)
def test_an_unknown_target_is_explained(target, words):
    with pytest.raises(InputError, match=words):
        load_problem(target)


def test_a_file_that_is_not_utf8_is_named_with_its_line(tmp_path):
    (tmp_path / "p.opt").write_bytes('variables\ntitle "é"'.encode("cp1252"))
    with pytest.raises(InputError, match=r"p\.opt:2: this is not UTF-8"):
        load_problem(tmp_path / "p.opt")


@pytest.mark.parametrize("line", ["(X - 1)*2 >= 0", "-X <= -1", "+X >= 1", "[X, 1; 1, X] >> 0"])
def test_a_line_beside_its_heading_can_open_with_a_sign_or_a_bracket(line):
    lines = "given c in R\nassume{0}{1}\nvariables x in R\nminimize x\nsubject to{0}{2}"
    beside, below = (lines.format(gap, line.replace("X", "c"), line.replace("X", "x")) for gap in (" ", "\n"))
    assert parse_problem(beside) == parse_problem(below)


def test_a_constraint_can_open_with_a_name_that_is_also_a_heading():
    problem = parse_problem("given title in R\nvariables x in R\nminimize x\nsubject to\ntitle + x >= 0")
    assert [to_source(each) for each in problem.constraints] == ["title + x >= 0"]
