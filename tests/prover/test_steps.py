"""Each kind of step and of reason proves what it should."""

import pytest
from proof_texts import results, verdicts

PROOFS = {
    "a chain takes its strictest relation": """
        given
          a > 1
          b > 1
        claim a*b > 1
        proof
          have large: a > 1
          have positive: b > 0
          have a*b > b by large*positive
            >= 1
        end
        """,
    "a chain may start with an expression alone": """
        given
          u in R^d
          v in R^d
        claim 2*u'v <= norm(u)^2 + norm(v)^2
        proof
          have split: 2*u'v
            = norm(u)^2 + norm(v)^2 - norm(u - v)^2
            <= norm(u)^2 + norm(v)^2
               by square(u - v)
        qed
        """,
    "a chain compares vectors": """
        given
          u in R^d
          v in R^d
          w in R^d
        assume
          first: u <= v
          second: v <= w
        claim u <= w
        proof
          have u <= v by first
            <= w by second
        end
        """,
    "induction reaches a size": """
        claim sum(i for i in 1..n) = n*(n + 1)/2
        proof
          induction on k in 0..n
          base
          step so_far
            conclude by so_far
          end
        end
        """,
    "induction proves a for-all goal": """
        given
          a[t] in R for t in 0..n
        assume
          start: a[0] >= 1
          double[t]: a[t+1] >= 2*a[t] for t in 0..n-1
        claim a[t] >= t + 1 for t in 0..n
        proof
          induction on k in 0..n
          base
            conclude by start
          step
            conclude by double[k]
          end
        end
        """,
    "induction allows an empty range": """
        given
          a[t] in R for t in 1..n
        assume
          rises[t]: a[t] > a[t-1] for t in 2..n
        claim a[t] > a[1] for t in 2..n
        proof
          induction on t in 2..n
          base
            conclude by rises[2]
          step so_far
            conclude by so_far, rises[t+1]
          end
        end
        """,
    "induction proves Bernoulli's inequality": """
        given
          x >= -1
          m in Z, m >= 0
        claim (1 + x)^m >= 1 + m*x
        proof
          induction on k in 0..m
          base
          step so_far
            have (1 + x)^(k+1) = (1 + x)*(1 + x)^k by meaning((1 + x)^(k+1))
              >= (1 + x)*(1 + k*x) by (1 + x)*so_far
              >= 1 + (k + 1)*x by k*square(x)
          end
        end
        """,
    "cases may overlap, and may be disjunctions": """
        given
          x in R
        claim x^2 >= abs(x) - 1
        proof
          cases
          case far: x >= 1 or x <= -1
            cases by far
            case right: x >= 1
              conclude by right*right, right
            case left: x <= -1
              conclude by left*left, left
            end
          case -1 <= x <= 1
            conclude by square(x)
          end
        end
        """,
    "otherwise denies every case before it": """
        given
          x in R
        claim max(x, 0)*x >= 0
        proof
          cases
          case x < 0
          case x = 0
          otherwise
            have x > 0
          end
        end
        """,
    "a contradiction proves any goal": """
        given
          x in R
        assume
          small: forall e > 0: x <= e
        claim x <= 0
        proof
          suppose for contradiction positive: x > 0
          contradiction by small(x/2), positive
        end
        """,
    "a denial is opened by supposing": """
        claim not (exists x in R: forall y in R: y <= x)
        proof
          suppose some: exists x in R: forall y in R: y <= x
          obtain x in R such that top: forall y in R: y <= x by some
          contradiction by top(x + 1)
        end
        """,
    "a witness can use what was obtained": """
        given
          a[i] in R for i in 1..n
        assume
          some: exists i in 1..n: a[i] < 0
        claim exists t > 0, k in 1..n: a[k] + t = 0
        proof
          obtain j in 1..n such that a[j] < 0 by some
          take -a[j], j
        end
        """,
    "a witness can be a family or a vector": """
        given
          x[i] in R^d for i in 1..n
        claim exists (z[i] in R^d for i in 1..n), m in R^d:
          sum(z[i] for i in 1..n) + m = 0 and (z[i] = 2*x[i] for i in 1..n)
        proof
          let twice[i] := 2*x[i] for i in 1..n
          take twice, -2*sum(x[i] for i in 1..n)
        end
        """,
    "a property opens by itself": """
        define above(t, s) := t >= s
        define top(t) := above(t, 0)
        define safe(t) := forall s in R: top(s) implies above(t + s, t)
        claim safe(3)
        proof
          fix r in R
          suppose top(r)
        end
        """,
    "facts are summed with weights": """
        given
          w[i] >= 0 for i in 1..n
          a[i] in R for i in 1..n
        assume
          box[i]: 0 <= a[i] <= 1 for i in 1..n
        claim 0 <= sum(w[i]*a[i] for i in 1..n) <= sum(w[i] for i in 1..n)
        proof
          conclude by sum(w[i]*box[i] for i in 1..n)
        end
        """,
    "a vector multiplies a comparison of vectors": """
        given
          A in R^(m,n)
          b in R^m
          x in R^n
          u in R^m
        assume
          rows: A*x <= b
          u >= 0
        claim u'A*x <= u'b
        proof
          conclude by u'rows
        end
        """,
    "Cauchy-Schwarz takes families": """
        given
          a[i] in R for i in 1..n
        claim sum(a[i] for i in 1..n)^2 <= n*sum(a[i]^2 for i in 1..n)
        proof
          conclude by cauchy_schwarz(a, ones(n))
        end
        """,
    "a term is at most its sum": """
        given
          v in R^d
        claim v[1]^2 <= norm(v)^2
        proof
          conclude by one_term(sum(v[k]^2 for k in 1..d), 1)
        end
        """,
    "a step shows that the claim is defined": """
        given
          x in R
        assume
          small: forall e in R: e^2 - e + 1 <= x or e != 3
        claim x/x = 1
        proof
          have x >= 7 by small(3)
        end
        """,
    "no word of the language is reserved": """
        given
          end > 0
          step > 0
          by > 0
          lemma in R
        assume
          proof: lemma >= end*step*by
        claim lemma > 0
        proof
          have base: end*step*by > 0
          conclude by base, proof
        end
        """,
}


