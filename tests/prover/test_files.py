"""Whole files: claims without proofs, imports, the tutorial, and mistakes of form."""

import json
import re
from pathlib import Path

import pytest
from manual_pages import blocks
from proof_texts import refused, results, stopped, verdicts

import proofs
from proofs.language.errors import InputError
from proofs.library.targets import prove, prove_text

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "examples" / "online_gradient_descent.proof"
YOUNG = "given\n a in R\n b in R\nlemma young: 2*a*b <= a^2 + b^2\n"


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "claims").glob("*.proof")), ids=lambda path: path.stem)
def test_a_claim_with_no_proof_is_decided(path):
    (result,) = json.loads(json.dumps(prove(path).to_json()))["results"]
    true = path.stem.startswith("true_")
    assert (result["name"], result["verdict"]) == (path.stem, "proved" if true else "refuted")
    assert ("data" in result.get("counterexample", {})) != true


def test_the_tutorial_is_proved_and_cites_nothing():
    assert [(result.verdict, result.cited) for result in prove(TUTORIAL).results] == [("proved", ())] * 3


def test_the_manual_walks_through_the_tutorial_as_it_is():
    def lines(text):
        return [line for line in text.split("\n") if line]

    assert lines("".join(blocks("docs/proofs.md", "text tutorial"))) == lines(TUTORIAL.read_text(encoding="utf-8"))


@pytest.mark.parametrize("text", [*blocks("docs/proofs.md", "text proved"), *blocks("docs/course.md", "text proved")])
def test_each_proof_in_the_manual_is_proved(text):
    assert set(verdicts(text)) == {"proved"}


def test_a_file_imports_one_beside_it(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "my tools.proof").write_text(YOUNG)
    (tmp_path / "main.proof").write_text(
        'import "more/my tools.proof" as tools\ngiven\n t in R\nclaim 2*t <= t^2 + 1\n'
        "proof\n conclude by tools.young(a := t, b := 1)\nend\n"
    )
    assert [(result.name, result.verdict) for result in prove(tmp_path / "main.proof").results] == [("main", "proved")]


def test_an_imported_result_that_is_not_proved_proves_nothing(tmp_path):
    (tmp_path / "wish.proof").write_text("lemma all: 0 = 1\n")
    (tmp_path / "main.proof").write_text('import "wish.proof"\nclaim 2 = 2\nproof\n conclude by wish.all\nend\n')
    (result,) = prove(tmp_path / "main.proof").results
    assert (result.verdict, result.failure.cause) == ("undecided", "this step uses `wish.all`, which is refuted")


@pytest.mark.parametrize("other", ["first", "second"])
def test_files_cannot_import_each_other(tmp_path, other):
    (tmp_path / "first.proof").write_text(f'import "./{other}.proof" as other\nlemma one: 0 = 1\n')
    (tmp_path / "second.proof").write_text('import "first.proof"\nlemma two: 0 = 1\n')
    with pytest.raises(InputError, match="in a circle"):
        prove(tmp_path / "first.proof")


def test_a_users_problem_gives_its_duality_theorems(tmp_path):
    (tmp_path / "lp.opt").write_text(
        "given\n A in R^(m,n)\n b in R^m\n c in R^n\nvariables\n x in R^n\nminimize c'x\nsubject to\n u: A*x >= b\n"
    )
    (tmp_path / "main.proof").write_text(
        'import problem "lp.opt"\ngiven\n A in R^(m,n)\n b in R^m\n c in R^n\n x in R^n\n z in R^m\n'
        "assume\n A*x >= b\n z >= 0\n A'z = c\nclaim c'x >= b'z\nproof\n conclude by lp.weak_duality(u := z)\nend\n"
    )
    assert prove(tmp_path / "main.proof").verdict == "proved"


def test_a_library_result_needs_its_hypotheses():
    result = stopped("""
        import perceptron
        given
          x[i] in R^d for i in 1..n
          y[i] in {-1, 1} for i in 1..n
          m in Z, m >= 0
          j[t] in 1..n for t in 1..m
          beta[t] in R^d for t in 0..m
          beta0[t] in R for t in 0..m
        claim 1 = 1
        proof
          conclude by perceptron.norm_growth  # here
        end
        """)
    assert "the hypothesis `" in result.failure.cause


def test_claims_without_names_are_numbered():
    assert [result.name for result in results("claim 1 = 1\nclaim 2 = 2\nclaim two: 2 = 2")] == [
        "test",
        "test.2",
        "test.two",
    ]


def test_typed_signs_colons_and_line_ends_change_nothing():
    typed = "given:\r\n  λ > 0\r\nclaim:\r\n  λ² ≥ 0\r\nproof:\r\n  have h: λ·λ ≥ 0 by square(λ)\r\nend\r\n"
    assert prove_text(typed).verdict == "proved"


def test_text_is_read_as_words_and_mathematics():
    (result,) = results('"It costs $5, or"\n"so: $1 + 1$."\n\n"Next."\nclaim 1 = 1')
    first, second = result.claim.introduction
    assert [piece for piece in first if isinstance(piece, str)] == ["It costs $5, or", " ", "so: ", "."]
    assert (len(first), second) == (5, ("Next.",))


