import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from invented_claims import FALSE, TRUE, claim_text

from numeric.chapters import descent, growth, kernels, linear, online
from numeric.claims.confirm import confirm_claim, confirm_claims, library_experiment
from numeric.claims.trial_summary import claim_confirmations_blocks
from numeric.perceptron.experiments import runs
from numeric.vc import experiments
from proofs.language.build import ONE, ZERO, compare
from proofs.language.errors import InputError, Source, UndecidedError
from proofs.language.syntax import Connective, Quantified
from proofs.library import source_of
from proofs.library.targets import library_claim
from proofs.prover.definitions import plain_form
from proofs.prover.reader import parse_proofs
from proofs.writeup.document import Document
from proofs.writeup.printing import render

CLAIMS = Path(__file__).parents[1] / "claims"
NAMES = ["perceptron.norm_growth", "perceptron.alignment", "perceptron.bound", "vc.polynomial", "vc.rbf"]


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr("proofs.prover.counterexample.BUDGET", 60_000)


def changed(name, old, new):
    source = source_of(name)
    assert old in source.text
    claims = parse_proofs(Source(source.name, source.text.replace(old, new)), deferring=True).claims
    return next(claim for claim in claims if claim.name == name)


def confirmed(tmp_path, line, **options):
    path = tmp_path / "mine.proof"
    path.write_text(claim_text(line))
    return confirm_claims(path, **{"trials": 6, **options})


def text_of(confirmations):
    return " ".join(render(Document(None, claim_confirmations_blocks(confirmations)), "text").split())


@pytest.mark.parametrize("name", NAMES)
def test_every_trial_of_a_library_result_meets_the_hypotheses_and_holds(name):
    found = json.loads(json.dumps(confirm_claims(name, trials=8).to_json()))
    assert [found[key] for key in ("verdict", "trials", "finite_trials", "worst_gap")] == ["confirmed", 8, 8, 0]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("perceptron.norm_growth", "S[t-1] + R^2 + 1 for", "S[t-1] + R^2 for"),
        ("perceptron.norm_growth", "<= m*(R^2 + 1)", "<= m*R^2"),
        ("perceptron.alignment", "A[m] >= m*delta", "A[m] >= 1.01*m*delta"),
        ("perceptron.bound", "m <= floor(", "m < floor("),
        ("vc.polynomial", "1..N+1): shattered(N + 1", "1..N+2): shattered(N + 2"),
        ("vc.polynomial", "m > N + 1", "m > N"),
        ("vc.polynomial", "(u'v)^p", "(u'v)^(p + 1)"),
        ("vc.rbf", "exp(-gamma*", "exp(gamma*"),
    ],
)
def test_a_spoiled_statement_fails_its_confirmation(name, old, new):
    confirmation = confirm_claim(changed(name, old, new), library_experiment(name), trials=8)
    assert confirmation.verdict == "refuted"
    assert confirmation.to_json()["worst_gap"] > 0


def test_instances_that_miss_a_hypothesis_confirm_nothing():
    claim = changed("perceptron.bound", "norm(w) = 1", "norm(w) = 2")
    found = confirm_claim(claim, runs, trials=2).to_json()
    assert (found["verdict"], found["finite_trials"]) == ("undecided", 0)
    assert "norm(w) = 2" in found["cause"]


def test_a_quantifier_with_no_values_to_try_is_named():
    claim = changed("vc.rbf", "beta0", "offset")
    assert "exists n a beta offset" in confirm_claim(claim, experiments.radial, trials=1).trouble.cause


def test_wrong_weights_fail_the_check_of_the_feature_map(monkeypatch):
    right = experiments.feature_map
    monkeypatch.setattr(experiments, "feature_map", lambda d, p: replace(right(d, p), weights=(1, 1, 1)))
    assert "the feature map gives the kernel" in confirm_claims("vc.polynomial", trials=1).to_json()["cause"]


def test_the_orthogonal_family_attains_the_least_bound():
    attaining = [run for run in islice(runs(np.random.default_rng(0)), 12) if "attain" in run.regime]
    assert [run.measures["Share of bound"] for run in attaining] == [1, 1, 1]


