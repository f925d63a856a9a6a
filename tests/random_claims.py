"""Random claims that are true by a known rule, or that miss being so by one slip: the ones a prover might get wrong.

Run this file for a longer search than the tests make: `python tests/random_claims.py FIRST_SEED COUNT`.
"""

import re
import sys
from collections import Counter
from random import Random
from unittest import mock

from proof_texts import parse_claim

from proofs.language.errors import InputError
from proofs.library.targets import prove_text
from proofs.prover.counterexample import find_counterexample

GIVENS = {
    **{name: f"{name} in R" for name in "xz"},
    **{name: f"{name}[i] in R for i in 1..n" for name in "ab"},
    **{name: f"{name} in R^d" for name in "uv"},
    "s": "s >= 0",
    "t": "t > 0",
    "r": "0 <= r <= 1",
    "k": "k in Z",
    "w": "w[i] >= 0 for i in 1..n",
    "y": "y[i] in {-1, 1} for i in 1..n",
    "X": "X[i] in R^d for i in 1..n",
    "A": "A in R^(d,d)",
    "S": "S in R^(d,d), symmetric",
    "P": "P in R^(d,d), positive semidefinite",
    "Q": "Q in R^(d,d), positive definite",
}

# E and F stand for any scalars, G and H for terms in i, and U and V for vectors. Assumptions come before a `|`.
RULES = """
(E + F)^2 <= 2*E^2 + 2*F^2
2*E*F <= t*E^2 + F^2/t
abs(E + F) <= abs(E) + abs(F)
abs(E*F) = abs(E)*abs(F)
max(E, F) + min(E, F) = E + F
max(E, 0)^2 <= E^2
(r*E + (1 - r)*F)^2 <= r*E^2 + (1 - r)*F^2
sqrt(E^2) = abs(E)
sqrt(s*t) <= (s + t)/2
sqrt(s)^2 = s
t*E/t = E
t + 1/t >= 2
s/(s + t) < 1
exp(E) >= 1 + E
exp(E)*exp(F) = exp(E + F)
log(t) <= t - 1
log(t^2) = 2*log(t)
exp(log(t)) = t
s*log(s) >= s - 1
t^k > 0
t^(k + 1) = t*t^k
s^(1/2)*s^(3/2) = s^2
floor(E) <= E
floor(E + k) = floor(E) + k
k^2 >= k
if(E >= 0, E, -E) = abs(E)
E <= F | t*E <= t*F
E <= F | exp(E) <= exp(F)
0 <= E; E <= F | E^2 <= F^2
E > 0; F > 0 | 1/(E + F) < 1/E
E*F = 0; E > 0 | F = 0
k > 0 | k >= 1
2*k >= 1 | k*s >= s
sum(G for i in 1..n)^2 <= n*sum(G^2 for i in 1..n)
sum(G*H for i in 1..n)^2 <= sum(G^2 for i in 1..n)*sum(H^2 for i in 1..n)
sum(w[i]*G^2 for i in 1..n) >= 0
sum(exp(G) for i in 1..n) > 0
sum(G^2 for i in 2..n) <= sum(G^2 for i in 1..n)
sum(E for i in 2..n) = (n - 1)*E
sum(i for i in 1..n) = n*(n + 1)/2
sum(a[i+1] - a[i] for i in 1..n-1) = a[n] - a[1]
sum(a[n+1-i] for i in 1..n) = sum(a[i] for i in 1..n)
sum(a[i]*b[j] for i in 1..n, j in 1..n) = sum(a[i] for i in 1..n)*sum(b[i] for i in 1..n)
sum(a[j] for i in 1..n, j in 1..i) = sum((n - j + 1)*a[j] for j in 1..n)
sum(if(i = j, a[j], 0) for j in 1..n) = a[i] for i in 1..n
sum(a[i]*a[j]*X[i]'X[j] for i in 1..n, j in 1..n) >= 0
sum(y[i]^2*G for i in 1..n) = sum(G for i in 1..n)
abs(sum(G for i in 1..n)) <= sum(abs(G) for i in 1..n)
sum(G for i in 1..n) <= n*max(G for i in 1..n)
min(G for i in 1..n) <= G for i in 1..n
w[i] <= sum(w[j] for j in 1..n) for i in 1..n
prod(w[i] for i in 1..n) >= 0
G <= H for i in 1..n | sum(w[i]*G for i in 1..n) <= sum(w[i]*H for i in 1..n)
G < H for i in 1..n | sum(G for i in 1..n) < sum(H for i in 1..n)
k >= 0 | sum(t for i in 1..k) = k*t
sum(w[i] for i in 1..n) = 1 | sum(w[i]*G for i in 1..n)^2 <= sum(w[i]*G^2 for i in 1..n)
sum(w[i] for i in 1..n) = 0 | w[i] = 0 for i in 1..n
a[i] <= a[i+1] for i in 1..n-1 | a[1] <= a[n]
(U'V)^2 <= norm(U)^2*norm(V)^2
U'V <= norm(U)*norm(V)
norm(U + V) <= norm(U) + norm(V)
norm(t*U) = t*norm(U)
norm(U, inf) <= norm(U)
U'V <= norm(U, 1)*norm(V, inf)
U'A*V = V'A'U
U'S*V = V'S*U
U'P*U >= 0
2*U'P*V <= U'P*U + V'P*V
U'inv(Q)*Q*V = U'V
norm(U) > 0 | U'Q*U > 0
norm(U) = 0 | U'V = 0
U >= 0; V <= 0 | U'V <= 0
"""

