"""Functions, recursion, sets and probability: true claims are proved, and their false neighbours refuted."""

import pytest
from proof_texts import refused, results, stopped, verdicts

from numeric import confirm_claims
from proofs import prove, to_latex
from proofs.language.errors import InputError, UndecidedError
from proofs.language.parser import parse_statement
from proofs.language.source import to_source
from proofs.reading.data_files import apply_settings

DRAWS = """
given
  p in R^m, distribution
  x[k] in R for k in 1..m
  y[k] in R for k in 1..m
define mu := E(x[k] for k ~ p)
define nu := E(y[k] for k ~ p)
"""
SETS = "given\n  A subset 1..n\n  B subset 1..n\n  a[i] >= 0 for i in 1..n\n"
CONVEX = "given\n  f: R^d -> R, convex, differentiable\n  x in R^d\n  y in R^d\n"
MEAN = "sum(x[S[i]] for i in 1..n)/n"

PAIRS = [
    (DRAWS, f"Var({MEAN} for S ~ p^n) = Var(x[k] for k ~ p)/n", ("p)/n", "p)/n^2")),
    (DRAWS, "forall i in 1..n, j in 1..n: i != j implies E(x[S[i]]*y[S[j]] for S ~ p^n) = mu*nu", ("!=", "<=")),
    (DRAWS, "P(S[1] = S[2] for S ~ p^2) = sum(p[k]^2 for k in 1..m)", ("S[2]", "S[1]")),
    (DRAWS, "E(prod(x[S[i]] for i in 1..n) for S ~ p^n) = mu^n", ("x[S[i]]", "x[S[1]]")),
    (DRAWS, f"E(sum((x[S[j]] - {MEAN})^2 for j in 1..n) for S ~ p^n) = (n - 1)*Var(x[k] for k ~ p)", ("(n - 1)", "n")),
    (DRAWS, "E(x[k]*y[l] for k ~ p, l ~ p) = mu*nu", ("y[l]", "y[k]")),
    (DRAWS, "P(x[k] > 0 or y[k] > 0 for k ~ p) <= P(x[k] > 0 for k ~ p) + P(y[k] > 0 for k ~ p)", ("<=", "=")),
    (SETS, "size(A union B) <= size(A) + size(B)", ("<=", "=")),
    (SETS, "size(A minus B) = size(A) - size(A intersect B)", ("A intersect B", "B")),
    (SETS, "A subset B implies sum(a[i] for i in A) <= sum(a[i] for i in B)", ("A subset B", "size(A) <= size(B)")),
    (SETS, "size({i in 1..n: i not in A}) = n - size(A)", ("not in", "in")),
    (CONVEX, "f((x + 2*y)/3) <= max(f(x), f(y))", ("max", "min")),
    (CONVEX, "(grad(f)(x) - grad(f)(y))'(x - y) >= 0", (">= 0", ">= norm(x - y)^2")),
    ("given\n  n in Z, n >= 0\n", "binomial(n, 2) = n*(n - 1)/2", ("- 1", "+ 1")),
    ("given\n  n in Z, n >= 0\n  k in Z, k >= 0\n", "0 <= binomial(n, k) <= 2^n", ("0 <=", "1 <=")),
    ("given\n  v in R^d\n", "0 < sigmoid(v) < 1", ("< 1", "< 1/2")),
    (SETS, "exists D subset A: size(D) = size(A)", ("= size(A)", "= size(B)")),
    (SETS, "size(A union {1}) <= size(A) + 1", ("<=", "=")),
]


@pytest.mark.parametrize(("setting", "claim", "spoiling"), PAIRS, ids=[pair[1][:40] for pair in PAIRS])
def test_a_routine_claim_is_proved_and_its_neighbour_refuted(setting, claim, spoiling):
    assert verdicts(f"{setting}claim {claim}\nclaim {claim.replace(*spoiling)}\n") == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("properties", "claim", "reason", "weaker"),
    [
        ("convex", "f((x + y)/2) <= (f(x) + f(y))/2", "f_convex(x, y, 1/2)", "smooth(2)"),
        ("smooth(2)", "norm(grad(f)(x) - grad(f)(y)) <= 2*norm(x - y)", "f_smooth(x, y)", "smooth(3)"),
        (
            "strongly convex(8)",
            "f((x + y)/2) <= (f(x) + f(y))/2 - norm(x - y)^2",
            "f_strongly_convex(x, y, 1/2)",
            "strongly convex(7)",
        ),
    ],
)
def test_a_property_of_a_function_is_a_hypothesis_and_a_weaker_one_is_not_enough(properties, claim, reason, weaker):
    text = f"given\n  f: R^d -> R, {{}}\n  x in R^d\n  y in R^d\nclaim {claim}\n"
    assert verdicts(text.format(properties) + f"proof\n  conclude by {reason}\nend\n") == ["proved"]
    assert verdicts(text.format(weaker)) == ["refuted"]


