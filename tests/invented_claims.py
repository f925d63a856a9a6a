"""Claims in one line each: givens, then assumptions, then the claim, with `|` between the three and `;` within them."""

A, B = "a[i] in R for i in 1..n", "b[i] in R for i in 1..n"
W, P = "w[i] >= 0 for i in 1..n", "p[i] > 0 for i in 1..n"
UV = "u in R^d; v in R^d"
PSD, PD = "Q in R^(d,d), positive semidefinite", "Q in R^(d,d), positive definite"
SIMPLEX = "sum(w[i] for i in 1..n) = 1"
LP = "A in R^(m,n); b in R^m; c in R^n; x in R^n; u in R^m"


def total(term, low=1, high="n"):
    return f"sum({term} for i in {low}..{high})"


FALSE = {
    "from thirteen terms": f"{A} | | {total('a[i]')}^2 <= 12*{total('a[i]^2')}",
    "from a hundred and one terms": f"{A} | | {total('a[i]')}^2 <= 100*{total('a[i]^2')}",
    "norms from dimension 26": "v in R^d | | norm(v, 1) <= 5*norm(v)",
    "harmonic sum": f"{A} | | {total('1/i')} <= 5",
    "neighbours from 22 terms": f"{A} | | {total('a[i]*a[i+1]', 1, 'n-1')} <= 0.99*{total('a[i]^2')}",
    "differences of alternating terms": f"{A} | | {total('(a[i+1] - a[i])^2', 1, 'n-1')} <= 3.8*{total('a[i]^2')}",
    "Gram matrix of many vectors": "x[i] in R^d for i in 1..n | | "
    f"sum(x[i]'x[j] for i in 1..n, j in 1..n) <= 15*{total('norm(x[i])^2')}",
    "one point only": "x in R | | (x - 7.31)^2 > 0",
    "one point in the plane": "x in R; y in R | | (3*x + y - 17)^2 + (x - 2*y - 1)^2 > 0",
    "a narrow dip": "x in R | | x^2 - 34.6*x + 299.2899 >= 0",
    "a narrow quartic dip": "x in R | | x^4 - 4*x^3 + 27 >= 0.000001",
    "Motzkin, lowered": "x in R; y in R | | x^4*y^2 + x^2*y^4 - 3.001*x^2*y^2 + 1 >= 0",
    "a nearly semidefinite form": "x in R; y in R; z in R | | (x - 2*y)^2 + (y - 3*z)^2 >= 0.0001*x*z",
    "strict Cauchy-Schwarz": f"{UV} | norm(u) > 0; norm(v) > 0; d >= 3 | (u'v)^2 < norm(u)^2*norm(v)^2",
    "Cauchy-Schwarz, tightened": f"{UV} | d >= 4 | (u'v)^2 <= 0.9999*norm(u)^2*norm(v)^2",
    "Young with the wrong weight": f"{UV}; eps > 0 | | u'v <= eps/2*norm(u)^2 + norm(v)^2/(2.001*eps)",
    "only at the end of an interval": "0 <= t <= 1 | | t^2 + t < 2",
    "only near the end of an interval": "0 < t < 1 | | 1/(1 - t) <= 100000",
    "only for tiny values": "x > 0 | | x^2 + 0.00000001 >= 0.00021*x",
    "only for huge values": "x > 0 | | log(x) <= 30",
    "an exponential's wrong tangent": "x in R | | exp(x) >= 1 + 1.001*x",
    "a logarithm's near miss": "x > 0 | | log(x) <= 0.3678*x",
    "a hidden pole": "x in R; y > 0 | | 1/(3*x - 7*y - 11)^2 >= 0",
    "a hidden root of a negative": "x in R | | sqrt(x^2 - 26*x + 168.99) >= 0",
    "a zero sum as denominator": f"{W} | | {total('w[i]')}/{total('w[i]')} = 1",
    "an empty maximum": f"{A} | | max(a[i]^2 for i in 2..n) >= 0",
    "an empty sum": f"{P} | | {total('p[i]', 2)} > 0",
    "a tie": f"{A} | n >= 2 | {total('if(a[i] = max(a[j] for j in 1..n), 1, 0)')} = 1",
    "signed weights": f"{A}; w[i] in R for i in 1..n | {SIMPLEX} | {total('w[i]*a[i]')}^2 <= {total('w[i]*a[i]^2')}",
    "uniform weights": f"{W} | {SIMPLEX} | {total('w[i]^2')} > 1/n",
    "many weights": f"{W} | {SIMPLEX} | {total('w[i]^2')} >= 1/20",
    "entropy": f"{W} | {SIMPLEX} | -{total('w[i]*log(w[i])')} <= 2.5",
    "Pinsker, tightened": f"{P}; q[i] > 0 for i in 1..n | {total('p[i]')} = 1; {total('q[i]')} = 1 | "
    f"{total('p[i]*log(p[i]/q[i])')} >= 0.51*{total('abs(p[i] - q[i])')}^2",
    "variance with n - 1": f"{A}; m in R | n*m = {total('a[i]')} | "
    f"{total('(a[i] - m)^2')} = {total('a[i]^2')} - (n - 1)*m^2",
    "a unit vector": "w in R^d | norm(w) = 1 | sum(w) <= 1.9",
    "on a circle": "x in R; y in R | x^2 + y^2 = 1 | 2*x + 7*y <= 7.28",
    "on a hyperbola": "x > 0; y > 0 | x*y = 7 | x + 3*y >= 9.17",
    "a linear system": "A in R^(m,n); x in R^n; z in R^n; b in R^m | A*x = b; A*z = b; m >= 3; norm(b) > 0 | x = z",
    "balanced multipliers": "y[i] in {-1, 1} for i in 1..n; 0 <= a[i] <= 1 for i in 1..n | "
    f"{total('a[i]*y[i]')} = 0 | {total('a[i]')} <= 5",
    "duality without a sign": f"{LP} | A*x <= b; x >= 0; A'u >= c | c'x <= b'u",
    "strict duality": f"{LP} | A*x <= b; x >= 1; A'u >= c; u >= 1; m >= 2; n >= 2 | c'x < b'u",
    "sorted the opposite way": f"{A}; {B} | a[i] <= a[i+1] for i in 1..n-1; b[i] >= b[i+1] for i in 1..n-1; n >= 5 | "
    f"n*{total('a[i]*b[i]')} >= {total('a[i]')}*{total('b[i]')}",
    "a recurrence": f"{A} | a[1] = 1; a[i+1] = 2*a[i] + 1 for i in 1..n-1 | a[n] <= n^3",
    "a singular matrix": f"{PSD}; v in R^d | norm(v) > 0; Q[i,i] > 0 for i in 1..d | v'Q*v > 0",
    "a null vector": f"{PSD}; v in R^d | Q*v = 0; d >= 3; Q[i,i] >= 1 for i in 1..d | v = 0",
    "a singular inverse": f"{PSD}; v in R^d | Q[i,i] > 0 for i in 1..d | v'inv(Q)*v >= 0",
    "a small eigenvalue": f"{PD}; v in R^d | | v'Q*v >= 0.001*norm(v)^2",
    "a definite matrix's entries": f"{PD} | | Q[i,j] >= 0 for i in 1..d, j in 1..d",
    "symmetric matrices commute": "A in R^(d,d), symmetric; B in R^(d,d), symmetric | | A*B = B*A",
    "a whole number": "k in Z | | k^2 - 23*k + 132 > 0",
    "a set that varies": "c[i] in {0, i, sqrt(2)} for i in 1..n | | c[n] <= 2",
    "a tower of exponentials": "x in R | | exp(exp(exp(x))) - exp(exp(exp(x - 1))) >= floor(exp(x)) + 0.1",
    "every real": "c > 0 | | forall x in R: x^2 + c >= x",
    "an implication": "x in R; y in R | | x + y = 12.5 and x - y = 3 implies x <= 7",
}

