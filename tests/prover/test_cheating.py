"""No way of writing a proof makes a false claim proved, and each attempt is stopped at its own line."""

import pytest
from proof_texts import results, stopped, verdicts

STOPPED = {
    "a witness is not arbitrary": """
        given
          a[i] in R for i in 1..n
        assume
          some: exists i in 1..n: a[i] > 0
        claim a[i] > 0 for i in 1..n
        proof
          obtain j in 1..n such that positive: a[j] > 0 by some
          fix i in 1..n
          conclude by positive  # here
        end
        """,
    "a witness depends on what it was obtained for": """
        claim exists y in R: forall x in R: y > x
        proof
          have each: forall x in R: exists y in R: y > x
          proof
            fix x in R
            take x + 1
          end
          obtain y in R such that forall x in R: y > x by each  # here
          take y
        end
        """,
    "only what exists can be obtained": """
        claim 0 = 1
        proof
          obtain x in R such that x < x  # here
        end
        """,
    "an empty range has no witness": """
        claim exists k in 2..n: k = k
        proof
          take 2  # here
        end
        """,
    "a witness must meet its bound": """
        claim exists t > 0: t^2 <= 0
        proof
          take 0  # here
        end
        """,
    "a supposition must be the goal's": """
        given
          x in R
        claim x > 0 implies x > 1
        proof
          suppose x > 1  # here
        end
        """,
    "a supposition for contradiction must deny the goal": """
        given
          x in R
        claim x > 0
        proof
          suppose for contradiction x < x  # here
        end
        """,
    "a supposition ends with its block": """
        given
          x in R
        claim x > 0
        proof
          have x > 0 implies x > 0
          proof
            suppose x > 0
          end
        end  # here
        """,
    "cases must cover everything": """
        given
          x in R
        claim x^2 > 0
        proof
          cases  # here
          case x > 0
          case x < 0
          end
        end
        """,
    "a case ends where the next begins": """
        given
          x in R
        claim x > 0
        proof
          cases
          case x > 0
          otherwise
          end  # here
        end
        """,
    "an induction needs its base": """
        claim k >= k + 1 for k in 1..n
        proof
          induction on k in 1..n
          base
          step  # here
          end
        end
        """,
    "an induction hypothesis is about the step before": """
        claim k <= 1 for k in 1..n
        proof
          induction on k in 1..n
          base
          step so_far
            conclude by so_far  # here
          end
        end
        """,
    "an induction says nothing below its start": """
        given
          m in Z
        claim m >= 0
        proof
          induction on k in 0..m  # here
          base
          step
          end
        end
        """,
    "a recurrence holds only on its range": """
        given
          a[t] in R for t in 0..n+1
        assume
          same[t]: a[t] = a[0] for t in 1..n
        claim a[n+1] = a[0]
        proof
          conclude by same[n+1]  # here
        end
        """,
    "a factor of an inequality needs its sign": """
        given
          x in R
          c in R
        assume
          sign: x >= 0
        claim c*x >= 0
        proof
          conclude by c*sign  # here
        end
        """,
    "a factor that can be 0 loses strictness": """
        given
          x in R
          c >= 0
        assume
          sign: x > 0
        claim c*x > 0
        proof
          conclude by c*sign  # here
        end
        """,
    "a term is at most its sum only if none is negative": """
        given
          v in R^d
        claim v[1] <= sum(v)
        proof
          conclude by one_term(sum(v[k] for k in 1..d), 1)  # here
        end
        """,
    "a cited theorem needs its premise": """
        given
          x in R
        claim x > 0
        proof
          conclude by cited exp_of_log(x), cited exp_positive(log(x))  # here
        end
        """,
    "a lemma needs its hypothesis": """
        section
        given
          x in R
        assume
          x > 1
        lemma large: x > 0
        end
        given
          x in R
        claim x > 0
        proof
          conclude by large  # here
        end
        """,
    "a lemma about a size needs a value of at least 1": """
        section
        given
          v in R^n
        lemma size: n > 0
        end
        claim 0 > 0
        proof
          conclude by size(n := 0)  # here
        end
        """,
    "a given is not generalised past its assumption": """
        given
          x in R
        assume
          x > 1
        lemma large: x > 0
        claim -x > 0
        proof
          conclude by large(x := -x)  # here
        end
        """,
    "a proof does not make a claim defined": """
        given
          x in R
        claim 0*(1/x) = 0  # here
        proof
          have 0*(1/x) = 0
        end
        """,
    "what a case shows does not make a claim defined": """
        given
          x in R
        claim (x > 0 implies x >= 0) and sqrt(x) >= 0  # here
        proof
          cases
          case x >= 0
          otherwise
          end
        end
        """,
    "an entry past the end is not defined": """
        given
          a[i] in R for i in 1..n
        claim a[n+1] = a[n+1]  # here
        proof
        end
        """,
    "a defined family ends where its range does": """
        given
          v in R^n
        define s[i] := i for i in 1..n
        claim s[n+1] = n + 1  # here
        proof
        end
        """,
    "a family in another keeps its range": """
        given
          v in R^n
        define s[i] := i for i in 1..n
        define next[i] := s[i+1] for i in 1..n
        claim next[n] = n + 1  # here
        proof
        end
        """,
    "a definition does not capture an index": """
        given
          a[i] in R for i in 1..n
        define f(t) := sum(t*a[i] for i in 1..n)
        claim sum(f(a[i]) for i in 1..n) = n*sum(a[i]^2 for i in 1..n)
        proof
        end  # here
        """,
    "a quantifier does not capture a definition's given": """
        given
          c in R
        define next := c + 1
        claim forall c in R: next > c
        proof
        end  # here
        """,
    "a remark proves nothing": """
        claim 1 < 0
        proof
          "Clearly $1 < 0$."
        end  # here
        """,
}


