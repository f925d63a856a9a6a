import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy.optimize import linprog

from numeric.vc.polynomial import interpolate, obstruction, rank_modulo_prime, vc_polynomial
from numeric.vc.radial import vc_rbf
from numeric.vc.rules import PolynomialKernel
from proofs.language.errors import InputError, UndecidedError
from proofs.library.monomials import feature_map


@pytest.mark.parametrize(
    ("d", "p", "affine", "monomials", "dimension"),
    [
        (1, 1, False, 1, 2),
        (1, 400, False, 1, 2),
        (2, 2, False, 3, 4),
        (2, 9, False, 10, 11),
        (3, 8, False, 45, 46),
        (40, 1, False, 40, 41),
        (5, 10, False, 1001, 1002),
        (3, 0, False, 1, 1),
        (3, 0, True, 1, 1),
        (2, 2, True, 6, 6),
        (3, 5, True, 56, 56),
    ],
)
def test_the_certified_set_has_as_many_points_as_the_dimension(d, p, affine, monomials, dimension):
    found = json.loads(json.dumps(vc_polynomial(d, p, affine=affine).to_json()))
    assert (found["monomials"], found["vc_dimension"]) == (monomials, dimension)
    assert len({tuple(point) for point in found["points"]}) == dimension
    assert {len(point) for point in found["points"]} == {d}


def test_past_the_limit_the_count_comes_without_a_witness():
    found = vc_polynomial(784, 9).to_json()
    assert found["vc_dimension"] == math.comb(792, 9) + 1
    assert found["points"] is None
    assert "2,000 points" in found["skipped"]


@pytest.mark.parametrize(("d", "p", "affine"), [(2, 2, False), (1, 4, False), (2, 0, False), (2, 2, True)])
def test_each_labelling_has_a_rule_in_kernel_form(d, p, affine):
    found = vc_polynomial(d, p, affine=affine)
    signs = {tuple(np.sign(rule.scores(np.array(found.points, dtype=float)))) for rule in found.rules()}
    assert len(signs) == 2**found.vc_dimension


@pytest.mark.parametrize(("d", "p", "affine"), [(2, 2, False), (1, 3, False), (2, 0, False), (2, 2, True)])
def test_with_one_more_point_a_linear_program_finds_no_rule_for_the_obstructed_labels(d, p, affine):
    found = vc_polynomial(d, p, affine=affine)
    blocked = found.to_json()["obstruction"]
    assert len(set(map(tuple, blocked["points"]))) == found.vc_dimension + 1
    labels = np.array(blocked["labels"])
    rows = labels[:, None] * np.array([[1, *found.features.at(x)] for x in blocked["points"]])
    assert linprog(np.zeros(rows.shape[1]), -rows, -1.0 * (labels < 0), bounds=(None, None)).status == 2


def test_opposite_points_are_not_shattered_by_an_even_kernel():
    kernel, points = PolynomialKernel(2), [(0, 0), (1, 2), (-1, -2), (1, 0)]
    assert rank_modulo_prime(kernel, points) == 3
    with pytest.raises(UndecidedError, match="no rule"):
        interpolate(kernel, points, (1, 1, -1, 1))


def test_the_obstruction_on_a_square_is_exclusive_or():
    square = [(0, 0), (1, 0), (0, 1), (1, 1)]
    found = obstruction(feature_map(2, 1), square)
    assert (found.dependence, found.labels) == ((1, -1, -1, 1), (-1, 1, 1, -1))
    assert obstruction(feature_map(2, 1), square[:3]) is None


@pytest.mark.parametrize(("count", "gamma"), [(1, None), (2, None), (5, None), (6, 1), (5, "0.001"), (4, "1/1000000")])
def test_no_labelling_has_less_than_the_certified_margin(count, gamma):
    found = vc_rbf(count, gamma=gamma)
    with mpmath.workdps(400):
        margins = [
            y * sum(beta * mpmath.exp(-found.gamma * mpmath.mpf(i - j) ** 2) for i, beta in enumerate(rule.beta))
            for rule in found.rules()
            for j, y in enumerate(rule.labels)
        ]
        assert len(margins) == count * 2**count
        assert 0 < found.margin <= min(margins) <= found.margin + 1e-5


def test_a_small_gamma_is_certified_by_interpolation():
    found = vc_rbf(30, gamma=0.001)
    assert found.gamma == Fraction(1, 1000)
    assert found.to_json()["coefficients"] == "interpolated"
    assert found.precision > 64


@pytest.mark.parametrize(
    ("count", "gamma", "cause"),
    [
        (0, None, "between 1 and"),
        (10**7, None, "between 1 and"),
        (500, 0.01, "100 points"),
        *((3, gamma, "gamma must be") for gamma in (0, -1, "nan", "inf", "wide", "1/0", "1e999999999")),
    ],
)
def test_bad_requests_for_the_rbf_kernel_are_refused(count, gamma, cause):
    with pytest.raises(InputError, match=cause):
        vc_rbf(count, gamma=gamma)
