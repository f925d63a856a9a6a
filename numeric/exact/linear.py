"""Sparse linear equations over the rationals, which may be redundant, underdetermined or inconsistent."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat, nmod_mat

from proofs.language.errors import InputError

Sparse = dict[int, fmpq]
Equation = tuple[Sparse, fmpq]

MAX_CORE_ENTRIES = 4_000_000
MAX_CORE_RANK = 800
PRIME = 2**62 - 57
CHEAP_FILL = 10_000


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def ratio_text(value: Fraction) -> str:
    """Always `p/q`, however long: Python itself declines to print more than 4,300 digits."""
    exact = rational(value)
    return f"{exact.p}/{exact.q}"


def dot(row: Sparse, values: Sequence[fmpq] | Mapping[int, fmpq]) -> fmpq:
    return sum((entry * values[k] for k, entry in row.items()), fmpq(0))


def solve_near(equations: list[Equation], guess: Mapping[int, fmpq]) -> Sparse | None:
    """A solution that keeps the guess in each unknown that the equations leave open, or None if there is none."""
    rows = {position: (dict(row), target) for position, (row, target) in enumerate(equations)}
    eliminated = _eliminate_cheaply(rows)
    values = dict(guess)
    _solve_core([equation for equation in rows.values() if equation[0]], values)
    if any(dot(row, values) != target for row, target in rows.values()):
        return None
    for unknown, row, target in reversed(eliminated):
        values[unknown] = target - dot(row, values)
    return values


def _eliminate_cheaply(rows: dict[int, Equation]) -> list[tuple[int, Sparse, fmpq]]:
    """Take out of `rows` each pivot that makes little fill, as `unknown = target - row`, in order."""
    holders: defaultdict[int, set[int]] = defaultdict(set)
    for position, (row, _) in rows.items():
        for unknown in row:
            holders[unknown].add(position)
    queue = [(len(row), position) for position, (row, _) in rows.items()]
    heapq.heapify(queue)
    eliminated = []
    while queue:
        length, position = heapq.heappop(queue)
        if not length or position not in rows or len(rows[position][0]) != length:
            continue
        row, target = rows[position]
        unknown = min(row, key=lambda k: len(holders[k]))
        # Each step lengthens the fractions, which flint's dense solver avoids: it gets what is dense.
        others = len(holders[unknown]) - 1
        if (length - 1) * others > CHEAP_FILL or (min(length - 1, others) > 2 and 5 * length > len(rows)):
            continue
        del rows[position]
        for k in row:
            holders[k].discard(position)
        pivot = row.pop(unknown)
        row, target = {k: entry / pivot for k, entry in row.items()}, target / pivot
        eliminated.append((unknown, row, target))
        for holder in holders.pop(unknown):
            other, other_target = rows[holder]
            factor = other.pop(unknown)
            for k, entry in row.items():
                if updated := other.get(k, 0) - factor * entry:
                    other[k] = updated
                    holders[k].add(holder)
                else:
                    del other[k]
                    holders[k].discard(holder)
            rows[holder] = other, other_target - factor * target
            heapq.heappush(queue, (len(other), holder))
    return eliminated


def _solve_core(equations: list[Equation], values: Sparse) -> None:
    """Correct `values` so that they meet a largest independent set of the equations.

    The set is chosen modulo a prime. An unlucky prime could only make it too small, and the caller checks the rest.
    """
    unknowns = sorted({k for row, _ in equations for k in row})
    if not unknowns:
        return
    if len(equations) * len(unknowns) > MAX_CORE_ENTRIES:
        raise too_large(f"{len(equations):,} equations in {len(unknowns):,} unknowns", f"{MAX_CORE_ENTRIES:,} entries")
    column = {unknown: k for k, unknown in enumerate(unknowns)}
    residues = nmod_mat(len(equations), len(unknowns), PRIME)
    for position, (row, _) in enumerate(equations):
        for unknown, entry in row.items():
            if entry.q % PRIME:
                residues[position, column[unknown]] = entry
    basis = [unknowns[k] for k in _pivot_columns(residues)]
    if len(basis) > MAX_CORE_RANK:
        raise too_large(f"{len(basis):,} independent equations", f"{MAX_CORE_RANK:,}")
    independent = [equations[position] for position in _pivot_columns(residues.transpose())]
    size = len(basis)
    matrix = fmpq_mat(size, size, [row.get(unknown, 0) for row, _ in independent for unknown in basis])
    change = matrix.solve(fmpq_mat(size, 1, [target - dot(row, values) for row, target in independent]))
    for unknown, amount in zip(basis, change.entries(), strict=True):
        values[unknown] += amount


def _pivot_columns(matrix: nmod_mat) -> list[int]:
    echelon, rank = matrix.rref()
    pivots, column = [], 0
    for row in range(rank):
        while echelon[row, column] == 0:
            column += 1
        pivots.append(column)
    return pivots


def too_large(size: str, limit: str) -> InputError:
    return InputError(
        f"an exact certificate needs a dense system of {size}, and the limit is {limit}", mend="Leave out --exact."
    )
