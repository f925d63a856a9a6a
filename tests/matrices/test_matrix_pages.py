"""A derivation in matrices, and its KKT conditions, read in the notation that was typed."""

import pytest

from proofs import UndecidedError, derive_dual, derive_kkt, parse_problem, to_source
from proofs.language.syntax import Block, Problem
from proofs.language.trees import walk
from proofs.writeup.cvxpy.module import to_cvxpy
from proofs.writeup.derivations import kkt_document, problem_document
from proofs.writeup.printing import render

MATRIX = "[A'P + P*A, P*B; B'P, -gamma*eye(m)]"
GAIN = f"""
given
  A in R^(n,n)
  B in R^(n,m)
variables
  P in R^(n,n), symmetric
  gamma in R
minimize gamma - trace(P)
subject to
  Z: {MATRIX} << 0
"""
NUCLEAR = """
given
  M in R^(m,n)
variables
  L in R^(m,n)
  N in R^(m,n)
minimize norm(L, nuc) + sum(abs(N))
subject to
  Y: L + N = M
"""


@pytest.fixture(scope="module")
def gain():
    return derive_kkt(parse_problem(GAIN))


def test_a_derivation_names_the_blocks_of_a_multiplier_and_no_entry(gain):
    shown = [to_source(each) for step in gain.dual.steps for each in step.shows]
    blocks = shown.index("Z = [Z11, Z12; Z12', Z22]")
    assert shown[blocks + 2] == "∂(L, gamma) = 1 - trace(Z22) = 0"
    assert shown[blocks + 1].startswith("∂(L, P) = ")
    assert not any("Z[" in each for each in shown)


def test_no_equation_is_displayed_twice_and_no_block_matrix_is_in_a_sentence(gain):
    shown = [to_source(each) for step in gain.dual.steps for each in step.shows if not isinstance(each, Problem)]
    assert sum("trace(Z22)" in each for each in shown) == 1
    inline = (
        part for step in gain.dual.steps for each in step.reason if not isinstance(each, str) for part in walk(each)
    )
    assert not any(isinstance(part, Block) for part in inline)


def test_a_matrix_inequality_keeps_its_direction(gain):
    conditions = {to_source(each.statement) for each in gain.conditions}
    assert {f"{MATRIX} << 0", f"trace(Z*{MATRIX}) = 0"} <= conditions


def test_only_the_definitions_that_the_conditions_need_are_displayed(gain):
    page = " ".join(render(kkt_document(gain), "text").split())
    assert (
        "We replace S by what it stands for. The conditions are stated with Z = [Z₁₁, Z₁₂; Z₁₂ᵀ, Z₂₂]. Theorem" in page
    )


def test_a_multiplier_that_is_taken_out_is_given_back():
    kkt = derive_kkt(parse_problem(NUCLEAR))
    page = " ".join(render(kkt_document(kkt), "text").split())
    assert "stated with" not in page
    assert "gives back U = −Y." in page
    assert "-trace(Y'L) = norm(L, nuc)" in {to_source(each.statement) for each in kkt.conditions}


def test_a_dual_that_is_not_convex_as_written_is_refused_for_cvxpy_with_a_mend_that_works():
    text = "given\nc in R^n\nQ in R^(n,n), positive semidefinite\nvariables\nx in R^n\n"
    text += "minimize c'x\nsubject to\nx >= 0\nmu: {} <= 1"
    dual = derive_dual(parse_problem(text.format("x'Q*x")))
    with pytest.raises(UndecidedError, match=r"keeps `x` \(Dorn's form\) and multiplies it by `mu`") as refused:
        to_cvxpy(dual.problem, dual_of=dual.primal)
    assert "sqrt(x'Q*x) <= r" in refused.value.mend
    assert "cp.Maximize" in to_cvxpy(derive_dual(parse_problem(text.format("sqrt(x'Q*x)"))).problem)


@pytest.mark.parametrize(("first", "semidefinite"), [(1, True), (2, False)])
def test_a_domain_is_printed_as_the_cone_only_if_it_bounds_each_eigenvalue(first, semidefinite):
    text = f"variables\nX in R^(n,n), symmetric\nmaximize sum(sqrt(eigenvalues(X)[i]) for i in {first}..n)"
    assert ("X ⪰ 0" in render(problem_document(parse_problem(text)), "text")) == semidefinite
