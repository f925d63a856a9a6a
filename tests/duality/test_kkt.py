"""The KKT conditions, and the kernel form of a dual."""

import json
from pathlib import Path

import numpy as np
import pytest

from numeric.confirm import confirm
from numeric.solve import solve
from proofs.duality.dual import derive_dual
from proofs.duality.kernels import kernelise
from proofs.duality.kkt import derive_conditions, derive_kkt
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.library import load_problem
from proofs.reading.reader import parse_problem

TESTS = Path(__file__).parents[1]


def one_line(node):
    return " ".join(to_source(node).split())


def of_kind(kkt, kind):
    return [one_line(each.statement) for each in kkt.conditions if each.kind == kind]


def test_the_svm_has_both_forms_of_complementarity_and_cites_only_strong_duality():
    kkt = derive_kkt(load_problem("svm_soft"))
    margin = "alpha[i]*(1 - y[i]*(beta'x[i] + beta0) - xi[i]) = 0 for i in 1..n"
    assert len(of_kind(kkt, "stationarity")) == 3
    assert of_kind(kkt, "complementarity") == [margin, "mu[i]*xi[i] = 0 for i in 1..n"]
    assert of_kind(kkt, "reduced") == [margin, "(1 - alpha[i])*xi[i] = 0 for i in 1..n"]
    assert of_kind(kkt, "recovery")[0] == "beta = 1/(n*lambda) * sum(alpha[i]*y[i]*x[i] for i in 1..n)"
    assert kkt.to_json()["cited"] == ["strong_duality_affine"]
    assert kkt.theorems["kkt"].cited == frozenset()
    assert derive_conditions(kkt.dual.primal) == (kkt.dual, kkt.conditions)


def test_a_quadratic_constraint_brings_slaters_condition():
    kkt = derive_kkt(load_problem("svdd"))
    assert kkt.cited == ("strong_duality_slater",)
    assert "Slater" in kkt.dual.strong_duality[0]


@pytest.mark.parametrize(
    "name",
    [
        "box_projection",
        "inventory",
        "small_qp",
        "semidefinite_qp",
        "linear_over_ball",
        "isotonic",
        "family_qp",
        "assignment",
    ],
)
def test_the_conditions_hold_at_numerical_solutions(name):
    kkt = derive_kkt(load_problem(TESTS / "duality" / "textbook" / f"{name}.opt"))
    assert confirm(kkt, trials=2).verdict == "confirmed"


@pytest.mark.parametrize(
    ("name", "decision"),
    [
        ("svm_soft", "beta'z + beta0 = 1/(n*lambda) * sum(alpha[i]*y[i]*K(x[i], z) for i in 1..n) + beta0"),
        ("one_class_svm", "beta'z - rho = sum(alpha[i]*K(x[i], z) for i in 1..n) - rho"),
        ("ridge", "beta'z = 1/lambda * sum(alpha[i]*K(X[i], z) for i in 1..n)"),
        (
            "svdd",
            "norm(z - c)^2 = K(z, z) - 2 * sum(alpha[i]*K(x[i], z) for i in 1..n) + "
            "sum(alpha[i]*alpha[j]*K(x[i], x[j]) for i in 1..n, j in 1..n)",
        ),
    ],
)
def test_the_kernel_form_has_the_duals_value_on_the_gram_matrix(name, decision):
    in_kernel = kernelise(derive_dual(load_problem(name)))
    assert list(map(one_line, in_kernel.decision)) == [decision]
    instance = json.loads((TESTS / "cases" / "quadratic" / name / "instances.json").read_text())[0]
    data = dict(instance["data"])
    points = np.array(data.pop("X" if name == "ridge" else "x"))
    solution = solve(parse_problem(to_source(in_kernel.problem)), {**data, "K": points @ points.T})
    assert solution.value == pytest.approx(instance["value"], rel=1e-6)


@pytest.mark.parametrize(
    ("name", "says"),
    [("lasso", r"the constraint `norm\(X'u, inf\) <= lambda`"), ("markowitz", "no feature vectors")],
)
def test_a_dual_with_no_kernel_form_says_what_prevents_it(name, says):
    with pytest.raises(UndecidedError, match=says):
        kernelise(derive_dual(load_problem(name)))