@pytest.mark.parametrize("name", STOPPED)
def test_a_wrong_proof_stops_at_its_wrong_step(name):
    stopped(STOPPED[name])


def test_all_that_uses_an_unfinished_proof_is_undecided():
    text = """
        given
          x in R
        lemma first: x^2 >= 0
        proof
          todo
        end
        lemma apart: x^2 + 2 > 0
        lemma second: x^2 + 1 > 0
        proof
          conclude by first
        end
        theorem third: x^2 + 3 > 0
        proof
          conclude by second  # here
        end
        """
    assert verdicts(text) == ["undecided", "proved", "undecided", "undecided"]
    assert "`test.second`, which is undecided" in stopped(text).failure.cause


def test_an_example_does_not_pass_on_a_hypothesis_that_it_cannot_evaluate():
    result = stopped("""
        given
          x in R
        assume
          top: forall t in R: t < x
        claim 0 = 1
        proof
          contradiction by top(x)
        end
        example
          x := 2
        end  # here
        """)
    assert result.verdict == "undecided"


def test_a_false_step_does_not_refute_a_true_claim():
    result = stopped("""
        given
          x in R
        assume
          above: x >= 0
        claim x^2 + 1 >= x
        proof
          have gap: (x - 1)^2 >= 0
          have x^2 >= x by above  # here
        end
        """)
    failure = result.to_json()["failure"]
    assert (result.verdict, result.counterexample) == ("undecided", None)
    assert failure["goal"] == "x^2 >= x"
    assert [fact["label"] for fact in failure["facts"]] == ["above", "gap"]
    assert 0 < result.failure.counterexample.data["x"] < 1


def test_a_counterexample_to_a_step_gives_the_names_that_were_fixed():
    failure = stopped("""
        given
          a[i] >= 0 for i in 1..n
        claim a[i] >= 0 for i in 1..n
        proof
          fix j in 1..n
          have a[j] <= a[1]  # here
        end
        """).failure
    data = failure.counterexample.data
    assert data["a"][int(data["j"]) - 1] > data["a"][0]


def test_a_false_claim_is_refuted_whatever_its_proof():
    (result,) = results("given\n x in R\nclaim x^2 > 0\nproof\n todo\nend")
    assert (result.verdict, result.counterexample.data) == ("refuted", {"x": 0})


def test_a_step_uses_no_labelled_fact_that_it_does_not_name():
    result = stopped("""
        given
          x in R
        assume
          low: x >= 1
          high: x <= 2
        claim x >= 0
        proof
          conclude by high  # here
        end
        """)
    assert "not from its reasons alone" in result.failure.cause