TRUE = {
    "a square at its zero": "x in R | | (x - 7.31)^2 >= 0",
    "roots that balls cannot match": "x >= 0 | | sqrt(2*x) = sqrt(2)*sqrt(x)",
    "the exponential's tangent": "x in R | | exp(x) >= 1 + x",
    "the logarithm of an exponential": "x in R | | log(exp(x)) = x",
    "the triangle inequality": f"{UV} | | norm(u + v) <= norm(u) + norm(v)",
    "entropy at 0": f"{W} | {SIMPLEX} | -{total('w[i]*log(w[i])')} <= log(n)",
    "a semidefinite form": f"{PSD}; v in R^d | | v'Q*v >= 0",
    "a definite inverse": f"{PD}; v in R^d | v != 0 | v'inv(Q)*v > 0",
    "an open interval": "0 < t < 1 | | 1/t + 1/(1 - t) >= 4",
    "a unit vector": "w in R^d | norm(w) = 1 | sum(w)^2 <= d",
    "whole numbers": "k[i] in Z for i in 1..n | | k[i]^2 >= k[i] for i in 1..n",
    "labels": f"y[i] in {{-1, 1}} for i in 1..n | | {total('y[i]^2')} = n",
    "contradictory assumptions": "x in R | x > 1; x < 0 | x = 5",
    "an undefined assumption": "x in R | 1/x > 0 | x > 0",
    "a range that a real number ends": "x > 0 | | sum(1 for i in 1..floor(x)) <= x",
    "something exists": "x in R | | exists y in R: y > x",
}


def claim_text(line):
    givens, assumptions, claim = (part.strip().replace("; ", "\n") for part in line.split("|"))
    return f"given\n{givens}\n" + (f"assume\n{assumptions}\n" if assumptions else "") + f"claim {claim}\n"
