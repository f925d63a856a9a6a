"""A proof file that misuses a name is bad input, and is refused at the line that does it."""

import pytest
from proof_texts import refused

REFUSED = {
    "a set cannot mention the name that it declares": (
        """
        given
          k in Z
        claim forall k in {k - 1, k + 1}: k = 7  # here
        """,
        "its own declaration",
    ),
    "a bound cannot mention the name that it declares": (
        """
        claim forall c > c: 1 = 2  # here
        """,
        "its own declaration",
    ),
    "a hypothesis that never has a value grants nothing": (
        """
        given
          x[i] in R for i in 1..n
        assume
          1/(x[i] - x[j]) <= 5 for i in 1..n, j in 1..n  # here
        claim 1 = 2
        """,
        "which cannot hold",
    ),
    "a witness does not outlive its block": (
        """
        claim 1 = 1
        proof
          have some: exists t in R: t > 0
          proof
            take 1
          end
          have 2 = 2
          proof
            obtain t in R such that t > 0 by some
          end
          have t > 0  # here
        end
        """,
        "`t` is not declared",
    ),
    "a name ends with its block": (
        """
        claim 1 = 1
        proof
          have forall j in 1..3: j >= 1
          proof
            fix j in 1..3
          end
          have j >= 1  # here
        end
        """,
        "`j` is not declared",
    ),
    "a label ends with its block": (
        """
        given
          x in R
        claim x > 0
        proof
          have x > 0 implies x > 0
          proof
            suppose positive: x > 0
          end
          conclude by positive  # here
        end
        """,
        "no fact `positive`",
    ),
    "a fixed name cannot be a given": (
        """
        given
          x > 0
        claim forall y in R: y > 0
        proof
          fix x in R  # here
        end
        """,
        "already in use",
    ),
    "a fixed name has the goal's limits": (
        """
        claim forall y in R: y > 0
        proof
          fix y > 0  # here
        end
        """,
        "differs from the goal",
    ),
    "a real is not fixed as a whole number": (
        """
        claim forall y in R: y^2 >= y
        proof
          fix y in Z  # here
        end
        """,
        "differs from the goal",
    ),
    "a whole witness is whole": (
        """
        claim exists k in Z: 2*k = 1
        proof
          take 1/2  # here
        end
        """,
        "does not fit",
    ),
    "a whole number is not set to a fraction": (
        """
        claim 1/4 >= 1/2
        proof
          have whole: forall k in Z: k = floor(k)
          conclude by whole(1/2)  # here
        end
        """,
        "does not take this value",
    ),
    "an obtained name cannot be a given": (
        """
        given
          x in R
        claim x > 0
        proof
          have some: exists t in R: t > 0
          proof
            take 1
          end
          obtain x in R such that x > 0 by some  # here
        end
        """,
        "already in use",
    ),
    "a given cannot be redefined": (
        """
        given
          x in R
        claim x = 1
        proof
          let x := 1  # here
        end
        """,
        "already in use",
    ),
    "a size cannot be redefined": (
        """
        given
          v in R^n
        define n := 1  # here
        claim n = 1
        """,
        "already in use",
    ),
    "a built-in function cannot be redefined": (
        """
        define abs(t) := -1  # here
        claim abs(1) < 0
        """,
        "built-in",
    ),
    "a definition cannot use itself": (
        """
        define c := c + 1  # here
        claim c = c + 1
        """,
        "`c` is not declared",
    ),
    "a function cannot use itself": (
        """
        define f(t) := f(t) + 1  # here
        claim f(0) = 0
        """,
        "no function `f`",
    ),
    "a property cannot deny itself": (
        """
        define liar(t) := not liar(t)  # here
        claim liar(0)
        """,
        "liar",
    ),
    "a definition cannot use itself as a size": (
        """
        define c := 1 + sum(1 for i in 1..c)  # here
        claim c = 1
        """,
        "already in use",
    ),
    "a step cannot use itself": (
        """
        claim 0 = 1
        proof
          have wish: 0 = 1 by wish  # here
        end
        """,
        "no fact `wish`",
    ),
    "a result cannot use itself": (
        """
        theorem wish: 0 = 1
        proof
          conclude by test.wish  # here
        end
        """,
        "no fact `test.wish`",
    ),
    "a result cannot use a later one": (
        """
        theorem first: 0 = 1
        proof
          conclude by second  # here
        end
        theorem second: 0 = 1
        proof
          conclude by first
        end
        """,
        "no fact `second`",
    ),
    "only the kernel's list can be cited": (
        """
        claim 0 = 1
        proof
          conclude by cited folklore  # here
        end
        """,
        "cannot be cited",
    ),
    "a proof cannot assume": (
        """
        claim 0 = 1
        proof
          assume 0 = 1  # here
        end
        """,
        "suppose",
    ),
    "only an implication has something to suppose": (
        """
        claim 0 = 1
        proof
          suppose 0 = 1  # here
        end
        """,
        "`suppose` needs a goal",
    ),
    "a chain runs one way": (
        """
        claim 1 <= 0
        proof
          have 1 <= 2
            >= 0  # here
        end
        """,
        "cannot continue this chain",
    ),
    "an assumption after the claim is not for it": (
        """
        given
          x in R
        claim x > 0
        assume  # here
          x > 0
        """,
        "no claim follows",
    ),
    "an example must satisfy the hypotheses": (
        """
        given
          x in R
        assume
          x > 1
          x < 0
        claim 0 = 1
        example  # here
          x := 2
        end
        """,
        "does not satisfy `x < 0`",
    ),
    "an example must satisfy its own checks": (
        """
        given
          x in R
        assume
          forall t in R: t < x
        claim 0 = 0
        example  # here
          x := 2
          check 0 = 1
        end
        """,
        "does not satisfy `0 = 1`",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_misuse_of_names_is_refused_at_its_line(name):
    text, words = REFUSED[name]
    assert words in refused(text)


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("claim a^2 >= 0 ;; proof ;; by square(a)  # here ;; end", "`conclude by`"),
        ("claim a = a ;; example ;; a = 1  # here ;; end", "`a := ...`"),
        ("b in R ;; claim a = a ;; example  # here ;; a := 1 ;; end", "a value with `:=`"),
        ("theorem same a = a  # here", "put a colon after it"),
        ("import descnt  # here ;; claim a = a", "Did you mean `descent`"),
    ],
)
def test_a_slip_in_the_form_of_a_file_is_told_its_mend(text, mend):
    assert mend in refused(f"given\na in R\n{text}\n".replace(" ;; ", "\n"))
