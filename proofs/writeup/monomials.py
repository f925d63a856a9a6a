"""The feature map of a polynomial kernel, as a table."""

from __future__ import annotations

from functools import reduce

from proofs.language.build import number
from proofs.language.syntax import Expr, Multiply, Name, Power, Subscript
from proofs.library.monomials import FeatureMap
from proofs.writeup.document import Block, Table

LISTED = 40


def feature_map_blocks(features: FeatureMap) -> tuple[Block, ...]:
    listed = zip(features.exponents[:LISTED], features.weights, strict=False)
    rows = tuple((_monomial(row), str(weight), f"({', '.join(map(str, row))})") for row, weight in listed)
    caption = (
        "The kernel is the weighted sum of each monomial at one point times the same monomial at the other. "
        "The feature map multiplies each monomial by the square root of its weight."
    )
    if len(features.weights) > LISTED:
        caption += f" These are the first {LISTED} of {len(features.weights):,}."
    return (Table(("Monomial", "Weight", "Exponents"), rows, caption),)


def _monomial(exponents: tuple[int, ...]) -> Expr:
    entries = [(Subscript(Name("x"), (number(c),)), power) for c, power in enumerate(exponents, start=1) if power]
    factors: list[Expr] = [entry if power == 1 else Power(entry, number(power)) for entry, power in entries]
    return reduce(Multiply, factors) if factors else number(1)
