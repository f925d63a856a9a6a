"""What is known about the infimum of one block of a Lagrangian.

A block is the part of the Lagrangian that holds some variables. It is always minimised: where the problem maximises,
the blocks are those of minus the Lagrangian. The hypotheses of each theorem are facts of the context it was proved in.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from proofs.kernel import TRUE, Formula, Symbol, Term, Theorem, all_of, forall, fresh, ge, implies
from proofs.language.syntax import Constraint, Expr, Prose, Statement


@dataclass(frozen=True)
class Optimality:
    """Statements that hold exactly where a block is least, such as the cases of a subgradient."""

    statements: tuple[Statement, ...]
    sufficient: Theorem
    """The domain and the statements imply the conditions and `function <= value`."""
    necessary: Theorem
    """The domain, the conditions and `function <= value` imply the statements."""
    cone: bool = False
    """The block is a cone, and the statements are its multiplier's sign and complementarity."""


@dataclass(frozen=True)
class Chord:
    """That a function is convex. Both assume `0 <= t <= 1`, and the domain at `x` and at `x + v`."""

    domain: Theorem
    """The domain at `x + t*v`."""
    at: Callable[[Sequence[Term]], Theorem]
    """The function, without its multiplier, is below its chord there; at these indices of its constraint."""


@dataclass(frozen=True)
class Minimum:
    """The infimum of `function` over the `variables` in the `domain`: `value` under `conditions`, else unbounded."""

    variables: tuple[Symbol, ...]
    function: Term
    domain: Formula
    value: Expr
    gap: Expr
    """`function - value`, as it is printed."""
    constraints: tuple[Constraint, ...]
    """What the dual prints."""
    conditions: Formula
    """The constraints, with the domain of the functions in them and in the value."""
    lower: Theorem
    """The conditions and the domain imply `function >= value`."""
    greatest: Theorem
    """Its conclusion is `greatest_bound(...)`."""
    reason: Prose
    """Why the infimum is what it is, in whole sentences."""
    optimality: Callable[[], Optimality]
    sparsity: Callable[[], tuple[Statement, Theorem] | None]
    """For a norm: that its argument is 0 where the slope has room, assuming the statements of `optimality`."""
    convexity: Callable[[Mapping[Symbol, Symbol], Symbol], Chord]
    """Takes a direction for each variable, and the `t` of the step along them."""


def greatest_bound(
    variables: tuple[Symbol, ...], function: Term, domain: Formula, value: Term, conditions: Formula
) -> Formula:
    """If `function >= c` throughout the domain, then the conditions hold and `value >= c`.

    So the value is attained or approached where the conditions hold, and where they fail no number is a lower bound.
    """
    c = fresh("c", "real")
    bounded = forall(variables, implies(domain, ge(function, c())))
    return forall(c, implies(bounded, all_of(conditions, ge(value, c()))))


@dataclass(frozen=True)
class Solution:
    """Where a block is least."""

    equation: Constraint
    forced: Callable[[Theorem], Theorem] | None
    """Derives the equation from `function <= least`. It is missing where other points are as good."""


@dataclass(frozen=True)
class Block:
    """One stage of the minimisation. Its theorems may assume its conditions and domain, and those of earlier stages."""

    kind: Literal["linear", "square", "perspective", "kept", "conjugate"]
    names: tuple[str, ...]
    function: Term
    least: Term
    """The infimum, which may hold variables that are minimised later."""
    value: Expr
    """As much of the infimum as is printed in one piece; the remainder joins the rest of the Lagrangian."""
    gap: Expr
    excess: Theorem
    """`function - least = gap`."""
    lower: Theorem
    """`function >= least`."""
    greatest: Callable[[Theorem], tuple[Theorem, Theorem]]
    """From `function + r >= 0` for arbitrary variables in the domain: the conditions, and `least + r >= 0`."""
    conditions: Formula = TRUE
    constraints: tuple[Constraint, ...] = ()
    solution: Solution | None = None