def test_a_result_about_a_function_applies_only_to_one_with_its_properties():
    text = """
    section
    given
      f: R -> R, convex
    lemma midpoint: f(0) <= (f(-1) + f(1))/2
    proof
      conclude by f_convex(-1, 1, 1/2)
    end
    end
    define g(t) := {}
    claim g(0) <= (g(-1) + g(1))/2
    proof
      conclude by midpoint(f := g)
    end
    """
    assert verdicts(text.format("t^2")) == ["proved", "proved"]
    assert "of `midpoint` is not proved" in results(text.format("-t^2"))[1].failure.cause


HALVING = "given\n  a >= 0\ndefine x[0] := a\ndefine x[t+1] := x[t]/2 for t in 0..T-1\n"


def test_a_recursion_is_computed_for_a_counterexample_and_from_data(tmp_path):
    assert verdicts(HALVING + "claim x[T] >= a/100\n") == ["refuted"]
    (file := tmp_path / "halving.proof").write_text(HALVING + "claim x[T] = a/8\n")
    assert [confirm_claims(file, trials=0, data={"a": 8, "T": T}).verdict for T in (3, 4)] == ["confirmed", "refuted"]


COUPLED = """
define x[0] := 0
define v[0] := x[0]
define v[t+1] := v[t] + 1 for t in 0..T-1
define x[t+1] := x[t] + v[t+1] for t in 0..T-1
claim v[t] = t and 2*x[t] = t*(t + 1) for t in 0..T
proof
  induction on t in 0..T
  base
  step so_far
    conclude by so_far, v_step[t], x_step[t]
  end
end
"""


def test_families_can_be_defined_together(tmp_path):
    assert verdicts(COUPLED + "claim x[T] <= 3*T") == ["proved", "refuted"]
    (file := tmp_path / "momentum.proof").write_text(COUPLED)
    assert confirm_claims(file, trials=0, data={"T": 5}).verdict == "confirmed"
    assert "Define $x$ and $v$ by" in to_latex(prove(file))


@pytest.mark.parametrize(("start", "step"), [("b^y", "x[t]"), ("y*log(y/b)", "x[t]"), ("exp(b)", "log(x[t])")])
def test_a_recursion_assumes_nothing_and_a_claim_has_to_show_that_it_is_defined(start, step):
    text = f"given\nb in R\ny in R\ndefine x[0] := {start}\ndefine x[t+1] := {step} for t in 0..T-1\n"
    (result,) = results(text + "claim x[0] = x[0]\nproof\nend")
    assert result.verdict == "undecided"
    assert "is not shown to be defined" in result.failure.cause


def test_a_claim_can_show_that_its_recursion_is_defined_and_so_for_the_next():
    text = """
    given
      a > 0
    define x[0] := a
    define x[t+1] := (x[t] + a/x[t])/2 for t in 0..T-1
    lemma positive: x[t] > 0 for t in 0..T
    proof
      induction on t in 0..T
      base
      step so_far
        have a/x[t] > 0 by so_far
        conclude by so_far, x_step[t]
      end
    end
    claim 2*x[1] = a + 1
    """
    assert verdicts(text) == ["proved", "proved"]


def test_a_recursion_keeps_its_indices_in_range_under_the_printed_hypotheses():
    step = "\ndefine x[t+1] := x[t] for t in 0..T-1\nclaim x[0] = {}"
    assert verdicts("define D[t] := t for t in 1..T\ndefine x[0] := D[0]" + step.format(0)) != ["proved"]
    (result,) = results("given\na in R^n\nassume\nlong: n >= 2\ndefine x[0] := a[2]" + step.format("x[0]"))
    assert (result.verdict, [each for each in result.unused if each.label == "long"]) == ("proved", [])


