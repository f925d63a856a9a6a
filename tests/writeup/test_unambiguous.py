"""Two different things never print alike."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cache

import pytest

from proofs import InputError, derive_dual, derive_kkt, parse_problem, prove_text
from proofs.language.source import to_source
from proofs.language.syntax import Add, Call, Divide, Multiply, Name, Negate, Power
from proofs.writeup.conversions import to_opt
from proofs.writeup.derivations import dual_document, kkt_document, problem_document
from proofs.writeup.mathematics import plain
from proofs.writeup.mathematics.expressions import Style, expression
from proofs.writeup.printing import render
from proofs.writeup.theorems import proofs_document, verdicts_document

FUNCTIONS = {"abs": abs, "sqrt": math.sqrt, "log": math.log}
BINARY = {
    Multiply: lambda a, b: a * b,
    Divide: lambda a, b: a / b,
    Power: math.pow,
    (lambda a, b: Add((a, b))): lambda a, b: a + b,
}


@cache
def valued_trees(size):
    """Every tree in one name with this many nodes, and its value at a number, where it has one."""
    if size == 1:
        return [(Name("x"), 2.3)]
    options = [(Negate(tree), lambda v: -v, value) for tree, value in valued_trees(size - 1)]
    options += [(Call(name, (t,)), f, v) for name, f in FUNCTIONS.items() for t, v in valued_trees(size - 1)]
    for left in range(1, size - 1):
        pairs = [(a, b) for a in valued_trees(left) for b in valued_trees(size - 1 - left)]
        options += [(make(a[0], b[0]), f, a[1], b[1]) for make, f in BINARY.items() for a, b in pairs]
    found = []
    for tree, function, *values in options:
        try:
            found.append((tree, function(*values)))
        except (ValueError, ZeroDivisionError, OverflowError):
            continue
    return found


def test_small_expressions_that_print_alike_in_a_terminal_have_one_value():
    printed = defaultdict(list)
    for tree, value in (pair for size in range(1, 7) for pair in valued_trees(size)):
        printed[plain.source(expression(tree, Style("terminal")))].append((tree, value))
    assert len(printed) > 3000
    for text, ((first, value), *others) in printed.items():
        for tree, other in others:
            assert other == pytest.approx(value), (text, to_source(first), to_source(tree))


@pytest.mark.parametrize("fence", ["abs", "norm"])
def test_nested_bars_differ_from_bars_side_by_side(fence):
    def shown(objective):
        shape = "R^n" if fence == "norm" else "R"
        problem = parse_problem(f"variables\na in {shape}\nb in {shape}\nc in {shape}\nminimize {objective}")
        return plain.source(expression(problem.objective, Style("terminal")))

    bar = "|" if fence == "abs" else "‖"
    assert shown(f"{fence}(a*{fence}(b))").replace(" ", "") == "|(a|b|)|".replace("|", bar)
    assert shown(f"{fence}({fence}(b)*a)").replace(" ", "") == "||b|a|".replace("|", bar)


CLAIM = "given\ns > 0\nt < 0\ndefine f(u) := u\ndefine g(u) := u - 1\nclaim s > t and f(s) > g(s)"


@pytest.mark.parametrize("notation", ['s = "\\xi"\nt = "\\xi"', 's = "xi"\nt = "\\xi"', 's = "t"', 'f = "h"\ng = "h"'])
@pytest.mark.parametrize("format_", ["text", "latex", "html", "markdown"])
def test_a_notation_that_makes_two_names_alike_is_refused(notation, format_):
    with pytest.raises(InputError, match="print alike"):
        render(verdicts_document(prove_text(f"notation\n{notation}\n{CLAIM}")), format_)


def test_a_notation_that_a_terminal_cannot_show_gives_way_to_the_name():
    problem = parse_problem('notation\ncost = "\\mathbf{c}"\ngiven\ncost in R\nvariables\nc in R\nminimize cost*c')
    assert "cost c" in render(problem_document(problem), "text")
    assert "\\mathbf{c}" in render(problem_document(problem), "latex")


def claim_text(lines, document=verdicts_document):
    return " ".join(render(document(prove_text(lines.replace("; ", "\n"))), "text").split())


def problem_text(lines):
    return render(problem_document(parse_problem(lines.replace("; ", "\n"))), "text")


@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        ("define tr(M in R^(2,2)) := 0; claim tr(eye(2)) < trace(eye(2))", "tr(𝐈₂) < trace(𝐈₂)"),
        ("define factorial(t) := -1; define ceil(t) := 0; claim factorial(3) < ceil(1)", "factorial(3) < ceil(1)"),
        ("define f(k in Z) := k - floor(k); claim f(1) = 0", "for all k ∈ ℤ"),
        ("given; A in R^(n,n); define B := 2*A; claim sum(B) = 2*sum(A)", "sum(B) = 2𝟏ᵀA𝟏"),
        ("given; A in R^(n,n); claim sum(max(0, A)) >= 0", "𝟏ᵀ max(0, A)𝟏"),
        ("given; A in R^(n,n); claim exp(A) = exp(A)", "exp^{∘}(A)"),
        ("given; a in R^n; claim sum(a[i]^2 for i in 1..n if i != 1) >= 0", "∑_{1≤i≤n,i≠1}"),
        ("given; A in R^(n,n); claim trace(A)^2 >= 0", "(tr(A))²"),
        ("given; f: R -> R, differentiable; claim grad(f)(0)^2 >= 0", "(∇f(0))²"),
        ("claim sum(i for i in 1..n if i = 1 or i = n) >= 0", "∑_{1≤i≤n,(i=1 or i=n)}"),
        ("given; A subset 1..n; B subset A; claim forall i in B: i in A", "i ∈ A for all i ∈ B"),
        ("given; A subset 1..n; B subset 1..n; claim sum(abs(A - B)) >= 0", "abs(A − B)"),
        ("define size(t) := -t; claim size(1) < 0", "size(1) < 0"),
        ("given; M: R -> R^(n,n); claim exp(M(0)) = exp(M(0))", "exp^{∘}(M(0))"),
        ("given; f: R -> R; define subgradient(a, b, c) := a = a; claim subgradient(5, 1, f(0))", "(5, 1, f(0))"),
        ("given; f1: R -> R; f_1 in R; claim f1(f_1 + 1) = f1(1 + f_1)", "f₁(f_1 + 1)"),
        (
            "given; f1: R -> R, differentiable; f_1: R -> R, differentiable; claim 0*grad(f1)(0) = 0*grad(f_1)(0)",
            "∇f_1(0)",
        ),
        ("define smooth(g: R -> R, c) := g(0) = c; define h(t) := t; claim smooth(h, 0)", "smooth(h, 0)."),
    ],
)
def test_a_claim_is_not_printed_as_another(lines, shown):
    assert shown in claim_text(lines)


HALVING = "define x[0] := 2; define x[t+1] := x[t]/2 for t in 0..T-1; "


@pytest.mark.parametrize("document", [verdicts_document, proofs_document])
@pytest.mark.parametrize(
    ("lines", "shown"),
    [
        (HALVING + "claim x[1] = x[1]; claim x[1] = 1", "Define x by"),
        (
            "define x[0] := 1; define v[0] := 0; define x[t+1] := x[t] for t in 0..T-1; "
            "define v[t+1] := x[t] for t in 0..T-1; claim x[0] = 1; claim v[1] = x[0]",
            "Define x and v by",
        ),
        (HALVING + "claim T >= 1; claim x[1] = 1", "Define x by"),
        (HALVING + "define y[0] := 0; define y[t+1] := x[t] for t in 0..T-1; claim y[0] = 0", "Define x by"),
        (
            "given; f: R -> R, differentiable; define x[0] := 1; define x[t+1] := grad(f)(x[t]) for t in 0..T-1; "
            "claim x[0] = 1",
            "f : ℝ → ℝ be differentiable",
        ),
    ],
)
def test_a_name_is_printed_with_what_gives_it_its_meaning(lines, shown, document):
    assert shown in claim_text(lines, document)


def test_a_property_called_subgradient_does_not_say_what_a_subdifferential_is():
    text = "given\nf: R -> R, convex\ndefine subgradient(a, b, c) := a = a\nclaim 5 in subdifferential(f)(0)"
    assert prove_text(text).verdict != "proved"


def test_an_index_in_a_reason_is_not_taken_for_the_result_of_that_name():
    lines = (
        "given; a[i] >= 0 for i in 1..n; claim k: n >= 1; claim sum(a) >= 0; "
        "proof; have h: a[i] >= 0 for i in 1..n; conclude by sum(h[k] for k in 1..n); end"
    )
    assert claim_text(lines, proofs_document).count("Claim 1") == 1


def test_a_function_with_a_star_differs_from_a_conjugate():
    lines = "given; f: R -> R, convex; fstar: R -> R, convex; variables; x in R; minimize conjugate(f)(x) + fstar(x)"
    assert "f*(x) + fstar(x)" in problem_text(lines)


def test_kkt_conditions_say_what_a_matrix_multiplier_and_its_blocks_are():
    text = "given\nA in R^(n,n), symmetric\nb in R^n\nvariables\nt in R\nx in R^n\nminimize t + b'x\nsubject to\n"
    printed = render(kkt_document(derive_kkt(parse_problem(text + "Z: [A, x; x', t] >> 0"))), "text")
    assert all(each in printed for each in ("Z ∈ ℝ⁽ⁿ⁺¹⁾ˣ⁽ⁿ⁺¹⁾ symmetric", "Z = [Z₁₁, Z₁₂; Z₁₂ᵀ, Z₂₂]", "1 − Z₂₂ = 0"))


def test_a_dual_function_that_is_simplified_later_is_stated_with_its_edge():
    lines = (
        "given; l in R^n; rho in R; variables; p[i] >= 0 for i in 1..n; maximize l'p; subject to; "
        "t: sum(p[i]*log(p[i]) for i in 1..n) <= rho; nu: sum(p) = 1"
    )
    printed = render(dual_document(derive_dual(parse_problem(lines.replace("; ", "\n")))), "text")
    assert "t > 0 or (t = 0 and" in printed


def test_a_size_that_plays_no_part_is_left_out():
    assert claim_text("given; a in R; v in R^m; claim a^2 >= 0").startswith("Claim 1 (claim). Let a ∈ ℝ. Then")


def test_json_has_a_given_function_among_the_givens_with_its_values():
    printed = prove_text("given\nF: R -> R^d\nclaim F(0) = F(0)").results[0].to_json()
    assert (printed["givens"], printed["definitions"]) == (["F: R -> R^d"], [])


def test_a_given_that_two_lemmas_need_is_stated_outside_both():
    assert claim_text("given; x > 0; lemma a: x >= 0; lemma b: x != 0").startswith("Let x > 0. Lemma 1")


def test_a_disjunction_among_conditions_has_a_line_of_its_own():
    lines = problem_text("variables; x in R; t in R; minimize x^2/t").splitlines()
    assert "t > 0 or x = 0." in map(str.strip, lines)


def test_a_program_shows_the_bounds_that_its_variables_are_declared_with():
    assert "over x ≥ 0, t." in " ".join(problem_text("variables; t in R; x >= 0; minimize x + t^2").split())


def test_the_domain_of_a_named_conjugate_is_where_it_is_below_infinity():
    assert "f*(s) < ∞" in problem_text("define f(t >= 0) := t*exp(t); variables; s in R; minimize conjugate(f)(s)")


@pytest.mark.parametrize(
    ("definition", "objective"),
    [
        ("f(k in Z) := k^2", "x[1]^2 + f(n)"),
        ("f(u in R^m) := norm(u)^2", "norm(x)^2 + f(b)"),
        ("f(s, t) := s*t/2", "x'x/2 + f(x[1], 3)"),
        ("f[i] := abs(b[i]) for i in 2..m", "sum(abs(b[i]) for i in 1..m) + sum(f[j] for j in 2..m)"),
    ],
)
def test_a_definition_names_only_what_its_parameters_allow(definition, objective):
    problem = parse_problem(f"given\nb in R^m\ndefine {definition}\nvariables\nx in R^n\nminimize {objective}")
    assert f"minimize {objective}\n" in to_source(problem)


def test_a_file_states_the_side_of_a_pole_that_no_constraint_forces():
    derived = replace(parse_problem("variables\nx in R\nminimize 1/x^2 + x\nsubject to\nx >= 1"), constraints=())
    assert [to_source(each) for each in parse_problem(to_opt(derived)).constraints] == ["x >= 0"]


def test_an_infimum_is_stated_with_the_open_domain_of_its_value():
    dual = derive_dual(parse_problem("variables\nx in R\nminimize -log(x)\nsubject to\nu: x <= 1"))
    assert "It is finite only where u > 0" in " ".join(render(dual_document(dual), "text").split())


def test_kkt_conditions_that_take_the_ends_of_a_chain_apart_say_that_they_differ():
    chain = "u[i+1] - u[i] = 1 for i in 1..n-1"
    kkt = derive_kkt(parse_problem(f"variables\nu in R^n\nminimize norm(u)^2\nsubject to\n{chain}"))
    assert "(KKT conditions). If n ≥ 2, variables" in render(kkt_document(kkt), "text")


def test_a_written_side_keeps_its_filter_on_the_outer_index():
    head = "variables x in R^n\nminimize "
    problem = parse_problem(f"{head}sum(sum(1/x[i] for i in 1..n) for i in 1..n if i > 1) + 1/x[1]")
    opposed = replace(problem, constraints=parse_problem(f"{head}0\nsubject to x <= -1").constraints)
    assert "x[j] >= 0  for i in 1..n, j in 1..n if i > 1" in to_opt(opposed)
