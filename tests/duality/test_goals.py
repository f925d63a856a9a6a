"""A dual that is changed in any way does not get past the kernel."""

from dataclasses import replace

import pytest

from proofs.duality.dual import derivation, weak_duality
from proofs.duality.programs import program
from proofs.duality.refusals import NO_PROOF
from proofs.duality.same_value import no_better_by
from proofs.kernel import KernelError, assume
from proofs.language import build
from proofs.library import load_problem
from proofs.meaning import goals
from proofs.reading.reader import parse_problem
from proofs.tactics import Context


def mutants(dual):
    """The dual without a constraint, with one more, or with a term of its objective negated or doubled."""
    for position in range(len(dual.constraints)):
        yield replace(dual, constraints=dual.constraints[:position] + dual.constraints[position + 1 :])
    first = dual.variables[0]
    cap = build.compare(build.member(first), "<=", build.number(7))
    yield replace(
        dual, constraints=(*dual.constraints, replace(dual.constraints[0], comparison=cap, ranges=first.ranges))
    )
    terms = build.terms_of(dual.objective)
    for position, term in enumerate(terms):
        for changed in (build.negate(term), build.multiply(build.number(2), term)):
            yield replace(dual, objective=build.add(*terms[:position], changed, *terms[position + 1 :]))


@pytest.mark.parametrize("name", ["svm_hard", "lp_standard", "qp_inequality"])
def test_no_mutant_gets_the_theorems_of_a_dual(name):
    derived = derivation(load_problem(name))

    def checked_as(problem):
        return replace(derived, function=replace(derived.function, problem=problem), simplifications=()).dual

    assert checked_as(derived.function.problem).problem == derived.function.problem
    for mutant in mutants(derived.function.problem):
        with pytest.raises(NO_PROOF):
            checked_as(mutant)


def test_a_dual_without_its_signs_is_still_the_infimum_but_gives_no_bound():
    derived = derivation(load_problem("qp_inequality"))
    unsigned = replace(derived.function, problem=replace(derived.function.problem, constraints=()))
    goals.accept(unsigned.infimum(), unsigned.saddle.infimum(), derived.primal.setting)
    with pytest.raises(NO_PROOF):
        weak_duality(replace(derived, function=unsigned), derived.primal, unsigned.problem, None)


@pytest.mark.parametrize("name", ["svm_soft", "svdd", "svr_epsilon", "nu_svm"])
def test_the_theorems_of_a_dual_say_nothing_of_its_mutants(name):
    derived = derivation(load_problem(name))
    theorems, dual = derived.dual.theorems, derived.dual.problem
    for mutant in mutants(dual):
        with pytest.raises(KernelError):
            goals.accept(
                theorems["weak_duality"], goals.weak_duality(program(derived.primal), program(mutant)), dual.setting
            )
        with pytest.raises(KernelError):
            goals.accept(
                theorems["simplification"],
                goals.same_value(program(derived.function.problem), program(mutant)),
                dual.setting,
            )


def test_a_theorem_that_assumes_its_goal_is_refused():
    dual = derivation(load_problem("svm_soft")).dual
    goal = goals.weak_duality(program(dual.primal), program(dual.problem))
    with pytest.raises(KernelError, match="not assumed"):
        goals.accept(assume(goal), goal, dual.primal.setting)


def test_a_dual_of_the_same_sense_has_no_goal():
    dual = derivation(load_problem("svm_soft")).dual
    with pytest.raises(KernelError, match="opposite sense"):
        goals.weak_duality(program(dual.primal), program(replace(dual.problem, sense="minimize")))


def test_a_smaller_feasible_set_is_no_better_and_a_larger_one_may_be():
    wide, narrow = (parse_problem(f"variables\nx in R\nmaximize x\nsubject to\nx <= {end}") for end in (2, 1))
    assert no_better_by(narrow, wide, {}, Context()).conclusion == goals.no_better(program(narrow), program(wide))
    with pytest.raises(NO_PROOF):
        no_better_by(wide, narrow, {}, Context())


def test_a_kept_variable_is_independent_of_the_primal_one_in_weak_duality():
    primal = parse_problem("given\nc >= 0\nvariables\nx in R\nminimize c*x^2\nsubject to\nu: x >= 1")
    dual = derivation(primal).dual
    assert "x" in [each.name for each in dual.problem.variables]
    assert len({x for x in dual.theorems["weak_duality"].conclusion.free if x.name.endswith("x")}) == 2