def test_a_files_own_trace_does_not_change_what_differentiable_means():
    text = """
    define trace(M in R^(1,1)) := 0
    given
      f: R^(1,1) -> R, differentiable
      X in R^(1,1)
    claim exists delta > 0: forall H in R^(1,1): norm(H, fro) <= delta implies abs(f(X + H) - f(X)) <= norm(H, fro)
    proof
      conclude by f_differentiable(X, 1)  # here
    end
    """
    stopped(text)


def test_an_example_is_checked_at_its_own_constants():
    text = "given\nL > 0\nf: R^d -> R, smooth(L)\nclaim L > 0\nexample\nd := 1\nL := {}\n"
    text += "f := u -> norm(u)^2\ngrad(f) := u -> {}*u\nend"
    assert [verdicts(text.format(*each))[0] for each in [(2, 2), (1, 2), (3, 3)]] == [
        "proved",
        "undecided",
        "undecided",
    ]


SMOOTH = """
given
  L > 0
  f: R^d -> R, convex, smooth(L)
  x in R^d
claim step: forall eta > 0: eta <= 1/L implies f(x - eta*grad(f)(x)) <= f(x)
claim sized: sum(1 for i in 1..n) = n
"""
SQUARE = {"L": 2, "f": "u -> norm(u)^2", "grad(f)": "u -> 2*u", "x": [1, 2], "n": 3}


def test_data_are_tried_on_each_claim_that_has_their_names_and_at_points_for_all_reals(tmp_path):
    (file := tmp_path / "smooth.proof").write_text(SMOOTH)
    logistic = {"f": "u -> sum(softplus(u))", "grad(f)": "u -> sigmoid(u)"}
    for data in (SQUARE, SQUARE | logistic):
        assert confirm_claims(file, trials=0, data=data).verdict == "confirmed"
    file.write_text("given\n  a in R\nclaim forall t > 0: a*t >= 1/100\n")
    assert confirm_claims(file, trials=0, data={"a": 1}).verdict == "refuted"


@pytest.mark.parametrize(
    ("change", "missed"),
    [
        ({"L": 1}, "smooth"),
        ({"grad(f)": "u -> u"}, "differentiable"),
        ({"f": "u -> -norm(u)^2", "grad(f)": "u -> -2*u"}, "convex"),
    ],
)
def test_a_function_in_the_data_must_have_its_properties(change, missed, tmp_path):
    (file := tmp_path / "smooth.proof").write_text(SMOOTH)
    with pytest.raises(InputError, match=f"does not satisfy `{missed}"):
        confirm_claims(file, trials=0, data=SQUARE | change)


def test_a_counterexample_names_its_points_and_its_function_can_be_given_as_data(tmp_path):
    (file := tmp_path / "long.proof").write_text(
        "given\n  h: R^d -> R, smooth(1)\nclaim forall x in R^d: h(x - 3*grad(h)(x)) <= h(x)\n"
    )
    checked = prove(file)
    assert "Take \\texttt{x = " in to_latex(checked)
    with pytest.raises(UndecidedError, match="it fails"):
        confirm_claims(file, trials=0, data=checked.results[0].counterexample.to_json()["data"])


def test_a_matrix_that_is_declared_definite_has_a_logarithm_of_its_determinant():
    text = "given\n  A in R^(n,n), positive {}\nclaim exp(logdet(A)) > 0"
    assert [verdicts(text.format(kind)) for kind in ("definite", "semidefinite")] == [["proved"], ["refuted"]]


def test_a_set_can_be_set_on_the_command_line():
    assert apply_settings({}, ["A={2, 4}"]) == {"A": "{2, 4}"}


def test_data_give_sets_and_functions_as_text(tmp_path):
    (file := tmp_path / "total.proof").write_text(
        "given\n  f: R -> R\n  A subset 1..n\nclaim sum(f(i) for i in A) = 10\n"
    )
    tried = [{"f": "u -> u^2", "A": members, "n": 3} for members in ("{1, 3}", "{2, 3}")]
    assert [confirm_claims(file, trials=0, data=data).verdict for data in tried] == ["confirmed", "refuted"]


