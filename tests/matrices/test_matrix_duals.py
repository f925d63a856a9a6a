"""Duals of problems in matrices: beside the textbook's, and beside optimal values that CVXPY found."""

import json
from functools import cache
from pathlib import Path

import pytest

from numeric import confirm_dual
from numeric.solve import solve
from proofs import UndecidedError, derive_dual, derive_kkt, load_problem, parse_problem, to_source
from proofs.duality.comparison.driver import compare
from proofs.functions import matrices
from proofs.functions.facts import facts_of
from proofs.functions.theorems import theorem

CASES = {path.parent.name: path.parent for path in sorted(Path(__file__).parent.glob("*/instances.json"))}


@cache
def kkt_of(name):
    own = CASES[name] / "primal.opt"
    return derive_kkt(load_problem(own if own.exists() else name))


@pytest.mark.parametrize(
    "function", [each for each in matrices.FUNCTIONS if each.conjugate], ids=lambda each: each.name
)
def test_a_record_is_proved_from_the_spectral_theorem_and_the_laws_of_exp(function):
    for fact in ("fenchel_young", "least", "convex", "equality_if", "equality_only_if"):
        lemma = theorem(facts_of(function, function in (matrices.LOG_DETERMINANT, matrices.TRACE_OF_INVERSE)), fact)
        assert not lemma.hypotheses
        assert all(name == "spectral_theorem" or name.startswith("exp_") for name in lemma.cited)


@pytest.mark.parametrize("name", CASES)
def test_the_primal_and_the_printed_dual_have_the_reference_value(name):
    dual, (instance, *_) = kkt_of(name).dual, json.loads((CASES[name] / "instances.json").read_text())
    for problem in (dual.primal, parse_problem(to_source(dual.problem))):
        assert solve(problem, instance["data"]).value == pytest.approx(instance["value"], abs=1e-5)
    assert confirm_dual(kkt_of(name), trials=2).verdict == "confirmed"


@pytest.mark.parametrize("name", [name for name, folder in CASES.items() if (folder / "dual.opt").exists()])
def test_the_textbooks_dual_is_proved(name):
    assert compare(kkt_of(name).dual, load_problem(CASES[name] / "dual.opt")).theorem is not None


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("sdp_standard", ">> 0", ">= 0"),
        ("partitioning", "W + diag", "W - diag"),
        ("least_eigenvalue", "Z >> 0", "Z >= 0"),
        ("matrix_completion", "Y, 2)", "Y, nuc)"),
        ("graphical_lasso", "+ p", "- p"),
    ],
)
def test_a_spoilt_dual_is_not_proved(name, right, wrong):
    text = (CASES[name] / "dual.opt").read_text()
    assert right in text
    assert compare(kkt_of(name).dual, parse_problem(text.replace(right, wrong))).theorem is None


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.opt")), ids=lambda path: path.stem)
def test_other_problems_agree_with_the_numbers_and_their_printed_duals_check(path):
    kkt = derive_kkt(load_problem(path))
    assert confirm_dual(kkt, trials=3).verdict == "confirmed"
    assert compare(kkt.dual, parse_problem(to_source(kkt.dual.problem))).theorem is not None


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("minimize trace(X)\nsubject to\nX >> x*x'", "Schur complement"),
        ("minimize logdet(X)", "wrong sign"),
        ("maximize lambda_max(X)", "wrong sign"),
    ],
)
def test_what_is_not_convex_is_refused_with_its_cause(body, words):
    with pytest.raises(UndecidedError, match=words):
        derive_dual(parse_problem(f"variables\nX in R^(n,n), symmetric\nx in R^n\n{body}"))
