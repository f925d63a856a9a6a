"""A problem after splitting: its new variables, what each stands for, and the functions that now have them alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from proofs.duality.composite.templates import Arguments
from proofs.duality.composite.uses import Use
from proofs.functions import piecewise
from proofs.functions.record import Function
from proofs.language.syntax import Comparison, Constraint, Declaration, Expr, Problem, Range

Tie = Literal["=", "<=", ">="]


EXTREMA = (piecewise.MAXIMUM, piecewise.GREATEST)


@dataclass(frozen=True)
class Side:
    """One side of a constraint, or the objective, as typed and as split. It is convex once multiplied by `sign`."""

    typed: Expr
    split: Expr
    sign: int
    sites: tuple[Site, ...]


@dataclass(frozen=True)
class Link:
    """A new variable, of which `member` stands for `expr` at each index of `ranges` beyond those of its site."""

    declaration: Declaration
    member: Expr
    expr: Expr
    tie: Tie
    """How `expr` compares with `member`."""
    ranges: tuple[Range, ...]
    sides: tuple[tuple[tuple[Range, ...], Side], ...]
    """What its constraints compare with it, under further ranges: `expr`, or the pieces of that maximum."""
    comparisons: tuple[Comparison, ...]
    """Those constraints, without their ranges."""


@dataclass(frozen=True)
class Site:
    """A use of a function, and for each argument the link that replaces it, if one does."""

    use: Use
    arguments: Arguments
    links: tuple[Link | None, ...]
    replacement: Expr

    @property
    def is_extremum(self) -> bool:
        """The one link bounds the whole maximum or minimum, and not an argument of it."""
        return self.use.function in EXTREMA


@dataclass(frozen=True)
class Piece:
    """`weight*g(arguments)`, summed over `ranges`, for a function that has its variables to itself."""

    function: Function
    arguments: Arguments
    variables: tuple[Declaration, ...]
    ranges: tuple[Range, ...]
    weight: Expr
    givens: frozenset[str] = frozenset()
    constraint: str | None = None
    """The multiplier of the constraint that it stands in, whose ranges are the first of its own."""


@dataclass(frozen=True, eq=False)
class Split:
    primal: Problem
    problem: Problem
    pieces: tuple[Piece, ...]
    objective: Side
    rows: tuple[tuple[Constraint, tuple[Side, ...]], ...]
    """Each constraint of the primal as it is split, with its sides."""
    links: tuple[Link, ...]

    @property
    def residuals(self) -> list[Link]:
        """The new variables that equal what they stand for. The others only bound it."""
        return [link for link in self.links if link.tie == "="]
