"""The facts about functions are proof files like any other, and a record is proved from its file or not at all."""

from dataclasses import replace

import pytest
from proof_texts import stopped, verdicts

from proofs import UndecidedError
from proofs.functions import files
from proofs.functions.exponential import EXP
from proofs.functions.facts import facts_of
from proofs.functions.piecewise import ABS
from proofs.functions.powers import ABS_PLUS_SQUARE, SQUARE_OVER_LINEAR
from proofs.functions.record import Conjugate
from proofs.functions.theorems import theorem
from proofs.language.source import to_source
from proofs.library import chapter_names, foundation_names, function_names, problem_names, proof_names, source_of
from proofs.library.catalogue import catalogue
from proofs.prover.files import Loader
from proofs.prover.reader import parse_proofs
from proofs.prover.state import State
from proofs.tactics import Unproved


@pytest.mark.parametrize("name", function_names())
def test_every_result_in_a_functions_file_is_proved_with_no_long_search(name, monkeypatch):
    monkeypatch.setattr(State, "counterexample", lambda _, goal: pytest.fail(f"a first try misses {to_source(goal)}"))
    for claim in parse_proofs(source_of(name)).claims:
        assert claim.proof is not None
        cited = files.result(name, claim.name.partition(".")[2]).cited
        assert all(each.startswith("exp_") or each == "spectral_theorem" for each in cited)


def test_the_functions_are_listed_with_their_titles():
    listed = {entry["name"]: entry["title"] for entry in catalogue()["functions"]}
    assert listed["exp"] == "The exponential"
    assert all(source_of(name).text.startswith(f'title "{listed[name]}"') for name in function_names())


def test_no_two_built_in_files_share_a_name():
    names = [*chapter_names(), *foundation_names(), *function_names(), *problem_names(), *proof_names()]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("fact", ["fenchel_young", "least", "equality_if", "equality_only_if"])
def test_the_elastic_nets_record_is_proved(fact):
    assert not theorem(facts_of(ABS_PLUS_SQUARE), fact).hypotheses


@pytest.mark.parametrize(
    ("function", "conjugate", "fact"),
    [
        (ABS, Conjugate("0", ("-2*w <= s <= w",)), "fenchel_young"),
        (ABS, Conjugate("1", ("-w <= s <= w",)), "least"),
        (EXP, Conjugate("s*log(s/w) - s", ("s >= 0",)), "fenchel_young"),
        (SQUARE_OVER_LINEAR, Conjugate("0", ("r <= 0",), ("w > 0 or s = 0",)), "fenchel_young"),
    ],
)
def test_a_wrong_record_does_not_follow_from_the_file(function, conjugate, fact):
    with pytest.raises(Unproved):
        theorem(facts_of(replace(function, conjugate=conjugate)), fact)


def test_a_result_is_checked_with_those_that_it_uses_and_no_others():
    development = Loader(source_of, None).load(source_of("exp"))
    development.stated("fenchel_young")
    assert {each.result.name for each in development.decided.values()} == {"exp.tangent", "exp.fenchel_young"}


@pytest.mark.parametrize("deferring", [False, True])
def test_a_result_with_a_gap_gives_no_theorem(deferring):
    source = source_of("exp")
    spoilt = replace(source, text=source.text.replace("  conclude by exp(y)*above,", "  todo\n  conclude by", 1))
    with pytest.raises(UndecidedError, match=r"exp\.fenchel_young"):
        Loader(source_of, None, deferring).load(spoilt).stated("fenchel_young")


def test_a_result_states_the_same_theorem_as_a_lemma_and_when_it_gets_a_verdict():
    whole, lemmas = (Loader(source_of, None, deferring).load(source_of("exp")) for deferring in (False, True))
    first, second = (each.stated("fenchel_young") for each in (whole, lemmas))
    assert (first.conclusion, first.hypotheses, first.cited) == (second.conclusion, second.hypotheses, second.cited)
    assert {each.result.verdict for each in whole.decided.values()} == {"proved"}
    assert {each.result.verdict for each in lemmas.decided.values()} == {"undecided"}


def test_a_long_chain_of_results_is_checked_from_its_last():
    chain = "".join(f"lemma l{k}: x + {k} > 0\nproof\nconclude by l{k - 1}\nend\n" for k in range(1, 150))
    source = replace(source_of("exp"), name="chain.proof", text=f"given\nx > 0\nlemma l0: x > 0\nproof\nend\n{chain}")
    assert Loader(source_of, None).load(source).stated("l149").hypotheses


SQUARES = """
given
  x[i] in R  for i in 1..n
  c[i] >= 0  for i in 1..n
lemma tangent: forall y in R: y^2 >= 2*y - 1
proof
end
"""


def test_a_result_can_be_multiplied_and_summed():
    claim = "claim sum(c[i]*(x[i]^2 - 2*x[i] + 1) for i in 1..n) >= 0\nproof\n"
    assert verdicts(f"{SQUARES}{claim}conclude by sum(c[i]*tangent(x[i]) for i in 1..n)\nend") == ["proved"] * 2


def test_a_result_is_not_multiplied_by_a_factor_of_unknown_sign():
    claim = "claim x[1]*(x[1] - 1)^2 >= 0\nproof\n"
    assert "at least 0" in stopped(f"{SQUARES}{claim}conclude by x[1]*tangent(x[1]) # here\nend").failure.cause


@pytest.mark.parametrize(("known", "wanted", "verdict"), [("in R", "> 0", True), ("> 0", "in R", False)])
def test_a_fact_for_all_numbers_gives_the_same_for_fewer_and_not_for_more(known, wanted, verdict):
    text = f"given\ns in R\nassume\nforall y {known}: s*y <= 1\nclaim forall z {wanted}: s*z <= 1\nproof\nend"
    assert (verdicts(text) == ["proved"]) == verdict