@pytest.mark.parametrize("name", PROOFS)
def test_a_right_proof_is_accepted(name):
    (result,) = results(PROOFS[name])
    assert result.verdict == "proved", result.failure


def test_a_citation_is_passed_on_to_all_that_uses_it():
    first, second, third = results("""
        given
          x in R
        lemma tangent: exp(x) >= 1 + x
        proof
          conclude by cited exp_tangent(x)
        end
        corollary other_side: exp(-x) + x >= 1
        proof
          conclude by tangent(x := -x)
        end
        claim plain: x^2 >= 0
        """)
    assert (first.cited, second.cited, third.cited) == (("exp_tangent",), ("exp_tangent",), ())


def test_a_result_from_a_section_takes_other_values_and_sizes():
    assert verdicts("""
        section
        given
          u in R^d
          v in R^d
          eps > 0
        lemma young: 2*u'v <= eps*norm(u)^2 + norm(v)^2/eps
        end
        given
          u in R^m
          v in R^m
        claim swapped: 2*u'v <= 4*norm(v)^2 + norm(u)^2/4
        proof
          conclude by young(u := v, v := u, eps := 4)
        end
        """) == ["proved", "proved"]


def test_a_hypothesis_that_cannot_be_evaluated_is_proved_in_the_example():
    assert verdicts("""
        given
          c in R
        assume
          least: forall t in R: t^2 >= c
        claim c <= 0
        proof
          conclude by least(0)
        end
        example
          c := -1/2
          check negative: c < 0
          fix t in R
          conclude by negative, square(t)
        end
        """) == ["proved"]
