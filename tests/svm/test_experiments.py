from dataclasses import replace

import pytest

from numeric.claims.confirm import confirm_claim
from numeric.svm.experiments import EXPERIMENTS
from proofs.library import source_of
from proofs.prover.reader import parse_proofs


def confirmed(name, right="", wrong=""):
    source = source_of("svm")
    assert right in source.text
    claims = parse_proofs(replace(source, text=source.text.replace(right, wrong, 1)), deferring=True).claims
    return confirm_claim(next(claim for claim in claims if claim.name == name), EXPERIMENTS[name], trials=6)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_result_holds_in_every_regime(name):
    trials = confirmed(name).trials
    assert [(trial.outcome, trial.cause) for trial in trials] == [("holds", None)] * 6
    assert len({trial.regime for trial in trials}) >= 4


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("svm.dual", "1/(2*n*lambda)", "1/(n*lambda)"),
        ("svm.dual", "1/(2*n*lambda)", "1/(3*n*lambda)"),
        ("svm.dual", " and (mu[i] = 1 - alpha[i] for i in 1..n)", ""),
        ("svm.complementarity", "((1 - alpha[i])*xi[i] = 0 for", "(alpha[i]*xi[i] = 0 for"),
        ("svm.intercept", "0 < alpha[j] < 1 implies beta0", "0 < alpha[j] implies beta0"),
        ("svm.intercept", "optimal(b) iff", "b = beta0 iff"),
        ("svm.leave_one_out", "(exists j in 1..n: 0 < alpha[j] < 1)", "(exists j in 1..n: 0 < alpha[j])"),
        ("svm.leave_one_out", " and (unique(i, v, b) or (exists j in 1..n: 0 < alpha[j] < 1))", ""),
        ("svm.leave_one_out", "<= sum(if(alpha[i] > 0, 1, 0)", "<= sum(if(0 < alpha[i] < 1, 1, 0)"),
    ],
)
def test_a_spoilt_statement_is_refuted(name, right, wrong):
    assert confirmed(name, right, wrong).verdict == "refuted"
