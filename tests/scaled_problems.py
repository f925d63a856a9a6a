"""Seeded problems whose status and value are known in closed form, with values from 1e-12 to 1e15."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from numeric.solve import solve
from proofs.language.errors import UndecidedError
from proofs.reading.reader import parse_problem

EACH = "for i in 1..n"


@dataclass(frozen=True)
class Case:
    text: str
    data: dict
    status: str
    value: float = math.nan


def _text(objective, *constraints, variables="x in R^n"):
    given = "a in R^n\nc > 0\nk in R\nA in R^(n,n)\n" + f"w[i] > 0 {EACH}"
    lines = ["given", given, "variables", variables, objective]
    return "\n".join([*lines, *(["subject to", *constraints] if constraints else [])])


def _short(number):
    return float(f"{number:.6g}")


def _families(v, w, a, A):
    """For each family, its text, the values of `c` and `k` that bring its optimum near v, and that optimum."""
    n, total, least, roots = len(w), w.sum(), w.min(), np.sqrt(w).sum()
    mean, log_v = np.exp(np.log(w).mean()), _short(math.log(v))
    fit = np.linalg.norm(np.linalg.solve(A, a))
    c = _short(v)
    yield "linear", _text("minimize sum(w[i]*x[i] " + EACH + ")", "sum(x) >= c", "x >= 0"), c, 0, c * least
    yield "small slope", _text("maximize c*sum(x)", f"w[i]*x[i] <= 1 {EACH}"), c, 0, c * (1 / w).sum()
    yield "distance", _text("minimize norm(x)", "A*x = c*a"), c, 0, c * fit
    yield "absolute", _text("minimize norm(x - c*a, 1) + norm(x + c*a, 1)"), c, 0, 2 * c * abs(a).sum()
    yield "ball", _text("maximize a'x", "norm(x)^2 <= c^2"), c, 0, c * np.linalg.norm(a)
    yield "reciprocal", _text(f"minimize sum(w[i]/x[i] {EACH})", "c*sum(x) <= 1"), c, 0, c * roots**2
    yield "root", _text(f"maximize sum(w[i]*sqrt(x[i]) {EACH}) - sum(x)/c"), c, 0, c * (w @ w) / 4
    yield "soft maximum", _text(f"minimize log(sum(exp(x[i]) {EACH})) - log(n)", "sum(x) >= n*c"), c + 1, 0, c + 1
    yield "scaled logistic", _text(f"minimize c*sum(log(1 + exp(x[i])) - x[i]/2 {EACH})"), c, 0, c * n * math.log(2)
    c = _short(math.sqrt(v))
    yield "least norm", _text("minimize norm(x)^2", "A*x = c*a"), c, 0, (c * fit) ** 2
    yield "quotient", _text("minimize norm(x)^2/t", "x = c*a", "t <= 2", variables=_WITH_T), c, 0, c * c * (a @ a) / 2
    yield "delay", _text(f"minimize sum(w[i]/x[i] + c^4*x[i] {EACH})"), c, 0, 2 * c * c * roots
    c = _short(v**0.25)
    yield (
        "quartic",
        _text(f"minimize sum((x[i] - c*w[i])^4 + (x[i] + c*w[i])^4 {EACH})"),
        c,
        0,
        2 * ((c * w) ** 4).sum(),
    )
    yield "cube", _text(f"minimize sum(abs(x[i])^3 {EACH})", "sum(x) = n*c"), c, 0, n * c**3
    e = math.exp(log_v)
    yield "exponential", _text(f"minimize sum(w[i]*exp(x[i]) {EACH})", "sum(x) >= n*k"), 1, log_v, n * mean * e
    yield "logarithm", _text("minimize sum(x)", f"log(x[i]/w[i]) >= k {EACH}"), 1, log_v, total * e
    yield "entropy", _text(f"minimize sum(x[i]*log(x[i]/w[i]) - (k + 1)*x[i] {EACH})"), 1, log_v, -total * e


_WITH_T = "x in R^n\nt in R"


def _without_minimiser(c):
    """Each is only just on its side of the line, where c is small, or far from the origin, where c is large."""
    yield "gap", _text("minimize sum(x)", "x >= c", "sum(x) <= 0.999*n*c"), "infeasible", math.nan
    yield "missed ball", _text("minimize a'x", "norm(x) <= c", "x[1] >= 1.01*c"), "infeasible", math.nan
    yield "low ceiling", _text("minimize a'x", "exp(x[1]) <= c", "x[1] >= log(c) + 0.01"), "infeasible", math.nan
    yield "asymptote", _text("minimize sum(x)", f"sum(c*w[i]/x[i] {EACH}) <= 0", "x >= 0"), "infeasible", math.nan
    yield "slope", _text("minimize norm(x - a)^2 + c*t", "t <= sum(x)", variables=_WITH_T), "unbounded", math.nan
    yield "slow growth", _text("maximize c*log(t) - norm(x - a)", variables=_WITH_T), "unbounded", math.nan
    yield "decay", _text(f"minimize c + sum(w[i]*exp(-c*x[i]) {EACH})"), "unattained", c
    yield "hyperbola", _text("minimize norm(x) + c/t", "x[1] >= c", variables=_WITH_T), "unattained", c


def cases(seed, exponent):
    """One of each family, by name, with a value of about 10^exponent."""
    random = np.random.default_rng([seed, exponent + 100])
    n, v = int(random.integers(1, 7)), 10.0**exponent * random.uniform(1, 3)
    w, a = random.uniform(0.5, 3, n).round(2), (random.uniform(0.3, 2, n) * random.choice([-1, 1], n)).round(2)
    A = (random.normal(size=(n, n)) + 3 * np.eye(n)).round(2)
    data = {"a": a, "w": w, "A": A}
    for name, text, c, k, value in _families(v, w, a, A):
        yield name, Case(text, data | {"c": c, "k": k}, "optimal", value)
    for name, text, status, value in _without_minimiser(_short(v)):
        yield name, Case(text, data | {"c": _short(v), "k": 0}, status, value)


_parsed = cache(parse_problem)


def outcome(case):
    """`solved`, `undecided`, or what is wrong with the answer. A value has to be right to five digits."""
    try:
        solution = solve(_parsed(case.text), case.data)
    except UndecidedError:
        return "undecided"
    if solution.status != case.status:
        return f"wrong status {solution.status}"
    if math.isfinite(case.value) and abs(solution.value - case.value) > 1e-5 * abs(case.value):
        return f"wrong value {solution.value:.8g} for {case.value:.8g}"
    return "solved"
