"""The normal form, substitution and the axioms, against exact evaluation of terms that were never normalised."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest
from term_values import IrrationalError, evaluate, holds

from proofs import kernel as k

INDICES = [k.symbol(name, "integer") for name in "ijk"]
SIZE, SCALAR = k.symbol("n", "size"), k.symbol("x")
VECTOR, MATRIX, SYMMETRIC = k.symbol("a", arity=1), k.symbol("A", arity=2), k.symbol("Q", arity=2, symmetric=True)

UNARY = {
    "inv": lambda v: 1 / Fraction(v) if v else 0,
    "abs": abs,
    "floor": math.floor,
    "step": lambda v: int(v >= 0),
    "delta": lambda v: int(v == 0),
}
FOLDS = {"sum": sum, "max": lambda terms: max(terms, default=0), "prod": math.prod}


def whole(rng):
    """A whole-number term and its meaning, as a function of the values."""
    base, shift, unit = (
        rng.choice([*INDICES, *INDICES, SIZE]),
        rng.choice([0, 0, 0, 1, -1, -2]),
        rng.choice([1] * 6 + [-1, 0]),
    )
    return base() * unit + shift, lambda values: values[base] * unit + shift


def draw(rng, depth):
    kind = rng.choice(["sum", "sum", "sum", "+", "*", "*", "call", "max", "fold"]) if depth else "leaf"
    if kind == "leaf":
        family, scale = (
            rng.choice([SCALAR, VECTOR, VECTOR, MATRIX, SYMMETRIC, *INDICES[:1]]),
            rng.choice([1, 1, -1, Fraction(2, 3)]),
        )
        at = [whole(rng) for _ in range(family.arity)]
        return family(
            *(term for term, _ in at)
        ) * scale, lambda v: scale * (v[family](*(meaning(v) for _, meaning in at)) if at else v[family])
    (left, f), (right, g) = draw(rng, depth - 1), draw(rng, rng.randrange(depth))
    if kind in ("sum", "fold"):
        operator, index = "sum" if kind == "sum" else rng.choice(["max", "prod"]), rng.choice(INDICES)
        low, high = (
            whole(rng) if rng.random() < 0.3 else (end, lambda v, end=end: evaluate(end, v)) for end in (k.ONE, SIZE())
        )
        # An index that shadows one in its own range is renamed, as the language does.
        own = k.fresh() if index in low[0].free | high[0].free else index
        term = k.fold(operator, own, low[0], high[0], k.substitute(left, {index: own}))
        return term, lambda v: FOLDS[operator](
            [f({**v, index: at}) for at in range(int(low[1](v)), int(high[1](v)) + 1)]
        )
    if kind == "call":
        name = rng.choice(list(UNARY))
        return k.call(name, left - right), lambda v: UNARY[name](f(v) - g(v))
    if kind == "max":
        return k.call("max", left, right), lambda v: max(f(v), g(v))
    return (left + right, lambda v: f(v) + g(v)) if kind == "+" else (left * right, lambda v: f(v) * g(v))


def valuation(rng):
    a, b, c = (rng.randrange(1, 30) for _ in range(3))

    def entry(seed):
        return Fraction(seed % 7 - 3, seed % 2 + 1)

    return {
        **{index: rng.randrange(-1, 4) for index in INDICES},
        SIZE: rng.randrange(1, 4),
        SCALAR: entry(a),
        VECTOR: lambda i: entry(a * i * i + b * i + c),
        MATRIX: lambda i, j: entry(a * i + b * j * j + c * i * j),
        SYMMETRIC: lambda i, j: entry(a * (i + j) + b * i * j + c),
    }


def test_the_normal_form_keeps_the_value():
    rng = random.Random(1)
    for _ in range(2000):
        (term, meaning), values = draw(rng, rng.randrange(1, 5)), valuation(rng)
        assert evaluate(term, values) == meaning(values), term


def test_substitution_keeps_the_value():
    rng = random.Random(2)
    for _ in range(1000):
        (term, meaning), values = draw(rng, rng.randrange(1, 4)), valuation(rng)
        (scalar, f), (member, g), (index, h) = draw(rng, 1), draw(rng, rng.randrange(3)), whole(rng)
        parameter, target = rng.choice(INDICES), rng.choice(INDICES)
        image = k.substitute(term, {SCALAR: scalar, VECTOR: k.family([parameter], member), target: index})
        moved = {SCALAR: f(values), target: h(values), VECTOR: lambda at, g=g, v=values, p=parameter: g({**v, p: at})}
        assert evaluate(image, values) == meaning(values | moved), term


def test_renaming_an_index_there_and_back_changes_nothing():
    rng = random.Random(3)
    for _ in range(300):
        term, _ = draw(rng, 3)
        there = {index: k.fresh() for index in reversed(INDICES)}
        assert k.substitute(k.substitute(term, there), {new: old for old, new in there.items()}) == term


def test_specialising_under_quantifiers_keeps_the_truth_value():
    rng, (i, j, _) = random.Random(4), INDICES
    for _ in range(150):
        (term, meaning), (scalar, f), values = draw(rng, 2), draw(rng, rng.randrange(3)), valuation(rng)
        formula = k.forall(SCALAR, k.for_each(i, 1, SIZE(), k.for_some(j, 1, i(), k.ge(term))))
        points = range(1, values[SIZE] + 1)
        expected = all(
            any(meaning(values | {i: p, j: q, SCALAR: f(values)}) >= 0 for q in range(1, p + 1)) for p in points
        )
        assert holds(formula.at(scalar), values, range(5)) == expected
        assert holds(formula.negation.at(scalar), values, range(5)) != expected


def test_the_axioms_about_ranges_hold():
    rng, index = random.Random(5), k.fresh()
    for _ in range(200):
        body, values = k.substitute(draw(rng, 1)[0], {INDICES[0]: index}), valuation(rng)
        low, middle, high = (whole(rng)[0] for _ in range(3))
        assert holds(k.split(rng.choice(["sum", "prod"]), index, low, middle, high, body).conclusion, values)
        assert holds(k.maximum(index, low, high, body).conclusion, values, range(-6, 7))


@pytest.mark.parametrize("function", sorted(set(k.FUNCTIONS) - {"exp", "log", "entry", "eigenvalue"}))
def test_each_definition_holds_and_agrees_with_the_folding_of_constants(function):
    checked = 0
    for sort in ["integer"] if function == "binomial" else ["real", "integer"]:
        symbols = [k.symbol(name, sort) for name in "uv"[: k.FUNCTIONS[function]]]
        numbers = [*range(-2, 5), *([Fraction(1, 4), Fraction(-1, 2), Fraction(1, 2)] if sort == "real" else [])]
        arguments = [symbol() for symbol in symbols]
        for point in [dict(zip(symbols, (u, v), strict=False)) for u in numbers for v in numbers]:
            try:
                assert holds(k.definition(function, *arguments).conclusion, point), point
                assert evaluate(k.call(function, *point.values()), {}) == evaluate(k.call(function, *arguments), point)
                checked += 1
            except IrrationalError:
                continue
    assert checked > 40


def test_a_fraction_of_fixed_width_integers_does_not_overflow():
    large = k.as_term(Fraction(np.int64(3 * 2**32)))
    assert (large * large).constant == 9 * 2**64
    with pytest.raises(k.KernelError):
        k.combine(k.eq(large * large))