TERMS = {
    "EF": ["x", "z", "x", "z", "s", "t", "k", "n", "0", "(x - z)", "(x*z)", "(u'v)", "abs(x)", "(x/t)", "a[1]"],
    "GH": ["a[i]", "b[i]", "a[i]", "w[i]", "y[i]", "x", "i", "(a[i] - x)", "(y[i]*b[i])", "(u'X[i])"],
    "UV": ["u", "v", "u", "v", "(u - v)", "(x*u)", "(A*v)", "ones(d)", "X[1]"],
}

SLIPS = [
    *[("<=", new) for new in ("<", ">=", "=")],
    *[(">=", new) for new in (">", "<=", "=")],
    *[(f" {old} ", f" {new} ") for old, new in ("+-", "-+", "=<", ("<", "<="), (">", ">="), ("=", "<="), ("=", "!="))],
    *[
        (rf"\b{old}\b", new)
        for old, new in ("ts", "tx", "sx", "rs", "kx", "wa", "yw", "SA", "PS", "QP", "ji", "nd", "ab")
    ],
    *[(rf"\b{old}\b", new) for old, new in ("01", "10", "12", "21", "23", ("n", "(n - 1)"), ("2", "1.999"))],
    *[("abs", ""), ("max", "min"), ("min", "max"), (r"\^2", ""), ("inf", "1"), ("1..n", "2..n"), ("1..n", "1..k")],
    (r"[^|;]*[|;]", ""),
]


def random_claim(seed):
    random = Random(seed)
    line = random.choice(RULES.strip().splitlines())
    if random.random() < 0.75:
        places = [(match, new) for old, new in SLIPS for match in re.finditer(old, line)]
        match, new = random.choice(places)
        everywhere = random.random() < 0.4
        line = match.re.sub(new, line) if everywhere else line[: match.start()] + new + line[match.end() :]
    for letters, terms in TERMS.items():
        for letter in letters:
            line = line.replace(letter, random.choice(terms))
    assumptions, _, claim = line.rpartition("|")
    names = set(re.findall(r"\w+", line))
    names |= {name for size, name in ("na", "du") if size in names}
    givens = "\n".join(given for name, given in GIVENS.items() if name in names or name == "x")
    return f"given\n{givens}\n" + f"assume\n{assumptions}\n".replace(";", "\n") * bool(assumptions) + f"claim {claim}\n"


def judged(text, effort):
    """Whether the prover alone proves the claim, and whether evaluation refutes it. None if it is not well formed."""
    try:
        claim = parse_claim(text, "claim")
    except InputError:
        return None
    with mock.patch("proofs.prover.counterexample.find_counterexample", return_value=None):
        proved = prove_text(text).verdict == "proved"
    return proved, find_counterexample(*claim, effort=effort) is not None


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    words = {None: "ill-formed", (True, False): "proved", (False, True): "refuted", (False, False): "undecided"}
    tally = Counter()
    for seed in range(first, first + count):
        outcome = words.get(judged(text := random_claim(seed), effort=0.1), "BOTH PROVED AND REFUTED")
        tally[outcome] += 1
        if outcome not in ("ill-formed", "proved", "refuted"):
            print(f"{seed}: {outcome}: {'; '.join(text.splitlines())}", flush=True)
    print(dict(tally))
    sys.exit("BOTH PROVED AND REFUTED" in tally)
