"""The kernel cannot see a fault in what it was asked to prove. A naive reading of the typed text can.

Each random problem is a function that gives its text and, from the same choices, its value in floating point, with no
part of zerogap between. Wherever that value exists and the constraints hold, it may not beat the proved dual.
"""

import math
import random

import numpy as np

from numeric import solve_problem
from proofs import UndecidedError, derive_dual, parse_problem, to_source

TERMS = {
    "1/({})^2": lambda t: 1 / t**2,
    "({})^-2": lambda t: t**-2,
    "3/(2*({})^4)": lambda t: 1.5 / t**4,
    "1/({})": lambda t: 1 / t,
    "-1/({})": lambda t: -1 / t,
    "1/({})^3": lambda t: 1 / t**3,
    "1/sqrt({})": lambda t: 1 / math.sqrt(t),
    "-log({})": lambda t: -math.log(t),
    "log(1/({}))": lambda t: math.log(1 / t),
    "({0})*log({0})": lambda t: t * math.log(t),
    "-sqrt({})": lambda t: -math.sqrt(t),
    "({})^(3/2)": lambda t: math.pow(t, 1.5),
    "({})^4": lambda t: t**4,
    "abs({})": abs,
    "exp({})": math.exp,
}
ODD_POLES = {"1/({})", "-1/({})", "1/({})^3"}
POINTS = np.linspace(-6, 6, 1201) + 1e-4


def random_problem(draw):
    """The text, and the least value that a naive reading finds on a grid."""
    chosen = [
        (draw.choice(list(TERMS)), draw.choice([1, -1, 2]), draw.randint(-2, 2)) for _ in range(draw.randint(1, 2))
    ]
    centre, low, high = draw.randint(-3, 3), draw.choice([-6, -6, 0, 2]), draw.choice([6, 6, 0, -2])
    low, high = (low, high) if low < high else (-6, high)
    objective = " + ".join(f"({text.format(f'{a}*x + ({b})')})" for text, a, b in chosen)
    text = f"variables\nx in R\nminimize {objective} + (x - ({centre}))^2\nsubject to\n{low} <= x <= {high}"
    points = POINTS[(low <= POINTS) & (high >= POINTS)].tolist()
    # The manual's one convention: a divisor is positive, if the constraints allow that.
    for a, b in ((a, b) for term, a, b in chosen if term in ODD_POLES):
        points = [x for x in points if a * x + b > 0] or points
    values = []
    for x in points:
        try:
            values.append(sum(TERMS[term](a * x + b) for term, a, b in chosen) + (x - centre) ** 2)
        except ValueError:
            continue
    return text, min(values, default=None)


def test_no_point_that_a_naive_reading_finds_feasible_beats_a_proved_bound():
    draw, compared = random.Random(0), 0
    for text, least in (random_problem(draw) for _ in range(24)):
        if least is None:
            continue
        try:
            bound = solve_problem(parse_problem(to_source(derive_dual(parse_problem(text)).problem)), {})
        except UndecidedError:
            continue
        assert bound.status != "unbounded", text
        assert bound.value <= least + 1e-5 * (1 + abs(least)), text
        compared += 1
    assert compared >= 8
