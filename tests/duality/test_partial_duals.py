"""A constraint that is kept has no multiplier in the dual."""

import pytest

from numeric.confirm import confirm
from proofs import InputError, UndecidedError, derive_dual, derive_kkt, load_problem, parse_problem, to_source

LINEAR = """
given
  c in R^n
  A in R^(m,n)
  b in R^m
  r > 0
variables
  x in R^n
minimize c'x
subject to
  nu: A*x = b
"""


@pytest.mark.parametrize(
    ("constraints", "keep", "shown"),
    [
        ("ball: norm(x) <= r", ["ball"], "r * norm(A'nu + c)"),
        ("low: x >= -r\n high: 2*x <= r", ["low", "high"], "max("),
        ("sign: x >= 0\n total: sum(x) = 1", ["sign", "total"], "max("),
    ],
    ids=["ball", "two bounds", "simplex"],
)
def test_the_dual_has_only_the_other_multiplier_and_the_same_value(constraints, keep, shown):
    dual = derive_dual(parse_problem(f"{LINEAR} {constraints}"), keep=keep)
    assert [each.name for each in dual.problem.variables] == ["nu"]
    assert shown in to_source(dual.problem.objective)
    assert confirm(dual, trials=2).verdict == "confirmed"


def test_water_filling_with_its_signs_kept_has_a_dual_in_one_number():
    dual = derive_dual(load_problem("water_filling"), keep="lambda")
    assert [each.declaration.name for each in dual.multipliers] == ["nu"]
    assert confirm(dual, trials=2).verdict == "confirmed"


def test_bounds_on_the_entries_of_a_quadratic_form_are_kept_in_dorns_form():
    dual = derive_dual(load_problem("markowitz"), keep=["s"]).problem
    assert "s" not in [each.name for each in dual.variables]
    assert "x" in [each.name for each in dual.variables]


def test_a_set_with_no_closed_form_is_undecided():
    with pytest.raises(UndecidedError, match="infimum over the constraint `ball`"):
        derive_dual(parse_problem(f"{LINEAR} ball: norm(x)^2 <= r"), keep=["ball"])


def test_an_unknown_label_is_refused_with_those_that_there_are():
    with pytest.raises(InputError, match="no constraint has the label `xi`") as refused:
        derive_dual(load_problem("svm_soft"), keep=["xi"])
    assert refused.value.mend == "The labels are alpha, mu."


@pytest.mark.parametrize("derive", [derive_dual, derive_kkt])
@pytest.mark.parametrize("label", ["ball", "sign"])
def test_a_problem_that_is_not_convex_has_no_partial_dual(derive, label):
    given = "given\nH in R^(n,n), symmetric\nvariables\nx in R^n\n"
    problem = parse_problem(f"{given}minimize x'H*x\nsubject to\nball: norm(x)^2 <= 1\nsign: x >= 0")
    with pytest.raises(UndecidedError, match=f"`{label}` cannot be kept"):
        derive(problem, keep=[label])


def test_a_dual_is_said_to_have_no_variable_only_if_each_constraint_is_kept():
    given = "given\nc in R^n\nvariables\np in R^n\n"
    constraints = "subject to\nball: sum(p[i]*log(p[i]) for i in 1..n) <= 1\n"
    with pytest.raises(UndecidedError, match="infimum over the constraint `ball`"):
        derive_dual(parse_problem(f"{given}maximize c'p\n{constraints}nu: sum(p) = 1"), keep=["ball"])
    with pytest.raises(UndecidedError, match="would have no variable"):
        derive_dual(parse_problem(f"{given}maximize c'p\n{constraints}"), keep=["ball"])
