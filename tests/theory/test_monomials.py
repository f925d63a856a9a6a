import doctest
import itertools

import numpy as np
import pytest
import sympy

from proofs.language.errors import InputError, UndecidedError
from proofs.library import monomials
from proofs.library.monomials import derive_count, feature_map, monomial_count

SIZES = list(itertools.product([1, 2, 3, 4], [0, 1, 2, 3], [False, True]))


def test_the_examples_in_the_docstrings_hold():
    failed, attempted = doctest.testmod(monomials)
    assert (failed, attempted) == (0, 3)


@pytest.mark.parametrize(("d", "p", "affine"), SIZES)
def test_the_features_have_the_kernel_as_their_inner_product(d, p, affine):
    features = feature_map(d, p, affine=affine)
    u, v = (sympy.Matrix(sympy.symbols(f"{name}1:{d + 1}", real=True)) for name in "uv")
    assert sympy.expand(features.to_sympy("u").dot(features.to_sympy("v")) - (int(affine) + u.dot(v)) ** p) == 0


@pytest.mark.parametrize(("d", "p", "affine"), SIZES)
def test_the_count_in_symbols_is_the_length_of_the_enumeration(d, p, affine):
    degrees = range(p + 1) if affine else [p]
    expected = {row for row in itertools.product(range(p + 1), repeat=d) if sum(row) in degrees}
    symbols = sympy.symbols("d p")
    in_symbols = monomial_count(*symbols, affine=affine).subs(dict(zip(symbols, (d, p), strict=True)))
    assert sorted(feature_map(d, p, affine=affine).exponents) == sorted(expected)
    assert in_symbols == monomial_count(d, p, affine=affine) == len(expected)


@pytest.mark.parametrize(
    ("d", "p", "cause"), [(0, 2, "at least 1"), (2, -1, "at least 0"), (10**9, 10**9, "digits"), (784, 5, "too many")]
)
def test_sizes_out_of_range_are_refused(d, p, cause):
    with pytest.raises(InputError, match=cause):
        feature_map(d, p)


@pytest.mark.parametrize(
    ("d", "p"), [(np.int64(0), 2), (sympy.Integer(3), sympy.Integer(-1)), (2.5, 2), ("d", 2), (sympy.Symbol("d"), -1)]
)
def test_a_size_of_any_type_is_checked(d, p):
    with pytest.raises(InputError, match="must be"):
        monomial_count(d, p)


@pytest.mark.parametrize("spoil", [lambda count: 2 * count, lambda count: count + 1, lambda count: sympy.S.One])
def test_a_wrong_solution_of_the_recurrence_gives_no_count(monkeypatch, spoil):
    honest = sympy.combsimp
    monkeypatch.setattr(sympy, "combsimp", lambda count: spoil(honest(count)))
    derive_count.cache_clear()
    with pytest.raises(UndecidedError, match="could not be proved"):
        monomial_count(3, 2)
