"""Derived duals have the right values, in the form that a textbook gives."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from numeric.confirm import confirm
from numeric.solve import solve
from proofs.duality.dual import derive_dual
from proofs.duality.indexing import is_plain
from proofs.duality.kkt import derive_kkt
from proofs.duality.multipliers import name_multipliers
from proofs.duality.programs import program
from proofs.language.errors import UndecidedError
from proofs.language.source import to_source
from proofs.language.syntax import Name
from proofs.language.trees import substitute, walk
from proofs.library import load_problem
from proofs.reading.reader import parse_problem

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*/*"))
TEXTBOOK = sorted((Path(__file__).parent / "textbook").glob("*.opt"))


def one_line(node):
    return " ".join(to_source(node).split())


def problem(text):
    return parse_problem(text.replace(";", "\n"))


def shown(dual):
    return [f"{dual.sense} {one_line(dual.objective)}", *map(one_line, dual.constraints)]


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_the_printed_dual_solves_to_the_known_values_and_is_short(case):
    dual = parse_problem(to_source(derive_dual(load_problem(case.name)).problem))
    for instance in json.loads((case / "instances.json").read_text())[:2]:
        assert solve(dual, instance["data"]).value == pytest.approx(instance["value"], rel=1e-6, abs=1e-6)
    known = load_problem(case / "dual.opt")
    assert is_plain(dual)
    assert len(dual.variables) <= len(known.variables)
    ends = [each for each in dual.constraints if re.fullmatch(r"\w+\[(0|n)\] = 0", to_source(each.comparison))]
    assert len(dual.constraints) - len(ends) <= len(known.constraints)
    assert len(list(walk(dual.objective))) <= 2 * len(list(walk(known.objective)))


@pytest.mark.parametrize("path", TEXTBOOK, ids=lambda path: path.stem)
def test_the_dual_of_a_textbook_problem_reads_back_and_agrees_with_the_numbers(path):
    dual = derive_dual(load_problem(path))
    assert not re.search(r"vector\(|eye\([^()]*\)\[", to_source(dual.problem))
    assert program(parse_problem(to_source(dual.problem))).feasible == program(dual.problem).feasible
    assert confirm(dual, trials=2).verdict == "confirmed"


def test_the_names_of_sizes_do_not_matter_where_one_range_depends_on_another():
    text = TEXTBOOK[0].with_name("ordered_pairs_svm.opt").read_text()
    renamed = re.sub(r"\bd\b", "l", re.sub(r"\bn\b", "k", text))
    assert confirm(derive_dual(parse_problem(renamed)), trials=2).verdict == "confirmed"


def test_the_svm_dual_is_shown_as_a_double_sum_and_cites_nothing():
    dual = derive_dual(load_problem("svm_soft"))
    assert shown(dual.textbook) == [
        "maximize sum(alpha[i] for i in 1..n) - 1/(2*n*lambda) * "
        "sum(alpha[i]*alpha[j]*y[i]*y[j]*x[i]'x[j] for i in 1..n, j in 1..n)",
        "sum(alpha[i]*y[i] for i in 1..n) = 0",
        "0 <= alpha[i] <= 1 for i in 1..n",
    ]
    assert dual.cited == ()
    assert {"gap_identity", "weak_duality", "infimum", "unbounded", "simplification"} <= dual.theorems.keys()


@pytest.mark.parametrize(
    ("primal", "dual"),
    [
        ("minimize x^2; subject to; nu: x = 3", ["maximize -3*nu - 1/4 * nu^2"]),
        ("minimize x^2; subject to; nu: 3 = x", ["maximize 3*nu - 1/4 * nu^2"]),
        ("maximize 6*x - x^2; subject to; u: x <= 1", ["minimize u + 1/4 * (u - 6)^2", "u >= 0"]),
        ("minimize (x + 2)^2; subject to; u: x >= 0", ["maximize 2*u - 1/4 * u^2", "u >= 0"]),
        ("minimize x; subject to; u: x >= 2; v: 2*x >= 4", ["maximize 2*u + 4*v", "u + 2*v = 1", "u >= 0", "v >= 0"]),
        ("y in R; minimize (x + y)^2 - x*y; subject to; u: x - y >= 1", ["maximize u - u^2", "u >= 0"]),
    ],
)
def test_multipliers_take_their_signs_from_how_a_constraint_is_written(primal, dual):
    assert shown(derive_dual(problem(f"variables; x in R; {primal}")).problem) == dual


def test_a_derivative_is_not_confused_by_the_index_of_a_sum_or_by_a_constant():
    for text, expected in [
        ("variables; a[i] in R for i in 1..n; minimize sum(a[i]^2 for i in 1..n)", "2*a[i] = 0 for i in 1..n"),
        ("variables; v in R^n; minimize v'v + 1", "2*v = 0"),
    ]:
        assert [one_line(each.statement) for each in derive_kkt(problem(text)).conditions] == [expected]


def test_a_problem_without_constraints_shows_its_optimal_value():
    dual = derive_dual(load_problem(TEXTBOOK[0].with_name("unconstrained_qp.opt")))
    assert "-1/2 * c'inv(Q)*c" in [one_line(each) for step in dual.steps for each in step.shows]
    assert "closed_form" in dual.theorems


def test_a_curvature_that_is_a_sum_is_factored():
    text = "given; a > 0; b > 0; variables; x in R; minimize (1/a + 1/b)*x^2; subject to; nu: x = 1"
    assert shown(derive_dual(problem(text)).problem) == ["maximize -nu - a*b/(4*(a + b)) * nu^2"]


def test_cutting_a_range_at_both_ends_is_assumed_openly():
    dual = derive_dual(load_problem(TEXTBOOK[0].with_name("isotonic.opt")))
    assert [one_line(each) for each in dual.problem.setting.assumptions] == ["n >= 2"]
    assert dual.steps[0].shows == dual.problem.setting.assumptions


def test_multipliers_get_unused_names_and_a_chain_gets_two():
    text = (
        "given; lambda > 0; variables; x in R; minimize x; subject to; x >= lambda; u: 0 <= x <= 9; x = 2; 3 >= x >= 1"
    )
    names = [each.declaration.name for each in name_multipliers(problem(text))]
    assert names == ["mu", "u_lower", "u_upper", "nu", "alpha_upper", "alpha_lower"]


@pytest.mark.parametrize("name", ["svm_soft", "svdd", "markowitz", "optimal_transport"])
def test_renaming_and_reordering_change_nothing(name):
    primal = load_problem(name)
    fresh = {each.name: f"{'zyxw'[k]}{k}9" for k, each in enumerate(primal.variables)}
    changed = substitute(primal, {old: Name(new) for old, new in fresh.items()})
    variables = tuple(replace(each, name=fresh[each.name]) for each in reversed(primal.variables))
    changed = replace(changed, variables=variables, constraints=changed.constraints[::-1])
    first, second = (program(derive_dual(each).problem) for each in (primal, changed))
    assert (first.objective, first.feasible) == (second.objective, second.feasible)


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.name)
def test_the_dual_of_the_dual_has_the_value_of_the_primal(case):
    again = derive_dual(parse_problem(to_source(derive_dual(load_problem(case.name)).problem))).problem
    instance = json.loads((case / "instances.json").read_text())[0]
    assert solve(again, instance["data"]).value == pytest.approx(instance["value"], rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("given; c in R; variables; x in R; minimize c*x^2", r"`c\*x\^2` .* only if c >= 0"),
        ("given; Q in R^(n,n), symmetric; variables; x in R^n; minimize x'Q*x", r"(?s)`x'Q\*x`.*semidefinite"),
        ("given; w in R^n; variables; x in R^n; minimize sum(w[i]*x[i]^2 for i in 1..n)", "sign of `w`"),
        ("variables; x in R; y in R; minimize x^2 + 3*x*y + y^2", r"`3\*x\*y`"),
        ("variables; x in R^n; maximize x'x", "`x'x` curves the wrong way"),
        ("variables; x in R^n, x >= 0; minimize sum(x); subject to; x'x >= 1", "`x'x` curves the wrong way"),
        ("variables; x in R^n, x >= 0; minimize sum(x); subject to; x'x = 1", "`x'x` is not affine"),
        ("variables; x in R; y in R; minimize x + y; subject to; x >= 0", "nothing stops `y`"),
    ],
)
def test_a_problem_that_is_not_shown_convex_is_refused_by_its_term(text, says):
    with pytest.raises(UndecidedError, match=says):
        derive_kkt(problem(text))
