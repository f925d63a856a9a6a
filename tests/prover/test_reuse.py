"""Results and definitions can be used again: in sums and products, at other values, and from other files."""

import pytest
from proof_texts import refused, results, stopped, verdicts

from proofs import InputError, prove, prove_text, to_source
from proofs.writeup.printing import render
from proofs.writeup.theorems import proofs_document, verdicts_document

TOOLS = """
notation
  energy = "E"
define twice(t) := 2*t
define energy(t) := twice(t)*t
define small(t) := energy(t) <= 2
section
given
  u in R
  eps > 0
lemma young: 2*u <= eps*u^2 + 1/eps
lemma bounded: small(u) implies u <= 1
end
"""


def with_tools(text, folder, tools=TOOLS):
    (folder / "tools.proof").write_text(tools)
    (folder / "main.proof").write_text(f'import "tools.proof"\n{text}')
    return prove(folder / "main.proof")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (
            "2*sum(i*a[i] for i in 1..n) <= sum(i*(3*a[i]^2 + 1/3) for i in 1..n)",
            "sum(i*tools.young(u := a[i], eps := 3) for i in 1..n)",
        ),
        (
            "sum(i*exp(a[i]) for i in 1..n) >= sum(i*(1 + a[i]) for i in 1..n)",
            "sum(i*cited exp_tangent(a[i]) for i in 1..n)",
        ),
        ("n*exp(a[1])*exp(a[n]) > 0", "n*cited exp_positive(a[1])*cited exp_positive(a[n])"),
    ],
)
def test_an_imported_or_cited_result_is_summed_and_multiplied_like_a_fact(claim, reason, tmp_path):
    found = with_tools(f"given\na[i] in R for i in 1..n\nclaim {claim}\nproof\nconclude by {reason}\nend", tmp_path)
    assert found.verdict == "proved"
    assert "q" not in render(proofs_document(found), "text").split("Proof.")[1].split("□")[0].split()


def test_a_fault_in_a_combination_is_shown_in_the_authors_text():
    text = "claim 1 = 1\nproof\nconclude by 2*cited exp_positive(z)  # here\nend"
    assert "2*cited exp_positive(z)" in refused(text)


def test_an_import_brings_its_definitions_and_their_notation(tmp_path):
    text = "given\nx in R\nassume\nh: small(x)\nclaim x <= 1\nproof\nconclude by tools.bounded(u := x), h\nend"
    found = with_tools(text, tmp_path)
    assert found.verdict == "proved"
    assert [each["name"] for each in found.results[0].to_json()["definitions"]] == ["twice", "energy", "small"]
    assert "E(t) = " in render(verdicts_document(found), "text")


@pytest.mark.parametrize(
    "text",
    [
        "define energy(t) := 0\nclaim energy(3) = 0",
        "define twice(t) := 0\nclaim energy(3) = 18 and twice(3) = 0",
        "given\ntwice > 0\nclaim energy(1)*twice > 0",
        "claim sum(1 for i in 1..energy) = energy",
        "claim 2 = 2\nproof\nlet twice := 7\nhave twice = 7\nend",
        "claim 2 = 2\nproof\nhave energy(1) = 2\nend",
    ],
)
def test_a_files_own_names_hide_imported_ones_and_change_none_of_them(text, tmp_path):
    assert with_tools(text, tmp_path).verdict == "proved"


def test_a_file_of_definitions_alone_can_be_imported(tmp_path):
    assert with_tools("claim half(4) = 2", tmp_path, "define half(t) := t/2").verdict == "proved"


def test_a_name_that_an_import_defines_in_two_ways_is_refused(tmp_path):
    tools = "section\ndefine c := 1\nclaim c = 1\nend\nsection\ndefine c := 2\nclaim c = 2\nend"
    with pytest.raises(InputError, match="two ways"):
        with_tools("claim c > 0", tmp_path, tools)


def test_a_hypothesis_can_bound_a_size_that_only_a_later_range_shows():
    assert verdicts("assume\nn >= 2\nclaim sum(i for i in 1..n) >= n + 1") == ["proved"]
    assert "not declared" in refused("assume\nx >= 2  # here\nclaim x >= 1")


def test_the_goal_of_an_induction_step_has_its_numbers_added_up():
    claim = "claim sum(i for i in 1..n+1) >= (n - 1)*(n + 1)/2"
    failure = stopped(f"{claim}\nproof\ninduction on k in 1..n\nbase\nstep\ntodo  # here\nend\nend").failure
    assert to_source(failure.goal) == "sum(i for i in 1..k+2) >= k*(k + 2)/2"


@pytest.mark.parametrize(
    ("reason", "named"),
    [
        ("root(x)", "`root(x)` needs `x >= 0`"),
        ("2*root(x)", "premise `x >= 0`"),
        ("cited exp_of_log(x)", "needs `x > 0`"),
        ("positive(c := x - 1)", "hypothesis `c > 0`"),
    ],
)
def test_a_result_that_does_not_apply_names_the_premise_that_is_missing(reason, named):
    earlier = "section\ngiven\nc > 0\nlemma positive: c^3 > 0\nend\nlemma root: forall t >= 0: sqrt(t)^2 = t\n"
    step = f"have sqrt(x^2) = x by {reason}  # here"
    assert named in stopped(f"{earlier}given\nx in R\nclaim x = x\nproof\n{step}\nend").failure.cause


def test_a_printed_statement_lists_only_the_hypotheses_that_it_uses():
    text = "given\nx in R\ny in R\nassume\nx > 17\ny > 23\nclaim x > 0\nclaim y > x"
    first, second = render(verdicts_document(prove_text(text)), "text").split("Claim 2")
    assert "17" in first
    assert "23" not in first
    assert "23" in second
    assert len(results(text)[0].to_json()["hypotheses"]) == 2


INVERTIBLE = "(forall v in R^d: ({0})*v = 0 implies v = 0)"


def test_a_result_about_an_inverse_holds_of_any_matrix_and_under_an_index():
    general = f"lemma undone: {INVERTIBLE.format('M')} implies M*inv(M) = eye(d)"
    each = f"claim {INVERTIBLE.format('A + i*B')} implies (A + i*B)*inv(A + i*B) = eye(d) for i in 1..n"
    used = f"claim {INVERTIBLE.format('A + B')} implies (A + B)*inv(A + B) = eye(d)"
    used += "\nproof\nconclude by undone(M := A + B)\nend"
    text = f"section\ngiven\nM in R^(d,d)\n{general}\nend\ngiven\nA in R^(d,d)\nB in R^(d,d)\n{each}\n{used}"
    assert verdicts(text) == ["proved"] * 3
