import json
from fractions import Fraction
from pathlib import Path

import pytest
from invented_claims import FALSE, TRUE, claim_text
from proof_texts import parse_claim

from proofs.language.parser import parse_binders, parse_statement
from proofs.language.scope import Scope
from proofs.prover.counterexample import find_counterexample
from proofs.reading.data import check_data
from proofs.reading.data_files import read_data
from proofs.reading.evaluation import holds
from proofs.reading.operations import UndefinedError

CLAIMS = Path(__file__).parents[1] / "claims"


def texts(truth, invented):
    files = {path.stem: path.read_text() for path in sorted(CLAIMS.glob(f"{truth}_*"))}
    return files | {name: claim_text(line) for name, line in invented.items()}


FALSE_TEXTS, TRUE_TEXTS = texts("false", FALSE), texts("true", TRUE)


def search(line, **options):
    return find_counterexample(*parse_claim(claim_text(line), "claim"), **options)


@pytest.mark.parametrize("name", FALSE_TEXTS)
def test_a_false_claim_fails_on_its_counterexample_read_back_from_a_data_file(name, tmp_path, monkeypatch):
    monkeypatch.setattr("proofs.prover.counterexample.search.SHRINKING", 3_000)
    monkeypatch.setattr("proofs.prover.counterexample.search.MAX_FINDS", 1)
    setting, claim = parse_claim(FALSE_TEXTS[name], name)
    found = find_counterexample(setting, claim)
    path = tmp_path / "data.json"
    path.write_text(json.dumps(found.to_json()["data"]))
    values = check_data(setting, read_data(path), exact=True).values
    if found.chosen:
        claim = claim.body
        setting = type(setting)(setting.sizes, (*setting.givens, *parse_binders("x in R")))
    if "undefined" in found.reason:
        with pytest.raises(UndefinedError):
            holds(claim, values, Scope.of(setting))
    else:
        assert holds(claim, values | found.chosen, Scope.of(setting)) is False


@pytest.mark.parametrize("name", TRUE_TEXTS)
def test_a_true_claim_is_not_refuted(name):
    assert find_counterexample(*parse_claim(TRUE_TEXTS[name], name), effort=0.02) is None


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("false_cancel", {"x": 0}),
        ("false_root_of_square", {"x": -1}),
        ("false_strict", {"d": 1, "v": [0]}),
        ("from thirteen terms", {"n": 13, "a": [1] * 13}),
        ("one point only", {"x": Fraction("7.31")}),
    ],
)
def test_a_counterexample_is_shrunk_to_the_plainest(name, data):
    assert find_counterexample(*parse_claim(FALSE_TEXTS[name], name)).data == data


def test_the_same_search_gives_the_same_counterexample():
    assert search(FALSE["signed weights"]) == search(FALSE["signed weights"])


def test_the_reason_names_the_index_and_both_sides():
    reason = search("a[i] >= 0 for i in 1..n | | a[i] + i <= 1 + 2*a[i] for i in 1..n").reason
    assert reason == "Take i = 2. Here the left side is 2 and the right side is 1."


def test_a_step_is_refuted_under_its_local_names_and_facts():
    setting, _ = parse_claim(claim_text("a[i] in R for i in 1..n | | a[1] = a[1]"), "claim")
    facts = [parse_statement("j >= 3"), parse_statement("t = 2*a[j] + 5"), parse_statement("a[j] > 1")]
    local = {"names": parse_binders("j in 1..n, t in R"), "facts": facts}
    data = find_counterexample(setting, parse_statement("t >= 7.5"), **local).data
    assert 3 == data["j"] <= data["n"]
    assert 7 < data["t"] == 2 * data["a"][2] + 5 < 7.5
    assert find_counterexample(setting, parse_statement("t > 7"), effort=0.05, **local) is None


def test_a_fact_about_all_real_numbers_is_never_taken_as_met():
    setting, claim = parse_claim(claim_text("c in R | | c <= 0"), "claim")
    assert find_counterexample(setting, claim, facts=[parse_statement("forall x in R: x^2 >= c")]) is None
