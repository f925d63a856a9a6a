import re
from fractions import Fraction
from pathlib import Path

import pytest

from proofs import derive_dual, derive_kkt, load_problem, parse_problem, prove, prove_text, to_latex
from proofs.language.build import number
from proofs.language.parser import parse_expression
from proofs.writeup.derivations import dual_document, kkt_document
from proofs.writeup.document import Document, Table
from proofs.writeup.printing import render
from proofs.writeup.theorems import proofs_document, verdicts_document

CLAIMS = Path(__file__).parents[1] / "claims"
PROOF = """
notation
  small = "#1 is small"
given
  a in R
  b in R
define small(t) := t^2 <= 1
define hidden := a*b
assume
  first: small(a)
  second: small(b)
  unused: a + b + a*b + a^2*b + a*b^2 + a^3 <= 100

routine lemma young "Young's inequality": 2*a*b <= a^2 + b^2

theorem product "A product of small numbers": a*b <= 1
proof
  routine have named: hidden = a*b
  have a*b <= (a^2 + b^2)/2 by young, named
    <= 1 by first, second
end
"""


def text(document, detail="normal"):
    return " ".join(render(document, "text", detail=detail).split())


def test_the_svm_dual_shows_its_lagrangian_stationarity_and_double_sum():
    printed = text(dual_document(derive_dual(load_problem("svm_soft"))))
    assert "Sign convention." in printed
    assert "L(β, β₀, ξ, α, μ) =" in printed
    assert all(f"∂L/∂{variable} =" in printed for variable in ("β", "β₀", "ξᵢ"))
    assert "∑ᵢ₌₁ⁿ αᵢ − (1/(2nλ)) ∑ᵢ₌₁ⁿ ∑ⱼ₌₁ⁿ αᵢ αⱼ yᵢ yⱼ xᵢᵀxⱼ" in printed


def test_the_kkt_conditions_show_complementarity_before_and_after_elimination():
    printed = text(kkt_document(derive_kkt(load_problem("svm_soft"))))
    assert printed.count("μᵢ ξᵢ = 0") == printed.count("(1 − αᵢ)ξᵢ = 0") == 1
    assert "αᵢ(1 − yᵢ(βᵀxᵢ + β₀) − ξᵢ) = 0" in printed


def test_a_maximum_subtracts_its_constraints_and_is_bounded_above():
    printed = text(
        dual_document(derive_dual(parse_problem("variables\nx in R\nmaximize 6*x - x^2\nsubject to\nu: x <= 1")))
    )
    assert "subtracts these" in printed
    assert "an upper bound" in printed


def test_a_notation_reaches_every_formula_of_a_derivation():
    source = 'notation\nweights = "\\mathbf{w}"\n'
    source += "variables\nweights in R^d\nminimize norm(weights)^2\nsubject to\nsum(weights) = 1"
    printed = to_latex(derive_dual(parse_problem(source)))
    assert r"\lVert\mathbf{w}\rVert^2" in printed
    assert "weights" not in printed


def test_a_formula_and_a_problem_convert_to_latex():
    assert to_latex(parse_expression("beta0 + alpha[i]")) == r"\beta_0 + \alpha_i"
    assert r"\textup{subject to}" in to_latex(load_problem("lp_standard"))
    with pytest.raises(TypeError, match="not str"):
        to_latex("x")


def test_a_statement_keeps_the_hypotheses_that_it_uses_and_a_proof_gives_each_reason():
    printed = text(proofs_document(prove_text(PROOF)))
    assert "We say that t is small when t² ≤ 1." in printed
    assert "≤ 100" not in printed
    assert "a is small" in printed.partition("Proof.")[0]
    assert "by Young's inequality" in printed
    assert "hidden" not in printed


def test_the_full_detail_unfolds_routine_lemmas_and_steps():
    printed = text(proofs_document(prove_text(PROOF), "full"), "full")
    assert "Lemma 1 (Young's inequality)" in printed
    assert "by Lemma 1" in printed
    assert "hidden = a b" in printed


def test_a_routine_lemma_is_shown_where_it_is_all_there_is():
    assert "Lemma 1" in text(proofs_document(prove_text("given\nx in R\nroutine lemma small: x^2 >= 0")))


def test_a_refuted_claim_is_no_theorem_and_shows_its_counterexample():
    printed = text(proofs_document(prove_text("given\nx in R\ntheorem cancel: x/x = 1")))
    assert "Theorem" not in printed
    assert "Proof." not in printed
    assert '{"x": 0}' in printed


def test_a_proof_that_stops_says_where():
    printed = text(verdicts_document(prove_text("given\nx in R\nclaim x^2 >= 0\nproof\ntodo\nend", "draft")))
    assert "Undecided. draft:5" in printed


def test_a_proof_names_the_theorems_that_it_cites():
    printed = text(proofs_document(prove("svm.complementarity")))
    assert re.search(r"This rests on strong duality\s\[1\]", printed)


