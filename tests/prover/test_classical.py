"""The automation draws on the chapter of inequalities, and proves no false neighbour by it."""

import random

import pytest
from proof_texts import verdicts

from proofs.library import source_of
from proofs.library.targets import loader

EXPONENTS = "p > 1; q > 1; u[i] > 0@; v[i] > 0@ | 1/p + 1/q = 1"
WEIGHTS = "r in R^m, distribution; y[i] > 0@"
TIGHT = {
    "Young": f"{EXPONENTS} | 2*u[1]*v[1] + SLIP <= (2*u[1])^p/p + v[1]^q/q",
    "Young in a sum": f"{EXPONENTS} | sum(u[i]*v[i]@) + SLIP <= sum(u[i]^p@)/p + sum(v[i]^q@)/q",
    "Hölder": "u[i] > 0@; v[i] > 0@ | | (1 + SLIP)*sum(u[i]*v[i]@) <= sum(u[i]^3@)^(1/3)*sum(v[i]^(3/2)@)^(2/3)",
    "means": "u[i] > 0@ | prod(u[i]@) = 1 | (sum(u[i]@)/m)^m >= 1 + SLIP",
    "weighted means": f"{WEIGHTS} | | prod(y[i]^r[i]@) + SLIP <= sum(r[i]*y[i]@)",
    "Jensen": "y[i] in R@; g: R -> R, convex | | g(sum(y[i]^2@)/m) + SLIP <= sum(g(y[i]^2)@)/m",
    "Gibbs": f"{WEIGHTS} | sum(y[i]@) = 1 | sum(r[i]*log(r[i]/y[i])@) >= SLIP",
    "Hoeffding": f"{WEIGHTS}; s in R | y[i] <= 1@ | "
    "E(exp(-s*y[j]) for j ~ r) + SLIP <= exp(-s*E(y[j] for j ~ r) + s^2/8)",
    "Bernoulli": "k in Z, k >= 1 | | (1 + 1/k)^k >= 2 + SLIP",
}
"""Each is true where `SLIP` is 0, and false where it is positive."""


def verdict(line):
    given, assumed, claim = (part.strip().replace(";", "\n") for part in line.replace("@", " for i in 1..m").split("|"))
    return verdicts(f"given\n{given}\n" + f"assume\n{assumed}\n" * bool(assumed) + f"claim {claim}")[0]


@pytest.fixture
def unrefuted(monkeypatch):
    """A false claim reaches the search, which gives up soon. The chapter's own searches are done before that."""
    loader().shared(source_of("inequalities")).stated("hoeffding")
    monkeypatch.setattr("proofs.prover.verdicts._refutation", lambda *_: None)
    monkeypatch.setattr("proofs.prover.verdicts.THOROUGH", 1)


@pytest.mark.parametrize("name", TIGHT)
def test_an_instance_needs_no_proof_and_is_not_proved_once_it_slips(name, unrefuted):
    assert verdict(TIGHT[name].replace("SLIP", "0")) == "proved"
    assert verdict(TIGHT[name].replace("SLIP", f"1/{random.Random(name).randrange(10**3, 10**9)}")) == "undecided"


@pytest.mark.parametrize(
    ("name", "hypothesis", "weaker"),
    [("Young", "1/q = 1", "1/q <= 1"), ("Jensen", ", convex", ""), ("Hoeffding", "y[i] <= 1", "y[i] <= 2")],
)
def test_an_inequality_is_not_used_without_its_hypotheses(name, hypothesis, weaker, unrefuted):
    assert hypothesis in TIGHT[name]
    assert verdict(TIGHT[name].replace("SLIP", "0").replace(hypothesis, weaker)) == "undecided"


def test_a_step_draws_on_the_chapter_too():
    step = "have (1 + 1/k)^k >= 2\n"
    assert verdicts(f"given\nk in Z, k >= 1\nclaim (1 + 1/k)^k > 1\nproof\n{step}end") == ["proved"]