MISTAKES = {
    "claim 1 = 1\nproof  # here\n have 1 = 1": "never closed",
    "claim 1 = 1\nproof\n have 1 = 1\nclaim 2 = 2  # here\nend": "Is an `end` missing",
    "claim 1 = 1\nend  # here": "closes nothing",
    "section  # here\nclaim 1 = 1": "never closed",
    "claim 1 = 1\nproof\n hve 1 = 1  # here\nend": "Did you mean `have`",
    "claim 1 = 1\nproof\n sorry  # here\nend": "Did you mean `todo`",
    "claim 1 = 1\nproof\n conclude\n have 2 = 2  # here\nend": "already proved",
    "claim 1 = 1\nproof\n have one: 1 = 1\n have one: 2 = 2  # here\nend": "already in use",
    "claim 1 = 1\nproof\n have one: 1 = 1\n conclude by onee  # here\nend": "Did you mean `one`",
    "claim 1 = 1\nproof\n conclude by 2*3  # here\nend": "names no fact",
    "claim 1 = 1\nproof\n conclude by exp_positive(1)  # here\nend": "Write `cited exp_positive`",
    "claim 1 = 1\nproof\n conclude by square(1, 2)  # here\nend": "number of arguments",
    "claim 1 = 1\nproof\n fix i in 1..3  # here\nend": "The goal is: 1 = 1",
    "claim i > 0 for i in 1..n\nproof\n fix i  # here\nend": "needs its range",
    "claim n > 0 for i in 1..n\nproof\n induction on n  # here\nend": "induction on k in 1..n",
    "claim 1 = 1\nproof\n case 1 = 1  # here\nend": "out of place",
    "claim 1 = 1\nproof\n obtain t in R  # here\nend": "such that",
    "claim 1 = 1\nproof\n take 1,, 2  # here\nend": "unexpected `,`",
    "Given  # here\n x in R\nclaim x = x": "Write `given`",
    "given\n x in R\nclam x = x  # here": "Write `claim`",
    "given\n x in R\nvariables  # here\n t in R": "optimisation problem",
    "given\n x in R\ngiven\n x in R  # here\nclaim x = x": "already in use",
    "lemma a: 1 = 1\nlemma a: 2 = 2  # here": "already a result",
    "define f(t) = t  # here\nclaim 1 = 1": "`:=`",
    "define z[i] := i  # here\nclaim 1 = 1": "one range",
    "define f(t in {0, 1}) := t  # here\nclaim 1 = 1": "cannot be restricted",
    "define f(t) := t\nclaim f(1, 2) = 1  # here": "number of arguments",
    "define f(t) := t > 0\nclaim f(1) = 1  # here": "a property",
    "define z[i] := i for i in 1..n\nclaim z = 1  # here": "is a family",
    "import nothing  # here\nclaim 1 = 1": "neither a file nor built in",
    'import "missing.proof"  # here\nclaim 1 = 1': "cannot read",
    "import svm_soft  # here\nclaim 1 = 1": "`import problem`",
    "import perceptron\nclaim 1 = 1\nproof\n conclude by perceptron.bond  # here\nend": "`perceptron.bound`",
    f"section\n{YOUNG}end\nclaim 1 = 1\nproof\n conclude by young(c := 1)  # here\nend": "no given `c`",
    "given\n x > 0\nclaim x > 0\nexample  # here\n x := 0\nend": "in this example",
    "given\n x > 0\nclaim x > 0\nexample\n x := 1/0  # here\nend": "expected a number",
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_named_at_its_line(text):
    assert MISTAKES[text] in refused(text)


def test_a_file_without_a_claim_is_refused():
    with pytest.raises(InputError, match="no claim"):
        prove_text("# nothing yet\n")


def test_definitions_that_double_are_refused_quickly():
    doubling = "".join(f"define c{k + 1} := c{k} + c{k}\n" for k in range(40))
    with pytest.raises(InputError, match="limit"):
        prove_text(f"define c0 := 1\n{doubling}claim c40 > 0")


def test_proofs_nested_without_end_are_refused():
    with pytest.raises(InputError, match="nested"):
        prove_text("claim 1 = 1\n" + "proof\nhave 1 = 1\n" * 1000 + "end\n" * 1000)


@pytest.mark.parametrize("path", sorted(Path(proofs.__file__).parent.rglob("*.proof")), ids=lambda path: path.stem)
def test_a_built_in_file_ends_each_proof_and_example_at_the_margin_and_nowhere_else(path):
    """That is how one is skipped where only a few results are wanted."""
    for block in re.findall(r"(?ms)^(?:proof|example)$(.*?)^end$", path.read_text(encoding="utf-8")):
        assert not re.search(r"(?m)^\S", block)


def test_a_size_that_only_keeps_a_lemmas_index_in_range_can_be_set():
    text = "given x in R^n\nassume n >= 2\nlemma l: x[2]^2 >= 0\nclaim x[2]^2 >= 0\nproof\nconclude by l(n := n)\nend\n"
    assert verdicts(text) == ["proved", "proved"]


@pytest.mark.parametrize("before", ["", "assume x <= 9\n", "assume\n x <= 9\n"])
@pytest.mark.parametrize("hypothesis", ["(x - 1)*2 >= 0", "-x <= -1", "+x >= 1", "[x; 2] >= [1; 1]"])
def test_a_hypothesis_beside_its_heading_can_open_with_a_sign_or_a_bracket(before, hypothesis):
    assert prove_text(f"given x in R\n{before}assume {hypothesis}\nclaim x >= 1").verdict == "proved"


def test_a_given_can_still_be_named_assume():
    assert prove_text("given\n x in R\n assume in R\nassume\n assume - x >= 0\nclaim x <= assume").verdict == "proved"