@pytest.mark.parametrize("event", ["exists h in 1..H: x[h,k] > 0", "y[k] > 0 and not forall h in 1..H: x[h,k] > 0"])
def test_a_quantifier_in_an_event_ends_at_the_draws(event):
    typed = parse_statement(f"P({event} for k ~ p) <= 1")
    assert typed == parse_statement(f"P(({event}) for k ~ p) <= 1") == parse_statement(to_source(typed))


def test_a_counterexample_is_sought_under_a_bound_set():
    assert verdicts("claim exists S subset 1..n: size(S) >= 1 and forall i in S: i > 1\n") == ["refuted"]


def test_an_equation_among_the_reasons_is_used_inside_the_goal():
    text = """
    given
      x in R
      a[i] in R for i in 1..n
    assume
      length: floor(x) = n
    claim sum(a[i] for i in 1..floor(x)) = sum(a[i] for i in 1..n)
    proof
      conclude by length
    end
    """
    assert verdicts(text) == ["proved"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("define x[0] := 1\ndefine x[t+1] := x[t+1] + 1 for t in 0..T-1  # here\nclaim 0 = 1", "only use earlier ones"),
        ("define x[0] := 1\ndefine x[t] := 2 for t in 0..T  # here\nclaim 0 = 1", "the step starts at member 0"),
        (COUPLED.replace("v[t] + 1 for t in 0..T-1", "x[t+1] for t in 0..T-1  # here"), "only use earlier ones"),
        (COUPLED.replace("v[t+1] for t in 0..T-1", "v[t+1] for t in 0..T-2  # here"), "the same range"),
        (
            "given\n  k in Z\nassume\n  k = 0\ndefine x[0] := 0\ndefine x[t+1] := x[t+k] + 1 for t in 0..T-1  # here",
            "only use earlier ones",
        ),
        (
            "given\n  j in Z\n  k in Z, j <= k <= 0\ndefine x[0] := 0\n"
            "define x[t+1] := sum(if(j = 1, x[s], 0) for s in 0..T) for t in 0..T-1  # here",
            "only use earlier ones",
        ),
        (HALVING.replace("x[t]/2", "cosh(x[t])") + "define cosh(u) := x[1] + u  # here", "used before it is defined"),
        ("given\n  f: R -> R, convex\ndefine convex(g: R -> R) := g(0) = 1  # here", "used before it is defined"),
        ("define differentiable(g: R -> R) := g(0) = 1\ngiven\n  f: R -> R, smooth(1)  # here", "meaning of its own"),
        ("define g(k in Z) := k^2 - k\ndefine H(h: R -> R) := h(1/2)\nclaim H(g) < 0  # here", "does not take"),
        ("given\n  Z subset 1..n  # here\nclaim 1 in Z", "another name"),
        (SETS + "define R := A union B  # here\nclaim exists i in R: i > n", "another name"),
        (DRAWS + "claim P(x[k] > 0 | y[k] > 0 for k ~ p) <= 1  # here", "P(A and B"),
        (SETS + "claim A < B implies size(A) = 0  # here", "no strict order"),
        (SETS + "claim size(A union B minus A) >= 0  # here", "need brackets"),
        (SETS + "claim size({1, 2}) = 2  # here", "only beside another set"),
        (DRAWS + "claim sum(x[k] for k ~ p) = mu  # here", "only `E`, `P` and `Var` take a draw"),
        (DRAWS + "claim E(x[k] for k in 1..m) = mu  # here", "expected a draw"),
        ("given\n  f: R -> R, convex\nclaim grad(f)(0) = 0  # here", "differentiable"),
    ],
)
def test_a_slip_is_refused_at_its_line_with_its_cause(text, cause):
    assert cause in refused(text)


def test_facts_about_the_members_of_a_set_are_summed_over_it():
    known, proof = f"{SETS}assume\nlow[i]: a[i] >= 1 for i in A\n", "proof\nconclude by sum(low[i] for i in A)\nend\n"
    claims = (f"claim sum(a[i] for i in A) >= {bound}\n{proof}" for bound in ("size(A)", "size(B)"))
    assert verdicts(known + "".join(claims)) == ["proved", "refuted"]


def test_independence_can_be_named_as_a_reason():
    product = "E(x[S[1]]*y[S[2]] for S ~ p^2)"
    assert verdicts(f"{DRAWS}claim {product} = mu*nu\nproof\nconclude by independence({product})\nend") == ["proved"]
