"""Dorn's form needs a stationary point of a singular quadratic, and takes none on trust."""

import pytest
from proof_texts import results

from proofs import derive_dual, parse_problem, prove

SEMIDEFINITE = "given\nQ in R^(n,n), positive semidefinite\nc in R^n\n"
PROBLEMS = {
    "a vector": f"{SEMIDEFINITE}variables\nx in R^n\nminimize x'Q*x + c'x\nsubject to\nx >= 0",
    "a symmetric matrix": f"{SEMIDEFINITE}variables\nX in R^(n,n), symmetric\nminimize trace(X*Q*X)\n"
    "subject to\ntrace(X) = 1",
    "two scalars": "given\na >= 0\nvariables\nx in R\ny in R\nminimize a*x^2 + a*y^2\nsubject to\nx + y >= 1",
    "members of unequal size": "given\nQ[g] in R^(p[g],p[g]), positive semidefinite for g in 1..G\n"
    "variables\nw[g] in R^(p[g]) for g in 1..G\nminimize sum(w[g]'Q[g]*w[g] for g in 1..G)\n"
    "subject to\nsum(sum(w[g]) for g in 1..G) = 1",
    "ends that differ from the middle": "given\nc in R^n\nassume\nn >= 3\nvariables\nu in R^n\n"
    "minimize sum(u[i]^2 + u[i+1]^2 - 2*u[i]*u[i+1] for i in 1..n-1) + c'u\nsubject to\nu >= 0",
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_variable_that_stays_in_the_dual_costs_no_citation(name):
    dual = derive_dual(parse_problem(PROBLEMS[name]))
    primal = {each.name for each in dual.split.variables}
    assert primal & {each.name for each in dual.problem.variables}
    assert dual.theorems["infimum"].cited == dual.theorems["unbounded"].cited == frozenset()


def test_the_library_proves_the_minimum_from_nothing():
    assert {(result.verdict, result.cited) for result in prove("quadratics").results} == {("proved", ())}


def test_a_proof_can_name_the_theorem_after_cited():
    text = """
    given
      a in R
      Q in R^(n,n)
      b in R^n
    assume
      low: forall x in R^n: x'Q*x + b'x >= a
    claim exists z in R^n: forall x in R^n: x'Q*x + b'x >= z'Q*z + b'z
    proof
      conclude by cited quadratic_minimum(n, Q, b, a), low
    end
    """
    assert [(result.verdict, result.cited) for result in results(text)] == [("proved", ())]