def test_the_laws_of_exp_are_listed_once_at_the_end():
    printed = text(proofs_document(prove(CLAIMS / "true_rbf_at_most_one.proof")))
    assert "rests on" not in printed
    assert printed.rpartition("Verdict")[2].count("Rudin") == 1


def told(lines):
    return text(proofs_document(prove_text(lines.replace("; ", "\n"))))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("given; x > 0; claim exists t > 0: t < x; proof; take x/2; end", "Take t = x/2."),
        ("given; x > 1; claim x > -1; proof; have a: x > 0; have x > -1 by a; end", "x > 0. Hence x > −1."),
        (
            "given; x in R; claim abs(x) >= 0; proof; cases; case x >= 0; have abs(x) = x; case x < 0; end; end",
            "If x ≥ 0, we have |x| = x. The case x < 0 is immediate.",
        ),
        (
            "given; x in R; claim x > 1 iff 2*x > 2; proof; have x > 1 implies 2*x > 2; proof; suppose x > 1; end; "
            "have 2*x > 2 implies x > 1; proof; suppose 2*x > 2; end; end",
            "Proof. Suppose that x > 1. Conversely, suppose that 2x > 2.",
        ),
        (
            "given; x in R; claim x > 1 iff 2*x > 2; proof; have x > 1 implies 2*x > 2; proof; suppose a: x > 1; "
            "conclude by a; end; end",
            "Suppose that x > 1. Then the implication follows from x > 1.",
        ),
        (
            "given; x in R; claim abs(x) >= 0; proof; cases; case x >= 0; otherwise; end; end",
            "Proof. The case x ≥ 0 and the remaining case are immediate.",
        ),
        ("given; x > 0; claim x >= 0; proof; obtain k in 1..1 such that k > 0; end", "Proof. There is k"),
        (
            'notation; big = "#1 is big"; given; x in R; define big(t) := t > 9; assume; h: big(x); claim x > 0; '
            "proof; conclude by h; end",
            "follows from the fact that x is big.",
        ),
        ("given; u_lower > 0; u_upper > 0; claim u_lower + u_upper > 0", "u_{lower} + u_{upper} > 0"),
        ("given; K in R^(2,2), symmetric; claim K = K'", "Let K ∈ ℝ²ˣ² be symmetric."),
        (
            "given; L > 0; f: R^d -> R, convex, smooth(L); claim convex(f) and smooth(f, L)",
            "Let L > 0, and let f : ℝᵈ → ℝ be convex and L-smooth, where d is",
        ),
        ("given; p in R^m, distribution; claim p[1] >= 0", "Let p be a distribution on {1, …, m}, where m is"),
        (
            "define x[0] := 1; define h[t] := x[t]/2 for t in 0..T-1; define x[t+1] := h[t] for t in 0..T-1; "
            "claim x[1] = 1/2",
            "Define x by x₀ = 1, hₜ = xₜ/2",
        ),
        ("given; a in R^n; claim sum(if(a[i] > 0, 1, 0) for i in 1..n) <= n", "|{1 ≤ i ≤ n : aᵢ > 0}| ≤ n"),
        (
            "import exp; given; x in R; claim exp(x) >= 1 + x; proof; conclude by exp.tangent(x, 0); end",
            "follows from the convexity of exp.",
        ),
        (
            "given; a[i] >= 1 for i in 1..n; claim a[1] >= 0; proof; have a[i] >= 0 for i in 1..n; proof; "
            "fix i in 1..n; have a[i] >= 1; >= 0; end; end",
            "Proof. For i ∈ {1, …, n}, aᵢ ≥ 1 ≥ 0",
        ),
        ("claim forall s in R, t in R: s < t implies s <= t", "s ≤ t for all s, t ∈ ℝ with s < t."),
        ("given; t in R; claim t^2 >= 0 and (t > 0 or t <= 0) implies t = t", "t² ≥ 0, and either t > 0 or t ≤ 0,"),
    ],
)
def test_logic_is_worded_as_in_a_textbook(lines, words):
    assert words in told(lines)


def test_a_long_fraction_in_a_table_stays_whole():
    table = Table((), (("Value", number(Fraction(699718810890719, 63235954080000))),))
    assert "699718810890719/63235954080000" in text(Document(None, (table,)))


def test_each_section_states_its_own_givens():
    section = "section; given; x > 0; y > 0; z > 0; lemma {}: x + y + z > 0; end; "
    assert told(section.format("a") + section.format("b")).count("Let x > 0, y > 0 and z > 0.") == 2


def test_a_reason_is_never_taken_for_a_result_that_is_still_to_be_proved():
    proof = "; proof; conclude by square(x); end; "
    printed = told(f"given; x in R; lemma first: x^2 + 1 > 0{proof}lemma square: forall t in R: t^2 + x^2 >= 0{proof}")
    assert printed.count("follows from the sign of a square") == 2


def test_a_function_in_a_reason_is_not_taken_for_the_result_of_that_name():
    lines = "given; x > 0; lemma exp: x >= 0; claim x*exp(x) > 0; proof; have a: 2*x > x; conclude by exp(x)*a; end"
    assert told(lines).count("Lemma 1") == 1
