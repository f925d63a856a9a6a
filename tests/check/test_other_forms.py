"""Duals that no affine change of variables carries onto the derived one, and duals of problems that are not convex."""

from pathlib import Path

import pytest

from numeric import check_dual
from numeric.check import check_blocks
from proofs import derive_dual, parse_problem, to_source
from proofs.duality.comparison.driver import UNMATCHED, compare
from proofs.writeup.document import Paragraph

PRIMALS, CLAIMS = {}, {}
for entry in Path(__file__).with_name("other_forms.txt").read_text().split("== ")[1:]:
    name, body = entry.split("\n", 1)
    given, primal, *duals = body.split("\n-- ")
    PRIMALS[name] = f"{given}\n{primal.removeprefix('primal')}"
    for dual in duals:
        label, text = dual.split("\n", 1)
        CLAIMS[name, *label.split(": ", 1)] = f"{given}\n{text}"


def of_kind(wanted):
    return [(name, label) for name, kind, label in CLAIMS if kind == wanted]


def compared(name, text):
    return compare(derive_dual(parse_problem(PRIMALS[name])), parse_problem(text))


def checked(name, body):
    return check_dual(parse_problem(PRIMALS[name]), parse_problem(f"{PRIMALS[name].split('variables')[0]}{body}"))


@pytest.mark.parametrize(("name", "label"), of_kind("right"))
def test_a_right_dual_in_another_form_is_proved(name, label):
    assert compared(name, CLAIMS[name, "right", label]).theorem is not None


@pytest.mark.parametrize(("name", "mistake"), of_kind("wrong"))
def test_a_mistake_is_named_in_the_form_that_was_typed(name, mistake):
    comparison = compared(name, CLAIMS[name, "wrong", mistake])
    (found,) = comparison.differences
    assert "".join(part if isinstance(part, str) else to_source(part) for part in found) == mistake
    assert comparison.theorem is None


def test_the_correspondence_of_matrices_is_told_in_matrices():
    text = CLAIMS["d_optimal_design", "right", "the multiplier of the budget scaled out"]
    pieces = compared("d_optimal_design", text).correspondence
    assert [to_source(part) for part in pieces if not isinstance(part, str)] == ["nu", "1", "U", "1/n * W"]


def test_a_proof_for_a_problem_that_is_not_convex_says_that_there_may_be_a_gap():
    result = checked("cut", "variables\ny in R^n\nminimize sum(y)\nsubject to\ndiag(y) >> L/4")
    assert (result.verdict, result.to_json()["convex"]) == ("proved", False)
    assert Paragraph(result.dual.strong_duality) in check_blocks(result)


def test_a_weaker_bound_on_such_a_problem_is_refuted_against_the_derived_dual():
    found = checked("cut", "variables\nt in R\nminimize n*t\nsubject to\nt*eye(n) >> L/4").to_json()["counterexample"]
    assert found["derived"]["bounds"][1] < found["claimed"]["bounds"][0]


def test_a_right_dual_that_is_not_matched_is_searched_and_not_blamed():
    result = checked("least_energy", "variables\ny in R^n\nmaximize (c'y)^2/(norm(H'y)^2)")
    assert (result.verdict, result.differences, result.correspondence) == ("undecided", (UNMATCHED,), ())
    assert result.reached > 3


def test_a_logarithm_that_has_lost_its_constraint_is_refuted_by_a_point():
    found = checked("d_optimal_design", "variables\nW in R^(n,n), symmetric\nmaximize logdet(W) + n*log(n)").to_json()
    assert "W" in found["counterexample"]["point"]
    assert found["counterexample"]["claimed"]["value"] > found["counterexample"]["primal"]["bounds"][1]
    assert found["differences"][0].startswith("The constraint v[i]'W*v[i] <= ")