@pytest.mark.parametrize("name", ["true_lp_weak_duality", "true_variance", "true_weighted_mean"])
def test_a_true_claim_holds_on_draws_that_meet_its_assumptions(name):
    found = confirm_claims(CLAIMS / f"{name}.proof", trials=6).to_json()
    assert (found["verdict"], found["finite_trials"]) == ("confirmed", 6)


def test_a_claim_that_draws_would_miss_is_still_refuted(tmp_path):
    confirmations = confirmed(tmp_path, FALSE["one point in the plane"])
    assert confirmations.to_json()["counterexample"]["data"] == {"x": 5, "y": 2}
    assert '{"x": 5, "y": 2}' in text_of(confirmations)


def test_an_identity_between_irrational_numbers_is_confirmed(tmp_path):
    assert confirmed(tmp_path, TRUE["the logarithm of an exponential"]).verdict == "confirmed"


@pytest.mark.parametrize(
    ("name", "cause"), [("contradictory assumptions", "no draw met"), ("something exists", "exists")]
)
def test_a_claim_with_nothing_to_evaluate_is_undecided(name, cause, tmp_path):
    confirmations = confirmed(tmp_path, TRUE[name])
    assert confirmations.verdict == "undecided"
    assert cause in text_of(confirmations)


def test_the_given_data_are_a_trial_and_must_meet_the_assumptions(tmp_path):
    line = "x > 0 | | floor(x^3) != 1881365963625"
    assert confirmed(tmp_path, line, data={"x": 12345}).to_json()["counterexample"]["data"] == {"x": 12345}
    with pytest.raises(InputError, match="do not meet"):
        confirmed(tmp_path, line, data={"x": -1})


def test_the_same_seed_gives_the_same_output_and_another_seed_does_not():
    first, again, other = (text_of(confirm_claims("vc.rbf", trials=2, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other.replace("seed 2", "seed 1")


@pytest.mark.parametrize(
    "claim",
    [
        "forall u in R: u > 100 implies u < c",
        "forall u in R^2, i in 1..2: u[i] > 100 implies u[i] < c",
        "forall u in R: log(exp(c)) = c implies (forall v in R: v < u)",
    ],
)
def test_samples_that_are_not_known_to_meet_a_premise_confirm_nothing(claim, tmp_path):
    with pytest.raises(UndecidedError, match=r"no value that was tried meets|cannot tell"):
        confirmed(tmp_path, f"c in R | | {claim}", data={"c": 3}, trials=0)


def test_draws_that_miss_a_premise_confirm_nothing(tmp_path):
    assert confirmed(tmp_path, "x in R | | x^2 = 2 implies x > 0", trials=2).verdict == "undecided"


@pytest.mark.parametrize("kind", ["symmetric", "positive semidefinite", "positive definite"])
def test_a_sampled_matrix_has_its_declared_property(kind, tmp_path):
    claim = "A = A'" if kind == "symmetric" else "det(A) >= 0" if "semi" in kind else "det(A) > 0"
    line = f"c in R | | forall (A in R^(2,2), {kind}): {claim}"
    assert confirmed(tmp_path, line, data={"c": 1}, trials=0).verdict == "confirmed"


def with_false_conclusions(statement):
    match statement:
        case Quantified():
            return replace(statement, body=with_false_conclusions(statement.body))
        case Connective("and" | "implies", (*others, last)):
            return replace(statement, parts=(*others, with_false_conclusions(last)))
    return compare(ZERO, "=", ONE)


@pytest.mark.parametrize(
    "name", [name for each in (descent, growth, kernels, linear, online) for name in each.EXPERIMENTS]
)
def test_a_chapters_experiment_reaches_its_conclusion(name):
    def spoiled(claim):
        setting, hypotheses, statement = plain_form(claim)
        return setting, hypotheses, with_false_conclusions(statement)

    with mock.patch("numeric.claims.confirm.plain_form", spoiled):
        assert confirm_claims(name, trials=1).verdict == "refuted"


def test_the_small_sets_attain_sauers_bound():
    claim = library_claim("growth.sauer")
    strict = replace(claim, statement=replace(claim.statement, relations=("<",)))
    trials = confirm_claim(strict, library_experiment(claim.name), trials=6).trials
    assert {each.outcome for each in trials if each.regime == "all sets of at most k points"} == {"fails"}
