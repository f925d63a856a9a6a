"""Checking a file again after a save."""

import os

import pytest

from proofs import InputError, prove_text
from proofs.library.watching import Watch, watch

TEXT = """given
  x in R
lemma first: x^2 >= 0
lemma other: x^2 + 2 >= 2*x
theorem last: x^2 + 1 > 0
proof
  conclude by first
end
"""


def after(tmp_path, old, new):
    (path := tmp_path / "mine.proof").write_text(TEXT)
    watched = Watch(path)
    assert watched.check().verdict == "proved"
    path.write_text(TEXT.replace(old, new))
    return [result.verdict for result in watched.check().results], watched.kept


def test_only_what_changed_is_checked_again(tmp_path):
    assert after(tmp_path, "lemma other: x^2 + 2", "\nlemma other: x^2 + 3") == (
        ["proved"] * 3,
        ["mine.first", "mine.last"],
    )


def test_a_result_falls_with_the_lemma_that_it_uses(tmp_path):
    assert after(tmp_path, "x^2 >= 0", "x^2 > 0") == (["refuted", "proved", "undecided"], ["mine.other"])


def test_a_changed_declaration_keeps_nothing(tmp_path):
    assert after(tmp_path, "x in R", "x > 0") == (["proved"] * 3, [])


def test_each_save_of_the_file_or_of_an_import_brings_verdicts_or_an_error(tmp_path):
    path, tools = tmp_path / "mine.proof", tmp_path / "tools.proof"
    tools.write_text("given\nx in R\nlemma square: x^2 >= 0")
    path.write_text('import "tools.proof"\ngiven\nx in R\nclaim x^2 >= -1\nproof\nconclude by tools.square\nend')
    saves = [(tools, "given\nx in R\nlemma square: x^2 > 0"), (path, "claim x >"), (path, TEXT)]

    def save(_):
        file, text = saves.pop(0)
        file.write_text(text)
        os.utime(file, ns=(len(saves), len(saves)))

    checks = watch(path, save)
    outcomes = [next(checks) for _ in range(4)]
    assert [getattr(each, "verdict", type(each)) for each in outcomes] == ["proved", "undecided", InputError, "proved"]


def test_each_todo_shows_its_goal():
    proof = "proof\ncases\ncase x >= 0\nhave x + 1 > 0\nproof\ntodo\nend\ntodo\notherwise\ntodo\nend\nend"
    (result,) = prove_text(f"given\nx in R\nclaim abs(x) >= 0\n{proof}").results
    failure = result.to_json()["failure"]
    assert (result.verdict, result.theorem) == ("undecided", None)
    assert [each["goal"] for each in (failure, *failure["later"])] == ["x + 1 > 0", "abs(x) >= 0", "abs(x) >= 0"]


def test_a_hypothesis_that_has_moved_is_blamed_at_its_new_line():
    for blank in (0, 3):
        with pytest.raises(InputError, match="contradict") as caught:
            prove_text("\n" * blank + "given\n  x > 0\nassume\n  x < -7\nclaim x^2 >= 0\n")
        assert caught.value.span.line == 4 + blank
