import json
from dataclasses import replace
from pathlib import Path

import pytest

from numeric import check_dual, confirm_dual, solve_problem
from proofs import InputError, UndecidedError, derive_dual, derive_kkt, load_problem, parse_problem, prove, to_source
from proofs.language.parser import parse_statement
from proofs.writeup.derivations import kkt_document
from proofs.writeup.printing import render

FOLDER = Path(__file__).parent / "abstract"
FENCHEL = load_problem(FOLDER / "fenchel" / "primal.opt")
GIVEN = "given\n A in R^(m,n)\n f: R^n -> R, convex\n g: R^m -> R, convex\n"
IN_A_CONSTRAINT = """
given
  c in R^n
  f: R^n -> R, convex
variables
  x in R^n
minimize c'x
subject to
  lambda: f(x) <= 2
"""


@pytest.mark.parametrize("case", sorted(FOLDER.iterdir()), ids=lambda case: case.name)
def test_the_primal_and_the_printed_dual_have_the_reference_values(case):
    primal = load_problem(case / "primal.opt")
    kkt = derive_kkt(primal)
    for instance in json.loads((case / "instances.json").read_text())[:1]:
        for problem in (primal, parse_problem(to_source(kkt.dual.problem))):
            found = solve_problem(problem, instance["data"])
            assert found.value == pytest.approx(instance["value"], rel=2e-6)
            assert list(found.variables) == [each.name for each in problem.variables]
    confirmation = confirm_dual(kkt, trials=4 if case.name == "fenchel" else 1)
    assert (confirmation.verdict, confirmation.tested_conditions) == ("confirmed", True)


def test_fenchels_dual_and_its_subgradients_are_the_textbooks():
    kkt = derive_kkt(FENCHEL)
    assert to_source(kkt.dual.problem.objective) == "-conjugate(f)(-A'u) - conjugate(g)(u)"
    first = to_source(kkt.conditions[0].statement)
    assert first == to_source(parse_statement(first)) == "-A'u in subdifferential(f)(x)"
    assert r"\partial f(x)" in render(kkt_document(kkt), "markdown")


def test_a_wrong_subgradient_is_refuted():
    kkt = derive_kkt(FENCHEL)
    right = kkt.conditions[0]
    slope, _, use = right.statement.arguments
    wrong = replace(right.statement, arguments=(slope, parse_statement("2 = 2").operands[0], use))
    assert confirm_dual(replace(kkt, conditions=(replace(right, statement=wrong),)), trials=4).verdict == "refuted"


def test_a_function_in_a_constraint_has_its_multiplier_inside_the_conjugate():
    dual = derive_dual(parse_problem(IN_A_CONSTRAINT)).problem
    assert "conjugate(f)(-c, lambda)" in to_source(dual)
    assert solve_problem(dual, {"c": [3, 4], "f": "u -> norm(u)^2/2"}).value == pytest.approx(-10)


@pytest.mark.parametrize(
    ("objective", "verdict"),
    [("-conjugate(f)(A'v) - conjugate(g)(-v)", "proved"), ("-conjugate(f)(A'v) - conjugate(g)(v)", "refuted")],
)
def test_a_claimed_fenchel_dual_is_checked(objective, verdict):
    assert check_dual(FENCHEL, parse_problem(f"{GIVEN}variables\n v in R^m\nmaximize {objective}")).verdict == verdict


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("u -> -norm(u)", "has to be proved convex"),
        ("u -> -sum(log(u))", "needs a value everywhere"),
        ("u -> sqrt(norm(u))", "`f` has to be proved convex"),
        ("u -> 1/norm(u)", "needs a value everywhere"),
        ("u -> u", "the value of `f` must be a scalar"),
        ("u -> norm(v)", "`v` is not declared"),
        (3, "no function `f`"),
    ],
)
def test_a_function_in_the_data_has_to_be_convex_and_real_valued(function, cause):
    with pytest.raises(InputError, match=cause):
        solve_problem(parse_problem(IN_A_CONSTRAINT), {"c": [1, 2], "f": function})


@pytest.mark.parametrize(
    ("given", "objective", "cause"),
    [
        ("f: R^n -> R", "f(x)", "is convex"),
        ("f: R^n -> R, concave", "f(x)", "no property `concave`"),
        ("f: R^n -> R^n, convex", "f(x)", "one real value"),
        ("f: R^m -> R, convex", "f(x)", "cannot take the vector"),
        ("f: R^n -> R, convex\n f in R", "f(x)", "already in use"),
    ],
)
def test_a_faulty_declaration_or_use_is_refused(given, objective, cause):
    with pytest.raises(InputError, match=cause):
        parse_problem(f"given\n {given}\nvariables\n x in R^n\nminimize {objective}")


@pytest.mark.parametrize("objective", ["-f(x)", "f(x)^2", "f(norm(x)*x)"])
def test_no_more_is_known_of_a_given_function_than_its_convexity(objective):
    with pytest.raises(UndecidedError):
        derive_dual(parse_problem(f"{GIVEN}variables\n x in R^n\nminimize {objective} + g(A*x)"))


CONVEX = "given\n f: R^n -> R, convex\n x in R^n\n y in R^n\n"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (CONVEX + "claim f(x/2 + y/2) <= (f(x) + f(y))/2\nproof\n conclude by f_convex(x, y, 1/2)\nend", "proved"),
        (CONVEX + "claim f(x + y) <= f(x) + f(y)", "refuted"),
        (
            CONVEX + "assume h: 0*x in subdifferential(f)(x)\nclaim f(x) <= f(y)\nproof\n conclude by h(y)\nend",
            "proved",
        ),
        ("given\n h: R, R -> R\n a in R\n b in R\nassume a = b\nclaim h(a, b) = h(b, a)", "proved"),
        ("given\n h: R -> R\n a in R\nclaim h(a/2) <= (h(0) + h(a))/2", "refuted"),
    ],
)
def test_a_claim_may_use_what_is_declared_of_a_function_and_no_more(tmp_path, text, verdict):
    (tmp_path / "f.proof").write_text(text)
    (result,) = prove(tmp_path / "f.proof").results
    assert result.verdict == verdict
