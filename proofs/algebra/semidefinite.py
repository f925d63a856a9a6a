"""Exact sums of squares, from a semidefinite program that is solved in floating point and then rounded.

Where an inequality is tight, its Gram matrices are singular, and rounding would make them indefinite. So each basis
is first cut down to the range of its matrix, until all the matrices are definite.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import clarabel
import flint
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from proofs.kernel import Monomial, Term, add

ROUNDS = 4
NEGLIGIBLE = 1e-6

Squares = list[tuple[Fraction, Term]]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Block:
    """`weight` times a sum of squares of combinations of the basis."""

    weight: Term
    basis: tuple[Term, ...]
    counted: bool = False
    """The basis has one element, and the coefficients of such blocks add up to 1."""

    @property
    def places(self) -> list[tuple[int, int]]:
        """The upper triangle of its Gram matrix, by columns."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]


Rows = dict[Monomial | None, dict[int, Fraction]]
"""For each monomial, its coefficient in each unknown. `None` has the coefficients that add up to 1."""


def vanishing_sum(blocks: Sequence[Block], free: Sequence[Term]) -> tuple[list[Squares], list[Fraction]] | None:
    """The squares in each block, and a coefficient for each free term, such that everything adds up to 0."""
    blocks = _pruned(list(blocks), free)
    for _ in range(ROUNDS):
        rows = _rows(blocks, free)
        if None not in rows or (solution := _solve(blocks, rows, len(free))) is None:
            return None
        matrices, start = [], 0
        for block in blocks:
            gram = np.zeros((len(block.basis),) * 2)
            for offset, (i, j) in enumerate(block.places):
                gram[i, j] = gram[j, i] = solution[start + offset]
            matrices.append(gram)
            start += len(block.places)
        scale = max(1.0, *(float(gram.max(initial=0)) for gram in matrices))
        smaller = [_on_range(block, gram / scale) for block, gram in zip(blocks, matrices, strict=True)]
        if smaller == blocks:
            return _exactly(blocks, rows, solution)
        blocks = smaller
    return None


def _rows(blocks: Sequence[Block], free: Sequence[Term]) -> Rows:
    rows: Rows = defaultdict(dict)
    entries = [(block, i, j) for block in blocks for i, j in block.places]
    terms = [block.weight * block.basis[i] * block.basis[j] * (1 + (i != j)) for block, i, j in entries]
    for column, term in enumerate((*terms, *free)):
        for monomial, c in term.monomials:
            rows[monomial][column] = c
        if column < len(entries) and entries[column][0].counted:
            rows[None][column] = Fraction(1)
    return dict(rows)


def _pruned(blocks: list[Block], free: Sequence[Term]) -> list[Block]:
    """Without the basis elements whose squares have a monomial that nothing can cancel."""
    rows = [row for monomial, row in _rows(blocks, free).items() if monomial is not None]
    places = dict(enumerate(((k, i), (k, j)) for k, block in enumerate(blocks) for i, j in block.places))
    gone: set[tuple[int, int]] = set()
    while True:
        count = len(gone)
        for row in rows:
            live = [column for column in row if gone.isdisjoint(places.get(column, ()))]
            squares = all(column in places and len(set(places[column])) == 1 for column in live)
            if squares and len({row[column] > 0 for column in live}) == 1:
                gone.update(places[column][0] for column in live)
        if len(gone) == count:
            return [
                replace(block, basis=tuple(each for i, each in enumerate(block.basis) if (k, i) not in gone))
                for k, block in enumerate(blocks)
            ]


def _solve(blocks: Sequence[Block], rows: Rows, free: int) -> Floats | None:
    """With no objective, an interior-point method ends at a solution of the greatest rank."""
    scales = [1.0 if i == j else math.sqrt(2) for block in blocks for i, j in block.places]
    size = len(scales) + free
    equations = np.zeros((len(rows), size))
    for k, row in enumerate(rows.values()):
        largest = max(map(abs, row.values()))
        equations[k, list(row)] = [float(c / largest) for c in row.values()]
    matrix = sparse.vstack([sparse.csc_matrix(equations), -sparse.diags(scales, shape=(len(scales), size))], "csc")
    right = np.array([float(monomial is None) for monomial in rows] + [0.0] * len(scales))
    cones = [clarabel.PSDTriangleConeT(len(block.basis)) for block in blocks if block.basis]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.tol_feas = False, 60, 1e-10
    nothing = sparse.csc_matrix((size, size)), np.zeros(size)
    found = clarabel.DefaultSolver(*nothing, matrix, right, [clarabel.ZeroConeT(len(rows)), *cones], settings).solve()
    return np.array(found.x) if str(found.status) in ("Solved", "AlmostSolved") else None


def _on_range(block: Block, gram: Floats) -> Block:
    """The block with a basis of the range of its Gram matrix, in echelon form with simple fractions."""
    values, vectors = np.linalg.eigh(gram)
    rows = vectors[:, values > NEGLIGIBLE].T
    if len(rows) == len(gram):
        return block
    for k in range(len(rows)):
        pivot = int(np.argmax(np.abs(rows[k]).round(3)))
        rows[k] /= rows[k, pivot]
        others = np.arange(len(rows)) != k
        rows[others] -= np.outer(rows[others, pivot], rows[k])
    basis = (add(each * _simplest(c) for each, c in zip(block.basis, row, strict=True)) for row in rows)
    return replace(block, basis=tuple(basis))


def _simplest(x: float) -> Fraction:
    near = (Fraction(x).limit_denominator(most) for most in (1, 4, 12, 40, 200, 2000))
    return next(each for each in near if abs(each - x) < 1e-3)


def _exactly(blocks: Sequence[Block], rows: Rows, near: Floats) -> tuple[list[Squares], list[Fraction]] | None:
    """Round, make the equations hold exactly by a small correction, and complete the squares."""
    values = [Fraction(round(x * 2**30), 2**30) for x in near]
    system = flint.fmpq_mat(len(rows), len(values) + 1)
    for k, (monomial, row) in enumerate(rows.items()):
        missing = (monomial is None) - sum((c * values[column] for column, c in row.items()), Fraction(0))
        for column, c in (*row.items(), (len(values), missing)):
            system[k, column] = flint.fmpq(c.numerator, c.denominator)
    reduced, rank = system.rref()
    for row in reduced.tolist()[:rank]:
        if (pivot := next(column for column, c in enumerate(row) if c)) == len(values):
            return None
        values[pivot] += Fraction(int(row[-1].p), int(row[-1].q))
    remaining = iter(values)
    squares = [_completed(block.basis, {place: next(remaining) for place in block.places}) for block in blocks]
    return (squares, list(remaining)) if all(weight > 0 for each in squares for weight, _ in each) else None


def _completed(basis: Sequence[Term], gram: dict[tuple[int, int], Fraction]) -> Squares:
    """Cholesky's method. It stops at a weight that is not positive."""
    squares = []
    for k in range(len(basis)):
        if gram[k, k] <= 0:
            return [(gram[k, k], basis[k])]
        squares.append((gram[k, k], add(basis[j] * (gram[k, j] / gram[k, k]) for j in range(k, len(basis)))))
        for i, j in (place for place in gram if place[0] > k):
            gram[i, j] -= gram[k, i] * gram[k, j] / gram[k, k]
    return squares
