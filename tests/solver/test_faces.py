"""The rules that certificates rest on: dual cones, and reductions in a basis that hides the face."""

from fractions import Fraction

import numpy as np
import pytest

from numeric.solve import solve
from numeric.status.programs import Membership, value_at
from proofs.language.errors import UndecidedError
from proofs.reading.reader import parse_problem


@pytest.mark.parametrize(("kind", "size"), [("exponential", 3), ("power", 3), ("rotated", 4), ("semidefinite", 3)])
def test_a_cone_and_its_dual_never_have_a_negative_inner_product_and_come_close_to_it(kind, size):
    cone = Membership(kind, tuple({k: 1} for k in range(size)), Fraction(1, 3))
    dual = cone.dual(0)
    drawn = np.random.default_rng(0).integers(-20, 21, (1500, size)).tolist()
    inside = np.array([s for s in drawn if cone.holds(s) and any(s)], float)
    prices = np.array([z for z in drawn if dual.holds([value_at(row, z) for row in dual.rows]) and any(z)], float)
    units = [each / np.linalg.norm(each, axis=1, keepdims=True) for each in (inside, prices)]
    assert -1e-12 <= (units[0] @ units[1].T).min() < 0.05


HIDDEN = [
    ("minimize x", "T*[x, 1, 0; 1, y, 0; 0, 0, 1]*T' >> 0", "unattained", 0),
    ("minimize x", "T*[x, 1, 0; 1, 0, 0; 0, 0, y]*T' >> 0", "infeasible", None),
    ("minimize x", "T*[1, x, 0; x, y, 0; 0, 0, 1]*T' >> 0", "unbounded", None),
    ("minimize x + y", "T*[1, x - 2, 0; x - 2, 0, 0; 0, 0, y - 1]*T' >> 0", "optimal", 3),
    ("minimize y", "T*[y, x, 0; x, 1, 0; 0, 0, 0]*T' >> 0\nx >= 2", "optimal", 4),
    ("minimize x + y", "(T[1,1]*(x - 2) + T[1,2]*(y - 1))^2 + (y - 1)^2 <= 0", "optimal", 3),
    ("minimize sqrt((T[1,1]*x + T[1,2]*y)^2 + 1) - T[1,1]*x - T[1,2]*y", "y >= 0", "unattained", 0),
]


@pytest.mark.parametrize(("objective", "constraints", "status", "value"), HIDDEN)
def test_a_change_of_basis_never_changes_a_status(objective, constraints, status, value):
    problem = parse_problem(f"given\nT in R^(3,3)\nvariables\nx in R\ny in R\n{objective}\nsubject to\n{constraints}")
    random, answers = np.random.default_rng(0), []
    for _ in range(3):
        lower, upper = (np.eye(3, dtype=int) + np.tril(random.integers(-2, 3, (3, 3)), -1) for _ in range(2))
        try:
            answers.append(solve(problem, {"T": lower @ upper.T}).to_json())
        except UndecidedError:
            continue
    # An edge that only rounding could find may stay undecided.
    assert answers or (value is not None and ">>" in constraints)
    assert all((each["status"], each["value"]) == (status, pytest.approx(value, abs=1e-7)) for each in answers)


def test_too_few_points_to_span_the_space_have_no_least_covering_ellipsoid():
    text = "given\na[i] in R^n for i in 1..m\nvariables\nX in R^(n,n), symmetric\nminimize -logdet(X)\nsubject to\n"
    data = {"a": [[1.3, 0.71, -2.2], [0.37, 1.9, 0.6]]}
    assert solve(parse_problem(text + "a[i]'X*a[i] <= 1 for i in 1..m"), data).status == "unbounded"
