"""Exact linear algebra, on python-flint: equations, inverses and sums of squares.

Coefficients are rationals, or balls where they are irrational. Importing flint takes a while, so code that runs in
every derivation imports this module only where it needs it.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, nmod_mat

from proofs.language.errors import InputError
from proofs.reading.arithmetic import PRECISION, Ball, Real, UnknownError, reciprocal, sign

Sparse = dict[int, fmpq]
Equation = tuple[Sparse, fmpq]
Matrix = Sequence[Sequence[Real]]

MAX_CORE_ENTRIES = 4_000_000
MAX_CORE_RANK = 800
PRIME = 2**62 - 57
CHEAP_FILL = 10_000


def rational(value: Fraction | int | float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _to_flint(value: Real) -> Any:
    return value.interval if isinstance(value, Ball) else rational(value)


def _from_flint(value: Any) -> Real:
    return Ball(value) if isinstance(value, arb) else fraction(value)


def enclosed(value: Real) -> Real:
    """As a ball, whose digits do not grow in a long elimination. 0 stays exact."""
    with ctx.workprec(PRECISION):
        return value if isinstance(value, Ball) or value == 0 else Ball(arb(rational(value)))


def solve(
    equations: Sequence[tuple[Mapping[int, Real], Real]], guess: Sequence[Real], *, leniently: bool = False
) -> list[Any] | None:
    """A solution of sparse equations that keeps the guess in each unknown that they leave open.

    `solve([({0: 1, 1: 1}, 3)], [0, 1])` is `[2, 1]`. Where there are balls, the result encloses a solution. It is None
    if there is no solution, or if the balls are too wide to show one. Solved `leniently`, only a largest
    independent set of the equations is met.
    """
    converted = [({k: _to_flint(a) for k, a in row.items() if a != 0}, _to_flint(b)) for row, b in equations]
    with ctx.workprec(PRECISION):
        values = solve_near(converted, dict(enumerate(map(_to_flint, guess))), leniently=leniently)
    return None if values is None else [_from_flint(values[k]) for k in range(len(guess))]


def inverse(matrix: Matrix) -> list[list[Real]] | None:
    """None for a singular matrix. One that holds floats has an inverse in floats."""
    kinds = {type(entry) for row in matrix for entry in row}
    entries = [list(map(_to_flint, row)) for row in matrix]
    try:
        with ctx.workprec(PRECISION):
            rows = (arb_mat(entries) if Ball in kinds else fmpq_mat(entries)).inv().tolist()
    except ZeroDivisionError:
        if Ball in kinds:
            raise UnknownError("a matrix is too nearly singular to invert") from None
        return None
    return [[float(entry) if float in kinds else _from_flint(entry) for entry in row] for row in rows]


def completed_squares(matrix: Matrix) -> list[tuple[Real, list[Real]]] | None:
    """Positive weights w and rows r with `x'Mx = sum(w*(r'x)^2)`, or None if the symmetric M is not semidefinite.

    `[[2, 2], [2, 5]]` gives `[(2, [1, 1]), (3, [0, 1])]`. There are as many as M has rank.
    """
    squares: list[tuple[Real, list[Real]]] = []
    for done in range(len(matrix)):
        (pivot, *head), *rows = matrix
        if sign(pivot) < 0 or (sign(pivot) == 0 and any(map(sign, head))):
            return None
        if sign(pivot):
            head = [entry * reciprocal(pivot) for entry in head]
            squares.append((pivot, [*[0] * done, 1, *head]))
        matrix = [[a - first * b for a, b in zip(row, head, strict=True)] if first else row for first, *row in rows]
    return squares


def kernel_of(squares: Sequence[tuple[Real, list[Real]]], order: int) -> list[list[Real]]:
    """A basis of the vectors on which these completed squares all vanish."""
    pivots = {row.index(1) for _, row in squares}
    free = [i for i in range(order) if i not in pivots]
    equations = [(dict(enumerate(row)), 0) for _, row in squares]
    return [solve([*equations, *(({j: 1}, int(j == i)) for j in free)], [0] * order) or [] for i in free]


def dot(row: Sparse, values: Sequence[fmpq] | Mapping[int, fmpq]) -> fmpq:
    return sum((entry * values[k] for k, entry in row.items()), fmpq(0))


def solve_near(equations: list[Equation], guess: Mapping[int, fmpq], *, leniently: bool = False) -> Sparse | None:
    """A solution that keeps the guess in each unknown that the equations leave open, or None if there is none."""
    rows = {position: (dict(row), target) for position, (row, target) in enumerate(equations)}
    has_balls = any(isinstance(entry, arb) for row, target in equations for entry in (target, *row.values()))
    eliminated = _eliminate(rows, only_cheaply=not has_balls)
    values = dict(guess)
    if not has_balls:
        _solve_core([equation for equation in rows.values() if equation[0]], values)
    # Between balls, `==` and `!=` each hold only where that is certain.
    if not leniently and not all(dot(row, values) == target for row, target in rows.values()):
        return None
    for unknown, row, target in reversed(eliminated):
        values[unknown] = target - dot(row, values)
    return values


def _eliminate(rows: dict[int, Equation], *, only_cheaply: bool) -> list[tuple[int, Sparse, fmpq]]:
    """Take pivots out of `rows`, or only those that make little fill, as `unknown = target - row`, in order."""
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
        pivots = [k for k, entry in row.items() if entry != 0]
        if not pivots:
            continue
        unknown = min(pivots, key=lambda k: (isinstance(row[k], arb), len(holders[k])))
        # Each step lengthens the fractions, which flint's dense solver avoids: it gets what is dense.
        others = len(holders[unknown]) - 1
        costly = (length - 1) * others > CHEAP_FILL or (min(length - 1, others) > 2 and 5 * length > len(rows))
        if costly and only_cheaply:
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
                other[k] = other.get(k, 0) - factor * entry
                holders[k].add(holder)
                if other[k] == 0:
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
